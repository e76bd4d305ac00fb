# %% wrong ten_thousand_seeds check=test_own_sample_and_seed says=seeds_repeat loses=3
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.choice(len(y), (n_estimators, len(y)))
    trees = [make_tree(random_state=seed) for seed in rng.choice(10_000, n_estimators)]
    tasks = (delayed(tree.fit)(X[rows], y[rows]) for tree, rows in zip(trees, samples, strict=True))
    return Parallel(n_jobs, prefer="threads")(tasks), samples


# %% wrong trees_numbered_for_none check=test_forest_random_state says=tree_seeds_fixed loses=1
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.choice(len(y), (n_estimators, len(y)))
    first = 0 if random_state is None else random_state
    trees = [make_tree(random_state=seed) for seed in range(first, first + n_estimators)]
    tasks = (delayed(tree.fit)(X[rows], y[rows]) for tree, rows in zip(trees, samples, strict=True))
    return Parallel(n_jobs, prefer="threads")(tasks), samples


# %% wrong fitted_without_repeats check=test_own_sample_and_seed says=repeats_not_fitted loses=4
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.choice(len(y), (n_estimators, len(y)))
    distinct = [sorted(set(rows)) for rows in samples]
    trees = [make_tree(random_state=seed) for seed in rng.choice(2**32, n_estimators)]
    tasks = (delayed(tree.fit)(X[rows], y[rows]) for tree, rows in zip(trees, distinct, strict=True))
    return Parallel(n_jobs, prefer="threads")(tasks), samples


# %% wrong seeds_too_large check=test_own_sample_and_seed says=no_seed loses=3
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.choice(len(y), (n_estimators, len(y)))
    first = 1000 * (rng.integers(10**6) if random_state is None else random_state)
    trees = [make_tree(random_state=seed) for seed in range(first, first + n_estimators)]
    tasks = (delayed(tree.fit)(X[rows], y[rows]) for tree, rows in zip(trees, samples, strict=True))
    return Parallel(n_jobs, prefer="threads")(tasks), samples
