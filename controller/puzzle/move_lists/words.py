"""Splits a line of a move list into words, and says what part each word can play.

Most words need not be known: two pegs are found whatever surrounds them. The words here are those
that name a peg, tell a disk's number from a peg's, give a direction, or mark a heading.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from string import ascii_uppercase


class Kind(Enum):
    """The parts that a word can play in a line."""

    LETTER = auto()
    NAME = auto()
    """A peg's place or role, such as "left" or "spare"."""
    NUMBER = auto()
    FROM = auto()
    OF = auto()
    """A word such as "de", which means "from" but also "of"."""
    TO = auto()
    FROM_AFTER = auto()
    """The word for "from" in a language that puts it after the peg."""
    TO_AFTER = auto()
    BACK_ARROW = auto()
    EITHER_WAY = auto()
    VIA = auto()
    DISK = auto()
    DISKS = auto()
    PEG = auto()
    STEP = auto()
    STEPS = auto()
    MOVE = auto()
    FILLER = auto()
    """A word that may stand between a number and what it numbers."""
    HEADING = auto()
    PROMPT = auto()
    DENIAL = auto()
    OTHER = auto()


@dataclass(slots=True)
class Word:
    """One word of a line, with the part that it plays."""

    kind: Kind
    text: str
    gap: str
    """The spaces and punctuation before it."""
    slot: int
    """How many numbers come before it on its line."""


PLACES = (
    "left leftmost first gauche links linken linker izquierda izquierdo sinistra esquerda "
    "левый левого 左 甲 왼쪽",
    "middle mid center centre central second milieu mitte mittleren mittlerer medio centro meio "
    "midden средний среднего 中 乙 가운데 중간",
    "right rightmost third droite rechts rechten rechter derecha derecho destra direita "
    "правый правого 右 丙 오른쪽",
)
ROLES = (
    "source src start origin initial begin beg depart origine debut quelle origen inicio inicial "
    "origem sorgente partenza 起始 起点 初始 源 출발 시작",
    "spare auxiliary auxillary auxilary aux helper help temp tmp temporary buffer extra "
    "intermediate intermediaire auxiliaire hilf hilfe hilfsstab ablage auxiliar temporal "
    "intermedio ausiliario appoggio 辅助 中转 过渡 临时 보조 임시",
    "target destination dest dst goal end final arrivee cible fin ziel destino destinazione arrivo "
    "目标 目的 终点 도착 목표 끝",
)
LETTER_SETS = (
    *("XYZ", "PQR", "LMR", "LCR"),
    *("АБВ", "АВС", "ΑΒΓ"),  # noqa: RUF001  # Cyrillic in both usual orders, and Greek.
)
"""Other letters for the three pegs, from left to right."""
ROLE_LETTER_SETS = ("SAD", "SHD", "STD", "SED", "SID", "SMD", "SAT", "SHT", "SME", "OAD", "QHZ")
"""Initials of the source, the spare and the target."""

_VOCABULARY = {
    Kind.NAME: " ".join((*PLACES, *ROLES)),
    Kind.FROM: "from von vom depuis desde fran fra dari 从 從 由",
    Kind.OF: "of off de du del da dal dalla van со с из",  # noqa: RUF001
    Kind.TO: "to onto into on vers sur au à nach auf zu zum zur al hacia hasta para pra ao alla "
    "naar till til na ke sang на в к 到 至 向 往",
    Kind.FROM_AFTER: "から 에서 से",
    Kind.TO_AFTER: "へ に 으로 로",
    Kind.EITHER_WAY: "between swap entre zwischen",
    Kind.VIA: "via using through uber usando 借助 通过 经过 经由",
    Kind.DISK: "disk disc ring plate piece block disque anneau palet scheibe disco anillo schijf "
    "krazek dysk cakram диск кольцо 圆盘 圓盤 円盤 盘子 盤子 碟子 圆环 盘 盤 원반 원판",
    Kind.DISKS: "disks discs rings plates disques anneaux scheiben discos dischi schijven "
    "диска дисков колец 层 層 枚",
    Kind.PEG: "peg rod tower pole post stack pillar pin needle stick column tour piquet tige "
    "pilier stab turm stange torre poste varilla pino haste piolo toren стержня стержень "
    "柱子 柱 杆 桿 塔 座 针 軸 杭 기둥",
    Kind.STEP: "step turn depth level coup etape schritt zug paso movimiento passo movimento mossa "
    "stap шаг ход",
    Kind.STEPS: "moves steps coups etapes deplacements mouvements zuge schritte pasos movimientos "
    "movimentos mosse ходов 步 次 手目 回",
    Kind.MOVE: "move moved moving",
    Kind.FILLER: "the no nr num size st nd rd th la le el il номер 号 號 个 個 第 根 번 番",
    Kind.HEADING: "hanoi all total solve solves solved solving solution puzzle minimum sequence "
    "tous toutes alle todos todas tutti losung solucion все всего "
    "汉诺 漢諾 河内 河內 ハノイ 하노이 所有 全部 共",
    Kind.PROMPT: "enter input many number nombre combien entrez anzahl viele numero cuantos "
    "cantidad ingrese digite quanti введите количество 输入 輸入 入力 입력",
    Kind.DENIAL: "not cannot can't don't never illegal invalid error undo impossible "
    "不能 不可 无法 错误",
}
_ROMANCE = re.compile("del?|dal?|dalla|desde|disco|mover|muev[ae]|sposta|paso|torre")

