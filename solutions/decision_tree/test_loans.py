"""Hidden checks of loading files, and of fitting and evaluating scikit-learn's tree."""

from contextlib import suppress
from operator import getitem
from pathlib import Path

import numpy as np

from checkkit import (
    StudentError,
    as_array,
    as_dict,
    as_list,
    as_numbers,
    as_object,
    close,
    expect,
    fail,
    kinds_of,
    level,
    read_each,
)
from public_checks import OVERALL, PER_LABEL, is_plain
from solutions.decision_tree.formulas import report
from solutions.decision_tree.tables import distinct_rows, from_digits, random_table
from solutions.decision_tree.test_metrics import entry

DEFAULTS = {
    "splitter": "best",
    "max_depth": None,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "min_weight_fraction_leaf": 0,
    "max_features": None,
    "max_leaf_nodes": None,
    "min_impurity_decrease": 0,
    "class_weight": None,
    "ccp_alpha": 0,
}


class WrittenOnArrival:
    def __init__(self, path, content):
        self.path, self.content = path, content

    def __reduce__(self):
        return Path.write_bytes, (Path(self.path), self.content)


class TableFile:
    """Reaches the student's code as the plain name of a file that holds a table.

    That code cannot read files that a check writes, so unpickling writes the file in its own folder.
    """

    def __init__(self, name, rows, ending):
        self.name, self.rows, self.ending = name, rows, ending

    def __reduce__(self):
        content = "\n".join(",".join(map(str, row)) for row in self.rows) + self.ending
        return getitem, ((WrittenOnArrival(self.name, content.encode()), self.name), 1)


class SmallTableFile(TableFile, str):
    """Feedback shows a call only if it can be pasted. A string is shown, and this one writes its file."""

    def __new__(cls, name, *_):
        return super().__new__(cls, name)

    def __repr__(self):
        return f"np.savetxt({self.name!r}, {self.rows}, fmt='%d', delimiter=',') or {self.name!r}"


def table_file(name, X, y, ending="\n"):
    table = np.column_stack([X, y])
    kind = SmallTableFile if table.size <= 20 and ending else TableFile
    return kind(name, table.tolist(), ending)


