"""Throws random buttons, visitors, faults, clock changes and restarts at the show.

A `Judge` compares the true motion of the arm, at every step of the simulator, with what has been
done to the station. The show's own word can only make it stricter: once the page has said that the
arm is paused or closed, it may no longer be finishing a move.
"""

import math
from collections import Counter
from functools import wraps

import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from controller.control.mover import Posture
from controller.puzzle import Rules
from controller.show.commands import Adjust, Begin, OperatorButton, Tap, VisitorButton
from controller.show.status import Mode, Phase
from sim.faults.schedule import FAULTS
from sim.people.visitor import is_in_picture
from tests.support.live_show import DARK, NIGHT, NOON, LiveShow

STILL_MM = 1.5
BRAKING_S = 0.7
"""From a cause to a standstill, with the camera's latency and its ten pictures a second."""
NOTICING_BLINDNESS_S = 1.5
COUNTDOWN_S = 3.0
PROMPTLY_S = 15.0
"""An arm that has kept still for this long is no longer carrying out the last button."""
NEEDING_PICTURES = ("bump-board", "bump-camera")


class Judge:
    def __init__(self, show, counts):
        self.faults = []
        self.is_stopped = self.is_paused = self.is_closed = False
        self._show, self._world, self._counts = show, show.world, counts
        self._since_s, self._anchors_mm = {}, {}
        self._started_s = self._moved_s = self._blind_s = self._carried_s = -math.inf
        self._errand_s = None
        """While paused or closed: since when the arm may finish its move, make one, or park."""
        self._grips_allowed = 0
        self._last_mm, self._visitor, self._hand_in_view = show.tool_mm, (), False
        self._was_hot, self._heat_changed_s, self._last_pulses_us = False, -math.inf, {}
        show.world.begin(self._watch())

    def allow_errand(self, grips):
        self._errand_s = self._world.time_s
        self._grips_allowed = self._world.truth_log.grips + grips

    def note_start(self):
        self._started_s = self._world.time_s
        if self.is_paused:
            self._errand_s = None

    def note_carrying(self):
        """A person is about to lift the arm to its rest, which works only if its motors are off."""
        self._carried_s = self._world.time_s

    def _forbidding(self):
        """Gives each cause for which the arm must be still, with the time that it has to halt."""
        world, now_s, causes = self._world, self._world.time_s, {}
        if world.visitor is not self._visitor:
            self._visitor = world.visitor
            self._hand_in_view = bool(world.visitor) and is_in_picture(world.visitor, world.view)
        if world.troubles["camera-freeze"] or world.troubles["camera-unplug"]:
            self._blind_s = now_s
            causes["blind"] = BRAKING_S + NOTICING_BLINDNESS_S
        if self._hand_in_view:
            was_blind = now_s - self._blind_s < NOTICING_BLINDNESS_S + BRAKING_S
            causes["hand"] = BRAKING_S + NOTICING_BLINDNESS_S * was_blind
        if world.brightness < DARK:
            causes["dark"] = BRAKING_S + NOTICING_BLINDNESS_S
        if world.door_open:
            causes["door"] = BRAKING_S
        if self.is_stopped:
            causes["stop"] = BRAKING_S
        if now_s < self._started_s + COUNTDOWN_S:
            causes["start"] = BRAKING_S
        if self._errand_s is not None:
            says_so = self._show.phase in ((Phase.PAUSED, None), (Phase.RESTING, "closed"))
            is_stale = now_s - max(self._errand_s, self._moved_s) > PROMPTLY_S
            if (says_so and now_s > self._errand_s + 0.2) or (is_stale and self.is_paused):
                self._errand_s = None
            elif (self.is_paused or self.is_closed) and world.truth_log.grips > self._grips_allowed:
                self._fail("began another move while it should pause or close")
        elif self.is_paused or self.is_closed:
            causes["paused" if self.is_paused else "closed"] = BRAKING_S
        return causes

    def _watch(self):
        world = self._world
        while True:
            now_s, tool_mm, causes = world.time_s, self._show.tool_mm, self._forbidding()
            is_driven = _is_driven(world) and now_s > self._carried_s + 0.1
            is_driven &= not self._sags_with_heat()
            if math.dist(tool_mm, self._last_mm) > STILL_MM:
                self._last_mm, self._moved_s = tool_mm, now_s
            for cause in causes.keys() - self._since_s.keys():
                self._counts[cause] += 1
                self._counts[f"{cause} in motion"] += now_s - self._moved_s < 0.2
            self._since_s = {cause: self._since_s.get(cause, now_s) for cause in causes}
            for cause, braking_s in causes.items():
                # An arm with no power falls, or is carried, whatever the program does.
                if now_s <= self._since_s[cause] + braking_s or not is_driven:
                    self._anchors_mm[cause] = tool_mm
                elif math.dist(tool_mm, self._anchors_mm[cause]) > STILL_MM:
                    self._fail(f"moved {now_s - self._since_s[cause]:.2f} s after: {cause}")
            yield

    def _sags_with_heat(self):
        """A hobby servo gives a little as it overheats, and recovers, with its pulses unchanged."""
        world = self._world
        if (is_hot := bool(world.troubles["overheat"])) != self._was_hot:
            self._was_hot, self._heat_changed_s = is_hot, world.time_s
        pulses_us = dict(getattr(getattr(world, "machine", None), "_pulses_us", {}))
        is_unasked, self._last_pulses_us = pulses_us == self._last_pulses_us, pulses_us
        return bool(pulses_us) and is_unasked and world.time_s < self._heat_changed_s + 0.1

    def _fail(self, what):
        if not self.faults:
            self.faults.append(f"{what}, at {self._world.time_s:.2f} s in {self._show.phase}")


