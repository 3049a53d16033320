import io
import json
import zipfile
from urllib.parse import unquote

import cv2
import numpy as np
import pytest

from controller.journal.cropping import Crop
from controller.journal.reader import reading
from controller.journal.redaction import Redactor
from controller.journal.report import bundle
from tests.controller.journal.days import BARE_RIG, account, day, rows
from tests.support.commands import hanoi, json_lines

SECRET = "s3cr%23t"


def bundled(path):
    with reading(path) as reader:
        return zipfile.ZipFile(io.BytesIO(bundle.as_bundle(reader, account(path))))


@pytest.mark.parametrize(
    "url",
    [
        f"rtsp://admin:{SECRET}@camera.test:554/live",
        f"http://camera.test/video.cgi?user=admin&pwd={SECRET}",
        f"rtsp://camera.test/user=admin&password={SECRET}&channel=1",
        f"http://admin:{unquote(SECRET)}@camera.test/",
        f"http://admin:my {SECRET}@camera.test/",
        f"http://camera.test/cgi?pwd=x@{SECRET}",
    ],
)
def test_no_password_or_pin_reaches_the_journal_or_a_bundle(path, url):
    text = f'format = 1\n# was http://admin:old-s3cr@camera.test\n[camera]\nsource = "{url}"\n'
    password = url.partition("admin:")[2].rpartition("@")[0] or url.partition("pwd=")[2]
    with day(path, BARE_RIG.from_text(BARE_RIG.path, text)) as today:
        today.journal.traffic.note(f"cannot open {url}")
        today.tell("offline", f"No answer from {url}.", source={"url": [url]}, pin="908172")
        today.tell("warning", f"The password {unquote(password).split('&')[0]} was refused.")
        today.journal.close(OSError(url))
    files = bundled(path)
    assert {"rig.toml", "events.jsonl", "report.html", "serial/000001-offline.txt"} < {
        *files.namelist()
    }
    for data in (path.read_bytes(), *map(files.read, files.namelist())):
        assert b"s3cr" not in data
        assert b"908172" not in data


def test_what_helps_to_find_a_bug_is_left_in():
    redactor = Redactor(["rtsp://admin:hand@camera.test:554/live"])
    assert redactor.text("See rtsp://a:b@camera.test:554/x?y=z.") == "See rtsp://camera.test:554."
    assert redactor.text("Lost socket://127.0.0.1:7000.") == "Lost socket://127.0.0.1:7000."
    assert redactor.data({"cause": "hand", "pin": 4}) == {"cause": "hand", "pin": 4}


@pytest.mark.parametrize("zoom", [1, 1.5])
def test_nothing_beyond_the_board_has_any_bearing_on_what_is_kept(taught_rig, frame, zoom):
    pegs_px = np.array(taught_rig.rig.vision.pegs_px).reshape(-1, 2, 2)
    crop = Crop(pegs_px.reshape(-1, 4), frame.shape[1::-1])
    frame, pegs_px = cv2.resize(frame, None, fx=zoom, fy=zoom), pegs_px * zoom
    spacing_px = np.linalg.norm(pegs_px[1, 0] - pegs_px[0, 0])
    crowded = frame.copy()
    crowded[: int(pegs_px[..., 1].min() - spacing_px)] = (90, 140, 220)
    crowded[:, int(pegs_px[..., 0].max() + spacing_px) :] = 255
    assert (crowded != frame).mean() > 0.2
    kept = crop.applied_to(crowded)
    assert np.array_equal(kept, crop.applied_to(frame))
    for x, y in pegs_px.reshape(-1, 2).astype(int):
        assert np.array_equal(
            kept[y - 9 : y + 9, x - 9 : x + 9], frame[y - 9 : y + 9, x - 9 : x + 9]
        )


def test_no_picture_is_kept_until_the_boards_place_is_known(path, frame):
    with day(path) as today:
        today.tell("help", "", frame)
    assert rows(path, "SELECT * FROM pictures") == []


def test_each_picture_in_a_bundle_is_read_again_by_its_own_rig(path, tmp_path, taught_rig, frame):
    with day(path, taught_rig) as today:
        today.tell("replan", "", frame)
        today.rig_file = taught_rig.changed({"arm": {"port": "COM3"}})
        today.tell("retry", "", frame)
        today.tell("resting", "", frame // 12)
    folder = tmp_path / "unpacked"
    bundled(path).extractall(folder)
    for picture in folder.rglob("*.png"):
        assert np.ptp(cv2.imread(str(picture))[:20], axis=(0, 1)).max() == 0, "scenery was kept"
    named = [event.get("picture") for event in json_lines((folder / "events.jsonl").read_text())]
    assert named[0] == "earlier-1/pictures/000001-replan.png"
    assert (folder / "earlier-1" / "rig-pictures" / "1.png").exists()
    seen = hanoi("see", "--json", "--rig", folder / "rig.toml", *(folder / n for n in named[1:3]))
    assert [(each["state"], each["reason"]) for each in json_lines(seen.out)] == [
        ([[3, 2, 1], [], []], "settled"),
        (None, "too-dark"),
    ]


def test_a_bundle_that_would_be_too_large_keeps_the_newest_pictures(
    path, taught_rig, frame, mocker
):
    mocker.patch.object(bundle, "EVIDENCE_BYTES", 1)
    with day(path, taught_rig) as today:
        today.tell("retry", "", frame)
        today.tell("help", "", frame)
    events = map(json.loads, bundled(path).read("events.jsonl").splitlines())
    assert ["picture" in event for event in events] == [False, True, False]
