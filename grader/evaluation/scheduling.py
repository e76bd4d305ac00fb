"""Which task gets a core next. Slow tasks give way to quick ones, and one person's to everyone else's."""

import heapq
import itertools
import logging
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from enum import IntEnum

from grader.errors import GraderError
from grader.judge.pool import background_size

log = logging.getLogger(__name__)

_MOST_THREADS = 1024


class Lane(IntEnum):
    """In order of precedence. All but the first run at a low priority of the operating system."""

    QUICK = 0
    """Someone is waiting. What takes long is given up, and starts again in SLOW."""
    WHOLE = 1
    """All levels of a new attempt. What takes long is given up, and starts again in SLOW_WHOLE."""
    SLOW = 2
    SLOW_WHOLE = 3
    REGRADE = 4
    """Like WHOLE."""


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
        if lane is Lane.QUICK:
            return running[lane] < self.cores
        if running.total() - running[Lane.QUICK] >= background_size(self.cores):
            return False
        if lane in (Lane.WHOLE, Lane.REGRADE):
            return running[Lane.QUICK] + running[Lane.WHOLE] + running[Lane.REGRADE] < self.cores
        most = max(2, self.cores // 2)
        if lane is Lane.SLOW_WHOLE and running[lane] >= most - 1:
            return False
        return running[Lane.SLOW] + running[Lane.SLOW_WHOLE] < most

    def _run(self, lane: Lane, owner: int, task: Callable[[], None]) -> None:
        try:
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
