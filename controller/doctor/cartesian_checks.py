"""The doctor's checks of an arm that takes straight moves, and says little about itself."""

from collections.abc import Iterator

from calibration.messages import Message, sentences
from controller.control.cartesian_loop import CartesianLoop
from controller.doctor.checks import Check, CheckResult
from firmware_protocol.clock import Clock
from firmware_protocol.link import Link


def check_motors(link: Link, clock: Clock) -> Iterator[Check]:
    """Says that the motors cannot be checked."""
    yield Check.skipped(
        "voltage", Message("This kind of arm cannot measure its power or its heat.")
    )


def check_connected(loop: CartesianLoop, *, is_taught: bool) -> Check:
    """Judges an arm to which the driver has connected without complaint."""
    if loop.state.stop_input:
        pressed = Message("The stop button on the machine is pressed.")
        return Check("arm", CheckResult.FAIL, pressed, Message("Release the button."))
    answers = Message("The arm answers.")
    waits = Message("The show will ask for a go-ahead before it finds its position.")
    return Check.passed(
        "arm", sentences(answers, waits) if loop.state.point_mm is None else answers
    )
