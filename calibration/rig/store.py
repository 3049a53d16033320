"""Where a set-up keeps its work, so that it never spoils a rig that can play.

A first set-up only adds to the rig, and saves it after each step. Any other works on a draft beside
the rig. The draft outlasts a restart, and replaces the rig only once it has passed the check.
"""

from contextlib import suppress
from pathlib import Path

from calibration.errors import RigError
from calibration.rig.file import RigFile, damage_of
from calibration.rig.schema import is_complete

_NOT_SET_UP = ("lens", "exhibit")
"""The set-up never changes these, so the saved rig's are the newest."""
_OPTIONS = (("arm", "port"), ("camera", "source"))


def draft_path(rig_path: Path) -> Path:
    return rig_path.with_name(f"{rig_path.stem}-draft.toml")


class RigStore:
    """Saves each step of a set-up, either to the rig itself or to a draft beside it."""

    def __init__(self, given: RigFile) -> None:
        """`given` is the saved rig, with any port or camera that was named for this run."""
        self.given = given
        self.damage = damage_of(given.path)
        self.is_drafting = False
        self._draft_path = draft_path(given.path)

    @property
    def has_draft(self) -> bool:
        return self._draft_path.exists()

    def resume(self) -> RigFile:
        """Gives the rig to carry on with: the draft if there is a sound one."""
        self.is_drafting = bool(self.has_draft or self.damage or is_complete(self.given.rig))
        with suppress(RigError):
            draft = RigFile.from_text(self.given.path, RigFile.load(self._draft_path).text)
            given, saved = self.given.rig.model_dump(), self._on_disk().rig.model_dump()
            for section, key in _OPTIONS:
                if (value := (given[section] or {}).get(key)) != (saved[section] or {}).get(key):
                    draft = draft.changed({section: {key: value}})
            return draft
        return self.given

    def save(self, rig_file: RigFile) -> None:
        """Keeps a finished step. One that changes nothing adds nothing to the rig's history."""
        if not self.is_drafting:
            self._replace_rig(rig_file)
        elif self.has_draft or rig_file.rig != self.given.rig:
            rig_file.save_copy(self._draft_path)

    def adopt(self, rig_file: RigFile) -> RigFile:
        """Makes this the saved rig, with the present settings of the exhibit, and drops the draft."""
        present = self._on_disk().rig
        for name in _NOT_SET_UP:
            section = getattr(present, name)
            if name in present.model_fields_set and section != getattr(rig_file.rig, name):
                settings = section.model_dump(exclude_unset=True)
                rig_file = rig_file.changed({name: None}).changed({name: settings})
        self._replace_rig(rig_file := rig_file.changed({"setup": None}))
        self.drop_draft()
        return rig_file

    def drop_draft(self) -> None:
        self._draft_path.unlink(missing_ok=True)

    def _replace_rig(self, rig_file: RigFile) -> None:
        if self.damage or rig_file.rig != self._on_disk().rig:
            rig_file.save()
        self.given, self.damage = rig_file, None

    def _on_disk(self) -> RigFile:
        return RigFile.load_or_begin(self.given.path, even_if_damaged=True)
