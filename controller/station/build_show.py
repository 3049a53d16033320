"""Readies a station for play. Everything is checked here, before anything moves."""

from collections.abc import Callable
from datetime import datetime
from functools import cache, partial

from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.rig.file import RigFile
from calibration.rig.opening_hours import parse_hours
from calibration.rig.schema import required
from controller.control.board_reader import BoardReader
from controller.control.carry_check import CarryCheck
from controller.control.cartesian_mover import CartesianMover
from controller.control.interlock import CameraLostError
from controller.control.joint_mover import JointMover
from controller.control.latch import Latch
from controller.control.loop import ControlLoop
from controller.control.mover import Mover
from controller.control.stack_locator import aim_by_camera
from controller.errors import DeviceError, InputError
from controller.motion.pace import Pace
from controller.puzzle import peg_name
from controller.show.command_queue import CommandQueue
from controller.show.commands import disk_trouble
from controller.show.events import Event, EventName, Listener
from controller.show.exhibit import Exhibit, rules_offered
from controller.show.game import Programme, Show
from controller.show.publisher import Publisher
from controller.show.realigning import Realigner
from controller.show.session import Equipment, Session
from controller.show.status import Status
from controller.station.arm_families import check_rig, connect_mover
from controller.station.port_lock import ArmInUseError
from controller.station.station import Station
from controller.vision.board import Board
from controller.vision.bump_detection import BumpDetector
from controller.vision.camera import Camera
from controller.vision.capture.pictures import read_picture
from controller.vision.teach.learn_board import learn_board
from controller.vision.teach.stored import keep_taught_picture


def ready_show(station: Station, programme: Programme, pace: Pace, listener: Listener) -> Show:
    """Checks the rig and the stop, connects the devices, and builds a show that plays a programme."""
    pegs = len(check_rig(station.rig_file.rig).pegs)
    if programme.goal_peg >= pegs:
        raise InputError(f"This board has no peg past {peg_name(pegs - 1)}. Choose another --to.")
    station.interlock.check_stop()
    assembly = _Assembly(station, pace, listener)
    if error := station.stop.latch.write_error():
        risk = Message("A stop would hold only until this program ends.")
        assembly.publisher.tell(EventName.WARNING, sentences(disk_trouble(error), risk))
    return Show(assembly.session(), programme)


def ready_exhibit(
    station: Station,
    pace: Pace,
    listener: Listener,
    pause_latch: Latch | None = None,
    *,
    waits_for_visitor: Callable[[], bool] = lambda: False,
    is_opened_by_staff: Callable[[], bool] = lambda: False,
) -> Exhibit:
    """Builds the exhibit, which opens the devices itself and keeps trying until they answer."""
    rig, is_simulated = station.rig_file.rig, station.stand_ins is not None
    pegs = len(check_rig(rig).pegs)
    assembly = _Assembly(station, pace, listener, pause_latch)
    assembly.publisher.update(
        hands_on_allowed=rig.exhibit.hands_on or is_simulated,
        pegs=pegs,
        rules_offered=rules_offered(assembly.board.disks, pegs),
    )
    hours = parse_hours(rig.exhibit.opening_hours) if rig.exhibit.opening_hours else None
    return Exhibit(
        assembly.session,
        assembly.board,
        station.clock,
        station.stop,
        assembly.commands,
        assembly.publisher,
        is_open=lambda: hours is None or hours.is_open(datetime.now()) or is_opened_by_staff(),
        waits_for_visitor=waits_for_visitor,
        resumes_unasked=is_simulated,
    )


class _Assembly:
    """Builds the parts that a show and an exhibit share, and opens each device once."""

    def __init__(
        self, station: Station, pace: Pace, listener: Listener, pause_latch: Latch | None = None
    ) -> None:
        def tell(event: Event) -> None:
            listener(station.stand_ins.hear(event) if station.stand_ins else event)

        self._station = station
        self.board = learned_board(station.rig_file)
        resumes_by_itself = station.rig_file.rig.exhibit.resumes_by_itself
        self.publisher = Publisher(tell, Status(pace=pace, resumes_by_itself=resumes_by_itself))
        self.commands = CommandQueue(self.publisher, station.clock, station.stop, pause_latch)
        # Opening a port resets some arms, so a device that has answered is not opened again.
        self._arm = cache(lambda: self._connect_arm(pace))
        self._was_in_use = False
        self._camera = cache(self._connect_camera)

    def session(self) -> Session:
        """Opens the devices. It may be called again after a `DeviceError` or `LinkError`."""
        station, rig = self._station, self._station.rig_file.rig
        (loop, mover), camera = self._arm(), self._camera()
        bump_detector = taught_bump_detector(station.rig_file, mover.feet_mm)
        path = station.rig_file.path  # A simulated rig is never saved.
        reader = BoardReader(
            loop,
            camera,
            self.board,
            station.camera_latency_s,
            station.worker,
            bump_detector,
            keep_picture=partial(keep_taught_picture, path) if path.exists() else None,
        )
        aim_by_camera(mover, reader, required(rig.puzzle, "puzzle"))
        if isinstance(mover, CartesianMover):
            mover.seated_disks = CarryCheck(mover, reader).seated_disks
        realigner = None
        if bump_detector.markers_px and isinstance(mover, JointMover):
            realigner = Realigner(mover, reader, rig)
        equipment = Equipment(
            mover,
            reader,
            realigner,
            somebody_confirms=station.stand_ins.confirms if station.stand_ins else lambda: False,
        )
        return Session(equipment, self.commands, self.publisher)

    def _connect_arm(self, pace: Pace) -> tuple[ControlLoop, Mover]:
        try:
            loop, mover = connect_mover(self._station, pace)
        except ArmInUseError:
            self._was_in_use = True
            raise
        if self._was_in_use:  # That program may have kept its stop and its pause somewhere else.
            self.commands.pause(
                Message("Another program had the arm until now, so the show starts paused.")
            )
        loop.take_over()
        return loop, mover

    def _connect_camera(self) -> Camera:
        try:
            return self._station.connect_camera()
        except DeviceError as error:
            raise CameraLostError(str(error)) from error


def taught_bump_detector(rig_file: RigFile, feet_mm: list[Vector]) -> BumpDetector:
    """Builds the detector that compares frames with the rig's first taught picture."""
    vision, puzzle = (
        required(rig_file.rig.vision, "vision"),
        required(rig_file.rig.puzzle, "puzzle"),
    )
    picture = read_picture(rig_file.picture_path(vision.pictures[0].file))
    return BumpDetector(picture, vision.pegs_px, feet_mm, puzzle.clearance_mm)


def learned_board(rig_file: RigFile) -> Board:
    """Learns the board from the pictures and clicks that the rig stores."""
    vision = required(rig_file.rig.vision, "vision")
    try:
        pictures = [
            (read_picture(rig_file.picture_path(picture.file)), tuple(map(tuple, picture.state)))
            for picture in vision.pictures
        ]
    except InputError as error:
        error.add_note(
            Message("The rig file needs that picture. Put it back, or teach the camera again.")
        )
        raise
    return learn_board(pictures, [(a, b, c, d) for a, b, c, d in vision.pegs_px])
