"""What a student sees of a result while they can still try again.

Points and the names of mistakes come from the class's seed. Calls, values, lines and exception text come from
a practice run on another seed, whose sandbox never held a hidden input.
"""

from dataclasses import dataclass, field

from grader.classroom.models import Attempt
from grader.course.model import Assignment
from grader.judge.concealing import conceal
from grader.results import Result


@dataclass(frozen=True)
class Evaluation:
    """All of it may be shown to the attempt's members."""

    attempt: Attempt
    result: Result | None
    """None until there is a verdict. Until `complete`, it holds only the level that was asked for."""
    complete: bool = False
    """Every level is graded, and the result is in the record."""
    slow: bool = False
    """There is no verdict yet because the code takes long, as an endless loop does."""
    examples: set[str] = field(default_factory=set)
    """The checks whose details come from other inputs, on which the same mistake showed."""


def with_examples(result: Result, practice: Result | None, assignment: Assignment) -> tuple[Result, set[str]]:
    shown, examples = conceal(result, assignment), set()
    if practice:
        shown.notes = practice.notes
        practised = {check.id: check for level in practice.levels for check in level.checks}
        for level in shown.levels:
            for position, check in enumerate(level.checks):
                example = practised.get(check.id)
                same = example and (example.outcome, example.mistake) == (check.outcome, check.mistake)
                if example and same and check.outcome != "passed":
                    level.checks[position] = example
                    examples.add(check.id)
    return shown, examples
