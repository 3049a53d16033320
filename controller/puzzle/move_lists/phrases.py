"""Finds the moves on one line of a move list, as far as that line alone can tell.

A line arrives as its shape, with every number blanked out, so that a long list needs only a few
shapes worked out. What depends on the numbers, or on the other lines, is left to `style`.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from controller.puzzle.move_lists.words import ROLES, Kind, Word, split_words

Peg = str | int
"""A peg's letter or name, or else which of the line's numbers it is, from 0."""


class Reading(NamedTuple):
    """One way to take a phrase as a move: which words or numbers are its pegs and its disk."""

    source: Peg | None
    """None where the line names only the disk and where it goes."""
    target: Peg
    disk: int | None = None
    """Which of the line's numbers is the disk's."""
    label: int | None = None
    """Which number stands by itself, as in `2 A C`, and may be the disk's or the step's."""


class Doubt(Enum):
    """Names why a line that speaks of pegs cannot be taken as a move."""

    ONE_PEG = auto()
    MANY_PEGS = auto()
    DIRECTION = auto()
    DENIED = auto()


@dataclass(frozen=True, slots=True)
class Phrase:
    """Holds the words of one move."""

    readings: tuple[Reading, ...]
    """More than one if the words do not say which numbers are the pegs."""
    numbers: tuple[int, ...]
    template: tuple[object, ...]
    """The same for every move that one print statement writes."""
    is_sure: bool
    """False if it might as well be a heading, a total or a row of a drawing."""
    has_direction: bool
    """Whether a word such as "to" points at one of its pegs."""


@dataclass(frozen=True, slots=True)
class Shape:
    """What one line says with its numbers blanked out: its moves, or why it is in doubt."""

    phrases: tuple[Phrase, ...]
    doubt: Doubt | None
    wording: tuple[str, ...]
    """Its words without the pegs and numbers, by which a line that recurs is recognised."""
    lifts: bool = False
    """It says only where a disk is taken from, so the next line may say where it is put."""


_PEG_LIKE = (Kind.LETTER, Kind.NAME, Kind.NUMBER)
_SOURCE_WORDS, _, _TARGET_WORDS = (frozenset(words.split()) for words in ROLES)
_TWO_LETTERS = re.compile("[a-h]{2}")
_IS = (":", "=")
_MOST_COLUMNS = 4


@lru_cache(maxsize=1024)
def read_shape(shape: str) -> Shape:
    """Finds the moves in a line whose numbers have been replaced by zeros."""
    words = _with_pairs_split(_without_prompt(split_words(shape)))
    wording = tuple(word.text for word in words if word.kind not in (Kind.LETTER, Kind.NUMBER))
    found = [_read_phrase(part) for part in _split_moves(words)]
    phrases = tuple(each for each in found if isinstance(each, Phrase))
    if len(phrases) == len(found):
        return Shape(phrases, None, wording)
    doubt = Doubt.MANY_PEGS if phrases else next((d for d in found if isinstance(d, Doubt)), None)
    if _is_heading(words):
        doubt = None
    kinds = {word.kind for word in words}
    lifts = doubt is Doubt.ONE_PEG and Kind.FROM in kinds and Kind.TO not in kinds
    return Shape((), doubt, wording, lifts)


def _without_prompt(words: list[Word]) -> list[Word]:
    """Drops "How many disks?", which shares a line with the first move when input is piped."""
    is_asking = False
    for index, word in enumerate(words):
        if is_asking and ("?" in word.gap or ":" in word.gap):
            return words[index:]
        is_count = index > 0 and words[index - 1].kind is Kind.NUMBER
        is_asking |= word.kind is Kind.PROMPT or (word.kind is Kind.DISKS and not is_count)
        if word.kind is Kind.FROM and not is_asking:
            break
        if word.kind is Kind.DISK and words[index + 1 : index + 2] and not is_asking:
            break  # "Disk number: 2" asks nothing.
    return words


def _with_pairs_split(words: list[Word]) -> list[Word]:
    """Reads `ac` as two pegs, on a line with no other words."""
    plain = (Kind.NUMBER, Kind.MOVE, Kind.STEP, Kind.DISK)
    if not all(word.kind in plain or _TWO_LETTERS.fullmatch(word.text) for word in words):
        return words
    return [
        each
        for word in words
        for each in (
            [word]
            if word.kind in plain
            else [Word(Kind.LETTER, letter, word.gap, word.slot) for letter in word.text]
        )
    ]


def _split_moves(words: list[Word]) -> list[list[Word]]:
    """Cuts a line that holds several moves into the words of each."""
    if not words:
        return [words]
    for divider in (r"[)\]}].*[(\[{]", r"['\"], ?['\"]", ";", ",", r"\.\s"):
        starts = [i for i, word in enumerate(words) if i and re.search(divider, word.gap)]
        parts = _cut(words, starts)
        if starts and all(isinstance(_read_phrase(part), Phrase) for part in parts):
            return parts
    if len(pegs := _named_pegs(words)) > 2:
        ends = pegs[1::2] if len(pegs) % 2 == 0 else []
    else:
        numbers = [i for i, word in enumerate(words) if word.kind is Kind.NUMBER]
        ends = [] if pegs else _marked(words, numbers, Kind.TO)
        if len(numbers) == len(words) > _MOST_COLUMNS + 1 and len(numbers) % 2 == 0:
            ends = numbers[1::2]
    parts = _cut(words, [end + 1 for end in ends[:-1]])
    # In `A -> B -> C -> A`, an arrow joins what would be two moves.
    return [words] if any(part[0].kind is Kind.TO for part in parts[1:]) else parts


def _cut(words: list[Word], starts: list[int]) -> list[list[Word]]:
    return [words[start:end] for start, end in pairwise([0, *starts, len(words)])]


def _read_phrase(words: list[Word]) -> Phrase | Doubt | None:
    """Reads words as one move, or gives the doubt about them, or None if they speak of no move."""
    pegs = _named_pegs(words)
    numbers = [i for i, word in enumerate(words) if word.kind is Kind.NUMBER]
    kinds = {word.kind for word in words}
    is_sure = True
    if len(pegs) > 2:
        is_in_order = [words[i].text.upper() for i in pegs] == list("ABCDEFGH"[: len(pegs)])
        has_direction = kinds & {Kind.TO, Kind.FROM, Kind.BACK_ARROW}
        return None if is_in_order and not has_direction else Doubt.MANY_PEGS
    if len(pegs) == 2:
        pairs: list[tuple[int | None, int]] = [(pegs[0], pegs[1])]
    else:
        pairs, is_sure = _numbered_pegs(words, numbers)
        if pegs and _has_direction(words, pegs) and not (is_sure and pairs[0][0] is not None):
            pairs, is_sure = _disk_and_target(words, numbers, pegs[0]), True
    if not pairs:
        return Doubt.ONE_PEG if _has_direction(words, pegs or numbers) else None
    if Kind.DENIAL in kinds:
        return Doubt.DENIED
    if Kind.EITHER_WAY in kinds and not kinds & {Kind.TO, Kind.FROM}:
        return Doubt.DIRECTION
    return Phrase(
        tuple(_reading(words, numbers, *pair) for pair in pairs),
        tuple(words[index].slot for index in numbers),
        tuple(word.kind if word.kind in _PEG_LIKE else word.text for word in words),
        is_sure and not _is_heading(words[: pairs[0][1]]) and not _has_total(words),
        _has_direction(words, pegs or numbers),
    )


def _has_direction(words: list[Word], places: list[int]) -> bool:
    leads_somewhere = any(
        _neighbour(words, i, 1) is Kind.TO and "\\" not in words[i + 1].gap  # Not `C:\>`.
        for i in places
    )
    return leads_somewhere or bool(_marked(words, places, Kind.TO, Kind.FROM))


def _named_pegs(words: list[Word]) -> list[int]:
    """Gives the places of the words that name pegs: letters if there are any, or else names."""
    letters = [i for i, word in enumerate(words) if word.kind is Kind.LETTER]
    for is_likelier in (
        lambda i: words[i].text.isupper(),
        lambda i: _neighbour(words, i, -1, Kind.PEG) not in (Kind.VIA, Kind.DISK),
        lambda i: words[i].text not in "Isz",
    ):
        if len(letters) > 2 and len(likelier := list(filter(is_likelier, letters))) >= 2:
            letters = likelier
    names = [
        i
        for i, word in enumerate(words)
        if word.kind is Kind.NAME
        and _neighbour(words, i, -1, Kind.PEG) is not Kind.VIA
        and not _describes_something_else(words, i)
    ]
    if len(names) > 2:  # In "source=left" only the second word is the peg.
        names = [
            i for i in names if i + 1 not in names or words[i + 1].gap.strip(" '\"") not in _IS
        ]
    if len(names) > 1 and all(_neighbour(words, i, 1, Kind.PEG) is Kind.NUMBER for i in names):
        names = []  # In "source: 3, target: 2" the names only label the numbers.
    return letters if len(letters) >= 2 or not names else names


def _describes_something_else(words: list[Word], index: int) -> bool:
    """Says whether a peg's name describes something else, as in "the middle disk"."""
    is_ordinal = words[index].text in ("first", "second", "third")
    nouns = (Kind.DISK, *(Kind.MOVE, Kind.STEP) * is_ordinal)
    return _neighbour(words, index, 1) in nouns and words[index + 1].gap == " "


