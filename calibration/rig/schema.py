"""What a rig file may say. Every section is optional, and a command names the one it lacks."""

from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from calibration.errors import RigError
from calibration.messages import Message, listed
from calibration.rig.dobot import DobotSettings
from calibration.rig.gcode import GcodeSettings
from calibration.rig.hobby_servos import Servos
from calibration.rig.models import DEFAULT_MODEL, MODELS, Family, Model
from calibration.rig.opening_hours import parse_hours
from calibration.rig.section import Coordinates, Size, Table, tidy

FORMAT_VERSION = 1
PEG_NAMES = "ABCDEFGH"
MOST_DISKS = 10
_MAT_CLEARANCE_MM = 4.0

PegClicks: TypeAlias = tuple[float, float, float, float]
"""Foot x, foot y, tip x, tip y. Whole numbers are the centres of the picture's pixels."""

_Section = TypeVar("_Section")
if TYPE_CHECKING:
    _ModelName = str
else:
    _ModelName = Literal[*MODELS]


def _as_text(value: object) -> object:
    """Turns a whole number into text, since people write a camera's index without quotes."""
    return str(value) if type(value) is int else value


Readings = Annotated[
    list[Annotated[float, Field(ge=-360, le=360)]], Field(min_length=6, max_length=6)
]
ServoCalibration = Annotated[list[int], Field(min_length=3, max_length=3)]
Clicks = Annotated[list[float], Field(min_length=4, max_length=4)]
Corners = Annotated[
    list[Annotated[float, Field(ge=-100, le=16384)]], Field(min_length=8, max_length=8)
]


class ArmSettings(Table):
    """The [arm] section: which arm it is, its port, and how it is driven."""

    model: Annotated[_ModelName, BeforeValidator(tidy)] = DEFAULT_MODEL.name
    port: str | None = None
    grip_torque_percent: Annotated[float, Field(ge=5, le=50)] = 20
    position_gain: Annotated[int, Field(ge=8, le=64)] = 32
    play_mm: Annotated[float, Field(ge=0, le=20)] = 1.0
    """How far the tool can be wiggled, from side to side. Not for an SO-101."""


class Tool(Table):
    """The [tool] section: what a Cartesian arm takes a disk with."""

    kind: Annotated[Literal["jaws", "cup", "magnet"], BeforeValidator(tidy)]
    stroke_mm: Size | None = None
    """The jaws' widest gap."""
    finger_mm: Size = 6.0
    """The thickness of a finger."""
    diameter_mm: Size | None = None
    """The width of a cup's lip or a magnet's face."""
    length_mm: Size | None = None
    """From the tool's point up to whatever would meet a peg's tip. None if nothing would."""
    press_mm: Annotated[float, Field(ge=0, le=10)] = 1.5
    """How far a cup or a sprung magnet is pushed on after it has met the disk."""

    @model_validator(mode="after")
    def _has_its_size(self) -> Self:
        needed = "stroke_mm" if self.kind == "jaws" else "diameter_mm"
        if getattr(self, needed) is None:
            raise ValueError(
                Message('kind = "{kind}" needs {needed}', kind=self.kind, needed=needed)
            )
        return self

    @property
    def name(self) -> str:
        """Gives its kind as a word that can be translated."""
        return {"jaws": Message("jaws"), "cup": Message("cup")}.get(self.kind, Message("magnet"))

    @property
    def size_mm(self) -> float:
        return (self.stroke_mm if self.kind == "jaws" else self.diameter_mm) or 0.0


class ExhibitSettings(Table):
    """The [exhibit] section: how and when the show runs."""

    door_port: str | None = None
    opening_hours: str | None = None
    pace: Annotated[Literal["gentle", "fast"], BeforeValidator(tidy)] = "gentle"
    hands_on: bool = False
    resumes_by_itself: bool = True
    journal_mb: Annotated[int, Field(ge=2, le=100_000)] = 200

    @field_validator("opening_hours")
    @classmethod
    def _can_be_read(cls, text: str) -> str:
        parse_hours(text)
        return text


class CameraSettings(Table):
    """The [camera] section: where the pictures come from, their size and their delay."""

    source: Annotated[str, BeforeValidator(_as_text)]
    latency_s: Annotated[float, Field(ge=0, le=10)] | None = None
    width_px: Annotated[int, Field(ge=160, le=4096)] = 640
    height_px: Annotated[int, Field(ge=120, le=4096)] = 480


class Lens(Table):
    """The camera's matrix and distortion as OpenCV gives them, for pictures of that size."""

    width_px: Annotated[int, Field(ge=16, le=16384)]
    height_px: Annotated[int, Field(ge=16, le=16384)]
    fx: Annotated[float, Field(gt=0)]
    fy: Annotated[float, Field(gt=0)]
    cx: float
    cy: float
    distortion: list[float]
    rms_px: Annotated[float, Field(ge=0)] | None = None

    @field_validator("distortion")
    @classmethod
    def _a_model_of_opencv(cls, distortion: list[float]) -> list[float]:
        if len(distortion) not in (0, 4, 5, 8, 12, 14):
            raise ValueError(
                Message("give 4, 5, 8, 12 or 14 coefficients in OpenCV's order, or none")
            )
        return distortion


