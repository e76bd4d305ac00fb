"""Who gets a key."""

import socket
from typing import NamedTuple
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet

from grader.classroom.keys import instructor, issue_key, sign_in_link
from grader.classroom.models import AssignmentState, ClassState, Person
from grader.classroom.people import add_person, folded, taken_ids
from grader.errors import UsageError
from grader.texts import say


class Invitation(NamedTuple):
    person: Person
    key: str
    link: str


@transaction.atomic
def invite(people: list[Person], address: str) -> list[Invitation]:
    """Each gets a new key, which ends their earlier one."""
    for person in people:
        if not person.active:
            raise UsageError(say("errors.dropped_out", person=person))
    keys = {person: issue_key(person) for person in dict.fromkeys(people)}
    return [Invitation(person, key, sign_in_link(address, key)) for person, key in keys.items()]


def without_key(staff: bool = False) -> QuerySet:
    people = Person.objects.filter(is_staff=staff, active=True, merged_into=None, key_hash=None)
    return (people.exclude(pk=instructor().pk) if staff else people).order_by("section", "student")


@transaction.atomic
def staff_member(id: str, name: str = "") -> Person:
    """Entered if they are new. A student is never made staff: that would show them the hidden checks."""
    known = next((each for each in Person.objects.all() if folded(each.student) == folded(id)), None)
    if known and not known.is_staff:
        raise UsageError(say("errors.is_student", person=known))
    return known or add_person(id, taken_ids(), is_staff=True, name=name)


def site_address() -> str:
    """Where people reach the site, if that is known."""
    return ClassState.objects.get().address


def note_running_at(address: str, for_students: bool) -> None:
    """It replaces an earlier run's address, but not one that staff named, nor the students' by `mark`'s."""
    known = urlsplit(site_address())
    own_names = ("127.0.0.1", socket.gethostname().lower(), urlsplit(address).hostname)
    is_needed = not for_students and AssignmentState.objects.exclude(opened_at=None).exists()
    if not known.hostname or (known.scheme == "http" and known.hostname in own_names and not is_needed):
        remember_address(address)


def remember_address(address: str) -> None:
    ClassState.objects.update(address=address.rstrip("/"))
