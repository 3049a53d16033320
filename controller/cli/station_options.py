"""The options that choose a station, shared by every command that needs an arm or a camera."""

import functools
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibration.rig.models import MODELS
from controller.cli.puzzle_options import read_puzzle
from controller.errors import InputError
from controller.puzzle import State

if TYPE_CHECKING:
    from calibration.rig.file import RigFile
    from controller.simulation.scenario import Scenario
    from controller.station.station import Station

_DEFAULT_DISKS = 3


if TYPE_CHECKING:

    class SimulatedArm(StrEnum):
        SO101 = "so101"

    AnyArm = SimulatedArm
else:
    SimulatedArm = StrEnum("Arm", {name.upper(): name for name in MODELS if MODELS[name].simulated})
    AnyArm = StrEnum("Arm", {name.upper(): name for name in MODELS})


class BoardKind(StrEnum):
    """The values of `--board`."""

    KIT = "kit"
    TOY = "toy"
    MAT = "mat"


class WorldKind(StrEnum):
    """The values of `--world`."""

    SIMPLE = "simple"
    PHYSICS = "physics"


def _option(panel: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=panel, case_sensitive=False, **settings)


_real = functools.partial(_option, "Station")
_simulated = functools.partial(_option, "Simulator")

RigOption = Annotated[
    Path | None,
    _real(
        metavar="FILE",
        help="The rig file, which describes the station. By default, your saved one.",
    ),
]
ArmOption = Annotated[
    AnyArm | None,
    typer.Option(
        case_sensitive=False,
        help="The kind of arm. By default, the one in your rig file, or else an SO-101.",
    ),
]


@dataclass(frozen=True)
class SimOptions:
    """The options that describe a simulated station."""

    seed: Annotated[
        int,
        _simulated(
            min=0,
            metavar="N",
            help="Chooses the simulated arm's flaws and noise. One seed always gives the same run.",
        ),
    ] = 0
    disks: Annotated[
        int | None, _simulated(min=1, metavar="N", help="How many disks, if not 3.")
    ] = None
    pegs: Annotated[int | None, _simulated(metavar="N", help="How many pegs, if not 3.")] = None
    start: Annotated[
        str | None,
        _simulated(
            "--from",
            metavar="STATE",
            help="Where the disks start. In 3/21/, disk 3 is on peg A, and disks 2 and 1 are on B.",
        ),
    ] = None
    board: Annotated[
        BoardKind,
        _simulated(
            help="What is played on: the printed kit, a shop toy, or a toy's rings on the paper "
            "mat."
        ),
    ] = BoardKind.KIT
    fence: Annotated[
        bool, _simulated("--fence/--no-fence", help="Whether the kit's board has its fence.")
    ] = True
    world: Annotated[
        WorldKind,
        _simulated(
            help="How disks move when touched: by simple rules, or by the MuJoCo physics engine."
        ),
    ] = WorldKind.SIMPLE
    speed: Annotated[
        str,
        _simulated(
            metavar="X|max",
            help="How many times as fast as real time to run. With max, as fast as possible.",
        ),
    ] = "1"
    fault: Annotated[
        list[str] | None,
        _simulated(
            metavar="NAME@K|NAME=P",
            help="Cause the named fault at the K-th grip, or at each grip with probability P.",
        ),
    ] = None
    attendant: Annotated[
        bool,
        _simulated(
            "--attendant",
            help="Add a simulated person, who puts the board right when the arm asks for help.",
        ),
    ] = False
    factory: Annotated[
        bool,
        _simulated(
            "--factory", help="Start with new servos, which all have id 1 and are not calibrated."
        ),
    ] = False
    truth: Annotated[
        Path | None,
        _simulated(
            metavar="FILE", help="Record in this file what really happened in the simulator."
        ),
    ] = None

    def position(self, usual_disks: int = _DEFAULT_DISKS, usual_pegs: int | None = None) -> State:
        """Gives the starting position that `--from`, `--disks` and `--pegs` describe."""
        start = self.start or "A"
        disks = self.disks or (
            usual_disks if len(start.strip()) == 1 and start.strip().isalpha() else None
        )
        pegs = usual_pegs if self.pegs is None else self.pegs
        return read_puzzle(start, "A", disks, pegs, how_to_give_disks="Give --disks.")[0]

    @property
    def simulated_arm(self) -> SimulatedArm:
        return SimulatedArm.SO101

    def scenario(self, arm: SimulatedArm | None = None) -> "Scenario":
        from controller.simulation.scenario import Scenario, parse_fault, parse_speed

        if self.world is WorldKind.PHYSICS and find_spec("mujoco") is None:
            raise InputError(
                '`--world physics` needs MuJoCo. In the checkout, run `pip install ".[physics]"`.'
            )
        setup, start, own_rig = self._world(arm or self.simulated_arm)
        if not self.fence:
            setup = replace(setup, design=replace(setup.design, fence_mm=0))
        return Scenario(
            setup,
            start,
            self.board,
            parse_speed(self.speed),
            [parse_fault(text) for text in self.fault or ()],
            self.attendant,
            self.truth,
            self.world is WorldKind.PHYSICS,
            self.factory,
            own_rig,
        )

    def _world(self, arm: str) -> tuple[Any, State, str | None]:
        """Gives the simulator's description of the station, the disks on it, and any own rig."""
        from controller.simulation.scenario import setup_for

        start = self.position()
        return setup_for(self.seed, self.board, start, arm), start, None


