"""Each picture that the program draws for the manual, as a function that gives the file's bytes."""

import io
from contextlib import closing
from pathlib import Path

import cv2
import pypdfium2
from PIL import Image, ImageOps

from calibration.kit.sheets import mat_sheet
from calibration.rig.file import RigFile, preset_text
from calibration.so101.placement_picture import draw_placement
from calibration.so101.toy_suitability import assess
from controller.simulation.station import playing_world
from sim.optics.studio.picture import Studio
from tests.docs.pictures import wiring
from tests.docs.pictures.kit import assembled_kit
from tests.support.games import scenario


def _preset(name):
    return RigFile.from_text(Path("rig.toml"), preset_text(name)).rig


def _png(image):
    file = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "PNG", optimize=True)
    return file.getvalue()


def _placement():
    picture = draw_placement(assess(_preset("kit").puzzle, None).placement)
    return _png(Image.fromarray(picture[..., ::-1]))


def _mat():
    with closing(pypdfium2.PdfDocument(mat_sheet("a4"))) as sheet:
        return _png(ImageOps.expand(sheet[0].render().to_pil().convert("RGB"), 1, "grey"))


def _camera_view(board):
    """Shows as much of a simulated station as its camera takes in."""
    world = playing_world(scenario(disks=5, board=board), lambda event: None)
    studio = Studio(world.view_as_set_up)
    left, top, width, height = map(round, studio.camera_box)
    picture = studio.picture(world.scene_now())[top : top + height, left : left + width]
    small = cv2.resize(picture, (560, 420), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


PICTURES = {
    "kit.png": lambda: _png(assembled_kit(_preset("kit").puzzle)),
    "camera-place.png": _placement,
    "camera-view.jpg": lambda: _camera_view("kit"),
    "mat.png": _mat,
    "mat-view.jpg": lambda: _camera_view("mat"),
    "wiring-so101.svg": lambda: wiring.so101().encode(),
    "wiring-servos.svg": lambda: wiring.servos_on_pins(_preset("eezybot").servos).encode(),
    "wiring-pca9685.svg": lambda: wiring.servos_on_pca9685(_preset("pca9685").servos).encode(),
}
