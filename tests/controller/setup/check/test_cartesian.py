import pytest

from calibration.check_verdict import CheckVerdict
from controller.setup.check.run import check_station
from controller.station.arm_families import CARTESIAN
from tests.support.arms import Flight, rig_for


@pytest.mark.long
@pytest.mark.parametrize("shift_mm", [[9, 0, 0], [0, 0, 6]], ids=["aside", "high"])
def test_the_check_fails_a_peg_that_is_out(shift_mm):
    rig_file = rig_for("marlin").changed({"pegs": {"B": {"shift_mm": shift_mm}}})
    with Flight("marlin", rig_file=rig_file).station as station:
        loop = CARTESIAN.connect(station)
        loop.start_up()
        report = check_station(station, loop)
    assert report.verdict is CheckVerdict.FAIL
    assert [finding.verdict for finding in report.pegs].index(CheckVerdict.FAIL) == 1
