"""Hidden checks of ID3Classifier."""

from contextlib import suppress
from itertools import product

import numpy as np

from checkkit import StudentError, arguments_after, as_array, expect, fail, level, replacing
from public_checks import fitted
from solutions.decision_tree.formulas import majorities
from solutions.decision_tree.tables import (
    FRACTIONS,
    INTEGERS,
    NEIGHBOURS,
    ONES,
    WORDS,
    always_gaining,
    distinct_rows,
    from_digits,
    random_table,
)
from solutions.decision_tree.trees import (
    expect_best_splits,
    expect_columns_reusable,
    expect_right_leaves,
    read_tree,
    tree_of,
)

# Gain, gain ratio and Gini index each grow a different tree here, and two branches need the same column.
TELLING = from_digits("01130 02031 02120 10011 10110 11121 11130 12001 12020 20110 21110 22010")
# A gain that is unweighted, or counts two labels or two groups only, picks a wrong column however ties fall.
MISLEADING = from_digits("00021 01021 01102 01130 10120 11010 11021 11032 12100 21021 21120 22011")
XOR = from_digits("000 011 101 110")
# Column 1 gains 0.0004, and the others nothing.
SLIGHT_GAIN = from_digits("0000 0101 " * 20 + "1011 1110 " * 21)
# Column 0 is the root, whose majority is 3. Below value 1 the majority is 1, which is the label neither
# of the largest branch, nor of the first or last, nor of most leaves. No row there has the value 6.
MAJORITIES = from_digits(
    "003 013 013 023 023 033 033 033 043 053 063 100 111 111 121 121 132 132 132 140 150"
)
# The paths 0, 1 and 1, 0 both end in a split on the last column, with different majorities.
MIRRORED = from_digits("0000 0000 0000 0102 0102 0113 1004 1004 1015 1101 1101 1101")
DEEPEST = 64


def with_own_values(X):
    """No two columns share a value, so the branches show which column was really used."""
    return X + 10 * np.arange(1, X.shape[1] + 1)


def expect_grown(student, X, y, at_zero_gain=False):
    """The leaves are right for the splits that were taken. Which those are has its own check."""
    model = fitted(student, X, y)
    tree = tree_of(model)
    root = read_tree(tree, X, y)
    expect_right_leaves(root, tree, at_zero_gain)
    return model, root


def predicts_alone(model, row, label):
    """Whether the mistake shows on this row alone, which is the plainest call to show."""
    with suppress(StudentError, AssertionError):
        return as_array(model.predict(row[None]), (1,)).tolist() == [label]
    return False


def expect_predictions(model, root, rows):
    labels = as_array(model.predict(rows), (len(rows),)).tolist()
    found = [(row, root.reached_by(row), label) for row, label in zip(rows.tolist(), labels, strict=True)]
    for position, (row, node, label) in enumerate(found):
        right = majorities(node.labels) if node.children else [node.label]
        if label in right:
            continue
        shown = {"row": row}
        if predicts_alone(model, rows[position], label):
            shown |= {"expected": [right[0]], "actual": [label]}
        else:
            model.predict(rows)  # So that this is the call shown.
        if isinstance(label, str):
            expect(label not in map(str, right), "became_strings", node="predict(X)", **shown)
            expect(label in root.labels or not str(right[0]).startswith(label), "labels_cut_short", **shown)
        expect(label in root.labels or node.children, "not_a_label", **shown)
        expect(node.children, "wrong_prediction", **shown)
        fallbacks = {label for _, node, label in found if node.children}
        is_roots = sum(bool(node.children) for _, node, _ in found) > 2 and fallbacks <= set(
            majorities(root.labels)
        )
        fail("majority_of_the_root" if is_roots else "unseen_value", **shown)
    return labels


def expect_type(items, array, place):
    """True, 1 and 1.0 are equal, so comparing values does not tell them apart."""
    wanted = type(array.item(0)).__name__
    for item in items:
        found = type(item).__name__
        expect(found == wanted, "type_changed", node=place, wanted=wanted, found=found, actual=item)


def with_one_value_replaced(X, value):
    """Each row once for each column, so that some row stops at every node."""
    return np.vstack([np.where(np.arange(X.shape[1]) == column, value, X) for column in range(X.shape[1])])


