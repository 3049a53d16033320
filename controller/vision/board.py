"""Reads what is on each peg from one picture, or refuses with a reason.

**Finding.** A picture is first lined up with the taught one (`alignment`), and brought to its
light. On each peg a search then finds the run of disks, in any order, whose outlines best follow
the edges and colours there (`stacking`). It knows nothing of the rules, or of what the arm meant to
do. Each outline is drawn onto its edges and measured (`measuring`).

**Believing.** A position is given only if every disk is found once and passes four tests. The disk
*shows* most of the outline and colour that it showed in this rig's own pictures. It is *seated*: as
low as its hole allows, no larger than it should be, with its peg through it, and not leaning on
the peg's tip (`tilt`). It has *no rival*: no other disk, and no stack without it, fits the picture
nearly as well (`disk_checks`). And it is *in the clear*: nothing on or against its stack is
unexplained by the disks and the empty scene (`occlusion`). Anything less is a refusal, for which
`verdict` finds the cause.

**Before and after.** A move changes two pegs. A peg whose pixels are still those of the last
verified picture, or of a taught one, holds what it held then, and is not searched (`memory`). The
pegs that did change get no benefit of the doubt, so a move is verified only by what is seen.

**Learning.** The first picture gives a camera, sizes and colours (`teach`). Every later picture of
a known position joins the same fit, and adds colours and the scenery that the disks hid (`model`).

**The paper mat.** If the first picture shows the mat's markers, they give the camera and the three
places (`mat`). Each place is then a peg of no thickness, round which disks are looked for more
widely. A disk is seated if it is near its place and near the middle of the one below, and nothing
holds it. The reading also says where each disk stands, in millimetres (`places`).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from calibration.messages import Message
from controller.errors import InputError
from controller.vision.alignment import Alignment
from controller.vision.appearance import matches, tones
from controller.vision.disk_checks import SHOWS, Finding, named, shows, tested
from controller.vision.geometry import Floats, Mask
from controller.vision.measuring import CanvasView, Measured, measure
from controller.vision.memory import KnownPeg, known_pegs, unchanged_pegs
from controller.vision.model import Model
from controller.vision.occlusion import covered_pegs, unseen_pegs
from controller.vision.places import with_places
from controller.vision.quality import Quality
from controller.vision.reading import Image, Reading, Reason, Stacks
from controller.vision.stacking import Column
from controller.vision.strays import Stray, Strays, find_strays
from controller.vision.teach.claims import check_further_picture
from controller.vision.teach.input_checks import check_position
from controller.vision.verdict import judge, loose_disks, stacks_of

_CAMERA_MOVED = Reading(
    Reason.CAMERA_MOVED,
    Message(
        "The camera or the board has moved too far. Put it back, or teach the camera again (`hanoi "
        "calibrate vision`)."
    ),
)
_NO_BOARD = Reading(
    Reason.NO_BOARD,
    Message(
        "The board that was taught is not in view. Uncover it and aim the camera as before, or "
        "teach the camera again (`hanoi calibrate vision`)."
    ),
)
_HIDDEN = Reading(
    Reason.OBSTRUCTED, Message("Something hides much of the board. Clear the view of it.")
)


@dataclass(frozen=True)
class Inspection:
    """A reading, with the evidence for it."""

    reading: Reading
    motion: Floats | None = None
    """From the taught picture's pixels to this one's, if the board was found."""
    findings: Sequence[Finding] = ()
    """Peg by peg, each from the bottom up."""
    covered_pegs: frozenset[int] = frozenset()
    strays: tuple[Stray, ...] = ()
    sight: CanvasView | None = None


class Board:
    """Reads pictures of one set from one view.

    Only `remember` and `teach` change what it knows, so a refused picture never affects the next.
    """

    def __init__(self, model: Model) -> None:
        self.disks = model.disks
        self.warnings: tuple[str, ...] = ()
        self._taught: tuple[KnownPeg, ...] = ()
        self._verified: tuple[KnownPeg, ...] = ()
        self._latest: tuple[Image | None, Model, Inspection] = None, model, Inspection(_NO_BOARD)
        """What was last inspected, since that is usually the picture to be remembered."""
        self._use(model)

    @property
    def model(self) -> Model:
        return self._learned[0]

    def read(self, image: Image) -> Reading:
        """Says what is on each peg, or why that cannot be told."""
        return self.inspect(image).reading

    def remember(self, image: Image, state: Stacks) -> None:
        """Learns from a verified position. A picture that does not read as `state` is ignored."""
        model, (frame, read_by, inspection) = self.model, self._latest
        if frame is not image or read_by is not model:
            inspection = self.inspect(image)
        if inspection.reading.state == state and inspection.sight:
            seen = [finding.measured for finding in inspection.findings]
            self._verified = known_pegs(model, seen, inspection.sight)
            if model.has_news(state):
                self._use(model.including(seen, inspection.sight))

    def teach(self, image: Image, state: Stacks) -> None:
        """Learns from a position on a person's word, even one that cannot yet be read.

        Raises `InputError`, and learns nothing, if the picture plainly shows something else.
        """
        check_position(state, self.disks, len(self.model.layout.feet))
        (model, columns), inspection = self._learned, self.inspect(image, afresh=True)
        if (sight := inspection.sight) is None:
            raise InputError(inspection.reading.message)
        seen = [finding.measured for finding in inspection.findings]
        if stacks_of(model, inspection.findings) != state:
            places = zip(columns, state, strict=True)
            placed = [each for column, stack in places for each in column.place(stack, sight)]
            seen = measure(model.layout, placed, sight, model.shading)
            check_further_picture(model, columns, inspection.findings, seen, sight)
        if inspection.reading.state != state:
            model = model.tolerating(seen, sight).with_scenery_of(seen, sight)
        self._taught, self._verified = (*known_pegs(model, seen, sight), *self._taught), ()
        self._use(model.including(seen, sight))

    def inspect(self, image: Image, *, afresh: bool = False) -> Inspection:
        """Reads a picture, and keeps the evidence. `afresh` compares it with no earlier picture."""
        model, columns = self._learned  # Once, since another thread may replace them meanwhile.
        alignment = model.survey.align(image)
        cut = model.canvas.cut(image, alignment.motion)
        if refusal := Quality.hopeless(cut, model.quality):
            return Inspection(refusal)
        if alignment.holds:
            sight = model.view(image, alignment.motion, cut)
            known = unchanged_pegs(() if afresh else (*self._verified, *self._taught), sight)
            inspection = _judged(
                model, _found(model, columns, known, sight), known, sight, image, alignment
            )
        elif alignment.found and model.survey.is_partly_in(image, alignment.motion):
            inspection = Inspection(_HIDDEN)
        else:
            is_elsewhere = model.survey.is_elsewhere_in(image)
            inspection = Inspection(_CAMERA_MOVED if is_elsewhere else _NO_BOARD)
        if inspection.reading.state is None and (excuse := Quality.of(cut).excuse(model.quality)):
            return replace(inspection, reading=excuse)
        self._latest = image, model, inspection
        return inspection

    def disk_colours(self, image: Image) -> Mask:
        """Returns disks x rows x columns: the pixels of a whole picture that have each one's colour.

        A disk that has no colour of its own gets none.
        """
        model = self.model
        seen = tones(image, model.survey.gains(image, model.survey.align(image).motion))
        suits = matches(model.palette.distances(seen)) > 0.5
        return suits & ~model.colourless[:, None, None]

    def _use(self, model: Model) -> None:
        self._learned = model, [Column(model, peg) for peg in range(len(model.layout.feet))]


def _found(
    model: Model,
    columns: Sequence[Column],
    known: Mapping[int, Sequence[Measured]],
    sight: CanvasView,
) -> list[Finding]:
    """Searches the pegs whose stacks are not `known`, and tests each disk that turns up."""
    kept = [each for stack in known.values() for each in stack]
    free = sorted(set(range(1, model.disks + 1)) - {each.seat.disk for each in kept})
    searched = (column for peg, column in enumerate(columns) if peg not in known)
    proposed = [placed for column in searched for placed in column.likeliest(sight)]
    seen = measure(model.layout, proposed, sight, model.shading)
    placed = named(model, seen, free)
    if [each.disk for each in placed] != [each.disk for each in proposed]:
        seen = measure(model.layout, placed, sight, model.shading)
    seen = _with_slivers_refound(model, columns, seen, sight)
    findings = [*(Finding(each, None) for each in kept), *tested(model, columns, seen, free, sight)]
    return sorted(findings, key=lambda each: each.placed.peg)


def _with_slivers_refound(
    model: Model, columns: Sequence[Column], seen: list[Measured], sight: CanvasView
) -> list[Measured]:
    """Tries each faint disk that lies under another where its own edges alone would put it.

    The search favours a place in which more of a disk is uncovered, which can be a little too far out.
    """
    covered = {disk for each in seen for disk in each.seat.below}
    for index, each in enumerate(seen):
        disk, peg, below = each.seat
        if disk in covered and (before := shows(model, each, disk)) < SHOWS:
            placed = [other.placed for other in seen]
            placed[index] = columns[peg].place((*below, disk), sight)[-1]
            again = measure(model.layout, placed, sight, model.shading)
            if shows(model, again[index], disk) > before:
                seen = again
    return seen


def _judged(
    model: Model,
    findings: Sequence[Finding],
    known: Mapping[int, object],
    sight: CanvasView,
    image: Image,
    alignment: Alignment,
) -> Inspection:
    strays, loose = Strays(), loose_disks(model, findings)
    if loose:
        seated = [each.placed for each in findings if not each.doubt]
        strays = find_strays(model, image, alignment.motion, loose, seated)
    covered = covered_pegs(model, findings, strays.found, sight)
    unseen = unseen_pegs(model, findings, sight) if loose or not alignment.is_sure else set()
    if not alignment.is_sure:
        covered |= (
            unseen  # A board that has slid by a whole peg lines up fairly well, but lacks one.
        )
    covered, unseen = covered.difference(known), unseen.difference(known)
    reading = with_places(judge(model, findings, covered, unseen, strays), model, findings, sight)
    return Inspection(reading, alignment.motion, findings, frozenset(covered), strays.found, sight)
