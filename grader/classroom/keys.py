"""Keys: what a person signs in with. Only their hashes are stored."""

import hashlib
import re
import secrets
import unicodedata
from urllib.parse import quote

from django.db import transaction

from grader.classroom.models import Person
from grader.classroom.people import add_person, taken_ids

# Crockford's base 32, which has no letter that looks like a digit.
_ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


def new_key() -> str:
    """100 random bits, as four groups of five characters."""
    return "-".join("".join(secrets.choice(_ALPHABET) for _ in range(5)) for _ in range(4))


def hash_of(typed: str) -> str:
    """Case, dashes, spaces and full-width forms make no difference. A random key needs no slow hash."""
    plain = unicodedata.normalize("NFKC", typed).upper().translate(_LOOKALIKES)
    return hashlib.sha256(re.sub(r"[^0-9A-Z]", "", plain).encode()).hexdigest()


def issue_key(person: Person) -> str:
    """It ends their earlier key, and the sessions that were begun with it."""
    key = new_key()
    person.key_hash = hash_of(key)
    person.save(update_fields=["key_hash"])
    return key


def end_key(person: Person) -> None:
    """They have no key from now on, and none of its sessions."""
    Person.objects.filter(pk=person.pk).update(key_hash=None)


def holder_of(key_hash: str) -> Person | None:
    """Whom a key signs in, if it still works."""
    return Person.objects.filter(key_hash=key_hash, active=True, merged_into=None).first()


def sign_in_link(address: str, key: str, first_page: str = "") -> str:
    """A browser does not send the fragment, so no log holds the key."""
    onward = f"?next={quote(first_page)}" if first_page else ""
    return f"{address.rstrip('/')}/sign-in{onward}#{key}"


@transaction.atomic
def instructor() -> Person:
    """Whoever runs the commands. They need no key, as they can read the class folder."""
    known = Person.objects.filter(is_staff=True, student__regex=r"^instructor(-[0-9a-f]{6})?$").first()
    return known or add_person("instructor", taken_ids(), is_staff=True)
