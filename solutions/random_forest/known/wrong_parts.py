"""Wrong answers to the first three levels."""


# %% wrong no_replacement check=test_draws_with_replacement says=no_duplicates loses=10
def bootstrap_sample(X, y):
    rows = np.random.permutation(len(X))
    return X[rows], y[rows]


# %% wrong input_returned check=test_small_bootstrap says=no_duplicates
def bootstrap_sample(X, y):
    return X, y


# %% wrong labels_drawn_apart check=test_rows_keep_their_labels says=drawn_apart
def bootstrap_sample(X, y):
    n = len(X)
    return X[np.random.choice(n, n)], y[np.random.choice(n, n)]


# %% wrong duplicates_removed check=test_draws_with_replacement says=duplicates_removed
def bootstrap_sample(X, y):
    rows = np.unique(np.random.choice(len(X), len(X)))
    return X[rows], y[rows]


# %% wrong half_size check=test_rows_keep_their_labels says=sample_size
def bootstrap_sample(X, y):
    rows = np.random.choice(len(X), len(X) // 2)
    return X[rows], y[rows]


# %% wrong last_row_never_drawn check=test_rows_are_equally_likely says=row_never_drawn
def bootstrap_sample(X, y):
    rows = np.random.randint(0, max(1, len(X) - 1), len(X))
    return X[rows], y[rows]


# %% wrong rounding_slights_the_ends check=test_rows_are_equally_likely says=rows_not_uniform
def bootstrap_sample(X, y):
    rows = np.round(np.random.rand(len(X)) * (len(X) - 1)).astype(int)
    return X[rows], y[rows]


# %% wrong reseeded_bootstrap check=test_small_bootstrap says=same_sample loses=8
def bootstrap_sample(X, y):
    np.random.seed(42)
    rows = np.random.choice(len(X), len(X))
    return X[rows], y[rows]


# %% wrong half_drawn_twice check=test_draws_with_replacement says=distinct_share
def bootstrap_sample(X, y):
    rows = np.repeat(np.random.permutation(len(X)), 2)[: len(X)]
    return X[rows], y[rows]


# %% wrong sampled_in_place check=test_data_stays_as_given says=input_changed loses=1
def bootstrap_sample(X, y):
    rows = np.random.choice(len(X), len(X))
    X[:], y[:] = X[rows], y[rows]
    return X, y


# %% wrong values_truncated check=test_small_bootstrap says=rows_changed
def bootstrap_sample(X, y):
    table = np.column_stack([X, y]).astype(int)[np.random.choice(len(X), len(X))]
    return table[:, :-1], table[:, -1]


# %% wrong cells_drawn_apart check=test_rows_keep_their_labels says=rows_changed
def bootstrap_sample(X, y):
    rows = np.random.randint(len(X), size=X.shape)
    return np.take_along_axis(X, rows, axis=0), y[rows[:, 0]]


# %% wrong columns_with_replacement check=test_subset_examples says=repeated_column loses=8
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, size)


# %% wrong repeats_dropped check=test_subset_size says=size_varies
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return np.unique(np.random.choice(n_features, size))


# %% wrong natural_log check=test_subset_size says=natural_log
def feature_subset(n_features):
    return np.random.permutation(n_features)[: max(1, int(np.log(n_features)))]


# %% wrong square_root check=test_subset_size says=square_root
def feature_subset(n_features):
    return np.random.permutation(n_features)[: int(np.sqrt(n_features))]


# %% wrong ceiling check=test_subset_size says=rounded_up
def feature_subset(n_features):
    return np.random.permutation(n_features)[: max(1, int(np.ceil(np.log2(n_features))))]


# %% wrong always_four check=test_subset_size says=fixed_size
def feature_subset(n_features):
    return np.random.permutation(n_features)[:4]


# %% wrong at_least_two check=test_subset_size says=subset_size
def feature_subset(n_features):
    return np.random.permutation(n_features)[: max(2, int(np.log2(n_features)))]


# %% wrong no_lower_limit check=test_subset_examples says=no_columns
def feature_subset(n_features):
    return np.random.permutation(n_features)[: int(np.log2(n_features))]


# %% wrong first_columns check=test_subsets_are_equally_likely says=subset_never_changes
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return np.random.permutation(size)


