# %% wrong skips_a_header check=test_loads_any_table says=first_row_lost loses=6
def load_table(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)
    return table[:, :-1], table[:, -1]


# %% wrong keeps_strings check=test_loads_any_table says=not_converted
def load_table(path):
    table = np.loadtxt(path, delimiter=",", dtype=str, ndmin=2)
    return table[:, :-1], table[:, -1]


# %% wrong label_among_features check=test_loads_any_table says=label_left_in
def load_table(path):
    table = np.loadtxt(path, delimiter=",", ndmin=2)
    return table, table[:, -1]


# %% wrong always_four_features check=test_loads_any_table says=column_count
def load_table(path):
    table = np.loadtxt(path, delimiter=",", ndmin=2)
    return table[:, :4], table[:, 4]


# %% wrong needs_a_final_line_break check=test_loads_the_smallest_tables says=last_row_lost
def load_table(path):
    with open(path) as file:
        table = np.array([line.split(",") for line in file.read().split("\n")[:-1]], dtype=int)
    return table[:, :-1], table[:, -1]


# %% wrong gini_tree check=test_fits_an_entropy_tree says=not_entropy
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier().fit(X, y)
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))


# %% wrong shallow_tree check=test_fits_an_entropy_tree says=setting_changed
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy", max_depth=50).fit(X, y)
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))


# %% wrong fitted_on_both_files check=test_fits_an_entropy_tree says=wrong_training_rows
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(np.r_[X, X_test], np.r_[y, y_test])
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))


# %% wrong own_tree_returned check=test_fits_an_entropy_tree says=not_sklearn_tree
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = ID3Classifier()
    model.fit(X, y)
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))


# %% wrong reports_on_training_rows check=test_reports_on_the_test_file says=report_on_training_rows
def evaluate_tree(train_path, test_path):
    (X, y), (_, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    return model, classification_report(y, model.predict(X), np.union1d(y, y_test))


# %% wrong labels_of_one_file check=test_reports_on_the_test_file says=report_labels
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    return model, classification_report(y_test, model.predict(X_test), np.unique(y_test))


# %% wrong predictions_first check=test_reports_on_the_test_file says=arguments_swapped
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    return model, classification_report(model.predict(X_test), y_test, np.union1d(y, y_test))


# %% wrong single_precision check=test_loads_any_table says=wrong_table
def load_table(path):
    table = np.loadtxt(path, delimiter=",", dtype=np.float32, ndmin=2)
    return table[:, :-1], table[:, -1]


# %% wrong drops_repeated_rows check=test_fits_an_entropy_tree says=wrong_training_rows
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    rows = np.unique(np.column_stack([X, y]), axis=0)
    model = DecisionTreeClassifier(criterion="entropy").fit(rows[:, :-1], rows[:, -1])
    return model, classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))


# %% wrong fitted_on_scaled_rows check=test_fits_an_entropy_tree says=fitted_on_other_values
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X / 10, y)
    return model, classification_report(y_test, model.predict(X_test / 10), np.union1d(y, y_test))


# %% wrong labels_in_set_order check=test_reports_on_the_test_file says=report_labels
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    return model, classification_report(y_test, model.predict(X_test), np.array(list({*y, *y_test})))


# %% wrong labels_of_truth_and_predictions check=test_reports_on_the_test_file says=report_labels
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    guesses = model.predict(X_test)
    return model, classification_report(y_test, guesses, np.union1d(y_test, guesses))


# %% wrong averages_over_other_labels check=test_reports_on_the_test_file says=not_the_models_report
def evaluate_tree(train_path, test_path):
    (X, y), (X_test, y_test) = load_table(train_path), load_table(test_path)
    model = DecisionTreeClassifier(criterion="entropy").fit(X, y)
    report = classification_report(y_test, model.predict(X_test), np.union1d(y, y_test))
    return model, report | {"macro_recall": report["recall"][report["support"] > 0].mean()}


# %% wrong last_character_cut check=test_loads_the_smallest_tables says=last_digit_lost
def load_table(path):
    with open(path) as file:
        table = np.array([line[:-1].split(",") for line in file], dtype=int)
    return table[:, :-1], table[:, -1]


# %% wrong loads_each_row_once check=test_loads_any_table says=wrong_shape loses=4
def load_table(path):
    table = np.loadtxt(path, delimiter=",", dtype=int, ndmin=2)
    table = table[np.sort(np.unique(table, axis=0, return_index=True)[1])]
    return table[:, :-1], table[:, -1]
