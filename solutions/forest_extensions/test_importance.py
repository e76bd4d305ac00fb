from contextlib import suppress

import numpy as np

from checkkit import StudentError, as_numbers, call_each, close, expect, fail, level, reload
from public_checks import is_rounded


def random_tree(rng, n_samples, columns, depth):
    """Both sides of the root are split again, and further down one side may end early."""
    if depth == 0 or n_samples < 8:
        return {"n_samples": n_samples, "label": int(rng.integers(2))}
    n_left = int(rng.integers(n_samples // 4, n_samples // 2))
    sizes = rng.permutation([n_left, n_samples - n_left]).tolist()
    left, right = (random_tree(rng, size, columns, depth - 1) for size in sizes)
    split = {"feature": next(columns), "threshold": int(rng.integers(9)) + 0.5, "gain": rng.uniform(0.1, 0.9)}
    return {"n_samples": n_samples, **split, "left": left, "right": right}


def random_forest(rng, depths, columns):
    """The splits take `columns` in turn, so each is used often."""
    turns = iter(np.tile(rng.permutation(columns), 40).tolist())
    return [random_tree(rng, 64, turns, depth) for depth in depths]


def splits(node, leaf=None):
    """A split on the column `leaf` is taken for a leaf."""
    if node.get("feature", leaf) == leaf:
        return []
    return [node, *splits(node["left"], leaf), *splits(node["right"], leaf)]


def shares(totals):
    return totals / (totals.sum() or 1)


def totals(nodes, n_features, worth=lambda node: node["n_samples"] * node["gain"]):
    return np.bincount(np.array([n["feature"] for n in nodes], int), [worth(n) for n in nodes], n_features)


def importances_of(student, roots, n_features):
    return as_numbers(student.feature_importances(roots, n_features), (n_features,))


def mistakes_giving(found, roots, n_features):
    nodes = [node for root in roots for node in splits(root)]
    each = [shares(totals(splits(root), n_features)) for root in roots]
    others = [
        ("column_zero_skipped", totals([node for root in roots for node in splits(root, 0)], n_features)),
        ("gains_unweighted", totals(nodes, n_features, lambda node: node["gain"])),
        ("splits_counted", totals(nodes, n_features, lambda node: 1)),
        ("gain_left_out", totals(nodes, n_features, lambda node: node["n_samples"])),
        ("roots_only", totals([root for root in roots if "feature" in root], n_features)),
        ("normalised_per_tree", sum(each)),
        *(("one_tree_only", own) for own in each),
        *(("importances_sorted", np.sort(totals(nodes, n_features))[::way]) for way in (1, -1)),
    ]
    return [key for key, other in others if close(shares(found), shares(other))]


def remembers_calls(student):
    """No single call shows this, so none is shown."""
    stumps = random_forest(np.random.default_rng(0), [1, 1], [0, 1])
    with suppress(StudentError, AssertionError):
        first, _, again = call_each(student.feature_importances, [([stumps[i]], 300) for i in (0, 1, 0)])
        return not close(as_numbers(first, (300,)), as_numbers(again, (300,)), 1e-12)
    return False


def expect_importances(student, roots, n_features, otherwise="wrong_importances", form_counts=False):
    """Rounding, a forgotten division and what earlier calls left cost points only where `form_counts`."""
    wanted = shares(totals([node for root in roots for node in splits(root)], n_features))
    with suppress(StudentError, AssertionError):
        if close(importances_of(student, roots, n_features), wanted):
            return
    if remembers_calls(student):
        expect(not form_counts, "calls_remembered")
        reload(student)
        expect(close(shares(importances_of(student, roots, n_features)), wanted, 1e-4), "calls_remembered")
        return
    found = importances_of(student, roots, n_features)
    shown = {"expected": wanted, "actual": found}
    if is_rounded(found, wanted) or close(shares(found), wanted):
        student.feature_importances(roots, n_features)  # So that this is the call shown.
        expect(not form_counts, "rounded" if is_rounded(found, wanted) else "not_normalised", **shown)
        return
    # A small tree fits many mistakes by chance, so a mistake must also explain a whole forest.
    forest = random_forest(np.random.default_rng(0), [4, 3, 2, 4, 3], range(6))
    confirmed = mistakes_giving(importances_of(student, forest, 6), forest, 6)
    keys = [key for key in mistakes_giving(found, roots, n_features) if key in confirmed]
    student.feature_importances(roots, n_features)  # So that this is the call shown.
    fail([*keys, otherwise][0], **shown)


def expect_whole_tree(student):
    """Small enough to be shown. Both sides of its root are split, and one column is used twice."""
    expect_importances(student, random_forest(np.random.default_rng(0), [2], [1, 2]), 3)


def expect_in_stumps_at_least(student, roots, stumps, n_features, form_counts=False):
    """A mistake within a tree has cost its points there, and stumps do not show it."""
    try:
        expect_importances(student, roots, n_features, form_counts=form_counts)
    except AssertionError as mistake:
        try:
            expect_whole_tree(student)
        except AssertionError:
            expect_importances(student, stumps, n_features, form_counts=form_counts)
        else:
            raise mistake from None


@level("importance", points=5)
def test_importance_in_one_tree(student, rng):
    """Every split adds its gain, weighted by its rows, to its column, and the shares sum to 1."""
    expect_importances(student, random_forest(rng, [2], [1, 2, 3]), 4)
    expect_whole_tree(student)
    [root] = random_forest(rng, [5], [1, 2, 3, 4])
    expect_importances(student, [root], 5)
    expect_importances(student, [root | {"gain": 0.0}], 5, "below_zero_gain")
    leaf = chain = {"n_samples": 1, "label": 0}
    for size in range(2, 56):
        chain = root | {"n_samples": size, "feature": 299 - size, "left": leaf, "right": chain}
    expect_importances(student, [chain], 300)


@level("importance", points=3)
def test_importance_in_a_forest(student, rng):
    """A forest's shares are right: all splits of all trees are added up, and normalised once."""
    roots = random_forest(rng, [1, 4, 2, 3], [1, 2, 3, 4, 5])
    stumps = random_forest(rng, [1] * 4, [1, 2, 3])
    expect_in_stumps_at_least(student, [*roots, roots[0]], [*stumps, stumps[0]], 6)
    expect_importances(student, random_forest(rng, [1] * 130, range(1, 8)), 8)


@level("importance", points=2)
def test_unused_columns(student, rng):
    """Used columns get their shares and unused ones 0. All get 0 if nothing was gained."""
    # No other hidden check splits on column 0, which an answer may take for false.
    # Rounding to three places leaves four shares as they were with probability 1e-8.
    roots, stumps = (random_forest(rng, depths, [0, 2, 4, 5]) for depths in ([0, 3], [0, 1, 1, 1, 1]))
    expect_in_stumps_at_least(student, roots, stumps, 7, form_counts=True)
    [stump] = random_forest(rng, [1], [1])
    for roots in (random_forest(rng, [0, 0], [0]), [stump | {"gain": 0.0}], [stump | {"gain": 0.001}]):
        expect_importances(student, roots, 3, form_counts=True)
