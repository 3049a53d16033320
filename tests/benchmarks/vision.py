"""How well and how fast the board is read: right, refused and wrong for each set.

    python -m tests.benchmarks.vision [photos] [film] [renders] [mat] [lodged] [upright]
        [path-traced] [reference] [speed]

The photographs and the film are real and model-labelled, and are skipped where absent. All else is
simulated.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from controller.errors import InputError
from controller.puzzle import apply_move, solve, tower
from controller.vision.teach.learn_board import learn_board, teach_board
from sim.optics.room import Room
from sim.optics.view import reference_view
from tests.benchmarks import vision_path_traced
from tests.benchmarks.vision_baseline import ColourRanges
from tests.conftest import SHARED
from tests.controller.vision.mat_scenes import MatStage
from tests.controller.vision.photos import film_frames, frames_of, spoiled, taught_by
from tests.controller.vision.scenes import FAULTS, Stage, hsv, kit, random_view

HELD_OUT_SEED = 40_000
"""Seeds from here up were not looked at while the reader was being written."""
SHOTS_PER_SET = 50
SHOTS_PER_MAT = 18
MAT_FAULTS = ("illegal", "dropped", "gone", "lodged", "held", "hand")
SPOILED_COPIES = 2
OAK = (176, 124, 72)


def outcome(read, truth):
    """Refusing a picture that has no settled position is right."""
    return "right" if read == truth else "refused" if read is None else "wrong"


def row(name, counts):
    figures = "".join(f"{counts[key]:9}" for key in ("right", "refused", "wrong"))
    print(f"{name:44}{figures}", flush=True)


def heading(title):
    print(f"\n{title:44}{'right':>9}{'refused':>9}{'wrong':>9}")


def photos():
    """Each set is taught from its first frame, which is not counted."""
    if not SHARED.is_dir():
        print("The photographs are not here.")
        return
    heading("Real photographs")
    rng, boards, rows = np.random.default_rng(0), [], defaultdict(Counter)
    for path in sorted((SHARED / "photos").glob("*/labels.json")):
        name = path.parent.name
        if name.startswith("calibration") or name == "white_pegless":
            continue
        first, *others = frames_of(path.parent)
        try:
            boards.append(board := teach_board([(first.image, first.state)], first.pegs_px))
        except InputError as error:
            print(f"{name}: {error}")
            continue
        for frame in others:
            kind = "clear" if frame.state else "no position"
            result = outcome(board.read(frame.image).state, frame.state)
            rows[f"{name}, {kind}"][result] += 1
        if "pegless" in name:
            rows[f"{name}, clear, taught place A too"] = taught_further(first, others)
        for frame in [first, *others] * SPOILED_COPIES:
            kind = "pegless" if "pegless" in name else "clear" if frame.state else "no position"
            result = outcome(board.read(spoiled(frame.image, rng)).state, frame.state)
            rows[f"~ spoiled copies, {kind}"][result] += 1
    for frame in frames_of(SHARED / "photos" / "white_pegless"):
        results = (outcome(board.read(frame.image).state, None) for board in boards)
        rows["white_pegless, by every board"].update(results)
    print(f"({len(boards)} sets were taught)")
    for name in sorted(rows):
        row(name.removeprefix("~ "), rows[name])


def taught_further(first, others):
    """Figurines hide much of place A, so the board is also shown the whole tower there."""
    [whole] = [frame for frame in others if frame.state == first.state[::-1]]
    board = learn_board([(each.image, each.state) for each in (first, whole)], first.pegs_px)
    return Counter(
        result
        for frame in others
        for result in [outcome(board.read(frame.image).state, frame.state)]
        if frame is not whole and (frame.state or result == "wrong")
    )


def film():
    """The board is taught from frame 0, and learns nothing more."""
    if not SHARED.is_dir():
        print("The film is not here.")
        return
    heading("A real game, filmed from above")
    first, *others = film_frames(SHARED)
    board = taught_by(first)
    row("clear frames", Counter(outcome(board.read(f.image).state, f.state) for f in others))


def taught(lessons, tally):
    """As a person would: if the first picture is turned down, centre the disks and try again."""
    for lesson, failure in zip(lessons, ("retaken", "unteachable"), strict=False):
        try:
            return teach_board(*lesson)
        except InputError as error:
            if "straight down" in str(error):
                tally["overhead"] += 1
                return None
            tally[failure] += 1
    return None


def lessons_of(stage):
    return (stage.lesson(centred) for centred in (False, True))


def path_traced(first_seed, sets, cache):
    """Each rig is read as taught from one picture, and again as it learns from what it reads."""
    rows, tally = defaultdict(Counter), Counter()
    for seed in range(first_seed, first_seed + sets):
        kind, lesson, shots = vision_path_traced.rig(seed, cache)
        board = taught([lesson], tally)
        for stage in ("one picture", "learning"):
            for shot in shots:
                state = board and board.read(shot.image).state
                for name in ["faulty"] if shot.fault else ["clean", f"clean, {kind}"]:
                    rows[f"{stage}: {name}"][shot.outcome(state)] += 1
                if state and stage == "learning":
                    board.remember(shot.image, state)
    heading(f"Mitsuba, seeds {first_seed} to {first_seed + sets - 1}")
    for name in sorted(rows):
        row(name, rows[name])
    print(f"Sets that could not be taught, and count as refused: {tally['retaken']}")


def renders(first_seed, sets):
    rows, reasons, tally = defaultdict(Counter), defaultdict(Counter), Counter()
    for seed in range(first_seed, first_seed + sets):
        stage = Stage.drawn(seed)
        overhead = tally["overhead"]
        board = taught(lessons_of(stage), tally)
        if tally["overhead"] > overhead:
            continue
        plain = board and ColourRanges(board)
        group = f"  {stage.toy.kind}, {'above' if stage.elevation_deg > 55 else 'up to'} 55 degrees"
        for shot in stage.shots(SHOTS_PER_SET):
            reading = board and board.read(shot.image)
            result = shot.outcome(reading and reading.state)
            for name in ["faulty"] if shot.fault else ["clean", group]:
                rows[name][result] += 1
            rows["plain colour ranges, all"][shot.outcome(plain and plain.read(shot.image))] += 1
            if result == "wrong":
                print(f"wrong: seed {seed}, {group.strip()}, {shot.fault}", flush=True)
            if reading and reading.state is None and reading.stacks is not None:
                kind = "certain" if reading.certain else "uncertain"
                on_a_peg = reading.certain and shot.fault in ("held", "lodged")
                named = "wrong" if on_a_peg or reading.stacks != shot.stacks else "right"
                rows[f"refusals' stacks, {kind}"][named] += 1
            if reading and shot.fault:
                reasons[shot.fault][reading.reason] += 1

    heading(f"Renders, seeds {first_seed} to {first_seed + sets - 1}")
    groups = sorted(name for name in rows if name.startswith(" "))
    refusals = [f"refusals' stacks, {kind}" for kind in ("certain", "uncertain")]
    for name in ["clean", *groups, "faulty", *refusals, "plain colour ranges, all"]:
        row(name, rows[name])
    print(f"Clean pictures read: {rows['clean']['right'] / rows['clean'].total():.1%}")
    print(f"Sets taught again: {tally['retaken']}; in vain: {tally['unteachable']}, all refused")
    print(f"Views that teaching turned down as overhead, and are left out: {tally['overhead']}")
    for fault in FAULTS:
        print(f"{fault:9}", ", ".join(f"{n} {why}" for why, n in reasons[fault].most_common()))


def mat(first_seed, sets):
    """Untidy stacks on the paper mat, and how well each stack's top disk is placed."""
    rows, tally, misses = defaultdict(Counter), Counter(), []
    for seed in range(first_seed, first_seed + sets):
        stage = MatStage.drawn(seed)
        board = taught(lessons_of(stage), tally)
        for index in range(SHOTS_PER_MAT):
            fault = MAT_FAULTS[index // 3 % len(MAT_FAULTS)] if index % 3 == 2 else None
            shot = stage.faulty(fault) if fault else stage.clean()
            reading = board and board.read(shot.image)
            result = shot.outcome(reading and reading.state)
            rows[fault or f"clean, {stage.toy.kind}"][result] += 1
            if result == "wrong":
                print(f"wrong: seed {seed}, picture {index}, {fault}", flush=True)
            if result == "right" and not fault:
                for disk in (stack[-1] for stack in shot.stacks if stack):
                    (truth_mm, height_mm), place = stage.offsets_mm[disk], reading.places[disk]
                    miss_mm = np.linalg.norm(place.offset_mm(height_mm) - truth_mm)
                    misses.append((miss_mm, miss_mm / place.error_mm))
    heading(f"The paper mat, simulated, seeds {first_seed} to {first_seed + sets - 1}")
    for name in sorted(rows):
        row(name, rows[name])
    print(f"Sets taught again: {tally['retaken']}; in vain: {tally['unteachable']}, all refused")
    for name, values in zip(("mm", "stated errors"), np.transpose(misses), strict=True):
        median, most, worst = np.quantile(values, [0.5, 0.95, 1])
        print(
            f"{len(values)} top disks missed by {name}: {median:.2f}, 95% {most:.2f}, worst {worst:.2f}"
        )


def lodged(first_seed):
    """The kit's smallest disk, seated on the other four or lodged on the tip just above them."""
    heading("Lodged just above a tall stack, simulated")
    for index, elevation_deg in enumerate((30, 40, 50, 60, 70, 75, 85)):
        rng = np.random.default_rng(first_seed + index)
        stage = Stage(rng, kit(5), random_view(rng, kit(5), elevation_deg), Room())
        if not (board := taught(lessons_of(stage), Counter())):
            print(f"{elevation_deg} degrees: teaching turned the view down")
            continue
        counts = Counter()
        for peg in list(range(3)) * 3:
            whole = tower(5, peg)
            below = tuple(stack[:-1] for stack in whole)
            rings = [*stage.rings(below), stage.lodged_on(peg, 1, below)]
            counts[outcome(board.read(stage.picture(rings, stage.arm())).state, None)] += 1
            counts[outcome(board.read(stage.clean(whole).image).state, whole)] += 1
        row(f"{elevation_deg} degrees, half of them seated", counts)


def upright(first_seed, sets):
    """A disk that stands on its edge in front of a peg, and faces the camera."""
    heading("On its edge before a peg, simulated")
    rows = defaultdict(Counter)
    for seed in range(first_seed, first_seed + sets):
        stage = Stage.drawn(seed)
        if board := taught(lessons_of(stage), Counter()):
            group = (
                f"{stage.toy.kind}, {'above' if stage.elevation_deg > 45 else 'up to'} 45 degrees"
            )
            readings = (board.read(stage.faulty("upright").image) for _ in range(8))
            rows[group].update(outcome(reading.state, None) for reading in readings)
    for name in sorted(rows):
        row(name, rows[name])


def reference(first_seed):
    """Random positions, remembered as the show does; the gripper hovers in every other one."""
    heading("The reference rig, simulated")
    rows = defaultdict(Counter)
    for index, disks in enumerate((5, 5, 5, 5, 5, 4, 3, 2, 1, 5)):
        stage = Stage.reference(first_seed + index, disks)
        board = stage.learn()
        for move in range(62):
            shot = stage.clean(over=move % 3 if move % 2 else None)
            state = board.read(shot.image).state
            rows["gripper over a peg" if move % 2 else "arm at rest"][shot.outcome(state)] += 1
            board.remember(shot.image, shot.stacks)
    for name, counts in rows.items():
        row(name, counts)


def cpu_ms(job, items):
    times = []
    for item in items:
        start = time.process_time()
        job(item)
        times.append(time.process_time() - start)
    return 1000 * np.median(times)


def speed():
    print("\nMedian CPU time, 640 x 480, the reference kit; a frame lasts 33.3 ms")
    for disks, pegs in ((1, 3), (3, 3), (5, 3), (5, 4)):
        stage = Stage.reference(HELD_OUT_SEED, disks, pegs)
        lesson = stage.lesson()
        start = time.process_time()
        board = learn_board(*lesson)
        learning_s = time.process_time() - start
        images = [stage.clean().image for _ in range(30)]
        ours, plain = cpu_ms(board.read, images), cpu_ms(ColourRanges(board).read, images)
        print(
            f"{disks} disks, {pegs} pegs: read {ours:.1f} ms, plain colour ranges {plain:.1f} ms "
            f"(x {ours / plain:.1f}), learn {learning_s:.1f} s"
        )
    stage = Stage.reference(HELD_OUT_SEED)
    board, state, ours, images = stage.learn(), stage.tower, [], []
    rings = stage.rings(state)
    for move in solve(state, tower(5, 2)):
        state = apply_move(state, move)
        moved = stage.rings(state)[sum(map(len, state[: move.target + 1])) - 1]
        rings = [ring for ring in rings if ring.diameter_mm != moved.diameter_mm] + [moved]
        images.append(stage.picture(rings, stage.arm()))
        ours.append(cpu_ms(board.read, images[-1:]))
        board.remember(images[-1], state)
    ours, plain = np.median(ours), cpu_ms(ColourRanges(board).read, images)
    print(f"In a game of 5 disks, after each move: read {ours:.1f} ms (x {ours / plain:.1f})")
    print("The slowest position, a whole tower")
    for name, colour_of in (
        ("painted", lambda n: hsv(0.3 * n, 0.8, 0.85)),
        ("wood", lambda _: OAK),
    ):
        times = []
        for disks in (2, 4, 6, 8, 10):
            rng = np.random.default_rng(HELD_OUT_SEED)
            sizes, colours = np.linspace(30, 66, disks), tuple(map(colour_of, range(disks)))
            toy = replace(kit(5), diameters_mm=tuple(sizes), thickness_mm=5.0, colours=colours)
            stage = Stage(rng, toy, reference_view(rng), Room())
            board = taught(lessons_of(stage), Counter())
            images = [stage.clean(stage.tower).image for _ in range(15)]
            times.append(f"{disks}: {cpu_ms(board.read, images):.1f} ms" if board else "untaught")
        print(f"{name} disks, {', '.join(times)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="all of them, if none is named")
    parser.add_argument("--first-seed", type=int, default=HELD_OUT_SEED)
    parser.add_argument("--sets", type=int)
    kept = Path(tempfile.gettempdir()) / "hanoi-path-traced"
    parser.add_argument("--cache", type=Path, default=kept, help="for the path-traced frames")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    parts = {
        "photos": photos,
        "film": film,
        "renders": lambda: renders(options.first_seed, options.sets or 100),
        "mat": lambda: mat(options.first_seed, options.sets or 30),
        "lodged": lambda: lodged(options.first_seed),
        "upright": lambda: upright(options.first_seed, options.sets or 30),
        "path-traced": lambda: path_traced(options.first_seed, options.sets or 20, options.cache),
        "reference": lambda: reference(options.first_seed),
        "speed": speed,
    }
    for part in options.parts or parts:
        parts[part]()


if __name__ == "__main__":
    main()
