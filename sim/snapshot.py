"""Records the whole world at one instant, to make a picture from or to judge a reading against."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sim.boards import Board
from sim.contacts import fence
from sim.optics.view import View
from sim.robot import Figure
from sim.scene import Aim, Block, Pose, Ring, Scene
from sim.truth_log import Stacks, seated

GAUGE = 0
"""The number of a ring that is not one of the game's disks."""


@dataclass(frozen=True)
class Moment:
    """The whole world at one instant. It never changes, so any thread may read it."""

    time_s: float
    arm: Figure
    hand: Pose
    poses: Mapping[int, Pose]
    board: Board
    knocked_view: View | None
    gauge_diameter_mm: float
    brightness: float
    visitor: tuple[Block, ...]

    @property
    def state(self) -> Stacks:
        """The disks that are really seated on each peg, from the bottom up."""
        return seated(self.board, self.poses)

    @property
    def settled(self) -> bool:
        """Whether every disk is seated."""
        return sum(map(len, self.state)) == len(self.poses)

    def scene(self) -> Scene:
        board, view = self.board, self.knocked_view
        scene = Scene(
            board.slab,
            board.solid_pegs,
            tuple(self._ring(disk, pose) for disk, pose in self.poses.items()),
            (*self.arm(), *self.visitor, *fence.walls(board)),
            self.brightness,
            aim=Aim(view.eye_mm, view.target_mm, view.roll_deg) if view else None,
        )
        if board.stickers is None:
            return scene
        scene = replace(scene, board_decals=board.decals)
        if board.stickers.on_hand is None:
            return scene
        decal, clip = board.stickers.carried_by(self.hand)
        return replace(scene, blocks=(*scene.blocks, clip), decals=(decal,))

    def _ring(self, disk: int, pose: Pose) -> Ring:
        if disk != GAUGE:
            return self.board.ring(disk, pose)
        return replace(
            self.board.ring(1, pose), diameter_mm=self.gauge_diameter_mm, colour=(90, 90, 96)
        )
