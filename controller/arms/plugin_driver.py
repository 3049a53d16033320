"""Wraps a plug-in as a driver. A bug in it holds the arm, and raises an error that names the plug-in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated, Any, cast

import numpy as np
from pydantic import ConfigDict, Field

from calibration.errors import RigError
from calibration.geometry import Vector
from calibration.rig.plugins import InstalledPlugin
from calibration.rig.schema import Rig
from calibration.rig.section import Coordinates, Table
from controller.arms.cartesian_arm import CartesianArm, CartesianDriver, CartesianState
from controller.arms.driver_settings import driver_settings
from controller.arms.plugin import Plugin
from controller.errors import DeviceError
from firmware_protocol.clock import Clock
from firmware_protocol.errors import LinkError
from firmware_protocol.link import Link

_ARM_MEMBERS = [name for name in vars(CartesianArm) if not name.startswith("_")]


class _Settings(Table):
    model_config = ConfigDict(extra="allow")

    baud: Annotated[int, Field(ge=1200, le=4_000_000)]
    rest_mm: Coordinates


def plugin_driver(installed: InstalledPlugin) -> CartesianDriver:
    workspace = partial(_Workspace, installed)

    def connect(link: Link, clock: Clock, rig: Rig) -> CartesianArm:
        loaded = workspace(rig)
        with _naming_plugin_in_errors(installed, DeviceError):
            arm = loaded.plugin.connect(link, clock, loaded.settings)
            for name in _ARM_MEMBERS:  # A missing `hold` must show now, and not at the first stop.
                getattr(arm, name)
        return cast(CartesianArm, _GuardedArm(installed, arm))

    return CartesianDriver(workspace, lambda rig: driver_settings(rig, _Settings).baud, connect)


@contextmanager
def _naming_plugin_in_errors(installed: InstalledPlugin, kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (DeviceError, LinkError):
        raise
    except (Exception, SystemExit) as error:
        raise kind(installed.describe_failure(error)) from error


class _Workspace:
    forward, arcs = np.array([1.0, 0.0, 0.0]), False

    def __init__(self, installed: InstalledPlugin, rig: Rig) -> None:
        self.installed, self.plugin = installed, cast(Plugin, installed.load())
        self.settings = driver_settings(rig, _Settings).model_dump()
        self.rest_mm, self.swings = np.array(self.settings["rest_mm"]), self.plugin.swings

    def problem_at(self, point_mm: Vector) -> str | None:
        with _naming_plugin_in_errors(self.installed, RigError):
            return self.plugin.problem_at(point_mm.copy(), self.settings)


class _GuardedArm:
    """Passes each call to a plug-in's arm, and tells the arm to hold if the call fails."""

    def __init__(self, installed: InstalledPlugin, arm: CartesianArm) -> None:
        self._installed, self._arm = installed, arm

    def __getattr__(self, name: str) -> Any:
        member = self._guarded(lambda: getattr(self._arm, name))
        return (
            (lambda *given: self._guarded(lambda: member(*given))) if callable(member) else member
        )

    def poll(self) -> CartesianState:
        def checked() -> CartesianState:
            state = self._arm.poll()
            point_mm = None if state.point_mm is None else np.array(state.point_mm, float)
            if point_mm is not None and not (
                point_mm.shape == (3,) and np.isfinite(point_mm).all()
            ):
                raise ValueError(f"{state.point_mm} is not a point")
            return CartesianState(point_mm, state.busy, state.stop_input)

        return cast(CartesianState, self._guarded(checked))

    def close(self) -> None:
        with suppress(Exception):
            self._arm.close()

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            with _naming_plugin_in_errors(self._installed, DeviceError):
                return call()
        except DeviceError:
            with suppress(Exception):
                self._arm.hold()
            raise
