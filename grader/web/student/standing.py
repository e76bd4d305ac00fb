"""Where one student stands in one assignment, as far as they may know."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade, Part
from grader.classroom.history import history_of, reusable_comments
from grader.classroom.models import Attempt, Person
from grader.classroom.scoring import grade_of
from grader.classroom.settings import last_sound_policy
from grader.classroom.stored_results import Summary
from grader.classroom.tries import tries_at
from grader.course.model import Assignment, Level
from grader.evaluation.admission import is_released

WRITTEN, UPLOAD = "(written)", "(upload)"
"""The origins of the site's attempts that are not a level's Evaluate, whose origin is the level's id."""
_SECONDS_WHILE_GRADING = 2


@dataclass(frozen=True)
class Entry:
    """One line in a student's list of attempts."""

    attempt: Attempt
    number: int
    summary: Summary | None
    state: str
    """`counts`, `pinned`, `too_late`, `excluded`, `waiting`, `no_score`, or empty for any other."""
    grade: Grade

    @property
    def time(self) -> datetime:
        return self.grade.deadline.moment(self.attempt.time or self.attempt.received_at.isoformat())

    @property
    def penalty(self) -> float:
        return (
            self.grade.max_total
            * self.grade.deadline.percent_lost(self.attempt.time, self.attempt.late)
            / 100
        )

    @property
    def score(self) -> float | None:
        is_graded = self.summary and self.summary.status == "graded"
        return sum(level.score for level in self.summary.levels) if self.summary and is_graded else None


@dataclass(frozen=True)
class Standing:
    assignment: Assignment
    person: Person
    grade: Grade
    """Until marks are released it is made without them, so no total and no choice of attempt tells of one."""
    is_released: bool
    now: datetime

    @property
    def is_closed(self) -> bool:
        return self.cost_at(self.now) is None

    @property
    def penalty_now(self) -> float:
        return self.cost_at(self.now) or 0

    def cost_at(self, moment: datetime) -> float | None:
        """The points that an attempt would lose for being made then. None where it would not be taken."""
        deadline, time = self.grade.deadline, moment.isoformat()
        if not self.person.is_staff and (self.is_released or deadline.is_closed_at(time)):
            return None
        return self.assignment.total_points * deadline.percent_lost(time) / 100

    @property
    def could_lose_by_trying(self) -> bool:
        """Where the latest attempt counts, a later one may bring a higher penalty."""
        counting = self.counting
        is_latest = self.grade.deadline.policy.counts == "latest"
        return bool(is_latest and counting and self.penalty_now > counting.penalty)

    @property
    def seconds_until_change(self) -> float | None:
        """Until a page that stays open is out of date: an attempt gets its score, or lateness costs more."""
        if any(not each.summary for each in self.admitted):
            return _SECONDS_WHILE_GRADING
        deadline, moments = self.grade.deadline, [self.grade.deadline.closes]
        if deadline.due:
            due = deadline.due.astimezone(deadline.policy.zone)
            days = (self.now.astimezone(deadline.policy.zone) - due).days + 1
            moments += [due + timedelta(minutes=deadline.policy.grace_minutes), due + timedelta(max(days, 0))]
        return min(
            ((each - self.now).total_seconds() for each in moments if each and each > self.now), default=None
        )

    @cached_property
    def entries(self) -> list[Entry]:
        """The oldest first."""
        history, entries = self.grade.history, []
        too_late = {attempt.pk for attempt in self.grade.too_late}
        for number, attempt in enumerate(history.attempts, 1):
            summary = history.summaries.get(attempt.pk)
            state = "too_late" if attempt.pk in too_late else self._state(attempt, summary)
            entries.append(Entry(attempt, number, summary, state, self.grade))
        return entries

    @cached_property
    def admitted(self) -> list[Entry]:
        """The attempts that could count, the newest first."""
        return [each for each in self.entries[::-1] if each.state not in ("too_late", "excluded", "no_score")]

    @property
    def counting(self) -> Entry | None:
        return next((each for each in self.entries if each.state in ("counts", "pinned")), None)

    def tries_left(self, level: Level) -> int:
        return level.tries - len(tries_at(level, self.grade.history))

    def part(self, id: str) -> Part | None:
        return next((part for part in self.grade.parts if part.id == id), None)

    def _state(self, attempt: Attempt, summary: Summary | None) -> str:
        grade = self.grade
        if attempt == grade.attempt and grade.total is not None:
            return "pinned" if attempt.pk == grade.history.pinned else "counts"
        if attempt.pk in grade.history.excluded:
            return "excluded"
        if not summary or summary.status == "grader_error":
            return "waiting"
        return "" if summary.is_attempt else "no_score"


def standing_of(
    folder: ClassFolder, assignment: Assignment, person: Person, as_of: datetime | None = None
) -> Standing:
    """With `as_of`, the attempts that arrived later are left out."""
    history, released = history_of(assignment.name, person), is_released(assignment)
    if as_of:
        history = replace(history, attempts=[each for each in history.attempts if each.received_at <= as_of])
    if not released:
        history = replace(history, marks=[], shared={})
    comments = reusable_comments(assignment.name) if released else {}
    grade = grade_of(history, assignment, last_sound_policy(folder, assignment), comments)
    return Standing(assignment, person, grade, released, as_of or timezone.now())
