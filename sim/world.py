"""Simulates one station: an arm, a board, a camera and the time. Everything follows from a seed."""

import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from sim import boards
from sim.boards import Board, Design
from sim.bodies.so101_arm import PLAY_DEG, So101Arm
from sim.contacts import fence
from sim.contacts.interface import Contacts
from sim.contacts.simple import SimpleContacts
from sim.devices.device import Builder, Machine
from sim.devices.feetech_chain import FeetechChain
from sim.devices.sts3215 import Quirks
from sim.machines import MACHINES
from sim.optics.camera_placement import aimed_at
from sim.optics.view import Picture, View
from sim.robot import MachineRobot, Robot
from sim.scene import Block, Scene
from sim.snapshot import Moment
from sim.so101_robot import So101Robot
from sim.truth_log import Event, Stacks, TruthLog
from sim.wire import Wire

SO101 = "so101"
STEP_S = 0.02
CAMERA_LATENCY_S = 0.1

_REMEMBERED_STEPS = 12
_CLEAR_OF_FENCE_MM = 10.0


@dataclass(frozen=True)
class Setup:
    """Which station this is. Two worlds with one setup have the same hidden errors."""

    seed: int = 0
    design: Design = boards.DESIGNS["kit"]
    pegs: int = 3
    play_deg: float = PLAY_DEG
    quirks: Quirks = field(default_factory=Quirks)
    arm: str = SO101
    builder: Builder | None = None
    """Makes a machine that is not in the table, such as an owner's own."""


