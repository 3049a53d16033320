"""Serves a loopback URL for doing what hands would: guiding the arm, moving disks, judging by eye."""

import json
import threading
from collections.abc import Callable
from functools import cached_property
from http import HTTPStatus
from typing import Any

from sim.boards import letter
from sim.bodies.servo_machine import ServoMachine
from sim.faults.schedule import faults_on, strike_now
from sim.people.attendant import Attendant
from sim.people.calibrator import Calibrator, gauge
from sim.people.so101_assembler import Fitter
from sim.people.so101_calibrator import So101Calibrator, calibrator_for
from sim.robot import MachineRobot
from sim.serving.http import LoopbackServer, QuietHandler
from sim.world import World

_LARGEST_REQUEST_BYTES = 4096


class Hands:
    """Acts as a person at the station. Each public method is a route, and takes the JSON's keys."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._rng = world.noise("hands")

    @cached_property
    def _person(self) -> Calibrator:
        return calibrator_for(self._world)

    @property
    def _guide(self) -> So101Calibrator:
        if not isinstance(self._person, So101Calibrator):
            raise ValueError("only the so101 can be moved by hand; jog this arm instead")
        return self._person

    @cached_property
    def _fitter(self) -> Fitter:
        return Fitter(self._guide.world)

    def state(self) -> object:
        return {"state": self._world.truth_log.stacks()}

    def busy(self) -> object:
        """Says whether what `plug`, `middle`, `sweep`, `turn` or `fold` began is still going on."""
        return {"busy": self._fitter.busy}

    def plug(self, servo: int | None = None) -> None:
        self._free_hands().plug(None if servo is None else _joint(servo))

    def hold(self) -> None:
        """Takes the arm's weight, until `fold` or `take`."""
        self._free_hands().take_hold()

    def middle(self) -> None:
        self._free_hands().hold_middle()

    def sweep(self) -> None:
        self._free_hands().sweep()

    def turn(self, servo: int, by_deg: float) -> None:
        self._free_hands().turn(_joint(servo), _within("by_deg", by_deg, -180, 180))

    def fold(self) -> None:
        self._free_hands().fold()

    def level(self) -> object:
        return dict(zip(("clockwise_deg", "up_deg"), self._fitter.judge_level(), strict=True))

    def arrange(self, state: list[list[int]]) -> object:
        board = self._world.board
        disks = [disk for stack in state for disk in stack]
        known = range(1, len(board.design.disk_diameters_mm) + 1)
        if len(state) != len(board.pegs) or len(set(disks).intersection(known)) < len(disks):
            raise ValueError(
                f"state needs {len(board.pegs)} pegs, and disks 1 to {known[-1]} at most once"
            )
        self._world.arrange(tuple(tuple(map(int, stack)) for stack in state))
        self._world.note("person", did="arranged the disks")
        return self.state()

    def clear(self) -> None:
        """Empties the jaws, lifts a limp arm to its rest, and puts the board right."""
        self._world.begin(Attendant(self._world).clear_the_way())

    def fault(self, name: str) -> None:
        if name not in (faults := faults_on(self._world.setup.design)):
            raise ValueError(f"name must be one of {', '.join(faults)}")
        self._world.begin(strike_now(self._world, name, self._rng.spawn(1)[0]))

    def offer(self, diameter_mm: float, pitch_deg: float | None = None) -> None:
        pitch_deg = None if pitch_deg is None else _within("pitch_deg", pitch_deg, 0, 90)
        self._person.offer(_within("diameter_mm", diameter_mm, 10, 100), pitch_deg)

    def take(self) -> None:
        self._person.let_go_of_arm()
        self._person.take_back()

    def guide(self, peg: str, height_mm: float = 0, side: int = 0) -> None:
        self._guide.guide_to_peg(
            self._peg(peg), self._height(height_mm), int(_within("side", side, -1, 1))
        )

    def rest(self) -> None:
        self._guide.guide_to_rest()

    def judge(self, peg: str, height_mm: float = 0) -> object:
        return {
            "move_mm": self._person.judge(self._peg(peg), _within("height_mm", height_mm, 0, 500))
        }

    def measure(self, servo: str) -> object:
        """Measures a hobby servo's position, as `hanoi calibrate arm` asks a person to."""
        robot = self._world.robot
        if not (isinstance(robot, MachineRobot) and isinstance(robot.machine, ServoMachine)):
            raise ValueError("this arm has no hobby servos")
        if servo not in (servos := robot.machine.servos):
            raise ValueError(f"servo must be one of {', '.join(servos)}")
        return {
            "value": gauge(robot.machine, servo, self._rng),
            "strains": bool(servos[servo].straining),
        }

    def clicks(self) -> object:
        return {"pegs_px": self._person.click_pegs()}

    def _free_hands(self) -> Fitter:
        self._person.let_go_of_arm()
        return self._fitter

    def _peg(self, name: str) -> int:
        names = [letter(peg) for peg in range(len(self._world.board.pegs))]
        if str(name).upper() not in names:
            raise ValueError(f"peg must be one of {', '.join(names)}")
        return names.index(name.upper())

    def _height(self, height_mm: float) -> float:
        return _within("height_mm", height_mm, 0, self._world.board.design.peg_length_mm)


def _joint(servo: int) -> int:
    if servo not in range(1, 7):
        raise ValueError("servo must be from 1, in the base, to 6, at the jaw")
    return int(servo) - 1


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}")
    return value


def control_server(world: World, lock: threading.Lock) -> LoopbackServer:
    """Returns the server of the control URL. It holds `lock` whenever it touches the world."""
    hands = Hands(world)
    routes: dict[str, Callable[..., object]] = {
        f"/{name}": getattr(hands, name) for name in vars(Hands) if not name.startswith("_")
    }

    class Handler(QuietHandler):
        def parse_request(self) -> bool:
            if (parsed := super().parse_request()) and "Origin" in self.headers:
                self._reply(HTTPStatus.FORBIDDEN, {"error": "web pages may not use this URL"})
                return False
            return parsed

        def do_GET(self) -> None:  # noqa: N802
            with lock:
                self._reply(HTTPStatus.OK, {"state": world.truth_log.stacks(), "post": [*routes]})

        def do_POST(self) -> None:  # noqa: N802
            if self.path not in routes:
                self._reply(HTTPStatus.NOT_FOUND, {"error": f"post to one of {', '.join(routes)}"})
            else:
                try:
                    arguments = self._arguments()
                    with lock:
                        result = routes[self.path](**arguments)
                except (ValueError, TypeError, RecursionError) as error:
                    self._reply(HTTPStatus.BAD_REQUEST, {"error": str(error)})
                else:
                    self._reply(HTTPStatus.OK, result or {})

        def _arguments(self) -> Any:
            size = int(self.headers.get("Content-Length", 0))
            _within("the size", size, 0, _LARGEST_REQUEST_BYTES)
            return json.loads(self.rfile.read(size) or "{}")

        def _reply(self, status: HTTPStatus, content: object) -> None:
            body = json.dumps(content).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return LoopbackServer(Handler)
