"""Forty answers for each of the names of random_forest. A model wrote them, knowing nothing of `similar`."""


# %% bootstrap_sample 1
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    idx = np.random.randint(0, n, size=n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 2
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n_samples = X.shape[0]
    indices = np.random.choice(n_samples, size=n_samples, replace=True)
    return X[indices], y[indices]
    # *********** End ***********


# %% bootstrap_sample 3
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(X)
    idx = np.random.choice(n, n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 4
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    # 有放回抽样
    m = len(y)
    index = np.random.randint(0, m, m)
    X_sample = X[index]
    y_sample = y[index]
    return X_sample, y_sample
    # *********** End ***********


# %% bootstrap_sample 5
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = X.shape[0]
    idx = np.random.randint(0, n, size=n)
    return X[idx], y[idx]


# %% bootstrap_sample 6
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    X_sample = []
    y_sample = []
    for i in range(len(X)):
        r = np.random.randint(len(X))
        X_sample.append(X[r])
        y_sample.append(y[r])
    return np.array(X_sample), np.array(y_sample)
    # *********** End ***********


# %% bootstrap_sample 7
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    rng = np.random.default_rng()
    rows = rng.integers(len(y), size=len(y))
    return X[rows], y[rows]
    # *********** End ***********


# %% bootstrap_sample 8
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    indices = np.random.choice(n, size=n, replace=True)
    X_sample = X[indices]
    y_sample = y[indices]
    return X_sample, y_sample
    # *********** End ***********


# %% bootstrap_sample 9
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(y)
    idx = np.random.randint(0, n - 1, n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 10
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n, d = X.shape
    ids = np.random.randint(n, size=n)  # repeats allowed
    return X[ids, :], y[ids]


# %% bootstrap_sample 11
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    import random
    n = len(X)
    picked = [random.randint(0, n - 1) for _ in range(n)]
    return X[picked], y[picked]
    # *********** End ***********


# %% bootstrap_sample 12
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(X)
    idx = np.random.randint(0, n, n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 13
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    np.random.seed(42)
    n_samples = X.shape[0]
    idxs = np.random.choice(n_samples, n_samples, replace=True)
    return X[idxs], y[idxs]
    # *********** End ***********


# %% bootstrap_sample 14
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]  # 样本数
    indices = np.random.randint(0, n, size=n)  # 随机生成n个下标
    return X[indices], y[indices]
    # *********** End ***********


# %% bootstrap_sample 15
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    i = np.random.randint(len(X), size=len(X))
    return X[i], y[i]


# %% bootstrap_sample 16
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    N = X.shape[0]
    sel = np.random.choice(np.arange(N), N, replace=True)
    Xs = X[sel]
    ys = y[sel]
    return (Xs, ys)
    # *********** End ***********


# %% bootstrap_sample 17
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    idx = np.random.choice(n, size=n, replace=True)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 18
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    idx = np.random.choice(n, size=n, replace=False)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 19
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    new_X = np.empty_like(X)
    new_y = np.empty_like(y)
    for k in range(X.shape[0]):
        j = np.random.randint(0, X.shape[0])
        new_X[k] = X[j]
        new_y[k] = y[j]
    return new_X, new_y
    # *********** End ***********


# %% bootstrap_sample 20
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = len(y)
    indices = np.random.randint(0, n, size=n)
    return X[indices], y[indices]


# %% bootstrap_sample 21
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    # draw the row numbers first so that X and y stay aligned
    num_rows = len(X)
    row_numbers = np.random.choice(num_rows, num_rows, replace=True)
    return X[row_numbers], y[row_numbers]
    # *********** End ***********


# %% bootstrap_sample 22
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    X_sample = X[np.random.randint(0, n, n)]
    y_sample = y[np.random.randint(0, n, n)]
    return X_sample, y_sample
    # *********** End ***********


# %% bootstrap_sample 23
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n_samples = X.shape[0]
    indices = np.random.choice(n_samples, size=n_samples, replace=True)
    return X[indices], y[indices]
    # *********** End ***********


# %% bootstrap_sample 24
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    from random import choices
    lst = choices(range(len(y)), k=len(y))
    return X[lst], y[lst]
    # *********** End ***********


# %% bootstrap_sample 25
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = X.shape[0]
    index = np.random.choice(n, n, replace=True)
    # print(index)
    return X[index], y[index]


# %% bootstrap_sample 26
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    size = y.shape[0]
    a = np.random.randint(0, size, size)
    x1 = X[a]
    y1 = y[a]
    return x1, y1
    # *********** End ***********


# %% bootstrap_sample 27
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(X)
    idx = np.unique(np.random.randint(0, n, n))
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 28
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(X)
    idx = np.random.randint(0, n, size=n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 29
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    idx = np.random.choice(len(X), len(X), replace=True)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 30
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = X.shape[0]
    xiabiao = []
    while len(xiabiao) < n:
        xiabiao.append(np.random.randint(0, n))
    return X[xiabiao], y[xiabiao]


# %% bootstrap_sample 31
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    data = np.column_stack((X, y))
    sample = data[np.random.randint(0, len(data), len(data))]
    return sample[:, :-1], sample[:, -1]
    # *********** End ***********


# %% bootstrap_sample 32
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    idx = np.random.randint(0, n, n)
    X_sample, y_sample = X[idx], y[idx]
    return X_sample, y_sample
    # *********** End ***********


# %% bootstrap_sample 33
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    assert len(X) == len(y)
    draws = np.random.default_rng().choice(len(X), size=len(X))
    return X[draws].copy(), y[draws].copy()
    # *********** End ***********


# %% bootstrap_sample 34
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = X.shape[0]
    indices = np.random.choice(n, n, replace=True)
    return X[indices], y[indices]
    # *********** End ***********


# %% bootstrap_sample 35
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = len(X)
    m = int(0.632 * n)
    chosen = np.random.choice(n, m)
    return X[chosen], y[chosen]


# %% bootstrap_sample 36
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    # 1. 行数
    rows = X.shape[0]
    # 2. 抽下标，可以重复
    rand_idx = np.random.randint(low=0, high=rows, size=rows)
    # 3. 取数据
    return X[rand_idx], y[rand_idx]
    # *********** End ***********


# %% bootstrap_sample 37
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = len(y)
    idx = np.random.randint(n, size=n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 38
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n = np.shape(X)[0]
    ind = [np.random.randint(n) for i in range(n)]
    return np.array([X[i] for i in ind]), np.array([y[i] for i in ind])
    # *********** End ***********


# %% bootstrap_sample 39
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # ********** Begin **********
    n, d = X.shape
    idx = np.random.randint(0, d, size=n)
    return X[idx], y[idx]
    # *********** End ***********


# %% bootstrap_sample 40
def bootstrap_sample(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = X.shape[0]
    idx = np.random.choice(n, size=n, replace=True)
    return X[idx], y[idx]


# %% feature_subset 1
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 2
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.floor(np.log2(n_features))))
    return np.random.choice(n_features, k, replace=False)
    # *********** End ***********


# %% feature_subset 3
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    import math
    k = max(1, math.floor(math.log2(n_features)))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 4
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    # 计算k
    k = int(np.log2(n_features))
    if k < 1:
        k = 1
    # 不放回抽取
    cols = np.random.choice(n_features, k, replace=False)
    return cols
    # *********** End ***********


# %% feature_subset 5
def feature_subset(n_features: int) -> np.ndarray:
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, k, replace=False)


# %% feature_subset 6
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    res = []
    while len(res) < k:
        r = np.random.randint(n_features)
        if r not in res:
            res.append(r)
    return np.array(res)
    # *********** End ***********


# %% feature_subset 7
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    rng = np.random.default_rng()
    k = max(1, n_features.bit_length() - 1)
    return rng.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 8
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.floor(np.log2(n_features))))
    indices = np.random.choice(n_features, size=k, replace=False)
    return indices
    # *********** End ***********


# %% feature_subset 9
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.permutation(n_features)[:k]
    # *********** End ***********


# %% feature_subset 10
def feature_subset(n_features: int) -> np.ndarray:
    k = int(np.log2(n_features))
    return np.random.choice(n_features, k, replace=False)


# %% feature_subset 11
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    import random, math
    k = max(1, int(math.log2(n_features)))
    return random.sample(range(n_features), k)
    # *********** End ***********


# %% feature_subset 12
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, k, replace=False)
    # *********** End ***********


