"""Answers other than a function's result: a variable's value, printed text and a plot."""

from typing import Any

import numpy as np

from .calls import Call
from .expectations import as_array, as_dict, as_list, expect
from .student import Connection, Handle, Printed

_TEXTS = ("title", "xlabel", "ylabel", "xscale", "yscale")


class Capture:
    """The `capsys` fixture: what the student's code prints during the check's calls."""

    def __init__(self, connection: Connection) -> None:
        self._connection, connection.printed = connection, Printed("", "")

    def readouterr(self) -> Printed:
        printed, self._connection.printed = self._connection.printed, Printed("", "")
        assert printed is not None
        return printed


def value_of(variable: Handle) -> Any:
    """What `student.name` holds, as data."""
    variable._connection.last_name, variable._connection.last_call = variable._name, None
    value = variable._connection.ask(variable, "data", variable)
    expect(not (isinstance(value, Handle) and value._name == "ellipsis"), "unanswered", name=variable._name)
    return value


def printed_by(function: Handle, /, *arguments: Any, input: str = "", **keywords: Any) -> str:
    """What a call prints, prompts included, while `input` is what is typed."""
    connection = function._connection
    earlier, connection.typed = connection.printed, input
    capture = Capture(connection)
    try:
        connection.call(function, [arguments], keywords, "object")
        return capture.readouterr().out
    finally:
        connection.printed, connection.typed = earlier, ""


def plots_of(function: Handle, /, *arguments: Any, **keywords: Any) -> list[dict[str, Any]]:
    """What a call draws with Matplotlib, for each pair of axes. It fails the check if that is nothing."""
    connection = function._connection
    connection.last_name, connection.last_call = function._name, Call(function, arguments, keywords)
    plots = as_list(connection.ask(function, "draw", function, arguments, keywords))
    expect(plots, "no_plot", what="")
    return [_safe(plot) for plot in plots]


def _safe(plot: Any) -> dict[str, Any]:
    plot = as_dict(plot, [*_TEXTS, "xticks", "yticks", "legend", "lines", "points", "bars", "images"])
    safe: dict[str, Any] = {key: str(plot[key]) for key in _TEXTS}
    safe |= {key: list(map(str, as_list(plot[key]))) for key in ("xticks", "yticks", "legend")}
    safe |= {key: [_coordinates(xy, 2) for xy in as_list(plot[key])] for key in ("lines", "points")}
    return safe | {"bars": _coordinates(plot["bars"], 4), "images": as_list(plot["images"])}


def _coordinates(value: Any, width: int) -> np.ndarray:
    """NaN is allowed: it makes a gap in a line."""
    array = as_array(value, (None, width))
    expect(array.dtype.kind in "biuf", "not_numbers", what="")
    return array.astype(float)
