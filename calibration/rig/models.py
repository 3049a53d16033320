"""The table of arm models. Options, set-up, drivers and the doctor all read it."""

from dataclasses import dataclass
from enum import Enum, auto
from importlib import resources

from calibration.errors import RigError
from calibration.messages import Message
from calibration.rig.plugins import InstalledPlugin, installed_plugins

_SO101_BOARDS = ("kit", "toy", "mat")


class Family(Enum):
    """The two ways in which an arm can be driven."""

    JOINT = auto()
    """It reports its joints, and is sent a target for each in every tick."""
    CARTESIAN = auto()
    """It is sent whole straight moves, and feels nothing."""


@dataclass(frozen=True)
class Model:
    """What the program knows about one model of arm before it has a rig."""

    name: str
    """As it is written in a rig file and after `--arm`."""
    title: str
    family: Family = Family.CARTESIAN
    section: str | None = None
    """The section of a rig file that holds its own settings."""
    preset: str | None = None
    """The file in `presets/` from which a new rig starts."""
    boards: tuple[str, ...] = ()
    """The presets of the boards that it can choose from. Other arms' presets include a board."""
    has_steppers: bool = False
    """Steppers can lose steps unnoticed, so the arm homes again when moves begin to fail."""
    resets_on_open: bool = False
    """Whether opening its port restarts its board."""
    simulated: bool = True
    """Whether `--sim` offers it."""
    plugin: InstalledPlugin | None = None
    """The other package that adds it, if any."""

    def preset_text(self) -> str | None:
        """Gives the rig file from which a new rig starts, if there is one."""
        if self.plugin:
            return str(self.plugin.load().preset)
        if self.preset is None:
            return None
        presets = resources.files("calibration.rig") / "presets"
        return (presets / f"{self.preset}.toml").read_text("utf-8")

    def shares_rigs_with(self, other: "Model") -> bool:
        """Says whether a rig that was made for one of the two also suits the other."""
        return self == other or bool(self.boards and other.boards)

    def require_board(self, board: str, what: str, instead: str) -> None:
        """Refuses a command or an option that works from a board's preset which this arm lacks."""
        if board not in self.boards:
            raise RigError(f"{what} is only for an SO-101, and this arm is {self.name}. {instead}")


def _hobby_servos(name: str, title: str, preset: str | None) -> Model:
    return Model(
        name, title, section="servos", preset=preset, resets_on_open=True, simulated=bool(preset)
    )


def _gcode(name: str, title: str) -> Model:
    return Model(name, title, section="gcode", preset=name, has_steppers=True, resets_on_open=True)


def _added(name: str, plugin: InstalledPlugin) -> Model:
    """Describes a plug-in's arm. Its code is not loaded until it is chosen, so the worst is assumed."""
    title = Message("{name}, from the plug-in {package}", name=name, package=plugin.package)
    return Model(
        name,
        title,
        section="driver",
        preset=name,
        has_steppers=True,
        resets_on_open=True,
        simulated=plugin.simulator is not None,
        plugin=plugin,
    )


MODELS = {
    model.name: model
    for model in (
        Model("so101", "SO-101", Family.JOINT, preset="kit", boards=_SO101_BOARDS),
        Model("so100", "SO-100", Family.JOINT, preset="kit", boards=_SO101_BOARDS, simulated=False),
        _hobby_servos("braccio", "Arduino Braccio", "braccio"),
        _hobby_servos("eezybot", "EEZYbotARM MK2", "eezybot"),
        _hobby_servos("al5d", "Lynxmotion AL5D", "al5d"),
        _hobby_servos("pca9685", Message("An aluminium six-servo kit on a PCA9685"), "pca9685"),
        _hobby_servos("custom", Message("Another arm of hobby servos"), None),
        _gcode("grbl", Message("A gantry that runs GRBL")),
        _gcode("marlin", Message("A 3D printer that runs Marlin")),
        Model(
            "dobot",
            Message("Dobot Magician or Magician Lite"),
            section="dobot",
            preset="dobot",
            has_steppers=True,
        ),
        Model("mycobot", "myCobot 280", section="driver", preset="mycobot", resets_on_open=True),
    )
}
MODELS |= {name: _added(name, plugin) for name, plugin in installed_plugins(MODELS).items()}
DEFAULT_MODEL = MODELS["so101"]
