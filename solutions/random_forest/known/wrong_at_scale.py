"""Forests that are wrong only with many rows, columns or trees, or only in their form."""


# %% wrong hundred_rows_a_tree check=test_each_tree_has_its_own_bootstrap says=large_sample_size
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            rows, columns = np.random.choice(len(X), min(len(X), 100)), feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[rows][:, columns], y[rows]))
            self.feature_indices.append(columns)


# %% wrong first_thousand_rows check=test_each_tree_has_its_own_bootstrap says=rows_from_a_part
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        rows = np.arange(len(X)) % 1000
        super().fit(X[rows], y[rows])


# %% wrong first_hundred_columns check=test_each_tree_has_its_own_columns says=columns_from_a_part
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X[:, :100], y)


# %% wrong few_columns_with_replacement check=test_each_tree_has_its_own_columns says=repeated_column loses=5
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        size = len(feature_subset(X.shape[1]))
        self.feature_indices = list(np.random.choice(X.shape[1], (self.n_estimators, size)))
        samples = [bootstrap_sample(X[:, columns], y) for columns in self.feature_indices]
        self.models = [DecisionTreeClassifier().fit(*sample) for sample in samples]


# %% wrong first_column_for_every_tree check=test_each_tree_has_its_own_columns says=columns_not_uniform
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.feature_indices = [np.union1d(0, feature_subset(X.shape[1])) for _ in range(self.n_estimators)]
        samples = [bootstrap_sample(X[:, columns], y) for columns in self.feature_indices]
        self.models = [DecisionTreeClassifier().fit(*sample) for sample in samples]


# %% wrong trees_under_another_name check=test_one_tree_and_subset_each says=no_trees loses=3
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.trees = list(zip(self.models, self.feature_indices, strict=True))
        self.models, self.feature_indices = [], []

    def predict(self, X):
        assert hasattr(self, "trees"), "fit first"
        return majority_vote(np.array([tree.predict(X[:, columns]) for tree, columns in self.trees]))


# %% wrong ten_trees_vote check=test_predict_is_the_vote_of_all_trees says=trees_left_out loses=6
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        assert self.models, "fit first"
        trees = zip(self.models[:10], self.feature_indices, strict=False)
        return majority_vote(np.array([tree.predict(X[:, columns]) for tree, columns in trees]))


# %% wrong better_trees_weigh_more check=test_predict_is_the_vote_of_all_trees
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.pairs = list(zip(self.models, self.feature_indices, strict=True))
        self.weights = np.array([tree.score(X[:, columns], y) for tree, columns in self.pairs])

    def predict(self, X):
        assert self.models, "fit first"
        votes = np.array([tree.predict(X[:, columns]) for tree, columns in self.pairs])
        labels = np.unique(votes)
        return labels[np.argmax([self.weights @ (votes == label) for label in labels], axis=0)]


# %% wrong three_classes check=test_predict_is_the_vote_of_all_trees says=hard_coded_classes
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return super().predict(X).clip(0, 2)


# %% wrong thousand_rows_predicted check=test_predict_is_the_vote_of_all_trees says=wrong_shape
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return super().predict(X[:1000])


# %% wrong predicts_floats check=test_predicts_the_labels_it_was_given says=labels_became_floats loses=2
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        labels = super().predict(X)
        return labels if labels.dtype.kind == "U" else labels * 1.0


# %% wrong first_row_sets_the_length check=test_predicts_the_labels_it_was_given says=labels_not_kept loses=2
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        labels = super().predict(X).tolist()
        return np.array(labels, dtype=np.array(labels[0]).dtype)


# %% wrong predicts_a_column check=test_predicts_the_labels_it_was_given says=wrong_shape loses=2
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return super().predict(X)[:, None]
