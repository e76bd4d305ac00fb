"""The public checks, which the notebook's self-check cells and the grader both run."""

import inspect
import marshal
from functools import cache
from typing import NamedTuple

import numpy as np

from checkkit import (
    Handle,
    as_array,
    as_dict,
    as_list,
    as_number,
    as_numbers,
    as_object,
    close,
    expect,
    fail,
    level,
    read_each,
)

HOURS = np.array([4.0, 1.0, 9.0, 2.0, 6.0])
SLEEP = np.array([8.0, 7.0, 7.0, 8.0, 4.0])
PASSED = np.array([1, 0, 1, 0, 0])
EXAM = np.column_stack([HOURS, SLEEP])
EXAM_TREE = {
    "n_samples": 5, "feature": 0, "threshold": 3.0, "gain": 0.419973,
    "left": {"n_samples": 2, "label": 0},
    "right": {
        "n_samples": 3, "feature": 1, "threshold": 5.5, "gain": 0.918296,
        "left": {"n_samples": 1, "label": 0},
        "right": {"n_samples": 2, "label": 1},
    },
}  # fmt: skip


def as_split(result):
    threshold, gain = as_list(result, 2, "(threshold, gain)")
    return as_number(threshold, "threshold"), as_number(gain, "gain")


def is_rounded(actual, expected):
    rounded = (np.round(expected, digits) for digits in range(2, 6))
    return not close(actual, expected) and any(close(actual, value, 1e-9) for value in rounded)


def slip_in_example(student):
    """The slip of form, if any, that alone keeps the worked example from being right."""
    threshold, gain = as_split(student.best_threshold(HOURS, PASSED))
    slips = {
        "swapped_pair": close((gain, threshold), (3, 0.4199731)),
        "natural_log": close((threshold, gain / np.log(2)), (3, 0.4199731)),
        "rounded": threshold == 3 and is_rounded(gain, 0.4199731),
        "value_as_threshold": close((threshold, gain), (2, 0.4199731)),
    }
    return next((key for key, made in slips.items() if made), "")


@level("threshold", points=4)
def test_threshold_example(student):
    """The worked example gives the threshold 3 and the gain 0.420."""
    found, wanted = as_split(student.best_threshold(HOURS, PASSED)), (3.0, 0.4199731)
    if not close(found, wanted):
        fail(slip_in_example(student) or "threshold_example", expected=wanted, actual=found)


@level("threshold", points=1)
def test_constant_column(student):
    """A constant column gives (None, 0.0)."""
    found = as_list(student.best_threshold(np.array([2.5, 2.5, 2.5]), np.array([0, 1, 1])), 2)
    is_right = found[0] is None and close(as_number(found[1], "gain"), 0)
    expect(is_right, "constant_column", expected=(None, 0.0), actual=tuple(found))


def fitted(model, X, y):
    as_object(model).fit(X, y)
    return model


def is_leaf(node):
    return node.get("feature") is None


def as_node(value, what="root"):
    """A node with the keys that its kind needs. Other keys are allowed."""
    node = as_dict(value, ["n_samples"], what)
    as_dict(node, ["label"] if is_leaf(node) else ["threshold", "gain", "left", "right"], what)
    return node


@level("tree", points=1)
def test_tree_example(student):
    """A tree of depth 1 splits the worked example at 3 hours."""
    root = as_node(fitted(student.RandomTree(max_depth=1), EXAM, PASSED).root)
    expect(not is_leaf(root), "root_is_leaf", actual=root)
    found = {key: as_number(root[key], key) for key in ("n_samples", "feature", "threshold", "gain")}
    wanted = {"n_samples": 5, "feature": 0, "threshold": 3.0, "gain": 0.419973}
    is_right = close(list(found.values()), list(wanted.values()), 1e-5)
    expect(is_right, "tree_example", expected=wanted, actual=found)
    children = [as_node(root[side], f'root["{side}"]') for side in ("left", "right")]
    expect(all(map(is_leaf, children)), "too_deep", limit=1)


@level("tree", points=1)
def test_tree_learns_its_rows(student):
    """A tree without limits predicts its own training labels."""
    found = as_array(fitted(student.RandomTree(), EXAM, PASSED).predict(EXAM), (5,))
    expect(found.tolist() == PASSED.tolist(), "training_labels", expected=PASSED, actual=found)


def columns_in(node):
    node = as_dict(node, what="node")
    if is_leaf(node):
        return set()
    as_dict(node, ["left", "right"], "node")
    return {as_number(node["feature"], "feature"), *columns_in(node["left"]), *columns_in(node["right"])}


