"""What notebook code expects to find around it, beyond IPython: Colab, a keyboard and a screen."""

import builtins
import itertools
import json
import os
import pdb
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from grader import checkkit
from grader.checkkit import language
from grader.texts import catalogue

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


def _nothing(*_: Any, **__: Any) -> None:
    return None


_SILENT_KIT = {"check": lambda *_, **__: None, "written": lambda *_: True}


def _print_unless_unseen(*values: Any, file: Any = None, **options: Any) -> None:
    """Nobody reads the output, and formatting it would spend the student's time limit."""
    if (file or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
        _print(*values, file=file, **options)


def install(self_check: bytes) -> None:
    prompts = itertools.count()

    def answer(_prompt: object = "") -> str:
        if next(prompts) > _ANSWERED_PROMPTS:
            raise EOFError("there is no keyboard during grading")
        return ""

    vars(builtins).update(print=_print_unless_unseen, input=answer, breakpoint=_nothing)
    language.handout().update(handout := json.loads(self_check))
    handout["messages"] |= (
        catalogue("checks") | catalogue("self_check") | handout["messages"]
    )  # it may be older
    kit = ModuleType("checkkit")
    vars(kit).update({name: getattr(checkkit, name) for name in checkkit.__all__} | _SILENT_KIT)
    vars(kit)["submit"] = lambda *_, **__: None
    sys.modules["checkkit"] = kit
    for name in (
        "google",
        "google.colab",
        *(f"google.colab.{part}" for part in ("drive", "files", "output")),
    ):
        sys.modules.setdefault(name, _Anything(name))
    for name in ("import_ipynb", "nbimporter"):  # the shell imports notebooks by itself
        sys.modules[name] = _Anything(name)
    for name in ("ipynb", "ipynb.fs", "ipynb.fs.full", "ipynb.fs.defs"):
        sys.modules[name] = package = ModuleType(name)
        package.__path__ = [""]
    pdb.set_trace = _nothing
    if not find_spec("tqdm"):  # Colab and Anaconda have it, and it only prints
        bars = _Anything("tqdm")
        vars(bars).update(tqdm=_ProgressBar, trange=lambda *limits, **_: _ProgressBar(range(*limits)))
        sys.modules.update(dict.fromkeys(("tqdm", "tqdm.auto", "tqdm.notebook"), bars))


def enable_self_check(namespace: dict[str, Any], chosen_language: str) -> None:
    """The handout's cells then do all that they do in a notebook."""
    language.use_language(chosen_language)
    for name, silent in _SILENT_KIT.items():
        for scope in (vars(sys.modules["checkkit"]), namespace):
            if scope.get(name) is silent:
                scope[name] = getattr(checkkit, name)


@contextmanager
def importing_from(folder: str) -> Iterator[None]:
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path.remove(folder)


def discard_output() -> None:
    """Top-level statements may leave the output closed, or in a narrow encoding."""
    unseen = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    vars(sys).update(stdout=unseen, stderr=unseen, __stdout__=unseen, __stderr__=unseen)


def lay_out(scratch: Path, files: dict[str, bytes]) -> None:
    """Make the scratch folder look like the student's own."""
    for name, content in files.items():
        path = scratch / name
        if ".." not in path.parts:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
