"""Right answers in other styles. Each must earn everything."""


# %% right global_numpy
def bootstrap_sample(X, y):
    rows = np.random.choice(len(y), len(y), replace=True)
    return X[rows, :], y[rows]


def feature_subset(n_features):
    size = max(1, int(np.floor(np.log2(n_features))))
    return np.sort(np.random.choice(n_features, size, replace=False))


def majority_vote(predictions):
    winners = []
    for votes in predictions.T:
        labels, counts = np.unique(votes, return_counts=True)
        winners.append(labels[counts == counts.max()][-1])
    return np.array(winners)


class RandomForestClassifier:
    def __init__(self, n_estimators=10):
        self.n_estimators = n_estimators

    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for number in range(self.n_estimators):
            print("Training tree", number)
            X_sample, y_sample = bootstrap_sample(X, y)
            columns = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X_sample[:, columns], y_sample))
            self.feature_indices.append(columns)

    def predict(self, X):
        assert hasattr(self, "models"), "not fitted"
        votes = [self.models[i].predict(X[:, self.feature_indices[i]]) for i in range(self.n_estimators)]
        return majority_vote(np.vstack(votes))


# %% right plain_loops
import random
from collections import Counter


def bootstrap_sample(X, y):
    rows = [random.randrange(len(X)) for _ in X]
    return [list(X[row]) for row in rows], [y[row] for row in rows]


def feature_subset(n_features):
    size = 1
    while 2 ** (size + 1) <= n_features:
        size += 1
    return random.sample(range(n_features), size)


def majority_vote(predictions):
    return [Counter(votes).most_common(1)[0][0] for votes in zip(*predictions, strict=True)]


class RandomForestClassifier:
    def __init__(self, n_estimators=10):
        self.n_estimators = n_estimators
        self.models = None

    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        while len(self.models) < self.n_estimators:
            rows, labels = bootstrap_sample(X, y)
            columns = feature_subset(len(X[0]))
            tree = DecisionTreeClassifier()
            tree.fit([[row[column] for column in columns] for row in rows], labels)
            self.models.append(tree)
            self.feature_indices.append(columns)

    def predict(self, X):
        if self.models is None:
            raise Exception("fit first")
        labels = []
        for row in X:
            votes = []
            for tree, columns in zip(self.models, self.feature_indices, strict=True):
                votes.append(tree.predict([[row[column] for column in columns]]))
            labels.append(majority_vote(votes)[0])
        return labels


# %% right new_generator_and_random_ties
def bootstrap_sample(X, y):
    rows = np.random.default_rng().integers(0, X.shape[0], X.shape[0])
    return [X.take(rows, axis=0), y.take(rows)]


def feature_subset(n_features):
    order = np.random.default_rng().random(n_features).argsort()
    return tuple(order[: max(n_features.bit_length() - 1, 1)])


def majority_vote(predictions):
    agreeing = (predictions[:, None] == predictions[None]).sum(axis=1)
    speaker = (agreeing + np.random.default_rng().random(agreeing.shape)).argmax(axis=0)
    return predictions[speaker, np.arange(predictions.shape[1])]


# %% right one_seeded_generator
generator = np.random.default_rng(42)


def bootstrap_sample(X, y):
    counts = generator.multinomial(len(X), np.full(len(X), 1 / len(X)))
    return np.repeat(X, counts, axis=0), np.repeat(y, counts)


def feature_subset(n_features):
    chosen = set()
    while len(chosen) < max(1, int(np.log(n_features) / np.log(2) + 1e-9)):
        chosen.add(int(generator.integers(n_features)))
    return list(chosen)


# %% right subset_as_a_set
def feature_subset(n_features):
    return set(np.random.permutation(n_features)[: max(1, int(np.log2(n_features)))].tolist())


class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.feature_indices = [sorted(feature_subset(X.shape[1])) for _ in range(self.n_estimators)]
        self.models = [
            DecisionTreeClassifier().fit(*bootstrap_sample(X[:, c], y)) for c in self.feature_indices
        ]


# %% right data_frames
import pandas as pd


