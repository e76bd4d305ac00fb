# %% wrong one_subset_per_tree check=test_fresh_subset_at_every_split says=subset_per_tree loses=13
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    return right_grow(tree, X, y, depth, np.random.default_rng(tree.random_state))


# %% wrong seeded_by_depth check=test_fresh_subset_at_every_split says=siblings_share_subset
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    return right_grow(tree, X, y, depth, np.random.default_rng([tree.random_state, depth]))


# %% wrong used_column_dropped check=test_fresh_subset_at_every_split says=column_used_up
def _grow(tree, X, y, depth, rng, used=()):
    columns = rng.permutation([j for j in range(X.shape[1]) if j not in used])[: tree.max_features]
    columns = [j for j in columns if np.ptp(X[:, j])]
    if _must_stop(tree, y, depth) or len(columns) == 0:
        return {"n_samples": len(y), "label": majority_label(y)}
    gain, threshold, j = max((*best_threshold(X[:, j], y)[::-1], j) for j in columns)
    node = {"n_samples": len(y), "feature": j, "threshold": threshold, "gain": gain}
    for side, rows in (("left", X[:, j] <= threshold), ("right", X[:, j] > threshold)):
        node[side] = _grow(tree, X[rows], y[rows], depth + 1, rng, (*used, j))
    return node


# %% wrong first_columns check=test_fresh_subset_at_every_split says=column_never_drawn
def _draw_columns(n_features, size, rng):
    return range(size or n_features)


# %% wrong position_in_subset check=test_fresh_subset_at_every_split says=rows_misrouted
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    node = right_grow(tree, X, y, depth, rng)
    return node | {"feature": 0} if "feature" in node and tree.max_features == 1 else node


# %% wrong columns_with_replacement check=test_subset_size says=subset_too_small
def _draw_columns(n_features, size, rng):
    return rng.choice(n_features, size) if size else range(n_features)


# %% wrong always_square_root check=test_subset_size says=subset_too_small
def _draw_columns(n_features, size, rng):
    return rng.permutation(n_features)[: size and int(n_features**0.5)]


# %% wrong all_columns check=test_subset_size says=draws_beyond_subset
def _draw_columns(n_features, size, rng):
    return range(n_features)


# %% wrong first_column_only check=test_best_split_at_every_node says=not_the_best_split
def _draw_columns(n_features, size, rng):
    return rng.permutation(n_features)[:size] if size else [0]


# %% wrong unseeded_tree check=test_tree_random_state says=not_reproducible
def _draw_columns(n_features, size, rng):
    return np.random.permutation(n_features)[:size]


# %% wrong generator_made_once check=test_tree_random_state says=second_fit_differs
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    return right_grow(tree, X, y, depth, vars(tree).setdefault("rng", rng))


# %% wrong one_level_too_deep check=test_limits says=too_deep
def _must_stop(tree, y, depth):
    return len(set(y)) == 1 or depth - 1 == tree.max_depth or len(y) < tree.min_samples_split


# %% wrong depth_zero_is_no_limit check=test_limits says=too_deep
def _must_stop(tree, y, depth):
    return len(set(y)) == 1 or (tree.max_depth and depth == tree.max_depth) or len(y) < tree.min_samples_split


# %% wrong root_at_depth_one check=test_limits says=too_shallow
def _must_stop(tree, y, depth):
    return len(set(y)) == 1 or depth + 1 == tree.max_depth or len(y) < tree.min_samples_split


# %% wrong stops_at_minimum check=test_limits says=stopped_at_minimum
def _must_stop(tree, y, depth):
    return len(set(y)) == 1 or depth == tree.max_depth or len(y) <= tree.min_samples_split


# %% wrong minimum_ignored check=test_limits says=small_node_split
def _must_stop(tree, y, depth):
    return len(set(y)) == 1 or depth == tree.max_depth


# %% wrong splits_pure_nodes check=test_leaves says=pure_node_split
def _must_stop(tree, y, depth):
    return depth == tree.max_depth or len(y) < tree.min_samples_split


# %% wrong needs_positive_gain check=test_leaves says=stopped_at_zero_gain
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    node = right_grow(tree, X, y, depth, rng)
    return node if node.get("gain") else {"n_samples": len(y), "label": majority_label(y)}


# %% wrong first_label check=test_leaves says=leaf_label
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    node = right_grow(tree, X, y, depth, rng)
    return node | {"label": y[0]}


# %% wrong weighted_gain_stored check=test_best_split_at_every_node says=stored_gain
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    node = right_grow(tree, X, y, depth, rng)
    return node | {"gain": node.get("gain", 0) * len(y)}


# %% wrong equal_goes_right check=test_tree_predicts says=tie_goes_right
def _classify(node, row):
    while "feature" in node:
        node = node["left"] if row[node["feature"]] < node["threshold"] else node["right"]
    return node["label"]


# %% wrong labels_cut_short check=test_tree_predicts says=predict_leaves_tree
class RandomTree(RandomTree):
    def predict(self, X):
        labels = np.empty(len(X), dtype=str)
        labels[:] = [_classify(self.root, row) for row in X]
        return labels


# %% wrong setting_overwritten check=test_best_split_at_every_node says=not_the_best_split
class RandomTree(RandomTree):
    def fit(self, X, y):
        self.max_features = self.max_features or X.shape[1]
        return super().fit(X, y)


# %% wrong none_is_fifteen check=test_limits says=stopped_early
def _must_stop(tree, y, depth):
    limit = 15 if tree.max_depth is None else tree.max_depth
    return len(set(y)) == 1 or depth == limit or len(y) < tree.min_samples_split


# %% wrong labels_as_long_as_the_first check=test_tree_predicts says=predict_leaves_tree
class RandomTree(RandomTree):
    def predict(self, X):
        return np.apply_along_axis(partial(_classify, self.root), 1, X)


# %% wrong predicts_in_single_precision check=test_tree_predicts says=tie_goes_right
class RandomTree(RandomTree):
    def predict(self, X):
        return super().predict(X.astype(np.float32))


# %% wrong neighbouring_columns check=test_subset_size says=subset_never_drawn
def _draw_columns(n_features, size, rng):
    return (rng.integers(n_features) + np.arange(size or n_features)) % n_features


# %% wrong square_root_of_many check=test_best_split_at_every_node says=not_all_columns
def _draw_columns(n_features, size, rng):
    if size is None and n_features > 30:
        size = int(n_features**0.5)
    return rng.permutation(n_features)[:size]


# %% wrong gain_not_stored check=test_best_split_at_every_node says=missing_keys loses=3
right_grow = _grow


def _grow(tree, X, y, depth, rng):
    return {key: value for key, value in right_grow(tree, X, y, depth, rng).items() if key != "gain"}


# %% wrong thousand_rows_a_tree check=test_best_split_at_every_node says=root_count
class RandomTree(RandomTree):
    def fit(self, X, y):
        return super().fit(X[:1000], y[:1000])
