"""Keeps the operator's PIN as a salted hash, slows guessing, and exchanges it for a pass that lapses."""

import hashlib
import math
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

from calibration.files import home_folder, write_atomically
from controller.errors import InputError
from controller.puzzle.notation import tidy
from controller.web.access.refusals import RefusedError

PASS_LASTS_S = 15 * 60
_FREE_GUESSES = 3
_LONGEST_WAIT_S = 60


class PinFile:
    """Stores the PIN's hash, and reads it at each use, so that `hanoi pin` works on a running show."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home_folder() / "pin"

    @property
    def stored(self) -> bytes | None:
        """Returns the hash, or None if there is no PIN. Nothing matches a damaged or unreadable file."""
        try:
            return self.path.read_bytes().strip()
        except FileNotFoundError:
            return None
        except OSError:
            return b""

    def set(self, pin: str) -> None:
        """Saves a new PIN, or raises `InputError`."""
        if not re.fullmatch(r"[0-9]{4,12}", tidy(pin)):
            raise InputError("A PIN has 4 to 12 digits, and nothing else. Choose another.")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, _hashed(pin, secrets.token_hex(16).encode()), 0o600)
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. Set HANOI_HOME to another folder."
            ) from None

    def matches(self, pin: str) -> bool:
        stored = self.stored or b""
        salt = stored.partition(b"$")[2].partition(b"$")[0]
        return secrets.compare_digest(_hashed(pin, salt), stored)


def _hashed(pin: str, salt: bytes) -> bytes:
    typed = tidy(pin).encode(errors="replace")  # A Chinese keyboard may give wide digits.
    digest = hashlib.scrypt(typed, salt=salt, n=2**14, r=8, p=1, dklen=32)
    return b"$".join([b"scrypt", salt, digest.hex().encode()])


@dataclass
class _Guesses:
    wrong: int = 0
    next_s: float = -math.inf


@dataclass
class _Pass:
    pin_hash: bytes | None
    ends_s: float


class Gate:
    """Admits whoever has lately given the PIN. With no `pin_file`, as in the demo, it admits all."""

    def __init__(
        self, pin_file: PinFile | None, now_s: Callable[[], float] = time.monotonic
    ) -> None:
        self._pin_file = pin_file
        self._now_s = now_s
        self._passes: dict[str, _Pass] = {}
        # The whole network shares one count, since addresses are easy to change. This computer has
        # its own, so that nobody out there can keep its operator waiting.
        self._guesses = {True: _Guesses(), False: _Guesses()}
        self._lock = threading.Lock()

    @property
    def awaits_pin(self) -> bool:
        """Says whether a PIN is needed but none has been set yet."""
        return self._pin_file is not None and self._pin_file.stored is None

    def admits(self, token: str, *, renew: bool = False) -> bool:
        """Says whether a pass is valid. With `renew`, it also makes the pass last longer."""
        if self._pin_file is None:
            return True
        held = self._passes.get(token)
        if not held or held.ends_s < self._now_s() or held.pin_hash != self._pin_file.stored:
            return False
        if renew:
            held.ends_s = self._now_s() + PASS_LASTS_S
        return True

    def set_first_pin(self, pin: str, *, is_local: bool) -> str:
        """Sets the PIN from this computer if there is none yet, and returns a pass."""
        with self._lock:
            if not (self._pin_file and self.awaits_pin and is_local):
                raise RefusedError("not-local", HTTPStatus.FORBIDDEN)
            self._pin_file.set(pin)
            return self._new_pass()

    def unlock(self, pin: str, *, is_local: bool) -> str:
        """Returns a pass for the right PIN, and raises `RefusedError` for a wrong or hasty guess."""
        guesses = self._guesses[is_local]
        with self._lock:
            if (wait_s := guesses.next_s - self._now_s()) > 0:
                seconds = math.ceil(wait_s)
                raise RefusedError("wait", HTTPStatus.TOO_MANY_REQUESTS, seconds=seconds)
            if self._pin_file is None or self._pin_file.matches(pin):
                guesses.wrong = 0
                return self._new_pass()
            guesses.wrong += 1
            if (beyond := guesses.wrong - _FREE_GUESSES) >= 0:
                guesses.next_s = self._now_s() + min(2 << beyond, _LONGEST_WAIT_S)
        raise RefusedError("wrong-pin", HTTPStatus.UNAUTHORIZED)

    def lock(self, token: str) -> None:
        """Ends a pass."""
        with self._lock:
            self._passes.pop(token, None)

    def _new_pass(self) -> str:
        now_s, token = self._now_s(), secrets.token_urlsafe(32)
        self._passes = {key: held for key, held in self._passes.items() if held.ends_s > now_s}
        pin_hash = self._pin_file.stored if self._pin_file else None
        self._passes[token] = _Pass(pin_hash, now_s + PASS_LASTS_S)
        return token