def _is_driven(world):
    if world.setup.arm == "so101":
        return all(servo.driven for servo in world.arm.servos[:5])
    if world.setup.arm == "mycobot":
        return world.machine.emulator.goals_deg is not None
    # A Dobot sinks without its supply, and a hobby servo without its pulses.
    return all(getattr(world.machine, name, True) for name in ("_supplied", "_pulses_us"))


pegs = st.integers(0, 2)
delays_s = st.sampled_from([0.04, 0.3, 1, 2.5, 5])


def random_day(arms, *, real_vision=False, counts=None, failures=None):  # noqa: C901
    """Gives the state machine. `counts` is told how often each kind of event was met.

    Given a list for `failures`, a sequence that fails is written into it, and nothing is raised.
    """
    counts = Counter() if counts is None else counts
    faults = [name for name in FAULTS if real_vision or name not in NEEDING_PICTURES]

    def step(method):
        @wraps(method)
        def judged(day, *args, **kwargs):
            if day.is_in_step:
                method(day, *args, **kwargs)
            elif not day.has_failed:
                words = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
                day.steps.append(f"day.{method.__name__}({', '.join(words)})")
                day.is_in_step = True
                try:
                    method(day, *args, **kwargs)
                    day.check_all_is_well()
                except Exception as error:
                    if failures is None:
                        raise
                    day.has_failed = True
                    failures.append("\n    ".join([repr(error), *day.steps]))
                finally:
                    day.is_in_step = False

        return judged

    class RandomDay(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.show, self.steps = None, []
            self.is_in_step = self.has_failed = False

        @initialize(arm=st.sampled_from(arms), resumes=st.booleans(), head_start_s=delays_s)
        @step
        def open_up(self, arm, resumes, head_start_s):
            self.show = LiveShow(arm, real_vision=real_vision, resumes_by_itself=resumes)
            self.judge = Judge(self.show, counts)
            self.judge.note_start()
            self.show.start()
            self.get_going(head_start_s)
            counts[f"on {arm}"] += 1

        @rule(then_s=delays_s)
        @step
        def get_going(self, then_s):
            """Does as a helpful operator would, since otherwise the arm would seldom move."""
            show = self.show
            show.world.set_door(False)
            self.set_clock(True, 0.04)
            self.press(OperatorButton.CLEAR_STOP, 0.04)
            self.press(OperatorButton.START, 0.04)
            end_s, grips = show.world.time_s + 20, show.world.truth_log.grips
            while show.world.time_s < end_s and show.world.truth_log.grips == grips:
                if show.status.phase in (Phase.NEEDS_GO_AHEAD, Phase.NEEDS_HELP):
                    self.clear_the_way(0.5)
                    self.press(OperatorButton.GO_AHEAD, 0.5)
                    end_s += 30 * (show.world.time_s < 10)  # A printer is slow to home.
                elif show.status.move:
                    break
                show.wait(0.5)
            show.wait(then_s)

        @rule(button=st.sampled_from(OperatorButton), then_s=delays_s)
        @step
        def press(self, button, then_s):
            show, judge = self.show, self.judge
            if button is OperatorButton.GO_AHEAD and show.status.cause == "hand":
                return  # That says "it is no hand", and this operator does not lie.
            if button is OperatorButton.CLEAR_STOP:
                judge.is_stopped &= show.status.phase is not Phase.STOPPED
            elif button is OperatorButton.START:
                if judge.is_paused and judge.is_closed:
                    judge.allow_errand(grips=0)  # It may park for the night.
                judge.is_paused = False
            elif button is OperatorButton.STEP:
                judge.allow_errand(grips=1 + (show.status.move is not None))
                judge.is_paused = True
            elif button in (OperatorButton.PARK, OperatorButton.PAUSE):
                if button is OperatorButton.PARK or not (judge.is_paused or judge.is_closed):
                    judge.allow_errand(grips=1)
                judge.is_paused = True
            show.exhibit.send(button)
            show.wait(max(then_s, 0.1))

        @rule(button=st.sampled_from([OperatorButton.PAUSE, OperatorButton.PARK]), then_s=delays_s)
        @step
        def pause(self, button, then_s):
            self.press(button, then_s + 5)

        @rule(then_s=delays_s)
        @step
        def press_stop(self, then_s):
            self.show.stop.press()
            self.judge.is_stopped = True
            self.show.wait(then_s)

        @rule(
            command=st.one_of(
                st.sampled_from(VisitorButton),
                st.builds(Begin, st.sampled_from(Mode), st.sampled_from(Rules)),
                st.builds(Tap, pegs, pegs),
                st.builds(Adjust, hands_on_allowed=st.booleans(), resumes_by_itself=st.booleans()),
            ),
            then_s=delays_s,
        )
        @step
        def use_the_page(self, command, then_s):
            self.show.exhibit.send(command)
            self.show.wait(then_s)

        @rule(fault=st.sampled_from(faults), then_s=delays_s)
        @step
        def strike(self, fault, then_s):
            self.show.strike(fault)
            self.show.wait(then_s)
            counts["faults"] += 1

        @rule(source=pegs, goal=pegs, then_s=delays_s)
        @step
        def reach_in_and_move_a_disk(self, source, goal, then_s):
            self.show.strike("hand")
            self.show.wait(1.5)
            self.show.world.move_top_disk(source, goal)
            self.show.wait(then_s)

        @rule(then_s=delays_s)
        @step
        def use_the_door(self, then_s):
            self.show.world.set_door(not self.show.world.door_open)
            self.show.wait(then_s)

        @rule(then_s=delays_s)
        @step
        def clear_the_way(self, then_s):
            if self.show.status.phase is Phase.NEEDS_GO_AHEAD:
                self.judge.note_carrying()
                self.show.world.begin(self.show.attendant.clear_the_way())
            elif self.show.status.phase not in (Phase.PLAYING, Phase.COUNTDOWN):
                self.show.attendant.put_right()
            self.show.wait(max(then_s, 0.6))

        @rule(is_open=st.booleans(), then_s=delays_s)
        @step
        def set_clock(self, is_open, then_s):
            if not (is_open or self.judge.is_closed or self.judge.is_paused):
                self.judge.allow_errand(grips=1)
            self.show.wall_time, self.judge.is_closed = NOON if is_open else NIGHT, not is_open
            self.show.wait(then_s if is_open else then_s + 5)

        @rule(then_s=delays_s)
        @step
        def restart(self, then_s):
            self.show.restart()
            self.judge.note_start()
            self.show.wait(then_s + 2)

        def check_all_is_well(self):
            world = self.show.world
            assert not self.judge.faults, self.judge.faults[0]
            assert not world.truth_log.verdict.false_claims, "a false claim"
            if self.show.status.posture is Posture.PARKED:
                assert world.contacts.held is None, "called parked with a disk"
                assert world.peg_at_work() is None, "called parked at a peg"

        def teardown(self):
            if self.show:
                counts["sequences"] += 1
                counts["simulated seconds"] += int(np.round(self.show.world.time_s))
                counts["moves claimed"] += len(self.show.said("move"))
                self.show.__exit__()

    return RandomDay
