"""Whose file it is.

Evidence has ranks: the LMS's id, then a student number, then a name that only one person has. The strongest
decides, unless other evidence points to a different person. Whatever is in doubt goes to nobody.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from grader.classroom.models import Person
from grader.classroom.people import differ, folded
from grader.lms.directory import INTERNAL, PUBLIC
from grader.lms.labels import Labels, Reading, is_date
from grader.lms.layouts import Sender


@dataclass(frozen=True)
class Match:
    people: frozenset[Person] = frozenset()
    """The owners or, with a doubt, the likely ones."""
    new: tuple[Sender, ...] = ()
    """Owners whom the class does not have yet."""
    doubt: str = ""
    """A key of texts/intake.toml."""
    by_name: bool = False
    is_named_group: bool = False
    learnt: Sender | None = None
    """An id that the one owner turns out to have."""
    id: str = ""
    """The one owner's id, as the file's name spells it."""


def doubt(reason: str, *likely: Collection[Person]) -> Match:
    return Match(frozenset().union(*likely), doubt=reason)


@dataclass
class Matcher:
    labels: Labels
    group_size: int = 1
    section: str = ""
    groups: Collection[frozenset[Person]] = ()
    teams: dict[str, list[frozenset[Person]]] = field(default_factory=dict)
    """Moodle's, by folded name. Two sections may each have a "Team 1"."""
    expected: set[Person] = field(default_factory=set)
    """The people of the roster that came with this download."""

    def __post_init__(self) -> None:
        self.directory = self.labels.directory
        self.has_roster = any(person.listed for person in self.directory.people)

    def match(self, sender: Sender, files: list[str], folders: Collection[str] = ()) -> Match:
        """`files` are the names of the student's own files, and `folders` of those that they lie in."""
        if sender.kind == "label":
            match = self._by_hand(sender.id, files, folders)
        elif sender.kind == "moodle" and (teams := self.teams.get(folded(sender.name))):
            teams = [team for team in teams if team <= self.expected] or teams
            return Match(teams[0]) if len(teams) == 1 else doubt("namesakes", *teams)
        else:
            match = self._by_lms(sender, folders)
        return match if match.doubt else self._beside_files(match, files)

    def _by_lms(self, sender: Sender, folders: Collection[str]) -> Match:
        holders = self._holders(sender)
        named = self.directory.with_name(sender.name)
        if sender.kind == "brightspace" and not named:  # The username may come first.
            username = sender.name.partition(" ")[0]
            named = self.directory.with_id(username, PUBLIC) or set().union(
                *self.labels.read(sender.name).names
            )
        if sender.kind == "moodle":  # Another course has a participant 7 too.
            holders = self._narrowed(
                {each for each in holders if self._may_be_called(each, sender.name)}, folders
            )
        if len(holders) > 1:
            return doubt("namesakes", holders)
        if holders:
            return (
                doubt("conflict", holders, named)
                if named and not holders & named
                else Match(frozenset(holders))
            )
        if sender.kind == "anonymous":
            return doubt("anonymous")
        named = {each for each in named if not self.directory.has_other(each, sender.kind, sender.id)}
        match = self._by_name(named, folders)
        return replace(match, learnt=sender) if match else Match(new=(sender,))

    def _holders(self, sender: Sender) -> set[Person]:
        if sender.kind in INTERNAL:
            return self.directory.with_id(sender.id, [sender.kind])
        for id in [*sender.longer_ids, sender.id]:
            for kinds in (["username"], [*PUBLIC, "label", "blackboard"]):
                if holders := self.directory.with_id(id, kinds):
                    return holders
        return set()

    def _may_be_called(self, person: Person, name: str) -> bool:
        return not (name and self.directory.aliases[person]["name"]) or self.directory.is_called(person, name)

    def _by_name(self, named: set[Person], folders: Collection[str]) -> Match | None:
        named = self._narrowed({each for each in named if not self._is_elsewhere(each)}, folders)
        if len(named) > 1:
            return doubt("namesakes", named)
        return Match(frozenset(named), by_name=True) if named else None

    def _is_elsewhere(self, person: Person) -> bool:
        return bool(self.section and person.section) and folded(self.section) != folded(person.section)

    def _narrowed(self, people: set[Person], folders: Collection[str]) -> set[Person]:
        """Of namesakes, those of the section whose folder or roster this is."""
        names = set(map(folded, [*folders, self.section]))
        people = {each for each in people if each.section and folded(each.section) in names} or people
        return people & self.expected or people

    def _by_hand(self, label: str, files: list[str], folders: Collection[str]) -> Match:
        reading = self.labels.read(label)
        named_files = [file for file in files if self.labels.read(file).identity]
        if named_files and not reading.identity and (self.has_roster or not reading.words):
            # A folder that names nobody belongs to the one whom its files name.
            label, reading = named_files[0], self.labels.read(named_files[0])
        reading.ids = {id: self._narrowed(owners, folders) for id, owners in reading.ids.items()}
        if any(len(owners) > 1 for owners in reading.ids.values()):
            return doubt("conflict", reading.people)
        if reading.ids:
            return self._by_ids(reading)
        numbers = [number for number in reading.numbers if not is_date(number)]
        if not (numbers or self.has_roster or reading.names):
            numbers = reading.numbers[:1]
        if len(reading.names) > 1 and len(set(map(frozenset, reading.names))) > 1:
            if numbers or any(len(people) > 1 for people in reading.names):
                return doubt("conflict", reading.people)
            return self._several(reading.people)
        if len(numbers) > 1:
            if self.has_roster or len(numbers) > self.group_size or len(set(map(len, numbers))) > 1:
                return doubt("several", reading.people)
            return Match(new=tuple(Sender("number", number) for number in numbers), is_named_group=True)
        if numbers:
            return self._by_unknown_number(Sender("number", numbers[0], reading.words), reading, folders)
        named = reading.people or self.directory.with_name(reading.words)
        if not any(person.listed for person in named):
            named = self.directory.with_id(label, ["label"]) or named
        if match := self._by_name(named, folders):
            return match
        if self.has_roster:
            return doubt("nobody", named, reading.partial)
        return Match(new=(Sender("label", label, reading.words),))

    def _by_ids(self, reading: Reading) -> Match:
        owners = set[Person]().union(*reading.ids.values())
        confirmed = owners & reading.partial.union(*reading.names)
        if str(date.today().year) in reading.ids:  # That tells no namesakes apart.
            confirmed -= set[Person]().union(*(people for people in reading.names if len(people) > 1))
        others = [people for people in reading.names if not people & owners]
        # A date, a year or a short number may be somebody's id by chance.
        weak = [id for id, (owner,) in reading.ids.items() if _is_weak(id) and owner not in confirmed]
        strangers = [n for n in reading.numbers if len(n) in map(len, reading.ids) and not is_date(n)]
        if others and (confirmed != owners or any(len(people) > 1 for people in others)):
            return doubt("conflict", reading.people)
        if reading.partial - owners and not confirmed:
            return doubt("conflict", reading.people, reading.partial)
        if weak and (len(owners) > 1 or not self._stands_alone(weak[0], reading)):
            return doubt("conflict", reading.people)
        if strangers:
            if self.has_roster or len(owners) + len(strangers) > self.group_size:
                return doubt("several", owners)
            return Match(
                frozenset(owners), tuple(Sender("number", n) for n in strangers), is_named_group=True
            )
        if others or len(owners) > 1:
            return self._several(owners.union(*others))
        (owner,) = owners
        if not (owner.listed or confirmed) and differ(owner.name, reading.words):
            return doubt("conflict", owners)
        return Match(frozenset(owners), id=max(reading.ids, key=len))

    def _stands_alone(self, id: str, reading: Reading) -> bool:
        if reading.is_bare_id or len(id) == 4:
            return reading.is_bare_id
        (owner,) = reading.ids[id]
        return owner.listed and not reading.words and all(map(is_date, reading.numbers))

    def _by_unknown_number(self, sender: Sender, reading: Reading, folders: Collection[str]) -> Match:
        """Beside the name of someone who has another number, it is mistyped, or a namesake's."""
        numbered = {person for person in reading.people if self._has_number(person)}
        if any(person.listed for person in numbered):
            return doubt("unknown_number", reading.people)
        match = self._by_name(reading.people - numbered, folders)
        return replace(match, learnt=sender) if match else Match(new=(sender,))

    def _has_number(self, person: Person) -> bool:
        aliases = self.directory.aliases[person]
        return bool(aliases["number"] or any(id[-4:].isdigit() for id in aliases["id"]))

    def _several(self, people: set[Person]) -> Match:
        if len(people) <= self.group_size or any(people <= group for group in self.groups):
            return Match(frozenset(people), is_named_group=True)
        return doubt("several", people)

    def _beside_files(self, match: Match, files: list[str]) -> Match:
        """The names of the files inside may name a partner, or show that the work is somebody else's."""
        named, others = set[Person](), set[Person]()
        ours = {sender.id for sender in match.new if sender.kind == "number"}
        for reading in map(self.labels.read, files):
            sure = [people for id, people in reading.ids.items() if not (_is_weak(id) or id.isalpha())]
            sure += [people for people in reading.names if any(_is_full_name(each.name) for each in people)]
            named |= set[Person]().union(*sure)
            numbers = {number for number in reading.numbers if not is_date(number)}
            if numbers and ours and not numbers & ours:
                return doubt("conflict", match.people)
            for people in sure:
                # Of someone who is new, the name may be a namesake's.
                if not people & match.people and not (match.new and people in reading.names):
                    others |= people
        if not others or any(others | match.people <= group for group in self.groups):
            return match
        if match.new or not match.people <= named:
            return doubt("conflict", match.people, others)
        return self._several(others | match.people)


def _is_weak(id: str) -> bool:
    return is_date(id) or (id.isdigit() and len(id) < 4)


def _is_full_name(name: str) -> bool:
    return " " in name or not name.isascii()
