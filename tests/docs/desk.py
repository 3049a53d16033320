"""A reader's empty folder, in which the manual's commands are typed."""

import argparse
import importlib
import json
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import threading
import tomllib
from contextlib import closing, suppress
from pathlib import Path

import cv2
import httpx
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from controller.cli.main import app
from controller.exhibition.exhibition import Exhibition
from controller.web import serving
from tests.calibration import photographer
from tests.docs import rules
from tests.docs.manual import ROOT
from tests.support.commands import at_a_terminal, hanoi, started

_JOURNAL = ROOT / "tests/controller/journal/format-1.sqlite"
_LENS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [600, 0, 320, 0, 600, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.08, 0, 0, 0]}
"""
_served = []
"""Several pages start the same server, and once is enough."""


class _ParsedError(Exception):
    pass


class Desk:
    def __init__(self, request, running):
        self._fixture, self._running = request.getfixturevalue, running
        self._patch, self._sim = self._fixture("monkeypatch"), None

    def type(self, command):
        if command.text.startswith(rules.OUTSIDE_THE_CHECKOUT):
            return
        words, given = command.words, None
        if words[0] == "echo":
            given, words = words[1], words[3:]
        elif words[0] == "python" and words[1].startswith("examples/"):
            if "|" not in words:
                assert (ROOT / words[1]).is_file()  # Each is run beside the tests of `Robot`.
                return
            given = subprocess.check_output([sys.executable, ROOT / words[1]], text=True)
            words = words[3:]
        if ">" in words:
            words = words[: words.index(">")]
        program, *words = words
        if Path(program).name == "hanoi":
            self._hanoi(command, words, given)
        else:
            getattr(self, f"_{Path(program).name}")(words)

    def _hanoi(self, command, words, given):
        parser, name, rest = rules.named(words)
        if rules.is_pattern(words) and given is None:
            flags = {"--help", *(flag for option in parser.params for flag in option.opts)}
            assert {word for word in rest if word.startswith("--")} <= flags
            return
        with suppress(typer.Exit):  # `--version` answers while it is being parsed.
            parser.make_context(name, [*rest])
        assert not hasattr(parser, "commands") or all(word[0] == "-" for word in rest[:1])
        if rules.needs_devices(words) or command.is_measured:
            return
        if name == "sim":
            self._sim = json.loads(self._running.enter_context(started(*words)).stdout.readline())
        elif name in ("show", "demo"):
            if words not in _served:
                self._serve(words)
                _served.append(words)
        elif name == "calibrate" and self._sim:
            self._begin_at_a_terminal(words)
        else:
            self._run(command, name, words, given)

    def _run(self, command, name, words, given):
        self._provide_for(name, words)
        globbed = [
            str(at) for word in words for at in (Path().glob(word) if "*" in word else [word])
        ]
        given = "2468" if name == "pin" else given
        faster = ["--speed", "max"] * ("--sim" in words)
        if "--record" in words and "--disks" not in words:
            faster += ["--disks", "2"]  # Drawing and encoding a film costs far more than its game.
        result = CliRunner().invoke(app, globbed + faster, given, catch_exceptions=False)
        if command.output is not None:
            assert command.output in (result.stdout, result.stdout + result.stderr)
        elif name == "autostart" and sys.platform != "linux":
            assert "no systemd" in result.stderr
        else:
            assert result.exit_code == 0, result.stderr

    def _serve(self, words):
        """Until the page says that the arm plays, or that it awaits its set-up."""
        url_of, run, urls, phases = serving.url_of, Exhibition.run, [], ["starting"]

        def visit(exhibition, ended):
            try:
                while phases[-1] == "starting" and not ended.wait(0.05):
                    status = httpx.get(f"{urls[0]}api/status", trust_env=False, timeout=60)
                    phases.append(status.json()["phase"])
            finally:
                exhibition.close()

        def run_visited(exhibition):
            ended = threading.Event()
            threading.Thread(target=visit, args=(exhibition, ended), daemon=True).start()
            try:
                run(exhibition)
            finally:
                ended.set()

        self._patch.setattr(serving, "url_of", lambda at: urls.append(url_of(at)) or urls[-1])
        self._patch.setattr(Exhibition, "run", run_visited)
        self._patch.setattr("controller.cli.desktop.has_browser", lambda: True)
        self._patch.setattr("controller.cli.desktop.open_on_desktop", lambda url: None)
        if "--listen" in words:
            serving.Address.parse(words[words.index("--listen") + 1])
        is_set_up = words[0] == "demo" or ("--sim" in words and "--factory" not in words)
        on_loopback = ["--listen", "127.0.0.1:0"] * (words[0] == "show")
        result = hanoi(*words, *on_loopback, *["--speed", "max"] * is_set_up)
        assert result.status == 0, result.err
        assert phases[-1] in (("playing", "countdown", "solved") if is_set_up else ("setting-up",))

    def _begin_at_a_terminal(self, words):
        if sys.platform == "win32":
            pytest.skip("needs a pty")
        with at_a_terminal(*words) as terminal:
            terminal.expect("Which arm is it")

    def _provide_for(self, name, words):
        """What the page takes its reader to have already."""
        home = self._fixture("hanoi_home")
        if name.startswith("rig ") and name != "rig new":
            for _ in ("an earlier one", "the present one"):
                hanoi("rig", "new")
        elif name == "report" and "--journal" not in words:
            home.mkdir(exist_ok=True)
            shutil.copy(_JOURNAL, home / "journal.sqlite")
        elif name == "see":
            taught = self._fixture("taught_rig").path
            shutil.copytree(taught.with_name("rig-pictures"), "rig-pictures")
            shutil.copytree("rig-pictures", "pictures")
            Path("rig.toml").write_text(self._fixture("taught_rig").text, "utf-8")
        elif "--import" in words:
            Path("ost.yaml").write_text(_LENS)
        elif "--charuco" in words:
            Path("pictures").mkdir()
            _photograph(photographer.charuco(7, 9, cv2.aruco.DICT_5X5_100), "pictures/{}.png")
        elif "--chessboard" in words:
            squares = np.kron(np.indices((7, 10)).sum(axis=0) % 2 * 255, np.ones((60, 60)))
            _photograph(np.pad(squares, 40, constant_values=255).astype(np.uint8), "left{}.jpg")

    def _curl(self, words):
        words = [word.replace("$CONTROL", self._sim["control"]) for word in words]
        curl = [self._fixture("system_tool")("curl"), "--fail", "--noproxy", "*"]
        subprocess.run([*curl, *words], check=True, capture_output=True)

    def _sqlite3(self, words):
        name, query = words
        with closing(sqlite3.connect(shutil.copy(_JOURNAL, name))) as journal:
            assert journal.execute(query).fetchall()

    def _pip(self, words):
        extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        assert words[0] == "install"
        folder, *names = re.split(r"[\[,]", words[-1].removesuffix("]"))
        assert folder == "."
        assert set(names) <= set(extras["optional-dependencies"])

    def _pytest(self, words):
        assert all((ROOT / word).exists() for word in words if word.startswith("tests"))

    def _python(self, words):
        """A benchmark is loaded, and run only as far as its options."""
        flag, name, *options = words
        assert flag == "-m"
        if name == "pytest" or not hasattr(importlib.import_module(name), "argparse"):
            return
        parse = argparse.ArgumentParser.parse_args

        def parse_only(parser):
            parse(parser, options)
            raise _ParsedError

        self._patch.setattr(argparse.ArgumentParser, "parse_args", parse_only)
        with pytest.raises(_ParsedError):
            runpy.run_path(sys.modules[name].__file__, run_name="__main__")


def _photograph(pattern, names):
    rng = np.random.default_rng(0)
    for number in range(8):
        picture = photographer.photograph(pattern, *photographer.pose(rng, distance=1.7), rng)
        cv2.imwrite(names.format(number), picture)
