"""Puts a Dobot's numbered alarms into words."""

from calibration.messages import Message, listed
from firmware_protocol.dobot import RESTARTED

_CAUSES = {
    RESTARTED: Message("its controller has restarted"),
    0x04: Message("an angle sensor has failed"),
    0x13: Message("it was sent the same point twice"),
    **dict.fromkeys((0x10, 0x20), Message("the move passes a singular point")),
    0x11: Message("the target is out of reach"),
    0x12: Message("the target is beyond a joint's limit"),
    0x21: Message("a point on the way is out of reach"),
    0x22: Message("a point on the way is beyond a joint's limit"),
    **dict.fromkeys((0x48, 0x49), Message("its linkage is at a limit")),
}


class AlarmError(Exception):
    """Reports that the Dobot has raised these alarms."""

    def __init__(self, numbers: set[int]) -> None:
        super().__init__(listed(map(alarm_in_words, sorted(numbers))))
        self.numbers = numbers


def alarm_in_words(number: int) -> str:
    """Gives a clause, as in "joint 2 has lost steps (alarm 0x51)"."""
    return Message("{cause} (alarm 0x{number:02X})", cause=_cause(number), number=number)


def _cause(number: int) -> str:
    group, member = divmod(number, 16)
    if number in _CAUSES:
        return _CAUSES[number]
    if group == 3 and member < 4:
        return Message("joint {joint} went too fast", joint=member + 1)
    if group == 4 and member < 8 and member % 2:
        return Message("joint {joint} is at its lower limit", joint=member // 2 + 1)
    if group == 4 and member < 8:
        return Message("joint {joint} is at its upper limit", joint=member // 2 + 1)
    if group == 5 and member < 4:
        return Message("joint {joint} has lost steps", joint=member + 1)
    return Message("a drive or a motor has a fault") if group >= 6 else Message("it has a fault")
