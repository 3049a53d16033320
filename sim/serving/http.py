"""Serves HTTP on loopback, for the simulator's camera URL and its control URL."""

import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Self


class QuietHandler(BaseHTTPRequestHandler):
    """Handles a request without logging it, and without minding a client that leaves."""

    timeout = 5
    """Seconds, after which a client that has stalled is dropped."""

    def handle(self) -> None:
        with suppress(OSError):  # The client has gone.
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, since the terminal belongs to the command."""


class LoopbackServer(socketserver.ThreadingTCPServer):
    """Serves from a thread of its own while its `with` block lasts.

    It is no `HTTPServer`, which looks up the machine's name and can stall for seconds on macOS.
    """

    daemon_threads = True

    def __init__(self, handler: type[QuietHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
