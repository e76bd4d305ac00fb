"""The class's people by id and by name. A lookup gives everyone who fits, and never chooses."""

from collections import defaultdict
from collections.abc import Collection

from grader.classroom.deadlines import comparable
from grader.classroom.models import Alias, Person
from grader.classroom.people import add_person, folded, folder_name, name_words, taken_ids

INTERNAL = ("canvas", "moodle", "brightspace", "anonymous")
"""Kinds of id that mean something only inside their LMS, and may equal another's student number."""
PUBLIC = ("number", "username", "id", "email")
_FOR_ONE_ASSIGNMENT = ("moodle", "anonymous")


def is_elsewhere(person: Person, section: str) -> bool:
    return bool(section and person.section) and folded(section) != folded(person.section)


class Directory:
    def __init__(self, assignment: str) -> None:
        self.assignment = assignment
        everyone = {person.pk: person for person in Person.objects.filter(is_staff=False)}
        self.by_key = {key: everyone[person.merged_into_id or key] for key, person in everyone.items()}
        self.aliases: dict[Person, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._by_id: dict[str, list[tuple[Person, str, str]]] = defaultdict(list)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._taken = taken_ids()
        self._entered: set[Person] = set()
        with_alias = set(Alias.objects.values_list("person", flat=True))
        for key, person in everyone.items():
            self._index(self.by_key[key], "student", person.student)
            self._index(self.by_key[key], "name", person.name)
            if key not in with_alias:  # From submitted/, or entered by hand.
                self._index(self.by_key[key], "id", person.student)
        aliases = Alias.objects.filter(assignment__in=["", assignment], person__is_staff=False)
        for key, kind, value in aliases.values_list("person", "kind", "value"):
            self._index(self.by_key[key], kind, value)

    @property
    def people(self) -> set[Person]:
        return set(self.by_key.values())

    def with_id(self, id: str, kinds: Collection[str]) -> set[Person]:
        """Case and leading zeros, which spreadsheets drop, count only where they tell people apart."""
        found = [each for each in self._by_id.get(comparable(id), []) if each[1] in kinds]
        return {person for person, _, _ in [each for each in found if each[2] == id] or found}

    def holders(self, kind: str, id: str) -> set[Person]:
        """Outside an LMS, what one list calls a username another calls an id."""
        alike = [] if kind in INTERNAL else [*PUBLIC, "label", "blackboard"]
        return self.with_id(id, [kind]) or self.with_id(id, alike)

    def with_any_id(self, id: str) -> set[Person]:
        """For an id that staff typed: the one that our tables show, else a roster's, else an LMS's."""
        return self.with_id(id, ["student"]) or self.with_id(id, PUBLIC) or self.with_id(id, INTERNAL)

    def with_name(self, name: str) -> set[Person]:
        return self.spelled("".join(name_words(name)))

    def spelled(self, letters: str) -> set[Person]:
        return set(self._by_name.get(letters, ()))

    def is_called(self, person: Person, name: str) -> bool:
        """Also where one spelling has a middle name, a title or a username that the other lacks."""
        words = set(name_words(name))
        known = [set(name_words(each)) for each in self.aliases[person]["name"]]
        is_within = any(min(len(words), len(each)) > 1 and (words <= each or each <= words) for each in known)
        return is_within or person in self.with_name(name)

    def may_be_called(self, person: Person, name: str) -> bool:
        return not (name and self.aliases[person]["name"]) or self.is_called(person, name)

    def has_other(self, person: Person, kind: str, id: str) -> bool:
        """Whether they have an id of this kind, and it is not this one."""
        theirs = self.aliases[person][kind]
        return bool(theirs) and comparable(id) not in map(comparable, theirs)

    def enter(self, ids: list[str], **fields: object) -> Person:
        """Under the first of the ids that nobody has yet."""
        id = next((id for id in ids if folded(id) not in self._taken), ids[0])
        person = add_person(id, self._taken, **fields)
        self.by_key[person.pk] = person
        self._entered.add(person)
        self._index(person, "name", person.name)
        self._index(person, "student", person.student)
        return person

    def show_new_by(self, kind: str, written: dict[Person, str], but: set[Person]) -> None:
        """Whoever is new in this run is shown by the id on their file, else by their id of that kind."""
        for person in sorted(self._entered - but, key=lambda person: person.pk):
            id = min(self.aliases[person][kind] if kind != "label" else (), default=person.student)
            if person in written:  # As the roster spells it, unless that has lost its leading zeros.
                spellings = [
                    each for who, _, each in self._by_id[comparable(written[person])] if who == person
                ]
                id = max([*spellings, written[person]], key=len)
            if folder_name(id, self._taken) == id:
                self.rename(person, id)

    def rename(self, person: Person, id: str) -> None:
        self._taken.discard(folded(person.student))
        person.student = folder_name(id, self._taken)
        self._taken.add(folded(person.student))
        person.save(update_fields=["student"])

    def correct_name(self, person: Person, name: str) -> None:
        """The old one no longer finds them. The caller saves the person."""
        for spelling in _spellings(person.name):
            self._by_name[spelling].discard(person)
        self.aliases[person]["name"].discard(person.name)
        for each in [name, *self.aliases[person]["name"]]:
            self._index(person, "name", each)

    def learn(self, person: Person, kind: str, value: str) -> None:
        if value and value not in self.aliases[person][kind]:
            scope = self.assignment if kind in _FOR_ONE_ASSIGNMENT else ""
            if scope or kind not in _FOR_ONE_ASSIGNMENT:
                Alias.objects.create(person=person, kind=kind, value=value, assignment=scope)
            self._index(person, kind, value)

    def _index(self, person: Person, kind: str, value: str) -> None:
        if not value:
            return
        self.aliases[person][kind].add(value)
        if kind == "name":
            for spelling in _spellings(value):
                self._by_name[spelling].add(person)
        else:
            self._by_id[comparable(value)].append((person, kind, value))


def _spellings(name: str) -> list[str]:
    """With the family name first or last, as one word, which is how Canvas writes it."""
    words = name_words(name)[:8]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]
