"""Wrong ways to train the forest. Each changes one thing in the reference's class."""


# %% wrong plain_bagging check=test_trees_differ says=plain_bagging loses=11
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = np.arange(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong no_bootstrap check=test_trees_differ says=no_bootstrap loses=11
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[:, columns], y))
            self.feature_indices.append(columns)


# %% wrong bootstrap_of_bootstrap check=test_each_tree_has_its_own_bootstrap says=bootstrap_of_bootstrap
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            X, y = bootstrap_sample(X, y)
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[:, columns], y))
            self.feature_indices.append(columns)


# %% wrong one_bootstrap_for_all check=test_each_tree_has_its_own_bootstrap says=shared_bootstrap
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        X, y = bootstrap_sample(X, y)
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[:, columns], y))
            self.feature_indices.append(columns)


# %% wrong subsample check=test_each_tree_has_its_own_bootstrap says=tree_sample_size
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            rows = np.random.permutation(len(X))[: int(0.632 * len(X))]
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[rows][:, columns], y[rows]))
            self.feature_indices.append(columns)


# %% wrong labels_left_in_place check=test_each_tree_has_its_own_bootstrap says=tree_labels_apart
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            _, y_sample = bootstrap_sample(X, y)
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[:, columns], y_sample))
            self.feature_indices.append(columns)


# %% wrong one_subset_for_all check=test_each_tree_has_its_own_columns says=shared_subset
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        columns = feature_subset(X.shape[1])
        for _ in range(self.n_estimators):
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong first_columns_only check=test_each_tree_has_its_own_columns says=columns_reach_no_tree
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X[:, : 1 + X.shape[1] // 2], y)


# %% wrong first_rows_only check=test_each_tree_has_its_own_bootstrap says=tree_sample_size
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        kept = len(X) - len(X) // 20
        super().fit(X[:kept], y[:kept])


# %% wrong forest_repeats_columns check=test_each_tree_has_its_own_columns says=repeated_column
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = np.random.choice(X.shape[1], X.shape[1] // 2)
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong one_tree_object check=test_each_tree_has_its_own_bootstrap says=one_tree_object
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        tree = DecisionTreeClassifier()
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(tree.fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong indices_not_stored check=test_stored_columns_are_the_ones_used says=indices_missing
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))


# %% wrong indices_drawn_again check=test_stored_columns_are_the_ones_used says=other_columns_stored
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(feature_subset(X.shape[1]))


# %% wrong sorted_afterwards check=test_stored_columns_are_the_ones_used says=columns_reordered loses=8
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(sorted(columns))


# %% wrong indices_stored_but_unused check=test_stored_columns_are_the_ones_used says=width_differs
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X, y)))
            self.feature_indices.append(columns)


# %% wrong n_estimators_ignored check=test_each_tree_has_its_own_columns says=tree_count
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(10):
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong trees_never_fitted check=test_each_tree_has_its_own_bootstrap says=not_fitted_trees
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.models = [DecisionTreeClassifier() for _ in self.models]


# %% wrong rescaled_for_fit_only check=test_stored_columns_are_the_ones_used says=data_changed
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X - X.mean(axis=0), y)


# %% wrong library_forest check=test_accuracy_from_200_rows says=forbidden
import sklearn.ensemble


class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.forest = sklearn.ensemble.RandomForestClassifier(self.n_estimators).fit(X, y)

    def predict(self, X):
        return self.forest.predict(X)


# %% wrong forest_misses_last_row check=test_each_tree_has_its_own_bootstrap says=rows_reach_no_tree
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            rows = np.random.randint(0, len(X) - 1, len(X))
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[rows][:, columns], y[rows]))
            self.feature_indices.append(columns)


# %% wrong forest_misses_last_column check=test_each_tree_has_its_own_columns says=columns_reach_no_tree
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            rows = np.random.randint(0, len(X), len(X))
            columns = feature_subset(max(1, X.shape[1] - 1))
            self.models.append(DecisionTreeClassifier().fit(X[rows][:, columns], y[rows]))
            self.feature_indices.append(columns)


# %% wrong labels_not_sampled check=test_each_tree_has_its_own_bootstrap says=tree_labels_apart
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            rows = np.random.randint(0, len(X), len(X))
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[rows][:, columns], y))
            self.feature_indices.append(columns)


# %% wrong ten_trees_at_most check=test_each_tree_has_its_own_columns says=tree_count
class RandomForestClassifier(RandomForestClassifier):
    def __init__(self, n_estimators=10):
        super().__init__(min(n_estimators, 10))


# %% wrong columns_dealt_in_turn check=test_each_tree_has_its_own_columns says=shared_subset
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        size = len(feature_subset(X.shape[1]))
        for number in range(self.n_estimators):
            columns = (number * size + np.arange(size)) % X.shape[1]
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong better_half_kept check=test_each_tree_has_its_own_columns says=trees_chosen
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        subsets = [feature_subset(X.shape[1]) for _ in range(2 * self.n_estimators)]
        grown = [(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, c], y)), c) for c in subsets]
        grown.sort(key=lambda pair: -np.mean(pair[0].predict(X[:, pair[1]]) == y))
        self.models, self.feature_indices = map(list, zip(*grown[: self.n_estimators], strict=True))
