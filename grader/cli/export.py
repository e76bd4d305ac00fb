"""grader export"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, say_waiting, tell
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.folder import ClassFolder
    from grader.classroom.grade import Grade
    from grader.course.model import Assignment
    from grader.lms.gradebook import Filling

ToOption = Annotated[
    Path,
    typer.Option(
        "--to", metavar="FILE", dir_okay=False, help=".csv or .xlsx for points, .zip for feedback pages."
    ),
]
FillOption = Annotated[
    Path | None,
    typer.Option(
        "--fill", metavar="GRADEBOOK", help="Your LMS's export or your own sheet, to fill a copy of."
    ),
]
ColumnOption = Annotated[
    str | None, typer.Option("--column", metavar="HEADING", help="The column to fill, where that is unclear.")
]

_WITHOUT_POINTS = {"missing": "Missing", "unreadable": "Unreadable", "grader_error": "The grader failed"}


def export(
    assignment: AssignmentName,
    *,
    out: ClassOption = DEFAULT_CLASS,
    fill: FillOption = None,
    column: ColumnOption = None,
    to: ToOption,
    course: CourseOption = None,
) -> None:
    """Write the grades as a table or into your gradebook, or the feedback pages as a zip."""
    from grader.classroom.folder import ClassFolder
    from grader.classroom.gradebook import refresh_penalties
    from grader.cli.reminders import remind
    from grader.course.loading import Course
    from grader.reports.publish import publish

    chosen, folder = Course.find(course).assignment(assignment), ClassFolder(out)
    if column and not fill:
        raise UsageError("--column names a column of a gradebook. Give the gradebook with --fill.")
    if not fill and to.suffix.lower() not in (".csv", ".xlsx", ".zip"):
        raise UsageError(
            "Give --to a name that ends in .csv or .xlsx for points, or in .zip for feedback pages."
        )
    if not any(folder.results(chosen.name)):
        raise UsageError(
            f"{out} holds no results for {chosen.name}. Run `grader grade {chosen.name}` first, "
            "or name the class folder with --out."
        )
    with folder.lock(say_waiting):
        refresh_penalties(folder, chosen)
        publish(folder, chosen)
        try:
            _write(folder, chosen, to, fill, column)
        except OSError as error:
            raise UsageError(
                f"{to} cannot be written: {error.strerror}. Close it, or name another file."
            ) from error
        remind(folder, chosen)


def _write(
    folder: "ClassFolder", assignment: "Assignment", to: Path, fill: Path | None, column: str | None
) -> None:
    from grader.classroom.grading import final_grades
    from grader.lms.feedback_zip import zip_feedback
    from grader.lms.gradebook import fill_gradebook
    from grader.lms.people import Author
    from grader.lms.record import Record, Student
    from grader.reports.table import write_table

    record = Record.load(folder.intake(assignment.name))
    lists: dict[str, list[str]] = defaultdict(list)
    ungraded = {id for id, student in record.students.items() if student.attempts}

    def grades() -> Iterator["Grade"]:
        for grade in final_grades(folder, assignment):
            result = grade.result
            record.students.setdefault(result.student, Student(Author("label", result.student)))
            who = f"{result.student} {result.name}".strip()
            if result.status != "missing":
                ungraded.discard(result.student)
            if grade.total is None:
                lists[f"{_WITHOUT_POINTS[result.status]}, so no points were written"].append(who)
            elif grade.pending:
                lists[
                    "Written answers pending, so these have their points so far (see `grader mark`)"
                ].append(who)
            yield grade

    if fill:
        totals = {grade.result.student: grade.total for grade in grades() if grade.total is not None}
        filling = fill_gradebook(fill, to, assignment, record.students, totals, column)
        _tell_filling(filling, to, assignment.total_points)
    elif to.suffix.lower() == ".zip":
        count = zip_feedback(to, folder, assignment.name, (grade.result.student for grade in grades()))
        tell(f"Wrote {count} feedback pages to {to}.", "green")
    else:
        write_table(to, assignment, grades())
        tell(f"Wrote the points to {to}.", "green")
    for heading, students in sorted(lists.items()):
        _tell_list(heading, students)
    _tell_list(f"Taken in but not graded yet (run `grader grade {assignment.name}`)", sorted(ungraded))


def _tell_filling(filling: "Filling", to: Path, points: float) -> None:
    headings = ", ".join(dict.fromkeys(column.heading for column in filling.columns))
    tell(f"Wrote {len(filling.filled)} grades to {to}, in the column {headings}.", "green")
    for maximum in dict.fromkeys(column.maximum for column in filling.columns):
        if maximum is None:
            tell(f"The gradebook states no maximum. The points are out of {points:g}.")
        elif maximum != points:
            tell(f"Scaled the points from {points:g} to the gradebook's maximum, {maximum:g}.")
    _tell_list("Matched by name, as the gradebook does not have their id", filling.by_name)
    _tell_list("Replaced what the gradebook held", filling.overwritten)
    _tell_list("Not written, as the gradebook has no row for them", filling.without_row)
    _tell_list("Not written, as it is ambiguous which row is theirs", filling.ambiguous)
    _tell_list("Rows left as they were, with no submission matched to them", filling.rows_without_work)


def _tell_list(heading: str, students: list[str]) -> None:
    if students := list(dict.fromkeys(students)):
        tell(f"{heading} ({len(students)}):", "yellow")
        tell("  " + ", ".join(students))
