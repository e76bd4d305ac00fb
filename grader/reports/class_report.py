"""The class report: what to teach again, and what needs the instructor's attention."""

from collections import Counter
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import NamedTuple
from urllib.parse import quote

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.models import Notice
from grader.course.model import Assignment
from grader.reports.pages import render
from grader.results import LevelResult, Result
from grader.texts import LANGUAGES, Text

BANDS = 10
CONCERNS = (
    "grader_error",
    "waiting",
    "unsandboxed",
    "unreadable",
    "missing",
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
    status: str
    link: str
    total: float | None
    points: tuple[float | None, ...]
    """For each level, then each question."""


@dataclass
class Group:
    """Students of whom the same is said."""

    message: Text
    details: str = ""
    rows: list[Row] = field(default_factory=list)
    varies: bool = False
    """The message is the first student's, and others were told it with other values."""


def report_name(assignment: str, language: str) -> str:
    return f"{assignment}.html" if language == LANGUAGES[0] else f"{assignment}.{language}.html"


class ClassReport:
    def __init__(self, folder: ClassFolder, assignment: Assignment, unmatched: list[Notice]) -> None:
        self.folder, self.assignment, self.unmatched = folder, assignment, unmatched
        self.part_ids = [part.id for part in assignment.parts]
        self.rows: list[Row] = []
        self.outcomes: dict[str, Counter[str]] = {level.id: Counter() for level in assignment.levels}
        self.mistakes: dict[tuple[str, str], Group] = {}
        self.concerns: dict[str, dict[tuple[str, ...], Group]] = {kind: {} for kind in CONCERNS}

    def add(self, grade: Grade, result: Result) -> None:
        page = self.folder.feedback(self.assignment.name, grade.student).relative_to(self.folder.root)
        link = "" if result.status == "missing" else "../" + quote(page.as_posix(), errors="surrogateescape")
        points = {part.id: part.points for part in grade.levels + grade.questions}
        row = Row(
            grade.student,
            grade.name,
            grade.status,
            link,
            grade.total,
            tuple(map(points.get, self.part_ids)),
        )
        self.rows.append(row)
        if grade.status == "waiting" or (grade.ungraded and grade.total is not None):
            self._note("waiting", row, {})
        if grade.status != "graded":
            if grade.status != "waiting":
                self._note(
                    grade.status,
                    row,
                    result.problem if grade.attempt or grade.too_late else {},
                    result.details,
                )
            return
        self._count([level for level in result.levels if level.id in self.outcomes], row)
        for kind, parts in (("pending", grade.pending), ("outdated", grade.outdated)):
            for title in {part.id: part.title for part in parts}.values():
                self._note(kind, row, title)
        for mark in grade.stranded:
            self._note("stranded", row, dict.fromkeys(LANGUAGES, mark.part))
        if grade.lateness and grade.attempt:
            self._note("late" if grade.attempt.time or grade.attempt.late else "untimed", row, grade.lateness)
        if not result.sandboxed:
            self._note("unsandboxed", row, {})

    def _note(self, kind: str, row: Row, message: Text, details: str = "") -> None:
        key = (*message.values(), details.strip().rpartition("\n")[2])
        self.concerns[kind].setdefault(key, Group(message, details)).rows.append(row)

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
        full = self.assignment.total_points
        bands = Counter(
            min(max(int(round(BANDS * total / (full or 1), 6)), 0), BANDS - 1) for total in totals
        )
        place = {level_id: index for index, level_id in enumerate(self.part_ids)}
        ranked = sorted(self.mistakes.items(), key=lambda item: (-len(item[1].rows), place[item[0][0]]))
        return render(
            "class_report.html",
            language,
            assignment=self.assignment,
            translations={other: report_name(self.assignment.name, other) for other in LANGUAGES},
            commands={
                verb: self.folder.command(f"{verb} {self.assignment.name}") for verb in ("grade", "mark")
            },
            rows=self.rows,
            graded=len(totals),
            mean=fmean(totals) if totals else None,
            median=median(totals) if totals else None,
            bands=[(full * band / BANDS, bands[band]) for band in range(BANDS)],
            outcomes=self.outcomes,
            mistakes=[(self.assignment.levels[place[level_id]], group) for (level_id, _), group in ranked],
            concerns={kind: list(groups.values()) for kind, groups in self.concerns.items() if groups},
            unmatched=self.unmatched,
        )
