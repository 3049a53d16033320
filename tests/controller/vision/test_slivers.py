"""Wide, thin disks of nearly one size, of which the lower ones show only as slivers."""

from controller.control.board_reader import next_frame
from controller.simulation.arm_under_test import ArmUnderTest, rig_for
from controller.station.build_show import learned_board


def test_a_disk_that_is_almost_covered_by_the_next_is_read():
    arm, state = ArmUnderTest("mycobot"), ((3, 2), (), (1,))
    with arm.station:
        arm.connect().get_ready()
        camera = arm.station.connect_camera()
        arm.world.arrange(state)
        frame = next_frame(arm.loop, camera, 0.2, trimming=False)
    assert learned_board(rig_for("mycobot")).read(frame).state == state