def expect_loaded(student, X, y, ending="\n"):
    name = f"table_{len(X)}_by_{X.shape[1] + 1}.csv"
    X_read, y_read = as_list(student.load_table(table_file(name, X, y, ending)), 2)
    X_read = as_array(X_read, (None, None), "X")
    expect(X_read.dtype.kind != "U", "not_converted", actual=X_read)
    expect(not close(X_read, X[1:]), "first_row_lost")
    expect(not close(X_read, X[:-1]), "last_row_lost")
    expect(not close(X_read, np.column_stack([X, y])), "label_left_in")
    expect(X_read.shape[1] == X.shape[1], "column_count", wanted=X.shape[1], found=X_read.shape[1])
    expect(close(as_numbers(X_read, X.shape, "X"), X), "wrong_table", expected=X, actual=X_read)
    labels = as_numbers(y_read, y.shape, "y")
    if not ending and close(labels, np.r_[y[:-1], y[-1] // 10]):
        fail("last_digit_lost", expected=y[-1], actual=int(labels[-1]))
    expect(close(labels, y), "wrong_table", expected=y, actual=y_read)


def evaluated(student, train, test):
    files = table_file(f"train_{len(train[0])}.csv", *train), table_file(f"test_{len(test[0])}.csv", *test)
    model, found = as_list(student.evaluate_tree(*files), 2)
    expect("DecisionTreeClassifier" in kinds_of(as_object(model, "model")), "not_sklearn_tree", actual=model)
    expect(hasattr(model, "tree_"), "not_fitted")
    return model, found


def right_entries(make_report, expected):
    """The keys that are right in what `make_report` returns."""
    keys = set()
    with suppress(AssertionError, StudentError):
        found = as_dict(make_report(), expected)
        for key, value in expected.items():
            with suppress(AssertionError):
                if close(entry(found, key, len(expected["support"])), value):
                    keys.add(key)
    return keys


@level("loans", points=3)
def test_loads_any_table(student, rng):
    """load_table reads every row of any such file, with the last column as y."""
    expect_loaded(student, *from_digits("01231 10020 21101"))
    expect_loaded(student, rng.integers(-20, 2000, (50, 7)), rng.integers(-1, 12, 50))
    expect_loaded(student, rng.integers(9, size=(1100, 1)), rng.integers(2, size=1100))
    expect_loaded(student, np.array([[20_240_001, 0], [-70_000, 1]]), np.array([40_000, 0]))


@level("loans", points=1)
def test_loads_the_smallest_tables(student, rng):
    """A file may have one row or one feature, and may lack the final line break."""
    expect_loaded(student, rng.permutation(100)[:50, None], rng.integers(10, 99, 50), ending="")
    expect_loaded(student, *from_digits("01231"))


def rows_of(X, y):
    return set(map(tuple, np.column_stack([X, y]).tolist()))


def with_own_loading(student, expect_right, train, test):
    """Rows that load_table loses cost its own checks, so evaluate_tree is then held to the others."""
    try:
        expect_right(student, (train, test), train, test)
    except AssertionError:
        loaded = []
        with suppress(AssertionError, StudentError):
            for X, y in (train, test):
                X_read, y_read = as_list(student.load_table(table_file("own.csv", X, y)), 2)
                X_read = as_numbers(X_read, (None, X.shape[1]))
                y_read = as_numbers(y_read, (len(X_read),)).astype(int)
                if len(X_read) and rows_of(X_read, y_read) <= rows_of(X, y):
                    loaded.append((X_read, y_read))
        expect_right(student, (train, test), *(loaded if len(loaded) == 2 else (train, test)))


@level("loans", points=3)
def test_fits_an_entropy_tree(student, rng):
    """The model is a fully grown entropy tree, fitted on the training file alone."""
    X, y = distinct_rows(rng, 60, [3, 2, 4, 3, 2], 3)
    X, y = np.vstack([X, X[:4]]), np.concatenate([y, y[:4]])  # Repeated rows count too.
    with_own_loading(student, expect_entropy_tree, (X, y), random_table(rng, 20, [3, 2, 4, 3, 2], 3))


def expect_entropy_tree(student, files, train, _):
    X, y = train
    model, _ = evaluated(student, *files)
    [[criterion, sizes, *settings]] = read_each([model], "criterion", "tree_.n_node_samples", *DEFAULTS)
    expect(
        isinstance(criterion, str) and criterion in ("entropy", "log_loss"), "not_entropy", actual=criterion
    )
    used = as_numbers(sizes, (None,), "model.tree_.n_node_samples")[:1].sum()
    expect(used == len(y), "wrong_training_rows", wanted=len(y), used=f"{used:.0f}")
    for (name, default), value in zip(DEFAULTS.items(), settings, strict=True):
        kept = value is default or (is_plain(value) and value == default)
        expect(kept, "setting_changed", setting=name, expected=default, actual=value)
    expect(close(as_numbers(model.predict(X), y.shape, "model.predict(X)"), y), "fitted_on_other_values")


@level("loans", points=4)
def test_reports_on_the_test_file(student, rng):
    """The report is that of the model's predictions for the test file, over the labels of both files."""
    small_train = np.array([[5], [5], [5], [6], [7], [7], [8]]), np.array([-1, 0, 0, 1, 2, 2, 1])
    small_test = np.array([[5], [5], [6], [7], [8]]), np.array([10, 0, 2, 2, 1])
    with_own_loading(student, expect_report, small_train, small_test)
    X_train, y_train = random_table(rng, 50, [3, 2, 4], 3)
    X, y = random_table(rng, 41, [3, 2, 4], 3)
    # Each file has a label that the other lacks: -1 is outvoted, so never predicted. With these two,
    # neither a set nor a sort as text is in ascending order.
    X_train[:3], y_train[:3], y[0] = X_train[0], [-1, 0, 0], 10
    # A model fitted on rescaled values sends all of these one way, so it never agrees by luck.
    with_own_loading(student, expect_report, (X_train + 5, y_train), (X + 5, y))


def expect_report(student, files, train, test):
    (_, y_train), (X, y) = train, test
    model, found = evaluated(student, *files)
    found = as_dict(found, [*PER_LABEL, *OVERALL], "report")
    guesses = as_numbers(model.predict(X), y.shape, "model.predict(X)").tolist()
    labels = sorted({*y_train.tolist(), *y.tolist()})
    expected = report(y.tolist(), guesses, labels)
    support = as_numbers(found["support"], (None,), 'report["support"]')
    shown = {"expected": expected["support"], "actual": support}
    expect(support.sum() == len(y) or support.sum() != len(y_train), "report_on_training_rows", **shown)
    expect(len(support) == len(labels), "report_labels", **shown)
    if not close(support, expected["support"]):
        expect(not close(support, [guesses.count(label) for label in labels]), "arguments_swapped", **shown)
        expect(sorted(support) != sorted(expected["support"]), "report_labels", **shown)
    wrong = expected.keys() - right_entries(lambda: found, expected)
    if not wrong:
        return
    case = y, np.array(guesses, dtype=int), np.array(labels)
    right_in_level_7 = right_entries(lambda: student.classification_report(*case), expected)
    evaluated(student, *files)  # Feedback shows the last call.
    # Support and accuracy show which rows were predicted. Other entries that classification_report
    # itself gets wrong have cost their points in its own level.
    for key in sorted(wrong & (right_in_level_7 | {"support", "accuracy"})):
        mistake = "not_the_models_report" if key in right_in_level_7 else "wrong_entry"
        fail(mistake, entry=key, expected=expected[key], actual=found[key])
