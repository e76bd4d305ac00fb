import numpy as np

from checkkit import as_number, as_numbers, close, expect, fail, kinds_of, level, read_each
from public_checks import fitted, predictions_of, trees_of

DEFAULTS = {
    "criterion": "squared_error",
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0,
    "ccp_alpha": 0,
}


def distinct_targets(rng, n_rows):
    """Whole numbers. A tree without limits predicts a row's own target only if it has seen that row."""
    return rng.permutation(n_rows * 3).reshape(n_rows, 3) / 4, rng.permutation(n_rows) ** 2


def regressors_of(forest, count):
    trees = trees_of(forest, count)
    expect(len(set(map(id, trees))) == count, "one_tree_object")
    expect("DecisionTreeRegressor" in kinds_of(trees[0]), "not_regression_trees")
    return trees


@level("regression", points=2)
def test_mean_of_trees(student, rng):
    """The prediction is the mean over all trees, also for integer targets and for a single row."""
    forest = fitted(student.RegressionForest(n_estimators=21), *distinct_targets(rng, 40))
    trees = regressors_of(forest, 21)
    X = rng.uniform(0, 30, size=(60, 3))
    each = predictions_of(trees, X)
    wanted = each.mean(axis=0)
    found = as_numbers(forest.predict(X), (60,))
    if not close(found, wanted, 1e-3):
        expect(not close(found, np.median(each, axis=0)), "median")
        expect(not close(found, each.sum(axis=0)), "sum_not_mean")
        expect(not close(found, wanted, 1), "rounded_mean")
        fail("trees_vote" if (found == each).any(axis=0).all() else "not_the_mean")
    result = forest.predict(X[:1])
    expect(not isinstance(result, int | float), "one_row_one_number", expected=wanted[:1], actual=result)
    found = as_numbers(result, (1,))
    expect(close(found, wanted[:1], 1e-3), "not_the_mean", expected=wanted[:1], actual=found)


@level("regression", points=2)
def test_regression_bootstrap(student, rng):
    """By default ten trees are grown in full, on all columns and each on its own bootstrap sample."""
    X, y = distinct_targets(rng, 100)
    trees = regressors_of(fitted(student.RegressionForest(), X, y), 10)
    seen = np.abs(predictions_of(trees, X) - y) < 1e-6
    # A right sample holds 63.4 distinct rows, give or take 3.1. Outside 41 to 85 has probability below 1e-11.
    expect(seen.sum(axis=1).max() < 100, "no_bootstrap")
    expect(41 <= seen.sum(axis=1).min() <= seen.sum(axis=1).max() <= 85, "not_a_bootstrap")
    expect(len({rows.tobytes() for rows in seen}) > 3, "same_sample")
    [[size, depth, splitter, *settings]] = read_each(
        trees[:1], "max_features_", "max_depth", "splitter", *DEFAULTS
    )
    expect(as_number(size, "max_features_") == 3, "setting_ignored", setting="max_features")
    expect(depth is None or as_number(depth, "max_depth") >= 99, "setting_ignored", setting="max_depth")
    expect(isinstance(splitter, str) and splitter == "best", "random_thresholds")
    for (name, default), value in zip(DEFAULTS.items(), settings, strict=True):
        expect(isinstance(value, str | int | float | None) and value == default, "own_setting", setting=name)
    X, y = rng.random((2100, 1)), rng.random(2100)
    forest = fitted(student.RegressionForest(n_estimators=1, max_depth=1), X, y)
    [[weights]] = read_each(trees_of(forest, 1), "tree_.weighted_n_node_samples")
    # A sample given as sample_weight may be counts or shares.
    drawn = as_numbers(weights, (None,), "tree_.weighted_n_node_samples").max(initial=0)
    expect(close(drawn, 2100) or close(drawn, 1), "sample_size", wanted=2100, size=round(drawn))


@level("regression", points=2)
def test_regression_settings(student, rng):
    """The trees follow max_features, max_depth and random_state, and a second fit starts afresh."""
    X, y = distinct_targets(rng, 60)

    def forest_for(random_state):
        return student.RegressionForest(
            n_estimators=2, max_features=1, max_depth=4, random_state=random_state
        )

    def predictions(forest):
        return predictions_of(regressors_of(fitted(forest, X, y), 2), X)

    forest = forest_for(0)
    first = predictions(forest)
    for size, depth in read_each(trees_of(forest, 2), "max_features_", "tree_.max_depth"):
        expect(as_number(size, "max_features_") == 1, "setting_ignored", setting="max_features")
        expect(as_number(depth, "max_depth") == 4, "setting_ignored", setting="max_depth")
    expect(close(predictions(forest_for(0)), first), "not_reproducible")
    expect(not close(predictions(forest_for(1)), first), "seed_is_fixed")
    count = len(trees_of(fitted(forest, X, y), None))
    expect(count == 2, "old_trees_kept", expected=2, actual=count)
    expect(close(predictions_of(trees_of(forest, 2), X), first), "second_fit_differs")
