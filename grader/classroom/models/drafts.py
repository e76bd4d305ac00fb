"""What students have typed on the site. A draft earns nothing until it is part of an attempt."""

from django.db import models

from .people import Person


class Draft(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    assignment = models.TextField()
    cell = models.TextField()
    """The handout's cell that it fills: `answer-<name>` or `question-<id>`."""
    text = models.TextField()
    replaced = models.TextField(default="")
    """What a reset, a restore, an upload or another tab last took the place of."""
    saved_at = models.DateTimeField()
    revision = models.TextField()
    """A random name for this text. A save must name the revision that it overwrites."""
    is_pending = models.BooleanField(default=False)
    """A written answer that has changed since it was handed in."""
    hand_in_at = models.DateTimeField(null=True, db_index=True)
    """When a pending answer will be handed in without being asked."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["person", "assignment", "cell"], name="one_draft"),)