_PEG_LETTERS = ascii_uppercase + "".join(LETTER_SETS) + "abcdefghlmpqrstxyz"
"""The other small letters are more often words, as "o" is in Portuguese."""

_UNSPACED = "\u2e80-\u9fff\uac00-\ud7af"
"""Chinese, Japanese and Korean, in which no space need set a word off from a peg's letter."""
_ALPHABETIC = rf"(?:[^\W\d_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0965])"
_SHAFT = r"[-=~\u2010-\u2015\u2500]"
_ARROWS = {
    Kind.EITHER_WAY: rf"<{_SHAFT}++>|[\u2194\u21d4\u21c4]",
    Kind.BACK_ARROW: rf"<{_SHAFT}++|[\u2190\u21d0\u27f5\u2b05]",
    Kind.TO: r">++|[\u2192\u21d2\u21a6\u21e8\u27f6\u27f9\u2794-\u27be\u25b6\u25ba\U0001f449]",
}
_RUN_TOGETHER = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=(?<![A-Z])[A-Z])(?=to(?![a-z]))|(?<=\bfrom)(?=[a-h]\b)"
)


def folded(word: str) -> str:
    """Gives a word in lower case and without accents, except where the accent is its meaning."""
    word = word.lower()
    if word.isascii() or len(word) == 1 or word[0] > "\u024f":
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


_KINDS = {word: kind for kind, words in _VOCABULARY.items() for word in words.split()}
_UNSPACED_WORDS = sorted((word for word in _KINDS if word[0] >= "\u2e80"), key=len, reverse=True)
_WORD = re.compile(
    "|".join(
        [
            r"(?P<measure>0++\.00++|00:00(?::00)?)",
            r"(?P<NUMBER>0++)",
            *(f"(?P<{kind.name}>{pattern})" for kind, pattern in _ARROWS.items()),
            *_UNSPACED_WORDS,
            rf"(?=\w)[{_UNSPACED}]",
            # "l'anneau", "let's" and "disk(s)" hold no peg's letter, but "A'dan" begins with one.
            rf"[cdjlmnst]'(?=[aeiouhéA-H])|(?<=\w)'[a-z]++|(?<=\w)\(s\)|{_ALPHABETIC}++(?:(?<=\w\w)'t)?",
        ]
    )
)


def split_words(shape: str) -> list[Word]:
    """Splits a line in which each number has been replaced by `0`, or by `00` if it is longer."""
    shape = _RUN_TOGETHER.sub(" ", shape.replace("\u2019", "'"))
    words: list[Word] = []
    end = slot = 0
    for match in _WORD.finditer(shape):
        text = match[0]
        if match.lastgroup:
            kind = Kind.__members__.get(match.lastgroup, Kind.OTHER)
        elif len(text) == 1 and text in _PEG_LETTERS:
            kind = Kind.LETTER
        else:
            kind = _KINDS.get(text := folded(text), Kind.OTHER)
        words.append(Word(kind, text, shape[end : match.start()], slot))
        end, slot = match.end(), slot + len(re.findall("0+", text))
    _demote_letters(words)
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        # In "from place1 3" the first number is only the end of a word.
        ends_word = (
            not word.gap and before.kind in (Kind.OTHER, Kind.FILLER) and before.text.isascii()
        )
        if ends_word and word.kind is after.kind is Kind.NUMBER and after.gap == " ":
            word.kind = Kind.FILLER
    return words


def _demote_letters(words: list[Word]) -> None:
    """Stops single letters from being pegs where they are words: "a disk", "de 1 a 3", "n = 3", "T1"."""
    is_romance = any(_ROMANCE.fullmatch(word.text) for word in words)
    capitals = sum(word.kind is Kind.LETTER and word.text.isupper() for word in words)
    for index, word in enumerate(words[:-1]):
        after = words[index + 1]
        if word.kind is not Kind.LETTER:
            continue
        if after.kind is Kind.NUMBER and (not after.gap or after.gap.strip() == "="):
            word.kind = Kind.FILLER
        elif word.text in "aA" and after.kind is Kind.DISK and after.text.isascii():
            if not index or words[index - 1].kind not in (Kind.FROM, Kind.TO, Kind.PEG):
                word.kind = Kind.FILLER
        elif (is_romance or (word.text == "a" and capitals == 2)) and _means_to(words, index):
            word.kind = Kind.TO


def _means_to(words: list[Word], index: int) -> bool:
    """Says whether this is the "a" of Spanish or Italian, which stands between a peg and the next."""
    if not index or words[index].text not in "aA":
        return False
    before, word, after = words[index - 1 : index + 2]
    comes_after = (Kind.LETTER, Kind.NAME, *[Kind.NUMBER] * (word.text == "a"))
    is_peg_itself = after.kind is Kind.TO or (after.text in "aA" and index + 2 < len(words))
    return before.kind in comes_after and not is_peg_itself and not word.gap.strip(" '\")]")
