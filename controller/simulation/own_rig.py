"""Builds a simulated station from a user's rig file: its puzzle, its tool and its arm.

The file is taken as the drawing that the station was made from. The simulator adds its own hidden
errors, and a simulated person calibrates it afresh, so nothing that was taught is used.
"""

import inspect
import math
from dataclasses import replace
from functools import partial

import numpy as np

from calibration.cartesian.hobby_servo_kinematics import ServoKinematics
from calibration.cartesian.layout import UP
from calibration.geometry import Vector
from calibration.procedures.puzzle_sizes import Toy
from calibration.procedures.typed_pegs import as_typed_entries, rough_feet_mm
from calibration.rig.file import RigFile, preset_text
from calibration.rig.hobby_servos import Servo, Servos
from calibration.rig.models import MODELS
from calibration.rig.schema import PEG_NAMES, Puzzle, Rig, required
from calibration.so101.markers import KIT_PEG_COUNTS, drawn_pegs_mm
from controller.errors import InputError
from controller.setup.rig_faults import check_everything
from controller.simulation.machines import simulated_machine
from controller.station.arm_families import CARTESIAN
from firmware_protocol.register_map import PCA9685_FIRST_PIN
from sim.boards import DESIGNS, Design, drawn_places_mm, on_mat
from sim.bodies.hobby_servo import Fitting
from sim.bodies.own_servo_arm import described_kit
from sim.bodies.servo_machine import ServoMachine
from sim.devices.device import Builder, Cup, Jaws, Magnet, Tool
from sim.world import SO101, Setup

_THINNEST_BOARD_MM = 4.0
_NEAR_THE_KIT_MM = 25.0
_PAST_LIMITS_DEG = 4.0
_JAW_TRAVEL_DEG = 60.0
_TOOL_KEYS = {"grip", "release", "jaw_values", "tool_wait_s"}
_NOT_SIMULATED = ("teaching", "vision", "markers", "lens", "exhibit", "setup", "camera")


def own_station(rig_file: RigFile, arm: str, seed: int, disks: int) -> tuple[Setup, str]:
    """Gives the simulator's description of the station, and the text of its untaught rig."""
    rig = rig_file.rig
    if not rig.model.shares_rigs_with(MODELS[arm]):
        raise InputError(f"{rig_file.path} is for another arm. Give `--sim {rig.model.name}`.")
    puzzle = required(rig.puzzle, "puzzle")
    required(rig.pegs, "pegs")
    check_everything(rig, disks)
    feet_mm, builder = np.array(rough_feet_mm(rig)), None
    rig_file = rig_file.changed(dict.fromkeys(_NOT_SIMULATED))
    if not rig.is_cartesian:
        arm, (design, feet_mm) = SO101, _beside_so101(rig, feet_mm)
    elif rig.servos:
        riser_mm = max(_THINNEST_BOARD_MM - puzzle.board_height_mm, 0)
        feet_mm[:, 2] = puzzle.board_height_mm
        design = _design(puzzle, feet_mm + riser_mm * UP)
        builder = _servo_arm(rig, rig.servos, riser_mm)
    else:
        rig_file, feet_mm, design, builder = _in_stock_frame(rig_file, feet_mm)
    pegs = as_typed_entries(dict(zip(PEG_NAMES, feet_mm.tolist(), strict=False)))
    rig_file = rig_file.changed({"arm": {"model": str(arm), "port": None}, "pegs": pegs})
    setup = Setup(seed, design, puzzle.pegs, arm=str(arm), builder=builder)
    return setup, rig_file.changed({"camera": {"source": "0"}}).text


