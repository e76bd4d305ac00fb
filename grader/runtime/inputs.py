"""What a sandbox is given. None of it is secret."""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.course.model import PUBLIC_CHECKS, Assignment
from grader.reading.model import CELL_BREAK

SETUP_FILE = "<setup>"
MOST_PROBLEMS = 100
MOST_CHECKPOINTS = 3
EXPECTED_CAUSES = ("not_attempted", "unfinished", "forbidden")
"""A scratch cell may try out a stub or a forbidden library."""


def cell_file(number: int) -> str:
    """The name under which a cell's code is compiled."""
    return f"<cell {number}>"


@dataclass(frozen=True)
class Setup:
    """The same for a whole class, and taken from the handout alone."""

    names: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]
    """The names that each level grades."""
    values: frozenset[str]
    """The names that are variables."""
    prelude: str
    stubs: tuple[str, ...]
    lesson_cells: tuple[str, ...]
    """The setup, demo and self-check cells, in every language."""
    data: dict[str, bytes]
    """The files that lie beside the notebook, by path."""
    public_checks: dict[str, bytes]
    self_check: bytes
    """The handout's levels, messages and translations, as its copy of checkkit has them."""
    warm_up: str
    forbidden: tuple[str, ...]
    banished: tuple[str, ...]
    """Those of the forbidden packages that no level allows."""
    confined: bool

    @classmethod
    def of(cls, assignment: Assignment, *, confined: bool) -> "Setup":
        cells = [cell for cells in assignment.handout_cells.values() for cell in cells if cell.kind == "code"]
        files = assignment.handout_files()
        unused = {*map(assignment.notebook_name, assignment.languages), PUBLIC_CHECKS, "requirements.txt"}
        bans = [set(level.forbidden) for level in assignment.levels]
        return cls(
            names=tuple(assignment.names),
            levels={level.id: level.names for level in assignment.levels},
            values=frozenset(assignment.values),
            prelude=next(cell.source for cell in cells if cell.id == "setup"),
            stubs=tuple(cell.source for cell in cells if cell.id.startswith("answer-")),
            lesson_cells=tuple(cell.source for cell in cells if not cell.id.startswith("answer-")),
            data={
                name: path.read_bytes()
                for name, path in files.items()
                if not name.startswith("checkkit/") and name not in unused
            },
            public_checks={name: files[name].read_bytes() for name in files.keys() & {PUBLIC_CHECKS}},
            self_check=files["checkkit/handout.json"].read_bytes(),
            warm_up=assignment.warm_up,
            forbidden=tuple(set.union(*bans)),
            banished=tuple(set.intersection(*bans)),
            confined=confined,
        )


@dataclass(frozen=True)
class Code:
    """One student's code."""

    cells: list[tuple[int, str]]
    """Each code cell's number and source."""
    helpers: dict[str, str]
    data: dict[str, bytes] = field(default_factory=dict)

    def files(self) -> dict[str, bytes]:
        """The helpers and the data, as they lay beside the notebook."""
        return self.data | {
            name: (_notebook(source) if name.endswith(".ipynb") else source).encode(errors="replace")
            for name, source in self.helpers.items()
        }


class Announcement(NamedTuple):
    """A statement that a sandbox is about to run."""

    cell: int
    position: int
    """Among its cell's statements. It is -1 for parsing the cell."""
    line: int
    needed: bool
    """An answer may rely on it."""
    binds: list[str]
    declares: bool = True
    """It only defines or imports, so it starts no process."""


class CheckStart(NamedTuple):
    seed: int
    level: str
    forbidden: tuple[str, ...]
    replaced: tuple[str, ...]
    """The names for which the reference stands in."""


def _notebook(source: str) -> str:
    empty: dict[str, object] = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**empty, "source": cell} for cell in source.split(CELL_BREAK)]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
