"""The public checks. The notebook's self-check cells run them, and they count towards the grade."""

import math
from collections import defaultdict
from contextlib import suppress

import numpy as np

from checkkit import (
    Handle,
    StudentError,
    as_array,
    as_list,
    as_number,
    as_numbers,
    as_object,
    constant,
    error_from,
    expect,
    fail,
    level,
    read_each,
    repeat,
    replacing,
)


def numbered_rows(n, width=2):
    """Row i holds 10i + 0.5, 10i + 1.5, ..., so a sample shows where it came from. The labels are 0, 1, 2."""
    return 10.0 * np.arange(n)[:, None] + np.arange(width) + 0.5, np.arange(n) % 3


def two_groups(labels, width=16):
    """100 rows in which every column alone tells the two labels apart, so any tree gets them right.

    A bootstrap sample misses one of the labels with probability 2^-99.
    """
    group = np.arange(100) % 2
    return np.outer(group, np.ones(width)), np.array(labels)[group]


def noisy_classes(rng, n_train, n_test):
    """4 classes and 32 columns. Each column is a weak clue: the class means 0 to 3, shuffled, plus noise."""
    means = rng.permuted(np.tile(np.arange(4.0), (32, 1)), axis=1).T
    y = np.concatenate([np.sort(rng.integers(4, size=n_train)), rng.integers(4, size=n_test)])
    X = means[y] + rng.normal(size=(len(y), 32))
    return X[:n_train], y[:n_train], X[n_train:], y[n_train:]


def expect_size(X_sample, n):
    if len(X_sample) != n:
        deduplicated = max(n / 2, 30) < len(set(X_sample[:, 0])) == len(X_sample) < n
        fail("duplicates_removed" if deduplicated else "sample_size", size=len(X_sample), n=n)


