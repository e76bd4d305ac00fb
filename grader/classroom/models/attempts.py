"""What was handed in, and what the checks found."""

from django.db import models
from django.utils import timezone

from .people import Person


class Attempt(models.Model):
    """Never altered or deleted: the database refuses."""

    assignment = models.TextField()
    """Not indexed, or SQLite would go through the whole class to find one person's attempts."""
    members = models.ManyToManyField(Person, related_name="attempts")
    digest = models.TextField()
    """Of its files, which lie in attempts/<assignment>/<digest>/."""
    time = models.TextField(null=True)
    """When it was handed in, in ISO 8601. Without an offset, it is read in the due date's zone."""
    late = models.BooleanField(default=False)
    """The LMS calls it late. This matters only where there is no time."""
    serial = models.BigIntegerField(default=0)
    """Canvas gives no time, but numbers its attachments as they arrive."""
    source = models.TextField()
    """`download`, `submitted` (the folder), `site` or `api`."""
    origin = models.TextField(default="")
    """Its path in the download."""
    lms = models.JSONField(default=dict)
    """What the LMS called it, which feedback needs in order to go back."""
    problem = models.JSONField(default=dict)
    """Why its files could not be taken in, if so."""
    received_at = models.DateTimeField(default=timezone.now)


class StoredResult(models.Model):
    attempt = models.OneToOneField(Attempt, models.PROTECT, primary_key=True, related_name="result")
    graders = models.TextField()
    """The fingerprint of the graders and the seed. Empty for a result that must be made again."""
    summary = models.BinaryField()
    """The little that a grade needs, so that a long history is read quickly."""
    whole = models.BinaryField()


class Decision(models.Model):
    """Staff's word on whether an attempt counts. Appended, like marks."""

    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="decisions")
    action = models.TextField()
    """`pin`, `unpin`, `exclude` (it does not count), `withdraw` (it is not theirs) or `include`."""
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)


class SubmittedFolder(models.Model):
    """What lay in submitted/<name>/<assignment>/ when it was last seen."""

    assignment = models.TextField()
    name = models.TextField()
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    attempt = models.ForeignKey(Attempt, models.PROTECT, related_name="+")
    timestamp = models.BinaryField()
    digest = models.TextField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "name"], name="one_folder"),)


class Notice(models.Model):
    """A file that the instructor should look at."""

    assignment = models.TextField()
    path = models.TextField()
    reason = models.JSONField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["assignment", "path"], name="one_notice"),)
