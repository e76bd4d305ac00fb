"""The reference against a published value, scikit-learn and SciPy, and the check that waits for workers."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import BaggingClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier

from solutions.forest_extensions import reference
from tests.support import COURSE, grade_json, save, solved_with

X, y = load_wine(return_X_y=True)


def as_dicts(tree, node=0):
    size, left, right = tree.n_node_samples, tree.children_left[node], tree.children_right[node]
    if left < 0:
        return {"n_samples": size[node], "label": tree.value[node].argmax()}
    remaining = (size[left] * tree.impurity[left] + size[right] * tree.impurity[right]) / size[node]
    return {
        "n_samples": size[node],
        "feature": tree.feature[node],
        "threshold": pytest.approx(tree.threshold[node]),
        "gain": tree.impurity[node] - remaining,
        "left": as_dicts(tree, left),
        "right": as_dicts(tree, right),
    }


def flatten(node):
    if "label" in node:
        return [node["n_samples"], node["label"]]
    return [node["n_samples"], node["feature"], node["gain"], *flatten(node["left"]), *flatten(node["right"])]


def test_entropy_agrees_with_scipy():
    assert reference.entropy(y) == pytest.approx(stats.entropy(np.bincount(y), base=2))


def test_watermelon_density_has_the_published_split():
    # The data (watermelon data set 3.0, table 4.3) and the result (section 4.4.1) are from
    # Zhou Zhihua, Machine Learning, Tsinghua University Press, 2016. It prints the midpoint 0.3815 as 0.381.
    good = [0.697, 0.774, 0.634, 0.608, 0.556, 0.403, 0.481, 0.437]
    bad = [0.666, 0.243, 0.245, 0.343, 0.639, 0.657, 0.360, 0.593, 0.719]
    found = reference.best_threshold(np.array(good + bad), np.repeat([1, 0], [8, 9]))
    assert found == pytest.approx((0.381, 0.262), abs=6e-4)


def test_midpoint_of_bytes_does_not_overflow():
    assert reference.best_threshold(np.array([200, 250], np.uint8), np.array([0, 1])) == (225, 1)


@pytest.mark.parametrize("column", range(13))
def test_threshold_agrees_with_a_stump(column):
    stump = as_dicts(DecisionTreeClassifier(criterion="entropy", max_depth=1).fit(X[:, [column]], y).tree_)
    assert reference.best_threshold(X[:, column], y) == (stump["threshold"], pytest.approx(stump["gain"]))


@pytest.mark.parametrize("limits", [{"max_depth": 2}, {"min_samples_split": 63}])
def test_tree_agrees_with_scikit_learn(limits):
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0, **limits).fit(X, y)
    ours = reference.RandomTree(random_state=0, **limits).fit(X, y)
    assert flatten(ours.root) == pytest.approx(flatten(as_dicts(theirs.tree_)))
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_workers_grow_the_same_real_trees():
    make_tree = partial(reference.RandomTree, max_features=2)
    one, two = (reference.fit_forest(make_tree, X[::4], y[::4], 4, 0, n_jobs)[0] for n_jobs in (1, 2))
    assert [tree.root for tree in one] == [tree.root for tree in two]
    assert one[0].root != one[1].root


def test_oob_score_agrees_with_bagging():
    bagging = BaggingClassifier(n_estimators=40, oob_score=True, random_state=0).fit(X, y)
    votes = np.sort(bagging.oob_decision_function_)
    assert (votes[:, -1] > votes[:, -2]).all(), "a tie would make the score ambiguous"
    predictions = np.array([tree.predict(X) for tree in bagging.estimators_])
    found = reference.oob_score(predictions, np.array(bagging.estimators_samples_), y)
    assert found == pytest.approx(bagging.oob_score_)


def test_importances_agree_with_scikit_learn():
    make_tree = partial(DecisionTreeClassifier, criterion="entropy", max_features=3)
    trees, _ = reference.fit_forest(make_tree, X, y, random_state=0)
    totals = sum(tree.tree_.compute_feature_importances(normalize=False) for tree in trees)
    found = reference.feature_importances([as_dicts(tree.tree_) for tree in trees], 13)
    assert found == pytest.approx(totals / totals.sum())


def test_regression_forest_is_close_to_scikit_learns():
    rows, targets = load_diabetes(return_X_y=True)
    settings = {"n_estimators": 60, "max_features": 3, "max_depth": 4, "random_state": 0}
    ours, theirs = (
        kind(**settings).fit(rows[:300], targets[:300]).predict(rows[300:])
        for kind in (reference.RegressionForest, RandomForestRegressor)
    )
    assert np.abs(ours - theirs).mean() < 0.1 * targets.std()


THREADED_FOREST = """
import time
from concurrent.futures import ThreadPoolExecutor

def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples, seeds = rng.integers(len(y), size=(n_estimators, len(y))), rng.integers(2**32, size=n_estimators)
    futures = []
    with ThreadPoolExecutor({workers}) as executor:
        for seed, rows in zip(seeds, samples):
            futures.append(executor.submit(_fit_tree, make_tree, seed, X[rows], y[rows]))
            {after_each}
    return [future.result() for future in futures], samples
"""


def test_a_late_worker_passes_and_missing_workers_do_not(tmp_path):
    # These are not known answers, as they take seconds and their check is the same on every seed.
    answers = {
        "late": ("n_jobs", "time.sleep(n_jobs == 5 and len(futures) == 1)"),
        "waits": ("n_jobs", "futures[-1].result()"),
        "capped": ("min(n_jobs, 4)", "pass"),
    }
    for name, (workers, line) in answers.items():
        source = THREADED_FOREST.format(workers=workers, after_each=line)
        save(
            solved_with(source, assignment=COURSE.assignment("forest_extensions")), tmp_path / f"{name}.ipynb"
        )
    files = sorted(tmp_path.iterdir())
    results = grade_json(*files, "--out", tmp_path / "class", "--jobs", 1, assignment="forest_extensions")
    assert {name: entry["score"] for name, entry in results.items()} == {
        "late": 90,
        "waits": 86,
        "capped": 86,
    }
    for name, words in [("waits", "no second tree began"), ("capped", "at most 4 trees")]:
        [message] = [message for level in results[name]["levels"] for message in level["messages"]]
        assert words in message