@dataclass(frozen=True)
class StationOptions(SimOptions):
    """The options that choose a real station or a simulated one."""

    rig: RigOption = None
    port: Annotated[
        str | None,
        _real(
            "--port",
            metavar="PORT",
            help="Use this serial port for the arm, instead of the one in the rig file.",
        ),
    ] = None
    camera: Annotated[
        str | None,
        _real(
            metavar="SOURCE",
            help="Use this camera: a webcam's number or name, a URL, a video, or pictures.",
        ),
    ] = None
    sim: Annotated[
        AnyArm | None,
        _real(
            metavar="ARM",
            help="Use a simulated arm and camera, which match --rig if you give it. "
            f"The arms are {', '.join(SimulatedArm)}.",
        ),
    ] = None

    @property
    def simulated_arm(self) -> SimulatedArm:
        return self.sim or SimulatedArm.SO101

    def _world(self, arm: str) -> tuple[Any, State, str | None]:
        if self.rig is None:
            return super()._world(arm)

        from calibration.rig.schema import required
        from controller.simulation.own_rig import own_station

        rig_file = self.rig_file()
        puzzle = required(rig_file.rig.puzzle, "puzzle")
        taught_disks = rig_file.rig.vision.disks if rig_file.rig.vision else _DEFAULT_DISKS
        start = self.position(min(taught_disks, len(puzzle.disk_diameters_mm)), puzzle.pegs)
        if self.board is not BoardKind.KIT or len(start) != puzzle.pegs:
            raise InputError(
                f"{self.rig} gives the board and its pegs. Leave out --board and --pegs."
            )
        setup, own_rig = own_station(rig_file, arm, self.seed, sum(map(len, start)))
        return setup, start, own_rig

    def check(self, *also_when_real: str) -> None:
        """Refuses options that would be silently ignored."""
        defaults = SimOptions()
        for field in fields(StationOptions):
            flag = {"start": "--from", "fence": "--no-fence"}.get(field.name, f"--{field.name}")
            if not hasattr(defaults, field.name):
                if self.sim and field.name not in ("sim", "rig") and getattr(self, field.name):
                    raise InputError(f"{flag} is for a real station. Leave out {flag} or --sim.")
            elif (
                not (self.sim or field.name in also_when_real)
                and getattr(self, field.name) != field.default
            ):
                raise InputError(
                    f"{flag} is for the simulator. Add `--sim so101`, or leave it out."
                )

    def rig_file(self, *, may_be_new: bool = False) -> "RigFile":
        from calibration.files import default_rig_path
        from calibration.rig.file import RigFile

        return (RigFile.load_or_begin if may_be_new else RigFile.load)(
            self.rig or default_rig_path()
        )

    def station(self, rig_file: "RigFile | None" = None, *, calibrated: bool = True) -> "Station":
        """Makes the real or simulated station that the options name. Call `check` first."""
        if self.sim and self.factory:
            from controller.simulation.rehearsal import factory_station

            if calibrated:
                raise InputError(
                    "An arm from the factory must be set up first. Rehearse that with "
                    "`hanoi calibrate --sim so101 --factory`, or leave out --factory."
                )
            return factory_station(self.scenario())
        if self.sim:
            from controller.cli.console import console
            from controller.simulation.station import simulated_station

            scenario = self.scenario()
            with console().status("A simulated person is calibrating the simulated arm"):
                return simulated_station(scenario, calibrated=calibrated)
        from controller.station.real import real_station

        return real_station(rig_file or self.rig_file(), self.port, self.camera)
