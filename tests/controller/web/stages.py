"""A scripted stage, a server for it, and a browser."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from playwright.sync_api import sync_playwright

from controller.control.interlock import Stop
from controller.doctor.checks import Check, CheckResult
from controller.show.commands import FromVisitor
from controller.show.events import Event
from controller.show.status import Game, Phase, Status
from controller.web.access.pin import Gate
from controller.web.app import exhibit_app
from controller.web.serving import Address, served, url_of

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Each page would otherwise start an address bar and a spare renderer, which doubles its cost.
# Only the last list of features counts, so this one repeats those of Playwright's that use a network.
FRUGAL = [
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess,RenderDocument,BackForwardCache,PaintHolding,"
    "MediaRouter,DialMediaRouteProvider,GlobalMediaControls,OptimizationHints,Translate,HttpsUpgrades",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-site-isolation-trials",
    "--disable-software-rasterizer",
    "--in-process-gpu",
    "--num-raster-threads=1",
]


class FakeControls:
    faults = ("drop", "hand")
    viewpoints = ()
    camera_box = None
    stacks = ((3, 2, 1), (), ())

    def __init__(self):
        self.deeds = []

    def strike(self, fault):
        self.deeds.append(fault)

    def move_disk(self, source, target, keeps_order):
        self.deeds.append((source, target))

    def picture(self, viewpoint):
        return np.full((10 if viewpoint else 48, 64, 3), 90, np.uint8)

    def put_right(self):
        self.deeds.append("put-right")


class FakeStage:
    """Notes the commands it is sent, and shows whatever a test sets."""

    def __init__(self, *, simulated=False):
        game = Game(number=1, shortest=7, moves_left=7, tally=(0, 0, 0))
        self.status = Status(Phase.PLAYING, state=((3, 2, 1), (), ()), game=game)
        self.stop = Stop()
        self.needs_setup = self.is_mat = False
        self.is_simulated = simulated
        self.controls = FakeControls() if simulated else None
        self.seen = None
        self.notices = []
        self.installed = {}
        self.commands = []
        self.still = np.full((48, 64, 3), 90, np.uint8)
        self.pictures_made = 0

    def set(self, **changes):
        self.status = replace(self.status, **changes)

    def tell(self, name, message="", **details):
        news = self.status.news
        self.set(news=(*news, (len(news) + 1, Event(name, message, details))))

    def send(self, command):
        self.commands.append(command.command if isinstance(command, FromVisitor) else command)

    def picture(self):
        self.pictures_made += 1
        return self.still

    def checks(self):
        return [Check("camera", CheckResult.WARN, "Dim.", "Add a lamp.").for_page()]

    def report(self, form, language):
        return f"the day as {form}".encode()


@contextmanager
def serving(stage, *routers, gate=None, port=0, listening_on="localhost"):
    """It always listens on loopback. `listening_on` is only what the page is told."""
    with Address("127.0.0.1", port).listen() as listener:
        url = url_of(listener)
        with served(exhibit_app(stage, gate or Gate(None), routers, listening_on), listener):
            yield url


@contextmanager
def chromium(path="/usr/bin/chromium"):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE + FRUGAL)
