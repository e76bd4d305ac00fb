"""From attempts, results, marks and dates to a grade. Nothing here reads or stores anything."""

import math
from copy import copy
from dataclasses import replace
from datetime import timedelta

from grader.classroom.deadlines import Deadline, Policy
from grader.classroom.grade_model import Grade, Part
from grader.classroom.history import History
from grader.classroom.models import Attempt, Comment, Mark
from grader.classroom.stored_results import digest_of_answer
from grader.classroom.tries import within_tries
from grader.course.model import Assignment, Question
from grader.texts import Text, number, say

NO_ANSWER = digest_of_answer("")


def grade_of(history: History, assignment: Assignment, policy: Policy, comments: dict[int, Comment]) -> Grade:
    """The first member's grade, which is also that of the others."""
    history = within_tries(history, assignment)
    deadline = policy.deadline_for((member.section, history.ids[member.pk]) for member in history.members)
    summaries = history.summaries
    standing = [each for each in history.attempts if each.pk not in history.excluded]
    too_late = [each for each in standing if deadline.is_closed_at(each.time, each.late)]
    in_time = {each.pk for each in standing} - {each.pk for each in too_late}
    admitted = [each for each in history.attempts if each.pk in in_time or each.pk == history.pinned]
    ungraded = [a for a in admitted if a.pk not in summaries or summaries[a.pk].status == "grader_error"]
    graded = [a for a in admitted if a.pk in summaries and summaries[a.pk].status == "graded"]
    real = [a for a in graded if summaries[a.pk].is_attempt or a.pk == history.pinned]
    grade = Grade(
        history.members[0],
        history,
        deadline,
        "missing",
        assignment.total_points,
        ungraded=ungraded,
        too_late=[each for each in too_late if each.pk != history.pinned],
    )
    if candidates := real or ([] if ungraded else graded[-1:]):
        grade = _Scorer(grade, assignment, comments, candidates).counting()
    elif admitted:
        latest = (ungraded or admitted)[-1]
        status = summaries[latest.pk].status if latest.pk in summaries else "waiting"
        grade = replace(grade, attempt=latest, status=status)
    ignored = [a for a in admitted if a.pk in summaries and not summaries[a.pk].is_attempt]
    return replace(grade, ignored=[each for each in ignored if each != grade.attempt])


class _Scorer:
    def __init__(
        self, blank: Grade, assignment: Assignment, comments: dict[int, Comment], attempts: list[Attempt]
    ) -> None:
        self.blank, self.history, self.deadline = blank, blank.history, blank.deadline
        self.assignment, self.comments, self.attempts = assignment, comments, attempts
        self.titles = {level.id: level.title for level in assignment.levels}
        self.bonuses = {level.id for level in assignment.levels if level.bonus}
        self.percent = {each.pk: self.deadline.percent_lost(each.time, each.late) for each in attempts}
        self.latest_mark = {mark.part: mark for mark in self.history.marks}
        self.questions = {
            percent: [self._question(question, percent) for question in assignment.questions]
            for percent in set(self.percent.values())
        }

    def counting(self) -> Grade:
        """The pinned attempt; else the highest total, and the latest among equals; or else the latest."""
        pinned = [each for each in self.attempts if each.pk == self.history.pinned]
        rivals = pinned or (self.attempts if self.deadline.policy.counts == "best" else self.attempts[-1:])
        # Attempts with one penalty have the same written answers, so only their levels tell them apart.
        best_at: dict[float, tuple[float, int]] = {}
        for place, attempt in enumerate(rivals):
            percent = self.percent[attempt.pk]
            best_at[percent] = max(best_at.get(percent, (-math.inf, 0)), (self._level_points(attempt), place))
        grades = [self._grade(rivals[place]) for place in sorted(place for _, place in best_at.values())]
        best = max(reversed(grades), key=lambda grade: grade.total or 0)
        counted = {(part.id, part.answer) for part in best.questions}
        undecided = {
            (part.id, part.answer): part
            for grade in grades
            if self._ceiling(grade) > (best.total or 0)
            for part in grade.questions
            if (part.points is None or part.outdated) and (part.id, part.answer) not in counted
        }
        return replace(best, undecided=list(undecided.values()))

    def _grade(self, attempt: Attempt) -> Grade:
        levels, questions = self._levels(attempt), self.questions[self.percent[attempt.pk]]
        earned = round(sum(part.points or 0 for part in levels + questions), 6)
        max_total = round(sum(p.max_points for p in levels + questions if p.id not in self.bonuses), 6)
        penalty = round(max(0, min(earned, max_total * self.percent[attempt.pk] / 100)), 6)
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

    def _ceiling(self, grade: Grade) -> float:
        """The total if every answer that awaits a marker got full points."""
        assert grade.attempt
        is_open = {part.id: part.points is None or part.outdated for part in grade.questions}
        most = sum(part.max_points if is_open.get(part.id) else part.points or 0 for part in grade.parts)
        return round(most - grade.max_total * self.percent[grade.attempt.pk] / 100, 6)

    def _level_points(self, attempt: Attempt) -> float:
        levels = self.history.summaries[attempt.pk].levels
        points = (self._points(self.latest_mark.get(each.id), each.score, each.max_score) for each in levels)
        return round(sum(filter(None, points)), 6)

    def _levels(self, attempt: Attempt) -> list[Part]:
        """An override holds whichever attempt counts."""
        summary, parts = self.history.summaries[attempt.pk], []
        for level in summary.levels:
            title, code = self.titles.get(level.id, {"en": level.id}), summary.answers.get(level.id, "")
            part = Part(level.id, title, level.max_score, level.score, level.score, attempt, code)
            parts.append(self._marked(part, self.latest_mark.get(level.id)))
        return parts

    def _question(self, question: Question, percent: float) -> Part:
        """The latest answer that carries no higher penalty, with its own mark or else an earlier one's."""
        given = [(a, self.history.summaries[a.pk].answers.get(question.id)) for a in self.attempts]
        allowed = [(attempt, answer) for attempt, answer in given if self.percent[attempt.pk] <= percent]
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

    def _answers_to(self, question: Question) -> set[str | None]:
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
