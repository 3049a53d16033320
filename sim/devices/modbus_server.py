"""Emulates the device's end of Modbus RTU, framed as our sketch frames it."""

import struct
from collections.abc import Sequence
from typing import Protocol

from firmware_protocol.register_map import DEVICE_ID, FRAME_GAP_MS, Refusal

_EVERYONE = 0
_READ_HOLDING, _READ_INPUT, _WRITE_ONE, _WRITE_SEVERAL = 3, 4, 6, 16
_MOST_READ, _MOST_WRITTEN, _LONGEST_FRAME = 125, 123, 256


class RefusalError(Exception):
    """Has the request answered with this Modbus exception code."""

    def __init__(self, code: Refusal) -> None:
        self.code = code


class Registers(Protocol):
    """Reads and writes a device's registers. Either call may raise `RefusalError`."""

    def read(self, address: int, count: int) -> list[int]: ...

    def write(self, address: int, values: Sequence[int]) -> None: ...


class ModbusServer:
    """Cuts requests out of the bytes that arrive, and answers them from a device's registers."""

    def __init__(self, registers: Registers) -> None:
        self._registers = registers
        self._frame = bytearray()
        self._crc = 0xFFFF
        self._lost = False
        """Whether a frame was bad. Nothing then says where the next begins, until the line is silent."""
        self._heard_s = 0.0

    def receive(self, data: bytes, began_s: float, ended_s: float) -> bytes:
        """Gives the replies to whatever requests these bytes complete."""
        if began_s - self._heard_s > FRAME_GAP_MS / 1000:
            self._begin_frame()
        self._heard_s = ended_s
        replies = b""
        for byte in data:
            if self._lost:
                break
            self._frame.append(byte)
            self._crc = _crc_after(self._crc, byte)
            if not self._is_whole():
                continue
            if self._crc:
                self._lost = True
            else:
                replies += self._answer(bytes(self._frame[:-2]))
                self._begin_frame()
        return replies

    def _begin_frame(self) -> None:
        self._frame.clear()
        self._crc, self._lost = 0xFFFF, False

    def _is_whole(self) -> bool:
        frame, size = self._frame, len(self._frame)
        if size < 4 or size == _LONGEST_FRAME:
            return size == _LONGEST_FRAME
        if frame[1] == _WRITE_SEVERAL:
            return size > 6 and size == 9 + frame[6]
        return size == 8 if frame[1] in (_READ_HOLDING, _READ_INPUT, _WRITE_ONE) else not self._crc

    def _answer(self, request: bytes) -> bytes:
        device_id, function = request[:2]
        if device_id not in (DEVICE_ID, _EVERYONE):
            return b""
        try:
            reply = request[:2] + self._serve(function, request[2:])
        except RefusalError as refusal:
            reply = bytes([device_id, function | 0x80, refusal.code])
        crc = 0xFFFF
        for byte in reply:
            crc = _crc_after(crc, byte)
        return b"" if device_id == _EVERYONE else reply + crc.to_bytes(2, "little")

    def _serve(self, function: int, data: bytes) -> bytes:
        if function not in (_READ_HOLDING, _READ_INPUT, _WRITE_ONE, _WRITE_SEVERAL):
            raise RefusalError(Refusal.FUNCTION)
        address, count = struct.unpack_from(">HH", data)
        if function == _WRITE_ONE:
            self._registers.write(address, [count])
        elif function == _WRITE_SEVERAL:
            if not 1 <= count <= _MOST_WRITTEN or len(data) != 5 + 2 * count:
                raise RefusalError(Refusal.VALUE)
            self._registers.write(address, struct.unpack_from(f">{count}H", data, 5))
        elif 1 <= count <= _MOST_READ:
            return struct.pack(f">B{count}H", 2 * count, *self._registers.read(address, count))
        else:
            raise RefusalError(Refusal.VALUE)
        return data[:4]


def _shifted_out(crc: int) -> int:
    for _ in range(8):
        crc = crc >> 1 ^ (0xA001 if crc & 1 else 0)
    return crc


_CRC_OF_BYTE = [_shifted_out(byte) for byte in range(256)]


def _crc_after(crc: int, byte: int) -> int:
    return crc >> 8 ^ _CRC_OF_BYTE[(crc ^ byte) & 0xFF]
