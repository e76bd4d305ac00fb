"""The self-check cell: a level's public checks, run on the notebook's own names."""

import dis
import importlib
import inspect
import sys
import traceback
import warnings
from collections.abc import Callable, Collection
from contextlib import redirect_stdout
from functools import partial
from html import escape
from io import TextIOBase
from itertools import pairwise
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from .expectations import as_choice, expect
from .explanations import explain
from .forbidden import forbid
from .kernel_state import is_stub, why_out_of_step
from .language import handout, in_language, is_set_up, say
from .outputs import Capture, value_of
from .runner import Runner, describe
from .student import Connection, MissingAttribute, Student, StudentError
from .tables import rebuild
from .time_limit import OutOfTime, time_limit

# Each is mixed with the theme's text colour, so that it is strong on a light page and on a dark one.
COLOURS = {
    outcome: f"color-mix(in srgb, {tone} 62%, currentColor)"
    for outcome, tone in {
        "passed": "#1fb356",
        "failed": "#ff3b30",
        "not_attempted": "#d9a000",
        "answered": "#3b82f6",
    }.items()
}
_SHOWN_OUTPUT = 600
"""Characters of the start, and as many of the end."""


class _Run(NamedTuple):
    title: dict[str, str]
    outcome: str
    facts: list[str]
    stopped: bool = False


class _Printed(TextIOBase):
    """The start and the end of what is printed, however much that is."""

    def __init__(self) -> None:
        self.start = self.end = ""
        self.length = 0

    def write(self, text: str) -> int:
        room = _SHOWN_OUTPUT - len(self.start)
        self.start, self.end = self.start + text[:room], (self.end + text[room:])[-_SHOWN_OUTPUT:]
        self.length += len(text)
        return len(text)

    def shown(self) -> str:
        if self.length == len(self.start + self.end):
            return self.start + self.end
        start, end = self.start.rpartition("\n")[0] or self.start, self.end.partition("\n")[2] or self.end
        return "\n".join([start, say("left_out", count=self.length - len(start + end)), end])


def connect(namespace: dict[str, Any], classes: Collection[str], methods: Collection[str]) -> Connection:
    """A connection to code in this very process."""

    def send(name: str, request: bytes) -> Any:
        try:
            return runner.answer(request)
        except (Exception, SystemExit) as error:
            found = describe(error, lambda frame: frame.f_globals is namespace)
        raise (MissingAttribute if found.get("cause") == "missing_attribute" else StudentError)(**found)

    connection = Connection(send, classes, methods)
    runner = Runner(namespace, connection.handle_for, rebuild)
    runner.call_back = connection.callbacks.answer
    return connection


def check(level_id: str) -> None:
    """Run the public checks of a level and show how they went."""
    levels = handout()["levels"]
    if level_id not in levels:
        raise ValueError(say("unknown_level", level=level_id, levels=", ".join(levels)))
    level, namespace = levels[level_id], sys._getframe(1).f_globals
    if (handout_folder := str(Path(__file__).parents[1])) not in sys.path:  # the notebook may have left it
        sys.path.append(handout_folder)
    tests = [(title, _public_check(name)) for name, title in level["public"].items()]
    tests = tests or [(handout()["messages"]["has_answer"], partial(_has_answer, level, namespace))]
    printed, runs = _Printed(), list[_Run]()
    try:
        forbid(tuple(level["forbidden"]))
        with warnings.catch_warnings(), redirect_stdout(printed):
            warnings.simplefilter("ignore")
            for title, test in tests:
                runs.append(_run_in_time(title, test, namespace, level["seconds"]))
                if runs[-1].stopped:  # The other checks would only wait as long again.
                    break
    finally:
        forbid(())
    _display(level, runs, printed.shown(), why_out_of_step(level["names"], namespace))


def _public_check(name: str) -> Any:
    owners: list[Any] = [importlib.import_module("public_checks")]
    for owner in owners:
        if hasattr(owner, name):
            return getattr(owner() if isinstance(owner, type) else owner, name)
        owners += [member for key, member in vars(owner).items() if key.startswith("Test")]
    raise LookupError(f"public_checks.py has no {name}. Fetch the whole handout again.")


def _has_answer(level: dict[str, Any], namespace: dict[str, Any], student: Student) -> None:
    """All that can be said of a level whose checks are hidden."""
    for name in level["names"]:
        expect(not is_stub(namespace.get(name)), "unanswered", name=name)
        if name in level.get("returning", ()):
            expect(not _returns_nothing(namespace.get(name)), "returns_nothing", name=name)
        if level.get("choices"):
            as_choice(value_of(getattr(student, name)), level["choices"], name)


