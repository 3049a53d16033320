import httpx
import pytest

from calibration.procedures.questions import (
    Choose,
    Confirm,
    Guide,
    Heading,
    Jog,
    Level,
    Nudge,
    Say,
    Undo,
    Write,
)
from controller.errors import InputError
from controller.web import setup_routes
from controller.web.setup_prompter import SetupPrompter
from controller.web.setup_questions import MarkPegs, Reply
from tests.controller.web.stages import FakeStage, serving

NUDGE = Nudge("Centre it.", 0, 55)


def asking(question):
    desk = SetupPrompter()
    desk.begin()
    desk.ask(question)
    return desk


def reply(desk, **content):
    return desk.take(Reply(number=desk.as_json()["number"], **content))


@pytest.mark.parametrize(
    ("question", "content", "expected"),
    [
        (NUDGE, {"way": "away", "step": 0.2}, [-0.2, 0, 0]),
        (Jog("Over the peg.", 0, 60), {"way": "right", "step": 10}, [0, 10, 0]),
        (Level("Level it."), {"way": "down", "step": 3}, [0, 0, -3]),
        (NUDGE, {}, None),
        (Write("disks", "How many?", "5"), {"text": "  "}, "5"),
        (Choose("arm", "Which?", {"a": "A", "b": "B"}), {"text": "b"}, "b"),
        (Guide("Lead it.", 0), {}, "there"),
        (Confirm("Stand clear."), {"way": "up", "undo": True}, None),
    ],
)
def test_a_reply_becomes_one_answer(question, content, expected):
    desk = asking(question)
    assert desk.answer() is None
    assert reply(desk, **content)
    value = desk.answer().value
    assert (value.tolist() if isinstance(expected, list) else value) == expected
    assert desk.answer() is None


@pytest.mark.parametrize(
    ("question", "content", "said"),
    [
        (NUDGE, {"way": "down", "step": 10}, "must be one of 0.2, 1, 3"),
        (NUDGE, {"way": "down", "step": float("nan")}, "must be one of"),
        (NUDGE, {"delegate": True}, "Only the simulator"),
        (Choose("arm", "Which?", {"a": "A"}), {"text": "z"}, "Choose one of a"),
        (Write("source", "Which?"), {"text": "one\ntwo"}, "one line"),
        (MarkPegs(1, 640, 480), {"clicks": [(5, 5, 5, 480)]}, "outside the picture"),
        (MarkPegs(3, 640, 480), {"clicks": [(5, 5, 5, 9)]}, "each of the 3 pegs"),
    ],
)
def test_a_reply_that_does_not_fit_leaves_the_question_open(question, content, said):
    desk = asking(question)
    with pytest.raises(InputError, match=said):
        reply(desk, **content)
    assert desk.as_json()["awaiting"]
    assert desk.answer() is None


def test_a_late_or_doubled_jog_moves_nothing():
    desk = asking(NUDGE)
    jog = Reply(number=desk.as_json()["number"], way="down")
    assert desk.take(jog)
    assert not desk.take(jog)
    assert desk.answer()
    desk.ask(NUDGE)
    assert not desk.take(jog)
    assert desk.answer() is None


def test_a_guide_may_go_back_after_saying_that_the_arm_is_there():
    desk = asking(Guide("Lead it.", 0))
    assert reply(desk)
    assert reply(desk, undo=True)
    assert isinstance(desk.answer().value, Undo)


def test_the_routes_keep_the_place_and_refuse_nonsense():
    desk = SetupPrompter()
    with (
        serving(FakeStage(), setup_routes.router(desk)) as url,
        httpx.Client(base_url=f"{url}api/operator/", trust_env=False, timeout=60) as client,
    ):
        assert not client.get("setup").json()["running"]
        assert client.post("setup/begin").json()["running"]
        for request in (Heading("The puzzle", 2, 6), Say("It fits."), NUDGE):
            desk.ask(request)
        sheet = client.post("setup/begin").json()
        assert (sheet["stage"], sheet["stages"], sheet["heading"]["en"]) == (2, 6, "The puzzle")
        assert [(n["text"]["en"], n["warns"]) for n in sheet["notices"]] == [("It fits.", False)]
        assert client.get("setup/live.jpg").status_code == 204
        assert client.post("setup/reply", json={"number": 1, "way": "back"}).status_code == 422
        assert (
            client.post(
                "setup/reply", json={"number": sheet["number"], "way": "up", "step": 99}
            ).status_code
            == 400
        )
        assert desk.answer() is None
        client.post("setup/leave")
        assert desk.is_abandoned
