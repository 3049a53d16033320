import signal
import subprocess
import sys

import httpx
import numpy as np
import pytest

from tests.controller.web.marking.asking import asking

IMAGE = np.zeros((48, 64, 3), np.uint8)
CLICKS = [[10, 40, 10.5, 8], [63, 47, 63, 47]]


@pytest.fixture(scope="module")
def unanswered():
    with asking(IMAGE, 2) as (url, answer), httpx.Client(base_url=url, trust_env=False) as client:
        yield client
        assert not answer.done()


def test_confirmed_clicks_are_returned_and_the_page_goes_away():
    with asking(IMAGE, 2) as (url, answer):
        assert httpx.post(f"{url}clicks", json=CLICKS, trust_env=False).is_success
        assert answer.result(60) == [tuple(peg) for peg in CLICKS]


def test_the_page_may_load_nothing_from_elsewhere(unanswered):
    reply = unanswered.get("")
    assert "main.js" in reply.text
    assert "default-src 'self'" in reply.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/", "/picture.jpg", "/wrong/picture.jpg", "/é/", "/docs"])
def test_nothing_is_served_without_the_token(unanswered, path):
    assert unanswered.get(unanswered.base_url.join(path)).status_code == 404


def test_only_the_pages_own_files_are_served(unanswered):
    assert unanswered.get("..%2Fpeg_clicks.py").status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "localhost.elsewhere.example"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_sites_are_refused(unanswered, headers):
    assert unanswered.get("picture.jpg", headers=headers).status_code == 403
    assert unanswered.post("clicks", json=CLICKS, headers=headers).status_code == 403


def test_requests_are_bounded(unanswered):
    assert unanswered.post("clicks", content=b" " * 20_000).status_code == 413
    assert unanswered.post("clicks", content=iter([b"[]"])).status_code == 411


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("words", "JSON"),
        ("[[1,1,1,1]]", "each of the 2 pegs"),
        ("[[1,1,1,1],[1,1,1]]", "required"),
        ("[[1,1,1,1],[1,1,1,48]]", "Peg B is outside"),
        ("[[NaN,1,1,1],[1,1,1,1]]", "Peg A is outside"),
    ],
)
def test_bad_clicks_are_refused_with_the_cause(unanswered, body, cause):
    reply = unanswered.post("clicks", content=body, headers={"content-type": "application/json"})
    assert reply.is_client_error
    assert cause in reply.text


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_ends_it_quietly_with_a_browser_still_connected():
    program = """
import numpy, signal, threading
from controller.web.peg_clicks import ask_peg_clicks
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    ask_peg_clicks(numpy.zeros((8, 8, 3), "uint8"), 3, lambda url: print(url, flush=True))
except KeyboardInterrupt:
    print("serving:", "page" in [each.name for each in threading.enumerate()])
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", program], **pipes) as process,
        httpx.Client(trust_env=False) as browser,
    ):
        try:
            assert browser.get(process.stdout.readline().strip()).is_success
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120) == ("serving: False\n", "")
        finally:
            process.kill()