def grown_somehow(student, X, y):
    """Checks of `predict` follow the student's own tree, even if it has a wrong split."""
    model = fitted(student, X, y)
    root = read_tree(tree_of(model), X, y)
    expect(root.children, "stopped_early", node=root.place, actual=root.label)
    return model, root


def predicts_rightly(student, X, y, rows):
    with suppress(StudentError, AssertionError):
        expect_predictions(*grown_somehow(student, X, y), rows)
        return True
    return False


def expect_unseen_values(student, X, y, rows):
    """Rows that reach a leaf count too, unless following the tree has cost its points in its own check."""
    model, root = grown_somehow(student, X, y)
    try:
        expect_predictions(model, root, rows)
    except AssertionError:
        if predicts_rightly(student, *TELLING, TELLING[0]):
            raise
        expect_predictions(model, root, rows[[bool(root.reached_by(row).children) for row in rows.tolist()]])


def learns_chain(student, depth, fit_with=lambda fit: fit):
    """Each column singles out one row, so the tree is as deep as the table is wide."""
    X, y, model = np.eye(depth + 1, depth, dtype=int), np.arange(depth + 1), student.ID3Classifier()
    fit_with(model.fit)(X, y)
    return as_array(model.predict(X), y.shape).tolist() == y.tolist()


def learns_deep_chain(student):
    """All gains are equal here. Computing them is nearly all the cost, so first try without."""
    equal_gains = {"__main__.information_gain": lambda X, y, feature: 1.0}
    with suppress(StudentError, AssertionError):
        if learns_chain(student, DEEPEST, lambda fit: replacing(fit, equal_gains)):
            return True
    return learns_chain(student, DEEPEST)


@level("id3", points=1)
def test_tree_names_original_columns(student, rng):
    """The tree has the stated form, with column indices of the original X."""
    for X, y in (TELLING, always_gaining(distinct_rows, rng, 24, [3, 2, 3, 2], 2)):
        model, _ = grown_somehow(student, with_own_values(X), y)
        read_tree(model.tree, with_own_values(X), y)


@level("id3", points=11)
def test_splits_on_highest_gain(student, rng):
    """Every node splits on a column of highest gain."""
    X, y = TELLING
    tables = [(with_own_values(X), y), MISLEADING, always_gaining(distinct_rows, rng, 40, [2, 5, 3, 2, 4], 3)]
    for X, y in tables:
        tree = tree_of(fitted(student, X, y))
        root = read_tree(tree, X, y)
        # How far growth goes, and gains that are nearly equal, have checks of their own.
        if not any(child.children for child in root.children.values()):
            expect_right_leaves(root, tree, at_zero_gain=True)
        expect_columns_reusable(root, tree)
        expect_best_splits(root, tree, name_the_rule=X is tables[0][0], tie=0.011)


@level("id3", points=1)
def test_splits_at_zero_gain(student, rng):
    """Mixed rows are split even when the highest gain is slight, or 0 as for XOR."""
    expect_grown(student, *XOR, at_zero_gain=True)
    model, root = expect_grown(student, *SLIGHT_GAIN, at_zero_gain=True)
    expect_best_splits(root, tree_of(model), name_the_rule=False)
    bits = rng.permutation(list(product((0, 1), repeat=3)))
    with_constants = np.insert(bits, [0, 3], 1, axis=1) + rng.integers(100, size=5)
    expect_grown(student, with_constants, bits.sum(axis=1) % 2, at_zero_gain=True)


