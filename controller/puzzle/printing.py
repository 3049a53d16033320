"""Solutions as text, in each format of `hanoi solve`. `move_lists` reads them all back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import islice

from controller.puzzle.position import PEG_NAMES, Move, State, format_pegs, format_state
from controller.puzzle.solution import Solution, iterate, parts_of, unfold
from controller.puzzle.towers import Part, length
from controller.puzzle.tracing import TraceEvent

# Together these keep the remembered text under 50 MB.
_PIECE_BYTES = 340_000
_REUSED_PIECES = 128
_LINES_PER_CHUNK = 256
_DEEPEST_INDENT = 24
_TALLY_PEGS = {0, 2}


class Format(StrEnum):
    """The values of `hanoi solve --format`."""

    TEXT = "text"
    ARROWS = "arrows"
    TOWERS = "towers"
    TRACE = "trace"


class Method(StrEnum):
    """The values of `hanoi solve --method`."""

    RECURSIVE = "recursive"
    ITERATIVE = "iterative"


@dataclass(frozen=True)
class Style:
    """The options that decide how a solution is printed."""

    format: Format = Format.TEXT
    method: Method = Method.RECURSIVE
    as_json: bool = False
    tally: bool = False
    """Report each disk's moves, and count afresh, after every move between A and C."""


def render(solution: Solution, style: Style) -> Iterator[bytes]:
    """Yields the text of the whole solution, a chunk at a time."""
    plain = style.format in (Format.TEXT, Format.ARROWS) and not style.tally
    if plain and style.method is Method.RECURSIVE:
        return _reuse_sub_towers(solution, style)
    return _in_chunks(_lines(solution, style))


def render_one(move: Move, after: State, style: Style) -> str:
    """Writes a move, and the position that it leaves."""
    if style.as_json:
        return json.dumps({**move_record(move), "state": after}) + "\n"
    position = _towers(after) if style.format is Format.TOWERS else format_state(after) + "\n"
    return _move_line(move, style) + position


def move_record(move: Move) -> dict[str, object]:
    return {"disk": move.disk, "from": PEG_NAMES[move.source], "to": PEG_NAMES[move.target]}


def move_in_words(move: Move) -> str:
    return f"Move disk {move.disk} from {PEG_NAMES[move.source]} to {PEG_NAMES[move.target]}"


def counts_in_words(counts: Mapping[int, int]) -> str:
    return ", ".join(f"disk {disk}: {count:,}" for disk, count in sorted(counts.items()))


def _reuse_sub_towers(solution: Solution, style: Style) -> Iterator[bytes]:
    """Yields a solution's text, formatting each repeated sub-tower only once."""

    @lru_cache(maxsize=_REUSED_PIECES)
    def text_of(part: Part) -> bytes:
        if isinstance(part, Move):
            return _move_line(part, style).encode()
        return b"".join(map(text_of, part.parts()))

    most_moves = _PIECE_BYTES // len(_move_line(Move(1, 0, 1), style))
    return map(text_of, unfold(parts_of(solution), lambda tower: length(tower) <= most_moves))


def _in_chunks(lines: Iterator[str]) -> Iterator[bytes]:
    while chunk := "".join(islice(lines, _LINES_PER_CHUNK)):
        yield chunk.encode()


def _lines(solution: Solution, style: Style) -> Iterator[str]:
    recursive = style.method is Method.RECURSIVE
    items: Iterable[Move | TraceEvent] = solution if recursive else iterate(solution)
    if recursive and style.format is Format.TRACE:
        items = solution.trace()
    pegs = [list(peg) for peg in solution.state_after(0)]
    if style.format is Format.TOWERS and not style.as_json:
        yield _towers(pegs)
    since_report: Counter[int] = Counter()
    for item in items:
        move = item if isinstance(item, Move) else item.move
        report = None
        if move and style.format is Format.TOWERS:
            pegs[move.target].append(pegs[move.source].pop())
        if move and style.tally:
            since_report[move.disk] += 1
            if {move.source, move.target} == _TALLY_PEGS:
                report, since_report = since_report, Counter()
        yield _json_line(item, pegs, report, style) if style.as_json else _text(item, pegs, style)
        if report and not style.as_json:
            yield f"# moves since the last count: {counts_in_words(report)}\n"


def _text(item: Move | TraceEvent, pegs: list[list[int]], style: Style) -> str:
    if isinstance(item, TraceEvent):
        inside = item.kind in ("step", "move")
        indent = "  " * min(max(2 * (item.depth - 1) + inside, 0), 2 * _DEEPEST_INDENT)
        return f"[{item.depth}] {indent}{item.text}\n"
    if style.format is Format.TOWERS:
        return "\n" + _towers(pegs)
    if style.format is Format.TRACE:
        pair = "-".join(PEG_NAMES[peg] for peg in sorted((item.source, item.target)))
        return f"pair {pair}: {move_in_words(item)}\n"
    return _move_line(item, style)


def _json_line(
    item: Move | TraceEvent, pegs: list[list[int]], report: Counter[int] | None, style: Style
) -> str:
    record = move_record(item) if isinstance(item, Move) else _event_record(item)
    if style.format is Format.TRACE and isinstance(item, Move):
        record = {"event": "move", "depth": 0, **record}
    if style.format is Format.TOWERS:
        record["state"] = pegs
    if report:
        record["tally"] = [{"disk": disk, "moves": report[disk]} for disk in sorted(report)]
    return json.dumps(record) + "\n"


def _event_record(event: TraceEvent) -> dict[str, object]:
    record: dict[str, object] = {"event": event.kind, "depth": event.depth}
    if call := event.call:
        record |= {
            "smallest": call.smallest,
            "largest": call.largest,
            "source": PEG_NAMES[call.source],
            "spares": [PEG_NAMES[peg] for peg in call.spares],
            "target": PEG_NAMES[call.target],
        }
    if event.step:
        record["step"] = event.step
    if event.move:
        record |= move_record(event.move)
    return {**record, "text": event.text}


@lru_cache(maxsize=4096)
def _move_line(move: Move, style: Style) -> str:
    if style.as_json:
        return json.dumps(move_record(move)) + "\n"
    if style.format is Format.ARROWS:
        return f"{PEG_NAMES[move.source]} -- > {PEG_NAMES[move.target]} \n".lower()
    return move_in_words(move) + "\n"


def _towers(pegs: State | list[list[int]]) -> str:
    lines = zip(PEG_NAMES, format_pegs(pegs), strict=False)
    return "".join(f"{name} {disks}\n" if disks else f"{name}\n" for name, disks in lines)
