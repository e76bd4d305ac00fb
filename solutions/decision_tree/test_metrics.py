"""Hidden checks of the confusion matrix and the classification report."""

from contextlib import suppress
from itertools import product
from math import sqrt

import numpy as np

from checkkit import StudentError, as_array, as_dict, as_number, as_numbers, close, expect, fail, level
from public_checks import LABELS, OVERALL, PER_LABEL, Y_PRED, Y_TRUE
from solutions.decision_tree.formulas import SCORES, confusion, harmonic, report
from solutions.decision_tree.tables import FRACTIONS, INTEGERS, NEIGHBOURS, ONES, WORDS, random_guesses

# Every score differs from every other here, and none is 0/0.
TRUTH = np.array([0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2])
GUESSES = np.array([0, 0, 0, 1, 1, 2, 2, 1, 1, 1, 2, 2, 1])
PLAIN = (TRUTH, GUESSES, np.arange(3))
PLAIN_REPORT = report(*(part.tolist() for part in PLAIN))
# Label 2 is never predicted, 3 is never true, 4 is never right, and 1 does not occur.
GAPS = (np.array([0, 0, 0, 2, 2, 4, 5, 5]), np.array([0, 0, 4, 0, 3, 5, 5, 5]), np.arange(6))
SLIPS = ("rounded", "slightly_off", "percentages")


def plain_cases(rng):
    return [
        PLAIN,
        (*random_guesses(rng, 60, 2), np.arange(2)),
        (*random_guesses(rng, 150, 4), np.arange(4)),
        (*np.hstack([np.zeros((2, 1100), dtype=int), random_guesses(rng, 40, 12)]), np.arange(12)),
    ]


def relabelled_cases(rng):
    truth, guesses = random_guesses(rng, 100, 8)
    return [
        (TRUTH, GUESSES, np.array([2, 0, 1])),
        *[(names[TRUTH], names[GUESSES], names[:3]) for names in (WORDS, ONES, NEIGHBOURS)],
        (TRUTH > 0, GUESSES > 0, np.array([True, False])),
        *[(names[truth], names[guesses], rng.permutation(names)) for names in (INTEGERS, WORDS, FRACTIONS)],
    ]


def cases_with_gaps(rng):
    truth, guesses = random_guesses(rng, 80, 4)
    one = np.array([0])
    return [
        GAPS,
        (one, one, one),
        (one, one + 1, np.arange(2)),
        (truth, guesses + (guesses > 2), np.arange(7)),
    ]


def expect_matrices(student, cases):
    for case in cases:
        truth, guesses, labels = (part.tolist() for part in case)
        expected = np.array(confusion(truth, guesses, labels))
        actual = as_array(student.confusion_matrix(*case), (None, None))
        shown = {"expected": expected, "actual": actual}
        expect(
            len(actual) not in {len(set(truth)), len({*truth, *guesses})} - {len(labels)},
            "labels_dropped",
            **shown,
        )
        actual = as_numbers(actual, expected.shape)
        if close(actual, expected):
            continue
        expect(not close(actual, expected.T), "transposed", **shown)
        expect(not close(actual, confusion(truth, guesses, sorted(labels))), "labels_sorted", **shown)
        expect(not close(actual, expected > 0), "counted_once", **shown)
        expect(not close(actual % 256, expected % 256), "counts_overflow", **shown)
        expect(close(actual, actual.round()), "shares_for_counts", **shown)
        fail("wrong_counts", **shown)


def own_matrix(student, truth, guesses, labels):
    return as_numbers(student.confusion_matrix(truth, guesses, labels), (len(labels), len(labels)))


def miscounts(student):
    """It counts, but wrongly. That has cost its points, so other checks compare it only with itself."""
    matrix = own_matrix(student, *PLAIN)
    return np.ptp(matrix) > 0 and not close(matrix, confusion(*(part.tolist() for part in PLAIN)))


