from contextlib import suppress

import numpy as np

from checkkit import (
    StudentError,
    arguments_after,
    as_list,
    as_number,
    as_numbers,
    call_each,
    close,
    expect,
    fail,
    level,
)
from public_checks import as_split, is_rounded, slip_in_example
from solutions.forest_extensions.gains import candidates, entropies, gains

# The two best thresholds for these labels differ in gain by only 0.00001.
NEARLY_TIED = np.array([int(digit) for digit in "010110011000100000000101101"])


def gini(counts):
    return 1 - ((counts / counts.sum(axis=1, keepdims=True)) ** 2).sum(axis=1)


def name_wrong_score(found, left, right):
    """Fail by name if `found` is what some other score of a split would give."""
    before, right_gains = entropies(left + right), gains(left, right)
    sizes = np.column_stack([left.sum(axis=1), right.sum(axis=1)])
    share = sizes[:, 0] / sizes.sum(axis=1)
    others = {
        "natural_log": right_gains * np.log(2),
        "remaining_entropy": before - right_gains,
        "unweighted_sides": before - (entropies(left) + entropies(right)) / 2,
        "gain_ratio": right_gains / entropies(sizes),
        "gini": gini(left + right) - share * gini(left) - (1 - share) * gini(right),
    }
    for key, scores in others.items():
        best = scores.min() if key == "remaining_entropy" else scores.max()
        expect(not close(found, best), key, expected=right_gains.max(), actual=found)


def is_best(found, midpoints, scores):
    at_threshold = scores[np.abs(midpoints - found[0]) <= 1e-7]
    return len(at_threshold) and close(np.array([found[1], at_threshold[0]]), [scores.max()] * 2)


def without_slip(student, x, y, best_gain):
    """The result with the slip of form undone that has cost its points in the worked example."""
    slip = slip_in_example(student)
    threshold, gain = as_split(student.best_threshold(x, y))
    if slip == "swapped_pair":
        return gain, threshold
    if slip == "natural_log":
        return threshold, gain / np.log(2)
    if slip == "rounded" and is_rounded(gain, best_gain):
        return threshold, best_gain
    if slip == "value_as_threshold" and threshold < x.max():
        return (threshold + x[x > threshold].min()) / 2, gain
    return threshold, gain


def splits_plain_columns(student):
    rng = np.random.default_rng(0)
    with suppress(StudentError, AssertionError):
        for _ in range(3):
            expect_split(student, rng.permutation(200)[:30] / 8 + 1, rng.integers(2, size=30))
        return True
    return False


def expect_best_split(student, x, y, mistake="", misplaced=""):
    """If plain columns pass, `mistake` explains a wrong gain, and `misplaced` a wrong threshold."""
    try:
        expect_split(student, x, y, mistake, misplaced)
    except AssertionError:
        if mistake and not splits_plain_columns(student):
            expect_split(student, x, y)
        raise


def expect_split(student, x, y, mistake="", misplaced=""):
    midpoints, left, right = candidates(x, y)
    scores = gains(left, right)
    best = (float(midpoints[scores.argmax()]), float(scores.max()))
    result = as_list(student.best_threshold(x, y), 2, "(threshold, gain)")
    if result[0] is not None and not is_best(as_split(result), midpoints, scores):
        result = without_slip(student, x, y, scores.max())
    expect(result[0] is not None, misplaced or "no_threshold", expected=best, actual=tuple(result))
    threshold, gain = found = as_split(result)
    shown = {"expected": best, "actual": found}
    chosen = np.abs(midpoints - threshold) <= 1e-7
    if not chosen.any():
        fail(misplaced or ("value_as_threshold" if threshold in x else "not_a_midpoint"), **shown)
    if not close(gain, best[1]):
        if mistake:
            fail(mistake, **shown)
        if len(x) == 10:  # Only `uneven_example` tells the scores apart.
            name_wrong_score(gain, left, right)
        fail("not_the_best" if close(gain, scores[chosen][0]) else "wrong_gain", **shown)
    expect(close(scores[chosen][0], best[1]), "not_the_best", **shown)


def uneven_example(rng):
    """Its best split has impure sides of unequal size, so no other score equals the gain."""
    order = rng.permutation(10)
    x = np.cumsum(rng.integers(1, 9, 10)) / 4
    return x[order], np.array([0, 0, 1, 0, 1, 1, 1, 1, 0, 1])[order]