@level("id3", points=1)
def test_stops_with_the_majority(student, rng):
    """Rows that are pure or that no column separates, and no others, become a leaf with their majority."""
    tables = [
        from_digits("000 001 001 001 002 112 111 111 111 110"),
        from_digits("50 51 51 52"),
        from_digits("011 121 201"),
        from_digits("342"),
        always_gaining(random_table, rng, 60, [2, 3], 3),
        TELLING,
    ]
    for X, y in tables:
        expect_grown(student, X, y)
    # Only the last of 1100 rows has another label, and only the last of 110 columns varies.
    expect_grown(student, np.eye(1100, 1, -1099, dtype=int), np.arange(1100) // 1099)
    expect_grown(student, np.eye(2, 110, 109, dtype=int), np.arange(2))
    expect_grown(student, np.arange(110)[:, None], np.arange(110) % 3)
    if learns_chain(student, 3):
        expect(learns_deep_chain(student), "depth_limited", depth=DEEPEST)


@level("id3", points=2)
def test_predicts_by_the_tree(student, rng):
    """predict follows the tree, and gives one label for each row."""
    for X, y in (TELLING, always_gaining(distinct_rows, rng, 30, [3, 2, 3, 3], 3)):
        model, root = grown_somehow(student, X, y)
        mixed = [
            row
            for row in rng.permuted(np.tile(X, (2, 1)), axis=0).tolist()
            if not root.reached_by(row).children
        ]
        for rows in (X, X[:1], np.array([*mixed, X[0]])):
            expect_predictions(model, root, rows)
    X, y = from_digits("011 121 201")  # The whole tree is a leaf.
    model = fitted(student, X, y)
    expect_predictions(model, read_tree(tree_of(model), X, y), X)


@level("id3", points=1)
def test_unseen_values(student, rng):
    """A value with no branch gets the majority label of the training rows at that node."""
    expect_unseen_values(student, *MAJORITIES, np.array([[1, 9], [1, 6], [9, 1], [0, 9], [1, 3]]))
    X, y = MIRRORED
    expect_unseen_values(student, ONES[X], y, with_one_value_replaced(ONES[X], 9))
    X, y = always_gaining(distinct_rows, rng, 36, [3, 4, 3, 3], 3)
    rows = np.tile(X, (3, 1))
    rows[np.arange(len(rows)), rng.integers(4, size=len(rows))] = rng.choice([-1, 1, 9], len(rows))
    expect_unseen_values(student, X, y, rows)


@level("id3", points=1)
def test_tree_keeps_types(student, rng):
    """Values and labels may be of any type, and keep their type."""
    small = from_digits("000 011 102 112")
    X, y = always_gaining(distinct_rows, rng, 18, [3, 3, 3], 5)
    for values, labels in [
        (INTEGERS[small[0]], WORDS[small[1]]),
        (WORDS[small[0]], INTEGERS[small[1]]),
        (FRACTIONS[small[0]], small[1] > 0),
        (INTEGERS[small[0]], FRACTIONS[small[1]]),
        (NEIGHBOURS[small[0]], INTEGERS[small[1]]),
        (WORDS[X], WORDS[y]),
    ]:
        model, root = expect_grown(student, values, labels)
        expect_type(expect_predictions(model, root, values), labels, "predict(X)")
        for node in root.walk():
            if node.children:
                expect_type(node.children, values, node.place)
            else:
                expect_type([node.label], labels, node.place)
    # The unseen string is longer than any seen one, and starts like one.
    (X, y), rows = MAJORITIES, np.array([[1, 39], [19, 1]])
    try:
        expect_predictions(*grown_somehow(student, X.astype("U1"), y), rows.astype(str))
    except (StudentError, AssertionError):
        if predicts_rightly(student, X, y, rows):  # If not, that has cost its points under unseen values.
            raise


@level("id3", points=1)
def test_fits_are_independent(student, rng):
    """fit starts afresh, and changes neither its input nor another classifier."""
    X, y = always_gaining(distinct_rows, rng, 13, [4, 4], 3)
    rows = np.array([*X, [9, 9], *[[value, 9] for value in range(4)], *[[9, value] for value in range(4)]])
    model, _ = grown_somehow(student, X, y)
    as_array(model.predict(X), y.shape)  # What predict keeps must not be shared either.
    other, _ = grown_somehow(student, X, 5 + (y + 1) % 3)
    expect(set(as_array(model.predict(rows), (len(rows),)).tolist()).isdisjoint({5, 6, 7}), "state_shared")
    for after, before in zip(arguments_after(other.fit, X, y), (X, y), strict=True):
        expect(np.array_equal(as_array(after, before.shape), before), "input_changed")
    expect(set(as_array(other.predict(rows), (len(rows),)).tolist()).isdisjoint({5, 6, 7}), "fit_remembers")
    read_tree(tree_of(other), X, y)
