"""Grading the attempts that have no result, or one from other graders."""

from collections.abc import Callable, Generator

from grader.api import Judges
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Attempt
from grader.classroom.stored_results import save_result, unreadable_result
from grader.course.model import Assignment
from grader.results import Result


def stale_attempts(grades: list[Grade], graders: str) -> list[Attempt]:
    """Each person's counting and latest attempts come first, so a long history holds no grade up."""
    first = [attempt for grade in grades for attempt in [grade.attempt, *grade.history.attempts[-1:]]]
    rest = [attempt for grade in grades for attempt in reversed(grade.history.attempts)]
    return [attempt for attempt in dict.fromkeys(first + rest) if attempt and attempt.graders != graders]


def regrade(
    folder: ClassFolder,
    assignment: Assignment,
    attempts: list[Attempt],
    open_judges: Callable[[int], Judges],
    *,
    seed: int,
    graders: str,
) -> Generator[tuple[Attempt, Result], None, None]:
    """Each result is saved as it comes. `open_judges` is told how many jobs there are."""
    jobs = []
    for attempt in attempts:
        if attempt.problem:
            save_result(attempt, result := unreadable_result(attempt, assignment), graders)
            yield attempt, result
        else:
            jobs.append((attempt, folder.files(assignment.name, attempt.digest)))
    if jobs:
        with open_judges(len(jobs)) as judges:
            for attempt, result in judges.grade_all(jobs, seed=seed):
                save_result(attempt, result, graders)
                yield attempt, result