def _returns_nothing(function: Any) -> bool:
    """Whether each of its ways out is `return None`."""
    if not inspect.isfunction(function) or inspect.isgeneratorfunction(function):
        return False
    steps = list(dis.get_instructions(function))
    for before, step in pairwise(steps):
        is_none = before.opname == "LOAD_CONST" and before.argval is None and not step.is_jump_target
        if (step.opname == "RETURN_VALUE" and not is_none) or (
            step.opname == "RETURN_CONST" and step.argval is not None
        ):
            return False
    return True


def _run_in_time(
    title: dict[str, str], test: Callable[..., None], namespace: dict[str, Any], seconds: float
) -> _Run:
    is_students = partial(_is_students, namespace)
    try:
        with time_limit(seconds, is_students):
            return _Run(title, *_run(test, namespace))
    except (OutOfTime, KeyboardInterrupt) as stop:
        own = [(frame, line) for frame, line in traceback.walk_tb(stop.__traceback__) if is_students(frame)]
        place = "".join(say("stopped_in", name=frame.f_code.co_name, line=line) for frame, line in own[-1:])
        message = say(
            "out_of_time" if isinstance(stop, OutOfTime) else "interrupted", place=place, seconds=seconds
        )
    return _Run(title, "failed", [say("hint", value=message)], stopped=True)


def _is_students(namespace: dict[str, Any], frame: FrameType) -> bool:
    """The notebook's code, or that of a module beside it."""
    if frame.f_globals is namespace:
        return True
    file = Path(frame.f_code.co_filename)
    return file.parent == Path(__file__).parents[1] and file.name != "public_checks.py"


def _run(test: Callable[..., None], namespace: dict[str, Any]) -> tuple[str, list[str]]:
    connection = connect(namespace, handout()["classes"], handout()["methods"])
    fixtures = {"student": Student(connection), "rng": np.random.default_rng(0), "seed": 0}
    wanted = inspect.signature(test).parameters
    fixtures |= {"capsys": Capture(connection)} if "capsys" in wanted else {}
    try:
        test(**{name: fixtures[name] for name in wanted})
    except (AssertionError, StudentError) as failure:
        found = explain(failure, connection)
        line = getattr(failure, "line", 0)
        message = say(found.template, **found.values, place=say("at_line", line=line) if line else "")
        if found.not_attempted:
            return "not_attempted", [message]
        facts = {"call": found.call, "expected": found.expected, "actual": found.actual}
        return "failed", [say(name, value=fact) for name, fact in facts.items() if fact] + [
            say("hint", value=message)
        ]
    return "passed", []


def _next_step(level: dict[str, Any], overall: str) -> str:
    if overall != "passed" and not is_set_up():  # The language is not known either.
        return "\n".join(handout()["messages"]["restarted"].values())
    is_last = level is list(handout()["levels"].values())[-1]
    return say("next_hand_in" if is_last and overall == "passed" else f"next_{overall}")


def _display(level: dict[str, Any], runs: list[_Run], printed: str, out_of_step: str) -> None:
    outcomes = {run.outcome for run in runs}
    overall = "failed" if out_of_step or len(outcomes) != 1 else outcomes.pop()
    passed = 0 if out_of_step else sum(run.outcome == "passed" for run in runs)
    title, total = in_language(level["title"]), len(level["public"])
    shown = overall if total else {"passed": "answered", "failed": "invalid"}.get(overall, overall)
    heading = say(f"level_{shown}", level=title, passed=passed, total=total)
    tone = {"invalid": "failed"}.get(shown, shown)
    lines = [(heading, f"font-weight:600;color:{COLOURS[tone]}")]
    if overall == "not_attempted":
        lines.append((runs[0].facts[0], ""))
    elif not out_of_step and shown != "answered":  # Otherwise what the checks found is about other code.
        for run in runs:
            sign = "✓" if run.outcome == "passed" else "✗"
            lines.append((f"{sign} {in_language(run.title)}", f"color:{COLOURS[run.outcome]}"))
            lines += [(fact, "margin-left:1.3em") for fact in run.facts]
    if printed:
        lines.append((say("printed", value=printed), "font-family:monospace"))
    if level["hidden"]:
        lines.append((say("hidden_remain", count=level["hidden"]), "opacity:.7"))
    lines.append((out_of_step or _next_step(level, overall), "font-weight:600"))
    show_box(lines, tone)


def show_box(lines: list[tuple[str, str]], overall: str) -> None:
    """Each line is its text and its style."""
    from IPython.display import display

    rows = "".join(f'<div style="white-space:pre-wrap;{style}">{escape(line)}</div>' for line, style in lines)
    box = f"border-left:4px solid {COLOURS[overall]};padding:.3em .8em;line-height:1.6"
    html = f'<div class="mathjax_ignore" style="{box}">{rows}</div>'
    display({"text/html": html, "text/plain": "\n".join(line for line, _ in lines)}, raw=True)
