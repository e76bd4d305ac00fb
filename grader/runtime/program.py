"""Which of a student's statements run, and which definition of each graded name counts."""

import __future__

import ast
import builtins
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from grader.checkkit.runner import describe
from grader.runtime.inputs import SETUP_FILE, Code, Setup
from grader.runtime.shell import Shell
from grader.runtime.shims import tidy_up
from grader.runtime.statements import Statement, is_unwritten, statements_of, unwritten_parts

_STUB, _LIBRARY, _OWN = range(3)
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag  # one that names a missing import costs nothing


class Step(NamedTuple):
    cell: int
    statement: Statement
    from_handout: bool


class Program:
    """Made once from the handout; each sandbox then loads one student's code into its own copy."""

    def __init__(self, setup: Setup, shell: Shell) -> None:
        self.names, self.lesson_cells = setup.names, set(setup.lesson_cells)
        self.handout = {found.text for cell in setup.lesson_cells for found in statements_of(cell)}
        stubs = [found for cell in setup.stubs for found in statements_of(cell)]
        self.stub_parts = {name: unwritten_parts(stub.node) for stub in stubs for name in stub.binds}
        self.module = shell.user_module
        self.namespace = vars(self.module)
        self.scratch = Path()
        self.problems: list[dict[str, Any]] = []
        shell.builtin_trap.activate()
        exec(compile(setup.prelude, SETUP_FILE, "exec", _LAZY_ANNOTATIONS), self.namespace)

    def is_students(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(("<cell ", str(self.scratch)))

    def load(
        self, code: Code, skipped: list[int], needed_only: bool, announce: Callable[[int, int, int], None]
    ) -> dict[str, Any]:
        """Run the code, announcing each step's number, cell and line, and report what went wrong."""
        self.scratch, sys.modules["__main__"] = Path.cwd(), self.module
        sys.path_hooks.insert(0, self._finder_for)
        steps = []
        for cell, source in code.cells:
            if -cell - 1 not in skipped:
                if source not in self.lesson_cells:
                    announce(-cell - 1, cell, 1)
                steps += [Step(cell, found, found.text in self.handout) for found in statements_of(source)]
        chosen: dict[str, tuple[int, Any]] = {}
        tools: dict[str, Any] = {}
        needed = _reach(steps, [*self.names, "*"])
        for number in self._steps_to_run(steps, needed if needed_only else None):
            step = steps[number]
            stub = self._is_stub(step.statement)
            if number in skipped or (
                stub and all(chosen.get(n, (_STUB,))[0] == _OWN for n in step.statement.binds)
            ):
                continue
            announce(number, step.cell, step.statement.line)
            self._run(step.statement, f"<cell {step.cell}>", self.namespace)
            for name in self.names:
                self._consider(name, chosen, stub)
            if needed & step.statement.binds:
                tools |= self._tools_among(step.statement.reads)
        # A later `max = 0.9` or `tree = ...` must not take away what an answer was written with.
        self.namespace.update({name: tools[name] for name in tools.keys() - self._tools_among(tools).keys()})
        self.namespace.update({name: value for name, (_, value) in chosen.items()})
        tidy_up(self.scratch)
        return {
            "problems": self.problems[:100],
            "skipped": [sorted(steps[n].statement.binds) if 0 <= n < len(steps) else [] for n in skipped],
            "unwritten": [name for name in self.names if chosen.get(name, (_STUB,))[0] != _OWN],
            "uses": {name: sorted(_reach(steps, [name]) & set(self.names)) for name in self.names},
        }

    def _steps_to_run(self, steps: list[Step], needed: set[str] | None) -> list[int]:
        """The student's own statements, and those of the lesson that they take a name from."""
        pending = [
            number
            for number, (_, found, from_handout) in enumerate(steps)
            if not from_handout and (needed is None or needed & (found.binds | found.changes))
        ]
        binders: dict[str, list[int]] = {}
        for number, step in enumerate(steps):
            for name in step.statement.binds:
                binders.setdefault(name, []).append(number)
        chosen = set(pending)
        while pending:
            number = pending.pop()
            for name in steps[number].statement.reads & binders.keys():
                earlier = [binder for binder in binders[name] if binder < number]
                source = earlier[-1] if earlier else min(binders[name], key=lambda n: steps[n].from_handout)
                if source not in chosen:
                    chosen.add(source)
                    pending.append(source)
        return sorted(chosen)

    def _tools_among(self, names: Iterable[str]) -> dict[str, Any]:
        """Those that now stand for a function, a class or a module, as opposed to data."""
        values = {name: self.namespace.get(name, vars(builtins).get(name)) for name in names}
        return {
            name: value for name, value in values.items() if callable(value) or isinstance(value, ModuleType)
        }

    def _is_stub(self, statement: Statement) -> bool:
        parts = self.stub_parts.get(getattr(statement.node, "name", ""))
        return bool(parts and parts <= unwritten_parts(statement.node))

    def _run(self, statement: Statement, file: str, namespace: dict[str, Any]) -> None:
        node = statement.node
        where = {"file": file, "line": statement.line, "binds": sorted(statement.binds)}
        if isinstance(node, ast.ClassDef):  # a method that was pasted above its own stub
            unwritten = unwritten_parts(node)
            node.body = [
                part for part in node.body if not is_unwritten(part) or getattr(part, "name", "") in unwritten
            ]
        try:
            if node is None:
                raise statement.error or SyntaxError
            exec(compile(ast.Module([node], []), file, "exec", _LAZY_ANNOTATIONS), namespace)
        except MemoryError:
            raise
        except SyntaxError as error:
            if node is not None and error.filename and error.filename.startswith((file, str(self.scratch))):
                where |= {"file": error.filename, "line": error.lineno or 1}
            self.problems.append(
                where | {"kind": "SyntaxError", "detail": str(error.msg)[:300], "cause": "syntax"}
            )
        except BaseException as error:
            self.problems.append(describe(error, self.is_students) | where)

    def _finder_for(self, folder: str) -> FileFinder:
        """The student's own modules are run a statement at a time too, since they also hold scratch work."""
        if not folder.startswith(str(self.scratch)):
            raise ImportError
        run = self._run

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                for statement in statements_of(Path(self.path).read_text("utf-8")):
                    run(statement, self.path, vars(module))

        return FileFinder(folder, (Loader, [".py"]))

    def _consider(self, name: str, chosen: dict[str, tuple[int, Any]], stub: bool) -> None:
        """The last definition of the highest rank counts. A result is no definition at all."""
        value = self.namespace.get(name)
        rank, current = chosen.get(name, (_STUB, None))
        if value is current or not callable(value):
            return
        library = sys.modules.get(getattr(value, "__module__", None) or "__main__")
        ours = library is self.module or str(getattr(library, "__file__", "")).startswith(str(self.scratch))
        borrowed = not ours and getattr(library, getattr(value, "__name__", ""), None) is value
        found = _STUB if stub else _LIBRARY if borrowed else _OWN
        if found >= rank:
            chosen[name] = (found, value)


def _reach(steps: list[Step], names: Iterable[str]) -> set[str]:
    """The names, and all those that the student's code for them reads."""
    reached = set(names)
    while True:
        own = (found for _, found, from_handout in steps if not from_handout)
        more = {name for found in own if reached & (found.binds | found.changes) for name in found.reads}
        if more <= reached:
            return reached
        reached |= more
