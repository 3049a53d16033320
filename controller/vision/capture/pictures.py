"""Reads picture files as a photo viewer shows them, and writes them.

Pillow decodes, because it gives a picture's size before unpacking it and raises on a file that was
cut short, where OpenCV prints a warning and fills the rest with grey.
"""

import io
import os
import stat
import warnings
from pathlib import Path
from typing import BinaryIO, cast

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps

from calibration.files import write_atomically
from calibration.messages import Message
from controller.errors import InputError
from controller.vision.reading import Image

MAX_MEGAPIXELS = 64
MAX_FILE_MB = 200
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF")
_HEIF_BRANDS = (b"ftyphei", b"ftypmif1", b"ftypavif")
_TOO_LARGE = Message("it has more than {most} megapixels. Save a smaller copy", most=MAX_MEGAPIXELS)
_JPEG_QUALITY = 95


class UnreadableError(Exception):
    """Says why, and what to do, in words that follow a colon."""


def read_picture(path: str | os.PathLike[str]) -> Image:
    """Reads a picture upright and at full size, in 8-bit colour, with any transparency on white."""
    path = Path(path)
    try:
        _check_file(path)
        with path.open("rb") as file:
            return decode_picture(file)
    except FileNotFoundError:
        cause: str = Message("there is no such file. Check the name")
    except OSError as error:
        cause = Message(
            "{cause}. Check the name and who may read it",
            cause=(error.strerror or str(error)).lower(),
        )
    except UnreadableError as error:
        cause = str(error)
    raise InputError(Message("Cannot read the picture {path}: {cause}.", path=path, cause=cause))


def write_picture(path: str | os.PathLike[str], image: Image) -> None:
    """Saves a picture in the format that its name ends in, making the folder.

    A failure spoils no old file.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in PICTURE_SUFFIXES:
        raise InputError(
            Message("Cannot write the picture {path}: end its name in .png or .jpg.", path=path)
        )
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY] if suffix in (".jpg", ".jpeg") else []
    # `imwrite` cannot take a non-ASCII name on Windows.
    encoded = cv2.imencode(suffix, image, options)[1].tobytes()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, encoded)
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise InputError(
            Message(
                "Cannot write the picture {path}: {cause}. Try another place.",
                path=path,
                cause=cause,
            )
        ) from None


def decode_picture(file: BinaryIO, enough_width_px: int | None = None) -> Image:
    """Decodes a picture, or raises `UnreadableError`.

    A JPEG may come shrunk, but to no less than `enough_width_px`.
    """
    start = file.read(16)
    file.seek(0, io.SEEK_SET)
    try:
        with PIL.Image.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_MEGAPIXELS * 1_000_000:
                raise UnreadableError(_TOO_LARGE)
            if enough_width_px:
                picture.draft(None, (enough_width_px, 1))
            PIL.ImageOps.exif_transpose(picture, in_place=True)
            return _blue_green_red(picture)
    except PIL.Image.DecompressionBombError:
        raise UnreadableError(_TOO_LARGE) from None
    except PIL.UnidentifiedImageError:
        if start[4:].startswith(_HEIF_BRANDS):
            raise UnreadableError(
                Message("it is a HEIC or AVIF photograph. Export it as JPEG")
            ) from None
        raise UnreadableError(
            Message("it is not a JPEG, PNG, WebP, BMP or TIFF. Save it as one")
        ) from None
    except (OSError, SyntaxError, ValueError):
        raise UnreadableError(Message("it is damaged or was cut short. Copy it again")) from None


def _check_file(path: Path) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError(Message("it is a folder or a device. Name a picture file"))
    if status.st_size == 0:
        raise UnreadableError(Message("the file is empty. Copy it again"))
    if status.st_size > MAX_FILE_MB * 1_000_000:
        raise UnreadableError(
            Message("the file is over {most} MB. Save a smaller copy", most=MAX_FILE_MB)
        )


def _blue_green_red(picture: PIL.Image.Image) -> Image:
    if picture.mode == "F":
        raise UnreadableError(Message("its pixels are floating-point. Save it with 8 or 16 bits"))
    if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it.
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        white = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(white, picture.convert("RGBA"))
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    return cast(Image, cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR))


# Pillow warns of odd metadata and of sizes that we refuse anyway; neither helps a user.
warnings.filterwarnings("ignore", module=r"PIL\.")
