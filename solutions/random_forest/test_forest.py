"""Hidden checks of the forest."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from checkkit import StudentError, as_array, as_list, as_number, error_from, expect, fail, level
from public_checks import (
    ask_trees,
    columns_of,
    expect_labels,
    fitted_forest,
    is_soft_vote,
    predict_many,
    predict_with,
    predictions_of,
    read_trees,
    separate_trees,
    trees_of,
    two_groups,
    with_few_trees,
)
from solutions.random_forest.diagnosis import leaves_trees_out, outvoted, tally, vote_mistake
from solutions.random_forest.probe import (
    COLUMNS,
    ROWS,
    chi_square,
    probe_data,
    samples_of,
    splits_of,
    too_alike,
    too_few_kinds,
)
from solutions.random_forest.quick_trees import quick, quick_forest


def expect_separate_samples(student, X, y):
    seen = samples_of(separate_trees(quick_forest(student, X, y, 20)))
    samples = [sample.labels for sample in seen]
    # For a right forest, all that follows fails with a probability below 2e-7.
    expect(all(len(rows) < ROWS for rows in samples), "no_bootstrap")
    shrinking = samples[-1] < samples[0] and all(later <= earlier for earlier, later in pairwise(samples))
    expect(not shrinking, "bootstrap_of_bootstrap")
    expect(len(set(samples)) == len(samples), "shared_bootstrap")
    for sample in seen:
        expect(sample.size == ROWS, "tree_sample_size", size=sample.size, n=ROWS)
        # The count has mean 30.5 and standard deviation 2.2, and leaves this range with probability 1e-9.
        expect(18 <= len(sample.labels) <= 43, "distinct_share", distinct=len(sample.labels), n=ROWS)
    if len(samples) >= 20:  # The number of trees has its own check.
        # Twenty right trees miss a row with probability 48 / e^20 = 1e-7.
        unused = sorted(set(range(ROWS)).difference(*samples))
        expect(not unused, "rows_reach_no_tree", rows=unused, n=ROWS, trees=len(samples))
        expect(len(set(map(len, samples))) > 1, "share_is_fixed", distinct=len(samples[0]), n=ROWS)


@level("fit", points=5)
def test_each_tree_has_its_own_bootstrap(student, rng):
    """Each tree is trained on its own bootstrap sample of the whole training set."""
    X, y = probe_data(rng)
    X = X[:, :32]  # Fewer columns than rows, so that taking one number for the other shows.

    def examine(n_trees):
        trees = separate_trees(fitted_forest(student, X, y, n_estimators=n_trees))
        expect(all(tree.labels_fit for tree in splits_of(trees, X)), "tree_labels_apart")

    with_few_trees(examine)
    expect_separate_samples(student, X, y)
    n, stretches = 2500, 50
    forest = quick_forest(student, rng.random((n, 8)), np.arange(n) * stretches // n, 2)
    for sample in samples_of(trees_of(forest)):
        # Weighted rows count once: 1580 of them, with standard deviation 15.6. Six of those are 2e-9.
        expect(
            sample.count == n or abs(sample.count - 1580) < 94, "large_sample_size", size=sample.count, n=n
        )
        expect(len(sample.labels) == stretches, "rows_from_a_part")  # Missed by chance: 50 / e^50.


def expect_no_choosing(student):
    """Only the first of 8 columns tells the labels apart, so the trees that have it are the better ones."""
    X, y = two_groups([0, 1], width=8)
    X[:, 1:] = 0
    forest = fitted_forest(student, X[:40], y[:40], n_estimators=300)
    stored = columns_of(forest, len(trees_of(forest)), 8)
    shares = np.array([len(columns) / 8 for columns in stored])
    count, deviation = sum(0 in columns for columns in stored), np.sum(shares * (1 - shares)) ** 0.5
    # Chance exceeds 5.5 standard deviations with probability 3e-8. The better half of 600 is at 13.
    expect(count <= shares.sum() + 5.5 * deviation, "trees_chosen", count=count, trees=len(stored))


def forest_on(student, width, n_trees):
    X, y = two_groups([0, 1], width)
    return quick_forest(student, X[:40], y[:40], n_trees)


def stored_subsets(forest, trees, width):
    [[first_width]] = read_trees(trees[:1], "n_features_in_")
    stored = columns_of(forest, len(trees), width)
    expect(max(as_number(first_width, "n_features_in_"), *map(len, stored)) < width, "plain_bagging")
    for columns in stored:
        expect(len(set(columns)) == len(columns), "repeated_column", actual=columns)
    return list(map(frozenset, stored))


@level("fit", points=5)
def test_each_tree_has_its_own_columns(student):
    """Each of the n_estimators trees has its own random subset of the columns."""
    # Of 16 columns, log2 and the square root both take 4. Drawn with replacement, 64 such subsets have
    # no repeat with probability 5e-12.
    forest = forest_on(student, 16, 64)
    subsets = stored_subsets(forest, trees := separate_trees(forest), 16)
    expect(len(subsets) == 64, "tree_count", count=len(subsets), wanted=64)
    in_use = max(len(frozenset().union(*subsets)), max(map(len, subsets)) + 1)  # Unused ones come next.
    expect(not too_few_kinds(subsets, in_use), "shared_subset", actual=list(map(sorted, subsets[:6])))
    if set(range(16)).difference(*subsets):
        # This forest has 20 draws for each column, and misses one with probability 16 / e^20 = 3e-8.
        forest = forest_on(student, 16, 16 * 20 // min(map(len, subsets)))
        subsets = stored_subsets(forest, separate_trees(forest), 16)
        unused = sorted(set(range(16)).difference(*subsets))
        expect(not unused, "columns_reach_no_tree", columns=unused, n=16, trees=len(subsets))
    if len(as_list(getattr(trees[0], "all_fitted_", []))) != 64:  # It may have trained more than it kept.
        expect_no_choosing(student)
    # With 15 degrees of freedom, chi-square exceeds 75 with probability below 1e-7.
    counts = np.bincount([column for subset in subsets for column in subset])
    expect(chi_square(counts) < 75, "columns_not_uniform", actual=counts)
    forest = forest_on(student, 300, 6)
    expect(
        not too_alike(stored_subsets(forest, separate_trees(forest), 300), 300), "columns_from_a_part", n=300
    )


@level("fit", points=3)
def test_stored_columns_are_the_ones_used(student, rng):
    """feature_indices[i] lists the columns that models[i] saw, in the order that it saw them."""
    X, y = probe_data(rng)
    forest = fitted_forest(student, X, y, n_estimators=2)
    trees = separate_trees(forest)
    stored = columns_of(forest, len(trees), COLUMNS)
    for i, (tree, columns) in enumerate(zip(splits_of(trees, X), stored, strict=True)):
        expect(tree.width == len(columns), "width_differs", i=i, width=tree.width, stored=len(columns))
        used = {column for _, column in tree.columns}
        expect(used <= set(columns), "other_columns_stored", i=i, used=sorted(used), actual=columns)
        expect(tree.columns <= set(enumerate(columns)), "columns_reordered", i=i, actual=columns)


def votes_with_quick_trees(student, rng, n_trees, n_rows):
    """True proves the vote right. False proves nothing: the code may need real trees."""
    X, y = rng.integers(12, size=(36, 32)).astype(float), np.arange(36) % 12
    X[:, ::2] = y[:, None]  # Half of the trees are always right, so any weighting of the votes shows.
    forest = quick_forest(student, X, y, n_trees)
    with suppress(StudentError, AssertionError):
        first = [columns[0] for columns in columns_of(forest, n_trees, 32)]
        for rows in (n_rows, 10) if n_trees < 10 else (n_rows,):
            X_new = rng.integers(12, size=(rows, 32))
            if outvoted(predict_with(quick(forest.predict), X_new.astype(float)), X_new[:, first].T):
                return False
        return True
    return False


def noise(rng, n_new):
    """Training rows whose labels are noise, so that the trees disagree, and new rows.

    Equal rows have different labels, so leaves are mixed, and four labels are so rare that some trees never
    see them. Labels first appear in sorted order, so encoding them changes nothing.
    """
    y = np.concatenate([np.arange(12), rng.permutation(4 + np.arange(33) % 8)])
    return np.tile(rng.normal(size=(15, 32)), (3, 1)), y, rng.normal(size=(n_new, 32))


def predict_mistake(voted, forest, X, y):
    asked = ask_trees(forest, X)
    predictions = predictions_of(asked)
    if leaves_trees_out(voted, predictions):
        return "trees_left_out"
    stored = columns_of(forest, len(asked), X.shape[1])
    in_order = [(tree, X[:, sorted(columns)]) for (tree, _), columns in zip(asked, stored, strict=True)]
    if not outvoted(voted, predictions_of(in_order)):
        return "sorted_in_predict"
    return vote_mistake(voted, predictions, y.tolist()) or "not_the_vote"


def expect_vote_of_real_trees(student, rng, n_trees, n_rows):
    X, y, X_new = noise(rng, n_rows)
    if n_trees > 10:
        X[:, 6:] = 0  # A third of the trees can learn nothing, so any weighting of the votes shows.
    forest = fitted_forest(student, X, y, n_estimators=n_trees)
    voted, asked = predict_many(forest, X_new), ask_trees(forest, X_new)
    predictions = predictions_of(asked)
    # Trees may also vote with their probabilities, as scikit-learn's do.
    if (wrong := outvoted(voted, predictions)) and not is_soft_vote(voted, asked):
        key = predict_mistake(voted, forest, X_new, y)
        fail(key, sample=wrong[0], votes=tally(predictions[:, wrong[0]]), label=voted[wrong[0]])
    try:
        again = predict_many(forest, X_new[19::-1])[::-1]
    except (StudentError, AssertionError):
        fail("predict_remembers")
    if outvoted(again, predictions[:, :20]):
        expect(is_soft_vote(again, ask_trees(forest, X_new[:20])), "predict_remembers")


@level("predict", points=6)
def test_predict_is_the_vote_of_all_trees(student, rng):
    """predict returns the vote of all the forest's trees, each on its stored columns."""
    for n_trees, n_rows in [(5, 150), (64, 100), (1, 1100)]:
        if not votes_with_quick_trees(student, rng, n_trees, n_rows):
            expect_vote_of_real_trees(student, rng, n_trees, n_rows)


