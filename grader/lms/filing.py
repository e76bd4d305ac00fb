"""Giving each delivery to its owners, or keeping it as unassigned."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Any

from grader.classroom.folder import ClassFolder
from grader.classroom.groups import listed_groups, moodle_teams
from grader.classroom.models import Person, Unassigned
from grader.classroom.people import folded, merge_people
from grader.lms.archives import Item
from grader.lms.assigning import hold
from grader.lms.deliveries import Delivery, deliveries
from grader.lms.downloads import Downloads
from grader.lms.layouts import Entry, Sender
from grader.lms.ledger import Ledger
from grader.lms.matching import Match, Matcher, doubt
from grader.lms.owners import match_all
from grader.reading.work import listed
from grader.texts import say

_LARGEST_UNSTATED_GROUP = 8
_ABOUT_THE_FILE_ALONE = ("namesakes", "same_name")
"""Doubts that the next file of the same name raises again."""


@dataclass
class Work:
    match: Match
    digest: str
    facts: dict[str, Any]


class Filing:
    def __init__(
        self, folder: ClassFolder, downloads: Downloads, group_size: int, section: str, expected: set[Person]
    ) -> None:
        self.folder, self.downloads, self.assignment = folder, downloads, downloads.assignment
        self.directory, self.section = downloads.labels.directory, section
        groups = list(listed_groups(self.assignment, group_size).values())
        teams = moodle_teams(self.assignment)
        self.matcher = Matcher(downloads.labels, group_size, section, groups, teams, expected)
        self.ledger = Ledger(self.assignment)
        self.work: list[Work] = []
        self.doubted: dict[tuple[str, ...], list[Unassigned]] = defaultdict(list)
        for file in Unassigned.objects.order_by("pk"):
            self.doubted[_key(file.facts)].append(file)

    def reconsider(self) -> None:
        """A later roster, or a larger `group_size`, may show whose earlier work is."""
        for person in list(self.ledger.partners):
            teams = self.matcher.teams.get(folded(person.name), [])
            if len(teams) == 1 and not person.listed and self.directory.aliases[person]["moodle"]:
                person.aliases.all().delete()  # They were a team all along.
                merge_people(person, min(teams[0], key=lambda member: member.student))
                for attempt in self.ledger.of([person]):
                    self.ledger.supersede(attempt, teams[0])
                del self.ledger.partners[person]
        matcher = replace(self.matcher, expected=set(), section="")
        for file in Unassigned.objects.filter(assignment=self.assignment, attempt=None):
            if file.doubt in ("nobody", "several", "unknown_number"):
                kind, id, name, longer_ids = file.facts["lms"]["sender"]
                stored = self.folder.files(self.assignment, file.digest)
                names = [path.stem for path in stored.rglob("*") if path.stem != id]
                match = matcher.match(Sender(kind, id, name, tuple(longer_ids)), names)
                if not match.doubt and (match.people or match.is_named_group):
                    self.work.append(Work(self._entered(match, {}), file.digest, file.facts))

    def sort(self, entries: list[Entry], path: Item) -> None:
        """Decide whose the entries of one PATH are, and store their files."""
        matches = match_all(entries, self.matcher, self.downloads)
        known = sum(bool(match.people and not match.doubt) for match in matches.values())
        together: dict[object, list[Entry]] = defaultdict(list)
        for entry, match in matches.items():
            senders = tuple(
                (sender.kind, sender.id, sender.name * (sender.kind == "moodle")) for sender in match.new
            )
            alone = entry if entry.sender.kind == "label" else entry.sender
            together[alone if match.doubt else (match.people, senders)].append(entry)
        batch = []
        for group in together.values():
            match = min((matches[entry] for entry in group), key=lambda match: match.by_name)
            for delivery in self._new_deliveries(group, match, path):
                batch.append(Work(match, delivery.digest, delivery.facts(str(path.source))))
                self._list_other_files(delivery)
        repeats = any(
            self.ledger.same(work.match.people, work.digest, work.facts)
            for work in batch
            if not work.facts["problem"]
        )
        entered: dict[tuple[Sender, ...], Match] = {}
        for work in batch:
            if not repeats and self._may_be_a_namesakes(work, mostly_strangers=2 * known < len(entries)):
                work.match = doubt("same_name", work.match.people)
            work.match = self._entered(self._remembered(work), entered)
        self._forget_renamed(path, batch)
        self.work += batch

    def record(self, corrected_times: list[Person]) -> None:
        self.ledger.read_times()
        sure = [work for work in self.work if not work.match.doubt]
        named = defaultdict(set)
        for work in sure:
            for person in work.match.people:
                named[person].add(work.match.people)
        groups = self._roster_groups(sure)
        last = {work.match.people: work for work in sure}
        for work in self.work:
            people = work.match.people
            if work.match.is_named_group and not people <= groups.get(min(people, key=id), people - people):
                is_known = all(self.ledger.partners.get(person, set()) >= people for person in people)
                if not (
                    is_known or (self.ledger.fits(people) and all(len(named[each]) == 1 for each in people))
                ):
                    work.match = doubt("other_group", people)
                work.facts["lms"]["named_group"] = True
            if work.match.doubt:
                self._hold(work)
                continue
            owners = people.union(*(groups.get(person, ()) for person in people))
            attempt = self.ledger.add(owners, work.digest, work.facts, is_last=last[people] is work)
            for file in self._waiting(work):
                file.attempt = attempt
                file.save() if file.doubt == "withdrawn" else file.delete()
        for group in set(groups.values()):
            standing = [each for each in self.ledger.of(group) if each.pk not in self.ledger.excluded]
            if standing and not all(self.ledger.partners.get(person, set()) >= group for person in group):
                self.ledger.supersede(standing[-1], group)
        self.ledger.apply_times(corrected_times)
        kinds = Counter(_key({"lms": each.lms})[0] for each in self.ledger.of(self.ledger.partners))
        written = {person: work.match.id for work in sure for person in work.match.people if work.match.id}
        self.directory.show_new_by(max(kinds, key=kinds.__getitem__, default=""), written)

    def _new_deliveries(self, entries: list[Entry], match: Match, path: Item) -> list[Delivery]:
        found = deliveries(entries, self.downloads, self.folder)
        # Of the attempts in one download, format 1 kept the last alone. Its totals stay as they were.
        last = self.ledger.same(match.people, found[-1].digest, found[-1].facts(str(path.source)))
        return found[-1:] if last and not last.lms and last.source == "download" else found

    def _list_other_files(self, delivery: Delivery) -> None:
        if delivery.others and not delivery.problem:
            files = listed(sorted(item.name for item in delivery.others))
            self.downloads.notices[min(item.path for item in delivery.others)] = say(
                "intake.left_out", files=files
            )

    def _may_be_a_namesakes(self, work: Work, mostly_strangers: bool) -> bool:
        """Other work under a bare name is a resubmission only where no second person could have that name."""
        earlier = self.ledger.of(work.match.people) or [
            w for w in self.work if w.match.people == work.match.people
        ]
        if work.match.doubt or not (work.match.by_name and earlier):
            return False
        (person,) = work.match.people
        place = work.facts["origin"], work.facts["lms"]["download"]
        if any((each.origin, each.lms.get("download")) == place for each in self.ledger.of([person])):
            return False
        label = work.facts["lms"]["sender"][1]
        if person in self.matcher.expected or (self.section and person.section):
            return False
        if person.listed or work.match.learnt:
            return mostly_strangers
        words = self.downloads.labels.read(label).words
        is_id = words.isascii() and len(words.split()) == 1
        return not is_id or (mostly_strangers and words.isalpha())

    def _remembered(self, work: Work) -> Match:
        """What staff have said of this file or, unless it may be a namesake's, of one with its name."""
        match, download = work.match, work.facts["lms"]["download"]
        for file in reversed(self.doubted[_key(work.facts)]):
            is_ours = file.assignment == self.assignment
            is_here = is_ours and file.path == work.facts["origin"]
            if is_here and file.digest == work.digest and file.doubt == "withdrawn" and not file.attempt:
                return doubt("withdrawn", file.likely_owners)
            if not file.attempt:
                continue
            owners = frozenset(person.merged_into or person for person in file.attempt.members.all())
            is_general = file.doubt not in _ABOUT_THE_FILE_ALONE and not self._is_generic(work)
            is_general &= is_ours or (len(owners) == 1 and _key(work.facts)[0] == "label")
            if (
                is_here
                and file.digest == work.digest
                and (match.doubt or is_general or not self.matcher.expected)
            ):
                return Match(owners)
            if match.doubt and (is_general or (is_here and file.facts["lms"].get("download") == download)):
                return Match(owners)
            if is_ours and is_general and not match.doubt and owners != match.people:
                return doubt("withdrawn", owners, match.people)
        having = [person for person in match.people if self.ledger.same([person], work.digest, work.facts)]
        if match.doubt and having:  # It was taken in before the doubt arose.
            attempts = [self.ledger.same([person], work.digest, work.facts) for person in having]
            if (
                len(set(attempts)) == 1
                and attempts[0]
                and (
                    len(match.people) == len(having)
                    or attempts[0].origin in (work.facts["origin"], work.facts["origin"].split("/")[0])
                )
            ):
                return Match(frozenset(having))
        return match

    def _is_generic(self, work: Work) -> bool:
        kind, id, *_ = _key(work.facts)
        return kind == "label" and self.downloads.labels.is_generic(id)

    def _entered(self, match: Match, entered: dict[tuple[Sender, ...], Match]) -> Match:
        """Enter the owners who are new, and the ids that the others turn out to have."""
        if match.doubt:
            return match
        people = set(match.people)
        for sender in match.new:
            key = (replace(sender, name=sender.name * (sender.kind == "moodle")),)
            if key not in entered:
                name = "" if sender.kind == "label" else sender.name
                entered[key] = Match(frozenset([self.directory.enter([sender.id], name=name)]))
                self._learn(min(entered[key].people), sender)
            people |= entered[key].people
        for person in people:
            if match.learnt:
                self._learn(person, match.learnt)
            if self.section and person.section != self.section and not (person.section and person.listed):
                person.section = self.section
                person.save(update_fields=["section"])
        return replace(match, people=frozenset(people), new=())

    def _learn(self, person: Person, sender: Sender) -> None:
        self.directory.learn(person, sender.kind, sender.id)
        if not self.directory.is_called(person, sender.name):
            self.directory.learn(person, "name", sender.name)
        for head in sender.longer_ids[:1]:
            self.directory.learn(person, "blackboard", head)

    def _roster_groups(self, sure: list[Work]) -> dict[Person, frozenset[Person]]:
        """A roster's groups may be for seminars. Without `group_size`, the work must look like a group's."""
        groups = self.matcher.groups
        digests = defaultdict(set)
        for work in sure:
            digests[work.match.people].add(work.digest)
        authors = set[Person]().union(*digests, self.ledger.partners)
        versions = {
            group: {
                frozenset(each.digest for each in self.ledger.attempts[person])
                | frozenset(digests[frozenset([person])])
                for person in group
            }
            - {frozenset()}
            for group in groups
            if group & authors
        }
        is_individual = 2 * sum(len(each) > 1 for each in versions.values()) >= len(versions) > 0
        is_individual |= any(len(group) > _LARGEST_UNSTATED_GROUP for group in versions)
        self.downloads.notices["settings.toml"] = {}
        if self.matcher.group_size == 1 and is_individual:
            self.downloads.notices["settings.toml"] = say("intake.not_grouped")
            return {}
        return {person: group for group in groups for person in group}

    def _waiting(self, work: Work) -> list[Unassigned]:
        same = [each for each in self.doubted[_key(work.facts)] if each.path == work.facts["origin"]]
        if work.facts["serial"]:  # It may have come before, under anonymous grading.
            same += Unassigned.objects.filter(doubt="anonymous", facts__serial=work.facts["serial"])
        files = [each for each in same if (each.assignment, each.digest) == (self.assignment, work.digest)]
        return [file for file in dict.fromkeys(f for f in files if f.pk) if not file.attempt_id]

    def _hold(self, work: Work) -> None:
        if not self._waiting(work):
            file = hold(self.assignment, work.digest, work.facts, work.match.doubt, work.match.people)
            self.doubted[_key(work.facts)].append(file)

    def _forget_renamed(self, path: Item, batch: list[Work]) -> None:
        """A waiting file that is back under another name, in the same folder, waits no longer."""

        def content(digest: str) -> list[bytes]:
            files = self.folder.files(self.assignment, digest).rglob("*")
            return sorted(file.read_bytes() for file in files if file.is_file())

        here = {work.facts["origin"] for work in batch}
        waiting = Unassigned.objects.filter(assignment=self.assignment, attempt=None)
        for file in waiting.filter(facts__lms__download=str(path.source)):
            new = (work for work in batch if not self.ledger.same(work.match.people, work.digest, work.facts))
            if file.path not in here and any(content(work.digest) == content(file.digest) for work in new):
                file.delete()


def _key(facts: dict[str, Any]) -> tuple[str, ...]:
    """The kind of id, the id and the name that a file came under."""
    return tuple(facts["lms"].get("sender", ["", "", ""])[:3])
