"""Turns what was found into a reading, with words that tell a person what to do."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from calibration.messages import Message, counted, listed
from controller.puzzle import peg_name
from controller.vision.disk_checks import Doubt, Finding, may_be_higher
from controller.vision.model import Model
from controller.vision.reading import Reading, Reason, Stacks
from controller.vision.strays import Strays

_SETTLED = Message("Every disk is seated, in a legal position.")


def believed(findings: Sequence[Finding]) -> list[Finding]:
    """Returns each stack up to the first thing in it that is in doubt."""
    pegs = sorted({each.placed.peg for each in findings})
    piles = ([each for each in findings if each.placed.peg == peg] for peg in pegs)
    return [each for pile in piles for each in takewhile(lambda f: not f.doubt, pile)]


def stacks_of(model: Model, findings: Sequence[Finding]) -> Stacks:
    """Returns the disks that were found on each peg, from the bottom up."""
    pegs = range(len(model.layout.feet))
    return tuple(tuple(f.placed.disk for f in findings if f.placed.peg == peg) for peg in pegs)


def loose_disks(model: Model, findings: Sequence[Finding]) -> tuple[int, ...]:
    """Returns the disks that are on no believed stack."""
    seated = {each.placed.disk for each in believed(findings)}
    return tuple(disk for disk in range(1, model.disks + 1) if disk not in seated)


def judge(
    model: Model,
    findings: Sequence[Finding],
    covered: Collection[int],
    unseen: Collection[int],
    strays: Strays,
) -> Reading:
    """Gives a position if every disk is believed and no peg is covered, and otherwise the cause."""
    sound, loose = believed(findings), loose_disks(model, findings)
    stacks = stacks_of(model, sound)
    if not (loose or covered):
        settled = Reading(Reason.SETTLED, _SETTLED)
        return replace(_illegal(stacks) or settled, stacks=stacks, certain=True)

    there = [each for each in findings if each.doubt is not Doubt.ABSENT]
    doubted = [each for each in there if each.doubt in (Doubt.FAINT, Doubt.AMBIGUOUS)]
    lodged = [stray for stray in strays.found if stray.peg is not None]
    raised = [each.placed for each in there if each.doubt is Doubt.RAISED]
    if len(loose) == 1 and raised and not strays.found:
        return _not_seated(model, raised[0].disk, raised[0].peg, stacks)
    if len(loose) == 1 and lodged and not doubted:
        return _not_seated(model, lodged[0].disk, lodged[0].peg or 0, stacks)
    # Where a disk has no colour of its own, a shadow under another can pass for it.
    plain = [f for f in there if not (f.doubt and model.colourless[f.placed.disk - 1])]
    if illegal := _illegal(stacks_of(model, [f for f in plain if f.placed.peg not in covered])):
        return illegal
    all_found = len(strays.found) == len(loose) and not lodged
    if hidden := {*covered, *(() if all_found else unseen)}:
        return Reading(
            Reason.OBSTRUCTED,
            Message(
                "Something is in the way at {pegs}. Clear the view of the pegs.", pegs=_pegs(hidden)
            ),
        )
    if unclear := {each.placed.peg for each in there if each not in sound}:
        return Reading(
            Reason.CANNOT_TELL,
            Message(
                "Cannot tell: the disks on {pegs} do not show clearly. Check the board by eye.",
                pegs=_pegs(unclear),
            ),
        )
    if lodged:
        return _not_seated(model, lodged[0].disk, lodged[0].peg or 0, stacks, loose)

    missing = _missing(stacks, loose, certain=strays.off_the_pegs and not unseen)
    larger = [each for each in sound if each.placed.disk > loose[0] and not all_found]
    if under := {f.placed.peg for f in larger if may_be_higher(model.layout, f.measured)}:
        message = Message(
            "Cannot tell: disk {disk} is missing, or under a larger one on {pegs}. "
            "Check the board by eye.",
            disk=loose[0],
            pegs=_pegs(under),
        )
        return Reading(Reason.CANNOT_TELL, message, unless_hidden=missing)
    return missing


def _illegal(stacks: Stacks) -> Reading | None:
    for peg, stack in enumerate(stacks):
        for lower, upper in pairwise(stack):
            if upper > lower:
                message = Message(
                    "Disk {upper} lies on the smaller disk {lower}, on peg {peg}. "
                    "Put the larger disk below.",
                    upper=upper,
                    lower=lower,
                    peg=peg_name(peg),
                )
                return Reading(Reason.ILLEGAL_STACK, message)
    return None


def _not_seated(
    model: Model, disk: int, peg: int, stacks: Stacks, loose: tuple[int, ...] = ()
) -> Reading:
    if model.layout.has_pegs:
        message = Message(
            "Disk {disk} is held or lodged above its place on peg {peg}. Let it down.",
            disk=disk,
            peg=peg_name(peg),
        )
    else:
        message = Message(
            "Disk {disk} is not lying squarely on place {peg}. Put it down flat and centred.",
            disk=disk,
            peg=peg_name(peg),
        )
    return Reading(Reason.NOT_SEATED, message, stacks, loose or (disk,))


def _missing(stacks: Stacks, loose: tuple[int, ...], *, certain: bool) -> Reading:
    message = counted(
        "Disk {disks} is out of place. Put it back.",
        "Disks {disks} are out of place. Put them back.",
        len(loose),
        disks=listed(loose),
    )
    return Reading(Reason.MISSING_DISK, message, stacks, loose, certain)


def _pegs(pegs: Collection[int]) -> Message:
    names = listed(map(peg_name, sorted(pegs)))
    return counted("peg {names}", "pegs {names}", len(pegs), names=names)
