"""Settles what only a move list as a whole can show.

That is which lines are its moves, which of a line's numbers are the pegs, whether pegs and disks
count from 0, and which peg a letter such as X or S stands for. Where the list leaves more than one
answer open, the line is refused: a guess could pass a wrong list or fail a right one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from calibration.messages import Message, listed
from controller.puzzle.errors import PuzzleError
from controller.puzzle.move_lists.entries import ListedMove
from controller.puzzle.move_lists.phrases import Peg, Phrase, Reading, Shape
from controller.puzzle.move_lists.words import LETTER_SETS, PLACES, ROLE_LETTER_SETS, ROLES, Kind
from controller.puzzle.position import MAX_PEGS, PEG_NAMES, State
from controller.puzzle.wording import quoted

_PLACE_OF = {word: peg for peg, words in enumerate(PLACES) for word in words.split()}
_ROLE_OF = {word: role for role, words in enumerate(ROLES) for word in words.split()}
_FEWEST_FOR_A_PATTERN = 3


class Line(NamedTuple):
    """One line of a list, with its shape and the numbers that were blanked out of it."""

    text: str
    shape: Shape
    numbers: Sequence[int]


class _Row(NamedTuple):
    phrase: Phrase
    numbers: Sequence[int]

    def column(self, slot: int, model: Phrase) -> int:
        """Gives this row's number at the place that `slot` has in another row of its template."""
        return self.numbers[self.phrase.numbers[model.numbers.index(slot)]]


