import json
import select
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from controller.show.status import Help, Phase
from controller.web.live import feed
from tests.controller.web.stages import FakeStage, serving
from tests.controller.web.viewer import RefusedError, Viewer


def test_pictures_are_made_only_for_viewers_who_want_them():
    stage = FakeStage()
    with serving(stage) as url, Viewer(url) as viewer:
        assert viewer.next("status") == ""
        assert stage.pictures_made == 0
        viewer.picture()
        assert stage.pictures_made > 0


def test_one_picture_serves_many_viewers():
    stage = FakeStage()
    with serving(stage) as url, ExitStack() as connections:
        viewers = [connections.enter_context(Viewer(url)) for _ in range(20)]
        viewers[0].picture()
        made_before = stage.pictures_made
        for viewer in viewers * 3:
            viewer.picture()
        assert stage.pictures_made - made_before < len(viewers) * 3 / 2


def test_a_stalled_viewer_is_sent_nothing_and_then_the_newest():
    stage = FakeStage()
    with serving(stage) as url, Viewer(url) as stalled, Viewer(url) as lively:
        stalled.picture()
        for count in range(1, 5):
            stage.set(countdown_s=count)
            lively.until(lambda status, count=count: status["countdown_s"] == count)
            lively.picture()
        assert not select.select([stalled.socket], [], [], 0)[0]
        assert json.loads(stalled.next())["countdown_s"] == 4


def test_a_large_frame_is_shrunk_and_a_bad_one_does_not_end_the_feed(mocker):
    stage = FakeStage()
    large = np.zeros((1440, 2560, 3), np.uint8)
    mocker.patch.object(stage, "picture", side_effect=[ValueError, None, *[large] * 1000])
    with serving(stage) as url, Viewer(url) as viewer:
        jpeg = viewer.picture()
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (720, 1280, 3)


def test_each_viewer_of_the_simulator_has_its_own_viewpoint():
    stage = FakeStage(simulated=True)
    stage.controls.viewpoints = ("side",)

    def height_px(viewer, request):
        jpeg = next(
            each for each in iter(lambda: viewer.next(request), None) if type(each) is bytes
        )
        return len(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))

    with serving(stage) as url, Viewer(url) as one, Viewer(url) as other:
        assert height_px(one, "picture side") == 10
        assert height_px(other, "picture nowhere") == 48
        assert height_px(one, "picture side") == 10


def test_the_public_is_told_no_prose():
    stage, secret = FakeStage(), "rtsp://admin:secret@camera"
    stage.notices = [secret]
    stage.set(phase=Phase.NEEDS_HELP, notice=secret, help=Help("unreadable", secret))
    stage.tell("offline", secret, cause="camera")
    with serving(stage) as url, Viewer(url) as viewer:
        assert viewer.status["news"] == [
            {"event": "offline", "cause": "camera", "is_narrated": False}
        ]
        assert "secret" not in json.dumps(viewer.status)


def test_viewers_and_their_messages_are_bounded(mocker):
    mocker.patch.object(feed, "MOST_VIEWERS", 1)
    with serving(FakeStage()) as url, Viewer(url) as viewer:
        with pytest.raises(RefusedError):
            Viewer(url)
        with pytest.raises(RefusedError, match="1009"):
            viewer.next("x" * 2000)


@pytest.mark.parametrize("header", [{"origin": "http://other.test"}, {"host": "other.test"}])
def test_another_site_cannot_watch(header):
    with serving(FakeStage()) as url, pytest.raises(RefusedError, match="403"):
        Viewer(url, **header)
