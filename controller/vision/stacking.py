"""Finds the likeliest stack on one peg, in any order, whether or not the rules allow it.

Each disk is tried at each level, wherever its hole lets it slide. A beam search then picks
the run of them, from some level down to the board, that explains most edge in the right colours.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from controller.vision.canvas import pixel_index
from controller.vision.edges import direction_of
from controller.vision.geometry import (
    FAR,
    BoardGeometry,
    Floats,
    Ints,
    Outline,
    outline_through,
)
from controller.vision.measuring import INSIDE_PX, CanvasView
from controller.vision.model import Model
from controller.vision.painting import Placed
from controller.vision.shading import Shading

_BY_CHANCE = np.where(FAR, 0.15, 0.27).astype(np.float32)
"""The edge that earns nothing. The far side of a disk often has none to show."""
_COLOUR_ENDS = 0.6
"""What a point earns, with no edge just there, if the disk's own colour ends near it. This finds
a disk that looks a few pixels larger or smaller than the first picture led one to expect."""
_LEAST_EDGE_PX = 6
"""A level whose best option explains less is taken to be empty."""
_FURTHEST_SHIFT_PX = 16
_SAMPLED, _SHIFTS_TRIED = 4, 28
"""Every fourth point is looked at under every shift, and all points under this many of the best."""
_RUNS_KEPT = 16
_KEPT_PER_LEVEL = 12


@dataclass(frozen=True)
class _Level:
    """Every disk at one level of one peg, as flat indices into the canvas."""

    outlines: Outline
    weights: Floats
    shifts: Ints
    astray: Floats
    """A slight handicap for each shift, which grows with its size."""
    steps: Ints
    """What each shift adds to an index."""
    indices: Ints
    """Of each point's edge, and of the colour just inside it, well inside it and well outside."""


@dataclass(frozen=True)
class _Options:
    """The few things that might be at one level."""

    disks: Ints
    outlines: Outline
    worth: Floats
    """What each point of each outline earns if it shows."""


