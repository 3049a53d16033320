import socket
import subprocess
import sys
import threading
import traceback
from dataclasses import replace
from types import SimpleNamespace

import cv2
import pytest

from controller.doctor import view_checks
from controller.errors import DeviceError
from controller.station import station
from controller.vision.capture import feed, network, sources
from sim.serving.mjpeg import MjpegServer
from tests.controller.vision.capture.helpers import (
    PATIENT,
    comes_to_show,
    eventually,
    goes_silent,
    hurried,
    jpeg,
    picture,
    shows,
)
from tests.controller.vision.capture.servers import LOGIN, NetworkCamera

STREAMS = ["http://{}/stream", f"rtsp://{LOGIN}@{{}}/live"]


@pytest.fixture
def server():
    server = NetworkCamera()
    yield server
    server.stop()


def refusal(connect, url):
    with pytest.raises(DeviceError) as caught:
        connect(url)
    assert "s3cr" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.mark.parametrize(
    "url",
    [
        *STREAMS,
        "http://{}/chunked",
        "HTTP://{}/moved",
        "http://{}/snapshot",
        f"http://{LOGIN}@{{}}/basic",
        f"http://{LOGIN}@{{}}/digest",
    ],
)
def test_it_opens_with_a_frame_and_follows_the_scene(server, connect, clock, url):
    before_s = clock.now_s()
    camera = connect(url.format(server.place))
    assert shows(camera.frame_after(before_s), 90)
    assert camera.thumbnail_after(before_s).shape[1] == 160
    assert camera.frame_after(clock.now_s() + 60) is None
    assert camera.thumbnail_after(clock.now_s() + 60) is None
    server.level = 170
    comes_to_show(camera, clock, 170)


def test_a_key_frame_may_take_longer_to_come_than_an_answer(server, connect, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT_S", 0.3)
    server.key_frame_s = 1.0
    assert shows(connect(STREAMS[1].format(server.place)).frame_after(0), 90)


def test_a_thumbnail_does_not_cost_the_control_thread_a_whole_picture(server, connect, mocker):
    server.frozen = cv2.imencode(".jpg", picture(90, (720, 1280)))[1].tobytes()
    camera = connect(f"http://{server.place}/stream")
    decode = mocker.spy(feed, "decode_picture")
    assert shows(thumbnail := camera.thumbnail_after(0), 90)
    assert thumbnail.shape == decode.spy_return.shape == (90, 160, 3)


def test_the_simulators_stream(connect):
    with MjpegServer(lambda: picture(120)) as server:
        assert shows(connect(server.url).frame_after(0), 120)


def test_frames_nobody_asks_for_are_read_but_not_decoded(server, connect, mocker):
    connect(f"http://{server.place}/stream")
    decode, made = mocker.spy(feed, "decode_picture"), mocker.spy(network, "Frame")
    eventually(lambda: made.call_count > 10)
    assert decode.call_count == 0


@pytest.mark.parametrize("url", STREAMS)
def test_it_reconnects_after_an_unplugging(server, connect, clock, url):
    camera = hurried(connect(url.format(server.place)))
    server.plugged = False
    goes_silent(camera, clock)
    server.level, server.plugged = 170, True
    comes_to_show(camera, clock, 170)


@pytest.mark.parametrize("url", STREAMS)
def test_a_connection_that_falls_silent_is_replaced(server, connect, clock, url):
    camera = hurried(connect(url.format(server.place)))
    server.generation += 1
    server.level = 170
    comes_to_show(camera, clock, 170)


def test_a_frozen_picture_stays_stale_through_reconnections(server, connect, clock, mocker):
    camera = hurried(connect(f"http://{server.place}/stream"))
    server.frozen = jpeg(30)
    eventually(lambda: "frozen" in str(camera.problem))
    after_s, judged = clock.now_s(), mocker.spy(feed.Frame, "repeats")
    eventually(lambda: judged.call_count > 10)
    assert camera.frame_after(after_s) is None
    server.frozen = None
    comes_to_show(camera, clock, 90)


def test_a_wait_for_a_frame_ends_with_the_cameras_own_cause(server, connect, clock, mocker):
    camera = hurried(connect(f"http://{server.place}/stream"))
    server.frozen = jpeg(30)
    eventually(lambda: "frozen" in str(camera.problem))
    mocker.patch.object(station, "_LONGEST_WAIT_FOR_FRAME_S", 0)
    with pytest.raises(DeviceError, match="has frozen"):
        station.fresh_frame(mocker.Mock(clock=clock, camera_latency_s=0), camera)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://{}/basic", "user name and password"),
        ("http://admin:s3cret@{}/basic", "user name and password"),
        ("http://admin:s3cret@{}/digest", "user name and password"),
        ("http://{}/video?pwd=s3cret", "no stream at that path"),
        ("http://{}/page", "a web page"),
        ("http://{}/other-protocol", "does not speak HTTP"),
        ("http://{}/mute", "does not answer"),
        ("rtsp://admin:s3cret@{}/live", "gives no video"),
        ("http://admin:s3cr/et@{}/stream", "malformed"),
        ("http://admin:s3cret", "malformed"),
        ("http://{}/s3cret\udcff", "malformed"),
        ("http://admin:s3cret\udcff@{}/basic", "malformed"),
        ("rtsp://admin:s3cret\udcff@{}/live", "malformed"),
        ("http://admin:s3cret@.{}/stream", "malformed"),
        ("ftp://admin:s3cret@{}/", "not supported"),
    ],
)
def test_each_failure_has_its_own_message(server, connect, monkeypatch, url, cause):
    monkeypatch.setattr(network, "TIMEOUT_S", 1 if cause == "does not answer" else 30)
    assert cause in refusal(connect, url.format(server.place))


@pytest.mark.parametrize("scheme", ["http", "https", "rtsp"])
def test_nothing_listening(connect, scheme):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert f"at {scheme}://{place} " in refusal(connect, f"{scheme}://{LOGIN}@{place}/")


def test_only_damaged_pictures(server, connect, monkeypatch):
    monkeypatch.setattr(sources, "NETWORK_PATIENCE", replace(PATIENT, opening_s=1))
    server.frozen = b"\xff\xd8\xff\xe0\x00\x02rubbish\xff\xd9"
    assert "damaged" in refusal(connect, f"http://{server.place}/stream")


def test_closing_leaves_no_thread(server, connect):
    before = set(threading.enumerate())
    camera = connect(f"http://{server.place}/stream")
    camera.close()
    assert camera.frame_after(0) is None
    eventually(lambda: set(threading.enumerate()) <= before)


def test_a_program_that_forgets_to_close_ends_quietly(server):
    program = (
        "import sys, firmware_protocol.clock as c, controller.vision.capture.sources as s;"
        "s.open_camera(sys.argv[1], c.WallClock())"
    )
    command = [sys.executable, "-c", program, STREAMS[1].format(server.place)]
    ended = subprocess.run(command, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_the_doctor_says_where_the_pictures_come_from_but_not_the_password(server, connect, clock):
    camera = connect(f"http://{LOGIN}@{server.place}/basic")
    station = SimpleNamespace(clock=clock, camera_latency_s=0)
    said = next(view_checks.check_view(station, camera, None, None)).message
    assert said.endswith(f"Source: MJPEG from http://{server.place}.")