# %% feature_subset 13
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.floor(np.log2(n_features))))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 14
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))  # 至少一个特征
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 15
def feature_subset(n_features: int) -> np.ndarray:
    return np.random.choice(n_features, max(1, int(np.log2(n_features))), replace=False)


# %% feature_subset 16
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    K = int(max(1, np.floor(np.log2(n_features))))
    allf = np.arange(n_features)
    np.random.shuffle(allf)
    return allf[:K]
    # *********** End ***********


# %% feature_subset 17
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.randint(0, n_features, size=k)
    # *********** End ***********


# %% feature_subset 18
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 19
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = 0
    t = n_features
    while t > 1:
        t = t // 2
        k += 1
    if k == 0:
        k = 1
    return np.random.choice(range(n_features), k, replace=False)
    # *********** End ***********


# %% feature_subset 20
def feature_subset(n_features: int) -> np.ndarray:
    k = max(1, round(np.log2(n_features)))
    return np.random.choice(n_features, size=k, replace=False)


# %% feature_subset 21
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    # int() rounds down for positive numbers
    subset_size = max(1, int(np.log2(n_features)))
    columns = np.random.choice(n_features, subset_size, replace=False)
    return np.sort(columns)
    # *********** End ***********


# %% feature_subset 22
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.floor(np.log2(n_features))))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 23
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log(n_features)))
    idx = np.random.choice(n_features, k, replace=False)
    return idx
    # *********** End ***********


# %% feature_subset 24
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    from random import sample
    from math import log2, floor
    return np.array(sample(range(n_features), max(1, floor(log2(n_features)))))
    # *********** End ***********


# %% feature_subset 25
def feature_subset(n_features: int) -> np.ndarray:
    k = max(1, int(np.log2(n_features)))
    index = np.random.choice(n_features, k, replace=False)
    return index


# %% feature_subset 26
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    if n_features == 1:
        return np.array([0])
    num = int(np.log2(n_features))
    a = np.random.choice(n_features, num, replace=False)
    return a
    # *********** End ***********


# %% feature_subset 27
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, k)
    # *********** End ***********


# %% feature_subset 28
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(int(np.log2(n_features)), 1)
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 29
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, np.floor(np.log2(n_features)))
    return np.random.choice(n_features, k, replace=False)
    # *********** End ***********


# %% feature_subset 30
def feature_subset(n_features: int) -> np.ndarray:
    import math
    geshu = max(1, int(math.log(n_features, 2)))
    lie = list(range(n_features))
    np.random.shuffle(lie)
    return lie[0:geshu]


# %% feature_subset 31
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    d = n_features
    k = max(1, int(np.floor(np.log2(d))))
    return np.random.choice(d, k, replace=False)
    # *********** End ***********


