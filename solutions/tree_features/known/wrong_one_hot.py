# %% wrong one_set_of_columns_for_all_trees check=test_trees_are_kept_apart says=leaves_merged loses=11
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        return (leaves[:, :, None] == np.unique(np.hstack(self.seen))).any(axis=1)


# %% wrong hundred_leaves_a_tree check=test_trees_are_kept_apart says=leaves_merged
class LeafEncoder(LeafEncoder):
    def keys(self, row):
        return [100 * tree + leaf for tree, leaf in enumerate(row)]

    def fit(self, leaves):
        self.columns = sorted({key for row in leaves for key in self.keys(row)})

    def transform(self, leaves):
        return [np.isin(self.columns, self.keys(row)) for row in leaves]


# %% wrong keys_run_together check=test_trees_are_kept_apart says=leaves_merged
class LeafEncoder(LeafEncoder):
    def keys(self, row):
        return [f"{tree}{leaf}" for tree, leaf in enumerate(row)]

    def fit(self, leaves):
        self.columns = sorted({key for row in leaves for key in self.keys(row)})

    def transform(self, leaves):
        return [np.isin(self.columns, self.keys(row)) for row in leaves]


# %% wrong numbers_kept check=test_counts_shared_leaves says=not_binary
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        return leaves


# %% wrong first_leaf_dropped check=test_counts_shared_leaves says=ones_per_row
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        self.seen = [np.unique(column)[1:] for column in leaves.T]


# %% wrong transform_fits_again check=test_columns_are_fixed_by_fit says=width_changed
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        self.fit(leaves)
        return super().transform(leaves)


# %% wrong columns_follow_the_batch check=test_columns_are_fixed_by_fit says=columns_moved
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        E = super().transform(leaves)
        return E[:, np.argsort(-E.sum(axis=0))]


# %% wrong default_one_hot_encoder check=test_unseen_leaves says=unseen_raises
from sklearn.preprocessing import OneHotEncoder


class LeafEncoder(OneHotEncoder):
    pass


# %% wrong unseen_goes_to_a_neighbour check=test_unseen_leaves says=unseen_not_zero
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        pairs = zip(self.seen, leaves.T, strict=True)
        return np.hstack([np.eye(len(s))[np.searchsorted(s, c).clip(max=len(s) - 1)] for s, c in pairs])


# %% wrong every_number_has_a_column check=test_unseen_leaves says=unseen_not_zero
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        self.seen = [np.arange(column.max() + 1) for column in leaves.T]


# %% wrong unseen_blanks_the_row check=test_unseen_leaves says=seen_leaves_lost
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        E = super().transform(leaves)
        return E * (E.sum(axis=1, keepdims=True) == leaves.shape[1])


# %% wrong second_fit_adds check=test_encoder_starts_afresh says=old_leaves_kept
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        old = getattr(self, "seen", leaves.T)
        self.seen = [np.union1d(*pair) for pair in zip(old, leaves.T, strict=True)]


# %% wrong leaves_kept_on_the_class check=test_encoder_starts_afresh says=encoders_share_state
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        LeafEncoder.seen = [np.unique(column) for column in leaves.T]


# %% wrong fit_sorts_its_argument check=test_encoder_keeps_input says=input_changed
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        leaves.sort(axis=0)
        super().fit(leaves)


# %% wrong constant_tree_dropped check=test_counts_shared_leaves says=ones_per_row
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        super().fit(leaves)
        self.seen = [seen if len(seen) > 1 or len(leaves) == 1 else seen[:0] for seen in self.seen]


# %% wrong column_zero_is_false check=test_counts_shared_leaves says=ones_per_row loses=7
class LeafEncoder(LeafEncoder):
    def transform(self, leaves):
        E = super().transform(leaves)
        E[:, 0] = 0
        return E


# %% wrong counted_from_the_batch check=test_unseen_leaves says=columns_moved
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        super().fit(leaves - leaves.min(axis=0))

    def transform(self, leaves):
        return super().transform(leaves - leaves.min(axis=0))


# %% wrong rare_leaves_dropped check=test_trees_are_kept_apart says=ones_per_row
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        counted = [np.unique(column, return_counts=True) for column in leaves.T]
        self.seen = [seen[counts > len(leaves) / 1000] for seen, counts in counted]


# %% wrong few_leaves_a_tree check=test_trees_are_kept_apart says=ones_per_row
class LeafEncoder(LeafEncoder):
    def fit(self, leaves):
        self.seen = [np.unique(column)[:256] for column in leaves.T]
