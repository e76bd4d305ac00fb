"""Reading from fitted trees which rows and columns they saw, whatever drew them.

Row i has the label i, so the class weights at a tree's root are the number of times each row was drawn.
Encoding such labels, in sorted order or in order of appearance, leaves them as they are.
Column j has its values between 100(j + 1) and 100(j + 2), so a split's threshold names its column.
Neither depends on the criterion, the depth or the splitter, nor on whether the bootstrap came as
repeated rows or as sample_weight.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from checkkit import Handle, as_number, as_numbers, expect
from public_checks import read_trees, weights_at_root

ROWS, COLUMNS = 48, 64
_BAND = 100
_NODE_ARRAYS = ("tree_.children_left", "tree_.feature", "tree_.threshold")


@dataclass(frozen=True)
class Sample:
    """The rows that one tree was trained on."""

    labels: frozenset[int]
    count: int
    """As the tree counts them: repeated rows count each time, and weighted rows once."""
    size: int
    """Counting repeats, if each row has a label of its own."""


@dataclass(frozen=True)
class Splits:
    width: int
    columns: set[tuple[int, int]]
    """For each split, its position among the tree's own columns and its column of X."""
    labels_fit: bool
    """Every label went the way that its own row would."""


def probe_data(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    ranks = rng.random((ROWS, COLUMNS)).argsort(axis=0)
    return ranks + _BAND * np.arange(1.0, COLUMNS + 1), np.arange(ROWS)


def splits_of(trees: list[Handle], X: np.ndarray) -> list[Splits]:
    paths = ("classes_", "n_features_in_", "tree_.value", *_NODE_ARRAYS)
    return [_splits(X, *attributes) for attributes in read_trees(trees, *paths)]


def _splits(X: np.ndarray, classes: Any, width: Any, value: Any, *node_arrays: Any) -> Splits:
    classes = as_numbers(classes, (None,), "classes_")
    value = as_numbers(value, (None, 1, len(classes)), "tree_.value")[:, 0]
    left, feature, threshold = (as_numbers(a, (len(value),), "tree_") for a in node_arrays)
    expect(value.size and value[0].max() > 0 and left.max() < len(value), "not_fitted_trees")
    is_split = left > 0
    threshold, columns = threshold[is_split], threshold[is_split] // _BAND - 1
    in_range = set(classes.tolist()) <= set(range(ROWS)) and set(columns.tolist()) <= set(range(X.shape[1]))
    expect(in_range, "data_changed")
    rows, columns = classes.astype(int), columns.astype(int)
    went_left, belongs_left = value[left[is_split].astype(int)] > 0, (X[rows][:, columns] <= threshold).T
    return Splits(
        width=int(as_number(width, "n_features_in_")),
        columns=set(zip(map(int, feature[is_split]), columns.tolist(), strict=True)),
        labels_fit=bool(np.all(went_left == (belongs_left & (value[is_split] > 0)))),
    )


def samples_of(trees: list[Handle]) -> list[Sample]:
    samples = []
    for classes, value, counts in read_trees(trees, "classes_", "tree_.value", "tree_.n_node_samples"):
        labels, weights = weights_at_root(classes, value)
        count = int(as_numbers(counts, (len(value),), "tree_")[0])
        samples.append(Sample(frozenset(labels.tolist()), count, _size(weights, count)))
    return samples


def _size(weights: np.ndarray, samples: float) -> int:
    """The lightest row was drawn once: a bootstrap of 48 rows has no such row with probability 2e-10.

    class_weight="balanced" evens out the weights, and then the tree's own count is the one to take.
    """
    draws = weights / max(weights.min(), weights.max() / 1e6)
    return round(samples if draws.max() < 1.5 else draws.sum())


def too_alike(subsets: list[frozenset[int]], among: int) -> bool:
    """Whether subsets cover so little that independent, uniform ones would do so less than twice in 10^7.

    They may cover few items, or only the first ones. The chance of covering u items or fewer is at most
    the number of sets of u items, times the chance that all the subsets fall within one such set.
    """

    def all_within(items: int) -> float:
        return math.prod(math.comb(items, len(subset)) / math.comb(among, len(subset)) for subset in subsets)

    covered = frozenset().union(*subsets)
    return min(math.comb(among, len(covered)) * all_within(len(covered)), all_within(max(covered) + 1)) < 1e-7


def too_few_kinds(subsets: list[frozenset[int]], among: int) -> bool:
    """Whether subsets of some size repeat so much that uniform ones would do so less than once in 10^7.

    The chance of u kinds or fewer is at most the number of ways to choose u kinds, times the chance that
    every subset is one of them.
    """
    for size in set(map(len, subsets)):
        drawn, possible = [subset for subset in subsets if len(subset) == size], math.comb(among, size)
        kinds = len(set(drawn))
        if math.comb(possible, kinds) * (kinds / possible) ** len(drawn) < 1e-7:
            return True
    return False


def chi_square(counts: np.ndarray, shares: np.ndarray | None = None) -> float:
    """How far counts are from being in proportion to `shares`, or from being equal."""
    expected = counts.mean() if shares is None else counts.sum() * shares / shares.sum()
    return float(np.sum((counts - expected) ** 2 / expected))
