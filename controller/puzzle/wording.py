"""Numbers and users' text, as they appear in output.

Move counts can pass the 4,300 digits at which `str(int)` gives up. `Decimal` has no such limit, and
unlike `sys.set_int_max_str_digits` it changes nothing for the program around us.
"""

import json
from collections.abc import Mapping
from decimal import Decimal

_LONGEST_QUOTE = 60
_LARGEST_IN_PROSE = 10**30


def digits(number: int) -> str:
    """Writes every digit of a number, with no separators."""
    return format(Decimal(number), "f")


def json_object(record: Mapping[str, object]) -> str:
    """Writes a record as `json.dumps` would, but with counts of any size."""
    fields = (
        f"{json.dumps(key)}: {digits(value) if type(value) is int else json.dumps(value)}"
        for key, value in record.items()
    )
    return f"{{{', '.join(fields)}}}"


def readable(number: int) -> str:
    """Writes a number for a sentence: `1,023`, or `about 2.00e+3010` when it is too long to read."""
    return f"{number:,}" if abs(number) < _LARGEST_IN_PROSE else f"about {Decimal(number):.2e}"


def counted(number: int, noun: str) -> str:
    return f"{readable(number)} {noun}{'' if number == 1 else 's'}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number) or f"{readable(number)} times"


def quoted(text: str) -> str:
    """Quotes a user's text, cut short and with its control characters made harmless."""
    text = text.strip()
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")
