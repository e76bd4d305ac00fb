"""One student's feedback: what it says, and the page that says it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade, Part
from grader.classroom.grades import result_behind
from grader.classroom.models import Attempt
from grader.classroom.stored_work import WorkReader
from grader.course.model import Assignment
from grader.reading.level_code import cells_by_level
from grader.reports.findings import Listing, listings_of
from grader.reports.pages import render
from grader.results import LevelResult, Result
from grader.texts import Text, number, say

MAX_ATTEMPTS_LISTED = 10


class LevelFeedback(NamedTuple):
    part: Part
    found: LevelResult
    code: list[Listing]


class Callout(NamedTuple):
    tone: str
    """A class of page.css."""
    sentences: list[Text]


class AttemptLine(NamedTuple):
    number: int
    time: str
    standing: Text


@dataclass(frozen=True)
class Feedback:
    assignment: Assignment
    grade: Grade
    result: Result
    reader: WorkReader

    def page(self) -> str:
        return render(
            "feedback.html",
            self.result.language,
            feedback=self,
            assignment=self.assignment,
            grade=self.grade,
            result=self.result,
        )

    @cached_property
    def levels(self) -> list[LevelFeedback]:
        """Code is shown where there is something to say of it."""
        found = {level.id: level for level in self.result.levels}
        parts = [part for part in self.grade.levels if part.id in found]
        discussed = {
            part.id for part in parts if part.mark or found[part.id].status not in ("passed", "not_attempted")
        }
        code = {}
        if discussed and (work := self.reader.work(parts[0].attempt, self.result)):
            cells = cells_by_level(self.assignment, work)
            for level in self.assignment.levels:
                if level.id in discussed:
                    code[level.id] = listings_of(level, found[level.id], work, cells[level.id])
        return [LevelFeedback(part, found[part.id], code.get(part.id, [])) for part in parts]

    @cached_property
    def _attempts(self) -> list[Attempt]:
        """An attempt whose time or group was corrected, and the copy that took its place, are one."""
        history = self.grade.history
        newest = {attempt.digest: attempt for attempt in sorted(history.attempts, key=lambda each: each.pk)}
        return [
            attempt
            for attempt in history.attempts
            if attempt.pk not in history.excluded or attempt in (newest[attempt.digest], self.grade.attempt)
        ]

    @property
    def is_by_hand(self) -> bool:
        """It could not be read, and has only what a marker gave."""
        return self.result.status == "unreadable" and self.grade.total is not None

    @property
    def group(self) -> Text:
        members = self.grade.history.members
        return say("reports.group", members=", ".join(map(str, members))) if members[1:] else {}

    def callouts(self) -> Iterator[Callout]:
        """What explains the total."""
        grade = self.grade
        if self.is_by_hand:
            yield Callout("remark", [self.result.problem, say("reports.by_hand")])
        if unmarked := [part.max_points for part in grade.questions if part.points is None]:
            yield Callout("waiting", [say("reports.points_pending", points=number(sum(unmarked)))])
        if grade.total is not None and (grade.undecided or grade.ungraded):
            yield Callout("waiting", [say("reports.other_attempt_pending")])
        if grade.penalty and grade.total is not None:
            points = {"before": grade.total + grade.penalty, "penalty": grade.penalty, "total": grade.total}
            total = say("reports.penalty", **{name: number(value) for name, value in points.items()})
            yield Callout("urgent", [grade.lateness, total])
        elif grade.lateness:
            yield Callout("not_attempted", [grade.lateness])
        if grade.attempt and grade.total is not None and len(self._attempts) > 1:
            place = {"number": self._number(grade.attempt), "count": len(self._attempts)}
            rule = "pinned" if grade.history.pinned == grade.attempt.pk else grade.deadline.policy.counts
            yield Callout("remark", [say(f"reports.counts_{rule}", **place)])

    def source_of(self, question: Part) -> Text:
        """Said of an answer that is not from the attempt that counts."""
        if question.attempt == self.grade.attempt or question.id not in self.result.written:
            return {}
        return say("reports.answer_from", number=self._number(question.attempt))

    def attempts(self) -> list[AttemptLine]:
        """The latest few, and the one that counts."""
        attempts = self._attempts
        return [
            AttemptLine(place, self.time_of(attempt), self._standing(attempt))
            for place, attempt in enumerate(attempts if attempts[1:] else [], 1)
            if attempt == self.grade.attempt or place > len(attempts) - MAX_ATTEMPTS_LISTED
        ]

    def time_of(self, attempt: Attempt | None) -> str:
        """On the course's clock. Without a due date, that of a time with no zone is not known."""
        if not (attempt and attempt.time):
            return ""
        deadline = self.grade.deadline
        moment = deadline.moment(attempt.time) if deadline.due else datetime.fromisoformat(attempt.time)
        return f"{moment:%Y-%m-%d %H:%M %Z}".strip()

    def _number(self, attempt: Attempt) -> int:
        return self._attempts.index(attempt) + 1

    def _standing(self, attempt: Attempt) -> Text:
        grade, summary = self.grade, self.grade.history.summaries.get(attempt.pk)
        if attempt in grade.too_late:
            return say("reports.attempt_too_late")
        if attempt.pk in grade.history.excluded:
            return say("reports.attempt_excluded")
        if not summary or attempt in grade.ungraded:
            return say("reports.attempt_ungraded")
        if self.is_by_hand and attempt == grade.attempt:
            return say("reports.by_hand")
        if summary.status != "graded" or attempt in grade.ignored:
            return say("reports.attempt_ignored")
        score = number(sum(level.score for level in summary.levels))
        if attempt == grade.attempt:
            return say("reports.attempt_counts", score=score)
        percent = grade.deadline.percent_lost(attempt.time, attempt.late)
        return say(f"reports.attempt_{'late' if percent else 'scored'}", score=score, percent=number(percent))


def has_feedback(grade: Grade) -> bool:
    """There is nothing to say of work that is missing, or not yet graded."""
    return grade.status != "waiting" and bool(grade.attempt or grade.too_late)


def feedback_for(folder: ClassFolder, assignment: Assignment, grades: Iterable[Grade]) -> Iterator[Feedback]:
    """It holds one result at a time."""
    reader = WorkReader(folder, assignment)
    for grade in grades:
        yield Feedback(assignment, grade, result_behind(grade, assignment), reader)


def feedback_page(folder: ClassFolder, assignment: Assignment, grade: Grade, result: Result) -> str:
    return Feedback(assignment, grade, result, WorkReader(folder, assignment)).page()
