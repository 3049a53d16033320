"""Parses a network camera's URL, and keeps its secrets out of messages."""

import socket
import ssl
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from calibration.messages import Message, sentences
from controller.errors import DeviceError

_PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}
_KEPT_AS_TYPED = "%/?=&:;,+$!*'()[]~"


@dataclass(frozen=True)
class Address:
    """The parts of a network camera's URL. Printing it shows no path, user name or password."""

    scheme: str
    host: str
    port: int
    # Some cameras take the password in the path or the query, so those are secret too.
    target: str = field(repr=False)
    user: str = field(repr=False)
    password: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            parts = urlsplit(url)
            if parts.scheme not in _PORTS:
                raise DeviceError(
                    Message(
                        "That kind of camera URL is not supported. Use one that begins with http://, "
                        "https:// or rtsp://."
                    )
                )
            if not parts.hostname or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
            # Each raises a ValueError now, for what could not be sent later.
            url.encode()
            parts.hostname.encode("idna")
            port = parts.port or _PORTS[parts.scheme]
            target = quote(parts.path + (f"?{parts.query}" if parts.query else ""), _KEPT_AS_TYPED)
        except ValueError:
            raise DeviceError(
                Message(
                    "The camera's URL is malformed. Write it as http://USER:PASSWORD@HOST:PORT/PATH, "
                    "with %40 for any other @, and %2F, %3F and %23 for /, ? and # in a password."
                )
            ) from None
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        return cls(parts.scheme, parts.hostname, port, target, user, password)

    def __str__(self) -> str:
        """Gives only the scheme, the host and the port, which are safe to show."""
        return f"{self.scheme}://{self._place}"

    @property
    def url_without_login(self) -> str:
        return f"{self}{self.target}"

    @property
    def url_with_login(self) -> str:
        login = f"{quote(self.user, '')}:{quote(self.password, '')}@" if self.user else ""
        return f"{self.scheme}://{login}{self._place}{self.target}"

    @property
    def _place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def error(self, cause_and_step: str) -> DeviceError:
        """Makes an error that names this camera, and none of its secrets."""
        return DeviceError(
            sentences(
                Message("The camera at {address} cannot be used.", address=str(self)),
                cause_and_step,
            )
        )

    def unreachable(self, error: object) -> DeviceError:
        """Makes an error that says why the connection failed, and what to check."""
        if isinstance(error, socket.gaierror):
            cause = Message("Its name is not known on this network. Check the spelling.")
        elif isinstance(error, ConnectionRefusedError):
            cause = Message("It refused the connection. Check the port, and that its stream is on.")
        elif isinstance(error, ssl.SSLCertVerificationError):
            cause = Message(
                "Its certificate is not trusted. Name it in SSL_CERT_FILE, or use http."
            )
        elif isinstance(error, ssl.SSLError):
            cause = Message("It does not speak HTTPS on that port. Try http:// instead.")
        elif isinstance(error, TimeoutError):
            cause = Message("It does not answer. Check that it is on, and on this network.")
        else:
            cause = Message("It cannot be reached or has hung up. Check its power and its network.")
        return self.error(cause)
