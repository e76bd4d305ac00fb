"""The template and the sandbox that stand in for a Jupyter kernel.

Of the course, the template is told only the names of the libraries that its source imports.
"""

import builtins
import getpass
import importlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import ExecutionResult

from grader import limits
from grader.autograde.profile import INSTALLERS, Allowance
from grader.runtime import parallelism
from grader.runtime.outputs import Output
from grader.runtime.shell import Shell
from grader.sandbox import template
from grader.sandbox.cell_worker import CellWorker

_IDLE_MAGICS = ("autosave", "clear", "conda", "mamba", "micromamba", "uv")
_FIRST_TABLE = "import io, pandas; pandas.read_csv(io.StringIO('a,b\\n1,x')).describe()"
_FIRST_FIGURE = "import matplotlib.pyplot as plt; plt.plot([0, 1], label='a'); plt.title('a'); plt.legend()"


def _take_text(file: IO[bytes], most: int) -> str:
    text = os.pread(file.fileno(), most, 0).decode(errors="replace")
    file.truncate(0)
    return text


class _ShellWithPrograms(Shell):
    kernel = None
    """That it has one tells pandas to lay tables out for a notebook."""

    def run_cell(self, *given: Any, **how: Any) -> ExecutionResult:
        """IPython's own record misses a cell whose error could not be shown."""
        result: ExecutionResult = super().run_cell(*given, **how)
        self.last_execution_result = result
        return result

    def run_program(self, command: str) -> str:
        """As on Jupyter's terminal, what a program writes to standard error is no failure."""
        with tempfile.TemporaryFile() as printed:
            self.user_ns["_exit_code"] = subprocess.call(
                command, shell=True, executable=shutil.which("bash"), stdout=printed, stderr=printed
            )
            return _take_text(printed, limits.REPLY_BYTES)


def _no_keyboard(*_: object, **__: object) -> NoReturn:
    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")


class _Kernel(CellWorker):
    def __init__(self, libraries: list[str]) -> None:
        super().__init__(shell := _ShellWithPrograms.start())
        shell.config["IPKernelApp"]["parent_appname"] = ""  # or tqdm.auto would draw on standard error
        shell.set_hook("show_in_pager", lambda *_, **__: None)
        shell.run_line_magic("load_ext", "storemagic")
        for name in _IDLE_MAGICS:
            shell.register_magic_function(lambda line: None, magic_name=name)
        builtins.input = getpass.getpass = _no_keyboard
        for name in libraries:
            with suppress(Exception, SystemExit):  # the notebook's own import will show it
                importlib.import_module(name)

    def warm_up(self, readable: list[Path]) -> None:
        """The first traceback, table and figure are slow."""
        self.shell.run("1 / 0", 1)
        if "pandas" in sys.modules:
            self.shell.run(_FIRST_TABLE, 1)
        if "matplotlib.pyplot" in sys.modules:
            template.keep_readable_fonts(readable)
            self.shell.run(_FIRST_FIGURE, 1)
        self.shell.reset()

    def enter(self, folder: str, home: str, language: str) -> None:
        os.chdir(folder)
        self.shell.home_dir = os.environ["HOME"] = home
        self.shell.language = language
        self.shell.user_ns["_dh"][:] = [Path(folder)]
        sys.dont_write_bytecode = True
        del sys.path[:2]  # in Jupyter, the folder comes after the standard library
        sys.path.insert(sys.path.index(sysconfig.get_path("purelib")), "")
        if numpy := sys.modules.get("numpy.random"):
            numpy.seed()
        # What C code and child processes write goes around sys.stdout and sys.stderr.
        self.descriptors = {name: tempfile.TemporaryFile("a+b") for name in ("stdout", "stderr")}  # noqa: SIM115
        for number, file in enumerate(self.descriptors.values(), 1):
            os.dup2(file.fileno(), number)

    def run_cell(self, source: str, number: int) -> list[Output]:
        outputs = super().run_cell(source, number)
        result = self.shell.last_execution_result
        if result and not result.success and not any(output["output_type"] == "error" for output in outputs):
            # A notebook can silence tracebacks. Its test has still failed.
            name = type(result.error_before_exec or result.error_in_exec).__name__[:200]
            outputs.append({"output_type": "error", "ename": name, "evalue": "", "traceback": [name]})
        kinds = [output["output_type"] for output in outputs]
        end = kinds.index("execute_result") if "execute_result" in kinds else len(outputs)
        outputs[end:end] = [
            {"output_type": "stream", "name": name, "text": text}
            for name, file in self.descriptors.items()
            if (text := _take_text(file, limits.STREAM_CHARACTERS))
        ]
        return outputs


def _prepare(setup: tuple[Allowance, list[str]]) -> tuple[CellWorker, template.Confine]:
    allowance, libraries = setup
    confine = template.prepare_confinement(allowance.profile()) if allowance.confined else lambda _: None
    programs = [INSTALLERS / "bin", Path(sys.executable).parent, "/usr/local/bin", os.defpath]
    modules = filter(None, [str(INSTALLERS), os.environ.get("PYTHONPATH")])
    os.environ.update(
        PATH=os.pathsep.join(map(str, programs)),
        PYTHONPATH=os.pathsep.join(modules),
        NBGRADER_EXECUTION="autograde",
        GIT_CONFIG_NOSYSTEM="1",
        LANG="C.UTF-8",
        USER="student",
    )
    os.environ.update(allowance.variables)
    sys.path.insert(0, str(INSTALLERS))
    parallelism.serve_by_forking()
    kernel = _Kernel(libraries)
    kernel.warm_up(allowance.readable())
    return kernel, confine


if __name__ == "__main__":
    # The shell takes the name __main__ for the notebook, so this module must live on under its own.
    from grader.autograde import kernel

    template.main(kernel._prepare)
    os._exit(0)
