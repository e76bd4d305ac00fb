"""Giving each delivery to its owners and their group, or keeping it as unassigned."""

from collections import Counter, defaultdict
from dataclasses import replace

from grader.classroom.deadlines import Policy
from grader.classroom.folder import ClassFolder
from grader.classroom.groups import listed_groups, moodle_teams
from grader.classroom.models import Person
from grader.classroom.people import folded, merge_people
from grader.classroom.unassigned import waiting_files
from grader.lms.deliveries import deliveries
from grader.lms.downloads import Downloads
from grader.lms.earlier import Earlier, Work
from grader.lms.layouts import Entry, Sender
from grader.lms.ledger import Ledger
from grader.lms.matching import Match, Matcher, doubt
from grader.lms.owners import match_all
from grader.texts import say

_LARGEST_UNSTATED_GROUP = 8


class Filing:
    def __init__(
        self, folder: ClassFolder, downloads: Downloads, policy: Policy, section: str, expected: set[Person]
    ) -> None:
        self.folder, self.downloads, self.assignment = folder, downloads, downloads.assignment
        self.directory, self.section = downloads.labels.directory, section
        groups = [] if policy.is_individual else [*listed_groups(self.assignment, policy.group_size).values()]
        teams = moodle_teams(self.assignment)
        self.matcher = Matcher(downloads.labels, policy.group_size, section, groups, teams, expected)
        self.ledger = Ledger(self.assignment)
        self.earlier = Earlier(self.matcher, self.ledger)
        self.work: list[Work] = []

    def reconsider(self) -> None:
        """A later roster, or a larger `group_size`, may show whose earlier work is."""
        for person in list(self.ledger.partners):
            teams = self.matcher.teams.get(folded(person.name), [])
            if len(teams) == 1 and not person.listed and self.directory.aliases[person]["moodle"]:
                self._dissolve(person, teams[0])
        matcher = replace(self.matcher, expected=set(), section="")
        for file in waiting_files(self.assignment):
            if file.doubt in ("nobody", "several", "unknown_number"):
                sender, stored = Sender.of(file.facts["lms"]), self.folder.files(self.assignment, file.digest)
                match = matcher.match(
                    sender, [path.stem for path in stored.rglob("*") if path.stem != sender.id]
                )
                if not match.doubt and (match.people or match.is_named_group):
                    self.work.append(Work(self._entered(match, {}), file.digest, file.facts))

    def _dissolve(self, team: Person, members: frozenset[Person]) -> None:
        """Without the worksheet, a team's folder was taken for a person's. The merge keeps its marks."""
        team.aliases.all().delete()
        self.directory.rename(team, f"{team.name} {team.pk}")
        merge_people(team, min(members, key=lambda member: member.student))
        for attempt in self.ledger.of([team]):
            self.ledger.supersede(attempt, members)
        del self.ledger.partners[team]

    def sort(self, entries: dict[Entry, str]) -> None:
        """Decide whose the entries of one batch are, and store their files. Each comes with its PATH."""
        matches = match_all(list(entries), self.matcher, self.downloads)
        groups = _by_owner(matches)
        batch = [work for group in groups for work in self._stored(group, matches, entries[group[0]])]
        strangers = sum(bool(match.new) or match.doubt == "nobody" for match in matches.values())
        # A download that repeats earlier work is of the same people.
        repeats = any(
            self.ledger.same(w.match.people, w.digest, w.facts) for w in batch if not w.facts["problem"]
        )
        authors = set(self.ledger.partners).union(*(w.match.people for w in self.work if not w.match.doubt))
        entered: dict[Sender, Person] = {}
        for work in batch:
            is_second = work.match.by_name and work.match.people <= authors and not repeats
            if is_second and self.earlier.may_be_a_namesakes(work, 2 * strangers > len(entries)):
                work.match = doubt("same_name", work.match.people)
            work.match = self._entered(self.earlier.remembered(work), entered)
        if len(downloads := set(entries.values())) == 1:
            self.earlier.forget_renamed(self.folder, downloads.pop(), batch)
        self.work += batch

    def _stored(self, entries: list[Entry], matches: dict[Entry, Match], download: str) -> list[Work]:
        match = min((matches[entry] for entry in entries), key=lambda match: match.by_name)
        found = deliveries(entries, self.downloads, self.folder)
        batch = [Work(match, delivery.digest, delivery.facts(download)) for delivery in found]
        # Of the attempts in one download, format 1 kept the last alone. Its totals stay as they were.
        last = self.ledger.same(match.people, batch[-1].digest, batch[-1].facts)
        return batch[-1:] if last and not last.lms and last.source == "download" else batch

    def _entered(self, match: Match, entered: dict[Sender, Person]) -> Match:
        """Enter the owners who are new, and the ids that the others turn out to have."""
        if match.doubt:
            return match
        for sender in match.new:
            if sender.key not in entered:
                name = "" if sender.kind == "label" else sender.name
                entered[sender.key] = self.directory.enter([sender.id], name=name)
                self._learn(entered[sender.key], sender)
        people = match.people | {entered[sender.key] for sender in match.new}
        for person in people:
            if match.learnt:
                self._learn(person, match.learnt)
            if self.section and person.section != self.section and not (person.section and person.listed):
                person.section = self.section
                person.save(update_fields=["section"])
        return replace(match, people=people, new=())

    def _learn(self, person: Person, sender: Sender) -> None:
        self.directory.learn(person, sender.kind, sender.id)
        if not self.directory.is_called(person, sender.name):
            self.directory.learn(person, "name", sender.name)
        for head in sender.longer_ids[:1]:
            self.directory.learn(person, "blackboard", head)

    def record(self, corrected_times: list[Person]) -> None:
        """Add all that has been sorted to the record."""
        self.ledger.read_times()
        groups = self._roster_groups()
        self._check_named_groups(groups)
        last = {work.match.people: work for work in self.work if not work.match.doubt}
        for work in self.work:
            if work.match.doubt:
                self.earlier.hold(work)
                continue
            owners = work.match.people.union(*(groups.get(person, ()) for person in work.match.people))
            self.ledger.add(owners, work.digest, work.facts, is_last=last[work.match.people] is work)
            self.earlier.settle(work)
        for group in dict.fromkeys(groups.values()):
            standing = [each for each in self.ledger.of(group) if each.pk not in self.ledger.excluded]
            if standing and not self.ledger.are_partners(group):
                self.ledger.supersede(standing[-1], group)
        self.ledger.apply_times(corrected_times)
        kinds = Counter(Sender.of(each.lms).kind for each in self.ledger.of(self.ledger.partners))
        written = {
            person: work.match.id for work in self.work if work.match.id for person in work.match.people
        }
        self.directory.show_new_by(max(kinds, key=kinds.__getitem__, default=""), written)

    def _roster_groups(self) -> dict[Person, frozenset[Person]]:
        """A roster's groups may be for seminars. Without `group_size`, the work must look like a group's."""
        authors = set(self.ledger.partners)
        authors |= {min(w.match.people, key=str) for w in self.work if not w.match.doubt}
        begun = [group for group in self.matcher.groups if group & authors]
        apart = [group for group in begun if len(group & authors) > 1 and not self.ledger.are_partners(group)]
        is_individual = self.matcher.group_size == 1 and (
            2 * len(apart) >= len(begun) > 0 or any(len(group) > _LARGEST_UNSTATED_GROUP for group in begun)
        )
        self.downloads.notices["settings.toml"] = say("intake.not_grouped") if is_individual else {}
        return {} if is_individual else {person: group for group in self.matcher.groups for person in group}

    def _check_named_groups(self, groups: dict[Person, frozenset[Person]]) -> None:
        """A person is in one group, and nobody gains another's work by naming them."""
        company = defaultdict(set)
        for work in self.work:
            for person in () if work.match.doubt else work.match.people:
                company[person].add(work.match.people)
        for work in self.work:
            people = work.match.people
            if not work.match.is_named_group or any(people <= groups.get(each, set()) for each in people):
                continue
            work.facts["lms"]["named_group"] = True
            are_free = all(each not in self.ledger.partners and len(company[each]) == 1 for each in people)
            if not (self.ledger.are_partners(people) or (are_free and people.isdisjoint(groups))):
                work.match = doubt("other_group", people)


def _by_owner(matches: dict[Entry, Match]) -> list[list[Entry]]:
    """Of files in doubt, only those that an LMS got from one sender stay together."""
    together: dict[object, list[Entry]] = defaultdict(list)
    for entry, match in matches.items():
        if not match.doubt:
            together[match.people, tuple(sender.key for sender in match.new)].append(entry)
        else:
            together[entry if entry.sender.kind == "label" else entry.sender].append(entry)
    return list(together.values())
