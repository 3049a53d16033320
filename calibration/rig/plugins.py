"""Finds the arms that other packages add. None of their code runs until that arm is chosen."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib.metadata import EntryPoint, distributions
from typing import Any

from calibration.errors import RigError
from calibration.messages import Message

ARMS_GROUP, SIMULATORS_GROUP = "hanoi_arm.arms", "hanoi_arm.simulators"


@dataclass(frozen=True)
class InstalledPlugin:
    """The entry points of a package that adds an arm."""

    package: str
    entry_point: EntryPoint
    simulator: EntryPoint | None

    def load(self) -> Any:
        """Imports the plug-in, and gives its `controller.arms.plugin.Plugin`."""
        try:
            plugin = self.entry_point.load()
            if not (isinstance(plugin.preset, str) and callable(plugin.connect)):
                raise TypeError(f"{self.entry_point.value} is not a Plugin")
        except (Exception, SystemExit) as error:
            raise RigError(self.describe_failure(error)) from error
        return plugin

    def describe_failure(self, error: BaseException) -> str:
        return Message(
            "The plug-in {package} has failed ({cause}). Upgrade it, or report this to its author.",
            package=self.package,
            cause=f"{type(error).__name__}: {error}",
        )


def installed_plugins(taken_names: Collection[str]) -> dict[str, InstalledPlugin]:
    """Finds the plug-ins, by arm's name. A name that is taken gets its package's name in front."""
    found: dict[str, InstalledPlugin] = {}
    for distribution in distributions():
        entry_points = distribution.entry_points
        simulators = {each.name: each for each in entry_points.select(group=SIMULATORS_GROUP)}
        for entry_point in entry_points.select(group=ARMS_GROUP):
            package, name = distribution.name, _plain(entry_point.name)
            if name in found and found[name].package == package:
                continue  # The package is on the path twice.
            if name in found or name in taken_names:
                name = _plain(f"{package}-{name}")
            found[name] = InstalledPlugin(package, entry_point, simulators.get(entry_point.name))
    return dict(sorted(found.items()))


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
