"""One assignment's attempts so far, and what a new delivery adds to them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from grader.classroom.attempts import add_attempt, decide
from grader.classroom.history import histories
from grader.classroom.models import Attempt, Enrolment, Person, StoredResult
from grader.lms.enrolment import note_enrolments

FACTS = ("time", "late", "serial", "source", "origin", "lms", "problem")
_BY_SHEET = {"timed_by_sheet": True}


class Ledger:
    def __init__(self, assignment: str) -> None:
        self.assignment = assignment
        self.attempts: dict[Person, list[Attempt]] = defaultdict(list)
        """The oldest first, with those of their group."""
        self.partners: dict[Person, frozenset[Person]] = {}
        self.excluded: set[int] = set()
        self._pinned: set[int | None] = set()
        for history in histories(assignment):
            self.excluded |= history.excluded
            self._pinned.add(history.pinned)
            for person in history.members if history.attempts else ():
                self.attempts[person], self.partners[person] = (
                    list(history.attempts),
                    frozenset(history.members),
                )
        self.read_times()

    def read_times(self) -> None:
        timed = (
            Enrolment.objects.filter(assignment=self.assignment).exclude(time=None).select_related("person")
        )
        self._times = {row.person.merged_into or row.person: row.time for row in timed}

    def of(self, people: Iterable[Person]) -> list[Attempt]:
        return list(dict.fromkeys(attempt for person in people for attempt in self.attempts[person]))

    def are_partners(self, people: frozenset[Person]) -> bool:
        return all(self.partners.get(person, set()) >= people for person in people)

    def add(
        self, people: frozenset[Person], digest: str, facts: dict[str, Any], is_last: bool = True
    ) -> Attempt:
        """Gives the attempt that it is, new or not. A sheet's time is that of a person's last one."""
        same = self.same(people, digest, facts)
        if not same:
            if is_last and not facts["time"] and (time := self._sheet_time(people)):
                facts = facts | {"time": time, "lms": facts["lms"] | _BY_SHEET}
            return self._add(people, digest, facts)
        news = {}
        if facts["time"] and not same.time:
            news["time"] = facts["time"]
        if same.serial and same.lms and facts["serial"] and facts["late"] != same.late:
            news["late"] = facts["late"]
        if not same.lms and facts["lms"].get("system") and same.pk not in self.excluded:
            # Format 1 did not keep the names that feedback goes back under.
            note_enrolments(self.assignment, {person: {"lms": facts["lms"]} for person in people})
        is_shared = all(same in self.attempts[person] for person in people)
        return same if is_shared and not news else self.supersede(same, people, **news)

    def same(self, people: Iterable[Person], digest: str, facts: dict[str, Any]) -> Attempt | None:
        earlier = self.of(people)
        same = [each for each in earlier if _is_same(each, digest, facts)]
        here = [each for each in earlier if each.origin == facts["origin"] and each.source == "download"]
        here = [each for each in here if each.lms.get("download") == facts["lms"].get("download")]
        if not (facts["time"] or facts["serial"]) and here and here[-1] not in same and set(same) & set(here):
            return None  # The file has been changed back.
        return max(same, key=lambda each: (bool(each.time), each.pk), default=None)

    def supersede(self, old: Attempt, people: Iterable[Person], **changes: Any) -> Attempt:
        """An attempt is never altered, so a corrected one takes its place. The old one keeps its marks."""
        facts = {fact: getattr(old, fact) for fact in FACTS} | changes
        new = self._add(frozenset(people) | set(old.members.all()), old.digest, facts)
        for result in StoredResult.objects.filter(attempt=old):
            result.attempt = new
            result.save(force_insert=True)
        if old.pk in self._pinned:
            decide(new, "pin")
            self._pinned.add(new.pk)
        for attempt in [new] if old.pk in self.excluded else [old]:
            decide(attempt, "exclude")
            self.excluded.add(attempt.pk)
        return new

    def apply_times(self, corrected: Iterable[Person] = ()) -> None:
        """Time the attempts that came before the sheet. Of `corrected`, replace an earlier sheet's time."""
        corrected = set(corrected)
        for person in self._times:
            standing = [each for each in self.attempts[person] if each.pk not in self.excluded]
            handed_in = [each for each in standing if each.source in ("download", "submitted")]
            last = max(handed_in, key=lambda each: (each.serial, each.pk), default=None)
            if last and (not last.time or (person in corrected and last.lms.get("timed_by_sheet"))):
                people = self.partners[person]
                # A repair by hand has the time of what it repairs.
                repaired = [
                    each for each in handed_in if last.source == "submitted" and each.lms == last.lms != {}
                ]
                if time := self._sheet_time(people):
                    for attempt in repaired or [last]:
                        self.supersede(attempt, people, time=time, lms=attempt.lms | _BY_SHEET)

    def _sheet_time(self, people: frozenset[Person]) -> str | None:
        """Nothing where another attempt has that time: the sheet is then older than the work."""
        times = [self._times[person] for person in people if person in self._times]
        time = max(times, key=lambda time: datetime.fromisoformat(time).timestamp(), default=None)
        taken = [each.time for each in self.of(people) if each.pk not in self.excluded]
        return None if time in taken else time

    def _add(self, people: frozenset[Person], digest: str, facts: dict[str, Any]) -> Attempt:
        attempt = add_attempt(self.assignment, people, digest, **facts)
        group = people.union(*(self.partners.get(person, ()) for person in people))
        shared = [*self.of(group), attempt]
        for person in group:
            self.attempts[person], self.partners[person] = shared, group
        return attempt


def _is_same(attempt: Attempt, digest: str, facts: dict[str, Any]) -> bool:
    time, serial = facts["time"], facts["serial"]
    is_same_time = bool(time and attempt.time) and datetime.fromisoformat(time) == datetime.fromisoformat(
        attempt.time
    )
    if not attempt.lms and attempt.source == "download" and (is_same_time or 0 < serial == attempt.serial):
        return True  # From format 1, which kept it only as it was last repaired.
    if attempt.digest != digest or (facts["problem"] and attempt.lms and attempt.problem != facts["problem"]):
        return False
    return (is_same_time or not (time and attempt.time)) and (
        not (serial and attempt.serial) or serial == attempt.serial
    )
