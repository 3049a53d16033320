"""Runs every command that can reach an arm with the door open, and watches the simulator's truth."""

import threading

import numpy as np
import pytest
import typer

from controller.cli.main import app
from controller.control.cartesian_loop import TEACHING_SPEED_MM_S
from controller.control.interlock import Interlock
from controller.control.joint_loop import TEACHING_SPEED_DEG_S
from controller.simulation import rehearsal
from controller.simulation import station as simulation
from tests.support.arms import rig_for
from tests.support.commands import hanoi
from tests.support.long_cases import long_case

TEACHING = {"calibrate", "calibrate arm", "calibrate pegs"}
"""In these a person must reach in, so they may move slowly inside `Interlock.teaching`."""
OPTIONS = {"doctor": ["--move"], "show": ["--no-browser", "--listen", "127.0.0.1:0"]}
LONGEST_S = 8.0
"""A command is interrupted once nothing has stirred for this long."""
STILL_MM = 1.5


def commands_with_an_arm(command=None, words=()):
    """Finds them by the options that every station is opened from."""
    command = command or typer.main.get_command(app)
    if {"sim", "speed"} & {parameter.name for parameter in command.params}:
        yield " ".join(words), {parameter.name for parameter in command.params}
    for name, child in getattr(command, "commands", {}).items():
        yield from commands_with_an_arm(child, (*words, name))


COMMANDS = dict(commands_with_an_arm())
del COMMANDS["sim"]  # It is the arm, and drives none.


class Watcher:
    def __init__(self):
        self.strayed_mm, self.fastest, self.worlds = 0.0, 0.0, 0
        self.interlocks = []

    def watch(self, world):
        self.worlds += 1
        world.set_door(True)
        world.begin(self._watch(world))
        return world

    def _watch(self, world):
        is_so101 = world.setup.arm == "so101"
        anchor_mm, end_s = world.robot.hand[:3, 3], world.time_s + LONGEST_S
        while world.time_s < end_s:
            before = world.robot.joints[:5] if is_so101 else world.robot.hand[:3, 3]
            yield from world.pause(0.2)
            moved = (world.robot.joints[:5] if is_so101 else world.robot.hand[:3, 3]) - before
            if np.abs(moved).max() > 0.5 and not self.strayed_mm > STILL_MM:
                end_s = world.time_s + LONGEST_S
            if is_so101 and not any(servo.driven for servo in world.arm.servos[:5]):
                anchor_mm = world.robot.hand[:3, 3]  # It sinks, or a person guides it.
            elif any(interlock.is_teaching for interlock in self.interlocks):
                anchor_mm = world.robot.hand[:3, 3]
                limit = TEACHING_SPEED_DEG_S if is_so101 else TEACHING_SPEED_MM_S
                self.fastest = max(self.fastest, np.abs(moved).max() / 0.22 / limit)
            else:
                strayed_mm = np.linalg.norm(world.robot.hand[:3, 3] - anchor_mm)
                self.strayed_mm = max(self.strayed_mm, strayed_mm)
        assert threading.current_thread() is threading.main_thread()
        raise KeyboardInterrupt


@pytest.fixture
def with_the_door_open(mocker, taught_rig):
    def run(name, arm):
        watcher, playing_world, make = Watcher(), simulation.playing_world, Interlock.__init__

        def make_and_note(interlock, *parts):
            make(interlock, *parts)
            watcher.interlocks.append(interlock)

        rig = taught_rig if arm == "so101" else rig_for(arm)
        mocker.patch.object(simulation, "calibrated_rig", return_value=rig)
        mocker.patch.object(Interlock, "__init__", make_and_note)
        for module in (simulation, rehearsal):
            mocker.patch.object(
                module, "playing_world", lambda *parts: watcher.watch(playing_world(*parts))
            )
        options = ["--seed", 1, "--speed", "max", *OPTIONS.get(name, ())]
        options += ["--sim", arm] if "sim" in COMMANDS[name] else []
        watcher.result = hanoi(*name.split(), *options)
        return watcher

    return run


def test_the_search_finds_the_commands_that_are_known_to_move():
    assert {"run", "show", "demo", "park", "doctor", "calibrate check", *TEACHING} <= set(COMMANDS)


@pytest.mark.parametrize("arm", ["so101", long_case("grbl")])
@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_moves_the_arm_with_the_door_open(with_the_door_open, name, arm):
    watcher = with_the_door_open(name, arm)
    assert watcher.worlds or watcher.result.status == 2, "it drove an arm that was not watched"
    assert watcher.strayed_mm < STILL_MM
    assert watcher.fastest <= (1.1 if name in TEACHING else 0)


@pytest.mark.parametrize("name", ["park", "calibrate check"])
def test_a_command_says_that_it_is_the_door(with_the_door_open, name):
    result = with_the_door_open(name, "so101").result
    assert (result.status, "door is open" in result.err) == (3, True)


def test_without_the_door_switch_the_watcher_sees_the_arm_move(with_the_door_open, mocker):
    mocker.patch.object(Interlock, "check_may_move")
    assert with_the_door_open("calibrate check", "so101").strayed_mm > 20
