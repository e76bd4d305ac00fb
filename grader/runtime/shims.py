"""What notebook code expects to find around it: IPython, Colab, a keyboard and a screen."""

import builtins
import itertools
import os
import pdb
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader import checkkit

# After this many prompts, a loop that waits for the right reply ends as it would on closed input.
_ANSWERED_PROMPTS = 10_000
_print = builtins.print


class _Anything(ModuleType):
    """A module in which everything exists and nothing happens."""

    __path__ = []  # noqa: RUF012

    def __getattr__(self, name: str) -> "_Anything":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: Any, **__: Any) -> "_Anything":
        return self


class _ProgressBar(_Anything):
    def __init__(self, iterable: Iterable[Any] = (), *_: Any, **__: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self.iterable)

    def __enter__(self) -> "_ProgressBar":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    write = staticmethod(_print)


class _Shell:
    def run_line_magic(self, name: str, line: str) -> Any:
        frame = sys._getframe(1)
        if name == "run" and line.endswith(".py"):
            path = Path(line.split()[-1]).absolute()
            exec(compile(path.read_text("utf-8"), path, "exec"), frame.f_globals)
        return eval(line, frame.f_globals, frame.f_locals) if name == "time" and line else None

    def __getattr__(self, _: str) -> Any:
        return _nothing


def _nothing(*_: Any, **__: Any) -> None:
    return None


def _print_unless_unseen(*values: Any, file: Any = None, **options: Any) -> None:
    """Nobody reads the output, and formatting it would spend the student's time limit."""
    if (file or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
        _print(*values, file=file, **options)


def install() -> None:
    prompts = itertools.count()

    def answer(_prompt: object = "") -> str:
        if next(prompts) > _ANSWERED_PROMPTS:
            raise EOFError("there is no keyboard during grading")
        return ""

    vars(builtins).update(
        print=_print_unless_unseen, input=answer, display=_nothing, breakpoint=_nothing, get_ipython=_Shell
    )
    kit = ModuleType("checkkit")
    vars(kit).update(
        {name: getattr(checkkit, name) for name in checkkit.__all__}, check=_nothing, written=lambda *_: True
    )
    sys.modules["checkkit"] = kit
    for name in (
        "google",
        "google.colab",
        *(f"google.colab.{part}" for part in ("drive", "files", "output")),
    ):
        sys.modules.setdefault(name, _Anything(name))
    pdb.set_trace = _nothing
    if not find_spec("tqdm"):  # Colab and Anaconda have it, and it only prints
        bars = _Anything("tqdm")
        vars(bars).update(tqdm=_ProgressBar, trange=lambda *limits, **_: _ProgressBar(range(*limits)))
        sys.modules.update(dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.notebook"), bars))


def tidy_up(scratch: Path) -> None:
    """Top-level statements may leave the folder changed, and the output closed or in a narrow encoding."""
    os.chdir(scratch)
    unseen = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    vars(sys).update(stdout=unseen, stderr=unseen, __stdout__=unseen, __stderr__=unseen)


def lay_out(scratch: Path, data: dict[str, bytes], helpers: dict[str, str]) -> None:
    """Make the scratch folder look like the student's own."""
    modules = {name: source.encode(errors="replace") for name, source in helpers.items()}
    for name, content in (modules | data).items():
        path = scratch / name
        if ".." not in path.parts:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    sys.path.insert(0, str(scratch))
