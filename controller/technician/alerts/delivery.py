"""Keeps the addresses that alerts go to, and delivers the alerts.

An address holds a password or a token, and it may be in any part of it, even the host. So addresses
are kept in a file of their own that only its owner can read. None is ever shown, logged or quoted
in an error: the page knows each by a random key and its service's name.
"""

import json
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from calibration.messages import Message
from controller.errors import InputError
from controller.technician.alerts.outages import Alert

ALERTS_FILE = "alerts.json"
MOST_ADDRESSES = 8
LONGEST_ADDRESS = 2000
LARGEST_ALERTS_BYTES = 100_000
LONGEST_SEND_S = 45.0
RETRIES_AFTER_S: Sequence[float] = (30, 60, 120, 300, 600, 900, 1800, 3600)

_PROGRAM = Path(__file__).with_name("apprise_process.py")
NEEDS_EXTRA = Message(
    "Alerts need an extra package. Whoever looks after this computer must run `pip install "
    '"hanoi-arm[alerts]"`.'
)


class Address(BaseModel, frozen=True):
    """Holds an Apprise URL, with the key and the name by which the page knows it."""

    key: Annotated[str, Field(max_length=32)]
    service: Annotated[str, Field(max_length=100)]
    added: date
    url: Annotated[str, Field(max_length=LONGEST_ADDRESS, repr=False)]


_ADDRESSES: TypeAdapter[tuple[Address, ...]] = TypeAdapter(
    Annotated[tuple[Address, ...], Field(max_length=MOST_ADDRESSES)]
)


@dataclass(frozen=True)
class Outcome:
    """Says whether the last alert to an address arrived, and when it was tried."""

    arrived: bool
    at: datetime


def can_send() -> bool:
    """Says whether the optional package that sends alerts is installed."""
    return find_spec("apprise") is not None


def parse_addresses(data: bytes) -> tuple[Address, ...]:
    """Reads the file of addresses, or raises an `InputError` that quotes none of it."""
    try:
        return _ADDRESSES.validate_json(data)
    except ValidationError:
        pass  # Its text quotes the file, so it must not even be the next error's context.
    raise InputError(Message("{file} is damaged. Add the alert addresses again.", file=ALERTS_FILE))


def addresses_as_bytes(addresses: Sequence[Address]) -> bytes:
    return _ADDRESSES.dump_json(tuple(addresses), indent=2)


def new_address(url: str) -> Address:
    """Has Apprise check the form of an address, without sending to it. Raises `InputError`."""
    if not can_send():
        raise InputError(NEEDS_EXTRA)
    url = url.strip()
    is_plausible = "://" in url and len(url) <= LONGEST_ADDRESS and url.isprintable()
    if not (service := is_plausible and _ask_apprise({"url": url})):
        raise InputError(
            Message(
                "That is not an address that Apprise knows. Write it as in the examples, or look "
                "your service up in Apprise's manual."
            )
        )
    return Address(key=secrets.token_hex(8), service=service[:100], added=date.today(), url=url)


class AlertSender:
    """Sends to each address on a thread of its own, so that nobody waits for one that hangs."""

    def __init__(self, addresses: Callable[[], Sequence[Address]]) -> None:
        self._addresses = addresses
        self.outcomes: dict[str, Outcome] = {}
        """How the last try went, by the address's key."""
        self._outdated = threading.Event()

    def send(self, alert: Alert) -> None:
        """Starts sending an alert to every address. One that fails is retried until a newer alert comes."""
        self.give_up()
        self._outdated = outdated = threading.Event()
        for address in self._addresses():
            job = (alert, address, outdated)
            threading.Thread(target=self._keep_trying, args=job, name="alert", daemon=True).start()

    def give_up(self) -> None:
        """Stops trying to send the last alert."""
        self._outdated.set()

    def try_once(self, alert: Alert, address: Address) -> bool:
        """Sends an alert and waits, for `LONGEST_SEND_S` at most. Says whether it arrived."""
        arrived = bool(_ask_apprise({"url": address.url, **vars(alert)}))
        self.outcomes[address.key] = Outcome(arrived, datetime.now())
        return arrived

    def _keep_trying(self, alert: Alert, address: Address, outdated: threading.Event) -> None:
        for wait_s in (*RETRIES_AFTER_S, 0):
            is_wanted = address in self._addresses()
            if not is_wanted or self.try_once(alert, address) or outdated.wait(wait_s):
                return


def _ask_apprise(request: Mapping[str, object]) -> str | None:
    """Runs Apprise on a request in its own process, and gives the service's name, or None if it fails."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", str(_PROGRAM)],
            input=json.dumps(request).encode(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A traceback might quote the address.
            timeout=LONGEST_SEND_S,
            check=True,
        )
        return str(json.loads(done.stdout))
    except (OSError, subprocess.SubprocessError, ValueError):
        return None
