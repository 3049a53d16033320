"""The questions that a set-up opens with: which arm, which port and which camera."""

from collections.abc import Callable, Mapping, Sequence

from calibration.messages import Message, sentences
from calibration.procedures.questions import Choose, Chore, Dialogue, Job, Say, Write
from calibration.rig.models import MODELS

_NO_WEBCAM = Message(
    "No webcam was found. Plug it straight into this computer, and close any other program that "
    "uses it. On Windows and macOS, allow camera access in the privacy settings. On Linux, your "
    "user must be in the group “video”. A phone or a network camera needs its URL."
)


def choose_arm(saved: str | None = None) -> Dialogue[str]:
    """Asks which arm it is. The rig's own comes first, and then every arm that has a preset."""
    arms = {name: model.title for name, model in MODELS.items() if model.preset}
    first = {saved: MODELS[saved].title} if saved else {}
    model: str = yield Choose("arm", Message("Which arm is it?"), first | arms)
    return model


def choose_port(trouble: str, ports: Callable[[], Sequence[str]]) -> Dialogue[str | None]:
    """Says what the trouble is, and helps to find the port. None means to try the same one again."""
    options = {
        "unplug": Message("Find its port by unplugging it"),
        "look": Message("Try again"),
        "type": Message("Type the port's name"),
    }
    match (yield Choose("port", trouble, options)):
        case "unplug":
            return (yield from find_port_by_unplugging(ports))
        case "type":
            text = Message("The port's name, such as COM3 or /dev/ttyACM0:")
            return (yield Write("port-name", text)) or None
    return None


def find_port_by_unplugging(ports: Callable[[], Sequence[str]]) -> Dialogue[str | None]:
    """Has the arm unplugged and plugged in again, and gives the port that appears.

    That port need not have the name that it had before.
    """
    yield Chore(Job.UNPLUG_USB, Message("Unplug the arm's USB cable."))
    without = set(ports())
    yield Chore(Job.PLUG_USB, Message("Plug it in again, and give it five seconds."))
    if len(found := set(ports()) - without) == 1:
        return found.pop()
    several = Message("Several ports appeared. Plug in only the arm next time.")
    none = sentences(
        Message("No port appeared. Some USB cables carry only power: try another."),
        Message("On Windows, the board's USB chip may need its maker's driver."),
    )
    yield Say(several if found else none, warns=True)
    return None


def choose_camera(webcams: Mapping[str, str], saved: str | None = None) -> Dialogue[str | None]:
    """Asks which camera to use, and gives its source, or None to search for webcams again.

    `webcams` holds their names by source.
    """
    options = {
        "look": Message("Look again for webcams"),
        "type": Message("A URL, or another source"),
    }
    # The rig's own source is not shown, since a URL may hold a password.
    same = {"same": Message("The same camera as before")} if saved else {}
    if not webcams:
        yield Say(_NO_WEBCAM, warns=not saved)
    text = Message("Which camera watches the board?")
    choice: str = yield Choose("camera", text, {**same, **webcams, **options})
    if choice == "type":
        return (yield Write("source", Message("The camera's URL, number or name:"))) or None
    return {"look": None, "same": saved}.get(choice, choice)
