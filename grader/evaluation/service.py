"""Taking an attempt in, and telling its verdict. Any thread may call."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from grader.api import Judges
from grader.classroom.attempts import add_attempt, store_files
from grader.classroom.database import own_connection
from grader.classroom.folder import ClassFolder
from grader.classroom.history import History, history_of
from grader.classroom.models import AssignmentState, Attempt, Person
from grader.classroom.stored_results import load_result
from grader.classroom.tries import as_counted, within_tries
from grader.course.model import Assignment
from grader.errors import GraderError, Refusal
from grader.evaluation.admission import Admission, is_released, members_for, require_open
from grader.evaluation.catching_up import Backlog
from grader.evaluation.grading import Grading, Query
from grader.evaluation.scheduling import Lane, Scheduler
from grader.evaluation.showing import Evaluation, with_examples
from grader.evaluation.warm import WarmJudges
from grader.judge.job import RunJob, Verdict
from grader.judge.pool import available_cores
from grader.texts import say

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 3
RUN_WAIT_SECONDS = 80
_QUERIES_KEPT = 2000


class Evaluator:
    """Works within a `with` block, while the class is open.

    `find` gives an assignment by name: the same object, until one of its files changes.
    """

    def __init__(
        self,
        folder: ClassFolder,
        find: Callable[[str], Assignment],
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        confined: bool = True,
        catching_up: bool = True,
    ) -> None:
        self._folder, self._jobs, self._cluster, self._confined = folder, jobs, scheduler, confined
        self._catching_up = catching_up
        self._admission = Admission()
        self._scheduler = Scheduler(jobs or available_cores())
        self._warm = WarmJudges(find, self._start_judges, confined)
        self._grading = Grading(folder, self._warm, self._scheduler)
        self._queries: OrderedDict[tuple[int, str | None], Query] = OrderedDict()
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="catching up", daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        """What is not yet graded is in the record, and the next server grades it."""
        self._stopped.set()
        self._scheduler.stop()
        self._watcher.join()
        self._warm.close()
        self._scheduler.join()
        self._warm.close()  # those that were still starting
        for query in list(self._queries.values()):
            query.answered.set()

    def evaluate(
        self,
        person: Person,
        assignment: Assignment,
        files: Mapping[str, bytes],
        level: str | None = None,
        *,
        source: str = "site",
        origin: str = "",
        time: datetime | None = None,
    ) -> Attempt:
        """Store an attempt and start grading it, `level` first. It returns at once, or raises Refusal.

        `time` is for work that the server has held since then. The caller answers for its being in time.
        """
        arrival = time or datetime.now(UTC)
        _require_level(assignment, level)
        if not time:
            require_open(self._folder, assignment, person, arrival)
            self._admission.admit_attempt(person, sum(map(len, files.values())))
        digest = store_files(self._folder, assignment.name, {name: [files[name]] for name in files})
        members = members_for(self._folder, assignment, person)
        attempt = add_attempt(
            assignment.name, members, digest, time=arrival.isoformat(), source=source, origin=origin
        )
        self._grading.start(self._keep(Query(attempt, level, person.pk)))
        return attempt

    def verdict(
        self,
        person: Person,
        assignment: Assignment,
        attempt: Attempt,
        level: str | None = None,
        *,
        wait: float = 0,
        complete: bool = False,
    ) -> Evaluation:
        """What a student may see of an attempt. The caller has made sure that it is theirs.

        It waits up to `wait` seconds for `level`'s verdict and examples (with no level, for all levels').
        With `complete` it waits for the result to be stored instead.
        """
        _require_level(assignment, level)
        limited = {each.id for each in assignment.levels if each.tries}
        if wait:
            with self._admission.waiting(person.pk, is_urgent=not complete) as may_wait:
                if may_wait:
                    self._wait(Query(attempt, level, person.pk), wait, complete)
                    if limited and level in (None, *limited):
                        for key in _ungraded_up_to(attempt, history_of(assignment.name, person)):
                            self._grading.wait_until_stored(key, wait)
        query = self._queries.get((attempt.pk, level)) or Query(attempt, level, person.pk)
        stored = load_result(attempt)
        result = stored or (query.result if query.answered.is_set() else None)
        if not result:
            return Evaluation(attempt, None, slow=query.slow)
        if limited.intersection(each.id for each in result.levels):
            history = history_of(assignment.name, person)
            if stored and not _ungraded_up_to(attempt, history):
                result = as_counted(result, attempt, within_tries(history, assignment))
            elif level in (None, *limited):  # It is not yet known whether this answer is within the limit.
                return Evaluation(attempt, None, slow=query.slow)
            else:
                result = replace(result, levels=[each for each in result.levels if each.id not in limited])
        if is_released(assignment):
            return Evaluation(attempt, replace(result, details=""), bool(stored))
        shown, examples = with_examples(result, query.practice, assignment)
        return Evaluation(attempt, shown, bool(stored), examples=examples)

    def run(self, person: Person | None, assignment: Assignment, job: RunJob) -> Verdict:
        """Run cells, at the cost of no attempt, and wait for their outputs. It may raise Refusal.

        With no person, the cells are the lesson's own.
        """
        busy, owner = Refusal(503, say("evaluation.busy"), SECONDS_BETWEEN_LOOKS), person.pk if person else 0
        with self._admission.waiting(owner) as may_wait:
            if not may_wait:
                raise busy
            if person:
                self._admission.admit_run(person)
            running = self._grading.run(assignment.name, owner, job)
            try:
                verdict = running.result(RUN_WAIT_SECONDS)
            except TimeoutError:
                running.cancel()
                raise busy from None
        if verdict.error:
            raise GraderError(f"Running a student's cells failed:\n{verdict.error}")
        return verdict

    def warm_up(self, assignment: Assignment) -> None:
        """Start its judges now, since someone is about to need them."""

        def start() -> None:
            with self._warm.using(assignment.name):
                pass

        if not self._warm.current(assignment.name).judges:
            self._scheduler.submit(Lane.WHOLE, 0, start)

    def _wait(self, asked: Query, seconds: float, complete: bool) -> None:
        key = asked.attempt.pk
        query = None if complete else self._queries.get((key, asked.level))
        if query and (query.result or not query.answered.is_set()):
            query.answered.wait(seconds)
        elif not (stored := load_result(asked.attempt)):
            self._grading.catch_up(key, Lane.WHOLE)  # in case nobody is on it
            self._grading.wait_until_stored(key, seconds)
        elif not complete:
            asked.result = stored
            self._grading.explain(self._keep(asked))
            asked.answered.wait(seconds)

    def _keep(self, query: Query) -> Query:
        with self._lock:
            self._queries[query.attempt.pk, query.level] = query
            if len(self._queries) > _QUERIES_KEPT:
                self._queries.popitem(last=False)
        return query

    def _start_judges(self, assignment: Assignment) -> Judges:
        folder = self._folder
        secrets = [path.resolve() for path in (folder.root, folder.seed, folder.database)]
        judges = Judges(
            assignment, jobs=self._jobs, confined=self._confined, secrets=secrets, scheduler=self._cluster
        )
        self._scheduler.cores = self._jobs or judges.size
        return judges

    @own_connection()
    def _watch(self) -> None:
        backlog, told = Backlog(self._folder), dict[str, str]()
        while not self._stopped.is_set():
            self._warm.retire()
            for state in AssignmentState.objects.all() if self._catching_up else ():
                try:
                    for lane, key in backlog.search(state, self._warm.current(state.name)):
                        self._grading.catch_up(key, lane)
                except Exception as error:
                    if told.get(state.name) != str(error):
                        log.error("Attempts at %s cannot be graded for now: %s", state.name, error)
                    told[state.name] = str(error)
            self._stopped.wait(SECONDS_BETWEEN_LOOKS)


def _ungraded_up_to(attempt: Attempt, history: History) -> list[int]:
    keys = [each.pk for each in history.attempts]
    earlier = keys[: keys.index(attempt.pk) + 1] if attempt.pk in keys else []
    return [key for key in earlier if key not in history.summaries and key not in history.excluded]


def _require_level(assignment: Assignment, level: str | None) -> None:
    if level not in (None, *(each.id for each in assignment.levels)):
        raise Refusal(404, say("evaluation.no_level"))
