"""Inputs for the hidden checks."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from solutions.decision_tree.formulas import gain

Table = tuple[np.ndarray, np.ndarray]

# Of unequal lengths and not in order, which shows up truncation and sorting.
WORDS = np.array(["no", "yes", "undecided", "好瓜", "maybe later", "No", "10", "9"])
INTEGERS = np.array([7, -1, 0, 1000, -40, 3, 12, 1])
FRACTIONS = np.array([0.5, 0.25, -1.5, 2.0, 0.75, 2.5, 0.0, 1.0])
# Joined as text, 1 and 11 look like 11 and 1.
ONES = np.array([1, 11, 111])
# Changing the case, or stripping spaces, makes these one value.
LOOKALIKES = np.array(["no", "No", " no"])
# Rounding, a tolerance or single precision makes these one value.
NEIGHBOURS = 1 + np.arange(3) * 1e-9


def from_digits(rows: str) -> Table:
    """A table of digits with one word for each row. A word's last digit is the label."""
    table = np.array([[int(digit) for digit in row] for row in rows.split()])
    return table[:, :-1], table[:, -1]


def uneven(rng: np.random.Generator, count: int, kinds: int) -> np.ndarray:
    """Codes 0..kinds-1 in random order. Each occurs, the higher ones more often."""
    drawn = (kinds * np.sqrt(rng.random(count - kinds))).astype(int)
    return rng.permutation(np.concatenate([np.arange(kinds), drawn]))


def random_table(rng: np.random.Generator, count: int, kinds: list[int], classes: int) -> Table:
    """Column j has kinds[j] values. Each column tells something about the label."""
    y = uneven(rng, count, classes)
    columns = [np.where(rng.random(count) < 0.4, y % k, uneven(rng, count, k)) for k in kinds]
    return np.column_stack(columns), y


def distinct_rows(rng: np.random.Generator, count: int, kinds: list[int], classes: int) -> Table:
    """No two rows are alike, so a tree can get every one right. Each class occurs."""
    codes = rng.choice(np.prod(kinds), count, replace=False)
    X = np.column_stack(np.unravel_index(codes, kinds))
    y = np.where(
        rng.random(count) < 0.5, X[:, rng.integers(len(kinds))] % classes, uneven(rng, count, classes)
    )
    y[:classes] = rng.permutation(classes)
    return X, y


def random_guesses(rng: np.random.Generator, count: int, classes: int) -> Table:
    """True labels, and predictions that are often right: for each class once at least, so no score is 0/0."""
    truth = uneven(rng, count, classes)
    is_right = rng.random(count) < 0.5
    is_right[np.unique(truth, return_index=True)[1]] = True
    return truth, np.where(is_right, truth, rng.integers(classes, size=count))


def always_gaining(
    make: Callable[..., Table], rng: np.random.Generator, count: int, kinds: list[int], classes: int
) -> Table:
    """A table from `make` in whose tree every split gains something. Zero gain has a check of its own."""
    return _always_gaining(make, int(rng.integers(2**62)), count, tuple(kinds), classes)


@lru_cache(maxsize=32)
def _always_gaining(
    make: Callable[..., Table], seed: int, count: int, kinds: tuple[int, ...], classes: int
) -> Table:
    rng = np.random.default_rng(seed)
    while not _gains_throughout(*(table := make(rng, count, list(kinds), classes))):
        pass
    return table


def _gains_throughout(X: np.ndarray, y: np.ndarray) -> bool:
    """However ties between columns are broken."""
    varying = [column for column in X.T if np.ptp(column)]
    if not (varying and np.ptp(y)):
        return True
    gains = [gain(column.tolist(), y.tolist()) for column in varying]
    best = [column for column, own in zip(varying, gains, strict=True) if own > max(gains) - 1e-9]
    branches = (column == value for column in best for value in set(column))
    return max(gains) > 0.001 and all(_gains_throughout(X[rows], y[rows]) for rows in branches)