# %% feature_subset 32
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(np.arange(n_features), size=k, replace=False)
    # *********** End ***********


# %% feature_subset 33
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    assert n_features >= 1
    k = max(1, int(np.log2(n_features)))
    return np.random.default_rng().permutation(n_features)[:k]
    # *********** End ***********


# %% feature_subset 34
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, k, replace=False)
    # *********** End ***********


# %% feature_subset 35
def feature_subset(n_features: int) -> np.ndarray:
    k = max(1, int(np.sqrt(n_features)))
    features = np.random.choice(n_features, size=k, replace=False)
    return features


# %% feature_subset 36
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    # 1. 向下取整
    k = np.floor(np.log2(n_features)).astype(int)
    # 2. 最小为1
    k = max(k, 1)
    return np.random.choice(a=n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 37
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.choice(n_features, size=k, replace=False)
    # *********** End ***********


# %% feature_subset 38
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = 1 if n_features < 4 else int(np.log2(n_features))
    s = set()
    while len(s) != k:
        s.add(np.random.randint(n_features))
    return list(s)
    # *********** End ***********


# %% feature_subset 39
def feature_subset(n_features: int) -> np.ndarray:
    # ********** Begin **********
    k = max(1, int(np.log2(n_features)))
    return np.random.permutation(k)
    # *********** End ***********


# %% feature_subset 40
def feature_subset(n_features: int) -> np.ndarray:
    import math
    k = max(1, int(math.log2(n_features)))
    return np.random.choice(n_features, k, replace=False)


# %% majority_vote 1
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    result = []
    for i in range(predictions.shape[1]):
        values, counts = np.unique(predictions[:, i], return_counts=True)
        result.append(values[np.argmax(counts)])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 2
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    n_samples = predictions.shape[1]
    result = []
    for i in range(n_samples):
        votes = predictions[:, i]
        result.append(Counter(votes).most_common(1)[0][0])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 3
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    return np.array([Counter(col).most_common(1)[0][0] for col in predictions.T])
    # *********** End ***********


# %% majority_vote 4
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    res = []
    # 按列统计
    for j in range(predictions.shape[1]):
        col = predictions[:, j]
        labels, counts = np.unique(col, return_counts=True)
        res.append(labels[counts.argmax()])  # 票数最多的
    return np.array(res)
    # *********** End ***********


# %% majority_vote 5
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    out = []
    for col in predictions.T:
        vals, counts = np.unique(col, return_counts=True)
        out.append(vals[np.argmax(counts)])
    return np.array(out)


# %% majority_vote 6
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    ans = []
    for j in range(len(predictions[0])):
        d = {}
        for i in range(len(predictions)):
            if predictions[i][j] in d:
                d[predictions[i][j]] += 1
            else:
                d[predictions[i][j]] = 1
        ans.append(max(d, key=d.get))
    return np.array(ans)
    # *********** End ***********


# %% majority_vote 7
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    classes = np.unique(predictions)
    tally = (predictions[None] == classes[:, None, None]).sum(axis=1)
    return classes[tally.argmax(axis=0)]
    # *********** End ***********


# %% majority_vote 8
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    n_trees, n_samples = predictions.shape
    result = np.empty(n_samples, dtype=predictions.dtype)
    for i in range(n_samples):
        labels, counts = np.unique(predictions[:, i], return_counts=True)
        result[i] = labels[np.argmax(counts)]
    return result
    # *********** End ***********


# %% majority_vote 9
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    return np.array([np.bincount(col).argmax() for col in predictions.T])
    # *********** End ***********


# %% majority_vote 10
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    from collections import Counter
    votes = []
    for column in predictions.T:
        c = Counter(column)
        votes.append(c.most_common(1)[0][0])
    return np.array(votes)


# %% majority_vote 11
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    final = []
    for p in zip(*predictions):
        final.append(max(set(p), key=p.count))
    return final
    # *********** End ***********


# %% majority_vote 12
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    result = []
    for col in predictions.T:
        values, counts = np.unique(col, return_counts=True)
        result.append(values[np.argmax(counts)])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 13
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    n = predictions.shape[1]
    y_pred = np.zeros(n)
    for i in range(n):
        u, c = np.unique(predictions[:, i], return_counts=True)
        y_pred[i] = u[np.argmax(c)]
    return y_pred
    # *********** End ***********


# %% majority_vote 14
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    result = []
    for i in range(predictions.shape[1]):  # 遍历每个样本
        counter = Counter(predictions[:, i])
        result.append(counter.most_common(1)[0][0])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 15
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    from statistics import mode
    return np.array([mode(c) for c in predictions.T])


# %% majority_vote 16
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    T, N = predictions.shape
    H = []
    for s in range(N):
        lab, cnt = np.unique(predictions[:, s], return_counts=True)
        best = np.argmax(cnt)
        H.append(lab[best])
    return np.asarray(H)
    # *********** End ***********


# %% majority_vote 17
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    return np.array([Counter(col).most_common(1)[0][0] for col in predictions.T])
    # *********** End ***********


# %% majority_vote 18
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    result = []
    for row in predictions:
        values, counts = np.unique(row, return_counts=True)
        result.append(values[np.argmax(counts)])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 19
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    output = []
    for k in range(predictions.shape[1]):
        lst = list(predictions[:, k])
        best = lst[0]
        for v in lst:
            if lst.count(v) > lst.count(best):
                best = v
        output.append(best)
    return np.array(output)
    # *********** End ***********


# %% majority_vote 20
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    predictions = np.asarray(predictions)
    result = []
    for j in range(predictions.shape[1]):
        labels, counts = np.unique(predictions[:, j], return_counts=True)
        result.append(labels[np.argmax(counts)])
    return np.array(result)


# %% majority_vote 21
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    winners = []
    # transpose, so that each row holds the votes for one sample
    for sample_votes in predictions.T:
        winner, _ = Counter(sample_votes).most_common(1)[0]
        winners.append(winner)
    return np.array(winners)
    # *********** End ***********


# %% majority_vote 22
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from scipy import stats
    return stats.mode(predictions, axis=0)[0]
    # *********** End ***********


# %% majority_vote 23
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    n_samples = predictions.shape[1]
    result = []
    for i in range(n_samples):
        values, counts = np.unique(predictions[:, i], return_counts=True)
        result.append(values[np.argmax(counts)])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 24
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    return [Counter(predictions[:, i]).most_common()[0][0] for i in range(predictions.shape[1])]
    # *********** End ***********


# %% majority_vote 25
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    res = []
    for i in range(predictions.shape[1]):
        unique, counts = np.unique(predictions[:, i], return_counts=True)
        # print(unique, counts)
        res.append(np.argmax(counts))
    return np.array(res)


# %% majority_vote 26
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    p = predictions.T
    r = []
    for a in p:
        b, c = np.unique(a, return_counts=True)
        r.append(b[c == c.max()][0])
    return np.array(r)
    # *********** End ***********


# %% majority_vote 27
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    def vote(col):
        vals, cnts = np.unique(col, return_counts=True)
        return vals[cnts.argmax()]
    return np.apply_along_axis(vote, 0, predictions)
    # *********** End ***********


# %% majority_vote 28
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    import collections
    res = []
    for col in predictions.T:
        res.append(collections.Counter(col).most_common(1)[0][0])
    return np.array(res)
    # *********** End ***********


# %% majority_vote 29
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    return np.round(predictions.mean(axis=0)).astype(int)
    # *********** End ***********


# %% majority_vote 30
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    jieguo = []
    for i in range(predictions.shape[1]):
        piao = {}
        for x in predictions[:, i]:
            piao[x] = piao.get(x, 0) + 1
        paixu = sorted(piao.items(), key=lambda t: t[1], reverse=True)
        jieguo.append(paixu[0][0])
    return np.array(jieguo)


# %% majority_vote 31
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    import pandas as pd
    df = pd.DataFrame(predictions)
    return np.array([df[c].value_counts().idxmax() for c in df.columns])
    # *********** End ***********


# %% majority_vote 32
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    labels = []
    for j in range(predictions.shape[1]):
        vals, counts = np.unique(predictions[:, j], return_counts=True)
        labels.append(vals[counts.argmax()])
    return np.array(labels, dtype=predictions.dtype)
    # *********** End ***********


# %% majority_vote 33
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    def most_frequent(votes):
        names, freq = np.unique(votes, return_counts=True)
        return names[freq.argmax()]

    return np.array([most_frequent(v) for v in predictions.T])
    # *********** End ***********


# %% majority_vote 34
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    result = []
    for i in range(predictions.shape[1]):
        result.append(Counter(predictions[:, i]).most_common(1)[0][0])
    return np.array(result)
    # *********** End ***********


# %% majority_vote 35
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    from collections import Counter
    preds = []
    for i in range(predictions.shape[1]):
        count = Counter(predictions[:, i])
        preds.append(max(count))
    return np.array(preds)


# %% majority_vote 36
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    # 1. 样本个数
    num = predictions.shape[1]
    vote_result = []
    for i in range(num):
        # 2. 统计每个标签出现的次数
        label, count = np.unique(predictions[:, i], return_counts=True)
        # 3. 取最大
        max_index = np.argmax(count)
        vote_result.append(label[max_index])
    return np.array(vote_result)
    # *********** End ***********


# %% majority_vote 37
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    out = []
    for col in predictions.T:
        labels, counts = np.unique(col, return_counts=True)
        out.append(labels[counts.argmax()])
    return np.array(out)
    # *********** End ***********


# %% majority_vote 38
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    cols = predictions.T.tolist()
    return np.array([max(c, key=c.count) for c in cols])
    # *********** End ***********


# %% majority_vote 39
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    # ********** Begin **********
    from collections import Counter
    y = []
    for i in range(predictions.shape[1]):
        y.append(Counter(predictions[:, i]).most_common(1)[0])
    return np.array(y)
    # *********** End ***********


# %% majority_vote 40
def majority_vote(predictions: np.ndarray) -> np.ndarray:
    from collections import Counter
    predictions = np.array(predictions)
    return np.array([Counter(predictions[:, j]).most_common(1)[0][0] for j in range(predictions.shape[1])])


# %% RandomForestClassifier 1
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            cols = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, cols], y_sample)
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Call fit before predict.")
        predictions = np.array([tree.predict(X[:, cols]) for tree, cols in zip(self.models, self.feature_indices)])
        return majority_vote(predictions)
        # *********** End ***********


