"""Where each student stands in one assignment: little of each grade, kept up to date change by change."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from grader.classroom.deadlines import Policy, comparable
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade, Part
from grader.classroom.history import History, histories, reusable_comments
from grader.classroom.models import Comment, Mark, Person
from grader.classroom.revisions import latest_revision, note_revisions, people_revised
from grader.classroom.scoring import grade_of
from grader.classroom.settings import policy_of
from grader.course.model import Assignment

Tag = tuple[str, ...]
"""What students are looked up by, such as ("passed", level) or ("stuck", level, mistake)."""

_MOST_REVISIONS = 20_000
_PEOPLE_AT_A_TIME = 100
"""A whole class's history at once would take hundreds of megabytes."""


class BoardCell(NamedTuple):
    part: str
    answer: str
    points: float | None
    status: str
    """A level's outcome. For a question: `pending`, `marked` or `not_attempted`."""
    needs_mark: bool
    outdated: bool
    manual: bool
    author: int | None


class Stuck(NamedTuple):
    """A level that their latest attempt fails, and that they have not passed."""

    level: str
    mistake: str
    attempt: int
    tries: int
    """How many different versions of its code have failed."""


@dataclass(frozen=True)
class BoardRow:
    person: Person
    group: frozenset[int]
    status: str
    total: float | None
    cells: list[BoardCell]
    """The levels, the questions, then other attempts' answers that await a mark."""
    stuck: Stuck | None
    attempts: int
    latest: datetime | None
    tags: frozenset[Tag]

    def cell(self, part: str) -> BoardCell | None:
        return next((cell for cell in self.cells if cell.part == part), None)


class Standings:
    def __init__(self, folder: ClassFolder) -> None:
        self.folder = folder
        self.rows: dict[int, BoardRow] = {}
        """By the person's primary key."""
        self.tagged: dict[Tag, set[int]] = defaultdict(set)
        self._lock = threading.Lock()
        self._assignment: Assignment | None = None
        self._policy = Policy()
        self._comments: dict[int, Comment] = {}
        self._revision = self._mark = 0

    @contextmanager
    def current(self, assignment: Assignment) -> Iterator["Standings"]:
        """Read `rows` and `tagged` only within this."""
        with self._lock:
            self._refresh(assignment)
            yield self

    def having(self, *tag: str) -> set[int]:
        return self.tagged.get(tag, set())

    def in_order(self, keys: Iterable[int]) -> list[BoardRow]:
        return sorted((self.rows[key] for key in keys), key=lambda row: row.person.student)

    def _refresh(self, assignment: Assignment) -> None:
        if not self._assignment:
            note_revisions()
        # These are read first: what changes while the rows are made is then seen again next time.
        revision, mark = latest_revision(), Mark.objects.values_list("pk", flat=True).last() or 0
        policy, comments = policy_of(self.folder, assignment), reusable_comments(assignment.name)
        stale = self._stale(assignment, policy, comments, revision)
        if stale is None:
            stale = {*self.rows, *Person.objects.values_list("pk", flat=True)}
        stale = stale.union(*(self.rows[key].group for key in stale if key in self.rows))
        fresh = {
            row.person.pk: row
            for history in _histories_of(assignment, sorted(stale))
            for row in _rows(grade_of(history, assignment, policy, comments))
        }
        for key in stale.union(fresh) & self.rows.keys():
            self._remove(key)
        for key, row in fresh.items():
            self.rows[key] = row
            for tag in row.tags:
                self.tagged[tag].add(key)
        self._assignment, self._policy, self._comments = assignment, policy, comments
        self._revision, self._mark = revision, mark

    def _stale(
        self, assignment: Assignment, policy: Policy, comments: dict[int, Comment], revision: int
    ) -> set[int] | None:
        """Whose rows may have changed. None for everyone's."""
        same_dates = replace(policy, extensions={}) == replace(self._policy, extensions={})
        if (
            assignment is not self._assignment
            or not same_dates
            or revision - self._revision > _MOST_REVISIONS
        ):
            return None
        tags: list[Tag] = [
            ("id", id) for id, _ in policy.extensions.items() ^ self._policy.extensions.items()
        ]
        tags += [("comment", str(id)) for id, each in comments.items() if self._comments.get(id) != each]
        stale = set[int]()
        if revision != self._revision:
            stale = people_revised(assignment.name, self._revision)
        shared = Mark.objects.filter(pk__gt=self._mark, shared=True)
        tags += [("answer", part, answer) for part, answer in shared.values_list("part", "answer")]
        return stale.union(*(self.having(*tag) for tag in tags))

    def _remove(self, key: int) -> None:
        for tag in self.rows.pop(key).tags:
            self.tagged[tag].discard(key)
            if not self.tagged[tag]:
                del self.tagged[tag]


