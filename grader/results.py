"""What the checks found in one submission."""

from dataclasses import dataclass, field
from typing import Literal

from grader.texts import Text, pick

Status = Literal["graded", "unreadable", "missing", "grader_error"]
Outcome = Literal["passed", "failed", "not_attempted", "timeout", "crashed"]


@dataclass(frozen=True)
class Place:
    """A line of the student's code."""

    file: str
    cell: int
    """The position among all the notebook's cells, from 1. It is 0 in a .py file."""
    line: int


@dataclass
class CheckResult:
    id: str
    title: Text
    public: bool
    points: float
    outcome: Outcome
    mistake: str = ""
    """The key of the named mistake, which the class report counts by."""
    message: Text = field(default_factory=dict)
    call: str = ""
    expected: str = ""
    actual: str = ""
    place: Place | None = None
    """Where the code raised or was stopped. A wrong value has no place."""

    @property
    def score(self) -> float:
        return self.points if self.outcome == "passed" else 0


@dataclass
class LevelResult:
    id: str
    title: Text
    checks: list[CheckResult]
    advice: list[Text] = field(default_factory=list)
    """Pointers to earlier levels that this one builds on."""
    try_id: str = ""
    """Where tries are limited, the digest of all that the code replied. Empty if that was no try."""

    @property
    def score(self) -> float:
        return round(sum(check.score for check in self.checks), 6)

    @property
    def max_score(self) -> float:
        return round(sum(check.points for check in self.checks), 6)

    @property
    def status(self) -> Outcome:
        outcomes = {check.outcome for check in self.checks}
        if len(outcomes) == 1:
            return outcomes.pop()
        if "timeout" in outcomes:
            return "timeout"
        return "crashed" if "crashed" in outcomes else "failed"

    def messages(self, language: str) -> list[str]:
        texts = [check.message for check in self.checks if check.message] + self.advice
        return list(dict.fromkeys(pick(text, language) for text in texts))


@dataclass
class Result:
    assignment: str
    status: Status
    max_score: float
    """Automatic points only, like `score`."""
    language: str = "en"
    file: str = ""
    """The graded file, among those that were handed in."""
    levels: list[LevelResult] = field(default_factory=list)
    written: dict[str, str] = field(default_factory=dict)
    """The answer to each written question that was answered."""
    code: dict[str, str] = field(default_factory=dict)
    """A digest of the code behind each level."""
    problem: Text = field(default_factory=dict)
    """Why there is no score. The student may see it."""
    details: str = ""
    """The traceback of a grader_error. It quotes hidden checks, so it is for the instructor alone."""
    notes: list[Text] = field(default_factory=list)
    """What was skipped or chosen on the way, at no cost in itself."""
    sandboxed: bool = True
    rivals: list[str] = field(default_factory=list)
    """The other files that hold different answers to this assignment."""

    @property
    def score(self) -> float | None:
        return round(sum(level.score for level in self.levels), 6) if self.status == "graded" else None

    @property
    def is_attempt(self) -> bool:
        """False for what cannot be read, and for files that hold nothing of this assignment."""
        if self.status != "graded":
            return self.status == "grader_error"
        mistakes = {check.mistake for level in self.levels for check in level.checks}
        return bool(self.written) or mistakes != {"undefined"}
