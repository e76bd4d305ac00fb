"""Whose file it is.

Evidence has ranks: the LMS's id, then a student number, then a name that only one person has. The strongest
decides, unless other evidence points to a different person. Whatever is in doubt goes to nobody.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from grader.classroom.models import Person
from grader.classroom.people import differ, folded
from grader.lms.archives import Item
from grader.lms.directory import PUBLIC, is_elsewhere
from grader.lms.labels import Labels, Reading, is_date
from grader.lms.layouts import Entry, Sender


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

    @property
    def owner(self) -> Person | None:
        return next(iter(self.people)) if len(self.people) == 1 and not self.doubt else None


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

    def match_all(self, entries: list[Entry]) -> dict[Entry, Match]:
        """The owners of one batch's entries, each of which may cast doubt on another."""
        files: dict[object, list[str]] = defaultdict(list)
        # The files that an LMS got at one time stay together.
        source = {e: e if e.sender.kind == "label" else (e.sender, e.time) for e in entries}
        for entry in entries:
            is_own = entry.sender.kind != "label" and (entry.item.code or entry.item.is_archive)
            files[source[entry]] += [entry.item.stem] * bool(is_own) + _names_within(entry.item)[:50]
        matches = {e: self.match(e.sender, files[source[e]], _folders(e)) for e in entries}
        if self.expected and any(not (m.doubt or m.people <= self.expected) for m in matches.values()):
            return replace(self, expected=set()).match_all(entries)  # The download is not just that roster's.
        _check_new(matches)
        _check_names(matches)
        return matches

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
        found = (self.directory.holders(sender.kind, id) for id in [*sender.longer_ids, sender.id])
        holders = next(filter(None, found), set())
        named = self.directory.with_name(sender.name)
        if sender.kind == "brightspace" and not named:  # The username may come first.
            username = sender.name.partition(" ")[0]
            named = self.directory.with_id(username, PUBLIC) or set().union(
                *self.labels.read(sender.name).names
            )
        if sender.kind == "moodle":  # Another course has a participant 7 too.
            holders = {each for each in holders if self.directory.may_be_called(each, sender.name)}
            holders = self._narrowed(holders, folders)
        if len(holders) > 1:
            return doubt("namesakes", holders)
        if holders and named and not holders & named:
            return doubt("conflict", holders, named)
        if holders:
            return Match(frozenset(holders))
        if sender.kind == "anonymous":
            return doubt("anonymous")
        named = {each for each in named if not self.directory.has_other(each, sender.kind, sender.id)}
        match = self._by_name(named, folders)
        return replace(match, learnt=sender) if match else Match(new=(sender,))

    def _by_name(self, named: set[Person], folders: Collection[str]) -> Match | None:
        named = self._narrowed({each for each in named if not is_elsewhere(each, self.section)}, folders)
        if len(named) > 1:
            return doubt("namesakes", named)
        return Match(frozenset(named), by_name=True) if named else None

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
            return self._several(set(), numbers, reading.people)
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
            return self._several(owners, strangers)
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

    def _several(
        self, people: set[Person], numbers: Collection[str] = (), likely: Collection[Person] = ()
    ) -> Match:
        """A group, if it may be one. Only without a roster may it have `numbers` that nobody has yet."""
        if numbers and (self.has_roster or len(set(map(len, numbers))) > 1):
            return doubt("several", people, likely)
        is_listed = not numbers and any(people <= group for group in self.groups)
        if len(people) + len(numbers) > self.group_size and not is_listed:
            return doubt("several", people, likely)
        return Match(frozenset(people), tuple(Sender("number", n) for n in numbers), is_named_group=True)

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


def _names_within(item: Item, depth: int = 3) -> list[str]:
    children = item.children[:50] if depth else []
    names = [child.stem for child in children if child.code or child.holds_files]
    return names + [name for child in children for name in _names_within(child, depth - 1)]


def _folders(entry: Entry) -> tuple[str, ...]:
    return tuple(entry.item.path.split("/")[:-1])


def _check_new(matches: dict[Entry, Match]) -> None:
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
            elif kind == "label" and len({_folders(each) for each, _ in users}) > 1:
                matches[entry] = doubt("same_name")


def _check_names(matches: dict[Entry, Match]) -> None:
    """A name proves nothing where two ids, or two folders, come with it."""
    places: dict[Person, set[object]] = defaultdict(set)
    for entry, match in matches.items():
        for person in () if match.doubt else match.people:
            if match.by_name:
                places[person].add((match.learnt.kind, match.learnt.id) if match.learnt else _folders(entry))
            elif not person.listed:  # Without a roster, nothing says that only one person has the name.
                places[person].add("an id")
    for entry, match in matches.items():
        if match.by_name and any(len(places[person]) > 1 for person in match.people):
            matches[entry] = doubt("same_name", match.people)