class Puzzle(Table):
    """The disks and what they are stacked on.

    A paper mat is a board whose pegs have no thickness. Each is only the upright line through a
    marked place, and `peg_length_mm` is the height that the arm passes over: the whole tower's.
    """

    mat: bool = False
    pegs: Annotated[int, Field(ge=3, le=len(PEG_NAMES))] = 3
    peg_diameter_mm: Size
    peg_length_mm: Size
    pointed_pegs: bool = False
    hole_diameter_mm: Size
    disk_thickness_mm: Size
    disk_diameters_mm: Annotated[list[Size], Field(min_length=1, max_length=MOST_DISKS)]
    board_height_mm: Annotated[float, Field(ge=-200, le=200)]

    @model_validator(mode="before")
    @classmethod
    def _mat_has_no_pegs(cls, keys: object) -> object:
        if not (isinstance(keys, dict) and keys.get("mat") is True):
            return keys
        return {"hole_diameter_mm": 0, **keys, "peg_diameter_mm": 0, "pointed_pegs": False}

    @field_validator("peg_diameter_mm", "hole_diameter_mm", mode="wrap")
    @classmethod
    def _zero_on_a_mat(
        cls, size_mm: object, as_size: ValidatorFunctionWrapHandler, known: ValidationInfo
    ) -> object:
        return 0.0 if known.data.get("mat") and size_mm == 0 else as_size(size_mm)

    @field_validator("disk_diameters_mm")
    @classmethod
    def _smallest_first(cls, diameters_mm: list[float]) -> list[float]:
        if any(small >= large for small, large in pairwise(diameters_mm)):
            raise ValueError(
                Message("list the disks from the smallest to the largest, each one once")
            )
        return diameters_mm

    @model_validator(mode="after")
    def _disks_fit_pegs(self) -> Self:
        faults = []
        if self.mat and self.pegs != 3:
            faults.append(Message("the mat has three places, so pegs must be 3"))
        passes_peg = self.mat or self.peg_diameter_mm < self.hole_diameter_mm
        if not (passes_peg and self.hole_diameter_mm < self.disk_diameters_mm[0]):
            faults.append(
                Message(
                    "hole_diameter_mm must be more than peg_diameter_mm and less than the smallest disk"
                )
            )
        if (tower_mm := len(self.disk_diameters_mm) * self.disk_thickness_mm) > self.peg_length_mm:
            faults.append(
                Message(
                    "peg_length_mm is less than the height of the tower, {mm:g} mm", mm=tower_mm
                )
            )
        if faults:
            raise ValueError(listed(faults))
        return self

    @property
    def clearance_mm(self) -> float:
        """Gives how far a disk may lie from where the arm aims. On a peg, its hole decides that."""
        return _MAT_CLEARANCE_MM if self.mat else (self.hole_diameter_mm - self.peg_diameter_mm) / 2

    def diameter_mm(self, disk: int) -> float:
        return self.disk_diameters_mm[disk - 1]


class Teaching(Table):
    """The [teaching] section: an SO-101's grip, rest pose and servo calibration when it was taught."""

    grip_pitch_deg: Annotated[float, Field(ge=0, le=90)]
    disk_diameter_mm: Annotated[float, Field(gt=0, le=100)]
    rest_deg: Readings
    servo_calibration: Annotated[list[ServoCalibration], Field(min_length=6, max_length=6)]


class Peg(Table):
    """Where a peg's foot and tip are, as an SO-101's joint readings or as points."""

    low_deg: Readings | None = None
    high_deg: Readings | None = None
    foot_mm: Coordinates | None = None
    tip_mm: Coordinates | None = None
    shift_mm: Coordinates = Field(default=[0.0, 0.0, 0.0])

    @model_validator(mode="after")
    def _taught_or_typed(self) -> Self:
        given = (self.low_deg is not None, self.high_deg is not None, self.foot_mm is not None)
        if given not in [(True, True, False), (False, False, True)]:
            raise ValueError(Message("give either both low_deg and high_deg, or foot_mm"))
        if self.tip_mm and not (self.foot_mm and self.tip_mm[2] > self.foot_mm[2]):
            raise ValueError(Message("tip_mm needs a foot_mm below it"))
        return self


class Picture(Table):
    """A picture from which the camera learns, with the position that it shows."""

    file: str
    state: list[list[int]]


class Vision(Table):
    """The [vision] section: where the pegs were clicked, and the pictures to learn from."""

    pegs_px: Annotated[list[Clicks], Field(min_length=3, max_length=len(PEG_NAMES))]
    pictures: Annotated[list[Picture], Field(min_length=1, max_length=20)]

    @property
    def disks(self) -> int:
        return sum(map(len, self.pictures[0].state))

    @model_validator(mode="after")
    def _states_are_positions(self) -> Self:
        for picture in self.pictures:
            disks = sorted(disk for stack in picture.state for disk in stack)
            whole = disks and disks == list(range(1, len(disks) + 1))
            legal = all(stack == sorted(stack, reverse=True) for stack in picture.state)
            if not (whole and legal and len(picture.state) == len(self.pegs_px)):
                raise ValueError(
                    Message(
                        "the state of {file} is not a legal position on the pegs of pegs_px",
                        file=picture.file,
                    )
                )
        return self