# %% RandomForestClassifier 2
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        n_features = X.shape[1]
        for _ in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            features = feature_subset(n_features)
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, features], y_sample)
            self.models.append(tree)
            self.feature_indices.append(features)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise ValueError("The forest has not been fitted yet.")
        predictions = []
        for tree, features in zip(self.models, self.feature_indices):
            predictions.append(tree.predict(X[:, features]))
        return majority_vote(np.array(predictions))
        # *********** End ***********


# %% RandomForestClassifier 3
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            Xb, yb = bootstrap_sample(X, y)
            idx = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(Xb[:, idx], yb))
            self.feature_indices.append(idx)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        assert self.models, "not fitted"
        return majority_vote(np.array([m.predict(X[:, f]) for m, f in zip(self.models, self.feature_indices)]))
        # *********** End ***********


# %% RandomForestClassifier 4
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        # 清空之前的模型
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            X_s, y_s = bootstrap_sample(X, y)  # 抽样本
            index = feature_subset(X.shape[1])  # 抽特征
            clf = DecisionTreeClassifier()
            clf.fit(X_s[:, index], y_s)
            self.models.append(clf)
            self.feature_indices.append(index)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise Exception("请先训练模型")
        res = []
        for i in range(self.n_estimators):
            res.append(self.models[i].predict(X[:, self.feature_indices[i]]))
        return majority_vote(np.array(res))
        # *********** End ***********


