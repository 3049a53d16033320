"""Finds the arm's port without opening any other: opening a port can reset a board."""

import os
import sys
from collections.abc import Callable, Sequence

from calibration.messages import Message, sentences
from calibration.rig.models import Family
from calibration.rig.schema import Rig
from controller.errors import DeviceError
from firmware_protocol.link import UsbPort, usb_ports

WAVESHARE_BOARD = (0x1A86, 0x55D3)
_OTHER_SERVO_ADAPTERS = {
    (0x1A86, 0x7523),
    (0x1A86, 0x55D4),
    (0x10C4, 0xEA60),
    (0x0403, 0x6001),
    (0x0403, 0x6015),
}
_NO_PORT_HINTS = {
    "linux": Message(
        "If its port vanishes just after it is plugged in, the braille service has taken "
        "it: remove the package brltty."
    ),
    "win32": Message(
        "If Device Manager shows it with a warning sign, install the driver for its USB "
        "chip (CH340, CH343 or CP210x) from the chip's maker."
    ),
}
_MAKERS_DRIVERS = ("/dev/cu.wchusbserial", "/dev/cu.SLAB_USBtoUART")


def device_name(port: str) -> str:
    """Gives a name that is the same for every way of naming one port."""
    if sys.platform == "win32":
        return port.removeprefix("\\\\.\\").upper()
    return os.path.realpath(port).replace("/dev/tty.", "/dev/cu.")  # macOS has both for each port.


def arm_port(rig: Rig, ports: Sequence[UsbPort]) -> str:
    """Gives the port that the rig names, or else the only one that could be its arm's."""
    if rig.arm and rig.arm.port:
        return rig.arm.port
    door = rig.exhibit.door_port and device_name(rig.exhibit.door_port)
    doors = {p.location or p.device for p in ports if device_name(p.device) == door}
    ports = [p for p in _each_adapter_once(ports) if (p.location or p.device) not in doors]
    return _CHOOSERS[rig.model.family](ports)


def _any_port(ports: Sequence[UsbPort]) -> str:
    """Gives the only USB serial port. These arms come with any USB chip, so its id tells nothing."""
    if not ports:
        raise _no_port(Message("No USB serial port was found."))
    return _only([port.device for port in ports])


def so101_port(ports: Sequence[UsbPort]) -> str:
    """Gives the one port with the kit's own adapter, or else the one with any that could be it."""
    likely = [port.device for port in ports if port.usb_id == WAVESHARE_BOARD] or [
        port.device for port in ports if port.usb_id in _OTHER_SERVO_ADAPTERS
    ]
    if likely:
        return _only(likely)  # Two are most often a leader arm and its follower.
    if not ports:
        raise _no_port(Message("No servo adapter is plugged in."))
    others = ", ".join(port.device for port in ports)
    raise _no_port(
        Message("No servo adapter is plugged in (other USB ports: {ports}).", ports=others)
    )


_CHOOSERS = {Family.JOINT: so101_port, Family.CARTESIAN: _any_port}


def _no_port(cause: str) -> DeviceError:
    advice = Message("Plug in the arm's USB cable and switch it on, or choose its port (`--port`).")
    return DeviceError(sentences(cause, advice, _NO_PORT_HINTS.get(sys.platform, "")))


def _each_adapter_once(ports: Sequence[UsbPort]) -> list[UsbPort]:
    """Drops the second name that macOS lists for an adapter whose maker's driver is installed."""
    taken = {p.location for p in ports if p.device.startswith(_MAKERS_DRIVERS)} - {None}
    return [p for p in ports if p.location not in taken or p.device.startswith(_MAKERS_DRIVERS)]


def _only(devices: list[str]) -> str:
    if len(devices) > 1:
        raise DeviceError(
            Message(
                "More than one port could be the arm: {ports}. Unplug the others, or choose one "
                "(`--port`).",
                ports=", ".join(devices),
            )
        )
    return devices[0]


class PortFinder:
    """Finds the port of one USB device, even if it comes back under another name after an unplug."""

    def __init__(
        self,
        choose: Callable[[Sequence[UsbPort]], str],
        list_ports: Callable[[], Sequence[UsbPort]] = usb_ports,
    ) -> None:
        """Takes a function that chooses the port.

        It is asked until it has once named a USB device that is there.
        """
        self._choose, self._list_ports = choose, list_ports
        self._known: UsbPort | None = None
        self._had_a_twin = False

    def find(self) -> str:
        """Gives the device's present port, or raises `DeviceError` if it is unplugged."""
        ports = self._list_ports()
        if self._known is None:
            name = self._choose(ports)
            self._known = next(
                (p for p in ports if device_name(p.device) == device_name(name)), None
            )
            self._had_a_twin = len(self._alike(ports)) > 1
            return name
        known, alike = self._known, self._alike(ports)
        if self._had_a_twin or len(alike) > 1:
            # Most CH340s have no serial number, so only the socket tells two apart.
            self._had_a_twin = True
            alike = [
                p for p in alike if (p.location or p.device) == (known.location or known.device)
            ]
        if len(alike) > 1:  # One adapter with several ports, or several drivers.
            alike = [p for p in alike if p.device == known.device]
        if len(alike) != 1:
            raise DeviceError(
                Message(
                    "The USB device that was on {port} is unplugged. Plug it back into the "
                    "same socket.",
                    port=known.device,
                )
            )
        self._known = alike[0]
        return self._known.device

    def _alike(self, ports: Sequence[UsbPort]) -> list[UsbPort]:
        known = self._known
        return [
            port
            for port in ports
            if known and (port.usb_id, port.serial_number) == (known.usb_id, known.serial_number)
        ]
