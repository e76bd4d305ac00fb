from typing import NamedTuple

import numpy as np

from checkkit import as_array, as_dict, as_number, as_object, call_each, close, expect, fail, level, read_each
from public_checks import EXAM, PASSED, as_node, fitted, is_leaf
from solutions.forest_extensions.gains import candidates, gains


class Node(NamedTuple):
    """A node of the student's tree, with the training rows that reach it."""

    X: np.ndarray
    y: np.ndarray
    depth: int
    label: object = None
    feature: int | None = None
    threshold: float = 0
    gain: float = 0
    children: tuple = ()

    def nodes(self):
        return [self, *(node for child in self.children for node in child.nodes())]

    def splits(self):
        return [node for node in self.nodes() if node.children]

    def predict(self, row):
        if not self.children:
            return self.label
        return self.children[int(row[self.feature] > self.threshold)].predict(row)


def read_tree(value, X, y, depth=0, notes=False):
    """Send the rows down the student's dicts. Each split leaves fewer rows, so this ends.

    Only with `notes` must n_samples and gain be there: the tree works without them.
    """
    what = "node" if depth else "root"
    node = as_node(value if notes else {"n_samples": len(y), "gain": 0} | as_dict(value, what=what), what)
    count = as_number(node["n_samples"], "n_samples")
    expect(count == len(y), "rows_misrouted" if depth else "root_count", expected=len(y), actual=int(count))
    if is_leaf(node):
        label = node["label"].item() if isinstance(node["label"], np.generic) else node["label"]
        expect(isinstance(label, int | float | str), "leaf_label", actual=label)
        return Node(X, y, depth, label)
    feature, threshold, gain = (as_number(node[key], key) for key in ("feature", "threshold", "gain"))
    expect(feature in range(X.shape[1]), "not_a_column", actual=feature)
    left = X[:, int(feature)] <= threshold
    expect(left.any() and not left.all(), "rows_misrouted")
    sides = [("left", left), ("right", ~left)]
    children = tuple(read_tree(node[side], X[rows], y[rows], depth + 1, notes) for side, rows in sides)
    return Node(X, y, depth, None, int(feature), threshold, gain, children)


def grown(student, X, y, **options):
    return read_tree(fitted(student.RandomTree(**options), X, y).root, X, y)


def grown_often(student, times, X, y, rng, max_features):
    """Trees that differ in random_state, in three round trips. Equal ones are read once."""
    settings = [(max_features, None, 2, int(seed)) for seed in rng.integers(2**31, size=times)]
    models = [as_object(model, "RandomTree(…)") for model in call_each(student.RandomTree, settings)]
    call_each(student.RandomTree.fit, [(model, X, y) for model in models])
    roots = [(repr(root), root) for [root] in read_each(models, "root")]
    trees = {text: read_tree(root, X, y) for text, root in dict(roots).items()}
    return [trees[text] for text, _ in roots]


def one_class_a_row(rng, n_rows, n_features):
    """No node is pure and no column constant until one row is left, so there are n_rows - 1 splits."""
    return np.column_stack([rng.permutation(n_rows) / 2 for _ in range(n_features)]), np.arange(n_rows)


