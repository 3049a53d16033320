"""Copies a rig for the journal, with enough to read its pictures again and nothing private."""

import hashlib
import tomllib
from contextlib import suppress
from functools import cached_property

import tomlkit

from calibration.rig.file import RigFile
from controller.errors import InputError
from controller.journal.cropping import Crop, as_png
from controller.journal.redaction import Redactor, strings_in
from controller.vision.capture.pictures import read_picture


class RigCopy:
    """Holds a rig without its comments and passwords, so that it can be sent to a stranger."""

    def __init__(self, rig_file: RigFile) -> None:
        self.rig_file = rig_file
        settings = tomllib.loads(rig_file.text)
        self.redactor = Redactor(strings_in(settings))
        # Written afresh from its values, since a comment may hold last year's password.
        self._settings = self.redactor.data(settings)
        self.digest = hashlib.sha256(repr(self._settings).encode()).hexdigest()

    @cached_property
    def crop(self) -> Crop | None:
        """Returns the crop for pictures, or None if the board's place is unknown and none may be kept."""
        if vision := self.rig_file.rig.vision:
            with suppress(InputError):
                taught = read_picture(self.rig_file.picture_path(vision.pictures[0].file))
                return Crop(vision.pegs_px, (taught.shape[1], taught.shape[0]))
        return None

    def files(self) -> dict[str, bytes]:
        """Returns the rig's text and its cropped pictures, by their file names."""
        files, settings = {}, dict(self._settings)
        if vision := self.rig_file.rig.vision:
            entries = []
            for number, picture in enumerate(vision.pictures, 1):
                name = f"rig-pictures/{number}.png"
                entries.append({**settings["vision"]["pictures"][number - 1], "file": name})
                with suppress(InputError):
                    if self.crop:
                        taught = read_picture(self.rig_file.picture_path(picture.file))
                        files[name] = as_png(self.crop.applied_to(taught))
            settings["vision"] = {**settings["vision"], "pictures": entries}
        return {"rig.toml": tomlkit.dumps(settings).encode(), **files}
