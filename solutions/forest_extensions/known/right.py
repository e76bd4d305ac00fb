# %% right plain_python_and_pool
import math
import multiprocessing
import random


def bits(labels):
    shares = [labels.count(label) / len(labels) for label in set(labels)]
    return -sum(share * math.log(share + 1e-12, 2) for share in shares)


def best_threshold(x, y):
    pairs = sorted(zip(list(x), list(y), strict=True))
    labels = [label for _, label in pairs]
    best = [None, -1.0]
    for i in range(1, len(pairs)):
        if pairs[i - 1][0] != pairs[i][0]:
            gain = bits(labels) - (i * bits(labels[:i]) + (len(pairs) - i) * bits(labels[i:])) / len(pairs)
            if gain >= best[1]:
                best = [(pairs[i - 1][0] + pairs[i][0]) / 2, gain]
    return [None, 0] if best[0] is None else best


class RandomTree:
    def __init__(self, max_features=None, max_depth=None, min_samples_split=2, random_state=None):
        self.size, self.seed, self.least = max_features, random_state, min_samples_split
        self.limit = math.inf if max_depth is None else max_depth

    def fit(self, X, y):
        generator, rows, labels = random.Random(self.seed), X.tolist(), y.tolist()
        self.root = {}
        queue = [(self.root, list(range(len(rows))), 0)]
        for node, members, depth in queue:
            here = [labels[i] for i in members]
            node.update(n_samples=len(here), label=max(here, key=here.count), feature=None, gain=-1)
            if len(set(here)) == 1 or depth >= self.limit or len(here) < self.least:
                continue
            for column in generator.sample(range(len(rows[0])), self.size or len(rows[0])):
                threshold, gain = best_threshold([rows[i][column] for i in members], here)
                if threshold is not None and gain >= node["gain"]:
                    node.update(feature=column, threshold=threshold, gain=gain, left={}, right={})
            if node["feature"] is not None:
                left = [i for i in members if rows[i][node["feature"]] <= node["threshold"]]
                queue.append((node["left"], left, depth + 1))
                queue.append((node["right"], [i for i in members if i not in left], depth + 1))

    def predict(self, X):
        found = []
        for row in X:
            node = self.root
            while node["feature"] is not None:
                node = node["right" if row[node["feature"]] > node["threshold"] else "left"]
            found.append(node["label"])
        return found


def train_one(make_tree, X, y, seed):
    rows = random.Random(seed).choices(range(len(X)), k=len(X))
    tree = make_tree(random_state=seed)
    tree.fit(X[rows], y[rows])
    return tree, rows


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    tasks = [
        (make_tree, X, y, seed) for seed in random.Random(random_state).sample(range(10000), n_estimators)
    ]
    if n_jobs == 1:
        return list(zip(*[train_one(*task) for task in tasks], strict=True))
    with multiprocessing.Pool(n_jobs) as pool:
        return list(zip(*pool.starmap(train_one, tasks), strict=True))


def oob_score(predictions, samples, y):
    right = counted = 0
    for i in range(len(y)):
        votes = [predictions[t][i] for t in range(len(samples)) if i not in list(samples[t])]
        if votes:
            counted += 1
            right += max(reversed(votes), key=votes.count) == y[i]
    print(right, "of", counted)
    return right / counted


def feature_importances(roots, n_features):
    def credit(node, column):
        if node.get("feature") is None:
            return 0
        own = node["gain"] * node["n_samples"] if node["feature"] == column else 0
        return own + credit(node["left"], column) + credit(node["right"], column)

    totals = [sum(credit(root, j) / root["n_samples"] for root in roots) for j in range(n_features)]
    return [total / (sum(totals) + 1e-12) for total in totals]


class RegressionForest:
    def __init__(self, n_estimators=10, max_features=None, max_depth=None, random_state=None):
        self.count, self.seed = n_estimators, random_state
        self.limits = {"max_features": max_features, "max_depth": max_depth}

    def fit(self, X, y):
        def make_tree(random_state):
            return DecisionTreeRegressor(random_state=random_state, **self.limits)

        self.trees = fit_forest(make_tree, X, y, self.count, self.seed)[0]

    def predict(self, X):
        return [sum(values) / self.count for values in zip(*[t.predict(X) for t in self.trees], strict=True)]


# %% right vectorised_and_threads
from concurrent.futures import ThreadPoolExecutor


