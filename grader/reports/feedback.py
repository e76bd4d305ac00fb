"""One student's feedback page."""

from datetime import datetime
from typing import NamedTuple

from grader.classroom.grade_model import Grade
from grader.course.model import Assignment
from grader.reports.pages import render
from grader.results import CheckResult, LevelResult, Result


class Finding(NamedTuple):
    """Checks of one level that have the same thing to say."""

    checks: list[CheckResult]
    examples: list[CheckResult]


def feedback_page(assignment: Assignment, grade: Grade, result: Result) -> str:
    found = {level.id: level for level in result.levels}
    return render(
        "feedback.html",
        result.language,
        assignment=assignment,
        grade=grade,
        result=result,
        submitted=_time(grade.attempt.time) if grade.attempt and grade.attempt.time else "",
        levels=[
            (part, found[part.id], _findings(found[part.id])) for part in grade.levels if part.id in found
        ],
    )


def _findings(level: LevelResult) -> list[Finding]:
    groups: dict[tuple[str, ...], list[CheckResult]] = {}
    for check in level.checks:
        groups.setdefault(tuple(check.message.values()) or (check.id,), []).append(check)
    return [Finding(checks, _examples(checks)) for checks in groups.values()]


def _examples(checks: list[CheckResult]) -> list[CheckResult]:
    """Each different comparison, or else one call that shows the fault."""
    failed = [check for check in checks if check.outcome not in ("passed", "not_attempted")]
    compared = {(c.call, c.expected, c.actual): c for c in failed if c.expected or c.actual}
    return list(compared.values()) or [check for check in failed if check.call][:1]


def _time(iso: str) -> str:
    return f"{datetime.fromisoformat(iso):%Y-%m-%d %H:%M %Z}".strip()
