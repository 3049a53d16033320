"""Drives a machine that runs GRBL 1.1 or FluidNC.

Every move is a jog, because a jog can be cancelled with no reset, and a reset would drop the disk.
GRBL has no checksum, so a move's end is first made the work origin and read back; the line that
moves the machine then holds no coordinate but zero.
"""

import math

import numpy as np

from calibration.geometry import Vector
from calibration.messages import Message, sentences
from calibration.rig.schema import Rig
from controller.arms.gcode import settings as gantry
from controller.arms.gcode.grbl_channel import ATTEMPTS, GrblChannel
from controller.arms.gcode.grbl_messages import alarm_in_words, refusal
from controller.arms.tasks import Task, TaskArm, along, move_s
from controller.errors import DeviceError
from firmware_protocol import grbl
from firmware_protocol.clock import Clock
from firmware_protocol.framing import words
from firmware_protocol.grbl import Alarm, Banner, Status
from firmware_protocol.link import Link

_MODES = "G21 G90 G94 G1 F1"
"""Each G92 then carries F0, so that if it is spoilt down to bare coordinates it is refused.

G80 would refuse those too, but it also refuses the G92.
"""
_BOOT_S = 2.5
_WATCH_S = 0.5
_MOST_UNANSWERED = 10
_SILENT_REPORTS_IN_HOMING = 3
_BEYOND_TRAVEL = 15
_SLOW_HOMING_MM_MIN = 200.0
"""Assumed of a board that does not list its homing speed."""
_STOP_PINS = {"H", "R"}
"""Hold and abort, as a report names them. Only the button on the abort pin stops homing."""


