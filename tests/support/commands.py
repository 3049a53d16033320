"""Runs `hanoi` as a user would: in this process, in its own, or at a terminal."""

import json
import os
import re
import select
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from types import SimpleNamespace

from typer.testing import CliRunner

from controller.cli.main import app
from tests.support.public_surface import assert_as_listed

HANOI = [sys.executable, "-c", "from controller.cli.main import main; main()"]


def hanoi(*arguments):
    result = CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )
    return SimpleNamespace(status=result.exit_code, out=result.stdout, err=result.stderr)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def started(*arguments, **settings):
    settings = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True, **settings}
    with subprocess.Popen([*HANOI, *map(str, arguments)], **settings) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def sim_process(folder, *arguments, arm="so101"):
    """`hanoi sim`, with its rig, its truth file, and hands."""
    rig, truth = folder / "sim.toml", folder / "truth.jsonl"
    with started("sim", arm, "--rig-out", rig, "--truth", truth, *arguments) as process:
        addresses = json.loads(process.stdout.readline())
        assert_as_listed("addresses", addresses)

        def do(action, **details):
            url, body = f"{addresses['control']}/{action}", json.dumps(details).encode()
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(url, body, timeout=120) as reply:
                return json.load(reply)

        yield SimpleNamespace(
            **addresses, rig=rig, do=do, truth=lambda: json_lines(truth.read_text())
        )


class Terminal:
    """The far end of a pty."""

    def __init__(self, process, descriptor):
        self.process, self._descriptor, self.unread, self.shown = process, descriptor, "", ""

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def read_on(self):
        """Says whether there was more. A program blocks if its terminal is left unread."""
        if not select.select([self._descriptor], [], [], 0.1)[0]:
            return False
        text = os.read(self._descriptor, 65536).decode(errors="replace")
        text = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]|\a", "", text)
        self.unread = re.sub(r"\s+", " ", self.unread + text)
        self.shown += text
        return True

    def expect(self, pattern, longest_s=120):
        """Reads on until the pattern shows. Colours and line breaks are ignored."""
        deadline_s = time.monotonic() + longest_s
        while not (found := re.search(pattern, self.unread)):
            assert time.monotonic() < deadline_s, f"no {pattern!r} after: {self.shown[-600:]}"
            if not self.read_on():
                assert self.process.poll() is None, f"ended before {pattern!r}: {self.shown[-600:]}"
        self.unread = self.unread[found.end() :]
        return found


@contextmanager
def at_a_terminal(*arguments):
    master, slave = os.openpty()
    settings = {
        "stdin": slave,
        "stdout": slave,
        "stderr": slave,
        "env": {**os.environ, "TERM": "xterm"},
    }
    try:
        with started(*arguments, **settings) as process:
            yield Terminal(process, master)
    finally:
        os.close(master)
        os.close(slave)
