# %% wrong labels_for_scores check=test_leaves_only says=labels_as_scores
class StackedModel(StackedModel):
    def predict_scores(self, X):
        return super().predict_scores(X).round()


# %% wrong probability_of_zero check=test_leaves_only says=wrong_class
class StackedModel(StackedModel):
    def predict_scores(self, X):
        return 1 - super().predict_scores(X)


# %% wrong both_probabilities check=test_stacking_example says=both_columns loses=1
class StackedModel(StackedModel):
    def predict_scores(self, X):
        p = super().predict_scores(X)
        return np.column_stack([1 - p, p])


# %% wrong log_odds check=test_stacking_example says=not_probabilities loses=1
class StackedModel(StackedModel):
    def predict_scores(self, X):
        p = super().predict_scores(X)
        return np.log(p / (1 - p))


# %% wrong two_decimals check=test_leaves_and_raw says=scores_rounded
class StackedModel(StackedModel):
    def predict_scores(self, X):
        return super().predict_scores(X).round(2)


# %% wrong regression_skipped check=test_leaves_only says=trees_alone
class StackedModel(StackedModel):
    def predict_scores(self, X):
        return self.trees.predict_proba(X)[:, 1]


# %% wrong encoder_fitted_on_test_rows check=test_prediction_fits_nothing says=encoder_refitted loses=7
class StackedModel(StackedModel):
    def predict_scores(self, X):
        self.encoder.fit(leaf_indices(self.trees, X))
        return super().predict_scores(X)


# %% wrong raw_columns_shifted_by_batch check=test_prediction_fits_nothing says=depends_on_batch
class StackedModel(StackedModel):
    def predict_scores(self, X):
        E = self.encoder.transform(leaf_indices(self.trees, X))
        return self.regression.predict_proba(np.hstack([E, X - X.min(axis=0)]) if self.keep_raw else E)[:, 1]


# %% wrong raw_columns_only_in_fit check=test_leaves_and_raw says=columns_differ
class StackedModel(StackedModel):
    def predict_scores(self, X):
        return self.regression.predict_proba(self.encoder.transform(leaf_indices(self.trees, X)))[:, 1]


# %% wrong regression_on_the_trees_rows check=test_leaves_only says=regression_rows loses=12
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(X_tree, y_tree, X_tree, y_tree)


# %% wrong trees_see_both_parts check=test_leaves_only says=tree_rows
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(np.vstack([X_tree, X_lr]), np.hstack([y_tree, y_lr]), X_lr, y_lr)


# %% wrong ten_raw_columns check=test_leaves_and_raw
class StackedModel(StackedModel):
    def columns(self, X):
        E = self.encoder.transform(leaf_indices(self.trees, X))
        return np.hstack([E, X[:, :10]]) if self.keep_raw else E

    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(X_tree, y_tree, X_lr, y_lr)
        self.regression.fit(self.columns(X_lr), y_lr)

    def predict_scores(self, X):
        return self.regression.predict_proba(self.columns(X))[:, 1]


# %% wrong raw_never_kept check=test_leaves_and_raw says=keep_raw_ignored
class StackedModel(StackedModel):
    def __init__(self, trees, keep_raw=False):
        super().__init__(trees)


# %% wrong leaf_numbers_as_features check=test_leaves_only says=leaves_not_encoded
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.regression = LogisticRegression().fit(leaf_indices(self.trees.fit(X_tree, y_tree), X_lr), y_lr)

    def predict_scores(self, X):
        return self.regression.predict_proba(leaf_indices(self.trees, X))[:, 1]


# %% wrong fits_only_once check=test_model_starts_afresh says=old_fit_kept
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        if not hasattr(self, "encoder"):
            super().fit(X_tree, y_tree, X_lr, y_lr)


# %% wrong regression_kept_on_the_class check=test_model_starts_afresh says=models_share_state
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(X_tree, y_tree, X_lr, y_lr)
        StackedModel.regression = vars(self).pop("regression")


# %% wrong strict_encoder_inside check=test_scores_unseen_leaves says=unseen_raises
from sklearn.preprocessing import OneHotEncoder


class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(X_tree, y_tree, X_lr, y_lr)
        self.encoder = OneHotEncoder().fit(leaf_indices(self.trees, X_lr))


# %% wrong raw_columns_standardised check=test_leaves_and_raw says=wrong_scores
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.scale = X_lr.std(axis=0)
        super().fit(X_tree / self.scale, y_tree, X_lr / self.scale, y_lr)

    def predict_scores(self, X):
        return super().predict_scores(X / self.scale)


# %% wrong own_random_state check=test_leaves_only says=wrong_scores
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.trees.set_params(random_state=42)
        super().fit(X_tree, y_tree, X_lr, y_lr)


# %% wrong balanced_regression check=test_leaves_only says=classes_weighted
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        super().fit(X_tree, y_tree, X_lr, y_lr)
        features = _features(self, leaf_indices(self.trees, X_lr), X_lr)
        self.regression = LogisticRegression(class_weight="balanced").fit(features, y_lr)


# %% wrong each_batch_centred check=test_prediction_fits_nothing says=depends_on_batch loses=3
right_features = _features


def _features(model, leaves, X):
    return right_features(model, leaves, X - X.mean(axis=0))


# %% wrong encoder_on_as_many_rows check=test_scores_unseen_leaves says=wrong_when_lopsided loses=2
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.trees.fit(X_tree, y_tree)
        leaves, self.encoder = leaf_indices(self.trees, X_lr), LeafEncoder()
        self.encoder.fit(leaves[: len(X_tree)])
        self.regression = LogisticRegression().fit(_features(self, leaves, X_lr), y_lr)