class Style:
    """Works out how one list writes its moves. `start` and `goal` say which peg has which role."""

    def __init__(self, lines: Sequence[Line], start: State, goal: State) -> None:
        self._start, self._goal = start, goal
        phrases = [phrase for line in lines for phrase in line.shape.phrases]
        self._templates = Counter(phrase.template for phrase in phrases)
        self._wordings = Counter(line.shape.wording for line in lines)
        self._sure = sum(phrase.is_sure for phrase in phrases)
        self._is_one_line = len(lines) == 1
        self._titles: set[object] = set()
        rows = [
            _Row(phrase, line.numbers)
            for line in lines
            if self.has_moves(line)
            for phrase in line.shape.phrases
        ]
        self.has_any_moves = bool(rows)
        self._rows: dict[tuple[object, ...], list[_Row]] = defaultdict(list)
        for row in rows:
            self._rows[row.phrase.template].append(row)
        self._choices = {template: self._choose(rows) for template, rows in self._rows.items()}
        settled = [
            (reading, row.numbers) for row in rows if (reading := self._reading(row)) is not None
        ]
        pegs = [
            numbers[peg] if isinstance(peg, int) else peg
            for reading, numbers in settled
            for peg in reading[:2]
            if peg is not None
        ]
        self._numbers_used = [peg for peg in pegs if isinstance(peg, int)]
        has_source = bool(settled) and settled[0][0].source is not None
        self._first_peg = self._find_first_peg(has_source)
        self._names = self._name_pegs({peg for peg in pegs if isinstance(peg, str)})
        self._disks_from_zero = any(
            numbers[slot] == 0
            for reading, numbers in settled
            for slot in reading[2:]
            if slot is not None
        )
        self._is_numbered = True
        self._titles = self._find_titles(rows)
        self._count = len(rows) - len(self._titles)
        self._is_numbered = all(
            _by_number(row.phrase) for row in rows if row.phrase.template not in self._titles
        )

    @property
    def note(self) -> str:
        """Says how numbered pegs were understood, for a verdict that names them by letter."""
        if not self._numbers_used or self._first_peg is None:
            return ""
        return Message("Peg {number} in the list is peg A.", number=self._first_peg)

    @property
    def has_pattern(self) -> bool:
        """Says whether several moves are worded alike, as those that a program prints are."""
        return any(len(rows) >= _FEWEST_FOR_A_PATTERN for rows in self._rows.values())

    def has_moves(self, line: Line) -> bool:
        """Says whether a line holds moves.

        A doubtful line counts only if it recurs, in a list that has few sure ones.
        """
        phrases = line.shape.phrases
        if len(phrases) > 1 or any(phrase.is_sure for phrase in phrases):
            return phrases[0].template not in self._titles
        if not phrases or self._sure >= _FEWEST_FOR_A_PATTERN:
            return False
        only_numbers = self._is_one_line and not line.shape.wording
        return self._templates[phrases[0].template] > max(self._sure, 1) or only_numbers

    def recurs(self, line: Line) -> bool:
        """Says whether a line that is no move keeps being printed, as a drawing or a count does."""
        return self._wordings[line.shape.wording] > 1 and not line.shape.doubt

    def may_be_a_move(self, line: Line) -> bool:
        """Says whether a line that speaks of pegs was perhaps meant as a move, and not as a remark.

        It is taken for a remark only beside a whole solution, and if it is worded otherwise.
        """
        if not _is_whole(self._count):
            return True
        known = {word for template in self._rows for word in template}
        names = {*_PLACE_OF, *_ROLE_OF} if Kind.NAME in known else set()
        return len(set(line.shape.wording) - known - names) <= 1

    def moves(self, line: Line) -> list[ListedMove]:
        return [self._move(_Row(phrase, line.numbers), line.text) for phrase in line.shape.phrases]

    def _move(self, row: _Row, text: str) -> ListedMove:
        if _by_number(row.phrase) and not self._is_numbered:
            raise PuzzleError(
                Message(
                    "{text} numbers its pegs, but other lines name them. Write them all one way.",
                    text=quoted(text),
                )
            )
        if (reading := self._reading(row)) is None:
            raise PuzzleError(
                Message(
                    "{text} is ambiguous: it does not say which numbers are the pegs. "
                    "Write it like 'disk 1 from 1 to 3'.",
                    text=quoted(text),
                )
            )
        disk, label = (
            None if slot is None else row.numbers[slot] + self._disks_from_zero
            for slot in reading[2:]
        )
        source = None if reading.source is None else self._peg(reading.source, row.numbers)
        return ListedMove(disk, source, self._peg(reading.target, row.numbers), label)

    def _reading(self, row: _Row) -> Reading | None:
        if row.phrase.template not in self._choices:
            self._choices[row.phrase.template] = self._choose([row])
        choice, has_label = self._choices[row.phrase.template]
        if choice is None:
            return None
        reading = row.phrase.readings[min(choice, len(row.phrase.readings) - 1)]
        return reading if has_label or reading.label is None else reading._replace(label=None)

    def _choose(self, rows: Sequence[_Row]) -> tuple[int | None, bool]:
        """Gives the one reading that fits all rows of a template, and whether its label is a disk."""
        model = rows[0].phrase
        columns = {slot: [row.column(slot, model) for row in rows] for slot in model.numbers}
        fitting = list(model.readings)
        for fits in (_pegs_differ, _is_on_the_board, _leaves_disks_and_steps):
            if len(fitting) > 1:
                fitting = [each for each in fitting if fits(each, columns, len(self._start))]
        if len({str([columns.get(peg) for peg in each[:2]]) for each in fitting}) != 1:  # type: ignore[arg-type]
            return None, False
        label = fitting[0].label
        return model.readings.index(fitting[0]), label is not None and _is_disks(columns[label])

    def _find_titles(self, rows: Sequence[_Row]) -> set[object]:
        """Finds a line such as "Taking the tower from A to C" above or below a whole solution.

        It must be worded like no other, be one line too many, and go from the start to the goal. The
        first line may instead go nowhere, as the pupil's name does in "Amy B, class 7C".
        """
        odd = [
            row for row in (*rows[:1], *rows[1:][-1:]) if len(self._rows[row.phrase.template]) == 1
        ]
        if not _is_whole(len(rows) - len(odd)) or len(self._rows) > len(odd) + 2:
            return set()
        known = {word for row in rows if row not in odd for word in row.phrase.template}
        whole_way = ListedMove(None, *(self._pegs_by_role()[::2] or (0, 0)))
        with suppress(PuzzleError):
            if all(
                len(set(row.phrase.template) - known) > 1
                and (
                    (row is rows[0] and not row.phrase.has_direction)
                    or self._move(row, "") == whole_way
                )
                for row in odd
            ):
                return {row.phrase.template for row in odd}
        return set()

    def _find_first_peg(self, has_source: bool) -> int | None:
        """Gives the number by which the list calls peg A, if the list shows it."""
        used, pegs = self._numbers_used, len(self._start)
        if 0 in used or pegs in used:
            return None if 0 in used and pegs in used else int(0 not in used)
        # Neither end is named, so the first move decides: it must take a disk from somewhere.
        possible = [
            b for b in (0, 1) if used and 0 <= used[0] - b < pegs and self._start[used[0] - b]
        ]
        return possible[0] if len(possible) == 1 and has_source else None

    def _name_pegs(self, names: set[str]) -> dict[str, int]:
        by_role = self._pegs_by_role()
        pegs = {name: _PLACE_OF[name] for name in names if name in _PLACE_OF}
        if roles := {
            name: by_role[_ROLE_OF[name]] for name in names if by_role and name in _ROLE_OF
        }:
            # Between "start" and "end", "middle" is the spare wherever that stands.
            pegs = {name: by_role[peg] for name, peg in pegs.items()} | roles
        if len(self._start) > 3:
            pegs.clear()  # "Middle" and "spare" could each be either of two pegs.
        letters = {name.upper() for name in names if len(name) == 1 and name not in _PLACE_OF}
        letters -= set(_ROLE_OF)
        meanings = {
            tuple(sorted((letter, order[known.index(letter)]) for letter in letters))
            for order, sets in ((range(3), LETTER_SETS), (by_role, ROLE_LETTER_SETS))
            for known in sets
            if order and letters <= set(known)
        }
        if letters <= set(PEG_NAMES) or len(meanings) != 1:
            return pegs | {letter: peg for peg, letter in enumerate(PEG_NAMES)}
        return pegs | dict(meanings.pop())

    def _pegs_by_role(self) -> Sequence[int]:
        """Gives the source, the spare and the target, if a whole tower goes to another of three."""
        ends = [peg for state in (self._start, self._goal) for peg in range(3) if state[peg]]
        if len(self._start) != 3 or len(ends) != 2 or ends[0] == ends[1]:
            return ()
        return ends[0], 3 - sum(ends), ends[1]

    def _peg(self, peg: Peg, numbers: Sequence[int]) -> int:
        if isinstance(peg, int):
            return self._numbered_peg(numbers[peg])
        if (index := self._names.get(peg, self._names.get(peg.upper()))) is None:
            raise PuzzleError(
                Message(
                    "It is not clear which peg {name} is. Call the pegs {letters}.",
                    name=quoted(peg),
                    letters=listed(PEG_NAMES[: len(self._start)]),
                )
            )
        return index

    def _numbered_peg(self, number: int) -> int:
        pegs = len(self._start)
        if number > min(pegs, MAX_PEGS):
            message = Message(
                "There is no peg {number}: the board has {pegs} pegs.", number=number, pegs=pegs
            )
        elif self._first_peg is not None:
            return number - self._first_peg
        elif 0 in self._numbers_used:
            message = Message(
                "The list has both a peg 0 and a peg {pegs}, but the board has only {pegs} pegs. "
                "Count them from 0 or from 1 throughout.",
                pegs=pegs,
            )
        else:
            message = Message(
                "The list is ambiguous: it names neither peg 0 nor peg {pegs}, so its pegs may "
                "count from 0 or from 1. Call them by their letters.",
                pegs=pegs,
            )
        raise PuzzleError(message)


