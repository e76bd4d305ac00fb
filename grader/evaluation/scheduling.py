"""Which task gets a core next. Slow tasks give way to quick ones, and one person's to everyone else's."""

import heapq
import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum

from grader.classroom.database import own_connection
from grader.errors import GraderError
from grader.judge.pool import background_size

log = logging.getLogger(__name__)

_MOST_THREADS = 1024


class Lane(IntEnum):
    """In order of precedence. A task that takes too long for its lane starts again in a later one."""

    QUICK = 0
    """A verdict that someone is waiting for."""
    RUN = 1
    LONGER = 2
    """A verdict that took too long for QUICK."""
    WHOLE = 3
    """All levels of a new attempt."""
    AFTER_FAILURE = 4
    """The same, where the level that was asked for failed. The total seldom changes then."""
    SLOW = 5
    """A verdict or a run, with the full limits."""
    SLOW_WHOLE = 6
    REGRADE = 7

    @property
    def is_background(self) -> bool:
        """Whether it runs at a low priority of the operating system."""
        return self > Lane.RUN


class Scheduler:
    def __init__(self, cores: int) -> None:
        self.cores = cores
        self._lock, self._closed = threading.Lock(), False
        self._waiting: dict[Lane, list[tuple[int, int, int, Callable[[], None]]]] = {
            lane: [] for lane in Lane
        }
        self._running = Counter[Lane]()
        self._owed = Counter[tuple[Lane, int]]()
        self._arrivals = itertools.count()
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "evaluation")

    def submit(self, lane: Lane, owner: int, task: Callable[[], None]) -> None:
        """Within a lane, an owner's second task comes after the others' first."""
        with self._lock:
            heapq.heappush(self._waiting[lane], (self._owed[lane, owner], next(self._arrivals), owner, task))
            self._owed[lane, owner] += 1
            self._dispatch()

    def stop(self) -> None:
        """Start no more tasks."""
        with self._lock:
            self._closed = True

    def join(self) -> None:
        self._threads.shutdown()

    def _dispatch(self) -> None:
        for lane in Lane:
            while self._waiting[lane] and not self._closed and self._has_room(lane):
                *_, owner, task = heapq.heappop(self._waiting[lane])
                self._running[lane] += 1
                self._threads.submit(self._run, lane, owner, task)

    def _has_room(self, lane: Lane) -> bool:
        """Slow tasks never hold every background judge, nor those of SLOW_WHOLE every place for slow ones."""
        running = self._running
        foreground = running[Lane.QUICK] + running[Lane.RUN]
        slow = running[Lane.SLOW] + running[Lane.SLOW_WHOLE]
        if not lane.is_background:
            return foreground < self.cores
        if running.total() - foreground >= background_size(self.cores):
            return False
        if lane not in (Lane.SLOW, Lane.SLOW_WHOLE):
            return running.total() - slow < self.cores
        most = max(2, self.cores // 2)
        return slow < most and (lane is Lane.SLOW or running[lane] < most - 1)

    def _run(self, lane: Lane, owner: int, task: Callable[[], None]) -> None:
        try:
            with own_connection():
                task()
        except GraderError:  # It has been reported, once for all the tasks that meet it.
            pass
        except Exception:
            if not self._closed:
                log.exception("Grading failed. The attempt is kept, and will be tried again.")
        finally:
            with self._lock:
                self._running[lane] -= 1
                self._owed[lane, owner] -= 1
                self._dispatch()
