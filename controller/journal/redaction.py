"""Takes passwords out of text before it is stored, so that no later copy can leak one."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

_HIDDEN = "***"
_SHORTEST_SECRET = 4
"""Blanking a shorter one wherever it stood would spell it out. It still goes from any URL."""
_LONGEST_TEXT = 4000
_MOST_BOARD_PINS = 256

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S*[^\s.,;)'\"]", re.IGNORECASE)
_HOST = re.compile(r"(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?(?=$|[/?#])", re.IGNORECASE)
_SECRET_KEY = re.compile(r"password|secret|token|operator_pin|pin_hash", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(?:pass\w*|pwd?|pas|token|key|auth|secret)=([^&;/]+)", re.IGNORECASE)
_CODE_KEYS = ("phase", "cause", "reason", "mode", "rules", "model")
"""Their values are our own words, even if somebody's password is `hand`."""


def bare_url(url: str) -> str:
    """Cuts a URL down to its scheme, host and port.

    Some cameras take their password in the path or the query.
    """
    scheme, _, rest = url.strip().partition("://")
    login, _, place = rest.rpartition("@")
    host = _HOST.match(place)
    # After a path has begun, an @ may be part of a password, and what follows it is no host.
    return f"{scheme}://{host[0] if host and not set('/?') & set(login) else _HIDDEN}"


def strings_in(value: object) -> Iterator[str]:
    """Yields every text in nested tables."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for each in value.values():
            yield from strings_in(each)


class Redactor:
    """Removes passwords from texts and data."""

    def __init__(self, settings: Iterable[str] = ()) -> None:
        """Learns the passwords of any URLs in `settings`, to remove them even where they stand alone."""
        self._urls = {text.strip() for text in settings if "://" in text}
        found = {secret for url in self._urls for secret in _secrets_in(url)}
        spellings = {s for raw in found for s in (raw, unquote(raw), quote(unquote(raw), ""))}
        self._secrets = sorted((s for s in spellings if len(s) >= _SHORTEST_SECRET), key=len)[::-1]

    def text(self, text: str) -> str:
        """Returns the text with each URL cut down to its host, and each known password hidden."""
        for url in self._urls:
            text = text.replace(url, bare_url(url))
        text = _URL.sub(lambda found: bare_url(found[0]), text)
        for secret in self._secrets:
            text = text.replace(secret, _HIDDEN)
        # A file's name may hold bytes that are no text, and SQLite would refuse the row.
        return text[:_LONGEST_TEXT].encode(errors="replace").decode()

    def data(self, value: object) -> Any:
        """Returns a copy that is fit for JSON, with no key that names a secret."""
        if isinstance(value, Mapping):
            return {
                str(key): each if key in _CODE_KEYS and _is_code(each) else self.data(each)
                for key, each in value.items()
                if not _is_secret(str(key), each)
            }
        if isinstance(value, list | tuple | set | frozenset):
            return [self.data(each) for each in value]
        if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
            return self.data(value.tolist())
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        return value if value is None or isinstance(value, int) else self.text(str(value))


def _is_secret(key: str, value: object) -> bool:
    """Says whether a key holds a secret. A servo has a `pin` too, but that is a small number."""
    is_pin = key.lower() == "pin" and not (isinstance(value, int) and value < _MOST_BOARD_PINS)
    return is_pin or bool(_SECRET_KEY.search(key))


def _is_code(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[a-z0-9-]+", value))


def _secrets_in(url: str) -> list[str]:
    login = url.partition("://")[2].rpartition("@")[0]
    return [login.partition(":")[2] or login, *_SECRET_VALUE.findall(url)]
