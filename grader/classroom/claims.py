"""Handing different answers to markers who work at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from grader.classroom.models import Claim, Person

HELD_FOR = timedelta(minutes=15)


@dataclass(frozen=True)
class Claimant:
    """One marker, in one browser, at one question."""

    browser: str
    marker: Person
    assignment: str
    part: str

    def held_by_others(self) -> dict[str, Person]:
        """By the answer's digest."""
        held = Claim.objects.filter(assignment=self.assignment, part=self.part, until__gt=timezone.now())
        return {
            each.answer: each.marker for each in held.exclude(browser=self.browser).select_related("marker")
        }

    @transaction.atomic
    def claim_first(self, answers: Iterable[str]) -> str | None:
        """The first that nobody else holds. The marker lets go of what they held before."""
        Claim.objects.filter(browser=self.browser).delete()
        taken = self.held_by_others()
        if answer := next((answer for answer in answers if answer not in taken), None):
            Claim.objects.create(**vars(self), answer=answer, until=timezone.now() + HELD_FOR)
        return answer
