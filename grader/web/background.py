"""Work that the server repeats while it runs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.classroom.database import own_connection

log = logging.getLogger(__name__)

_SECONDS_AFTER_A_FAILURE = 300


@contextmanager
def repeating(action: Callable[[], object], seconds: float, failure: str) -> Iterator[None]:
    """`failure` begins the line that is logged if the action raises."""
    stopped = threading.Event()

    @own_connection()
    def repeat() -> None:
        while not stopped.wait(seconds):
            try:
                action()
            except Exception as error:
                log.error("%s: %s", failure, error)
                stopped.wait(_SECONDS_AFTER_A_FAILURE)

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
