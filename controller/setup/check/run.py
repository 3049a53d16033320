"""Checks a calibrated station: by its markers where it has them, and by trial seating."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from calibration.check_verdict import CheckVerdict, PegFinding, merged, worst
from calibration.messages import Message
from calibration.rig.models import Family
from calibration.rig.schema import required
from controller.control.board_reader import BoardReader
from controller.control.loop import ControlLoop
from controller.control.mover import Mover
from controller.control.safe_exit import parking_afterwards
from controller.control.stack_locator import aim_by_camera
from controller.errors import PersonNeededError
from controller.puzzle import State, peg_name
from controller.setup.camera_trial import CameraTrial, trial_by_arm
from controller.setup.check import cartesian_trials, joint_trials
from controller.setup.check.picture import draw_verdict
from controller.show import remedies
from controller.station.arm_families import family_of
from controller.station.build_show import learned_board
from controller.station.station import Station
from controller.vision.reading import Image

_TRIALS = {Family.JOINT: joint_trials, Family.CARTESIAN: cartesian_trials}


@dataclass(frozen=True)
class Report:
    """The result of checking a station: a finding for each peg, and a picture of them."""

    pegs: list[PegFinding]
    clearance_mm: float
    picture: Image
    camera: str = ""
    """How the camera trial went, if there was one."""

    @property
    def verdict(self) -> CheckVerdict:
        return worst(finding.verdict for finding in self.pegs)

    @property
    def measured(self) -> bool:
        return self.pegs[0].offset_mm is not None

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "method": "markers" if self.measured else "seating",
            "clearance_mm": self.clearance_mm,
            "pegs": [_peg_as_json(finding) for finding in self.pegs],
        }


def check_station(
    station: Station,
    loop: ControlLoop,
    tell: Callable[[str], None] = lambda text: None,
    *,
    by_markers: bool = True,
) -> Report:
    """Tries a rig that has passed `check_rig`, and leaves the arm parked and limp.

    The arm must know where it is. The disks may stand in any legal position.
    """
    rig = station.rig_file.rig
    puzzle, pegs_px = required(rig.puzzle, "puzzle"), required(rig.vision, "vision").pegs_px
    trials = _TRIALS[rig.model.family]
    with _ready_to_try(station, loop) as (mover, reader, frame, state):
        findings = trials.measure_pegs(mover, reader, rig, frame, tell) if by_markers else []
        if worst(finding.verdict for finding in findings) is not CheckVerdict.FAIL:
            tell(Message("The arm is trying a disk in each place."))
            findings += trials.try_pegs(mover, reader, state, hard=not findings)
    pegs, clearance_mm = merged(findings, puzzle.pegs), puzzle.clearance_mm
    return Report(pegs, clearance_mm, draw_verdict(frame, pegs_px, pegs, clearance_mm))


def try_camera(station: Station, loop: ControlLoop) -> CameraTrial:
    """Carries the disks over every peg for the camera to read and learn. The arm ends parked."""
    with _ready_to_try(station, loop) as (mover, reader, _, state):
        return trial_by_arm(mover, reader, state)


@contextmanager
def _ready_to_try(
    station: Station, loop: ControlLoop
) -> Iterator[tuple[Mover, BoardReader, Image, State]]:
    """Parks and reads the board, and parks again afterwards."""
    camera, board = station.connect_camera(), learned_board(station.rig_file)
    reader = BoardReader(loop, camera, board, station.camera_latency_s, station.worker)
    mover = family_of(station.rig_file.rig).mover(loop, station.rig_file.rig)
    aim_by_camera(mover, reader, required(station.rig_file.rig.puzzle, "puzzle"))
    with parking_afterwards(loop, mover):
        mover.park()
        seen = reader.look()
        if seen.reading.state is None:
            problem = remedies.what_to_ask(seen.reading, None).message
            raise PersonNeededError(
                Message("The check cannot start, since {problem}.", problem=problem)
            )
        yield mover, reader, seen.frame, seen.reading.state


def _peg_as_json(finding: PegFinding) -> dict[str, Any]:
    error_mm, offset = finding.error_mm, finding.offset_mm
    return {
        "peg": peg_name(finding.peg),
        "verdict": finding.verdict,
        "error_mm": None if error_mm is None else round(error_mm, 2),
        "offset_mm": None if offset is None else offset.round(2).tolist(),
        "message": finding.note,
    }
