"""Entering people, finding them by any of their ids, and merging two who are one."""

import hashlib
import re
import unicodedata
from collections.abc import Container

from django.db import transaction

from grader.classroom.models import Alias, Person
from grader.errors import UsageError
from grader.texts import say

_CHINESE = re.compile("[\u3400-\u9fff]+")


def differ(one: str, other: str) -> bool:
    """Whether two names are plainly of two people. Pinyin, or a garbled name, proves nothing."""
    ones, others = name_words(one), name_words(other)
    if not ones or not others:
        return False
    first, second = "".join(ones), "".join(others)
    if not (first.isascii() and second.isascii()) and not (
        _CHINESE.search(first) and _CHINESE.search(second)
    ):
        return False
    return not (all(word in second for word in ones) or all(word in first for word in others))


def name_words(name: str) -> list[str]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", bare)


def folded(id: str) -> str:
    """Ids that are equal in this form would share a folder on macOS."""
    return unicodedata.normalize("NFC", id).casefold()


def folder_name(id: str, taken: Container[str]) -> str:
    """The id itself, unless it is unsafe in a path or an address, or its folded form is taken."""
    safe = "".join(character if character.isprintable() else "_" for character in id)
    safe = re.sub(r"""[/\\:*?"'`<>|&%#\[\]{}]|^[. ]|[. ]$""", "_", safe)[:50]
    name, salt = safe, id
    while not name or name != id == salt or folded(name) in taken:
        salt = hashlib.sha256(salt.encode(errors="replace")).hexdigest()
        name = f"{safe}-{salt[:6]}"
    return name


def taken_ids() -> set[str]:
    return set(map(folded, Person.objects.values_list("student", flat=True)))


def add_person(id: str, taken: set[str], **fields: object) -> Person:
    """`taken` is from `taken_ids`, and gains the new id."""
    person = Person.objects.create(student=folder_name(id, taken), **fields)
    taken.add(folded(person.student))
    return person


def person_with_id(id: str) -> Person | None:
    """The student whose id for the term this is, else the only one who has it as another id."""
    students = Person.objects.filter(is_staff=False)
    others = Alias.objects.filter(value__iexact=id, assignment="").exclude(kind="name").values("person")
    found = {p.merged_into or p for p in students.filter(student=id) or students.filter(pk__in=others)}
    return found.pop() if len(found) == 1 else None


@transaction.atomic
def merge_people(duplicate: Person, person: Person) -> None:
    """From now on `person` has the duplicate's ids, attempts and marks. Nothing is moved or deleted."""
    duplicate.refresh_from_db()
    person.refresh_from_db()
    person = person.merged_into or person
    if duplicate == person or duplicate.merged_into:
        same = duplicate.merged_into or person
        raise UsageError(say("errors.merged_already", duplicate=duplicate, person=same))
    if duplicate.is_staff or person.is_staff:
        raise UsageError(say("errors.staff_merged"))
    Person.objects.filter(merged_into=duplicate).update(merged_into=person)
    duplicate.merged_into, duplicate.key_hash = person, None
    duplicate.save()
    person.name, person.section = person.name or duplicate.name, person.section or duplicate.section
    if duplicate.listed and duplicate.active and not (person.listed and person.active):
        person.listed, person.active, person.roster = True, True, duplicate.roster
    person.save()


def unmerge(duplicate: Person) -> None:
    """They get back the attempts and marks that they had before the merge."""
    if not Person.objects.filter(pk=duplicate.pk).exclude(merged_into=None).update(merged_into=None):
        raise UsageError(say("errors.not_merged", person=duplicate))
