from contextlib import ExitStack

import pytest

from tests.support.live_show import perfect_vision
from tests.support.long_cases import long_case


@pytest.fixture(params=["perfect vision", long_case("real vision")])
def seen_either_way(request):
    """For a test of what the show decides, and not of how well it sees. Call it with a game.

    The default run draws no pictures for it, and the long run draws and reads them all.
    """
    with ExitStack() as stand_ins:

        def seen(game):
            if request.param == "perfect vision":
                stand_ins.enter_context(perfect_vision(game.world, game.scenario.disks))
            return game

        yield seen
