"""The record. After changing a model, run `python -m grader.classroom.migrations`."""

from .attempts import Attempt, Decision, Notice, StoredResult, SubmittedFolder
from .drafts import Draft
from .marks import Claim, Comment, Mark
from .people import Alias, Enrolment, Person
from .state import AssignmentState, ClassState, Revision
from .unassigned import Unassigned

__all__ = [
    "Alias",
    "AssignmentState",
    "Attempt",
    "Claim",
    "ClassState",
    "Comment",
    "Decision",
    "Draft",
    "Enrolment",
    "Mark",
    "Notice",
    "Person",
    "Revision",
    "StoredResult",
    "SubmittedFolder",
    "Unassigned",
]
