from collections import Counter

import numpy as np

from checkkit import as_number, close, fail, level
from public_checks import is_rounded

SLIPS = ("rounded", "percent", "zero_votes_dropped")


def winners(votes):
    counts = Counter(votes.tolist())
    return [label for label, count in counts.items() if count == max(counts.values())]


def score_range(predictions, voters, y):
    """The least and the greatest accuracy over all ways to break ties, on the rows that have voters."""
    rows = [(winners(predictions[voters[:, i], i]), y[i]) for i in np.flatnonzero(voters.any(axis=0))]
    return np.mean([won == [truth] for won, truth in rows]), np.mean([truth in won for won, truth in rows])


def score_of(student, predictions, out_of_bag, y):
    """`out_of_bag` marks, for each tree, the rows that its sample leaves out."""
    rng = np.random.default_rng(len(y))
    bags = [np.flatnonzero(~left_out) for left_out in out_of_bag]
    samples = np.array([rng.permutation(np.append(bag, rng.choice(bag, len(y) - len(bag)))) for bag in bags])
    return as_number(student.oob_score(predictions, samples, y))


def mistakes_giving(found, predictions, out_of_bag, y):
    right, _ = score_range(predictions, out_of_bag, y)
    hits = (predictions == y) & out_of_bag
    has_nonzero_vote = ((predictions.astype(str) != "0") & out_of_bag).any(axis=0)
    others = {
        "zero_votes_dropped": score_range(predictions, out_of_bag & has_nonzero_vote, y)[0],
        "trained_trees_vote": score_range(predictions, np.ones_like(out_of_bag), y)[0],
        "error_not_accuracy": 1 - right,
        "percent": 100 * right,
        "mean_of_trees": np.mean(hits.sum(axis=1) / np.maximum(out_of_bag.sum(axis=1), 1)),
        "mean_of_votes": hits.sum() / out_of_bag.sum(),
    }
    return [key for key, value in others.items() if close(found, value)] + ["rounded"] * is_rounded(
        found, right
    )


def confirmed_mistakes(student):
    """Those that explain the score of 211 rows without ties, where a match by chance is unlikely."""
    rng = np.random.default_rng(0)
    out_of_bag = rng.permuted(np.tile(np.arange(9)[:, None] < 3, 211), axis=0)
    case = (rng.random((9, 211)) < 0.65).astype(int), out_of_bag, np.ones(211, int)
    return mistakes_giving(score_of(student, *case), *case)


def expect_score(student, predictions, out_of_bag, y, otherwise="wrong_oob", forgiven=SLIPS):
    """Slips of form are `forgiven` in all checks but one."""
    case = predictions, out_of_bag, y
    (low, high), found = score_range(*case), score_of(student, *case)
    if not low - 1e-6 <= found <= high + 1e-6:
        confirmed = confirmed_mistakes(student)
        key = next((key for key in mistakes_giving(found, *case) if key in confirmed), otherwise)
        if key not in forgiven:
            fail(key, expected=low, actual=score_of(student, *case))


def ballots(rng, classes, kinds):
    """Rows whose out-of-bag votes are given, as offsets from the true class. The other trees are right."""
    kinds = [kinds[i] for i in rng.permutation(len(kinds))]
    truth = rng.integers(len(classes), size=len(kinds))
    offsets, out_of_bag = np.zeros((12, len(kinds)), int), np.zeros((12, len(kinds)), bool)
    for row, votes in enumerate(kinds):
        trees = (np.arange(len(votes)) * 5 + row) % 12
        offsets[trees, row], out_of_bag[trees, row] = votes, True
    return classes[(truth + offsets) % len(classes)], out_of_bag, classes[truth]


@level("oob", points=5)
def test_only_unseen_trees_vote(student, rng):
    """Each row is decided by the majority of the trees whose sample left it out."""
    for n_right in (rng.integers(6, 9), rng.integers(17, 24)):
        kinds = [(1, 0, 0), (0, 0, 1), (0,)] * n_right + [(0, 1, 1), (1, 1, 1, 1, 0)] * 2
        expect_score(student, *ballots(rng, np.array([0, 1]), kinds))
    # The first 60 of 130 trees are wrong, and on two rows all are. Each tree has seen one row.
    y = rng.integers(2, size=13)
    predictions = np.where((np.arange(130)[:, None] < 60) | (np.arange(13) < 2), 1 - y, y)
    expect_score(student, predictions, np.arange(130)[:, None] % 13 != np.arange(13), y)
    # Only the last 20 of 521 rows are wrong.
    y = rng.integers(2, size=521)
    predictions = np.tile(np.where(np.arange(521) < 501, y, 1 - y), (2, 1))
    expect_score(student, predictions, np.arange(521) % 2 == [[0], [1]], y)


@level("oob", points=3)
def test_rows_without_voters(student, rng):
    """The score is right when some rows have no voters: those, and no others, are left out."""
    out_of_bag = np.array([[True, True, False], [False, False, True]])
    expect_score(student, np.array([[0, 1, 1], [0, 1, 1]]), out_of_bag, np.array([0, 0, 1]), forgiven=())
    kinds = [(0,), (0, 1, 0)] * rng.choice([8, 9, 11, 12, 13]) + [(1,)] * 5
    expect_score(student, *ballots(rng, np.arange(2), kinds), forgiven=())
    # The score is 16/21, 18/23 and so on. No way of counting four more rows as well gives the same.
    expect_score(student, *ballots(rng, np.arange(2), kinds + [()] * 4), "unvoted_rows_counted")


@level("oob", points=2)
def test_oob_any_labels(student, rng):
    """The score is right for any number of integer or string classes: the most frequent label wins."""
    expect_score(student, *ballots(rng, np.arange(2), [(1, 0, 0)] * 11 + [(0, 1, 1)] * 2))
    kinds = [(1, 0, 0, 2), (3, 2, 0, 1, 0)] * rng.integers(8, 14) + [(0, 2, 2, 1)] * 5
    for classes in ([-4, 0, 3, 50], ["ash", "birch", "cypress", "elm"]):
        expect_score(student, *ballots(rng, np.array(classes), kinds), "vote_is_not_a_count")
    # Two tied labels are both wrong, so such a row counts as an error whichever is taken.
    expect_score(student, *ballots(rng, np.arange(4), kinds + [(1, 2)] * 3), "tied_rows_dropped")
