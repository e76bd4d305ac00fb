"""What an instructor should know before the grades go out. `grade`, `mark` and `export` all say it."""

from collections import Counter
from collections.abc import Iterator

from grader.classroom.deadlines import comparable
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.cli.common import notices, tell
from grader.course.model import Assignment


def remind(folder: ClassFolder, assignment: Assignment, grades: list[Grade]) -> int:
    """Gives the number of written answers that are still to be marked."""
    for line in _reminders(folder, assignment, grades):
        tell(line, "yellow", to=notices)
    return sum(len(grade.pending) for grade in grades)


def _reminders(folder: ClassFolder, assignment: Assignment, grades: list[Grade]) -> Iterator[str]:
    for grade in grades:
        if parts := ", ".join(part.id for part in grade.outdated):
            yield f"Look again at {grade.student}: {parts} changed after you marked it."
        if grade.too_late:
            yield f"{grade.student} handed in work after the assignment closed, which does not count."
    for part, count in Counter(mark.part for grade in grades for mark in grade.stranded).items():
        yield (
            f"{count} of the marks are for '{part}', which {assignment.name} no longer has, so they do not"
            f" count. If you renamed it, carry them over in: {folder.command(f'mark {assignment.name}')}"
        )
    timed = [grade.attempt for grade in grades if grade.total is not None and grade.deadline.due]
    if untimed := sum(not (attempt.time or attempt.late) for attempt in timed if attempt):
        yield (
            f"The download gives no time for {untimed} of the submissions, so they get no late penalty."
            " If any was late, give `grade` a sheet with --times."
        )
    known = {comparable(id) for grade in grades for ids in grade.history.ids.values() for id in ids}
    if grades and (unused := sorted(grades[0].deadline.policy.extensions.keys() - known)):
        yield f"{folder.settings} has extensions for ids that are not in the class: {', '.join(unused)}."
