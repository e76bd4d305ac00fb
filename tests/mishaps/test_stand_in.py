"""One mistake is charged once: a later level is checked with a right version of a faulty earlier answer."""

import pytest

from tests.mishaps.students import ANSWERS, STUBS, answering, followed_by, lost, said, stub_followed_by
from tests.support import COURSE, solved_with

FIRST_TREE = "def majority_vote(predictions):\n    return predictions[0]"
FOREST_CLASS = ANSWERS["RandomForestClassifier"]


def predicting(body):
    """A wrong vote, and a forest whose `predict` is `body`."""
    head = "class RandomForestClassifier(RandomForestClassifier):\n    def predict(self, X):\n        "
    return followed_by(FIRST_TREE, head + body.replace("\n", "\n        "))


@pytest.mark.parametrize(
    ("assignment", "slip", "level"),
    [
        ("decision_tree", "right = entropy\ndef entropy(y): return round(right(y), 4)", "entropy"),
        ("decision_tree", "def confusion_matrix(*given): return None", "confusion_matrix"),
        pytest.param(
            "forest_extensions",
            "def best_threshold(x, y): return x[0], 1",
            "threshold",
            marks=pytest.mark.slow,
        ),
        ("forest_extensions", "def fit_forest(*given, **named): return [], []", "parallel"),
        pytest.param(
            "tree_features", "def leaf_indices(model, X): return None", "leaves", marks=pytest.mark.slow
        ),
        pytest.param(
            "tree_features", "LeafEncoder.transform = lambda *_: 1", "one_hot", marks=pytest.mark.slow
        ),
    ],
)
def test_a_slip_costs_only_its_own_level(grade, assignment, slip, level):
    result = grade(solved_with(slip, assignment=COURSE.assignment(assignment)), assignment)
    assert lost(result) == [level]
    assert any("in place of yours" in text for text in said(result))


@pytest.mark.parametrize(
    "work",
    [
        answering("majority_vote", STUBS["majority_vote"]),
        answering("majority_vote", ""),
        answering("majority_vote", "import functools\n@functools.cache\n" + FIRST_TREE),
        followed_by(
            "def majority_vote(votes, verbose=False):\n    return votes[0]\nvote = majority_vote",
            FOREST_CLASS.replace(
                "majority_vote(np.array(predictions))", "vote(verbose=1, votes=np.array(predictions))"
            ),
        ),
        {
            "a.ipynb": stub_followed_by("from mine import *"),
            "mine.py": "\n".join(
                ["import numpy as np", "from sklearn.tree import *", *ANSWERS.values(), FIRST_TREE]
            ),
        },
    ],
    ids=["unwritten", "deleted", "decorated", "alias_and_own_parameters", "in_a_module"],
)
def test_it_reaches_the_helper_however_that_is_called(grade, work):
    assert lost(grade(work, levels=["vote", "predict"])) == ["vote"]


def test_it_serves_worker_processes(grade):
    forest = """
    class RandomForestClassifier(RandomForestClassifier):
        def predict(self, X):
            import multiprocessing
            votes = np.array([t.predict(X[:, c]) for t, c in zip(self.models, self.feature_indices)])
            with multiprocessing.Pool(2) as pool:
                return pool.map(majority_vote, [votes, votes])[1]
    """
    assert lost(grade(followed_by(FIRST_TREE, forest), levels=["predict"])) == []


def test_one_level_alone_gets_the_same_points(grade):
    [level] = grade(followed_by(FIRST_TREE), levels=["predict"]).levels
    assert (level.id, level.status) == ("predict", "passed")


def test_a_levels_own_mistake_is_still_charged(grade):
    result = grade(predicting("return self.models[0].predict(X[:, self.feature_indices[0]])"))
    assert {"vote", "predict"} <= set(lost(result))


def test_feedback_names_only_the_stand_ins_that_were_called(grade):
    result = grade(followed_by(FIRST_TREE, "def feature_subset(n): return np.arange(n)"), levels=["fit"])
    [line] = said(result)
    assert "a correct feature_subset in place" in line