def noisy_classes(rng, n_rows):
    """Three classes on a small grid, whose values are different in each column."""
    X = rng.integers(5, size=(n_rows, 3))
    return X + np.array([0.0, 10.0, -10.0]), (X.sum(axis=1) // 3 + rng.integers(2, size=n_rows)) % 3


def expect_stops_in_time(tree, max_depth=None, min_samples_split=2):
    for node in tree.nodes():
        mixed, varies = len(set(node.y)) > 1, np.ptp(node.X, axis=0).any()
        if node.children:
            expect(mixed, "pure_node_split")
            expect(max_depth is None or node.depth < max_depth, "too_deep", limit=max_depth)
            expect(
                len(node.y) >= min_samples_split,
                "small_node_split",
                size=len(node.y),
                limit=min_samples_split,
            )
        elif mixed and varies and node.depth != max_depth and len(node.y) >= min_samples_split:
            expect(len(node.y) > min_samples_split or node.depth == 0, "stopped_at_minimum", size=len(node.y))
            expect(node.depth + 1 != max_depth, "too_shallow", limit=max_depth)
            best = max(gains(*candidates(x, node.y)[1:]).max(initial=0) for x in node.X.T)
            fail(
                "stopped_at_zero_gain" if close(best, 0) else "stopped_early",
                size=len(node.y),
                depth=node.depth,
            )


def expect_best_splits(tree):
    expect(tree.children, "root_is_leaf")
    for node in tree.splits():
        columns = [candidates(x, node.y) for x in node.X.T]
        scores = [gains(left, right) for _, left, right in columns]
        chosen = scores[node.feature][np.abs(columns[node.feature][0] - node.threshold) <= 1e-7]
        expect(len(chosen), "not_a_midpoint", actual=node.threshold)
        best = np.concatenate(scores).max()
        expect(
            close(chosen[0], best), "not_the_best_split", depth=node.depth, expected=best, actual=chosen[0]
        )
        expect(close(node.gain, best), "stored_gain", depth=node.depth, expected=best, actual=node.gain)


@level("tree", points=2)
def test_best_split_at_every_node(student, rng):
    """Each node stores its rows' best column, threshold and gain, also after a fit on other data."""
    model = student.RandomTree(max_depth=3)
    # One of eight columns is best at each of seven nodes, so a tree that looks at fewer cannot get lucky.
    wide, _ = one_class_a_row(rng, 24, 8)
    for X, y in (
        (EXAM[:, :1], PASSED),
        (EXAM, PASSED),
        noisy_classes(rng, 50),
        (wide, (wide[:, 5] // 1.5).astype(int)),
    ):
        expect_best_splits(read_tree(fitted(model, X, y).root, X, y, notes=True))
    X = rng.integers(3, size=(1100, 2)) / 2
    y = (X[:, 1] > 0).astype(int) ^ (np.arange(1100) < 20)
    expect_best_splits(grown(student, X, y, max_depth=1))
    # Only the last of 150 columns varies. With 100 of them or fewer, a tree often ends as a leaf.
    X, y = np.eye(4, 150, 149), np.array([1, 0, 0, 0])
    expect(grown(student, X[:, -1:], y).children, "root_is_leaf")
    trees = grown_often(student, 8, X, y, rng, max_features=None)
    expect(all(tree.children for tree in trees), "not_all_columns", n=150)


@level("tree", points=2)
def test_limits(student, rng):
    """Growth stops exactly at max_depth and min_samples_split."""
    X, y = one_class_a_row(rng, 8, 1)
    # Distinct labels are split into halves, so the nodes hold 8, 4, 2 and 1 rows.
    for limits in (
        {"max_depth": 2},
        {"max_depth": 0},
        {"min_samples_split": 4},
        {"min_samples_split": 5},
        {},
    ):
        expect_stops_in_time(grown(student, X, y, **limits), **limits)
    limits = {"max_depth": 3, "min_samples_split": 12}
    ranks = rng.permutation(50)
    y = np.where(
        ranks % 10, rng.integers(3, size=50), 3
    )  # No 12 neighbours are pure: that has its own check.
    expect_stops_in_time(grown(student, ranks[:, None] / 2, y, **limits), **limits)
    # Labels that alternate are split off one at a time, down to depth 35.
    expect_stops_in_time(grown(student, np.arange(36.0).reshape(36, 1), np.arange(36) % 2))


@level("tree", points=1)
def test_leaves(student, rng):
    """Growth ends at pure nodes and where the drawn columns are constant, in a most frequent label."""
    xor = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
    expect_stops_in_time(grown(student, xor, np.array([0, 1, 1, 0])))
    steps = rng.permutation(10).reshape(10, 1) - 4.5
    expect_stops_in_time(grown(student, steps, (steps[:, 0] > 0).astype(int)))
    # Each row comes five times, and its most frequent label is neither its first, last, least nor greatest.
    X = np.repeat(np.column_stack([np.zeros(10), rng.permutation(10) % 5]), 5, axis=0)
    y = np.tile([-3, 0, 0, 0, 4], 10) + X[:, 1].astype(int)
    tree = grown(student, X, y)
    expect_stops_in_time(tree)
    for node in tree.nodes():
        wanted = int(node.X[0, 1])
        expect(node.children or node.label == wanted, "leaf_label", expected=wanted, actual=node.label)
    # Each tree draws the constant column with probability 1/2: all 24 agree with probability 2 ** -23.
    trees = grown_often(student, 24, xor[:2], np.array([0, 1]), rng, max_features=1)
    expect(any(tree.children for tree in trees), "column_never_drawn")
    expect(not all(tree.children for tree in trees), "draws_beyond_subset")


@level("tree", points=6)
def test_fresh_subset_at_every_split(student, rng):
    """Every split draws its own subset, from all the columns."""
    X, y = one_class_a_row(rng, 8, 3)
    try:
        expect_fresh_subsets(grown_often(student, 8, X, y, rng, max_features=1))
    except AssertionError:  # Perhaps by chance: then many more trees decide.
        expect_fresh_subsets(grown_often(student, 48, X, y, rng, max_features=1))


def expect_fresh_subsets(trees):
    splits = [node for tree in trees for node in tree.splits()]
    expect(splits, "root_is_leaf")
    # A right tree has 7 splits, each on a uniform one of 3 columns. Among 48 trees, the likeliest false
    # alarm is that no two of their 144 pairs of siblings are alike, at (2/3) ** 144 < 1e-25.
    used = {node.feature for node in splits}
    varies = any(len({node.feature for node in tree.splits()}) > 1 for tree in trees)
    expect(varies or len(used) == 1, "subset_per_tree")
    expect(len(used) == 3, "column_never_drawn")
    families = [
        (node.feature, [child.feature for child in node.children if child.children]) for node in splits
    ]
    expect(any(parent in children for parent, children in families), "column_used_up")
    expect(any(len(set(children)) == 2 for _, children in families), "siblings_share_subset")
    expect(any(children[0] == children[1] for _, children in families if children[1:]), "column_used_up")


@level("tree", points=2)
def test_subset_size(student, rng):
    """A split takes the best of exactly max_features distinct columns, and any of them can come together."""
    # One column splits the labels perfectly, one nearly so, and two are constant.
    y = np.array([0, 0, 1, 1])
    order = rng.permutation(4)
    X = np.column_stack([y, [0, 0, 0, 1], np.zeros(4), np.zeros(4)])[:, order]
    trees = grown_often(student, 120, X, y, rng, max_features=3)
    ranks = [order[tree.feature] if tree.children else 2 for tree in trees]
    # Three distinct columns always hold one of the best two. With replacement they do not once in 8 draws.
    expect(max(ranks) < 2, "subset_too_small")
    # The best column is left out once in 4 draws: never in 120 has probability 1e-15, in 66 or more 3e-12.
    expect(1 in ranks, "draws_beyond_subset")
    expect(ranks.count(1) < 66, "best_drawn_not_taken")
    # A tree is a leaf if it draws the two constant columns, once in 6. Never in 120 has probability 3e-10.
    for varying in ([1, 0, 1, 0], [0, 0, 1, 1]):
        X = np.outer([0.0, 1.0], varying)
        batches = (grown_often(student, 12, X, np.arange(2), rng, max_features=2) for _ in range(10))
        expect(any(not tree.children for trees in batches for tree in trees), "subset_never_drawn")


@level("tree", points=1)
def test_tree_random_state(student, rng):
    """One random_state always gives one tree, on a second fit too, and others give other trees."""
    X, y = one_class_a_row(rng, 10, 8)

    def columns(model):
        return [node.feature for node in read_tree(fitted(model, X, y).root, X, y).splits()]

    model = student.RandomTree(max_features=1, random_state=0)
    first = columns(model)
    expect(first, "root_is_leaf")
    expect(columns(student.RandomTree(max_features=1, random_state=0)) == first, "not_reproducible")
    expect(columns(model) == first, "second_fit_differs")
    # Two right trees agree on all 9 columns with probability 8 ** -9 < 1e-8.
    expect(columns(student.RandomTree(max_features=1, random_state=1)) != first, "seed_is_fixed")
    unseeded = [columns(student.RandomTree(max_features=1)) for _ in range(2)]
    expect(unseeded[0] != unseeded[1], "seed_is_fixed")


@level("tree", points=2)
def test_tree_predicts(student, rng):
    """predict follows root, and a value equal to the threshold goes left."""
    X, y = noisy_classes(rng, 30)
    y = np.array(["ash", "birch", "cypress"])[y]
    model = fitted(student.RandomTree(max_depth=3), X, y)
    tree = read_tree(model.root, X, y)
    expect(tree.children, "root_is_leaf")
    for node in tree.nodes():
        expect(node.children or node.label in node.y.tolist(), "leaf_label", actual=node.label)
    between = X[rng.integers(30, size=40)] + rng.choice([-0.2, 0.2], size=(40, 3))
    for rows in (between, between[:1]):
        found, wanted = as_array(model.predict(rows), (len(rows),)), [tree.predict(row) for row in rows]
        expect(found.tolist() == wanted, "predict_leaves_tree", expected=wanted, actual=found)
    # A threshold and a label of 0; then a threshold that float32 cannot hold, and the shorter label first.
    for X, y in (([[-1.0], [1.0]], [0, 7]), ([[0.0], [0.2]], ["ash", "cypress"])):
        X, y = np.array(X), np.array(y)
        model = fitted(student.RandomTree(), X, y)
        tree = read_tree(model.root, X, y)
        for rows, mistake in ((X, "predict_leaves_tree"), (np.array([[tree.threshold]]), "tie_goes_right")):
            found, wanted = as_array(model.predict(rows), (len(rows),)), [tree.predict(row) for row in rows]
            expect(found.tolist() == wanted, mistake, expected=wanted, actual=found)
