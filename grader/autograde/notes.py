"""What the instructor should know about a submission, under the headings of the summary."""

from dataclasses import dataclass, field
from enum import Enum


class Kind(Enum):
    FAILED = "Not graded; the next run tries again"
    NO_NOTEBOOK = "Not graded, as no notebook was handed in"
    UNKNOWN = "Notebooks left out, as the assignment has none of that name"
    MISSING = "Notebooks not handed in, which score 0"
    UNSCORED = "Tests left for you to mark, as their last value is no valid score"
    STOPPED = "Cells that ended the kernel; the rest of the notebook was run without them"
    TIMEOUT = "Cells that ran out of time"
    REFUSED = "Cells that were refused a file, the network or memory"
    WARNING = "Tests that scored 0 only for a warning or other text on standard error"
    SKIP_TAG = "Tests that were tagged to be skipped, and were run"
    DELETED = "Tests that were deleted, and were put back and run"
    DROWNED = "Tests that scored 0 for text on standard error behind a flood of output"
    REPAIRED = "Cells whose nbgrader metadata was damaged, and was repaired"
    LINK = "Links to files outside the submission, which were left out"


@dataclass
class Outcome:
    student: str
    notes: list[tuple[Kind, str]] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return any(kind is Kind.FAILED for kind, _ in self.notes)


@dataclass
class Summary:
    assignment: str
    skipped: int = 0
    """Submissions that had been graded before."""
    outcomes: list[Outcome] = field(default_factory=list)
