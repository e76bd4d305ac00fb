"""Each assignment's judges: started on demand, and replaced when its graders change."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from grader.api import Judges
from grader.classroom.opening import class_seed
from grader.course.model import Assignment
from grader.errors import GraderError
from grader.judge.fingerprints import of_graders

IDLE_SECONDS = 3600
SECONDS_AFTER_A_FAILURE = 15

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Graders:
    """One version of an assignment's checks, with the class's seed."""

    assignment: Assignment
    seed: int
    fingerprint: str
    judges: Judges | None = None
    users: int = 0
    used_at: float = 0
    failure: GraderError | None = None
    """What keeps these judges from grading anything, as a lost cluster does."""
    failed_at: float = 0
    starting: threading.Lock = field(default_factory=threading.Lock)


class WarmJudges:
    """`find` gives an assignment by name: the same object, until one of its files changes."""

    def __init__(
        self, find: Callable[[str], Assignment], start: Callable[[Assignment], Judges], confined: bool
    ) -> None:
        self._find, self._start, self._confined = find, start, confined
        self._lock, self._closed = threading.Lock(), False
        self._versions: dict[str, list[Graders]] = defaultdict(list)

    def current(self, name: str) -> Graders:
        assignment, seed = self._find(name), class_seed()
        with self._lock:
            versions = self._versions[name]
            if not (versions and versions[-1].assignment is assignment and versions[-1].seed == seed):
                fingerprint = of_graders(assignment, seed, self._confined)
                if not versions or versions[-1].fingerprint != fingerprint:
                    versions.append(Graders(assignment, seed, fingerprint))
                versions[-1].assignment = assignment
            if versions[-1].failure and time.monotonic() - versions[-1].failed_at > SECONDS_AFTER_A_FAILURE:
                versions.append(Graders(assignment, seed, versions[-1].fingerprint))
            return versions[-1]

    @contextmanager
    def using(self, name: str) -> Iterator[tuple[Graders, Judges]]:
        self.current(name)
        with self._lock:
            graders = self._versions[name][-1]
            graders.users += 1
        try:
            yield graders, self._judges_of(graders)
        except GraderError as error:
            if not (graders.failure or self._closed):
                graders.failure, graders.failed_at = error, time.monotonic()
                log.error("Attempts at %s are kept, but cannot be graded for now: %s", name, error)
            raise
        finally:
            with self._lock:
                graders.users -= 1
                graders.used_at = time.monotonic()

    def _judges_of(self, graders: Graders) -> Judges:
        with graders.starting:
            if self._closed or graders.failure:
                raise GraderError(str(graders.failure or "The server is stopping."))
            graders.judges = graders.judges or self._start(graders.assignment)
            return graders.judges

    def retire(self) -> None:
        """End the judges that are outdated or have long been idle, unless they have a job."""
        unwanted = []
        with self._lock:
            for versions in self._versions.values():
                for graders in [each for each in versions if not each.users]:
                    if graders is not versions[-1]:
                        versions.remove(graders)
                    elif time.monotonic() - graders.used_at < IDLE_SECONDS:
                        continue
                    unwanted.append(graders.judges)
                    graders.judges = None
            kept = [versions[-1].judges for versions in self._versions.values() if versions]
        for judges in filter(None, unwanted):
            judges.close()
        for judges in filter(None, kept):
            judges.end_spare_judges()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            everyone = [graders for versions in self._versions.values() for graders in versions]
        for graders in everyone:
            if graders.judges:
                graders.judges.close()
