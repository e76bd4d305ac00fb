# %% wrong entropy_in_nats check=test_entropy_of_two_classes says=natural_log
def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log(p))


# %% wrong entropy_negative check=test_entropy_of_two_classes says=wrong_sign
def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return np.sum(p * np.log2(p))


# %% wrong entropy_rounded check=test_entropy_of_two_classes says=rounded loses=3
def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return round(-np.sum(p * np.log2(p)), 3)


# %% wrong entropy_per_sample check=test_entropy_of_two_classes says=term_per_sample
def entropy(y):
    return -sum(np.mean(y == label) * np.log2(np.mean(y == label)) for label in y)


# %% wrong entropy_of_a_coin check=test_entropy_of_any_number_of_classes says=two_labels_only
def entropy(y):
    p = np.mean(y == 1)
    return 0 if p in (0, 1) else -p * np.log2(p) - (1 - p) * np.log2(1 - p)


# %% wrong entropy_log_of_zero check=test_entropy_of_any_number_of_classes says=not_a_number
def entropy(y):
    p = np.bincount(y) / len(y)
    return -np.sum(p * np.log2(p))


# %% wrong entropy_sorts_labels check=test_entropy_leaves_labels_alone says=input_changed
def entropy(y):
    y.sort()
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log2(p))


# %% wrong gain_of_labels_0_and_1 check=test_gain_with_many_classes says=two_labels_only
def information_gain(X, y, feature):
    def bits(labels):
        return -sum(p * np.log2(p) for p in (np.mean(labels == 0), np.mean(labels == 1)) if p)

    column = X[:, feature]
    return bits(y) - sum(np.mean(column == v) * bits(y[column == v]) for v in set(column))


# %% wrong gain_is_what_is_left check=test_gain_of_each_column says=conditional_entropy
def information_gain(X, y, feature):
    column = X[:, feature]
    return sum(np.mean(column == v) * entropy(y[column == v]) for v in set(column))


# %% wrong gain_unweighted check=test_gain_of_each_column says=groups_unweighted loses=8
def information_gain(X, y, feature):
    column = X[:, feature]
    return entropy(y) - np.mean([entropy(y[column == v]) for v in set(column)])


# %% wrong gain_of_values_0_and_1 check=test_gain_of_each_column says=two_values_only
def information_gain(X, y, feature):
    column = X[:, feature]
    return entropy(y) - sum(np.mean(column == v) * entropy(y[column == v]) for v in (0, 1))


# %% wrong gain_counts_from_one check=test_gain_of_each_column says=wrong_column
def information_gain(X, y, feature):
    column = X[:, feature - 1]
    return entropy(y) - sum(np.mean(column == v) * entropy(y[column == v]) for v in set(column))


# %% wrong ratio_over_label_entropy check=test_ratio_of_each_column says=divided_by_label_entropy
def gain_ratio(X, y, feature):
    return information_gain(X, y, feature) / entropy(y) if entropy(y) else 0


# %% wrong ratio_over_log_of_count check=test_ratio_of_each_column says=divided_by_value_count
def gain_ratio(X, y, feature):
    count = len(set(X[:, feature]))
    return information_gain(X, y, feature) / np.log2(count) if count > 1 else 0


# %% wrong ratio_divides_by_zero check=test_ratio_of_a_constant_column says=constant_column
def gain_ratio(X, y, feature):
    return information_gain(X, y, feature) / entropy(X[:, feature])


# %% wrong ratio_is_nan check=test_ratio_of_a_constant_column says=constant_column
def gain_ratio(X, y, feature):
    return np.divide(information_gain(X, y, feature), entropy(X[:, feature]))


# %% wrong gini_ignores_the_column check=test_gini_of_each_column says=gini_before_split
def gini_index(X, y, feature):
    return 1 - sum(np.mean(y == k) ** 2 for k in set(y))


# %% wrong gini_unweighted check=test_gini_of_each_column says=groups_unweighted
def gini_index(X, y, feature):
    groups = [y[X[:, feature] == v] for v in set(X[:, feature])]
    return sum(1 - sum(np.mean(group == k) ** 2 for k in set(y)) for group in groups)


# %% wrong gini_one_against_the_rest check=test_gini_of_each_column says=gini_binary_split
def gini_index(X, y, feature):
    def part(rows):
        return rows.mean() * (1 - sum(np.mean(y[rows] == k) ** 2 for k in set(y[rows])))

    return min(part(X[:, feature] == v) + part(X[:, feature] != v) for v in set(X[:, feature]))


# %% wrong gini_of_a_coin check=test_gini_with_any_labels says=two_labels_only
def gini_index(X, y, feature):
    groups = [y[X[:, feature] == v] for v in set(X[:, feature])]
    return sum(len(group) / len(y) * 2 * np.mean(group == 1) * np.mean(group != 1) for group in groups)


# %% wrong entropy_with_large_epsilon check=test_entropy_of_two_classes says=slightly_off
def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log2(p + 1e-5))


# %% wrong gain_of_joined_text check=test_gain_with_any_types says=right_only_for_codes
def information_gain(X, y, feature):
    pairs = [f"{value}{label}" for value, label in zip(X[:, feature], y, strict=True)]
    return entropy(y) + entropy(X[:, feature]) - entropy(pairs)


# %% wrong gain_of_close_values check=test_gain_with_any_types says=right_only_for_codes
def information_gain(X, y, feature):
    column = X[:, feature]
    same = np.isclose if column.dtype.kind == "f" else np.equal
    return entropy(y) - sum(np.mean(same(column, v)) * entropy(y[same(column, v)]) for v in set(column))


# %% wrong ratio_of_almost_constant_is_zero check=test_ratio_of_a_constant_column says=wrong_value
def gain_ratio(X, y, feature):
    intrinsic_value = entropy(X[:, feature])
    return information_gain(X, y, feature) / intrinsic_value if intrinsic_value > 0.05 else 0


# %% wrong entropy_drops_rare_classes check=test_entropy_of_any_number_of_classes says=wrong_value
def entropy(y):
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return -sum(share * np.log2(share) for share in shares if share > 0.001)


# %% wrong gain_of_a_thousand_rows check=test_gain_at_the_extremes says=wrong_value
right_gain = information_gain


def information_gain(X, y, feature):
    return right_gain(X[:1000], y[:1000], feature)


# %% wrong gini_drops_small_groups check=test_gini_at_the_extremes says=wrong_value
def gini_index(X, y, feature):
    groups = [y[X[:, feature] == value] for value in set(X[:, feature])]
    counts = [np.unique(group, return_counts=True)[1] for group in groups if len(group) > len(y) / 100]
    return sum(own.sum() - own @ own / own.sum() for own in counts) / len(y)


# %% wrong labels_in_lower_case check=test_gini_with_any_labels
right_index = gini_index


def gini_index(X, y, feature):
    return right_index(X, np.array([str(label).lower() for label in y]), feature)


# %% wrong ratio_of_tiny_intrinsic_value check=test_ratio_of_a_constant_column says=almost_constant loses=2
def gain_ratio(X, y, feature):
    intrinsic_value = entropy(X[:, feature])
    return information_gain(X, y, feature) / intrinsic_value if intrinsic_value > 0.001 else 0


# %% wrong entropy_normalised check=test_entropy_of_any_number_of_classes loses=3
def entropy(y):
    p = np.unique(y, return_counts=True)[1] / len(y)
    return -np.sum(p * np.log2(p)) / np.log2(max(2, len(p)))
