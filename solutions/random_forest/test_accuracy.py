"""The hidden check of accuracy, which a mistake that levels 4 and 5 have charged does not fail again."""

from contextlib import suppress

import numpy as np

from checkkit import StudentError, constant, level
from public_checks import columns_of, expect_accuracy, predict_with, read_trees, trees_of
from solutions.random_forest.quick_trees import quick, quick_forest

FULLY_GROWN = {
    "max_depth": None,
    "max_leaf_nodes": None,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "min_weight_fraction_leaf": 0,
    "min_impurity_decrease": 0,
    "ccp_alpha": 0,
}
# What a right forest with the lesson's settings is sure to reach. Past it, the settings prove nothing.
SURE_ACCURACY = 0.97


def has_the_lessons_settings(student):
    """Ten fully grown trees on log2(32) columns or more, and a predict that gives labels."""
    X = np.eye(2).repeat(16, axis=1)
    with suppress(StudentError, AssertionError):
        forest = quick_forest(student, X, np.arange(2))
        trees = trees_of(forest)
        predict_with(quick(forest.predict), X)
        [settings] = read_trees(trees[:1], *FULLY_GROWN)
        are_plain = all(isinstance(value, int | float | None) for value in settings)
        narrowest = min(map(len, columns_of(forest, len(trees), 32)))
        return are_plain and settings == list(FULLY_GROWN.values()) and len(trees) >= 10 and narrowest >= 5
    return False


@level("accuracy", points=5)
def test_settings_allow_accuracy(student, rng):
    """The default forest has enough trees, columns and depth to reach an accuracy of {{accuracy}}."""
    if constant("accuracy") > SURE_ACCURACY or not has_the_lessons_settings(student):
        expect_accuracy(student, rng)
