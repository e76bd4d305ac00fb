"""Giving marks. Nothing is overwritten, and nobody replaces a mark that they have not seen."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction

from grader.classroom.grade_model import Part
from grader.classroom.history import History, histories, history_of, reusable_comments
from grader.classroom.models import Comment, Mark, Person


@dataclass
class Conflict(Exception):
    """Somebody else was quicker."""

    newer: Mark | Comment


def latest_mark_id(history: History, part: str) -> int:
    """What a page remembers, to show `give_mark` what its marker has seen."""
    return max((mark.pk for mark in history.marks if mark.part == part), default=0)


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
) -> Mark:
    """`part` is what was on screen, and `after` the `latest_mark_id` of that time."""
    assignment = part.attempt.assignment
    for newer in reversed(history_of(assignment, person).marks):
        if newer.part == part.id and newer.pk > after:
            raise Conflict(newer)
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
    moved = 0
    for history in histories(assignment):
        marks = [mark for mark in history.marks if mark.part == old]
        if marks and not marks[-1].is_empty and not latest_mark_id(history, new):
            for mark in marks:
                mark.pk, mark.part = None, new
                mark.save()
            Mark.objects.create(
                assignment=assignment, part=old, person_id=marks[-1].person_id, max_points=0, author=author
            )
            moved += 1
    for original, comment in reusable_comments(assignment).items():
        if comment.part == old:
            comment.pk, comment.part, comment.original_id = None, new, original
            comment.save()
    return moved
