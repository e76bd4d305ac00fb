"""Whose part of the record has changed. The database notes it, so other processes' changes are seen too."""

from django.db import connection, transaction
from django.db.models import Max

from grader.classroom.models import Alias, Attempt, Decision, Mark, Person, Revision, StoredResult

_Links = Attempt.members.through
_WATCHED = [
    (_Links, "INSERT", "attempt", "new.attempt_id"),
    (StoredResult, "INSERT", "attempt", "new.attempt_id"),
    (StoredResult, "UPDATE", "attempt", "new.attempt_id"),
    (Decision, "INSERT", "attempt", "new.attempt_id"),
    (Mark, "INSERT", "person", "new.person_id"),
    (Person, "INSERT", "person", "new.id"),
    (Person, "UPDATE", "person", "new.id"),
    (Person, "UPDATE OF merged_into_id", "person", "coalesce(old.merged_into_id, old.id)"),
    (Person, "DELETE", "person", "old.id"),
    (Alias, "INSERT", "person", "new.person_id"),
    (Alias, "UPDATE", "person", "new.person_id"),
    (Alias, "UPDATE", "person", "old.person_id"),
    (Alias, "DELETE", "person", "old.person_id"),
]


@transaction.atomic
def note_revisions() -> None:
    """From now on. A migration may drop the triggers, so whoever relies on them calls this first."""
    table = Revision._meta.db_table
    with connection.cursor() as cursor:
        for number, (model, event, kind, key) in enumerate(_WATCHED):
            cursor.execute(f"DROP TRIGGER IF EXISTS revision_{number}")
            cursor.execute(
                f"CREATE TRIGGER revision_{number} AFTER {event} ON {model._meta.db_table} BEGIN"
                f" DELETE FROM {table} WHERE kind = '{kind}' AND key = {key};"
                f" INSERT INTO {table} (kind, key) VALUES ('{kind}', {key}); END"
            )


def latest_revision() -> int:
    return Revision.objects.aggregate(latest=Max("pk"))["latest"] or 0


def people_revised(assignment: str, after: int) -> set[int]:
    """Their primary keys."""
    recent = list(Revision.objects.filter(pk__gt=after).values_list("kind", "key"))
    people = {key for kind, key in recent if kind == "person"}
    attempts = [key for kind, key in recent if kind == "attempt"]
    links = _Links.objects.filter(attempt__in=attempts).values_list("person", "attempt__assignment")
    return people | {person for person, name in links if name == assignment}
