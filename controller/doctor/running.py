"""The checks behind "Check the station", which are made while the show has the devices."""

from datetime import datetime

from calibration.errors import RigError
from calibration.files import home_folder
from calibration.messages import Message
from calibration.rig.file import RigFile
from controller.control.board_reader import Sight
from controller.control.mover import Posture
from controller.doctor import station_checks, view_checks
from controller.doctor.checks import Check, CheckResult
from controller.doctor.joint_checks import check_heat
from controller.errors import DeviceError
from controller.journal.recorder import Journal
from controller.show.exhibit import Exhibit
from controller.show.status import Phase, Status
from controller.station.arm_families import check_rig
from controller.station.station import Station

_LONGEST_LOOK_S = 30.0
"""A playing arm hides the board until its move has ended."""


def examine_running(station: Station, exhibit: Exhibit, journal: Journal) -> list[Check]:
    """Makes every check afresh. It waits for a new picture, so never call it on the control thread."""
    sight = None
    if exhibit.status.phase is not Phase.OFFLINE and (look := exhibit.look_afresh()):
        try:
            sight = look.result(_LONGEST_LOOK_S)
        except TimeoutError:
            look.cancel()
    return checks_of(station, exhibit.status, sight, journal)


def checks_of(
    station: Station, status: Status, sight: Sight | None, journal: Journal | None = None
) -> list[Check]:
    """Judges a running show by its status and by a fresh sight, if one could be had."""
    found = [_check_rig(station), station_checks.check_stop(station.stop)]
    found += [*station_checks.check_door(station.door_open), *_arm(status), *_view(status, sight)]
    found += station_checks.check_hours(station.rig_file.rig, datetime.now())
    found.append(station_checks.check_disk(journal.path.parent if journal else home_folder()))
    if journal and journal.trouble:
        found.append(Check.warning("journal", journal.trouble))
    elif journal:
        found.append(Check.passed("journal", Message("Today's record is being kept.")))
    return found


def _check_rig(station: Station) -> Check:
    """Checks the saved rig, since that is the one with which the next start must do."""
    try:
        rig = (station.rig_file if station.stand_ins else RigFile.load(station.rig_file.path)).rig
        check_rig(rig)
        return station_checks.rig_passes(rig)
    except RigError as error:
        return Check.failed("rig", error, station_checks.SET_UP_AGAIN)


def _last_complaint(status: Status, cause: str, otherwise: str) -> DeviceError:
    news = (e.message for _, e in reversed(status.news) if e.details.get("cause") == cause)
    return DeviceError(next(news, otherwise))


def _arm(status: Status) -> list[Check]:
    if (status.phase, status.cause) == (Phase.OFFLINE, "arm"):
        error = _last_complaint(status, "arm", Message("The arm does not answer."))
        return [Check.failed("arm", error, Message("Check its power and its USB cable."))]
    if status.phase is Phase.NEEDS_GO_AHEAD:
        message = Message("The arm is waiting for somebody to check its way.")
        fix = Message("Take everything but the puzzle out of its reach, and give the go-ahead.")
        arm = Check("arm", CheckResult.FAIL, message, fix)
    elif status.posture is Posture.UNKNOWN:
        return [Check.skipped("arm", Message("The show has not found where the arm is yet."))]
    else:
        arm = Check.passed("arm", Message("The arm answers."))
    return [arm, *(check_heat(*servo) for servo in enumerate(status.health.temperatures_c, 1))]


def _view(status: Status, sight: Sight | None) -> list[Check]:
    if (status.phase, status.cause) == (Phase.OFFLINE, "camera"):
        error = _last_complaint(status, "camera", Message("The camera sends no pictures."))
        return view_checks.without_camera(error)
    if sight is None:
        why = Message("The show could not take a new picture. Check again in a moment.")
        return [Check.skipped(name, why) for name in ("camera", "light", "board")]
    board = view_checks.check_board(sight.reading)
    if sight.moved_mm:
        board = view_checks.board_has_moved(sight.moved_mm, can_measure=False)
    camera = Check.passed("camera", Message("The camera sends pictures."))
    return [camera, view_checks.check_light(sight.reading), board]