# %% RandomForestClassifier 5
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        for _ in range(self.n_estimators):
            Xs, ys = bootstrap_sample(X, y)
            cols = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(Xs[:, cols], ys)
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        preds = [t.predict(X[:, c]) for t, c in zip(self.models, self.feature_indices)]
        return majority_vote(np.array(preds))


# %% RandomForestClassifier 6
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            sample = bootstrap_sample(X, y)
            f = feature_subset(len(X[0]))
            newX = sample[0][:, f]
            t = DecisionTreeClassifier()
            t.fit(newX, sample[1])
            self.models.append(t)
            self.feature_indices.append(f)
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if self.models == []:
            raise ValueError("no trees")
        ans = []
        for i in range(len(self.models)):
            t = self.models[i]
            f = self.feature_indices[i]
            ans.append(t.predict(X[:, f]))
        ans = np.array(ans)
        return majority_vote(ans)
        # *********** End ***********


# %% RandomForestClassifier 7
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.feature_indices = [feature_subset(X.shape[1]) for _ in range(self.n_estimators)]
        self.models = [DecisionTreeClassifier().fit(*bootstrap_sample(X[:, cols], y)) for cols in self.feature_indices]
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise RuntimeError("predict() called before fit()")
        votes = np.stack([tree.predict(X[:, cols]) for tree, cols in zip(self.models, self.feature_indices, strict=True)])
        return majority_vote(votes)
        # *********** End ***********


# %% RandomForestClassifier 8
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        n_samples, n_features = X.shape
        for _ in range(self.n_estimators):
            # bootstrap
            X_boot, y_boot = bootstrap_sample(X, y)
            # random features
            feat_idx = feature_subset(n_features)
            # train
            model = DecisionTreeClassifier()
            model.fit(X_boot[:, feat_idx], y_boot)
            self.models.append(model)
            self.feature_indices.append(feat_idx)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Model is not fitted.")
        all_preds = []
        for model, feat_idx in zip(self.models, self.feature_indices):
            pred = model.predict(X[:, feat_idx])
            all_preds.append(pred)
        return majority_vote(np.array(all_preds))
        # *********** End ***********


# %% RandomForestClassifier 9
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        tree = DecisionTreeClassifier()
        for i in range(self.n_estimators):
            X1, y1 = bootstrap_sample(X, y)
            col = feature_subset(X.shape[1])
            tree.fit(X1[:, col], y1)
            self.models.append(tree)
            self.feature_indices.append(col)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("fit first")
        p = []
        for i in range(self.n_estimators):
            p.append(self.models[i].predict(X[:, self.feature_indices[i]]))
        return majority_vote(np.array(p))
        # *********** End ***********


# %% RandomForestClassifier 10
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.models.clear()
        self.feature_indices.clear()
        d = X.shape[1]
        for _ in range(self.n_estimators):
            Xs, ys = bootstrap_sample(X, y)
            S = feature_subset(d)
            h = DecisionTreeClassifier(criterion="entropy")
            h.fit(Xs[:, S], ys)
            self.models.append(h)
            self.feature_indices.append(S)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if not self.models:
            raise ValueError("The forest must be fitted first.")
        votes = [h.predict(X[:, S]) for h, S in zip(self.models, self.feature_indices)]
        return majority_vote(np.array(votes))


# %% RandomForestClassifier 11
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        trees = []
        subsets = []
        for n in range(self.n_estimators):
            rows, labels = bootstrap_sample(X, y)
            subset = feature_subset(X.shape[1])
            trees.append(DecisionTreeClassifier().fit(rows[:, subset], labels))
            subsets.append(subset)
        self.models = trees
        self.feature_indices = subsets
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) < 1:
            raise RuntimeError("You need to call fit first!")
        table = []
        for n, tree in enumerate(self.models):
            table.append(tree.predict(X[:, self.feature_indices[n]]))
        return majority_vote(np.array(table))
        # *********** End ***********


# %% RandomForestClassifier 12
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            Xs, ys = bootstrap_sample(X, y)
            cols = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(Xs[:, cols], ys)
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("The forest is not fitted.")
        preds = []
        for tree, cols in zip(self.models, self.feature_indices):
            preds.append(tree.predict(X[:, cols]))
        return majority_vote(np.array(preds))
        # *********** End ***********


# %% RandomForestClassifier 13
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            indices = feature_subset(X.shape[1])
            X_sub = X_sample[:, indices]
            dt = DecisionTreeClassifier(random_state=i)
            dt.fit(X_sub, y_sample)
            self.models.append(dt)
            self.feature_indices.append(indices)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Not fitted")
        predictions = np.zeros((self.n_estimators, X.shape[0]))
        for i in range(self.n_estimators):
            predictions[i] = self.models[i].predict(X[:, self.feature_indices[i]])
        return majority_vote(predictions)
        # *********** End ***********