def _numbered_pegs(
    words: list[Word], numbers: list[int]
) -> tuple[list[tuple[int | None, int]], bool]:
    """Gives each pair of numbers that may be the pegs, and whether this is surely a move."""
    numbers = [i for i in numbers if _neighbour(words, i, -1, Kind.PEG) is not Kind.VIA]
    disk = _disk_number(words, numbers)
    free = [i for i in numbers if i != disk and not _is_step_number(words, i)]
    sources = _marked(words, numbers, Kind.FROM, Kind.OF, Kind.BACK_ARROW, Kind.FROM_AFTER)
    targets = _marked(words, numbers, Kind.TO_AFTER) or _marked(words, numbers, Kind.TO)
    sources = [i for i in sources if i in free and i not in targets]
    if len(sources) == len(targets) == 1:
        return [(min(*sources, *targets), max(*sources, *targets))], True
    pointed_at = targets or _marked(words, numbers, Kind.BACK_ARROW)
    if len(pointed_at) == 1 and (earlier := [i for i in numbers if i < pointed_at[0]]):
        before, (after,) = earlier[-1], pointed_at
        if before in free or (before == disk and ":" in words[before].gap):
            return [(before, after)], True
        if before == disk and _neighbour(words, after, -1) is Kind.PEG:
            earlier = [i for i in earlier if _neighbour(words, i, -1) is Kind.PEG]
            return [(earlier[-1] if earlier else None, after)], True
        if before == disk:
            return [(None, after), (before, after)], True
    on_pegs = [i for i in free if _neighbour(words, i, -1) is Kind.PEG]
    if len(on_pegs) == 2:
        return [(on_pegs[0], on_pegs[1])], True
    is_bare_pair = len(free) == len(words) == 2 and "|" not in words[0].gap + words[1].gap
    return list(combinations(free, 2)) if len(free) <= _MOST_COLUMNS else [], is_bare_pair


