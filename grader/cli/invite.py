"""grader invite"""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, ClassOption, tell
from grader.cli.serving import LOOPBACK, USUAL_PORT, RosterOption
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.models import Person

_LINKED_KEY = re.compile(rb"/sign-in#([0-9A-Z-]+)")


def invite(
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="Each gets a new key. Default: everyone who has none."),
    ] = None,
    *,
    to: Annotated[
        Path, typer.Option(metavar="FILE", dir_okay=False, help=".csv for a table, .html for slips to print.")
    ],
    out: ClassOption = DEFAULT_CLASS,
    roster: RosterOption = None,
    staff: Annotated[bool, typer.Option("--staff", help="These are markers or teachers.")] = False,
    address: Annotated[
        str | None, typer.Option(metavar="URL", help="Where people reach the site. It is remembered.")
    ] = None,
) -> None:
    """Give people their keys to the site."""
    from django.db import transaction

    from grader.classroom import invitations
    from grader.classroom.opening import open_class
    from grader.lms.intake import take_in_roster
    from grader.reports.invitations import invitations_file

    if to.suffix.lower() not in (".csv", ".html"):
        raise UsageError("Give --to a name that ends in .csv for a table, or in .html for slips to print.")
    if address and not re.fullmatch(r"https?://[^\s/#?]+/?", address):
        raise UsageError("Give --address with no path, as in https://grader.example.edu.")
    if staff and roster and not ids:
        raise UsageError("A roster lists students. Name the staff by ids: grader invite --staff ID...")
    # If the file cannot be written, nobody's key has changed.
    with open_class(out, create=bool(ids or roster)), transaction.atomic():
        if roster:
            take_in_roster(roster)
        if address:
            invitations.remember_address(address)
        address = invitations.site_address() or f"http://{LOOPBACK}:{USUAL_PORT}"
        people = _named(ids, staff) if ids else invitations.without_key(staff)
        replaced = [str(person) for person in people if person.key_hash]
        made = invitations.invite(people, address)
        if made or not to.exists():
            _write(to, invitations_file(made, to.suffix.lower()))
    if not made:
        tell(
            f"Everyone has a key already, so none was written to {to}. To replace one, give the person's id."
        )
        return tell(f"New links will lead to {address}. The present keys work there too, when typed.")
    tell(f"Wrote the keys ({len(made)}) to {to}. They are stored nowhere else.", "green")
    if replaced:
        tell(f"The earlier keys of these no longer work: {', '.join(replaced)}", "yellow")
    tell(f"The links lead to {address}. Where people reach the site by another address, give --address.")


def _named(ids: list[str], staff: bool) -> list["Person"]:
    """Without a roster, an unknown id is a new student. With one, it is more likely mistyped."""
    from grader.classroom.invitations import staff_member
    from grader.classroom.models import Person
    from grader.lms.assigning import people_with_ids
    from grader.texts import say

    if not all(id.strip() for id in ids):
        raise UsageError("One of the ids is empty.")
    if staff:
        return [staff_member(id.strip()) for id in ids]
    for member in Person.objects.filter(is_staff=True, student__in=ids):
        raise UsageError(f"{member} is a member of staff. For their key, give --staff.")
    has_roster = Person.objects.filter(listed=True).exists()
    return people_with_ids(ids, "", enter=not has_roster, advice=say("intake.enter_by_roster"))


def _write(to: Path, content: bytes) -> None:
    """Only a file whose keys have all ended may be replaced. The new one is for its owner's eyes alone."""
    from grader.classroom.keys import hash_of, holder_of
    from grader.files import write_atomically

    old = to.read_bytes() if to.exists() else b""
    keys = _LINKED_KEY.findall(old)
    is_ours = keys or not old.strip(b"\r\n") or (len(old) < len(content) and content.startswith(old))
    if not is_ours or any(holder_of(hash_of(key.decode())) for key in keys):
        cause = "holds keys that still work" if keys else "exists"
        raise UsageError(f"{to} {cause}, so nothing was changed. Give --to another name.")
    usual = os.umask(0o077)
    try:
        write_atomically(to, content, durable=True)
    finally:
        os.umask(usual)
