"""The class's points, level by level, as CSV or xlsx."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from grader.classroom.grade_model import Grade
from grader.course.model import Assignment
from grader.texts import number

Row = list[str | float | None]

_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def table_of(assignment: Assignment, grades: Iterable[Grade], ending: str = ".csv") -> bytes:
    """Points that are not known, because work is missing, unreadable or unmarked, stay empty."""
    rows = _rows(assignment, grades)
    return _workbook(rows) if ending.lower() == ".xlsx" else _csv(rows)


def _rows(assignment: Assignment, grades: Iterable[Grade]) -> Iterator[Row]:
    levels = [level.id for level in assignment.levels]
    questions = [question.id for question in assignment.questions]
    yield ["student", "name", "status", "total", "max_total", *levels, *questions, "penalty", "pending"]
    for grade in grades:
        graded = grade.total is not None
        by_level = {part.id: part.points for part in grade.levels if graded}
        by_question = {part.id: part.points for part in grade.questions if graded}
        yield [
            _CONTROL.sub(" ", grade.student),
            _CONTROL.sub(" ", grade.name),
            grade.status,
            grade.total,
            grade.max_total,
            *map(by_level.get, levels),
            *map(by_question.get, questions),
            grade.penalty if graded else None,
            " ".join(dict.fromkeys(part.id for part in grade.pending)),
        ]


def _csv(rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_field, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese names.


def _field(value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return number(value)
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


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
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"  # openpyxl takes "=1+1" for a formula.
        return text if value else None

    for row in rows:
        sheet.append([cell(value) for value in row])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
