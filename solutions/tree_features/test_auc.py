"""Hidden checks of `roc_auc`. Each starts with a case small enough for the feedback to show."""

import numpy as np

from checkkit import arguments_after, as_number, as_numbers, close, expect, fail, level
from public_checks import is_rounded

PLAIN = np.array([0, 1, 0, 0, 1, 0, 0]), np.array([0.3, 0.8, 0.1, 0.6, 0.45, 0.2, 0.7])


def by_pairs(y, scores, tie=0.5):
    gaps = scores[y == 1, None] - scores[y == 0]
    return (gaps > 0).mean() + tie * (gaps == 0).mean()


def mistaken_aucs(y, scores):
    right, n, positives = by_pairs(y, scores), len(y), y.sum()
    pairs = positives * (n - positives)
    yield "auc_flipped" if right < 0.5 else "auc_reversed", 1 - right
    yield "ties_count_nothing", by_pairs(y, scores, tie=0)
    yield "ties_count_fully", by_pairs(y, scores, tie=1)
    yield "auc_of_labels", by_pairs(y, (scores > 0.5) * 1)
    yield "auc_of_labels", by_pairs(y, (scores >= 0.5) * 1)
    for decimals in range(2, 6):
        yield "auc_rounded", round(right, decimals)
    for wrong_pairs in (n * n, n * (n - 1) / 2, n * n / 4, positives**2):
        yield "auc_denominator", right * pairs / wrong_pairs
    yield "ranks_off_by_one", right - positives / pairs
    yield "ranks_off_by_one", right + positives / pairs


def auc_of(student, y, scores):
    return as_number(student.roc_auc(y, scores))


def mistakes_made(student, y, scores):
    auc = auc_of(student, y, scores)
    return [key for key, value in mistaken_aucs(y, scores) if close(auc, value)]


def agrees(student, auc, right):
    """Rounding that shows in the worked example has cost its points there."""
    if close(auc, right):
        return True
    example = np.array([1, 0, 1, 0, 0]), np.array([0.9, 0.7, 0.6, 0.3, 0.2])
    return is_rounded(auc, right) and not close(auc_of(student, *example), 5 / 6)


def expect_auc(student, y, scores, otherwise="wrong_auc"):
    y, scores = np.array(y), np.array(scores)
    auc, right = auc_of(student, y, scores), by_pairs(y, scores)
    if not agrees(student, auc, right):
        # Few pairs fit many mistakes by chance, so a mistake must also explain the result for many.
        many, their_scores = scored_rows(np.random.default_rng(0), 37, 61)
        their_scores = their_scores.round(1) if len(set(scores)) < len(y) else their_scores
        confirmed = mistakes_made(student, many, their_scores if right >= 0.5 else 1 - their_scores)
        keys = [key for key in mistakes_made(student, y, scores) if key in confirmed]
        fail([*keys, otherwise][0], expected=right, actual=auc)


def is_charged(student):
    """The formula is wrong for plain scores, so other checks compare the answer only with itself."""
    y, scores = PLAIN
    auc = auc_of(student, y, scores)
    return not agrees(student, auc, by_pairs(y, scores)) and auc != auc_of(student, y, 1 - scores)


def scored_rows(rng, positives=50, negatives=90):
    """Labels in random order, and distinct scores between 0 and 1 that are higher for the positives."""
    y = rng.permutation(np.repeat([1, 0], [positives, negatives]))
    ranks = (2 * y + rng.normal(size=len(y)) * 1.5).argsort().argsort()
    return y, pointing_up(y, (ranks + 1) / (len(y) + 1))


def one_large_class(rng, label):
    """The last rows of the large class differ from all the others, so no part of it has the whole's AUC.

    With few pairs and few distinct scores, plain loops stay quick. No pair is tied. No random sample of
    2,000 rows has that AUC either: it would be a multiple of 1/6000, and the whole's is not.
    """
    large = np.repeat([0.9, 0.7, 0.1], [1900, 690, rng.integers(11, 20)])
    y, scores = np.repeat([0, 1], [3, len(large)]), np.r_[0.2, 0.8, 0.3, large]
    return (y, scores) if label else (1 - y, 1 - scores)


