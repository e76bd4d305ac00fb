"""Files whose owner is, or was, in doubt."""

from django.db import models

from .attempts import Attempt
from .people import Person


class Unassigned(models.Model):
    """It stays once it is settled, so that later batches remember."""

    assignment = models.TextField(db_index=True)
    path = models.TextField()
    digest = models.TextField()
    """Its files are stored as an attempt's are."""
    facts = models.JSONField()
    """The other fields of the attempt that it becomes."""
    doubt = models.TextField()
    """The key of its reason, in texts/intake.toml."""
    reason = models.JSONField()
    likely = models.ManyToManyField(Person, related_name="+")
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True, related_name="+")
    """None while it waits."""

    @property
    def likely_owners(self) -> list[Person]:
        """Those whose grade may be incomplete while it waits."""
        return sorted({each.merged_into or each for each in self.likely.all()}, key=lambda each: each.student)
