"""What a step of a move does. Both planners use it."""

from enum import StrEnum


class Action(StrEnum):
    """The steps of a move, in the order in which they are taken."""

    APPROACH = "approach"
    GRIP = "grip"
    CARRY = "carry"
    LOWER = "lower"
    RELEASE = "release"
    WITHDRAW = "withdraw"
