"""Stopping an endless loop in the notebook's own kernel. It uses no signal, so it works on Windows too."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_AGAIN_SECONDS = 0.05
"""A bare `except:` in the loop may swallow the first attempt."""


class OutOfTime(BaseException):
    """Not an Exception, so that the student's `except Exception` lets it through."""


@contextmanager
def time_limit(seconds: float, is_students: Callable[[FrameType], bool]) -> Iterator[None]:
    """After `seconds`, raise OutOfTime in each thread that runs the student's code for this block."""
    others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
    callers = {frame for frame, _ in traceback.walk_stack(sys._getframe())}
    finished = threading.Event()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            wait = _AGAIN_SECONDS
            for thread, top in sys._current_frames().items():
                stack = (frame for frame, _ in traceback.walk_stack(top) if frame not in callers)
                if thread not in others and any(map(is_students, stack)) and not _is_debugged(top):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(OutOfTime)
                    )

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _is_debugged(top: FrameType) -> bool:
    """Someone who has stopped at a breakpoint may take their time."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(top))
    return any(name == "bdb" or name.startswith("_pydevd_bundle.pydevd_frame") for name in modules)
