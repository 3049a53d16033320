"""A game in the terminal: the pegs as the camera last saw them, and a progress bar."""

from rich.console import Console, Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from controller.puzzle import State, peg_name
from controller.show.events import Event

_DISK_STYLES = ("red", "yellow", "green", "blue", "magenta", "cyan")
_ROUTINE = {"phase", "plan", "move", "summary"}
_KEYS = {
    "go-ahead": " When the way is clear, press Enter.",
    "stopped": " To carry on, press Enter or run `hanoi stop --clear`.",
    "hand": " If it is no hand, press Enter.",
}
_COUNTDOWN = "Keep clear: the arm moves in 3 seconds."


class LiveView:
    """Shows a game in the terminal, from the show's events."""

    def __init__(self, console: Console, heading: str, footing: str) -> None:
        self._console = console
        self._heading = heading
        self._footing = footing
        self._state: State | None = None
        self._done = self._total = 0
        self._news = "Looking at the board."

    def hear(self, event: Event) -> None:
        if event.name == "game":
            return
        self._state = event.details.get("state") or self._state
        if event.name == "plan":
            self._total = self._done + event.details["moves"]
        elif event.name == "move":
            self._done += 1
        if event.name == "phase":
            self._news = _COUNTDOWN
        elif event.name != "summary":
            self._news = f"{event.message} Verified." if event.name == "move" else event.message
            self._news += _KEYS.get(event.name, "")
        if event.name not in (_ROUTINE if self._console.is_terminal else {"summary"}):
            count = f"{self._done}/{self._total}  " if event.name == "move" else ""
            self._console.print(
                count + self._news, style="yellow" if event.name != "solved" else "green"
            )

    def __rich__(self) -> RenderableType:
        progress = Table.grid(padding=(0, 2))
        progress.add_row(
            ProgressBar(max(self._total, 1), self._done, width=36),
            f"{self._done} of {self._total} moves",
        )
        board = [Text(), *towers(self._state), Text()] if self._state else []
        heading, footing = Text(self._heading, "bold"), Text(self._footing, "dim")
        return Group(heading, *board, progress, Text(self._news), footing)


def towers(state: State) -> list[Text]:
    """Draws a position as rows of coloured text, from the top down."""
    disks = sum(map(len, state))
    width = 2 * disks + 7
    rows = []
    for level in reversed(range(disks + 1)):
        row = Text()
        for stack in state:
            if level < len(stack):
                disk = stack[level]
                margin = " " * (disks - disk + 2)
                style = f"bold reverse {_DISK_STYLES[(disk - 1) % len(_DISK_STYLES)]}"
                row += Text.assemble(margin, (str(disk).center(2 * disk + 3), style), margin)
            else:
                row.append("│".center(width), "dim")
        rows.append(row)
    names = "".join(f" {peg_name(peg)} ".center(width, "─") for peg in range(len(state)))
    return [*rows, Text(names)]
