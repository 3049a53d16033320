"""`hanoi calibrate vision`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.desktop import open_on_desktop
from controller.cli.station_options import StationOptions
from controller.cli.terminal import keyboard
from controller.errors import InputError
from controller.puzzle import State, format_state, parse_state

if TYPE_CHECKING:
    from calibration.rig.schema import PegClicks
    from controller.station.station import Station
    from controller.vision.camera import Camera
    from controller.vision.reading import Image


def vision(
    options: StationOptions,
    image: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Learn from this picture instead of the camera. It may be repeated.",
        ),
    ] = None,
    state: Annotated[
        list[str] | None,
        typer.Option(
            "--state",
            metavar="STATE",
            help="What each picture shows, as in 321//. The default is the tower on A.",
        ),
    ] = None,
    peg: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FOOT_X,FOOT_Y,TIP_X,TIP_Y",
            help="Where a peg is in the first picture, in pixels. Give it once for each peg, or "
            "leave it out and click the pegs on a page.",
        ),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add these pictures to what the camera has been taught.")
    ] = False,
    trial: Annotated[
        bool,
        typer.Option("--trial", help="Try the taught camera on positions that you set by hand."),
    ] = False,
) -> None:
    """Teach the camera the board, from a picture and two clicks for each peg.

    The paper mat needs no clicks, since the camera finds it by its markers.
    """
    options.check("disks", "pegs")

    from controller.setup.pegs import with_taught_vision
    from controller.vision.capture.pictures import read_picture
    from controller.vision.teach.learn_board import teach_board
    from controller.vision.teach.stored import MOST_PICTURES

    if trial:
        if image or state or peg or add or options.sim:
            raise InputError(
                "--trial needs the live camera and somebody to move the disks. Leave out --image, "
                "--state, --peg, --add and --sim."
            )
        return _try_camera(options)
    clicks = [_parse_clicks(text) for text in peg or ()]
    texts = state or ([] if image else [options.start or "A"])
    if len(texts) != len(image or [None]) or len(texts) > MOST_PICTURES:
        raise InputError(
            f"Give one --state for each --image, up to {MOST_PICTURES}, "
            "as in `--image tower.jpg --state 321//`."
        )
    if add:
        if clicks or not state:
            raise InputError(
                "--add takes a --state and no --peg, as in `hanoi calibrate vision --add "
                "--state 3/21/`."
            )
        return _add_pictures(options, image or [], state)
    draft = None if options.sim else options.rig_file(may_be_new=True)
    if draft and not (image or draft.rig.camera):
        draft = draft.changed({"camera": {"source": "0"}})
    with options.station(draft, calibrated=False) as station:
        states = _parse_states(texts, options, station, len(clicks))
        images = [read_picture(path) for path in image or ()] or [
            _photograph(station, station.connect_camera(), states[0])
        ]
        clicks = clicks or _find_pegs(station, images[0], len(states[0]))
        pictures = list(zip(images, states, strict=True))
        board = teach_board(pictures, clicks)
        for warning in board.warnings:
            console().print(warning, style="yellow")
        rig_file = with_taught_vision(station.rig_file, pictures, clicks)
        rig_file.save()
    _report(f"Learned {board.disks} disks on {len(clicks)} pegs.", options, rig_file.path)
    return None


def _add_pictures(options: StationOptions, paths: list[Path], texts: list[str]) -> None:
    """Teaches further pictures. If any is refused, none is saved."""
    from controller.station.build_show import learned_board
    from controller.vision.capture.pictures import read_picture
    from controller.vision.teach.stored import with_taught_picture

    with options.station(calibrated=bool(options.sim)) as station:
        rig_file = station.rig_file
        board = learned_board(rig_file)
        pegs = len(board.model.layout.feet)
        states = [parse_state(text, disks=board.disks, pegs=pegs) for text in texts]
        images = [read_picture(path) for path in paths] or [
            _photograph(station, station.connect_camera(), states[0])
        ]
        names = list(map(str, paths)) or ["the camera"]
        for name, image, state in zip(names, images, states, strict=True):
            try:
                board.teach(image, state)
            except InputError as error:
                error.add_note(f"The picture came from {name}. Nothing was saved.")
                raise
        for image, state in zip(images, states, strict=True):
            rig_file = with_taught_picture(rig_file, image, state)
        rig_file.save()
    _report(f"Learned {', '.join(map(format_state, states))} as well.", options, rig_file.path)


def _try_camera(options: StationOptions) -> None:
    from controller.setup.camera_trial import trial_by_hand
    from controller.station.build_show import learned_board

    with options.station() as station:
        camera = station.connect_camera()
        trial = trial_by_hand(
            learned_board(station.rig_file),
            lambda state: _photograph(station, camera, state),
            lambda fault: console().print(fault, style="yellow"),
        )
        trial.kept_in(station.rig_file).save()
    _report(trial.report, options, station.rig_file.path)


def _report(learned: str, options: StationOptions, path: Path) -> None:
    where = "Your own rig is untouched." if options.sim else f"Saved in {path}."
    print(f"{learned} {where} Try it with `hanoi see`.")


def _parse_clicks(text: str) -> "PegClicks":
    try:
        foot_x, foot_y, tip_x, tip_y = numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"--peg cannot be {text!r}. Give four numbers, as in 116,149,27,175.")
    return foot_x, foot_y, tip_x, tip_y


def _parse_states(
    texts: list[str], options: StationOptions, station: "Station", clicked_pegs: int
) -> list[State]:
    """Reads the positions. One that is written out gives the size of those that are a peg's letter."""
    puzzle = station.rig_file.rig.puzzle
    pegs = clicked_pegs or options.pegs or (puzzle.pegs if puzzle else None)
    written = [parse_state(text, pegs=pegs) for text in texts if any(map(str.isdigit, text))]
    disks = options.disks
    if written:
        disks, pegs = disks or sum(map(len, written[0])), len(written[0])
    elif options.sim:
        disks = options.scenario().disks
    elif puzzle:
        disks = disks or len(puzzle.disk_diameters_mm)
    if disks is None:
        raise InputError(
            "How many disks? Give --disks, or write the state out, as in --state 321//."
        )
    return [parse_state(text, disks=disks, pegs=pegs) for text in texts]


