"""Hidden checks of entropy, information gain, gain ratio and the Gini index."""

from math import log, log10

import numpy as np

from checkkit import StudentError, arguments_after, as_array, as_number, close, expect, level
from solutions.decision_tree.formulas import (
    after_split,
    bits,
    divide,
    entropy,
    gain,
    gain_ratio,
    gini,
    gini_index,
    groups,
    shares,
)
from solutions.decision_tree.tables import (
    FRACTIONS,
    INTEGERS,
    LOOKALIKES,
    NEIGHBOURS,
    ONES,
    WORDS,
    from_digits,
    random_table,
    uneven,
)

TWO_CLASSES = from_digits("000 000 010 001 111 101 121 120 011 111 101")
THREE_CLASSES = from_digits("000 000 010 001 112 102 122 120 012 112 101 022 101")
CONSTANT_COLUMN = from_digits("050 150 151 051 151")
SLIPS = ("rounded", "slightly_off", "natural_log", "log_base_ten", "wrong_sign")


def with_two_classes(formula, impurity_of_shares):
    """What `formula` gives for each way of assuming that the labels are 0 and 1."""
    ways = [
        lambda y: [y.count(0) / len(y), y.count(1) / len(y)],
        lambda y: [y.count(1) / len(y), 1 - y.count(1) / len(y)],
        lambda y: [y.count(0) / len(y), 1 - y.count(0) / len(y)],
        lambda y: shares([label for label in y if label in (0, 1)]),
        lambda y: [y.count(min(y)) / len(y), 1 - y.count(min(y)) / len(y)],
    ]
    return [("two_labels_only", formula(lambda y, way=way: impurity_of_shares(way(y)))) for way in ways]


def unweighted(column, y, impurity):
    """The groups' impurities, summed and averaged."""
    each = [impurity(group) for group in groups(column, y).values()]
    return sum(each), sum(each) / len(each)


def in_two_groups(column, y, impurity):
    found = groups(column, y)
    return sum(len(found[value]) * impurity(found[value]) for value in (0, 1) if value in found) / len(y)


def entropy_mistakes(y):
    return [
        ("natural_log", entropy(y) * log(2)),
        ("log_base_ten", entropy(y) * log10(2)),
        ("wrong_sign", -entropy(y)),
        ("gini_for_entropy", gini(y)),
        ("classes_equally_likely", entropy(list(set(y)))),
        ("counts_for_shares", bits([y.count(label) for label in set(y)])),
        ("term_per_sample", bits([y.count(label) / len(y) for label in y])),
        *with_two_classes(lambda impurity: impurity(y), bits),
    ]


def gain_mistakes(column, y):
    return [
        ("natural_log", gain(column, y) * log(2)),
        ("log_base_ten", gain(column, y) * log10(2)),
        ("wrong_sign", -gain(column, y)),
        ("conditional_entropy", after_split(column, y, entropy)),
        ("gini_for_entropy", gain(column, y, gini)),
        ("two_values_only", entropy(y) - in_two_groups(column, y, entropy)),
        *[("groups_unweighted", entropy(y) - left) for left in unweighted(column, y, entropy)],
        *with_two_classes(lambda impurity: gain(column, y, impurity), bits),
    ]


def ratio_mistakes(column, y):
    return [
        ("divided_by_label_entropy", divide(gain(column, y), entropy(y))),
        ("gain_not_divided", gain(column, y)),
        ("ratio_upside_down", divide(entropy(column), gain(column, y))),
        ("divided_by_value_count", gain(column, y) / len(set(column))),
        ("divided_by_value_count", divide(gain(column, y), entropy(list(set(column))))),
        ("natural_log", gain_ratio(column, y) / log(2)),
        *[(key, divide(value, entropy(column))) for key, value in gain_mistakes(column, y)],
    ]


def gini_mistakes(column, y):
    return [
        ("gini_before_split", gini(y)),
        ("gini_of_column", gini(column)),
        ("gini_decrease", gain(column, y, gini)),
        ("gini_purity", 1 - gini_index(column, y)),
        ("entropy_for_gini", after_split(column, y, entropy)),
        ("two_values_only", in_two_groups(column, y, gini)),
        ("gini_binary_split", min(gini_index([v == one for v in column], y) for one in set(column))),
        *[("groups_unweighted", left) for left in unweighted(column, y, gini)],
        *with_two_classes(lambda impurity: after_split(column, y, impurity), lambda p: 1 - np.dot(p, p)),
        *with_two_classes(lambda impurity: after_split(column, y, impurity), lambda p: 2 * np.prod(p[:2])),
    ]


CRITERIA = {
    "entropy": (entropy, entropy_mistakes),
    "information_gain": (gain, gain_mistakes),
    "gain_ratio": (gain_ratio, ratio_mistakes),
    "gini_index": (gini_index, gini_mistakes),
}


