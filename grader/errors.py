"""Errors that a command or a page shows as one plain message."""

from dataclasses import dataclass
from pathlib import Path

from grader.texts import Text, say


class GraderError(Exception):
    """The grader could not do its job. The message names the cause and the next step.

    Give it a Text wherever a page can show it. As a string it is then the English.
    """

    exit_status = 1

    def __str__(self) -> str:
        return self.args[0]["en"] if self._is_translated else super().__str__()

    @property
    def text(self) -> Text:
        return self.args[0] if self._is_translated else say("errors.untranslated", problem=str(self))

    @property
    def _is_translated(self) -> bool:
        return bool(self.args) and isinstance(self.args[0], dict)


class UsageError(GraderError):
    """The command or its input is wrong."""

    exit_status = 2


class AuthoringError(GraderError):
    """A file of the course is wrong."""

    @classmethod
    def at(cls, path: Path, line: int | None, problem: str) -> "AuthoringError":
        return cls(f"{path}:{line or 1}: {problem}")


class SetupFailed(GraderError):
    """What runs before any submission raised. The arguments are the setup cell's line, and the error."""


class NoSandbox(GraderError):
    """Student code cannot be confined on this machine."""

    USE_LINUX = "Use Linux 5.13 or newer with Landlock and libseccomp (on Windows: WSL 2)."

    def __init__(self, problem: str, advice: str = USE_LINUX) -> None:
        super().__init__(problem)
        self.advice = advice


@dataclass
class Refusal(Exception):
    """A server will not do what was asked. Nothing was stored or run."""

    status: int
    """As in HTTP."""
    message: Text
    retry_after: int = 0
    """In seconds."""
