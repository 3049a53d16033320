import gc
import os
import shutil
from pathlib import Path

import pytest

# As in `hanoi` itself. Workers that each spin a pool of threads only slow one another.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")

# The collected tests are millions of objects, which the garbage collector would keep searching.
gc.set_threshold(50_000, 20, 100)

SHARED = Path(__file__).resolve().parents[2] / "shared"


def _absent(reason):
    """Users may lack what CI must have."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """Other people's photographs and byte vectors, which are kept beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the outside photographs and byte vectors, which are not distributed")
    return SHARED


@pytest.fixture(scope="session")
def system_tool():
    """Call with a program's name to get its path."""
    return lambda name: shutil.which(name) or _absent(f"needs {name}, which is not installed")


@pytest.fixture(autouse=True)
def hanoi_home(tmp_path):
    """No test may touch the user's own rig, or their browser."""
    home = tmp_path / "hanoi-home"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANOI_HOME", str(home))
        patch.setenv("HANOI_STOP_FOLDER", str(tmp_path))  # Or `hanoi stop` would stop a real arm.
        patch.setenv("BROWSER", "")  # Or `hanoi demo` would serve its page for ever.
        yield home


@pytest.fixture(scope="session", autouse=True)
def _reuse(tmp_path_factory, worker_id):
    from tests.support.reuse import Reuse

    own_folder = tmp_path_factory.getbasetemp()
    folder = (own_folder if worker_id == "master" else own_folder.parent) / "reused"
    folder.mkdir(exist_ok=True)
    with Reuse(folder).in_place():
        yield


@pytest.fixture(scope="session")
def taught_rig(tmp_path_factory):
    """The simulated station of seed 1 with three disks, as its simulated person calibrated it."""
    from controller.simulation.station import calibrated_rig
    from tests.support.games import scenario

    return calibrated_rig(scenario(seed=1), tmp_path_factory.mktemp("taught") / "rig.toml")
