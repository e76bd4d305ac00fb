# %% wrong always_serial check=test_n_jobs_trees_at_a_time says=n_jobs_ignored loses=9
right_forest = fit_forest


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    return right_forest(make_tree, X, y, n_estimators, random_state)


# %% wrong always_two_workers check=test_n_jobs_trees_at_a_time says=n_jobs_fixed
right_forest = fit_forest


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    return right_forest(make_tree, X, y, n_estimators, random_state, 2)


# %% wrong worker_for_each_tree check=test_n_jobs_trees_at_a_time says=too_many_workers
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)
    all_started = Barrier(1 if n_jobs == 1 else n_estimators)

    def train(i):
        all_started.wait()
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    if n_jobs == 1:
        return [train(i) for i in range(n_estimators)], samples
    with ThreadPoolExecutor(n_estimators) as executor:
        return list(executor.map(train, range(n_estimators))), samples


# %% wrong in_finishing_order check=test_any_n_jobs_same_forest says=finishing_order races
from concurrent.futures import ThreadPoolExecutor


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    done = []
    with ThreadPoolExecutor(n_jobs) as executor:
        executor.map(lambda i: done.append((train(i), samples[i])), range(n_estimators))
    return list(zip(*done, strict=True))


# %% wrong seed_per_worker check=test_any_n_jobs_same_forest says=other_forest
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = [random_state + i % n_jobs * 1000 + i // n_jobs for i in range(n_estimators)]

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong generator_copied_to_workers check=test_any_n_jobs_same_forest says=other_forest
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    def train(rng):
        rows = rng.choice(len(y), len(y))
        return make_tree(random_state=rng.integers(2**32)).fit(X[rows], y[rows]), rows

    rng = np.random.default_rng(random_state)
    return list(zip(*Parallel(n_jobs)(delayed(train)(rng) for _ in range(n_estimators)), strict=True))


# %% wrong fitted_copies_dropped check=test_two_workers_same_forest says=unfitted_tree
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return trees[i].fit(X[samples[i]], y[samples[i]])

    trees = [make_tree(random_state=seed) for seed in seeds]
    Parallel(n_jobs)(delayed(train)(i) for i in range(n_estimators))
    return trees, samples


# %% wrong zero_is_no_seed check=test_forest_random_state says=not_reproducible
right_forest = fit_forest


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    return right_forest(make_tree, X, y, n_estimators, random_state or None, n_jobs)


# %% wrong constant_seed check=test_forest_random_state says=seed_is_fixed
right_forest = fit_forest


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    return right_forest(make_tree, X, y, n_estimators, 42, n_jobs)


# %% wrong none_is_zero check=test_forest_random_state says=seed_is_fixed
right_forest = fit_forest


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    return right_forest(make_tree, X, y, n_estimators, random_state or 0, n_jobs)


# %% wrong one_seed_for_all check=test_own_sample_and_seed says=same_seed
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = [random_state] * n_estimators

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong trees_unseeded check=test_own_sample_and_seed says=no_seed
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = [None] * n_estimators

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong one_sample_for_all check=test_own_sample_and_seed says=same_sample
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y))] * n_estimators
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong shuffled_rows check=test_own_sample_and_seed says=no_replacement
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.permutation(len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong last_row_missed check=test_own_sample_and_seed says=row_never_drawn
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.integers(len(y) - 1, size=(n_estimators, len(y)))
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong repeats_removed check=test_own_sample_and_seed says=sample_size
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [np.unique(rng.choice(len(y), len(y))) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    return [train(i) for i in range(n_estimators)], samples


# %% wrong labels_not_sampled check=test_own_sample_and_seed says=labels_apart
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X[samples[i]], y)

    return [train(i) for i in range(n_estimators)], samples


# %% wrong fitted_on_everything check=test_own_sample_and_seed says=other_rows
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = [rng.choice(len(y), len(y)) for _ in range(n_estimators)]
    seeds = rng.integers(2**32, size=n_estimators)

    def train(i):
        return make_tree(random_state=seeds[i]).fit(X, y)

    return [train(i) for i in range(n_estimators)], samples


# %% wrong threads_share_a_generator check=test_any_n_jobs_same_forest says=other_forest races
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    def train(seed):
        rows = rng.choice(len(y), len(y))
        return make_tree(random_state=seed).fit(X[rows], y[rows]), rows

    rng = np.random.default_rng(random_state)
    seeds = rng.integers(2**32, size=n_estimators)
    results = Parallel(n_jobs, prefer="threads")(delayed(train)(seed) for seed in seeds)
    return list(zip(*results, strict=True))


# %% wrong threads_seed_the_global_generator check=test_any_n_jobs_same_forest says=other_forest races
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    def train(seed):
        np.random.seed(seed)
        rows = np.random.choice(len(y), len(y))
        return make_tree(random_state=seed).fit(X[rows], y[rows]), rows

    seeds = np.random.default_rng(random_state).integers(2**32, size=n_estimators)
    results = Parallel(n_jobs, prefer="threads")(delayed(train)(seed) for seed in seeds)
    return list(zip(*results, strict=True))


# %% wrong first_row_forced check=test_own_sample_and_seed says=row_always_drawn
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = np.zeros((n_estimators, len(y)), int)
    samples[:, 1:] = rng.integers(len(y), size=(n_estimators, len(y) - 1))
    return [_fit_tree(make_tree, seed, X[rows], y[rows]) for seed, rows in enumerate(samples)], samples


# %% wrong few_seeds check=test_own_sample_and_seed says=seeds_repeat
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples, seeds = rng.integers(len(y), size=(n_estimators, len(y))), rng.integers(1000, size=n_estimators)
    tasks = [delayed(_fit_tree)(make_tree, seeds[i], X[rows], y[rows]) for i, rows in enumerate(samples)]
    return Parallel(n_jobs, prefer="threads")(tasks), samples


# %% wrong rows_rounded check=test_own_sample_and_seed says=rows_not_uniform
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.uniform(0, len(y) - 1, (n_estimators, len(y))).round().astype(int)
    seeds = rng.integers(2**32, size=n_estimators)
    tasks = [delayed(_fit_tree)(make_tree, seeds[i], X[rows], y[rows]) for i, rows in enumerate(samples)]
    return Parallel(n_jobs, prefer="threads")(tasks), samples


# %% wrong row_numbers_in_a_byte check=test_own_sample_and_seed says=large_sample
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples = rng.integers(len(y), size=(n_estimators, len(y))).astype(np.uint8)
    seeds = rng.integers(2**32, size=n_estimators)
    tasks = [delayed(_fit_tree)(make_tree, seeds[i], X[rows], y[rows]) for i, rows in enumerate(samples)]
    return Parallel(n_jobs, prefer="threads")(tasks), samples