def as_lists(case):
    """(y,) or (column, y)."""
    return (case[0].tolist(),) if len(case) == 1 else (case[0][:, case[2]].tolist(), case[1].tolist())


def mistakes_giving(actual, name, case):
    right, mistakes = CRITERIA[name]
    candidates = mistakes(*as_lists(case))
    if len(case) > 1:
        candidates += [("wrong_column", right(*as_lists((*case[:2], j)))) for j in (0, case[2] - 1)]
    candidates += [("rounded", round(right(*as_lists(case)), digits)) for digits in range(1, 6)]
    return [key for key, value in candidates if close(actual, value)]


def with_codes(case):
    """The same case, with 0, 1, 2... for its values and labels."""
    coded = [np.unique(part, return_inverse=True)[1].reshape(part.shape) for part in case[:2]]
    return (*coded, *case[2:])


def result_of(function, case):
    try:
        return as_number(function(*case))
    except (AssertionError, StudentError):
        return np.nan


def diagnose(function, name, case, actual, expected):
    """A mistake is named only if it also explains a second result, so a coincidence misleads nobody."""
    probe = (THREE_CLASSES[1],) if len(case) == 1 else (*THREE_CLASSES, 1)
    second = result_of(function, probe)
    confirmed = set(mistakes_giving(second, name, probe))
    if close(second, CRITERIA[name][0](*as_lists(probe))):  # Rounding to many digits fits a right result too.
        confirmed.discard("rounded")
    coded = with_codes(case)
    if not all(map(np.array_equal, coded, case)) and close(result_of(function, coded), expected):
        otherwise = "right_only_for_codes"
    else:
        otherwise = "slightly_off" if close(actual, expected, 1e-3) else "wrong_value"
    function(*case)  # Feedback shows the last call.
    return next((key for key in mistakes_giving(actual, name, case) if key in confirmed), otherwise)


def expect_values(student, name, cases, slips_count=False):
    """A slip of precision, unit or sign costs the level's first hidden check, and no other."""
    function, right = getattr(student, name), CRITERIA[name][0]
    first = (TWO_CLASSES[1],) if name == "entropy" else (*TWO_CLASSES, 1)
    for case in cases:
        actual, expected = as_number(function(*case)), right(*as_lists(case))
        if not close(actual, expected):
            is_charged = not slips_count and not close(result_of(function, first), right(*as_lists(first)))
            key = diagnose(function, name, case, actual, expected)
            expect(is_charged and key in SLIPS, key, expected=expected + 0, actual=actual)


def expect_any_types(student, name, cases):
    """A formula that is wrong for plain labels too has cost its points there. It need only ignore types."""
    function = getattr(student, name)
    try:
        expect_values(student, name, cases)
    except AssertionError:
        plain = (THREE_CLASSES[1],) if name == "entropy" else (*THREE_CLASSES, 1)
        if close(result_of(function, plain), CRITERIA[name][0](*as_lists(plain))):
            raise
        results = [result_of(function, case) for case in cases]
        if not (
            np.ptp(results) > 0
            and close(np.array(results), [result_of(function, with_codes(c)) for c in cases])
        ):
            raise


def two_class_cases(rng):
    X, y = random_table(rng, 90, [2, 3, 5], 2)
    return [(*TWO_CLASSES, 1), (*TWO_CLASSES, 0), (X, y, 0), (X, y, 1), (X, y, 2)]


def many_class_cases(rng):
    X, y = random_table(rng, 120, [4, 2, 14], 12)
    X[:, 2] += 10  # Values of equal length: joining them to the labels as text has a check of its own.
    return [(*THREE_CLASSES, 1), (X, y, 0), (X, y, 2), (*random_table(rng, 220, [3], 110), 0)]


def any_type_cases(rng):
    small, labels = THREE_CLASSES
    X, y = random_table(rng, 70, [3, 8], 6)
    return [
        (WORDS[small], WORDS[labels], 1),
        (INTEGERS[small], INTEGERS[labels], 1),
        (ONES[small], ONES[labels], 1),
        (LOOKALIKES[small], LOOKALIKES[labels], 1),
        (NEIGHBOURS[small], NEIGHBOURS[labels], 1),
        (INTEGERS[X], WORDS[y], 1),
        (WORDS[X], FRACTIONS[y], 1),
        (FRACTIONS[X], y > 3, 1),
    ]


