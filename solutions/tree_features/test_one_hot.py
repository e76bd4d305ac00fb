"""Hidden checks of `LeafEncoder`. They look at inner products, which no order of the columns changes."""

from contextlib import suppress

import numpy as np

from checkkit import StudentError, arguments_after, as_numbers, close, expect, fail, level
from public_checks import encode, encode_unseen, fitted_encoder


def shared_leaves(first, second):
    return (first[:, None] == second[None]).sum(axis=2)


def random_leaves(rng, rows=60, trees=4):
    """Each tree has its own number of leaves, with gaps between their numbers. All have one in common."""
    common, *others = rng.permutation(np.arange(2, 30))
    pools = [np.r_[common, rng.choice(others, 2 + tree, replace=False)] for tree in range(trees)]
    return np.transpose([rng.permutation(np.resize(pool, rows)) for pool in pools])


def expect_encoding(encoder, leaves):
    E = encode(encoder, leaves)
    ones, trees = E.sum(axis=1), leaves.shape[1]
    excess = E @ E.T - shared_leaves(leaves, leaves)
    if excess.max() > 0 and ones.max() <= trees:
        first, second = leaves[list(np.unravel_index(excess.argmax(), excess.shape))]
        count = int(np.sum(first == second))
        fail("leaves_merged", first=first, second=second, expected=count, actual=count + int(excess.max()))
    expect((ones == trees).all(), "ones_per_row", trees=trees, ones=int(ones[np.argmax(ones != trees)]))
    expect(not excess.any(), "shared_leaves")
    return E


def encoded_somehow(encoder, leaves):
    """Whether it is right has other checks, but code that does nothing earns nothing."""
    E = encode(encoder, leaves)
    return E if np.ptp(E, axis=0).any() else expect_encoding(encoder, leaves)


class OwnColumns:
    """What each column of an encoder stands for. A few leaves may lack one: other checks charge for that."""

    def __init__(self, encoder, leaves):
        self.encoder, self.E = encoder, encode(encoder, leaves)
        pairs = [(tree, leaf) for tree, column in enumerate(leaves.T) for leaf in set(column.tolist())]
        by_rows = {(leaves[:, tree] == leaf).tobytes(): (tree, leaf) for tree, leaf in pairs}
        used = np.flatnonzero(self.E.any(axis=0))
        self.meanings = {column: by_rows.get((self.E[:, column] == 1).tobytes()) for column in used}
        if None in self.meanings.values() or len(used) < len(pairs) / 2:
            expect_encoding(encoder, leaves)
            fail("shared_leaves")

    def expected(self, leaves):
        encoded = np.zeros((len(leaves), self.E.shape[1]))
        for column, (tree, leaf) in self.meanings.items():
            encoded[:, column] = leaves[:, tree] == leaf
        return encoded

    def expect_fixed(self, *batches):
        for new in batches:
            expect(close(encode(self.encoder, new, self.E.shape[1]), self.expected(new)), "columns_moved")


@level("one_hot", points=4)
def test_counts_shared_leaves(student, rng):
    """E @ E.T counts the trees in which two rows share a leaf."""
    for rows, trees in [(60, 4), (60, 1), (1, 4), (6, 6)]:
        leaves = random_leaves(rng, rows, trees)
        expect_encoding(fitted_encoder(student, leaves), leaves)
    leaves[:, 0] = 0  # A tree that never split: its root is its only leaf.
    expect_encoding(fitted_encoder(student, leaves), leaves)


@level("one_hot", points=2)
def test_trees_are_kept_apart(student, rng):
    """Leaves of different trees never share a column, whatever their numbers."""
    # These collide in keys such as 100 * tree + leaf, largest * tree + leaf and f"{tree}{leaf}".
    numbers = np.array([0, 1, 2, 8, 10, 11, 12, 16, 20, 32, 50, 64, 100, 128, 256, 1000])
    leaves = np.transpose([rng.permutation(np.tile(numbers, 2)) for _ in range(12)])
    expect_encoding(fitted_encoder(student, leaves), leaves)
    many_trees = rng.permuted(np.tile([[1], [2], [2]], 130), axis=0)
    many_leaves = rng.permutation(270)[:, None]
    for leaves in (many_trees, many_leaves):
        expect_encoding(fitted_encoder(student, leaves), leaves)
    leaves = np.r_[1 + np.arange(1100) % 2, 3][:, None]  # Only the last row reaches leaf 3.
    expect_encoding(fitted_encoder(student, leaves), leaves[-3:])


@level("one_hot", points=3)
def test_columns_are_fixed_by_fit(student, rng):
    """transform uses the columns that fit chose, for any rows."""
    leaves = random_leaves(rng)
    recombined = rng.permuted(leaves, axis=0)
    encoder = fitted_encoder(student, leaves)
    E = encoded_somehow(encoder, leaves)
    try:
        columns = OwnColumns(encoder, leaves)
    except AssertionError:  # The wrong columns have cost their points. Fitted rows must keep theirs.
        for rows in ([0], [2, 1], slice(None, None, -1)):
            expect(close(encode(encoder, leaves[rows], E.shape[1]), E[rows]), "columns_moved")
        return
    columns.expect_fixed(leaves.max(axis=0, keepdims=True), recombined[1:3], recombined)


@level("one_hot", points=4)
def test_unseen_leaves(student, rng):
    """An unseen leaf gives zeros for its tree, and the row's other trees are encoded as usual."""
    leaves = random_leaves(rng)
    encoder = fitted_encoder(student, leaves)
    columns = OwnColumns(encoder, leaves)
    # Each tree in turn meets every number: below, between and above its own, and those of the other trees.
    new = leaves[rng.integers(len(leaves), size=4 * 40)]
    for tree in range(4):
        new[40 * tree : 40 * (tree + 1), tree] = np.arange(40)
    encoded, expected = encode_unseen(encoder, new, columns.E.shape[1]), columns.expected(new)
    if not close(encoded, expected):
        columns.expect_fixed(leaves.max(axis=0, keepdims=True))  # If this fails, unseen leaves are not why.
        fail("unseen_not_zero" if (encoded > expected).any() else "seen_leaves_lost")


@level("one_hot", points=2)
def test_encoder_starts_afresh(student, rng):
    """A second fit forgets the first, and two encoders share nothing."""
    first, second = random_leaves(rng) + 30, random_leaves(rng)
    encoder = fitted_encoder(student, first)
    before = encoded_somehow(encoder, first)
    fresh = fitted_encoder(student, second)
    expect(close(encode_unseen(encoder, first, None), before), "encoders_share_state")
    encoder.fit(second)
    E, wanted = encode_unseen(encoder, second, None), encode(fresh, second)
    expect(close(E @ E.T, wanted @ wanted.T), "old_leaves_kept")
    with suppress(StudentError):  # Unseen leaves have their own check.
        expect(encode(encoder, first).sum() == encode(fresh, first).sum(), "old_leaves_kept")


@level("one_hot", points=1)
def test_encoder_keeps_input(student, rng):
    """fit and transform leave their argument as it was."""
    leaves = random_leaves(rng)
    encoder = fitted_encoder(student, leaves)
    encoded_somehow(encoder, leaves)
    for method in (encoder.fit, encoder.transform):
        [after] = arguments_after(method, leaves)
        expect(close(as_numbers(after, leaves.shape, "leaves"), leaves), "input_changed")
