"""Sets up a station's servos: an SO-101's as LeRobot does, and hobby servos in the rig file."""

import json
from contextlib import closing
from datetime import datetime
from pathlib import Path

from calibration.messages import Message
from calibration.procedures.hobby_servos import measure_servos
from calibration.procedures.questions import Say, run
from calibration.procedures.so101_servos import as_lerobot_file, set_up_servos
from calibration.rig.file import RigFile, write_file
from calibration.rig.schema import required
from calibration.so101.encoders import STOPS, Calibration
from controller.arms.so101.bus import FeetechBus
from controller.prompter import Interview, Prompter
from controller.setup.runners.base import advising_if_held
from controller.setup.runners.hobby_servos import HobbyServoBench
from controller.setup.runners.so101_servos import So101Bench
from controller.station.station import Station


def set_up_arm(station: Station, prompter: Prompter, *, renumber: bool = False) -> Path | None:
    """Calibrates an SO-101's servos by hand, so that nothing moves by itself.

    Returns the file that holds the new calibration, or None if the old one was kept.
    """
    station.interlock.check_stop()
    stops = STOPS[station.rig_file.rig.model.name]
    rig_path = station.rig_file.path
    folder = rig_path.with_name(f"{rig_path.stem}-servos")

    def keep(earlier: Calibration) -> None:
        path = _write(folder, "replaced", earlier)
        prompter.ask(
            Say(Message("The calibration that was in the servos is kept in {path}", path=path))
        )

    with closing(station.open_link()) as link:
        interview = Interview(prompter, station.clock, station.stop)
        bench = So101Bench(FeetechBus(link, station.clock), stops, interview, keep)
        with advising_if_held(lambda: bench.is_held):
            calibration = run(set_up_servos(stops, renumber=renumber), bench.fulfil)
    return _write(folder, "stored", calibration) if calibration else None


def with_measured_servos(station: Station, prompter: Prompter) -> RigFile:
    """Measures each hobby servo's scale and limits. Gives the rig, unsaved and with no peg taught."""
    station.interlock.check_may_move()  # Opening the port lets the servos go.
    rig = station.rig_file.rig
    servos = required(rig.servos, "servos")
    # An arm on a riser has the board, and the table, below it.
    floor_mm = min(rig.puzzle.board_height_mm, 0.0) if rig.puzzle else 0.0
    interview = Interview(prompter, station.clock, station.stop)
    with (
        closing(station.open_link()) as link,
        closing(HobbyServoBench(link, interview, servos, station.interlock)) as bench,
    ):
        measured = run(measure_servos(servos, floor_mm), bench.fulfil)
    changes = {"servos": {name: servo.model_dump() for name, servo in measured.fitted.items()}}
    if rig.pegs:
        changes["pegs"] = {name: {"tip_mm": None} for name in rig.pegs}
    return station.rig_file.changed(changes)


def _write(folder: Path, event: str, calibration: Calibration) -> Path:
    path = folder / f"{datetime.now():%Y-%m-%d-%H%M%S}-{event}.json"
    write_file(path, json.dumps(as_lerobot_file(calibration), indent=4).encode())
    return path
