import subprocess
import sys
import threading
from dataclasses import replace

import cv2
import cv2_enumerate_cameras  # noqa: F401 (It looks at the platform when it is first imported.)
import pytest

from controller.errors import DeviceError
from controller.vision.capture import devices, sources, webcam
from controller.vision.capture.devices import list_cameras
from tests.controller.vision.capture.helpers import (
    PATIENT,
    comes_to_show,
    eventually,
    goes_silent,
    hurried,
    shows,
)
from tests.controller.vision.capture.webcams import AUTO_EXPOSURE, AUTO_WB, WHITE, Computer, Device

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in needs symlinks")


@pytest.fixture
def usb():
    device = Device("C270", level=90)
    yield device
    device.unblock.set()


@pytest.fixture(autouse=True)
def computer(tmp_path, mocker, usb):
    computer = Computer(tmp_path)
    computer.plug(0, Device("Built-in", level=200))
    computer.plug(2, usb)
    computer.system = mocker.patch("platform.system", return_value="Linux")
    mocker.patch("cv2.VideoCapture", computer.video_capture)
    mocker.patch("cv2_enumerate_cameras.enumerate_cameras", computer.enumerate_cameras)
    mocker.patch.object(devices, "_LINK_FOLDERS", [computer.links])
    # As in dim light, where frames come so slowly that no wait in seconds is enough.
    mocker.patch.multiple(webcam, WARM_UP_S=0, SETTLE_S=0, MISSING_FRAMES_S=0.2, FIRST_FRAME_S=0.2)
    return computer


@pytest.mark.parametrize("source", ["2", "c270", "{}/video2", "{}/by-id/usb-C270-video-index0"])
def test_any_name_opens_it_warmed_up(computer, connect, source):
    assert shows(connect(source.format(computer.folder)).frame_after(0), 90)


@pytest.mark.parametrize("system", ["Linux", "Windows", "Darwin"])
def test_it_is_found_again_under_another_index_and_never_mistaken(
    computer, connect, clock, usb, system
):
    computer.system.return_value = system
    assert [camera.name for camera in list_cameras()] == ["Built-in", "C270"]
    camera = hurried(connect("2"))
    computer.unplug(2)
    impostor = Device("Phone", level=30)
    computer.plug(2, impostor)
    eventually(lambda: "unplugged" in str(camera.problem))
    goes_silent(camera, clock)
    computer.plug(5, usb)
    comes_to_show(camera, clock, 90)
    assert not impostor.captures
    assert camera.problem is None


def test_it_gets_mjpg_and_locks_and_then_gives_the_camera_back(connect, usb):
    camera = connect("2", width_px=80, height_px=60)
    assert camera.summary == "C270, 80 x 60, MJPG, exposure and white balance locked"
    assert (usb.settings[AUTO_EXPOSURE], usb.settings[AUTO_WB]) == (1, 0)
    camera.close()
    eventually(lambda: not usb.captures[0].open)
    assert (usb.settings[AUTO_EXPOSURE], usb.settings[AUTO_WB]) == (3, 1)


def test_a_size_that_differs_only_in_height_is_obtained(connect):
    assert connect("2", width_px=64, height_px=36).frame_after(0).shape[:2] == (36, 64)


def test_a_camera_is_given_longer_for_its_first_frame_than_for_the_rest(connect, usb, mocker):
    mocker.patch.object(webcam, "FIRST_FRAME_S", 10)
    usb.waking_s = 0.5
    assert shows(connect("2").frame_after(0), 90)


def test_the_exposure_is_not_locked_while_it_is_still_brightening(connect, usb):
    usb.brightening_frames = 40
    camera = connect("2")
    assert "exposure" in camera.summary
    assert shows(camera.frame_after(0), 90)


def test_settings_that_are_accepted_but_ignored_are_not_believed(connect, usb):
    usb.ignores = tuple(usb.settings)
    assert connect("2").summary == "C270, 64 x 48, not MJPG, nothing locked"


def test_a_lock_that_blackens_the_picture_is_undone(connect, clock, usb):
    usb.black_when_manual = True
    camera = connect("2")
    assert camera.summary.endswith(", white balance locked")
    comes_to_show(camera, clock, 90)


def test_an_owners_manual_exposure_is_left_as_it_was(connect, usb):
    usb.settings[AUTO_EXPOSURE] = 1
    connect("2").close()
    eventually(lambda: not usb.captures[0].open)
    assert usb.settings[AUTO_EXPOSURE] == 1


