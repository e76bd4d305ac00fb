"""The public checks of the decision tree assignment: the worked examples of the lesson."""

from pathlib import Path

import numpy as np

from checkkit import (
    StudentError,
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
)

LOANS = np.loadtxt(Path(__file__).parent / "data" / "loans.csv", delimiter=",", skiprows=1, dtype=int)
X_LOANS, Y_LOANS = LOANS[:, :-1], LOANS[:, -1]
LOANS_TREE = {2: {0: {1: {0: 0, 1: 1}}, 1: 1}}
TRAIN_PATH, TEST_PATH = "data/loans_train.csv", "data/loans_test_synthetic.csv"

Y_TRUE = np.array(["cat", "cat", "cat", "cat", "cat", "dog", "dog", "dog", "fox", "fox"])
Y_PRED = np.array(["cat", "cat", "cat", "dog", "dog", "dog", "dog", "cat", "dog", "dog"])
LABELS = np.array(["cat", "dog", "fox"])
PER_LABEL = {
    "precision": [3 / 4, 1 / 3, 0],
    "recall": [3 / 5, 2 / 3, 0],
    "f1": [2 / 3, 4 / 9, 0],
    "support": [5, 3, 2],
}
OVERALL = {
    "accuracy": 0.5,
    "macro_precision": 0.3611111,
    "macro_recall": 0.4222222,
    "macro_f1": 0.3703704,
    "weighted_precision": 0.475,
    "weighted_recall": 0.5,
    "weighted_f1": 0.4666667,
}


def expect_number(result, expected, known_mistakes):
    """`known_mistakes` maps a message to the value that this mistake gives."""
    actual = as_number(result)
    if not close(actual, expected):
        for key, value in known_mistakes.items():
            expect(not close(actual, value), key, expected=expected, actual=actual)
        key = "slightly_off" if close(actual, expected, 1e-3) else "wrong_value"
        expect(False, key, expected=expected, actual=actual)


def is_plain(value):
    return isinstance(value, str | int | float)


def has_tree(actual, expected):
    """A split may have further branches: the requirements allow them for values that no row has."""
    if not isinstance(expected, dict):
        return is_plain(actual) and actual == expected
    [(feature, branches)] = expected.items()
    if not (isinstance(actual, dict) and list(actual) == [feature] and isinstance(actual[feature], dict)):
        return False
    return all(has_tree(actual[feature].get(value), child) for value, child in branches.items())


def leaf_for(tree, row):
    """The label that a tree gives a row. None if it has no branch for it, or is not of the stated form."""
    while isinstance(tree, dict) and len(tree) == 1:
        [(feature, branches)] = tree.items()
        has_form = isinstance(feature, int) and 0 <= feature < len(row) and isinstance(branches, dict)
        tree = branches.get(row[feature]) if has_form else None
    return tree if is_plain(tree) else None


def fitted(student, X, y):
    model = student.ID3Classifier()
    model.fit(X, y)
    return model


@level("entropy", points=1)
def test_entropy_examples(student):
    """The worked examples, and labels of one class, give the right entropy."""
    mistakes = {"natural_log": 0.6730117, "wrong_sign": -0.9709506}
    expect_number(student.entropy(Y_LOANS), 0.9709506, mistakes)
    expect_number(student.entropy(np.array(["a", "a", "b", "c"])), 1.5, {})
    expect_number(student.entropy(np.array([1, 1, 1])), 0, {})


@level("information_gain", points=1)
def test_gains_of_the_loans(student):
    """The four columns of the loan table have the textbook's gains."""
    for feature, gain in enumerate([0.0830075, 0.3236502, 0.4199731, 0.3629896]):
        mistakes = {
            "conditional_entropy": 0.9709506 - gain,
            "natural_log": gain * np.log(2),
            "wrong_sign": -gain,
        }
        expect_number(student.information_gain(X_LOANS, Y_LOANS, feature), gain, mistakes)


@level("gain_ratio", points=1)
def test_ratios_of_the_loans(student):
    """The four columns of the loan table have the right gain ratios, and a constant column has 0."""
    for feature, ratio in enumerate([0.0523719, 0.3524465, 0.4325381, 0.2318539]):
        mistakes = {"divided_by_label_entropy": 0.085491, "gain_not_divided": 0.0830075}
        expect_number(student.gain_ratio(X_LOANS, Y_LOANS, feature), ratio, mistakes if feature == 0 else {})
    constant = np.ones((len(Y_LOANS), 1), dtype=int)
    try:
        ratio = student.gain_ratio(constant, Y_LOANS, 0)
    except StudentError as error:
        expect(error.kind != "ZeroDivisionError", "constant_column", expected=0)
        raise
    expect(isinstance(ratio, int | float) and abs(ratio) <= 1e-6, "constant_column", expected=0, actual=ratio)


