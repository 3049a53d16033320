"""The prompter that is the page. The control thread leaves questions here, and finds replies."""

import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import cv2

from calibration.messages import Message, sentences
from calibration.procedures import questions
from calibration.procedures.questions import Question
from controller.errors import InputError
from controller.prompter import Answer
from controller.translation import in_every_language
from controller.vision.reading import Image
from controller.web.setup_questions import Reply, answer_to, checked, described

_NOTICES_KEPT = 8


@dataclass
class _Sheet:
    """All that the page shows, so that a reloaded one picks up where things are."""

    stage: int = 0
    stages: int = 0
    heading: Mapping[str, str] | None = None
    notices: list[dict[str, Any]] = field(default_factory=list)
    """The notices that have come since the last reply."""
    progress: Mapping[str, str] | None = None
    question: dict[str, Any] | None = None
    awaiting: bool = False
    still: dict[str, Any] | None = None
    outcome: Mapping[str, Any] | None = None
    rehearsal: bool = False


class SetupPrompter:
    """Passes the set-up's questions from the control thread to the page, and the replies back."""

    def __init__(self) -> None:
        self.wanted = threading.Event()
        """It is set from when the operator asks for the set-up until it has ended."""
        self.look: Callable[[], Image | None] | None = None
        """Gives the station as it is now, to any thread."""
        self.still_png = b""
        self.sheets: dict[str, bytes] = {}
        """The PDFs that the page has been offered to print, by name."""
        self._lock = threading.RLock()
        self._sheet = _Sheet()
        # A page that outlives a restart must not answer a new question with an old number.
        self._number = secrets.randbelow(10**9)
        self._prompt: Question | None = None
        self._reply: Reply | None = None
        self._leaving = self._closed = False

    # For the page.

    def as_json(self) -> dict[str, Any]:
        with self._lock:
            running = self.wanted.is_set() and self._sheet.outcome is None
            return {**asdict(self._sheet), "running": running, "number": self._number}

    def begin(self) -> None:
        """Asks for a set-up to begin, unless one is under way."""
        with self._lock:
            if not self.wanted.is_set():
                self._sheet, self._leaving = _Sheet(), False
                self.wanted.set()

    def leave(self) -> None:
        """Asks the running set-up to end at its next wait."""
        self._leaving = True

    def close(self) -> None:
        """Ends this set-up and any later one."""
        self._closed = True

    def take(self, reply: Reply) -> bool:
        """Takes a reply, unless its question has been answered or has gone. Says whether it did."""
        with self._lock:
            prompt, sheet = self._prompt, self._sheet
            if prompt is None or not sheet.awaiting or reply.number != self._number:
                return False
            answer_to(prompt, reply)
            if reply.delegate and not sheet.rehearsal:
                raise InputError("Only the simulator has a simulated person.")
            self._reply, sheet.notices, sheet.still = reply, [], None
            # Having said that the arm is there, a guide may still go back.
            sheet.awaiting = isinstance(prompt, questions.Guide) and not (
                reply.undo or reply.delegate
            )
            return True

    def check(self, reply: Reply) -> dict[str, Any]:
        """Checks a form that is being typed. Nothing is answered."""
        prompt = self._prompt
        if isinstance(prompt, questions.Form) and reply.number == self._number:
            return checked(prompt, reply.texts)
        return {"problems": {}, "numbers": {}}

    # For the control thread.

    @property
    def is_abandoned(self) -> bool:
        return self._leaving or self._closed

    def give_reason(self, text: str | None) -> None:
        """Says why the rig will not do, unless a set-up has just ended and said so itself."""
        with self._lock:
            is_news = text is not None and self._sheet.outcome is None
            said = in_every_language(sentences(Message("The station cannot play yet."), text or ""))
            self._sheet.notices = [{"text": said, "warns": True}] if is_news else []

    def open(self, look: Callable[[], Image | None], *, rehearsal: bool) -> None:
        """Connects the page to a set-up that is starting. `look` gives its live picture."""
        with self._lock:
            self.look, self._sheet.rehearsal = look, rehearsal

    def ask(self, request: Question) -> None:
        with self._lock:
            sheet = self._sheet
            match request:
                case questions.Progress(text):
                    sheet.progress = in_every_language(text)
                case questions.Heading(text, stage, stages):
                    sheet.heading = in_every_language(text)
                    sheet.question, sheet.awaiting = None, False
                    if stage:
                        sheet.stage, sheet.stages = stage, stages
                case questions.Display(text, picture) if picture.suffix == ".pdf":
                    self.sheets[picture.name] = picture.read_bytes()
                    self._add_notice(text, warns=False, sheet=picture.name)
                case questions.Display(text, picture):
                    self._show(picture.read_bytes(), text)
                case questions.Say(text, warns):
                    self._add_notice(text, warns=warns)
                case _:
                    self._number += 1
                    self._prompt, self._reply = request, None
                    sheet.question, sheet.awaiting, sheet.progress = described(request), True, None

    def answer(self) -> Answer | None:
        prompt, reply = self._prompt, self.reply()
        return answer_to(prompt, reply) if prompt and reply else None

    def reply(self) -> Reply | None:
        """Gives the page's reply, once."""
        with self._lock:
            reply, self._reply = self._reply, None
            return reply

    def show(self, picture: Image, text: str = "") -> None:
        """Shows a still picture on the page."""
        self._show(cv2.imencode(".png", picture)[1].tobytes(), text)

    def finish(self, outcome: Mapping[str, Any], picture: Image | None = None) -> None:
        """Replaces what the page shows with the set-up's outcome."""
        with self._lock:
            self._sheet = _Sheet(outcome=_translated(outcome), rehearsal=self._sheet.rehearsal)
            self._prompt = self.look = None
            if picture is not None:
                self.show(picture)

    def _add_notice(self, text: str, **facts: object) -> None:
        notice = {"text": in_every_language(text), **facts}
        self._sheet.notices = [*self._sheet.notices, notice][-_NOTICES_KEPT:]

    def _show(self, png: bytes, text: str) -> None:
        with self._lock:
            self.still_png = png
            self._sheet.still = {
                "text": text and in_every_language(text),
                "version": f"{hash(png):x}",
            }


def _translated(outcome: Mapping[str, Any]) -> dict[str, Any]:
    """Gives an outcome with its messages, and each peg's, in every language."""
    texts = {
        key: in_every_language(outcome[key]) for key in ("message", "camera") if outcome.get(key)
    }
    return {**outcome, **texts, "pegs": [_translated(peg) for peg in outcome.get("pegs", ())]}
