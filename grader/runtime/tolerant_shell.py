"""The shell for grading. It runs code a statement at a time, so that one that fails takes no other along."""

import __future__

import ast
import inspect
import linecache
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from grader.runtime.shell import Shell
from grader.runtime.statements import Statement, is_unwritten, statements_of, unwritten_parts

# An annotation that names a missing import costs nothing.
FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class TolerantShell(Shell):
    """The student's own modules and notebooks are run in the same way, since they too hold scratch work."""

    on_error: Callable[[BaseException, Statement, str], None]
    """Is given the error, its statement and that one's file."""
    ran_files = False

    def run_statement(self, statement: Statement, file: str, namespace: dict[str, Any]) -> None:
        try:
            self._execute(statement, file, namespace)
        except MemoryError:
            raise
        except BaseException as error:
            self.on_error(error, statement, file)
            node = statement.node
            if isinstance(node, ast.Import | ast.ImportFrom):  # the others on its line are still wanted
                for alias in list(node.names):
                    alone = copy(node)
                    alone.names = [alias]
                    with suppress(Exception):
                        self._execute(Statement(statement.line, "", alone), file, namespace)

    def run_file(self, path: str, namespace: dict[str, Any]) -> None:
        self.ran_files, sources = True, [Path(path).read_text("utf-8")]
        if path.endswith(".ipynb"):
            cells = msgspec.json.decode(sources[0])["cells"]
            sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        for source in sources:
            for statement in statements_of(source):
                self.run_statement(statement, path, namespace)

    def import_own_files(self, scratch: Path) -> None:
        """Notebooks can be imported too, as several packages allow."""
        run_file = self.run_file

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run_file(self.path, vars(module))

        def finder_for(folder: str) -> FileFinder:
            if not Path(os.path.abspath(folder)).is_relative_to(scratch):
                raise ImportError
            return _Finder(folder, (Loader, [".py", ".ipynb"]))

        sys.path_hooks.insert(0, finder_for)

    def remember(self, file: str, source: str) -> None:
        """For tracebacks and `inspect`."""
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)

    def safe_execfile(self, fname: str, *where: dict[str, Any], **options: Any) -> None:
        if self.outputs:  # someone is watching, and wants to see the errors
            return super().safe_execfile(fname, *where, **options)
        path = Path(fname).resolve()
        sys.path.insert(0, str(path.parent))
        return self.run_file(str(path), where[0])

    def safe_execfile_ipy(self, fname: str, *given: Any, **options: Any) -> None:
        if self.outputs:
            return super().safe_execfile_ipy(fname, *given, **options)
        return self.safe_execfile(fname, self.user_ns)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        return super().run_line_magic(magic_name, self._once(magic_name, line), _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh", "script"):  # `%%script false` is a way to switch a cell off
            is_shell = magic_name != "script" or line.split()[:1] in (["bash"], ["sh"])
            return self.system(cell if is_shell else line)
        return super().run_cell_magic(magic_name, self._once(magic_name, line), cell)

    def _once(self, magic: str, line: str) -> str:
        """%timeit would fill seconds with a measurement that nobody reads."""
        if magic != "timeit" or self.outputs:
            return line
        return "-n1 -r1 " + re.sub(r"^(\s*-[nr]\s*\d+)+", "", line)

    def _execute(self, statement: Statement, file: str, namespace: dict[str, Any]) -> None:
        node = statement.node
        if node is None:
            raise statement.error or SyntaxError
        if isinstance(node, ast.ClassDef):  # a method that was pasted above its own stub
            unwritten = unwritten_parts(node)
            node.body = [
                part for part in node.body if not is_unwritten(part) or getattr(part, "name", "") in unwritten
            ]
        if isinstance(node, ast.Expr) and namespace is self.user_ns:  # its value becomes `_`
            code = compile(ast.Interactive([node]), file, "single", FLAGS)
        else:
            code = compile(ast.Module([node], []), file, "exec", FLAGS)
        if code.co_flags & inspect.CO_COROUTINE:
            self.loop_runner(eval(code, namespace))
        else:
            exec(code, namespace)


class _Finder(FileFinder):
    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        self.invalidate_caches()  # a file may have been written within one tick of the folder's clock
        return super().find_spec(fullname, target)
