import json

import pytest
from typer.testing import CliRunner

from grader.authoring.notebooks import code_cell, handout_notebook
from grader.classroom.models import Enrolment
from grader.classroom.opening import open_class
from grader.cli.app import app
from grader.course.loading import Course
from grader.similarity.comparing import PairFinder
from grader.similarity.ranking import PAIRS_A_STUDENT
from grader.similarity.statements import form_of, statements_in
from grader.similarity.traits import MAX_CHARACTERS
from tests.classroom.small_class import grades_of, hand_in, make_result, person

OBVIOUS = """
def bootstrap_sample(X, y):
    rows = np.random.choice(len(X), len(X))
    return X[rows], y[rows]
"""
UNUSUAL = """
def tally(column):
    seen = {}
    for vote in column:
        seen[vote] = seen.get(vote, 0) + 1
    return sorted(seen.items(), key=lambda item: -item[1])

def majority_vote(predictions):
    winners = []
    width = len(predictions[0])
    place = 0
    while place < width:
        ranked = tally([row[place] for row in predictions])
        winners.append(ranked[0][0])
        place += 1
    return np.asarray(winners, dtype='object')
"""
SUBSET = """
def feature_subset(n):
    pool = list(range(n))
    np.random.shuffle(pool)
    wanted = n.bit_length() - 1 or 1
    del pool[wanted:]
    return np.array(pool, int)
"""
DISGUISED = """
def majority_vote(P):
    '''All my own.'''
    j = 0; out = []
    m = len( P[0] )  # how many
    while (j < m):
        best = count_up(
            [r[j] for r in P],
        )
        j += 1
        out.append(best[0][0])
    return np.asarray(out, \\
        dtype="object")

def count_up(c):
    d = {}
    for v in c: d[v] = d.get(v, 0) + 1
    return sorted(d.items(), key=lambda kv: -kv[1])
"""


@pytest.fixture(scope="module")
def forest():
    return Course.find().assignment("random_forest")


@pytest.fixture
def submit(open_folder, forest):
    def submit(students, *cells, language="en", mistake="", written=None):
        notebook = handout_notebook(forest, language)
        for cell in notebook["cells"]:
            if written and cell["id"].startswith("question-"):
                cell["source"] = written
        notebook["cells"][2:2] = [code_cell(cell, "own") if isinstance(cell, str) else cell for cell in cells]
        result = make_result(forest, ["vote"] if mistake else [])
        result.levels[2].checks[0].mistake = mistake
        hand_in(open_folder, forest, students, result, {"work.ipynb": json.dumps(notebook)})

    return submit


@pytest.fixture
def pairs(open_folder, forest):
    def pairs():
        found = PairFinder(open_folder, forest).compare().pairs
        return {tuple(side.members[0].student for side in pair.sides): pair for pair in found}

    return pairs


def fill_class(submit, count=12):
    for number in range(count):
        submit(f"other{number}", OBVIOUS, f"def feature_subset(n):\n    return pick(n, {number})")


def printing(text):
    return code_cell("", "shown") | {"outputs": [{"output_type": "stream", "name": "stdout", "text": [text]}]}


@pytest.mark.parametrize("others", [0, 1, 12])
def test_a_disguised_copy_is_listed_and_the_obvious_answer_is_not(submit, pairs, others):
    fill_class(submit, others)
    submit("a", OBVIOUS, UNUSUAL)
    submit("b", DISGUISED, OBVIOUS.replace("rows", "drawn"), language="zh")
    [(students, pair)] = pairs().items()
    assert students == ("a", "b") and not pair.match.is_identical
    assert "`majority_vote`" in pair.reasons[0]["en"]
    shown = dict(pair.sides[1].excerpt(pair.match.evidence[0]))
    assert shown["            [r[j] for r in P],"] and not shown["def majority_vote(P):"]


def test_a_variable_may_share_its_name_with_a_method_of_a_library(submit, pairs):
    submit("a", SUBSET.replace("pool", "shuffle").replace("wanted", "array"), UNUSUAL)
    submit("b", SUBSET, DISGUISED)
    pair = pairs()["a", "b"]
    [evidence] = [each for each in pair.match.evidence if each.topic.name == "feature_subset"]
    assert [is_shared for _, is_shared in pair.sides[0].excerpt(evidence)] == [False, *[True] * 5]


def test_disguise_leaves_the_statements_as_they_were():
    def forms(source):
        every = [each.tokens for each in statements_in(source) if each.tokens]
        return sorted(form_of(tokens, {"tally", "count_up"}).text for tokens in every)

    assert forms(UNUSUAL) == forms(DISGUISED) != forms(UNUSUAL.replace("+ 1", "+ 2"))


