"""Telling whether two mentions are of the same person."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from grader.classroom.people import name_words

INTERNAL = ("canvas", "moodle", "brightspace")
"""Kinds of id that mean something only inside their LMS."""

_CHINESE = re.compile("[\u3400-\u9fff]+")


@dataclass
class Person:
    """A row of a roster or a gradebook."""

    name: str
    ids: dict[str, str]
    """By kind: `canvas`, `moodle`, `number`, `username`, `id` or `email`."""


@dataclass
class Author:
    """Who a download says that some files are from."""

    kind: str
    """One of INTERNAL, `username`, `number`, or `label` for a name with neither in it."""
    id: str
    name: str = ""
    longer_ids: list[str] = field(default_factory=list)
    """What the id may be instead, the longest first, where the file's name does not show its start."""


class Roster:
    """People, looked up by id and by name. A lookup gives every place that fits, and never chooses."""

    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.people = list(people)
        self._kinds = {kind for person in self.people for kind in person.ids}
        self._by_id: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for place, person in enumerate(self.people):
            for kind, id in person.ids.items():
                self._by_id[_loosely(id)].append((place, kind, id))
            for spelling in _spellings(person.name):
                self._by_name[spelling].add(place)

    def with_id(self, id: str, kind: str = "") -> set[int]:
        """Case and leading zeros, which spreadsheets drop, count only where they tell people apart."""
        found = [row for row in self._by_id.get(_loosely(id), []) if kind in ("", row[1])]
        found = [row for row in found if row[2] == id] or found
        return {place for place, _, _ in [row for row in found if row[1] not in INTERNAL] or found}

    def with_name(self, name: str) -> set[int]:
        return {place for spelling in _spellings(name) for place in self._by_name.get(spelling, ())}

    def find(self, author: Author) -> set[int]:
        return self.find_by_id(author) or self.find_by_name(author)

    def find_by_id(self, author: Author) -> set[int]:
        if author.kind in INTERNAL:
            if author.kind in self._kinds:
                return self.with_id(author.id, author.kind)
            # Such an id may equal somebody else's student number by chance.
            return self.with_id(author.id) & self.with_name(author.name) or {
                place for place in self.with_id(author.id) if not (author.name and self.people[place].name)
            }
        for id in [*author.longer_ids, author.id]:
            if found := self.with_id(id, author.kind) or self.with_id(id):
                return found
        if author.kind != "label":
            return set()
        # A short number in a file's name is more likely the homework's than a person's.
        words = re.findall(r"[A-Za-z0-9]+", author.id) + re.findall(r"[^\s_+]+", author.id)
        return {
            place for word in words if len(word) > 3 or not word.isdigit() for place in self.with_id(word)
        }

    def named_instead(self, author: Author, rows: set[int]) -> set[int]:
        """The other people whose name stands beside the number of `rows`, which is then mistyped."""
        named = self.with_name(author.name) if author.kind == "number" and rows else set()
        return set() if named & rows else named

    def find_by_name(self, author: Author) -> set[int]:
        """Only for an author whose id the roster could not have held: a namesake is somebody else."""
        if author.kind == "label":
            words = [author.id, author.name, *_CHINESE.findall(author.id)]
            return {place for word in words for place in self.with_name(word)}
        if author.kind in INTERNAL:
            comparable = author.kind in self._kinds
        else:
            comparable = bool(self._kinds - {*INTERNAL, "email"})
        return set() if comparable else self.with_name(author.name)


def _spellings(name: str) -> set[str]:
    """With the family name first or last, as one word, which is how Canvas writes it."""
    words = name_words(name)[:8]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _loosely(id: str) -> str:
    return id.lstrip("0") if id.isdigit() else id.casefold()
