"""Grading the attempts that have no result, or one from other graders."""

from collections.abc import Callable, Generator
from contextlib import closing

from grader.api import Judges
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Attempt
from grader.classroom.stored_results import save_result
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

    def results() -> Generator[tuple[Attempt, Result], None, None]:
        for attempt in attempts:
            if attempt.problem:
                yield (
                    attempt,
                    Result(assignment.name, "unreadable", assignment.max_score, problem=attempt.problem),
                )
        if jobs := [
            (each, folder.files(assignment.name, each.digest)) for each in attempts if not each.problem
        ]:
            with open_judges(len(jobs)) as judges:
                yield from judges.grade_all(jobs, seed=seed)

    with closing(results()) as made:
        for attempt, result in made:
            save_result(attempt, result, graders)
            yield attempt, result
