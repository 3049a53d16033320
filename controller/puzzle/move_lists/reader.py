"""Reads a list of moves: every format that `printing` writes, and whatever beginners' programs print.

`phrases` finds the pegs on each line, and `style` settles what only the whole
list shows.
This module decides about the lines that are not moves. Those before the first move and after the
last are headings, prompts and totals. Those that recur between the moves are the program's own
reports. Any other is an error, and so is a line anywhere that is worded like the moves but is
not a whole one: to pass over it could pass a wrong list or fail a right one.
"""

import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from calibration.messages import Message, counted, listed, sentences
from controller.puzzle.errors import PuzzleError
from controller.puzzle.move_lists.boards import Board, read_board, split_off_board
from controller.puzzle.move_lists.entries import MAX_LIST_CHARACTERS, Entry, ListedMove
from controller.puzzle.move_lists.phrases import Doubt, read_shape
from controller.puzzle.move_lists.style import Line, Style
from controller.puzzle.notation import MAX_POSITION_CHARACTERS, tidy
from controller.puzzle.position import State, tower
from controller.puzzle.wording import quoted

_LINES_THAT_SET_THE_STYLE = 5000
_MOST_LINES_NAMED = 3
_MOST_NUMBER_SIGNS = 5
_JSON_ARRAY = re.compile(r'\ufeff?\s*+\[\s*+(?:\{\s*+"|\[\s*?\n)')
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+[A-Za-z]")
_REMARK = re.compile(r"#|// ?[^\W\d]")
_NUMBERED_REMARK = re.compile(r"^\s*#(?=\d)", re.MULTILINE)
_OUR_OWN_REPORT = re.compile(
    r"\[\d++\] (?:step \d++: )?(?:call for|return with|get) disks? \d.*"
    r"|[\d,]+ moves?, (?:proved|the best known).*|(?:moves per disk|already solved): .*"
    r"|```\w*|sep=.",
    re.IGNORECASE,
)
_SOURCE_CODE = re.compile(
    r"\b(?:def|function|void|fn|func|procedure) \w++ ?\(|^(?:from [\w.]++ )?import \w", re.MULTILINE
)
_CHARACTERS_SEARCHED_FOR_CODE = 20_000
_TURN_OF_THE_LOOP = re.compile(r"^pair [a-h]-[a-h]: ", re.IGNORECASE)
_CELL_BORDER = re.compile(r" *+[,;|\t] *+| ++")
_FIELDS = {
    "disk": ("disk", "disc"),
    "from": ("from", "source", "src"),
    "to": ("to", "target", "destination", "dest", "dst"),
}
_FIELD_OF = {name: field for field, names in _FIELDS.items() for name in names}
_OTHER_COLUMNS = ("", "#", "n", "no", "move", "step")
_MOST_COLUMNS = 8
_MOST_LINES_ABOVE_A_TABLE = 10
_CHINESE_PEG_NUMBER = re.compile("[一二三](?=[号號根]?[柱杆塔根])")
_NUMBER = re.compile(r"\d++")


class _Item(NamedTuple):
    """One line of the list. It may be words, a position, or both."""

    number: int | None
    line: Line | None
    board: Board | None = None


