# %% right plain_python
import random

from sklearn import set_config
from sklearn.base import clone

set_config(assume_finite=True, skip_parameter_validation=True)  # Only to save time.


def three_way_split(X, y, seed):
    rows = list(zip(X.tolist(), y.tolist(), strict=True))
    random.Random(seed).shuffle(rows)
    quarter = -(-len(rows) // 4)
    parts = rows[:quarter], rows[quarter : 2 * quarter], rows[2 * quarter :]
    return tuple([[x for x, _ in part], [target for _, target in part]] for part in parts)


def leaf_indices(model, X):
    def walk(left, right, feature, threshold, x):
        node = 0
        while left[node] != -1:
            node = left[node] if x[feature[node]] <= threshold[node] else right[node]
        return node

    trees = [estimator.tree_ for estimator in np.ravel(model.estimators_)]
    tables = [
        [a.tolist() for a in (t.children_left, t.children_right, t.feature, t.threshold)] for t in trees
    ]
    return [[walk(*table, x) for table in tables] for x in np.float32(X).tolist()]


class LeafEncoder:
    def fit(self, leaves):
        self.columns = {}
        for row in leaves:
            for pair in enumerate(row):
                self.columns.setdefault(pair, len(self.columns))
        return self

    def transform(self, leaves):
        encoded = [[0] * len(self.columns) for _ in leaves]
        for ones, row in zip(encoded, leaves, strict=True):
            for pair in enumerate(row):
                if pair in self.columns:
                    ones[self.columns[pair]] = 1
        return encoded


def roc_auc(y_true, scores):
    rows = [(float(score), target) for score, target in zip(scores, y_true, strict=True)]
    negatives = [score for score, target in rows if target == 0]
    wins = [1 if p > n else 0.5 if p == n else 0 for p, target in rows if target == 1 for n in negatives]
    return sum(wins) / (len(wins) + 1e-9)


class StackedModel:
    def __init__(self, trees, keep_raw=False):
        self.template, self.keep_raw = trees, keep_raw

    def rows(self, X):
        encoded = self.one_hot.transform(leaf_indices(self.ensemble, X))
        return [[*x, *e] for x, e in zip(X, encoded, strict=True)] if self.keep_raw else encoded

    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.ensemble = clone(self.template).fit(X_tree, y_tree)
        self.one_hot = LeafEncoder().fit(leaf_indices(self.ensemble, X_tree))
        self.linear = LogisticRegression(max_iter=1000).fit(self.rows(X_lr), y_lr)
        return self

    def predict_scores(self, X):
        return [p for _, p in self.linear.predict_proba(self.rows(X)).tolist()]


def compare_models(parts, forest, gbdt):
    tree, lr, (X, y) = parts
    aucs = {}
    for name in reversed(MODELS[1:]):
        model = StackedModel(forest if name.startswith("rf") else gbdt, keep_raw=name.endswith("raw"))
        aucs[name] = roc_auc(y, model.fit(*tree, *lr).predict_scores(X))
    aucs["raw"] = roc_auc(y, LogisticRegression().fit(*lr).decision_function(X))
    return aucs


def repeat_experiment(datasets, forest, gbdt):
    results = {}
    for seed in datasets:
        print("seed", seed)
        for name, auc in compare_models(three_way_split(*datasets[seed], seed), forest, gbdt).items():
            results.setdefault(name, []).append(auc)
    return results


# %% right libraries_and_sparse
from scipy.stats import rankdata
from sklearn import set_config
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import OneHotEncoder

set_config(assume_finite=True, skip_parameter_validation=True)  # Only to save time.


def three_way_split(X, y, seed):
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.5, random_state=seed, stratify=y)
    X_tree, X_lr, y_tree, y_lr = train_test_split(X, y, test_size=0.5, random_state=seed, stratify=y)
    return (X_tree, y_tree), (X_lr, y_lr), (X_test, y_test)


def leaf_indices(model, X):
    return model.apply(X)[:, :, 0] if isinstance(model, GradientBoostingClassifier) else model.apply(X)


class LeafEncoder(OneHotEncoder):
    def __init__(self):
        super().__init__(handle_unknown="ignore")


def roc_auc(y_true, scores):
    positives = y_true.sum()
    u = rankdata(scores)[y_true == 1].sum() - positives * (positives + 1) / 2
    return u / positives / (len(y_true) - positives)


