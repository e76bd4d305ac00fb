"""Questions that scikit-learn asks on every call, answered once in the template.

They are a third of the cost of a small model. The answers are the libraries' own, and all validation stays.
"""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def answer_in_advance() -> None:
    """For the libraries that have been imported so far."""
    if frames := sys.modules.get("narwhals.stable.v2.dependencies"):
        for name in {"is_into_dataframe", "is_into_series"} & vars(frames).keys():
            setattr(frames, name, _settled_for_arrays(getattr(frames, name)))
    if base := sys.modules.get("sklearn.base"):
        estimators = [base.BaseEstimator]
        for estimator in estimators:
            estimators += estimator.__subclasses__()
        for function in {np.unique, *(vars(estimator).get("__init__") for estimator in estimators)} - {None}:
            vars(function)["__signature__"] = inspect.signature(function)


def _settled_for_arrays(question: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Neither type can be given attributes, so one instance speaks for all."""
    answers = {np.ndarray: question(np.empty(0)), list: question([])}
    return lambda value: answers[type(value)] if type(value) in answers else question(value)