class GrblArm(TaskArm):
    """Drives a GRBL or FluidNC machine as a `CartesianArm`."""

    _channel: GrblChannel
    _homing_effect = Message("The head will rise, then cross the table to its homing switches.")

    def __init__(self, link: Link, clock: Clock, rig: Rig) -> None:
        super().__init__(clock, gantry.workspace(rig))
        self._rig, self._settings = rig, gantry.settings(rig)
        self._channel = GrblChannel(link, self._timer)
        self._is_held = self._has_just_greeted = False
        self._finish(self._greet(), self._channel.listen)
        self._check_settings()
        self._near_mm = 1.5 / min(self._channel.per_axis(100)) + 0.01

    def _greet(self) -> Task[None]:
        channel = self._channel
        # Opening the port restarts most boards, and their bootloader would take anything sent.
        yield from self._timer.until(lambda: channel.banner, _BOOT_S)
        status = (yield from channel.report()) or (yield from channel.report())
        if status and status.state in ("Run", "Jog"):
            channel.write(grbl.HOLD)
            yield from self._timer.pause(1.0)
        if not status or status.state not in ("Idle", "Alarm"):
            yield from channel.reset()
        if channel.banner and channel.banner.version < (1, 1):
            raise DeviceError(
                Message("This GRBL is older than 1.1, and cannot jog. Flash it with 1.1h.")
            )
        yield from channel.read_settings()

    def _check_settings(self) -> None:
        channel, settings = self._channel, self._channel.settings

        def advice(for_grbl: str, for_fluidnc: str) -> str:
            if channel.is_fluidnc:
                return Message("Set {setting} in its configuration file.", setting=for_fluidnc)
            return Message("Send it {setting}.", setting=for_grbl)

        if not settings[22]:
            cause = Message(
                "Homing is switched off in the machine, so it could never find the pegs again "
                "after a reset. It needs homing switches."
            )
            raise DeviceError(sentences(cause, advice("$22=1", "`homing`")))
        if min(self._homing_mm_min, *(min(channel.per_axis(n)) for n in (100, 110, 120))) <= 0:
            raise DeviceError(
                Message("GRBL has a zero in $25 or in $100 to $122. Correct its settings.")
            )
        if settings[32] and any(c.split()[0] in ("M3", "M4") for c in self._settings.grip):
            cause = Message("The machine is in laser mode, and would drop each disk.")
            raise DeviceError(sentences(cause, advice("$32=0", "`Relay`")))
        if settings.get(1, 255) != 255:
            cause = Message("The machine lets its motors go after each move, so they will drift.")
            self.warnings.append(sentences(cause, advice("$1=255", "`idle_ms: 255`")))
        if not settings[20]:
            cause = Message("The machine's soft limits are off. They need each axis's travel.")
            self.warnings.append(sentences(cause, advice("$20=1", "`soft_limits: true`")))

    @property
    def _homing_mm_min(self) -> float:
        return self._channel.settings.get(25, _SLOW_HOMING_MM_MIN)

    def _listen(self) -> None:
        channel = self._channel
        for message in channel.listen():
            match message:
                case Alarm():
                    self._alarmed(message)
                case Banner():
                    self._has_just_greeted = True
                    self._lose(Message("GRBL has restarted."))
                case Status():
                    self._note(message)
        if self._doing != "homing" and channel.unanswered > _MOST_UNANSWERED:
            raise DeviceError(
                Message("GRBL has stopped answering. Check its power and its USB cable.")
            )

    def _keep_watch(self) -> Task[None]:
        while True:
            self._channel.ask_status_every(_WATCH_S)
            yield

    def _alarmed(self, alarm: Alarm) -> None:
        if alarm.code == grbl.UNHOMED and self._point_mm is None:
            return
        if self._doing == "homing" and alarm.code > 7:
            raise DeviceError(
                Message(
                    "Homing failed ({alarm}). Check the switches and the motors' power.",
                    alarm=alarm_in_words(alarm),
                )
            )
        self._stop_input |= alarm.is_by_button
        self._lose(Message("GRBL stopped with {alarm}.", alarm=alarm_in_words(alarm)))
        if alarm.deafens:
            self._begin("resetting", self._channel.reset())

    def _note(self, status: Status) -> None:
        # After a power cut it is locked. After its abort button, at a standstill, it is idle.
        was_aborted = self._has_just_greeted and status.state == "Idle"
        self._has_just_greeted = False
        self._stop_input |= was_aborted or bool(_STOP_PINS.intersection(status.pins))
        if self._point_mm is None:
            return
        if status.state.startswith(("Alarm", "Door", "Sleep", "Check")):
            state = status.state.partition(":")[0]
            self._lose(Message("GRBL is in its {state} state.", state=state))
        elif status.state.startswith("Hold") and not self._is_held:
            self._stop_input = self._is_held = True
            self._drop_task()
        elif status.state == "Jog":
            self._point_mm = self._channel.position_mm(status)

    def _home(self) -> Task[None]:
        channel = self._channel
        self._stop_input = self._is_held = False
        status = yield from channel.report()
        if not status or status.state not in ("Idle", "Alarm"):
            yield from channel.reset()
        longest_s = 30 + 3 * sum(channel.per_axis(130)) / self._homing_mm_min * 60
        for _ in range(5):
            began_s, silent = self._clock.now_s(), 0
            channel.write(grbl.line("$H"))
            # It reports nothing while it homes, so a prompt report means that it never began.
            while not (status := (yield from channel.report())) or status.state == "Home":
                silent += 1
                if self._clock.now_s() - began_s > longest_s:
                    channel.write(grbl.RESET)
                    raise DeviceError(
                        Message("Homing never ended. Check the switches and the motors.")
                    )
            if silent >= _SILENT_REPORTS_IN_HOMING:
                break
        else:
            raise refusal("$H", None)
        if status.state != "Idle":
            return  # It was cut short, and the position stays lost.
        self._doing = "moving"  # From here on silence is a fault, and a stop needs no reset.
        yield from channel.set_modes(_MODES)
        self._found((yield from self._stop()))

    def _abort_homing(self) -> Task[None]:
        yield from self._channel.reset()

    def _move_straight(self, start_mm: Vector, end_mm: Vector, speed_mm_s: float) -> Task[None]:
        if not (yield from self._free()):
            return
        channel, answer = self._channel, None
        for _ in range(ATTEMPTS):
            if self._at(start_mm, end_mm):
                self._point_mm = end_mm
                return
            yield from channel.send(
                f"G92 {words(**dict(zip('XYZ', start_mm - end_mm, strict=True)), F=0)}"
            )
            status = yield from channel.sure_report()
            if not (status.work_offset and self._at(channel.in_mm(status.work_offset), end_mm)):
                start_mm = self._point_mm = channel.position_mm(status)
                continue
            by_mm = (end_mm - start_mm) * (abs(end_mm - start_mm) > self._near_mm / 2)
            speed_mm_s = min(speed_mm_s, along(by_mm, channel.per_axis(110)) / 60)
            axes = {axis: 0 for axis, mm in zip("XYZ", by_mm, strict=True) if mm}
            due_s = move_s(math.hypot(*by_mm), speed_mm_s, along(by_mm, channel.per_axis(120)))
            due_s += self._clock.now_s()
            answer = yield from channel.send(f"$J={words(F=math.ceil(speed_mm_s * 60), **axes)}")
            if answer and answer.error == _BEYOND_TRAVEL:
                break
            stopped_mm = yield from self._watch(end_mm, due_s)
            if stopped_mm is None:
                start_mm = self._point_mm = yield from self._stop()
            elif self._part_way(start_mm, stopped_mm, end_mm):
                self._point_mm = stopped_mm
                self._stop_input = True  # The hold button cancels a jog, and leaves no other trace.
                return
            else:
                start_mm = self._point_mm = stopped_mm
        raise refusal(f"$J={words(**dict(zip('XYZ', end_mm, strict=True)))}", answer)

    def _watch(self, end_mm: Vector, due_s: float) -> Task[Vector | None]:
        """Waits for a jog to end, and gives where it did.

        Gives None if it is so late that its feed rate must have been corrupted.
        """
        late_s, before = due_s + 2 + (due_s - self._clock.now_s()), None
        while self._clock.now_s() < late_s:
            # Reports are rationed, so one is saved for the moment of arrival.
            left_s = due_s - self._clock.now_s()
            yield from self._timer.pause(left_s if left_s < 1.5 * _WATCH_S else _WATCH_S)
            status = yield from self._channel.sure_report()
            now_mm = self._channel.position_mm(status)
            if status.state == "Idle" and (self._at(now_mm, end_mm) or before == status.position):
                return now_mm
            before = status.position if status.state == "Idle" else None
        return None

    def _stop(self) -> Task[Vector]:
        """Cancels any jog, and gives the position once two idle reports agree.

        One report alone may be early, or have a wrong digit.
        """
        channel, before = self._channel, None
        for _ in range(5 * ATTEMPTS):
            channel.write(grbl.CANCEL_JOG)  # Each time: it can be lost, or overtake its jog.
            yield from self._timer.pause(0.1)
            status = yield from channel.sure_report()
            if status.state == "Idle" and before == status.position:
                return channel.position_mm(status)
            before = status.position if status.state == "Idle" else None
        raise DeviceError(Message("The machine does not come to rest. Switch it off and on again."))

    def _free(self) -> Task[bool]:
        """Lifts a hold that the machine's own button began. Gives False if the button is still pressed."""
        if not self._stop_input:
            return True
        self._stop_input = False
        yield from self._channel.sure_report()
        if self._stop_input:  # The report has shown the button down.
            return False
        self._channel.write(grbl.RESUME)
        self._is_held = False
        yield from self._brake()  # A jog may have been waiting unread behind the hold.
        return True

    def _work_tool(self, gap_mm: float, *, gripping: bool) -> Task[None]:
        if self._point_mm is None:
            # While it is locked it takes no G-code, but a reset switches every output off.
            self._stop_input = False
            if not gripping:
                yield from self._channel.reset()
        elif (yield from self._free()):
            for command in gantry.tool_commands(self._rig, gap_mm, gripping=gripping):
                yield from self._channel.set_modes(command)
        yield from self._timer.pause(self._settings.tool_wait_s)

    def _at(self, point_mm: Vector, goal_mm: Vector) -> bool:
        return bool(abs(point_mm - goal_mm).max() <= self._near_mm)

    def _part_way(self, start_mm: Vector, point_mm: Vector, end_mm: Vector) -> bool:
        axis = np.argmax(abs(end_mm - start_mm))
        low_mm, high_mm = sorted((start_mm[axis], end_mm[axis]))
        return bool(low_mm + self._near_mm < point_mm[axis] < high_mm - self._near_mm)
