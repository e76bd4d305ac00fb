"""Loading a student's code: running its statements in order, and reporting what became of them."""

import ast
import builtins
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from grader.checkkit.runner import describe
from grader.runtime.answers import Answer, Rank
from grader.runtime.dependencies import DECLARATIONS, Dependencies, Step
from grader.runtime.inputs import (
    EXPECTED_CAUSES,
    MOST_CHECKPOINTS,
    MOST_PROBLEMS,
    SETUP_FILE,
    Announcement,
    Code,
    Setup,
    cell_file,
)
from grader.runtime.names import ANY_NAME
from grader.runtime.statements import Statement, statements_of, unwritten_parts
from grader.runtime.tolerant_shell import FLAGS, TolerantShell

# The report must still be right after a cell has patched one of these.
globals()["__builtins__"] = dict(vars(builtins))


class Program:
    """Made once from the handout; each sandbox then loads one student's code into its own copy."""

    def __init__(self, setup: Setup, shell: TolerantShell, is_students: Callable[[FrameType], bool]) -> None:
        self._setup, self._shell, self._is_students = setup, shell, is_students
        self._given_cells = {*setup.lesson_cells, *setup.stubs}
        lesson = [found for cell in setup.lesson_cells for found in statements_of(cell)]
        stubs = [found for cell in setup.stubs for found in statements_of(cell)]
        self._lesson_names = {found.text: found.names for found in lesson}
        self._stub_parts = {name: unwritten_parts(stub.node) for stub in stubs for name in stub.names.binds}
        self.namespace: dict[str, Any] = shell.user_ns
        self.answers = {name: Answer() for name in setup.names}
        self.steps: list[Step] = []
        self._problems: list[dict[str, Any]] = []
        self._tools: dict[str, Any] = {}
        self._answering: dict[int, bool] = {}
        self._stale: set[str] = set()
        """The names whose last statement met a stub or a forbidden library."""
        self._effects: dict[int, set[str]] = {}
        """For each step that ran, the names that it changed. ANY_NAME if it may have changed anything."""
        shell.on_error = self._note
        shell.builtin_trap.__enter__()
        shell.display_trap.__enter__()
        exec(compile(setup.prelude, SETUP_FILE, "exec", FLAGS), self.namespace)

    def read(self, code: Code, scratch: Path, may_run: Callable[[Announcement], bool]) -> None:
        """The judge is asked before each cell is parsed and each statement is run."""
        self._scratch, self._may_run, self._sources = scratch, may_run, dict(code.cells)
        self._shell.import_own_files(scratch)
        for cell, source in code.cells:
            if source in self._given_cells or may_run(Announcement(cell, -1, 1, True, [])):
                self._shell.remember(cell_file(cell), source)
                found = statements_of(source)
                self.steps += [Step(cell, each, each.text in self._lesson_names) for each in found]
        self._first_of_cell = {step.cell: n for n, step in reversed(list(enumerate(self.steps)))}
        self._dependencies = Dependencies(self.steps)
        self._needed = self._dependencies.needed_by(self.answers)
        self._waiting = sorted(self._dependencies.to_run(), reverse=True)

    def run(self, until: int | None) -> None:
        """Go on to just before the step `until`, or to the end."""
        while self._waiting and (until is None or self._waiting[-1] < until):
            self._take(self._waiting.pop())
        # A later `max = 0.9` or `tree = ...` must not take away what an answer was written with.
        lost = self._tools.keys() - self._tools_among(self._tools).keys()
        self.namespace.update({name: self._tools[name] for name in lost})
        self.namespace.update({name: a.value for name, a in self.answers.items() if a.value is not None})
        if until is None:
            os.chdir(self._scratch)

    def report(self) -> dict[str, Any]:
        reached = {level: self._dependencies.reach(names) for level, names in self._setup.levels.items()}
        graded = self.answers.keys()
        return {
            "problems": self._problems[:MOST_PROBLEMS],
            "unwritten": [name for name in graded if self.answers[name].rank != Rank.OWN],
            "borrowed": [name for name in graded if self.answers[name].rank == Rank.LIBRARY],
            # What the student's other files use is not known.
            "uses": {
                level: [name for name in graded if name in names or self._shell.ran_files]
                for level, names in reached.items()
            },
            "checkpoints": {level: self._checkpoints(level, names) for level, names in reached.items()},
        }

    def _take(self, position: int) -> None:
        cell, statement, _ = self.steps[position]
        binds, stub = statement.names.binds, self._is_stub(statement)
        if stub and all(self.answers[name].rank == Rank.OWN for name in binds & self.answers.keys()):
            return
        if statement.is_local and not self._holds_only_answer(cell):
            return
        index, needed = position - self._first_of_cell[cell], position in self._needed
        declares = isinstance(statement.node, DECLARATIONS)
        if not self._may_run(
            Announcement(cell, index, statement.line, needed, sorted(binds)[:100], declares)
        ):
            return
        before = {name: self.namespace.get(name) for name in binds}
        self._stale -= binds - statement.names.reads
        self._shell.run_statement(self._with_automagic(statement, cell), cell_file(cell), self.namespace)
        if declares and ANY_NAME not in binds:
            self._effects[position] = {name for name in binds if self.namespace.get(name) is not before[name]}
        elif statement.node:
            self._effects[position] = {ANY_NAME}
            self._stay_in_folder()
        for name, answer in self.answers.items():
            if name in self._setup.values:
                answer.consider_value(self.namespace.get(name), position)
            else:
                answer.consider(self.namespace.get(name), position, stub, self._scratch)
        if needed:
            self._tools |= self._tools_among(statement.names.reads)

    def _holds_only_answer(self, cell: int) -> bool:
        """Whether it defines a graded name that has no answer above it."""
        if cell not in self._answering:
            binds = {name for step in self.steps if step.cell == cell for name in step.statement.names.binds}
            self._answering[cell] = any(
                self.answers[name].rank != Rank.OWN for name in binds & self.answers.keys()
            )
        return self._answering[cell]

    def _with_automagic(self, statement: Statement, cell: int) -> Statement:
        """A cell such as `ls` is Python, and yet a magic unless there is a variable of that name."""
        source = self._sources[cell].strip()
        if isinstance(statement.node, ast.Expr) and "\n" not in source and not source.startswith("%"):
            with suppress(Exception):
                if (python := self._shell.transform_cell(source).strip()) != source:
                    [magic] = statements_of("\n" * (statement.line - 1) + python)
                    return magic
        return statement

    def _stay_in_folder(self) -> None:
        """Nothing can be read or written outside it."""
        with suppress(OSError):
            if Path.cwd().is_relative_to(self._scratch):
                return
        os.chdir(self._scratch)

    def _checkpoints(self, level: str, reached: set[str]) -> list[int]:
        """Where the student saw this level's answer at work, if what ran afterwards may have spoiled it.

        That is at each of its self-checks below its last definition, or else straight after the definition.
        """
        if any(self.answers[name].rank != Rank.OWN for name in self._setup.levels[level]):
            return []
        defined = max((self.answers[name].position for name in reached & self.answers.keys()), default=-1)
        threats = (n for n, names in self._effects.items() if ANY_NAME in names or names & reached)
        last_threat = max(threats, default=-1)
        if last_threat <= defined:
            return []
        later = range(defined + 1, len(self.steps))
        points = [n for n in later if self.steps[n].statement.text.replace("'", '"') == f'check("{level}")']
        if not points:
            cell_end = next(
                (n for n in later if self.steps[n].cell != self.steps[defined].cell), len(self.steps)
            )
            points = sorted({defined + 1, cell_end})
        return [point for point in points if point <= last_threat][:MOST_CHECKPOINTS]

    def _tools_among(self, names: Iterable[str]) -> dict[str, Any]:
        """Those that now stand for a function, a class or a module, as opposed to data."""
        values = {name: self.namespace.get(name, vars(builtins).get(name)) for name in names}
        return {
            name: value for name, value in values.items() if callable(value) or isinstance(value, ModuleType)
        }

    def _is_stub(self, statement: Statement) -> bool:
        if statement.text.endswith("=...") and statement.text.removesuffix("=...") in self._setup.values:
            return True
        parts = self._stub_parts.get(getattr(statement.node, "name", ""))
        return bool(parts and parts <= unwritten_parts(statement.node))

    def _note(self, error: BaseException, statement: Statement, file: str) -> None:
        where = {"file": file, "line": statement.line, "binds": sorted(statement.names.binds)}
        if not isinstance(error, SyntaxError):
            problem = describe(error, self._is_students) | where
            follows = not self._stale.isdisjoint(statement.names.reads) and not isinstance(error, NameError)
            if follows or problem.get("cause") in EXPECTED_CAUSES:
                self._stale |= statement.names.binds
            if not follows:  # It met an older value, as it would not in the student's notebook.
                self._problems.append(problem)
            return
        if statement.node and error.filename and error.filename.startswith((file, str(self._scratch))):
            where |= {"file": error.filename, "line": error.lineno or 1}
        self._problems.append(
            where | {"kind": "SyntaxError", "detail": str(error.msg)[:300], "cause": "syntax"}
        )
