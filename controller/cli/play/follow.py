"""`hanoi follow`."""

import json
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.messages import Message
from controller.cli.desktop import open_on_desktop
from controller.cli.puzzle_options import JsonOption, RulesOption, read_puzzle
from controller.cli.station_options import RigOption
from controller.errors import InputError, PersonNeededError
from controller.follow.events import Event
from controller.follow.referee import Referee
from controller.puzzle import Rules, peg_name

if TYPE_CHECKING:
    from calibration.rig.file import RigFile
    from controller.follow.follower import Follower
    from controller.follow.session import Lesson, Session
    from controller.vision.board import Board


def follow(
    video: Annotated[
        Path | None, typer.Argument(metavar="[VIDEO]", help="If absent, the live camera.")
    ] = None,
    rig: RigOption = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE", help="A webcam's number or name, or a URL, in place of the rig's."
        ),
    ] = None,
    goal: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="STATE", help="The goal. If absent, the tower on any other peg."
        ),
    ] = None,
    rules: RulesOption = Rules.CLASSIC,
    hints: Annotated[
        bool, typer.Option("--hints", help="Print the best next move after each one.")
    ] = False,
    hands_only: Annotated[
        bool, typer.Option("--hands-only", help="Report only hands. No board need be taught.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Follow a game that a person plays: count the moves, call illegal ones, and give hints."""
    if video and camera:
        raise InputError("Give a video or --camera, but not both.")
    if hands_only and (goal or hints or rules is not Rules.CLASSIC):
        raise InputError("--hands-only follows no game. Leave out --to, --rules and --hints.")

    from calibration.files import default_rig_path
    from calibration.rig.file import RigFile

    # A rig that does not exist yet is made by teaching on the page, and --hands-only needs none.
    has_page = not (video or hands_only or as_json)
    may_be_new = has_page or (rig is None)
    rig_file = (RigFile.load_or_begin if may_be_new else RigFile.load)(rig or default_rig_path())
    if hands_only and rig is None:
        rig_file = rig_file.changed({"vision": None})
    if not (rig_file.rig.vision or hands_only or (has_page and not _is_an_arms(rig_file))):
        raise InputError(
            "The camera has not been taught this toy. Run `hanoi calibrate vision`, with --image for a "
            "picture from the video. For a live camera, `hanoi follow --rig toy.toml` does it on a page."
        )
    job = _Job(rig_file, goal, rules, hints=hints, hands_only=hands_only, as_json=as_json)
    if video:
        job.follow_video(video)
    else:
        job.follow_camera(camera, has_page=has_page)


def _is_an_arms(rig_file: "RigFile") -> bool:
    """Says whether the rig belongs to an arm, and so must not be taught another toy from this page."""
    return rig_file.rig.pegs is not None


@dataclass
class _Job:
    rig_file: "RigFile"
    goal: str | None
    rules: Rules
    hints: bool
    hands_only: bool
    as_json: bool
    referee: Referee | None = None

    def follow_video(self, path: Path) -> None:
        from controller.follow.follower import Follower
        from controller.follow.sources import VideoFile
        from controller.vision.hand_watch.from_rig import surroundings_of
        from controller.vision.hand_watch.watch import HandWatch

        film, board = VideoFile(path), self._board()
        known = surroundings_of(self.rig_file)
        empty = film.emptiest(known.empty_scenes)
        watch = HandWatch(replace(known, empty_scenes=[empty]))
        watch.sees_intruder(
            empty, -1.0
        )  # Or it would settle on the first frame, however odd that is.
        follower = Follower(watch, board, self._new_referee(board))
        try:
            for frame in film.frames():
                for event in follower.see(frame):
                    self._print(event)
        finally:
            self._print(follower.referee.summary(film.frames_read))
        if follower.reading and follower.referee.seen is None:
            raise PersonNeededError(
                f"No position was read in this video. {follower.reading.message}"
            )

    def follow_camera(self, source: str | None, *, has_page: bool) -> None:
        from calibration.rig.schema import CameraSettings
        from controller.follow.sources import live_frames
        from controller.station.real import overridden
        from controller.vision.capture.sources import open_camera
        from controller.web.follow_page import follow_page
        from controller.web.loopback import served_privately
        from firmware_protocol.clock import WallClock

        self.rig_file, clock = overridden(self.rig_file, None, source), WallClock()
        settings = self.rig_file.rig.camera or CameraSettings(source="0")
        session = self.new_session()
        with ExitStack() as opened:
            camera = open_camera(
                settings.source, clock, width_px=settings.width_px, height_px=settings.height_px
            )
            opened.enter_context(closing(camera))
            opened.callback(lambda: self._print(session.summary()))
            if has_page:
                url = opened.enter_context(served_privately(follow_page(session)))
                print(f"Follow the game at {url} and end with Ctrl-C.", file=sys.stderr, flush=True)
                open_on_desktop(url)
            for frame in live_frames(camera, clock):
                session.see(frame)

    def new_session(self) -> "Session":
        from controller.follow.session import Session

        teach = None if _is_an_arms(self.rig_file) else self._teach
        return Session(self._live_follower(self._board()), self._print, teach)

    def _board(self) -> "Board | None":
        if self.hands_only or self.rig_file.rig.vision is None:
            return None
        from controller.station.build_show import learned_board

        return learned_board(self.rig_file)

    def _new_referee(self, board: "Board | None") -> Referee:
        goal = None
        if self.goal and board:
            pegs = len(board.model.layout.feet)
            goal = read_puzzle("A", self.goal, board.disks, pegs, how_to_give_disks="")[1]
        self.referee = Referee(goal, self.rules)
        return self.referee

    def _live_follower(self, board: "Board | None") -> "Follower":
        from controller.follow.follower import Follower
        from controller.vision.hand_watch.from_rig import surroundings_of
        from controller.vision.hand_watch.watch import HandWatch

        # What a person dismisses here is not saved, since an arm would later trust it.
        return Follower(HandWatch(surroundings_of(self.rig_file)), board, self._new_referee(board))

    def _teach(self, lesson: "Lesson") -> "Follower":
        from controller.setup.pegs import with_taught_vision
        from controller.vision.teach.learn_board import teach_board

        pictures = [(lesson.picture, lesson.state)]
        board = teach_board(pictures, lesson.pegs_px)
        rig_file = with_taught_vision(self.rig_file, pictures, lesson.pegs_px)
        if rig_file.rig.camera is None:
            rig_file = rig_file.changed({"camera": {"source": "0"}})
        rig_file.save()
        self.rig_file = rig_file
        return self._live_follower(board)

    def _print(self, event: Event) -> None:
        if self.as_json:
            print(json.dumps(event.as_json()), flush=True)
        elif self.hands_only:
            frame = event.details.get("frame")
            if event.name != "summary":
                print(
                    event.message if frame is None else f"Frame {frame}: {event.message}",
                    flush=True,
                )
        elif event.name != "hand":
            print(event.message, flush=True)
        is_new_position = event.name in ("start", "move", "jump", "restored", "illegal")
        if self.hints and is_new_position and self.referee and (best := self.referee.hint()):
            disk, source, target = (
                best.move.disk,
                peg_name(best.move.source),
                peg_name(best.move.target),
            )
            message = Message(
                "Hint: move disk {disk} from {source} to {target}.",
                disk=disk,
                source=source,
                target=target,
            )
            details = {"disk": disk, "from": source, "to": target, "remaining": best.remaining}
            self._print(Event("hint", message, details))
