"""The errors of a rig that cannot be used."""


class RigError(Exception):
    """The rig file, or the arrangement it describes, cannot be used. The message says why."""


class NewerRigError(RigError):
    """A later hanoi-arm wrote the rig file, so it may be neither read nor replaced."""


class UnreachableError(RigError):
    """The arm cannot put its gripper there."""