@pytest.mark.parametrize("size", [2, 3, 30])
def test_identical_notebooks_are_listed_however_many_there_are(submit, pairs, size):
    for number in range(size):
        submit(f"s{number}", UNUSUAL)
    found = pairs()
    assert len({student for pair in found for student in pair}) == size
    assert len(found) <= size * PAIRS_A_STUDENT
    assert all(pair.match.is_identical for pair in found.values())


def test_handouts_and_equal_two_line_answers_are_not_listed(submit, pairs):
    for student in "ab":
        submit(
            student, printing("0.123456789"), "print(np.arange(5).sum())  # does NumPy work on this laptop"
        )
        submit(f"{student}-en")
        submit(f"{student}-zh", language="zh")
        submit(f"{student}-short", OBVIOUS)
    assert not pairs()


def test_members_of_one_group_are_not_paired(submit, pairs, open_folder):
    open_folder.settings.write_text("[random_forest]\ngroup_size = 2\n")
    submit(["a", "b"], UNUSUAL)
    for student in "cd":
        submit(student, UNUSUAL)
        Enrolment.objects.create(person=person(student), assignment="random_forest", group="Team 1")
    assert set(pairs()) == {("a", "c"), ("a", "d")}


@pytest.mark.parametrize(
    ("kind", "cells", "fields"),
    [
        ("comment", ["# teh votes are tallied colum by colum"], {}),
        ("comment", ["# 这里逐列统计每棵树的投票"], {}),
        ("added", ["print(np.bincount(majority_vote(np.eye(7))))"], {}),
        ("added", [{"cell_type": "markdown", "source": "I tried this with seven trees as well."}], {}),
        ("output", [printing("[17 3 3 42 8 11]")], {}),
        ("mistake", [], {"mistake": "wrong_axis"}),
        ("written", [], {"written": "The errors of the trees cancel, rather like ripples."}),
    ],
)
def test_each_kind_of_evidence_strengthens_a_pair_only_while_it_is_rare(submit, pairs, kind, cells, fields):
    def evidence():
        return {each.topic.kind: each.score for each in pairs()["a", "b"].match.evidence}.get(kind, 0)

    fill_class(submit)
    inlined = SUBSET + UNUSUAL[UNUSUAL.index("def majority_vote") :]
    submit("a", inlined, *cells, **fields)
    submit("b", inlined.replace("place", "j"), *cells, **fields)
    rare = evidence()
    for number in range(12):
        submit(f"more{number}", f"def feature_subset(n):\n    return {number}", *cells, **fields)
    assert evidence() < rare / 2


@pytest.mark.parametrize(
    "piece", ["(", "-", '"""\\', "'\\", "a.", "x = ", "a,", "if x:", "#\n", "\u202e", "def "], ids=ascii
)
def test_hostile_code_is_read_within_the_limit(submit, open_folder, forest, piece):
    submit("a", piece * (MAX_CHARACTERS // len(piece)), UNUSUAL, SUBSET, {"cell_type": "code", "outputs": 7})
    submit("b", DISGUISED, SUBSET)
    comparison = PairFinder(open_folder, forest).compare()
    assert [each.student for each in comparison.in_part] == ["a"]
    assert len(comparison.pairs) == 1


def test_the_command_lists_pairs_and_changes_no_grade(submit, open_folder, forest):
    command = ["similar", "random_forest", "--out", str(open_folder.root)]
    submit("a", UNUSUAL, SUBSET)
    submit("b", UNUSUAL, SUBSET)
    submit("c", DISGUISED, SUBSET)
    hand_in(open_folder, forest, "d", make_result(forest), {"work.ipynb": "{"})
    hand_in(open_folder, forest, "e", None)
    totals = {student: grade.total for student, grade in grades_of(open_folder, forest).items()}
    found = json.loads(CliRunner().invoke(app, [*command, "--json"]).stdout)
    assert [pair["students"] for pair in found["pairs"]] == [["a", "b"], ["a", "c"], ["b", "c"]]
    assert "Every cell is the same." in CliRunner().invoke(app, command).stdout
    with open_class(open_folder.root) as folder:
        assert {student: grade.total for student, grade in grades_of(folder, forest).items()} == totals


def test_a_class_without_work_is_told_what_to_do(open_folder):
    ended = CliRunner().invoke(app, ["similar", "random_forest", "--out", str(open_folder.root)])
    assert "Run `grader grade random_forest` first" in str(ended.exception)