# %% wrong last_column_never_drawn check=test_columns_are_distinct says=column_never_drawn
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return np.random.permutation(max(1, n_features - 1))[:size]


# %% wrong neighbouring_columns check=test_subsets_are_equally_likely says=subsets_missing
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return (np.random.randint(n_features) + np.arange(size)) % n_features


# %% wrong counted_from_one check=test_subset_examples says=not_indices
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    return np.random.permutation(n_features)[:size] + 1


# %% wrong wrong_axis check=test_most_frequent_label_wins says=wrong_axis
def majority_vote(predictions):
    return [max(row, key=row.count) for row in predictions.tolist()]


# %% wrong rounded_mean check=test_most_frequent_label_wins says=averaged
def majority_vote(predictions):
    return np.round(predictions.mean(axis=0)).astype(int)


# %% wrong median check=test_most_frequent_label_wins says=averaged
def majority_vote(predictions):
    return np.median(predictions, axis=0)


# %% wrong two_classes_only check=test_most_frequent_label_wins says=hard_coded_classes
def majority_vote(predictions):
    return np.argmax([np.sum(predictions == label, axis=0) for label in (0, 1)], axis=0)


# %% wrong first_tree_decides check=test_most_frequent_label_wins says=one_tree_decides
def majority_vote(predictions):
    return predictions[0]


# %% wrong position_for_label check=test_labels_of_any_kind says=not_a_label
def majority_vote(predictions):
    return np.argmax([np.sum(predictions == label, axis=0) for label in np.unique(predictions)], axis=0)


# %% wrong bincount check=test_labels_of_any_kind says=counting_numbers_only
def majority_vote(predictions):
    return [np.bincount(votes).argmax() for votes in predictions.T]


# %% wrong strings_cut_short check=test_labels_of_any_kind says=not_a_label
def majority_vote(predictions):
    winners = [max(votes, key=votes.count) for votes in predictions.T.tolist()]
    return np.array(winners, dtype="U1" if predictions.dtype.kind == "U" else int)


# %% wrong tie_goes_to_first_tree check=test_ties_go_to_a_leader says=outvoted
def majority_vote(predictions):
    winners = []
    for votes in predictions.T:
        labels, counts = np.unique(votes, return_counts=True)
        winners.append(labels[counts.argmax()] if np.sum(counts == counts.max()) == 1 else votes[0])
    return winners


# %% wrong examples_memorised check=test_ties_go_to_a_leader says=wrong_shape
def majority_vote(predictions):
    return ["ash", "cedar", "birch", "cedar"] if predictions.dtype.kind == "U" else [0, 2, 1, 2]


# %% wrong share_as_a_quota check=test_rows_are_equally_likely says=share_is_fixed
def bootstrap_sample(X, y):
    kept = np.random.permutation(len(X))[: round(0.632 * len(X))]
    rows = np.concatenate([kept, np.random.choice(kept, len(X) - len(kept))])
    return X[rows], y[rows]


# %% wrong thousand_rows_at_most check=test_draws_with_replacement says=sample_size
def bootstrap_sample(X, y):
    rows = np.random.choice(len(X), min(len(X), 1000))
    return X[rows], y[rows]


# %% wrong first_label_sets_the_length check=test_vote_examples says=labels_converted
def majority_vote(predictions):
    return np.apply_along_axis(lambda votes: max(votes.tolist(), key=votes.tolist().count), 0, predictions)


# %% wrong counts_overflow check=test_most_frequent_label_wins
def majority_vote(predictions):
    labels = np.unique(predictions)
    return labels[np.sum(predictions[..., None] == labels, axis=0, dtype=np.int8).argmax(axis=1)]


# %% wrong drawn_class_by_class check=test_rows_are_equally_likely says=stratified
def bootstrap_sample(X, y):
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    rows = np.concatenate([np.random.choice(members, len(members)) for members in classes])
    return X[rows], y[rows]


# %% wrong rare_class_favoured check=test_rows_are_equally_likely says=rows_not_uniform
def bootstrap_sample(X, y):
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    weights = counts[codes] ** -0.25
    rows = np.random.choice(len(X), len(X), p=weights / weights.sum())
    return X[rows], y[rows]


# %% wrong labels_in_one_table check=test_data_stays_as_given says=labels_became_floats loses=1
def bootstrap_sample(X, y):
    table = np.c_[X, y][np.random.choice(len(X), len(X))]
    return table[:, :-1], table[:, -1]


