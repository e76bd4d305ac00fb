"""Exports, for the command and the staff's pages alike. Each is made in memory, from the record."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from django.utils import timezone

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.grades import class_grades
from grader.classroom.models import AssignmentState, Attempt, Person
from grader.classroom.people import folded
from grader.classroom.unassigned import Unassigned, waiting_files
from grader.course.loading import Course
from grader.course.model import Assignment
from grader.errors import UsageError
from grader.lms.feedback_zip import SYSTEMS, Upload, zipped
from grader.lms.gradebook import Filling, Gradebook
from grader.reports.class_report import unassigned_in
from grader.reports.feedback import feedback_for, has_feedback
from grader.reports.table import table_of, term_table
from grader.texts import Text, number, say

_LISTS = ("by_name", "overwritten", "kept", "capped", "without_row", "ambiguous", "rows_without_work")


class Remark(NamedTuple):
    """Something to check, and whom it concerns."""

    heading: Text
    items: list[str]


@dataclass(frozen=True)
class Export:
    content: bytes
    name: str
    """A name to offer the file under."""
    done: Text
    remarks: list[Remark]


@dataclass(frozen=True)
class Selection:
    folder: ClassFolder
    graded: list[tuple[Assignment, list[Grade]]]
    """Missing work that was given 0 has a total, and keeps its status."""
    whole_class: dict[str, list[Grade]]
    """By assignment, of every section and with no zeros."""
    is_term: bool
    section: str
    zeros: bool
    lost: list[str]
    """The term's assignments that the course no longer has."""

    @property
    def name(self) -> str:
        return "term" if self.is_term else self.graded[0][0].name


def class_assignments(course: Course) -> list[Assignment]:
    """Those that this class has begun, in the course's order."""
    names = sorted(_begun().intersection(course.names()))
    return sorted(map(course.assignment, names), key=lambda assignment: assignment.order)


def lost_assignments(course: Course) -> list[str]:
    """Those that this class has begun, and the course no longer has."""
    return sorted(_begun().difference(course.names()))


def sections() -> list[str]:
    named = Person.objects.filter(is_staff=False, active=True).exclude(section="")
    return sorted(set(named.values_list("section", flat=True)))


def select(
    folder: ClassFolder, course: Course, assignment: str | None, section: str = "", zeros: bool = False
) -> Selection:
    """With no assignment, the term: every assignment for which someone has handed in work."""
    if section and folded(section.strip()) not in map(folded, sections()):
        known = say("export.sections" if sections() else "export.no_sections", sections=", ".join(sections()))
        raise UsageError(say("export.no_section", section=section, known=known))
    graded, whole_class = [], {}
    for each in [course.assignment(assignment)] if assignment else class_assignments(course):
        grades = whole_class[each.name] = class_grades(folder, each)
        if assignment or any(grade.history.attempts for grade in grades):
            grades = [g for g in grades if not section or folded(g.person.section) == folded(section.strip())]
            graded.append((each, _with_zeros(each, grades) if zeros else grades))
    if not any(grades for _, grades in graded):
        raise UsageError(say("export.no_results", folder=folder.root, assignment=assignment or "ASSIGNMENT"))
    lost = [] if assignment else lost_assignments(course)
    return Selection(folder, graded, whole_class, not assignment, section, zeros, lost)


def points_table(chosen: Selection, ending: str = ".csv") -> Export:
    count = len({grade.person for _, grades in chosen.graded for grade in grades})
    if chosen.is_term:
        names = ", ".join(assignment.name for assignment, _ in chosen.graded)
        content, done = term_table(chosen.graded, ending), say("export.term", count=count, assignments=names)
    else:
        content, done = table_of(*chosen.graded[0], ending), say("export.table", count=count)
    return Export(content, chosen.name + ending, done, _remarks(chosen))


def filled_gradebook(chosen: Selection, path: Path, column: str | None = None) -> Export:
    """For the term, each assignment goes to the column that is named after it."""
    _require_owners(chosen)
    book = Gradebook(path)
    if chosen.is_term and (column or book.is_worksheet):
        raise UsageError(say("export.column_for_term" if column else "export.worksheet_for_term"))
    fillings, remarks, refusals = [], [], []
    for assignment, grades in chosen.graded:
        try:
            columns = book.columns_for(assignment, column, by_title_only=chosen.is_term)
        except UsageError as refusal:
            refusals.append(refusal)
            remarks.append(_of(chosen, assignment, Remark(say("export.no_column"), [])))
            continue
        fillings.append(book.fill(assignment, grades, columns))
        remarks += [_of(chosen, assignment, each) for each in _about_filling(assignment, fillings[-1])]
    if not fillings:
        problem = refusals[0].text
        raise UsageError(say("export.name_the_assignment", problem=problem) if chosen.is_term else problem)
    headings = dict.fromkeys(column.heading for filling in fillings for column in filling.columns)
    done = say("export.filled", count=sum(each.filled for each in fillings), columns=", ".join(headings))
    ending = path.suffix.lower()
    if book.is_workbook != (ending in (".xlsx", ".xlsm")):
        ending = ".xlsx" if book.is_workbook else ".csv"
    return Export(book.content(), f"{path.stem}-filled{ending}", done, remarks + _remarks(chosen))


