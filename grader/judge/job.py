"""What a judge is asked, and what it answers."""

from dataclasses import dataclass, field

from grader import limits
from grader.reading.model import Work
from grader.results import LevelResult
from grader.runtime.inputs import Code
from grader.runtime.outputs import Output
from grader.texts import Text


@dataclass(frozen=True)
class Job:
    code: Code
    file: str
    seed: int
    only: tuple[str, ...] | None = None
    """Run just these checks, and stop after the first level that fails: enough to show an answer caught."""
    levels: tuple[str, ...] | None = None
    """Run just these levels."""
    others_pass: bool = False
    """The levels that are left out are known to pass, so none is run to see whether it needs a stand-in."""
    practice: bool = False
    """The student will see all that this finds. So it leaves out the hidden checks that ignore the seed."""
    patience: float | None = None
    """Give up, for quicker jobs' sake, after so many seconds in one check, or a few times that in all."""

    @classmethod
    def of(
        cls, work: Work, seed: int, only: tuple[str, ...] | None = None, levels: tuple[str, ...] | None = None
    ) -> "Job":
        cells = [(cell.number, cell.source) for cell in work.cells if cell.kind == "code"]
        return cls(Code(cells, work.helpers, work.data), work.file, seed, only, levels)


@dataclass(frozen=True)
class RunJob:
    """Run cells for the student to see. No check is run, and no library is banned."""

    code: Code
    """Loaded first, unseen, as for grading. It may have no cells."""
    cells: list[tuple[int, str]]
    """Each cell to show: its number, as places give it, and its source."""
    language: str = "en"
    seed: int = 0
    """The student's code is told this, so it must not be the class's."""
    seconds: float = limits.CELL_SECONDS
    """For each cell."""
    patience: float | None = None
    file: str = ""


@dataclass(frozen=True)
class CellResult:
    outputs: list[Output]
    """As nbformat has them. They are the student's own making: HTML, SVG and scripts are not safe to show."""
    problem: Text = field(default_factory=dict)
    """The limit at which the cell was stopped. Later cells are then not run."""


@dataclass(frozen=True)
class Verdict:
    levels: list[LevelResult] = field(default_factory=list)
    notes: list[Text] = field(default_factory=list)
    error: str = ""
    """Why the grader itself failed, if it did."""
    cpu_seconds: float = 0
    """Of the judge and the sandbox together."""
    gave_up: bool = False
    """The job's patience ran out. `levels` holds what was found so far, the last check cut short."""
    cells: list[CellResult] = field(default_factory=list)
    """For a RunJob: one for each cell that was run."""