# %% RandomForestClassifier 14
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []  # 重新训练时要重置
        self.feature_indices = []
        n_features = X.shape[1]
        for _ in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            cols = feature_subset(n_features)
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, cols], y_sample)
            # 保存树和对应的特征
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("模型尚未训练，请先调用fit")
        predictions = []
        for tree, cols in zip(self.models, self.feature_indices):
            predictions.append(tree.predict(X[:, cols]))
        predictions = np.array(predictions)
        return majority_vote(predictions)
        # *********** End ***********


# %% RandomForestClassifier 15
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.__init__(self.n_estimators)
        while len(self.models) < self.n_estimators:
            a, b = bootstrap_sample(X, y)
            c = feature_subset(a.shape[1])
            self.models += [DecisionTreeClassifier().fit(a[:, c], b)]
            self.feature_indices += [c]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        assert len(self.models) > 0
        return majority_vote(np.array([self.models[i].predict(X[:, c]) for i, c in enumerate(self.feature_indices)]))


# %% RandomForestClassifier 16
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        N, D = X.shape
        self.models = [None] * self.n_estimators
        self.feature_indices = [None] * self.n_estimators
        for t in range(self.n_estimators):
            Xt, yt = bootstrap_sample(X, y)
            self.feature_indices[t] = feature_subset(D)
            self.models[t] = DecisionTreeClassifier()
            self.models[t].fit(Xt[:, self.feature_indices[t]], yt)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        T = len(self.models)
        if T == 0:
            raise ValueError("Forest is empty, run fit.")
        P = [self.models[t].predict(X[:, self.feature_indices[t]]) for t in range(T)]
        return majority_vote(np.vstack(P))
        # *********** End ***********


# %% RandomForestClassifier 17
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        from sklearn.tree import DecisionTreeClassifier
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            X_b, y_b = bootstrap_sample(X, y)
            feats = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier().fit(X_b[:, feats], y_b)
            self.models.append(tree)
            self.feature_indices.append(feats)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        from sklearn.exceptions import NotFittedError
        if not self.models:
            raise NotFittedError("This forest is not fitted yet.")
        preds = np.array([m.predict(X[:, f]) for m, f in zip(self.models, self.feature_indices)])
        return majority_vote(preds)
        # *********** End ***********


# %% RandomForestClassifier 18
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        X_sample, y_sample = bootstrap_sample(X, y)
        for i in range(self.n_estimators):
            features = feature_subset(X.shape[1])
            model = DecisionTreeClassifier()
            model.fit(X_sample[:, features], y_sample)
            self.feature_indices.append(features)
            self.models.append(model)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise ValueError("model not trained")
        results = []
        for model, features in zip(self.models, self.feature_indices):
            results.append(model.predict(X[:, features]))
        return majority_vote(np.array(results))
        # *********** End ***********


# %% RandomForestClassifier 19
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = list()
        self.feature_indices = list()
        count = 0
        while count < self.n_estimators:
            new_X, new_y = bootstrap_sample(X, y)
            chosen = feature_subset(new_X.shape[1])
            new_X = new_X[:, chosen]
            new_tree = DecisionTreeClassifier()
            new_tree.fit(new_X, new_y)
            self.models.append(new_tree)
            self.feature_indices.append(chosen)
            count = count + 1
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise Exception("Error: fit has not been called")
        else:
            output = []
            for k in range(0, len(self.models)):
                part = X[:, self.feature_indices[k]]
                output.append(self.models[k].predict(part))
            return majority_vote(np.array(output))
        # *********** End ***********


# %% RandomForestClassifier 20
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        X = np.asarray(X)
        y = np.asarray(y)
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            columns = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, columns], y_sample)
            self.models.append(tree)
            self.feature_indices.append(columns)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if not self.models:
            raise RuntimeError("Call fit before predict.")
        X = np.asarray(X)
        predictions = [tree.predict(X[:, columns]) for tree, columns in zip(self.models, self.feature_indices)]
        return majority_vote(np.array(predictions))


# %% RandomForestClassifier 21
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        # forget any earlier training (level 7)
        self.models = []
        self.feature_indices = []
        num_columns = X.shape[1]
        for tree_number in range(self.n_estimators):
            sampled_X, sampled_y = bootstrap_sample(X, y)
            tree_columns = feature_subset(num_columns)
            self.feature_indices.append(tree_columns)
            decision_tree = DecisionTreeClassifier()
            decision_tree.fit(sampled_X[:, tree_columns], sampled_y)
            self.models.append(decision_tree)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("The forest has no trees. Did you forget to call fit?")
        # one row per tree, one column per sample
        tree_votes = []
        for decision_tree, tree_columns in zip(self.models, self.feature_indices):
            tree_votes.append(decision_tree.predict(X[:, tree_columns]))
        return majority_vote(np.array(tree_votes))
        # *********** End ***********


# %% RandomForestClassifier 22
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            x_train, y_train = bootstrap_sample(X, y)
            idx = feature_subset(X.shape[1])
            clf = DecisionTreeClassifier(max_depth=10)
            clf.fit(x_train[:, idx], y_train)
            self.models.append(clf)
            self.feature_indices.append(idx)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            print("please fit first")
            return None
        y_pred = []
        for clf, idx in zip(self.models, self.feature_indices):
            y_pred.append(clf.predict(X[:, idx]))
        return majority_vote(np.array(y_pred))
        # *********** End ***********


