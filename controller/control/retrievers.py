"""Which retriever goes with which mover."""

from controller.control.cartesian_mover import CartesianMover
from controller.control.cartesian_retriever import CartesianRetriever
from controller.control.joint_mover import JointMover
from controller.control.joint_retriever import JointRetriever
from controller.control.mover import Mover
from controller.control.retriever import Retriever


def retriever_for(mover: Mover) -> Retriever | None:
    """Returns the retriever that drives the same arm as this mover, if that kind of arm has one."""
    if isinstance(mover, JointMover):
        return JointRetriever(mover)
    return CartesianRetriever(mover) if isinstance(mover, CartesianMover) else None
