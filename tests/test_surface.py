"""What users script against. `surface.txt` lists it: a line may be added, but never taken away."""

import csv
import inspect
import re
import shutil
from dataclasses import fields, is_dataclass
from pathlib import Path

import typer

from calibration.check_verdict import CheckVerdict
from calibration.rig.schema import Rig
from calibration.so101.toy_suitability import Outlook
from controller import puzzle, robot
from controller.arms import plugin as arm_plugin
from controller.cli.main import app
from controller.cli.station_options import BoardKind, SimulatedArm, WorldKind
from controller.doctor import checks
from controller.motion.pace import Pace
from controller.puzzle.printing import Format, Method
from controller.show.status import Phase
from controller.vision.reading import Reason
from controller.web.access.pin import Gate
from controller.web.app import exhibit_app
from firmware_protocol import register_map
from sim import plugin as sim_plugin
from sim.faults.schedule import FAULTS
from tests.controller.web.stages import FakeStage
from tests.support.commands import hanoi, json_lines
from tests.support.public_surface import IN_PASSING, LISTED

ROOT = Path(__file__).parents[1]
LENS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [600, 0, 320, 0, 600, 240, 0, 0, 1]}
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
"""
LIBRARIES = {"puzzle": puzzle, "robot": robot, "arms.plugin": arm_plugin, "sim.plugin": sim_plugin}
QUICKEST = "--sim grbl --disks 1 --speed max"
WITH_JSON = {
    "solve": "solve 1",
    "solve --at": "solve 1 --at 1",
    "solve --per-disk": "solve 1 --per-disk",
    "solve --tally": "solve 1 --tally",
    "solve --format towers": "solve 1 --format towers",
    "solve --format trace": "solve 2 --format trace",
    "solve --method iterative": "solve 1 --format trace --method iterative",
    "check": "check illegal.txt --disks 2",
    "hint": "hint A --disks 1",
    "plan": "plan --disks 1 --targets",
    "plan in legs": f"plan {QUICKEST}",
    "see": f"see {QUICKEST}",
    "doctor": f"doctor {QUICKEST}",
    "calibrate check": f"calibrate check {QUICKEST} --picture check.png",
    "calibrate toy": "calibrate toy --diameters 30,40",
    "calibrate lens": "calibrate lens --import lens.yaml",
}


def signature(function):
    whole = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()]
    return str(inspect.Signature(bare))


def library(module, prefix):
    for name in module.__all__:
        value = getattr(module, name)
        yield f"{prefix}.{name}{signature(value) if inspect.isfunction(value) else ''}"
        if not inspect.isclass(value):
            continue
        if issubclass(value, puzzle.PuzzleError):
            kinds = (puzzle.PuzzleError, ValueError)
            parent = next(kind for kind in kinds if value is not kind and issubclass(value, kind))
            yield f"{prefix}.{name} is a {parent.__name__}"
        members = [each.name for each in fields(value)] if is_dataclass(value) else vars(value)
        for member in (each for each in members if not each.startswith("_")):
            found = getattr(value, member, None)
            yield f"{prefix}.{name}.{member}{signature(found) if inspect.isfunction(found) else ''}"


def commands(command, name):
    yield name
    for option in command.params:
        for flag in (*option.opts, *option.secondary_opts):
            yield f"{name} {flag if flag.startswith('-') else flag.upper()}"
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def routes():
    described = exhibit_app(FakeStage(), Gate(None)).openapi()
    for path, methods in described["paths"].items():
        yield from (
            f"{m.upper()} {path}" for m, does in methods.items() if "public" in does["tags"]
        )
    yield from (
        f"status.{key}" for key in described["components"]["schemas"]["PublicStatus"]["properties"]
    )
    yield from (f"phase {phase}" for phase in Phase)


def rig_keys():
    schema = Rig.model_json_schema()

    def keys(table, name):
        for key, value in table["properties"].items():
            yield f"{name}.{key}"
            for inner in re.findall(r"#/\$defs/(\w+)", str(value)):
                yield from keys(schema["$defs"][inner], f"{name}.{key}")

    return keys(schema, "rig")


def registers():
    for name in ("DEVICE_ID", "BAUD", "IDENTITY", "PROTOCOL_VERSION"):
        yield f"firmware {name} = {getattr(register_map, name)}"
    for each in register_map.Register:
        yield f"register {each.name} = {each.address}, {each.count} long"
    for kind in (register_map.State, register_map.Stop, register_map.Action, register_map.Refusal):
        yield from (f"firmware {kind.__name__}.{each.name} = {each.value}" for each in kind)


def keys_in(value, name):
    if isinstance(value, list):
        for each in value:
            yield from keys_in(each, name)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{name}.{key}"
            if key in ("event", "step", "command") and isinstance(inner, str):
                yield f"{name}.{key} = {inner}"
            yield from keys_in(inner, f"{name}.{key}")


def outputs():
    """Writes in the current folder."""
    Path("illegal.txt").write_text("ab\nab\n")
    Path("lens.yaml").write_text(LENS)
    for name, line in WITH_JSON.items():
        yield from keys_in(json_lines(hanoi(*line.split(), "--json").out), f"json of {name}")
    journal = ROOT / "tests/controller/journal/format-1.sqlite"
    hanoi("report", "--journal", shutil.copy(journal, "."), "--csv", "day.csv")
    columns = next(csv.reader(Path("day.csv").read_text("utf-8-sig").splitlines()))
    yield from (f"csv column {number}: {name}" for number, name in enumerate(columns, 1))


def codes():
    kinds = {"reason": Reason, "doctor": checks.CheckResult, "check": CheckVerdict, "toy": Outlook}
    return (f"code of {name}: {code}" for name, kind in kinds.items() for code in kind)


def surface():
    flags = commands(typer.main.get_command(app), "hanoi")
    faults = (f"fault {name}" for name in FAULTS)
    kinds = (BoardKind, WorldKind, Pace, puzzle.Rules, Format, Method)
    choices = [f"choice of {kind.__name__}: {word}" for kind in kinds for word in kind]
    choices += [f"choice of SimulatedArm: {word}" for word in SimulatedArm]
    parts = (
        *(library(module, prefix) for prefix, module in LIBRARIES.items()),
        flags,
        choices,
        faults,
        routes(),
        rig_keys(),
        registers(),
        outputs(),
        codes(),
    )
    return [line for part in parts for line in part]


def test_the_public_surface_is_as_listed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    listed = {line for line in LISTED if not line.startswith(IN_PASSING)}
    offered = set(surface())
    assert sorted(listed - offered) == [], "Users rely on these."
    assert sorted(offered - listed) == [], "If these are to be kept for ever, list them."


def test_no_other_package_exports_names():
    packages = ("calibration", "controller", "firmware_protocol", "sim")
    exporting = [
        path.relative_to(ROOT).as_posix()
        for package in packages
        for path in (ROOT / package).rglob("__init__.py")
        if re.search(r"^(from|import|__all__)\b", path.read_text("utf-8"), re.MULTILINE)
    ]
    assert sorted(exporting) == ["controller/puzzle/__init__.py", "controller/robot/__init__.py"]
