import os
import random
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from calibration.errors import RigError
from calibration.rig.file import RigFile, preset_text
from calibration.rig_history import differences, earlier_rigs, restore
from calibration.so101.layout_from_rig import survey
from tests.support.long_cases import long_case

KIT = RigFile.from_text(Path("rig.toml"), preset_text("kit"))

SAVE_FOR_EVER = """
import itertools, sys
from pathlib import Path
from calibration.rig.file import RigFile

first = RigFile.load(Path(sys.argv[1]))
rigs = [first.changed({"arm": {"position_gain": gain}}) for gain in (16, 24)]
print(flush=True)
for rig in itertools.cycle(rigs):
    rig.save()
"""


def taught(shift_mm):
    """The kit, with peg A taught where it is drawn plus this shift."""
    layout = survey(KIT.rig)
    moved = layout.with_peg(0, layout.pegs[0].shifted(np.array(shift_mm)))
    pegs = {}
    for index, name in enumerate("ABC"):
        low, high = (layout.model.inverse(moved.gripper_at(index, h, 42)).tolist() for h in (3, 48))
        pegs[name] = {"foot_mm": None, "low_deg": low, "high_deg": high}
    teaching = {
        "grip_pitch_deg": layout.pitch_deg,
        "disk_diameter_mm": 42,
        "rest_deg": layout.rest_deg.tolist(),
        "servo_calibration": [[0, 700, 3400]] * 6,
    }
    return KIT.changed({"pegs": pegs, "teaching": teaching}).rig


def test_a_taught_peg_is_compared_in_millimetres():
    changes = differences(taught([0, 0, 0]), taught([0, 6, 0]))
    assert changes[0].startswith("Peg A moved ")
    assert float(changes[0].split()[3]) == pytest.approx(6, abs=0.5)
    assert "to the arm's left" in changes[0]


def test_a_typed_peg_out_of_reach_is_still_compared():
    far = KIT.changed({"pegs": {"B": {"foot_mm": [913.8, 0, 4]}}})
    assert differences(KIT.rig, far.rig) == ["Peg B moved 700.0 mm (700.0 forward)."]


def test_a_camera_password_is_not_shown():
    networked = KIT.changed({"camera": {"source": "rtsp://me:secret@cam/1"}})
    assert differences(KIT.rig, networked.rig) == ["camera.source changed."]


def test_a_rig_whose_picture_is_gone_is_not_restored(tmp_path):
    picture = {"file": "gone.png", "state": [[1], [], []]}
    seeing = KIT.changed({"vision": {"pegs_px": [[1, 2, 3, 4]] * 3, "pictures": [picture]}})
    with pytest.raises(RigError, match=r"gone\.png"):
        restore(seeing, tmp_path / "rig.toml")
    assert not (tmp_path / "rig.toml").exists()


@pytest.mark.parametrize("kills", [2, long_case(5)])
def test_a_process_killed_while_saving_leaves_whole_rigs(tmp_path, kills):
    path, rng = tmp_path / "rig.toml", random.Random(0)
    # A long rig takes long to write, and one that is cut short lacks its last line.
    text = KIT.text + "#" * 20_000 + "\n# The end.\n"
    RigFile.from_text(path, text).save()
    for _ in range(kills):
        command = [sys.executable, "-c", SAVE_FOR_EVER, str(path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as saver:
            assert saver.stdout.readline()
            time.sleep(rng.uniform(0, 0.03))
            saver.kill()
        assert RigFile.load(path).text.endswith("# The end.\n")
    kept = earlier_rigs(path)
    assert kept
    assert all(earlier.path.read_text("utf-8").endswith("# The end.\n") for earlier in kept)


def gains(path):
    return [RigFile.load(earlier.path).rig.arm.position_gain for earlier in earlier_rigs(path)]


def test_a_clock_that_is_set_back_does_not_reorder_the_history(tmp_path, monkeypatch):
    class Backwards(datetime):
        hours = iter(range(9, 0, -1))

        @classmethod
        def now(cls):
            return cls(2026, 10, 25, next(cls.hours))

    monkeypatch.setattr("calibration.rig.file.datetime", Backwards)
    for gain in (10, 11, 12, 13):
        RigFile.empty(tmp_path / "rig.toml").changed({"arm": {"position_gain": gain}}).save()
    assert gains(tmp_path / "rig.toml") == [12, 11, 10]


@pytest.mark.parametrize(
    ("is_copied", "order"), [(False, [13, 12, 11, 10]), (True, [13, 11, 12, 10])]
)
def test_a_history_with_only_times_for_names_opens_in_order(tmp_path, is_copied, order):
    """Summer time ended between the second and the third. Only a file's own time can tell so."""
    (folder := tmp_path / "rig-earlier").mkdir()
    for gain, local, utc in [
        (10, "010000", (23, 0, 24)),
        (11, "025000", (0, 50, 25)),
        (12, "021000", (1, 10, 25)),
    ]:
        path = folder / f"2026-10-25-{local}-000000.toml"
        path.write_text(f"format = 1\n[arm]\nposition_gain = {gain}\n")
        written_s = datetime(2026, 10, utc[2], *utc[:2], tzinfo=UTC).timestamp()
        os.utime(path, (written_s, 2e9 - gain if is_copied else written_s))
    for gain in (13, 14):
        RigFile.empty(tmp_path / "rig.toml").changed({"arm": {"position_gain": gain}}).save()
    assert gains(tmp_path / "rig.toml") == order
