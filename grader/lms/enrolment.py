"""Rosters and sheets of times add to the class and correct it."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from logging import getLogger
from pathlib import Path

from grader.classroom.models import Enrolment, Person
from grader.classroom.people import differ, merge_people
from grader.errors import UsageError
from grader.files import digest_of
from grader.lms.directory import Directory, is_elsewhere
from grader.lms.matching import Match
from grader.lms.roster import Row
from grader.reading.work import listed
from grader.texts import Text, say

log = getLogger(__name__)

_SHOWN_FIRST = ("number", "id", "username", "canvas", "moodle", "email")


def owners_of(rows: list[Row], directory: Directory) -> list[Match]:
    """Who each row is. Ids go first, so that one whom a row proves is not given to another on their name."""
    by_id = [_with_ids(row, directory) for row in rows]
    proved = set[Person]().union(*by_id)
    matches, wanted = [], defaultdict(set)
    for row, found in zip(rows, by_id, strict=True):
        named = set() if found else directory.with_name(row.name) - proved
        people = found or {each for each in named if _could_be(each, row, directory)}
        matches.append(Match(frozenset(people), by_name=not found))
        for person in people:
            wanted[person].add(_key(row))
    return [m if m.owner and len(wanted[m.owner]) == 1 else replace(m, doubt="namesakes") for m in matches]


def _key(row: Row) -> object:
    return next(iter(row.ids.items()), row.name)


def _with_ids(row: Row, directory: Directory) -> set[Person]:
    found = set()
    for kind, id in row.ids.items():
        holders = directory.holders(kind, id)
        # Our own export's id, or an LMS's under a plain heading, may be another's number by chance.
        shown = directory.with_id(id, ["student", "canvas"]) if kind == "id" else set()
        holders = {each for each in shown if not row.name or directory.is_called(each, row.name)} or holders
        # Each section's list may number its people from 1. A file such as s1.py gave its owner no real name.
        if kind == "moodle" or (kind in ("id", "number") and len(id) < 4):
            nameless = {each for each in holders if not each.listed and directory.is_called(each, id)}
            holders = nameless | {each for each in holders if _could_be(each, row, directory)}
        found |= holders
    return found


def _could_be(person: Person, row: Row, directory: Directory) -> bool:
    has_other = any(directory.has_other(person, kind, id) for kind, id in row.ids.items())
    return directory.may_be_called(person, row.name) and not (is_elsewhere(person, row.section) or has_other)


def enrol(rows: list[Row], directory: Directory, section: str) -> tuple[list[Person], dict[Person, str]]:
    """The person of each row, and those who had what is now another row's name, with that name."""
    for row in rows:
        row.section = row.section or section
    version = digest_of(ascii(sorted({str(_key(row)) for row in rows} | {section})))
    before = {person: (person.roster, person.section) for person in directory.people if person.listed}
    names = {row.name for row in rows}
    people: dict[object, Person] = {}
    misnamed = {}
    for row, match in zip(rows, owners_of(rows, directory), strict=True):
        person = people.get(_key(row)) or match.owner or _among(row, match, directory)
        if not person:
            ids = [row.ids[each] for each in _SHOWN_FIRST if each in row.ids]
            person = directory.enter(
                [*ids, row.name], name=row.name, section=row.section, listed=True, roster=version
            )
        elif differ(person.name, row.name):
            if person.listed:
                log.warning("The roster changes the name of %s to %s.", person, row.name)
            if person.name in names:
                misnamed[person] = person.name
        people[_key(row)] = person
        _correct(person, row, version, directory)
    _set_aside(before, set(people.values()))
    result = [people[_key(row)] for row in rows]
    _note_groups(rows, result, version, directory.assignment)
    times = {people[_key(row)]: {"time": row.time.isoformat()} for row in rows if row.time}
    note_enrolments(directory.assignment, times)
    return result, misnamed


