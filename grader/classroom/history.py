"""Reading from the record all that one person's grade depends on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import attrgetter

from django.db.models import F, Q

from grader.classroom.models import Alias, Attempt, Comment, Decision, Mark, Person
from grader.classroom.stored_results import Summary, read_summary

_Links = Attempt.members.through
_FOR_A_GRADE = ("time", "late", "serial", "origin")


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
    shared: dict[tuple[str, str], Mark] = field(default_factory=dict)
    """The latest mark that holds for all equal answers, by question and answer. Anyone may have got it."""
    carried: dict[tuple[int, str], Attempt] = field(default_factory=dict)
    """By attempt and level, the last try, whose verdict stands for an answer past the limit."""

    @property
    def sections_and_ids(self) -> list[tuple[str, set[str]]]:
        """Of each member: what their deadline depends on."""
        return [(member.section, self.ids[member.pk]) for member in self.members]

    def add(self, attempt: Attempt, is_excluded: bool) -> None:
        self.attempts.append(attempt)
        if attempt.summary:
            self.summaries[attempt.id] = read_summary(attempt.summary)
        if is_excluded:
            self.excluded.add(attempt.id)


def histories(assignment: str, *only: Person, brief: bool = False) -> list[History]:
    """Of everyone who is on a roster or has handed in, or of just these people and their groups.

    With `brief`, attempts come with only what a grade needs. Any other field then costs a query.
    """
    decided = _Decided(assignment)
    rows = _Rows(assignment, _reach(only, assignment, decided.withdrawn) if only else None)
    people = {person.pk: person for person in rows.people}
    whose = {key: person.merged_into_id or key for key, person in people.items()}
    authors = defaultdict(list)
    for attempt, person in rows.links.values_list("attempt", "person"):
        # Someone may have been entered since the people were read. Their attempt waits for the next reading.
        if attempt not in decided.withdrawn and person in whose:
            authors[attempt].append(whose[person])
    expected = [(whose[key],) for key, person in people.items() if person.listed or only]
    groups = _groups([*map(tuple, authors.values()), *expected])
    found = [History(sorted((people[key] for key in group), key=attrgetter("student"))) for group in groups]
    of_member = {member.pk: history for history in found for member in history.members}
    of_person = {key: of_member[main] for key, main in whose.items() if main in of_member}
    of_attempt = {attempt: of_member[members[0]] for attempt, members in authors.items()}

    own_ids = [(key, person.student) for key, person in people.items()]
    for key, id in [*own_ids, *rows.aliases.values_list("person", "value")]:
        if key in of_person:
            of_person[key].ids[whose[key]].add(id)
    for attempt in (rows.attempts.only(*_FOR_A_GRADE) if brief else rows.attempts).iterator():
        if history := of_attempt.get(attempt.id):
            history.add(attempt, is_excluded=attempt.id in decided.excluded)
    for attempt, is_pinned in decided.pins:
        if attempt in of_attempt:
            of_attempt[attempt].pinned = attempt if is_pinned else None
    for mark in rows.marks:
        # A mark goes with the work that it was given for.
        if mark.person_id in of_person and mark.attempt_id not in decided.withdrawn:
            of_person[mark.person_id].marks.append(mark)
    shared = _shared_marks(assignment, found if len(only) == 1 else None)
    for history in found:
        history.shared = shared
        _put_in_order(history.attempts)
    return found


def history_of(assignment: str, person: Person) -> History:
    key = person.merged_into_id or person.pk
    return next(history for history in histories(assignment, person) if key in history.ids)


def reusable_comments(assignment: str) -> dict[int, Comment]:
    """The latest version of each, by the id of its first."""
    versions = Comment.objects.filter(assignment=assignment).order_by("pk")
    return {comment.original_id or comment.pk: comment for comment in versions}


def _shared_marks(assignment: str, only: list[History] | None) -> dict[tuple[str, str], Mark]:
    marks = Mark.objects.filter(assignment=assignment, shared=True).order_by("pk")
    if only:
        summaries = [summary for history in only for summary in history.summaries.values()]
        marks = marks.filter(answer__in={answer for each in summaries for answer in each.answers.values()})
    return {(mark.part, mark.answer): mark for mark in marks}


class _Rows:
    """The queries for one assignment, narrowed to some people if they are given."""

    def __init__(self, assignment: str, people: set[int] | None) -> None:
        theirs = {} if people is None else {"person__in": people}
        self.people = Person.objects.all() if people is None else Person.objects.filter(pk__in=people)
        self.aliases = Alias.objects.filter(assignment__in=["", assignment], **theirs)
        self.links = _Links.objects.filter(attempt__assignment=assignment, **theirs)
        self.marks = Mark.objects.filter(assignment=assignment, **theirs).order_by("pk")
        attempts = Attempt.objects.filter(assignment=assignment)
        if people is not None:
            attempts = attempts.filter(pk__in=self.links.values("attempt"))
        results = {"summary": F("result__summary"), "graders": F("result__graders")}
        self.attempts = attempts.annotate(**results).order_by("pk")


class _Decided:
    """What staff's decisions come to."""

    def __init__(self, assignment: str) -> None:
        standing = {}
        self.pins: list[tuple[int, bool]] = []
        """Each pinning and unpinning in turn."""
        decisions = Decision.objects.filter(attempt__assignment=assignment).order_by("pk")
        for attempt, action in decisions.values_list("attempt", "action"):
            if action in ("pin", "unpin"):
                self.pins.append((attempt, action == "pin"))
            else:
                standing[attempt] = action
            if action in ("exclude", "withdraw"):
                self.pins = [(other, is_pin and other != attempt) for other, is_pin in self.pins]
        self.withdrawn = {attempt for attempt, action in standing.items() if action == "withdraw"}
        self.excluded = {attempt for attempt, action in standing.items() if action == "exclude"}


def _reach(people: Iterable[Person], assignment: str, withdrawn: set[int]) -> set[int]:
    """The people, everyone who shares an attempt with them, and all who were merged into those."""
    reach, more = set[int](), {person.merged_into_id or person.pk for person in people}
    while more - reach:
        reach |= more
        own = _Links.objects.filter(person__in=reach, attempt__assignment=assignment).values("attempt")
        shared = _Links.objects.filter(attempt__in=own).values_list("attempt", "person")
        partners = reach | {partner for attempt, partner in shared if attempt not in withdrawn}
        related = Person.objects.filter(Q(pk__in=partners) | Q(merged_into__in=reach))
        more = {key for pair in related.values_list("pk", "merged_into") for key in pair if key}
    return reach


def _groups(together: Iterable[tuple[int, ...]]) -> list[frozenset[int]]:
    """People who share an attempt are one group."""
    group_of: dict[int, frozenset[int]] = {}
    for keys in dict.fromkeys(together):
        group = frozenset(keys).union(*(group_of.get(key, ()) for key in keys))
        group_of |= dict.fromkeys(group, group)
    return list(dict.fromkeys(group_of.values()))


def _put_in_order(attempts: list[Attempt]) -> None:
    """In order of arrival, except that those with a serial or a time follow it among themselves."""

    for order in (attrgetter("serial"), _seconds):
        keys = {place: key for place, attempt in enumerate(attempts) if (key := order(attempt))}
        ordered = [attempts[place] for place in sorted(keys, key=keys.__getitem__)]
        for place, attempt in zip(keys, ordered, strict=True):
            attempts[place] = attempt


def _seconds(attempt: Attempt) -> float:
    if not attempt.time:
        return 0
    time = datetime.fromisoformat(attempt.time)
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
