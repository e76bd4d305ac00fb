"""Filling columns of the instructor's own gradebook."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.classroom.grade_model import Grade
from grader.classroom.models import Alias, Person
from grader.classroom.people import differ, name_words
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms.columns import Column, choose_column
from grader.lms.directory import Directory
from grader.lms.enrolment import owners_of
from grader.lms.matching import Match, doubt
from grader.lms.roster import Row, Table, find_tables
from grader.lms.sheets import Changes, Workbook, open_book
from grader.texts import number, say

_EMPTY = ("", "-")


@dataclass
class Filling:
    """What was done for one assignment, for the instructor to check. Each list is named in export.toml."""

    columns: list[Column]
    filled: int = 0
    by_name: list[str] = field(default_factory=list)
    overwritten: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)
    without_row: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)
    rows_without_work: list[str] = field(default_factory=list)


class Gradebook:
    """Every cell that is not filled stays as it is."""

    def __init__(self, path: Path) -> None:
        self._path, self._book = path, open_book(path)
        self._tables = find_tables(path, self._book.sheets)
        self._changes: Changes = {}
        self._taken: dict[tuple[str, int], str] = {}

    @property
    def is_workbook(self) -> bool:
        return isinstance(self._book, Workbook)

    @property
    def is_worksheet(self) -> bool:
        """Moodle's, which is of one assignment."""
        return any("moodle" in table.columns for table in self._tables)

    def content(self) -> bytes:
        return self._book.changed(self._changes)

    def columns_for(
        self, assignment: Assignment, wanted: str | None, *, by_title_only: bool = False
    ) -> list[tuple[Table, Column]]:
        """A workbook may have a sheet for each section, and other lists of people besides."""
        chosen, refusals = [], []
        for table in self._tables:
            try:
                chosen.append((table, choose_column(table, assignment, wanted, by_title_only=by_title_only)))
            except UsageError as refusal:
                refusals.append(refusal)
        if existing := [(table, column) for table, column in chosen if not column.is_new]:
            return existing
        if refusals:
            raise refusals[0]
        return chosen

    def fill(
        self, assignment: Assignment, grades: list[Grade], columns: list[tuple[Table, Column]]
    ) -> Filling:
        columns = [(table, self._take(table, column, assignment)) for table, column in columns]
        places = [(table, column, row) for table, column in columns for row in table.people]
        rows = [table.people[row] for table, _, row in places]
        matches = _owners(rows, assignment)
        self._require_own_worksheet(rows, matches, assignment)
        scored = {grade.person: grade for grade in grades if grade.total is not None}
        filling = Filling([column for _, column in columns])
        found: set[Person] = set()
        doubtful: set[Person] = set()
        for (table, column, row), match in zip(places, matches, strict=True):
            if match.owner in scored:
                found.add(match.owner)
                self._write(table, column, row, scored[match.owner], assignment, filling)
                filling.by_name += [str(match.owner)] if match.by_name else []
            elif not match.owner and match.people:
                doubtful.update(match.people)
            elif not match.owner:
                entry = table.people[row]
                filling.rows_without_work.append(
                    " ".join([*list(entry.ids.values())[:1], entry.name]).strip()
                )
        for person in scored:
            if person not in found:
                (filling.ambiguous if person in doubtful else filling.without_row).append(str(person))
        if scored and not found:
            raise UsageError(say("export.no_rows", student=next(iter(scored)), file=self._path.name))
        return filling

    def _require_own_worksheet(self, rows: list[Row], matches: list[Match], assignment: Assignment) -> None:
        """A worksheet does not name its assignment, but Moodle numbers the participants of each anew."""
        known = Alias.objects.filter(kind="moodle", assignment=assignment.name)
        pairs = set(known.values_list("person", "value"))
        numbered = {person for person, _ in pairs}
        given = {
            (match.owner.pk, row.ids["moodle"])
            for row, match in zip(rows, matches, strict=True)
            if match.owner and match.owner.pk in numbered and "moodle" in row.ids
        }
        if given and not given & pairs:
            raise UsageError(say("export.other_worksheet", file=self._path.name, assignment=assignment.name))

    def _take(self, table: Table, column: Column, assignment: Assignment) -> Column:
        while column.is_new and (table.title, column.index) in self._taken:
            column = replace(column, index=column.index + 1)
        if other := self._taken.get((table.title, column.index)):
            raise UsageError(
                say("export.shared_column", column=column.heading, one=other, other=assignment.name)
            )
        self._taken[table.title, column.index] = assignment.name
        if column.is_new:
            self._changes[table.title, table.header, column.index] = column.heading
        return column

    def _write(
        self, table: Table, column: Column, row: int, grade: Grade, assignment: Assignment, filling: Filling
    ) -> None:
        if self._book.is_formula(table.title, row, column.index):
            raise UsageError(say("export.formula", column=column.heading, row=row + 1))
        before = table.cell(row, column.index)
        scale = column.maximum / assignment.total_points if column.maximum else 1
        points = round((grade.total or 0) * scale, 2)
        if "moodle" in table.columns and column.maximum and points > column.maximum:
            filling.capped.append(f"{grade.person} ({number(points)})")
            points = column.maximum
        if _is_other_value(before, points):
            if grade.status == "missing":  # Perhaps they are excused, or were graded some other way.
                filling.kept.append(f"{grade.person} ({before})")
                return
            filling.overwritten.append(f"{grade.person} ({before})")
        self._changes[table.title, row, column.index] = points
        filling.filled += 1


def _owners(rows: list[Row], assignment: Assignment) -> list[Match]:
    """Without a roster nothing has checked the number in a file's name, which may be a classmate's."""
    names = {frozenset(name_words(row.name)) for row in rows}

    def is_mistyped(person: Person, row: Row) -> bool:
        return (
            not person.listed
            and differ(person.name, row.name)
            and frozenset(name_words(person.name)) in names
        )

    return [
        doubt("conflict", match.people) if match.owner and is_mistyped(match.owner, row) else match
        for row, match in zip(rows, owners_of(rows, Directory(assignment.name)), strict=True)
    ]


def _is_other_value(cell: str, points: float) -> bool:
    try:
        return float(cell.replace(",", ".")) != points
    except ValueError:
        return cell not in _EMPTY
