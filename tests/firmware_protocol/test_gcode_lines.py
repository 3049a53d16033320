"""The codecs for GRBL and Marlin."""

import ast
import pickle
import random

import pytest

from firmware_protocol import grbl, marlin
from firmware_protocol.framing import LineParser, words
from firmware_protocol.marlin import Notice

GRBL = {
    b"ok": grbl.Answer(),
    b"error:22": grbl.Answer(22),
    b"ALARM:1": grbl.Alarm(1),
    b"Grbl 1.1h ['$' for help]": grbl.Banner((1, 1)),
    b"$110=500.000": grbl.Setting(110, 500),
    b"[GC:G0 M8]": grbl.Modes(frozenset({"G0", "M8"})),
    b"<Run|MPos:-20.000,-35.500,-4.000|FS:900,0>": grbl.Status("Run", (-20, -35.5, -4)),
    b"<Hold:0|WPos:1.000,2.000,3.000|Bf:15,128|Pn:XH|WCO:4.000,5.000,-6.000>": grbl.Status(
        "Hold:0", (1, 2, 3), True, (4, 5, -6), "XH"
    ),
}
MARLIN = {
    b"ok": Notice.OK,
    b"ok N7 P15 B3": Notice.OK,
    b"echo:busy: processing": Notice.BUSY,
    b"busy: paused for user": Notice.BUSY,
    b"start": Notice.STARTED,
    b"Error:Printer halted. kill() called!": Notice.HALTED,
    b"echo:Home XYZ First": Notice.UNHOMED,
    b"Resend: 12": marlin.Resend(12),
    b"X:10.00 Y:20.00 Z:-5.00 E:0.00 Count X:1.00 Y:2.00 Z:3.00": marlin.Position((10, 20, -5)),
    b"hanoi 31 31": marlin.Mark(31),
    b'echo:Unknown command: "M42 P4 S255"': marlin.Unknown("M42 P4 S255"),
    b"echo:  M203 X500.00 Z5.00": marlin.Limits(203, {"X": 500, "Z": 5}),
}
CODECS = pytest.mark.parametrize(("codec", "known"), [(grbl, GRBL), (marlin, MARLIN)])


def fed_in_pieces(parser, stream, rng):
    cuts = sorted(rng.choices(range(len(stream) + 1), k=rng.randrange(12)))
    pieces = [stream[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    return [message for piece in pieces for message in parser.feed(piece)]


def test_numbered_lines_are_the_bytes_that_printrun_sent():
    commands = ["M110 N-1", "G28", "G1 X10 Y20 Z5 F3000", "M400", "M280 P0 S90", "M114"]
    assert b"".join(marlin.line(*pair) for pair in enumerate(commands, -1)) == (
        b"N-1 M110 N-1*125\nN0 G28*19\nN1 G1 X10 Y20 Z5 F3000*1\nN2 M400*37\n"
        b"N3 M280 P0 S90*16\nN4 M114*35\n"
    )


def test_all_that_the_real_grbl_said_is_read_but_for_its_asides(shared):
    rows = (shared / "devices/vectors/grbl-transcript.txt").read_text().splitlines()
    said = [ast.literal_eval(row.split(maxsplit=2)[2]) for row in rows if ' < "' in row]
    unread = {text[:4] for text in said if not LineParser(grbl.read_message).feed(text.encode())}
    assert unread == {"\r\n", ">:er", "[VER", "[OPT", "[MSG"}


def test_numbers_have_no_exponent_and_no_minus_zero():
    assert words(X=-0.0001, Y=1e-7, Z=100, F=12.3456) == "X0 Y0 Z100 F12.346"


@pytest.mark.parametrize("command", ["M8\nG0 X9", "M8\r", "M8 (pümp)", "M8 !", "G0 X" + "0" * 80])
def test_grbl_is_sent_nothing_that_it_would_misread(command):
    with pytest.raises(ValueError, match=r"GRBL|longer"):
        grbl.line(command)


@pytest.mark.parametrize("command", ["M107\nG28", "M107 ;off", "M107*3", "M118 " + "a" * 90])
def test_marlin_is_sent_nothing_that_it_would_misread(command):
    with pytest.raises(ValueError, match=r"Marlin|fit"):
        marlin.line(1, command)


@CODECS
def test_messages_come_out_the_same_however_they_are_split_and_joined(codec, known):
    rng = random.Random(1)
    for _ in range(200):
        lines = rng.choices(list(known), k=5)
        stream = b"".join(line + rng.choice([b"\n", b"\r\n"]) for line in lines)
        assert fed_in_pieces(LineParser(codec.read_message), stream, rng) == [
            known[line] for line in lines
        ]


@CODECS
def test_the_line_after_any_damage_is_read(codec, known):
    rng = random.Random(2)
    for _ in range(1000):
        spoilt, good = bytearray(rng.choice(list(known))), rng.choice(list(known))
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(spoilt) + 1)
            spoilt[at : at + rng.randrange(3)] = rng.randbytes(rng.choice([0, 1, 1, 2, 600]))
        stream = bytes(spoilt) + b"\n" + good + b"\n"
        assert fed_in_pieces(LineParser(codec.read_message), stream, rng)[-1] == known[good]


@CODECS
def test_no_line_with_a_byte_that_is_not_text_is_accepted(codec, known):
    for line in known:
        for at in range(len(line)):
            for byte in (b"\0", b"\x1b", b"\xb2"):
                assert (
                    LineParser(codec.read_message).feed(line[:at] + byte + line[at + 1 :] + b"\n")
                    == []
                )


@pytest.mark.parametrize(
    "line",
    [
        b"<Idle|MPos:1.000,2.000>",
        b"<Idle|MPos:1.00,2.000,3.000>",
        b"<Idle|MPos:1000,2.000,3.000>",
        b"<Idle|MPos:1.0000,2.000,3.000>",
        b"<Idl|MPos:1.000,2.000,3.000>",
        b"<Idle|MPos:1.000,2.000,3.000|WCO:1.000,2.000,>",
        b"<Idle|MPos:1.000,2.000,3.000<Run|MPos:1.000,2.000,3.000>",
        b">:ok",
        b"okok",
    ],
)
def test_grbl_lines_that_are_nearly_right_are_dropped(line):
    assert LineParser(grbl.read_message).feed(line + b"\r\n") == []


def test_a_mark_with_a_wrong_digit_and_the_wait_of_an_idle_printer_are_dropped():
    assert LineParser(marlin.read_message).feed(b"hanoi 31 81\nhanoi 3 31\nwait\nokay\n") == []


def test_a_line_with_no_end_is_not_hoarded():
    splitter = LineParser(str)
    for _ in range(2000):
        assert splitter.feed(b"x" * 4096) == []
    assert len(pickle.dumps(splitter)) < 4096
    assert splitter.feed(b"ok\nok\n") == ["ok"]
