"""Lets the tests share slow results: a simulated calibration, and what is learnt from a picture.

Each follows from its inputs alone, and hundreds of tests begin with the same ones. The first test
that needs a result works it out, and leaves it in a folder that all of pytest's workers read.
A worker that needs it meanwhile waits, and so leaves the processor to the others.
"""

import hashlib
import pickle
from contextlib import ExitStack, contextmanager
from unittest import mock

from filelock import FileLock

from calibration.rig.file import RigFile
from controller.simulation import station
from controller.station import build_show
from controller.vision.teach import learn_board


class Reuse:
    def __init__(self, folder):
        self._folder = folder
        self._calibrate, self._learn = station.calibrated_rig, build_show.learn_board
        self._fit = learn_board._first_model

    @contextmanager
    def in_place(self):
        with ExitStack() as patches:
            patches.enter_context(mock.patch.object(station, "calibrated_rig", self._rig))
            patches.enter_context(mock.patch.object(build_show, "learn_board", self._board))
            patches.enter_context(mock.patch.object(learn_board, "_first_model", self._model))
            yield

    def _rig(self, scenario, path):
        if scenario.setup.builder:  # A function cannot be compared with another worker's.
            return self._calibrate(scenario, path)

        def calibrate():
            rig_file = self._calibrate(scenario, path)
            names = [picture.file for picture in rig_file.rig.vision.pictures]
            return rig_file.text, {name: rig_file.picture_path(name).read_bytes() for name in names}

        untaught = station.measured_rig(scenario, path).text
        inputs = scenario.setup, scenario.disks, untaught, path.name
        text, pictures = self._once(repr(inputs).encode(), calibrate)
        rig_file = RigFile.from_text(path, text)
        for name, content in pictures.items():
            rig_file.picture_path(name).parent.mkdir(parents=True, exist_ok=True)
            rig_file.picture_path(name).write_bytes(content)
        return rig_file

    def _board(self, pictures, clicks):
        return self._once(pickle.dumps((pictures, clicks)), lambda: self._learn(pictures, clicks))

    def _model(self, *inputs):
        return self._once(pickle.dumps(inputs), lambda: self._fit(*inputs))

    def _once(self, key, work_out):
        kept = self._folder / hashlib.sha256(key).hexdigest()
        with FileLock(kept.with_suffix(".lock")):
            if not kept.exists():
                kept.write_bytes(pickle.dumps(work_out()))
        return pickle.loads(kept.read_bytes())