def pointing_up(y, scores):
    """An AUC below 0.5 has its own check."""
    return scores if by_pairs(y, scores) >= 0.5 else 1 - scores


@level("auc", points=4)
def test_auc_without_ties(student, rng):
    """The AUC is the share of (positive, negative) pairs in the right order."""
    expect_auc(student, *PLAIN)
    for positives, negatives in [
        (50, 90),
        (80, 3),
        (1, 70),
        (70, 1),
        (1, 1),
        (4, 1200),
        (1200, 4),
        (260, 260),
    ]:
        y, scores = scored_rows(rng, positives, negatives)
        expect_auc(student, y, scores)
    for label in (1, 0):
        expect_auc(student, *one_large_class(rng, label))


@level("auc", points=5)
def test_ties_count_half(student, rng):
    """The AUC is right with ties: a tied pair counts half, in whatever order the rows come."""
    small = np.array([[0, 1, 0, 1, 0, 1, 0, 0, 1], [1, 4, 4, 4, 4, 8, 4, 2, 1]])
    y, scores = scored_rows(rng)
    cases = [(small[0], small[1] / 10), (y, scores.round(1)), (y, np.full(len(y), 0.3))]
    for y, scores in cases:
        by_label = np.argsort(y)
        ordered = [as_number(student.roc_auc(y[rows], scores[rows])) for rows in (by_label, by_label[::-1])]
        expect(close(*ordered), "ties_by_position", expected=by_pairs(y, scores), actual=ordered[1])
        expect_auc(student, y, scores, "wrong_ties")
    for positives, negatives in rng.integers(1, 25, size=(8, 2)):
        y, scores = scored_rows(rng, positives, negatives)
        expect_auc(student, y, pointing_up(y, (4 * scores).round()))


@level("auc", points=3)
def test_only_the_order_matters(student, rng):
    """Scores may be any real numbers, however large or close together."""
    for y, scores in (PLAIN, scored_rows(rng)):
        if not is_charged(student):
            expect_auc(student, y, scores)
        expect_same_for_same_order(student, y, scores)


def expect_same_for_same_order(student, y, scores):
    own, ranks = auc_of(student, y, scores), scores.argsort().argsort()
    tiny = np.where(ranks == 0, -1000, ranks * 1e-20)  # Shifting or rounding these makes them equal.
    centred = ranks - len(y) // 2
    for stretched in (centred, ranks * 1000.0, -1.5 - ranks.max() + ranks, 0.4 + ranks * 1e-10, tiny):
        auc = auc_of(student, y, stretched)
        expect(close(auc, own, 2e-6), "order_lost", expected=by_pairs(y, scores), actual=auc)


def falls_below_half(student, y, scores):
    return auc_of(student, y, 1 - scores) < min(0.5, auc_of(student, y, scores))


@level("auc", points=1)
def test_auc_below_half(student, rng):
    """Scores that point the wrong way give an AUC below 0.5."""
    if (
        is_charged(student)
        and falls_below_half(student, *PLAIN)
        and falls_below_half(student, *scored_rows(rng))
    ):
        return
    expect_auc(student, [1, 0, 1, 0, 0], [0.1, 0.2, 0.3, 0.8, 0.9])
    y, scores = scored_rows(rng)
    expect_auc(student, y, 1 - scores)


@level("auc", points=1)
def test_auc_keeps_input(student, rng):
    """y_true and scores are left as they were."""
    y, scores = scored_rows(rng)
    for before, after in zip((y, scores), arguments_after(student.roc_auc, y, scores), strict=True):
        expect(close(as_numbers(after, y.shape, "y_true, scores"), before), "input_changed")
    if not is_charged(student):  # Code that does nothing changes nothing either.
        expect_auc(student, y, scores)
