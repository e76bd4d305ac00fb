"""Files whose owner is in doubt: they wait, staff say whose they are, and later batches remember."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction

from grader.classroom.attempts import decide
from grader.classroom.folder import ClassFolder
from grader.classroom.models import Alias, Attempt, Person, Unassigned
from grader.classroom.people import name_words
from grader.errors import UsageError
from grader.lms.directory import INTERNAL, Directory
from grader.lms.labels import Labels
from grader.lms.layouts import Sender
from grader.lms.ledger import Ledger, facts_of, place_of
from grader.lms.matching import Match, doubt
from grader.texts import Text, say

_ABOUT_ONE_FILE = ("namesakes", "same_name")
"""Doubts that the next file of the same name raises again."""


def people_with_ids(
    ids: Iterable[str], assignment: str, enter: bool = False, advice: Text | None = None
) -> list[Person]:
    """By any of their ids, or by a name that only they have. With `enter`, an unknown id is a new person."""
    directory = Directory(assignment)
    people: list[Person] = []
    for id in ids:
        found = directory.with_any_id(id) or (set() if enter else directory.with_name(id))
        if len(found) > 1:
            raise UsageError(say("intake.several_fit", id=id, people=" / ".join(sorted(map(str, found)))))
        if not (found or enter):
            advice = advice or say("intake.enter_by_command")
            raise UsageError(say("intake.unknown_id", id=id, advice=advice))
        people += found or [directory.enter([id])]
    return people


def attempt_of(file: Unassigned) -> Attempt:
    """What it would be in the record."""
    return Attempt(assignment=file.assignment, digest=file.digest, **file.facts)


def _hold(attempt: Attempt, match: Match) -> Unassigned:
    file = Unassigned.objects.create(
        assignment=attempt.assignment,
        path=attempt.origin,
        digest=attempt.digest,
        facts=facts_of(attempt),
        doubt=match.doubt,
        reason=say(f"intake.{match.doubt}"),
    )
    file.likely.set(match.people)
    return file


@transaction.atomic
def assign(file: Unassigned, people: Iterable[Person], author: Person | None = None) -> Attempt:
    """The attempt is not graded yet. A file that was settled before is taken from its earlier owners."""
    owners = frozenset(person.merged_into or person for person in people)
    if not owners or any(person.is_staff for person in owners):
        raise UsageError(say("intake.no_owner"))
    file.refresh_from_db()
    if file.attempt:
        unassign(file.attempt, author)
    ledger = Ledger(file.assignment)
    for person in owners if len(owners) > 1 else ():
        partners = ledger.partners.get(person, frozenset())
        if len(partners) > 1 and not (partners <= owners or owners <= partners):
            names = ", ".join(sorted(map(str, partners)))
            raise UsageError(say("intake.in_another_group", person=person, names=names))
    file.attempt = ledger.add(owners, attempt_of(file))
    sender, directory = Sender.of(file.facts["lms"]), Directory(file.assignment)
    if sender.kind in INTERNAL and len(owners) == 1 and not directory.with_id(sender.id, [sender.kind]):
        (owner,) = owners
        if not directory.has_other(owner, sender.kind, sender.id):
            directory.learn(owner, sender.kind, sender.id)  # So that their row in the gradebook is found.
            file.facts["lms"]["id_learnt"] = True
    file.save()
    return file.attempt


@transaction.atomic
def unassign(attempt: Attempt, author: Person | None = None, reason: str = "withdrawn") -> Unassigned:
    """The file waits again. Marks that were given for it leave with it."""
    members = list(attempt.members.all())
    # A corrected time or group leaves several attempts of one file.
    copies = Attempt.objects.filter(
        assignment=attempt.assignment, digest=attempt.digest, origin=attempt.origin, members__in=members
    )
    for copy in set(copies):
        decide(copy, "withdraw", author)
    file = Unassigned.objects.filter(attempt__in=copies).first()
    if not file:
        waiting = Attempt(assignment=attempt.assignment, digest=attempt.digest, **facts_of(attempt))
        waiting.origin = attempt.origin or attempt.source
        if attempt.lms.get("timed_by_sheet"):  # That time is the person's, not the file's.
            waiting.time = None
        return _hold(waiting, doubt(reason, members))
    if file.facts["lms"].pop("id_learnt", False):
        sender = Sender.of(file.facts["lms"])
        Alias.objects.filter(person__in=members, kind=sender.kind, value=sender.id).delete()
    file.attempt = None
    file.save()
    return file


def withdraw_misnamed(misnamed: dict[Person, str]) -> None:
    """Work waits again if it came under a name that a roster has now given to someone else."""
    for person, name in misnamed.items():
        for attempt in person.attempts.exclude(decisions__action__in=["withdraw", "exclude"]):
            labels = "".join(name_words(" ".join([attempt.origin, *attempt.lms.get("labels", [])])))
            if all(word in labels for word in name_words(name)):
                unassign(attempt, reason="conflict")


class Doubts:
    """The files that wait or have waited, as a new batch meets them."""

    def __init__(self, assignment: str) -> None:
        self._assignment = assignment
        self._by_sender: dict[Sender, list[Unassigned]] = defaultdict(list)
        self._waiting: dict[str, list[Unassigned]] = defaultdict(list)
        """By digest."""
        for file in Unassigned.objects.order_by("-pk"):
            self._by_sender[Sender.of(file.facts["lms"])].append(file)
            if file.assignment == assignment and not file.attempt_id:
                self._waiting[file.digest].append(file)

    def remembered(self, new: Attempt, match: Match, labels: Labels) -> Match | None:
        """What staff have said of this very file or, unless it may be a namesake's, of one with its name."""
        sender = Sender.of(new.lms)
        is_label = sender.kind == "label"
        for file in self._by_sender[sender]:
            is_ours = file.assignment == self._assignment
            is_same = is_ours and (file.path, file.digest) == (new.origin, new.digest)
            if not file.attempt:
                if is_same and file.doubt == "withdrawn":
                    return doubt("withdrawn", file.likely_owners)
                continue
            owners = frozenset(person.merged_into or person for person in file.attempt.members.all())
            is_telling = file.doubt not in _ABOUT_ONE_FILE and not (is_label and labels.is_generic(sender.id))
            is_telling &= is_ours or (is_label and len(owners) == 1)
            is_theirs = is_telling or (is_ours and place_of(attempt_of(file)) == place_of(new))
            if (is_same and (match.doubt or is_theirs)) or (is_telling and match.new):
                return Match(owners)
            if match.doubt and is_label and is_theirs:
                return Match(owners)
            if is_ours and file.doubt == "withdrawn" and not match.doubt and not match.people <= owners:
                return doubt("withdrawn", owners, match.people)
        return None

    def update(self, new: Attempt, match: Match) -> None:
        """A file in doubt waits, once. One that has found its owner without staff waits no longer."""
        files = [
            file
            for file in self._waiting[new.digest]
            if file.path == new.origin or (file.doubt == "anonymous" and file.facts["serial"] == new.serial)
        ]
        if match.doubt and not files:
            self._waiting[new.digest].append(_hold(new, match))
        for file in [] if match.doubt else files:
            self._forget(file)

    def forget_renamed(self, folder: ClassFolder, batch: list[Attempt], new: list[Attempt]) -> None:
        """Nor does one that is back under another name in the same download, among the batch's `new`."""

        def content(digest: str) -> list[bytes]:
            files = folder.files(self._assignment, digest).rglob("*")
            return sorted(file.read_bytes() for file in files if file.is_file())

        places = set(map(place_of, batch))
        downloads = {download for download, _ in places}
        for file in [file for files in self._waiting.values() for file in files]:
            download, path = place_of(attempt_of(file))
            is_gone = download in downloads and (download, path) not in places
            if is_gone and content(file.digest) in (content(attempt.digest) for attempt in new):
                self._forget(file)

    def _forget(self, file: Unassigned) -> None:
        self._waiting[file.digest].remove(file)
        Unassigned.objects.filter(pk=file.pk).delete()
