"""Sketches of the poses in which a person must put an SO-101, a disk or the tower."""

from itertools import accumulate

from calibration.geometry import toward
from calibration.procedures.questions import Chore, Guide, Job, Question
from calibration.procedures.svg import ARM, DISK, INK, MARK, WOOD, Canvas, svg
from calibration.rig.schema import PEG_NAMES
from calibration.so101.kinematics import ELBOW, JAW, LIFT, PAN, ROLL, WRIST

_SHOULDER = 30 + 116j
_LINKS_MM = (116, 135, 62)
_MIDDLE_DEG, _FOLDED_DEG = (90, 0, 0), (172, -4, -48)
"""The slopes of the upper arm, the forearm and the gripper."""
_TURNS_DEG = {LIFT: (97, 135), ELBOW: (10, 45), WRIST: (-12, -50), JAW: (12, 50)}


def drawing_for(question: Question) -> str | None:
    """Gives the picture that goes with a question, as SVG, if it has one."""
    match question:
        case Question(drawing=str(drawing)):
            return drawing
        case Chore(Job.HOLD_MIDDLE):
            return svg(_from_the_side(_MIDDLE_DEG)[0], _from_above(0))
        case Chore(Job.PLUG_ONE_SERVO | Job.TURN_JOINT as job, _, joint):
            return _one_joint(joint, turning=job is Job.TURN_JOINT)
        case Chore(Job.FOLD) | Guide(_, None):
            return svg(_from_the_side(_FOLDED_DEG)[0], _from_above(85))
        case Guide(_, int(peg), height_mm):
            return on_peg(peg, height_mm)
    return None


def disk_in_jaws(pitch_deg: float, proud_mm: float = 0.0) -> str:
    """Shows a level disk between the fingers, from the front and from the side."""
    front, side = Canvas(9), Canvas(9)
    for canvas in (front, side):
        canvas.box(-21, 21 + 10j, DISK)
    _fingers(front, proud_mm * 1j)
    tip = (proud_mm + 4) * 1j
    side.line(tip, tip + toward(180 - pitch_deg, 60), colour=ARM, width_mm=8)
    for canvas in (front, side):
        canvas.line(-42, 42, colour=MARK, width_mm=0.8)
    return svg(front, side)


def tower(*, on_mat: bool) -> str:
    """Shows the whole tower on A, from the front."""
    canvas = _pegs(3, on_mat=on_mat)
    for level, radius_mm in enumerate((30, 24, 18)):
        canvas.box(-radius_mm + 10j * level, radius_mm + 10j * (level + 1), DISK)
    return svg(canvas)


def _fingers(canvas: Canvas, tips: complex) -> None:
    """Draws the fingers as the person sees them, with the fixed one darker and on the right."""
    canvas.box(tips - 29, tips - 21 + 58j, ARM)
    canvas.box(tips + 21, tips + 29 + 58j, INK)
    canvas.box(tips - 29 + 58j, tips + 29 + 70j, ARM)


def _from_the_side(slopes_deg: tuple[float, ...]) -> tuple[Canvas, list[complex]]:
    """Draws the arm from the side. Gives the canvas, and the place of each joint's servo."""
    canvas = Canvas()
    links = map(toward, slopes_deg, _LINKS_MM)
    shoulder, elbow, wrist, palm = accumulate(links, initial=_SHOULDER)
    along = toward(slopes_deg[-1])
    canvas.line(-110, 340, width_mm=3)
    canvas.box(-55, 45 + 62j, ARM)
    canvas.line(palm - 5j * along, palm + (98 - 5j) * along, width_mm=11)
    canvas.line(palm + (20 + 20j) * along, palm + (98 + 7j) * along, colour=ARM, width_mm=11)
    canvas.links(62j, shoulder, elbow, wrist, palm)
    canvas.circle(jaw := palm + (20 + 20j) * along, 20, "#fff")
    return canvas, [31j, shoulder, elbow, wrist, (wrist + 2 * palm) / 3, jaw]


def _from_above(swing_deg: float) -> Canvas:
    """Draws the arm from above, with the person at the bottom. A positive swing is to their right."""
    canvas = Canvas()
    canvas.box(-125 - 215j, 125 - 125j, WOOD)
    for name, x_mm in zip(PEG_NAMES, (-80, 0, 80), strict=False):
        canvas.circle(x_mm - 160j, 10, INK)
        canvas.text(x_mm - 195j, name)
    canvas.box(-50 - 30j, 50 + 55j, ARM)
    canvas.links(0, toward(swing_deg - 90, 170 if swing_deg else 110))
    canvas.person(-275j)
    return canvas


def _one_joint(joint: int, *, turning: bool) -> str:
    side, servos = _from_the_side(_MIDDLE_DEG)
    side.circle(servos[joint], 28, MARK)
    if not turning:
        return svg(side)
    if joint == PAN:
        above = _from_above(0)
        above.turn(0, 100, -104, -145)
        return svg(side, above)
    if joint == ROLL:
        front = Canvas()
        front.box(-22 - 24j, 22 - 2j, INK)
        front.box(-22 + 2j, 22 + 24j, ARM)
        front.turn(0, 60, 150, 30)
        return svg(side, front)
    side.turn(servos[joint], 90, *_TURNS_DEG[joint])
    return svg(side)


def _pegs(count: int, *, on_mat: bool = False) -> Canvas:
    canvas = Canvas(14)
    canvas.box(-45 - (1j if on_mat else 6j), 80 * count - 35, WOOD)
    for peg in range(count):
        canvas.box(80 * peg - 4, 80 * peg + 4 + (0.5j if on_mat else 55j), WOOD)
        canvas.text(80 * peg - 18j, PEG_NAMES[peg])
    return canvas


def on_peg(peg: int, height_mm: float = 0.0, *, on_mat: bool = False) -> str:
    """Shows the gripper holding a disk at the foot or the tip of a peg, from the front."""
    canvas = _pegs(max(peg + 1, 3), on_mat=on_mat)
    underside = 80 * peg + (45j if height_mm else 0)
    canvas.box(underside - 21, underside + 21 + 10j, DISK)
    _fingers(canvas, underside)
    canvas.line(
        underside - 40 + 10j * bool(height_mm), underside + 40 + 10j * bool(height_mm), colour=MARK
    )
    return svg(canvas)
