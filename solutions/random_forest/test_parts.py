"""Hidden checks of the three functions that a forest is made of."""

import math
from collections import Counter
from contextlib import suppress

import numpy as np

from checkkit import (
    StudentError,
    arguments_after,
    as_array,
    as_list,
    as_numbers,
    call_each,
    close,
    expect,
    fail,
    level,
    repeat,
)
from public_checks import as_columns, as_votes, drawn_rows, expect_size, numbered_rows
from solutions.random_forest.diagnosis import outvoted, tally, telling_votes, vote_mistake
from solutions.random_forest.probe import chi_square
from solutions.random_forest.subset_bias import BIASED, evidence_of_bias, is_decided, looks_uniform


def many_samples(student, n, times):
    """Row numbers of shape (times, n), read from X alone: the labels have their own check."""
    X, _ = numbered_rows(n, width=1)
    samples = repeat(student.bootstrap_sample, times, X, lopsided_labels(n))
    parts = [as_list(sample, 2)[0] for sample in samples]
    if not all(type(part) is np.ndarray and part.shape == X.shape for part in parts):
        parts = [as_array(part, (None, 1), "X_sample") for part in parts]
        for part in parts:
            expect_size(part, n)
    values = as_numbers(np.hstack(parts).T, (times, n), "X_sample")
    rows = np.clip(values // 10, 0, n - 1).astype(int)
    expect(close(values, X[rows, 0], 1), "rows_changed")
    return rows


def lopsided_labels(n):
    """Sorted, with one rare class, so that drawing by class shows."""
    return (np.arange(n) >= min(0.75 * n, n - 1)).astype(int)


@level("bootstrap", points=4)
def test_rows_keep_their_labels(student, rng):
    """A sample has n whole rows, each with its own label."""
    for n, width in [(int(rng.integers(50, 90)), 3), (5, 7), (1, 2)]:
        X, _ = numbered_rows(n, width)
        y = rng.integers(-3, 4, size=n)
        drawn_rows(student.bootstrap_sample(X, y), X, y)


@level("bootstrap", points=1)
def test_data_stays_as_given(student):
    """X and y are left unchanged, and a sample keeps their exact values, their types and their shapes."""
    X, y = numbered_rows(12)
    X_after, y_after = arguments_after(student.bootstrap_sample, X, y)
    expect(close(as_numbers(X_after, X.shape, "X"), X), "input_changed")
    expect(close(as_numbers(y_after, y.shape, "y"), y), "input_changed")
    labels = as_array(as_list(student.bootstrap_sample(X, y), 2)[1], (None,), "y_sample")
    expect(labels.dtype.kind != "f", "labels_became_floats", actual=labels)
    names = np.array(["oak", "birch tree", "10"])[y]
    X_sample, y_sample = as_list(student.bootstrap_sample(X + 0.1, names), 2)
    X_sample = as_numbers(X_sample, (None, 2), "X_sample")
    expect(np.isin(X_sample, X + 0.1).all(), "values_changed")
    labels = as_array(y_sample, (None,), "y_sample")
    expect(set(labels.tolist()) <= set(names.tolist()), "sample_labels_converted", actual=labels)


@level("bootstrap", points=2)
def test_draws_with_replacement(student):
    """Rows are drawn with replacement, so about 63.2% of them appear."""
    [rows] = many_samples(student, 6000, times=1)
    distinct = np.count_nonzero(np.bincount(rows))
    expect(distinct < 6000, "no_duplicates")
    # The count has mean 3792.9 and standard deviation 24.2: 145 is six of those, or 2e-9.
    expect(abs(distinct - 3793) <= 145, "distinct_share", distinct=distinct, n=6000)


def unevenness(samples):
    """Chi-square over the first row, the last row, and eight stretches of the 40 rows between them."""
    edges = np.array([0, *range(1, 42, 5), 42])
    return chi_square(np.histogram(samples, edges)[0], np.diff(edges))


@level("bootstrap", points=2)
def test_rows_are_equally_likely(student):
    """Every row is equally likely at every draw, whatever was drawn before."""
    samples = many_samples(student, 42, times=150)
    expect((samples != samples[0]).any(), "same_sample")
    distinct = {len(set(rows)) for rows in samples.tolist()}
    expect(distinct != {42}, "no_duplicates")
    # No number of different rows, or of rows of a class, has a probability above 0.2: 150 never share one.
    expect(len(distinct) > 1, "share_is_fixed", distinct=min(distinct), n=42)
    expect(np.ptp(lopsided_labels(42)[samples].sum(axis=1)) > 0, "stratified")
    counts = np.bincount(samples.ravel(), minlength=42)
    expect(counts.all(), "row_never_drawn", row=counts.argmin(), n=42)
    # With 9 degrees of freedom, chi-square exceeds 21.7 with probability 0.01, and 55 with 1e-8.
    if unevenness(samples) > 21.7:
        samples = many_samples(student, 42, times=800)
        expect(unevenness(samples) <= 55, "rows_not_uniform", actual=np.bincount(samples.ravel()))
    # Of two rows, a sample holds the second never, once or twice. 60 miss a case with probability 7e-8.
    cases = (set(many_samples(student, 2, times).sum(axis=1).tolist()) for times in (10, 60))
    expect({0, 1, 2} in cases, "samples_rejected")


@level("bootstrap", points=2)
def test_each_sample_is_fresh(student):
    """Every call draws a new sample."""
    samples = np.sort(many_samples(student, 50, times=6))
    expect((np.diff(samples) == 0).any(), "no_duplicates")
    # Two right samples are the same with probability below 50!/50^50 = 3e-21.
    expect(len(set(map(tuple, samples.tolist()))) == 6, "same_sample")


SIZE_MISTAKES = {
    "natural_log": [lambda n: int(math.log(n))],
    "square_root": [math.isqrt, lambda n: round(n**0.5), lambda n: math.ceil(n**0.5)],
    "rounded_up": [lambda n: math.ceil(math.log2(n)), lambda n: round(math.log2(n))],
    "one_too_many": [int.bit_length],
}


def many_subsets(student, n_features, times):
    subsets = repeat(student.feature_subset, times, n_features)
    return [drawn.tolist() if is_plain_subset(drawn) else as_subset(drawn, n_features) for drawn in subsets]


def is_plain_subset(value):
    """The usual form, which is far quicker to read."""
    return type(value) is np.ndarray and value.ndim == 1 and value.size and value.dtype.kind == "i"


def as_subset(value, n_features):
    """Any numbers will do: that they are column indices is the business of other checks."""
    columns = as_array(value, (None,))
    return columns.tolist() if len(columns) and columns.dtype.kind in "iuf" else as_columns(value, n_features)


@level("feature_subset", points=3)
def test_subset_size(student, rng):
    """Of two or more features, a subset has floor(log2(n_features)) columns."""
    # Where repeats are dropped, 40 subsets of 8 columns all keep their size with probability 5e-8.
    expect(len(set(map(len, many_subsets(student, 8, times=40)))) == 1, "size_varies")
    widths = [100, 64, 63, 33, 16, 15, 1024, 1023, 5000, *rng.integers(20, 3000, size=7).tolist()]
    subsets = call_each(student.feature_subset, [(n,) for n in widths])
    sizes = [len(as_subset(subset, n)) for subset, n in zip(subsets, widths, strict=True)]
    for n, size in zip(widths, sizes, strict=True):
        if size != n.bit_length() - 1:
            student.feature_subset(n)  # So that this is the call shown.
            fail(size_mistake(widths, sizes), n=n, size=size, wanted=n.bit_length() - 1)
    for n, wanted in [(7, 2), (4, 2), (3, 1), (2, 1)]:
        size = len(as_subset(student.feature_subset(n), n))
        expect(size == wanted, "subset_size", n=n, size=size, wanted=wanted)


@level("feature_subset", points=1)
def test_the_only_column(student):
    """With one feature, the subset is that one column."""
    size = len(as_columns(student.feature_subset(1), 1))
    expect(size == 1, "subset_size", n=1, size=size, wanted=1)


def size_mistake(widths, sizes):
    for key, formulas in SIZE_MISTAKES.items():
        if any(list(map(formula, widths)) == sizes for formula in formulas):
            return key
    return "fixed_size" if len(set(sizes)) == 1 else "subset_size"


def distinct_subsets(student, n_features, times):
    subsets = many_subsets(student, n_features, times)
    for columns in subsets:
        expect(len(set(columns)) == len(columns), "repeated_column", actual=columns)
    expect(len(set(map(len, subsets))) == 1, "size_varies")
    size, wanted = len(subsets[0]), n_features.bit_length() - 1
    expect(size != n_features, "subset_size", n=n_features, size=size, wanted=wanted)
    expect(len(set(map(frozenset, subsets))) > 1, "subset_never_changes", actual=subsets[0])
    return subsets


@level("feature_subset", points=3)
def test_columns_are_distinct(student):
    """No column comes twice in a subset, and every column can come."""
    if set(range(17)).difference(*distinct_subsets(student, 17, times=40)):
        # Even with one column each, 400 subsets miss some column with probability 17 * (16/17)^400 = 5e-10.
        unused = set(range(17)).difference(*distinct_subsets(student, 17, times=400))
        expect(not unused, "column_never_drawn", column=min(unused, default=0), n=17)
    # Even with one column each, 70 subsets miss a quarter of the columns with probability 7e-9.
    for times in (5, 70):
        subsets = [as_columns(drawn, 2000) for drawn in repeat(student.feature_subset, times, 2000)]
        if len({column // 500 for columns in subsets for column in columns}) == 4:
            return
    fail("columns_from_a_part", n=2000)


@level("feature_subset", points=3)
def test_subsets_are_equally_likely(student):
    """Every subset of columns is equally likely."""
    # The size has its own check. Draw until the evidence is clear, which takes about 280 draws.
    seen = Counter(map(frozenset, distinct_subsets(student, 9, times=200)))
    bias = 0
    if set().union(*seen) <= set(range(9)):
        while not is_decided(bias := evidence_of_bias(seen, 9)) and seen.total() < 2000:
            seen.update(map(frozenset, many_subsets(student, 9, times=60)))
        if bias < BIASED and looks_uniform(seen, 9):
            return
    # There are 10 pairs of 5 columns, so 9 degrees of freedom: chi-square exceeds 55 with probability 1e-8.
    # 1000 draws miss a pair with probability 2e-45.
    subsets = distinct_subsets(student, 5, times=1000)
    seen, possible = Counter(map(frozenset, subsets)), math.comb(5, len(subsets[0]))
    expect(len(seen) == possible, "subsets_missing", seen=len(seen), possible=possible)
    expect(bias < BIASED and chi_square(np.array(list(seen.values()))) <= 55, "subsets_not_uniform")


def votes_on(student, predictions):
    return as_votes(student.majority_vote(predictions), predictions)


def expect_votes(student, *tables):
    for predictions in tables:
        voted = votes_on(student, predictions)
        if wrong := outvoted(voted, predictions):
            key = "not_a_label" if voted[wrong[0]] not in predictions.ravel().tolist() else "outvoted"
            with suppress(StudentError, AssertionError):
                square = telling_votes(np.unique(predictions))
                key = vote_mistake(votes_on(student, square), square) or key
            student.majority_vote(predictions)  # So that this is the call shown.
            fail(key, sample=wrong[0], votes=tally(predictions[:, wrong[0]]), label=voted[wrong[0]])


def without_ties(labels, trees, samples, rng):
    """Random predictions in which each sample's winner leads by one vote or more."""
    codes = rng.integers(len(labels), size=(trees - 1, samples))
    winners = (codes == np.arange(len(labels))[:, None, None]).sum(axis=1) + rng.random(
        (len(labels), samples)
    )
    return np.array(labels)[rng.permuted(np.vstack([codes, winners.argmax(axis=0)]), axis=0)]


@level("vote", points=5)
def test_most_frequent_label_wins(student, rng):
    """Each sample gets its most frequent label, for any number of trees, samples and classes."""
    small = np.array([[0, 5, 1, 9, 4], [0, 1, 5, 9, 0], [9, 5, 5, 0, 1], [3, 0, 2, 1, 4]])
    shapes = [
        (7, 60),
        (9, 9),
        (1, 4),
        (5, 1),
    ]
    expect_votes(student, small, *(without_ties(range(12), *shape, rng) for shape in shapes))
    winners = rng.permutation(130)
    expect_votes(student, np.array([rng.permutation(130), winners, winners]))
    expect_votes(student, without_ties(range(2), 3, 1100, rng))
    # The first trees lose, by one vote or by many.
    losers = np.arange(601)[:, None] < np.array([300, 200, 100, 20])
    expect_votes(student, np.hstack([losers, ~losers, losers[::-1]]).astype(int))


@level("vote", points=4)
def test_labels_of_any_kind(student, rng):
    """Labels may be negative numbers or strings, and come back as they were given."""
    small = np.array([[-1, 7, -4, 7], [-1, -4, -4, 7], [7, 7, -1, -1]])
    codes = rng.permuted(rng.integers(5, size=(3, 50))[[0, 0, 0, 1, 2]], axis=0)  # With clear majorities.
    numbers = np.array([-20, -1, 0, 3, 1000])[codes]
    strings = np.array(["a", "oak", "oak tree", "10", "松树"])[codes]
    # The longest label wins, and is in no outer row or column, from which a result may take its width.
    words = np.array([["oak", "ash", "ash"], ["oak", "birch tree", "ash"]])[[0, 1, 1, 1, 0]]
    expect_votes(student, abs(small))
    try:
        expect_votes(student, small, words, numbers, strings)
    except StudentError as error:
        expect(error.cause != "exception", "counting_numbers_only", kind=error.kind, detail=error.detail)
        raise
    for predictions in (small, small[:2]):  # Without ties, and with.
        voted = as_array(student.majority_vote(predictions), (4,))
        expect(voted.dtype.kind != "f", "labels_became_floats", actual=voted)


@level("vote", points=2)
def test_ties_go_to_a_leader(student, rng):
    """In a tie, any one of the tied labels wins."""
    small = np.array([[6, 0, 8], [0, 5, 5], [0, 5, 0], [8, 8, 5], [8, 8, 5]])
    choices = rng.permuted(np.tile(np.arange(6), (50, 1)), axis=1).T
    expect_votes(student, small, rng.permuted(choices[[0, 0, 1, 1, 2]], axis=0), choices[:2])