# %% RandomForestClassifier 23
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        n_features = X.shape[1]
        for _ in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            indices = feature_subset(n_features)
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, indices], y_sample)
            self.models.append(tree)
            self.feature_indices.append(indices)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("The model has not been fitted.")
        predictions = np.array([
            model.predict(X[:, indices])
            for model, indices in zip(self.models, self.feature_indices)
        ])
        return majority_vote(predictions)
        # *********** End ***********


# %% RandomForestClassifier 24
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        def grow():
            bx, by = bootstrap_sample(X, y)
            fs = feature_subset(X.shape[1])
            return DecisionTreeClassifier().fit(bx[:, fs], by), fs
        pairs = [grow() for _ in range(self.n_estimators)]
        self.models = [p[0] for p in pairs]
        self.feature_indices = [p[1] for p in pairs]
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models: raise ValueError("unfitted")
        lst = [t.predict(X[:, fs]) for t, fs in zip(self.models, self.feature_indices)]
        return majority_vote(np.asarray(lst))
        # *********** End ***********


# %% RandomForestClassifier 25
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.models=[]
        self.feature_indices=[]
        for i in range(self.n_estimators):
            index=feature_subset(X.shape[1])
            X_,y_=bootstrap_sample(X,y)
            # print(X_.shape)
            model=DecisionTreeClassifier()
            model.fit(X_[:,index],y_)
            self.models.append(model)
            self.feature_indices.append(index)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if len(self.models)==0:
            raise ValueError('未训练')
        res=[]
        for i,model in enumerate(self.models):
            res.append(model.predict(X[:,self.feature_indices[i]]))
        res=np.array(res)
        return majority_vote(res)


# %% RandomForestClassifier 26
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(0, self.n_estimators):
            x1, y1 = bootstrap_sample(X, y)
            a = feature_subset(x1.shape[1])
            x2 = x1[:, a]
            tree = DecisionTreeClassifier()
            tree.fit(x2, y1)
            self.models.append(tree)
            self.feature_indices.append(a)
        self.fitted = True
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not hasattr(self, "fitted"):
            raise ValueError("not fit")
        r = []
        for i in range(0, self.n_estimators):
            a = self.feature_indices[i]
            b = self.models[i].predict(X[:, a])
            r.append(b)
        return majority_vote(np.array(r))
        # *********** End ***********


# %% RandomForestClassifier 27
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            X, y = bootstrap_sample(X, y)
            cols = feature_subset(X.shape[1])
            self.models.append(DecisionTreeClassifier().fit(X[:, cols], y))
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Fit the forest first.")
        votes = []
        for m, cols in zip(self.models, self.feature_indices):
            votes.append(m.predict(X[:, cols]))
        return majority_vote(np.array(votes))
        # *********** End ***********


# %% RandomForestClassifier 28
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        n, d = X.shape
        for _ in range(self.n_estimators):
            rows = np.random.randint(0, n, size=n)
            cols = feature_subset(d)
            tree = DecisionTreeClassifier()
            tree.fit(X[rows][:, cols], y[rows])
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise RuntimeError("fit must be called before predict")
        preds = np.array([self.models[i].predict(X[:, self.feature_indices[i]]) for i in range(len(self.models))])
        return majority_vote(preds)
        # *********** End ***********


# %% RandomForestClassifier 29
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models, self.feature_indices = [], []
        for _ in range(self.n_estimators):
            X_s, y_s = bootstrap_sample(X, y)
            cols = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier().fit(X_s[:, cols], y_s)
            self.models.append(tree)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Call fit() first.")
        votes = np.array([t.predict(X[:, c]) for t, c in zip(self.models, self.feature_indices)])
        return majority_vote(votes)
        # *********** End ***********


# %% RandomForestClassifier 30
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            yangben, biaoqian = bootstrap_sample(X, y)
            tezheng = feature_subset(len(yangben[0]))
            shu = DecisionTreeClassifier(criterion='gini')
            shu.fit(yangben[:, tezheng], biaoqian)
            self.feature_indices.append(tezheng)
            self.models.append(shu)

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.models == []:
            raise ValueError('还没有fit')
        yuce = []
        for i in range(len(self.models)):
            yuce.append(list(self.models[i].predict(X[:, self.feature_indices[i]])))
        return majority_vote(np.array(yuce))


# %% RandomForestClassifier 31
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            X_bag, y_bag = bootstrap_sample(X, y)
            subset = feature_subset(X.shape[1])
            estimator = DecisionTreeClassifier()
            estimator.fit(X_bag[:, subset], y_bag)
            self.models.append(estimator)
            self.feature_indices.append(subset)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise ValueError("Estimator not fitted")
        predictions = []
        for estimator in self.models:
            subset = feature_subset(X.shape[1])
            predictions.append(estimator.predict(X[:, subset]))
        return majority_vote(np.array(predictions))
        # *********** End ***********


# %% RandomForestClassifier 32
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        d = X.shape[1]
        for _ in range(self.n_estimators):
            Xb, yb = bootstrap_sample(X, y)
            cols = feature_subset(d)
            clf = DecisionTreeClassifier()
            clf.fit(Xb[:, cols], yb)
            self.models.append(clf)
            self.feature_indices.append(cols)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise ValueError("Forest not fitted yet")
        all_preds = np.array([clf.predict(X[:, cols]) for clf, cols in zip(self.models, self.feature_indices)])
        return majority_vote(all_preds)
        # *********** End ***********


