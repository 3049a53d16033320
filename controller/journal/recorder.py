"""Writes the show's events to the journal.

The control thread only adds to a bounded backlog. A thread of our own does everything that can be
slow or fail, and whatever goes wrong there costs records, never the show.
"""

import json
import sqlite3
import threading
import time
import zlib
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from calibration.messages import Message, sentences
from calibration.rig.file import RigFile
from controller.errors import InputError
from controller.journal.cropping import as_png
from controller.journal.rig_copy import RigCopy
from controller.journal.schema import FAULTS, TRANSLATIONS, is_damage, is_surprise
from controller.journal.store import Row, Session, Store
from controller.journal.traffic import Traffic, Transfer, as_text
from controller.show.events import Event, Listener
from controller.translation import in_every_language
from controller.version import software
from firmware_protocol.clock import Clock

MOST_WAITING_EVENTS = 5000
MOST_WAITING_EVIDENCE = 8
"""Events that hold a frame or a serial log. Later ones are kept without."""

_WRITE_EVERY_S = 1.0
_HEARTBEAT_S = 30.0
_RETRY_AFTER_S = 15.0
_BATCH_EVENTS = 250
_LONGEST_WAIT_S = 10.0
_MOST_SET_ASIDE = 3
"""In one run. A dying disk would otherwise be filled with damaged journals."""


@dataclass(frozen=True)
class _Pending:
    event: Event
    rig_file: RigFile
    at: float
    t_s: float
    transfers: deque[Transfer] | None

    @property
    def has_evidence(self) -> bool:
        return self.event.frame is not None or self.transfers is not None