def mistakes_in(key, truth, guesses, labels):
    """What the report's entry `key` would be after each common mistake."""
    right, swapped = report(truth, guesses, labels), report(guesses, truth, labels)
    pairs = list(zip(right["precision"], right["recall"], strict=True))
    average, _, score = key.partition("_")
    if key in ("precision", "recall"):
        yield "precision_recall_swapped", swapped[key]
    elif key == "support":
        yield "support_of_predictions", swapped[key]
    elif key == "f1":
        yield "f1_not_harmonic", [(p + r) / 2 for p, r in pairs]
        yield "f1_not_harmonic", [sqrt(p * r) for p, r in pairs]
        yield "f1_halved", np.divide(right[key], 2)
    elif key == "accuracy":
        yield "accuracy_per_label", right["macro_recall"]
    else:
        yield "averages_swapped", right[f"{'weighted' if average == 'macro' else 'macro'}_{score}"]
        if score == "f1":
            yield "f1_of_averages", harmonic(right[f"{average}_precision"], right[f"{average}_recall"])
        if average == "weighted":
            yield "weighted_by_predictions", np.average(right[score], weights=swapped["support"])
        else:
            for kept in (np.add(right["support"], swapped["support"]), right["support"], right[score]):
                if np.any(kept):
                    yield "macro_skips_labels", np.average(right[score], weights=np.greater(kept, 0))
        yield "micro_average", right["accuracy"]
    yield "labels_sorted", report(truth, guesses, sorted(labels))[key]
    yield "zero_over_zero", report(truth, guesses, labels, undefined=1.0)[key]
    yield "percentages", np.multiply(right[key], 100)
    yield from (("rounded", np.round(right[key], digits)) for digits in range(2, 6))


def report_of(student, case):
    """The report, with a misnamed entry under its stated key: the names are the worked example's business."""
    found = as_dict(student.classification_report(*case))
    missing = [key for key in [*PER_LABEL, *OVERALL] if key not in found]
    if missing:
        plain = as_dict(student.classification_report(*PLAIN))
        for key, name in product(
            missing, sorted(found.keys() & plain.keys() - {*PER_LABEL, *OVERALL}, key=str)
        ):
            with suppress(AssertionError):
                if close(entry({key: plain[name]}, key, 3), PLAIN_REPORT[key]):
                    found[key] = found[name]
        student.classification_report(*case)  # So that this is the call shown.
    return found


def follows_own_f1(student, found, key, support):
    """Whether an entry is wrong only through a formula for F1 that has cost its points for each label."""
    plain = report_of(student, PLAIN) if key.endswith("f1") else {}
    if "f1" not in plain or "f1" not in found or close(entry(plain, "f1", 3), PLAIN_REPORT["f1"]):
        return False
    own = entry(found, "f1", len(support))
    mean = np.average(own, weights=support if key == "weighted_f1" else None)
    return key == "f1" or close(entry(found, key, len(support)), mean)


def expect_entries(student, cases, keys, slips_count=False):
    for case in cases:
        lists = [part.tolist() for part in case]
        expected = report(*lists)
        try:
            found = as_dict(report_of(student, case), keys)
        except StudentError as error:
            expect(error.kind != "ZeroDivisionError" or case is not GAPS, "zero_over_zero")
            raise
        for key in keys:
            actual = entry(found, key, len(case[2]))
            if not close(actual, expected[key]):
                if not slips_count and follows_own_f1(student, found, key, expected["support"]):
                    continue
                named = (mistake for mistake, value in mistakes_in(key, *lists) if close(actual, value))
                otherwise = "slightly_off" if close(actual, expected[key], 1e-3) else "wrong_entry"
                mistake = next(named, otherwise)
                if mistake not in SLIPS or slips_count or is_exact(student):
                    student.classification_report(*case)  # So that this is the call shown.
                    fail(mistake, entry=key, expected=expected[key], actual=actual)


