"""The recursion, told as events for a lesson."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from controller.puzzle.position import Move, peg_name
from controller.puzzle.towers import Part, Transfer


@dataclass(frozen=True, slots=True)
class Call:
    """Describes one frame of the recursion: disks `smallest` to `largest`, and each peg's role."""

    smallest: int
    largest: int
    source: int
    spares: tuple[int, ...]
    target: int


@dataclass(frozen=True, slots=True)
class TraceEvent:
    """Describes one thing that the recursion does.

    A `call` opens a frame and a `return` closes it. Between them come its steps: a `step` announces
    a call for a smaller tower, and a `move` is a step made at once.
    """

    kind: Literal["call", "step", "move", "return"]
    depth: int
    """Frames on the stack, this one included. It is 0 for a move made outside any call."""
    call: Call | None
    """The frame in which this happens, or None at depth 0."""
    step: int | None
    """For a step or a move within a call, its place there, from 1."""
    move: Move | None
    text: str
    """The event in words, to show and not to parse."""


def trace(parts: Iterable[Part]) -> Iterator[TraceEvent]:
    """Yields the calls, steps, moves and returns that these parts unfold into."""
    for part in parts:
        if isinstance(part, Move):
            yield TraceEvent("move", 0, None, None, part, _task(part))
        else:
            yield from _trace_transfer(part)


def _trace_transfer(outermost: Transfer) -> Iterator[TraceEvent]:
    frames: list[tuple[Call, Iterator[tuple[int, Part]]]] = []

    def enter(transfer: Transfer) -> TraceEvent:
        call = Call(
            transfer.smallest, transfer.largest, transfer.source, transfer.spares, transfer.target
        )
        frames.append((call, enumerate(transfer.parts(), 1)))
        return TraceEvent("call", len(frames), call, None, None, f"call {_roles(call)}")

    yield enter(outermost)
    while frames:
        depth, (call, steps) = len(frames), frames[-1]
        step, part = next(steps, (None, None))
        if part is None:
            frames.pop()
            outcome = f"return with {name_disks(call.smallest, call.largest)} on"
            yield TraceEvent(
                "return", depth, call, None, None, f"{outcome} {peg_name(call.target)}"
            )
        elif isinstance(part, Move):
            yield TraceEvent("move", depth, call, step, part, f"step {step}: {_task(part)}")
        else:
            yield TraceEvent("step", depth, call, step, None, f"step {step}: {_task(part, call)}")
            yield enter(part)


def name_disks(smallest: int, largest: int) -> str:
    return f"disk {largest}" if smallest == largest else f"disks {smallest} to {largest}"


def _roles(call: Call) -> str:
    spares = " ".join(map(peg_name, call.spares))
    return (
        f"for {name_disks(call.smallest, call.largest)}: "
        f"source {peg_name(call.source)}, spare {spares}, target {peg_name(call.target)}"
    )


def _task(part: Part, within: Call | None = None) -> str:
    if isinstance(part, Move):
        return f"move disk {part.disk} from {peg_name(part.source)} to {peg_name(part.target)}"
    role = {within.source: "source", within.target: "target"}.get(part.target) if within else None
    disks = name_disks(part.smallest, part.largest)
    return f"get {disks} onto the {role or 'spare'} peg, {peg_name(part.target)}"
