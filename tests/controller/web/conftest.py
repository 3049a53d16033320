from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from controller.web.live import feed
from tests.controller.web.stages import FakeStage, chromium, serving

PATIENCE_MS = 60_000


@pytest.fixture(scope="package")
def browser(system_tool):
    expect.set_options(timeout=PATIENCE_MS)
    with chromium(system_tool("chromium")) as launched:
        yield launched


@pytest.fixture
def servers(monkeypatch):
    monkeypatch.setattr(feed, "_PICTURE_PERIOD_S", 0.4)  # Pictures cost both ends the most.
    with ExitStack() as running:
        yield running


@pytest.fixture
def open_page(browser, servers):
    """Fails the test on any console error or outside request. Pages close before `servers` do.

    A test that provokes a refusal takes the browser's note of it out of `page.complaints`.
    """
    pages = []

    def opened(url, view="", size=(1280, 720), language="en", **options):
        viewport = dict(zip(("width", "height"), size, strict=True))
        options.setdefault("reduced_motion", "reduce")
        page = browser.new_page(viewport=viewport, locale=language, **options)
        pages.append(page)
        page.set_default_timeout(PATIENCE_MS)
        complaints = page.complaints = []
        ours = (url, url.replace("http", "ws", 1), f"blob:{url}", "data:")
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        for kind in ("request", "websocket"):
            page.on(kind, lambda sent: sent.url.startswith(ours) or complaints.append(sent.url))
        page.goto(f"{url}#{view}" if view else url)
        return page

    yield opened
    complaints = [complaint for page in pages for complaint in page.complaints]
    for page in pages:
        page.close()
    assert not complaints


@pytest.fixture
def visit(open_page, servers):
    """Opens the page on a scripted stage."""

    def visited(*routers, stage=None, gate=None, **options):
        url = servers.enter_context(serving(stage or FakeStage(), *routers, gate=gate))
        return open_page(url, **options)

    return visited
