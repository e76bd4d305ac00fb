"""The record. After changing a model, run `python -m grader.classroom.migrations`."""

from .attempts import Attempt, Decision, Notice, StoredResult, SubmittedFolder
from .marks import Comment, Mark
from .people import Alias, Person
from .state import AssignmentState, ClassState

__all__ = [
    "Alias",
    "AssignmentState",
    "Attempt",
    "ClassState",
    "Comment",
    "Decision",
    "Mark",
    "Notice",
    "Person",
    "StoredResult",
    "SubmittedFolder",
]
