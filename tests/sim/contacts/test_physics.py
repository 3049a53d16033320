"""What only the physics world has to get right. The rules that it shares are in test_rules.py."""

import numpy as np
import pytest

from sim.contacts import landing
from tests.benchmarks import worlds
from tests.sim.contacts.bench import PEG, Bench, seats
from tests.support.long_cases import only_quick

pytest.importorskip("mujoco")


def test_in_free_air_the_arm_is_just_where_it_is_driven():
    bench = Bench("physics")
    bench.go(0, 35, 3, 70)
    for z_mm, gap_mm in [(50, 60), (3, 75), (70, 30)]:
        bench.go(z_mm=z_mm, gap_mm=gap_mm, speed_mm_s=300)
    assert bench.most_bent_deg == 0


def test_only_friction_holds_a_disk():
    bench = Bench("physics", stack=(5,))
    bench.take(5)
    bench.carry(0, 0, 30)
    bench.wait(5)
    assert bench.centre_mm(5)[2] == pytest.approx(35, abs=1.5)
    bench.jaw_nm = 0.002
    bench.wait(0.5)
    assert bench.contacts.held is None
    assert bench.stack == (5,)


def test_a_run_repeats_exactly():
    def after_a_miss():
        bench = Bench("physics")
        bench.hover(3, 9, 7)
        bench.carry(9, 7, 0)
        bench.let_go()
        return bench.contacts.poses[3]

    assert np.array_equal(after_a_miss(), after_a_miss())


def test_a_disk_falls_when_the_one_under_it_is_removed():
    bench = Bench("physics", stack=(3, 1))
    bench.go(0, 30, 80, 40)
    bench.wait(0.5)
    before = bench.contacts.poses
    bench.contacts.remove(3)
    bench.wait(0.5)
    assert set(bench.contacts.poses) == {1}
    assert bench.centre_mm(1)[2] == pytest.approx(5, abs=0.1)
    assert before[1][2, 3] == pytest.approx(bench.board.level_mm(1), abs=0.1)


def test_a_lodged_disk_is_knocked_off_when_the_hand_comes_back():
    bench = Bench("physics", stack=())
    bench.go(-50, 0, 75, 10)
    pose = landing.lodged(bench.board, PEG, bench.foot_mm + 5, np.random.default_rng(0))
    bench.contacts.put(3, pose)
    bench.wait(0.3)
    bench.go(z_mm=50)
    assert landing.hangs_on_tip(bench.board, bench.contacts.poses[3])
    bench.go(x_mm=-15)
    bench.wait(0.3)
    assert np.linalg.norm(bench.contacts.poses[3][:3, 3] - pose[:3, 3]) > 5


@pytest.mark.parametrize("name", only_quick([*worlds.SETS][:1], among=worlds.SETS))
@pytest.mark.parametrize("side", ["below", "above"])
def test_the_worlds_agree_outside_the_uncertain_band(name, side):
    design = worlds.SETS[name]
    for trial in list(worlds.trials(design, side))[37::50]:
        assert seats("simple", design, *trial) == (side == "below"), trial
        assert seats("physics", design, *trial) == (side == "below"), trial
