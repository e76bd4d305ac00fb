"""The class report: what to teach again, and what needs the instructor's attention."""

import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import quote

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Attempt, Notice
from grader.classroom.people import folded, folder_name
from grader.classroom.stored_results import load_result
from grader.classroom.unassigned import Unassigned, waiting_files
from grader.course.model import Assignment
from grader.reading.work import listed
from grader.reports.feedback import has_feedback
from grader.reports.pages import render
from grader.results import LevelResult, Result
from grader.texts import LANGUAGES, Text, say

BANDS = 10
CONCERNS = (
    "grader_error",
    "waiting",
    "unsandboxed",
    "unreadable",
    "missing",
    "too_late",
    "ignored",
    "rivals",
    "named_group",
    "pending",
    "outdated",
    "stranded",
    "late",
    "untimed",
)
"""The most urgent first."""


class Row(NamedTuple):
    """The little that is kept of each student."""

    student: str
    name: str
    section: str
    status: str
    link: str
    total: float | None
    points: tuple[float | None, ...]
    """For each level, then each question."""


class SectionLine(NamedTuple):
    name: str
    link: str
    students: int
    graded: int
    mean: float | None


@dataclass
class Group:
    """Students of whom the same is said."""

    message: Text
    details: str = ""
    rows: list[Row] = field(default_factory=list)
    varies: bool = False
    """The message is the first student's, and others were told it with other values."""


def report_name(assignment: str, language: str, section: str = "") -> str:
    stem = f"{assignment}.section-{folder_name(folded(section), ())}" if section else assignment
    return f"{stem}.html" if language == LANGUAGES[0] else f"{stem}.{language}.html"


