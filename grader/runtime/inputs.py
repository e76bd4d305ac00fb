"""What a sandbox is given. None of it is secret."""

from dataclasses import dataclass

from grader.course.model import Assignment

SETUP_FILE = "<setup>"


@dataclass(frozen=True)
class Setup:
    """The same for a whole class, and taken from the handout alone."""

    names: tuple[str, ...]
    prelude: str
    stubs: tuple[str, ...]
    lesson_cells: tuple[str, ...]
    """The setup, demo and self-check cells, in every language."""
    data: dict[str, bytes]
    """The files that lie beside the notebook, by path."""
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
        notebooks = set(map(assignment.notebook_name, assignment.languages))
        bans = [set(level.forbidden) for level in assignment.levels]
        return cls(
            names=tuple(assignment.names),
            prelude=next(cell.source for cell in cells if cell.id == "setup"),
            stubs=tuple(cell.source for cell in cells if cell.id.startswith("answer-")),
            lesson_cells=tuple(cell.source for cell in cells if not cell.id.startswith("answer-")),
            data={
                name: path.read_bytes()
                for name, path in files.items()
                if not name.startswith("checkkit/") and name not in notebooks
            },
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
