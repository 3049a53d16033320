"""What a move list is read into. The reader itself is slow to import, and is loaded only for use."""

from typing import NamedTuple

MAX_LIST_CHARACTERS = 64_000_000


class ListedMove(NamedTuple):
    """A move as a list writes it, which may leave out the disk or the source."""

    disk: int | None
    """None where the list names only the pegs."""
    source: int | None
    """None where the list names only the disk and its target."""
    target: int
    label: int | None = None
    """A number in front, as in `2 A C`, which may be the disk or the place in the list."""


Entry = ListedMove | str
"""A move, or the text of the position that the game has reached."""
