# %% wrong third_axis_kept check=test_gbdt_leaves says=third_axis
def leaf_indices(model, X):
    return model.apply(X)


# %% wrong third_axis_assumed check=test_forest_leaves says=forest_has_two_axes
def leaf_indices(model, X):
    return model.apply(X)[:, :, 0]


# %% wrong squeezed check=test_one_row_or_one_tree says=axis_lost
def leaf_indices(model, X):
    return np.squeeze(model.apply(X))


# %% wrong trees_by_samples check=test_forest_leaves says=leaves_transposed
def leaf_indices(model, X):
    return np.array([tree.apply(X) for tree in np.ravel(model.estimators_)])


# %% wrong first_tree_only check=test_gbdt_leaves says=one_column
def leaf_indices(model, X):
    leaves = model.apply(X)
    return leaves[:, 0] if leaves.ndim == 3 else leaves


# %% wrong tree_predictions check=test_forest_leaves says=not_leaf_numbers
def leaf_indices(model, X):
    return np.transpose([tree.predict(X) for tree in np.ravel(model.estimators_)])


# %% wrong reshaped_not_transposed check=test_forest_leaves says=not_leaf_numbers
def leaf_indices(model, X):
    return np.reshape([tree.apply(X) for tree in np.ravel(model.estimators_)], (len(X), -1))


# %% wrong ten_trees_at_most check=test_forest_leaves says=wrong_shape
def leaf_indices(model, X):
    return np.transpose([tree.apply(X) for tree in np.ravel(model.estimators_)[:10]])


# %% wrong hundred_trees_at_most check=test_gbdt_leaves says=wrong_shape
def leaf_indices(model, X):
    return model.apply(X).reshape(len(X), -1)[:, :100]


# %% wrong leaves_in_a_byte check=test_one_row_or_one_tree says=leaves_overflow
def leaf_indices(model, X):
    return model.apply(X).reshape(len(X), -1).astype(int).astype(np.int8)