def _disk_and_target(
    words: list[Word], numbers: list[int], peg: int
) -> list[tuple[int | None, int]]:
    """Reads "disk 1 to C", in which the disk's own place is the source."""
    has_source = any(word.kind in (Kind.FROM, Kind.FROM_AFTER) for word in words)
    disk = _disk_number(words, numbers)
    if disk is None or has_source or _neighbour(words, peg, -1, Kind.PEG) is not Kind.TO:
        return []
    between = {word.kind for word in words[disk + 1 : peg]}
    is_on = any(word.text == "on" for word in words[disk:peg])  # "Disk 3 is on C" moves nothing.
    return [] if is_on or between & {Kind.OF, Kind.NUMBER} else [(None, peg)]


def _reading(words: list[Word], numbers: list[int], first: int | None, second: int) -> Reading:
    others = [index for index in numbers if index not in (first, second)]
    disk = _disk_number(words, others)
    labels = [i for i in others if i != disk and not _is_step_number(words, i)]
    # Beside a word that is not known here, a number might count anything.
    is_plain = all(word.kind not in (Kind.OTHER, Kind.STEPS) for word in words)
    is_count = disk is not None and _neighbour(words, disk, -1) is not Kind.DISK
    if is_count and disk is not None and words[disk + 1].kind is Kind.DISK:
        labels, disk, is_plain = [disk], None, True  # "1 disk" may be how many, and not which.
    label = labels[-1] if labels and is_plain and disk is None else None
    if first is not None and _is_backwards(words, first, second):
        first, second = second, first

    def peg(index: int) -> Peg:
        word = words[index]
        return word.slot if word.kind is Kind.NUMBER else word.text

    return Reading(
        None if first is None else peg(first),
        peg(second),
        None if disk is None else words[disk].slot,
        None if label is None else words[label].slot,
    )


