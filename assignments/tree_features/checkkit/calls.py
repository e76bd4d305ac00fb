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
        script = _Script(self.history[: self.moment])
        try:
            last = script.call(self)
        except _NotShown:
            return ""
        whole = "; ".join([*script.statements, last])
        return whole if len(whole) <= _LONGEST else ""

    def outline(self) -> str:
        """The inputs in brief."""
        named = [f"{key}={_brief(value)}" for key, value in self.keywords.items()]
        return ", ".join([*map(_brief, self.arguments), *named])


class _NotShown(Exception):
    pass


class _Script:
    def __init__(self, history: Sequence[tuple[Call, Any]]) -> None:
        self.statements: list[str] = []
        self._history, self._variables = history, dict[int, str]()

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
        if id(handle) not in self._variables:
            self._make(handle)
        return self._variables[id(handle)]

    def _make(self, handle: Any) -> None:
        """Repeat the call that made an object, and those that it was then given to."""
        origin = next((call for call, result in self._history if result is handle), None)
        if origin is None:
            raise _NotShown
        made = self.call(origin)
        stem = "model" if "fit" in handle._connection.methods else "obj"
        variable = f"{stem}_{len(self._variables) + 1}" if self._variables else stem
        self._variables[id(handle)] = variable
        self.statements.append(f"{variable} = {made}")
        for call, _ in self._history:
            if any(part is handle for part in (call.target._address[0], *call.arguments[:1])):
                self.statements.append(self.call(call))


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"<array {value.shape}>"
    return shown if len(shown := show(value)) < 40 else f"<{type(value).__name__}>"
