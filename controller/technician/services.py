"""Keeps the technician's settings, alerts and restores working beside one show."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from calibration.messages import Message
from controller.errors import InputError
from controller.show.status import Status
from controller.show.trouble import trouble_of
from controller.technician.alerts.delivery import AlertSender
from controller.technician.alerts.outages import Alert, OutageWatch
from controller.technician.backup.archive import JOURNAL, Places
from controller.technician.backup.restoring import Restored, restore, show_lock
from controller.technician.backup.unpacking import Unpacked
from controller.technician.control_thread_jobs import ControlThreadJobs
from controller.technician.installation import Installation
from controller.technician.repeating import repeating
from controller.translation import template_in, translated

_PERIOD_S = 1.0


class Show(Protocol):
    """Says what the services need of the show that they run beside."""

    @property
    def status(self) -> Status: ...

    @property
    def is_open(self) -> bool:
        """Says whether the opening hours, or staff, have the exhibit open."""

    @property
    def is_being_set_up(self) -> bool: ...

    def forget_choices(self) -> None:
        """Lets the rig file decide the operator's settings again."""


class Services:
    """Watches a show and its data folder, sends the alerts, and restores backups."""

    def __init__(
        self, show: Show, folder: Path | None, rig: Path | None, journal: Path | None
    ) -> None:
        """Reads the technician's files from `folder`, or keeps nothing if that is None.

        A simulation has no `rig`.
        """
        if folder is None:
            self._scratch = tempfile.TemporaryDirectory(prefix="hanoi-", ignore_cleanup_errors=True)
            folder = Path(self._scratch.name)
        self.show = show
        self.places = Places(folder, rig, journal or folder / JOURNAL)
        self.installation = Installation(folder)
        self.alert_sender = AlertSender(lambda: self.installation.addresses)
        self.jobs = ControlThreadJobs()
        self._outages = OutageWatch()
        self._watched_s = time.monotonic()
        self._lock = show_lock(folder)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keeps up with the files and watches for trouble, on a thread of its own."""
        self._claim_folder()
        try:
            with repeating(self._keep_watch, _PERIOD_S):
                yield
        finally:
            self.alert_sender.give_up()
            self.installation.refresh()
            self._lock.release()

    def watch(self, elapsed_s: float) -> None:
        """Sends any alert that is due. Trouble out of hours, or in a set-up, is held back till after it."""
        show, installation = self.show, self.installation
        if show.is_open and not show.is_being_set_up:
            longest_down_s = 60 * installation.settings.alert_after_minutes
            if alert := self._outages.advance(trouble_of(show.status), elapsed_s, longest_down_s):
                self.alert_sender.send(self._addressed(alert))

    def send_test(self, key: str) -> None:
        """Sends a test to one address, and waits for the outcome."""
        alert = Alert(
            Message("A test"), Message("Alerts from this exhibit reach you."), is_trouble=False
        )
        for address in self.installation.addresses:
            if address.key == key:
                self.alert_sender.try_once(self._addressed(alert), address)

    def restore(self, unpacked: Unpacked) -> Restored:
        """Ends the show, restores the backup, and lets the show begin again, paused."""
        if self.show.is_being_set_up:
            raise InputError(Message("Finish or leave the set-up first."))
        if not self._lock.is_locked:
            raise InputError(
                Message("Another show is using this data folder. End it, and try again.")
            )

        def job() -> Restored:
            self.places.pause_latch.set()
            restored = restore(unpacked, self.places)
            self.show.forget_choices()
            self.installation.refresh()
            return restored

        return self.jobs.ask(job)

    def _addressed(self, alert: Alert) -> Alert:
        settings = self.installation.settings
        language = settings.alert_language
        name = settings.title or template_in(language, "Tower of Hanoi", "shell")
        if self.places.rig is None:
            name = Message("{exhibit} (simulated)", exhibit=name)
        title = Message("{exhibit}: {headline}", exhibit=name, headline=alert.title)
        return Alert(
            translated(title, language), translated(alert.body, language), alert.is_trouble
        )

    def _claim_folder(self) -> None:
        """Takes the data folder's lock if it is free. The show runs without it, but cannot restore."""
        with suppress(OSError):
            if not self._lock.is_locked:
                self._lock.acquire()

    def _keep_watch(self) -> None:
        then_s, self._watched_s = self._watched_s, time.monotonic()
        self.watch(self._watched_s - then_s)
        self._claim_folder()
        self.installation.refresh()
