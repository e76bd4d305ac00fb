# %% wrong values_as_thresholds check=test_threshold_example says=value_as_threshold
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in values[:-1]:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong repeats_kept check=test_repeated_values says=value_as_threshold
def best_threshold(x, y):
    values, best = np.sort(x), (None, -1.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong even_grid check=test_highest_gain says=not_a_midpoint
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in np.linspace(values[0], values[-1], 1009)[1:-1] + 1e-5:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong last_midpoint_skipped check=test_threshold_edge_cases says=not_the_best
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in (values[:-2] + values[1:-1]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong search_starts_at_zero check=test_threshold_edge_cases says=no_threshold
def best_threshold(x, y):
    values, best = np.unique(x), (None, 0.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong start_value_returned check=test_constant_column says=constant_column
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong sides_unweighted check=test_highest_gain says=unweighted_sides
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - (entropy(y[left]) + entropy(y[~left])) / 2
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong ratio check=test_highest_gain says=gain_ratio
right_threshold = best_threshold


def best_threshold(x, y):
    threshold, gain = right_threshold(x, y)
    return threshold, gain / entropy(x <= threshold)


# %% wrong nats check=test_threshold_example says=natural_log
right_threshold = best_threshold


def best_threshold(x, y):
    threshold, gain = right_threshold(x, y)
    return threshold, gain * np.log(2)


# %% wrong conditional_entropy check=test_highest_gain says=remaining_entropy
right_threshold = best_threshold


def best_threshold(x, y):
    threshold, gain = right_threshold(x, y)
    return threshold, entropy(y) - gain


# %% wrong gain_first check=test_threshold_example says=swapped_pair
right_threshold = best_threshold


def best_threshold(x, y):
    return right_threshold(x, y)[::-1]


# %% wrong values_sorted_alone check=test_highest_gain says=wrong_gain
right_threshold = best_threshold


def best_threshold(x, y):
    return right_threshold(np.sort(x), np.sort(y))


# %% wrong two_classes check=test_any_labels says=only_two_classes
def entropy(y):
    shares = [np.mean([label == known for label in y.tolist()]) for known in (0, 1)]
    return -sum(share * log2(share) for share in shares if share)


# %% wrong sorted_in_place check=test_threshold_edge_cases says=changed_input
right_threshold = best_threshold


def best_threshold(x, y):
    y[:] = y[np.argsort(x)]
    x.sort()
    return right_threshold(x, y)


# %% wrong gini_impurity check=test_highest_gain says=gini
def entropy(y):
    return 1 - sum((count / len(y)) ** 2 for count in Counter(y).values())


# %% wrong single_precision check=test_threshold_edge_cases says=close_values
right_threshold = best_threshold


def best_threshold(x, y):
    return right_threshold(x.astype(np.float32), y)


# %% wrong nearly_constant check=test_threshold_edge_cases says=close_values
right_threshold = best_threshold


def best_threshold(x, y):
    return (None, 0.0) if np.allclose(x, x[0]) else right_threshold(x, y)


# %% wrong zero_is_no_threshold check=test_threshold_edge_cases says=threshold_of_zero
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if not best[0] or gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong long_columns_thinned check=test_highest_gain says=not_the_best
def best_threshold(x, y):
    values, best = np.unique(x), (None, -1.0)
    for threshold in ((values[:-1] + values[1:]) / 2)[:: 1 + len(values) // 100]:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if gain > best[1]:
            best = (threshold, gain)
    return best


# %% wrong rounded_threshold check=test_threshold_edge_cases says=close_values
right_threshold = best_threshold


def best_threshold(x, y):
    threshold, gain = right_threshold(x, y)
    return threshold and round(threshold, 6), gain


# %% wrong two_hundred_candidates check=test_highest_gain says=not_the_best
def best_threshold(x, y):
    values = np.unique(x)
    if len(values) == 1:
        return None, 0.0
    midpoints = (values[1:] + values[:-1]) / 2
    places = np.linspace(0, len(midpoints) - 1, min(len(midpoints), 200)).round().astype(int)

    def gain(cut):
        return entropy(y) - sum(side.mean() * entropy(y[side]) for side in (x <= cut, x > cut))

    best = max(midpoints[places], key=gain)
    return best, gain(best)


# %% wrong rounded_gain check=test_threshold_example says=rounded loses=4
right_threshold = best_threshold


def best_threshold(x, y):
    threshold, gain = right_threshold(x, y)
    return threshold, round(gain, 4)


# %% wrong only_where_labels_change check=test_repeated_values says=not_the_best
from itertools import pairwise


def best_threshold(x, y):
    rows = sorted(zip(x.tolist(), y.tolist(), strict=True))
    steps = [(low, high) for low, high in pairwise(rows) if low[0] < high[0]]
    changes = [(low, high) for low, high in steps if low[1] != high[1]]

    def scored(threshold):
        after = sum(len(side) * entropy(side) for side in (y[x <= threshold], y[x > threshold]))
        return threshold, entropy(y) - after / len(y)

    splits = [scored((low[0] + high[0]) / 2) for low, high in changes or steps]
    return max(splits, key=lambda split: split[1], default=(None, 0.0))


# %% wrong small_improvements_ignored check=test_threshold_edge_cases says=not_the_best
def best_threshold(x, y):
    values, best = np.unique(x), (None, 0.0)
    for threshold in (values[:-1] + values[1:]) / 2:
        after = sum(len(side) * entropy(side) for side in (y[x <= threshold], y[x > threshold]))
        gain = entropy(y) - after / len(y)
        if best[0] is None or gain - best[1] > 0.0001:
            best = threshold, gain
    return best


# %% wrong values_unsorted check=test_threshold_edge_cases
def best_threshold(x, y):
    values = np.array(list(set(x)))
    best, best_gain = None, 0.0
    for threshold in (values[:-1] + values[1:]) / 2:
        left = x <= threshold
        gain = entropy(y) - left.mean() * entropy(y[left]) - (~left).mean() * entropy(y[~left])
        if best is None or gain > best_gain:
            best, best_gain = threshold, gain
    return best, best_gain
