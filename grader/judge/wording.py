"""Telling a student why a check failed, and what was skipped."""

import re
import unicodedata
from dataclasses import replace

from grader import limits
from grader.checkkit.explanations import explain
from grader.checkkit.student import Connection, StudentError
from grader.course.model import Assignment, Level
from grader.judge.session import Loading
from grader.results import CheckResult, LevelResult, Outcome, Place
from grader.sandbox.client import Stopped
from grader.texts import Text, catalogue, fill, say

Failure = AssertionError | StudentError | Stopped

_MOST_NOTES = 12
_CELL = re.compile(r"<cell (\d{1,9})>")
_CODE_POINT = re.compile(r"U\+([0-9A-F]{4})\b")


class Wording:
    def __init__(self, assignment: Assignment, file: str, loading: Loading) -> None:
        self._assignment, self._file, self._loading = assignment, file, loading

    def failed(self, check: CheckResult, failure: Failure, connection: Connection | None) -> CheckResult:
        called = connection.last_name if connection else ""
        call = connection.describe_last_call() if connection else ""
        if not isinstance(failure, AssertionError):
            check = replace(check, place=self._locate(failure))
        if isinstance(failure, Stopped):
            message = say(
                "judge.stopped", called=called, place=self._place(failure), cause=self._cause(failure)
            )
            outcome: Outcome = "timeout" if failure.cause == "timeout" else "crashed"
            return replace(check, outcome=outcome, mistake=failure.cause, message=message, call=call)
        if isinstance(failure, StudentError) and (spoiled := self._spoiled(failure)):
            name, problem = spoiled
            message = say("judge.spoiled", name=name, place=self._place(problem), cause=self._cause(problem))
            return replace(
                check, outcome="failed", mistake=problem.cause, message=message, place=self._locate(problem)
            )
        found = explain(failure, called)
        template = self._assignment.mistakes.get(found.key) or catalogue("checks")[found.key]
        place = self._place(failure) if isinstance(failure, StudentError) else ""
        check = replace(check, mistake=found.key, message=fill(template, **{"place": place} | found.values))
        if found.not_attempted:
            return replace(check, outcome="not_attempted")
        return replace(check, outcome="failed", call=call, expected=found.expected, actual=found.actual)

    def stopped_cell(self, stop: Stopped) -> Text:
        return say("judge.stopped_cell", place=self._place(stop), cause=self._cause(stop))

    def advice(self, level: Level, earlier: list[LevelResult]) -> list[Text]:
        """Point at the earlier levels that failed and whose code this one uses."""
        used = {name for own in level.names for name in [own, *self._loading.uses.get(own, [])]}
        names = {other.id: other.names for other in self._assignment.levels}
        advice, named = [], set[str]()
        for other in earlier:
            if other.status != "passed" and (shared := used & set(names[other.id]) - named):
                advice.append(
                    say("judge.builds_on", level=other.title, id=other.id, names=", ".join(sorted(shared)))
                )
                named |= shared
        return advice

    def notes(self) -> list[Text]:
        problems = [problem for problem in self._loading.problems if not self._is_expected(problem)]
        notes = [
            say("judge.skipped", place=self._place(p), cause=self._cause(p)) for p in problems[:_MOST_NOTES]
        ]
        if len(problems) > _MOST_NOTES:
            notes.append(say("judge.more_skipped", count=len(problems) - _MOST_NOTES))
        return [*notes, say("judge.hurried")] if self._loading.hurried else notes

    def _is_expected(self, problem: StudentError | Stopped) -> bool:
        """A scratch cell may try out a stub or a forbidden library. That, and what follows, needs no note."""
        seen = []
        while isinstance(problem, StudentError) and problem.kind == "NameError" and problem not in seen:
            seen.append(problem)
            problem = self._loading.undefined_by.get(problem.name, problem)
        return problem.cause in ("not_attempted", "unfinished", "forbidden")

    def _spoiled(self, error: StudentError) -> tuple[str, StudentError | Stopped] | None:
        """The missing name behind an error, and the skipped statement that would have defined it."""
        name = error.name.split(".")[0]
        missing = error.kind == "NameError" or name in self._loading.unwritten
        problem = self._loading.undefined_by.get(name)
        if missing and problem and problem.cause not in ("not_attempted", "unfinished"):
            return name, problem
        return None

    def _locate(self, problem: StudentError | Stopped) -> Place | None:
        if cell := _CELL.fullmatch(problem.file):
            return Place(self._file, int(cell[1]), problem.line)
        return Place(problem.file, 0, problem.line) if problem.file else None

    def _place(self, problem: StudentError | Stopped) -> Text | str:
        place = self._locate(problem)
        if not place:
            return ""
        if place.cell:
            return say("judge.in_cell", cell=place.cell, line=place.line)
        return say("judge.in_file", file=place.file, line=place.line)

    def _cause(self, problem: StudentError | Stopped) -> Text:
        if isinstance(problem, Stopped):
            sizes = {"memory": limits.MEMORY_BYTES // limits.MB, "disk": limits.SCRATCH_BYTES // limits.MB}
            return say(f"judge.{problem.cause}", detail=problem.detail, processes=limits.PROCESSES, **sizes)
        if problem.cause == "forbidden":
            return say("judge.banished", name=problem.name)
        if problem.cause != "syntax":
            return say("judge.raised", kind=problem.kind, detail=problem.detail)
        for point in _CODE_POINT.findall(problem.detail):
            character = chr(int(point, 16))
            if unicodedata.east_asian_width(character) in "FWA":
                return say("judge.full_width", character=character, point=point)
        return say("judge.syntax", detail=problem.detail)
