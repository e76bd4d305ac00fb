# %% data keeps=wine_X,wine_y,wine_names,digits_X,digits_test_X,digits_y,digits_test_y,forest_accuracy
import matplotlib.pyplot as plt
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

wine_X, wine_y = load_wine(return_X_y=True)
wine_names = [
    label("Alcohol"), label("Malic acid"), label("Ash"), label("Alkalinity of ash"), label("Magnesium"),
    label("Total phenols"), label("Flavanoids"), label("Other phenols"), label("Proanthocyanins"),
    label("Colour intensity"), label("Hue"), label("Absorbance ratio"), label("Proline"),
]  # fmt: skip
digits_X, digits_test_X, digits_y, digits_test_y = train_test_split(
    *load_digits(return_X_y=True), train_size=600, random_state=0
)


def forest_accuracy(predictions, y):
    return np.mean([majority_label(votes) for votes in np.transpose(predictions)] == y)


print(wine_X.shape, digits_X.shape, digits_test_X.shape)

# %% wine_threshold needs=best_threshold keeps=
cut, cut_gain = best_threshold(wine_X[:, 6], wine_y)
plt.figure(figsize=(7, 3))
for cultivar in range(3):
    amounts = wine_X[wine_y == cultivar, 6]
    plt.hist(amounts, np.arange(0, 5.3, 0.15), alpha=0.6, label=f"{label('Cultivar')} {cultivar}")
plt.axvline(cut, color="black", label=f"{label('Best threshold')} {cut:.3f}")
plt.xlabel(label("Flavanoids"))
plt.title(f"{label('Information gain')} {cut_gain:.3f}")
plt.legend()
plt.show()

# %% wine_tree needs=best_threshold,RandomTree keeps=
from pprint import pprint

for demo_seed in (1, 2):
    small_tree = RandomTree(max_features=3, max_depth=2, random_state=demo_seed)
    small_tree.fit(wine_X, wine_y)
    with np.printoptions(legacy="1.25"):
        pprint(small_tree.root, sort_dicts=False)
    print()

# %% split_or_tree keeps=
demo_rng = np.random.default_rng(0)
per_split, per_tree = [], []
for demo_seed in range(40):
    bag = demo_rng.integers(600, size=600)
    learner = DecisionTreeClassifier(criterion="entropy", max_features=6, random_state=demo_seed)
    per_split.append(learner.fit(digits_X[bag], digits_y[bag]).predict(digits_test_X))
    kept = demo_rng.permutation(64)[:6]
    learner = DecisionTreeClassifier(criterion="entropy", random_state=demo_seed)
    per_tree.append(learner.fit(digits_X[bag][:, kept], digits_y[bag]).predict(digits_test_X[:, kept]))

plt.figure(figsize=(6, 3))
for shift, caption, guesses in (
    (-0.2, label("Subset per split"), per_split),
    (0.2, label("Subset per tree"), per_tree),
):
    heights = [np.mean(guesses == digits_test_y), forest_accuracy(guesses, digits_test_y)]
    plt.bar_label(plt.bar([shift, 1 + shift], heights, 0.4, label=caption), fmt="%.2f")
plt.xticks([0, 1], [label("Single tree"), label("Forest")])
plt.ylabel(label("Test accuracy"))
plt.ylim(0, 1.1)
plt.legend(loc="upper left")
plt.show()

# %% same_forest needs=fit_forest keeps=
outputs = []
for workers in (1, 2):
    grove, _ = fit_forest(DecisionTreeClassifier, digits_X, digits_y, 6, random_state=0, n_jobs=workers)
    outputs.append([member.predict(digits_test_X) for member in grove])
print(text("Same forest"), np.array_equal(*outputs))

# %% error_curve needs=fit_forest,oob_score keeps=
learner = partial(DecisionTreeClassifier, criterion="entropy", max_features=8)
grove, bags = fit_forest(learner, digits_X, digits_y, 80, random_state=0)
on_train = np.array([member.predict(digits_X) for member in grove])
on_test = np.array([member.predict(digits_test_X) for member in grove])
sizes = [1, 3, 5, 10, 20, 40, 60, 80]
oob_errors = [1 - oob_score(on_train[:size], np.array(bags[:size]), digits_y) for size in sizes]
test_errors = [1 - forest_accuracy(on_test[:size], digits_test_y) for size in sizes]