def _design(puzzle: Puzzle, feet_mm: Vector) -> Design:
    """Describes the rig's board for the simulator. `feet_mm` are in its frame, with the table at zero."""
    if (top_mm := float(feet_mm[:, 2].mean())) <= 0:
        raise InputError(
            "The simulator cannot put this arm above its board's table. Raise board_height_mm in "
            "a copy of the rig file."
        )
    design = Design(
        most_pegs=puzzle.pegs,
        reach_mm=float(feet_mm[:, 0].max()),
        board_thickness_mm=top_mm,
        peg_length_mm=puzzle.peg_length_mm,
        taper_mm=min(10.0, puzzle.peg_length_mm / 4) if puzzle.pointed_pegs else 0.0,
        spacing_mm=float(np.ptp(feet_mm[:, 1])) / (puzzle.pegs - 1),
        drawn_mm=tuple((x_mm, y_mm) for x_mm, y_mm, _ in feet_mm.tolist()),
        pivot_x_mm=0.0,
        peg_diameter_mm=puzzle.peg_diameter_mm,
        hole_mm=puzzle.hole_diameter_mm,
        disk_thickness_mm=puzzle.disk_thickness_mm,
        disk_diameters_mm=tuple(puzzle.disk_diameters_mm),
    )
    return replace(on_mat(design), peg_length_mm=puzzle.peg_length_mm) if puzzle.mat else design


def _beside_so101(rig: Rig, feet_mm: Vector) -> tuple[Design, Vector]:
    """Describes an SO-101's board. Pegs that stand where the kit's do get the kit's, with its markers."""
    puzzle = required(rig.puzzle, "puzzle")
    feet_mm[:, 2] = puzzle.board_height_mm
    if puzzle.mat:
        return _design(puzzle, feet_mm + DESIGNS["mat"].board_thickness_mm * UP), feet_mm
    kit_mm, kit = drawn_pegs_mm(puzzle.pegs), DESIGNS["kit"]
    is_near = np.abs(feet_mm[:, :2] - kit_mm).max() < _NEAR_THE_KIT_MM
    if not (puzzle.pegs in KIT_PEG_COUNTS and is_near and Toy.of(rig).spacing_mm is None):
        return _design(puzzle, feet_mm), feet_mm
    feet_mm[:, :2] = kit_mm
    design = replace(_design(puzzle, feet_mm), spacing_mm=None, drawn_mm=None, markers=True)
    design = replace(
        design, reach_mm=kit.reach_mm, pivot_x_mm=kit.pivot_x_mm, apron_mm=kit.apron_mm
    )
    return replace(design, fence_mm=kit.fence_mm), feet_mm


def _in_stock_frame(rig_file: RigFile, feet_mm: Vector) -> tuple[RigFile, Vector, Design, Builder]:
    """Puts the rig's tool and puzzle on the simulator's own machine of that model.

    If the rig's machine has another size, the pegs go where that machine's own board has its pegs.
    """
    rig, name = rig_file.rig, rig_file.rig.model.section or ""
    if not rig.model.simulated:
        raise InputError(f"The simulator has no {rig.model.name}. Leave out --sim.")
    machine = simulated_machine(rig.model.name)
    stock = RigFile.from_text(rig_file.path, preset_text(rig.model.name)).rig
    own_frame, frame = (each.model_dump().get(name) or {} for each in (rig, stock))
    frame = {key: value for key, value in frame.items() if key not in _TOOL_KEYS}
    stock_mm = np.mean(rough_feet_mm(stock), axis=0)
    feet_mm[:, 2] = feet_mm[:, 2].mean()
    if any(own_frame.get(key) != frame[key] for key in frame if key != "rest_mm"):
        rig_file, feet_mm = (
            rig_file.changed({name: frame}),
            feet_mm - feet_mm.mean(axis=0) + stock_mm,
        )
    forward = CARTESIAN.layout(stock).workspace.forward
    middle_mm = drawn_places_mm(machine.board, len(stock.pegs or ())).mean(axis=0)
    in_world_mm = (feet_mm - stock_mm) @ np.array([forward, np.cross(UP, forward), UP]).T
    in_world_mm += (
        middle_mm[0] + machine.board.pivot_x_mm,
        middle_mm[1],
        machine.board.board_thickness_mm,
    )
    in_world_mm[:, 2] = np.maximum(in_world_mm[:, 2], 1.0)  # A taught height errs a little.
    design, builder = _design(required(rig.puzzle, "puzzle"), in_world_mm), machine.build
    if rig.tool != stock.tool:
        if "tool" not in inspect.signature(builder).parameters:
            raise InputError(f"The simulated {rig.model.name} has only the tool of its preset.")
        builder = partial(builder, tool=_tool(rig))  # type: ignore[call-arg]
    return rig_file, feet_mm, design, builder


