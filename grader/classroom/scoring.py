"""From attempts, results, marks and dates to a grade. Nothing here reads or stores anything."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from datetime import timedelta

from grader.classroom.deadlines import Deadline, Policy
from grader.classroom.grade_model import Grade, Part
from grader.classroom.history import History
from grader.classroom.models import Attempt, Comment, Mark
from grader.classroom.stored_results import Summary, digest_of_answer
from grader.classroom.tries import within_tries
from grader.course.model import Assignment, Level, Question
from grader.texts import Text, number, say

NO_ANSWER = digest_of_answer("")
UNREAD = "unread-"
"""It begins what stands for the digest of an answer that could not be read."""


def grade_of(history: History, assignment: Assignment, policy: Policy, comments: dict[int, Comment]) -> Grade:
    """The first member's grade, which is also that of the others."""
    history = within_tries(history, assignment)
    deadline = policy.deadline_for(history.sections_and_ids)
    summaries = history.summaries
    standing = [each for each in history.attempts if each.id not in history.excluded]
    too_late = [each for each in standing if deadline.is_closed_at(each.time, each.late)]
    in_time = {each.id for each in standing} - {each.id for each in too_late}
    admitted = [each for each in history.attempts if each.id in in_time or each.id == history.pinned]
    ungraded = [a for a in admitted if a.id not in summaries or summaries[a.id].status == "grader_error"]
    graded = [a for a in admitted if a.id in summaries and summaries[a.id].status == "graded"]
    real = [a for a in graded if summaries[a.id].is_attempt or a.id == history.pinned]
    grade = blank = Grade(
        history.members[0],
        history,
        deadline,
        "missing",
        assignment.total_points,
        ungraded=ungraded,
        too_late=[each for each in too_late if each.id != history.pinned],
    )
    if candidates := real or ([] if ungraded else graded[-1:]):
        grade = _Scorer(blank, history, assignment, assignment.questions, comments, candidates).counting()
    elif admitted:
        latest = (ungraded or admitted)[-1]
        status = summaries[latest.pk].status if latest.pk in summaries else "waiting"
        grade = replace(grade, attempt=latest, status=status)
    if unread := [a for a in admitted if a.id in summaries and summaries[a.id].status == "unreadable"]:
        by_hand = _as_written(history, unread, assignment)
        grade = _better(
            grade, _Scorer(blank, by_hand, assignment, assignment.parts, comments, unread).counting()
        )
    ignored = [a for a in admitted if a.id in summaries and not summaries[a.id].is_attempt]
    return replace(grade, ignored=[each for each in ignored if each != grade.attempt])


def _as_written(history: History, unread: list[Attempt], assignment: Assignment) -> History:
    """Unreadable attempts, with each part as an answer to be marked, and only the marks for those."""
    parts = [part.id for part in assignment.parts]
    summaries = {}
    for attempt in unread:  # Not by its key, which changes when its time is corrected.
        answer = UNREAD + digest_of_answer(f"{attempt.digest} {attempt.origin} {attempt.serial}")
        summaries[attempt.id] = Summary("graded", True, [], dict.fromkeys(parts, answer))
    latest = {mark.part: mark for mark in history.marks}
    marks = [mark for mark in latest.values() if mark.answer.startswith(UNREAD)]
    return replace(history, summaries=summaries, marks=marks, shared={})


def _better(grade: Grade, by_hand: Grade) -> Grade:
    """Unreadable work has no total until it is marked. Then it competes as any attempt does."""
    if not any(part.manual for part in by_hand.parts):
        return replace(grade, unread=by_hand.parts) if grade.status == "unreadable" else grade
    competes = grade.deadline.policy.counts == "best" and not grade.history.pinned
    return by_hand if grade.total is None or (competes and (by_hand.total or 0) > grade.total) else grade


