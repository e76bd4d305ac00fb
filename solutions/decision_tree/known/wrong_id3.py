# %% wrong shifted_indices check=test_tree_names_original_columns says=shifted_index
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def grow(X, y):
            if len(set(y)) == 1 or X.shape[1] == 0:
                return Counter(y).most_common(1)[0][0]
            best = max(range(X.shape[1]), key=lambda j: information_gain(X, y, j))
            column, rest = X[:, best], np.delete(X, best, axis=1)
            return {best: {v: grow(rest[column == v], y[column == v]) for v in set(column)}}

        self.tree = grow(X, y)


# %% wrong endless_recursion check=test_stops_with_the_majority says=recursion
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def grow(X, y):
            if len(set(y)) == 1:
                return y[0]
            best = max(range(X.shape[1]), key=lambda j: information_gain(X, y, j))
            return {best: {v: grow(X[X[:, best] == v], y[X[:, best] == v]) for v in set(X[:, best])}}

        self.tree = grow(X, y)


# %% wrong stops_at_zero_gain check=test_splits_at_zero_gain says=stopped_at_zero_gain
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def grow(X, y):
            best = max(range(X.shape[1]), key=lambda j: information_gain(X, y, j))
            if information_gain(X, y, best) < 1e-9:
                return Counter(y).most_common(1)[0][0]
            return {best: {v: grow(X[X[:, best] == v], y[X[:, best] == v]) for v in set(X[:, best])}}

        self.tree = grow(X, y)


# %% wrong one_list_for_all_branches check=test_splits_on_highest_gain says=columns_shared
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        unused = list(range(X.shape[1]))

        def grow(X, y):
            if len(set(y)) == 1 or not unused:
                return Counter(y).most_common(1)[0][0]
            best = max(unused, key=lambda j: information_gain(X, y, j))
            unused.remove(best)
            return {best: {v: grow(X[X[:, best] == v], y[X[:, best] == v]) for v in np.unique(X[:, best])}}

        self.tree = grow(X, y)


# %% wrong ranked_once check=test_splits_on_highest_gain says=gains_from_the_root
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def grow(X, y, order):
            if len(set(y)) == 1 or not order:
                return Counter(y).most_common(1)[0][0]
            column = X[:, order[0]]
            return {order[0]: {v: grow(X[column == v], y[column == v], order[1:]) for v in set(column)}}

        self.tree = grow(X, y, sorted(range(X.shape[1]), key=lambda j: -information_gain(X, y, j)))


# %% wrong depth_at_most_fifty check=test_stops_with_the_majority says=depth_limited
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def cut(node, path):
            if not isinstance(node, dict) or len(path) == 50:
                return self.majority[path]
            return {j: {v: cut(child, (*path, v)) for v, child in node[j].items()} for j in node}

        super().fit(X, y)
        self.tree = cut(self.tree, ())


# %% wrong chooses_lowest_gain check=test_splits_on_highest_gain says=chose_lowest_gain
def _merit(X, y, feature):
    return -information_gain(X, y, feature)


# %% wrong chooses_by_gini check=test_splits_on_highest_gain says=chose_by_gini
def _merit(X, y, feature):
    return 1 - gini_index(X, y, feature)


# %% wrong chooses_by_ratio check=test_splits_on_highest_gain says=chose_by_ratio
def _merit(X, y, feature):
    return information_gain(X, y, feature) / entropy(X[:, feature])


# %% wrong first_label_for_majority check=test_stops_with_the_majority says=wrong_leaf
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        _, first = np.unique(X, axis=0, return_index=True)
        super().fit(X[first], y[first])


# %% wrong one_array_for_x_and_y check=test_tree_keeps_types says=became_strings
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        table = np.column_stack([X, y])
        super().fit(table[:, :-1], table[:, -1])


# %% wrong fixed_width_predictions check=test_tree_keeps_types says=labels_cut_short
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        labels = super().predict(X)
        return labels.astype(np.array(labels[0]).dtype)


# %% wrong unseen_gets_overall_majority check=test_unseen_values says=majority_of_the_root loses=2
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        def descend(row, node):
            while isinstance(node, dict):
                [feature] = node
                node = node[feature].get(row[feature], self.majority[()])
            return node

        return [descend(row, self.tree) for row in X]


