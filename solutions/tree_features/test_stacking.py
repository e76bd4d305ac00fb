"""Hidden checks of `StackedModel`, against the model that the lesson describes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from checkkit import StudentError, close, constant, expect, fail, level
from public_checks import numbers_from, scores_from
from solutions.tree_features.oracle import Stack, draw_parts, fitted_on_wrong_rows, grown, leaves_of

# The regression has one optimum. Column order, float32 and the solver's stopping point move a score far less.
TOLERANCE = constant("score_tolerance")
KINDS = [RandomForestClassifier, GradientBoostingClassifier]


class Case(NamedTuple):
    trees: object
    keep_raw: bool
    parts: list
    right: Stack
    X: np.ndarray


@lru_cache(maxsize=10)
def case_for(seed, kind, keep_raw, unseen=False):
    """The narrow raw column and the last one have weight, so that rescaling or dropping them always shows."""
    rng = np.random.default_rng(seed)
    while True:
        case = draw_case(rng, kind(n_estimators=3, max_depth=4, random_state=seed), keep_raw, unseen)
        if not keep_raw or np.abs(case.right.regression.coef_[0][-11:][[2, 10]]).min() > 0.25:
            return case


def draw_case(rng, trees, keep_raw, unseen):
    """Unless `unseen`, the rows reach exactly the leaves that the encoder saw: the rest has other checks."""
    parts = tree, (X_lr, y_lr), (X, _) = draw_parts(rng)
    ensemble = grown(trees, tree)
    if unseen:
        leaves, counts = np.unique(leaves_of(ensemble, X)[:, 0], return_counts=True)
        rows = np.flatnonzero(leaves_of(ensemble, X_lr)[:, 0] != leaves[counts.argmin()])[:40]
        parts[1] = X_lr[rows], np.r_[0, 1, y_lr[rows[2:]]]
    right = Stack(ensemble, keep_raw, parts[1])
    return Case(trees, keep_raw, parts, right, X if unseen else np.vstack([X[right.has_seen(X)], X_lr]))


@lru_cache(maxsize=1)
def lopsided_case(seed):
    """Few rows for the trees, and many for the regression, of which the first miss leaves that matter."""
    rng, trees = np.random.default_rng(seed), RandomForestClassifier(2, max_depth=3, random_state=seed)
    while True:
        (X_tree, y_tree), (X, y), _ = draw_parts(rng)
        tree = X_tree[:40], y_tree[:40]
        ensemble = grown(trees, tree)
        order = leaves_of(ensemble, X)[:, 0].argsort()
        X, y = X[order], y[order]
        right, partial = Stack(ensemble, False, (X, y)), Stack(ensemble, False, (X, y), encoded=X[:60])
        if not close(partial.scores(X), right.scores(X), 5 * TOLERANCE):
            return Case(trees, False, [tree, (X, y)], right, X)


@lru_cache(maxsize=10)
def mistaken_scores(*which):
    _, keep_raw, parts, right, X = case_for(*which)
    models = [
        ("keep_raw_ignored", Stack(right.trees, not keep_raw, parts[1])),
        ("leaves_unused", Stack(None, True, parts[1])),
        ("leaves_not_encoded", Stack(right.trees, keep_raw, parts[1], encode=False)),
        *fitted_on_wrong_rows(right, parts),
    ]
    balanced = LogisticRegression(class_weight="balanced").fit(right.features(parts[1][0]), parts[1][1])
    return [
        ("classes_weighted", balanced.predict_proba(right.features(X))[:, 1]),
        ("wrong_class", 1 - right.scores(X)),
        ("trees_alone", right.trees.predict_proba(X)[:, 1]),
        *((key, model.scores(X)) for key, model in models),
    ]


def fitted_model(student, case):
    model = (
        student.StackedModel(case.trees, keep_raw=True) if case.keep_raw else student.StackedModel(case.trees)
    )
    model.fit(*case.parts[0], *case.parts[1])
    return model


def cause_of_mismatch(case):
    return "columns_differ" if case.keep_raw else "encoder_refitted"


def expect_scores(model, *which):
    case = case_for(*which)
    scores, right = scores_from(model, case.X, cause_of_mismatch(case)), case.right.scores(case.X)
    if not close(scores, right, TOLERANCE):
        gap, key = min((np.abs(scores - wrong).max(), key) for key, wrong in mistaken_scores(*which))
        fail(key if gap < 2 * TOLERANCE else "wrong_scores")
    return scores


@level("stacking", points=5)
def test_leaves_only(student, seed):
    """By default, the scores are the probabilities of a regression on the encoded leaves."""
    for kind in KINDS:
        expect_scores(fitted_model(student, case_for(seed, kind, False)), seed, kind, False)


def is_right_but_for_batches(student, seed, kind, model):
    """So is a model that centres whatever rows it gets. Another check charges for that."""
    case = case_for(seed, kind, True)
    X_lr = case.parts[1][0]
    is_right = close(scores_from(model, X_lr), case.right.scores(X_lr), TOLERANCE)
    return is_right and depends_on_batch(student, seed)


@level("stacking", points=5)
def test_leaves_and_raw(student, seed):
    """With keep_raw=True, the regression also gets the original columns."""
    for kind in KINDS:
        case = case_for(seed, kind, True)
        model = fitted_model(student, case)
        scores = scores_from(model, case.X, "columns_differ")
        is_right = close(scores, case.right.scores(case.X), TOLERANCE)
        if not is_right and not is_right_but_for_batches(student, seed, kind, model):
            expect_scores(model, seed, kind, True)
        expect(not close(scores, scores.round(4), 1e-9), "scores_rounded")


def depends_on_batch(student, seed):
    for kind, keep_raw in zip(KINDS, (False, True), strict=True):
        case = case_for(seed, kind, keep_raw)
        model = fitted_model(student, case)
        expect(np.ptp(scores_from(model, case.X, cause_of_mismatch(case))) > 0, "wrong_scores")
        scores = numbers_from(model, case.X)
        for rows in (slice(3), slice(None, None, -1), slice(1)):
            if not close(numbers_from(model, case.X[rows]), scores[rows], 1e-4):
                return True
    return False


@level("stacking", points=3)
def test_prediction_fits_nothing(student, seed):
    """A row's score does not depend on the rows that come with it."""
    expect(not depends_on_batch(student, seed), "depends_on_batch")


