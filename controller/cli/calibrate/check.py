"""`hanoi calibrate check`."""

import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from controller.cli.console import console
from controller.cli.puzzle_options import JsonOption
from controller.cli.station_options import StationOptions
from controller.errors import InputError, PersonNeededError
from controller.puzzle import peg_name

if TYPE_CHECKING:
    from controller.setup.check.run import Report
    from controller.station.station import Station


def check(
    options: StationOptions,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Draw the result in this PNG file. By default it goes beside the rig.",
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Try each peg, and say whether the rig is fit to play.

    With the kit's markers, each peg's error is also measured in millimetres.
    """
    options.check()
    if picture and (picture.suffix.lower() != ".png" or not picture.parent.is_dir()):
        raise InputError(
            f"--picture cannot be {picture}. Name a .png file in a folder that exists."
        )

    from calibration.check_verdict import CheckVerdict

    with options.station() as station:
        report = _checked(station)
        rig_path = station.rig_file.path
    folder = (
        Path(tempfile.mkdtemp(prefix="hanoi-")) if options.sim and not picture else rig_path.parent
    )
    saved = _saved(report, picture or folder / f"{rig_path.stem}-check.png")
    if as_json:
        print(json.dumps({**report.as_json(), "picture": saved and str(saved)}))
    else:
        print(*describe(report), *[f"The picture is {saved}"] * bool(saved), sep="\n")
    if report.verdict is CheckVerdict.FAIL:
        raise PersonNeededError(f"The rig is not fit to play. {_remedy(report)}")
    if report.verdict is CheckVerdict.MARGINAL:
        console().print(f"It may play, with a miss now and then. {_remedy(report)}")


def _checked(station: "Station") -> "Report":
    from calibration.rig.schema import required
    from controller.cli.prompters import started_up
    from controller.setup.check.run import check_station
    from controller.station.arm_families import check_rig, family_of

    rig = station.rig_file.rig
    check_rig(rig)
    required(rig.vision, "vision")
    station.connect_camera()  # It watches for hands, and homing must be watched too.
    with family_of(rig).driving(station, taught=True) as loop, started_up(station, loop):
        return check_station(station, loop, console().print)


def describe(report: "Report") -> list[str]:
    """Gives the report as lines for the terminal: one for each peg, and then the verdict."""
    lines = []
    for finding in report.pegs:
        error = (
            f"{finding.error_mm:.1f} mm off, of {report.clearance_mm:g} allowed"
            if report.measured
            else ""
        )
        details = "; ".join(filter(None, [error, finding.note]))
        lines.append(f"At {peg_name(finding.peg)}  {finding.verdict:8}  {details}".rstrip())
    return [*lines, *filter(None, [report.camera]), f"Verdict: {report.verdict}."]


def _remedy(report: "Report") -> str:
    return f"Run `hanoi calibrate {'auto' if report.measured else 'pegs'}`."


def _saved(report: "Report", path: Path) -> Path | None:
    """Saves the report's picture and gives its path. A failure is only printed, so the verdict stands."""
    from controller.vision.capture.pictures import write_picture

    try:
        write_picture(path, report.picture)
    except InputError as error:
        console().print(str(error))
        return None
    return path
