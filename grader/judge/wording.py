"""Telling a student why a check failed, and what was skipped."""

import re
import unicodedata
from dataclasses import replace
from functools import reduce

from grader import limits
from grader.checkkit.explanations import explain, failing_call
from grader.checkkit.student import Connection, StudentError
from grader.course.model import Assignment, Level
from grader.judge.loading import Loading
from grader.results import CheckResult, Outcome, Place
from grader.runtime.inputs import EXPECTED_CAUSES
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
        connection = connection or Connection(lambda *_: None, (), ())
        called, call = failing_call(failure, connection)
        source = call.source() if call else ""
        if not isinstance(failure, AssertionError):
            check = replace(check, place=self._locate(failure))
        if isinstance(failure, Stopped):
            cause = self._cause(failure)
            message = say("judge.stopped", called=called, place=self._place(failure), cause=cause)
            mistake = _mistake(failure)
            outcome: Outcome = "timeout" if mistake == "timeout" else "crashed"
            return replace(check, outcome=outcome, mistake=mistake, message=message, call=source)
        name = called.split(".")[0]
        if getattr(failure, "cause", "") == "forbidden" and name in self._loading.report.borrowed:
            message = say("judge.borrowed", name=name, library=getattr(failure, "name", ""))
            return replace(check, outcome="not_attempted", mistake="undefined", message=message)
        if isinstance(failure, StudentError) and (spoiled := self._spoiled(failure)):
            name, problem = spoiled
            message = say("judge.spoiled", name=name, place=self._place(problem), cause=self._cause(problem))
            return replace(
                check,
                outcome="failed",
                mistake=_mistake(problem),
                message=message,
                place=self._locate(problem),
            )
        found = explain(failure, connection)
        template = self._assignment.mistakes.get(found.key) or catalogue("checks")[found.template]
        place = self._place(failure) if isinstance(failure, StudentError) else ""
        check = replace(check, mistake=found.key, message=fill(template, **{"place": place} | found.values))
        if found.not_attempted:
            return replace(check, outcome="not_attempted")
        if call and not source and found.key == "exception" and (inputs := call.outline()):
            check.message = say("judge.with_inputs", message=check.message, inputs=inputs)
        return replace(check, outcome="failed", call=source, expected=found.expected, actual=found.actual)

    def stopped_cell(self, stop: Stopped) -> Text:
        return say("judge.stopped_cell", place=self._place(stop), cause=self._cause(stop))

    def stood_in(self, names: list[str]) -> Text:
        return say("judge.stood_in", names=", ".join(names))

    def misfit(self, names: tuple[str, ...]) -> Text:
        return say("judge.misfit", names=", ".join(names))

    def builds_on(self, level: Level, failed: list[Level]) -> list[Text]:
        """One line on the earlier levels that failed and whose code this one uses."""
        used = {*level.names, *self._loading.report.uses.get(level.id, ())}
        titles = [say("judge.quoted", title=other.title) for other in failed if used & set(other.names)]
        return [say("judge.builds_on", levels=_listed(titles))] if titles else []

    def notes(self) -> list[Text]:
        problems = [problem for problem in self._loading.problems if not self._is_expected(problem)]
        notes = [
            say("judge.skipped", place=self._place(p), cause=self._cause(p)) for p in problems[:_MOST_NOTES]
        ]
        if len(problems) > _MOST_NOTES:
            notes.append(say("judge.more_skipped", count=len(problems) - _MOST_NOTES))
        return [*notes, say("judge.hurried")] if self._loading.hurried else notes

    def _is_expected(self, problem: StudentError | Stopped) -> bool:
        """Such a problem, and what follows from it, needs no note."""
        seen = []
        while isinstance(problem, StudentError) and problem.kind == "NameError" and problem not in seen:
            seen.append(problem)
            problem = self._loading.undefined_by.get(problem.name, problem)
        return problem.cause in EXPECTED_CAUSES

    def _spoiled(self, error: StudentError) -> tuple[str, StudentError | Stopped] | None:
        """The missing name behind an error, and the skipped statement that would have defined it."""
        name = error.name.split(".")[0]
        missing = error.kind == "NameError" or name in self._loading.report.unwritten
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


def _mistake(problem: StudentError | Stopped) -> str:
    return "timeout" if problem.cause == "slow_statement" else problem.cause


def _listed(items: list[Text]) -> Text:
    return reduce(lambda first, second: say("judge.listed", first=first, second=second), items)
