"""From downloads, a roster and a sheet of times to the class's record, all or nothing.

`downloads` finds each student's entries, `matching` says whose they are, and `storing` makes attempts of
them. The `ledger` records those, or they wait for staff in `assigning`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from django.db import transaction

from grader.classroom.folder import ClassFolder
from grader.classroom.groups import listed_groups, moodle_teams
from grader.classroom.models import Attempt, Notice, Person
from grader.classroom.settings import course_zone, policy_of
from grader.classroom.unassigned import waiting_files
from grader.course.model import Assignment
from grader.lms import grouping
from grader.lms.archives import close_archives
from grader.lms.assigning import Doubts, attempt_of, withdraw_misnamed
from grader.lms.directory import Directory
from grader.lms.downloads import Downloads
from grader.lms.enrolment import enrol, note_times
from grader.lms.labels import Labels
from grader.lms.layouts import Entry, Sender
from grader.lms.ledger import Ledger, is_from_format_1, place_of
from grader.lms.matching import Match, Matcher, doubt
from grader.lms.roster import read_tables
from grader.lms.storing import stored_attempts
from grader.lms.times import timed_rows
from grader.lms.worksheet import require_moodles_order
from grader.reading.folders import as_text
from grader.texts import say


def take_in(
    folder: ClassFolder,
    assignment: Assignment,
    paths: Sequence[Path] = (),
    roster: Path | None = None,
    times: Path | None = None,
    section: str = "",
    real_folder: Path | None = None,
) -> None:
    """Add the PATHs, in order. `real_folder` is the class folder of which `folder` is a dry run's copy."""
    name, zone, policy = assignment.name, course_zone(folder, assignment.name), policy_of(folder, assignment)
    tables = read_tables(roster) if roster else []
    timed = timed_rows(read_tables(times), zone, is_roster=False) if times else []
    support = {path for path in assignment.handout_files() if not path.endswith(".ipynb")}
    with transaction.atomic(), ExitStack() as stack:
        stack.callback(close_archives)
        directory = Directory(name)
        expected, misnamed = enrol(timed_rows(tables, zone, is_roster=True), directory, section)
        withdraw_misnamed(misnamed)

        labels = Labels(directory, [name, *assignment.title.values()])
        downloads = Downloads(name, support, labels, zone)
        batches = downloads.batches(paths, (real_folder or folder.root).resolve())
        folders = {each.sender.name for batch in batches for each in batch if each.sender.kind == "moodle"}
        for table in tables:
            require_moodles_order(
                table.path, table.rows[table.header :], table.columns | table.details, folders
            )

        groups = [] if policy.is_individual else [*listed_groups(name, policy.group_size).values()]
        matcher = Matcher(labels, policy.group_size, section, groups, moodle_teams(name), set(expected))
        intake = _Intake(folder, downloads, matcher)
        intake.reconsider()
        for batch in batches:
            intake.add(batch)
        # The sheet's ids may be known only from the download.
        corrected = note_times(times, timed, directory, downloads.notices) if times else set()
        intake.record()
        intake.ledger.apply_times(corrected)
        _update_notices(downloads, intake.ledger)


@transaction.atomic
def take_in_roster(path: Path, section: str = "") -> list[Person]:
    """A roster that comes with no assignment."""
    rows = [row for table in read_tables(path) for row in table.people.values()]
    people, misnamed = enrol(rows, Directory(""), section)
    withdraw_misnamed(misnamed)
    return list(dict.fromkeys(people))


@dataclass
class _Submission:
    """An attempt on its way into the record."""

    attempt: Attempt
    match: Match


