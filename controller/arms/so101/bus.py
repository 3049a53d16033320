"""Requests and replies on a Feetech bus, with the retries that a real one needs."""

from collections.abc import Collection, Mapping

from firmware_protocol import feetech
from firmware_protocol.clock import Clock
from firmware_protocol.feetech import Register, Reply, ReplyParser
from firmware_protocol.link import Link

_ATTEMPTS = 4
_REPLY_WAIT_S = 0.05
_POLL_WAIT_S = 0.01
"""Half a control period. A slower reply is picked up by the next poll."""
_MOST_LATE_BYTES = 4096


class FeetechBus:
    """Reads and writes the registers of the servos on one serial line."""

    def __init__(self, link: Link, clock: Clock) -> None:
        self._link = link
        self._clock = clock
        self._poll_parser: ReplyParser | None = None
        self._owing_ids: set[int] = set()
        self.bad_exchanges = 0

    def read(
        self, servo_id: int, address: int, count: int, attempts: int = _ATTEMPTS
    ) -> Reply | None:
        """Reads `count` bytes of one servo's registers, or gives None if no attempt is answered."""
        return self._ask(servo_id, feetech.read(servo_id, address, count), count, attempts)

    def write(self, servo_id: int, register: Register, value: int) -> bool:
        """Writes a register, and says whether it then reads back right.

        It does not wait for an acknowledgement, since a servo may be set to give none.
        """
        data = register.encode(value)
        for _ in range(_ATTEMPTS):
            self.write_all(register, {servo_id: value})
            reply = self.read(servo_id, register.address, register.size)
            if reply is None or reply.data == data:
                return reply is not None
        return False

    def write_all(self, register: Register, values_by_id: Mapping[int, int]) -> None:
        """Writes to several servos in one packet, which none of them answers."""
        data = {servo_id: register.encode(value) for servo_id, value in values_by_id.items()}
        self._link.write(feetech.sync_write(register.address, data))

    def poll(self, servo_ids: Collection[int], address: int, count: int) -> dict[int, Reply]:
        """Reads the same registers of each servo that answers in time. Polls must all be alike."""
        request = feetech.sync_read(servo_ids, address, count)
        late: dict[int, Reply] = {}
        if self._poll_parser is None:
            self._link.discard_input()
            self._poll_parser = ReplyParser(count, request)
        elif self._owing_ids:
            heard = self._poll_parser.feed(self._link.read(_MOST_LATE_BYTES))
            late = {reply.servo_id: reply for reply in heard if reply.servo_id in servo_ids}
            self.bad_exchanges += not self._owing_ids <= late.keys()
        self._link.write(request)
        replies = self._collect(self._poll_parser, servo_ids, count, _POLL_WAIT_S)
        self._owing_ids = set(servo_ids) - replies.keys()
        return late | replies

    def roll_call(self) -> set[int]:
        """Finds the id of a lone servo, whatever it is. Several may drown each other out."""
        self._poll_parser = None
        request = feetech.ping(feetech.BROADCAST_ID)
        self._link.discard_input()
        self._link.write(request)
        self._clock.sleep(_REPLY_WAIT_S)
        replies = ReplyParser(0, request).feed(self._link.read(_MOST_LATE_BYTES))
        return {reply.servo_id for reply in replies}

    def close(self) -> None:
        self._link.close()

    def _ask(self, servo_id: int, request: bytes, count: int, attempts: int) -> Reply | None:
        self._poll_parser = None
        for _ in range(attempts):
            self._link.discard_input()
            self._link.write(request)
            replies = self._collect(ReplyParser(count, request), [servo_id], count, _REPLY_WAIT_S)
            if replies:
                return replies[servo_id]
            self.bad_exchanges += 1
        return None

    def _collect(
        self, parser: ReplyParser, servo_ids: Collection[int], count: int, wait_s: float
    ) -> dict[int, Reply]:
        replies: dict[int, Reply] = {}
        deadline_s = self._clock.now_s() + wait_s
        while missing := len(servo_ids) - len(replies):
            data = self._link.read(missing * (count + feetech.REPLY_OVERHEAD_BYTES))
            replies |= {r.servo_id: r for r in parser.feed(data) if r.servo_id in servo_ids}
            if self._clock.now_s() >= deadline_s:
                break
        return replies