class Column:
    """Searches the places on one peg where disks can be."""

    def __init__(self, model: Model, peg: int) -> None:
        self._model, self._peg = model, peg
        layout, shape = model.layout, model.canvas.shape
        # Two disks of one colour could both claim one edge, so theirs must be further apart.
        self._apart_px = np.where(np.maximum(model.alike, model.alike.T) > 0.3, 2.0, 0.5)
        self._colour_ends = np.where(model.colourless, 0, _COLOUR_ENDS).astype(np.float32)
        self._levels: dict[int, _Level] = {}
        centres = layout.on_axis(peg, (np.array([0, model.disks]) + 0.5) * layout.thicknesses[-1])
        ends = layout.outline(centres, layout.radii[-1], layout.thicknesses[-1])
        widest = ends.points.reshape(-1, 2)
        (top, bottom), (left, right) = pixel_index(shape, np.array([widest.min(0), widest.max(0)]))
        self._window = slice(top, bottom, 2), slice(left, right, 2)

    def place(self, stack: Sequence[int], sight: CanvasView) -> list[Placed]:
        """Returns the best places for a stack that is known."""
        by_edges = replace(sight, matches=0.5 + sight.matches / 2)
        return [
            Placed(
                disk,
                self._peg,
                level,
                self._options(level, np.array([disk - 1]), by_edges).outlines[0],
            )
            for level, disk in enumerate(stack)
        ]

    def likeliest(self, sight: CanvasView) -> list[Placed]:
        """Returns the likeliest stack, bottom first."""
        present = np.flatnonzero((sight.matches[:, *self._window] > 0.5).sum(axis=(1, 2)) > 2)
        options: list[_Options] = []
        for level in range(len(present)):
            options.append(self._options(level, present, sight))
            # Nothing here or just below: whatever is higher up is not part of a stack.
            if level and all(
                np.maximum(o.worth, 0).sum(axis=1).max() < _LEAST_EDGE_PX for o in options[-2:]
            ):
                break
        run = _best_run(options, self._apart_px) if options else []
        pile = [
            Placed(int(at.disks[choice]) + 1, self._peg, level, at.outlines[choice])
            for level, (at, choice) in enumerate(zip(options, run, strict=False))
        ]
        if pile and not _fills_its_place(options[len(run) - 1], run[-1]):
            # A disk that is held just above its place fits there badly, and better one level up.
            top, worth = pile[-1], options[len(run) - 1].worth[run[-1]].sum()
            higher = self._options(len(run), np.array([top.disk - 1]), sight)
            if higher.worth[0].sum() > worth + _LEAST_EDGE_PX:
                pile[-1] = replace(top, outline=higher.outlines[0])
        return pile

    def scorer(self, pile: Sequence[Placed], sight: CanvasView) -> Callable[[list[int]], float]:
        """Returns a function for the edge that `pile`, or a stack much like it, explains."""
        found = {each.disk: each.outline for each in pile}
        # A rival differs from the pile in few places, so this keeps the cost linear in its height.
        known: dict[tuple[int, int, int], tuple[float, Placed]] = {}

        def explained(disks: list[int]) -> float:
            total, upper = 0.0, 0
            above: list[Placed] = []
            for level, disk in reversed(list(enumerate(disks))):
                if (level, disk, upper) not in known:
                    near = found.get(disk) if disks.count(disk) == 1 else None
                    known[level, disk, upper] = self._under(above[-3:], level, disk, near, sight)
                worth, placed = known[level, disk, upper]
                total, upper = total + worth, disk
                above.append(placed)
            return total

        return explained

    def _level(self, index: int) -> _Level:
        """Returns a level, which is prepared when first needed, since the model changes often."""
        if index not in self._levels:
            model = self._model
            self._levels[index] = _prepared(
                model.layout, self._peg, index, model.canvas.shape, model.shading
            )
        return self._levels[index]

    def _under(
        self,
        above: Sequence[Placed],
        index: int,
        disk: int,
        near: Outline | None,
        sight: CanvasView,
    ) -> tuple[float, Placed]:
        """Returns the most edge that a disk explains beyond those above it, and where.

        It stays `near` where it was found, if this level allows: by itself it might do better on
        the edges of the disk below.
        """
        level = self._level(index)
        outline, shifts = level.outlines[disk - 1], level.shifts.astype(np.float32)
        worth = self._seen(level, np.array([disk - 1]), level.steps, sight)[0].T / 255 - _BY_CHANCE
        points = (outline.points + shifts[:, None]).reshape(-1, 2)
        for upper in above:
            beyond = upper.outline.distance(points).reshape(worth.shape)
            worth *= beyond > self._apart_px[upper.disk - 1, disk - 1]
        totals = worth @ level.weights[disk - 1] - level.astray / 4
        if near is not None:
            close = np.hypot(*(shifts - (near.points - outline.points).mean(axis=0)).T) < 2
            totals = np.where(close | ~close.any(), totals, -np.inf)
        best = outline.moved(shifts[totals.argmax()])
        return float(totals.max()), Placed(disk, self._peg, index, best)

    def _seen(
        self, level: _Level, disks: Ints, steps: Ints, sight: CanvasView, every: int = 1
    ) -> Floats:
        """Returns disks x points x shifts: the edge, out of 255, with the disk's colour inside it."""
        at = level.indices[:, disks, ::every, None] + steps
        edged = sight.fresh.take(at[0], mode="clip")
        seen, ends, outside = sight.matches.take(at[1:], mode="clip")
        seen *= edged
        ends *= self._colour_ends[disks, None, None] * (1 - outside)
        seen += ends * (255 - seen)
        return np.asarray(seen)

    def _options(self, index: int, disks: Ints, sight: CanvasView) -> _Options:
        """Returns the few best places at a level for any of these disks, the best first."""
        level = self._level(index)
        weights = level.weights[disks]
        shares = (weights / weights.sum(axis=1, keepdims=True))[:, None]
        # A few points of an outline are enough to rule out most of its shifts.
        rough = shares[..., ::_SAMPLED] @ self._seen(level, disks, level.steps, sight, _SAMPLED)
        tried = np.argsort(level.astray - _SAMPLED * rough[:, 0])[:, :_SHIFTS_TRIED]
        seen = self._seen(level, disks, level.steps[tried[:, None]], sight)
        support = (shares @ seen)[:, 0] - level.astray[tried]

        # The best place may owe its edges to the disk above, so each disk gets a second too.
        first = support.argmax(axis=1)
        places = level.shifts[tried]
        distinct = np.abs(places - places[np.arange(len(disks)), first, None]).sum(axis=-1) >= 4
        shifts = np.concatenate([first, np.where(distinct, support, -99).argmax(axis=1)])
        rows = np.arange(len(shifts)) % len(disks)
        kept = np.argsort(-support[rows, shifts], kind="stable")[:_KEPT_PER_LEVEL]
        rows, shifts = rows[kept], shifts[kept]
        outlines = level.outlines[disks[rows]].moved(places[rows, shifts].astype(np.float32))
        return _Options(
            disks[rows], outlines, weights[rows] * (seen[rows, :, shifts] / 255 - _BY_CHANCE)
        )