@level("stacking", points=2)
def test_scores_unseen_leaves(student, seed):
    """Every leaf that the regression part reaches counts, and rows that reach another get a score too."""
    which = seed, RandomForestClassifier, False, True
    model = fitted_model(student, case_for(*which))
    case = case_for(*which)
    X_lr = case.parts[1][0]
    own_scores = scores_from(model, X_lr)  # If this fails, unseen leaves are not why.
    expect(np.ptp(own_scores) > 0, "wrong_scores")
    try:
        scores_from(model, case.X)
    except StudentError as error:
        expect(error.cause != "exception", "unseen_raises", kind=error.kind, detail=error.detail)
        raise
    if close(own_scores, case.right.scores(X_lr), TOLERANCE):  # Another model has cost its points elsewhere.
        expect_scores(model, *which)
        case = lopsided_case(seed)
        scores = scores_from(fitted_model(student, case), case.X)
        expect(close(scores, case.right.scores(case.X), TOLERANCE), "wrong_when_lopsided")


@level("stacking", points=2)
def test_model_starts_afresh(student, seed):
    """A second fit forgets the first, and two models share nothing."""
    case = case_for(seed, GradientBoostingClassifier, False)
    model = fitted_model(student, case)
    scores = scores_from(model, case.X)
    expect(np.ptp(scores) > 0, "wrong_scores")
    other = student.StackedModel(case.trees)
    other.fit(*case.parts[2], *case.parts[0])
    expect(close(scores_from(model, case.X, "models_share_state"), scores, TOLERANCE), "models_share_state")
    other.fit(*case.parts[0], *case.parts[1])
    expect(close(scores_from(other, case.X, "old_fit_kept"), scores, TOLERANCE), "old_fit_kept")