@level("tree", points=7)
def test_columns_change_within_a_tree(student):
    """With max_features=1, the splits of one tree use different columns, though column 0 is the best."""
    X = np.random.default_rng(0).normal(size=(24, 3))
    X[:, 0], y = np.arange(24), np.arange(24) // 6
    # Each right tree has 3 splits or more, on one column with probability 1/9 at most; all 7 trees 2e-7.
    used = []
    for seed in range(7):
        used.append(columns_in(fitted(student.RandomTree(max_features=1, random_state=seed), X, y).root))
        if len(used[-1]) > 1:
            return
    expect(any(used), "root_is_leaf")
    fail("subset_per_tree" if len(set.union(*used)) > 1 else "always_one_column")


class StandIn:
    """Serves as make_tree, and as the trees that it makes, which only note how they were fitted.

    It pickles as its own code, as the process that runs fit_forest may not be able to import this file.
    """

    def __init__(self, **state):
        vars(self).update(dict.fromkeys(["seed", "X", "y", "by_worker"]) | {"caller": self.here()} | state)
        if "bystanders" not in state:
            self.bystanders = self.running()

    def __reduce__(self):
        return eval, (self.recipe, {"__name__": "stand_in", "code": self.code, "state": vars(self)})

    def __call__(self, *misplaced, random_state=None):
        return type(self)(**vars(self) | {"seed": random_state})

    def here(self):
        import os
        import threading

        return os.getpid(), threading.get_ident()

    def running(self):
        import multiprocessing
        import threading

        return {each.name for each in threading.enumerate() + multiprocessing.active_children()}

    def fit(self, X, y, sample_weight=None):
        import numpy as np

        rows = np.repeat(np.arange(len(y)), 1 if sample_weight is None else np.asarray(sample_weight, int))
        self.X, self.y = np.asarray(X)[rows], np.asarray(y)[rows]
        # The caller may be one of the workers, and on a busy machine take every tree before the others can.
        self.by_worker = self.here() != self.caller or not self.running() <= self.bystanders
        return self


class make_tree:
    """Turns into a StandIn on its way to fit_forest, so that `caller` is the thread that calls fit_forest."""

    def __init__(self, kind=StandIn, **state):
        self.kind, self.state = kind, state

    def __reduce__(self):
        recipe = f"exec(__import__('marshal').loads(code)) or {self.kind.__name__}(**state)"
        code = compiled(self.kind)
        state = self.state | {"recipe": recipe, "code": code}
        # For code without a __name__, joblib would search every module each time it sends tree.fit.
        return eval, (recipe, {"__name__": "stand_in", "code": code, "state": state})


@cache
def compiled(kind):
    source = "".join(inspect.getsource(base) for base in reversed(kind.__mro__[:-1]))
    return marshal.dumps(compile(source, "<stand-in tree>", "exec"))


class Forest(NamedTuple):
    trees: list
    draws: list
    """For each tree, its seed and its rows."""
    by_worker: list
    """For each tree, whether it was fitted outside the calling thread, or while that had other workers."""
    seen: list
    """For each tree, the rows and the labels that it was given."""
    slip: str
    """The mistake, if a tree was not given the rows reported for it."""


def rows_slip(X_seen, y_seen, y_sample):
    if len(X_seen) != len(y_seen) or not close(X_seen[:, 0] / 2 + 100, y_seen):
        return "labels_apart"
    if sorted(y_seen) == sorted(y_sample):
        return ""
    return "repeats_not_fitted" if sorted(y_seen) == sorted(set(y_sample)) else "other_rows"


def stand_in_forest(student, n_rows, maker=None, **options):
    """Call fit_forest on numbered rows, and see which seed and which rows each tree got."""
    X, y = np.arange(2.0 * n_rows).reshape(n_rows, 2), np.arange(n_rows) + 100
    trees, samples = as_list(student.fit_forest(maker or make_tree(), X, y, **options), 2)
    count = options.get("n_estimators", 10)
    trees = [as_object(tree, "trees[i]") for tree in as_list(trees, count, "trees")]
    samples = [as_array(rows, (None,), "samples[i]") for rows in as_list(samples, count, "samples")]
    expect(len(set(map(id, trees))) == count, "one_tree_object")
    notes = read_each(trees, "seed", "X", "y", "by_worker")
    draws, seen, slip = [], [], ""
    for rows, (seed, X_seen, y_seen, _) in zip(samples, notes, strict=True):
        expect(len(rows) == n_rows, "sample_size", wanted=n_rows, size=len(rows))
        are_indices = rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < n_rows
        expect(are_indices, "not_row_indices", actual=rows)
        expect(y_seen is not None, "unfitted_tree")
        X_seen, y_seen = as_numbers(X_seen, (None, 2), "X[rows]"), as_numbers(y_seen, (None,), "y[rows]")
        seen.append((X_seen[:, 0].tolist(), y_seen.tolist()))
        slip = slip or rows_slip(X_seen, y_seen.tolist(), y[rows].tolist())
        expect(type(seed) is int and 0 <= seed < 2**32, "no_seed", actual=seed)
        draws.append((seed, tuple(rows.tolist())))
    return Forest(trees, draws, [flag is True for *_, flag in notes], seen, slip)


