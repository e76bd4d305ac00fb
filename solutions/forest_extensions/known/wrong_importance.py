# %% wrong plain_gains check=test_importance_in_one_tree says=gains_unweighted loses=6
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / (totals.sum() or 1)


# %% wrong split_counts check=test_importance_in_one_tree says=splits_counted
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += 1
            nodes += [node["left"], node["right"]]
    return totals / (totals.sum() or 1)


# %% wrong raw_totals check=test_unused_columns says=not_normalised loses=3
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / len(roots)


# %% wrong root_splits check=test_importance_in_one_tree says=roots_only
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
    return totals / (totals.sum() or 1)


# %% wrong left_branches check=test_importance_in_one_tree says=wrong_importances
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            nodes += [node["left"]]
    return totals / (totals.sum() or 1)


# %% wrong overwritten check=test_importance_in_one_tree says=wrong_importances
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] = node["n_samples"] * node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / (totals.sum() or 1)


# %% wrong zero_over_zero check=test_unused_columns says=not_numbers
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / totals.sum()


# %% wrong mean_of_shares check=test_importance_in_a_forest says=normalised_per_tree
right_importances = feature_importances


def feature_importances(roots, n_features):
    return np.mean([right_importances([root], n_features) for root in roots], axis=0)


# %% wrong last_tree check=test_importance_in_a_forest says=one_tree_only
right_importances = feature_importances


def feature_importances(roots, n_features):
    return right_importances(roots[-1:], n_features)


# %% wrong zero_gain_is_a_leaf check=test_importance_in_one_tree says=below_zero_gain
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if node.get("gain"):
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / (totals.sum() or 1)


# %% wrong small_total_not_divided check=test_unused_columns says=not_normalised
def feature_importances(roots, n_features):
    totals, nodes = np.zeros(n_features), list(roots)
    for node in nodes:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            nodes += [node["left"], node["right"]]
    return totals / max(totals.sum(), 1)


# %% wrong equal_trees_once check=test_importance_in_a_forest says=wrong_importances
right_importances = feature_importances


def feature_importances(roots, n_features):
    return right_importances([root for i, root in enumerate(roots) if root not in roots[:i]], n_features)


# %% wrong rounded_shares check=test_unused_columns says=rounded loses=3
right_importances = feature_importances


def feature_importances(roots, n_features):
    return right_importances(roots, n_features).round(3)


# %% wrong column_zero_is_a_leaf check=test_unused_columns says=column_zero_skipped loses=3
def feature_importances(roots, n_features):
    totals, pending = np.zeros(n_features), list(roots)
    for node in pending:
        if node.get("feature"):
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            pending += [node["left"], node["right"]]
    return totals / (totals.sum() or 1)


# %% wrong hundred_trees check=test_importance_in_a_forest says=wrong_importances
right_importances = feature_importances


def feature_importances(roots, n_features):
    return right_importances(roots[:100], n_features)


# %% wrong trees_pile_up check=test_unused_columns says=calls_remembered loses=2
right_importances, forest_so_far = feature_importances, []


def feature_importances(roots, n_features):
    forest_so_far.extend(roots)
    return right_importances(forest_so_far, n_features)


# %% wrong totals_as_default_argument check=test_unused_columns says=calls_remembered loses=2
def feature_importances(roots, n_features, totals=Counter()):  # noqa: B008
    pending = list(roots)
    for node in pending:
        if "feature" in node:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
            pending += [node["left"], node["right"]]
    return [totals[column] / (totals.total() or 1) for column in range(n_features)]


# %% wrong column_once_a_tree check=test_importance_in_one_tree says=wrong_importances loses=5
def feature_importances(roots, n_features):
    def splits(node):
        return [node, *splits(node["left"]), *splits(node["right"])] if "feature" in node else []

    totals = np.zeros(n_features)
    for nodes in map(splits, roots):
        totals[[node["feature"] for node in nodes]] += [node["n_samples"] * node["gain"] for node in nodes]
    return totals / (totals.sum() or 1)
