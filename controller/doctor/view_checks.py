"""The doctor's checks of the camera, the light and the board."""

from collections.abc import Iterator

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.messages import Message, counted, listed
from controller.doctor.checks import Check, CheckResult
from controller.errors import DeviceError, InputError, PersonNeededError
from controller.puzzle import State, peg_name
from controller.station.arm_families import family_of
from controller.station.build_show import taught_bump_detector
from controller.station.station import Station, fresh_frame
from controller.vision.board import Board
from controller.vision.camera import Camera
from controller.vision.capture.live import LiveCamera
from controller.vision.quality import Quality
from controller.vision.reading import Image, Reading, Reason

_LOOKS = 3
"""One bad frame is no fault: the show, too, would look again."""
_DIM_SHARE = 0.5
_BAD_LIGHT = (Reason.TOO_DARK, Reason.BLOWN_OUT)


def check_view(
    station: Station, camera: Camera, board: Board | None, feet_mm: list[Vector] | None
) -> Iterator[Check]:
    """Takes a few pictures, and checks the camera, the light and the board by them."""
    try:
        frames = [fresh_frame(station, camera) for _ in range(_LOOKS)]
    except (DeviceError, RigError, InputError) as error:
        yield from without_camera(error)
        return
    height_px, width_px = frames[0].shape[:2]
    size = Message("It sends {width} by {height} pixels.", width=width_px, height=height_px)
    if isinstance(camera, LiveCamera):
        size = Message("{size} Source: {source}.", size=size, source=camera.summary)
    yield Check.passed("camera", size)
    if board is None:
        why = Message("The camera has not been taught the board.")
        yield from (Check.skipped(name, why) for name in ("light", "board"))
        return
    looks = [(frame, board.read(frame)) for frame in frames]
    frame, reading = max(reversed(looks), key=lambda look: look[1].state is not None)
    yield check_light(reading, _brightness(frame, board))
    bump = _check_place(station, board, frame, feet_mm) if feet_mm and reading.state else None
    yield bump or check_board(reading)


def without_camera(error: Exception) -> list[Check]:
    """Reports a failed camera, and skips the checks that need it."""
    why = Message("This cannot be checked without the camera.")
    camera = Check.failed("camera", error, Message("Check the camera's cable."))
    return [camera, *(Check.skipped(name, why) for name in ("light", "board"))]


def check_light(reading: Reading, brightness: float | None = None) -> Check:
    if reading.reason in _BAD_LIGHT:
        error = PersonNeededError(reading.message)
        return Check.failed("light", error, Message("Light the board evenly."))
    if brightness is None:
        return Check.passed("light", Message("The light is good enough to see the disks by."))
    told = Message("The board is {share:.0%} as bright as when it was set up.", share=brightness)
    if brightness < _DIM_SHARE:
        return Check("light", CheckResult.WARN, told, Message("Add light, or open the blinds."))
    return Check.passed("light", told)


def check_board(reading: Reading) -> Check:
    if reading.reason in _BAD_LIGHT:
        return Check.skipped("board", Message("This cannot be checked in this light."))
    if reading.state is None:
        fix = Message(
            "Put every disk on a stack, with the larger ones below. If the arm hides the board, "
            "park it."
        )
        return Check("board", CheckResult.FAIL, reading.message, fix, command="hanoi park")
    return Check.passed("board", _in_words(reading.state))


def board_has_moved(moved_mm: float, *, can_measure: bool) -> Check:
    """Reports a board that has moved. That is only a warning if the arm can measure it again."""
    told = Message("The board or the camera has moved by about {mm:.0f} mm.", mm=moved_mm)
    if can_measure:
        fix = Message("Clamp it. The show will measure its new place.")
        return Check("board", CheckResult.WARN, told, fix)
    fix = Message("Put it back, or set the station up again.")
    return Check("board", CheckResult.FAIL, told, fix, command="hanoi calibrate")


def _in_words(state: State) -> str:
    disks = sum(map(len, state))
    piles = [
        counted(
            "disk {disks} on {peg}",
            "disks {disks} on {peg}",
            len(stack),
            disks=listed(sorted(stack)),
            peg=peg_name(peg),
        )
        for peg, stack in enumerate(state)
        if stack
    ]
    if len(piles) > 1 or disks == 1:
        return Message("The camera sees {piles}.", piles=listed(piles))
    peg = peg_name(max(range(len(state)), key=lambda peg: len(state[peg])))
    return Message("The camera sees all {count} disks on {peg}.", count=disks, peg=peg)


def _brightness(frame: Image, board: Board) -> float:
    """Gives the board's brightness, as a share of what it was when taught."""
    model = board.model
    cut = model.canvas.cut(frame, model.survey.align(frame).motion)
    return Quality.of(cut).highlights / max(model.quality.highlights, 1)


def _check_place(
    station: Station, board: Board, frame: Image, feet_mm: list[Vector]
) -> Check | None:
    """Reports a board that has moved since it was taught, or gives None if it has not."""
    rig, bump_detector = station.rig_file.rig, taught_bump_detector(station.rig_file, feet_mm)
    if (moved_mm := bump_detector.moved_by_markers_mm(frame)) is None:
        moved_mm = bump_detector.moved_by_edges_mm(frame, board.inspect(frame).motion)
    can_measure = bool(bump_detector.markers_px) and family_of(rig).measures_by_markers
    return board_has_moved(moved_mm, can_measure=can_measure) if moved_mm else None
