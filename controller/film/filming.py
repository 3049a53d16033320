"""Films a game.

While the arm plays, pictures are only put aside in a temporary file, which takes little time from
the control loop. They are captioned and encoded once the game is over.
"""

import math
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import cv2
import numpy as np

from calibration.files import write_atomically
from controller.errors import InputError
from controller.film.encoding import FORMATS, FRAMES_PER_S, captioned
from controller.puzzle import peg_name
from controller.puzzle.wording import counted
from controller.show.events import EventName
from controller.show.session import Session
from controller.show.status import Phase, Status
from controller.vision.reading import Image
from controller.web.backend import SimControls

LONGEST_FILM_MIN = 20
_LAST_PICTURE_S = 2
_OLDEST_PICTURE_S = 1.5


def check_film_name(path: Path | None) -> None:
    """Refuses a film that could not be saved, before the game is played."""
    if path is None:
        return
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"--record cannot be {path.name!r}. End the name with .gif or .mp4.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {path}. Give --record a file in a folder of your own.")


@contextmanager
def filming(path: Path, session: Session, simulator: SimControls | None) -> Iterator[None]:
    """Films every tick of the block, and saves what there is however the block ends."""
    loop, (width_px, encode) = session.loop, FORMATS[path.suffix.lower()]

    def picture() -> Image | None:
        if simulator:
            return simulator.picture()
        return session.reader.camera.frame_after(loop.clock.now_s() - _OLDEST_PICTURE_S)

    with tempfile.TemporaryFile() as spool:
        recording = _Recording(
            spool, picture, width_px, lambda why: session.publisher.tell(EventName.WARNING, why)
        )

        def film() -> None:
            recording.take_if_due(loop.clock.now_s(), session.publisher.status)

        session.monitor.each_tick.append(film)
        try:
            yield
        finally:
            session.monitor.each_tick.remove(film)
            if recording.shots:
                print(f"Saving the film as {path}. That can take minutes.", file=sys.stderr)
                write_atomically(path, encode(recording.frames))


@dataclass
class _Recording:
    spool: IO[bytes]
    picture: Callable[[], Image | None]
    width_px: int
    warn: Callable[[str], None]
    shots: list[tuple[int, str]] = field(default_factory=list)
    """The length in the spool, and the caption, of each picture."""
    _size_px: tuple[int, int] | None = None
    _due_s: float = -math.inf

    def take_if_due(self, now_s: float, status: Status) -> None:
        if status.phase is Phase.COUNTDOWN and not status.state:
            return  # The film begins with the game.
        if now_s < self._due_s or (picture := self.picture()) is None:
            return
        self._due_s = max(self._due_s, now_s - 0.5 / FRAMES_PER_S) + 1 / FRAMES_PER_S
        # A film has one size, even if the camera comes back with another. Codecs want it even.
        height_px, width_px = picture.shape[:2]
        scale = min(self.width_px / width_px, 1)
        self._size_px = self._size_px or (int(width_px * scale) & ~1, int(height_px * scale) & ~1)
        small = cv2.resize(picture, self._size_px, interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes()
        try:
            self.shots.append((self.spool.write(jpeg), _caption(status)))
        except OSError as error:
            self._end(f"The film ends here: {error.strerror}.")
        if len(self.shots) == LONGEST_FILM_MIN * 60 * FRAMES_PER_S:
            self._end(f"The film ends here, at its limit of {LONGEST_FILM_MIN} minutes.")

    def _end(self, why: str) -> None:
        self._due_s = math.inf
        self.warn(f"{why} The game goes on.")

    def frames(self) -> Iterator[Image]:
        self.spool.seek(0)
        for number, (length, caption) in enumerate(self.shots, 1):
            picture = cv2.imdecode(np.frombuffer(self.spool.read(length), np.uint8), 1)
            frame = captioned(np.asarray(picture, np.uint8), caption)
            is_last = number == len(self.shots)
            yield from [frame] * (_LAST_PICTURE_S * FRAMES_PER_S if is_last else 1)


def _caption(status: Status) -> str:
    game, move, state = status.game, status.move, status.state
    if status.phase is Phase.NEEDS_HELP:
        return "Waiting for help"
    if status.phase not in (Phase.PLAYING, Phase.STARTING):
        return "Waiting until the arm may move"
    if move:
        journey = f"disk {move.disk} from {peg_name(move.source)} to {peg_name(move.target)}"
        if game.is_restoring:
            return f"Putting back {journey}"
        return f"Move {game.moves + 1} of {game.moves + game.moves_left}: {journey}"
    if not game.moves or game.moves_left or state is None:
        return "Looking at the board"
    is_solved = len(state[game.goal_peg]) == sum(map(len, state))
    return f"{'Solved in' if is_solved else 'Not solved after'} {counted(game.moves, 'move')}"
