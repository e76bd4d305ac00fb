"""One assignment's attempts so far, and what a new one adds to them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

from grader.classroom.attempts import add_attempt, decide
from grader.classroom.history import histories
from grader.classroom.models import Attempt, Enrolment, Person, StoredResult
from grader.lms.enrolment import note_enrolments

_BY_SHEET = {"timed_by_sheet": True}


def facts_of(attempt: Attempt) -> dict[str, Any]:
    """What a copy of it has in common with it, beside its files."""
    fields = ("time", "late", "serial", "source", "origin", "lms", "problem")
    return {field: getattr(attempt, field) for field in fields}


def place_of(attempt: Attempt) -> tuple[str | None, str]:
    """The download that it came in, and its path there."""
    return attempt.lms.get("download"), attempt.origin


def is_from_format_1(attempt: Attempt) -> bool:
    return attempt.source == "download" and not attempt.lms


class Ledger:
    def __init__(self, assignment: str) -> None:
        self.assignment = assignment
        self.partners: dict[Person, frozenset[Person]] = {}
        """Everyone who has handed in, with their group."""
        self._attempts: dict[Person, list[Attempt]] = defaultdict(list)
        self._excluded: set[int] = set()
        self._pinned: set[int | None] = set()
        for history in histories(assignment):
            self._excluded |= history.excluded
            self._pinned.add(history.pinned)
            for person in history.members if history.attempts else ():
                self._attempts[person], self.partners[person] = history.attempts, frozenset(history.members)

    def of(self, people: Iterable[Person]) -> list[Attempt]:
        """The oldest first, with those of their groups."""
        return list(dict.fromkeys(attempt for person in people for attempt in self._attempts[person]))

    def standing(self, people: Iterable[Person]) -> list[Attempt]:
        return [attempt for attempt in self.of(people) if attempt.pk not in self._excluded]

    def are_partners(self, people: frozenset[Person]) -> bool:
        return all(self.partners.get(person, set()) >= people for person in people)

    def same(self, people: Iterable[Person], new: Attempt) -> Attempt | None:
        """The attempt of theirs that `new` repeats."""
        earlier = self.of(people)
        same = [each for each in earlier if _is_same(each, new)]
        here = [each for each in earlier if each.source == "download" and place_of(each) == place_of(new)]
        if not (new.time or new.serial) and set(same) & set(here) and here[-1] not in same:
            return None  # The file has been changed back.
        return max(same, key=lambda each: (bool(each.time), each.pk), default=None)

    def add(self, people: frozenset[Person], new: Attempt, is_last: bool = True) -> Attempt:
        """Gives the record's attempt, new or not. A sheet's time is that of a person's last one."""
        same = self.same(people, new)
        if not same:
            if is_last and not new.time and (time := self._sheet_time(people)):
                return self._save(people, new, time=time, lms=new.lms | _BY_SHEET)
            return self._save(people, new)
        news: dict[str, object] = {}
        if new.time and not same.time:
            news["time"] = new.time
        if same.serial and same.lms and new.serial and new.late != same.late:
            news["late"] = new.late
        if not same.lms and new.lms.get("system") and same.pk not in self._excluded:
            # Format 1 did not keep the names that feedback goes back under.
            note_enrolments(self.assignment, {person: {"lms": new.lms} for person in people})
        is_shared = all(same in self._attempts[person] for person in people)
        return same if is_shared and not news else self.supersede(same, people, **news)

    def supersede(self, old: Attempt, people: frozenset[Person], **changes: object) -> Attempt:
        """An attempt is never altered, so a corrected one takes its place. The old one keeps its marks."""
        new = self._save(people.union(old.members.all()), old, **changes)
        for result in StoredResult.objects.filter(attempt=old):
            result.attempt = new
            result.save(force_insert=True)
        if old.pk in self._pinned:
            decide(new, "pin")
            self._pinned.add(new.pk)
        excluded = new if old.pk in self._excluded else old
        decide(excluded, "exclude")
        self._excluded.add(excluded.pk)
        return new

    def apply_times(self, corrected: Collection[Person]) -> None:
        """Time the attempts that came before the sheet. Of `corrected`, replace an earlier sheet's time."""
        for person in self._times:
            handed_in = [each for each in self.standing([person]) if each.source in ("download", "submitted")]
            last = max(handed_in, key=lambda each: (each.serial, each.pk), default=None)
            if not last or (last.time and not (person in corrected and last.lms.get("timed_by_sheet"))):
                continue
            if time := self._sheet_time(self.partners[person]):
                # A repair by hand has the time of what it repairs.
                is_repair = last.source == "submitted" and last.lms
                for attempt in [each for each in handed_in if each.lms == last.lms] if is_repair else [last]:
                    self.supersede(attempt, self.partners[person], time=time, lms=attempt.lms | _BY_SHEET)

    @cached_property
    def _times(self) -> dict[Person, str]:
        timed = Enrolment.objects.filter(assignment=self.assignment).exclude(time=None)
        return {row.person.merged_into or row.person: row.time for row in timed.select_related("person")}

    def _sheet_time(self, people: frozenset[Person]) -> str | None:
        """Nothing where another attempt has that time: the sheet is then older than the work."""
        times = [self._times[person] for person in people if person in self._times]
        time = max(times, key=lambda time: datetime.fromisoformat(time).timestamp(), default=None)
        return None if any(each.time == time for each in self.standing(people)) else time

    def _save(self, people: frozenset[Person], like: Attempt, **changes: object) -> Attempt:
        attempt = add_attempt(self.assignment, people, like.digest, **facts_of(like) | changes)
        group = people.union(*(self.partners.get(person, ()) for person in people))
        shared = [*self.of(group), attempt]
        for person in group:
            self._attempts[person], self.partners[person] = shared, group
        return attempt


def _is_same(old: Attempt, new: Attempt) -> bool:
    times = {datetime.fromisoformat(each.time) for each in (old, new) if each.time}
    serials = {old.serial, new.serial} - {0}
    if is_from_format_1(old) and (
        (old.time and new.time and len(times) == 1) or 0 < old.serial == new.serial
    ):
        return True  # It was kept only as it was last repaired.
    has_other_problem = new.problem and old.lms and old.problem != new.problem
    return old.digest == new.digest and len(times) < 2 and len(serials) < 2 and not has_other_problem
