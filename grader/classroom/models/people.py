"""Who is in the class."""

from django.db import models


class Person(models.Model):
    student = models.TextField(unique=True)
    """The id for the whole term. It is safe as a folder's name."""
    name = models.TextField(default="")
    section = models.TextField(default="")
    is_staff = models.BooleanField(default=False)
    listed = models.BooleanField(default=False)
    """On a roster, and so expected to hand in every assignment."""
    roster = models.TextField(default="")
    """The digest of the last roster that listed them, by which its next version is recognised."""
    active = models.BooleanField(default=True)
    """False for one who has dropped out. Their work is kept, and their key no longer works."""
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    """Who this turned out to be. That person, who is never merged in turn, has their attempts and marks."""
    key_hash = models.TextField(null=True, unique=True)
    language = models.TextField(default="")

    def __str__(self) -> str:
        return " ".join(f"{self.student} {self.name}".split())


class Alias(models.Model):
    """An id that a roster or an LMS uses for a person."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="aliases")
    kind = models.TextField()
    value = models.TextField()
    assignment = models.TextField(default="")
    """Set where the id holds for one assignment only, as Moodle's do."""


class Enrolment(models.Model):
    """What a roster or a sheet of times says of a person for one assignment."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    assignment = models.TextField()
    """Empty for their usual group, which holds wherever `group_size` allows groups."""
    group = models.TextField(default="")
    team = models.TextField(default="")
    """What stands in a Moodle worksheet where the team would. It counts once a folder has that name."""
    scope = models.TextField(default="")
    """Tells apart the groups of one name in different rosters or sections."""
    time = models.TextField(null=True)
    """When they last handed in."""
    lms = models.JSONField(default=dict)
    """Stands in for `Attempt.lms` of their work from format 1, once its download has been given again."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["person", "assignment"], name="one_enrolment"),)