plt.figure(figsize=(6, 3))
plt.plot(sizes, oob_errors, "o-", label=label("Out-of-bag error"))
plt.plot(sizes, test_errors, "s-", label=label("Test error"))
plt.xlabel(label("Number of trees"))
plt.ylabel(label("Error rate"))
plt.ylim(bottom=0)
plt.legend()
plt.show()

# %% subset_sizes needs=fit_forest,oob_score keeps=
rules = {"1": 1, "log2 (6)": 6, "sqrt (8)": 8, f"{label('half')} (32)": 32, f"{label('all')} (64)": 64}
single_errors, oob_errors = [], []
for size in rules.values():
    learner = partial(DecisionTreeClassifier, criterion="entropy", max_features=size)
    grove, bags = fit_forest(learner, digits_X, digits_y, 40, random_state=0)
    on_train = np.array([member.predict(digits_X) for member in grove])
    oob_errors.append(1 - oob_score(on_train, np.array(bags), digits_y))
    single_errors.append(np.mean([member.predict(digits_test_X) != digits_test_y for member in grove]))

plt.figure(figsize=(6, 3))
plt.plot(list(rules), single_errors, "s-", label=f"{label('Single tree')}: {label('Test error')}")
plt.plot(list(rules), oob_errors, "o-", label=f"{label('Forest')}: {label('Out-of-bag error')}")
plt.xlabel(label("Columns per split"))
plt.ylabel(label("Error rate"))
plt.ylim(bottom=0)
plt.legend()
plt.show()

# %% wine_importances needs=best_threshold,RandomTree,fit_forest,feature_importances keeps=
with_noise = np.column_stack([wine_X, np.random.default_rng(0).normal(size=len(wine_y))])
grove, _ = fit_forest(partial(RandomTree, max_features=3), with_noise, wine_y, 30, random_state=0)
shares = np.array(feature_importances([member.root for member in grove], 14))
ranking = np.argsort(shares)

plt.figure(figsize=(6, 4))
captions = np.array([*wine_names, label("Random noise")])
plt.barh(captions[ranking], shares[ranking], color=np.where(ranking == 13, "C3", "C0"))
plt.xlabel(label("Importance"))
plt.show()

# %% diabetes needs=RegressionForest keeps=
ill_X, ill_test_X, ill_y, ill_test_y = train_test_split(
    *load_diabetes(return_X_y=True, scaled=False), random_state=0
)
_, (curve_axes, error_axes) = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
bmi_grid = np.linspace(18, 42, 200).reshape(-1, 1)
curve_axes.scatter(ill_X[:, 2], ill_y, s=6, color="lightgrey")
for size, caption in ((1, label("Single tree")), (50, label("Forest"))):
    regressor = RegressionForest(n_estimators=size, max_depth=3, random_state=0)
    regressor.fit(ill_X[:, [2]], ill_y)
    curve_axes.plot(bmi_grid, regressor.predict(bmi_grid), label=caption)
curve_axes.set(xlabel=label("Body mass index"), ylabel=label("Disease progression"))
curve_axes.legend()

sizes, misses = [1, 2, 5, 10, 20, 50], []
for size in sizes:
    regressor = RegressionForest(n_estimators=size, max_features=3, random_state=0)
    regressor.fit(ill_X, ill_y)
    misses.append(np.sqrt(np.mean((regressor.predict(ill_test_X) - ill_test_y) ** 2)))
error_axes.plot(sizes, misses, "o-", label=label("Forest"))
baseline = np.sqrt(np.mean((ill_y.mean() - ill_test_y) ** 2))
error_axes.axhline(baseline, color="grey", linestyle="--", label=label("Predicting the mean"))
error_axes.set(xlabel=label("Number of trees"), ylabel=label("Test error (RMSE)"))
error_axes.legend()
plt.show()
