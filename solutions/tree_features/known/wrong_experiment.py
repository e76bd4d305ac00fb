# %% wrong baseline_predicts_labels check=test_raw_auc says=predict_used
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    scores = LogisticRegression().fit(*parts[1]).predict(parts[2][0])
    return right_comparison(parts, forest, gbdt) | {"raw": roc_auc(parts[2][1], scores)}


# %% wrong baseline_on_the_tree_part check=test_raw_auc says=regression_rows
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    scores = LogisticRegression().fit(*parts[0]).predict_proba(parts[2][0])[:, 1]
    return right_comparison(parts, forest, gbdt) | {"raw": roc_auc(parts[2][1], scores)}


# %% wrong forest_and_gbdt_swapped check=test_leaves_aucs says=models_mixed_up
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    return right_comparison(parts, gbdt, forest)


# %% wrong concatenation_forgotten check=test_concatenated_aucs says=models_mixed_up
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    aucs = right_comparison(parts, forest, gbdt)
    return aucs | {"gbdt_leaves_raw": aucs["gbdt_leaves"]}


# %% wrong training_auc check=test_leaves_aucs says=tested_on_training
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    return right_comparison([parts[0], parts[1], parts[1]], forest, gbdt)


# %% wrong regression_sees_the_test_part check=test_concatenated_aucs says=fitted_on_test
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    return right_comparison([parts[0], parts[2], parts[2]], forest, gbdt)


# %% wrong one_seed_for_all check=test_each_seed_has_its_run says=wrong_runs
def repeat_experiment(datasets, forest, gbdt):
    runs = [compare_models(three_way_split(X, y, 0), forest, gbdt) for X, y in datasets.values()]
    return {name: [run[name] for run in runs] for name in MODELS}


# %% wrong seeds_sorted check=test_each_seed_has_its_run says=runs_reordered
def repeat_experiment(datasets, forest, gbdt):
    runs = [compare_models(three_way_split(*datasets[s], s), forest, gbdt) for s in sorted(datasets)]
    return {name: [run[name] for run in runs] for name in MODELS}


# %% wrong one_run_copied check=test_each_seed_has_its_run says=runs_identical
def repeat_experiment(datasets, forest, gbdt):
    seed = max(datasets)
    runs = [compare_models(three_way_split(*datasets[seed], seed), forest, gbdt)] * len(datasets)
    return {name: [run[name] for run in runs] for name in MODELS}


# %% wrong means_only check=test_each_seed_has_its_run says=runs_averaged
def repeat_experiment(datasets, forest, gbdt):
    runs = [compare_models(three_way_split(*datasets[s], s), forest, gbdt) for s in datasets]
    return {name: np.mean([run[name] for run in runs]) for name in MODELS}


# %% wrong one_list_for_all_names check=test_repetition_example says=runs_piled_up
def repeat_experiment(datasets, forest, gbdt):
    results = dict.fromkeys(MODELS, [])  # noqa: RUF024
    for seed, (X, y) in datasets.items():
        for name, auc in compare_models(three_way_split(X, y, seed), forest, gbdt).items():
            results[name].append(auc)
    return results


# %% wrong baseline_standardised check=test_raw_auc says=raw_rescaled
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    X_lr = parts[1][0]
    scaled = [((X - X_lr.mean(axis=0)) / X_lr.std(axis=0), y) for X, y in parts]
    scores = LogisticRegression().fit(*scaled[1]).decision_function(scaled[2][0])
    return right_comparison(parts, forest, gbdt) | {"raw": roc_auc(parts[2][1], scores)}


# %% wrong aucs_never_below_half check=test_raw_auc says=auc_mirrored
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    aucs = right_comparison(parts, forest, gbdt)
    return aucs | {"raw": max(aucs["raw"], 1 - aucs["raw"])}


# %% wrong aucs_rounded check=test_leaves_aucs says=auc_rounded
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    return {name: round(auc, 4) for name, auc in right_comparison(parts, forest, gbdt).items()}


# %% wrong baseline_balanced check=test_raw_auc says=classes_weighted
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    scores = LogisticRegression(class_weight="balanced").fit(*parts[1]).decision_function(parts[2][0])
    return right_comparison(parts, forest, gbdt) | {"raw": roc_auc(parts[2][1], scores)}


# %% wrong forest_reseeded check=test_leaves_aucs says=wrong_model_auc
right_comparison = compare_models


def compare_models(parts, forest, gbdt):
    return right_comparison(parts, forest.set_params(random_state=42), gbdt.set_params(random_state=42))


# %% wrong one_dict_refilled check=test_each_seed_has_its_run says=runs_identical
right_comparison, aucs = compare_models, {}


def compare_models(parts, forest, gbdt):
    aucs.update(right_comparison(parts, forest, gbdt))
    return aucs