_Columns = dict[int, list[int]]


def _is_whole(moves: int) -> bool:
    """Says whether this many moves could carry a whole tower: 3, 7, 15 and so on."""
    return moves >= _FEWEST_FOR_A_PATTERN and not moves & (moves + 1)


def _by_number(phrase: Phrase) -> bool:
    return isinstance(phrase.readings[0].target, int)


def _peg_columns(reading: Reading, columns: _Columns) -> list[list[int]]:
    return [columns[peg] for peg in reading[:2] if isinstance(peg, int)]


def _pegs_differ(reading: Reading, columns: _Columns, pegs: int) -> bool:
    return reading.source is None or all(
        source != target for source, target in zip(*_peg_columns(reading, columns), strict=True)
    )


def _is_on_the_board(reading: Reading, columns: _Columns, pegs: int) -> bool:
    used = {number for column in _peg_columns(reading, columns) for number in column}
    return used <= set(range(pegs)) or used <= set(range(1, pegs + 1))


def _leaves_disks_and_steps(reading: Reading, columns: _Columns, pegs: int) -> bool:
    """Says whether the numbers that are not pegs make sense, as no disk moves twice running."""
    others = (column for slot, column in columns.items() if slot not in reading[:2])
    return all(_never_repeats(column) or len(set(column)) == 1 for column in others)


def _never_repeats(column: Iterable[int]) -> bool:
    return all(one != other for one, other in pairwise(column))


def _is_disks(column: Sequence[int]) -> bool:
    """Says whether a column may be of disks, since it neither counts the lines nor stays the same."""
    strides = {other - one for one, other in pairwise(column)}
    return len(strides) > 1 or (len(column) < _FEWEST_FOR_A_PATTERN and column[0] != 0)
