import sys

import pytest

from controller.show.game import Show
from tests.support.commands import hanoi

RUN = ["run", "--sim", "grbl", "--disks", "1", "--speed", "max", "--attendant"]


@pytest.mark.parametrize(("typed", "is_advised"), [(RUN, False), (["run"], True)])
def test_an_interrupted_run_advises_parking_only_if_its_arm_is_real(mocker, typed, is_advised):
    mocker.patch.object(sys, "argv", ["hanoi", *typed])
    mocker.patch.object(Show, "_finish", side_effect=KeyboardInterrupt)
    ended = hanoi(*RUN)
    assert (ended.status, "`hanoi park`" in ended.err) == (130, is_advised)
