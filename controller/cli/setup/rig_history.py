"""`hanoi rig list`, `compare` and `restore`."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.errors import RigError
from controller.cli.station_options import RigOption
from controller.errors import InputError

if TYPE_CHECKING:
    from calibration.rig.file import RigFile
    from calibration.rig.schema import Rig

_WHICH = "A number from `hanoi rig list`, or a rig file."


def list_rigs(rig: RigOption = None) -> None:
    """List the earlier rigs, which every save keeps, newest first."""
    from calibration.rig_history import changed_sections, earlier_rigs

    path = _rig_path(rig)
    earlier = earlier_rigs(path)
    if not earlier:
        _choose("0", path)
        print(f"{path} has no earlier rigs. One is kept each time it is saved.")
        return
    rigs = [_sound_rig(file) for file in (path, *(kept.path for kept in earlier))]
    print(f"{0:>3}  the present rig, {path}{'' if rigs[0] else ', which cannot be read'}")
    for number, (kept, (newer, older)) in enumerate(zip(earlier, pairwise(rigs), strict=True), 1):
        if older is None:
            remark = "; it cannot be read"
        elif newer is None:
            remark = ""
        else:
            remark = f", when {', '.join(changed_sections(older, newer)) or 'no setting'} changed"
        print(f"{number:>3}  until {kept.replaced:%Y-%m-%d %H:%M:%S}{remark}")


def compare(
    old: Annotated[str, typer.Argument(metavar="[OLD]", help=_WHICH)] = "1",
    new: Annotated[
        str,
        typer.Argument(metavar="[NEW]", help="The rig to compare it with. The present one is 0."),
    ] = "0",
    rig: RigOption = None,
) -> None:
    """Say how far each peg moved between two rigs, and which settings changed."""
    from calibration.rig_history import differences

    path = _rig_path(rig)
    changes = differences(_choose(old, path).rig, _choose(new, path).rig)
    print(f"From {_title(old)} to {_title(new)}:")
    print(*(f"  {change}" for change in changes or ["No setting changed."]), sep="\n")


def restore(
    which: Annotated[str, typer.Argument(metavar="[OLD]", help=_WHICH)] = "1",
    rig: RigOption = None,
) -> None:
    """Go back to an earlier rig. The present one is kept, so this can be undone."""
    from calibration import rig_history

    path = _rig_path(rig)
    chosen, present, existed = _choose(which, path), _sound_rig(path), path.is_file()
    if present and chosen.text == _choose("0", path).text:
        print("That is the same as the present rig. Nothing has been changed.")
        return
    changes = rig_history.differences(present, chosen.rig) if present else []
    rig_history.restore(chosen, path)
    print(f"Restored {_title(which)} as {path}.", *(f"  {change}" for change in changes), sep="\n")
    if existed:
        print("The rig that it replaced is now number 1.")


def _rig_path(rig: Path | None) -> Path:
    from calibration.files import default_rig_path

    return rig or default_rig_path()


def _is_number(which: str) -> bool:
    return which.isdecimal() and len(which) < 10


def _title(which: str) -> str:
    if not _is_number(which):
        return which
    return f"rig {int(which)}" if int(which) else "the present rig"


def _choose(which: str, rig_path: Path) -> "RigFile":
    from calibration.rig.file import RigFile
    from calibration.rig_history import earlier_rigs

    if not _is_number(which):
        if not Path(which).is_file():
            raise InputError(f"{which!r:.200} is no file. Give a number from `hanoi rig list`.")
        return RigFile.load(Path(which))
    paths = [rig_path, *(kept.path for kept in earlier_rigs(rig_path))]
    if int(which) >= len(paths):
        raise InputError(
            f"There is no rig {which}: {rig_path} has {len(paths) - 1 or 'no'} earlier "
            f"{'rig' if len(paths) == 2 else 'rigs'}. See `hanoi rig list`."
        )
    return RigFile.load(paths[int(which)])


def _sound_rig(path: Path) -> "Rig | None":
    from calibration.rig.file import RigFile

    try:
        return RigFile.load(path).rig
    except RigError:
        return None
