"""The public checks. Your notebook's self-check cells run them, and so does the grader."""

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from checkkit import StudentError, as_dict, as_list, as_number, as_numbers, close, expect, fail, level, shared

PARTS = ["tree", "lr", "test"]
MODELS = ["raw", "rf_leaves", "rf_leaves_raw", "gbdt_leaves", "gbdt_leaves_raw"]


def numbered_rows(y):
    """A table whose first column is the row's number."""
    return np.arange(len(y))[:, None] + np.array([0.0, 0.25, 0.5])


def split_rows(student, y, seed):
    """Split a numbered table. Gives each part's row numbers, and each part's labels."""
    X, rows, labels = numbered_rows(y), [], []
    for name, part in zip(PARTS, as_list(student.three_way_split(X, y, seed), 3), strict=True):
        X_part, y_part = as_list(part, 2, f"(X_{name}, y_{name})")
        X_part = as_numbers(X_part, (None, 3), f"X_{name}")
        numbers = X_part[:, 0].clip(0, len(y) - 1).astype(int)
        expect(len(numbers), "empty_part", part=name)
        expect(close(X_part, X[numbers]), "rows_altered", part=name)
        rows.append(numbers)
        labels.append(as_numbers(y_part, (len(numbers),), f"y_{name}"))
    return rows, labels