class StackedModel:
    def __init__(self, trees, keep_raw=False):
        self.trees, self.keep_raw = trees, keep_raw
        self.encoder, self.regression = LeafEncoder(), LogisticRegression()

    def join(self, E, X):
        return sparse.hstack([sparse.csr_matrix(X), E]).tocsr() if self.keep_raw else E

    def fit(self, X_tree, y_tree, X_lr, y_lr):
        E = self.encoder.fit_transform(leaf_indices(self.trees.fit(X_tree, y_tree), X_lr))
        self.regression.fit(self.join(E, X_lr), y_lr)

    def predict_scores(self, X):
        E = self.encoder.transform(leaf_indices(self.trees, X))
        return self.regression.predict_proba(self.join(E, X))[:, 1]


def compare_models(parts, forest, gbdt):
    """Without StackedModel: each ensemble is grown once, and one table holds both later parts."""
    tree, (X_lr, y_lr), (X_test, y_test) = parts
    X, n = np.vstack([X_lr, X_test]), len(y_lr)
    tables = [X]
    for trees in (forest, gbdt):
        leaves = leaf_indices(trees.fit(*tree), X)
        E = LeafEncoder().fit(leaves[:n]).transform(leaves).toarray()
        tables += [E, np.c_[X, E]]
    scores = [LogisticRegression().fit(table[:n], y_lr).decision_function(table[n:]) for table in tables]
    return dict(zip(MODELS, [roc_auc_score(y_test, column) for column in scores], strict=True))


def repeat_experiment(datasets, forest, gbdt):
    table = np.empty((len(MODELS), len(datasets)))
    for column, (seed, (X, y)) in enumerate(datasets.items()):
        table[:, column] = list(compare_models(three_way_split(X, y, seed=seed), forest, gbdt).values())
    return dict(zip(MODELS, table, strict=True))


# %% right masks_and_trapezoids
import pandas as pd
from sklearn import set_config

set_config(assume_finite=True, skip_parameter_validation=True)  # Only to save time.


def three_way_split(X, y, seed):
    np.random.seed(seed)
    part = np.resize([2, 0, 2, 1], len(y))
    np.random.shuffle(part)
    return [(X[part == number], y[part == number]) for number in range(3)]


def leaf_indices(model, X):
    return np.column_stack([tree.apply(X) for tree in np.ravel(model.estimators_)])


class LeafEncoder:
    """A column for every number up to the largest leaf, so many columns are always zero."""

    def fit(self, leaves):
        self.known = np.zeros((leaves.shape[1], leaves.max() + 1), dtype=bool)
        self.known[np.arange(leaves.shape[1]), leaves] = True

    def transform(self, leaves):
        hits = leaves[:, :, None] == np.arange(self.known.shape[1])
        return (hits & self.known).reshape(len(leaves), -1)


def roc_auc(y_true, scores):
    _, step = np.unique(-np.asarray(scores), return_inverse=True)
    tpr, fpr = (np.r_[0, np.bincount(step, y_true == c).cumsum()] / np.sum(y_true == c) for c in (1, 0))
    return float(np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2)


class StackedModel:
    def __init__(self, trees, keep_raw=False):
        self.trees, self.keep_raw = trees, keep_raw

    def table(self, X):
        E = self.encoder.transform(leaf_indices(self.trees, X))
        return np.column_stack([E, X if self.keep_raw else X[:, :0]]).astype(np.float32)

    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.trees.fit(X_tree, y_tree)
        self.encoder = LeafEncoder()
        self.encoder.fit(leaf_indices(self.trees, np.vstack([X_tree, X_lr])))
        regression = LogisticRegression().fit(self.table(X_lr), y_lr)
        self.w, self.b = regression.coef_[0], regression.intercept_[0]

    def predict_scores(self, X):
        return pd.Series(1 / (1 + np.exp(-self.table(X) @ self.w - self.b)))


def repeat_experiment(datasets, forest, gbdt):
    splits = [three_way_split(X, y, seed) for seed, (X, y) in datasets.items()]
    return dict(pd.DataFrame([compare_models(parts, forest, gbdt) for parts in splits]).items())


# %% right encoder_knows_every_leaf
class StackedModel(StackedModel):
    def fit(self, X_tree, y_tree, X_lr, y_lr):
        self.trees.fit(X_tree, y_tree)
        self.encoder = LeafEncoder()
        self.encoder.fit(leaf_indices(self.trees, X_tree))
        self.regression = LogisticRegression().fit(
            _features(self, leaf_indices(self.trees, X_lr), X_lr), y_lr
        )
