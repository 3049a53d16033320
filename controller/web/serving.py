"""Opens the socket that a page listens on, and serves the page from a thread."""

import re
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import uvicorn
from fastapi import FastAPI

from controller.errors import InputError

_LARGEST_MESSAGE_BYTES = 1024


@dataclass(frozen=True)
class Address:
    """Holds the host and the port to listen on."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `HOST:PORT` or a port alone, or raises `InputError`."""
        tidied = re.sub(r"\s*:\s*", ":", text.strip().lower())
        found = re.fullmatch(r"(?:(?:\[([\w:.]+)\]|([\w.-]*)):)?(\d{1,5})", tidied, re.ASCII)
        if not found or int(found[3]) > 65535:
            raise InputError(
                f"--listen cannot be {text!r}. Write HOST:PORT, as in 127.0.0.1:8765, or "
                "0.0.0.0:8765 to let the whole network in."
            )
        return cls(found[1] or found[2] or "127.0.0.1", int(found[3]))

    def listen(self) -> socket.socket:
        """Opens a listening socket, or raises `InputError`."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            return socket.create_server((self.host, self.port), family=family)
        except (OSError, UnicodeError, TypeError) as error:
            raise InputError(
                f"Cannot listen on {self.host}:{self.port}: {error}. If a show is running already, "
                "use its page. Otherwise choose another --listen."
            ) from None


def url_of(listener: socket.socket) -> str:
    """Returns the URL at which a browser on this computer finds the page."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@contextmanager
def served(app: FastAPI, listener: socket.socket) -> Iterator[None]:
    """Serves an app from a thread of its own while the block lasts."""
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="wsproto",
        ws_max_size=_LARGEST_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # It would compress each picture again for each viewer.
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="page", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
