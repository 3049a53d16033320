"""A slice of `tests/benchmarks/interrupted_setup.py`: the stages in which the arm does not move."""

import sys

import pytest

from calibration.rig.store import draft_path
from tests.support.commands import sim_process
from tests.support.page_user import PageUser

AT_THE_CAMERA = (1, "choose", "type")
"""By then a step has been saved, and a restart costs several seconds."""


@pytest.mark.long
@pytest.mark.skipif(sys.platform == "win32", reason="`hanoi sim` needs a pty")
def test_leaving_restarting_and_tapping_twice_leave_the_last_good_rig_whole(browser, tmp_path):
    with sim_process(tmp_path, "--seed", 1, "--disks", 2) as sim:
        before, user = sim.rig.read_bytes(), PageUser(browser, sim)
        assert user.set_up(until_stage=2, leaves_at=AT_THE_CAMERA.__eq__) is None
    assert user.interrupted == [AT_THE_CAMERA]
    assert sim.rig.read_bytes() == before
    assert draft_path(sim.rig).exists()
