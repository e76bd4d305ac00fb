"""Data for the hidden checks, and what right and mistaken models give on it, without the reference."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

Part = tuple[np.ndarray, np.ndarray]


def draw_part(rng: np.random.Generator, rows: int, slopes: Any = 0.5) -> Part:
    """A box that only trees can draw, plus slopes that only the raw columns can follow."""
    X = rng.normal(size=(rows, 11))  # The lesson's data has 10 columns, which an answer must not rely on.
    logit = 4 * (np.abs(X[:, :2]) < 1).all(axis=1) - 1.9 + (X[:, [2, 3, 4, 5, 10]] * slopes).sum(axis=1)
    X[:, 2] /= 20  # The penalty all but hides so narrow a column, unless it is rescaled.
    return X, (logit > rng.logistic(size=rows)).astype(int)


def draw_parts(rng: np.random.Generator) -> list[Part]:
    """Each part has its own slopes, so that fitting or testing on the wrong one shows plainly."""
    X, y = draw_part(rng, 200, 0.7)
    # Few of the regression's rows are positive, so that weighting the classes shows too.
    kept = (y == 0) | (np.cumsum(y) % 2 == 1)
    return [draw_part(rng, 200, -0.7), (X[kept], y[kept]), draw_part(rng, 240, [0.7] + [-0.7] * 4)]


def joined(first: Part, second: Part) -> Part:
    return np.vstack([first[0], second[0]]), np.hstack([first[1], second[1]])


def leaves_of(trees: Any, X: np.ndarray) -> np.ndarray:
    return np.transpose([tree.tree_.apply(X.astype(np.float32)) for tree in np.ravel(trees.estimators_)])


def grown(trees: Any, part: Part) -> Any:
    return None if trees is None else clone(trees).fit(*part)


class Stack:
    """The stacked model on trees that are already grown; with `trees=None`, the raw one."""

    def __init__(self, trees: Any, keep_raw: bool, lr_part: Part, encode: bool = True, encoded: Any = None):
        """`encoded` are the rows whose leaves get columns, if not those of `lr_part`."""
        self.trees, self.keep_raw, self.encode = trees, keep_raw, encode
        encoded = lr_part[0] if encoded is None else encoded
        self.seen = [] if trees is None else [np.unique(column) for column in leaves_of(trees, encoded).T]
        self.regression = LogisticRegression(max_iter=100 if encode else 5000)
        self.regression.fit(self.features(lr_part[0]), lr_part[1])

    def one_hot(self, X: np.ndarray) -> np.ndarray:
        pairs = zip(leaves_of(self.trees, X).T, self.seen, strict=True)
        return np.hstack([np.equal.outer(*pair) for pair in pairs]).astype(float)

    def features(self, X: np.ndarray) -> np.ndarray:
        if self.trees is None:
            return X
        leaves = self.one_hot(X) if self.encode else leaves_of(self.trees, X)
        return np.hstack([leaves, X]) if self.keep_raw else leaves

    def scores(self, X: np.ndarray) -> np.ndarray:
        return expit(self.features(X) @ self.regression.coef_[0] + self.regression.intercept_)

    def has_seen(self, X: np.ndarray) -> np.ndarray:
        """Which rows reach only leaves that the regression's rows reached."""
        return self.one_hot(X).sum(axis=1) == len(self.seen)


def fitted_on_wrong_rows(right: Stack, parts: list[Part]) -> Iterator[tuple[str, Stack]]:
    tree, lr, test = parts
    both = joined(tree, lr)
    on_lr, on_both = grown(right.trees, lr), grown(right.trees, both)
    for key, trees, lr_part in [
        ("regression_rows", right.trees, tree),
        ("regression_rows", right.trees, both),
        ("regression_rows", on_lr, tree),
        ("regression_rows", on_both, both),
        ("tree_rows", on_lr, lr),
        ("tree_rows", on_both, lr),
        ("fitted_on_test", right.trees, test),
    ]:
        yield key, Stack(trees, right.keep_raw, lr_part)
