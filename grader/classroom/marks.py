"""Giving marks. Nothing is overwritten, and nobody replaces a mark that they have not seen."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Max

from grader.classroom.grade_model import Part
from grader.classroom.history import History, histories, history_of, reusable_comments
from grader.classroom.models import Comment, Decision, Mark, Person

_SIGNS = str.maketrans(",。·−–", "...--")
_POINTS = re.compile(r"[-+]?(?:[0-9]{1,6}(?:\.[0-9]{0,2})?|\.[0-9]{1,2})")


@dataclass
class Conflict(Exception):
    """Somebody else was quicker."""

    newer: Mark | Comment


def latest_mark_id(history: History, part: str) -> int:
    """What a page remembers, to show `give_mark` what its marker has seen."""
    marks = [*history.marks, *history.shared.values()]
    return max((mark.pk for mark in marks if mark.part == part), default=0)


def marks_of(history: History, part: Part) -> list[Mark]:
    """Their own for this part, and those for all equal answers. The oldest first."""
    own = [mark for mark in history.marks if mark.part == part.id]
    shared = Mark.objects.filter(
        assignment=part.attempt.assignment, part=part.id, answer=part.answer, shared=True
    )
    return sorted({*own, *shared}, key=lambda mark: mark.pk)


def read_points(typed: str) -> float | None:
    """A number as people type it, with any keyboard. None for anything else, such as `1/2` or `1,000`."""
    plain = unicodedata.normalize("NFKC", typed).strip().translate(_SIGNS)
    return float(plain) + 0 if _POINTS.fullmatch(plain) else None


@transaction.atomic
def give_mark(
    person: Person,
    part: Part,
    *,
    after: int,
    author: Person | None,
    points: float | None = None,
    extra_credit: float = 0,
    comment: str = "",
    comments: Iterable[int] = (),
    shared: bool = False,
) -> Mark:
    """`part` is what was on screen, and `after` the `latest_mark_id` of that time."""
    assignment = part.attempt.assignment
    for latest in marks_of(history_of(assignment, person), part)[-1:]:
        if latest.pk > after:
            raise Conflict(latest)
    chosen = list(dict.fromkeys(comments))
    if chosen and not reusable_comments(assignment).keys() >= set(chosen):
        raise ValueError("no such comment")
    return Mark.objects.create(
        assignment=assignment,
        part=part.id,
        person=person,
        points=points,
        extra_credit=extra_credit,
        comment=comment,
        comments=chosen,
        attempt=part.attempt,
        answer=part.answer,
        max_points=part.max_points,
        shared=shared,
        author=author,
    )


@transaction.atomic
def change_comment(seen: Comment, text: str, points: float, author: Person | None) -> Comment:
    """Add a version, which everyone who got the comment now has."""
    original = seen.original_id or seen.pk
    if (latest := reusable_comments(seen.assignment)[original]) != seen:
        raise Conflict(latest)
    return Comment.objects.create(
        assignment=seen.assignment,
        part=latest.part,
        original_id=original,
        text=text,
        points=points,
        author=author,
    )


@transaction.atomic
def carry_over(assignment: str, old: str, new: str, author: Person | None) -> int:
    """Move the marks of a part that was renamed. Whoever has a mark under the new id keeps both."""
    moving: list[Mark] = []
    last_marks = []
    for history in histories(assignment):
        marks = [mark for mark in history.marks if mark.part == old]
        if marks and not marks[-1].is_empty and all(mark.part != new for mark in history.marks):
            moving += marks
            last_marks.append(marks[-1])
    for mark in sorted(moving, key=lambda mark: mark.pk):  # their order decides among shared marks
        mark.pk, mark.part = None, new
        mark.save()
    for mark in last_marks:
        Mark.objects.create(assignment=assignment, part=old, person=mark.person, max_points=0, author=author)
    for original, comment in reusable_comments(assignment).items():
        if comment.part == old:
            comment.pk, comment.part, comment.original_id = None, new, original
            comment.save()
    return len(last_marks)


def latest_marking() -> set[tuple[str, str, int]]:
    """Each assignment's latest mark, comment and decision, by which to tell that staff have been at it."""
    tables = {
        "mark": Mark.objects.values_list("assignment"),
        "comment": Comment.objects.values_list("assignment"),
        "decision": Decision.objects.values_list("attempt__assignment"),
    }
    return {(name, kind, key) for kind, rows in tables.items() for name, key in rows.annotate(Max("pk"))}
