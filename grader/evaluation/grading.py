"""The steps that one attempt goes through, each as a task of the scheduler."""

import logging
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from grader.api import Judges, Manner, TooSlow
from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt, StoredResult
from grader.classroom.stored_results import save_result, unreadable_result
from grader.course.model import Assignment
from grader.evaluation.scheduling import Lane, Scheduler
from grader.evaluation.warm import Graders, WarmJudges
from grader.judge import seeds
from grader.judge.job import RunJob, Verdict
from grader.results import Result

log = logging.getLogger(__name__)

PATIENCE = {
    Lane.QUICK: 0.25,
    Lane.RUN: 1.5,
    Lane.LONGER: 1,
    Lane.WHOLE: 1,
    Lane.AFTER_FAILURE: 1,
    Lane.REGRADE: 1,
}
"""Seconds for one check. Giving up changes no verdict: in the end a job gets the full limits."""


@dataclass(eq=False)
class Query:
    """What a person is waiting to hear of an attempt: one level's verdict or, with no level, all."""

    attempt: Attempt
    level: str | None
    owner: int
    result: Result | None = None
    practice: Result | None = None
    slow: bool = False
    answered: threading.Event = field(default_factory=threading.Event)


class Grading:
    def __init__(self, folder: ClassFolder, warm: WarmJudges, scheduler: Scheduler) -> None:
        self._folder, self._warm, self._scheduler = folder, warm, scheduler
        self._changed = threading.Condition()
        self._unfinished: set[int] = set()

    def start(self, query: Query) -> None:
        """Answer for a new attempt, and then see that its whole result is stored."""
        with self._changed:
            self._unfinished.add(query.attempt.pk)
        self._scheduler.submit(Lane.QUICK, query.owner, partial(self._answer, query, Lane.QUICK))

    def explain(self, query: Query) -> None:
        """Find examples for a result that the query already has."""

        def task() -> None:
            try:
                with self._warm.using(query.attempt.assignment) as (graders, judges):
                    self._practise(query, graders, judges, Lane.QUICK)
            finally:
                query.answered.set()

        self._scheduler.submit(Lane.QUICK, query.owner, task)

    def run(self, name: str, owner: int, job: RunJob) -> Future[Verdict]:
        outcome = Future[Verdict]()

        def task(lane: Lane) -> None:
            if outcome.cancelled():
                return
            manner = Manner(PATIENCE.get(lane), lane.is_background)
            with suppress(InvalidStateError):  # it was cancelled meanwhile
                try:
                    with self._warm.using(name) as (_, judges):
                        outcome.set_result(judges.run(job, manner))
                except TooSlow:
                    self._scheduler.submit(Lane.SLOW, owner, partial(task, Lane.SLOW))
                except Exception as error:
                    outcome.set_exception(error)

        self._scheduler.submit(Lane.RUN, owner, partial(task, Lane.RUN))
        return outcome

    def catch_up(self, key: int, lane: Lane) -> None:
        with self._changed:
            if key in self._unfinished:
                return
            self._unfinished.add(key)
        self._scheduler.submit(lane, 0, partial(self._complete, key, 0, lane))

    def wait_until_stored(self, key: int, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: key not in self._unfinished, seconds)

    def _answer(self, query: Query, lane: Lane) -> None:
        attempt, level, owner = query.attempt, query.level, query.owner
        is_handed_on, next_lane = False, Lane.WHOLE
        try:
            with self._warm.using(attempt.assignment) as (graders, judges):
                result = self._grade(attempt, graders, judges, lane, level)
                if not level:
                    self._store(attempt, result, graders)
                elif _total_can_wait(result, graders.assignment):
                    next_lane = Lane.AFTER_FAILURE
                query.result = result
                self._practise(query, graders, judges, lane)
        except TooSlow:
            slower = Lane.LONGER if lane is Lane.QUICK else Lane.SLOW
            query.slow, is_handed_on = slower is Lane.SLOW, True
            self._scheduler.submit(slower, owner, partial(self._answer, query, slower))
        finally:
            if not is_handed_on:
                query.answered.set()
                next_lane = Lane.SLOW_WHOLE if lane is Lane.SLOW else next_lane
                self._scheduler.submit(
                    next_lane, owner, partial(self._complete, attempt.pk, owner, next_lane)
                )

    def _complete(self, key: int, owner: int, lane: Lane) -> None:
        """The result that counts comes from one run of all levels in their order, as in `grader grade`."""
        is_handed_on = False
        try:
            attempt = Attempt.objects.get(pk=key)
            with self._warm.using(attempt.assignment) as (graders, judges):
                if not StoredResult.objects.filter(attempt=key, graders=graders.fingerprint).exists():
                    self._store(attempt, self._grade(attempt, graders, judges, lane), graders)
            is_handed_on = self._warm.current(attempt.assignment).fingerprint != graders.fingerprint
        except TooSlow:
            lane, is_handed_on = Lane.SLOW_WHOLE, True
        finally:
            if is_handed_on:
                self._scheduler.submit(lane, owner, partial(self._complete, key, owner, lane))
            else:
                with self._changed:
                    self._unfinished.discard(key)
                    self._changed.notify_all()

    def _grade(
        self, attempt: Attempt, graders: Graders, judges: Judges, lane: Lane, level: str | None = None
    ) -> Result:
        if attempt.problem:
            return unreadable_result(attempt, graders.assignment)
        manner = Manner(PATIENCE.get(lane), lane.is_background)
        files = self._folder.files(attempt.assignment, attempt.digest)
        return judges.grade(files, seed=graders.seed, levels=level, manner=manner)

    def _store(self, attempt: Attempt, result: Result, graders: Graders) -> None:
        """A check that was saved half written must not take away the scores that a class already has."""
        if result.status == "grader_error":
            log.error(
                "The grader failed on attempt %s of %s:\n%s", attempt.pk, attempt.assignment, result.details
            )
            if StoredResult.objects.filter(attempt=attempt).exists():
                return
        save_result(attempt, result, graders.fingerprint)

    def _practise(self, query: Query, graders: Graders, judges: Judges, lane: Lane) -> None:
        levels = query.result.levels if query.result else []
        asked = [check for level in levels if query.level in (None, level.id) for check in level.checks]
        if failed := [check for check in asked if check.outcome != "passed"]:
            # An endless loop shows its line at once.
            is_endless = all(check.outcome == "timeout" for check in failed)
            patience = PATIENCE[Lane.QUICK if lane is Lane.QUICK or is_endless else Lane.LONGER]
            manner = Manner(patience, lane.is_background, practice=tuple(check.id for check in failed))
            files = self._folder.files(query.attempt.assignment, query.attempt.digest)
            query.practice = judges.grade(files, seed=seeds.for_practice(graders.seed), manner=manner)


def _total_can_wait(verdict: Result, assignment: Assignment) -> bool:
    """Not where tries are limited: verdicts then wait for whole results, and the delay would tell of one."""
    has_failed = any(level.status != "passed" for level in verdict.levels)
    return has_failed and not any(level.tries for level in assignment.levels)
