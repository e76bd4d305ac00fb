"""Forests of many trees at the price of a few.

Nearly all the cost of a small tree is scikit-learn's validation of its input. While the student's method
runs, a tree's `fit` only notes what a real root would show, and its `predict` returns its first column.
"""

from typing import Any

import numpy as np

from checkkit import Handle, StudentError, replacing
from public_checks import fitted_forest


def _fit(self: Any, X: Any, y: Any, sample_weight: Any = None, check_input: bool = True) -> Any:
    from types import SimpleNamespace

    self.all_fitted_ = globals().setdefault("all_fitted", [])  # Each call of the method has its own globals.
    self.all_fitted_.append(0)
    labels = np.ravel(y)
    n_rows, self.n_features_in_ = np.shape(X)
    if n_rows != len(labels) or not self.n_features_in_:
        raise ValueError
    self.classes_ = np.unique(labels)
    weights = np.bincount(np.searchsorted(self.classes_, labels), sample_weight)
    count = n_rows if sample_weight is None else np.count_nonzero(sample_weight)
    self.tree_ = SimpleNamespace(value=weights[None, None], n_node_samples=np.array([count]))
    return self


def _predict(self: Any, X: Any, check_input: bool = True) -> np.ndarray:
    return np.asarray(X)[:, 0].astype(int)


def quick(method: Handle) -> Handle:
    tree = "sklearn.tree.DecisionTreeClassifier"
    return replacing(method, {f"{tree}.fit": _fit, f"{tree}.predict": _predict})


def quick_forest(student: Any, X: np.ndarray, y: np.ndarray, n_trees: int | None = None) -> Handle:
    """A forest whose trees show only their roots. Code that needs more of them gets real trees."""
    settings = {} if n_trees is None else {"n_estimators": n_trees}
    forest = student.RandomForestClassifier(**settings)
    try:
        quick(forest.fit)(X, y)
    except StudentError:
        return fitted_forest(student, X, y, **settings)
    return forest
