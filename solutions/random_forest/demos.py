# %% boundaries keeps=
import matplotlib.pyplot as plt
from sklearn.datasets import make_moons
from sklearn.ensemble import BaggingClassifier

points, sides = make_moons(200, noise=0.35, random_state=3)
bagging = BaggingClassifier(n_estimators=100, random_state=0).fit(points, sides)
across, up = np.meshgrid(np.linspace(-2, 3, 200), np.linspace(-1.5, 2, 200))
compared = {
    label("One tree"): bagging[0],
    label("A tree on another resample"): bagging[1],
    label("Share of 100 trees' votes"): bagging,
}
figure, axes = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
for axis, (title, model) in zip(axes, compared.items(), strict=True):
    red = model.predict_proba(np.c_[across.ravel(), up.ravel()])[:, 1]
    axis.pcolormesh(across, up, red.reshape(across.shape), cmap="coolwarm", vmin=-0.4, vmax=1.4)
    axis.scatter(*points.T, c=sides, cmap="coolwarm", s=16, edgecolors="white", linewidths=0.4)
    axis.set(title=title, xticks=[], yticks=[], xlim=(-2, 3), ylim=(-1.5, 2))
plt.show()

# %% share_in_bag needs=bootstrap_sample keeps=
import matplotlib.pyplot as plt

sizes = np.array([2, 3, 5, 10, 20, 50, 100, 300, 1000])
shares = []
for n in sizes:
    samples = [bootstrap_sample(np.zeros((n, 1)), np.arange(n)) for _ in range(200)]
    shares.append(np.mean([len(np.unique(drawn)) / n for _, drawn in samples]))
figure, axis = plt.subplots(figsize=(6.5, 3.2), layout="constrained")
axis.plot(sizes, 1 - (1 - 1 / sizes) ** sizes, label="$1-(1-1/n)^n$")
axis.plot(sizes, shares, "o", label=label("Mean of 200 of your samples"))
axis.axhline(1 - 1 / np.e, color="grey", linestyle=":", label="0.632")
axis.set(xscale="log", xlabel=label("Number of rows, n"), ylabel=label("Share of rows in the sample"))
axis.legend()
plt.show()

# %% columns_used needs=RandomForestClassifier keeps=
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer

tumours, diagnoses = load_breast_cancer(return_X_y=True)
forest = RandomForestClassifier(n_estimators=10)
forest.fit(tumours, diagnoses)
figure, axis = plt.subplots(figsize=(8, 3), layout="constrained")
for number, stored in enumerate(forest.feature_indices):
    axis.scatter(list(stored), [number] * len(stored), marker="s", s=90, color="tab:green")
axis.set(xlabel=label("Column"), ylabel=label("Tree"), xticks=range(30), yticks=range(10), xlim=(-1, 30))
axis.grid(alpha=0.3)
plt.show()

# %% forest_and_trees needs=RandomForestClassifier keeps=
import matplotlib.pyplot as plt
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

tumours, diagnoses = load_breast_cancer(return_X_y=True)
counts = [1, 3, 5, 11, 25]
forest_scores, member_scores, single_scores = np.zeros((10, len(counts))), [], []
for split in range(10):
    X_train, X_test, y_train, y_test = train_test_split(tumours, diagnoses, test_size=0.3, random_state=split)
    single_scores.append(DecisionTreeClassifier(random_state=0).fit(X_train, y_train).score(X_test, y_test))
    for place, count in enumerate(counts):
        forest = RandomForestClassifier(n_estimators=count)
        forest.fit(X_train, y_train)
        forest_scores[split, place] = np.mean(np.asarray(forest.predict(X_test)) == y_test)
    for member, stored in zip(forest.models, forest.feature_indices, strict=True):
        member_scores.append(member.score(X_test.take(list(stored), axis=1), y_test))
figure, axis = plt.subplots(figsize=(7, 3.6), layout="constrained")
axis.plot(counts, forest_scores.T, ".", color="tab:blue", alpha=0.25)
axis.plot(counts, forest_scores.mean(axis=0), "o-", label=label("Your forest (a dot for each split)"))
axis.axhline(np.mean(single_scores), color="tab:orange", linestyle="--", label=label("One tree, all columns"))
axis.axhline(np.mean(member_scores), color="grey", linestyle=":", label=label("Your forest's average tree"))
axis.set(xlabel=label("Number of trees"), ylabel=label("Test accuracy"), xticks=counts)
axis.legend(loc="lower right")
plt.show()
