"""Which files make the kit for a puzzle of given sizes."""

from dataclasses import dataclass, field

from manifold3d import Manifold

from calibration.errors import RigError
from calibration.kit import fittings, pieces, solids
from calibration.kit.board import board, fence_half
from calibration.kit.cards import board_cards
from calibration.kit.sheets import PAPERS, KitFile, marker_sheets
from calibration.rig.schema import Puzzle
from calibration.so101.gripper import GAUGE_RING_MM
from calibration.so101.markers import KIT_PEG_COUNTS, drawn_pegs_mm

BED_MM = 220.0

BOARD_THICKNESS_MM = (4.0, 20.0)
_PEG_DIAMETER_MM = (3.0, 30.0)
_THINNEST_MM = 2.0
_LEAST_ROOM_PAST_CAP_MM = 0.5


@dataclass
class Kit:
    """The files of a kit, and notes for whoever prints them."""

    files: list[KitFile] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, solid: Manifold, remark: str, copies: int = 1) -> None:
        self.files.append(KitFile(f"{name}.stl", solids.stl(solid), f"print {copies}: {remark}"))
        if (longest_mm := max(solids.size_mm(solid))) > BED_MM:
            self.notes.append(
                f"{name}.stl is {longest_mm:.0f} mm long, more than most printers take."
            )

    def add_pegs(self, puzzle: Puzzle, board_mm: float) -> None:
        size = f"{puzzle.peg_diameter_mm:g} mm thick, {puzzle.peg_length_mm:g} mm above the board"
        self.add("peg", pieces.peg(puzzle, board_mm), size, puzzle.pegs)

    def add_disks(self, puzzle: Puzzle, *, plain: bool = False) -> None:
        for number, diameter_mm in enumerate(puzzle.disk_diameters_mm, 1):
            disk = pieces.disk(puzzle, number, plain=plain)
            self.add(f"disk-{number}", disk, f"{diameter_mm:g} mm, in its own colour")


def make_kit(puzzle: Puzzle, *, play_mm: float, riser_mm: float) -> Kit:
    """Makes an SO-101's parts. `play_mm` is the gap on each side where two of them fit together."""
    kit = Kit()
    kit.add(
        "riser", fittings.riser(riser_mm), f"only for a tall toy; lifts the arm {riser_mm:g} mm"
    )
    if puzzle.mat:
        return kit
    check_printable(puzzle)
    obstacle = _why_no_board(puzzle)
    if obstacle:
        kit.notes.append(f"The board, its pegs and its markers are left out: {obstacle}.")
    else:
        _add_board(kit, puzzle, play_mm)
    kit.add_disks(puzzle)
    use = f"for `hanoi calibrate pegs --ring {GAUGE_RING_MM:g}`"
    kit.add("gauge-ring", pieces.gauge_ring(puzzle, play_mm), use)
    kit.add("marker-clip", fittings.marker_clip(play_mm), "holds the marker on the gripper")
    if puzzle.clearance_mm - play_mm - pieces.CAP_WALL_MM >= _LEAST_ROOM_PAST_CAP_MM:
        use = f"only for a toy's flat pegs, which it makes {pieces.TAPER_MM:g} mm longer"
        kit.add("peg-cap", pieces.peg_cap(puzzle, play_mm), use, puzzle.pegs)
    else:
        kit.notes.append(
            "The peg cap is left out: the disks' holes are too tight to pass over one."
        )
    for paper in PAPERS:
        sheets = marker_sheets(paper, None if obstacle else puzzle.pegs)
        kit.files.append(
            KitFile(f"markers-{paper}.pdf", sheets, f"on {paper.title()} paper, at 100%")
        )
    return kit


def _add_board(kit: Kit, puzzle: Puzzle, play_mm: float) -> None:
    thinnest_mm, thickest_mm = BOARD_THICKNESS_MM
    thickness_mm = puzzle.board_height_mm
    if not thinnest_mm <= thickness_mm <= thickest_mm:
        thickness_mm = thinnest_mm
        kit.notes.append(
            f"The board is {thickness_mm:g} mm thick, not the rig's {puzzle.board_height_mm:g}. "
            "If you use it, correct board_height_mm."
        )
    parts = board(puzzle, thickness_mm, play_mm)
    for name, part in parts.items():
        use = "joins the board to the arm's base" if name == "key" else f"the tile for peg {name}"
        kit.add(f"board-{name.lower()}", part, use)
    for name, side in (("left", -1), ("right", 1)):
        half = fence_half(puzzle, side, parts["key"], play_mm)
        kit.add(
            f"fence-{name}", half, "stands round the board, and keeps a dropped disk within reach"
        )
    kit.add_pegs(puzzle, thickness_mm)


def _why_no_board(puzzle: Puzzle) -> str | None:
    if puzzle.pegs not in KIT_PEG_COUNTS:
        return f"it is drawn for {' or '.join(map(str, KIT_PEG_COUNTS))} pegs, not {puzzle.pegs}"
    card = board_cards(puzzle.pegs)[0]
    card_edge_mm = card.markers[0].centre_mm[0] - max(up for _, up in card.outline_mm)
    widest_mm = 2 * (card_edge_mm - drawn_pegs_mm(puzzle.pegs)[0, 0] - puzzle.clearance_mm)
    if puzzle.disk_diameters_mm[-1] > widest_mm + 1e-6:
        return f"a disk over {widest_mm:.0f} mm across would lie on the markers"
    return None


def check_printable(puzzle: Puzzle) -> None:
    """Raises if the puzzle's pegs or disks are too thin or too thick to print."""
    thinnest_mm, thickest_mm = _PEG_DIAMETER_MM
    if not thinnest_mm <= puzzle.peg_diameter_mm <= thickest_mm:
        cause = f"peg_diameter_mm must be from {thinnest_mm:g} to {thickest_mm:g}"
    elif puzzle.disk_thickness_mm < _THINNEST_MM:
        cause = f"disk_thickness_mm must be at least {_THINNEST_MM:g}"
    elif puzzle.disk_diameters_mm[0] - puzzle.hole_diameter_mm < 2 * _THINNEST_MM:
        cause = f"the smallest disk needs {_THINNEST_MM:g} mm all round its hole"
    else:
        return
    raise RigError(f"This puzzle cannot be printed: {cause}. Correct the rig's [puzzle] section.")
