"""Hands the page's commands to the simulated world, on the thread that steps it."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from controller.errors import InputError
from controller.puzzle import peg_name
from controller.simulation.scenario import check_fault_name
from controller.vision.reading import Image
from sim.faults.schedule import faults_on, strike_now
from sim.optics.studio.framing import VIEWPOINTS
from sim.optics.studio.picture import Studio
from sim.people.attendant import Attendant
from sim.truth_log import Stacks
from sim.world import World

_MOST_WAITING = 32


class WorldControls:
    """Implements `SimControls` on a simulated world."""

    def __init__(self, world: World, attendant: Attendant) -> None:
        self._world = world
        self._attendant = attendant
        self._rng = world.noise("controls")
        self._deeds: deque[Callable[[], None]] = deque(maxlen=_MOST_WAITING)
        self._pending_faults: set[str] = set()
        self._drawing = threading.Lock()
        self._at_rest = world.now
        self._studios: dict[str | None, Studio] = {}
        world.begin(self._do_deeds())

    @property
    def faults(self) -> Sequence[str]:
        return faults_on(self._world.setup.design)

    @property
    def stacks(self) -> Stacks:
        return self._world.now.state

    @property
    def viewpoints(self) -> Sequence[str]:
        return tuple(VIEWPOINTS)

    @property
    def camera_box(self) -> tuple[float, float, float, float]:
        with self._drawing:
            return self._studio(None).camera_box

    def strike(self, fault: str) -> None:
        check_fault_name(fault, self._world.setup.design)
        self._deeds.append(lambda: self._world.begin(self._strike_once(fault)))

    def move_disk(self, source: int, target: int, *, keeps_order: bool = False) -> None:
        world, pegs = self._world, range(self._world.setup.pegs)
        if source not in pegs or target not in pegs:
            raise InputError(f"There is no such peg. Choose from A to {peg_name(pegs[-1])}.")

        def move() -> None:
            lifted, onto = self.stacks[source][-1:], self.stacks[target][-1:]
            if keeps_order and onto and lifted > onto:
                return
            if world.move_top_disk(source, target):
                world.note("person", did=f"moved a disk to peg {peg_name(target)}")

        self._deeds.append(move)

    def put_right(self) -> None:
        self._deeds.append(lambda: self._world.begin(self._attendant.clear_the_way()))

    def set_door(self, is_open: bool) -> None:
        self._deeds.append(lambda: self._world.set_door(is_open))

    def picture(self, viewpoint: str | None = None) -> Image:
        with self._drawing:
            return self._studio(viewpoint).picture(self._world.scene_now())

    def _studio(self, viewpoint: str | None) -> Studio:
        if viewpoint not in self._studios:
            camera = self._world.view_as_set_up
            self._studios[viewpoint] = Studio(camera, self._at_rest.scene(), viewpoint)
        return self._studios[viewpoint]

    def _strike_once(self, fault: str) -> Iterator[None]:
        """Causes a fault unless it is pending already, so that repeated presses do not pile up."""
        if fault not in self._pending_faults:
            self._pending_faults.add(fault)
            yield from strike_now(self._world, fault, self._rng.spawn(1)[0])
            self._pending_faults.remove(fault)

    def _do_deeds(self) -> Iterator[None]:
        while True:
            while self._deeds:
                self._deeds.popleft()()
            yield
