"""An answer that passes in a fresh Jupyter run passes at grading, whatever else the notebook does."""

import pytest

from tests.mishaps.students import (
    ANSWERS,
    FIRST_EXTRA_CELL,
    SOLVED,
    answering,
    cells_of,
    followed_by,
    instead_of,
    lost,
    notes,
    said,
    stub_followed_by,
    with_cells,
)
from tests.support import COURSE, solved_with

VOTE = ANSWERS["majority_vote"]
VOTE_MODULE = f"import numpy as np\n{VOTE}"
VOTE_NOTEBOOK = {"cells": cells_of("import seaborn_on_my_laptop, numpy as np", VOTE)}
PARTS = ["feature_subset", "vote"]


def subset(above, base):
    body = f"return np.random.permutation(n)[: max(1, int(np.log2(n) / np.log2({base})))]"
    return instead_of("feature_subset", *above, f"def feature_subset(n):\n    {body}")


def vote_as(kind, source):
    return with_cells(
        c | {"cell_type": kind, "source": source} if c["source"] == VOTE else c for c in SOLVED["cells"]
    )


BY_CONSTANT = subset(["BASE = 2"], "BASE")
BY_TABLE = subset(["SETTINGS = {'base': 2}"], "SETTINGS['base']")
LATER = {
    "rebinding": followed_by("BASE = 10", notebook=BY_CONSTANT),
    "loop_variable": followed_by("for BASE in (3, 10): pass", notebook=BY_CONSTANT),
    "deleting": followed_by("del BASE, np", notebook=BY_CONSTANT),
    "reset": followed_by("%reset -f", notebook=BY_CONSTANT),
    "mutating": followed_by("SETTINGS.update(base=10)", notebook=BY_TABLE),
    "star_import": followed_by("from numpy import *"),
    "import_over_a_name": followed_by("import math as np"),
    "same_name_for_another_helper": followed_by(
        "def base(): return 10", notebook=subset(["def base(): return 2"], "base()")
    ),
    "patching": followed_by("np.random.permutation = np.arange\nnp.argmax = np.argmin"),
    "patching_a_builtin": followed_by("import builtins\nbuiltins.max = min"),
    "error_state": followed_by("np.seterr(all='raise')", notebook=subset([], "2 + np.exp(-1000.0)")),
    "without_self_checks": with_cells(
        c for c in followed_by("BASE = 10", notebook=BY_CONSTANT)["cells"] if not c["id"].startswith("check-")
    ),
    "result_of_a_forbidden_library": followed_by(
        "model = 1\nfrom sklearn.ensemble import BaggingClassifier\nmodel = BaggingClassifier()\nmodel.n_jobs"
    ),
    "mended_below": followed_by("BASE = 2", notebook=subset(["BASE = 10"], "BASE")),
}
IPYTHON = {
    "pylab": instead_of(
        "feature_subset", "%pylab inline", "def feature_subset(n): return permutation(n)[: int(log2(n)) or 1]"
    ),
    "await": subset(["import asyncio\nBASE = await asyncio.sleep(0, 2)"], "BASE"),
    "automagic": followed_by("pip install seaborn", "cd ..", "ls", "pwd", "ls -la", "np.unique?"),
    "value_of_a_magic": subset(
        ["BASE = %time 1 + 1\n%env OTHER=1\nimport os"], "BASE * int(os.environ['OTHER'])"
    ),
    "last_value": subset(["1 + 1", "BASE = _"], "BASE"),
    "captured": subset(["%%capture out\nprint(2)"], "int(out.stdout)"),
    "timeit": followed_by("%timeit -n 100000 -r 100 majority_vote(np.eye(9))", "%%timeit\nnp = 1"),
    "rival_under_timeit": followed_by("%%timeit\nnp = 1\ndef majority_vote(predictions): return 0"),
    "only_answer_under_timeit": answering("majority_vote", f"%%timeit\nimport numpy as np\n{VOTE}"),
    "cell_switched_off": followed_by(
        "%%script false --no-raise-error\n1 / 0", "%%script echo skipped\n1 / 0"
    ),
    "own_data_file": {
        "a.ipynb": subset(["BASE = int(open('settings/base.txt').read())"], "BASE"),
        "settings/base.txt": "2",
    },
    "module_on_the_path": {
        "a.ipynb": answering("majority_vote", "import sys\nsys.path.append('lib')\nfrom voting import *"),
        "lib/voting.py": VOTE_MODULE,
    },
    "run_quoted": instead_of("majority_vote", f"%%writefile voting.py\n{VOTE_MODULE}", '%run "voting.py"'),
    "run_without_suffix": instead_of("majority_vote", f"%%writefile voting.py\n{VOTE_MODULE}", "run voting"),
    "run_in_namespace": instead_of("majority_vote", f"%%writefile voting.py\n{VOTE}", "%run -i voting.py"),
    "mkdir": instead_of(
        "majority_vote",
        "!mkdir -p src && touch src/__init__.py",
        f"%%writefile src/voting.py\n{VOTE_MODULE}",
        "from src.voting import majority_vote",
    ),
    "cd": instead_of(
        "majority_vote",
        "%%bash\nmkdir src",
        "%cd src",
        f"%%file voting.py\n{VOTE_MODULE}",
        "from voting import *",
    ),
    "own_source": subset(["import inspect\ndef two(): pass"], "1 + inspect.getsource(two).count('def')"),
}
NOTED = {
    "one_import_missing": (subset(["import not_installed, math"], "math.sqrt(4)"), "not_installed"),
    "unknown_magic": (followed_by("%no_such_magic"), "UsageError"),
    "raw_with_comment": (vote_as("raw", f"# my answer\n{VOTE}"), "not a code cell"),
    "fenced": (vote_as("markdown", f"My answer:\n\n```python\n{VOTE}\n```\nThat is all."), "not a code cell"),
    **{
        line: ({"a.ipynb": answering("majority_vote", line), "helpers.ipynb": VOTE_NOTEBOOK}, "helpers.ipynb")
        for line in (
            "%run helpers.ipynb",
            "import import_ipynb\nfrom helpers import majority_vote",
            "from ipynb.fs.full.helpers import *",
        )
    },
}