def forest_on_own_rows(student, n_rows, **options):
    forest = stand_in_forest(student, n_rows, **options)
    expect(not forest.slip, forest.slip)
    return forest


def expect_same_forest(one, other, n_jobs):
    """A slip that one worker makes too has cost its points elsewhere."""
    expect(one.slip or not other.slip, other.slip)
    expect(sorted(one.draws) == sorted(other.draws), "other_forest", n_jobs=n_jobs)
    expect(one.draws == other.draws, "finishing_order")
    expect(not one.slip or one.seen == other.seen, "other_forest", n_jobs=n_jobs)


@level("parallel", points=1)
def test_forest_of_ten(student):
    """By default there are ten trees, each with a seed and fitted on the rows reported for it."""
    seeds, samples = zip(*forest_on_own_rows(student, 6).draws, strict=True)
    # A right sample has no repeat with probability 0.015, so ten of them 8e-19. Ten alike are rarer still.
    expect(any(len(set(rows)) < 6 for rows in samples), "no_replacement")
    expect(len(set(samples)) > 1, "same_sample")
    expect(len(set(seeds)) > 1, "same_seed")


@level("parallel", points=5)
def test_two_workers_same_forest(student):
    """With n_jobs=2, workers train the same forest as with n_jobs=1."""
    one, two = (stand_in_forest(student, 8, n_estimators=4, random_state=1, n_jobs=n) for n in (1, 2))
    expect(any(two.by_worker), "n_jobs_ignored", n_jobs=2)
    expect_same_forest(one, two, 2)


@level("oob", points=1)
def test_oob_example(student):
    """The worked example scores 0.75."""
    predictions = np.array([[0, 0, 1, 0, 1], [0, 0, 1, 0, 1], [0, 0, 1, 1, 1]])
    samples = np.array([[0, 0, 1, 2, 2], [0, 1, 1, 4, 4], [0, 2, 3, 3, 4]])
    found = as_number(student.oob_score(predictions, samples, np.array([0, 0, 1, 1, 1])))
    expect(close(found, 0.75), "oob_example", expected=0.75, actual=found)


@level("importance", points=1)
def test_importance_example(student):
    """The worked example gives 0.433 and 0.567."""
    found = as_numbers(student.feature_importances([EXAM_TREE], 2), (2,))
    wanted = [0.432538, 0.567462]
    expect(close(found, wanted, 1e-5), "importance_example", expected=wanted, actual=found)


def as_trees(value, count):
    return [as_object(tree, "trees[i]") for tree in as_list(value, count, "trees")]


def trees_of(forest, count):
    """The trees, under any name: the name is the business of one check alone."""
    if not hasattr(forest, "trees"):
        [[attributes]] = read_each([forest], "__dict__")
        for value in as_dict(attributes).values():
            if isinstance(value, list | tuple) and value and isinstance(value[0], Handle):
                return as_trees(value, count)
    return as_trees(forest.trees, count)


def predictions_of(trees, X):
    return np.array([as_numbers(tree.predict(X), (len(X),), "trees[i].predict(X)") for tree in trees])


@level("regression", points=1)
def test_regression_follows_a_step(student):
    """Three trees learn a step from 1.5 to 4.5."""
    X, y = np.arange(60.0).reshape(60, 1), np.repeat([1.5, 4.5], 30)
    forest = fitted(student.RegressionForest(n_estimators=3, random_state=0), X, y)
    as_trees(forest.trees, 3)
    # Only a sample that misses one half of the rows gets these wrong, with probability 2 ** -59.
    found = as_numbers(forest.predict(np.array([[0.0], [59.0]])), (2,))
    expect(close(found, [1.5, 4.5]), "regression_example", expected=[1.5, 4.5], actual=found)


@level("regression", points=3)
def test_differing_trees_are_averaged(student, rng):
    """The trees have learnt from different rows, and the forest lies at their mean."""
    X, y = np.arange(60.0).reshape(60, 1), rng.normal(size=60) * 1000
    forest = fitted(student.RegressionForest(n_estimators=3), X, y)
    each = predictions_of(trees_of(forest, 3), X)
    # A right sample holds all 60 rows with probability 2e-25. Two hold the same rows with 1e-16.
    expect(not close(each[0], y), "no_bootstrap")
    expect(np.ptp(each, axis=0).any(), "same_sample")
    # Rounding has its own check.
    expect(close(as_numbers(forest.predict(X), (60,)), each.mean(axis=0), 1), "not_the_mean")