def feedback_archive(chosen: Selection, lms: str = "") -> Export:
    if lms and lms not in SYSTEMS:
        raise UsageError(say("export.unknown_lms", systems=", ".join(SYSTEMS)))
    if lms and chosen.is_term:
        raise UsageError(say("export.one_at_a_time"))
    _require_owners(chosen)
    upload = Upload(lms)
    everyone = (
        feedback
        for assignment, grades in chosen.graded
        for feedback in feedback_for(chosen.folder, assignment, filter(has_feedback, grades))
    )
    content = zipped(upload.files(everyone))
    if lms and not upload.count and not upload.unfit_name:
        command = chosen.folder.command(f"grade {chosen.name} DOWNLOAD.zip")
        raise UsageError(say("export.none_from_lms", system=lms.title(), command=command))
    remarks = [Remark(say(f"export.upload_{lms}"), [])] if lms else []
    for key, grades in (("not_from_lms", upload.not_from_lms), ("unfit_name", upload.unfit_name)):
        heading = say(f"export.{key}", system=lms.title(), folder=chosen.folder.root / "feedback")
        remarks += [Remark(heading, [str(grade.person) for grade in grades])] if grades else []
    done = say("export.feedback", count=upload.count)
    return Export(content, f"{chosen.name}-feedback.zip", done, remarks + _remarks(chosen))


def _begun() -> set[str]:
    attempted = Attempt.objects.values_list("assignment", flat=True).distinct()
    return {*AssignmentState.objects.values_list("name", flat=True), *attempted}


def _with_zeros(assignment: Assignment, grades: list[Grade]) -> list[Grade]:
    """No 0 for one whose work may be lying unassigned, or who has been given more time and still has it."""
    owners = [file.likely_owners for file in waiting_files(assignment.name)]
    if not all(owners):  # A file that points to nobody may be anybody's.
        return grades
    in_doubt = set[Person]().union(*owners)

    def gets_zero(grade: Grade) -> bool:
        due = grade.deadline.due
        has_time = grade.deadline.is_extended and due and due > timezone.now()
        return grade.status == "missing" and grade.person not in in_doubt and not has_time

    return [replace(grade, total=0) if gets_zero(grade) else grade for grade in grades]


def _require_owners(chosen: Selection) -> None:
    """So it is after Canvas's anonymous grading, and the files' reason then says what to do."""
    if not any(grade.history.attempts for grades in chosen.whole_class.values() for grade in grades):
        for file in waiting_files(chosen.name)[:1]:
            raise UsageError(say("export.no_owners", file=file.path, reason=file.reason))


def _of(chosen: Selection, assignment: Assignment, remark: Remark) -> Remark:
    heading = say("export.of_assignment", assignment=assignment.name, heading=remark.heading)
    return Remark(heading, remark.items) if chosen.is_term else remark


def _about_filling(assignment: Assignment, filling: Filling) -> Iterator[Remark]:
    points = number(assignment.total_points)
    for maximum in dict.fromkeys(column.maximum for column in filling.columns):
        if maximum is None:
            yield Remark(say("export.no_maximum", points=points), [])
        elif maximum != assignment.total_points:
            yield Remark(say("export.scaled", points=points, maximum=number(maximum)), [])
    for key in _LISTS:
        if items := list(dict.fromkeys(getattr(filling, key))):
            yield Remark(say(f"export.{key}"), items)


def _remarks(chosen: Selection) -> list[Remark]:
    remarks = [Remark(say("export.lost"), chosen.lost)]
    for assignment, grades in chosen.graded:
        remarks += [_of(chosen, assignment, each) for each in _about_grades(chosen, assignment, grades)]
    return [remark for remark in remarks if remark.items]


def _about_grades(chosen: Selection, assignment: Assignment, grades: list[Grade]) -> Iterator[Remark]:
    def remark(key: str, concerned: list[Grade], verb: str = "grade") -> Remark:
        heading = say(f"export.{key}", command=chosen.folder.command(f"{verb} {assignment.name}"))
        return Remark(heading, [str(grade.person) for grade in concerned])

    assign = chosen.folder.command(f"assign {assignment.name} FILE ID")
    files = unassigned_in(assignment, chosen.section)
    yield Remark(say("export.unassigned", command=assign), list(map(_with_owners, files)))
    yield remark("ungraded", [grade for grade in grades if grade.ungraded and grade.status != "grader_error"])
    for status in ("grader_error", "unreadable"):
        yield remark(status, [grade for grade in grades if grade.status == status])
    missing = [grade for grade in grades if grade.status == "missing"]
    yield remark("zeros", [grade for grade in missing if grade.total is not None])
    yield remark(
        "no_zero" if chosen.zeros else "missing", [grade for grade in missing if grade.total is None]
    )
    yield remark("pending", [grade for grade in grades if grade.pending], "mark")
    penalties = [f"{grade.person} (-{number(grade.penalty)})" for grade in grades if grade.penalty]
    yield Remark(say("export.penalties"), penalties)


def _with_owners(file: Unassigned) -> str:
    owners = " / ".join(map(str, file.likely_owners))
    return f"{file.path} ({owners}?)" if owners else file.path
