"""The class's points, level by level or for the whole term, as CSV or xlsx."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from grader.classroom.grade_model import Grade
from grader.classroom.models import Person
from grader.course.model import Assignment
from grader.texts import number

Row = list[str | float | None]

# The headings on either side of the levels and questions, and of the term's assignments.
FIRST, LAST = ["student", "name", "status", "total", "max_total"], ["penalty", "pending"]
TERM_FIRST, TERM_LAST = ["student", "name", "section"], ["total", "max_total", "pending"]

_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def table_of(assignment: Assignment, grades: Iterable[Grade], ending: str = ".csv") -> bytes:
    """Points that are not known, because work is missing, unreadable or unmarked, stay empty."""
    return _file(_rows(assignment, grades), ending)


def term_table(graded: list[tuple[Assignment, list[Grade]]], ending: str = ".csv") -> bytes:
    """A row for each person and a column for each assignment. The total is of the points that are known."""
    by_person: dict[Person, dict[str, Grade]] = defaultdict(dict)
    for assignment, grades in graded:
        for grade in grades:
            by_person[grade.person][assignment.name] = grade
    names = [assignment.name for assignment, _ in graded]
    maximum = sum(assignment.total_points for assignment, _ in graded)
    rows: list[Row] = [_headings(TERM_FIRST, names, TERM_LAST)]
    for person in sorted(by_person, key=lambda person: person.student):
        own = by_person[person]
        totals = [own[name].total if name in own else None for name in names]
        known = [total for total in totals if total is not None]
        pending = " ".join(name for name, grade in own.items() if grade.pending or grade.ungraded)
        overall = sum(known) if known else None
        rows.append([person.student, person.name, person.section, *totals, overall, maximum, pending])
    return _file(rows, ending)


def as_text(text: str) -> str:
    """For a CSV, where a spreadsheet would run some text as a formula."""
    text = _CONTROL.sub(" ", text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _headings(first: list[str], ids: list[str], last: list[str]) -> Row:
    """A level or an assignment may be called `total`. No id has a space in it."""
    return [*first, *(f"{id} (part)" if id.lower() in first + last else id for id in ids), *last]


def _rows(assignment: Assignment, grades: Iterable[Grade]) -> Iterator[Row]:
    ids = [part.id for part in assignment.parts]
    yield _headings(FIRST, ids, LAST)
    for grade in grades:
        points = {part.id: part.points for part in grade.parts}
        yield [
            grade.student,
            grade.name,
            grade.status,
            grade.total,
            grade.max_total,
            *map(points.get, ids),
            grade.penalty if grade.status == "graded" else None,
            " ".join(dict.fromkeys(part.id for part in grade.pending)),
        ]


def _file(rows: Iterable[Row], ending: str) -> bytes:
    return _workbook(rows) if ending.lower() == ".xlsx" else as_csv(rows)


def as_csv(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese names.


def _field(value: str | float | None) -> str:
    if value is None:
        return ""
    return as_text(value) if isinstance(value, str) else number(value)


def _workbook(rows: Iterable[Row]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Grades")
    sheet.freeze_panes = "C2"
    for letter in "ABC":
        sheet.column_dimensions[letter].width = 16

    def cell(value: str | float | None) -> object:
        if not isinstance(value, str):
            return value if value is None else round(value, 2)
        text = WriteOnlyCell(sheet, _CONTROL.sub(" ", value))
        text.data_type = "s"  # openpyxl takes "=1+1" for a formula.
        return text if value else None

    for row in rows:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
