"""What markers gave. Marks and comments are only ever added: the database refuses anything else."""

from django.db import models
from django.utils import timezone

from .attempts import Attempt
from .people import Person


class Comment(models.Model):
    """One version of a reusable comment. Everyone who got it has the latest."""

    assignment = models.TextField()
    part = models.TextField()
    original = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """The first version, by whose id marks name the comment."""
    text = models.TextField()
    points = models.FloatField(default=0)
    """Added to the mark. A deduction is negative."""
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)


class Mark(models.Model):
    """All that stands for one level or question from now on. An empty one takes the earlier back."""

    assignment = models.TextField()
    part = models.TextField()
    person = models.ForeignKey(Person, models.PROTECT, related_name="marks")
    points = models.FloatField(null=True)
    extra_credit = models.FloatField(default=0)
    comment = models.TextField(default="")
    comments = models.JSONField(default=list)
    """The ids of reusable comments."""
    attempt = models.ForeignKey(Attempt, models.PROTECT, null=True, related_name="+")
    """The attempt that was on screen."""
    answer = models.TextField()
    """The digest of the answer or code that was on screen. Where it is empty, the attempt's stands in."""
    max_points = models.FloatField()
    shared = models.BooleanField(default=False)
    """Extra credit apart, it holds for everyone with this written answer who has no mark of their own."""
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = (models.Index(fields=["answer"], name="marks_of_answer"),)

    @property
    def is_empty(self) -> bool:
        return self.points is None and not (self.extra_credit or self.comment or self.comments)


class Claim(models.Model):
    """The written answer that a marker has open, which the others are not handed."""

    browser = models.TextField(primary_key=True)
    marker = models.ForeignKey(Person, models.CASCADE, related_name="+")
    assignment = models.TextField()
    part = models.TextField()
    answer = models.TextField()
    until = models.DateTimeField()
