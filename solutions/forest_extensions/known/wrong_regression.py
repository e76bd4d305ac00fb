# %% wrong median_of_trees check=test_mean_of_trees says=median loses=5
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return np.median(each, axis=0)


# %% wrong sum_of_trees check=test_mean_of_trees says=sum_not_mean
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return each.sum(axis=0)


# %% wrong integer_mean check=test_mean_of_trees says=rounded_mean
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return each.mean(axis=0).astype(int)


# %% wrong trees_voting check=test_mean_of_trees says=trees_vote
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return [majority_label(votes) for votes in each.T]


# %% wrong first_tree_left_out check=test_mean_of_trees says=not_the_mean
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return each[1:].mean(axis=0)


# %% wrong mean_over_rows check=test_mean_of_trees says=wrong_shape
class RegressionForest(RegressionForest):
    def predict(self, X):
        each = np.array([tree.predict(X) for tree in self.trees])
        return each.mean(axis=1)


# %% wrong all_rows_for_each_tree check=test_differing_trees_are_averaged says=no_bootstrap loses=7
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.trees = [DecisionTreeRegressor().fit(X, y) for _ in range(self.n_estimators)]


# %% wrong sample_of_last_sample check=test_regression_bootstrap says=not_a_bootstrap
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.trees = []
        for _ in range(self.n_estimators):
            rows = np.random.choice(len(y), len(y))
            X, y = X[rows], y[rows]
            self.trees.append(DecisionTreeRegressor().fit(X, y))


# %% wrong limits_not_passed check=test_regression_settings says=setting_ignored
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.trees, _ = fit_forest(DecisionTreeRegressor, X, y, self.n_estimators, self.random_state)


# %% wrong seed_not_passed check=test_regression_settings says=not_reproducible
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.random_state = None
        super().fit(X, y)


# %% wrong trees_appended check=test_regression_settings says=old_trees_kept
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        old = getattr(self, "trees", [])
        self.trees = old + super().fit(X, y).trees


# %% wrong repeats_dropped check=test_regression_bootstrap says=sample_size
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        samples = [np.unique(np.random.choice(len(y), len(y))) for _ in range(self.n_estimators)]
        self.trees = [DecisionTreeRegressor().fit(X[rows], y[rows]) for rows in samples]


# %% wrong own_depth_limit check=test_regression_bootstrap says=setting_ignored
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.max_depth = self.max_depth or 50
        super().fit(X, y)


# %% wrong extra_trees check=test_regression_bootstrap says=random_thresholds
DecisionTreeRegressor = partial(DecisionTreeRegressor, splitter="random")


# %% wrong mean_of_ten check=test_mean_of_trees says=not_the_mean
class RegressionForest(RegressionForest):
    def predict(self, X):
        return np.mean([tree.predict(X) for tree in self.trees[:10]], axis=0)


# %% wrong thousand_training_rows check=test_regression_bootstrap says=sample_size
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        return super().fit(X[:1000], y[:1000])


# %% wrong trees_under_another_name check=test_regression_follows_a_step says=missing_attribute loses=1
class RegressionForest(RegressionForest):
    def fit(self, X, y):
        self.models = vars(super().fit(X, y)).pop("trees")

    def predict(self, X):
        return np.mean([tree.predict(X) for tree in self.models], axis=0)


# %% wrong one_row_squeezed check=test_mean_of_trees says=one_row_one_number loses=2
class RegressionForest(RegressionForest):
    def predict(self, X):
        return np.squeeze([tree.predict(X) for tree in self.trees]).mean(axis=0)
