"""A calibration's requests as prompts in the terminal, and key presses as the answers."""

import atexit
import tempfile
import zlib
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.control import Control
from rich.segment import ControlType

from calibration.geometry import Vector
from calibration.messages import listed
from calibration.procedures import questions
from calibration.procedures.pose_drawings import drawing_for
from calibration.procedures.questions import Question
from controller.cli.desktop import open_on_desktop
from controller.cli.terminal import keyboard
from controller.control.interlock import Stop
from controller.prompter import Answer

# As seen by somebody who faces the arm across the board.
_DIRECTIONS = {
    keyboard.LEFT: (0, -1, 0),
    keyboard.RIGHT: (0, 1, 0),
    keyboard.UP: (-1, 0, 0),
    keyboard.DOWN: (1, 0, 0),
    "u": (0, 0, 1),
    "d": (0, 0, -1),
}
_USUAL_STEP = 1.0
_LONGEST_LINE = 500
_ARROWS = "← → left and right   ↑ away from you   ↓ towards you   U up   D down\n"
_FINISH = "Backspace undoes   Enter when it is right   Esc stops"
_HOW_TO_ANSWER = {
    "guide": "No key needed: it beeps once the arm has been still a moment. If it does not, "
    "press Enter. Backspace goes back.",
    "choose": "Type a number and press Enter. Enter alone takes the first.",
    "form": "Type each size and press Enter.",
    "write": "Type it and press Enter.",
    "press-stop": "Press Esc.",
    "noticed": "No key needed.",
    "confirm": "Then press Enter. Esc stops.",
}