class World:
    """One simulated station, which moves only when `advance` is called."""

    arm: So101Arm
    chain: FeetechChain
    """These two are there only if the arm is the SO-101."""
    machine: Machine
    """And this only if it is not."""

    def __init__(
        self,
        setup: Setup,
        record: Callable[[Event], None] = lambda event: None,
        day: int = 0,
        physics: bool = False,
        builder: Builder | None = None,
    ) -> None:
        """Builds the station. On another `day` it is the same station, and all its noise is new.

        A `builder` makes the machine, in place of the one that the setup names.

        A `builder` makes the machine, in place of the one that the setup names.
        """
        self.setup = setup
        self.time_s = 0.0
        self._day = day
        self._steps = 0
        self.board = boards.set_up(setup.design, setup.pegs, self._built("board"))
        self.view = aimed_at(setup.design, setup.pegs, self._built("camera"))
        self.board_as_clamped, self.view_as_set_up = self.board, self.view
        builder = (
            builder or setup.builder or (None if setup.arm == SO101 else MACHINES[setup.arm].build)
        )
        self.robot: Robot = self._machine_robot(builder) if builder else self._so101_robot(physics)
        self.contacts = self.robot.contacts
        self.wire = Wire(self.robot.emulator, self.noise("wire"))
        self.truth_log = TruthLog(self.board, self.contacts, record)
        self.gauge_diameter_mm = 0.0
        self._placing_rng = self.noise("placing")
        self.brightness = 1.0
        self.visitor: tuple[Block, ...] = ()
        self.door_open = False
        self.troubles: Counter[str] = Counter()
        """How many of each fault that lasts a while are going on."""
        self._album: dict[int, Moment] = {}
        self._tasks: list[Iterator[None]] = []
        self._moments: deque[Moment] = deque(maxlen=_REMEMBERED_STEPS)
        self._remember()

    def noise(self, source: str) -> np.random.Generator:
        """Gives a source of noise a random stream of its own, so that one never shifts another."""
        return np.random.default_rng([self.setup.seed, self._day + 1, *source.encode()])

    def begin(self, task: Iterator[None]) -> None:
        """Starts a task that goes on by itself, such as a fault. The task yields to let a step pass."""
        self._tasks.append(task)

    def cancel(self, task: Iterator[None] | None) -> None:
        self._tasks = [running for running in self._tasks if running is not task]

    def pause(self, duration_s: float) -> Iterator[None]:
        """Lets that much time pass in a task that does `yield from` it."""
        end_s = self.time_s + duration_s
        while self.time_s < end_s:
            yield

    def advance(self, duration_s: float) -> None:
        end_s = self.time_s + duration_s
        while (self._steps + 1) * STEP_S <= end_s:
            self._steps += 1
            self.time_s = self._steps * STEP_S
            self._step()
        self.time_s = end_s

    def note(self, event: str, **details: object) -> None:
        """Records an event in the truth log, at the present time."""
        self.truth_log.note(self.time_s, event, **details)

    def arrange(self, stacks: Stacks) -> None:
        """Leaves exactly these disks, each as a person would, unless it is in place already."""
        present = self.truth_log.stacks()
        kept = {
            disk
            for now, wanted in zip(present, stacks, strict=True)
            for level, disk in enumerate(now)
            if now[: level + 1] == wanted[: level + 1]
        }
        for disk in set(self.contacts.poses) - kept:
            self.contacts.remove(disk)
        if self.truth_log.carried not in self.contacts.poses:
            self.truth_log.carried = None  # Wherever it goes now, the arm did not put it there.
        for peg, stack in enumerate(stacks):
            for level, disk in enumerate(stack):
                if disk not in kept:
                    self._put_by_hand(disk, peg, stack[:level])
        self._remember()

    def move_top_disk(self, source: int, target: int) -> bool:
        """Moves a top disk as a visitor would, legally or not.

        It gives False if there is no disk, or the arm is in the way.
        """
        stacks = self.truth_log.stacks()
        if source == target or not stacks[source] or self.peg_at_work() in (source, target):
            return False
        self._put_by_hand(stacks[source][-1], target, stacks[target])
        self.truth_log.excuses.board_changed("visitor", self.time_s)
        return True

    def move_board(self, board: Board) -> None:
        """Moves the board, with the disks that lie on it."""
        self.board = board
        self.contacts.move_board(board)
        self.truth_log.move_board(board)

    def move_camera(self, view: View) -> None:
        self.view = view

    def set_plugged(self, plugged: bool) -> None:
        """Plugs in the arm's USB cable, or pulls it out."""
        self.wire.set_plugged(plugged)
        self.robot.set_usb(plugged, self.time_s)
        if isinstance(self.robot, MachineRobot):  # Its board may be fed by the cable.
            self.truth_log.excuses.power_changed(plugged, self.time_s)

    def set_supply(self, on: bool) -> None:
        """Switches the motors' supply."""
        self.robot.set_supply(on, self.time_s)
        self.truth_log.excuses.power_changed(on, self.time_s)

    def set_door(self, is_open: bool) -> None:
        self.door_open = is_open
        self.note("person", did="opened the door" if is_open else "shut the door")

    def peg_at_work(self) -> int | None:
        """Gives the peg that the tool is down at, or is about to bring a disk down on, if any."""
        if (held := self.contacts.held) is not None:
            peg, off_axis_mm = self.board.nearest_peg(self.contacts.poses[held][:3, 3])
            return peg if off_axis_mm < self.board.diameter_mm(held) / 2 else None
        points_mm = self.robot.hand_points_mm()
        low_mm = points_mm[points_mm[:, 2] < self.board.tip_mm]
        if not len(low_mm):
            return None
        peg, off_axis_mm = self.board.nearest_peg(low_mm.mean(axis=0))
        return peg if off_axis_mm < self.board.design.disk_diameters_mm[-1] else None

    def is_clear(self) -> bool:
        """Says whether the tool is empty, and at work on no peg."""
        return self.truth_log.carried is None and self.peg_at_work() is None

    def moment(self, time_s: float) -> Moment:
        """Gives the world as it stood at that time, or at the earliest that is still remembered."""
        earlier = (moment for moment in reversed(self._moments) if moment.time_s <= time_s)
        return next(earlier, self._moments[0])

    def scene(self, time_s: float) -> Scene:
        return self.moment(time_s).scene()

    @property
    def now(self) -> Moment:
        """The latest moment. Any thread may read it."""
        return self._moments[-1]

    def scene_now(self) -> Scene:
        return self.now.scene()

    def file_picture(self, picture: Picture, moment: Moment) -> None:
        """Remembers which moment a picture shows, for as long as the picture exists."""
        self._album[id(picture)] = moment
        weakref.finalize(picture, self._album.pop, id(picture))

    def truth_of(self, picture: Picture) -> Moment:
        """Gives the moment that a picture shows, to judge a reading by.

        The picture must be the very array that the camera handed over.
        """
        return self._album[id(picture)]

    def _put_by_hand(self, disk: int, peg: int, beneath: tuple[int, ...]) -> None:
        poses = [self.contacts.poses[each] for each in beneath]
        self.contacts.put(disk, self.board.by_hand(peg, poses, self._placing_rng))

    def _step(self) -> None:
        strikes = self.robot.step(self.time_s, STEP_S)
        self.wire.listen(self.time_s)
        if self.truth_log.excuses.pending and not strikes and self._has_come_clear():
            self.truth_log.excuses.tool_is_clear(self.time_s)
        self.truth_log.watch(self.time_s, STEP_S, strikes)
        for task in self._tasks.copy():
            try:
                next(task)
            except StopIteration:
                self.cancel(task)
        self._remember()

    def _has_come_clear(self) -> bool:
        """Says whether the tool has left the pegs, and the fence on which it may have fallen."""
        return (
            self.is_clear()
            and fence.depth_mm(self.board, self.robot.hand_points_mm()) < -_CLEAR_OF_FENCE_MM
        )

    def _remember(self) -> None:
        moment = Moment(
            self.time_s,
            self.robot.figure(),
            self.robot.hand,
            self.contacts.poses,
            self.board,
            None if self.view is self.view_as_set_up else self.view,
            self.gauge_diameter_mm,
            self.brightness,
            self.visitor,
        )
        if self._moments and self._moments[-1].time_s == self.time_s:
            self._moments[-1] = moment
        else:
            self._moments.append(moment)

    def _machine_robot(self, builder: Builder) -> MachineRobot:
        self.machine = builder(self._built("arm"), self.noise("arm"))
        return MachineRobot(self.machine, self.board, self.noise("contacts"))

    def _so101_robot(self, physics: bool) -> So101Robot:
        setup = self.setup
        self.arm = So101Arm(self._built("arm"), self.noise("arm"), setup.quirks, setup.play_deg)
        self.chain = FeetechChain(self.arm.servos, setup.quirks, self.noise("bus"))
        return So101Robot(self.arm, self.chain, self._contact_model(physics))

    def _contact_model(self, physics: bool) -> Contacts:
        if not physics:
            return SimpleContacts(self.board, self.arm.body, self.noise("contacts"))
        from sim.contacts.physics import PhysicsContacts  # MuJoCo is an optional extra.

        return PhysicsContacts(self.board, self.arm.body)

    def _built(self, part: str) -> np.random.Generator:
        return np.random.default_rng([self.setup.seed, 0, *part.encode()])
