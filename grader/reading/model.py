"""Who handed in what."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.texts import Text


@dataclass(frozen=True)
class Submission:
    """One student's latest attempt, lying in submitted/<student>/<assignment>/."""

    student: str
    """The LMS's id or the student number. It is safe as a folder's name."""
    folder: Path | None
    """None for a student on the roster who handed in nothing."""
    name: str = ""
    submitted_at: datetime | None = None
    """Naive where the download gave a time without a zone."""
    problem: Text = field(default_factory=dict)
    """Why the files could not be taken in, if so."""


@dataclass(frozen=True)
class Unmatched:
    """A file that was given to no student."""

    path: str
    reason: Text


@dataclass(frozen=True)
class Intake:
    """The whole class so far, earlier batches included."""

    submissions: list[Submission]
    unmatched: list[Unmatched]


@dataclass(frozen=True)
class Cell:
    kind: str
    """`code`, `markdown` or `raw`."""
    source: str
    number: int
    """The position among all the notebook's cells, from 1. A .py file is one cell with number 0."""


@dataclass(frozen=True)
class Work:
    """What a student wrote."""

    file: str
    cells: list[Cell]
    language: str
    helpers: dict[str, str] = field(default_factory=dict)
    """The source of the student's other modules, by path relative to `file`'s folder."""
    written: dict[str, str] = field(default_factory=dict)
    notes: list[Text] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)
    """The other files that hold different answers."""


class Unreadable(Exception):
    """There is nothing here that can be graded."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason
