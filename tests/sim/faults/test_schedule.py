import re
from pathlib import Path

import numpy as np
import pytest

from sim.devices.device import Magnet
from sim.faults.schedule import FAULTS, Phase, Schedule, strike_now
from sim.in_process import SimCamera, SimClock, SimLink
from sim.world import CAMERA_LATENCY_S, Setup, World
from tests.sim.puppet import WIDE, Stage


def strike(world, name, seed=0):
    world.begin(strike_now(world, name, np.random.default_rng(seed)))
    world.advance(0.05)


def one_move(**settings):
    stage = Stage(**settings)
    stage.pick()
    stage.place()
    return stage


def test_the_manual_lists_every_fault():
    manual = (Path(__file__).parents[3] / "docs/reference/simulator.md").read_text(encoding="utf-8")
    assert set(FAULTS) <= set(re.findall(r"`([a-z-]+)`", manual))


@pytest.mark.parametrize(
    ("name", "stacks", "outcome"),
    [
        ("miss-grasp", ((3, 2, 1), (), ()), None),
        ("drop", ((3, 2), (), ()), "dropped"),
        ("lodge", ((3, 2), (), ()), "lodged"),
        ("double-pick", ((3,), (2, 1), ()), "seated"),
    ],
)
def test_a_fumble(name, stacks, outcome):
    stage = one_move(faults=[name])
    assert stage.stacks == stacks
    assert [event["event"] for event in stage.truth] == ["fault", *filter(None, [outcome])]


def test_a_magnets_second_disk_is_stripped_off_by_the_tip():
    stage = Stage(Magnet(12, 60), WIDE, faults=["double-pick"])
    stage.pick(0, (-16, 0))
    stage.place(1, (-16, 0))
    assert stage.stacks == ((3,), (1,), ())
    assert stage.world.contacts.poses[2][2, 3] > stage.board.tip_mm


def test_a_fault_strikes_in_any_phase_as_the_seed_has_it():
    def struck_s(seed):
        stage = one_move(seed=seed, faults=["line-noise"])
        stage.world.advance(2)
        return stage.happened("fault")[0]["t"] - stage.happened("seated")[0]["t"]

    after_seating_s = [struck_s(seed) for seed in range(10)]
    assert min(after_seating_s) < -0.6
    assert max(after_seating_s) > 0.4
    assert struck_s(3) == after_seating_s[3]


def test_a_visitor_leaves_the_carried_disk_and_the_arms_peg_alone():
    stage = Stage(faults=[Schedule("visitor-move", 1, phase=Phase.OVER_THE_TARGET)])
    stage.pick()
    stage.place()
    assert stage.stacks == ((3,), (1,), (2,))


def test_an_illegal_stack_waits_until_one_can_be_made():
    stage = one_move(faults=[Schedule("illegal-stack", 1, phase=Phase.GRIPPED)])
    assert stage.stacks == ((3,), (1, 2), ())


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("serial-unplug", [("usb", False), ("usb", True)]),
        ("power-dip", [("supply", False), ("supply", True)]),
        ("overheat", [("hot", True), ("hot", False)]),
    ],
)
def test_two_at_once_end_by_themselves_as_one(name, told):
    stage = Stage()
    strike(stage.world, name, 1)
    strike(stage.world, name, 2)
    stage.world.advance(31)
    assert stage.puppet.told == told
    assert [event["event"] for event in stage.truth] == ["fault", "fault", "fault-ended"]


def test_an_unplugged_port_stays_dead_and_a_new_one_opens_once_it_is_back():
    world = Stage().world
    link = SimLink(world, SimClock(world))
    strike(world, "serial-unplug")
    with pytest.raises(OSError, match="not there"):
        SimLink(world, SimClock(world))
    world.advance(7)
    with pytest.raises(OSError, match="lost"):
        link.read(1)
    SimLink(world, SimClock(world)).write(b"hello")


