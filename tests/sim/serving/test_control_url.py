import threading

import httpx
import pytest

from sim.boards import DESIGNS
from sim.serving.control_url import control_server
from sim.world import Setup, World


@pytest.fixture(scope="module")
def client():
    with (
        control_server(World(Setup(1)), threading.Lock()) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        yield client


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_program_is_answered_and_a_web_page_is_refused(client, method):
    assert "state" in client.request(method, "/state").json()
    from_a_page = client.request(method, "/state", headers={"Origin": "http://elsewhere.example"})
    assert (from_a_page.status_code, list(from_a_page.json())) == (403, ["error"])


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("/fault", '{"name": "gremlins"}', 400, "name must be one of"),
        ("/arrange", '{"state": [[1], [1], []]}', 400, "at most once"),
        ("/juggle", "", 404, "post to one of"),
    ],
)
def test_a_bad_request_says_what_is_wrong(client, route, body, status, words):
    reply = client.post(route, content=body)
    assert reply.status_code == status
    assert words in reply.json()["error"]


def test_a_disk_cannot_be_lodged_on_the_mat():
    with control_server(World(Setup(1, DESIGNS["mat"])), threading.Lock()) as server:
        replies = [
            httpx.post(f"{server.url}/fault", json={"name": name}, trust_env=False)
            for name in ("lodge", "drop")
        ]
    assert [reply.status_code for reply in replies] == [400, 200]
