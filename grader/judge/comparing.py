"""The check of a level that has none of its own: the student's results against the reference's."""

import ast
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from copy import deepcopy
from functools import cached_property, partial
from itertools import islice, zip_longest
from numbers import Real
from typing import Any

import numpy as np

import grader.checkkit as kit
from grader.checkkit.observing import plots_drawn_by, terminal
from grader.checkkit.student import Student
from grader.course.model import Assignment, Level
from grader.judge.comparing_plots import expect_plots

_NOISE = 1e-9
"""Rounding leaves this much where the exact result is 0."""
_MOST_ITEMS = 10_000


def draws_at_random(expression: str) -> bool:
    return "rng" in _names_in(expression)


def _names_in(expression: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)}


class Comparer:
    """The reference runs here, in the judge, on the author's inputs alone."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    @cached_property
    def _reference(self) -> dict[str, Any]:
        path, names = self._assignment.folder / "reference.py", {"__name__": "__main__"}
        with terminal(""):
            exec(compile(self._assignment.source_of(path), path, "exec"), names)
        return names

    def compare(self, level: Level, student: Student, rng: np.random.Generator, practice: bool) -> None:
        """Raises as a check does. A practice run gets only the inputs that are drawn anew."""
        for name in level.names:
            if name in self._assignment.values:
                self._compare_value(level, name, kit.value_of(getattr(student, name)))
        for expression in level.inputs:
            if not practice or draws_at_random(expression):
                self._compare_call(level, expression, student, rng)

    def _compare_value(self, level: Level, name: str, actual: Any) -> None:
        expected = self._reference[name]
        if level.choices:
            try:
                right = kit.as_choice(expected, level.choices)
            except AssertionError:
                raise ValueError(f"the reference's {name} is not among the level's choices") from None
            kit.expect(kit.as_choice(actual, level.choices, name) == right, "wrong_choice")
        elif not _same(actual, expected, level.tolerance):
            _expect_form(actual, expected, name)
            _expect_columns(actual, expected, level.tolerance)
            kit.fail("wrong_value", what=name, actual=actual)

    def _compare_call(self, level: Level, expression: str, student: Student, rng: Any) -> None:
        typed = []

        def printed_by(*arguments: Any, input: str = "", **keywords: Any) -> str:
            typed.append(input)
            return kit.printed_by(*arguments, input=input, **keywords)

        with terminal(""):
            tools = {"printed_by": _printed_by, "plots_of": _plots_of, "rng": deepcopy(rng)}
            expected = self._evaluate(expression, tools)
        called = [name for name in self._assignment.names if name not in self._assignment.values]
        tools = {"printed_by": printed_by, "plots_of": kit.plots_of, "rng": rng}
        try:
            actual = self._evaluate(expression, tools | {name: getattr(student, name) for name in called})
        except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError) as error:
            if isinstance(error, kit.StudentError):
                raise
            kit.fail("wrong_result")  # The expression does with a result what only the reference's allows.
        if expression.startswith("printed_by("):
            _expect_printed(actual, expected, typed[-1])
        elif expression.startswith("plots_of("):
            expect_plots(actual, expected, partial(_same, tolerance=level.tolerance))
        elif not _same(actual, expected, level.tolerance):
            _expect_form(actual, expected, "")
            kit.fail("wrong_result", expected=expected, actual=actual)

    def _evaluate(self, expression: str, tools: dict[str, Any]) -> Any:
        names = {"np": np} | self._reference
        # A call may change its argument, which the next one must get as it was.
        for name in _names_in(expression) & names.keys():
            with suppress(TypeError):  # a module or an open file
                names[name] = deepcopy(names[name])
        return eval(compile(expression, "<inputs>", "eval"), names | tools)


def _printed_by(function: Callable[..., Any], /, *arguments: Any, input: str = "", **keywords: Any) -> str:
    with terminal(input) as (out, _):
        function(*arguments, **keywords)
    return out.getvalue()


def _plots_of(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> list[dict[str, Any]]:
    return plots_drawn_by(lambda: function(*arguments, **keywords))


def _expect_printed(actual: str, expected: str, typed: str) -> None:
    """Space at the end of a line, or of the text, cannot be seen."""
    lines = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (actual, expected))
    for number, (line, right) in enumerate(zip_longest(*lines, fillvalue=""), 1):
        key = "wrong_reply" if typed else "wrong_output"
        kit.expect(line == right, key, line=number, typed=repr(typed), expected=right, actual=line)


def _expect_columns(actual: Any, expected: Any, tolerance: float) -> None:
    """Names the column that is wrong, where the others are right."""
    if _kind(expected) == "DataFrame" and expected.columns.is_unique:
        wrong = [name for name in expected if not _same(actual[name], _cells(expected[name]), tolerance)]
        if len(wrong) == 1 < len(expected.columns):
            kit.fail("wrong_column", column=str(wrong[0]), actual=actual)


def _expect_form(actual: Any, expected: Any, what: str) -> None:
    """Says so if a wrong result is not even of the right kind."""
    if _kind(expected) == "DataFrame":
        kit.as_table(actual, expected.columns, what)
    elif isinstance(expected, np.ndarray) and expected.ndim and expected.dtype.kind in "biufU":
        kit.as_array(actual, expected.shape, what)
    elif isinstance(expected, Real) and abs(float(expected)) < 1e300:
        kit.as_number(actual, what)
    kit.expect(actual is not None, "is_none", what=what)


def _same(actual: Any, expected: Any, tolerance: float) -> bool:
    """`actual` came over the wire, so it has none of the student's methods."""
    actual, expected = _plain(actual), _plain(expected)
    if isinstance(expected, Iterator):
        expected = list(islice(expected, _MOST_ITEMS))
        actual = list(islice(actual, _MOST_ITEMS)) if isinstance(actual, kit.Handle) else actual
    if _kind(expected) in ("DataFrame", "Series"):
        return _same_table(actual, expected, tolerance)
    if isinstance(expected, Mapping):
        actual = actual.to_dict() if _kind(actual) == "Series" else actual
        has_keys = isinstance(actual, dict) and actual.keys() == expected.keys()
        return has_keys and all(_same(actual[key], item, tolerance) for key, item in expected.items())
    if isinstance(expected, Set):  # The wire makes a list of a set.
        is_list = isinstance(actual, list) and len(actual) == len(expected)
        return is_list and _same(sorted(actual, key=_order), sorted(expected, key=_order), tolerance)
    if isinstance(expected, list | tuple | range | np.ndarray):
        actual = _cells(actual) if _kind(actual) == "Series" else actual
        has_length = isinstance(actual, list | tuple | np.ndarray) and len(actual) == len(expected)
        return has_length and all(_same(a, b, tolerance) for a, b in zip(actual, expected, strict=True))
    if isinstance(expected, Real):
        if not isinstance(actual, int | float) or (isinstance(actual, int) and isinstance(expected, int)):
            return type(actual) in (int, bool) and actual == expected
        wanted = float(expected)
        is_near = (
            not abs(actual) > 1e300 and abs(actual - wanted) <= _NOISE + tolerance * abs(wanted) < np.inf
        )
        return bool(is_near or actual == wanted or (actual != actual and wanted != wanted))
    if expected is None or isinstance(expected, str | bytes):
        return isinstance(actual, type(expected)) and actual == expected
    if type(expected).__module__.partition(".")[0] in ("datetime", "pandas"):
        return str(actual) == str(expected)
    raise TypeError(f"a {_kind(expected)} cannot be compared. Name an attribute of it, or write a check")


