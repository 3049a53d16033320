import pytest

from calibration.rig.file import RigFile, preset_text
from calibration.rig.models import MODELS
from controller.simulation.own_rig import own_station
from controller.simulation.scenario import setup_for
from sim.people.calibrator import measured_by_ruler
from tests.support.commands import hanoi, json_lines
from tests.support.games import scenario

FAST = ("--speed", "max", "--disks", 2, "--attendant")


def saved(tmp_path, preset, **sections):
    rig_file = RigFile.from_text(tmp_path / "mine.toml", preset_text(preset)).changed(sections)
    rig_file.save()
    return rig_file


def plays(arm, rig_file):
    truth = rig_file.path.with_name("truth.jsonl")
    result = hanoi("run", "--sim", arm, "--rig", rig_file.path, *FAST, "--truth", truth)
    assert (result.status, result.out.startswith("Solved: 3 moves")) == (0, True), result.err
    assert rig_file.path.read_text("utf-8") == rig_file.text
    assert sorted(path.name for path in rig_file.path.parent.glob("mine*")) == ["mine.toml"]
    return json_lines(truth.read_text())[-1]["state"] == [[], [], [2, 1]]


@pytest.mark.long
def test_an_own_toy_is_built_and_played(tmp_path):
    puzzle = {"peg_length_mm": 80, "disk_thickness_mm": 12, "disk_diameters_mm": [34, 45]}
    pegs = {
        name: {"foot_mm": [280, y_mm, 12]} for name, y_mm in zip("ABC", (-70, 20, 110), strict=True)
    }
    rig_file = saved(tmp_path, "toy", puzzle=puzzle, pegs=pegs, arm={"model": "so100"})
    design = own_station(rig_file, "so100", 0, 2)[0].design
    assert (design.disk_diameters_mm, design.peg_length_mm, design.drawn_mm[2]) == (
        (34, 45),
        80,
        (280, 110),
    )
    assert plays("so100", rig_file)


@pytest.mark.long
def test_a_custom_arm_is_built_from_its_lengths_and_pins(tmp_path):
    servos = {"upper_arm_mm": 160, "forearm_mm": 170, "base": {"pin": 8}}
    assert plays("custom", saved(tmp_path, "al5d", arm={"model": "custom"}, servos=servos))


@pytest.mark.long
def test_a_custom_arm_may_have_its_servos_on_a_pca9685(tmp_path):
    servos = {"base": {"pin": 8}}
    assert plays("custom", saved(tmp_path, "pca9685", arm={"model": "custom"}, servos=servos))


@pytest.mark.long
def test_a_gantry_takes_the_rigs_tool_and_puzzle(tmp_path):
    tool, puzzle = {"kind": "magnet", "diameter_mm": 8}, {"disk_diameters_mm": [46, 56, 74]}
    assert plays("grbl", saved(tmp_path, "grbl", tool=tool, puzzle=puzzle))


@pytest.mark.parametrize("arm", [name for name, model in MODELS.items() if model.simulated])
def test_a_preset_gives_the_board_that_the_simulator_has_for_that_arm(tmp_path, arm):
    own = own_station(saved(tmp_path, MODELS[arm].preset), arm, 0, 1)[0].design
    stock = setup_for(0, "kit", ((1,), (), ()), arm).design
    assert own.pivot_x_mm + own.reach_mm == pytest.approx(stock.pivot_x_mm + stock.reach_mm, abs=1)
    assert own.board_thickness_mm == pytest.approx(stock.board_thickness_mm, abs=1)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (("--sim", "dobot"), "Give `--sim so101`"),
        (("--sim", "so101", "--pegs", 4), "Leave out --board and --pegs"),
        (("--sim", "so101", "--disks", 6), "lists 5"),
        (("--sim", "so101", "--port", "COM3"), "for a real station"),
    ],
)
def test_options_that_contradict_the_rig_are_refused(tmp_path, words, said):
    result = hanoi("run", *words, "--rig", saved(tmp_path, "kit").path)
    assert (result.status, said in result.err) == (2, True), result.err


def test_a_custom_arm_needs_its_rig():
    assert "give its rig file with --rig" in hanoi("run", "--sim", "custom").err


def test_the_simulated_owners_ruler_errs_by_up_to_a_millimetre_or_so():
    toy = scenario(board="toy").setup.design
    errors_mm = [
        measured_by_ruler(toy, seed).peg_length_mm - toy.peg_length_mm for seed in range(50)
    ]
    assert {-0.5, 0, 0.5} <= set(errors_mm) <= {-1, -0.5, 0, 0.5, 1}