def test_a_power_dip_leaves_the_so101_limp_and_a_fever_passes():
    world = World(Setup(1))
    shoulder = world.arm.servos[1]
    shoulder.write(42, shoulder.read(56, 2))
    strike(world, "overheat")
    world.advance(10)
    assert shoulder.driven
    assert 58 < shoulder.temperature_c < 62
    strike(world, "power-dip")
    assert not world.chain.powered
    world.advance(45)
    assert world.chain.powered
    assert not shoulder.driven
    assert shoulder.temperature_c < 30


def test_the_cameras_faults_show_in_frames_and_thumbnails_alike():
    world = Stage().world
    camera = SimCamera(world)

    def levels():
        world.advance(0.2)
        pictures = camera.frame_after(0), camera.thumbnail_after(0)
        return [None if picture is None else picture.mean() for picture in pictures]

    usual = levels()
    assert usual[1] == pytest.approx(usual[0], rel=0.03)
    for name in ("camera-freeze", "camera-unplug", "dim-light"):
        strike(world, name)
        assert all(
            level < usual[0] / 3 if name == "dim-light" else level is None for level in levels()
        )
        world.advance(12)
        assert levels() == pytest.approx(usual, rel=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_the_truth_says_when_a_hand_entered_the_picture(seed):
    stage = Stage()
    world, camera = stage.world, SimCamera(stage.world)
    world.advance(0.2)
    empty = camera.thumbnail_after(0).astype(int)

    def changed_px():
        return (np.abs(camera.thumbnail_after(0) - empty)[-60:].max(axis=2) > 45).sum()

    strike(world, "hand", seed)
    while not stage.happened("hand-seen"):
        assert world.time_s < 2
        world.advance(0.02)
    assert changed_px() < 5
    world.advance(CAMERA_LATENCY_S + 0.2)
    assert changed_px() > 30
    world.advance(7)
    assert stage.happened("fault-ended")
    assert changed_px() < 5


def test_a_frame_is_judged_by_the_truth_when_it_was_taken():
    world = Stage().world
    camera = SimCamera(world)
    world.advance(1)
    world.move_top_disk(0, 2)
    world.advance(0.05)
    late = camera.frame_after(0)
    world.advance(1)
    assert world.truth_of(late).state == ((3, 2, 1), (), ())
    assert world.truth_of(camera.frame_after(0)).state == ((3, 2), (), (1,))


def test_however_often_the_board_is_bumped_it_stays_within_15_mm():
    world = Stage().world
    moved_mm = []
    for seed in range(100):
        strike(world, "bump-board", seed)
        moved_mm += [*np.linalg.norm(world.board.axes_mm - world.board_as_clamped.axes_mm, axis=1)]
    assert 13 < max(moved_mm) <= 15


@pytest.mark.parametrize(
    ("fault", "looks", "verdict"),
    [
        (None, False, ("collision", None)),
        ("bump-board", False, ("contact", "bump")),
        ("bump-board", True, ("collision", None)),
        ("visitor-move", False, ("contact", "visitor")),
        ("bump-camera", False, ("collision", None)),
    ],
)
def test_a_blow_is_excused_only_until_the_controller_could_have_known(fault, looks, verdict):
    stage = Stage()
    if fault:
        strike(stage.world, fault)
    stage.world.advance(1)
    if looks:
        SimCamera(stage.world).frame_after(0)
    stage.go(stage.at(1, 130, (0, 40)), stage.at(1, -5, (0, 40)))
    assert (stage.truth[-1]["event"], stage.truth[-1].get("cause")) == verdict


@pytest.mark.parametrize(("after_s", "verdict"), [(0, "contact"), (2, "collision")])
def test_lost_power_excuses_a_blow_for_a_second(after_s, verdict):
    stage = Stage()
    stage.go(stage.at(1, 130, (0, 40)), stage.at(1, 20, (0, 40)))
    strike(stage.world, "power-dip")
    stage.world.advance(after_s)
    stage.go(stage.at(1, -5, (0, 40)))
    assert [event["event"] for event in stage.truth if "what" in event] == [verdict]
