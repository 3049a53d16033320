import pytest

from sim.verdict import Verdict

SEATED = {"t": 10.0, "event": "seated", "state": [[2], [], [1]], "disk": 1, "from": "A", "to": "C"}
TAKEN = {"t": 12.0, "event": "fault", "state": [[2], [1], []]}
PUT_BACK = {"t": 13.0, "event": "fault", "state": [[2], [], [1]]}


@pytest.mark.parametrize(
    ("events", "peg", "claimed_s", "is_true"),
    [
        ([SEATED], "C", 60.0, True),
        ([SEATED], "B", 10.2, False),
        ([SEATED, TAKEN], "C", 12.14, True),  # From a picture that was taken before the disk went.
        ([SEATED, TAKEN], "C", 12.5, False),
        ([SEATED, TAKEN], "B", 12.14, False),
        ([SEATED, TAKEN, PUT_BACK], "C", 13.14, False),
        ([PUT_BACK], "C", 13.14, False),
    ],
)
def test_a_claim_is_true_only_while_the_disk_is_seen_where_the_arm_put_it(
    events, peg, claimed_s, is_true
):
    verdict = Verdict()
    for event in events:
        verdict.witness(event)
    assert verdict.judge_claim(1, peg, claimed_s) == is_true
    assert verdict.false_claims == (not is_true)
    assert not verdict.judge_claim(1, peg, claimed_s), "one move bears out one claim"
