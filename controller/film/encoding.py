"""Captions a film's frames, and encodes them one at a time as a GIF or an MP4."""

import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import lru_cache, reduce
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
from PIL import GifImagePlugin, ImageDraw, ImageFont
from PIL import Image as Picture

from controller.errors import InputError
from controller.vision.reading import Image

FRAMES_PER_S = 10

Frames = Callable[[], Iterator[Image]]
"""Gives the frames from the beginning, each time it is called."""

_NIGHT, _INK = (0x20, 0x14, 0x0D), (0xE9, 0xF2, 0xF6)
_GIF_COLOURS = 63
_PALETTE_FRAMES, _PALETTE_STRIDE = 20, 7
_UNNOTICED = 14
"""A pixel that has changed by no more levels than this keeps its colour, so noise costs nothing."""
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) - 8
_MP4_CODEC = "avc1" if sys.platform == "darwin" else "vp09"
"""OpenCV brings an H.264 encoder only on macOS. Browsers play VP9 too, but not its default, mp4v."""


def captioned(picture: Image, caption: str) -> Image:
    """Adds a strip under the picture, so that the words hide none of it."""
    return np.vstack([picture, _strip(caption, picture.shape[1])])


@lru_cache(maxsize=2)
def _strip(caption: str, width_px: int) -> Image:
    height_px = 2 * (width_px // 28 + 1)
    strip = Picture.new("RGB", (width_px, height_px), _NIGHT)
    font = ImageFont.load_default(0.56 * height_px)
    ImageDraw.Draw(strip).text((width_px / 2, height_px / 2), caption, _INK, font, anchor="mm")
    return np.asarray(strip)


def as_gif(frames: Frames) -> bytes:
    """Encodes the frames as a GIF that stores only the pixels that change.

    Pillow's own `save` would hold every frame in memory.
    """
    samples = list(islice(frames(), 0, _PALETTE_FRAMES * _PALETTE_STRIDE, _PALETTE_STRIDE))
    palette = _palette_for(np.vstack(samples))
    # Dithering hides the bands in a smooth background. On what moves, it would double the size.
    backdrop = _rgb(_dithered(samples[0])).quantize(palette=palette, dither=Picture.Dither.NONE)
    file, shown = io.BytesIO(), None
    for frame in frames():
        picture = _rgb(frame).quantize(palette=palette, dither=Picture.Dither.NONE)
        picture.paste(backdrop, mask=Picture.fromarray(~_changed(frame, samples[0])))
        if shown is None:
            file.writelines(GifImagePlugin.getheader(picture.copy(), info={"loop": 0})[0])
            shown, is_changed = frame.copy(), np.ones(frame.shape[:2], bool)
        else:
            is_changed = _changed(frame, shown)
            np.copyto(shown, frame, where=is_changed[..., None])
        left, top, width, height = cv2.boundingRect(is_changed.astype(np.uint8))
        picture.paste(_GIF_COLOURS, mask=Picture.fromarray(~is_changed))
        patch = picture.crop((left, top, left + max(width, 1), top + max(height, 1)))
        settings = {"duration": 1000 // FRAMES_PER_S, "transparency": _GIF_COLOURS, "disposal": 1}
        file.writelines(GifImagePlugin.getdata(patch, (left, top), **settings))
    return file.getvalue() + b";"


def _dithered(frame: Image) -> Image:
    height_px, width_px = frame.shape[:2]
    pattern = _BAYER[np.arange(height_px)[:, None] % 4, np.arange(width_px) % 4]
    return np.asarray(np.clip(frame + pattern[..., None], 0, 255), np.uint8)


def _changed(frame: Image, shown: Image) -> Image:
    difference = reduce(np.maximum, cv2.split(cv2.absdiff(frame, shown)))
    # A faint change over an area is a shadow, which would leave a stain if it were not redrawn.
    blurred = cv2.absdiff(cv2.blur(frame, (5, 5)), cv2.blur(shown, (5, 5)))
    drift = reduce(np.maximum, cv2.split(blurred))
    is_changed = (difference > _UNNOTICED) | (drift > _UNNOTICED // 3)
    # Unbroken runs compress better than scattered pixels do.
    run = np.ones((1, 15), np.uint8)
    return np.asarray(cv2.morphologyEx(is_changed.astype(np.uint8), cv2.MORPH_CLOSE, run) > 0)


def _palette_for(samples: Image) -> Picture.Image:
    """Chooses the GIF's colours, and leaves the last one free to stand for "unchanged"."""
    palette = _rgb(samples[::3, ::3]).quantize(_GIF_COLOURS, Picture.Quantize.MAXCOVERAGE, kmeans=2)
    colours = (palette.getpalette() or [])[: 3 * _GIF_COLOURS]
    palette.putpalette(colours + colours[:3] * (_GIF_COLOURS + 1 - len(colours) // 3))
    return palette


def _rgb(frame: Image) -> Picture.Image:
    return Picture.fromarray(np.ascontiguousarray(frame[..., ::-1]))


def as_mp4(frames: Frames) -> bytes:
    """Encodes the frames as an MP4, or raises `InputError` if OpenCV cannot."""
    rest = frames()
    first = next(rest)
    with tempfile.TemporaryDirectory(prefix="hanoi-") as folder:
        path, size_px = Path(folder) / "film.mp4", (first.shape[1], first.shape[0])
        writer = cv2.VideoWriter(
            str(path), cv2.VideoWriter.fourcc(*_MP4_CODEC), FRAMES_PER_S, size_px
        )
        if not writer.isOpened():
            raise InputError("This build of OpenCV cannot write an MP4. Record a .gif instead.")
        shown = first.copy()
        for frame in chain([first], rest):
            np.copyto(
                shown, frame, where=_changed(frame, shown)[..., None]
            )  # Noise is slow to encode.
            writer.write(shown)
        writer.release()
        return path.read_bytes()


FORMATS: dict[str, tuple[int, Callable[[Frames], bytes]]] = {
    ".gif": (480, as_gif),
    ".mp4": (640, as_mp4),
}
"""The greatest width in pixels, and the encoder, for each ending of a file's name."""