def drawn_rows(sample, X, y):
    """The row numbers of a sample of `numbered_rows`, whose size and labels must be right."""
    X_sample, y_sample = as_list(sample, 2)
    X_sample = as_numbers(X_sample, (None, X.shape[1]), "X_sample")
    expect_size(X_sample, len(X))
    rows = np.clip(X_sample[:, 0] // 10, 0, len(X) - 1).astype(int)
    expect(np.array_equal(X_sample, X[rows]), "rows_changed", actual=X_sample)
    if isinstance(y_sample, np.ndarray) and y_sample.shape == (len(y), 1):
        y_sample = y_sample.ravel()  # The shape is the business of one check alone.
    y_sample = as_array(y_sample, y.shape, "y_sample")
    expect(y_sample.tolist() == y[rows].tolist(), "drawn_apart", expected=y[rows], actual=y_sample)
    return rows


def as_columns(value, n_features, what=""):
    """A list of column indices."""
    columns = as_array(value, (None,), what)
    expect(len(columns), "no_columns", n=n_features)
    indices = columns.tolist()
    valid = columns.dtype.kind in "iu" and min(indices) >= 0 and max(indices) < n_features
    expect(valid, "not_indices", last=n_features - 1, actual=columns)
    return indices


def as_votes(value, predictions):
    """One label for each column of `predictions`."""
    trees, samples = predictions.shape
    labels = as_array(value, (None,))
    expect(trees == samples or len(labels) != trees, "wrong_axis", actual=labels)
    return as_array(labels, (samples,)).tolist()


def fitted_forest(student, X, y, **settings):
    forest = student.RandomForestClassifier(**settings)
    forest.fit(X, y)
    return forest


def lists_in(forest):
    """Every list among the forest's attributes. A list of pairs counts as two lists."""
    [[attributes]] = read_each([forest], "__dict__")
    for value in attributes.values() if isinstance(attributes, dict) else []:
        items = list(value.values()) if isinstance(value, dict) else value
        if isinstance(items, list | tuple) or np.ndim(items) == 2:
            yield list(items)
            if all(isinstance(item, list | tuple) and len(item) == 2 for item in items):
                yield from map(list, zip(*items, strict=True))


def named_trees(forest):
    trees = [as_object(tree, "models[i]") for tree in as_list(forest.models, what="models")]
    expect(trees, "no_trees")
    return trees


def trees_of(forest):
    """The trees, under any name: the name is the business of one check alone."""
    try:
        return named_trees(forest)
    except (AssertionError, AttributeError):
        for items in lists_in(forest):
            if items and all(isinstance(item, Handle) for item in items):
                return items
        raise


def as_subsets(stored, n_trees, n_features):
    stored = as_list(stored, what="feature_indices")
    expect(len(stored) == n_trees, "indices_missing", count=len(stored), trees=n_trees)
    return [as_columns(columns, n_features, "feature_indices[i]") for columns in stored]


def columns_of(forest, n_trees, n_features):
    """Each tree's columns, under any name."""
    try:
        return as_subsets(getattr(forest, "feature_indices", []), n_trees, n_features)
    except AssertionError:
        for items in lists_in(forest):
            with suppress(AssertionError):
                return as_subsets(items, n_trees, n_features)
        raise


def read_trees(trees, *paths):
    try:
        return read_each(trees, *paths)
    except StudentError as error:
        expect(error.cause != "missing_attribute", "not_fitted_trees")
        raise


def weights_at_root(classes, value):
    """The labels that a tree was trained on, and how much each one weighed."""
    classes = as_numbers(classes, (None,), "classes_")
    value = as_numbers(value, (None, 1, len(classes)), "tree_.value")
    expect(value.size and value[0].max() > 0, "not_fitted_trees")
    return classes[value[0, 0] > 0].astype(int), value[0, 0][value[0, 0] > 0]


def predict_with(predict, X):
    """A list of labels. A column of them will do: the shape is the business of one check alone."""
    try:
        predicted = predict(X)
    except StudentError as error:
        expect("features, but DecisionTreeClassifier" not in error.detail, "wrong_width", detail=error.detail)
        raise
    if isinstance(predicted, np.ndarray) and predicted.shape in [(len(X), 1), (1, len(X))]:
        predicted = predicted.ravel()
    return as_array(predicted, (len(X),)).tolist()


def _direct_predict(self, X, check_input=True):
    try:
        rows = np.asarray(X, dtype=np.float32)
        is_plain = type(X) in (np.ndarray, list) and self.n_outputs_ == 1 and rows.size
        if is_plain and rows.shape[1:] == (self.n_features_in_,) and np.isfinite(rows).all():
            return self.classes_[self.tree_.predict(rows).argmax(axis=1)]
    except (AttributeError, TypeError, ValueError):
        pass  # scikit-learn says what is wrong.
    from sklearn.tree import BaseDecisionTree

    return BaseDecisionTree.predict(self, X, check_input)


def predict_many(forest, X):
    """Plainly valid rows go straight into each tree, since some forests ask for one row at a time."""
    return predict_with(
        replacing(forest.predict, {"sklearn.tree.DecisionTreeClassifier.predict": _direct_predict}), X
    )


def ask_trees(forest, X):
    """Each tree, with the part of X that it should be given."""
    trees = trees_of(forest)
    stored = columns_of(forest, len(trees), X.shape[1])
    return [(tree, X.take(columns, axis=1)) for tree, columns in zip(trees, stored, strict=True)]


def predictions_of(asked):
    return np.array(
        [as_array(tree.predict(part), (len(part),), "models[i].predict(…)") for tree, part in asked]
    )


def is_soft_vote(voted, asked):
    """Whether every label has the highest sum of the trees' probabilities."""
    totals = defaultdict(lambda: np.zeros(len(voted)))
    for tree, part in asked:
        classes = as_array(tree.classes_, (None,), "classes_").tolist()
        shares = as_numbers(tree.predict_proba(part), (len(voted), len(classes)), "predict_proba")
        for label, share in zip(classes, shares.T, strict=True):
            totals[label] += share
    highest = np.max([np.zeros(len(voted)), *totals.values()], axis=0)
    return all(totals[label][row] > highest[row] - 1e-9 for row, label in enumerate(voted))


def expect_labels(forest, X, y, key):
    """Where the trees are wrong themselves, the mistake belongs to level 4."""
    predicted = predict_with(forest.predict, X)
    if predicted != y.tolist():
        expect(set(predicted) <= set(y.tolist()), key, expected=y, actual=predicted)
        votes = predictions_of(ask_trees(forest, X)).T.tolist()
        expect(all(map(list.count, votes, predicted)), key, expected=y, actual=predicted)


def with_few_trees(examine):
    """One tree is quickest. A slip that shows only with one tree has its own check, so three decide."""
    try:
        examine(1)
    except (StudentError, AssertionError):
        examine(3)


@level("bootstrap", points=4)
def test_small_bootstrap(student):
    """A sample of 8 rows has 8 rows with their own labels, some of them repeat, and each call draws anew."""
    X, y = numbered_rows(8)
    samples = [drawn_rows(sample, X, y) for sample in repeat(student.bootstrap_sample, 5, X, y)]
    # A right sample has no repeat with probability 8!/8^8 = 0.0024. Five have none, or are alike: 1e-10.
    expect(len({tuple(rows) for rows in samples}) > 1 or len(set(samples[0])) == 8, "same_sample")
    expect(any(len(set(rows)) < 8 for rows in samples), "no_duplicates", actual=samples[0])


@level("feature_subset", points=2)
def test_subset_examples(student):
    """30 features give 4 distinct columns, 8 give 3, and 1 gives 1."""
    # Drawn with replacement, 3 of 8 columns differ with probability 0.66, and 40 times running 5e-8.
    subsets = [as_columns(drawn, 8) for drawn in repeat(student.feature_subset, 40, 8)]
    for columns in subsets:
        expect(len(set(columns)) == len(columns), "repeated_column", actual=columns)
    expect(len(set(map(len, subsets))) == 1, "size_varies")
    expect(len(subsets[0]) < 8, "subset_size", n=8, size=8, wanted=3, actual=subsets[0])
    # Forty right subsets are all the same with probability 56^-39.
    expect(len(set(map(frozenset, subsets))) > 1, "subset_never_changes", actual=subsets[0])
    for n, size in [(30, 4), (8, 3), (1, 1)]:
        columns = as_columns(student.feature_subset(n), n)
        expect(len(columns) == size, "subset_size", n=n, size=len(columns), wanted=size, actual=columns)


@level("vote", points=2)
def test_vote_examples(student):
    """The lesson's three trees vote on four samples, with numbers and with strings."""
    numbers, winners = np.array([[0, 2, 1, 1], [0, 0, 1, 2], [2, 2, 0, 2]]), np.array([0, 2, 1, 2])
    names = np.array(["ash", "birch", "cedar"])
    for predictions, expected in [(numbers, winners), (names[numbers], names[winners])]:
        voted = as_votes(student.majority_vote(predictions), predictions)
        converted = any(
            isinstance(label, str) and label not in predictions.ravel().tolist() for label in voted
        )
        expect(not converted, "labels_converted", expected=expected, actual=voted)
        expect(voted == expected.tolist(), "not_most_frequent", expected=expected, actual=voted)


@level("fit", points=3)
def test_one_tree_and_subset_each(student):
    """fit stores n_estimators trees in models, and their columns in feature_indices. The default is 10."""
    forest = fitted_forest(student, *two_groups([0, 1]), n_estimators=2)
    trees = named_trees(forest)
    expect(len(trees) == 2, "tree_count", count=len(trees), wanted=2)
    as_subsets(getattr(forest, "feature_indices", []), 2, 16)
    default = getattr(student.RandomForestClassifier(), "n_estimators", 10)
    expect(isinstance(default, int) and default == 10, "default_changed", expected=10, actual=default)


def separate_trees(forest):
    trees = trees_of(forest)
    expect(len(set(map(id, trees))) == len(trees), "one_tree_object")
    return trees


@level("fit", points=6)
def test_trees_differ(student, rng):
    """Each tree is trained on only some of the rows and some of the columns, and no two on the same."""
    X, y = rng.normal(size=(70, 64)), np.arange(70)  # With a label for each row, a tree shows its rows.
    forest = fitted_forest(student, X, y, n_estimators=2)
    trees, samples = separate_trees(forest), []
    for classes, value, width in read_trees(trees, "classes_", "tree_.value", "n_features_in_"):
        rows, _ = weights_at_root(classes, value)
        expect(len(rows) < 70, "no_bootstrap")
        expect(as_number(width, "n_features_in_") < 64, "plain_bagging")
        samples.append(set(rows.tolist()))
    if len(trees) > 1:  # One right sample lies within another with probability below 1e-8.
        expect(samples[1] != samples[0], "shared_bootstrap")
        expect(not samples[1] < samples[0], "bootstrap_of_bootstrap")
    if len(set(map(frozenset, columns_of(forest, len(trees), 64)))) == 1:
        # With one column each, these two and five more all draw alike by chance with probability 64^-5.
        forest = fitted_forest(student, X, y, n_estimators=5)
        stored = columns_of(forest, len(trees_of(forest)), 64)
        expect(len(set(map(frozenset, stored))) > 1, "shared_subset", actual=stored)


@level("predict", points=1)
def test_predicts_two_groups(student):
    """The forest tells two plainly separate groups apart."""

    def examine(n_trees):
        X, y = two_groups([0, 1])
        forest = fitted_forest(student, X, y, n_estimators=n_trees)
        expect_labels(forest, X[[0, 1, 1]], y[[0, 1, 1]], "easy_rows_wrong")

    with_few_trees(examine)


@level("predict", points=4)
def test_two_trees_outvote_one(student, rng):
    """Where two of three trees agree, each on its stored columns, the forest predicts their label."""
    # The labels are noise, so one tree is outvoted on about 2 rows in 9, and on none of 80 with 2e-9.
    X, y, X_new = rng.normal(size=(45, 32)), np.arange(45) % 3, rng.normal(size=(80, 32))
    forest = fitted_forest(student, X, y, n_estimators=3)
    voted, asked = predict_many(forest, X_new), ask_trees(forest, X_new)
    for row, votes in enumerate(predictions_of(asked).T.tolist()):
        if any(votes.count(other) > len(votes) / 2 for other in votes if other != voted[row]):
            expect(is_soft_vote(voted, asked), "not_the_vote", sample=row, votes=votes, label=voted[row])
            return


def mistakes_of_a_new_forest(student, rng, n_test):
    X, y, X_test, y_test = noisy_classes(rng, 200, n_test)
    forest = fitted_forest(student, X, y)
    return forest, np.sum(np.array(predict_many(forest, X_test), dtype=object) != y_test)


def too_few_for_luck(n_rows, accuracy, odds):
    """The most mistakes that a forest of this accuracy stays within only at these odds. -1 if none."""
    chances = [math.comb(n_rows, k) * (1 - accuracy) ** k * accuracy ** (n_rows - k) for k in range(n_rows)]
    return np.sum(np.cumsum(chances) <= odds) - 1


def expect_accuracy(student, rng):
    needed = constant("accuracy")
    # Very few mistakes in 100 or 200 rows settle most right forests.
    in_100, in_200 = too_few_for_luck(100, needed, 0.002), too_few_for_luck(200, needed, 0.0005)
    _, first = mistakes_of_a_new_forest(student, rng, 100)
    if first <= in_100:
        return
    if first <= in_200 and first + mistakes_of_a_new_forest(student, rng, 100)[1] <= in_200:
        return
    # One result far from the mark decides. A near one is measured again on new data, so luck does not.
    # The right forest scores 0.983 with standard deviation 0.008.
    accuracies = []
    for count in range(1, 13):
        forest, mistakes = mistakes_of_a_new_forest(student, rng, 400)
        accuracies.append(1 - mistakes / 400)
        accuracy = np.mean(accuracies)
        if accuracy > needed + 0.065 / count**0.5 or accuracy < needed - 0.12 / count**0.5:
            break
    if accuracy < needed:
        trees = trees_of(forest)
        expect(len(trees) >= 10, "too_few_trees", accuracy=accuracy, trees=len(trees))
        widest = max(map(len, columns_of(forest, len(trees), 32)))
        expect(widest >= 3, "subsets_too_small", accuracy=accuracy, size=widest)
        fail("low_accuracy", accuracy=accuracy)


@level("accuracy", points=5)
def test_accuracy_from_200_rows(student, rng):
    """The default forest, trained on 200 rows, reaches an average accuracy of {{accuracy}} on 400 others."""
    expect_accuracy(student, rng)


@level("edge_cases", points=1)
def test_one_row(student):
    """Predicting one row gives a sequence of one label."""

    def examine(n_trees):
        X, y = two_groups([0, 1])
        forest = fitted_forest(student, X, y, n_estimators=n_trees)
        predicted = forest.predict(X[1:2])
        is_scalar = isinstance(predicted, int | float) or (
            isinstance(predicted, np.ndarray) and predicted.ndim == 0
        )
        expect(not is_scalar, "one_row_scalar", expected=[1], actual=predicted)
        if predict_with(forest.predict, X[1:2]) != [1]:
            expect_labels(forest, X[:2], y[:2], "easy_rows_wrong")
            expect(
                predict_with(forest.predict, X[:2])[1] != 1, "easy_rows_wrong", expected=[1], actual=predicted
            )

    with_few_trees(examine)


@level("edge_cases", points=1)
def test_second_fit_adds_no_trees(student):
    """After a second fit, the forest has as many trees as after the first."""

    def examine(n_trees):
        X, y = two_groups([0, 1])
        forest = fitted_forest(student, X, y, n_estimators=n_trees)
        before = len(trees_of(forest))
        forest.fit(X, y)
        after = len(trees_of(forest))
        expect(after <= before, "second_fit_appends", name="models", before=before, after=after)
        columns_of(forest, after, 16)

    with_few_trees(examine)


@level("edge_cases", points=1)
def test_predict_before_fit_raises(student):
    """predict raises an exception on purpose if that forest has not been fitted."""

    def examine(n_trees):
        X, y = two_groups([0, 1])
        expect_labels(fitted_forest(student, X, y, n_estimators=n_trees), X[:3], y[:3], "easy_rows_wrong")
        error = error_from(student.RandomForestClassifier(n_estimators=n_trees).predict, X[:3])
        if error is None:
            fail("no_error_before_fit")
        expect(error.deliberate or error.kind == "NotFittedError", "accidental_error", kind=error.kind)

    with_few_trees(examine)