def expect_sizes(rows, n):
    sizes = [len(part) for part in rows]
    fits = abs(sizes[0] - n / 4) < 1 and abs(sizes[1] - n / 4) < 1 and abs(sizes[2] - n / 2) < 2
    expect(fits, "part_sizes", n=n, expected=[n // 4, n // 4, n - n // 4 * 2], actual=sizes)


def expect_each_row_once(rows, n):
    counts = np.array([np.bincount(part, minlength=n) for part in rows])
    tree, lr, test = counts > 0
    expect(not (test & (tree | lr)).any(), "test_leak")
    expect(not (tree & lr).any(), "training_leak")
    expect(counts.max() == 1, "rows_repeated")
    expect(counts.sum() == n, "rows_lost", n=n, lost=n - counts.sum())


@level("split", points=1)
def test_split_example(student):
    """Eight rows are split into two, two and four, and the seed decides how."""
    y = np.array([0, 0, 0, 0, 1, 1, 1, 1])
    rows, _ = split_rows(student, y, 1)
    expect_each_row_once(rows, 8)
    expect_sizes(rows, 8)
    y = np.tile(y, 25)
    first, again, other = (split_rows(student, y, seed) for seed in (1, 1, 2))
    expect_own_labels(*other, y)
    expect(close(first[0][0], again[0][0]), "seed_not_repeatable", seed=1)
    expect(not close(first[0][0], other[0][0]), "seed_ignored")


def expect_own_labels(rows, labels, y):
    expect(close(np.hstack(labels), y[np.hstack(rows)]), "labels_apart")


def expect_shuffled(rows, n):
    # A part misses a given 100 rows with chance below 0.75 ** 100 = 3e-13.
    expect(all(len(set(4 * part // n)) == 4 for part in rows), "not_shuffled")


@level("split", points=5)
def test_sorted_table_is_dealt(student):
    """The parts of a sorted table share no row, draw on all of it, and keep their labels."""
    y = np.repeat([0, 1], 200)
    rows, labels = split_rows(student, y, 3)
    expect_each_row_once(rows, 400)
    expect_own_labels(rows, labels, y)
    expect_shuffled(rows, 400)


def expect_leaves(student, model, X, expected):
    try:
        result = student.leaf_indices(model, X)
    except StudentError as error:
        no_third_axis = error.kind in ("IndexError", "AxisError") and "dimension" in error.detail
        expect(not (no_third_axis and isinstance(model, RandomForestClassifier)), "forest_has_two_axes")
        raise
    if isinstance(result, np.ndarray) and result.shape != expected.shape:
        shapes = {"wanted": str(expected.shape), "shape": str(result.shape)}
        expect(result.ndim != 3, "third_axis", **shapes)
        expect(result.shape != expected.shape[::-1], "leaves_transposed", **shapes)
        expect(result.ndim > 1 or result.size != expected.size, "axis_lost", **shapes)
        expect(result.shape not in [(len(X),), (len(X), 1)], "one_column", **shapes)
    leaves = as_numbers(result, expected.shape)
    if not close(leaves, expected):
        wrapped = close(leaves % 256, expected % 256) and np.abs(leaves).max() < 256
        expect(not wrapped, "leaves_overflow", expected=expected, actual=leaves)
        key = "leaves_transposed" if close(leaves.T, expected) else "not_leaf_numbers"
        fail(key, wanted=str(expected.shape), shape=str(leaves.shape), expected=expected, actual=leaves)


def expect_stump_leaves(student, model):
    X = np.array([[0.0], [1.0], [2.0], [3.0]])
    expect_leaves(student, model.fit(X, [0, 0, 1, 1]), X, np.array([[1, 1], [1, 1], [2, 2], [2, 2]]))


@level("leaves", points=1)
def test_forest_example(student):
    """The worked example, with a forest of two stumps."""
    expect_stump_leaves(student, RandomForestClassifier(2, max_depth=1, bootstrap=False, random_state=0))


@level("leaves", points=1)
def test_gbdt_example(student):
    """The worked example, with a GBDT of two stumps."""
    expect_stump_leaves(student, GradientBoostingClassifier(n_estimators=2, max_depth=1, random_state=0))


def fitted_encoder(student, leaves):
    encoder = student.LeafEncoder()
    encoder.fit(leaves)
    return encoder


def encode(encoder, leaves, width=None):
    encoded = as_numbers(encoder.transform(leaves), (len(leaves), None))
    expect(((encoded == 0) | (encoded == 1)).all(), "not_binary", actual=encoded)
    expect(width in (None, encoded.shape[1]), "width_changed", before=width, now=encoded.shape[1])
    return encoded


def encode_unseen(encoder, leaves, width):
    try:
        return encode(encoder, leaves, width)
    except StudentError as error:
        expect(error.cause != "exception", "unseen_raises", kind=error.kind, detail=error.detail)
        raise


EXAMPLE_LEAVES = np.array([[2, 1], [3, 1], [4, 2], [2, 2]])


@level("one_hot", points=1)
def test_encoder_example(student):
    """In the worked example, E @ E.T counts the shared leaves."""
    E = encode(fitted_encoder(student, EXAMPLE_LEAVES), EXAMPLE_LEAVES)
    counts = [[2, 1, 0, 1], [1, 2, 0, 0], [0, 0, 2, 1], [1, 0, 1, 2]]
    expect(close(E @ E.T, counts), "shared_leaves", expected=counts, actual=(E @ E.T).astype(int))


@level("one_hot", points=1)
def test_unseen_example(student):
    """In the worked example, the row [5, 2] has a single 1."""
    encoder = fitted_encoder(student, EXAMPLE_LEAVES)
    E = encode(encoder, EXAMPLE_LEAVES)
    expect(close(encode(encoder, EXAMPLE_LEAVES[2:3], E.shape[1]), E[2:3]), "columns_moved")
    [row] = encode_unseen(encoder, np.array([[5, 2]]), E.shape[1])
    expect(row.sum() <= 1, "unseen_not_zero", actual=row)
    expect(close(row, E[2] * E[3]) and row.any(), "seen_leaves_lost", actual=row)


def is_rounded(actual, expected):
    return any(close(actual, round(expected, digits), 1e-9) for digits in range(2, 6))


@level("auc", points=1)
def test_auc_examples(student):
    """The two worked examples give 5/6 and 3/4."""
    y = np.array([1, 0, 1, 0, 0])
    for scores, expected in [([0.9, 0.7, 0.6, 0.3, 0.2], 5 / 6), ([0.9, 0.7, 0.6, 0.6, 0.2], 3 / 4)]:
        auc = as_number(student.roc_auc(y, np.array(scores)))
        expect(
            close(auc, expected) or not is_rounded(auc, expected),
            "auc_rounded",
            expected=expected,
            actual=auc,
        )
        expect(close(auc, expected), "wrong_auc", expected=expected, actual=auc)


def band(n):
    """One column, and label 1 in the middle of its range: no straight line separates that."""
    X = np.linspace(-2, 2.5, n)[:, None]
    return X, (np.abs(X[:, 0]) < 1).astype(int)


def small_models():
    settings = {"n_estimators": 2, "max_depth": 2, "random_state": 0}
    return RandomForestClassifier(**settings), GradientBoostingClassifier(**settings)


def numbers_from(model, X, mismatch="encoder_refitted"):
    """`mismatch` is the likely mistake if the regression gets another number of columns than in fit."""
    try:
        result = model.predict_scores(X)
    except StudentError as error:
        expect("features, but LogisticRegression is expecting" not in error.detail, mismatch)
        raise
    if isinstance(result, np.ndarray) and result.shape in [(len(X), 1), (len(X), 2)]:
        result = result[:, -1]  # The shape is the business of one check alone.
    return as_numbers(result, (len(X),))


def scores_from(model, X, mismatch="encoder_refitted"):
    scores = numbers_from(model, X, mismatch)
    if scores.min() < 0:  # Log-odds are the business of one check alone.
        scores = (1 + np.tanh(scores / 2)) / 2
    expect(scores.max() <= 1, "not_probabilities", actual=scores)
    expect(((scores > 0) & (scores < 1)).any(), "labels_as_scores", actual=scores)
    return scores


@level("stacking", points=1)
def test_stacking_example(student):
    """In the worked example, the middle row scores above 0.5 and the outer rows below."""
    for trees in small_models():
        model = student.StackedModel(trees)
        model.fit(*band(60), *band(50))
        scores = scores_from(model, np.array([[-1.5], [0.0], [1.5]]))
        expect(max(scores[0], scores[2]) < 0.5 < scores[1], "band_missed", actual=scores)
    result = model.predict_scores(np.array([[-1.5], [0.0], [1.5]]))
    expect(not (isinstance(result, np.ndarray) and result.shape == (3, 2)), "both_columns")
    expect(as_numbers(result, (3,)).min() >= 0, "not_probabilities", actual=result)


@level("stacking", points=2)
def test_each_part_has_its_job(student):
    """The trees learn from the first part and the regression from the second, with raw columns if asked."""
    X, y = band(60)
    rows = np.array([[-1.5], [0.0], [0.5]])
    # The trees find the band. The second part has zeros in it, and ones only to its left.
    X_lr, y_lr = X, (X[:, 0] < -1).astype(int)
    for keep_raw in (False, True):
        model = student.StackedModel(small_models()[1], keep_raw=keep_raw)
        model.fit(X, y, X_lr, y_lr)
        scores = scores_from(model, rows, "columns_differ" if keep_raw else "encoder_refitted")
        expect(scores[1] < 0.4 and scores[0] > 0.6, "second_part_ignored", actual=scores)
        same_leaves_differ = not close(scores[1], scores[2], 1e-9)
        expect(same_leaves_differ == keep_raw, "raw_columns_misused", actual=scores)


def aucs_from(student, parts, forest, gbdt):
    found = as_dict(student.compare_models(parts, forest, gbdt), MODELS)
    return {name: as_number(found[name], f'compare_models(…)["{name}"]') for name in MODELS}


def runs_from(repeat_experiment, datasets, forest, gbdt):
    """One row for each seed, and one column for each model."""
    found = as_dict(repeat_experiment(datasets, forest, gbdt), MODELS)
    expect(not isinstance(found["raw"], float), "runs_averaged")
    too_long = isinstance(found["raw"], list) and len(found["raw"]) > len(datasets)
    expect(not too_long, "runs_piled_up", seeds=len(datasets))
    shape = (len(datasets),)
    return np.transpose(
        [as_numbers(found[name], shape, f'repeat_experiment(…)["{name}"]') for name in MODELS]
    )


@level("experiment", points=1)
def test_comparison_example(student):
    """In the worked example, raw is near 0.6 and the four others are above 0.9."""
    aucs = aucs_from(student, [band(60), band(50), band(70)], *small_models())
    fits = 0.5 < aucs["raw"] < 0.7 and all(0.9 < aucs[name] <= 1 + 1e-6 for name in MODELS[1:])
    expect(fits, "band_aucs", actual=aucs)


@shared
def band_runs(student):
    return runs_from(student.repeat_experiment, {0: band(240), 1: band(240)}, *small_models())


@level("experiment", points=1)
def test_repetition_example(student):
    """Two seeds give two AUCs for each model."""
    runs = band_runs(student)
    # Leaves lose only if 60 random rows miss a whole side of the band (3e-7), and even then rarely.
    fits = runs.min() >= 0 and runs.max() <= 1 + 1e-6 and (runs[:, 1:].mean(axis=1) > runs[:, 0]).all()
    expect(fits, "band_runs", actual=runs.T)