class _Intake:
    def __init__(self, folder: ClassFolder, downloads: Downloads, matcher: Matcher) -> None:
        self.folder, self.downloads, self.matcher = folder, downloads, matcher
        self.directory = matcher.directory
        self.ledger, self.doubts = Ledger(downloads.assignment), Doubts(downloads.assignment)
        self.submissions: list[_Submission] = []

    def reconsider(self) -> None:
        """A later roster, or a larger `group_size`, may show whose earlier work is."""
        grouping.dissolve_teams(self.matcher, self.ledger)
        matcher = replace(self.matcher, expected=set(), section="")
        for file in waiting_files(self.ledger.assignment):
            if file.doubt in ("nobody", "several", "unknown_number"):
                sender, stored = Sender.of(file.facts["lms"]), self.folder.files(file.assignment, file.digest)
                match = matcher.match(sender, [p.stem for p in stored.rglob("*") if p.stem != sender.id])
                if not match.doubt and (match.people or match.is_named_group):
                    self.submissions.append(_Submission(attempt_of(file), self._entered(match, {})))

    def add(self, entries: list[Entry]) -> None:
        """Decide whose the entries of one batch are, and store their files."""
        matches = self.matcher.match_all(entries)
        batch = self._stored(matches)
        repeats = [each for each in batch if self.ledger.same(each.match.people, each.attempt)]
        is_of_same_people = any(not each.attempt.problem for each in repeats)
        strangers = sum(bool(match.new) or match.doubt == "nobody" for match in matches.values())
        authors = set(self.ledger.partners).union(*(match.people for match in self._settled()))
        entered: dict[Sender, Person] = {}
        for each in batch:
            match, attempt = each.match, each.attempt
            is_second = match.by_name and match.people <= authors and not is_of_same_people
            if is_second and self._may_be_a_namesakes(attempt, match, 2 * strangers > len(entries)):
                match = doubt("same_name", match.people)
            remembered = self.doubts.remembered(attempt, match, self.matcher.labels)
            each.match = self._entered(remembered or self._as_before(attempt, match), entered)
        new = [each.attempt for each in batch if not self.ledger.same(each.match.people, each.attempt)]
        self.doubts.forget_renamed(self.folder, [each.attempt for each in batch], new)
        self.submissions += batch

    def _settled(self) -> list[Match]:
        return [each.match for each in self.submissions if not each.match.doubt]

    def _stored(self, matches: dict[Entry, Match]) -> list[_Submission]:
        """Each owner's files stay together. Of those in doubt, only what an LMS got from one sender does."""
        together: dict[object, list[Entry]] = defaultdict(list)
        for entry, match in matches.items():
            source = entry if entry.sender.kind == "label" else entry.sender
            together[source if match.doubt else (match.people, *(new.key for new in match.new))].append(entry)
        batch = []
        for entries in together.values():
            match = min((matches[entry] for entry in entries), key=lambda match: match.by_name)
            attempts = stored_attempts(entries, self.downloads, self.folder)
            # Of the attempts in one download, format 1 kept the last alone. Its totals stay as they were.
            if (last := self.ledger.same(match.people, attempts[-1])) and is_from_format_1(last):
                del attempts[:-1]
            batch += [_Submission(attempt, match) for attempt in attempts]
        return batch

    def _may_be_a_namesakes(self, new: Attempt, match: Match, mostly_strangers: bool) -> bool:
        """Of other work under the bare name of someone who has handed in."""
        (person,) = match.people
        if place_of(new) in map(place_of, self.ledger.of([person])):
            return False
        if person in self.matcher.expected or (self.matcher.section and person.section):
            return False
        if person.listed or match.learnt:
            return mostly_strangers
        words = self.matcher.labels.read(Sender.of(new.lms).id).words
        is_username = words.isascii() and len(words.split()) == 1
        return not is_username or (mostly_strangers and words.isalpha())

    def _as_before(self, new: Attempt, match: Match) -> Match:
        """A file that was taken in before a doubt arose stays where it is."""
        found: dict[Attempt, set[Person]] = defaultdict(set)
        for person in match.people if match.doubt else ():
            if attempt := self.ledger.same([person], new):
                found[attempt].add(person)
        for attempt, people in found.items():
            # Format 1 noted only the download's name.
            if people == match.people or attempt.origin in (new.origin, new.origin.split("/")[0]):
                return Match(frozenset(people))
        return match

    def _entered(self, match: Match, entered: dict[Sender, Person]) -> Match:
        """Enter the owners who are new, and the ids that the others turn out to have."""
        if match.doubt:
            return match
        for sender in match.new:
            if sender.key not in entered:
                name = "" if sender.kind == "label" else sender.name
                entered[sender.key] = self.directory.enter([sender.id], name=name)
                self._learn(entered[sender.key], sender)
        people, section = match.people | {entered[sender.key] for sender in match.new}, self.matcher.section
        for person in people:
            if match.learnt:
                self._learn(person, match.learnt)
            if section and person.section != section and not (person.section and person.listed):
                person.section = section
                person.save(update_fields=["section"])
        return replace(match, people=people, new=())

    def _learn(self, person: Person, sender: Sender) -> None:
        self.directory.learn(person, sender.kind, sender.id)
        if not self.directory.is_called(person, sender.name):
            self.directory.learn(person, "name", sender.name)
        for head in sender.longer_ids[:1]:
            self.directory.learn(person, "blackboard", head)

    def record(self) -> None:
        """Give each attempt to its owners and their group, or let it wait."""
        ledger, settled = self.ledger, self._settled()
        is_individual = grouping.seems_individual(settled, self.matcher, ledger)
        self.downloads.notices["settings.toml"] = say("intake.not_grouped") if is_individual else {}
        groups = {} if is_individual else {person: group for group in self.matcher.groups for person in group}
        overlapping = grouping.overlapping(settled, groups, ledger)
        last = {each.match.people: each for each in self.submissions if not each.match.doubt}
        for each in self.submissions:
            people = each.match.people
            if each.match.is_named_group and not any(people <= groups.get(one, set()) for one in people):
                each.attempt.lms["named_group"] = True
                if people in overlapping:  # Nobody gains another's work by naming them.
                    each.match = doubt("other_group", people)
            if not each.match.doubt:
                owners = people.union(*(groups.get(person, ()) for person in people))
                ledger.add(owners, each.attempt, is_last=last[people] is each)
            self.doubts.update(each.attempt, each.match)
        for group in dict.fromkeys(groups.values()):
            if ledger.standing(group) and not ledger.are_partners(group):
                ledger.supersede(ledger.standing(group)[-1], group)
        kinds = Counter(Sender.of(attempt.lms).kind for attempt in ledger.of(ledger.partners))
        written = {person: match.id for match in settled if match.id for person in match.people}
        # Moodle's number holds for one assignment, so it does not displace a roster's own id.
        by_name = {
            one for match in settled if match.learnt and match.learnt.kind == "moodle" for one in match.people
        }
        self.directory.show_new_by(max(kinds, key=kinds.__getitem__, default=""), written, by_name)


def _update_notices(downloads: Downloads, ledger: Ledger) -> None:
    """A folder that is given again may have been put right. An empty reason takes a notice back."""
    assignment, directory = ledger.assignment, downloads.labels.directory
    notices = {as_text(path): reason for path, reason in downloads.notices.items()}
    for person in ledger.partners if any(each.listed for each in directory.people) else ():
        if not (person.listed and person.active) and not person.is_staff:
            unlisted = "not_in_worksheet" if directory.aliases[person]["moodle"] else "not_listed"
            reason = say(f"intake.{'dropped_out' if person.listed else unlisted}", student=person)
            notices[f"submitted/{person.student}/{assignment}"] = reason
    for old in Notice.objects.filter(assignment=assignment):
        top = old.path.split("/")[0]
        is_renewed = old.path.count("/") == 2 if top == "submitted" else top in downloads.folders
        if notices.get(old.path) == old.reason:
            del notices[old.path]
        elif old.path in notices or is_renewed:
            old.delete()
    Notice.objects.bulk_create(
        Notice(assignment=assignment, path=path, reason=reason) for path, reason in notices.items() if reason
    )