class ClassReport:
    """Of the whole class, or of those who are added under the name of one `section`."""

    def __init__(
        self, folder: ClassFolder, assignment: Assignment, notices: list[Notice], section: str = ""
    ) -> None:
        self.folder, self.assignment, self.notices, self.section = folder, assignment, notices, section
        self.part_ids = [part.id for part in assignment.parts]
        self.rows: list[Row] = []
        self.outcomes: dict[str, Counter[str]] = {level.id: Counter() for level in assignment.levels}
        self.mistakes: dict[tuple[str, str], Group] = {}
        self.concerns: dict[str, dict[tuple[str, ...], Group]] = {kind: {} for kind in CONCERNS}

    def add(self, grade: Grade, result: Result) -> None:
        page = self.folder.feedback(self.assignment.name, grade.student).relative_to(self.folder.root)
        link = "../" + quote(page.as_posix(), errors="surrogateescape") if has_feedback(grade) else ""
        points = {part.id: part.points for part in grade.parts}
        row = Row(
            student=grade.student,
            name=grade.name,
            section=grade.person.section,
            status=grade.status,
            link=link,
            total=grade.total,
            points=tuple(map(points.get, self.part_ids)),
        )
        self.rows.append(row)
        self._note_attempts(grade, row)
        if grade.status == "graded":
            self._count([level for level in result.levels if level.id in self.outcomes], row)
            self._note_scored(grade, result, row)
        elif grade.status == "unreadable":
            self._note("unreadable", row, result.problem)
        elif grade.status == "missing" and not grade.too_late:
            self._note("missing", row, {})

    def _note_attempts(self, grade: Grade, row: Row) -> None:
        """What concerns any of their attempts, whether or not it counts."""
        for attempt in grade.ungraded:
            if failure := load_result(attempt):
                self._note("grader_error", row, failure.problem, failure.details)
            else:
                self._note("waiting", row, {})
        for attempt in grade.too_late:
            self._note("too_late", row, _file_of(attempt))
        for attempt in grade.ignored:
            found = load_result(attempt)
            reason = (found and found.problem) or say("reports.attempt_ignored")
            self._note("ignored", row, say("reports.file_and_reason", file=_file_of(attempt), reason=reason))
        for attempt in grade.history.attempts:
            if attempt.lms.get("named_group") and attempt.pk not in grade.history.excluded:
                self._note("named_group", row, _file_of(attempt))

    def _note_scored(self, grade: Grade, result: Result, row: Row) -> None:
        for kind, parts in (("pending", grade.pending), ("outdated", grade.outdated)):
            for part in parts:
                self._note(kind, row, part.title)
        for mark in grade.stranded:
            self._note("stranded", row, dict.fromkeys(LANGUAGES, mark.part))
        if grade.lateness and grade.attempt:
            self._note("late" if grade.attempt.time or grade.attempt.late else "untimed", row, grade.lateness)
        if result.rivals:
            self._note("rivals", row, say("reports.rivals", file=result.file, others=listed(result.rivals)))
        if not result.sandboxed:
            self._note("unsandboxed", row, {})

    def _note(self, kind: str, row: Row, message: Text, details: str = "") -> None:
        key = (*message.values(), details.strip().rpartition("\n")[2])
        rows = self.concerns[kind].setdefault(key, Group(message, details)).rows
        if row not in rows[-1:]:
            rows.append(row)

    def _count(self, levels: list[LevelResult], row: Row) -> None:
        """A mistake that carries over into later levels counts only where it first shows."""
        seen: dict[str, Text] = {}
        for level in levels:
            self.outcomes[level.id][level.status] += 1
            named = [check for check in level.checks if check.mistake and check.outcome != "not_attempted"]
            for mistake, message in {check.mistake: check.message for check in reversed(named)}.items():
                if mistake in seen and (level.advice or seen[mistake] == message):
                    continue
                seen[mistake] = message
                group = self.mistakes.setdefault((level.id, mistake), Group(message))
                group.varies |= message != group.message
                group.rows.append(row)

    def page(self, language: str) -> str:
        totals = [row.total for row in self.rows if row.total is not None]
        name, full = self.assignment.name, self.assignment.total_points
        bands = Counter(
            min(max(int(round(BANDS * total / (full or 1), 6)), 0), BANDS - 1) for total in totals
        )
        place = {level_id: index for index, level_id in enumerate(self.part_ids)}
        ranked = sorted(self.mistakes.items(), key=lambda item: (-len(item[1].rows), place[item[0][0]]))
        return render(
            "class_report.html",
            language,
            assignment=self.assignment,
            translations={other: report_name(name, other, self.section) for other in LANGUAGES},
            section=self.section,
            whole_class=report_name(name, language),
            sections=[] if self.section else self._sections(language),
            commands={verb: self.folder.command(f"{verb} {name}") for verb in ("grade", "mark")},
            rows=self.rows,
            graded=len(totals),
            mean=fmean(totals) if totals else None,
            median=median(totals) if totals else None,
            bands=[(full * band / BANDS, bands[band]) for band in range(BANDS)],
            outcomes=self.outcomes,
            mistakes=[(self.assignment.levels[place[level_id]], group) for (level_id, _), group in ranked],
            concerns={kind: list(groups.values()) for kind, groups in self.concerns.items() if groups},
            notices=self.notices,
            unassigned=unassigned_in(self.assignment, self.section),
            # A file's number, unlike its path, is short, names only one file, and is no option.
            assign=lambda file, id: self.folder.command(shlex.join(["assign", name, str(file.pk), id])),
        )

    def _sections(self, language: str) -> list[SectionLine]:
        lines = []
        for section in sections_among(row.section for row in self.rows):
            rows = [row for row in self.rows if folded(row.section) == folded(section)]
            totals = [row.total for row in rows if row.total is not None]
            link = report_name(self.assignment.name, language, section)
            lines.append(
                SectionLine(section, link, len(rows), len(totals), fmean(totals) if totals else None)
            )
        return lines


def unassigned_in(assignment: Assignment, section: str) -> list[Unassigned]:
    """A file that points to nobody may be of any section."""
    return [
        file
        for file in waiting_files(assignment.name)
        if not (section and file.likely_owners)
        or folded(section) in {folded(owner.section) for owner in file.likely_owners}
    ]


def sections_among(sections: Iterable[str]) -> list[str]:
    """Those that get a report of their own: none where everyone is in the same. Letter case is ignored."""
    distinct = {folded(section): section for section in sorted(set(sections))}
    return [section for section in distinct.values() if section] if len(distinct) > 1 else []


def _file_of(attempt: Attempt) -> Text:
    is_file = attempt.source in ("download", "submitted")
    return dict.fromkeys(LANGUAGES, attempt.origin) if is_file else say("reports.on_the_site")