def _best_run(options: list[_Options], apart_px: Floats) -> list[int]:
    """Returns the option to take at each level, bottom first, by a beam search from the top down."""
    points = np.array([each.outlines.points for each in options])
    disks = np.array([each.disks for each in options])
    # One row for each run so far: its total, its choices, its disks as bits, and which points of
    # the options further down it leaves uncovered. Row 0 is always the empty run.
    totals, runs, used = np.zeros(1), np.zeros((1, 0), int), np.zeros(1, int)
    legal = np.ones(1, bool)
    clear = np.ones((1, *points.shape[:-1]), bool)
    for level, at in reversed(list(enumerate(options))):
        bits = 1 << at.disks
        ways = totals[:, None] + _credit((clear[:, level] * at.worth).sum(axis=-1))
        # Between two orders that the edges suit alike, measuring starts from the legal one.
        ways -= 4 * (used[:, None] > bits)
        ways[used[:, None] & bits > 0] = -np.inf
        merit = ways - 0.5 * ways.max(axis=0)
        rows, choices = np.divmod(np.argsort(-merit, axis=None)[:_RUNS_KEPT], len(bits))
        # From above, a disk fits at any level, and runs that begin too high crowd the rest out.
        # So the best legal run to each option is always kept.
        stays_legal = legal[:, None] & (used[:, None] < bits)
        rows = np.concatenate([[0], np.where(stays_legal, ways, -np.inf).argmax(axis=0), rows])
        choices = np.concatenate([[0], np.arange(len(bits)), choices])
        legal = stays_legal[rows, choices]
        if level:
            beyond = at.outlines.distance(points[:level].reshape(-1, 2))
            beyond = beyond.reshape(len(bits), level, *at.worth.shape)
            uncovered = beyond > apart_px[at.disks][:, disks[:level], None]
            clear = clear[rows, :level] & uncovered[choices]
        totals, used = ways[rows, choices], used[rows] | bits[choices]
        runs = np.column_stack([choices, runs[rows]])
        totals[0], used[0], runs[0], clear[0] = 0, 0, -1, True
    return [int(choice) for choice in runs[totals.argmax()] if choice >= 0]


def _fills_its_place(options: _Options, choice: int) -> bool:
    """Says whether nearly all of an outline was found, so that no other place can suit it better."""
    worth = options.worth[choice]
    return bool((worth < 0).sum() < len(worth) / 10)


def _credit(worth: Floats) -> Floats:
    """Returns what a disk earns. One that hardly shows is likely an excuse to lift those above."""
    return np.asarray(worth - 6 - 120 * np.exp(-np.maximum(worth, 0) / 3))


def _prepared(
    layout: BoardGeometry, peg: int, level: int, shape: tuple[int, int], shading: Shading
) -> _Level:
    # What lies under a disk is not yet known, but is likely to be some of the larger ones.
    under = [layout.thicknesses[disk:].mean() for disk in range(len(layout.radii))]
    centres = layout.on_axis(peg, level * np.array(under) + layout.thicknesses / 2)
    exact = layout.outline(centres, layout.radii, layout.thicknesses)
    outlines = outline_through(exact.points.astype(np.float32))
    reach = _FURTHEST_SHIFT_PX * (1 if layout.has_pegs else 2)
    grid = np.indices((2 * reach + 1,) * 2)[::-1].reshape(2, -1).T - reach
    grid = grid[grid.sum(axis=1) % 2 == 0]
    astray = layout.astray(peg, level, grid).astype(np.float32)
    shifts = grid[astray <= 1]

    heights = np.array([(level + 1) * layout.thickness, layout.peg_length])
    low, high = layout.camera.project(layout.on_axis(peg, np.maximum.accumulate(heights)))
    along = (outlines.points - low) @ (high - low) / ((high - low) @ (high - low) + 1e-6)
    off_peg = np.linalg.norm(
        outlines.points - low - along.clip(0, 1)[..., None] * (high - low), axis=-1
    )
    behind_peg = (along > 0) & (
        off_peg < layout.peg_radius * layout.camera.magnification(layout.feet[peg])
    )
    weights = outlines.lengths * shading.weights * ~behind_peg

    disks = np.arange(len(layout.radii))[:, None]
    offsets = INSIDE_PX * np.array([0, -1, -2, 2]).reshape(-1, 1, 1, 1)
    at = pixel_index(shape, outlines.points + offsets * outlines.normals)
    on, *beside = np.ravel_multi_index(at, shape)
    area = shape[0] * shape[1]
    edge_index = direction_of(outlines.normals, shading.steps_at(level)) * area + on
    return _Level(
        outlines,
        weights.astype(np.float32),
        shifts,
        (20 + 3 * level) * astray[astray <= 1],
        shifts @ [1, shape[1]],
        np.array([edge_index, *(disks * area + each for each in beside)]),
    )
