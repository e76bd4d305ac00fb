"""Plots that look alike agree, however they were drawn."""

from functools import partial

import matplotlib.pyplot as plt
import pytest

from grader.checkkit.observing import plots_drawn_by
from grader.judge.comparing import _same
from grader.judge.comparing_plots import expect_plots

plt.switch_backend("agg")

STOCK = "plt.plot(x, y); plt.axhline(20)"
TWO = "plt.plot(x, y, label='A'); plt.plot(x, z, label='B'); plt.legend()"
CLOUD = "plt.scatter(x, y)"
CASES = [
    (STOCK, "plt.axhline(20); plt.plot(x, y, 'o-')", ""),
    (STOCK, "plt.hlines(20, 1, 4, color='red'); plt.plot(x, y)", ""),
    (STOCK, "plt.plot(x, y); plt.plot([0, 5], [20, 20])", ""),
    (STOCK, "plt.plot(x, y); plt.plot(x, [20] * 4)", ""),
    (STOCK, "plt.plot(x, y); plt.plot([0, 1], [20, 20])", "wrong_plot"),
    (STOCK, "plt.plot(x, y); plt.axhline(21)", "wrong_plot"),
    (STOCK, "plt.plot(x, y); plt.axvline(20)", "wrong_plot"),
    (STOCK, "plt.plot(x, y)", "wrong_plot"),
    (STOCK, STOCK + "; plt.plot(x, z)", "extra_in_plot"),
    ("plt.plot(x, y); plt.hlines(20, 1, 4)", STOCK, ""),
    ("plt.bar(x, y); plt.axvline(2)", "plt.bar(x, y); plt.vlines(2, 0, 50)", ""),
    ("plt.plot(x, [5] * 4)", "plt.plot([5] * 4)", "wrong_plot"),
    (
        "plt.plot(x, y); plt.axline((0, 0), slope=1)",
        "plt.plot(x, y); plt.axline((0, 0), slope=2)",
        "wrong_plot",
    ),
    (TWO, "plt.plot(x, z, label='b'); plt.plot(x, y, label='a'); plt.legend()", ""),
    (TWO, "plt.plot(x, z, label='A'); plt.plot(x, y, label='B'); plt.legend()", "wrong_plot_label"),
    (CLOUD, "plt.plot(x[::-1], y[::-1], 'o')", ""),
    (CLOUD, "for pair in zip(x, y): plt.scatter(*pair)", ""),
    (CLOUD, "plt.scatter(x, y[::-1])", "wrong_plot"),
    (CLOUD, "plt.plot(x, y)", "wrong_plot"),
]


def drawn_by(code):
    names = {"plt": plt, "x": [1, 2, 3, 4], "y": [50, 35, 18, 40], "z": [3, 1, 4, 1]}
    return plots_drawn_by(lambda: exec(code, names))


@pytest.mark.parametrize(("reference", "answer", "mistake"), CASES)
def test_a_plot_is_compared_by_what_it_shows(reference, answer, mistake):
    found = ""
    try:
        expect_plots(drawn_by(answer), drawn_by(reference), partial(_same, tolerance=1e-6))
    except AssertionError as failure:
        found = failure.key
    assert found == mistake
