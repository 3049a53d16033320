"""A pymodbus client on our own link and clock. No other module imports pymodbus.

Its own serial client waits on the wall clock, and repeats writes unasked.
"""

import struct
from collections.abc import Sequence

from pymodbus.client.mixin import ModbusClientMixin
from pymodbus.framer import FramerRTU
from pymodbus.pdu import DecodePDU, ModbusPDU

from firmware_protocol.clock import Clock
from firmware_protocol.framing import frames
from firmware_protocol.link import Link

REPLY_WAIT_S = 0.05
"""An FTDI adapter alone may sit on a reply for 16 ms."""

_READS = (3, 4)
_REFUSED = 0x80
_REFUSAL_BYTES, _WRITE_REPLY_BYTES, _READ_OVERHEAD_BYTES = 5, 8, 5
_FRAMER = FramerRTU(DecodePDU(is_server=False))


class NoReplyError(Exception):
    """Reports a request with no reply, which may or may not have been carried out."""


class RefusedError(Exception):
    """Reports a request that the device answered with a Modbus exception."""

    def __init__(self, code: int) -> None:
        super().__init__(f"Modbus exception {code}")
        self.code = code


class ReplyFinder:
    """Picks the reply to one request out of noise, echoes and replies to earlier requests.

    Gaps in time mean nothing on a PC, so it goes by how the reply must begin, its length and its CRC.
    """

    def __init__(self, request: bytes) -> None:
        device_id, function, _, count = struct.unpack_from(">BBHH", request)
        if function in _READS:
            answer = bytes([device_id, function, 2 * count]), _READ_OVERHEAD_BYTES + 2 * count
        else:
            answer = request[:6], _WRITE_REPLY_BYTES
        self._shapes = answer, (bytes([device_id, function | _REFUSED]), _REFUSAL_BYTES)
        self._longest = answer[1]
        self._heard = b""

    @property
    def missing_bytes(self) -> int:
        return max(self._longest - len(self._heard), 1)

    def feed(self, data: bytes) -> ModbusPDU | None:
        heard = self._heard + data
        for opening, size in self._shapes:
            for frame in frames(heard, opening, size):
                if FramerRTU.check_CRC(frame[:-2], int.from_bytes(frame[-2:])):
                    return _FRAMER.decoder.decode(frame[1:-2])
        self._heard = heard[-self._longest :]
        return None


class ModbusClient(ModbusClientMixin[ModbusPDU]):
    """Sends each request once. Raises `NoReplyError` or `RefusedError` unless it succeeds."""

    def __init__(self, link: Link, clock: Clock, device_id: int) -> None:
        self._link = link
        self._clock = clock
        self._device_id = device_id

    def read(self, addresses: range) -> list[int]:
        return list(self.read_holding_registers(addresses.start, count=len(addresses)).registers)

    def write(self, address: int, values: Sequence[int]) -> None:
        """Writes registers by function 16, since an echo of function 6 would pass for its reply."""
        self.write_registers(address, list(values))

    def execute(self, no_response_expected: bool, request: ModbusPDU) -> ModbusPDU:
        request.dev_id = self._device_id
        frame = _FRAMER.buildFrame(request)
        finder = ReplyFinder(frame)
        self._link.discard_input()
        self._link.write(frame)
        deadline_s = self._clock.now_s() + REPLY_WAIT_S
        while True:
            # Noted before reading, so that a host that stalls still finds a reply that came in time.
            late = self._clock.now_s() >= deadline_s
            if reply := finder.feed(self._link.read(finder.missing_bytes)):
                break
            if late:
                raise NoReplyError
        if reply.isError():
            raise RefusedError(reply.exception_code)
        return reply