# %% RandomForestClassifier 33
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.classes_ = np.unique(y)
        self.models = [DecisionTreeClassifier() for _ in range(self.n_estimators)]
        self.feature_indices = []
        for member in self.models:
            keep = feature_subset(X.shape[1])
            X_drawn, y_drawn = bootstrap_sample(X, y)
            member.fit(X_drawn[:, keep], y_drawn)
            self.feature_indices.append(keep)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        assert self.models, "call fit() before predict()"
        total = np.zeros((len(X), len(self.classes_)))
        for member, keep in zip(self.models, self.feature_indices):
            total[:, np.searchsorted(self.classes_, member.classes_)] += member.predict_proba(X[:, keep])
        return self.classes_[total.argmax(axis=1)]
        # *********** End ***********


# %% RandomForestClassifier 34
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            X_sample, y_sample = bootstrap_sample(X, y)
            features = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(X_sample[:, features], y_sample)
            self.models.append(tree)
            self.feature_indices.append(features)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise ValueError("The forest must be trained before predicting.")
        predictions = []
        for i in range(self.n_estimators):
            tree = self.models[i]
            features = self.feature_indices[i]
            predictions.append(tree.predict(X[:, features]))
        return majority_vote(np.array(predictions))
        # *********** End ***********


# %% RandomForestClassifier 35
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.models = []
        self.feature_indices = []
        for t in range(self.n_estimators):
            sx, sy = bootstrap_sample(X, y)
            fi = feature_subset(X.shape[1])
            m = DecisionTreeClassifier()
            m.fit(sx[:, fi], sy)
            self.models.append(m)
            self.feature_indices.append(sorted(fi))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        assert len(self.models) != 0, "no model"
        preds = []
        for m, fi in zip(self.models, self.feature_indices):
            preds.append(m.predict(X[:, fi]))
        return majority_vote(np.array(preds))


# %% RandomForestClassifier 36
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        # 0. 初始化
        self.models = []
        self.feature_indices = []
        feature_num = X.shape[1]
        for i in range(self.n_estimators):
            # 1. 自助采样
            sample_X, sample_y = bootstrap_sample(X, y)
            # 2. 随机选特征
            feature_index = feature_subset(feature_num)
            # 3. 训练决策树
            tree = DecisionTreeClassifier()
            tree.fit(X=sample_X[:, feature_index], y=sample_y)
            # 4. 保存
            self.models.append(tree)
            self.feature_indices.append(feature_index)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if len(self.models) == 0:
            raise RuntimeError("必须先调用 fit")
        pred_list = []
        for i in range(len(self.models)):
            sub_X = X[:, self.feature_indices[i]]
            pred = self.models[i].predict(sub_X)
            pred_list.append(pred)
        result = majority_vote(np.array(pred_list))
        return result
        # *********** End ***********


# %% RandomForestClassifier 37
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for _ in range(self.n_estimators):
            Xs, ys = bootstrap_sample(X, y)
            idx = feature_subset(X.shape[1])
            tree = DecisionTreeClassifier()
            tree.fit(Xs[:, idx], ys)
            self.models.append(tree)
            self.feature_indices.append(idx)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not self.models:
            raise RuntimeError("not fitted")
        preds = [m.predict(X[:, idx]) for m, idx in zip(self.models, self.feature_indices)]
        return majority_vote(np.array(preds))
        # *********** End ***********


# %% RandomForestClassifier 38
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            self.feature_indices.append(feature_subset(np.shape(X)[1]))
            data, target = bootstrap_sample(X, y)
            self.models.append(DecisionTreeClassifier())
            self.models[-1].fit(np.take(data, self.feature_indices[-1], axis=1), target)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        if not len(self.models):
            raise AttributeError("train me first")
        guesses = []
        for ind, mod in zip(self.feature_indices, self.models):
            guesses.append(mod.predict(np.take(X, ind, axis=1)))
        return majority_vote(np.array(guesses))
        # *********** End ***********


# %% RandomForestClassifier 39
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        # ********** Begin **********
        self.models = []
        self.feature_indices = []
        for i in range(self.n_estimators):
            X_new, y_new = bootstrap_sample(X, y)
            col = feature_subset(X.shape[1])
            dtc = DecisionTreeClassifier()
            dtc.fit(X_new[:, col], y)
            self.models.append(dtc)
            self.feature_indices.append(col)
        return self
        # *********** End ***********

    def predict(self, X: np.ndarray) -> np.ndarray:
        # ********** Begin **********
        y = []
        for i in range(self.n_estimators):
            y.append(self.models[i].predict(X[:, self.feature_indices[i]]))
        return majority_vote(np.array(y))
        # *********** End ***********


# %% RandomForestClassifier 40
class RandomForestClassifier:
    def __init__(self, n_estimators: int = 10) -> None:
        self.n_estimators = n_estimators
        self.models: list[DecisionTreeClassifier] = []
        self.feature_indices: list[np.ndarray] = []

    def fit(self, X: np.ndarray, y: np.ndarray) -> "RandomForestClassifier":
        self.models = []
        self.feature_indices = []

        for _ in range(self.n_estimators):
            X_boot, y_boot = bootstrap_sample(X, y)
            selected = feature_subset(X.shape[1])

            tree = DecisionTreeClassifier(random_state=None)
            tree.fit(X_boot[:, selected], y_boot)

            self.models.append(tree)
            self.feature_indices.append(selected)

        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        if not self.models:
            raise ValueError("RandomForestClassifier is not fitted yet. Call 'fit' first.")

        tree_preds = [
            tree.predict(X[:, selected]) for tree, selected in zip(self.models, self.feature_indices)
        ]
        return majority_vote(np.asarray(tree_preds))