def entries_not_charged(student):
    """An entry that is wrong for plain labels has cost its points there. Without a right score, all count."""
    found, keys, right = report_of(student, PLAIN), [*PER_LABEL, *OVERALL], []
    for key in keys:
        with suppress(AssertionError):
            if key in found and close(entry(found, key, 3), PLAIN_REPORT[key]):
                right.append(key)
    return right if set(right) & set(SCORES) else keys


def is_exact(student):
    """If not, a slip of precision or of unit has cost its points in the worked example."""
    found = as_dict(student.classification_report(Y_TRUE, Y_PRED, LABELS))
    keys = [other for other in [*SCORES, *OVERALL] if other in found]
    return all(close(entry(found, other, 3), (PER_LABEL | OVERALL)[other]) for other in keys)


def entry(found, key, length):
    what = f'report["{key}"]'
    if key not in PER_LABEL:
        return as_number(found[key], what)
    values = as_array(found[key], (length,), what)
    expect(values.dtype.kind != "f" or not np.isnan(values).any(), "zero_over_zero", actual=values)
    return as_numbers(values, (length,), what)


@level("confusion_matrix", points=3)
def test_rows_are_the_truth(student, rng):
    """Entry [i, j] counts the samples of true label i that were predicted as j."""
    expect_matrices(student, [*plain_cases(rng), (*random_guesses(rng, 100, 33), np.arange(33))])


@level("confusion_matrix", points=2)
def test_matrix_follows_labels(student, rng):
    """Rows and columns are in the order of labels, which may be of any type."""
    if not miscounts(student):
        expect_matrices(student, relabelled_cases(rng))
        return
    for truth, guesses in ((TRUTH, GUESSES), random_guesses(rng, 60, 3)):
        plain = own_matrix(student, truth, guesses, np.arange(3))
        for names, order in product((np.arange(3), WORDS, ONES, NEIGHBOURS), ([0, 1, 2], [2, 0, 1])):
            case = names[truth], names[guesses], names[order]
            if not close(own_matrix(student, *case), plain[np.ix_(order, order)]):
                expect_matrices(student, [case])


@level("confusion_matrix", points=2)
def test_matrix_keeps_absent_labels(student, rng):
    """A label that does not occur still has its row and its column."""
    if not miscounts(student):
        expect_matrices(student, cases_with_gaps(rng))
        return
    for truth, guesses in ((TRUTH, GUESSES), random_guesses(rng, 60, 3)):
        with_gaps = np.kron(own_matrix(student, truth, guesses, np.arange(3)), [[1, 0], [0, 0]])
        case = 2 * truth, 2 * guesses, np.arange(6)
        if not close(as_numbers(student.confusion_matrix(*case), (None, None)), with_gaps):
            expect_matrices(student, [case])


@level("report", points=3)
def test_scores_of_each_label(student, rng):
    """Precision, recall and F1 are right for each label."""
    expect_entries(student, plain_cases(rng), SCORES, slips_count=True)


@level("report", points=2)
def test_support_and_accuracy(student, rng):
    """Support and accuracy are right."""
    expect_entries(student, plain_cases(rng), ["support", "accuracy"])


@level("report", points=2)
def test_macro_averages(student, rng):
    """Each macro average is the plain mean of the labels' right scores."""
    expect_entries(student, plain_cases(rng), [f"macro_{score}" for score in SCORES])


@level("report", points=2)
def test_weighted_averages(student, rng):
    """Each weighted average weights the labels' right scores by their support."""
    expect_entries(student, plain_cases(rng), [f"weighted_{score}" for score in SCORES])


@level("report", points=1)
def test_report_follows_labels(student, rng):
    """The sequences are in the order of labels, which may be of any type."""
    expect_entries(student, relabelled_cases(rng), entries_not_charged(student))


@level("report", points=2)
def test_zero_over_zero(student, rng):
    """0/0 is 0, and such a label still counts in the averages."""
    expect_entries(student, cases_with_gaps(rng), entries_not_charged(student))