class MoveList:
    """Reads a move list. Iterating gives each entry with its line's number (None in a JSON array)."""

    def __init__(self, text: str, start: State, goal: State) -> None:
        if len(text) > MAX_LIST_CHARACTERS:
            raise PuzzleError(f"A move list has at most {MAX_LIST_CHARACTERS:,} characters.")
        self._passed_over: list[int] = []
        # `#1: A to C` is a remark, unless the list has nothing else.
        for self._text in (text, _NUMBERED_REMARK.sub("", text)):
            sample = islice(_items(self._text), _LINES_THAT_SET_THE_STYLE)
            self._style = Style([item.line for item in sample if item.line], start, goal)
            if self._style.has_any_moves:
                break
        else:
            self._text = text
        # A program may stand above what it printed, but by itself its lines would pass for moves.
        has_code = _SOURCE_CODE.search(text, 0, _CHARACTERS_SEARCHED_FOR_CODE)
        if has_code and not self._style.has_pattern:
            raise PuzzleError(
                Message("This is a program, not a list of moves. Run it, and give what it prints.")
            )

    def __iter__(self) -> Iterator[tuple[int | None, Entry]]:
        self._passed_over.clear()
        pegs: list[Board] = []
        began = None
        for number, entry in self._moves_and_boards():
            peg = entry.peg if isinstance(entry, Board) else ""
            if pegs and peg <= pegs[-1].peg:
                yield began, "\n".join(each.text for each in pegs)
                pegs = []
            if not isinstance(entry, Board):
                yield number, entry
            elif peg:
                began = began if pegs else number
                pegs.append(entry)
            else:
                yield number, entry.text
        if pegs:
            yield began, "\n".join(each.text for each in pegs)

    @property
    def notes(self) -> str:
        """Says how the lines read so far were understood, where a reader might be surprised."""
        lines = self._passed_over[:_MOST_LINES_NAMED]
        passed_over = lines and counted(
            "Line {lines} was not taken as a move.",
            "Lines {lines} were not taken as moves.",
            len(lines),
            lines=listed(lines),
        )
        return sentences(self._style.note, passed_over or "")

    def _moves_and_boards(self) -> Iterator[tuple[int | None, ListedMove | Board]]:
        style = self._style
        has_begun = has_boards = False
        unread: list[_Item] = []
        for item in _items(self._text):
            number, line, board = item
            if line and style.has_moves(line):
                if has_begun and unread:
                    raise _refusal(unread[0])
                has_begun, unread = True, []
                yield from ((number, move) for move in self._moves(number, line))
            elif line and line.shape.doubt and style.may_be_a_move(line):
                raise _refusal(item)
            elif line and not board and not (style.has_any_moves and style.recurs(line)):
                unread += [item] * (len(unread) < _MOST_LINES_NAMED)
                self._passed_over += [number] if number and line.shape.wording else []
            if board and not (board.is_loose and style.has_any_moves):
                has_boards = True
                yield number, board
        if unread and not has_begun and not has_boards:
            # A line that recurs is likelier than a heading to have been meant as a move.
            meant = (item for item in unread if item.line and style.recurs(item.line))
            raise _refusal(next(meant, unread[0]))

    def _moves(self, number: int | None, line: Line) -> list[ListedMove]:
        try:
            return self._style.moves(line)
        except PuzzleError as error:
            raise _on_line(number, str(error)) from None


def opening_position(text: str) -> str | None:
    """Gives the position with which a list opens, if it opens with one and not with a move."""
    try:
        _, entry = next(iter(MoveList(text, tower(1), tower(1, 2))), (None, None))
    except PuzzleError:
        return None  # Reading it again, on the real board, will say what is wrong.
    return entry if isinstance(entry, str) else None


def _items(text: str) -> Iterator[_Item]:
    lines: Iterable[tuple[int | None, Any]]
    if _JSON_ARRAY.match(text):
        lines = ((None, json.dumps(record)) for record in _load(text))
    else:
        lines = enumerate(_with_columns_named(io.StringIO(text, newline=None)), 1)
    lifted: _Item | None = None
    for number, raw in lines:
        try:
            line, board = _read_line(raw)
        except PuzzleError as error:
            raise _on_line(number, str(error)) from None
        if not line and not board:
            continue
        item = _Item(number, line, board)
        if lifted and lifted.line and line and line.shape.doubt is Doubt.ONE_PEG:
            # "Take a disk from A", and then "Put it on C".
            both, _ = _read_line(f"{lifted.line.text} {line.text}")
            if both and both.shape.phrases:
                item, lifted = _Item(lifted.number, both), None
        if lifted:
            yield lifted
        lifted = item if item.line and item.line.shape.lifts else None
        if not lifted:
            yield item
    if lifted:
        yield lifted


def _with_columns_named(lines: Iterable[str]) -> Iterator[str]:
    """Puts each row of a table into words, once a heading has said which column is which."""
    columns: list[str | None] = []
    for number, line in enumerate(lines):
        if columns or number < _MOST_LINES_ABOVE_A_TABLE:
            cells = _CELL_BORDER.split(tidy(line).replace('"', "").lower(), _MOST_COLUMNS)
            if not columns and _is_table_heading(cells):
                columns, line = [_FIELD_OF.get(cell) for cell in cells], ""
            elif len(cells) == len(columns) and not _REMARK.match(line):
                row = dict(zip(columns, cells, strict=True))
                words = " ".join(f"{f} {row[f].removesuffix('.0')}" for f in _FIELDS if f in row)
                line = words if _line(words, words).shape.phrases else line
        yield line