def _is_backwards(words: list[Word], first: int, second: int) -> bool:
    """Says whether the target comes first, as in "to C from A" or `C <- A`."""

    def directions(span: list[Word]) -> set[Kind]:
        labels = {Kind.FROM for word in span if word.text in _SOURCE_WORDS}
        labels |= {Kind.TO for word in span if word.text in _TARGET_WORDS}
        return {word.kind for word in span} | labels

    before, between = directions(words[:first]), directions(words[first + 1 : second])
    if Kind.TO_AFTER in between and Kind.FROM_AFTER in directions(words[second:]):
        return Kind.FROM_AFTER not in between
    if Kind.TO in between:
        return False
    is_from = Kind.FROM in between or (Kind.OF in between and Kind.TO in before)
    return Kind.BACK_ARROW in between or (is_from and Kind.FROM not in before)


def _disk_number(words: list[Word], numbers: list[int]) -> int | None:
    after_word = [i for i in numbers if _neighbour(words, i, -1, Kind.PROMPT) is Kind.DISK]
    before_word = [
        i
        for i in numbers
        if _neighbour(words, i, 1) is Kind.DISK
        and _neighbour(words, i, -1) not in (Kind.STEP, Kind.FROM, Kind.TO, Kind.PEG)
        and not words[i + 1].gap.strip()
    ]
    # A counting word, as in 1号盘, ties the number to the disk more closely than mere order does.
    counted = [i for i in before_word if words[i + 1].kind is Kind.FILLER]
    return next(iter(counted or after_word or before_word), None)


def _is_step_number(words: list[Word], index: int) -> bool:
    before = _neighbour(words, index, -1)
    gap = words[index + 1].gap if index + 1 < len(words) else ""
    if before is Kind.STEP or _neighbour(words, index, 1) is Kind.STEPS:
        return True
    if before is Kind.MOVE:
        return gap.strip().startswith((":", ".", ")"))
    return index == 0 and gap.startswith((".", ")", "]", "、")) and len(words) > 2


def _is_heading(words: list[Word]) -> bool:
    """Says whether the words speak of the whole puzzle, or of several disks at once."""
    return _has_total(words) or any(
        word.kind in (Kind.HEADING, Kind.DISKS)
        # Chinese has no plural: 3个盘子 is three disks, and 第3个盘子 is the third.
        or (word.text in "个個" and index > 0 and _counts_things(words, index - 1))
        for index, word in enumerate(words)
    )


def _counts_things(words: list[Word], index: int) -> bool:
    return words[index].kind is Kind.NUMBER and (not index or words[index - 1].text != "第")


def _has_total(words: list[Word]) -> bool:
    return any(
        word.kind is Kind.STEPS
        and not word.gap.strip()
        and _counts_things(words, index)
        and _neighbour(words, index, -1) not in (Kind.DISK, Kind.PEG)
        and word.text not in ("手目", "回")
        for index, word in enumerate(words[1:])
    )


def _marked(words: list[Word], places: list[int], *markers: Kind) -> list[int]:
    """Gives those of `places` that a word such as "to" points at."""
    passed_over = (Kind.PEG, Kind.OTHER, Kind.PROMPT, Kind.LETTER)
    before = [kind for kind in markers if kind not in (Kind.FROM_AFTER, Kind.TO_AFTER)]
    return [
        index
        for index in places
        if _neighbour(words, index, -1, *passed_over) in before
        or _neighbour(words, index, 1, Kind.PEG) in set(markers).difference(before)
    ]


def _neighbour(words: list[Word], index: int, way: int, *passed_over: Kind) -> Kind | None:
    """Gives the kind of the nearest word on one side, looking past fillers."""
    for other in range(index + way, index + 5 * way, way):
        if not 0 <= other < len(words):
            break
        if words[other].kind is not Kind.FILLER and words[other].kind not in passed_over:
            return words[other].kind
    return None
