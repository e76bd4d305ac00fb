# %% wrong everyone_votes check=test_only_unseen_trees_vote says=trained_trees_vote
def oob_score(predictions, samples, y):
    return np.mean([majority_label(votes) for votes in predictions.T] == y)


# %% wrong trees_scored_singly check=test_only_unseen_trees_vote says=mean_of_trees
def oob_score(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    return np.mean([(labels == y)[rows].mean() for labels, rows in zip(predictions, unseen, strict=True)])


# %% wrong error_rate check=test_only_unseen_trees_vote says=error_not_accuracy
right_score = oob_score


def oob_score(predictions, samples, y):
    return 1 - right_score(predictions, samples, y)


# %% wrong divided_by_all_rows check=test_rows_without_voters says=unvoted_rows_counted
def oob_score(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    votes = [predictions[unseen[:, i], i] for i in range(len(y))]
    return sum(majority_label(v) == y[i] for i, v in enumerate(votes) if len(v)) / len(y)


# %% wrong unvoted_rows_get_zero check=test_rows_without_voters says=unvoted_rows_counted
def oob_score(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    votes = [predictions[unseen[:, i], i] for i in range(len(y))]
    return np.mean([np.bincount(v, minlength=2).argmax() for v in votes] == y)


# %% wrong needs_over_half check=test_oob_any_labels says=vote_is_not_a_count
def oob_score(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    votes = [predictions[unseen[:, i], i] for i in range(len(y))]
    return np.mean([np.mean(v == y[i]) > 0.5 for i, v in enumerate(votes) if len(v)])


# %% wrong ties_skipped check=test_oob_any_labels says=tied_rows_dropped
def oob_score(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    votes = [predictions[unseen[:, i], i] for i in range(len(y))]
    tops = [[*Counter(v).most_common(2), (None, 0)] for v in votes]
    return np.mean([top[0][0] == y[i] for i, top in enumerate(tops) if top[0][1] > top[1][1]])


# %% wrong rounded_score check=test_rows_without_voters says=rounded
right_score = oob_score


def oob_score(predictions, samples, y):
    return round(right_score(predictions, samples, y), 3)


# %% wrong votes_for_zero_are_none check=test_rows_without_voters says=zero_votes_dropped loses=4
def oob_score(predictions, samples, y):
    votes = [predictions[(samples != row).all(axis=1), row] for row in range(len(y))]
    return np.mean([majority_label(own) == y[row] for row, own in enumerate(votes) if any(own)] or [0])


# %% wrong hundred_voters check=test_only_unseen_trees_vote says=wrong_oob
right_score = oob_score


def oob_score(predictions, samples, y):
    return right_score(predictions[:100], samples[:100], y)
