"""The [servos] section: an arm of hobby servos on our Arduino firmware, described in full."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from calibration.messages import Message
from calibration.rig.section import Coordinates, Size, Table

ANY_PULSE_US = [500, 2500]

_Pin = Annotated[int, Field(ge=2, le=69)]
_PCA9685_OUTPUTS = range(15)
"""The outputs that are free for servos. The last one is wired back to the Arduino for timing."""
_PINS_OF_A_PCA9685 = {2, 18, 19, 20, 21}
"""The Arduino's pins that a PCA9685 takes: the timing wire's, and I2C's on an Uno and a Mega."""
_Pulse = Annotated[int, Field(ge=ANY_PULSE_US[0], le=ANY_PULSE_US[1])]
_Pulses = Annotated[list[_Pulse], Field(min_length=2, max_length=2)]
_Angle = Annotated[float, Field(ge=-360, le=360)]
_LinkageRow = Annotated[list[_Angle], Field(min_length=3, max_length=3)]


class Servo(Table):
    """One servo's settings. Two pulse widths, and where each puts it, give its zero and its scale."""

    pin: Annotated[int, Field(ge=0, le=69)]
    pulses_us: _Pulses
    limits_us: _Pulses

    @property
    def marks(self) -> list[float]:
        """Gives the positions at the two `pulses_us`: degrees for a joint, millimetres for jaws."""
        raise NotImplementedError

    @property
    def limits(self) -> tuple[float, float]:
        low, high = sorted(map(self.position, self.limits_us))
        return low, high

    def position(self, pulse_us: float) -> float:
        return self.marks[0] + (pulse_us - self.pulses_us[0]) / self.us_per_unit

    def pulse_us(self, position: float) -> int:
        """Gives the pulse for that position, never outside the servo's limits."""
        pulse_us = round(self.pulses_us[0] + (position - self.marks[0]) * self.us_per_unit)
        return min(max(pulse_us, self.limits_us[0]), self.limits_us[1])

    @property
    def us_per_unit(self) -> float:
        return (self.pulses_us[1] - self.pulses_us[0]) / (self.marks[1] - self.marks[0])

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if abs(self.pulses_us[1] - self.pulses_us[0]) < 50 or self.marks[0] == self.marks[1]:
            raise ValueError(
                Message("pulses_us must be two widths 50 or more apart, at two positions")
            )
        if self.limits_us[0] >= self.limits_us[1]:
            raise ValueError(Message("limits_us must give the shorter pulse first"))
        return self


class JointServo(Servo):
    """A servo that turns a joint, and whose positions are angles."""

    angles_deg: Annotated[list[_Angle], Field(min_length=2, max_length=2)]

    @property
    def marks(self) -> list[float]:
        return self.angles_deg


class JawServo(Servo):
    """A servo that works the jaws, and whose positions are gaps."""

    gaps_mm: Annotated[
        list[Annotated[float, Field(ge=0, le=500)]], Field(min_length=2, max_length=2)
    ]

    @property
    def marks(self) -> list[float]:
        return self.gaps_mm


class Servos(Table):
    """The [servos] section of a rig file. Angles grow upwards, and to the arm's left.

    The shoulder's is the upper arm's slope. The elbow's and the wrist's are bends, 0 when straight;
    but with a parallel linkage the elbow's is the forearm's slope, and the gripper stays level.
    """

    shoulder_height_mm: Annotated[float, Field(ge=0, le=500)]
    upper_arm_mm: Size
    forearm_mm: Size
    hand_mm: Annotated[float, Field(ge=0, le=500)]
    hand_drop_mm: Annotated[float, Field(ge=-200, le=200)] = 0.0
    """How far the tool's point lies below the gripper's line, when that is level."""
    pitch_deg: Annotated[float, Field(ge=0, le=90)] = 0.0
    """How far below level the wrist keeps the gripper."""
    linkage_deg: Annotated[list[_LinkageRow], Field(min_length=2, max_length=2)] | None = None
    """For two slopes of the upper arm: that slope, and the forearm's lowest and highest."""
    rest_mm: Coordinates

    pca9685: bool = False
    """Whether the servos' pins are the outputs of a PCA9685. The other pins are the Arduino's."""
    power_pin: _Pin | None = None
    tool_pin: _Pin | None = None
    stop_pin: _Pin | None = None
    stop_normally_closed: bool = False

    base: JointServo
    shoulder: JointServo
    elbow: JointServo
    wrist: JointServo | None = None
    roll: JointServo | None = None
    jaws: JawServo | None = None

    @property
    def fitted(self) -> dict[str, Servo]:
        """Gives the servos in the order of powering, so that a fallen arm lifts before it swings."""
        names = ("shoulder", "elbow", "wrist", "roll", "jaws", "base")
        return {name: servo for name in names if (servo := getattr(self, name))}

    @model_validator(mode="after")
    def _can_be_driven(self) -> Self:
        if (self.wrist is None) == (self.linkage_deg is None):
            raise ValueError(
                Message("give either [servos.wrist], or linkage_deg for a parallel linkage")
            )
        if self.linkage_deg and self.linkage_deg[0][0] == self.linkage_deg[1][0]:
            raise ValueError(
                Message("linkage_deg must be for two different slopes of the upper arm")
            )
        if self.linkage_deg and self.pitch_deg:
            raise ValueError(
                Message("pitch_deg needs a wrist: a parallel linkage keeps the gripper level")
            )
        if (self.jaws is None) == (self.tool_pin is None):
            raise ValueError(
                Message("give either [servos.jaws], or tool_pin for a pump or a magnet")
            )
        return self

    @model_validator(mode="after")
    def _pins_can_be_wired(self) -> Self:
        servo_pins = [servo.pin for servo in self.fitted.values()]
        other_pins = [pin for pin in (self.power_pin, self.tool_pin, self.stop_pin) if pin]
        if not self.pca9685 and min(servo_pins) < 2:
            raise ValueError(
                Message("pins 0 and 1 are the serial port's, so no servo can be on them")
            )
        if self.pca9685 and max(servo_pins) not in _PCA9685_OUTPUTS:
            raise ValueError(Message("on a PCA9685, each servo's pin must be from 0 to 14"))
        boards = [servo_pins + other_pins]
        if self.pca9685:
            boards = [servo_pins, [*other_pins, *_PINS_OF_A_PCA9685]]
        if shared := [pin for pins in boards for pin in pins if pins.count(pin) > 1]:
            raise ValueError(
                Message("each pin can do one job, and pin {pin} has two", pin=shared[0])
            )
        return self
