"""The three ways a command fails through no bug of ours.

Every message names the cause and the next step, and is shown as it stands.
"""

from calibration.messages import Message

HOLDING_ADVICE = Message(
    "The arm is holding its position. Park it (`hanoi park`), or support it and let it go limp "
    "(`hanoi release`)."
)
"""The note that an error carries if it leaves the arm powered."""


class InputError(Exception):
    """What was asked for is mistyped or impossible."""


class PersonNeededError(Exception):
    """The machine cannot go on until somebody does something."""


class DeviceError(Exception):
    """The arm or the camera is missing or has failed."""