class TerminalPrompter:
    """Prints a procedure's questions, and turns key presses into their answers."""

    def __init__(self, console: Console, stop: Stop) -> None:
        self._console = console
        self._stop = stop
        self._keys: deque[str] = deque()
        self._request: Question = questions.Say("")
        self._step = _USUAL_STEP
        self._line = ""
        self._texts: dict[str, str] = {}
        self._blank = 0
        """Which blank of a form is being asked for."""
        self._status_shown = False

    def on_key(self, key: str) -> None:
        """Takes a key press, on the keyboard's thread."""
        if key == keyboard.ESCAPE:
            self._stop.press()
        else:
            self._keys.append(key)

    def ask(self, request: Question) -> None:
        if not request.needs_answer:
            self.show(request)
            return
        repeated = request.steps and request == self._request
        self._request, self._line = request, ""
        # An Enter pressed before the question was put must not answer it.
        early = [self._keys.popleft() for _ in range(len(self._keys))]
        if repeated:
            self._keys.extendleft(key for key in reversed(early) if key != keyboard.ENTER)
        else:
            self._console.bell()  # The person's eyes are on the arm.
            self.show(request)
            back = "   ↑ for the question before." if request.may_go_back else ""
            self._print(f"{_how_to_answer(request)}{back}".strip(), "dim")
            self._step = min(self._step, _USUAL_STEP)
        if isinstance(request, questions.Form):
            self._texts = {blank.key: blank.usual for blank in request.blanks}
            self._show_blank(request, 0)
        elif request.steps:
            self._show_step()
        elif not request.needs_hands:
            self._status("> ")

    def show(self, request: Question) -> None:
        """Prints a question or a notice, and waits for no answer."""
        match request:
            case questions.Heading(text, stage, stages):
                self._print("")
                self._console.rule(f"{stage} of {stages}: {text}" if stage else text, align="left")
            case questions.Progress(text):
                self._status(text)
            case questions.Display(text, picture):
                self._print(f"{text}:")
                self._console.print(str(picture))
                if picture.suffix == ".png":  # Of the sheets to print, the person needs only one.
                    open_on_desktop(picture.resolve().as_uri())
            case questions.Say(text, warns):
                self._print(text, "yellow" if warns else None)
            case _:
                self._print(f"\n{request.text}", "bold")
        if self._console.is_terminal and (drawing := drawing_for(request)):
            self._console.print(f"A drawing: {_saved(drawing).as_uri()}", style="dim")
        if isinstance(request, questions.Choose):
            for number, option in enumerate(request.options.values(), 1):
                self._print(f"  {number}  {option}")

    def answer(self) -> Answer | None:
        answer = self._steer() if self._request.steps else None
        while self._keys and answer is None:
            answer = self._take(self._keys.popleft())
        return answer

    def finish(self) -> None:
        """Leaves the cursor on a clean line."""
        self._status("")

    def _take(self, key: str) -> Answer | None:
        request = self._request
        if key == keyboard.UP and isinstance(request, questions.Form) and self._blank:
            return self._show_blank(request, self._blank - 1)
        if key == keyboard.UP and request.may_go_back:
            return Answer(undo=True)
        if isinstance(request, questions.Choose | questions.Write | questions.Form):
            return self._type(key, request)
        if isinstance(request, questions.Guide):
            answers = {keyboard.ENTER: Answer(text="there"), keyboard.BACKSPACE: Answer(undo=True)}
            return answers.get(key)
        return Answer() if key == keyboard.ENTER else None

    def _type(
        self, key: str, request: questions.Choose | questions.Write | questions.Form
    ) -> Answer | None:
        if key == keyboard.BACKSPACE:
            self._line = self._line[:-1]
        elif len(key) == 1 and key.isprintable():
            self._line = (self._line + key)[:_LONGEST_LINE]
        elif key == keyboard.ENTER:
            line, self._line = self._line.strip(), ""
            if isinstance(request, questions.Form):
                return self._fill_in(request, line)
            if isinstance(request, questions.Write):
                self._print(f"> {line or request.usual}")
                return Answer(text=line or request.usual)
            numbered = {str(number): name for number, name in enumerate(request.options, 1)}
            if choice := numbered.get(
                line or "1", line.upper() * (line.upper() in request.options)
            ):
                self._print(f"> {request.options[choice]}")
                return Answer(text=choice)
            self._print(f"Type a number from 1 to {len(numbered)}.", "yellow")
        self._status(f"> {self._line[-(self._console.width - 4) :]}")
        return None

    def _fill_in(self, form: questions.Form, line: str) -> Answer | None:
        blank = form.blanks[self._blank]
        text = line or self._texts[blank.key]
        text = next((key for key in blank.options or () if key.startswith(text.lower())), text)
        self._print(f"> {text}")
        if problem := form.problems({**self._texts, blank.key: text}).get(blank.key):
            self._print(problem, "yellow")
            return self._show_blank(form, self._blank)
        self._texts[blank.key] = text
        if self._blank + 1 < len(form.blanks):
            return self._show_blank(form, self._blank + 1)
        return Answer(texts=self._texts)

    def _show_blank(self, form: questions.Form, index: int) -> Answer | None:
        self._blank, self._line, blank = index, "", form.blanks[index]
        choices = f" ({' or '.join(blank.options)})" if blank.options else ""
        usual = f" Enter alone gives {text}." if (text := self._texts[blank.key]) else ""
        self._print(f"{blank.label}{choices}:{usual}")
        self._status("> ")
        return None

    def _steer(self) -> Answer | None:
        steps = {str(number): step for number, step in enumerate(self._request.steps, 1)}
        move: Vector = np.zeros(3)
        while self._keys and not (move.any() and self._keys[0] == keyboard.BACKSPACE):
            key = self._keys.popleft().lower()
            if key == keyboard.BACKSPACE:
                return self._moving(Answer(undo=True))
            if key == keyboard.ENTER and not move.any():
                self._status("")
                return Answer()
            if key in steps:
                self._step = steps[key]
                self._show_step()
            move += self._step * np.array(self._direction(key))
        # A key that is held down must not drive the disk far before anybody has seen where it is.
        largest = max(steps.values())
        return self._moving(Answer(move.clip(-largest, largest))) if move.any() else None

    def _direction(self, key: str) -> tuple[int, int, int]:
        if isinstance(self._request, questions.Level):
            key = {keyboard.UP: "u", keyboard.DOWN: "d"}.get(key, key)
        return _DIRECTIONS.get(key, (0, 0, 0))

    def _moving(self, answer: Answer) -> Answer:
        self._status("Going back..." if answer.undo else "Moving...")
        return answer

    def _show_step(self) -> None:
        unit = "°" if isinstance(self._request, questions.Level) else " mm"
        self._status(f"Ready. Steps of {self._step:g}{unit}.")

    def _status(self, text: str) -> None:
        """Shows a text on a line that whatever comes next will replace."""
        console = self._console
        if not console.is_terminal:
            return
        if self._status_shown:
            console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
        console.print(text[: console.width - 1], end="")
        self._status_shown = bool(text)

    def _print(self, text: str, style: str | None = None) -> None:
        self._status("")
        self._console.print(text, style=style, soft_wrap=False)


def _saved(drawing: str) -> Path:
    path = _drawings_folder() / f"{zlib.crc32(drawing.encode()):08x}.svg"
    with suppress(OSError):
        path.write_text(drawing, "utf-8")
    return path


@cache
def _drawings_folder() -> Path:
    folder = tempfile.TemporaryDirectory(prefix="hanoi-")
    atexit.register(folder.cleanup)
    return Path(folder.name)


def _how_to_answer(request: Question) -> str:
    if request.steps:
        keys = " ".join(str(number) for number, _ in enumerate(request.steps, 1))
        sizes = f"{keys} steps of {listed(f'{step:g}' for step in request.steps)}"
        if request.kind == "level":
            return f"← → twist   ↑ ↓ tilt   {sizes}°\n{_FINISH}"
        return f"{_ARROWS}{sizes} mm\n{_FINISH}"
    if isinstance(request, questions.Write) and request.usual:
        return f"Enter alone gives {request.usual}."
    return _HOW_TO_ANSWER[request.kind]
