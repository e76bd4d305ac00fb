"""A fault in an answer costs the checks that meet it, and says what and where it is."""

import re

import pytest

from tests.mishaps.students import (
    ALL_ANSWERS,
    ANSWERS,
    FIRST_EXTRA_CELL,
    STUBS,
    all_but,
    answering,
    followed_by,
    grade_class,
    messages,
    number_of,
    scores,
    starting_with,
)
from tests.support import FOREST, copy_course, handout_notebook

VOTE_CELL = number_of("majority_vote")
PLACE = f"(cell {VOTE_CELL}, line 2)"
LEVELS = {level.id: level for level in FOREST.levels}
POINTS = {check.id: check.points for check in FOREST.checks}

# A statement on line 2 of majority_vote, the level's status, and the cause that is given.
FAULTS = {
    "exception": ("predictions[10**6]", "failed", "raised IndexError"),
    "misspelt_name": ("numpy.unique(predictions)", "failed", "name 'numpy' is not defined"),
    "syntax_error": ("if len(predictions) = 0: pass", "failed", "a syntax error"),
    "open_bracket": ("shape = (len(predictions), 1", "failed", "a syntax error"),
    "full_width_comma": ("shape = (1，2)", "failed", '"，" (U+FF0C) is full-width punctuation'),
    "full_width_colon": ("if True： pass", "failed", '"：" (U+FF1A) is full-width punctuation'),
    "full_width_quotes": ("name = “vote”", "failed", "is full-width punctuation"),
    "full_width_space": ("size =\u30001", "failed", "(U+3000) is full-width"),
    "break_outside_a_loop": ("break", "failed", "'break' outside loop"),
    "endless_loop": ("while True: pass", "timeout", "time limit of 0.5 seconds"),
    "endless_recursion": ("majority_vote(predictions)", "failed", "the recursion never ends"),
    "exit": ("import sys; sys.exit(3)", "crashed", "sys.exit or os._exit (3)"),
    "hard_exit": ("import os; os._exit(3)", "crashed", "sys.exit or os._exit (3)"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed", "Python crashed"),
    "out_of_memory": ("np.ones((10**6, 10**5))", "crashed", "ran out of memory"),
}
# The forest votes whenever it predicts, and is then given a right vote.
WITHOUT_VOTE = all_but("vote")
WITHOUT_FOREST = all_but("fit", "predict", "accuracy", "edge_cases")
SCRIPT = ALL_ANSWERS.replace(ANSWERS["majority_vote"], "def majority_vote(predictions):\n    return 1 / 0")

OTHERS = {
    "chinese": starting_with("majority_vote", "shape = (1，2)", "zh"),
    "script": {"mine.py": SCRIPT.replace("\n", "\r\n")},
    "in_a_helper": {
        "a.ipynb": answering("majority_vote", "from mine import majority_vote"),
        "mine.py": "def majority_vote(predictions):\n    return 1 / 0",
    },
    "under_a_magic": answering(
        "majority_vote", "%%time\n\ndef majority_vote(predictions):\n    return 1 / 0"
    ),
    "one_cell_for_all": {"mine.py": SCRIPT.replace("1 / 0", "(1，0)")},
    "invisible_character": answering("majority_vote", "\u200b" + ANSWERS["majority_vote"]),
    "not_indented": answering("majority_vote", "def majority_vote(predictions):\nreturn predictions[0]"),
    "half_indented": answering("majority_vote", ANSWERS["majority_vote"].replace("    return", "return")),
    "class_unparsable": answering(
        "RandomForestClassifier", ANSWERS["RandomForestClassifier"] + "\n    def score(self)"
    ),
    "stub_left": answering("majority_vote", STUBS["majority_vote"]),
    "renamed_function": answering("majority_vote", ANSWERS["majority_vote"].replace("majority_vote", "vote")),
    "untouched": handout_notebook(FOREST),
    "only_with_one_row": followed_by(
        """
        class RandomForestClassifier(RandomForestClassifier):
            def predict(self, X):
                X[1]
                return super().predict(X)
        """
    ),
    "only_on_the_first_check": starting_with("majority_vote", "while np.shape(predictions) == (3, 4): pass"),
}


def grade_faults(folder, *options):
    settings = copy_course(folder / "course") / "solutions/random_forest/assignment.toml"
    settings.write_text(
        re.sub(r"cpu_seconds = \S+", "cpu_seconds = 0.5", settings.read_text("utf-8")), "utf-8"
    )
    students = {name: starting_with("majority_vote", fault[0]) for name, fault in FAULTS.items()}
    return grade_class(folder, students | OTHERS, "--course", folder / "course", *options)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return grade_faults(tmp_path_factory.mktemp("faults"))


def status(entry, level_id):
    return next(level["status"] for level in entry["levels"] if level["id"] == level_id)


@pytest.mark.parametrize("student", FAULTS)
def test_a_fault_costs_only_the_checks_that_meet_it(graded, student):
    entry, (_, outcome, cause) = graded[student], FAULTS[student]
    assert (status(entry, "vote"), scores(entry)) == (outcome, WITHOUT_VOTE)
    assert cause in messages(entry, "vote")[0]
    assert PLACE in messages(entry, "vote")[0]


@pytest.mark.parametrize("student", ["exception", "syntax_error", "endless_loop", "segfault", "stub_left"])
def test_a_later_level_says_that_it_had_a_stand_in(graded, student):
    (message,) = messages(graded[student], "predict")
    assert "checked with a correct majority_vote" in message


@pytest.mark.parametrize(
    ("student", "says"),
    [
        ("chinese", f"（第 {VOTE_CELL} 个单元格第 2 行）"),
        ("chinese", "全角"),
        ("script", f"ZeroDivisionError (mine.py, line {SCRIPT[: SCRIPT.index('1 / 0')].count(chr(10)) + 1})"),
        ("in_a_helper", "ZeroDivisionError (mine.py, line 2)"),
        ("under_a_magic", f"ZeroDivisionError (cell {VOTE_CELL}, line 4)"),
        ("one_cell_for_all", "full-width punctuation"),
        ("invisible_character", "non-printable character U+200B"),
        ("not_indented", "expected an indented block"),
        ("half_indented", "is None. Is a return"),
        ("stub_left", "Not attempted: majority_vote still raises NotImplementedError"),
        ("renamed_function", "majority_vote is not defined"),
    ],
)
def test_other_ways_to_lose_the_vote(graded, student, says):
    assert scores(graded[student]) == WITHOUT_VOTE
    assert says in messages(graded[student], "vote")[0]


def test_a_fault_that_one_check_meets_costs_that_check(graded):
    entry = graded["only_with_one_row"]
    assert scores(entry) == all_but() | {"edge_cases": LEVELS["edge_cases"].points - POINTS["test_one_row"]}
    (message,) = messages(entry)
    assert f"raised IndexError (cell {FIRST_EXTRA_CELL}, line 3)" in message


def test_a_level_that_timed_out_is_not_tried_again(graded):
    """Only the first check meets the loop. The level's others would pass if they were run."""
    entry = graded["only_on_the_first_check"]
    assert (status(entry, "vote"), scores(entry)) == ("timeout", all_but("vote"))


def test_a_class_that_does_not_parse_leaves_the_functions_their_points(graded):
    entry, line = graded["class_unparsable"], ANSWERS["RandomForestClassifier"].count("\n") + 2
    assert scores(entry) == WITHOUT_FOREST
    assert (
        f"(cell {number_of('RandomForestClassifier')}, line {line}): SyntaxError" in messages(entry, "fit")[0]
    )


def test_an_untouched_notebook_is_not_attempted(graded):
    entry = graded["untouched"]
    assert (entry["status"], entry["score"], entry["notes"]) == ("graded", 0, [])
    assert {level["status"] for level in entry["levels"]} == {"not_attempted"}


@pytest.mark.slow
def test_more_jobs_than_cores_change_nothing(graded, tmp_path):
    crowded = grade_faults(tmp_path, "--jobs", 6)
    assert {name: entry["levels"] for name, entry in crowded.items()} == {
        name: entry["levels"] for name, entry in graded.items()
    }
