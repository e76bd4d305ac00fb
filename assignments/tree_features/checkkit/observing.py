"""On the student's side: what their code prints and draws while a check calls it."""

import builtins
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

PRINTED_CHARACTERS = 1_000_000


class _Kept(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: PRINTED_CHARACTERS - self.tell()])
        return len(text)


@contextmanager
def terminal(typed: str) -> Iterator[tuple[io.StringIO, io.StringIO]]:
    """As a program sees it whose input comes from a file: a prompt is printed, and the reply is not."""

    def read_line(prompt: object = "") -> str:
        sys.stdout.write(str(prompt))
        if not (line := sys.stdin.readline()):
            raise EOFError("the program asks for more input than it is given")
        return line.removesuffix("\n")

    with (
        _replaced(sys, stdin=io.StringIO(typed)),
        _replaced(builtins, input=read_line),
        redirect_stdout(_Kept()) as out,
        redirect_stderr(_Kept()) as err,
    ):
        yield out, err


def plots_drawn_by(draw: Callable[[], Any]) -> list[dict[str, Any]]:
    """One description for each pair of axes, in the order of their making. Nothing is shown."""
    import matplotlib.pyplot as plt

    def nothing(*_: Any, **__: Any) -> None:
        pass

    def show(*_: Any, **__: Any) -> None:
        plt.figure()  # What is drawn next goes into a new figure, as after a real `show`.

    plt.close("all")
    try:
        with _replaced(plt, show=show, close=nothing, clf=show):
            made = draw()
        figures = [*map(plt.figure, plt.get_fignums()), getattr(made, "figure", None)]
        axes = [
            each
            for figure in dict.fromkeys(figures)
            if isinstance(figure, plt.Figure)
            for each in figure.axes
        ]
        return [_describe(each) for each in axes if each.get_label() != "<colorbar>"]
    finally:
        plt.close("all")


def _describe(axes: Any) -> dict[str, Any]:
    from matplotlib.patches import Rectangle

    legend = axes.get_legend()
    titles = [axes.get_title(place) for place in ("center", "left", "right")] + [axes.figure.get_suptitle()]
    bars = [each for each in axes.patches if isinstance(each, Rectangle)]
    marks = [(kind, np.asarray(xy, float)) for kind, xy in _marks(axes) if len(xy)]
    return {
        "title": next(filter(None, titles), ""),
        "xlabel": axes.get_xlabel(),
        "ylabel": axes.get_ylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "xticks": [label.get_text() for label in axes.get_xticklabels()],
        "yticks": [label.get_text() for label in axes.get_yticklabels()],
        "legend": [text.get_text() for text in legend.get_texts()] if legend else [],
        "lines": [xy for kind, xy in marks if kind == "line"],
        "points": [xy for kind, xy in marks if kind == "points"],
        "bars": np.array([bar.get_bbox().bounds for bar in bars], float).reshape(-1, 4),
        "images": [np.asarray(image.get_array()) for image in axes.get_images()],
    }


def _marks(axes: Any) -> Iterator[tuple[str, Any]]:
    """Lines and sets of points, in the order of their drawing, by whichever function they were drawn."""
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.lines import Line2D

    for each in axes.get_children():
        if isinstance(each, Line2D):
            yield "points" if each.get_linestyle() == "None" else "line", _in_data_units(each, axes)
        elif isinstance(each, LineCollection):
            yield from (("line", segment) for segment in each.get_segments())
        elif isinstance(each, PathCollection):
            yield "points", each.get_offsets()


def _in_data_units(line: Any, axes: Any) -> Any:
    """The ends of an `axhline` or `axvline` are infinite."""
    xy, transform = np.array(line.get_xydata(), float), line.get_transform()
    for along, across_axes in enumerate([axes.get_yaxis_transform(), axes.get_xaxis_transform()]):
        if transform is across_axes and len(xy) == 2:
            xy[:, along] = -np.inf, np.inf
            return xy
    return (transform - axes.transData).transform(xy)


@contextmanager
def _replaced(owner: Any, **values: Any) -> Iterator[None]:
    with ExitStack() as undo:
        for name, value in values.items():
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield
