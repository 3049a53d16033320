import json

import cv2
import pytest

from calibration.rig.file import RigFile
from tests.controller.cli.whole_app import hanoi

FOCAL_LENGTHS_PX = {
    "intrinsics/opencv_header_removed.yml": 535.916,
    "intrinsics/opencv_stereo_14coef.yml": 533.924,
    "intrinsics/opencv_tutorial_params.yml": 628.158,
    "intrinsics/ros_1080p_ost.txt": 1588.053,
    "intrinsics/ros_1080p_ost.yaml": 1588.053,
    "intrinsics/ros_head_camera_ost.yaml": 845.273,
    "intrinsics/ros_usb_cam.yaml": 438.783,
    "charuco/tutorial_camera_charuco.yml": 452.511,
    "chessboard/left_intrinsics.yml": 535.916,
}


@pytest.fixture
def samples(shared):
    return shared / "photos" / "calibration"


def test_the_sample_chessboards_give_the_published_focal_length(samples, hanoi_home):
    result = hanoi("calibrate lens --chessboard 9x6 --json", samples / "chessboard" / "*.jpg")
    told = json.loads(result.stdout)
    assert (told["fx"], told["fy"]) == pytest.approx((535.9, 535.9), rel=0.01)
    assert told["rms_px"] < 0.4
    assert RigFile.load(hanoi_home / "rig.toml").rig.lens.model_dump() == told


def test_the_sample_charuco_pictures_are_too_alike(samples):
    """Their focal length is 312 or 460, by whether one distortion term is fitted."""
    result = hanoi("calibrate lens --charuco", samples / "charuco")
    assert "No board found" not in result.stderr
    assert "faces the same way" in result.stderr
    assert result.exit_code == 2


@pytest.mark.parametrize("name", FOCAL_LENGTHS_PX)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_every_sample_file_loads_as_windows_saves_it(samples, tmp_path, name, encoding):
    file = tmp_path / "caméra 1.txt"
    file.write_text((samples / name).read_text(), encoding, newline="\r\n")
    result = hanoi("calibrate lens --json --import", file)
    assert json.loads(result.stdout)["fx"] == pytest.approx(FOCAL_LENGTHS_PX[name], abs=0.001)


def test_a_new_lens_replaces_all_of_the_old_and_nothing_else(samples, hanoi_home):
    hanoi("rig new")
    before = RigFile.load(hanoi_home / "rig.toml")
    hanoi("calibrate lens --import", samples / "chessboard/left_intrinsics.yml")
    result = hanoi("calibrate lens --import", samples / "intrinsics/ros_1080p_ost.txt")
    after = RigFile.load(before.path)
    assert after.rig.lens.rms_px is None
    assert after.text.startswith(before.text)
    assert "asks the camera for 640x480" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "Give one of"),
        ("a.jpg", "Give one of"),
        ("--charuco", "Give one of"),
        ("a.jpg --import b.yml", "Give one of"),
        ("a.jpg --charuco --size 640x480", "--size is for --import"),
        ("a.jpg --chessboard 9", "Give two numbers from 3 to 40"),
        ("a.jpg --charuco", "no such file"),
        ("--import b.yml", "cannot be read"),
        ("--import large.yml", "past the limit"),
        ("--import left.png", "not text"),
        ("left.png --chessboard 10x7", "four squares meet"),
        ("left.png --chessboard 9x6", "Too few"),
        ("left.png --charuco", "No picture shows a ChArUco"),
        ("left.png upright.png --chessboard 9x6", "upright.png is 480x640"),
    ],
)
def test_bad_input_is_refused_and_saves_nothing(
    samples, tmp_path, monkeypatch, hanoi_home, line, cause
):
    monkeypatch.chdir(tmp_path)
    picture = cv2.imread(str(samples / "chessboard/left01.jpg"))
    cv2.imwrite("left.png", picture)
    cv2.imwrite("upright.png", cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE))
    (tmp_path / "large.yml").write_text("#" * 1_000_001)
    result = hanoi(f"calibrate lens {line}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not (hanoi_home / "rig.toml").exists()


@pytest.mark.parametrize(
    ("centre", "k3", "word"),
    [("349, 0, 800, 145", 0, "centre"), ("480, 0, 800, 272", 15, "distortion")],
)
def test_a_poor_fit_is_imported_with_a_warning(tmp_path, centre, k3, word):
    (path := tmp_path / "ost.yaml").write_text(
        f"image_width: 960\nimage_height: 544\ncamera_matrix: [800, 0, {centre}, 0, 0, 1]\n"
        f"distortion_coefficients: [0.1, -0.2, 0, 0, {k3}]\n"
    )
    result = hanoi("calibrate lens --import", path)
    said = " ".join(result.stderr.split())
    assert (result.exit_code, word in said, "poor fit" in said) == (0, True, True)


@pytest.mark.parametrize(
    "name", ["ros_usb_cam.yaml", "ros_1080p_ost.yaml", "opencv_stereo_14coef.yml"]
)
def test_a_sound_fit_gets_no_such_warning(samples, name):
    assert "poor" not in hanoi("calibrate lens --import", samples / "intrinsics" / name).stderr
