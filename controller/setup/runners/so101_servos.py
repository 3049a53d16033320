"""Carries out the servos' set-up on a bus that no driver would yet accept."""

from collections.abc import Callable

from calibration.procedures import so101_servos
from calibration.procedures.questions import Chore, Job, Progress, Question
from calibration.procedures.so101_servos import ServoRequest
from calibration.so101.encoders import Calibration, Stops
from controller.arms.so101 import maintenance
from controller.arms.so101.bus import FeetechBus
from controller.arms.so101.inspection import SERVO_IDS, read_tables
from controller.arms.so101.maintenance import switch_off
from controller.prompter import Interview, put

_MOST_MISSED_POLLS = 25


class So101Bench:
    """Carries out the requests of `set_up_servos` directly on the bus."""

    def __init__(
        self,
        bus: FeetechBus,
        stops: Stops,
        interview: Interview,
        keep: Callable[[Calibration], None],
    ) -> None:
        """`keep` is given a calibration that is about to be overwritten."""
        self._bus = bus
        self._stops = stops
        self._interview = interview
        self._keep = keep
        self.is_held = False
        """Whether the person has been asked to hold the limp arm up."""

    def fulfil(self, request: ServoRequest | Question) -> object:
        bus = self._bus
        if isinstance(request, Chore):
            self.is_held = request.job in (Job.HOLD_MIDDLE, Job.FOLD)
        match request:
            case so101_servos.Census():
                return maintenance.census(bus, self._stops)
            case so101_servos.SwitchOff(servo_ids):
                switch_off(bus, servo_ids)
            case so101_servos.GiveId(old_id, new_id):
                maintenance.give_id(bus, old_id, new_id)
            case so101_servos.ReadEncoders():
                return maintenance.Encoders(bus).first_ticks
            case so101_servos.Record():
                self._record(request)
            case so101_servos.Store(calibration, replacing):
                if replacing:
                    self._keep(replacing)
                maintenance.store(bus, calibration)
            case _:
                return self._interview.ask(request)
        return None

    def _record(self, request: so101_servos.Record) -> None:
        encoders, prompter = maintenance.Encoders(self._bus), self._interview.prompter
        missed_polls, shown = 0, ""

        def note() -> None:
            nonlocal missed_polls, shown
            self._interview.wait()
            counts = encoders.poll()
            missed_polls = 0 if len(counts) == len(SERVO_IDS) else missed_polls + 1
            if missed_polls > _MOST_MISSED_POLLS:
                read_tables(self._bus)  # Names the servo whose cable the sweep has pulled out.
                missed_polls = 0
            for servo_id, ticks in counts.items():
                request.travel.note(servo_id - 1, ticks)
            if (line := request.travel.describe()) != shown:
                prompter.ask(Progress(shown := line))

        put(request.chore, prompter, note)