class Journal:
    """Records each event that it is called with, and passes it on to `listener`."""

    def __init__(
        self,
        path: Path,
        clock: Clock,
        rig_file: Callable[[], RigFile],
        listener: Listener,
        *,
        simulated_from: float | None = None,
        traffic: Traffic | None = None,
    ) -> None:
        """Starts the writer. A simulation's events are dated by its clock, from `simulated_from`."""
        self.path = path
        self.trouble: str | None = None
        """Why nothing is being written, if that is so."""
        self._clock, self._zero_s, self._simulated_from = clock, clock.now_s(), simulated_from
        self.traffic = traffic or Traffic(self._t_s)
        self._rig_file, self._listener = rig_file, listener
        self._store = Store(path, rig_file().rig.exhibit.journal_mb * 1_000_000)
        arm, at = rig_file().rig.arm, self._at()
        self._session = Session(
            id=time.time_ns() // 1000,
            started_at=at,
            last_at=at,
            last_t_s=0.0,
            closed=False,
            simulated=simulated_from is not None,
            arm=arm.model if arm else "",
            software=software(),
        )
        self._rig_copy: RigCopy | None = None
        self._waiting: deque[_Pending] = deque()
        self._warnings: deque[str] = deque(maxlen=4)
        self._flushes: deque[threading.Event] = deque()
        # Each count has one writer, so neither needs a lock.
        self._evidence_in = self._evidence_out = self._lost = self._lost_told = 0
        self._set_aside = 0
        self._closing = False
        self._wake = threading.Event()
        self._writer = threading.Thread(target=self._keep_writing, name="journal", daemon=True)
        self._writer.start()

    def __call__(self, event: Event) -> None:
        self._pass_on_warnings()
        self._record(event, with_traffic=event.name in FAULTS and event.name != "resting")
        self._listener(event)

    def flush(self) -> None:
        """Waits for one try at writing every event so far. The control thread must not call it."""
        self._flushes.append(done := threading.Event())
        self._wake.set()
        if self._writer.is_alive():
            done.wait(_LONGEST_WAIT_S)

    def close(self, error: BaseException | None = None) -> None:
        """Records that the program has ended, and any `error` that ended it, and stops the writer."""
        if error is None or isinstance(error, KeyboardInterrupt):
            last = Event("closed", "The program ended.")
        else:
            told = Message("The program ended: {error}", error=error)
            last = Event("closed", told, {"error": type(error).__name__})
        self._record(last, with_traffic=True)
        self._closing = True
        self._wake.set()
        self._writer.join(_LONGEST_WAIT_S)

    def _pass_on_warnings(self) -> None:
        """Passes on the writer's warnings, since listeners expect the control thread."""
        while self._warnings:
            self._listener(Event("warning", self._warnings.popleft()))

    def _t_s(self) -> float:
        return self._clock.now_s() - self._zero_s

    def _at(self) -> float:
        return time.time() if self._simulated_from is None else self._simulated_from + self._t_s()

    def _record(self, event: Event, *, with_traffic: bool) -> None:
        if len(self._waiting) >= MOST_WAITING_EVENTS:
            self._lost += 1
            return
        if self._evidence_in - self._evidence_out >= MOST_WAITING_EVIDENCE:
            event, with_traffic = replace(event, frame=None), False
        transfers = (self.traffic.recent() or None) if with_traffic else None
        pending = _Pending(event, self._rig_file(), self._at(), self._t_s(), transfers)
        self._evidence_in += pending.has_evidence
        self._waiting.append(pending)
        if (pending.has_evidence or len(self._waiting) >= _BATCH_EVENTS) and not self.trouble:
            self._wake.set()

    def _keep_writing(self) -> None:
        written_s = -_HEARTBEAT_S
        while True:
            closing = self._closing
            flushes = [self._flushes.popleft() for _ in range(len(self._flushes))]
            if self._waiting or flushes or time.monotonic() - written_s >= _HEARTBEAT_S:
                self._session.closed = closing
                self._try_writing()
                written_s = time.monotonic()
            for flush in flushes:
                flush.set()
            if closing:
                return self._store.close()
            self._wake.wait(_RETRY_AFTER_S if self.trouble else _WRITE_EVERY_S)
            self._wake.clear()

    def _try_writing(self) -> None:
        try:
            try:
                self._write_waiting()
            except sqlite3.Error as error:
                if not is_damage(error) or self._set_aside >= _MOST_SET_ASIDE:
                    raise
                self._set_aside += 1
                told = Message(
                    "The journal was damaged. It is kept as {path}, and a new one has been begun.",
                    path=self._store.set_aside(),
                )
                self._warnings.append(told)
                self._store.append(self._session, [self._note("warning", told)])
                self._write_waiting()
        except Exception as error:
            why = _why(error, self.path)
            if not self.trouble:
                self._warnings.append(sentences(why, Message("The show goes on unrecorded.")))
            self.trouble = why
        else:
            self.trouble = None

    def _write_waiting(self) -> None:
        for _ in range(len(self._waiting) // _BATCH_EVENTS + 1):
            batch = list(islice(self._waiting.copy(), _BATCH_EVENTS))
            rows = [row for pending in batch if (row := self._row(pending))]
            self._session.last_at, self._session.last_t_s = self._at(), self._t_s()
            self._store.append(self._session, rows)
            for pending in batch:
                self._waiting.popleft()
                self._evidence_out += pending.has_evidence
        if lost := self._lost - self._lost_told:
            told = f"{lost:,} events could not be recorded."
            self._store.append(self._session, [self._note("unrecorded", told, events=lost)])
            self._lost_told += lost

    def _note(self, name: str, message: str, **details: int) -> Row:
        rig = self._copy_of(self._rig_file())
        return Row(
            rig, self._at(), self._t_s(), name, rig.redactor.text(message), json.dumps(details)
        )

    def _row(self, pending: _Pending) -> Row | None:
        """Makes an event's row, leaving out whatever cannot be stored so that it holds up nothing."""
        event, rig, row = pending.event, self._copy_of(pending.rig_file), None
        with suppress(Exception):
            details = json.dumps(rig.redactor.data(_details(event)), separators=(",", ":"))
            row = Row(
                rig, pending.at, pending.t_s, event.name, rig.redactor.text(event.message), details
            )
            if pending.transfers:
                log = as_text(pending.transfers, rig.redactor.text)
                row = replace(row, zlib_traffic=zlib.compress(log.encode()))
            if event.frame is not None and rig.crop:
                row = replace(row, png=as_png(rig.crop.applied_to(event.frame)))
        return row

    def _copy_of(self, rig_file: RigFile) -> RigCopy:
        if self._rig_copy is None or self._rig_copy.rig_file is not rig_file:
            self._rig_copy = RigCopy(rig_file)
        return self._rig_copy


def _details(event: Event) -> Mapping[str, object]:
    """Returns an event's details, with the report's wording of its message in each language."""
    said = in_every_language(event.message) if is_surprise(event.name, event.details) else {}
    others = {code: text for code, text in said.items() if text != event.message}
    return {**event.details, TRANSLATIONS: others} if others else event.details


def _why(error: Exception, path: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    cause = error.strerror if isinstance(error, OSError) else error
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
        step = Message("Close the program that has it open.")
    else:
        step = Message("Check the disk's free space, and that you may write there.")
    return sentences(
        Message(
            "The journal {path} cannot be written: {cause}.", path=path, cause=str(cause).lower()
        ),
        step,
    )
