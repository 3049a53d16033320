"""What following a game reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    """One thing that has happened. Scripts rely on its name and details, but not on its message."""

    name: str
    message: str
    details: Mapping[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        """Returns the line that `--json` prints."""
        return {"event": self.name, **self.details, "message": self.message}
