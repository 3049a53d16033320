"""Lets a test of the set-up skip its last stage, whose motions cost more than all the rest."""

from types import SimpleNamespace

import numpy as np

from calibration.check_verdict import PegFinding
from controller.setup.check.run import Report


def judge_as(verdict, monkeypatch):
    """Gives that verdict on each peg, with no move made for the check or for the camera trial."""
    report = Report(
        [PegFinding(peg, verdict) for peg in range(3)], 4, np.zeros((9, 9, 3), np.uint8)
    )
    trial = SimpleNamespace(kept_in=lambda rig_file: rig_file, report="tried")
    monkeypatch.setattr("controller.setup.wizard.check_station", lambda *_: report)
    monkeypatch.setattr("controller.setup.wizard.try_camera", lambda *_: trial)