# %% wrong unseen_gets_majority_of_leaves check=test_unseen_values says=unseen_value
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        def leaves(row, node):
            if not isinstance(node, dict):
                return [node]
            [(feature, branches)] = node.items()
            children = [branches[row[feature]]] if row[feature] in branches else branches.values()
            return [leaf for child in children for leaf in leaves(row, child)]

        return [Counter(leaves(row, self.tree)).most_common(1)[0][0] for row in X]


# %% wrong predicts_from_reversed_columns check=test_predicts_by_the_tree says=wrong_prediction
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        return super().predict(X[:, ::-1])


# %% wrong tree_on_the_class check=test_fits_are_independent says=state_shared
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X, y)
        type(self).tree, type(self).majority = vars(self).pop("tree"), vars(self).pop("majority")


# %% wrong second_fit_ignored check=test_fits_are_independent says=fit_remembers
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        if not hasattr(self, "tree"):
            super().fit(X, y)


# %% wrong scikit_learn_predicts check=test_predicts_by_the_tree says=forbidden
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.predict = DecisionTreeClassifier(criterion="entropy").fit(X, y).predict


# %% wrong takes_columns_in_order check=test_splits_on_highest_gain says=columns_in_order
def _merit(X, y, feature):
    return -feature


# %% wrong compares_rounded_gains check=test_splits_at_zero_gain says=not_highest_gain
def _merit(X, y, feature):
    return round(information_gain(X, y, feature), 3)


# %% wrong predicts_floats check=test_tree_keeps_types says=type_changed
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        labels = super().predict(X)
        return labels if labels.dtype.kind == "U" else labels.astype(float)


# %% wrong values_become_floats check=test_tree_keeps_types says=type_changed
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X if X.dtype.kind == "U" else X.astype(float), y)


# %% wrong rows_cast_to_training_type check=test_tree_keeps_types says=unseen_value
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X, y)
        self.dtype = X.dtype

    def predict(self, X):
        return super().predict(X.astype(self.dtype))


# %% wrong paths_joined_as_text check=test_unseen_values says=unseen_value
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X, y)
        by_text = {"".join(map(str, path)): label for path, label in self.majority.items()}
        splits = {path[:-1] for path in self.majority}
        self.majority |= {path: by_text["".join(map(str, path))] for path in splits}


# %% wrong chooses_by_unweighted_gain check=test_splits_on_highest_gain says=not_highest_gain
def _merit(X, y, feature):
    column = X[:, feature]
    return entropy(y) - np.mean([entropy(y[column == v]) for v in set(column)])


# %% wrong majority_as_an_extra_key check=test_tree_names_original_columns says=tree_form loses=2
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        def with_notes(node, path):
            if not isinstance(node, dict):
                return node
            [(feature, branches)] = node.items()
            below = {value: with_notes(child, (*path, value)) for value, child in branches.items()}
            return {feature: below, "default": self.majority[path]}

        self.plain = ID3Classifier.__base__()
        self.plain.fit(X, y)
        self.majority = self.plain.majority
        self.tree = with_notes(self.plain.tree, ())

    def predict(self, X):
        return self.plain.predict(X)


# %% wrong thousand_training_rows check=test_stops_with_the_majority says=stopped_early
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        super().fit(X[:1000], y[:1000])


# %% wrong sorts_its_rows check=test_fits_are_independent says=input_changed
class ID3Classifier(ID3Classifier):
    def fit(self, X, y):
        order = np.argsort(y)
        X[:], y[:] = X[order], y[order]
        super().fit(X, y)


# %% wrong label_zero_is_no_branch check=test_xor_and_equal_rows says=wrong_prediction loses=3
class ID3Classifier(ID3Classifier):
    def predict(self, X):
        def label_of(row, node, path):
            if not isinstance(node, dict):
                return node
            [(feature, branches)] = node.items()
            child = branches.get(row[feature])
            return label_of(row, child, (*path, row[feature])) if child else self.majority[path]

        return [label_of(row, self.tree, ()) for row in X.tolist()]


# %% wrong columns_named_by_strings check=test_tree_names_original_columns says=tree_form loses=2
RightClassifier = ID3Classifier


class ID3Classifier:
    def fit(self, X, y):
        def renamed(node):
            if not isinstance(node, dict):
                return node
            return {f"x{j}": {value: renamed(child) for value, child in node[j].items()} for j in node}

        self.inner = RightClassifier()
        self.inner.fit(X, y)
        self.tree = renamed(self.inner.tree)

    def predict(self, X):
        return self.inner.predict(X)
