"""Staff's word on whose a file is."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from grader.classroom.attempts import decide
from grader.classroom.models import Alias, Attempt, Person, Unassigned
from grader.errors import UsageError
from grader.lms.directory import INTERNAL, Directory
from grader.lms.layouts import Sender
from grader.lms.ledger import FACTS, Ledger
from grader.texts import say


def people_with_ids(
    ids: Iterable[str], assignment: str, enter: bool = False, advice: str = ""
) -> list[Person]:
    """By any of their ids, or by a name that only they have. With `enter`, an unknown id is a new person."""
    directory = Directory(assignment)
    people: list[Person] = []
    for id in ids:
        found = directory.with_any_id(id) or (set() if enter else directory.with_name(id))
        if len(found) > 1:
            raise UsageError(
                f"{id} could be {' or '.join(sorted(map(str, found)))}. Give the id that comes first."
            )
        if not (found or enter):
            advice = advice or "To enter them, give `grader assign` --new."
            raise UsageError(f"Nobody in the class has the id {id}. {advice}")
        people += found or [directory.enter([id])]
    return people


def hold(
    assignment: str, digest: str, facts: dict[str, Any], doubt: str, likely: Iterable[Person]
) -> Unassigned:
    """Keep a file, whose content is stored, until staff say whose it is."""
    file = Unassigned.objects.create(
        assignment=assignment,
        path=facts["origin"],
        digest=digest,
        facts=facts,
        doubt=doubt,
        reason=say(f"intake.{doubt}"),
    )
    file.likely.set(likely)
    return file


@transaction.atomic
def assign(file: Unassigned, people: Iterable[Person], author: Person | None = None) -> Attempt:
    """The attempt is not graded yet. A file that was settled before is taken from its earlier owners."""
    owners = frozenset(person.merged_into or person for person in people)
    if not owners or any(person.is_staff for person in owners):
        raise UsageError("Say which student the file belongs to.")
    file.refresh_from_db()
    if file.attempt:
        unassign(file.attempt, author)
    ledger = Ledger(file.assignment)
    for person in owners if len(owners) > 1 else ():
        partners = ledger.partners.get(person, frozenset())
        if len(partners) > 1 and not (partners <= owners or owners <= partners):
            names = ", ".join(sorted(map(str, partners)))
            raise UsageError(f"{person} is in another group for this assignment: {names}. Undo that first.")
    file.attempt = ledger.add(owners, file.digest, file.facts)
    file.save()
    sender = Sender.of(file.facts["lms"])
    kind, id = sender.kind, sender.id
    directory = Directory(file.assignment)
    if kind in INTERNAL and len(owners) == 1 and not directory.with_id(id, [kind]):
        (owner,) = owners
        if not directory.has_other(owner, kind, id):  # So that their row in the LMS's gradebook is found.
            directory.learn(owner, kind, id)
            file.facts["lms"]["id_learnt"] = True
            file.save()
    return file.attempt


@transaction.atomic
def unassign(attempt: Attempt, author: Person | None = None, doubt: str = "withdrawn") -> Unassigned:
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
        facts = {fact: getattr(attempt, fact) for fact in FACTS} | {
            "origin": attempt.origin or attempt.source
        }
        if attempt.lms.get("timed_by_sheet"):  # That time is the person's, not the file's.
            facts["time"] = None
        return hold(attempt.assignment, attempt.digest, facts, doubt, members)
    if file.facts["lms"].pop("id_learnt", False):
        sender = Sender.of(file.facts["lms"])
        Alias.objects.filter(person__in=members, kind=sender.kind, value=sender.id).delete()
    file.attempt = None
    file.save()
    return file
