"""The links of a machine other than the SO-101 collide, and not only its tool."""

import numpy as np
import pytest

from sim import boards
from sim.contacts.disk import Disk
from sim.contacts.machine_links import struck_by_links
from sim.machines import MACHINES
from sim.scene import Block
from sim.transforms import placed
from sim.world import Setup, World

BOARD = boards.set_up(boards.DESIGNS["kit"], 3, np.random.default_rng(0))
X_MM, Y_MM = BOARD.axes_mm[1]


@pytest.mark.parametrize(
    ("centre_mm", "struck"),
    [
        ((X_MM, Y_MM, 66), {"the arm struck peg B"}),
        ((X_MM, Y_MM, 72), set()),
        ((X_MM + 45, Y_MM, 22), {"the arm struck disk 1"}),
        ((X_MM - 30, Y_MM, 11), {"the arm struck the board"}),
        ((X_MM + 200, Y_MM, 7), {"the arm struck the table"}),
    ],
)
@pytest.mark.parametrize("is_round", [False, True])
def test_a_link_strikes_whatever_it_overlaps(centre_mm, struck, is_round):
    link = Block(placed(centre_mm, 0, np.pi / 2), (20, 20, 30), (0, 0, 0), is_round=is_round)
    disk = Disk(1, 30, 10, placed((X_MM + 45, Y_MM, 9)), None)
    assert struck_by_links([link], np.array([False]), BOARD, [disk]) == struck


@pytest.mark.parametrize("arm", MACHINES)
def test_every_machines_links_are_judged_and_its_feet_may_stand_on_the_table(arm, mocker):
    events = []
    world = World(Setup(0, MACHINES[arm].board, arm=arm), events.append)
    world.arrange(((1,), (), ()))
    blocks = list(world.machine.blocks(world.machine.stance))
    highest = np.argmax([block.pose[2, 3] for block in blocks])
    tip_mm = (*world.board.axes_mm[2], world.board.tip_mm)
    blocks[highest] = Block(placed(tip_mm), (9, 9, 9), (0, 0, 0))
    mocker.patch.object(world.machine, "blocks", return_value=blocks)
    world.advance(0.1)
    assert [event["what"] for event in events] == ["the arm struck peg C"]