def bootstrap_sample(X, y):
    sample = pd.DataFrame(X).sample(frac=1, replace=True)
    return sample, pd.Series(y[sample.index])


def feature_subset(n_features):
    return pd.Series(range(n_features)).sample(max(1, int(np.log2(n_features))))


def majority_vote(predictions):
    return pd.DataFrame(predictions).apply(lambda votes: max(votes, key=list(votes).count))


class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            frame, labels = bootstrap_sample(X, y)
            frame = frame[feature_subset(X.shape[1])]
            self.models.append(DecisionTreeClassifier().fit(frame, labels))
            self.feature_indices.append(frame.columns)
        return self


# %% right sample_weights_and_square_root
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted


class RandomForestClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, n_estimators=10, random_state=0):
        self.n_estimators, self.random_state = n_estimators, random_state

    def fit(self, X, y):
        state, (n, d) = np.random.RandomState(self.random_state), X.shape
        self.classes_ = np.unique(y)
        self.feature_indices = np.array(
            [state.permutation(d)[: int(d**0.5)] for _ in range(self.n_estimators)]
        )
        self.models = []
        for columns in self.feature_indices:
            draws = np.bincount(state.randint(n, size=n), minlength=n)
            self.models.append(DecisionTreeClassifier().fit(X[:, columns], y, sample_weight=draws))
        return self

    def predict(self, X):
        check_is_fitted(self)
        trees = zip(self.models, self.feature_indices, strict=True)
        counts = sum(tree.predict(X[:, columns])[:, None] == self.classes_ for tree, columns in trees)
        return self.classes_[counts.argmax(axis=1)]


# %% right threads_and_entropy
from joblib import Parallel, delayed


def grow_tree(X, y, seed):
    generator = np.random.default_rng(seed)
    rows = generator.integers(len(X), size=len(X))
    columns = generator.choice(X.shape[1], max(1, X.shape[1] // 4), replace=False)
    return DecisionTreeClassifier(criterion="entropy").fit(X[np.ix_(rows, columns)], y[rows]), columns


class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        seeds = np.random.randint(2**31 - 1, size=self.n_estimators)
        grown = Parallel(n_jobs=2, prefer="threads")(delayed(grow_tree)(X, y, seed) for seed in seeds)
        self.models, self.feature_indices = zip(*grown, strict=True)
        return self


# %% right encoded_labels
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.labels = list(dict.fromkeys(y))
        return super().fit(X, np.array([self.labels.index(label) for label in y]))

    def predict(self, X):
        return np.array([self.labels[code] for code in super().predict(X)], dtype=object)


# %% right shallow_balanced_trees
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        settings = {"max_depth": 5, "min_samples_leaf": 3, "class_weight": "balanced", "random_state": 0}
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            columns = np.random.permutation(X.shape[1])[: max(1, X.shape[1] // 2)]
            tree = DecisionTreeClassifier(max_features="sqrt", **settings)
            self.models.append(tree.fit(*bootstrap_sample(X[:, columns], y)))
            self.feature_indices.append(columns)


# %% right random_thresholds_and_sizes
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        (n, d), self.models, self.feature_indices = X.shape, [], []
        for _ in range(self.n_estimators):
            columns = np.random.permutation(d)[: max(1, int(d * np.random.uniform(0.4, 0.9)))]
            shares = np.random.multinomial(n, np.ones(n) / n) / n
            tree = DecisionTreeClassifier(splitter="random")
            self.models.append(tree.fit(X[:, columns], y, sample_weight=shares))
            self.feature_indices.append(columns.tolist())


# %% right soft_voting
class RandomForestClassifier(RandomForestClassifier):
    def predict(self, X):
        assert self.models, "fit first"
        labels = np.unique(np.concatenate([tree.classes_ for tree in self.models]))
        totals = np.zeros((len(X), len(labels)))
        for tree, columns in zip(self.models, self.feature_indices, strict=True):
            totals[:, np.searchsorted(labels, tree.classes_)] += tree.predict_proba(X[:, columns])
        return labels[totals.argmax(axis=1)]
