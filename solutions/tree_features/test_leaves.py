"""Hidden checks of `leaf_indices`."""

from functools import lru_cache

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from checkkit import level
from public_checks import expect_leaves
from solutions.tree_features.oracle import draw_part, leaves_of


@lru_cache(maxsize=2)
def fitted_models(seed):
    """Forests and GBDTs by their number of trees. Deep trees have node numbers that overflow a byte."""
    rng = np.random.default_rng(seed)
    X, y = draw_part(rng, 100)
    noise = rng.normal(size=(600, 1)).repeat(X.shape[1], axis=1), rng.integers(2, size=600)
    return [
        {
            1: kind(n_estimators=1, max_depth=None, max_features=1, random_state=seed).fit(*noise),
            11: kind(n_estimators=11, max_depth=3, max_features=3, random_state=seed).fit(X, y),
        }
        for kind in (RandomForestClassifier, GradientBoostingClassifier)
    ]


@lru_cache(maxsize=2)
def long_gbdt(seed):
    model = GradientBoostingClassifier(n_estimators=101, max_depth=1, max_features=1, random_state=seed)
    return model.fit(*draw_part(np.random.default_rng(seed), 100))


def expect_own_leaves(student, model, rows, rng):
    X, _ = draw_part(rng, rows)
    expect_leaves(student, model, X, leaves_of(model, X))


@level("leaves", points=3)
def test_forest_leaves(student, rng, seed):
    """For a random forest, column t holds the leaves of tree t."""
    for rows in (60, 11, 1100):
        expect_own_leaves(student, fitted_models(seed)[0][11], rows, rng)


@level("leaves", points=3)
def test_gbdt_leaves(student, rng, seed):
    """For GBDT, the result has two axes too, and column t holds the leaves of tree t."""
    for rows in (60, 11):
        expect_own_leaves(student, fitted_models(seed)[1][11], rows, rng)
    expect_own_leaves(student, long_gbdt(seed), 2, rng)


@level("leaves", points=2)
def test_one_row_or_one_tree(student, rng, seed):
    """With one row or one tree, the result still has two axes."""
    for models in fitted_models(seed):
        for trees, rows in [(11, 1), (1, 60), (1, 1)]:
            expect_own_leaves(student, models[trees], rows, rng)