def best_threshold(x, y):
    order = np.argsort(x)
    x, classes = x[order], y[order, None] == np.unique(y)
    cuts = np.flatnonzero(np.diff(x))
    if not cuts.size:
        return None, 0.0

    def total_bits(counts):
        return -(counts * np.log2(np.maximum(counts, 1) / counts.sum(axis=-1, keepdims=True))).sum(axis=-1)

    left, everything = classes.cumsum(axis=0)[cuts], classes.sum(axis=0)
    gains = (total_bits(everything) - total_bits(left) - total_bits(everything - left)) / len(y)
    return np.array([x[cuts[gains.argmax()] :][:2].mean(), gains.max()])


class RandomTree:
    def __init__(self, max_features=None, max_depth=None, min_samples_split=2, random_state=None):
        self.max_features, self.max_depth = max_features, max_depth
        self.min_samples_split, self.random_state = min_samples_split, random_state

    def fit(self, X, y):
        self.classes, codes = np.unique(y, return_inverse=True)
        self.root = self.grow(X, codes, 0, np.random.SeedSequence(self.random_state))
        return self

    def grow(self, X, codes, depth, seeds):
        leaf = {"n_samples": np.int64(len(X)), "label": self.classes[np.bincount(codes).argmax()]}
        if np.ptp(codes) == 0 or depth == self.max_depth or len(X) < self.min_samples_split:
            return leaf
        drawn = np.argsort(np.random.default_rng(seeds).random(X.shape[1]))[: self.max_features]
        found = {j: best_threshold(X[:, j], codes) for j in sorted(drawn) if np.ptp(X[:, j])}
        if not found:
            return leaf
        j = max(found, key=lambda column: found[column][1])
        node = {
            "n_samples": len(X),
            "depth": depth,
            "feature": j,
            "threshold": found[j][0],
            "gain": found[j][1],
        }
        left = X[:, j] <= node["threshold"]
        for side, rows, child in zip(("left", "right"), (left, ~left), seeds.spawn(2), strict=True):
            node[side] = self.grow(X[rows], codes[rows], depth + 1, child)
        return node

    def predict(self, X):
        def labels(node):
            if "label" in node:
                return np.full(len(X), node["label"], dtype=object)
            return np.where(
                X[:, node["feature"]] <= node["threshold"], labels(node["left"]), labels(node["right"])
            )

        return labels(self.root)


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    def train(seeds):
        rows = np.sort(np.random.default_rng(seeds).choice(len(X), len(X))).astype(np.uint32)
        return make_tree(random_state=seeds.generate_state(1)[0]).fit(X[rows], y[rows]), rows

    with ThreadPoolExecutor(n_jobs) as executor:
        results = list(executor.map(train, np.random.SeedSequence(random_state).spawn(n_estimators)))
    return [tree for tree, _ in results], np.stack([rows for _, rows in results])


def oob_score(predictions, samples, y):
    unseen = np.ones(predictions.shape, bool)
    np.put_along_axis(unseen, samples, False, axis=1)
    classes = np.unique(predictions)
    votes = ((predictions == classes[:, None, None]) & unseen).sum(axis=1)
    return (classes[votes.argmax(axis=0)] == y)[unseen.any(axis=0)].mean()


def feature_importances(roots, n_features):
    def totals(node):
        if "label" in node:
            return np.zeros(n_features)
        own = np.eye(n_features)[node["feature"]] * node["gain"] * node["n_samples"]
        return own + totals(node["left"]) + totals(node["right"])

    mean = np.mean([totals(root) for root in roots], axis=0)
    return np.nan_to_num(mean / mean.sum())


class RegressionForest(RegressionForest):
    def fit(self, X, y):
        generator = np.random.default_rng(self.random_state)
        self.trees = np.empty(self.n_estimators, dtype=object)
        for i in range(self.n_estimators):
            tree = DecisionTreeRegressor(max_features=self.max_features, max_depth=self.max_depth)
            weights = generator.multinomial(len(X), np.full(len(X), 1 / len(X)))
            self.trees[i] = tree.set_params(random_state=generator.integers(100)).fit(X, y, weights)
        return self

    def predict(self, X):
        return np.column_stack([tree.predict(X) for tree in self.trees]).mean(axis=1).astype(np.float32)


# %% right global_seed_and_chunks
from concurrent.futures import ProcessPoolExecutor


def best_threshold(x, y):
    values, best, best_gain = sorted(set(x)), None, -np.inf
    for low, high in zip(values, values[1:], strict=False):  # noqa: RUF007
        share = np.mean(x < high)
        gain = entropy(y) - share * entropy(y[x < high]) - (1 - share) * entropy(y[x >= high])
        if gain > best_gain + 1e-12:
            best, best_gain = low + (high - low) / 2, gain
    return best, max(best_gain, 0.0)


