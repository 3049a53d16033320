"""The first question for a station that has been set up before: what needs doing?"""

from itertools import islice

from calibration import rig_history
from calibration.messages import Message, listed, sentences
from calibration.procedures.puzzle_sizes import Toy
from calibration.procedures.questions import Choose
from calibration.procedures.typed_pegs import as_typed_entries, rough_feet_mm
from calibration.rig.file import RigFile
from calibration.rig.schema import PEG_NAMES, Rig, is_complete
from controller.setup.context import BackError, SetupContext

_MOST_OFFERED = 10


def has_opening(context: SetupContext) -> bool:
    """Says whether there is earlier work, so that the set-up must first ask what needs doing."""
    store = context.store
    return bool(store.has_draft or store.damage or store.given.rig.puzzle or _earlier(context))


def ask_what_to_do(context: SetupContext) -> str | None:
    """Readies the context's rig, and gives what is to be done again: "pegs", "vision" or a peg."""
    while True:
        context.rig_file = context.store.resume()
        context.has_step_before, context.answers = False, 0
        if not has_opening(context):
            return None
        if context.store.damage:
            context.warn(context.store.damage)
        try:
            choice: str = context.ask(Choose("resume", _state(context), _options(context)))
            if choice == "history":
                _offer_history(context)
            elif choice == "drop":
                _may_drop_draft(context)
            elif choice != "again":
                return None if choice == "resume" else choice
            elif _may_drop_draft(context):
                context.store.is_drafting = True
                context.rig_file = _untaught(context.store.given)
                return None
        except BackError:
            continue


def _state(context: SetupContext) -> str:
    if context.store.has_draft:
        state = Message("Changes to the set-up are unfinished. They are not in use yet.")
    elif is_complete(context.rig_file.rig):
        state = Message("This station is set up already.")
    else:
        state = Message("This station's set-up is not finished.")
    return sentences(state, Message("What needs doing?"))


def _options(context: SetupContext) -> dict[str, str]:
    rig = context.rig_file.rig
    options: dict[str, str] = {"resume": Message("Carry on with what is not yet done")}
    if is_complete(rig):
        options = {
            "resume": Message("Carry on with the check"),
            **{
                name: Message("Correct the arm's aim at {peg}", peg=name) for name in rig.pegs or ()
            },
            "pegs": Message("Teach every place again: the puzzle or the arm has moved"),
            "vision": Message(
                "Teach the camera again: it has moved, or the light or the disks have changed"
            ),
        }
    if context.store.has_draft:
        options["drop"] = Message("Drop the unfinished changes")
    if _earlier(context):
        options["history"] = Message("History: restore an earlier set-up")
    return {
        **options,
        "again": Message("Start again. Nothing is replaced until the new set-up works"),
    }


def _may_drop_draft(context: SetupContext) -> bool:
    if context.store.has_draft:
        options = {"keep": Message("Keep them"), "drop": Message("Drop them")}
        text = Message("Drop the unfinished changes? They cannot be brought back.")
        if context.ask(Choose("drop", text, options)) == "keep":
            return False
        context.store.drop_draft()
    return True


def _untaught(rig_file: RigFile) -> RigFile:
    """Gives the rig with nothing taught. The rest stays, as the usual answer to each question."""
    feet_mm = dict(zip(PEG_NAMES, rough_feet_mm(rig_file.rig), strict=False))
    is_placed = feet_mm.keys() == (rig_file.rig.pegs or {}).keys() and feet_mm
    forgotten = dict.fromkeys(["teaching", "vision", "markers", "setup"])
    rig_file = rig_file.changed(
        {**forgotten, "pegs": as_typed_entries(feet_mm) if is_placed else None}
    )
    return rig_file.changed({"setup": {"done": []}})


def _earlier(context: SetupContext) -> bool:
    saved = context.store.given
    return any(rig_history.playable_rigs(saved.path, saved.rig))


def _offer_history(context: SetupContext) -> None:
    saved = context.store.given
    rigs: dict[str, RigFile] = {}
    options = {}
    for when, rig_file in islice(rig_history.playable_rigs(saved.path, saved.rig), _MOST_OFFERED):
        rigs[key := str(len(rigs) + 1)] = rig_file
        options[key] = sentences(
            Message("In use until {when:%Y-%m-%d %H:%M}.", when=when),
            _difference(rig_file.rig, saved.rig),
        )
    key = context.ask(Choose("history", Message("Which earlier set-up?"), options))
    context.say(options[key])
    text = Message("Restore it? The present one goes into the history.")
    choices = {"keep": Message("No, keep the present one"), "restore": Message("Restore")}
    if context.ask(Choose("restore", text, choices)) == "restore" and _may_drop_draft(context):
        context.store.adopt(rigs[key])
        context.say(Message("That set-up is restored. Check it before anybody plays."))


def _difference(old: Rig, present: Rig) -> str:
    if old.model != present.model or old.puzzle != present.puzzle:
        return Message("{arm}, with {puzzle}.", arm=old.model.title, puzzle=Toy.of(old).describe())
    moves_mm = rig_history.peg_moves_mm(old, present)
    moved = [
        Message("{peg} by {mm:.1f} mm", peg=peg, mm=mm) for peg, mm in moves_mm.items() if mm >= 0.1
    ]
    return sentences(
        Message("Its pegs differ: {moved}.", moved=listed(moved)) if moved else "",
        Message("Its camera was taught differently.") if old.vision != present.vision else "",
    ) or Message("Only its settings differ.")
