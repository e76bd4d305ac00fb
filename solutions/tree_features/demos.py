# %% digits keeps=digits,X_digits,y_digits
import matplotlib.pyplot as plt
from sklearn.datasets import load_digits, make_classification
from sklearn.metrics import roc_curve
from sklearn.tree import plot_tree

digits = load_digits()
X_digits, y_digits = digits.data / 16, (digits.target >= 5).astype(int)

fig, axes = plt.subplots(1, 10, figsize=(9, 1.3))
for ax, image, target in zip(axes, digits.images, y_digits, strict=False):
    ax.imshow(image, cmap="gray_r")
    ax.set(title=f"y = {target}", xticks=[], yticks=[])
plt.show()

# %% parts needs=three_way_split keeps=
part_names = [label("Tree part"), label("Regression part"), label("Test part")]
row_numbers = np.arange(80)
fig, ax = plt.subplots(figsize=(9, 1.8))
for name, (rows, _) in zip(
    part_names, three_way_split(row_numbers[:, None], row_numbers // 40, 0), strict=True
):
    ax.scatter(np.ravel(rows), [name] * len(rows), marker="s", s=25)
ax.set(xlabel=label("Row of the original table"), ylim=(2.5, -0.5))
plt.show()

# %% leaves needs=leaf_indices keeps=small_forest
small_forest = RandomForestClassifier(n_estimators=3, max_depth=2, random_state=0).fit(X_digits, y_digits)
print(dense(leaf_indices(small_forest, X_digits[:5])))

fig, ax = plt.subplots(figsize=(9, 3.6))
plot_tree(
    small_forest.estimators_[0], node_ids=True, impurity=False, label="none", filled=True, fontsize=9, ax=ax
)
ax.set_title(label("Tree 0, with its node numbers"))
plt.show()

# %% encoding needs=leaf_indices,LeafEncoder keeps=
digit_leaves = dense(leaf_indices(small_forest, X_digits)).astype(int)
digit_encoder = LeafEncoder()
digit_encoder.fit(digit_leaves)
some_rows = np.concatenate([np.flatnonzero(digits.target == digit)[:10] for digit in (0, 6, 7)])
encoded_digits = dense(digit_encoder.transform(digit_leaves[some_rows])).astype(int)

fig, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
left.imshow(encoded_digits, cmap="Blues", aspect="auto")
left.set(title="E", xlabel=label("Column"), ylabel=label("Digit"))
shared = right.imshow(encoded_digits @ encoded_digits.T, cmap="Blues")
right.set(title="E @ E.T", xticks=[4.5, 14.5, 24.5], xticklabels=["0", "6", "7"])
for ax in (left, right):
    ax.set_yticks([4.5, 14.5, 24.5], ["0", "6", "7"])
fig.colorbar(shared, ticks=range(4), label=label("Shared leaves"))
plt.show()

# %% roc needs=roc_auc keeps=
digit_model = RandomForestClassifier(n_estimators=10, max_depth=3, random_state=0).fit(
    X_digits[::2], y_digits[::2]
)
X_held, y_held = X_digits[1::2], y_digits[1::2]
outputs = {"predict_proba": digit_model.predict_proba(X_held)[:, 1], "predict": digit_model.predict(X_held)}

fig, ax = plt.subplots(figsize=(4.8, 4.2))
for name, output in outputs.items():
    ax.plot(*roc_curve(y_held, output)[:2], label=f"{name}: AUC = {roc_auc(y_held, output):.3f}")
ax.plot([0, 1], [0, 1], ":", color="gray")
ax.set(xlabel=label("False positive rate"), ylabel=label("True positive rate"))
ax.legend(loc="lower right")
plt.show()


# %% surfaces needs=leaf_indices,LeafEncoder,StackedModel keeps=box_and_slope,box_rng,X_box,y_box
def box_and_slope(points):
    return 1 / (1 + np.exp(1.9 - 4 * (np.abs(points) < 1).all(axis=1) - 0.8 * points[:, 0]))


box_rng = np.random.default_rng(0)
X_box = box_rng.uniform(-2.5, 2.5, size=(2000, 2))
y_box = box_rng.binomial(1, box_and_slope(X_box))
grid = np.reshape(np.meshgrid(*[np.linspace(-2.5, 2.5, 60)] * 2), (2, -1)).T

surfaces = {label("True probability"): box_and_slope(grid)}
for title, with_raw in [(label("Leaves"), False), (label("Leaves + raw"), True)]:
    box_model = StackedModel(
        GradientBoostingClassifier(n_estimators=2, max_depth=4, random_state=0), with_raw
    )
    box_model.fit(X_box[:1000], y_box[:1000], X_box[1000:], y_box[1000:])
    surfaces[title] = box_model.predict_scores(grid)

fig, axes = plt.subplots(1, 3, figsize=(9, 2.9), layout="constrained")
for ax, (title, surface) in zip(axes, surfaces.items(), strict=True):
    shown = ax.imshow(np.reshape(surface, (60, 60)), vmin=0, vmax=1, origin="lower", extent=(-2.5, 2.5) * 2)
    ax.set(title=title, xlabel="$x_0$", ylabel="$x_1$")
fig.colorbar(shown, ax=axes)
plt.show()

# %% leakage needs=leaf_indices,LeafEncoder,roc_auc,StackedModel keeps=
X_new = box_rng.uniform(-2.5, 2.5, size=(1000, 2))
y_new = box_rng.binomial(1, box_and_slope(X_new))
for title, rows in [(text("Same rows"), slice(1000)), (text("Separate rows"), slice(1000, None))]:
    deep_model = StackedModel(RandomForestClassifier(n_estimators=10, random_state=0))
    deep_model.fit(X_box[:1000], y_box[:1000], X_box[rows], y_box[rows])
    own_auc = roc_auc(y_box[rows], deep_model.predict_scores(X_box[rows]))
    new_auc = roc_auc(y_new, deep_model.predict_scores(X_new))
    print(text("{}: AUC {:.3f} on the regression's rows, {:.3f} on new rows").format(title, own_auc, new_auc))

# %% runs needs=three_way_split,leaf_indices,LeafEncoder,roc_auc,StackedModel,compare_models,repeat_experiment keeps=classic_forest,classic_gbdt,show_runs,count_claims
classic_forest = RandomForestClassifier(n_estimators=10, max_depth=3, random_state=0)
classic_gbdt = GradientBoostingClassifier(n_estimators=10, random_state=0)
classic_data = {seed: make_classification(8000, random_state=seed) for seed in range(30)}
classic = repeat_experiment(classic_data, classic_forest, classic_gbdt)


def show_runs(results):
    table = np.array([results[name] for name in MODELS])
    for name, row in zip(MODELS, table, strict=True):
        print(f"{name:16} {row.mean():.3f} ± {row.std():.3f}")
    _, ax = plt.subplots(figsize=(8, 3.8))
    ax.plot(MODELS, table, color="lightgray", linewidth=0.8)[0].set_label(label("One seed"))
    ax.plot(MODELS, table.mean(axis=1), "o-", linewidth=2.5, label=label("Mean"))
    ax.set_ylabel(label("Test AUC"))
    ax.legend()
    plt.show()


def count_claims(results):
    raw, rf, rf_raw, gbdt, gbdt_raw = np.array([results[name] for name in MODELS])
    claims = {
        text("Leaves beat raw"): (rf > raw) & (gbdt > raw),
        text("Concatenation beats leaves"): (rf_raw > rf) & (gbdt_raw > gbdt),
        text("GBDT beats the forest"): (gbdt > rf) & (gbdt_raw > rf_raw),
    }
    claims[text("All three together")] = np.all(list(claims.values()), axis=0)
    for claim, holds in claims.items():
        print(f"{holds.sum():2} / {len(holds)}  {claim}")


show_runs(classic)
count_claims(classic)

# %% real needs=three_way_split,leaf_indices,LeafEncoder,roc_auc,StackedModel,compare_models,repeat_experiment keeps=
on_digits = repeat_experiment(dict.fromkeys(range(10), (X_digits, y_digits)), classic_forest, classic_gbdt)
show_runs(on_digits)
count_claims(on_digits)
