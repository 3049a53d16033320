"""On the app that `hanoi show` serves, so that a route added later is tested too."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import httpx
import pytest

from controller.exhibition.exhibition import Exhibition
from controller.exhibition.sources import RealSource, SimulatedSource
from controller.web.access.guards import Allowance
from controller.web.access.pin import Gate, PinFile
from tests.support.games import scenario

HERE = "http://127.0.0.1:8765"


class InMemory(httpx.ASGITransport, httpx.BaseTransport):
    """No socket is opened, whatever the addresses say."""

    def handle_request(self, request):
        async def exchange():
            response = await self.handle_async_request(request)
            return httpx.Response(
                response.status_code, headers=response.headers, content=await response.aread()
            )

        request.read()
        # Once Playwright has started, this thread has an event loop running in it.
        with ThreadPoolExecutor(max_workers=1) as thread:
            return thread.submit(asyncio.run, exchange()).result()


def client_for(exhibition, listening_on="127.0.0.1", address="127.0.0.1"):
    app = exhibition.app(Gate(PinFile()), listening_on)
    return httpx.Client(
        base_url=HERE, transport=InMemory(app, client=(address, 50000)), trust_env=False
    )


@pytest.fixture
def exhibition(tmp_path):
    return Exhibition(RealSource(tmp_path / "rig.toml"), print)


@pytest.fixture
def client(exhibition):
    return client_for(exhibition)


def routes(client):
    paths = client.get("/openapi.json").json()["paths"]
    return [
        (method.upper(), re.sub(r"\{\w+\}", "1", path), operation)
        for path, operations in paths.items()
        for method, operation in operations.items()
    ]


@pytest.mark.parametrize("is_simulated", [False, True])
@pytest.mark.parametrize("has_pin", [False, True])
def test_every_operator_route_refuses_without_the_pin(exhibition, is_simulated, has_pin):
    if has_pin:
        PinFile().set("2718")
    client = client_for(
        Exhibition(SimulatedSource(scenario()), print) if is_simulated else exhibition
    )
    guarded = [(m, path) for m, path, _ in routes(client) if path.startswith("/api/operator/")]
    assert any("setup" in path for _, path in guarded)
    for cookie in ("", "hanoi-operator=made-up"):
        for method, path in guarded:
            answer = client.request(method, path, json={}, headers={"cookie": cookie})
            assert (path, answer.status_code) == (path, 401)


def test_only_these_changes_are_open_to_visitors(client):
    changes = {path for method, path, _ in routes(client) if method != "GET"}
    assert {path for path in changes if not re.match("/api/(operator|play|sim)/", path)} == {
        "/api/stop",
        "/api/start",
        "/api/unlock",
        "/api/lock",
        "/api/first-pin",
    }


def test_every_route_refuses_another_site_even_when_unlocked(client, exhibition):
    assert client.post("/api/first-pin", json={"pin": "2718"}).is_success
    foreign = [
        {"origin": "http://other.test"},
        {"origin": "http://127.0.0.1:9999"},
        {"origin": "null"},
        {"origin": "http://other.test:8765", "host": "other.test:8765"},
    ]
    for headers, (method, path, _) in product(foreign, routes(client)):
        answer = client.request(method, path, json={}, headers=headers)
        assert (headers, path, answer.status_code) == (headers, path, 403)
        assert answer.json()["code"].startswith("foreign-")
    assert not exhibition.stop.pressed
    assert client.get("/api/operator/notices", headers={"origin": HERE}).is_success


def test_the_host_must_be_ours(exhibition):
    clients = [client_for(exhibition, listening_on) for listening_on in ("127.0.0.1", "hall.test")]
    for host, on_loopback, on_network in [
        ("localhost:1234", True, True),
        ("[::1]:8765", True, True),
        ("192.0.2.7:8765", False, True),
        ("hall.test", False, True),
        ("localhost.other.test", False, False),
        ("127.0.0.1.other.test", False, False),
        ("", False, False),
    ]:
        answers = [client.get("/api/status", headers={"host": host}) for client in clients]
        assert [answer.is_success for answer in answers] == [on_loopback, on_network], host


def test_the_first_pin_is_not_set_from_afar(exhibition, client):
    first = {"url": "/api/first-pin", "json": {"pin": "2718"}}
    assert client_for(exhibition, address="192.0.2.7").post(**first).status_code == 403
    assert client.post(**first, headers={"x-forwarded-for": "192.0.2.7"}).status_code == 403
    cookie = client.post(**first).headers["set-cookie"].lower()
    assert "httponly" in cookie
    assert "samesite=strict" in cookie


def test_size_and_rate_are_bounded_but_never_for_the_stop(client, exhibition, mocker):
    large = b" " * 20_000
    assert client.post("/api/play/tap", content=large).status_code == 413
    assert client.post("/api/play/tap", content=iter([b"{}"])).status_code == 411
    mocker.patch.object(Allowance, "take", return_value=False)
    assert client.post("/api/play/tap", json={"source": 0, "target": 1}).status_code == 429
    assert client.get("/api/status").status_code == 429
    for content in (None, large, iter([b"{"])):
        exhibition.stop.clear()
        assert client.post("/api/stop", content=content).json() == {"stopped": True}
        assert exhibition.stop.pressed


def test_each_client_has_its_own_allowance_which_refills():
    now_s = [0.0]
    allowance = Allowance(per_s=2, burst=3, now_s=lambda: now_s[0])
    assert [allowance.take(client) for client in "aaaab"] == [True, True, True, False, True]
    now_s[0] += 1
    assert [allowance.take(client) for client in "aaa"] == [True, True, False]


def test_a_bad_request_is_refused_with_a_reason(client):
    for path, body, status in [
        ("play/tap", '{"source": NaN, "target": 1}', 422),
        ("play/tap", '{"source": -1, "target": 1}', 422),
        ("play/tap", "[", 422),
        ("play/press", '{"button": "clear-stop"}', 422),
        ("play/begin", '{"mode": "tap", "rules": "<b>"}', 422),
        ("play/begin", '{"mode": "turns"}', 403),
        ("sim/fault", '{"name": "drop"}', 404),
        ("first-pin", '{"pin": "12"}', 400),
    ]:
        headers = {"content-type": "application/json"}
        answer = client.post(f"/api/{path}", content=body, headers=headers)
        assert (body, answer.status_code) == (body, status)
        assert isinstance(answer.json()["detail"], str)


def test_three_routes_are_public_and_the_rest_are_the_pages_own(client):
    tags = {(method, path): operation["tags"] for method, path, operation in routes(client)}
    assert tags.pop(("GET", "/api/status")) == tags.pop(("POST", "/api/stop")) == ["public"]
    assert tags.pop(("POST", "/api/start")) == ["public"]
    assert all("the page's own" in each for each in tags.values())
    assert client.get("/api/status").json() == {
        "phase": "starting",
        "state": None,
        "reason": None,
        "message": "The show is starting.",
        "needs_person": False,
    }


def test_the_page_may_load_only_its_own_files_and_may_not_be_framed(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
