# %% data keeps=X_loans,y_loans,loan_columns,melons,X_melons,y_melons,melon_columns
import matplotlib.pyplot as plt

loans = np.loadtxt("data/loans.csv", delimiter=",", skiprows=1, dtype=int)
X_loans, y_loans = loans[:, :-1], loans[:, -1]
loan_columns = [label("age"), label("job"), label("house"), label("credit")]

melons = np.loadtxt("data/watermelon.csv", delimiter=",", dtype=str, encoding="utf-8")
X_melons, y_melons = melons[1:, :-1], melons[1:, -1]
melon_columns = [
    label("colour"),
    label("root"),
    label("sound"),
    label("texture"),
    label("navel"),
    label("touch"),
]

print(loans, melons, sep="\n\n")

# %% entropy_curve needs=entropy keeps=
ones = np.arange(51)
curve = [entropy(np.array([1] * count + [0] * (50 - count))) for count in ones]

fig, ax = plt.subplots(figsize=(5.5, 3), layout="constrained")
ax.plot(ones / 50, curve)
ax.plot(9 / 15, entropy(y_loans), "o", label=label("The loan table"))
ax.set(xlabel=label("Share of class 1"), ylabel=label("Entropy (bits)"))
ax.legend()
plt.show()

# %% gains needs=information_gain keeps=
fig, axes = plt.subplots(1, 2, figsize=(9, 3), sharey=True, width_ratios=[2, 3], layout="constrained")
tables = [
    (label("Loans"), X_loans, y_loans, loan_columns),
    (label("Watermelons"), X_melons, y_melons, melon_columns),
]
for ax, (title, X, y, columns) in zip(axes, tables, strict=True):
    bars = ax.bar(columns, [information_gain(X, y, j) for j in range(len(columns))])
    ax.bar_label(bars, fmt="%.3f")
    ax.set(title=title, ylim=(0, 0.5))
axes[0].set_ylabel(label("Information gain"))
plt.show()

# %% row_number needs=information_gain,gain_ratio keeps=
numbered = np.column_stack([X_loans, np.arange(15)])
fig, axes = plt.subplots(1, 2, figsize=(9, 3), sharey=True, layout="constrained")
criteria = {label("Information gain"): information_gain, label("Gain ratio"): gain_ratio}
for ax, (title, criterion) in zip(axes, criteria.items(), strict=True):
    scores = [criterion(numbered, y_loans, j) for j in range(5)]
    bars = ax.bar([*loan_columns, label("row number")], scores, color=["C0"] * 4 + ["C1"])
    ax.bar_label(bars, fmt="%.3f")
    ax.set(title=title, ylim=(0, 1.1))
plt.show()

# %% gain_against_gini needs=information_gain,gini_index keeps=
fig, ax = plt.subplots(figsize=(5.5, 3.5), layout="constrained")
for j, (name, marker) in enumerate(zip(melon_columns, "o+xs^D", strict=True)):
    point = information_gain(X_melons, y_melons, j), gini_index(X_melons, y_melons, j)
    ax.plot(*point, marker, markersize=11, markeredgewidth=1.6, fillstyle="none", label=name)
ax.set(xlabel=label("Information gain"), ylabel=label("Gini index"), title=label("Watermelons"))
ax.legend()
plt.show()

# %% melon_tree needs=ID3Classifier keeps=
melon_words = {
    "青绿": label("green"), "乌黑": label("dark"), "浅白": label("pale"),
    "蜷缩": label("curled"), "稍蜷": label("half curled"), "硬挺": label("straight"),
    "浊响": label("muffled"), "沉闷": label("dull"), "清脆": label("crisp"),
    "清晰": label("clear"), "稍糊": label("half blurry"), "模糊": label("blurry"),
    "凹陷": label("hollow"), "稍凹": label("half hollow"), "平坦": label("flat"),
    "硬滑": label("hard"), "软粘": label("soft"), "是": label("good"), "否": label("bad"),
}  # fmt: skip


