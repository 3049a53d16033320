"""The station that a rig file describes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache

from calibration.files import stop_latch_path
from calibration.rig.file import RigFile
from calibration.rig.schema import required
from controller.arms.ports import PortFinder, arm_port
from controller.control.door_switch import DoorSwitch
from controller.control.interlock import Stop
from controller.errors import InputError
from controller.journal.command_log import log_traffic
from controller.journal.traffic import Traffic
from controller.station.arm_families import family_of
from controller.station.port_lock import ArmLock
from controller.station.station import Station
from controller.station.stop_listeners import listening
from controller.vision.camera import Camera
from controller.vision.capture.sources import open_camera
from firmware_protocol.clock import WallClock
from firmware_protocol.link import Link, SerialLink


def overridden(rig_file: RigFile, port: str | None, camera: str | None) -> RigFile:
    """Puts this port and camera in place of the rig's own. They are kept if the rig is saved."""
    if port:
        rig_file = rig_file.changed({"arm": {"port": port}})
    if camera:
        try:
            camera.encode()
        except UnicodeEncodeError:
            # The rig would refuse it too, but blame its own file and quote any password.
            raise InputError(
                "--camera is not UTF-8 text. Type it again, or rename the file that it names."
            ) from None
        rig_file = rig_file.changed({"camera": {"source": camera}})
    return rig_file


def real_station(rig_file: RigFile, port: str | None = None, camera: str | None = None) -> Station:
    """Makes a station of real devices from a rig file. The arm and the camera open when first used."""
    rig_file = overridden(rig_file, port, camera)
    rig, clock, lock = rig_file.rig, WallClock(), ArmLock()
    finder = PortFinder(lambda ports: arm_port(rig, ports))
    traffic = Traffic(clock.now_s)

    opened, door = ExitStack(), None
    listen_for_stop = cache(lambda: opened.enter_context(listening(stop_latch_path())))

    def link() -> Link:
        port = finder.find()
        lock.claim(port)
        listen_for_stop()
        return traffic.recording(SerialLink(port, family_of(rig).baud(rig)))

    def capture() -> Camera:
        settings = required(rig.camera, "camera")
        size_px = {"width_px": settings.width_px, "height_px": settings.height_px}
        return open_camera(settings.source, clock, **size_px)

    vision_thread = opened.enter_context(ThreadPoolExecutor(1, thread_name_prefix="vision"))
    opened.callback(log_traffic, traffic, rig_file)
    opened.callback(lock.release)
    if door_port := rig.exhibit.door_port:
        door = DoorSwitch(PortFinder(lambda _: door_port), clock)
        opened.callback(door.close)
    return Station(
        rig_file,
        clock,
        Stop(stop_latch_path()),
        vision_thread.submit,
        link,
        capture,
        opened=opened,
        door_open=(lambda: door.is_open) if door else None,
        traffic=traffic,
    )