# %% wrong first_columns_of_many check=test_columns_are_distinct says=columns_from_a_part
def feature_subset(n_features):
    return np.random.permutation(min(n_features, 256))[: max(1, int(np.log2(n_features)))]


# %% wrong first_column_favoured check=test_subsets_are_equally_likely says=subsets_not_uniform
def feature_subset(n_features):
    size = max(1, int(np.log2(n_features)))
    subsets = [np.random.permutation(n_features)[:size] for _ in range(3)]
    return max(subsets, key=lambda columns: 0 in columns)


# %% wrong ties_make_floats check=test_labels_of_any_kind says=labels_became_floats loses=4
import pandas as pd


def majority_vote(predictions):
    return pd.DataFrame(predictions).mode().values[0]


# %% wrong hundred_voters check=test_most_frequent_label_wins says=outvoted
def majority_vote(predictions):
    return [max(votes, key=votes.count) for votes in predictions[:100].T.tolist()]


# %% wrong hundred_classes check=test_most_frequent_label_wins
def majority_vote(predictions):
    labels = np.unique(predictions)[:100]
    return labels[np.sum(predictions[..., None] == labels, axis=0).argmax(axis=1)]


# %% wrong drawn_until_labels_vary check=test_rows_are_equally_likely says=samples_rejected loses=2
def bootstrap_sample(X, y):
    while True:
        rows = np.random.choice(len(y), len(y))
        if (y[rows] != y[rows[0]]).any() or (y == y[0]).all():
            return X[rows], y[rows]


# %% wrong one_repeat_forced check=test_rows_are_equally_likely says=samples_rejected
def bootstrap_sample(X, y):
    rows = np.resize(np.random.choice(len(y), max(1, len(y) - 1)), len(y))
    return X[rows], y[rows]


# %% wrong single_precision check=test_data_stays_as_given says=values_changed loses=1
def bootstrap_sample(X, y):
    rows = np.random.choice(len(y), len(y))
    return np.float32(X)[rows], y[rows]


# %% wrong labels_as_a_column check=test_data_stays_as_given says=wrong_shape loses=1
def bootstrap_sample(X, y):
    rows = np.random.choice(len(y), len(y))
    return X[rows], y[rows, None]


# %% wrong number_of_bits check=test_subset_size says=one_too_many
def feature_subset(n_features):
    return np.random.permutation(n_features)[: n_features.bit_length()]


# %% wrong counts_carried_over check=test_vote_examples says=not_most_frequent
from statistics import mode


def majority_vote(predictions):
    return [mode(predictions[:, : sample + 1].ravel()) for sample in range(predictions.shape[1])]


# %% wrong next_free_column check=test_subsets_are_equally_likely says=subsets_not_uniform loses=3
def feature_subset(n_features):
    chosen = []
    for start in np.random.choice(n_features, max(1, n_features.bit_length() - 1)):
        onwards = (column % n_features for column in range(start, start + n_features))
        chosen.append(next(column for column in onwards if column not in chosen))
    return chosen


# %% wrong swapped_with_any_column check=test_subsets_are_equally_likely says=subsets_not_uniform loses=3
def feature_subset(n_features):
    columns, size = np.arange(n_features), max(1, n_features.bit_length() - 1)
    for place, other in enumerate(np.random.choice(n_features, size)):
        columns[[place, other]] = columns[[other, place]]
    return columns[:size]


# %% wrong majority_or_first_tree check=test_most_frequent_label_wins says=outvoted loses=7
def majority_vote(predictions):
    winners = []
    for votes in predictions.T:
        labels, counts = np.unique(votes, return_counts=True)
        winners.append(labels[counts.argmax()] if counts.max() > len(votes) / 2 else votes[0])
    return np.array(winners)


# %% wrong width_of_the_first_tree check=test_labels_of_any_kind says=not_a_label loses=4
def majority_vote(predictions):
    winners = np.array(list(predictions[0]))
    for sample, votes in enumerate(predictions.T.tolist()):
        winners[sample] = max(votes, key=votes.count)
    return winners


# %% wrong every_column_shuffled check=test_columns_are_distinct says=subset_size
def feature_subset(n_features):
    return np.random.permutation(n_features)
