"""Imports a lens from a calibration that ROS or OpenCV made."""

import math
import re
from typing import Any

from pydantic import ValidationError

from calibration.lens.file_formats import LensFileError, Repeated, Table, read_tables
from calibration.lens.plausibility import MOST_OFF_CENTRE
from calibration.rig.schema import Lens

LARGEST_FILE_BYTES = 1_000_000

_MATRIX_KEYS = ("cameramatrix", "intrinsicmatrix", "intrinsics", "mtx", "k")
_DISTORTION_KEYS = (
    "distortioncoefficients",
    "distortioncoeffs",
    "distortion",
    "distcoeffs",
    "distcoeff",
    "dist",
    "d",
)
_STEREO_KEYS = [(("m1", "k1", "cameramatrix1"), ("d1", "distcoeffs1")),
                (("m2", "k2", "cameramatrix2"), ("d2", "distcoeffs2"))]  # fmt: skip
_RMS_KEYS = ("avgreprojectionerror", "reprojectionerror", "rms")
_PINHOLE_MODELS = ("plumb_bob", "rational_polynomial", "radtan")
_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d+)([eE][-+]?\d+)?", re.ASCII)

_MOST_SKEW = 1e-3


def import_lens(
    text: str, size_px: tuple[int, int] | None, usual_size_px: tuple[int, int]
) -> tuple[Lens, list[str]]:
    """Reads a lens from a file's text, and gives it with notes for the user, or raises `LensFileError`.

    `size_px` is what the user says the pictures measured. If neither they nor the file say,
    `usual_size_px` is taken, provided that the optical centre is near its middle.
    """
    cameras = [
        (table, matrix, _find(table, distortion_keys))
        for table in read_tables(text)
        for matrix_keys, distortion_keys in [(_MATRIX_KEYS, _DISTORTION_KEYS), *_STEREO_KEYS]
        if isinstance(matrix := _find(table, matrix_keys), dict | list)
    ]
    if not cameras:
        raise LensFileError(
            "it has no `camera_matrix`. Give a ROS camera_info or oST file, "
            "or OpenCV's YAML, XML or JSON"
        )
    table, matrix, distortion = cameras[0]
    notes = []
    if any(other[1:] != (matrix, distortion) for other in cameras):
        notes.append(
            "The file holds more than one camera, and the first was taken. "
            "For another, delete the ones before it in a copy."
        )
    fx, fy, cx, cy = _pinhole(matrix)
    size_px = _size_px(table, size_px)
    if size_px is None:
        size_px = width, height = usual_size_px
        if max(abs(cx / width - 0.5), abs(cy / height - 0.5)) > MOST_OFF_CENTRE:
            raise LensFileError(
                f"it does not say how large its pictures were, and its centre ({cx:.0f}, {cy:.0f}) "
                f"does not suit {width}x{height}. Give the size, as in --size 1280x720"
            )
        notes.append(
            f"The file does not say how large its pictures were, so {width}x{height} was taken. "
            "If that is wrong, give --size."
        )
    if not (0 < cx < size_px[0] and 0 < cy < size_px[1]):
        raise LensFileError(
            f"its centre ({cx:.0f}, {cy:.0f}) is outside a picture of {size_px[0]}x{size_px[1]}. "
            "Correct the size"
        )
    rms = _find(table, _RMS_KEYS)
    try:
        lens = Lens(
            width_px=size_px[0],
            height_px=size_px[1],
            fx=fx,
            fy=fy,
            cx=cx,
            cy=cy,
            distortion=_distortion(table, distortion),
            rms_px=_number(rms, "the error") if _NUMBER.fullmatch(_word(rms)) else None,
        )
    except ValidationError as error:
        mistake = error.errors()[0]
        raise LensFileError(
            f"{mistake['loc'][0]} cannot be {mistake['input']!r:.40}. Calibrate the camera again"
        ) from None
    return lens, notes


