"""Measuring hobby servos, by the simulated person."""

import dataclasses
from contextlib import nullcontext

import pytest

from calibration.errors import RigError
from calibration.procedures.hobby_servos import Measure
from calibration.procedures.questions import Choose, Confirm, Say
from calibration.rig.file import RigFile
from controller.cli.station_options import StationOptions
from controller.errors import DeviceError, PersonNeededError
from controller.prompter import Answer
from controller.setup.servos import with_measured_servos
from controller.simulation.station import station_in
from sim.bodies import servo_kits
from sim.world import World
from tests.support.commands import hanoi
from tests.support.long_cases import only_quick
from tests.support.servo_arms import ARMS, preset, rebuilt, servo_scenario


class SetupContext:
    """`meddle` hears each question first, and may answer in the simulated person's place."""

    def __init__(self, name, meddle=lambda context, question: None, **changes):
        self.world = World(servo_scenario(name, seed=2).setup)
        self.station = station_in(self.world, preset(name, **changes))
        self.asked, self.lowest_mm = [], 1000
        self._person, self._meddle = self.station.stand_in_prompter(), meddle

    def measure(self):
        self.world.begin(self._watch())
        return with_measured_servos(self.station, self)

    def ask(self, question):
        self.asked.append(question)
        self._person.ask(question)
        self._text = self._meddle(self, question)

    def answer(self):
        return self._person.answer() if self._text is None else Answer(text=self._text)

    def _watch(self):
        while True:
            if any(isinstance(question, Measure) for question in self.asked):
                self.lowest_mm = min(self.lowest_mm, self.world.machine.stance.tool[2, 3])
            yield


def pulse_for(servo, angle_deg):
    """What the simulated servo really needs, leaving out its load."""
    return 1500 + (angle_deg - servo._centre_deg) * servo._us_per_deg


@pytest.mark.parametrize("name", only_quick(["eezybot"], among=ARMS))
def test_it_finds_the_true_scales_and_keeps_off_the_stops_and_the_table(name):
    def limp_until_confirmed(context, question):
        assert not (isinstance(question, Confirm) and context.world.machine.emulator.pulses_us())

    taught = {"A": {"tip_mm": [200, 0, 150]}}
    context = SetupContext(name, limp_until_confirmed, pegs=taught)
    rig_file = context.measure()
    assert rig_file.rig.pegs["A"].tip_mm is None
    assert "# The board that" in rig_file.text
    assert context.lowest_mm > 15
    for joint, servo in rig_file.rig.servos.fitted.items():
        true = context.world.machine.servos[joint]
        if joint == "jaws":
            continue
        # Each of two readings is a degree or so out, and the link sags.
        swept_deg = (servo.pulses_us[1] - servo.pulses_us[0]) / true._us_per_deg
        assert servo.marks[1] - servo.marks[0] == pytest.approx(swept_deg, abs=3.5)
        assert servo.pulse_us(servo.marks[0]) == pytest.approx(
            pulse_for(true, servo.marks[0]), abs=5 * abs(true._us_per_deg)
        )
        if (name, joint) != ("eezybot", "elbow"):  # Its stops move with the shoulder.
            low_us, high_us = sorted(pulse_for(true, stop_deg) for stop_deg in true.stops_deg)
            assert low_us - 35 < servo.limits_us[0] < servo.limits_us[1] < high_us + 35


def test_a_servo_that_turns_the_other_way_and_a_short_one_are_found():
    fittings = dict(servo_kits.AL5D.fittings)
    fittings["base"] = dataclasses.replace(fittings["base"], us_per_deg=10.3)
    fittings["wrist"] = dataclasses.replace(fittings["wrist"], stops_deg=(-65, 92))
    with rebuilt("al5d", fittings=fittings):
        context = SetupContext(
            "al5d", lambda _, q: "keep" if getattr(q, "topic", "") == "odd-scale" else None
        )
    servos = context.measure().rig.servos
    assert servos.base.us_per_unit == pytest.approx(10.3, rel=0.1)
    assert -68 < servos.wrist.limits[0] < -58


def test_numbers_are_taken_as_people_type_them_and_slips_are_asked_again():
    typed = iter(["", "level", "nan", "800", "80", "5", " 80,5° ", "55.5", "\N{MINUS SIGN}0"])

    def type_in(_, question):
        return next(typed) if getattr(question, "topic", "") == "measure-shoulder" else None

    context = SetupContext("al5d", type_in)
    assert context.measure().rig.servos.shoulder.angles_deg == [80.5, 55.5]
    assert sum(isinstance(question, Say) and question.warns for question in context.asked) == 4
    assert "moved by -75" in next(q.text for q in context.asked if type(q) is Choose)


@pytest.mark.parametrize(
    ("mishap", "error"),
    [
        (lambda machine: machine.emulator.ground(7, True), PersonNeededError),
        (lambda machine: machine.emulator.port_opened(0), DeviceError),
    ],
    ids=["stop", "reset"],
)
def test_a_stop_or_a_reset_ends_it(mishap, error):
    context = SetupContext(
        "al5d", lambda s, q: mishap(s.world.machine) if isinstance(q, Measure) else None
    )
    with pytest.raises(error, match=r"again \(`hanoi calibrate arm`\)"):
        context.measure()


def test_marks_that_would_hit_the_table_are_refused_before_anything_moves():
    context = SetupContext(
        "al5d", servos={"shoulder": {"angles_deg": [80, 20], "pulses_us": [1389, 722]}}
    )
    with pytest.raises(RigError, match=r"servos\.shoulder"):
        context.measure()
    assert not context.world.machine.emulator.pulses_us()


def test_the_command_saves_what_was_measured_on_a_real_station(mocker, tmp_path):
    context, path = SetupContext("eezybot"), tmp_path / "rig.toml"
    nominal = dataclasses.replace(context.station.rig_file, path=path)
    nominal.save()
    real = dataclasses.replace(context.station, rig_file=nominal, stand_ins=None)
    mocker.patch.object(StationOptions, "station", return_value=real)
    mocker.patch("controller.cli.prompters.prompter_for", return_value=nullcontext(context))

    assert hanoi("calibrate", "arm", "--rig", path, "--ids").status == 2
    run = hanoi("calibrate", "arm", "--rig", path)
    saved = RigFile.load(path).rig.servos
    assert saved.shoulder.angles_deg != nominal.rig.servos.shoulder.angles_deg
    assert f"{saved.shoulder.us_per_unit:.1f} µs for 1°" in run.out
