"""The reference solution of the decision tree assignment."""

from collections import Counter
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier


def entropy(y: np.ndarray) -> float:
    """The entropy of the labels y, in bits."""
    # BEGIN SOLUTION
    shares = [count / len(y) for count in Counter(y).values()]
    return float(sum(-share * np.log2(share) for share in shares))
    # END SOLUTION


def information_gain(X: np.ndarray, y: np.ndarray, feature: int) -> float:
    """How far the entropy of y falls when the rows are split by the column X[:, feature]."""
    # BEGIN SOLUTION
    column = X[:, feature]
    groups = [y[column == value] for value in set(column)]
    return entropy(y) - sum(len(group) / len(y) * entropy(group) for group in groups)
    # END SOLUTION


def gain_ratio(X: np.ndarray, y: np.ndarray, feature: int) -> float:
    """The information gain of the column X[:, feature] over its intrinsic value; 0 for a constant column."""
    # BEGIN SOLUTION
    intrinsic_value = entropy(X[:, feature])
    return information_gain(X, y, feature) / intrinsic_value if intrinsic_value else 0.0
    # END SOLUTION


def gini_index(X: np.ndarray, y: np.ndarray, feature: int) -> float:
    """The weighted Gini impurity of y after the rows are split by the column X[:, feature]."""
    # BEGIN SOLUTION
    column = X[:, feature]
    groups = [y[column == value] for value in set(column)]

    def gini(labels: np.ndarray) -> float:
        return 1 - sum((count / len(labels)) ** 2 for count in Counter(labels).values())

    return sum(len(group) / len(y) * gini(group) for group in groups)
    # END SOLUTION


def _merit(X: np.ndarray, y: np.ndarray, feature: int) -> float:
    return information_gain(X, y, feature)


class ID3Classifier:
    """A decision tree for categorical columns, grown by information gain."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Grow the tree and store it in self.tree, as {feature: {value: subtree or label}}."""
        # BEGIN SOLUTION
        self.majority: dict[tuple, Any] = {}

        def grow(X: np.ndarray, y: np.ndarray, path: tuple) -> Any:
            counts = Counter(y.tolist())
            self.majority[path] = max(counts, key=counts.__getitem__)
            varying = [feature for feature, column in enumerate(X.T.tolist()) if len(set(column)) > 1]
            if len(counts) == 1 or not varying:
                return self.majority[path]
            best = max(varying, key=lambda feature: _merit(X, y, feature))
            branches = {}
            for value in np.unique(X[:, best]).tolist():
                rows = X[:, best] == value
                branches[value] = grow(X[rows], y[rows], (*path, value))
            return {best: branches}

        self.tree = grow(X, y, ())
        # END SOLUTION

    def predict(self, X: np.ndarray) -> np.ndarray:
        """One label for each row of X. A value with no branch gets the majority label of that node."""
        # BEGIN SOLUTION
        labels = []
        for row in X.tolist():
            node, path = self.tree, []
            while isinstance(node, dict):
                [(feature, branches)] = node.items()
                if row[feature] not in branches:
                    break
                node = branches[row[feature]]
                path.append(row[feature])
            labels.append(self.majority[tuple(path)])
        return np.array(labels)
        # END SOLUTION


def confusion_matrix(y_true: np.ndarray, y_pred: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Entry [i, j] counts the samples of true label labels[i] that are predicted as labels[j]."""
    # BEGIN SOLUTION
    pairs = Counter(zip(y_true, y_pred, strict=True))
    return np.array([[pairs[true, guess] for guess in labels] for true in labels])
    # END SOLUTION


def classification_report(y_true: np.ndarray, y_pred: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    """Precision, recall, F1 and support for each label, with the accuracy and the averages. 0/0 is 0."""
    # BEGIN SOLUTION
    matrix = np.asarray(confusion_matrix(y_true, y_pred, labels))
    hits, support, predicted = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    scores = {
        "precision": hits / np.maximum(predicted, 1),
        "recall": hits / np.maximum(support, 1),
        "f1": 2 * hits / np.maximum(predicted + support, 1),
    }
    report = {**scores, "support": support, "accuracy": hits.sum() / len(y_true)}
    for name, values in scores.items():
        report[f"macro_{name}"] = values.mean()
        report[f"weighted_{name}"] = np.average(values, weights=support)
    return report
    # END SOLUTION


def load_table(path: str) -> tuple[np.ndarray, np.ndarray]:
    """(X, y) from a comma-separated file of integers with no header. The last column is y."""
    # BEGIN SOLUTION
    table = np.loadtxt(path, delimiter=",", dtype=int, ndmin=2)
    return table[:, :-1], table[:, -1]
    # END SOLUTION


def evaluate_tree(train_path: str, test_path: str) -> tuple[DecisionTreeClassifier, dict[str, Any]]:
    """(model, report): scikit-learn's entropy tree fitted on one file, and its report on the other."""
    # BEGIN SOLUTION
    X_train, y_train = load_table(train_path)
    X_test, y_test = load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X_train, y_train)
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y_train, y_test))
    # END SOLUTION
