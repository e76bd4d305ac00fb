# %% wrong trees_and_regression_share_rows check=test_no_leakage says=training_leak loses=7
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in (order[: n // 4], order[: n // 4], order[n // 2 :])]


# %% wrong test_overlaps_by_one check=test_no_leakage says=test_leak
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in (order[: n // 4], order[n // 4 : n // 2 + 1], order[n // 2 :])]


# %% wrong parts_drawn_independently check=test_no_leakage says=test_leak
def three_way_split(X, y, seed):
    n, rng = len(y), np.random.default_rng(seed)
    return [(X[rows], y[rows]) for rows in (rng.choice(n, n // k, replace=False) for k in (4, 4, 2))]


# %% wrong remainder_dropped check=test_no_leakage says=rows_lost
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order[: n // 4 * 4], [n // 4, n // 4 * 2])]


# %% wrong thirds check=test_part_sizes says=part_sizes
def three_way_split(X, y, seed):
    order = np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.array_split(order, 3)]


# %% wrong half_for_the_trees check=test_part_sizes says=part_sizes
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 2, 3 * n // 4])]


# %% wrong labels_shuffled_apart check=test_labels_stay says=labels_apart loses=7
def three_way_split(X, y, seed):
    rng, cuts = np.random.default_rng(seed), [len(y) // 4, len(y) // 2]
    return list(zip(np.split(rng.permutation(X), cuts), np.split(rng.permutation(y), cuts), strict=True))


# %% wrong no_shuffle check=test_rows_are_shuffled says=not_shuffled loses=9
def three_way_split(X, y, seed):
    n, order = len(y), np.arange(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong only_training_half_shuffled check=test_rows_are_shuffled says=not_shuffled
def three_way_split(X, y, seed):
    n, order = len(y), np.arange(len(y))
    np.random.default_rng(seed).shuffle(order[: n // 2])
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong fixed_seed check=test_seed_decides says=seed_ignored
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(42).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong seed_zero_means_none check=test_seed_decides says=seed_not_repeatable
def three_way_split(X, y, seed):
    n, order = len(y), np.random.default_rng(seed or None).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong shuffles_in_place check=test_split_keeps_input says=input_changed
def three_way_split(X, y, seed):
    np.random.default_rng(seed).shuffle(X)
    np.random.default_rng(seed).shuffle(y)
    n, order = len(y), np.arange(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong seed_zero_means_42 check=test_seed_decides says=seed_ignored
right_split = three_way_split


def three_way_split(X, y, seed):
    return right_split(X, y, seed or 42)


# %% wrong equal_rows_merged check=test_no_leakage says=equal_rows
right_split = three_way_split


def three_way_split(X, y, seed):
    X, first = np.unique(X, axis=0, return_index=True)
    return right_split(X, y[first], seed)


# %% wrong blocks_shuffled check=test_rows_are_shuffled says=neighbours_tied
def three_way_split(X, y, seed):
    n = len(y)
    order = np.argsort(np.random.default_rng(seed).random(n)[np.arange(n) // 2], kind="stable")
    return [(X[rows], y[rows]) for rows in np.split(order, [n // 4, n // 2])]


# %% wrong two_thousand_training_rows check=test_part_sizes says=part_sizes
def three_way_split(X, y, seed):
    quarter, order = min(len(y) // 4, 2000), np.random.default_rng(seed).permutation(len(y))
    return [(X[rows], y[rows]) for rows in np.split(order, [quarter, min(len(y) // 2, 4000)])]


# %% wrong thousand_seeds check=test_seed_decides says=seed_ignored
right_split = three_way_split


def three_way_split(X, y, seed):
    return right_split(X, y, seed % 1000)


# %% wrong single_precision check=test_split_keeps_input says=values_changed loses=1
right_split = three_way_split


def three_way_split(X, y, seed):
    return right_split(np.float32(X), y, seed)
