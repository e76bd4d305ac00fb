"""Forests that predict wrongly, are not accurate enough, or fail an edge case."""


# %% wrong first_columns_at_predict check=test_predict_is_the_vote_of_all_trees says=not_the_vote
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        return majority_vote(np.array([tree.predict(X[:, : len(columns)]) for tree, columns in trees]))


# %% wrong new_columns_at_predict check=test_two_trees_outvote_one says=not_the_vote
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return majority_vote(
            np.array([tree.predict(X[:, feature_subset(X.shape[1])]) for tree in self.models])
        )


# %% wrong all_columns_at_predict check=test_predicts_two_groups says=wrong_width
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return majority_vote(np.array([tree.predict(X) for tree in self.models]))


# %% wrong sorted_at_predict check=test_predict_is_the_vote_of_all_trees says=sorted_in_predict
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        return majority_vote(np.array([tree.predict(X[:, sorted(columns)]) for tree, columns in trees]))


# %% wrong last_tree_left_out check=test_predict_is_the_vote_of_all_trees says=trees_left_out
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        return majority_vote(np.array([tree.predict(X[:, columns]) for tree, columns in trees][:-1]))


# %% wrong only_the_first_tree check=test_predict_is_the_vote_of_all_trees says=trees_left_out loses=16
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return self.models[0].predict(X[:, self.feature_indices[0]])


# %% wrong trees_averaged check=test_predict_is_the_vote_of_all_trees says=averaged
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        return np.mean([tree.predict(X[:, columns]) for tree, columns in trees], axis=0).round()


# %% wrong votes_pile_up check=test_predict_is_the_vote_of_all_trees says=predict_remembers
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        self.votes = getattr(self, "votes", []) + [tree.predict(X[:, columns]) for tree, columns in trees]
        return majority_vote(np.array(self.votes))


# %% wrong labels_never_decoded check=test_predicts_the_labels_it_was_given says=labels_not_kept
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X, np.unique(y, return_inverse=True)[1])


# %% wrong one_tree_by_default check=test_accuracy_from_200_rows says=too_few_trees
class RandomForestClassifier(RandomForestClassifier):
    def __init__(self, n_estimators=1):
        super().__init__(n_estimators)


# %% wrong one_column_each check=test_accuracy_from_200_rows says=subsets_too_small
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = feature_subset(X.shape[1])[:1]
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong trees_and_columns_mixed_up check=test_accuracy_from_200_rows says=low_accuracy
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.feature_indices.reverse()


# %% wrong second_fit_appends check=test_second_fit_adds_no_trees says=second_fit_appends loses=2
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        models, indices = self.models, self.feature_indices
        super().fit(X, y)
        self.models, self.feature_indices = models + self.models, indices + self.feature_indices


# %% wrong first_labels_kept check=test_second_fit_starts_afresh says=first_fit_remains
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        labels, codes = np.unique(y, return_inverse=True)
        self.labels = getattr(self, "labels", labels)
        super().fit(X, self.labels[codes])


# %% wrong no_column_for_one_feature check=test_one_feature says=no_columns
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = np.random.permutation(X.shape[1])[: int(np.log2(X.shape[1]))]
            self.models.append(DecisionTreeClassifier().fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% wrong one_row_squeezed check=test_one_row says=one_row_scalar
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        return np.squeeze(super().predict(X))


# %% wrong silent_before_fit check=test_predict_before_fit_raises says=no_error_before_fit
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        if not self.models:
            print("Call fit first.")
            return None
        return super().predict(X)


# %% wrong accidental_error_before_fit check=test_predict_before_fit_raises says=accidental_error
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        return majority_vote(np.array([tree.predict(X[:, columns]) for tree, columns in trees]))


# %% wrong every_tree_has_every_class check=test_predict_is_the_vote_of_all_trees
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.labels = np.unique(y)
        super().fit(X, y)

    def predict(self, X):
        trees = zip(self.models, self.feature_indices, strict=True)
        places = [tree.predict_proba(X[:, columns]).argmax(axis=1) for tree, columns in trees]
        return majority_vote(self.labels[np.array(places)])


# %% wrong stumps check=test_settings_allow_accuracy says=low_accuracy
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.feature_indices = [feature_subset(X.shape[1]) for _ in range(self.n_estimators)]
        self.models = [
            DecisionTreeClassifier(max_depth=1).fit(*bootstrap_sample(X[:, columns], y))
            for columns in self.feature_indices
        ]
