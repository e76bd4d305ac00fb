"""grader export"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, ClassOption, CourseOption, tell
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.lms.export import Export

ToOption = Annotated[
    Path,
    typer.Option("--to", metavar="FILE", dir_okay=False, help=".csv or .xlsx for points, .zip for feedback."),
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
LmsOption = Annotated[
    str,
    typer.Option(
        "--lms",
        metavar="NAME",
        help="Lay the feedback out for canvas, moodle or brightspace.",
        show_default=False,
    ),
]
SectionOption = Annotated[
    str, typer.Option("--section", metavar="NAME", help="Only this section.", show_default=False)
]
ZerosOption = Annotated[
    bool, typer.Option("--zeros", help="Give 0 for missing work, which else stays empty.")
]

_WORKBOOKS, _TEXT = (".xlsx", ".xlsm"), (".csv", ".tsv", ".txt", ".xls")


def export(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Default: the whole term.")
    ] = None,
    *,
    to: ToOption,
    out: ClassOption = DEFAULT_CLASS,
    fill: FillOption = None,
    column: ColumnOption = None,
    lms: LmsOption = "",
    section: SectionOption = "",
    zeros: ZerosOption = False,
    course: CourseOption = None,
) -> None:
    """Write the grades as a table or into your gradebook, or the feedback as a zip."""
    from grader.classroom.opening import course_of, open_class
    from grader.classroom.submitted import notice_changes
    from grader.cli.reminders import remind
    from grader.lms import export as exports
    from grader.reports.publish import publish

    _require_fitting(to, fill, column, lms)
    with open_class(out) as folder, folder.lock():
        found = course_of(folder, course)
        for each in [found.assignment(assignment)] if assignment else exports.class_assignments(found):
            notice_changes(folder, each.name)
        chosen = exports.select(folder, found, assignment, section, zeros)
        if assignment:
            publish(folder, chosen.graded[0][0], chosen.whole_class[assignment])
        if fill:
            made = exports.filled_gradebook(chosen, fill, column)
            _require_format(to, fill, Path(made.name).suffix)
        elif to.suffix.lower() == ".zip":
            made = exports.feedback_archive(chosen, lms.strip().lower())
        else:
            made = exports.points_table(chosen, to.suffix.lower())
        _write(to, made)
        for each, _ in chosen.graded:
            remind(folder, each, chosen.whole_class[each.name])


def _require_fitting(to: Path, fill: Path | None, column: str | None, lms: str) -> None:
    from grader.lms.own_exports import require_replaceable

    if column and not fill:
        raise UsageError("--column names a column of a gradebook. Give the gradebook with --fill.")
    if lms and (fill or to.suffix.lower() != ".zip"):
        raise UsageError(
            "--lms lays out feedback, as in --to feedback.zip. For grades, give the gradebook that your LMS "
            "exported as --fill, and leave --lms out."
        )
    if not fill:
        if to.suffix.lower() not in (".csv", ".xlsx", ".zip"):
            raise UsageError(
                "Give --to a name that ends in .csv or .xlsx for points, or in .zip for feedback."
            )
        require_replaceable(to)


def _require_format(to: Path, fill: Path, ending: str) -> None:
    if to.suffix.lower() not in (ending, *(() if ending in _WORKBOOKS else _TEXT)):
        raise UsageError(
            f"The filled copy has the format of {fill.name}. Give --to a name that ends in {ending}."
        )


def _write(to: Path, made: "Export") -> None:
    from grader.files import write_atomically
    from grader.texts import pick

    try:
        write_atomically(to, made.content, durable=to.exists())
    except OSError as error:
        raise UsageError(
            f"{to} cannot be written: {error.strerror}. Close it, or name another file."
        ) from error
    tell(f"Wrote {to}. {pick(made.done, 'en')}", "green")
    for heading, items in made.remarks:
        if items:
            tell(f"{pick(heading, 'en')} ({len(items)}):", "yellow")
            tell("  " + ", ".join(items))
        else:
            tell(pick(heading, "en"))
