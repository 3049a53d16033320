"""What a simulated run is to be, from the words that a user gives for it."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from calibration.mat import places_about
from calibration.procedures.typed_pegs import as_typed_entries, rough_feet_mm
from calibration.rig.file import RigFile, preset_text
from calibration.rig.models import MODELS
from calibration.rig.schema import PEG_NAMES, Rig, required
from controller.errors import InputError
from controller.puzzle import State
from controller.simulation.machines import simulated_machine
from controller.station.arm_families import CARTESIAN
from sim.boards import DESIGNS, Design, on_mat
from sim.faults.schedule import FAULTS, Schedule, faults_on
from sim.people.calibrator import measured_by_ruler
from sim.world import SO101, Setup

_PLAIN_DISKS_MM = (34.0, 40.0, 46.0, 52.0, 58.0)


@dataclass(frozen=True)
class Scenario:
    """Everything that describes one simulated run."""

    setup: Setup
    start: State
    preset: str = "kit"
    speed: float | None = None
    """Simulated seconds for each real one, or None for as many as can be."""
    faults: Sequence[Schedule] = ()
    attendant: bool = False
    truth: Path | None = None
    physics: bool = False
    factory: bool = False
    """The servos are as they come in the box."""
    own_rig: str | None = None
    """The text of an untaught rig from which the world was built, in place of a preset."""

    def __post_init__(self) -> None:
        if self.physics and self.setup.arm != SO101:
            raise InputError(
                f"Only the so101 is modelled in MuJoCo, not the {self.setup.arm}. Leave out --world."
            )
        for schedule in self.faults:
            check_fault_name(schedule.name, self.setup.design)

    @property
    def disks(self) -> int:
        return sum(map(len, self.start))


def measured_rig(scenario: Scenario, path: Path) -> RigFile:
    """Gives the rig that calibration starts from.

    A printed board has the sizes of its drawing. A shop toy has those that a ruler gives.
    """
    if scenario.own_rig:
        return RigFile.from_text(path, scenario.own_rig)
    setup, design = scenario.setup, scenario.setup.design
    preset = preset_text(scenario.preset if setup.arm == SO101 else setup.arm)
    rig_file, changes = RigFile.from_text(path, preset), {}
    if scenario.preset in ("toy", "mat"):
        design = measured_by_ruler(design, setup.seed)
    puzzle: dict[str, Any] = {
        "pegs": setup.pegs,
        "pointed_pegs": design.taper_mm > 0,
        "peg_length_mm": design.peg_length_mm,
        "hole_diameter_mm": design.hole_mm,
        "disk_thickness_mm": design.disk_thickness_mm,
    }
    if scenario.preset in ("toy", "mat"):
        puzzle["disk_diameters_mm"] = list(design.disk_diameters_mm)
    if scenario.preset == "toy":
        puzzle["peg_diameter_mm"] = design.peg_diameter_mm
        puzzle["board_height_mm"] = design.board_thickness_mm
    if scenario.preset == "mat":
        puzzle |= {
            "mat": True,
            "peg_diameter_mm": None,
            "pointed_pegs": None,
            "peg_length_mm": len(design.disk_diameters_mm) * design.disk_thickness_mm,
            "hole_diameter_mm": design.hole_mm if setup.design.hole_mm else None,
        }
        changes = _with_mat_for_board(rig_file.rig) if rig_file.rig.is_cartesian else {}
    return rig_file.changed({"puzzle": puzzle, **changes})


def _with_mat_for_board(rig: Rig) -> dict[str, Any]:
    """Gives the places of a mat that lies where a Cartesian arm's preset has its pegs."""
    feet_mm = places_about(np.array(rough_feet_mm(rig)), CARTESIAN.layout(rig).workspace.forward)
    return {"pegs": as_typed_entries(dict(zip(PEG_NAMES, feet_mm.tolist(), strict=False)))}


def setup_for(seed: int, board: str, start: State, arm: str = SO101) -> Setup:
    """Describes the simulated station for an arm and a board. Raises if the disks or pegs do not fit."""
    if not MODELS[arm].simulated:
        raise InputError(f"To simulate that arm, {arm}, give its rig file with --rig.")
    if arm == SO101:
        design = DESIGNS[board]
    elif board == "mat":
        design = _mat_for(arm)
    elif board == "kit":
        design, board = simulated_machine(arm).board, arm
    else:
        raise InputError(
            f"The simulated {arm} plays only on the board made for it, or on the mat. Leave out "
            "--board, or give `--board mat`."
        )
    disks, most_disks = sum(map(len, start)), len(design.disk_diameters_mm)
    if not 1 <= disks <= most_disks:
        raise InputError(
            f"The {board} board has 1 to {most_disks} disks, not {disks}. Use a number in that range."
        )
    if len(start) > design.most_pegs:
        raise InputError(
            f"The {board} board has room for {design.most_pegs} pegs, not {len(start)}. Use fewer."
        )
    return Setup(seed, design, len(start), arm=str(arm))


def _mat_for(arm: str) -> Design:
    """Describes this arm's mat. Jaws keep their rings, and a cup or a magnet gets plain disks."""
    design = simulated_machine(arm).board
    if required(RigFile.from_text(Path(), preset_text(arm)).rig.tool, "tool").kind != "jaws":
        design = replace(design, hole_mm=0, disk_diameters_mm=_PLAIN_DISKS_MM)
    return on_mat(design)


def parse_speed(text: str) -> float | None:
    """Reads the value of `--speed`, and gives None for `max`."""
    if text.strip().lower() == "max":
        return None
    try:
        speed = float(text)
    except ValueError:
        speed = math.nan
    if not 0.01 <= speed < math.inf:
        raise InputError(f"--speed cannot be {text!r}. Give `max`, or a number such as 1 or 2.5.")
    return speed


def check_fault_name(name: str, design: Design = DESIGNS["kit"]) -> None:
    if name not in FAULTS:
        raise InputError(f"There is no fault {name!r}. Choose from {', '.join(faults_on(design))}.")
    if name not in faults_on(design):
        raise InputError(f"A disk cannot {name} on the mat, which has no pegs. Try the fault drop.")


def parse_fault(text: str) -> Schedule:
    found = re.fullmatch(r"([a-z-]+)(?:@(\d{1,9})|=(\d*\.?\d+))", "".join(text.lower().split()))
    if not found:
        raise InputError(
            f"A fault cannot be {text!r}. Write NAME@K for the K-th grip, or NAME=P for a "
            "probability at each, as in drop@3 or miss-grasp=0.1."
        )
    name, grip, probability = found.groups()
    check_fault_name(name)
    if grip is not None and int(grip) < 1:
        raise InputError(f"In --fault {text}, grips count from 1.")
    if probability is not None and float(probability) > 1:
        raise InputError(f"In --fault {text}, the probability must be from 0 to 1.")
    return Schedule(name, int(grip) if grip else None, float(probability or 0))
