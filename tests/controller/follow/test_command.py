import cv2
import pytest

from tests.controller.follow.films import alarms_in, hand_film, hand_film_scores, write_video
from tests.controller.vision.scenes import Stage
from tests.support.commands import hanoi, json_lines


@pytest.mark.long
def test_a_filmed_game_is_followed_with_its_illegal_move_and_hints(tmp_path):
    stage = Stage.reference(1, disks=2)
    game = [
        ((2, 1), (), ()),
        ((2,), (1,), ()),
        ((), (1, 2), ()),
        ((), (1,), (2,)),
        ((), (), (2, 1)),
    ]
    pictures = [stage.picture(stage.rings(stacks, centred=True), time_s=1) for stacks in game]
    cv2.imwrite(str(tmp_path / "tower.png"), pictures[0])
    clicks = [f"--peg={','.join(map(str, peg))}" for peg in stage.clicks(stage.tower)]
    rig = ("--rig", tmp_path / "toy.toml")
    taught = hanoi(
        "calibrate", "vision", *rig, "--image", tmp_path / "tower.png", "--state", "21//", *clicks
    )
    assert taught.status == 0, taught.err
    video = write_video(tmp_path / "game.avi", [p for p in pictures for _ in range(3)], 2)

    events = json_lines(hanoi("follow", video, *rig, "--json", "--hints").out)
    moves = [(e["event"], e["disk"], e["from"] + e["to"]) for e in events if "disk" in e]
    assert moves == [
        ("hint", 1, "AB"),
        ("move", 1, "AB"),
        ("hint", 2, "AC"),
        ("illegal", 2, "AB"),
        ("move", 2, "AC"),
        ("hint", 1, "BC"),
        ("move", 1, "BC"),
    ]
    assert [events[-1][key] for key in ("event", "solved", "moves", "frames")] == [
        "summary",
        True,
        3,
        15,
    ]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["nowhere.mp4", "--hands-only"], "There is no video"),
        ([__file__, "--hands-only"], "Cannot play"),
        ([__file__], "hanoi calibrate vision"),
        ([__file__, "--camera", "0"], "not both"),
        ([__file__, "--hands-only", "--hints"], "follows no game"),
    ],
)
def test_bad_input_is_refused_with_the_next_step(arguments, advice):
    result = hanoi("follow", *arguments)
    assert (result.status, result.out) == (2, "")
    assert advice in " ".join(result.err.split())


@pytest.mark.long
def test_real_hands_are_seen_and_the_pieces_that_they_move_are_not(shared):
    reaches, clear = hand_film_scores(shared, "tinted blue")
    assert min(reaches) >= 70
    assert max(clear) <= 10


def test_a_real_hand_that_is_there_from_the_first_frame_and_lies_still_is_seen(shared):
    film = hand_film(shared)
    alarms = alarms_in([film[170]] * 60 + film[171:189] + [film[188]] * 10)
    assert alarms[:70].all()
    assert not alarms[-10:].any()
