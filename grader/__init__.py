"""Grade a submission against a course's checks, in a sandbox. docs/api.md has an example.

Each name is imported on first use, so that commands and sandboxes load only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.api import Judges
    from grader.course.loading import Course
    from grader.course.model import Assignment
    from grader.errors import AuthoringError, GraderError, NoSandbox, UsageError
    from grader.judge.concealing import conceal
    from grader.results import CheckResult, LevelResult, Place, Result
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for module in ("errors", "results", "course.loading", "judge.concealing", "api"):
                if found := getattr(import_module(f"grader.{module}"), name, None):
                    return found
        raise AttributeError(f"module 'grader' has no attribute '{name}'")


__all__ = [
    "Assignment",
    "AuthoringError",
    "CheckResult",
    "Course",
    "GraderError",
    "Judges",
    "LevelResult",
    "NoSandbox",
    "Place",
    "Result",
    "UsageError",
    "conceal",
]