@level("gini_index", points=1)
def test_gini_of_the_loans(student):
    """The four columns of the loan table have the right Gini indices."""
    for feature, index in enumerate([0.4266667, 0.32, 0.2666667, 0.2844444]):
        mistakes = {"gini_before_split": 0.48, "gini_decrease": 0.48 - index}
        expect_number(student.gini_index(X_LOANS, Y_LOANS, feature), index, mistakes)


@level("id3", points=1)
def test_tree_of_the_loans(student):
    """The loan table gives the textbook's tree."""
    tree = fitted(student, X_LOANS, Y_LOANS).tree
    expect(has_tree(tree, LOANS_TREE), "not_the_loans_tree", expected=LOANS_TREE, actual=tree)


@level("id3", points=1)
def test_predictions_of_the_loans(student):
    """The loan tree predicts the worked examples, also for unseen values."""
    rows = np.array([[0, 0, 0, 2], [0, 1, 0, 0], [2, 0, 1, 0], [0, 0, 7, 0], [0, 7, 0, 0]])
    model = fitted(student, X_LOANS, Y_LOANS)
    labels = as_array(model.predict(rows), (5,)).tolist()
    for row, expected, actual in zip(rows, [0, 1, 1, 1, 0], labels, strict=True):
        if actual != expected:
            tree = model.tree
            expect(has_tree(tree, LOANS_TREE), "not_the_loans_tree", expected=LOANS_TREE, actual=tree)
            fail(
                "unseen_value" if 7 in row else "wrong_prediction", row=row, expected=expected, actual=actual
            )


@level("id3", points=1)
def test_xor_and_equal_rows(student):
    """The tree learns XOR, and ends where equal rows have different labels."""
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    y = np.array([0, 1, 1, 0])
    for rows, expected, key in [
        (X, [0, 1, 1, 0], "xor_not_learnt"),
        (X[[0, 0, 0, 3]], [1, 1, 1, 0], "equal_rows"),
    ]:
        model = fitted(student, rows, y)
        actual = as_array(model.predict(rows), (4,)).tolist()
        if actual != expected:
            tree, shown = model.tree, {"expected": expected, "actual": actual}
            for row, label in zip(rows.tolist(), actual, strict=True):
                expect(leaf_for(tree, row) in (label, None), "wrong_prediction", row=row, **shown)
            fail("xor_not_split" if rows is X and is_plain(tree) else key, **shown)


def as_counts(value, shape):
    """Whole numbers are shown as such."""
    numbers = as_numbers(value, shape)
    return numbers.astype(int) if np.isin(numbers, range(100)).all() else numbers


@level("confusion_matrix", points=1)
def test_matrix_example(student):
    """The worked example gives the right matrix, also with its labels in reverse order."""
    expected = np.array([[3, 2, 0], [1, 2, 0], [0, 2, 0]])
    actual = as_counts(student.confusion_matrix(Y_TRUE, Y_PRED, LABELS), (3, 3))
    expect(not close(actual, expected.T), "transposed", expected=expected, actual=actual)
    expect(close(actual, expected), "wrong_counts", expected=expected, actual=actual)
    actual = as_counts(student.confusion_matrix(Y_TRUE, Y_PRED, LABELS[::-1]), (3, 3))
    key = "labels_sorted" if close(actual, expected) else "wrong_counts"
    expect(close(actual, expected[::-1, ::-1]), key, expected=expected[::-1, ::-1], actual=actual)


@level("report", points=1)
def test_report_example(student):
    """The worked example gives the right report."""
    report = as_dict(student.classification_report(Y_TRUE, Y_PRED, LABELS), [*PER_LABEL, *OVERALL])
    for key, expected in (PER_LABEL | OVERALL).items():
        what = f'report["{key}"]'
        actual = as_numbers(report[key], (3,), what) if key in PER_LABEL else as_number(report[key], what)
        expect(close(actual, expected), "wrong_entry", entry=key, expected=expected, actual=report[key])


@level("loans", points=1)
def test_loads_the_loans(student):
    """load_table reads the 15 training rows."""
    X, y = as_list(student.load_table(TRAIN_PATH), 2)
    X = as_array(X, (None, None), "X")
    expect(len(X) != 14, "first_row_lost")
    expect(close(as_numbers(X, (15, 4), "X"), X_LOANS), "wrong_table", expected=X_LOANS, actual=X)
    expect(close(as_numbers(y, (15,), "y"), Y_LOANS), "wrong_table", expected=Y_LOANS, actual=y)


@level("loans", points=1)
def test_evaluates_the_loans(student):
    """The tree gets 8 of the 11 synthetic rows right."""
    model, report = as_list(student.evaluate_tree(TRAIN_PATH, TEST_PATH), 2)
    as_object(model, "model")
    accuracy = as_number(as_dict(report, ["accuracy"], "report")["accuracy"], 'report["accuracy"]')
    expect(close(accuracy, 8 / 11), "wrong_loans_accuracy", expected=8 / 11, actual=accuracy)