@dataclass
class _Scorer:
    blank: Grade
    history: History
    assignment: Assignment
    written: Sequence[Level | Question]
    """The parts that only a marker can give points."""
    comments: dict[int, Comment]
    attempts: list[Attempt]

    def __post_init__(self) -> None:
        self.deadline = deadline = self.blank.deadline
        self.titles = {level.id: level.title for level in self.assignment.levels}
        self.bonuses = {level.id for level in self.assignment.levels if level.bonus}
        self.percent = {each.id: deadline.percent_lost(each.time, each.late) for each in self.attempts}
        self.latest_mark = {mark.part: mark for mark in self.history.marks}
        self.versions = {
            percent: [self._versions(question, percent) for question in self.written]
            for percent in set(self.percent.values())
        }

    def counting(self) -> Grade:
        """The pinned attempt; else the highest total, and the latest among equals; or else the latest."""
        pinned = [each for each in self.attempts if each.id == self.history.pinned]
        rivals = pinned or (self.attempts if self.deadline.policy.counts == "best" else self.attempts[-1:])
        # Attempts with one penalty have the same written answers, so only their levels tell them apart.
        best_at: dict[float, tuple[float, int]] = {}
        for place, attempt in enumerate(rivals):
            percent = self.percent[attempt.id]
            best_at[percent] = max(best_at.get(percent, (-math.inf, 0)), (self._level_points(attempt), place))
        grades = [self._grade(rivals[place]) for place in sorted(place for _, place in best_at.values())]
        best = max(reversed(grades), key=lambda grade: grade.total or 0)
        counted = {(part.id, part.answer) for part in best.questions}
        undecided = {
            (part.id, part.answer): part
            for grade in grades
            if self._ceiling(grade) > (best.total or 0)
            for part in self._open_answers(grade)
            if (part.id, part.answer) not in counted
        }
        return replace(best, undecided=list(undecided.values()))

    def _grade(self, attempt: Attempt) -> Grade:
        levels, versions = self._levels(attempt), self.versions[self.percent[attempt.id]]
        questions = [max(reversed(each), key=lambda part: part.points or 0) for each in versions]
        earned = round(sum(part.points or 0 for part in levels + questions), 6)
        max_total = round(sum(p.max_points for p in levels + questions if p.id not in self.bonuses), 6)
        penalty = round(max(0, min(earned, max_total * self.percent[attempt.id] / 100)), 6)
        return replace(
            self.blank,
            status="graded",
            attempt=attempt,
            max_total=max_total,
            total=round(earned - penalty, 6),
            levels=levels,
            questions=questions,
            penalty=penalty,
            lateness=_lateness(attempt, self.deadline, penalty),
        )

    def _open_answers(self, grade: Grade) -> list[Part]:
        assert grade.attempt
        latest = [versions[-1] for versions in self.versions[self.percent[grade.attempt.id]]]
        return [part for part in grade.questions + latest if part.needs_mark]

    def _ceiling(self, grade: Grade) -> float:
        """The total if every answer that awaits a marker got full points."""
        assert grade.attempt
        is_open = {part.id for part in self._open_answers(grade)}
        most = sum(part.max_points if part.id in is_open else part.points or 0 for part in grade.parts)
        return round(most - grade.max_total * self.percent[grade.attempt.id] / 100, 6)

    def _level_points(self, attempt: Attempt) -> float:
        total = 0.0
        for level in self.history.summaries[attempt.id].levels:
            mark = self.latest_mark.get(level.id)
            total += (self._points(mark, level.score, level.max_score) or 0) if mark else level.score
        return round(total, 6)

    def _levels(self, attempt: Attempt) -> list[Part]:
        """An override holds whichever attempt counts."""
        summary, parts = self.history.summaries[attempt.id], []
        for level in summary.levels:
            title, code = self.titles.get(level.id, {"en": level.id}), summary.answers.get(level.id, "")
            part = Part(level.id, title, level.max_score, level.score, level.score, attempt, code)
            parts.append(self._marked(part, self.latest_mark.get(level.id)))
        return parts

    def _versions(self, question: Level | Question, percent: float) -> list[Part]:
        """The latest answer that carries no higher penalty. Before it come those that only an extension lets
        it replace, and the best marked of them all counts: an extension must lower no grade.
        """
        given = [(a, self.history.summaries[a.id].answers.get(question.id)) for a in self.attempts]
        allowed = [(attempt, answer) for attempt, answer in given if self.percent[attempt.id] <= percent]
        usual = self.deadline.usual if self.deadline.policy.counts == "best" else None
        ends = [n for n, (attempt, answer) in enumerate(allowed) if n and answer and _misses(usual, attempt)]
        return [self._last_answer(question, allowed[:end]) for end in [*ends, len(allowed)]]

    def _last_answer(self, question: Level | Question, allowed: list[tuple[Attempt, str | None]]) -> Part:
        """With its own mark, or else an earlier one's."""
        answered = [(attempt, answer) for attempt, answer in allowed if answer]
        attempt, answer = answered[-1] if answered else (allowed[-1][0], NO_ANSWER)
        automatic = None if answered else 0
        part = Part(question.id, question.title, question.points, automatic, automatic, attempt, answer)
        # A late answer's mark must not reach an attempt that escapes its penalty.
        barred = self._answers_to(question) - {answer for _, answer in allowed}
        marks = [mark for mark in self.history.marks if mark.part == question.id]
        own = [mark for mark in marks if self._seen(mark) == answer]
        usable = own or [mark for mark in marks if self._seen(mark) not in barred]
        if (shared := self.history.shared.get((question.id, answer))) and (not own or own[-1].shared):
            shared = copy(shared)
            shared.extra_credit = usable[-1].extra_credit if usable else 0
            return self._marked(part, shared)
        return self._marked(part, usable[-1] if usable else None)

    def _answers_to(self, question: Level | Question) -> set[str | None]:
        return {summary.answers.get(question.id) for summary in self.history.summaries.values()}

    def _marked(self, part: Part, mark: Mark | None) -> Part:
        if not mark:
            return part
        points = self._points(mark, part.automatic, part.max_points)
        manual = mark.points is not None or points != part.automatic
        is_other = self._seen(mark) != part.answer or mark.max_points != part.max_points
        texts = [*(self.comments[id].text for id in mark.comments), mark.comment]
        comment = "\n\n".join(filter(None, texts))
        return replace(
            part, points=points, mark=mark, manual=manual, comment=comment, outdated=manual and is_other
        )

    def _points(self, mark: Mark | None, automatic: float | None, max_points: float) -> float | None:
        if not mark:
            return automatic
        points = automatic if mark.points is None else mark.points
        if points is None:  # As in nbgrader, extra credit waits for the answer's mark.
            return None
        if change := sum(self.comments[id].points for id in mark.comments):
            points = min(max(points + change, 0), max(points, max_points))
        return round(points + mark.extra_credit, 6)

    def _seen(self, mark: Mark) -> str:
        summary = self.history.summaries.get(mark.attempt_id)
        return mark.answer or (summary.answers.get(mark.part, "") if summary else "")


def _misses(deadline: Deadline | None, attempt: Attempt) -> bool:
    when = attempt.time, attempt.late
    return bool(deadline and (deadline.percent_lost(*when) or deadline.is_closed_at(*when)))


def _lateness(attempt: Attempt, deadline: Deadline, penalty: float) -> Text:
    if not deadline.due:
        return {}
    if not attempt.time:
        return say("classroom.called_late" if attempt.late else "classroom.no_time", penalty=number(penalty))
    if not (late := deadline.lateness(attempt.time)):
        return {}
    return say(
        "classroom.late" if penalty else "classroom.late_free",
        duration=_duration(late),
        due=f"{deadline.due:%Y-%m-%d %H:%M} {deadline.due.tzinfo}",
        penalty=number(penalty),
    )


def _duration(length: timedelta) -> Text:
    hours, minutes = divmod(math.ceil(length / timedelta(minutes=1)), 60)
    days, hours = divmod(hours, 24)
    unit = "days" if days else "hours" if hours else "minutes"
    return say(f"classroom.{unit}", days=days, hours=hours, minutes=minutes)
