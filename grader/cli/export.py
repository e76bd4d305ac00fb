"""grader export"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, tell
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.folder import ClassFolder
    from grader.classroom.grade_model import Grade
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
    from grader.classroom.grades import class_grades
    from grader.classroom.opening import course_of, open_class
    from grader.classroom.submitted import notice_changes
    from grader.cli.reminders import remind
    from grader.reports.publish import publish

    if column and not fill:
        raise UsageError("--column names a column of a gradebook. Give the gradebook with --fill.")
    if not fill and to.suffix.lower() not in (".csv", ".xlsx", ".zip"):
        raise UsageError(
            "Give --to a name that ends in .csv or .xlsx for points, or in .zip for feedback pages."
        )
    with open_class(out) as folder, folder.lock():
        chosen = course_of(folder, course).assignment(assignment)
        notice_changes(folder, chosen.name)
        grades = class_grades(folder, chosen)
        if not grades:
            raise UsageError(
                f"{out} holds no results for {chosen.name}. Run `grader grade {chosen.name}` first, "
                "or name the class folder with --out."
            )
        publish(folder, chosen, grades)
        try:
            _write(folder, chosen, grades, to, fill, column)
        except OSError as error:
            raise UsageError(
                f"{to} cannot be written: {error.strerror}. Close it, or name another file."
            ) from error
        remind(folder, chosen, grades)


def _write(
    folder: "ClassFolder",
    assignment: "Assignment",
    grades: list["Grade"],
    to: Path,
    fill: Path | None,
    column: str | None,
) -> None:
    from grader.files import write_atomically
    from grader.lms.feedback_zip import zip_feedback
    from grader.lms.gradebook import fill_gradebook
    from grader.lms.record import Record
    from grader.reports.table import table_of

    if fill:
        record = Record.load(folder.root / "matching" / f"{assignment.name}.json")
        totals = {grade.student: grade.total for grade in grades if grade.total is not None}
        filling = fill_gradebook(fill, to, assignment, record.students, totals, column)
        _tell_filling(filling, to, assignment.total_points)
    elif to.suffix.lower() == ".zip":
        count = zip_feedback(to, folder, assignment.name, (grade.student for grade in grades))
        tell(f"Wrote {count} feedback pages to {to}.", "green")
    else:
        write_atomically(to, table_of(assignment, grades, to.suffix))
        tell(f"Wrote the points to {to}.", "green")
    for status, cause in _WITHOUT_POINTS.items():
        _tell_list(
            f"{cause}, so no points were written", [str(g.person) for g in grades if g.status == status]
        )
    _tell_list(
        "Written answers pending, so these have their points so far (see `grader mark`)",
        [str(grade.person) for grade in grades if grade.pending],
    )
    _tell_list(
        f"Taken in but not graded yet (run `grader grade {assignment.name}`)",
        [str(grade.person) for grade in grades if grade.ungraded],
    )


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