@level("threshold", points=4)
def test_highest_gain(student, rng):
    """The threshold is the midpoint of highest information gain, and comes with that gain."""
    expect_best_split(student, *uneven_example(rng))
    expect_best_split(student, np.array([2.0, -1.0, 4.0, -2.0]), np.array([1, 0, 1, 0]))
    # The two best midpoints are neighbours, so a search of 200 or fewer of the 409 skips one of them.
    # They are exact in float32 and to six places: lost precision has a check of its own.
    for last_left in (232, 233):
        ranks = rng.permutation(410)
        y = (ranks > last_left) ^ (ranks % 11 == 1)
        expect_best_split(student, np.cumsum(rng.integers(3, 32, 410) / 32)[ranks], y.astype(int))


@level("threshold", points=2)
def test_repeated_values(student, rng):
    """The split and its gain are right when values repeat, in columns of integers too."""
    expect_best_split(student, np.array([2, 1, 2, 2, 5, 2]), np.array([0, 0, 0, 1, 1, 1]))
    # In sorted order, the two rows beside the best threshold have the same label.
    expect_best_split(student, np.repeat([1, 2, 4], [3, 4, 2]), np.array([0, 0, 0, 0, 1, 1, 1, 0, 1]))
    # Here the first rows of the values beside it have the same label, and then the last ones.
    x, y = np.array([0, 1, 1, 2, 2, 2, 2]), np.array([0, 0, 0, 0, 1, 1, 1])
    for way in (1, -1):
        expect_best_split(student, x[::way], y[::way])
    rows = rng.permutation(50)
    expect_best_split(
        student, rows % 6 * 3 - 32 * rng.integers(1, 99), (rows % 6 > 2).astype(int) ^ (rows < 4)
    )


@level("threshold", points=2)
def test_any_labels(student, rng):
    """The split and its gain are right for any number of classes, as strings or any integers."""
    expect_best_split(student, *uneven_example(np.random.default_rng(0)))
    for classes in (np.array([-1, 3, 7]), np.array(["ash", "birch", "elm", "oak"])):
        x = rng.permutation(np.arange(52) % 13) + float(rng.integers(9))
        expect_best_split(student, x, classes[(x // 3 % len(classes)).astype(int)], "only_two_classes")
    ranks = rng.permutation(40)
    expect_best_split(student, ranks.astype(float), ranks // 2)


@level("threshold", points=2)
def test_threshold_edge_cases(student, rng):
    """The result is right at either end, at zero gain and for close values, and the inputs are left alone."""
    x = np.sort(rng.permutation(80)[:5]) / 4 - 10.0625
    for y in ([0, 1, 1, 1, 1], [0, 0, 0, 0, 1], [1, 1, 1, 1, 1]):
        expect_best_split(student, x, np.array(y))
    expect_best_split(student, np.array([-1.0, 1.0, -1.0, 1.0]), np.array([0, 0, 1, 1]))
    expect_best_split(student, np.array([-2.0, -1.0, 1.0, 4.0]), np.array([0, 0, 1, 1]), "threshold_of_zero")
    for n in (4, 50):
        x, y = rng.permutation(n) * 1e-5 + 1000 / 3, np.arange(n) % 2
        expect_best_split(student, x, y, "close_values", "close_values")
    for way in (1, -1):
        expect_best_split(student, way * np.arange(len(NEARLY_TIED)), NEARLY_TIED)
    for n in rng.integers(11, 25, size=5):  # With few ones, the best split is often near an end.
        expect_best_split(student, rng.permutation(3 * n)[:n] / 4, np.r_[0, 1, rng.random(n - 2) < 0.2])
    constant = [(np.full(n, rng.normal()), np.arange(n) % 2) for n in (1, 50)]
    for result in call_each(student.best_threshold, constant):
        threshold, gain = as_list(result, 2, "(threshold, gain)")
        if gain is None and slip_in_example(student) == "swapped_pair":
            threshold, gain = gain, threshold
        is_right = threshold is None and close(as_number(gain, "gain"), 0)
        expect(is_right, "constant_column", expected=(None, 0.0), actual=(threshold, gain))
    x, y = np.array([3.0, 1.0, 2.0]), np.array([1, 0, 1])
    x_after, y_after = arguments_after(student.best_threshold, x, y)
    expect(
        close(as_numbers(x_after, (3,), "x"), x) and close(as_numbers(y_after, (3,), "y"), y), "changed_input"
    )