def test_what_is_not_written_earns_nothing(grade):
    result = grade(stub_followed_by(FIRST_TREE, "def bootstrap_sample(X, y): return None"))
    assert [level.score for level in result.levels if level.id != "vote"] == [0] * 6


def test_a_fault_that_no_earlier_level_saw_is_charged_where_it_shows(grade):
    sly = """
    import sys
    right = majority_vote
    def majority_vote(predictions):
        return predictions[0] if sys._getframe(1).f_code.co_name == "predict" else right(predictions)
    """
    result = grade(followed_by(sly))
    assert "vote" not in lost(result) and "predict" in lost(result)


def test_a_later_level_points_back_in_one_line(grade):
    broken = "class RandomForestClassifier(RandomForestClassifier):\n    def fit(self, X, y): return 1 / 0"
    [line] = grade(followed_by(broken)).levels[-1].advice
    assert line["en"].startswith('This level builds on code that did not pass "Training the forest", "Pred')


REMOTE = "from grader.runtime.stand_ins import Remote\n"


@pytest.mark.parametrize(
    ("body", "refusal"),
    [
        (REMOTE + "Remote('RandomForestClassifier')()", "KeyError"),
        (REMOTE + "Remote('feature_subset')(8)", "KeyError"),
        (REMOTE + "getattr(Remote('majority_vote'), 'x')", "AttributeError"),
        (
            "from grader.runtime.stand_ins import End, Remote\n"
            "End.current.ask(('get', Remote('majority_vote'), ('__code__',), {}))",
            "AttributeError",
        ),
    ],
    ids=["own_name", "name_that_passed", "attribute", "code"],
)
def test_nothing_else_of_the_reference_can_be_reached(grade, body, refusal):
    """The forest votes rightly only if the attempt is refused, and only by means of the stand-in."""
    inner = body.replace("\n", "\n    ")
    guarded = f"try:\n    {inner}\nexcept {refusal}:\n    return super().predict(X)"
    assert lost(grade(predicting(guarded), levels=["predict"])) == []


def test_hostile_arguments_end_only_the_stand_ins_sandbox(grade):
    greedy = """
    def feature_subset(n): return [0]
    class RandomForestClassifier(RandomForestClassifier):
        def fit(self, X, y): feature_subset(10**11)
    """
    assert grade(followed_by(greedy), levels=["fit"]).score == 0
    assert lost(grade(followed_by(FIRST_TREE), levels=["predict"])) == []


AS_TUPLES = """
def bootstrap_sample(X, y):
    rows = np.random.randint(len(X), size=len(X))
    return tuple(X[rows]), tuple(y[rows])
class RandomForestClassifier(RandomForestClassifier):
    def fit(self, X, y):
        self.feature_indices = [feature_subset(X.shape[1]) for _ in range(self.n_estimators)]
        samples = [bootstrap_sample(X, y) for _ in self.feature_indices]
        self.models = [
            DecisionTreeClassifier().fit(rows[:, columns], labels)
            for (rows, labels), columns in zip(samples, self.feature_indices)
        ]
"""


def test_right_parts_that_do_not_fit_together_are_charged_once(grade):
    result = grade(followed_by(AS_TUPLES))
    assert lost(result) == ["fit"]
    [advice] = result.levels[3].advice
    assert "bootstrap_sample" in advice["en"] and "a list or a tuple" in advice["en"]
    assert lost(grade(followed_by(AS_TUPLES), levels=["accuracy"])) == []
    assert lost(grade(followed_by(AS_TUPLES), levels=["fit"])) == ["fit"]


def test_a_levels_own_exception_is_not_put_down_to_a_helper(grade):
    result = grade(followed_by(AS_TUPLES.replace("rows[:, columns]", "np.array(rows)[:, columns, 0]")))
    assert lost(result) == ["fit", "predict", "accuracy", "edge_cases"]
    assert not any("a list or a tuple" in text for text in said(result))