def _find(table: Table, keys: tuple[str, ...]) -> Any:
    key = next((key for key in keys if key in table), None)
    if key and isinstance(table[key], Repeated):
        raise LensFileError(f"it gives `{key}` twice. Delete the one that is wrong")
    return table[key] if key else None


def _word(value: Any) -> str:
    return value.strip().strip('"').lower() if isinstance(value, str) else ""


def _number(value: Any, what: str) -> float:
    if not (_NUMBER.fullmatch(_word(value)) and math.isfinite(float(_word(value)))):
        shown = f"{value!r:.40}" if isinstance(value, str) else "something"
        raise LensFileError(f"{what} holds {shown} for a number. Write numbers as in 535.9")
    return float(_word(value))


def _numbers(value: Any, what: str) -> list[float]:
    """Reads numbers from text, a list, a list of rows, or a table of `rows`, `cols` and `data`."""
    data = _find(value, ("data",)) if isinstance(value, dict) else value
    rows = data.split() if isinstance(data, str) else data
    if not isinstance(rows, list):
        raise LensFileError(f"{what} has no list of numbers. Copy the file again")
    numbers = [
        _number(item, what)
        # No list of ours is this long, and YAML's aliases could make one endless.
        for row in rows[:20]
        for item in (row[:20] if isinstance(row, list) else [row])
    ]
    if isinstance(value, dict) and {"rows", "cols"} <= value.keys():
        promised = _number(value["rows"], what) * _number(value["cols"], what)
        if promised != len(numbers):
            raise LensFileError(
                f"{what} should have {promised:.0f} numbers, but has {len(numbers)}. "
                "Write decimals with a point, or copy the file again"
            )
    return numbers


def _pinhole(matrix: Any) -> tuple[float, float, float, float]:
    match _numbers(matrix, "the camera matrix"):
        case [fx, skew, cx, 0, fy, cy, 0, 0, 1] if fx > 1 and abs(skew) <= _MOST_SKEW * fx:
            return fx, fy, cx, cy
    raise LensFileError(
        "its camera matrix is not `fx 0 cx, 0 fy cy, 0 0 1` in pixels. "
        "Correct it, or calibrate the camera again"
    )


def _distortion(table: Table, value: Any) -> list[float]:
    model = _word(_find(table, ("distortionmodel",)))
    if _word(_find(table, ("fisheyemodel", "fisheye"))) in ("1", "true"):
        model = "fisheye"
    if model and model not in _PINHOLE_MODELS:
        raise LensFileError(
            f"its distortion model is {model!r:.40}, and only OpenCV's usual one (plumb_bob) "
            "is known here. Calibrate from pictures instead"
        )
    if value is None:
        raise LensFileError("it has no `distortion_coefficients`. Copy the whole file again")
    coefficients = _numbers(value, "the distortion")
    if len(coefficients) == 4 and not model:
        raise LensFileError(
            "four distortion coefficients may be a fisheye's, which cannot be used. "
            "If they are k1, k2, p1 and p2, add a fifth that is 0"
        )
    if len(coefficients) not in (4, 5, 8, 12, 14):
        raise LensFileError(
            f"it has {len(coefficients)} distortion coefficients, not 5, 8, 12 or 14. "
            "Copy the file again"
        )
    return coefficients


def _size_px(table: Table, given_px: tuple[int, int] | None) -> tuple[int, int] | None:
    pair = _find(table, ("cameraresolution", "imagesize", "resolution"))
    sides = [_find(table, (f"image{side}", side)) for side in ("width", "height")]
    stated = [
        number
        for value in (sides if any(sides) else [pair])
        if value
        for number in _numbers(value, "the picture's size")
    ]
    if not stated:
        return given_px
    if len(stated) != 2 or not all(side.is_integer() for side in stated):
        raise LensFileError("its picture size is not a whole width and height. Correct it")
    width, height = map(int, stated)
    if given_px not in (None, (width, height)):
        raise LensFileError(f"it says that its pictures were {width}x{height}. Leave out --size")
    return width, height