def _tool(rig: Rig) -> Tool:
    tool = required(rig.tool, "tool")
    length_mm = tool.length_mm or required(rig.puzzle, "puzzle").peg_length_mm
    if tool.kind == "jaws":
        palm_mm = (tool.size_mm + 2 * tool.finger_mm, 8 if tool.length_mm is None else 24, 14)
        return Jaws(tool.size_mm, length_mm, 10, 10, tool.finger_mm, palm_mm)
    return (Cup if tool.kind == "cup" else Magnet)(tool.size_mm, length_mm)


def _servo_arm(rig: Rig, servos: Servos, riser_mm: float) -> Builder:
    tool, kinematics = _tool(rig), ServoKinematics(servos)
    fittings = {name: _fitting(servo) for name, servo in servos.fitted.items() if name != "jaws"}
    rest_deg = dict(kinematics.posture(kinematics.rest_mm))
    hand_mm, drop_mm = servos.hand_mm, servos.hand_drop_mm
    if servos.jaws and isinstance(tool, Jaws):
        fittings["jaws"], rest_deg["jaws"] = _jaw_fitting(servos.jaws, tool), _JAW_TRAVEL_DEG / 2
        # The rig measures to the fingers' lower edge, and the simulator to the middle of the pads.
        pitch_rad = math.radians(servos.pitch_deg)
        hand_mm -= tool.pad_length_mm / 2 * math.sin(pitch_rad)
        drop_mm -= tool.pad_width_mm / 2 * math.cos(pitch_rad)
    if servos.pca9685:
        fittings = {
            name: replace(each, pin=PCA9685_FIRST_PIN + each.pin) for name, each in fittings.items()
        }
    reach_mm = float(np.linalg.norm(np.array(rough_feet_mm(rig))[:, :2], axis=1).mean())
    kit = described_kit(
        riser_mm=riser_mm,
        shoulder_height_mm=servos.shoulder_height_mm
        - drop_mm * math.cos(math.radians(servos.pitch_deg)),
        lengths_mm=(servos.upper_arm_mm, servos.forearm_mm, hand_mm),
        fittings=fittings,
        play_deg=math.degrees(required(rig.arm, "arm").play_mm / reach_mm),
        rest_deg=rest_deg,
        tool=tool,
    )
    kit = replace(
        kit,
        linkage_deg=_linkage(servos),
        power_pin=servos.power_pin,
        tool_pin=servos.tool_pin,
        has_pca9685=servos.pca9685,
    )
    return partial(ServoMachine, kit)


def _fitting(servo: Servo) -> Fitting:
    low_deg, high_deg = servo.limits
    stops_deg = (low_deg - _PAST_LIMITS_DEG, high_deg + _PAST_LIMITS_DEG)
    return Fitting(servo.pin, servo.position(1500), servo.us_per_unit, stops_deg)


def _jaw_fitting(servo: Servo, jaws: Jaws) -> Fitting:
    """Describes the jaws' servo. The simulator's fingers swing on cranks, so gaps become angles."""
    widest = math.sin(math.radians(_JAW_TRAVEL_DEG))
    first_deg, second_deg = (
        math.degrees(math.asin(min(gap_mm / jaws.stroke_mm * widest, 1))) for gap_mm in servo.marks
    )
    us_per_deg = (servo.pulses_us[1] - servo.pulses_us[0]) / (second_deg - first_deg)
    centre_deg = first_deg + (1500 - servo.pulses_us[0]) / us_per_deg
    return Fitting(servo.pin, centre_deg, us_per_deg, (0, _JAW_TRAVEL_DEG))


def _linkage(servos: Servos) -> tuple[tuple[float, float], tuple[float, float]] | None:
    if servos.linkage_deg is None:
        return None
    first, second = servos.linkage_deg
    low, high = ((second[end] - first[end]) / (second[0] - first[0]) for end in (1, 2))
    return (low - 1, first[1] - low * first[0]), (high - 1, first[2] - high * first[0])
