"""Reading from the record all that one person's grade depends on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from django.db.models import F, Q

from grader.classroom.models import Alias, Attempt, Comment, Decision, Mark, Person
from grader.classroom.stored_results import Summary, read_summary

_Links = Attempt.members.through


@dataclass
class History:
    """One person's, or one group's, for one assignment."""

    members: list[Person]
    ids: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Every id of each member, by their primary key."""
    attempts: list[Attempt] = field(default_factory=list)
    """The oldest first. Each has `graders`, the fingerprint that its result was made under, or None."""
    summaries: dict[int, Summary] = field(default_factory=dict)
    """By attempt. One that is not yet graded has none."""
    excluded: set[int] = field(default_factory=set)
    pinned: int | None = None
    marks: list[Mark] = field(default_factory=list)
    """The oldest first."""


def histories(assignment: str, only: Person | None = None) -> list[History]:
    """Of everyone who is on a roster or has handed in, or of just one person and their group."""
    withdrawn, excluded, pins = _decisions(assignment)
    links = _Links.objects.filter(attempt__assignment=assignment)
    people, marks = Person.objects.all(), Mark.objects.filter(assignment=assignment)
    aliases = Alias.objects.filter(assignment__in=["", assignment])
    attempts = Attempt.objects.filter(assignment=assignment)
    if only:
        reach = _reach(only, links, withdrawn)
        links, people = links.filter(person__in=reach), people.filter(pk__in=reach)
        marks, aliases = Mark.objects.filter(person__in=reach), aliases.filter(person__in=reach)
        attempts = Attempt.objects.filter(pk__in=links.values("attempt"))
    by_key = {person.pk: person for person in people}
    whose = {key: person.merged_into_id or key for key, person in by_key.items()}
    authors = defaultdict(list)
    for attempt, person in links.values_list("attempt", "person"):
        # Someone may have been entered since the people were read. Their attempt waits for the next reading.
        if attempt not in withdrawn and person in whose:
            authors[attempt].append(whose[person])
    expected = [key for key, person in by_key.items() if whose[key] == key and (person.listed or only)]
    found: dict[int, History] = {}
    for group in _groups([*authors.values(), *([key] for key in expected)]):
        history = History(sorted((by_key[key] for key in group), key=lambda person: person.student))
        found |= dict.fromkeys(group, history)

    known = [(key, person.student) for key, person in by_key.items()]
    for key, id in [*known, *aliases.values_list("person", "value")]:
        if whose.get(key) in found:
            found[whose[key]].ids[whose[key]].add(id)
    for attempt in attempts.annotate(summary=F("result__summary"), graders=F("result__graders")).order_by(
        "pk"
    ):
        for key in authors.get(attempt.pk, [])[:1]:
            found[key].attempts.append(attempt)
            if attempt.summary:
                found[key].summaries[attempt.pk] = read_summary(attempt.summary)
            if attempt.pk in excluded:
                found[key].excluded.add(attempt.pk)
    for attempt, is_pinned in pins:
        for key in authors.get(attempt, [])[:1]:
            found[key].pinned = attempt if is_pinned else None
    for mark in marks.order_by("pk"):
        # A mark goes with the work that it was given for.
        owner = found.get(whose.get(mark.person_id, 0))
        if owner and mark.assignment == assignment and mark.attempt_id not in withdrawn:
            owner.marks.append(mark)
    unique = list({history.members[0].pk: history for history in found.values()}.values())
    for history in unique:
        _put_in_order(history.attempts)
    return unique


def history_of(assignment: str, person: Person) -> History:
    key = person.merged_into_id or person.pk
    return next(history for history in histories(assignment, person) if key in history.ids)


def reusable_comments(assignment: str) -> dict[int, Comment]:
    """The latest version of each, by the id of its first."""
    versions = Comment.objects.filter(assignment=assignment).order_by("pk")
    return {comment.original_id or comment.pk: comment for comment in versions}


def _decisions(assignment: str) -> tuple[set[int], set[int], list[tuple[int, bool]]]:
    """The attempts that are withdrawn, those that are excluded, and each pinning or unpinning in turn."""
    standing, pins = {}, []
    for decision in Decision.objects.filter(attempt__assignment=assignment).order_by("pk"):
        if decision.action in ("pin", "unpin"):
            pins.append((decision.attempt_id, decision.action == "pin"))
        else:
            standing[decision.attempt_id] = decision.action
        if decision.action in ("exclude", "withdraw") and (decision.attempt_id, True) in pins:
            pins = [pin for pin in pins if pin[0] != decision.attempt_id]
    withdrawn, excluded = (
        {attempt for attempt, action in standing.items() if action == wanted}
        for wanted in ("withdraw", "exclude")
    )
    return withdrawn, excluded, pins


def _reach(person: Person, links: Any, withdrawn: set[int]) -> set[int]:
    """The person, everyone who shares an attempt with them, and all who were merged into those."""
    reach, more = set[int](), {person.merged_into_id or person.pk}
    while more - reach:
        reach |= more
        shared = links.filter(person__in=reach).exclude(attempt__in=withdrawn).values("attempt")
        partners = _Links.objects.filter(attempt__in=shared).values("person")
        related = Person.objects.filter(Q(pk__in=reach) | Q(pk__in=partners) | Q(merged_into__in=reach))
        more = {key for pair in related.values_list("pk", "merged_into") for key in pair if key}
    return reach


def _groups(together: Iterable[list[int]]) -> list[frozenset[int]]:
    """People who share an attempt are one group."""
    group_of: dict[int, frozenset[int]] = {}
    for keys in together:
        group = frozenset(keys).union(*(group_of.get(key, ()) for key in keys))
        group_of |= dict.fromkeys(group, group)
    return list(dict.fromkeys(group_of.values()))


def _put_in_order(attempts: list[Attempt]) -> None:
    """In order of arrival, except that those with a serial or a time follow it among themselves."""

    def moment(attempt: Attempt) -> float:
        time = datetime.fromisoformat(attempt.time) if attempt.time else None
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else 0

    orders: list[Callable[[Attempt], float]] = [lambda attempt: attempt.serial, moment]
    for order in orders:
        places = [place for place, attempt in enumerate(attempts) if order(attempt)]
        for place, attempt in zip(places, sorted((attempts[n] for n in places), key=order), strict=True):
            attempts[place] = attempt
