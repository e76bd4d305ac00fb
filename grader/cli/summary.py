"""What `grade` prints at the end."""

import json
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from rich.table import Column, Table
from rich.text import Text as Styled

from grader.classroom.changes import Change
from grader.classroom.folder import ClassFolder
from grader.cli.common import console, printable, tell
from grader.course.model import Assignment
from grader.reading.model import Unmatched
from grader.results import Result
from grader.texts import pick

_ROWS = 60
_STYLES = {"passed": "green", "not_attempted": "dim"}


@dataclass
class Tally:
    unmatched: list[Unmatched]
    statuses: Counter[str] = field(default_factory=Counter)
    unchanged: int = 0
    changes: list[Change] = field(default_factory=list)
    without_score: list[str] = field(default_factory=list)
    first_error: str = ""

    def add(self, result: Result, fresh: bool, change: Change | None) -> None:
        self.statuses[result.status] += 1
        self.unchanged += not fresh and result.status == "graded"
        self.changes += [change] if change else []
        self.first_error = self.first_error or result.details
        if result.status != "graded":
            self.without_score.append(f"{_who(result)}: {result.status}. {pick(result.problem, 'en')}")


def print_json(folder: ClassFolder, assignment: Assignment, tally: Tally, dry_run: bool) -> None:
    """One submission at a time, so that memory does not grow with the class."""
    head = {
        "assignment": assignment.name,
        "dry_run": dry_run,
        "unchanged": tally.unchanged,
        "changes": [vars(change) for change in sorted(tally.changes, key=lambda change: change.student)],
        "unmatched": [{"path": each.path, "reason": pick(each.reason, "en")} for each in tally.unmatched],
    }
    sys.stdout.write(f'{json.dumps(head)[:-1]}, "submissions": [')
    for position, result in enumerate(folder.results(assignment.name)):
        sys.stdout.write(f"{',' if position else ''}\n{json.dumps(_as_json(result))}")
    sys.stdout.write("]}\n")


def _as_json(result: Result) -> dict[str, Any]:
    facts = (
        "student",
        "name",
        "status",
        "score",
        "max_score",
        "language",
        "file",
        "submitted_at",
        "sandboxed",
    )
    return {fact: getattr(result, fact) for fact in facts} | {
        "message": pick(result.problem, result.language),
        "notes": [pick(note, result.language) for note in result.notes],
        "levels": [
            {fact: getattr(level, fact) for fact in ("id", "status", "score", "max_score")}
            | {"messages": level.messages(result.language)}
            for level in result.levels
        ],
    }


def print_table(folder: ClassFolder, assignment: Assignment, tally: Tally, dry_run: bool) -> None:
    console.print(_table(folder, assignment))
    tell("Levels: " + ", ".join(f"{n} {level.id}" for n, level in enumerate(assignment.levels, 1)), "dim")
    if (hidden := tally.statuses.total() - _ROWS) > 0:
        tell(f"... and {hidden} more, in the CSV.")
    _section("No score", sorted(tally.without_score))
    _section("Files to look at", [f"{each.path}: {pick(each.reason, 'en')}" for each in tally.unmatched])
    changes = sorted(map(_describe, tally.changes))
    _section("Scores that would change" if dry_run else "Scores that changed", changes)
    counts = ", ".join(f"{count} {status}" for status, count in tally.statuses.most_common())
    tell(
        f"\n{counts or 'Nothing graded'}" + f" ({tally.unchanged} unchanged)" * bool(tally.unchanged) + ".",
        "bold",
    )
    if dry_run:
        tell(f"{len(changes)} of the scores would change. This was a dry run: nothing was written.")
        return
    tell(f"Report:   {folder.reports / assignment.name}.html")
    tell(f"Grades:   {folder.reports / assignment.name}.csv")
    tell(f"Feedback: {folder.root / 'feedback'}")


def _table(folder: ClassFolder, assignment: Assignment) -> Table:
    levels = [Column(str(number), justify="right") for number in range(1, len(assignment.levels) + 1)]
    score = Column(f"Score /{assignment.max_score:g}", justify="right", no_wrap=True)
    table = Table(Column("Student", overflow="fold"), score, *levels, box=None, pad_edge=False)
    for result in islice(folder.results(assignment.name), _ROWS):
        points = [Styled(f"{level.score:g}", _STYLES.get(level.status, "red")) for level in result.levels]
        table.add_row(
            printable(_who(result)), result.status if result.score is None else f"{result.score:g}", *points
        )
    return table


def _who(result: Result) -> str:
    return " ".join(f"{result.student} {result.name}".split())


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
