"""A result as a student may see it while they can still try again.

Student code sees the hidden inputs, and can put them into an exception's text or name, a returned value or a
line number, in that check or any later one. So nothing is filtered out of the result. A new one is built from
the assignment, and takes only each check's outcome, the key of its mistake, and each level's advice, which
names nothing but the assignment's own levels and functions.
"""

from string import Formatter

from grader.course.model import Assignment
from grader.results import CheckResult, LevelResult, Result
from grader.texts import Text, catalogue


def conceal(result: Result, assignment: Assignment) -> Result:
    """The same points, with only the author's fixed words for each failure."""
    levels = [
        LevelResult(
            level.id, level.title, [_concealed(check, assignment) for check in level.checks], level.advice
        )
        for level in result.levels
    ]
    # These others were read from the files, before any code ran.
    return Result(
        result.assignment,
        result.status,
        result.max_score,
        language=result.language,
        file=result.file,
        rivals=result.rivals,
        levels=levels,
        written=result.written,
        code=result.code,
        problem=result.problem,
        sandboxed=result.sandboxed,
    )


def _concealed(check: CheckResult, assignment: Assignment) -> CheckResult:
    bare = CheckResult(check.id, check.title, check.public, check.points, check.outcome)
    if check.outcome != "passed":
        known = catalogue("checks") | catalogue("concealed") | assignment.mistakes
        bare.mistake = check.mistake if check.mistake in known else "assertion"
        bare.message = _without_values(known[bare.mistake])
    return bare


def _without_values(template: Text) -> Text:
    blanks = {None: "", "place": ""}
    return {
        language: "".join(words + blanks.get(name, "…") for words, name, _, _ in Formatter().parse(sentence))
        for language, sentence in template.items()
    }