def _photograph(station: "Station", camera: "Camera", state: State) -> "Image":
    from controller.station.station import fresh_frame

    if not station.stand_ins and keyboard.has_keyboard():
        console().print(
            f"Set the disks as {format_state(state)} (each peg from the bottom up), with the arm "
            "at rest and no hand in view. Then press Enter.",
            soft_wrap=False,
        )
        input()
    return fresh_frame(station, camera)


def _find_pegs(station: "Station", image: "Image", pegs: int) -> "list[PegClicks]":
    """Finds a paper mat's places by its markers, and otherwise asks for clicks."""
    from controller.setup.wizard import MAT_UNSEEN
    from controller.vision.mat import UPRIGHT_MM, mat_clicks

    puzzle = station.rig_file.rig.puzzle
    if clicks := mat_clicks(image, puzzle.peg_length_mm if puzzle else UPRIGHT_MM):
        return clicks
    if puzzle and puzzle.mat:
        raise InputError(MAT_UNSEEN)
    return station.stand_ins.click_pegs() if station.stand_ins else clicks_on_a_page(image, pegs)


def clicks_on_a_page(image: "Image", pegs: int) -> "list[PegClicks]":
    """Opens a page on which the user clicks the pegs, and waits for the clicks."""
    from controller.web.peg_clicks import ask_peg_clicks

    def announce(url: str) -> None:
        console().print(f"Click the pegs at {url}")
        open_on_desktop(url)

    return ask_peg_clicks(image, pegs, announce)
