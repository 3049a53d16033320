"""Holds every arm that the simulator has to the one contract."""

import pytest

pytest.register_assert_rewrite("controller.simulation.contract")

from controller.simulation.contract import ArmContract  # noqa: E402
from tests.support.arms import ARMS, ONE_ARM_PER_DRIVER, Flight  # noqa: E402
from tests.support.long_cases import only_quick  # noqa: E402


class TestEveryArm(ArmContract):
    @pytest.fixture(params=only_quick(ONE_ARM_PER_DRIVER, among=ARMS))
    def arm(self, request):
        rig_file = request.getfixturevalue("taught_rig") if request.param == "so101" else None
        with (arm := Flight(request.param, rig_file=rig_file)).station:
            yield arm