class Markers(Table):
    """What `hanoi calibrate auto` saw. A marker is four corners, each an x and a y in pixels."""

    width_px: Annotated[int, Field(ge=16, le=16384)]
    height_px: Annotated[int, Field(ge=16, le=16384)]
    servo_calibration: Annotated[list[ServoCalibration], Field(min_length=6, max_length=6)]
    board_ids: Annotated[list[int], Field(min_length=3, max_length=8)]
    board_px: list[Corners]
    hand_deg: Annotated[list[Readings], Field(min_length=4, max_length=200)]
    hand_px: list[Corners]

    @model_validator(mode="after")
    def _rows_pair_up(self) -> Self:
        if (len(self.board_ids), len(self.hand_deg)) != (len(self.board_px), len(self.hand_px)):
            raise ValueError(
                Message("give a row of board_px for each id, and of hand_px for each pose")
            )
        return self


class SetupProgress(Table):
    """How far an unfinished set-up has come. It is removed when the set-up ends."""

    done: list[str] = Field(default=[])
    """The finished steps that leave no other trace in the rig."""
    servo_calibration: list[ServoCalibration] | None = None
    """It identifies the SO-101 on which the stop and the joints' directions were tried."""
    sizes: dict[str, str] | None = None
    """A puzzle's sizes as they were typed, while that puzzle is refused."""


class Rig(Table):
    """The whole of a rig file."""

    format: Literal[1]
    arm: ArmSettings | None = None
    tool: Tool | None = None
    gcode: GcodeSettings | None = None
    dobot: DobotSettings | None = None
    servos: Servos | None = None
    driver: dict[str, Any] | None = None
    """Settings that the arm's own driver reads and checks."""
    camera: CameraSettings | None = None
    lens: Lens | None = None
    puzzle: Puzzle | None = None
    teaching: Teaching | None = None
    pegs: dict[str, Peg] | None = None
    vision: Vision | None = None
    markers: Markers | None = None
    exhibit: ExhibitSettings = ExhibitSettings()
    setup: SetupProgress | None = None

    @property
    def model(self) -> Model:
        return MODELS[self.arm.model] if self.arm else DEFAULT_MODEL

    @property
    def is_cartesian(self) -> bool:
        return self.model.family is Family.CARTESIAN

    @field_validator("gcode", "dobot", "servos", "driver")
    @classmethod
    def _arm_is_named(cls, section: object, known: ValidationInfo) -> object:
        """Refuses another arm's section if [arm] names no model, or it would be driven as an SO-101."""
        if section and (arm := known.data.get("arm")) and "model" not in arm.model_fields_set:
            raise ValueError(Message("the arm is no SO-101, so give its model in [arm]"))
        return section

    @field_validator("pegs")
    @classmethod
    def _lettered_in_order(cls, pegs: dict[str, Peg]) -> dict[str, Peg]:
        lettered = dict(
            sorted(((name.upper(), peg) for name, peg in pegs.items()), key=lambda p: p[0])
        )
        if len(pegs) < 3 or list(lettered) != list(PEG_NAMES[: len(pegs)]):
            raise ValueError(
                Message("give at least [pegs.A], [pegs.B] and [pegs.C], skipping no letter")
            )
        return lettered


_NEXT_STEP = {
    "arm": Message("Teach the pegs (`hanoi calibrate pegs`)."),
    "tool": Message("Make a new rig for your arm (`hanoi rig new --arm`), which adds it."),
    "camera": Message(
        "Choose a camera (`--camera`), and teach it the board (`hanoi calibrate vision`)."
    ),
    "puzzle": Message("Make a new rig (`hanoi rig new`), which adds it."),
    "teaching": Message("Teach the pegs (`hanoi calibrate pegs`)."),
    "pegs": Message("Teach the pegs (`hanoi calibrate pegs`)."),
    "vision": Message("Teach the camera (`hanoi calibrate vision`)."),
}


def required(section: _Section | None, name: str) -> _Section:
    """Gives a section of the rig, or raises with the step that would add it."""
    if section is None:
        next_step = _NEXT_STEP.get(name, _NEXT_STEP["tool"])
        raise RigError(
            Message(
                "The rig file has no [{name}] section. {next_step}", name=name, next_step=next_step
            )
        )
    return section


def is_taught(rig: Rig) -> bool:
    """Says whether the pegs have been taught. A preset only says where they are meant to be."""
    if rig.is_cartesian:
        return rig.pegs is not None and all(peg.tip_mm for peg in rig.pegs.values())
    return rig.teaching is not None


def is_complete(rig: Rig) -> bool:
    """Says whether both the arm and the camera have been taught."""
    return is_taught(rig) and rig.vision is not None
