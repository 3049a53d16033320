import sys

import pytest

from controller.errors import InputError
from controller.web.access.pin import PASS_LASTS_S, Gate, PinFile
from controller.web.access.refusals import RefusedError


class Station:
    def __init__(self):
        self.now_s = 0.0
        self.pin_file = PinFile()
        self.gate = Gate(self.pin_file, lambda: self.now_s)

    def guess(self, pin, *, is_local=False):
        try:
            return self.gate.admits(self.gate.unlock(pin, is_local=is_local))
        except RefusedError as refusal:
            return str(refusal)


@pytest.fixture
def station():
    return Station()


def test_there_is_no_default_and_only_this_computer_sets_the_first(station):
    assert station.guess("") == station.guess("0000") == "That is not the PIN."
    with pytest.raises(RefusedError):
        station.gate.set_first_pin("271828", is_local=False)
    assert station.gate.admits(station.gate.set_first_pin("271828", is_local=True))
    with pytest.raises(RefusedError):
        station.gate.set_first_pin("1111", is_local=True)
    assert station.guess("271828") is True


def test_it_is_stored_salted_and_private(station):
    station.pin_file.set("271828182845")
    first = station.pin_file.stored
    station.pin_file.set("271828182845")
    assert b"271828182845" not in first
    assert first != station.pin_file.stored
    assert sys.platform == "win32" or station.pin_file.path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("pin", ["", "123", "1" * 13, "12a4", "12\n34", "\u0661\u0662\u0663\u0664"])
def test_a_pin_that_the_keypad_cannot_type_is_refused(station, pin):
    with pytest.raises(InputError, match="4 to 12 digits"):
        station.pin_file.set(pin)
    assert station.gate.awaits_pin


def test_guesses_slow_to_one_a_minute_without_shutting_out_this_computer(station, mocker):
    mocker.patch.object(station.pin_file, "matches", lambda pin: pin == "2718")
    times_s = []
    while station.now_s < 250:
        if station.guess("0000") == "That is not the PIN.":
            times_s.append(station.now_s)
        else:
            station.now_s += 1
    assert times_s == [0, 0, 0, 2, 6, 14, 30, 62, 122, 182, 242]
    assert station.guess("2718") == "Too many guesses. Try again in 52 s."
    assert station.guess("2718", is_local=True) is True


def test_a_pass_ends_with_idleness_a_lock_or_a_new_pin(station):
    gate = station.gate
    used = gate.set_first_pin("2718", is_local=True)
    idle, locked = (gate.unlock("2718", is_local=True) for _ in range(2))
    gate.lock(locked)
    station.now_s += PASS_LASTS_S - 1
    assert [gate.admits(used, renew=True), gate.admits(idle), gate.admits(locked)] == [1, 1, 0]
    station.now_s += 2
    assert [gate.admits(used), gate.admits(idle)] == [True, False]
    station.pin_file.set("3141")
    assert not gate.admits(used)


def test_a_damaged_file_opens_nothing(station):
    station.pin_file.set("2718")
    station.pin_file.path.write_bytes(b"")
    assert not station.gate.awaits_pin
    assert station.guess("") == "That is not the PIN."