def _is_table_heading(cells: list[str]) -> bool:
    """Says whether these cells name a table's columns.

    `source target` by itself does not: it is a move between pegs that are named by their roles.
    """
    fields = [_FIELD_OF.get(cell) for cell in cells if cell not in _OTHER_COLUMNS]
    is_whole = None not in fields and fields.count("from") == fields.count("to") == 1
    return is_whole and ("from" in cells or "disk" in fields)


@lru_cache(maxsize=1024)
def _read_line(raw: str) -> tuple[Line | None, Board | None]:
    if len(raw) > MAX_POSITION_CHARACTERS:
        raise PuzzleError(f"A line has at most {MAX_POSITION_CHARACTERS:,} characters.")
    text = " ".join(_COLOUR_CODE.sub("", tidy(raw)).split())
    if re.match(r'\{ ?"', text):
        return _read_record(_load(text))
    if _REMARK.match(text):
        return None, None
    # In `disk #1` and `1 # A--C` the sign begins no remark, since no move has come before it.
    for sign in islice(re.finditer("#", text), _MOST_NUMBER_SIGNS):
        line, board = _read_words(text[: sign.start()].strip())
        if board or (line and any(phrase.is_sure for phrase in line.shape.phrases)):
            return line, board
    return _read_words(text)


def _read_words(text: str) -> tuple[Line | None, Board | None]:
    if not any(map(str.isalnum, text)) or _OUR_OWN_REPORT.fullmatch(text):
        return None, None
    if text.startswith(("Traceback (most", "Exception in thread")):
        raise PuzzleError(
            Message("The program stopped with an error here. Mend it, and run it again.")
        )
    if board := read_board(text.replace('"', "")):
        return None, board
    rest, board = split_off_board(_TURN_OF_THE_LOOP.sub("", text))
    return _line(text, rest), board


def _line(text: str, words: str) -> Line:
    words = _CHINESE_PEG_NUMBER.sub(lambda match: str("一二三".index(match[0]) + 1), words)
    shape = _NUMBER.sub(lambda match: "00"[: len(match[0])], words)
    return Line(text, read_shape(shape), [int(run[:12]) for run in _NUMBER.findall(words)])


def _refusal(item: _Item) -> PuzzleError:
    assert item.line is not None
    text = quoted(item.line.text)
    match item.line.shape.doubt:
        case Doubt.ONE_PEG:
            fault = Message("{text} is not a move: it names only one peg.", text=text)
        case Doubt.MANY_PEGS:
            fault = Message("{text} is ambiguous: it names more than two pegs.", text=text)
        case Doubt.DIRECTION:
            fault = Message(
                "{text} is ambiguous: it does not say which way the disk goes.", text=text
            )
        case Doubt.DENIED:
            fault = Message("{text} is ambiguous: the move may not have been made.", text=text)
        case None:
            fault = Message("{text} is not a move.", text=text)
    advice = Message(
        "Write it like 'A to C' or 'Move disk 1 from A to C', "
        "or begin the line with # if it is a remark."
    )
    return _on_line(item.number, sentences(fault, advice))


def _on_line(number: int | None, fault: str) -> PuzzleError:
    return PuzzleError(
        Message("Line {number:,}: {fault}", number=number, fault=fault) if number else fault
    )


def _load(text: str) -> Any:
    try:
        return json.loads(tidy(text))
    except (ValueError, RecursionError):
        raise PuzzleError(
            Message("{text} is not valid JSON. Check its brackets and commas.", text=quoted(text))
        ) from None


def _read_record(value: dict[str, Any]) -> tuple[Line | None, Board | None]:
    record = {key.lower(): item for key, item in value.items()}
    if str(record.get("event", "move")).lower() != "move":
        return None, None
    text, disk = json.dumps(value), record.get("disk")
    fields = {_FIELD_OF.get(key): item for key, item in record.items()}
    source, target = fields.get("from"), fields.get("to")
    if not {type(source), type(target)} <= {str, int}:
        raise PuzzleError(Message('{text} needs a peg for "from" and "to".', text=quoted(text)))
    if disk is not None and type(disk) is not int:
        raise PuzzleError(Message('{text} needs a whole number for "disk".', text=quoted(text)))
    words = f"{'' if disk is None else f'disk {disk} '}from {source} to {target}"
    return _line(text, words), Board(json.dumps(record["state"])) if "state" in record else None