def extreme_cases(rng):
    """A constant column, one row, one class, a new value in every row, and an almost constant column.

    Then a long table whose rare values and labels come last, and a column of 110 values.
    """
    y = uneven(rng, 60, 3)
    X = np.column_stack([rng.permutation(60), np.arange(60) == rng.integers(60), np.full(60, 4)])
    return [
        (*CONSTANT_COLUMN, 1),
        (*from_digits("31"), 0),
        (*from_digits("01 11 21"), 0),
        *[(X, y, j) for j in range(3)],
        (np.r_[uneven(rng, 1090, 2), [2] * 9, 3][:, None], np.r_[np.zeros(1094, int), [1] * 5, 2], 0),
        (np.arange(220)[:, None] // 2, np.r_[uneven(rng, 216, 2), 0, 1, 0, 1], 0),
    ]


@level("entropy", points=2)
def test_entropy_of_two_classes(student, rng):
    """The entropy of two classes is right, in bits."""
    expect_values(
        student,
        "entropy",
        [(TWO_CLASSES[1],), (uneven(rng, 90, 2),), (uneven(rng, 301, 2),)],
        slips_count=True,
    )


@level("entropy", points=2)
def test_entropy_of_any_number_of_classes(student, rng):
    """The entropy is right for any number of classes, or just one."""
    labels = [
        THREE_CLASSES[1],
        np.array([1, 1, 1]),
        np.array([0]),
        np.array([0, 2, 2, 5]),
        uneven(rng, 200, 30),
        uneven(rng, 600, 270),
        np.r_[np.zeros(5200, int), 1],
    ]
    expect_values(student, "entropy", [(y,) for y in labels])


@level("entropy", points=2)
def test_entropy_of_any_labels(student, rng):
    """Labels may be strings, negative numbers, floats or booleans."""
    expect_any_types(student, "entropy", [(y,) for _, y, _ in any_type_cases(rng)])


@level("entropy", points=1)
def test_entropy_leaves_labels_alone(student, rng):
    """The array y is left as it was."""
    y = uneven(rng, 60, 4)
    [after] = arguments_after(student.entropy, y)
    expect(np.array_equal(as_array(after, (None,), "y"), y), "input_changed")
    if as_number(student.entropy(y)) == result_of(student.entropy, (np.zeros(60, int),)):
        expect_values(student, "entropy", [(y,)])  # Code that does nothing changes nothing either.


@level("information_gain", points=2)
def test_gain_of_each_column(student, rng):
    """The gain of each column is right, however many values it has."""
    expect_values(student, "information_gain", two_class_cases(rng), slips_count=True)


@level("information_gain", points=3)
def test_gain_with_many_classes(student, rng):
    """The gain is right for more than two classes."""
    expect_values(student, "information_gain", many_class_cases(rng))


@level("information_gain", points=2)
def test_gain_with_any_types(student, rng):
    """Values and labels may be of any type."""
    expect_any_types(student, "information_gain", any_type_cases(rng))


@level("information_gain", points=2)
def test_gain_at_the_extremes(student, rng):
    """The gain is right at the extremes: constant columns, all different values and long tables."""
    expect_values(student, "information_gain", extreme_cases(rng))


@level("gain_ratio", points=2)
def test_ratio_of_each_column(student, rng):
    """The gain is divided by the column's intrinsic value."""
    expect_values(student, "gain_ratio", two_class_cases(rng), slips_count=True)


@level("gain_ratio", points=3)
def test_ratio_with_any_labels(student, rng):
    """The ratio is right for values and labels of any type and number."""
    expect_values(student, "gain_ratio", many_class_cases(rng) + any_type_cases(rng))


@level("gain_ratio", points=2)
def test_ratio_of_a_constant_column(student, rng):
    """The ratio is right at the extremes: 0 for a constant column, and the formula for all others."""
    try:
        actual = student.gain_ratio(*CONSTANT_COLUMN, 1)
    except StudentError as error:
        expect(error.kind != "ZeroDivisionError", "constant_column", expected=0)
        raise
    expect(
        not isinstance(actual, float | int) or abs(actual) <= 1e-6,
        "constant_column",
        expected=0,
        actual=actual,
    )
    one_in_24 = np.eye(24, 1, dtype=int), np.eye(24, 1, dtype=int)[:, 0], 0
    one_in_300 = np.eye(300, 1, dtype=int), np.arange(300) % 2, 0
    expect_values(student, "gain_ratio", [one_in_24, *extreme_cases(rng), one_in_300])
    # Gain and intrinsic value are both 0.0008, so a harmless epsilon shows. Only a ratio of 0 is held wrong.
    X = np.eye(20_000, 1, dtype=int)
    actual = as_number(student.gain_ratio(X, X[:, 0], 0))
    expect(not close(actual, 0), "almost_constant", expected=1.0, actual=actual)


@level("gini_index", points=2)
def test_gini_of_each_column(student, rng):
    """The impurity is weighted over all values of the column."""
    expect_values(student, "gini_index", two_class_cases(rng), slips_count=True)


@level("gini_index", points=3)
def test_gini_with_any_labels(student, rng):
    """The index is right for values and labels of any type and number."""
    expect_values(student, "gini_index", many_class_cases(rng) + any_type_cases(rng))


@level("gini_index", points=2)
def test_gini_at_the_extremes(student, rng):
    """The index is right at the extremes: constant columns, pure groups and long tables."""
    expect_values(student, "gini_index", extreme_cases(rng))
