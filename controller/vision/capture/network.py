"""Reads cameras on the network: MJPEG or snapshots over HTTP, and RTSP."""

import http.client
import socket
import time
import urllib.error
import urllib.request
from http import HTTPStatus
from typing import cast

import cv2

from calibration.messages import Message
from controller.vision.capture.address import Address
from controller.vision.capture.feed import Frame
from controller.vision.capture.jpeg_stream import MAX_FRAME_MB, JpegStream, NoJpegError
from controller.vision.reading import Image

TIMEOUT_S = 3.0

_KEY_FRAME_S = 10.0
"""Video can begin only at a key frame, and cameras send one every 2 to 10 s."""
_GULP_BYTES = 1 << 20
_SNAPSHOT_PAUSE_S = 0.1


class HttpFeed:
    """Reads an MJPEG stream over HTTP, or asks again and again for a snapshot."""

    may_repeat_s = 0.0

    def __init__(self, address: Address) -> None:
        self._address = address
        self._jpegs = JpegStream()
        self._response = self._request()
        self._is_snapshot = self._response.headers.get_content_type() == "image/jpeg"
        self.summary = f"{'Snapshots' if self._is_snapshot else 'MJPEG'} from {address}"

    def read(self) -> Frame:
        try:
            while True:
                if received := self._response.read1(_GULP_BYTES):
                    if jpeg := self._jpegs.newest(received):
                        return Frame(jpeg)
                elif self._is_snapshot:
                    self._response.close()
                    time.sleep(_SNAPSHOT_PAUSE_S)
                    self._response = self._request()
                else:
                    raise ConnectionResetError
        except (OSError, http.client.HTTPException) as error:
            raise self._address.unreachable(error) from None
        except NoJpegError:
            raise self._address.error(
                Message(
                    "It sends no JPEG of {most} MB or less. Choose its MJPEG stream.",
                    most=MAX_FRAME_MB,
                )
            ) from None

    def close(self) -> None:
        self._response.close()

    def _request(self) -> http.client.HTTPResponse:
        try:
            response = _opener(self._address).open(
                self._address.url_without_login, timeout=TIMEOUT_S
            )
        except urllib.error.HTTPError as error:
            raise self._address.error(_refusal(error.code)) from None
        except urllib.error.URLError as error:
            raise self._address.unreachable(error.reason) from None
        except OSError as error:
            raise self._address.unreachable(error) from None
        except http.client.HTTPException:
            raise self._address.error(
                Message("It does not speak HTTP. Check the port, or try rtsp:// instead.")
            ) from None
        except ValueError:
            raise self._address.error(
                Message("It wants a login that is not supported. Set it to Basic.")
            ) from None
        if response.headers.get("Content-Type", "").lower().startswith("text/"):
            response.close()
            raise self._address.error(
                Message(
                    "It sent a web page, not pictures. Open the page in a browser, and copy the "
                    "address of the moving picture in it."
                )
            )
        return cast(http.client.HTTPResponse, response)


class RtspFeed:
    """Reads an RTSP video stream through FFmpeg."""

    may_repeat_s = 4.0
    """Between key frames, a video codec may draw a still scene exactly as before."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self.summary = f"RTSP from {address}"
        try:  # OpenCV never says why it failed.
            socket.create_connection((address.host, address.port), TIMEOUT_S).close()
        except OSError as error:
            raise address.unreachable(error) from None
        timeout_ms = round(_KEY_FRAME_S * 1000)
        settings = {
            cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: timeout_ms,
            cv2.CAP_PROP_READ_TIMEOUT_MSEC: timeout_ms,
            cv2.CAP_PROP_N_THREADS: 1,  # Every further thread holds back a frame.
        }
        self._capture = cv2.VideoCapture(
            address.url_with_login, cv2.CAP_FFMPEG, [n for pair in settings.items() for n in pair]
        )
        if not self._capture.isOpened():
            raise address.error(
                Message(
                    "It answers but gives no video. Check the stream's path, the user name and "
                    "the password in its URL."
                )
            )

    def read(self) -> Frame:
        came, image = self._capture.read()
        if not came:
            raise self._address.unreachable(ConnectionResetError())
        return Frame(cast(Image, image))

    def close(self) -> None:
        self._capture.release()


def _opener(address: Address) -> urllib.request.OpenerDirector:
    """Builds an opener that speaks only HTTP and HTTPS, and logs in if the camera asks.

    It uses no proxy, since a proxy could not reach a camera on the local network.
    """
    logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
    if address.user:
        logins.add_password(None, f"{address}/", address.user, address.password)
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPDigestAuthHandler(logins))
    opener.add_handler(urllib.request.HTTPBasicAuthHandler(logins))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    opener.add_handler(urllib.request.HTTPRedirectHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener


def _refusal(status: int) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return Message(
            "It wants the right user name and password. Give them as http://USER:PASSWORD@HOST/PATH"
        )
    if status == HTTPStatus.NOT_FOUND:
        return Message("It has no stream at that path. Look up its MJPEG address in its manual.")
    return Message(
        "It answered with error {status}. Close its other viewers, or restart it.", status=status
    )
