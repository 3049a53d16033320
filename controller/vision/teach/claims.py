"""Refuses what a person says of a picture, but only where the picture plainly says otherwise."""

from collections.abc import Sequence

from calibration.messages import Message
from controller.errors import InputError
from controller.puzzle import peg_name
from controller.vision.appearance import UNLIKE
from controller.vision.disk_checks import SHOWS, Finding, dispensable, shows
from controller.vision.measuring import CanvasView, Measured
from controller.vision.model import Model
from controller.vision.painting import Painting
from controller.vision.stacking import Column
from controller.vision.verdict import believed


def check_further_picture(
    model: Model,
    columns: Sequence[Column],
    findings: Sequence[Finding],
    claimed: Sequence[Measured],
    sight: CanvasView,
) -> None:
    """Raises `InputError` if the reader's `findings` contradict where the disks are said to be."""
    places, sound = {each.seat.disk: each.seat for each in claimed}, believed(findings)
    for disk, peg, below in (each.measured.seat for each in sound):
        if model.colourless[disk - 1] and len(sound) < model.disks:
            continue  # Its name is sure only when all the others are.
        if peg != places[disk].peg:
            raise InputError(
                Message(
                    "The camera sees disk {disk} on peg {seen}, not on peg {said}. "
                    "Check the position.",
                    disk=disk,
                    seen=peg_name(peg),
                    said=peg_name(places[disk].peg),
                )
            )
        if min(below, default=disk) < disk:
            raise InputError(
                Message(
                    "The camera sees disk {disk} on a smaller one. Put the larger disk below.",
                    disk=disk,
                )
            )
    painting = Painting(model.layout, [each.placed for each in claimed], sight.on_picture)
    spare = set(dispensable(model, columns, claimed, sight, lead_px=0))
    for each in claimed:
        disk, peg, _ = each.seat
        if disk in spare or not _may_be_there(model, each, painting, sight):
            raise InputError(
                Message(
                    "The camera cannot see disk {disk} in its place on peg {peg}. Check the "
                    "position, seat each disk so that it shows, and keep hands and arm clear.",
                    disk=disk,
                    peg=peg_name(peg),
                )
            )


def _may_be_there(model: Model, seen: Measured, painting: Painting, sight: CanvasView) -> bool:
    if shows(model, seen, seen.seat.disk) >= SHOWS**2:
        return True
    # In another light a disk may have a colour that is new, but not one that is something else's.
    distances = sight.distances[:, painting.whole_disk(seen.placed)]
    return bool(
        seen.traced > SHOWS and (distances.min(axis=0) > UNLIKE / 2).sum() > distances[0].size / 2
    )
