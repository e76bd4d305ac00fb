"""Finding the attempts that still need grading: after a kill, a failure or a change of the graders."""

import time
from collections.abc import Iterator

from grader.classroom.folder import ClassFolder
from grader.classroom.grades import class_grades
from grader.classroom.models import AssignmentState, Attempt
from grader.classroom.regrading import stale_attempts
from grader.evaluation.scheduling import Lane
from grader.evaluation.warm import Graders

SECONDS_BETWEEN_SEARCHES = 60


class Backlog:
    def __init__(self, folder: ClassFolder) -> None:
        self._folder = folder
        self._searched_at: dict[str, float] = {}
        self._regraded_for: dict[str, str] = {}

    def search(self, state: AssignmentState, graders: Graders) -> Iterator[tuple[Lane, int]]:
        """Each attempt's key, in the order of grading.

        Results are made again only while an assignment is open. Afterwards that is left to `grader grade`,
        which lists the grades that change.
        """
        attempts = Attempt.objects.filter(assignment=state.name).order_by("pk")
        if time.monotonic() - self._searched_at.get(state.name, float("-inf")) > SECONDS_BETWEEN_SEARCHES:
            self._searched_at[state.name] = time.monotonic()
            for key in attempts.filter(result=None).values_list("pk", flat=True):
                yield Lane.WHOLE, key
        is_open = state.opened_at and not state.released_at
        if is_open and self._regraded_for.get(state.name) != graders.fingerprint:
            if attempts.exclude(result=None).exclude(result__graders=graders.fingerprint).exists():
                grades = class_grades(self._folder, graders.assignment)
                for attempt in stale_attempts(grades, graders.fingerprint):
                    yield Lane.REGRADE, attempt.pk
            self._regraded_for[state.name] = graders.fingerprint
