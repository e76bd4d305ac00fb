"""Turning drafts into attempts. A written answer is handed in even if no button is pressed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from grader.classroom.models import Attempt, Draft, Person
from grader.web.background import repeating
from grader.web.site import Site
from grader.web.student.attempt_texts import remember
from grader.web.student.drafts import IDLE, Drafts
from grader.web.student.notebook import Texts, notebook_file
from grader.web.student.pages import is_code, is_written
from grader.web.student.standing import WRITTEN

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 5


def evaluate(site: Site, drafts: Drafts, level: str) -> Attempt:
    """All of the student's drafts become one attempt."""
    catch_deadline(site, drafts)
    return _hand_in(site, drafts, drafts.texts(), level)


def hand_in_written(site: Site, drafts: Drafts, time: datetime | None = None) -> Attempt:
    """The code beside the answers is that which counted at the time, so half-edited code costs nothing."""
    then = drafts.as_of(time)
    standing = then.standing
    is_latest = standing.grade.deadline.policy.counts == "latest"
    base = (None if is_latest else standing.counting) or next(iter(standing.admitted), None)
    earlier = drafts.texts_in(base.attempt) if base else {}
    if not drafts.language and base and (work := drafts.work_in(base.attempt)):
        drafts.language = work.language  # No browser is there to say.
    texts = {cell: text for cell, text in earlier.items() if is_code(cell)}
    texts |= {cell: then.current(cell).text for cell in drafts.stubs if is_written(cell)}
    return _hand_in(site, drafts, texts, WRITTEN, time)


def catch_deadline(site: Site, drafts: Drafts) -> None:
    """Answers that were typed before a deadline go in with that time, before anything later is added."""
    if time := _typed_at(drafts):
        standing = drafts.standing
        if standing.cost_at(time) != standing.cost_at(standing.now):
            hand_in_written(site, drafts, time)


def hand_in_idle(site: Site, until: datetime) -> None:
    due = Draft.objects.filter(hand_in_at__lte=until).values_list("person", "assignment").distinct()
    for key, name in list(due):
        try:
            person = Person.objects.get(pk=key)
            drafts = Drafts(site.folder, site.assignment(name), person, person.language)
            if time := _typed_at(drafts):
                hand_in_written(site, drafts, time)
        except Exception as error:
            log.error("A written answer to %s could not be handed in, and is kept: %s", name, error)
            Draft.objects.filter(person=key, assignment=name, hand_in_at__lte=until).update(
                hand_in_at=timezone.now() + timedelta(minutes=5)
            )


@contextmanager
def handing_in_idle_answers(site: Site) -> Iterator[None]:
    """When the server stops, it hands in all that wait. After a crash, the next server does."""
    failure = "Written answers cannot be handed in for now"
    try:
        with repeating(lambda: hand_in_idle(site, timezone.now()), _SECONDS_BETWEEN_LOOKS, failure):
            yield
    finally:
        hand_in_idle(site, timezone.now() + IDLE)


def _typed_at(drafts: Drafts) -> datetime | None:
    return max((row.saved_at for row in drafts.rows.values() if row.hand_in_at), default=None)


def _hand_in(site: Site, drafts: Drafts, texts: Texts, origin: str, time: datetime | None = None) -> Attempt:
    person, assignment, level = drafts.person, drafts.assignment, None if origin == WRITTEN else origin
    files = notebook_file(assignment, drafts.language, texts)
    attempt = site.evaluator.evaluate(person, assignment, files, level, origin=origin, time=time)
    remember(attempt, {cell: text for cell, text in texts.items() if text.strip() != drafts.stubs[cell]})
    drafts.mark_handed_in()
    return attempt
