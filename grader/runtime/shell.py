"""A real IPython shell whose outputs are collected as a Jupyter kernel's are."""

import atexit
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, Self

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from grader.runtime import commands
from grader.runtime.inputs import cell_file
from grader.runtime.outputs import Output, Outputs
from grader.texts import catalogue

_INLINE = "module://matplotlib_inline.backend_inline"


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, shell: "Shell", name: str) -> None:
        self._shell, self.name = shell, name

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self._shell.outputs:
            self._shell.outputs.write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Later cells still need it."""


class _LastValue(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Output, md_dict: Output | None = None) -> None:
        if self.shell.outputs:
            self.shell.outputs.result(format_dict, md_dict or {}, self.shell.cell_number)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: Output, metadata: Output | None = None, *_: Any, **options: Any) -> None:
        if outputs := self.shell.outputs:
            add = outputs.update if options.get("update") else outputs.display
            add(data, metadata or {}, (options.get("transient") or {}).get("display_id"))

    def clear_output(self, wait: bool = False) -> None:
        if self.shell.outputs:
            self.shell.outputs.clear(wait)


class _Compiler(CachingCompiler):
    file = ""
    """The name for the next cell. Those that a magic runs within it get IPython's own names."""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        name, self.file = self.file, ""
        return name or str(super().get_code_name(raw_code, transformed_code, number))


class Shell(InteractiveShell):
    """Start it in a template. Each fork then has a shell of its own at no cost."""

    outputs: Outputs | None = None
    """Those of the running cell. Outside `run`, nothing is formatted or kept."""
    streams: tuple[Any, Any]
    cell_number = 0
    language = "en"
    """Of the notices among the outputs."""

    @classmethod
    def start(cls, *, colours: bool = True) -> Self:
        """It reads no profile and leaves no file. Its namespace is `user_ns`, which becomes `__main__`."""
        config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
        with tempfile.TemporaryDirectory() as folder:
            shell: Self = cls.instance(
                config=config,
                ipython_dir=folder,
                displayhook_class=_LastValue,
                display_pub_class=_Displays,
                compiler_class=_Compiler,
                **({} if colours else {"colors": "nocolor"}),
            )
        atexit.unregister(shell.atexit_operations)
        shell.db = {}
        shell.streams = _Stream(shell, "stdout"), _Stream(shell, "stderr")
        formatter: Any = shell.display_formatter
        format_object = formatter.format
        formatter.format = lambda *given, **how: format_object(*given, **how) if shell.outputs else ({}, {})
        catalogue("runtime")  # which a sandbox could not read
        os.environ["MPLBACKEND"] = _INLINE
        if "matplotlib" in sys.modules:
            shell.enable_matplotlib()
        return shell

    def run(self, source: str, number: int) -> list[Output]:
        """Run a cell as `In [number]`."""
        self.outputs = outputs = Outputs(self.language)
        self.cell_number = self.execution_count = number
        self.compile.file = cell_file(number)
        try:
            with self._own_streams():
                self.run_cell(source, store_history=True)
        finally:
            self.outputs = None
        return outputs.in_order()

    def run_program(self, command: str) -> str:
        """What a shell escape prints. A sandbox that may start programs overrides this."""
        if commands.run(command) or not self.outputs:
            return ""
        return self.outputs.say("no_programs") + "\n"

    def system(self, cmd: str) -> None:
        print(self.run_program(self.var_expand(cmd, depth=1)), end="")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        printed = self.run_program(self.var_expand(cmd, depth=depth + 1))
        return SList(printed.splitlines()) if split else printed

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """There is no screen, whichever backend is asked for."""
        return super().enable_matplotlib("inline")

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit

    def _showtraceback(self, etype: type[BaseException], evalue: BaseException, stb: list[str]) -> None:
        if self.outputs:
            self.outputs.error(etype.__name__, str(evalue), stb)

    def _tee(self, channel: str) -> Any:
        """IPython would keep a copy of all that is printed, without any bound."""
        return nullcontext()

    @contextmanager
    def _own_streams(self) -> Iterator[None]:
        before = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self.streams
        try:
            yield
        finally:
            self.streams = sys.stdout, sys.stderr  # a cell may redirect them for the next ones
            sys.stdout, sys.stderr = before
