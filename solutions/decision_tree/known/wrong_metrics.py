# %% wrong rows_are_predictions check=test_rows_are_the_truth says=transposed loses=4
def confusion_matrix(y_true, y_pred, labels):
    return [[np.sum((y_pred == a) & (y_true == b)) for b in labels] for a in labels]


# %% wrong array_indices_do_not_add check=test_rows_are_the_truth says=counted_once
def confusion_matrix(y_true, y_pred, labels):
    matrix = np.zeros((len(labels), len(labels)))
    matrix[y_true, y_pred] += 1
    return matrix


# %% wrong byte_counts check=test_rows_are_the_truth says=counts_overflow
def confusion_matrix(y_true, y_pred, labels):
    return (y_true[:, None] == labels).T.astype(np.uint8) @ (y_pred[:, None] == labels)


# %% wrong normalised_matrix check=test_rows_are_the_truth says=shares_for_counts
def confusion_matrix(y_true, y_pred, labels):
    return [[np.mean((y_true == a) & (y_pred == b)) for b in labels] for a in labels]


# %% wrong matrix_in_sorted_order check=test_matrix_follows_labels says=labels_sorted
def confusion_matrix(y_true, y_pred, labels):
    return [[np.sum((y_true == a) & (y_pred == b)) for b in sorted(labels)] for a in sorted(labels)]


# %% wrong matrix_of_present_labels check=test_matrix_keeps_absent_labels says=labels_dropped
def confusion_matrix(y_true, y_pred, labels):
    labels = [label for label in labels if label in y_true or label in y_pred]
    return [[np.sum((y_true == a) & (y_pred == b)) for b in labels] for a in labels]


# %% wrong matrix_from_scikit_learn check=test_rows_are_the_truth says=forbidden
from sklearn import metrics


def confusion_matrix(y_true, y_pred, labels):
    return metrics.confusion_matrix(y_true, y_pred, labels=labels)


# %% wrong precision_for_recall check=test_scores_of_each_label says=precision_recall_swapped
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    return right_report(y_pred, y_true, labels)


# %% wrong f1_arithmetic check=test_scores_of_each_label says=f1_not_harmonic loses=4
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"f1": (report["precision"] + report["recall"]) / 2}


# %% wrong support_of_columns check=test_support_and_accuracy says=support_of_predictions
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"support": [np.sum(y_pred == label) for label in labels]}


# %% wrong balanced_accuracy check=test_support_and_accuracy says=accuracy_per_label loses=3
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"accuracy": report["recall"].mean()}


# %% wrong macro_f1_from_macro_scores check=test_macro_averages says=f1_of_averages
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"macro_f1": 2 / (1 / report["macro_precision"] + 1 / report["macro_recall"])}


# %% wrong micro_for_macro check=test_macro_averages says=micro_average
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"macro_precision": np.mean(y_true == y_pred)}


# %% wrong weights_from_predictions check=test_weighted_averages says=weighted_by_predictions
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"weighted_precision": report["precision"] @ (y_pred[:, None] == labels).mean(0)}


# %% wrong report_in_sorted_order check=test_report_follows_labels says=labels_sorted
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    return right_report(y_true, y_pred, np.sort(labels))


# %% wrong f1_is_nan check=test_zero_over_zero says=zero_over_zero
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    precision, recall = report["precision"], report["recall"]
    return report | {"f1": 2 * precision * recall / (precision + recall)}


# %% wrong never_predicted_is_perfect check=test_zero_over_zero says=zero_over_zero
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"precision": np.where(np.isin(labels, y_pred), report["precision"], 1)}


# %% wrong macro_over_true_labels check=test_zero_over_zero says=macro_skips_labels
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return report | {"macro_recall": report["recall"][report["support"] > 0].mean()}


# %% wrong report_from_scikit_learn check=test_scores_of_each_label says=forbidden
from sklearn.metrics import precision_recall_fscore_support


def classification_report(y_true, y_pred, labels):
    scores = precision_recall_fscore_support(y_true, y_pred, labels=labels, zero_division=0)
    return dict(zip(("precision", "recall", "f1", "support"), scores, strict=True))


# %% wrong f1_with_large_epsilon check=test_scores_of_each_label says=slightly_off
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    precision, recall = report["precision"], report["recall"]
    return report | {"f1": 2 * precision * recall / (precision + recall + 1e-5)}


# %% wrong f1_denominator_at_least_one check=test_scores_of_each_label says=wrong_entry loses=3
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    f1 = report["f1"] * np.minimum(report["precision"] + report["recall"], 1)
    return report | {"f1": f1, "macro_f1": f1.mean(), "weighted_f1": f1 @ report["support"] / len(y_true)}


# %% wrong f1_under_another_key check=test_report_example says=missing_keys loses=1
right_report = classification_report


def classification_report(y_true, y_pred, labels):
    report = right_report(y_true, y_pred, labels)
    return {key.replace("f1", "f_measure"): value for key, value in report.items()}


# %% wrong repeated_pairs_counted_once check=test_rows_are_the_truth says=counted_once loses=4
def confusion_matrix(y_true, y_pred, labels):
    place = {label: i for i, label in enumerate(labels)}
    matrix = np.zeros((len(labels), len(labels)), dtype=int)
    matrix[[place[label] for label in y_true], [place[label] for label in y_pred]] += 1
    return matrix
