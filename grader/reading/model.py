"""A student's work, as it is read."""

from dataclasses import dataclass, field

from grader.texts import Text

CELL_BREAK = "\n\n# %% next cell\n"
"""Between the cells of a notebook that serves as a helper."""


@dataclass(frozen=True)
class Cell:
    kind: str
    """`code`, `markdown` or `raw`."""
    source: str
    number: int
    """The position among all the notebook's cells, from 1. A .py file is one cell with number 0."""
    id: str = ""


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
    data: dict[str, bytes] = field(default_factory=dict)
    """The student's other files that the code names, by path as for `helpers`."""


class Unreadable(Exception):
    """There is nothing here that can be graded."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason)
        self.reason = reason
