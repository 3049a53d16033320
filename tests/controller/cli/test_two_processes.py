"""`hanoi sim` as the hardware, on the real clock."""

import json
import signal
import subprocess
import sys
import urllib.error

import pytest

from tests.support.commands import hanoi, json_lines, sim_process, started
from tests.support.kill_and_restart import kill_and_restart


def test_its_rig_names_its_camera_and_its_control_url_moves_the_disks(tmp_path):
    with sim_process(tmp_path, "--disks", 1, arm="grbl") as sim:
        sim.do("arrange", state=[[], [1], []])
        assert sim.do("state") == {"state": [[], [1], []]}
        assert hanoi("see", "--rig", sim.rig).out == "camera: /1/\n"
        assert [event["event"] for event in sim.truth()] == ["start", "person"]


@pytest.mark.long
def test_games_over_the_port_and_the_camera_url_outlast_a_kill_and_an_interruption(
    tmp_path, hanoi_home
):
    with sim_process(tmp_path, "--seed", 7, "--disks", 2) as sim:
        a_game_is_played(sim)
        sim.do("arrange", state=[[1], [], [2]])
        problems, said = kill_and_restart(sim, hanoi_home, "C", after_s=1.0)
        assert (problems, said[-2:]) == ([], ["solved", "summary"])
        if sys.platform != "win32":  # It has no SIGTERM to send.
            an_interrupted_run_holds_and_can_be_parked(sim)


def a_game_is_played(sim):
    sim.do("arrange", state=[[], [1], [2]])
    played = hanoi("run", "--rig", sim.rig, "--json", "--pace", "fast")
    summary = json_lines(played.out)[-1]
    assert (played.status, summary["solved"], summary["verified"]) == (0, True, 1)
    assert [event["event"] for event in sim.truth()] == ["start", "person", "seated"]
    assert sim.do("state") == {"state": [[], [], [2, 1]]}

    for action, details in [("arrange", {"state": [[1, 1], [], []]}), ("guide", {"peg": "Z"})]:
        with pytest.raises(urllib.error.HTTPError, match="400"):
            sim.do(action, **details)


def an_interrupted_run_holds_and_can_be_parked(sim):
    sim.do("arrange", state=[[2, 1], [], []])
    with started("run", "--rig", sim.rig, "--json", stderr=subprocess.PIPE) as run:
        while json.loads(run.stdout.readline())["event"] != "move":
            pass
        run.send_signal(signal.SIGTERM)
        out, err = run.communicate(timeout=60)
    assert run.returncode == 130
    assert json_lines(out)[-1]["solved"] is False
    assert "`hanoi park`" in err
    assert "Traceback" not in err

    assert hanoi("park", "--rig", sim.rig).status == 0
    assert hanoi("see", "--rig", sim.rig).out == "camera: 2/1/\n"
    assert "collision" not in [event["event"] for event in sim.truth()]
