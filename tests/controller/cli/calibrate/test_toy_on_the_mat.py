import json

import pytest

from tests.controller.cli.whole_app import hanoi

TIGHT = "--hole 9 --peg-diameter 8 --peg-length 70 --spacing 70 --thickness 9 --diameters 30,40,50"


def judged(options):
    return json.loads(hanoi(f"calibrate toy --json {options}").stdout)


def test_a_toy_with_tight_holes_is_sent_to_the_mat_where_it_works():
    on_pegs = judged(TIGHT)
    remedies = on_pegs["findings"][0]["message"]
    assert on_pegs["verdict"] == "no"
    assert remedies.index("paper mat") < remedies.index("drill")
    on_mat = judged(f"{TIGHT} --board mat")
    assert (on_mat["verdict"], on_mat["disks"], on_mat["riser_mm"]) == ("yes", 3, 0)


@pytest.mark.parametrize(
    ("sizes", "verdict", "disks"),
    [
        ("--diameters 30,40,50", "marginal", 3),
        ("--diameters 30,40,50 --thickness 3", "no", 0),
        ("--diameters 30,40,50,60 --thickness 9", "yes", 3),
        ("--diameters 30,32,50 --thickness 9", "marginal", 3),
        ("--diameters 20,25,30,35,40,45,50,55 --thickness 15", "marginal", 8),
    ],
    ids=["a guess", "too thin", "one too wide", "two too alike", "too tall"],
)
def test_the_mat_still_needs_disks_that_the_jaws_can_take(sizes, verdict, disks):
    found = judged(f"--board mat {sizes}")
    assert (found["verdict"], found["disks"]) == (verdict, disks)


def test_a_saved_mat_passes_both_checks_and_vouches_for_no_toy_with_pegs():
    hanoi("rig new --board mat")
    assert "5 disks at every place on the mat" in hanoi("rig check").stdout
    assert judged("")["verdict"] == "yes"
    assert judged(TIGHT)["verdict"] == "no"
