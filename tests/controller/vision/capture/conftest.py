from contextlib import ExitStack, closing

import pytest

from controller.vision.capture import sources
from firmware_protocol.clock import WallClock
from tests.controller.vision.capture.helpers import PATIENT


@pytest.fixture
def clock():
    return WallClock()


@pytest.fixture
def connect(clock, monkeypatch, capfd):
    """`open_camera`, with long deadlines and quick retries. Afterwards nothing may have been printed."""
    monkeypatch.setattr(sources, "NETWORK_PATIENCE", PATIENT)
    monkeypatch.setattr(sources, "WEBCAM_PATIENCE", PATIENT)
    with ExitStack() as cameras:
        yield lambda source, **size: cameras.enter_context(
            closing(sources.open_camera(source, clock, **size))
        )
    assert capfd.readouterr().err == ""
