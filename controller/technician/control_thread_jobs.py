"""Lets a page's request have a job done on the control thread, while no show is running."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from calibration.messages import Message
from controller.errors import InputError

_PATIENCE_S = 60.0

_Result = TypeVar("_Result")


class ControlThreadJobs:
    """Passes one job at a time from another thread to the control thread."""

    def __init__(self) -> None:
        self._request: tuple[Callable[[], Any], Future[Any]] | None = None
        self._asking = threading.Lock()

    @property
    def is_wanted(self) -> bool:
        """Says whether the control thread should end the show, and call `carry_out`."""
        return self._request is not None

    def ask(self, job: Callable[[], _Result]) -> _Result:
        """Has the control thread do a job, and gives its result.

        If the job has not begun within a minute, it is cancelled and `InputError` is raised.
        """
        future: Future[_Result] = Future()
        with self._asking:
            self._request = (job, future)
            try:
                return future.result(_PATIENCE_S)
            except TimeoutError:
                if not future.cancel():
                    return future.result()
                message = Message(
                    "The arm could not come to rest, so nothing has been changed. Try again."
                )
                raise InputError(message) from None
            finally:
                self._request = None

    def carry_out(self) -> None:
        """Does the job that is waiting, if there is one. The control thread calls this."""
        request, self._request = self._request, None
        if request and request[1].set_running_or_notify_cancel():
            job, future = request
            try:
                future.set_result(job())
            except Exception as error:
                future.set_exception(error)