@pytest.mark.parametrize("habit", LATER | IPYTHON)
def test_costs_nothing(grade, habit):
    result = grade((LATER | IPYTHON)[habit], levels=PARTS)
    assert (said(result), notes(result)) == ([], [])


@pytest.mark.parametrize("habit", NOTED)
def test_is_only_noted(grade, habit):
    work, says = NOTED[habit]
    result = grade(work, levels=PARTS)
    [note] = notes(result)
    assert said(result) == [] and says in note


def test_taking_a_method_away_is_no_definition(grade):
    later = "del RandomForestClassifier.predict\nRandomForestClassifier.fit = None"
    assert said(grade(followed_by(later), levels=["predict"])) == []


def test_trying_another_function_as_a_setting_is_no_definition(grade):
    forest = ANSWERS["RandomForestClassifier"].replace("majority_vote(", "self.combine(")
    work = answering("RandomForestClassifier", f"{forest}\n    combine = staticmethod(majority_vote)")
    later = "RandomForestClassifier.combine = staticmethod(lambda votes: votes[0])"
    assert said(grade(followed_by(later, notebook=work), levels=["predict"])) == []


def test_a_data_file_past_the_limit_is_named(grade):
    result = grade({"a.ipynb": followed_by("open('big.bin')"), "big.bin": bytes(17_000_000)}, levels=PARTS)
    assert "big.bin was left out" in notes(result)[0]


def test_the_levels_that_use_a_spoiled_answer_keep_their_points_too(grade):
    assert said(grade(followed_by("from numpy import *", "BASE = 10", notebook=BY_CONSTANT))) == []


@pytest.mark.parametrize(
    ("later", "level"),
    [
        ("def majority_vote(predictions): return predictions[0]", "vote"),
        ("majority_vote = lambda predictions: predictions[0]", "vote"),
        ("setattr(RandomForestClassifier, 'predict', lambda self, X: X[:, 0])", "predict"),
    ],
)
def test_a_later_definition_of_the_answer_replaces_it(grade, later, level):
    assert lost(grade(followed_by(later, "print('done')"), levels=[level])) == [level]


@pytest.mark.parametrize(
    "flood",
    [
        "np.save('a.npy', np.zeros(34 << 17))\nnp.save('b.npy', np.zeros(34 << 17))",
        "x = 1\nfor n in range(1100): open(f'{n}.txt', 'w').close()",
    ],
)
def test_a_limit_is_charged_to_the_statement_that_broke_it(grade, flood):
    result = grade(followed_by(flood, "y = 2"), levels=PARTS)
    [note] = notes(result)
    assert said(result) == [] and f"(cell {FIRST_EXTRA_CELL}, line 2): it wrote too much" in note


def test_the_files_that_were_handed_in_are_not_charged(grade):
    files = {f"old/{number}.py": "x = 1" for number in range(1100)}
    result = grade({"a.ipynb": SOLVED, **files}, levels=["vote"])
    assert (said(result), notes(result)) == ([], [])


def test_a_statement_that_an_answer_needs_gets_the_time_of_an_experiment(grade):
    search = "import time\nfound = {}\ndef search():\n    time.sleep(5.5)\n    found['base'] = 2\nsearch()"
    result = grade(subset([search], "found['base']"), levels=["feature_subset"])
    assert (said(result), notes(result)) == ([], [])


def test_an_own_class_under_another_name_is_not_accused(grade):
    work = stub_followed_by("class MyForest: pass", "from sklearn.ensemble import RandomForestClassifier")
    [message] = said(grade(work, levels=["fit"]))
    assert "Give your own answer that name" in message


@pytest.mark.parametrize(
    "cell",
    [
        "%timeit entropy(y_loans)",
        "%%timeit\nentropy(y_loans)",
        "print(eval('len(y_loans)'))",
        "del X_loans, y_loans",
        "X_loans, y_loans = X_loans[:5], y_loans[:5]",
    ],
)
def test_a_name_of_the_lesson_is_there_however_it_is_used(grade, cell):
    work = solved_with(cell, assignment=COURSE.assignment("decision_tree"))
    assert notes(grade(work, "decision_tree", levels=["entropy"])) == []
