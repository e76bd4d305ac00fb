"""What `grade` prints at the end."""

import json
import sys
from collections import Counter

from rich.table import Column, Table
from rich.text import Text as Styled

from grader.batch import Outcome
from grader.classroom.changes import Change
from grader.classroom.folder import ClassFolder
from grader.classroom.grade_model import Grade
from grader.classroom.grades import result_behind
from grader.classroom.models import Person, Unassigned
from grader.cli.common import console, printable, tell
from grader.course.model import Assignment
from grader.reports.as_json import submission_json
from grader.reports.class_report import report_name
from grader.texts import Text, pick, say

_ROWS = 60
_STYLES = {"passed": "green", "not_attempted": "dim"}


def print_json(folder: ClassFolder, assignment: Assignment, outcome: Outcome, dry_run: bool) -> None:
    """One submission at a time, so that memory does not grow with the class."""
    head = {
        "assignment": assignment.name,
        "dry_run": dry_run,
        "unchanged": outcome.unchanged,
        "changes": [vars(change) for change in outcome.changes],
        "unmatched": [
            *(_entry(each.path, each.reason, each.likely_owners) for each in outcome.unassigned),
            *(_entry(path, reason) for path, reason in _to_look_at(outcome)),
        ],
    }
    sys.stdout.write(f'{json.dumps(head)[:-1]}, "submissions": [')
    for position, grade in enumerate(outcome.grades):
        entry = submission_json(grade.person, grade.attempt, result_behind(grade, assignment))
        sys.stdout.write(f"{',' if position else ''}\n{json.dumps(entry)}")
    sys.stdout.write("]}\n")


def _entry(path: str, reason: Text, likely: list[Person] | None = None) -> dict[str, object]:
    owners = {} if likely is None else {"likely_owners": [person.student for person in likely]}
    return {"path": path, "reason": pick(reason, "en"), **owners}


def _to_look_at(outcome: Outcome) -> list[tuple[str, Text]]:
    ignored = {
        attempt.origin or attempt.source: say("intake.no_attempt", student=grade.person)
        for grade in outcome.grades
        for attempt in grade.ignored
        if grade.total is not None
    }
    return sorted((ignored | {each.path: each.reason for each in outcome.notices}).items())


def print_unassigned(folder: ClassFolder, assignment: Assignment, files: list[Unassigned]) -> None:
    if files:
        tell(f"Unassigned, and so not graded ({len(files)}):", "bold yellow")
    for file in files[:_ROWS]:
        likely = ", ".join(map(str, file.likely_owners[:5]))
        tell(f"  #{file.pk} {file.path}: {pick(file.reason, 'en')}" + f" Likely: {likely}." * bool(likely))
    if (hidden := len(files) - _ROWS) > 0:
        tell(f"  ... and {hidden} more, in the report.")
    if files:
        tell(f"To say whose one is: {folder.command(f'assign {assignment.name} FILE ID')}\n")


def print_table(
    folder: ClassFolder, assignment: Assignment, outcome: Outcome, dry_run: bool, section: str = ""
) -> None:
    grades = outcome.grades
    print_unassigned(folder, assignment, outcome.unassigned)
    console.print(_table(assignment, grades[:_ROWS]))
    tell("Levels: " + ", ".join(f"{n} {level}" for level, n in assignment.numbers.items()), "dim")
    if (hidden := len(grades) - _ROWS) > 0:
        tell(f"... and {hidden} more, in the CSV.")
    _section(
        "No score",
        [
            f"{grade.person}: {grade.status}. {pick(result_behind(grade, assignment).problem, 'en')}"
            for grade in grades
            if grade.total is None
        ],
    )
    _section("Late penalties, which the scores above are without", _first(_penalties(grades)))
    _section("Groups, whose members share one grade", _first(_groups(grades)))
    _section("Files to look at", [f"{path}: {pick(reason, 'en')}" for path, reason in _to_look_at(outcome)])
    changes = list(map(_describe, outcome.changes))
    _section("Scores that would change" if dry_run else "Scores that changed", changes)
    statuses = Counter(grade.status for grade in grades)
    statuses += Counter(unassigned=len(outcome.unassigned))
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    unchanged = f" ({outcome.unchanged} unchanged)" if outcome.unchanged else ""
    tell(f"\n{counts or 'Nothing graded'}{unchanged}.", "bold")
    if dry_run:
        tell(f"{len(changes)} of the scores would change. This was a dry run: nothing was written.")
        return
    tell(f"Report:   {folder.reports / assignment.name}.html")
    if section and (report := folder.reports / report_name(assignment.name, "en", section)).exists():
        tell(f"Section:  {report}")
    tell(f"Grades:   {folder.reports / assignment.name}.csv")
    tell(f"Feedback: {folder.root / 'feedback'}")


def _penalties(grades: list[Grade]) -> list[str]:
    return [f"{grade.person}: {pick(grade.lateness, 'en')}" for grade in grades if grade.penalty]


def _groups(grades: list[Grade]) -> list[str]:
    return sorted({", ".join(map(str, each.history.members)) for each in grades if each.history.members[1:]})


def _first(lines: list[str]) -> list[str]:
    return lines[:_ROWS] + [f"... and {len(lines) - _ROWS} more."] * (len(lines) > _ROWS)


def _table(assignment: Assignment, grades: list[Grade]) -> Table:
    levels = [Column(str(place), justify="right") for place in assignment.numbers.values()]
    score = Column(f"Score /{assignment.max_score:g}", justify="right", no_wrap=True)
    table = Table(Column("Student", overflow="fold"), score, *levels, box=None, pad_edge=False)
    for grade in grades:
        result = result_behind(grade, assignment)
        points = [Styled(f"{level.score:g}", _STYLES.get(level.status, "red")) for level in result.levels]
        no_score = "by hand" if grade.total is not None else grade.status
        total = no_score if result.score is None else f"{result.score:g}"
        table.add_row(printable(str(grade.person)), total, *points)
    return table


def _describe(change: Change) -> str:
    before, after = (
        value if isinstance(value, str) else f"{value:g}" for value in (change.before, change.after)
    )
    checks = ", ".join(f"{check} {gain:+g}" for check, gain in change.checks.items())
    return f"{change.student}: {before} -> {after}" + f" ({checks})" * bool(checks)


def _section(title: str, lines: list[str]) -> None:
    if lines:
        tell(f"\n{title}:", "bold")
        tell("\n".join(f"  {' '.join(line.split())}" for line in lines))
