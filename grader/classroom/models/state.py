"""What a class folder remembers about itself."""

from django.db import models


class ClassState(models.Model):
    """One row."""

    seed = models.TextField()
    secret_key = models.TextField()
    """The site's."""
    address = models.TextField(default="")
    """Where people reach the site, for the links in invitations."""
    course = models.JSONField(default=list)
    """Where its private course lay: relative to the class folder, then in full."""


class AssignmentState(models.Model):
    name = models.TextField(primary_key=True)
    opened_at = models.DateTimeField(null=True)
    """From then on, students see it on the site."""
    released_at = models.DateTimeField(null=True)
    """From then on, they see its marks, and the site takes no more attempts."""


class Revision(models.Model):
    """That a row has changed, whichever process changed it. A higher id is a later change."""

    kind = models.TextField()
    """`person` or `attempt`."""
    key = models.BigIntegerField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["kind", "key"], name="one_revision"),)