@level("predict", points=2)
def test_predicts_the_labels_it_was_given(student, rng):
    """predict returns, with shape (m,), the labels that fit was given, be they strings or integers."""

    def examine(n_trees):
        for labels in (["oak", "birch tree"], [-3, 70_000]):
            X, y = two_groups(labels)
            rows = np.r_[0, 1, rng.integers(2, size=10)]  # The shorter string comes first.
            forest = fitted_forest(student, X, y, n_estimators=n_trees)
            expect_labels(forest, X[rows], y[rows], "labels_not_kept")
        predicted = as_array(forest.predict(X[:2]), (2,))
        expect(predicted.dtype.kind == "i", "labels_became_floats", expected=y[:2], actual=predicted)

    with_few_trees(examine)


@level("edge_cases", points=1)
def test_second_fit_starts_afresh(student):
    """A second fit forgets the first, even if the columns and the labels differ."""

    def examine(n_trees):
        X, y = two_groups([5, 2], width=64)
        forest = fitted_forest(student, X, y, n_estimators=n_trees)
        before = len(trees_of(forest))
        error_from(forest.predict, X[:2])  # What predict keeps must go too. An error here belongs to level 5.
        X, y = two_groups([0, 1], width=12)
        forest.fit(X + 10, y)
        after = len(trees_of(forest))
        expect(after <= before, "second_fit_appends", name="models", before=before, after=after)
        expect_labels(forest, X[:3] + 10, y[:3], "first_fit_remains")

    with_few_trees(examine)


@level("edge_cases", points=1)
def test_one_feature(student):
    """The forest works on data with one feature."""

    def examine(n_trees):
        X, y = two_groups([0, 1], width=1)
        forest = student.RandomForestClassifier(n_estimators=n_trees)
        if error := error_from(forest.fit, X, y):
            expect("0 feature(s)" not in error.detail, "no_columns", n=1)
            raise error
        expect_labels(forest, X[:3], y[:3], "easy_rows_wrong")

    with_few_trees(examine)