@pytest.mark.parametrize("health", ["fails", "raises", "blocks"])
def test_it_recovers_from_each_way_a_read_fails(connect, clock, usb, health):
    camera = hurried(connect("2"))
    usb.health = health
    goes_silent(camera, clock)
    eventually(lambda: len(usb.captures) > 1)
    usb.health, usb.level = "well", 150
    comes_to_show(camera, clock, 150)


def test_a_read_that_returns_long_after_is_ignored(connect, usb):
    camera = hurried(connect("2"))
    usb.health = "blocks"
    eventually(lambda: "frozen" in str(camera.problem))
    usb.health = "fails"
    usb.unblock.set()
    eventually(lambda: not usb.captures[0].open)
    assert shows(camera.frame_after(0), 90)


@pytest.mark.parametrize(
    ("health", "cause"), [("fails", "sends no pictures"), ("blocks", "sent no picture in 1 s")]
)
def test_a_camera_that_opens_but_gives_nothing(connect, monkeypatch, usb, health, cause):
    if health == "blocks":
        monkeypatch.setattr(sources, "WEBCAM_PATIENCE", replace(PATIENT, opening_s=1))
    usb.health = health
    with pytest.raises(DeviceError, match=cause):
        connect("2")


@pytest.mark.parametrize(
    ("system", "advice"),
    [("Linux", "other programs"), ("Windows", "desktop apps"), ("Darwin", "Privacy & Security")],
)
def test_a_camera_that_will_not_open(computer, connect, usb, system, advice):
    computer.system.return_value, usb.backends = system, ()
    with pytest.raises(DeviceError, match=f"C270 would not open.*{advice}"):
        connect("2")


def test_a_forbidden_device(connect, usb, mocker):
    usb.backends = ()
    mocker.patch("os.access", return_value=False)
    with pytest.raises(DeviceError, match="usermod -aG video"):
        connect("2")


@pytest.mark.parametrize("backend", [cv2.CAP_DSHOW, cv2.CAP_MSMF])
def test_windows_uses_whichever_backend_works(computer, connect, usb, backend):
    computer.system.return_value, usb.backends = "Windows", (backend,)
    assert "exposure and white balance locked" in connect("usb#C270").summary
    assert usb.captures[0].backend == cv2.CAP_DSHOW


def test_macos_is_asked_from_the_main_thread(computer, connect, usb):
    computer.system.return_value = "Darwin"
    assert connect("2").summary.endswith("nothing locked")
    assert usb.captures[0].thread is threading.main_thread()


@pytest.mark.parametrize("source", ["1", "absent.png", "admin:s3cret@camera/video", "x" * 5000])
def test_an_unknown_camera_lists_the_known(connect, source):
    with pytest.raises(DeviceError, match=r"no camera.*0 \(Built-in.*2 \(C270") as caught:
        connect(source)
    assert "s3cret" not in str(caught.value)


def test_no_camera_at_all(computer, connect):
    computer.devices.clear()
    with pytest.raises(DeviceError, match="Plug in a webcam"):
        connect("0")


def test_directshow_locks_the_white_balance_at_its_present_value(computer, connect, usb):
    computer.system.return_value = "Windows"
    connect("2")
    assert (usb.settings[AUTO_WB], usb.settings[WHITE]) == (0, 4000)


def test_a_lock_that_a_killed_run_left_is_not_taken_for_the_owners(connect, usb, mocker):
    killed = mocker.patch.object(webcam.Locks, "release")
    connect("2").close()
    eventually(lambda: not usb.captures[0].open)
    mocker.stop(killed)
    assert usb.settings[AUTO_EXPOSURE] == 1

    connect("2").close()
    eventually(lambda: not usb.captures[1].open)
    assert (usb.settings[AUTO_EXPOSURE], usb.settings[AUTO_WB]) == (3, 1)

    usb.settings[AUTO_EXPOSURE] = 1  # This time it is the owner's.
    connect("2").close()
    eventually(lambda: not usb.captures[2].open)
    assert usb.settings[AUTO_EXPOSURE] == 1


def test_where_cameras_cannot_be_listed_they_are_opened_by_number(computer, connect, mocker):
    computer.system.return_value = "Windows"
    mocker.patch.dict(sys.modules, cv2_enumerate_cameras=None)
    assert shows(connect("2").frame_after(0), 90)


def test_nothing_imports_the_lister_of_cameras_until_they_are_listed():
    code = "import sys; sys.modules['cv2_enumerate_cameras'] = None\n"
    code += "import controller.vision.capture.sources"
    subprocess.run([sys.executable, "-c", code], check=True)