class RandomTree(RandomTree):
    def fit(self, X, y):
        if self.random_state is not None:
            np.random.seed(self.random_state)
        self.root = self.build(X, y, self.max_depth)
        return self

    def build(self, X, y, levels):
        node = {"n_samples": len(y)}
        if levels != 0 and len(y) >= self.min_samples_split and entropy(y) > 0:
            columns = np.random.choice(X.shape[1], self.max_features or X.shape[1], replace=False)
            splits = [(*best_threshold(X[:, j], y)[::-1], j) for j in columns if len(set(X[:, j])) > 1]
            if splits:
                node["gain"], node["threshold"], node["feature"] = max(splits)
                right = X[:, node["feature"]] > node["threshold"]
                node["right"] = self.build(X[right], y[right], levels and levels - 1)
                node["left"] = self.build(X[~right], y[~right], levels and levels - 1)
                return node
        return node | {"label": Counter(y).most_common()[0][0]}


def train_chunk(make_tree, X, y, seeds):
    results = []
    for seed in seeds:
        np.random.seed(seed)
        rows = np.random.randint(0, len(X), len(X))
        results.append((make_tree(random_state=seed).fit(X[rows], y[rows]), rows))
    return results


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    first = np.random.default_rng().integers(10**6) if random_state is None else random_state
    chunks = np.array_split(first + np.arange(n_estimators), n_jobs)
    with ProcessPoolExecutor(n_jobs) as executor:
        futures = [executor.submit(train_chunk, make_tree, X, y, chunk) for chunk in chunks]
    results = [result for future in futures for result in future.result()]
    return [tree for tree, _ in results], [rows for _, rows in results]


def oob_score(predictions, samples, y):
    votes = {}
    for labels, rows in zip(predictions, samples, strict=True):
        for row in np.setdiff1d(np.arange(len(y)), rows):
            votes.setdefault(row, Counter())[labels[row]] += 1
    return 1 - sum(count.most_common(1)[0][0] != y[row] for row, count in votes.items()) / len(votes)


def feature_importances(roots, n_features):
    totals = Counter()
    while roots := [node for node in roots if "left" in node]:
        for node in roots:
            totals[node["feature"]] += node["n_samples"] * node["gain"]
        roots = [node[side] for node in roots for side in ("left", "right")]
    return tuple(totals[j] / (totals.total() or 1) for j in range(n_features))


class RegressionForest(RegressionForest):
    def fit(self, X, y):
        np.random.seed(self.random_state)
        self.trees = []
        while len(self.trees) < self.n_estimators:
            rows = np.random.choice(len(X), len(X))
            tree = DecisionTreeRegressor(max_features=self.max_features, max_depth=self.max_depth)
            self.trees.append(tree.fit(X[rows], y[rows]))
        return self


# %% right bound_methods_and_shares
def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.RandomState(random_state)
    trees = [make_tree(random_state=rng.randint(2**31 - 1)) for _ in range(n_estimators)]
    samples = [rng.randint(len(X), size=len(X)) for _ in trees]
    tasks = [delayed(tree.fit)(X[rows], y[rows]) for tree, rows in zip(trees, samples, strict=True)]
    return Parallel(n_jobs)(tasks), samples


class RegressionForest(RegressionForest):
    def fit(self, X, y):
        rng = np.random.RandomState(self.random_state)
        settings = {"max_features": self.max_features or 1.0, "max_depth": self.max_depth or len(X)}
        self.trees = [DecisionTreeRegressor(random_state=rng, **settings) for _ in range(self.n_estimators)]
        for tree in self.trees:
            tree.fit(X, y, np.bincount(rng.randint(len(X), size=len(X)), minlength=len(X)) / len(X))
        return self


# %% right caller_works_too
import threading
import time


def fit_forest(make_tree, X, y, n_estimators=10, random_state=None, n_jobs=1):
    rng = np.random.default_rng(random_state)
    samples, seeds = rng.integers(len(X), size=(n_estimators, len(X))), rng.integers(10**9, size=n_estimators)
    trees, pending = [None] * n_estimators, iter(range(n_estimators))

    def work(delay=0):
        time.sleep(delay)
        for i in pending:
            trees[i] = make_tree(random_state=seeds[i]).fit(X[samples[i]], y[samples[i]])

    # The other workers start late, as on a busy machine.
    others = [threading.Thread(target=work, args=(0.02,)) for _ in range(n_jobs - 1)]
    for thread in others:
        thread.start()
    work()
    for thread in others:
        thread.join()
    return trees, samples
