"""The registers of our Arduino firmware, written once.

The host and the emulator import this. The sketch's `register_map.h` and the table in the docs are
made from it by `python -m firmware_protocol.sketch`.
"""

from enum import Enum, IntEnum, IntFlag

DEVICE_ID = 1
BAUD = 115_200
IDENTITY = 0x4841
PROTOCOL_VERSION = 1

CHANNELS = 6
QUEUE_LENGTH = 8
NO_PIN = 0
"""Pins 0 and 1 are the serial port's, so 0 is free to mean none."""
PCA9685_FIRST_PIN = 100
"""A servo's pin from here on is an output of a PCA9685, counted from 0."""
PCA9685_ADDRESS = 0x40
PCA9685_TIMING_OUTPUT = 15
PCA9685_TIMING_PIN = 2
"""That output is wired to this pin of the Arduino, which measures the chip's oscillator by it."""
SHORTEST_PULSE_US = 500
LONGEST_PULSE_US = 2500

FRAME_GAP_MS = 5
"""Silence that ends a frame. Longer than the standard's 1.75 ms, as USB can split a write."""
SILENCE_MS = 400
"""With no request for this long, whatever is moving is held."""
STAGGER_MS = 300
SOFT_START_MS = 6000


class Register(Enum):
    """The firmware's registers, each with its address, its number of words and its meaning."""

    IDENTITY = 0, 1, "Always 0x4841"
    VERSION = 1, 1, "Of this map"
    BOOTS = 2, 1, "Counts every reset, in EEPROM"
    STATE = 3, 1, "0 off, 1 starting, 2 ready, 3 held"
    STOP = 4, 1, "1 if latched, plus 2 while the input is pressed"
    LAST_SEQUENCE = 5, 1, "Of the last command that was obeyed"
    QUEUED = 6, 1, "Segments not yet finished, of 8 at most"
    TOOL_NOW = 7, 1, "1 while the pump or magnet is on"
    PULSE_US = 8, CHANNELS, "What each channel is sending; 0 for no pulses"

    SERVO_PIN = 16, CHANNELS, "Each channel's pin; 0 for none; from 100, a PCA9685's output"
    MIN_US = 22, CHANNELS, "Each channel's shortest pulse, from 500"
    MAX_US = 28, CHANNELS, "Each channel's longest pulse, up to 2500"
    FASTEST_US_S = 34, 1, "How fast any pulse may change"
    POWER_PIN = 35, 1, "Gates the servos' supply; 0 for none"
    TOOL_PIN = 36, 1, "Switches the pump or magnet; 0 for none"
    STOP_PIN = 37, 1, "The stop input, which is pulled up; 0 for none"
    STOP_LEVEL = 38, 1, "The level that means stop: 0 or 1"

    SEQUENCE = 40, 1, "One more than `LAST_SEQUENCE`, wrapping at 65536"
    ACTION = 41, 1, "1 start, 2 move, 3 hold, 4 resume, 5 release"
    DURATION_MS = 42, 1, "Of a move, from 1"
    TARGET_US = 43, CHANNELS, "Each channel's pulse at a start, or at the end of a move"
    TOOL = 49, 1, "1 to have the pump or magnet on from the beginning of a move"

    def __init__(self, address: int, count: int, meaning: str) -> None:
        self.address = address
        self.count = count
        self.meaning = meaning

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.count)


STATUS = range(Register.IDENTITY.address, Register.PULSE_US.addresses.stop)
"""Read only."""
SETTINGS = range(Register.SERVO_PIN.address, Register.STOP_LEVEL.addresses.stop)
"""Written while the state is off, and forgotten at a reset."""
COMMAND = range(Register.SEQUENCE.address, Register.TOOL.addresses.stop)
"""Written whole, in one request."""


class State(IntEnum):
    """The values of `Register.STATE`."""

    OFF = 0
    STARTING = 1
    READY = 2
    HELD = 3


class Stop(IntFlag):
    """The bits of `Register.STOP`."""

    LATCHED = 1
    PRESSED = 2


class Action(IntEnum):
    """The values of `Register.ACTION`."""

    START = 1
    MOVE = 2
    HOLD = 3
    RESUME = 4
    RELEASE = 5


class Refusal(IntEnum):
    """Names the Modbus exception codes that the firmware gives."""

    FUNCTION = 1
    ADDRESS = 2
    VALUE = 3
    DEVICE = 4
    BUSY = 6
