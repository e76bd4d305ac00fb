"""Errors that the command line shows as one plain message."""

from pathlib import Path


class GraderError(Exception):
    """The grader could not do its job. The message names the cause and the next step."""

    exit_status = 1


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
