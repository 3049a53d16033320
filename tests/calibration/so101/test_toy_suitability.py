import re

import pytest

from calibration.procedures.puzzle_sizes import Toy
from calibration.so101.reach import check_layout
from calibration.so101.toy_suitability import Outlook, assess

YES, MARGINAL, NO = Outlook


def judged(**sizes):
    toy = Toy.preset("toy").changed(sizes)
    verdict = assess(toy.puzzle, toy.spacing_mm)
    return verdict, " ".join(finding.text for finding in verdict.findings)


@pytest.mark.parametrize(
    ("sizes", "outlook", "words"),
    [
        ({}, YES, "every disk"),
        ({"hole_diameter_mm": 14, "pointed_pegs": True}, YES, "leave 3 mm"),
        ({"hole_diameter_mm": 14}, MARGINAL, "peg caps"),
        (
            {"hole_diameter_mm": 9, "disk_diameters_mm": [20, 30, 40]},
            NO,
            "only the disks of 30 and 40",
        ),
        ({"disk_diameters_mm": [30, 40, 50, 60, 70]}, YES, "disks of 30, 40 and 50 mm"),
        ({"spacing_mm": 52}, MARGINAL, "no room between"),
        ({"spacing_mm": 20}, NO, "does not fit between"),
        ({"disk_diameters_mm": [60, 70]}, NO, "wider than"),
        ({"disk_thickness_mm": 4}, NO, "too thin"),
        ({"board_height_mm": 200}, YES, "hanoi kit --riser"),
        ({"peg_length_mm": 500}, NO, "cannot reach"),
    ],
)
def test_the_verdict_and_its_remedy(sizes, outlook, words):
    verdict, text = judged(**sizes)
    assert verdict.outlook is outlook
    assert words in text
    if verdict.placement:
        layout = verdict.placement.layout
        check_layout(layout, len(layout.puzzle.disk_diameters_mm))


@pytest.mark.parametrize("peg_mm", [5, 6.4, 8])
def test_the_drill_that_is_advised_makes_it_a_yes(peg_mm):
    _, text = judged(peg_diameter_mm=peg_mm, hole_diameter_mm=peg_mm + 1)
    drill_mm = float(re.search(r"drill the holes to (\d+)", text)[1])
    assert judged(peg_diameter_mm=peg_mm, hole_diameter_mm=drill_mm)[0].outlook is YES
    assert judged(peg_diameter_mm=peg_mm, hole_diameter_mm=drill_mm - 1)[0].outlook is not YES


def test_a_toy_with_disks_too_small_and_too_large_gets_one_list():
    verdict, text = judged(hole_diameter_mm=9, disk_diameters_mm=[20, 30, 40, 50, 60])
    assert re.findall(r"only the disks? of (.*?) mm", text) == ["30, 40 and 50"]
    assert "smallest" not in text
    assert verdict.as_json()["disks"] == 3
