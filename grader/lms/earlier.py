"""What earlier batches, and staff's decisions about them, say of a new delivery."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from grader.classroom.folder import ClassFolder
from grader.classroom.models import Attempt, Person, Unassigned
from grader.lms.assigning import hold
from grader.lms.layouts import Sender
from grader.lms.ledger import Ledger
from grader.lms.matching import Match, Matcher, doubt

_ABOUT_ONE_FILE = ("namesakes", "same_name")
"""Doubts that the next file of the same name raises again."""


@dataclass(eq=False)
class Work:
    """A stored delivery, on its way to its owners."""

    match: Match
    digest: str
    facts: dict[str, Any]

    @property
    def sender(self) -> Sender:
        return Sender.of(self.facts["lms"])

    def lay_where(self, origin: str, lms: dict[str, Any]) -> bool:
        return (origin, lms.get("download")) == (self.facts["origin"], self.facts["lms"]["download"])


class Earlier:
    def __init__(self, matcher: Matcher, ledger: Ledger) -> None:
        self.matcher, self.ledger, self.assignment = matcher, ledger, ledger.assignment
        self.files: dict[Sender | int, list[Unassigned]] = defaultdict(list)
        """By sender or, under anonymous grading, by attachment."""
        for file in Unassigned.objects.order_by("pk"):
            self._index(file)

    def may_be_a_namesakes(self, work: Work, mostly_strangers: bool) -> bool:
        """Of other work under the bare name of someone who has handed in."""
        (person,) = work.match.people
        if any(work.lay_where(each.origin, each.lms) for each in self.ledger.of([person])):
            return False
        if person in self.matcher.expected or (self.matcher.section and person.section):
            return False
        if person.listed or work.match.learnt:
            return mostly_strangers
        words = self.matcher.labels.read(work.sender.id).words
        is_username = words.isascii() and len(words.split()) == 1
        return not is_username or (mostly_strangers and words.isalpha())

    def remembered(self, work: Work) -> Match:
        """What staff have said of this very file or, unless it may be a namesake's, of one with its name."""
        match = work.match
        for file in reversed(self.files[work.sender]):
            is_ours = file.assignment == self.assignment
            is_same = is_ours and (file.path, file.digest) == (work.facts["origin"], work.digest)
            if not file.attempt:
                if is_same and file.doubt == "withdrawn":
                    return doubt("withdrawn", file.likely_owners)
                continue
            owners = frozenset(person.merged_into or person for person in file.attempt.members.all())
            is_label = work.sender.kind == "label"
            is_telling = file.doubt not in _ABOUT_ONE_FILE and not self._is_generic(work.sender)
            is_telling &= is_ours or (is_label and len(owners) == 1)
            is_here = is_ours and work.lay_where(file.path, file.facts["lms"])
            if (is_same and (match.doubt or is_here or is_telling)) or (is_telling and match.new):
                return Match(owners)
            if match.doubt and is_label and (is_telling or is_here):
                return Match(owners)
            if is_ours and file.doubt == "withdrawn" and not match.doubt and not match.people <= owners:
                return doubt("withdrawn", owners, match.people)
        return self._as_before(work) if match.doubt else match

    def _is_generic(self, sender: Sender) -> bool:
        return sender.kind == "label" and self.matcher.labels.is_generic(sender.id)

    def _as_before(self, work: Work) -> Match:
        """A file that was taken in before the doubt arose stays where it is."""
        found: dict[Attempt, set[Person]] = defaultdict(set)
        for person in work.match.people:
            if attempt := self.ledger.same([person], work.digest, work.facts):
                found[attempt].add(person)
        path = work.facts["origin"]
        for attempt, people in found.items():
            # Format 1 noted only the download's name.
            if people == work.match.people or attempt.origin in (path, path.split("/")[0]):
                return Match(frozenset(people))
        return work.match

    def hold(self, work: Work) -> None:
        if not self._waiting(work):
            self._index(hold(self.assignment, work.digest, work.facts, work.match.doubt, work.match.people))

    def settle(self, work: Work) -> None:
        """It has found its owner without staff."""
        for file in self._waiting(work):
            file.delete()

    def forget_renamed(self, folder: ClassFolder, download: str, batch: list[Work]) -> None:
        """A waiting file that is back under another name, in the same download, waits no longer."""

        def content(digest: str) -> list[bytes]:
            files = folder.files(self.assignment, digest).rglob("*")
            return sorted(file.read_bytes() for file in files if file.is_file())

        here = {work.facts["origin"] for work in batch}
        new = [work for work in batch if not self.ledger.same(work.match.people, work.digest, work.facts)]
        waiting = Unassigned.objects.filter(assignment=self.assignment, attempt=None)
        for file in waiting.filter(facts__lms__download=download):
            if file.path not in here and any(content(work.digest) == content(file.digest) for work in new):
                file.delete()

    def _waiting(self, work: Work) -> list[Unassigned]:
        files = [each for each in self.files[work.sender] if each.path == work.facts["origin"]]
        return [
            each
            for each in files + self.files[work.facts["serial"]]
            if each.pk
            and not each.attempt
            and (each.assignment, each.digest) == (self.assignment, work.digest)
        ]

    def _index(self, file: Unassigned) -> None:
        is_hidden = file.doubt == "anonymous" and not file.attempt
        self.files[file.facts["serial"] if is_hidden else Sender.of(file.facts["lms"])].append(file)
