"""Works out what parallel jaws, a suction cup and a magnet can each take hold of."""

import math

from sim.contacts.disk import PAST_PAD_EDGE_MM, Disk
from sim.devices.device import Cup, Jaws, Magnet
from sim.scene import Pose

_SEALING_GAP_MM, _MAGNET_REACH_MM = 0.2, 1.0
_MAGNET_SHARE_ON_FACE = 0.6
_MOST_TILT_RAD = math.radians(10)


def off_centre_mm(pose: Pose, disk: Disk) -> float:
    """Gives how far a disk is from the middle of the jaws, towards one finger or the other."""
    return float((disk.centre_mm - pose[:3, 3]) @ pose[:3, 0])


def pads_reach(jaws: Jaws, pose: Pose, disk: Disk) -> bool:
    """Says whether both fingers meet the rim of a level disk that lies between them."""
    _, across_mm, along_mm = ((disk.centre_mm - pose[:3, 3]) @ pose[:3, :3]).tolist()
    _, across_per_rise, along_per_rise, _ = pose[2].tolist()
    # The rim's curve gives a little grace sideways, and none up or down.
    widest_mm = jaws.pad_width_mm / 2 + PAST_PAD_EDGE_MM * abs(along_per_rise)
    tips_mm = -jaws.pad_length_mm / 2 - PAST_PAD_EDGE_MM * abs(across_per_rise)
    return any(
        0 <= along_mm + rise_mm * along_per_rise - tips_mm <= jaws.finger_length_mm
        and abs(across_mm + rise_mm * across_per_rise) <= widest_mm
        for rise_mm in disk.grip_rises_mm
    )


def face_holds(tool: Cup | Magnet, pose: Pose, disk: Disk, hole_mm: float) -> bool:
    """Says whether a cup or a magnet at that pose can hold the disk.

    A cup leaks unless all its lip is on the ring between the hole and the rim.
    """
    is_cup = isinstance(tool, Cup)
    above_mm = pose.item(2, 3) - disk.top_mm
    if above_mm > (_SEALING_GAP_MM if is_cup else _MAGNET_REACH_MM):
        return False
    out_mm = math.dist(pose[:2, 3], disk.centre_mm[:2])
    outer_mm = min(out_mm + tool.diameter_mm / 2, disk.diameter_mm / 2)
    inner_mm = max(out_mm - tool.diameter_mm / 2, (hole_mm or -disk.diameter_mm) / 2)
    needed_mm = tool.diameter_mm * (1 if is_cup else _MAGNET_SHARE_ON_FACE)
    return outer_mm - inner_mm > needed_mm - 1e-6 and pose[2, 2] > math.cos(_MOST_TILT_RAD)
