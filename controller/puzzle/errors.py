"""What the puzzle refuses. Every message names the cause and can be shown as it stands."""

from controller.errors import InputError


class PuzzleError(InputError, ValueError):
    """Reports a position, a move or a request that is mistyped, illegal or past a stated limit."""


class ImpossibleError(PuzzleError):
    """Reports a well-formed request for which it is proved that no solution exists."""


class TooLargeError(PuzzleError):
    """Reports that a solution may exist, but would take a search past the stated size."""
