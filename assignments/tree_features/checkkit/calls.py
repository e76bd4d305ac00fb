"""A call of the student's code, written so that it can be pasted into a cell and run."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .showing import SHOWN_ITEMS, show

_LONGEST = 1500


class Call(NamedTuple):
    target: Any
    """A Handle."""
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    history: Sequence[tuple["Call", Any]] = ()
    """The check's calls that may have made or changed an object, each with its result."""
    moment: int = 0
    """How many of those came before this call."""

    def source(self) -> str:
        """Empty where an input is too large to show, or is an object of the check's own."""
        history, start = self.history[: self.moment], self.moment
        while True:
            try:
                whole = _Script(history, start).ending_in(self)
            except _MadeEarlier as made:
                [start] = made.args
            except _NotShown:
                return ""
            else:
                return whole if len(whole) <= _LONGEST else ""

    def outline(self) -> str:
        """The inputs in brief."""
        named = [f"{key}={_brief(value)}" for key, value in self.keywords.items()]
        return ", ".join([*map(_brief, self.arguments), *named])


class _NotShown(Exception):
    pass


class _MadeEarlier(Exception):
    """The script needs an object from this earlier place in the history."""


class _Script:
    def __init__(self, history: Sequence[tuple[Call, Any]], start: int) -> None:
        self._history, self._start, self._variables = history, start, dict[int, str]()

    def ending_in(self, last: Call) -> str:
        """All calls from the start on, since one on another object may be what spoils this one."""
        statements = []
        for call, result in self._history[self._start :]:
            statements.append(self.call(call))
            if result is not None and id(result) not in self._variables:
                stem = "model" if "fit" in result._connection.methods else "obj"
                variable = f"{stem}_{len(self._variables) + 1}" if self._variables else stem
                self._variables[id(result)] = variable
                statements[-1] = f"{variable} = {statements[-1]}"
        return "; ".join([*statements, self.call(last)])

    def call(self, call: Call) -> str:
        function = self.value(call.target)
        named = [f"{key}={self.value(value)}" for key, value in call.keywords.items()]
        return f"{function}({', '.join([*map(self.value, call.arguments), *named])})"

    def value(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return f'float("{value}")'
        if value is None or isinstance(value, int | float | str | bytes | range):
            return repr(value)
        if hasattr(type(value), "_is_handle"):
            return self._handle(value)
        if not isinstance(value, list | tuple | dict) or len(value) > SHOWN_ITEMS:
            raise _NotShown
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self.value(k)}: {self.value(v)}" for k, v in value.items()) + "}"
        items = ", ".join(map(self.value, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"

    def _array(self, array: np.ndarray) -> str:
        if array.size > SHOWN_ITEMS:
            raise _NotShown
        if not array.size:
            return f"np.empty({array.shape}, dtype={array.dtype.name!r})"
        items = array.tolist()
        is_plain = array.dtype.kind == "U" or (array.dtype != object and np.array(items).dtype == array.dtype)
        return f"np.array({self.value(items)}{'' if is_plain else f', dtype={array.dtype.name!r}'})"

    def _handle(self, handle: Any) -> str:
        if type(handle._address) is tuple:
            owner, name = handle._address
            return str(name) if owner is None else f"{self._handle(owner)}.{name}"
        if id(handle) in self._variables:
            return self._variables[id(handle)]
        for place, (_, result) in enumerate(self._history[: self._start]):
            if result is handle:
                raise _MadeEarlier(place)
        raise _NotShown


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"<array {value.shape}>"
    return shown if len(shown := show(value)) < 40 else f"<{type(value).__name__}>"
