"""A student's plot against the reference's. What cannot be seen, such as the order of drawing, is free."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checkkit import expect, fail

Plot = dict[str, Any]
Same = Callable[[Any, Any], bool]

_LABELS = ("title", "xlabel", "ylabel", "xscale", "yscale")


def expect_plots(plots: list[Plot], expected: list[Plot], same: Same) -> None:
    expect(len(plots) == len(expected), "wrong_plot_count", expected=len(expected), actual=len(plots))
    for plot, right in zip(plots, expected, strict=True):
        side = _length_of_bars(right["bars"])
        bars = plot["bars"][:, side], right["bars"][:, side]
        for drawn, wanted in bars, (plot["images"], right["images"]):
            if len(wanted):
                expect(same(drawn, wanted), "wrong_plot", expected=wanted, actual=drawn)
        spans = _spans(right)
        lines, right_lines = ([_extended(line, spans) for line in each["lines"]] for each in (plot, right))
        points, right_points = (_clouds(each["points"], len(right["points"]) == 1) for each in (plot, right))
        order = _match(lines, right_lines, same) + _match(points, right_points, same)
        for part in _LABELS:
            if right[part] and _squeezed(plot[part]) != _squeezed(right[part]):
                fail("wrong_plot_label", part=part, expected=right[part], actual=plot[part])
        if right["legend"] and not _same_legend(plot, right, order):
            fail("wrong_plot_label", part="legend", expected=right["legend"], actual=plot["legend"])


def _length_of_bars(bars: np.ndarray) -> int:
    """The column that holds it. How thick a bar is, is a matter of taste."""
    widths, heights = (len(set(bars[:, column].round(9))) for column in (2, 3))
    return 2 if heights == 1 < widths else 3


def _is_level(line: np.ndarray, along: int) -> bool:
    across = line[:, 1 - along]
    return len(line) > 1 and bool(np.all(across == across[0]))


def _spans(plot: Plot) -> list[np.ndarray]:
    """Where the data lies along x and along y, but for lines that run parallel to an axis."""
    curves = [line for line in plot["lines"] if not (_is_level(line, 0) or _is_level(line, 1))]
    data = np.vstack([*curves, *plot["points"], plot["bars"][:, :2] + plot["bars"][:, 2:] / 2])
    return [column[np.isfinite(column)] for column in data.T]


def _extended(line: np.ndarray, spans: list[np.ndarray]) -> np.ndarray:
    """A level or upright line across all the data is as good as that of `axhline` or `axvline`."""
    for along, span in enumerate(spans):
        ends = line[:, along]
        if not (len(span) and _is_level(line, along)):
            continue
        if ends.min() <= span.min() + 1e-9 and ends.max() >= span.max() - 1e-9:
            endless = line[:2].copy()
            endless[:, along] = -np.inf, np.inf
            return endless
    return line


def _clouds(points: list[np.ndarray], as_one: bool) -> list[np.ndarray]:
    clouds = [np.vstack(points)] if as_one and points else points
    return [cloud[np.lexsort(cloud.round(6).T[::-1])] for cloud in clouds]


def _match(drawn: list[np.ndarray], wanted: list[np.ndarray], same: Same) -> list[int]:
    """For each that is wanted, its place among those that are drawn."""
    spare, order, missing = dict(enumerate(drawn)), [], []
    for right in wanted:
        if places := [place for place, each in spare.items() if same(each, right) or same(each[::-1], right)]:
            order.append(places[0])
            del spare[places[0]]
        else:
            missing.append(right)
    if missing:
        fail("wrong_plot", expected=missing[0], actual=next(iter(spare.values()), []))
    if wanted and spare:
        fail("extra_in_plot", actual=next(iter(spare.values())))
    return order


def _same_legend(plot: Plot, right: Plot, order: list[int]) -> bool:
    """Where it has an entry for each line, or for each set of points, the entries must go with those."""
    drawn, wanted = (list(map(_squeezed, each["legend"])) for each in (plot, right))
    if len(drawn) == len(wanted) == len(order) and not (right["lines"] and right["points"]):
        return [drawn[place] for place in order] == wanted
    return drawn == wanted if len(right["bars"]) else sorted(drawn) == sorted(wanted)


def _squeezed(label: str) -> str:
    return "".join(label.casefold().split())
