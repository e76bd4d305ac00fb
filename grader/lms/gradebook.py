"""Filling one column of the instructor's own gradebook."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from grader.course.model import Assignment
from grader.errors import UsageError
from grader.files import write_atomically
from grader.lms.columns import Column, choose_column
from grader.lms.matching import rows_of
from grader.lms.people import Roster
from grader.lms.record import Student
from grader.lms.roster import Table, find_tables
from grader.lms.sheets import Changes, Workbook, open_book


@dataclass
class Filling:
    """What was done, for the instructor to check."""

    columns: list[Column]
    filled: list[str] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)
    """Those of `filled` whose id is not in the gradebook."""
    overwritten: list[str] = field(default_factory=list)
    without_row: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    rows_without_work: list[str] = field(default_factory=list)


def fill_gradebook(
    source: Path,
    target: Path,
    assignment: Assignment,
    students: dict[str, Student],
    totals: dict[str, float],
    wanted: str | None,
) -> Filling:
    """Write `source` to `target` with the `totals`, by student id. Every other cell stays as it is."""
    book = open_book(source)
    if isinstance(book, Workbook) != (target.suffix.lower() in (".xlsx", ".xlsm")) or target.suffix == ".zip":
        ending = (
            ".xlsx" if isinstance(book, Workbook) else source.suffix if source.suffix != ".xlsx" else ".csv"
        )
        raise UsageError(
            f"The filled copy has the format of {source.name}. Give --to a name that ends in {ending}."
        )
    chosen = _columns(find_tables(source, book.sheets), assignment, wanted)
    places = [(table, column, row) for table, column in chosen for row in table.people]
    roster = Roster(table.people[row] for table, _, row in places)
    filling = Filling([column for _, column in chosen])
    owners = _owners(students, roster, filling)

    changes: Changes = {
        (t.title, t.header, column.index): column.heading for t, column in chosen if column.is_new
    }
    for place, (table, column, row) in enumerate(places):
        id = owners.get(place)
        if id is None:
            person = table.people[row]
            filling.rows_without_work.append(" ".join([*list(person.ids.values())[:1], person.name]).strip())
        elif id in totals:
            if book.is_formula(table.title, row, column.index):
                raise UsageError(
                    f"{column.heading} holds a formula in row {row + 1}. Name another with --column."
                )
            points = round(
                totals[id] * (column.maximum or assignment.total_points) / assignment.total_points, 2
            )
            changes[table.title, row, column.index] = points
            filling.filled.append(id)
            if _is_other_value(table.cell(row, column.index), points):
                filling.overwritten.append(f"{id} (was {table.cell(row, column.index)})")
    if totals and not filling.filled:
        raise UsageError(
            f"No graded student, such as {min(totals)}, has exactly one row in {source.name}. Check that "
            "it is this class's gradebook, or grade again with a --roster that has both kinds of id."
        )
    write_atomically(target, book.changed(changes))
    return filling


def _columns(tables: list[Table], assignment: Assignment, wanted: str | None) -> list[tuple[Table, Column]]:
    """A workbook may have a sheet for each section, and other lists of people besides."""
    chosen, refusals = [], []
    for table in tables:
        try:
            chosen.append((table, choose_column(table, assignment, wanted)))
        except UsageError as refusal:
            refusals.append(refusal)
    if existing := [(table, column) for table, column in chosen if not column.is_new]:
        return existing
    if refusals:
        raise refusals[0]
    return chosen


def _owners(students: dict[str, Student], roster: Roster, filling: Filling) -> dict[int, str]:
    """The student of each row that is surely one student's."""
    wanting = defaultdict(list)
    for id, student in students.items():
        rows, by_id = rows_of(student, roster)
        people = {tuple(roster.people[row].ids.items()) or row for row in rows}
        if len(people) == 1:
            for row in rows:
                wanting[row].append(((bool(student.attempts), by_id), id))
        elif student.attempts:
            (filling.ambiguous if rows else filling.without_row).append(id)
    owners = {}
    for row, rivals in wanting.items():
        (best, id), *others = sorted(rivals, reverse=True)
        if not others or others[0][0] < best:
            owners[row] = id
            filling.by_name += [id] if best == (True, False) else []
        filling.ambiguous += [
            rival for (handed_in, _), rival in rivals if handed_in and rival != owners.get(row)
        ]
    return owners


def _is_other_value(cell: str, points: float) -> bool:
    try:
        return float(cell.replace(",", ".")) != points
    except ValueError:
        return cell not in ("", "-")