def _same_table(actual: Any, expected: Any, tolerance: float) -> bool:
    """The columns may come in any order. An index counts unless it only numbers the rows."""
    index = expected.index
    if index.name is None and index.dtype.kind == "i":
        if _kind(expected) == "Series":
            return _same(actual, _cells(expected), tolerance)
    elif _kind(actual) != _kind(expected) or not _same(actual.index.tolist(), index.tolist(), tolerance):
        return False
    if _kind(expected) == "Series":
        return _same(_cells(actual), _cells(expected), tolerance)
    has_columns = _kind(actual) == "DataFrame" and len(actual.columns) == len(expected.columns)
    return has_columns and all(
        name in list(actual.columns) and _same(actual[name], _cells(column), tolerance)
        for name, column in expected.items()
    )


def _cells(column: Any) -> list[Any]:
    return [None if missing else cell for cell, missing in zip(column.tolist(), column.isna(), strict=True)]


def _plain(value: Any) -> Any:
    if _kind(value).endswith("Index") and hasattr(value, "tolist"):
        return value.tolist()
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.ndim else value


def _order(item: Any) -> tuple[bool, Any]:
    item = _plain(item)
    return (True, item) if isinstance(item, Real) else (False, str(item))


def _kind(value: Any) -> str:
    return type(value).__name__