def draw(ax, node, depth, leaves):
    if isinstance(node, dict):
        [(feature, branches)] = node.items()
        places = [draw(ax, child, depth + 1, leaves) for child in branches.values()]
        x, name, colour = np.mean(places), melon_columns[feature], "#cfe3f5"
        for value, place in zip(branches, places, strict=True):
            ax.plot([x, place], [-depth, -depth - 1], color="grey")
            word = melon_words.get(value, value)
            ax.text(0.4 * x + 0.6 * place, -depth - 0.6, word, ha="center", va="center", backgroundcolor="w")
    else:
        leaves.append(node)
        x, name, colour = len(leaves), melon_words.get(node, node), "#cdebc5" if node == "是" else "#f8d7c4"
    ax.text(x, -depth, name, ha="center", va="center", bbox={"boxstyle": "round", "facecolor": colour})
    return x


melon_model = ID3Classifier()
melon_model.fit(X_melons, y_melons)
fig, ax = plt.subplots(figsize=(10, 5), layout="constrained")
draw(ax, melon_model.tree, 0, [])
ax.axis("off")
plt.show()

# %% wine_matrix needs=ID3Classifier,confusion_matrix keeps=
from sklearn.datasets import load_wine

measured, cultivars = load_wine(return_X_y=True)
held_out = np.arange(len(cultivars)) % 3 == 0
low, high = np.quantile(measured[~held_out], [1 / 3, 2 / 3], axis=0)
grades = (measured > low).astype(int) + (measured > high)

wine_model = ID3Classifier()
wine_model.fit(grades[~held_out], cultivars[~held_out])
wine_true, wine_pred = cultivars[held_out], np.asarray(wine_model.predict(grades[held_out]))
counts = np.asarray(confusion_matrix(wine_true, wine_pred, np.arange(3)))

fig, ax = plt.subplots(figsize=(3.6, 3.4), layout="constrained")
ax.imshow(counts, cmap="Blues", vmax=1.6 * counts.max())
for (i, j), count in np.ndenumerate(counts):
    ax.text(j, i, int(count), ha="center", va="center")
ax.set(xticks=range(3), yticks=range(3), xlabel=label("Predicted label"), ylabel=label("True label"))
plt.show()

# %% lazy_classifier needs=classification_report keeps=
mostly_healthy = np.array([0] * 95 + [1] * 5)
lazy = classification_report(mostly_healthy, np.zeros(100, dtype=int), np.array([0, 1]))
for key, value in lazy.items():
    print(f"{key:20}", np.round(np.asarray(value), 3))

# %% loan_tree needs=evaluate_tree keeps=
from sklearn.tree import plot_tree

loan_model, loan_report = evaluate_tree("data/loans_train.csv", "data/loans_test_synthetic.csv")
for key, value in loan_report.items():
    print(f"{key:20}", np.round(np.asarray(value), 3))

fig, ax = plt.subplots(figsize=(7, 4.5), layout="constrained")
decisions = [label("refused"), label("approved")]
plot_tree(loan_model, feature_names=loan_columns, class_names=decisions, filled=True, fontsize=10, ax=ax)
plt.show()

# %% binary_melon_tree keeps=
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, plot_tree

encoder = OrdinalEncoder(dtype=int)
binary_model = DecisionTreeClassifier(criterion="entropy", random_state=0)
binary_model.fit(encoder.fit_transform(X_melons), y_melons == "是")
for name, values in zip(melons[0], encoder.categories_, strict=False):
    print(name, dict(enumerate(values.tolist())))

fig, ax = plt.subplots(figsize=(10, 6.5), layout="constrained")
verdicts = [label("bad"), label("good")]
plot_tree(binary_model, feature_names=melon_columns, class_names=verdicts, filled=True, fontsize=9, ax=ax)
plt.show()
