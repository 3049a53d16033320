from itertools import count

import pytest
from playwright.sync_api import expect

from calibration.rig.file import RigFile
from controller.cli.play.follow import _Job
from controller.follow.follower import Frame
from controller.puzzle import Rules
from controller.web.follow_page import follow_page
from controller.web.loopback import served_privately
from tests.controller.vision.mat_scenes import MatStage
from tests.controller.vision.scenes import Stage


def following(stage, path):
    """Return a new session, and a function that shows it a position."""
    numbers = count()
    job = _Job(
        RigFile.load_or_begin(path),
        None,
        Rules.CLASSIC,
        hints=False,
        hands_only=False,
        as_json=False,
    )
    session = job.new_session()

    def show(*stacks):
        image = stage.picture(stage.rings(stacks, centred=True), time_s=1)
        for number in (next(numbers), next(numbers), next(numbers)):
            session.see(Frame(number, number / 2, image))

    return session, show


@pytest.mark.long
def test_the_paper_mat_is_taught_with_no_taps(open_page, servers, tmp_path):
    session, show = following(MatStage.reference(1, disks=3), tmp_path / "mat.toml")
    show((3, 2, 1), (), ())
    page = open_page(servers.enter_context(served_privately(follow_page(session))))
    page.get_by_label("Disks").fill("2")
    page.get_by_role("button", name="Take the picture").click()
    expect(page.get_by_text("more disks than the 2")).to_be_visible(timeout=90_000)
    [refusal] = page.complaints
    assert "400" in refusal
    page.complaints.clear()
    page.get_by_label("Disks").fill("3")
    page.get_by_role("button", name="Take the picture").click()
    expect(page.get_by_text("Looking at the board")).to_be_visible(timeout=90_000)
    show((3, 2, 1), (), ())
    show((3, 2), (), (1,))
    expect(page.locator("#moves .number")).to_have_text("1")


@pytest.mark.long
def test_a_teacher_gets_from_nothing_to_a_followed_game(open_page, servers, tmp_path):
    stage, path = Stage.reference(1, disks=2), tmp_path / "toy.toml"
    session, show = following(stage, path)
    show((2, 1), (), ())
    page = open_page(servers.enter_context(served_privately(follow_page(session))))
    page.get_by_label("Disks").fill("2")
    page.get_by_role("button", name="Take the picture").click()
    box = page.locator("#stage").bounding_box()
    for peg in stage.clicks(stage.tower):
        for x, y in (peg[:2], peg[2:]):
            page.mouse.click(
                box["x"] + (x + 0.5) * box["width"] / 640,
                box["y"] + (y + 0.5) * box["height"] / 480,
            )
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("Looking at the board")).to_be_visible()
    assert RigFile.load(path).rig.vision.disks == 2

    show((2, 1), (), ())
    page.get_by_role("button", name="Hint").click()
    expect(page.get_by_text("Move disk 1 from A to B.")).to_be_visible()
    show((2,), (1,), ())
    show((), (1, 2), ())
    expect(page.locator("h2")).to_contain_text("Disk 2 is on the smaller disk 1 on B")
    expect(page.get_by_role("button", name="Hint")).to_be_disabled()
    show((), (1,), (2,))
    expect(page.locator("#moves .number")).to_have_text("2")
    page.get_by_role("button", name="New game").click()
    expect(page.locator("#moves .number")).to_have_text("0")
