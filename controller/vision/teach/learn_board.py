"""Learns a set from pictures of known positions and two clicks on each peg."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from calibration.messages import Message, sentences
from controller.errors import InputError
from controller.vision.board import Board
from controller.vision.disk_checks import Doubt
from controller.vision.geometry import Floats
from controller.vision.mat import find_mat
from controller.vision.model import Model, model_of
from controller.vision.reading import Image, Stacks
from controller.vision.teach.counting import check_count
from controller.vision.teach.first_picture import fit_layout
from controller.vision.teach.input_checks import check_clicks, check_states
from controller.vision.teach.lookalikes import unsafe_view, warnings_for
from controller.vision.teach.perspective import Clicks
from controller.vision.verdict import stacks_of

_Pictures: TypeAlias = Sequence[tuple[Image, Stacks]]
_PegsPx: TypeAlias = Sequence[tuple[float, float, float, float]]

_PICTURES_FITTED = 2
_WORST_CLICK = 6.0
"""How far a click may be from the fit, in standard deviations."""
_LEAST_TRACED, _LEAST_MEAN_TRACED = 0.45, 0.65


def teach_board(pictures: _Pictures, pegs_px: _PegsPx) -> Board:
    """Learns from pictures that a person has just given, or raises `InputError` to say what is wrong.

    `pegs_px` has foot x, foot y, tip x and tip y of each peg, in the first picture. The camera
    should stay where it is for the others.
    """
    board, faults = _learned(pictures, pegs_px, count=True)
    if faults:
        raise InputError(faults[0])
    return board


def learn_board(pictures: _Pictures, pegs_px: _PegsPx) -> Board:
    """Learns from pictures that were accepted earlier. One that is in doubt only earns a warning."""
    board, faults = _learned(pictures, pegs_px, count=False)
    board.warnings = (*faults, *board.warnings)
    return board


def _learned(pictures: _Pictures, pegs_px: _PegsPx, *, count: bool) -> tuple[Board, list[str]]:
    check_states([stacks for _, stacks in pictures], len(pegs_px))
    pictures = [(image, tuple(map(tuple, stacks))) for image, stacks in pictures]
    points = np.array(pegs_px, float).reshape(-1, 2, 2)
    check_clicks(points, pictures[0][0])

    # The search for the disks starts from one picture. If the first hides too much, the next may not.
    attempts, failures = [], []
    same_size = [i for i, (image, _) in enumerate(pictures) if image.shape == pictures[0][0].shape]
    for first in same_size[:_PICTURES_FITTED]:
        try:
            board = _first_board(*pictures[first], points, first, count=count)
        except InputError as failure:
            failures.append(failure)
            continue
        attempts.append((board, _taught_the_rest(board, pictures, first)))
        if not attempts[-1][1]:
            break
    if not attempts:
        raise failures[0]
    board, faults = min(attempts, key=lambda attempt: len(attempt[1]))
    return board, [*faults, *unsafe_view(board.model)]


def _clicks_in(image: Image, stacks: Stacks, points: Floats) -> Clicks:
    """Returns the places that the mat's markers give, or with no mat, the person's clicks."""
    if (mat := find_mat(image)) is None:
        return Clicks.made(points, image.shape[1::-1], np.array(list(map(bool, stacks))))
    clicks = Clicks.on_mat(mat)
    if len(points) != len(clicks.points) or (
        np.linalg.norm(points[:, 0] - clicks.points[:, 0], axis=1).max() > clicks.spacing_px / 2
    ):
        raise InputError(
            Message(
                "The paper mat is in view, but the clicks are not on its places A, B and C. Click "
                "those in order. To use a toy with pegs, take the mat away."
            )
        )
    return clicks


@lru_cache(maxsize=6)
def _first_model(pixels: bytes, shape: tuple[int, ...], stacks: Stacks, points: bytes) -> Model:
    """Fits one picture. That takes seconds, and each check, set-up step and show asks for it."""
    image = np.frombuffer(pixels, np.uint8).reshape(shape)
    clicks = _clicks_in(image, stacks, np.frombuffer(points).reshape(-1, 2, 2))
    return model_of(image, fit_layout(image, stacks, clicks))


def _first_board(image: Image, stacks: Stacks, points: Floats, index: int, *, count: bool) -> Board:
    model = _first_model(image.tobytes(), image.shape, stacks, points.tobytes())
    if count:
        check_count(image, stacks, _clicks_in(image, stacks, points), model)
    if model.fit.click_misfit > _WORST_CLICK:
        raise InputError(
            Message(
                "The clicks do not fit upright pegs of one length on a flat board. "
                "Click each peg again: first where it meets the board, then its tip."
            )
        )
    if model.traced.min() < _LEAST_TRACED or model.traced.mean() < _LEAST_MEAN_TRACED:
        why = Message("No outline was found for disk {disk}.", disk=int(model.traced.argmin()) + 1)
        raise InputError(_unreadable(index, why))
    return Board(model)


def _taught_the_rest(board: Board, pictures: _Pictures, first: int) -> list[str]:
    """Teaches the board every picture, and returns what was wrong with any."""
    faults = []
    # A fit that cannot find the disks again in its own picture has probably found the wrong edges.
    inspection = board.inspect(pictures[first][0])
    found = [each for each in inspection.findings if each.doubt in (None, Doubt.AMBIGUOUS)]
    if inspection.covered_pegs or stacks_of(board.model, found) != pictures[first][1]:
        reading = inspection.reading
        faults.append(_unreadable(first, "" if reading.state else reading.message))
    for index in (first, *(index for index in range(len(pictures)) if index != first)):
        try:
            board.teach(*pictures[index])
        except InputError as error:
            faults.append(sentences(_mismatch(index), str(error)))
    board.warnings = warnings_for(board.model)
    return faults


def _mismatch(index: int) -> Message:
    return Message(
        "Picture {number} does not show the disks where its position says.", number=index + 1
    )


def _unreadable(index: int, why: str) -> str:
    advice = Message(
        "Check the position and the clicks. Then centre the disks on their pegs so that each one "
        "shows, keep hands and arm clear, and take it again. A camera about 30 degrees up sees most."
    )
    return sentences(_mismatch(index), why, advice)