def _histories_of(assignment: Assignment, keys: list[int]) -> Iterator[History]:
    """Of those among these people and their groups who have handed in, or are expected to."""
    for start in range(0, len(keys), _PEOPLE_AT_A_TIME):
        people = list(Person.objects.filter(pk__in=keys[start : start + _PEOPLE_AT_A_TIME]))
        found = histories(assignment.name, *people, brief=True) if people else []
        members = [key for history in found for key in history.ids]
        listed = Person.objects.filter(Q(pk__in=members) | Q(merged_into__in=members), listed=True)
        expected = {main or key for key, main in listed.values_list("pk", "merged_into")}
        yield from (history for history in found if history.attempts or expected.intersection(history.ids))


def _rows(grade: Grade) -> Iterator[BoardRow]:
    """One for each member whom the class's grades list."""
    history = grade.history
    cells, stuck = _cells(grade), _stuck(grade)
    tags = frozenset(_tags(grade, cells, stuck))
    times = [grade.deadline.moment(each.time) for each in history.attempts[-1:] if each.time]
    group, latest = frozenset(history.ids), max(times, default=None)
    for member in history.members:
        if not member.is_staff and (history.attempts or member.active):
            count = len(history.attempts)
            yield BoardRow(member, group, grade.status, grade.total, cells, stuck, count, latest, tags)


def _cells(grade: Grade) -> list[BoardCell]:
    summary = grade.history.summaries.get(grade.attempt.pk) if grade.attempt else None
    outcomes = {level.id: level.status for level in summary.levels} if summary else {}

    def cell(part: Part) -> BoardCell:
        if part.id in outcomes:
            status = outcomes[part.id]
        elif part.points is None:
            status = "pending"
        else:
            status = "marked" if part.manual else "not_attempted"
        author = part.mark.author_id if part.mark else None
        return BoardCell(
            part.id, part.answer, part.points, status, part.needs_mark, part.outdated, part.manual, author
        )

    return [cell(part) for part in grade.parts + grade.undecided]


def _stuck(grade: Grade) -> Stuck | None:
    """The level that they evaluated last, if it failed; else the first that fails."""
    summaries = grade.history.summaries
    attempts = [a for a in grade.history.attempts if a.id in summaries and summaries[a.id].levels]
    if not attempts:
        return None
    solved = {part.id for part in grade.levels if (part.automatic or 0) >= part.max_points}
    fine = ("passed", "not_attempted")
    failing = [v for v in summaries[attempts[-1].pk].levels if v.status not in fine and v.id not in solved]
    if not failing:
        return None
    level = next((level for level in failing if level.id == attempts[-1].origin), failing[0])
    versions = {
        summary.answers.get(level.id)
        for summary in summaries.values()
        if any(each.id == level.id and each.status not in fine for each in summary.levels)
    }
    source = grade.history.carried.get((attempts[-1].pk, level.id), attempts[-1])
    return Stuck(level.id, level.mistake, source.pk, len(versions))


def _tags(grade: Grade, cells: list[BoardCell], stuck: Stuck | None) -> Iterator[Tag]:
    history = grade.history
    yield ("status", grade.status)
    for cell in cells:
        yield (cell.status, cell.part)
        if cell.needs_mark:
            yield from [("needs_mark",), ("needs_mark", cell.part)]
        if cell.outdated:
            yield ("outdated", cell.part)
        if cell.manual:
            yield ("manual", cell.part)
    if grade.levels and all(cell.status == "passed" for cell in cells[: len(grade.levels)]):
        yield ("finished",)
    if stuck:
        yield from [("stuck",), ("stuck", stuck.level), ("stuck", stuck.level, stuck.mistake)]
    if grade.ungraded:
        yield ("ungraded",)
    yield from (("stranded", mark.part) for mark in grade.stranded)
    yield from (("id", comparable(id)) for ids in history.ids.values() for id in ids)
    # Any of their answers may come to count, once an equal one is marked.
    questions = [part.id for part in grade.questions]
    answers = {(id, s.answers[id]) for s in history.summaries.values() for id in questions if id in s.answers}
    yield from (("answer", *answer) for answer in answers)
    marks = [*history.marks, *(history.shared[answer] for answer in answers if answer in history.shared)]
    yield from (("comment", str(id)) for mark in marks for id in mark.comments)
    for part in grade.questions + grade.undecided:
        yield ("counting_answer", part.id, part.answer)
    for part in grade.parts:
        yield from (("given_comment", str(id)) for id in (part.mark.comments if part.mark else ()))
