"""The owners of a whole download's entries: what only the other files, and the record, can show."""

from collections import defaultdict
from dataclasses import replace

from grader.classroom.models import Person
from grader.classroom.people import differ
from grader.lms.archives import Item
from grader.lms.downloads import Downloads
from grader.lms.labels import is_date
from grader.lms.layouts import Entry, Sender
from grader.lms.matching import Match, Matcher, doubt

Matches = dict[Entry, Match]


def match_all(entries: list[Entry], matcher: Matcher, downloads: Downloads) -> Matches:
    files: dict[object, list[str]] = defaultdict(list)
    for entry in entries:
        files[_source(entry)] += _file_names(entry, downloads)

    def attempt(matcher: Matcher) -> Matches:
        return {e: matcher.match(e.sender, files[_source(e)], e.item.path.split("/")[:-1]) for e in entries}

    matches = attempt(matcher)
    owners = {person for match in matches.values() if not match.doubt for person in match.people}
    if matcher.expected and not owners <= matcher.expected:  # The download is not just that roster's.
        matches = attempt(replace(matcher, expected=set()))
    _check_new(matches)
    _check_names(matches)
    return matches


def _source(entry: Entry) -> object:
    """The files that an LMS got at one time stay together."""
    return entry if entry.sender.kind == "label" else (entry.sender, entry.time)


def _file_names(entry: Entry, downloads: Downloads) -> list[str]:
    def within(item: Item, depth: int) -> list[str]:
        children = downloads.tree.children(item)[:50] if depth < 3 else []
        names = [child.stem for child in children if child.code or child.holds_files]
        return names + [name for child in children for name in within(child, depth + 1)]

    is_own = entry.sender.kind != "label" and (entry.item.code or entry.item.is_archive)
    return [entry.item.stem] * bool(is_own) + within(entry.item, 0)[:50]


def _folder(entry: Entry) -> str:
    return entry.item.path.rpartition("/")[0]


def _check_new(matches: Matches) -> None:
    """One new id must be one person's."""
    sharing = defaultdict(list)
    for entry, match in matches.items():
        for sender in match.new:
            sharing[sender.kind, sender.id].append((entry, sender))
    for (kind, id), users in sharing.items():
        names = sorted({sender.name for _, sender in users})[:20]
        is_disputed = any(differ(one, other) for one in names for other in names)
        for entry, sender in users:
            if kind == "number" and is_date(id) and len({each.sender.id for each, _ in users}) > 1:
                matches[entry] = Match(new=(Sender("label", entry.sender.id, sender.name),))
            elif kind in ("number", "brightspace") and is_disputed:
                matches[entry] = doubt("shared_id")
            elif kind == "label" and len({_folder(each) for each, _ in users}) > 1:
                matches[entry] = doubt("same_name")


def _check_names(matches: Matches) -> None:
    """A name proves nothing where two ids, or two folders, come with it."""
    places: dict[Person, set[object]] = defaultdict(set)
    for entry, match in matches.items():
        if not (match.by_name or match.doubt):
            for person in match.people:
                # Without a roster, nothing says that only one person has the name.
                places[person] |= set() if person.listed else {"an id"}
        elif not match.doubt:
            (person,) = match.people
            places[person].add((match.learnt.kind, match.learnt.id) if match.learnt else _folder(entry))
    for entry, match in matches.items():
        if match.by_name and any(len(places[person]) > 1 for person in match.people):
            matches[entry] = doubt("same_name", match.people)
