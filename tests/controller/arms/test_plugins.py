"""The example plug-in, built and installed as its author would, beside some that are broken."""

import os
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from calibration.errors import RigError
from calibration.rig.plugins import ARMS_GROUP, InstalledPlugin
from controller.arms.plugin import CartesianState, Plugin
from controller.arms.plugin_driver import plugin_driver
from controller.errors import DeviceError
from tests.support.commands import json_lines
from tests.support.steppers import preset

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples" / "arm-plugin"
HANOI = """
import pathlib, sys
from contextlib import nullcontext
from controller.cli.main import main
if "--sim" in sys.argv:
    from tests.support.reuse import Reuse
with Reuse(pathlib.Path()).in_place() if "--sim" in sys.argv else nullcontext():
    main()
"""
BROKEN = {
    "crashes": f"[{ARMS_GROUP}]\ncrashes = crashing_arm:PLUGIN\n",
    "usurps": f"[{ARMS_GROUP}]\ngrbl = crashing_arm:PLUGIN\n",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", site, EXAMPLE]
    subprocess.run(install, check=True)
    (site / "crashing_arm.py").write_text("import a_library_that_is_missing\n")
    for name, entry_points in BROKEN.items():
        (folder := site / f"{name}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text(entry_points)
    return site


def python(site, *arguments):
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, site))), "COLUMNS": "200"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | paths, cwd=site, capture_output=True, text=True)


def hanoi(site, line):
    return python(site, "-c", HANOI, *line.split())


@pytest.mark.long
def test_it_plays_a_simulated_game(site):
    run = hanoi(site, "run --sim example --from 1//2 --attendant --speed max --truth truth.jsonl")
    truth = json_lines((site / "truth.jsonl").read_text())
    assert (run.returncode, truth[-1]["state"]) == (0, [[], [], [2, 1]]), run.stderr
    assert [event["event"] for event in truth].count("seated") == 1


@pytest.mark.long
def test_its_author_can_run_the_contract(site):
    run = python(site, "-m", "pytest", "-q", "-p", "no:cacheprovider", EXAMPLE / "tests")
    assert "8 passed" in run.stdout, run.stdout


@pytest.mark.long
def test_it_gets_a_rig_and_the_doctor_checks_it(site, hanoi_home):
    assert hanoi(site, "rig new --arm example").returncode == 0
    doctor = json_lines(hanoi(site, "doctor --sim example --disks 2 --speed max --json").stdout)
    assert {"check": "arm", "verdict": "pass"}.items() <= next(
        c for c in doctor if c["check"] == "arm"
    ).items()
    assert "reach_mm = 280" in (hanoi_home / "rig.toml").read_text()


def test_the_guided_set_up_offers_it_and_no_plug_in_takes_another_arms_name(site):
    code = "from calibration.procedures.choose_hardware import choose_arm as c; print(next(c()))"
    offered = python(site, "-c", code).stdout
    assert "'example': 'example, from the plug-in hanoi-example-arm'" in offered
    assert "'grbl': 'A gantry that runs GRBL'" in offered
    assert "'usurps-grbl'" in offered


def test_a_broken_one_is_named_when_it_is_chosen_and_nothing_is_written(site, hanoi_home):
    run = hanoi(site, "rig new --arm crashes")
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert "The plug-in crashes has failed (ModuleNotFoundError" in run.stderr
    assert not (hanoi_home / "rig.toml").exists()


def connect(arm, **settings):
    entry_point = mock.Mock(spec=EntryPoint)
    entry_point.load.return_value = Plugin(preset="", connect=lambda *_: arm, problem_at=print)
    rig = preset("grbl", driver={"baud": 9600, "rest_mm": [0, 0, 0], **settings})
    return plugin_driver(InstalledPlugin("buggy", entry_point, None)).connect(None, None, rig)


@pytest.mark.parametrize("result", [KeyError("x"), CartesianState(np.array([0, np.nan, 0])), None])
def test_a_bug_in_mid_move_holds_the_arm_and_names_the_plug_in(result):
    arm = mock.Mock()
    arm.poll.side_effect = [result]
    with pytest.raises(DeviceError, match="The plug-in buggy has failed"):
        connect(arm).poll()
    arm.hold.assert_called_once()


def test_a_driver_that_cannot_hold_is_refused_at_connecting():
    arm = mock.Mock()
    del arm.hold
    with pytest.raises(DeviceError, match=r"buggy has failed .*hold"):
        connect(arm)


def test_each_mistake_in_its_settings_is_named():
    with pytest.raises(RigError, match=r"`baud` in \[driver\].*`rest_mm` in \[driver\]"):
        connect(mock.Mock(), baud="fast", rest_mm=[1, 2])
