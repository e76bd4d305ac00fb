"""Hidden checks of the experiment. They ask for each model's own AUC, never for a ranking of the models."""

from functools import lru_cache
from itertools import permutations

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from checkkit import StudentError, as_list, as_numbers, close, expect, fail, level, replacing, shared
from public_checks import MODELS, aucs_from, band_runs, runs_from
from solutions.tree_features.oracle import Stack, draw_part, draw_parts, fitted_on_wrong_rows, grown

OTHER_PENALTIES = [("wrong_model_auc", {"C": C}) for C in (0.1, 10, 1e6)]


def auc_range(y, scores, noise=0.002):
    """Pairs whose scores are all but tied may count either way, so rounding cannot fail a right answer."""
    gaps = scores[y == 1, None] - scores[y == 0]
    return (gaps > noise).mean(), (gaps > -noise).mean()


def auc(y, scores):
    return np.mean(auc_range(y, scores, 1e-12))


def within(value, bounds):
    return bounds[0] - 1e-6 <= value <= bounds[1] + 1e-6


class Experiment:
    def __init__(self, rng):
        self.parts = tree, lr, (X, y) = draw_parts(rng)
        # Varied trees leave few tied scores, which keeps the ranges narrow.
        settings = {"max_depth": 5, "min_samples_leaf": 6, "random_state": int(rng.integers(10_000))}
        self.forest = RandomForestClassifier(3, max_features=1, **settings)
        self.gbdt = GradientBoostingClassifier(n_estimators=3, max_features=2, **settings)
        ensembles = grown(self.forest, tree), grown(self.gbdt, tree)
        stacked = [Stack(trees, keep_raw, lr) for trees in ensembles for keep_raw in (False, True)]
        self.models = models = dict(zip(MODELS, [Stack(None, True, lr), *stacked], strict=True))
        # Unseen leaves belong to earlier levels.
        seen = models["rf_leaves"].has_seen(X) & models["gbdt_leaves"].has_seen(X)
        # With class sizes that end in 9, the only AUCs with few decimals are 0, 0.5 and 1.
        classes = [np.flatnonzero(seen & (y == label)) for label in (0, 1)]
        kept = np.sort(np.hstack([rows[: len(rows) // 10 * 10 - 1] for rows in classes]))
        self.parts[2] = X, y = X[kept], y[kept]
        scores = {name: model.scores(X) for name, model in models.items()}
        self.right = {name: auc(y, scores[name]) for name in MODELS}
        self.ranges = {name: auc_range(y, scores[name]) for name in MODELS}
        self.ranges["raw"] = auc_range(y, scores["raw"], 0.0005)  # It has no order of columns to choose.
        self.slips = [
            ("predict_used", {name: auc(y, scores[name].round()) for name in MODELS}),
            ("auc_mirrored", {name: 1 - self.right[name] for name in MODELS}),
            ("tested_on_training", {name: auc(lr[1], models[name].scores(lr[0])) for name in MODELS}),
        ]
        rescaled = make_pipeline(StandardScaler(), LogisticRegression()).fit(*lr)
        self.slips.append(("raw_rescaled", {"raw": auc(y, rescaled.decision_function(X))}))
        for key, settings in [("classes_weighted", {"class_weight": "balanced"}), *OTHER_PENALTIES]:
            model = LogisticRegression(**settings).fit(*lr)
            self.slips.append((key, {"raw": auc(y, model.decision_function(X))}))
        reseeded = grown(clone(self.forest).set_params(random_state=42), tree)
        for name, keep_raw in [("rf_leaves", False), ("rf_leaves_raw", True)]:
            self.slips.append(("wrong_model_auc", {name: auc(y, Stack(reseeded, keep_raw, lr).scores(X))}))
        self.mistaken = {}

    def tells_apart(self):
        """One AUC is below 0.5, and no model's range holds another model's AUC or what a slip would give.

        Each does hold its own AUC to four places, so that rounding costs one check on every seed.
        """
        if not all(within(round(self.right[name], 4), self.ranges[name]) for name in MODELS):
            return False
        values = [(self.right[other], name) for name, other in permutations(MODELS, 2)]
        values += [(aucs[name], name) for _, aucs in self.slips for name in aucs]
        return self.right["raw"] < 0.5 and not any(within(value, self.ranges[name]) for value, name in values)

    def mistakes(self, name):
        """What each common mistake would give as this model's AUC, the likeliest first."""
        if name not in self.mistaken:
            X, y = self.parts[2]
            refitted = fitted_on_wrong_rows(self.models[name], self.parts)
            predict_used, *other_slips = [(key, aucs[name]) for key, aucs in self.slips if name in aucs]
            self.mistaken[name] = [
                predict_used,
                *(("models_mixed_up", value) for other, value in self.right.items() if other != name),
                *((key, auc(y, model.scores(X))) for key, model in refitted),
                *other_slips,
            ]
        return self.mistaken[name]

    def catches_raw(self):
        """raw has a check of its own, so no other model makes up for a mistake that gives a right AUC."""
        values = [value for key, value in self.mistakes("raw") if key != "tree_rows"]  # It has no trees.
        return not any(within(value, self.ranges["raw"]) for value in values)


@lru_cache(maxsize=4)
def experiment_for(seed):
    rng = np.random.default_rng(seed)
    while not ((experiment := Experiment(rng)).tells_apart() and experiment.catches_raw()):
        pass
    return experiment


@shared
def results(student, seed):
    experiment = experiment_for(seed)
    return aucs_from(student, experiment.parts, experiment.forest, experiment.gbdt)


def diagnose(student, seed, name, value):
    """AUCs often agree by chance, so one mistake alone must explain those of two experiments."""
    second = experiment_for(seed + 1)
    again = results(student, seed + 1)[name]
    pairs = zip(experiment_for(seed).mistakes(name), second.mistakes(name), strict=True)
    gaps = [(max(abs(value - one), abs(again - other)), key) for (key, one), (_, other) in pairs]
    gap, key = min(gaps, key=lambda pair: pair[0])
    return key if gap < 3e-4 else "wrong_model_auc"


def expect_aucs(student, seed, names):
    experiment = experiment_for(seed)
    aucs = results(student, seed)
    for name in names:
        if not within(aucs[name], experiment.ranges[name]):
            fail(diagnose(student, seed, name, aucs[name]), name=name)
    return np.array([aucs[name] for name in names])


@level("experiment", points=3)
def test_raw_auc(student, seed):
    """raw is the test AUC of a regression on the original columns of the regression part."""
    expect_aucs(student, seed, ["raw"])


@level("experiment", points=3)
def test_leaves_aucs(student, seed):
    """rf_leaves and gbdt_leaves are the test AUCs of the models on leaves alone."""
    aucs = expect_aucs(student, seed, ["rf_leaves", "gbdt_leaves"])
    expect(not close(aucs, aucs.round(5), 1e-12), "auc_rounded")


@level("experiment", points=3)
def test_concatenated_aucs(student, seed):
    """rf_leaves_raw and gbdt_leaves_raw are the test AUCs of the models on leaves and original columns."""
    expect_aucs(student, seed, ["rf_leaves_raw", "gbdt_leaves_raw"])


def own_parts(student, dataset, seed):
    parts = []
    for part in as_list(student.three_way_split(*dataset, seed), 3):
        X, y = as_list(part, 2)
        X = as_numbers(X, (None, 11))
        parts.append((X, as_numbers(y, (len(X),)).astype(int)))
    return parts


def digest_of_inputs(parts, forest, gbdt, names=tuple(MODELS)):
    """Serves as compare_models, and fits nothing. Code that relies on the order of its keys will not pass."""
    import zlib

    arrays = [np.asarray(array, float).tobytes() for part in parts for array in part]
    settings = repr([forest.get_params(), gbdt.get_params()]).encode()
    values = np.random.default_rng([zlib.crc32(item) for item in [*arrays, settings]]).random(len(names))
    return dict(zip(names[::-1], values.tolist(), strict=True))


def only_passes_on(student, datasets, models):
    """Whether repeat_experiment is seen to give compare_models the right inputs, and to file its results."""
    try:
        if close(*band_runs(student)):  # Perhaps compare_models refills one dict, which a digest would hide.
            return False
        quick = replacing(student.repeat_experiment, {"__main__.compare_models": digest_of_inputs})
        runs = runs_from(quick, datasets, *models)
    except (StudentError, AssertionError):
        return False
    digests = [digest_of_inputs(own_parts(student, data, seed), *models) for seed, data in datasets.items()]
    return close(runs, [[digest[name] for name in MODELS] for digest in digests], 1e-12)


@level("experiment", points=3)
def test_each_seed_has_its_run(student, rng):
    """Each data set is split with its own seed, and the AUCs come in the order of datasets."""
    settings = {"n_estimators": 2, "max_depth": 2, "min_samples_leaf": 12, "max_features": 3}
    settings["random_state"] = int(rng.integers(100))
    models = RandomForestClassifier(**settings), GradientBoostingClassifier(**settings)
    datasets = {int(rng.integers(low, 2 * low)): draw_part(rng, 240) for low in (5000, 100)}
    if only_passes_on(student, datasets, models):
        return
    runs = runs_from(student.repeat_experiment, datasets, *models)
    expect(not close(runs[0], runs[1]), "runs_identical")
    # Comparing with the student's own functions keeps their mistakes from costing this check too.
    splits = [own_parts(student, dataset, seed) for seed, dataset in datasets.items()]
    expected = np.array([list(aucs_from(student, parts, *models).values()) for parts in splits])
    if not close(runs, expected, 0.005):
        fail("runs_reordered" if close(runs[::-1], expected, 0.005) else "wrong_runs")
