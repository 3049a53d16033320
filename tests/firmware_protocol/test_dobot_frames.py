import json
import random

import pytest

from controller.arms.dobot.alarms import alarm_in_words
from firmware_protocol import dobot

SUCK = dobot.tool(jaws=False, pump=True, hold=True)
OUR_REQUESTS = {
    "get_pose": dobot.POSE,
    "get_alarms": dobot.ALARMS,
    "clear_alarms": dobot.CLEAR_ALARMS,
    "set_home_point": dobot.home_point(200, 0, 50, 0),
    "home": dobot.HOME,
    "suction_on": SUCK,
    "suction_off": dobot.tool(jaws=False, pump=True, hold=False),
    "suction_pump_off": dobot.tool(jaws=False, pump=False, hold=False),
    "gripper_close": dobot.tool(jaws=True, pump=True, hold=True),
    "gripper_open": dobot.tool(jaws=True, pump=True, hold=False),
    "gripper_pump_off": dobot.tool(jaws=True, pump=False, hold=False),
    "ptp_coordinate_params": dobot.speeds(120, 80),
    "ptp_common_params": dobot.speed_ratios(50, 30),
    "ptp_movl_xyz": dobot.straight_to(220, 80, 12.25, 15),
    "ptp_checksum_ff": dobot.straight_to(203, 31, 20, 0),
    "ptp_checksum_00": dobot.straight_to(202, 31, 20, 0),
    "ptp_header_bytes_inside_payload": dobot.straight_to(200, 85.3330078125, 20, 0),
    "queue_start": dobot.RUN_QUEUE,
    "queue_force_stop": dobot.FORCE_STOP,
    "queue_clear": dobot.EMPTY_QUEUE,
    "queue_current_index": dobot.PROGRESS,
}


@pytest.fixture(scope="module")
def vectors(shared):
    recorded = json.loads((shared / "devices/vectors/dobot.json").read_text())
    return {v["name"]: bytes.fromhex(v["hex"]) for v in recorded["requests"] + recorded["replies"]}


def progress_reply(data):
    return b"\xaa\xaa\x0a\xf6\x00" + data + bytes([(10 - sum(data)) % 256])


def test_requests_are_the_bytes_of_three_public_sdks(vectors):
    assert {n: bytes(r) for n, r in OUR_REQUESTS.items()} == {n: vectors[n] for n in OUR_REQUESTS}


def test_replies_are_read_as_those_sdks_read_them(vectors):
    def data(request, name):
        return request.find_reply(vectors[name])

    assert dobot.pose_from(data(dobot.POSE, "pose")) == dobot.Pose(
        (200, -50.5, 12.25), 10, (-14.25, 30.5, 40, 24.25)
    )
    assert dobot.alarms_from(data(dobot.ALARMS, "alarms")) == {18, 68}
    assert dobot.index_from(data(SUCK, "queued_ack")) == 300
    assert dobot.index_from(data(dobot.PROGRESS, "current_index")) == 300
    assert dobot.PROGRESS.find_reply(vectors["queued_ack"] + bytes(dobot.PROGRESS)) is None


@pytest.mark.parametrize("control", [0x00, 0x01, 0x03, 0x43])
def test_a_reply_need_not_repeat_the_control_byte(control):
    body = bytes([62, control, 7]) + bytes(7)
    frame = b"\xaa\xaa\x0a" + body + bytes([-sum(body) % 256])
    assert SUCK.find_reply(frame) == body[2:]


def test_an_index_of_almost_two_to_the_64_is_no_index():
    assert dobot.index_from((2**64 - 2).to_bytes(8, "little")) is None


def test_a_target_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        dobot.straight_to(200, float("nan"), 0, 0)


def test_every_alarm_has_words_and_its_number():
    assert alarm_in_words(0x43) == "joint 2 is at its lower limit (alarm 0x43)"
    assert alarm_in_words(0x21) == "a point on the way is out of reach (alarm 0x21)"
    assert all(f"0x{number:02X}" in alarm_in_words(number) for number in range(128))


def test_frames_are_found_after_noise_wherever_it_is_cut_and_with_headers_inside_them():
    rng = random.Random(3)
    for _ in range(1000):
        sent = [bytes(rng.choices(b"\xaa\xaa\x0a\x01", k=8)) for _ in range(3)]
        noise = bytes(rng.choices(b"\xaa\xaa\xaa\x0a\xf6\x00\xfa", k=rng.randrange(30)))
        stream = noise + progress_reply(bytes(8))[: rng.randrange(13)]
        stream += b"".join(map(progress_reply, sent))
        assert dobot.PROGRESS.find_reply(stream) == sent[-1]
        assert dobot.PROGRESS.find_reply(stream[: -rng.randrange(1, 15)]) == sent[-2]


def test_no_frame_with_one_byte_changed_or_missing_is_accepted():
    frame = progress_reply(bytes(range(1, 9)))
    for at, byte in enumerate(frame):
        for other in [b"", *(bytes([b]) for b in range(256) if b != byte)]:
            assert dobot.PROGRESS.find_reply(frame[:at] + other + frame[at + 1 :]) is None
