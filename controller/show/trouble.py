"""Says why the show is not playing, in words that name no file or address."""

from dataclasses import dataclass

from calibration.messages import Message
from controller.show.status import Phase, Status


@dataclass(frozen=True)
class Trouble:
    """One reason for which the show is not playing."""

    message: str
    needs_person: bool = False
    """The show cannot go on until somebody comes. Other trouble may pass, or was asked for."""


_TROUBLES: dict[tuple[Phase, str | None], Trouble] = {
    (Phase.STARTING, None): Trouble(Message("The show is starting.")),
    (Phase.SETTING_UP, None): Trouble(Message("The station is not set up.")),
    (Phase.PAUSED, None): Trouble(Message("The show is paused.")),
    (Phase.STOPPED, None): Trouble(Message("The stop was pressed."), True),
    (Phase.STOPPED, "door"): Trouble(Message("The door was opened, which stopped the arm."), True),
    (Phase.HOLDING, None): Trouble(Message("The arm is holding still.")),
    (Phase.HOLDING, "button"): Trouble(Message("The arm is waiting for Start."), True),
    (Phase.HOLDING, "hand"): Trouble(Message("Something is in the play area.")),
    (Phase.HOLDING, "abandoned"): Trouble(
        Message("A visitor left their game, and the arm is waiting for a button.")
    ),
    (Phase.NEEDS_HELP, None): Trouble(Message("The board needs putting right."), True),
    (Phase.NEEDS_HELP, "off-peg"): Trouble(Message("A disk is out of place."), True),
    (Phase.NEEDS_HELP, "not-seated"): Trouble(Message("A disk is not lying flat."), True),
    (Phase.NEEDS_HELP, "illegal-stack"): Trouble(
        Message("A disk is lying on a smaller one."), True
    ),
    (Phase.NEEDS_HELP, "stuck"): Trouble(Message("The arm cannot pick a disk up."), True),
    (Phase.NEEDS_HELP, "in-jaws"): Trouble(Message("A disk is stuck in the jaws."), True),
    (Phase.NEEDS_HELP, "bumped"): Trouble(Message("The board or the camera has moved."), True),
    (Phase.NEEDS_HELP, "unreadable"): Trouble(
        Message("The camera cannot make out the board."), True
    ),
    (Phase.NEEDS_GO_AHEAD, None): Trouble(Message("The arm needs checking."), True),
    (Phase.NEEDS_GO_AHEAD, "lost"): Trouble(Message("The arm has lost its position."), True),
    (Phase.NEEDS_GO_AHEAD, "blocked"): Trouble(Message("Something is in the arm's way."), True),
    (Phase.RESTING, "heat"): Trouble(Message("The arm is cooling down.")),
    (Phase.RESTING, "light"): Trouble(Message("The light is too poor to play in.")),
    (Phase.OFFLINE, None): Trouble(Message("The arm is not answering.")),
    (Phase.OFFLINE, "camera"): Trouble(Message("The camera is not answering.")),
}


def trouble_of(status: Status) -> Trouble | None:
    """Says why the show is not playing. Gives None while it plays, waits for a visitor or is closed."""
    return _TROUBLES.get((status.phase, status.cause)) or _TROUBLES.get((status.phase, None))
