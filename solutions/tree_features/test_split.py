"""Hidden checks of `three_way_split`. Labels are binary, so that a stratified split passes too."""

import numpy as np

from checkkit import arguments_after, as_list, as_numbers, close, expect, level
from public_checks import (
    PARTS,
    expect_each_row_once,
    expect_own_labels,
    expect_shuffled,
    expect_sizes,
    numbered_rows,
    split_rows,
)


def sorted_labels(rng, spare=0):
    """One class fills whole quarters, so rounding class by class is the same as rounding once."""
    return np.repeat([0, 1], [4 * rng.integers(50, 60), 4 * rng.integers(50, 60) + spare])


@level("split", points=1)
def test_part_sizes(student, rng):
    """The parts hold a quarter, a quarter and a half of the rows, for any number of rows."""
    for spare in range(4):
        y = sorted_labels(rng, spare)
        expect_sizes(split_rows(student, y, spare)[0], len(y))
    y = np.repeat([0, 1], [12_000, 8])
    expect_sizes(split_rows(student, y, 0)[0], len(y))


@level("split", points=1)
def test_no_leakage(student, rng):
    """Every row is in exactly one part."""
    for spare in range(4):
        y = sorted_labels(rng, spare)
        expect_each_row_once(split_rows(student, y, spare)[0], len(y))
    X = numbered_rows(y) % 50
    parts = as_list(student.three_way_split(X, y, 4), 3)
    kept = sum(len(as_list(as_list(part, 2)[0])) for part in parts)
    expect(kept == len(y), "equal_rows", n=len(y), kept=kept)


@level("split", points=1)
def test_labels_stay(student, rng):
    """Labels stay with their rows."""
    y = rng.permutation(sorted_labels(rng))
    expect_own_labels(*split_rows(student, y, 5), y)


@level("split", points=1)
def test_rows_are_shuffled(student, rng):
    """Each part draws on the whole table, and where a row goes says nothing about its neighbour."""
    for y in (sorted_labels(rng), np.repeat([0, 1], [4800, 400])):
        for seed in (0, int(rng.integers(1, 10_000))):
            rows = split_rows(student, y, seed)[0]
            expect_shuffled(rows, len(y))
            # Neighbours share a right part 3 times in 8; wrong sizes have a check of their own.
            # The standard deviation is 0.51 / sqrt(n): 7 are 3e-12.
            by_chance = sum((len(set(part.tolist())) / len(y)) ** 2 for part in rows)
            together = sum(np.sum(np.diff(np.unique(part)) == 1) for part in rows) / len(y)
            expect(abs(together - by_chance) < 3.6 / len(y) ** 0.5, "neighbours_tied")


@level("split", points=2)
def test_seed_decides(student, rng):
    """One seed always gives the same parts, and different seeds give different parts."""
    y = sorted_labels(rng)
    seeds = [0, 1, 2, 3, 42, 10_001, 65_537, int(rng.integers(100, 10_000))]
    splits = [split_rows(student, y, seed)[0] for seed in seeds]
    for index in (0, -1):
        again = split_rows(student, y, seeds[index])[0]
        expect(all(map(np.array_equal, splits[index], again)), "seed_not_repeatable", seed=seeds[index])
    for part in zip(*splits, strict=True):
        # Two draws of 100 rows from 400 agree with chance below 1e-90.
        expect(len({frozenset(rows.tolist()) for rows in part}) == len(seeds), "seed_ignored")


@level("split", points=1)
def test_split_keeps_input(student, rng):
    """X and y are left as they were, and the parts hold their exact values."""
    y = sorted_labels(rng)
    X = numbered_rows(y) + 0.1  # float32 cannot hold these.
    for name, part in zip(PARTS, as_list(student.three_way_split(X, y, 7), 3), strict=True):
        X_part = as_numbers(as_list(part, 2)[0], (None, 3), f"X_{name}")
        expect(len(X_part), "empty_part", part=name)
        expect(np.isin(X_part, X).all(), "values_changed", part=name)
    X_after, y_after, _ = arguments_after(student.three_way_split, X, y, 7)
    kept = close(as_numbers(X_after, X.shape, "X"), X) and close(as_numbers(y_after, y.shape, "y"), y)
    expect(kept, "input_changed")
