"""Writing nbgrader's gradebook.db afresh from the grades. It is an output, and is never read back."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from alembic.script import ScriptDirectory
from nbgrader import api
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import URL, create_engine

from grader.classroom.database import remove_journals
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Alias
from grader.classroom.nbgrader_config import COURSE_ID
from grader.classroom.settings import policy_of
from grader.course.model import Assignment
from grader.reports.table import as_text

# nbgrader puts names unescaped into pages and unquoted into its CSV, so these become look-alikes.
_HARMLESS = str.maketrans('<>&",', "＜＞＆＂，")

# Without these, nbgrader reads every grade of the class for each student.
_INDEXED = {"grade": "notebook_id", "submitted_notebook": "assignment_id"}

Rows = dict[str, list[dict[str, Any]]]
"""By nbgrader's table."""


def write_gradebook(folder: ClassFolder, graded: list[tuple[Assignment, list[Grade]]]) -> None:
    """Work without a total stays out, since in there it would read as a score of 0."""
    rows: Rows = defaultdict(list, course=[{"id": COURSE_ID}])
    emails = dict(Alias.objects.filter(kind="email").values_list("person", "value"))
    people = {grade.person for _, grades in graded for grade in grades if grade.total is not None}
    for person in people:
        name, email = _harmless(person.name), _harmless(emails.get(person.pk, ""))
        first_name = name and _harmless(person.student)  # nbgrader shows a name only if it has two parts
        _add(rows, "student", id=person.student, last_name=name, first_name=first_name, email=email)
    for assignment, grades in graded:
        due = _in_utc(policy_of(folder, assignment).dates.due)
        scored = [grade for grade in grades if grade.total is not None]
        notebook, cells = _add_assignment(rows, assignment, due, scored)
        for grade in scored:
            _add_submission(rows, assignment.name, notebook, cells, due, grade)
    _save(folder, rows)


def _add_assignment(
    rows: Rows, assignment: Assignment, due: datetime | None, grades: list[Grade]
) -> tuple[str, dict[str, str]]:
    """Gives the id of its notebook, and those of the cells by part."""
    _add(rows, "assignment", id=assignment.name, name=assignment.name, duedate=due, course_id=COURSE_ID)
    notebook = _add(rows, "notebook", name=assignment.name, assignment_id=assignment.name)
    # Until a regrade, results may hold a level that has since been renamed.
    maxima = dict.fromkeys((part.id for grade in grades for part in grade.parts), 0.0)
    maxima |= {part.id: part.points for part in assignment.parts}
    maxima |= {level.id: 0 for level in assignment.levels if level.bonus}
    questions = {question.id for question in assignment.questions}
    cells = {}
    for part, maximum in maxima.items():
        cells[part] = _add(rows, "base_cell", name=part, notebook_id=notebook, type="GradeCell")
        kind = "markdown" if part in questions else "code"
        _add(rows, "grade_cells", id=cells[part], max_score=maximum, cell_type=kind)
    return notebook, cells


def _add_submission(
    rows: Rows, assignment: str, notebook: str, cells: dict[str, str], due: datetime | None, grade: Grade
) -> None:
    time, own_due = grade.attempt and grade.attempt.time, _in_utc(grade.deadline.due)
    submission = _add(
        rows,
        "submitted_assignment",
        assignment_id=assignment,
        student_id=grade.student,
        timestamp=_in_utc(grade.deadline.moment(time)) if time else None,
        extension=own_due - due if due and own_due and own_due != due else None,
    )
    handed_in = _add(
        rows,
        "submitted_notebook",
        assignment_id=submission,
        notebook_id=notebook,
        late_submission_penalty=grade.penalty,
    )
    for part in grade.parts:
        _add(
            rows,
            "grade",
            notebook_id=handed_in,
            cell_id=cells[part.id],
            auto_score=part.automatic,
            manual_score=part.points if part.manual else None,
            needs_manual_grade=part.points is None or part.outdated,
        )


def _add(rows: Rows, table: str, **values: Any) -> str:
    rows[table].append({"id": api.new_uuid()} | values)
    return rows[table][-1]["id"]


def _save(folder: ClassFolder, rows: Rows) -> None:
    """nbgrader's own Gradebook commits at every call, and needs the `alembic` program on PATH."""
    partial = folder.root / ".gradebook.partial"
    partial.unlink(missing_ok=True)
    remove_journals(partial)
    engine = create_engine(URL.create("sqlite", database=str(partial)))
    with engine.begin() as connection:
        connection.exec_driver_sql("PRAGMA synchronous = OFF")
        api.Base.metadata.create_all(connection)
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        newest = ScriptDirectory(ALEMBIC_DIR).get_current_head()
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (newest,))
        for table, values in rows.items():
            connection.execute(api.Base.metadata.tables[table].insert(), values)
        for table, column in _INDEXED.items():
            connection.exec_driver_sql(f"CREATE INDEX {table}_by_{column} ON {table} ({column})")
    engine.dispose()
    remove_journals(folder.gradebook)
    partial.replace(folder.gradebook)


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC).replace(tzinfo=None)


def _harmless(name: str) -> str:
    return as_text(" ".join(name.split()).translate(_HARMLESS))