def _among(row: Row, match: Match, directory: Directory) -> Person | None:
    """A row with the ids of several people proves that they are one, unless rosters listed them apart."""
    if not match.people:
        return None
    person, *others = sorted(match.people, key=lambda each: (not each.listed, each.pk))
    if match.by_name or not others:
        who = " or ".join(sorted(map(str, match.people))[:5])
        log.warning(
            "The roster's %s may be %s, and is entered apart. See `grader merge --help`.", row.name, who
        )
        return None
    if any(each.listed or differ(each.name, row.name) for each in others):
        log.warning("The roster gives %s ids of several people. Only the first is used.", row.name)
        row.ids = dict(list(row.ids.items())[:1])
        return min(_with_ids(row, directory), key=lambda each: each.pk, default=None)
    for other in others:
        merge_people(other, person)
    return person


def _correct(person: Person, row: Row, version: str, directory: Directory) -> None:
    # An LMS may spell a name in other letters than the registrar does, and files come under both.
    if person.name and row.name and person.name != row.name and not differ(person.name, row.name):
        directory.learn(person, "name", row.name)
        row = Row(person.name if person.listed else row.name, row.ids, row.section)
    elif row.name and row.name != person.name:
        directory.correct_name(person, row.name)
    facts = {"name": row.name or person.name, "section": row.section or person.section, "roster": version}
    _update(person, {**facts, "listed": True, "active": True})
    for kind, id in row.ids.items():
        directory.learn(person, kind, id)


def _set_aside(before: dict[Person, tuple[str, str]], present: set[Person]) -> None:
    """Someone has dropped out if the new roster is plainly their list again, without them."""
    lists = defaultdict(set)
    for person, place in before.items():
        if person.active and person.roster:
            lists[place].add(person)
    for members in lists.values():
        gone, kept = members - present, members & present
        if gone and len(gone) <= min(len(kept), max(2, len(members) // 3)):
            for person in gone:
                person.active, person.key_hash = False, None
                person.save(update_fields=["active", "key_hash"])
            log.warning("No longer on the roster, and set aside: %s.", ", ".join(sorted(map(str, gone))))


def _note_groups(rows: list[Row], people: list[Person], version: str, assignment: str) -> None:
    sections = Counter(group for group, _ in {(row.group, row.section) for row in rows if row.group})
    is_by_section = 2 * sum(count > 1 for count in sections.values()) >= len(sections)
    is_worksheet = any("moodle" in row.ids for row in rows)
    groups = {
        person: {"group": row.group, "scope": version + (row.section if is_by_section else "")}
        for row, person in zip(rows, people, strict=True)
    }
    if is_worksheet and assignment:
        for row, person in zip(rows, people, strict=True):
            groups[person] |= {"team": row.group or row.team, "scope": version}
        note_enrolments(assignment, groups)
    elif sections:
        note_enrolments(assignment, groups)
        note_enrolments("", groups)


def note_times(path: Path, rows: list[Row], directory: Directory, notices: dict[str, Text]) -> set[Person]:
    """Gives the people whom the sheet times. One who is listed twice last handed in at the later time."""
    timed = sorted(((row.time, row) for row in rows if row.time), key=lambda pair: pair[0].timestamp())
    times, unknown = {}, []
    for (time, row), match in zip(timed, owners_of([row for _, row in timed], directory), strict=True):
        id = next(iter(row.ids.values()), row.name)
        found = {match.owner} if match.owner else set() if row.name else directory.with_any_id(id)
        if len(found) == 1:
            times[found.pop()] = {"time": time.isoformat()}
        else:
            unknown.append(id)
    if not times:
        raise UsageError(say("intake.nobody_timed", path=path))
    notices[path.name] = say("intake.unknown_in_times", ids=listed(unknown)) if unknown else {}
    note_enrolments(directory.assignment, times)
    return set(times)


def note_enrolments(assignment: str, facts: Mapping[Person, Mapping[str, object]]) -> None:
    known = Enrolment.objects.filter(assignment=assignment)
    rows = {row.person_id: row for row in (known.filter(person__in=facts) if len(facts) < 100 else known)}
    for person, values in facts.items():
        _update(rows.get(person.pk) or Enrolment(person=person, assignment=assignment), values)


def _update(record: Person | Enrolment, facts: Mapping[str, object]) -> None:
    """Nothing is written where nothing has changed."""
    changed = [fact for fact, value in facts.items() if getattr(record, fact) != value]
    for fact in changed:
        setattr(record, fact, facts[fact])
    if changed:
        record.save(update_fields=changed if record.pk else None)
