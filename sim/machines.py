"""Lists the machines that can be simulated besides the SO-101, each with the board made for it."""

from dataclasses import dataclass, replace
from functools import partial

from sim.boards import ARC, Design
from sim.bodies import mycobot, servo_kits
from sim.bodies.dobot import DobotBody
from sim.bodies.gantry import printer, router
from sim.bodies.servo_machine import ServoMachine
from sim.devices.device import Builder


@dataclass(frozen=True)
class SimulatedMachine:
    build: Builder
    board: Design


_ROW = replace(
    ARC,
    reach_mm=170,
    spacing_mm=80,
    hole_mm=13,
    disk_thickness_mm=8,
    disk_diameters_mm=(54, 59, 64, 69, 74),
)

MACHINES = {
    "braccio": SimulatedMachine(
        partial(ServoMachine, servo_kits.BRACCIO),
        replace(
            ARC,
            reach_mm=191,
            step_deg=30,
            peg_diameter_mm=12,
            peg_length_mm=45,
            hole_mm=24,
            disk_diameters_mm=(38, 46, 54, 62),
        ),
    ),
    "eezybot": SimulatedMachine(
        partial(ServoMachine, servo_kits.EEZYBOT),
        replace(
            ARC,
            reach_mm=275,
            step_deg=16,
            board_thickness_mm=75,
            peg_length_mm=62,
            peg_diameter_mm=10,
            hole_mm=18,
            disk_thickness_mm=14,
            disk_diameters_mm=(28, 34, 40, 46),
        ),
    ),
    "al5d": SimulatedMachine(
        partial(ServoMachine, servo_kits.AL5D),
        replace(
            ARC,
            reach_mm=180,
            step_deg=17,
            peg_length_mm=36,
            hole_mm=12,
            disk_thickness_mm=9,
            disk_diameters_mm=(17, 20.5, 24),
        ),
    ),
    "pca9685": SimulatedMachine(
        partial(ServoMachine, servo_kits.PCA9685),
        replace(
            ARC,
            reach_mm=190,
            step_deg=22,
            peg_diameter_mm=10,
            peg_length_mm=44,
            hole_mm=20,
            disk_thickness_mm=12,
            disk_diameters_mm=(26, 31, 36),
        ),
    ),
    "grbl": SimulatedMachine(router, _ROW),
    "marlin": SimulatedMachine(printer, _ROW),
    "mycobot": SimulatedMachine(mycobot.MyCobotBody, mycobot.BOARD),
    "dobot": SimulatedMachine(
        DobotBody,
        replace(
            ARC,
            reach_mm=280,
            step_deg=19,
            peg_length_mm=48,
            hole_mm=13,
            disk_thickness_mm=8,
            disk_diameters_mm=(70, 75, 80, 85),
        ),
    ),
}
