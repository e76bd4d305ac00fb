# %% wrong ties_lose check=test_ties_count_half says=ties_count_nothing
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.mean(gaps > 0)


# %% wrong ties_win check=test_ties_count_half says=ties_count_fully
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.mean(gaps >= 0)


# %% wrong ranks_from_argsort check=test_ties_count_half says=ties_by_position
def roc_auc(y_true, scores):
    ranks, p = scores.argsort(kind="stable").argsort() + 1, y_true.sum()
    return (ranks[y_true == 1].sum() - p * (p + 1) / 2) / p / (len(y_true) - p)


# %% wrong ranks_from_zero check=test_auc_without_ties says=ranks_off_by_one
def roc_auc(y_true, scores):
    ranks, p = scores.argsort().argsort(), y_true.sum()
    return (ranks[y_true == 1].sum() - p * (p + 1) / 2) / p / (len(y_true) - p)


# %% wrong classes_swapped check=test_auc_without_ties says=auc_reversed
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return 1 - np.mean((gaps > 0) + (gaps == 0) / 2)


# %% wrong thresholded check=test_auc_without_ties says=auc_of_labels
def roc_auc(y_true, scores):
    scores = (scores > 0.5) * 1
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.mean((gaps > 0) + (gaps == 0) / 2)


# %% wrong all_pairs_counted check=test_auc_without_ties says=auc_denominator loses=10
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.sum((gaps > 0) + (gaps == 0) / 2) / len(y_true) ** 2


# %% wrong never_below_half check=test_auc_below_half says=auc_flipped
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return 0.5 + abs(np.mean((gaps > 0) + (gaps == 0) / 2) - 0.5)


# %% wrong near_ties_are_ties check=test_only_the_order_matters says=order_lost
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.mean(np.where(np.isclose(gaps, 0), 0.5, gaps > 0))


# %% wrong sorts_in_place check=test_auc_keeps_input says=input_changed
def roc_auc(y_true, scores):
    y_true[:] = y_true[scores.argsort()]
    scores.sort()
    gaps = scores[y_true == 1, None] - scores[y_true == 0]
    return np.mean((gaps > 0) + (gaps == 0) / 2)


# %% wrong borrowed_auc check=test_auc_without_ties says=forbidden
from sklearn.metrics import roc_auc_score


def roc_auc(y_true, scores):
    return roc_auc_score(y_true, scores)


# %% wrong rounded_result check=test_auc_examples says=auc_rounded loses=1
right_auc = roc_auc


def roc_auc(y_true, scores):
    return round(right_auc(y_true, scores), 4)


# %% wrong single_precision check=test_only_the_order_matters says=order_lost
right_auc = roc_auc


def roc_auc(y_true, scores):
    return right_auc(y_true, scores.astype(np.float32))


# %% wrong scores_rescaled check=test_only_the_order_matters says=order_lost
right_auc = roc_auc


def roc_auc(y_true, scores):
    return right_auc(y_true, (scores - scores.min()) / np.ptp(scores))


# %% wrong top_thousand_rows check=test_auc_without_ties
right_auc = roc_auc


def roc_auc(y_true, scores):
    rows = np.argsort(-scores)[:1000]
    return right_auc(y_true[rows], scores[rows])


# %% wrong two_thousand_of_a_class check=test_auc_without_ties says=wrong_auc loses=4
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None][:2000] - scores[y_true == 0][:2000]
    return np.mean((gaps > 0) + (gaps == 0) / 2)


# %% wrong negatives_sampled check=test_auc_without_ties says=wrong_auc loses=4
def roc_auc(y_true, scores):
    gaps = scores[y_true == 1, None] - np.random.permutation(scores[y_true == 0])[:2000]
    return np.mean((gaps > 0) + (gaps == 0) / 2)
