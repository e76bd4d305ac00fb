"""What the self-check tells a student in a real kernel, in one sitting with many mishaps."""

import subprocess
import sys

import pytest

from grader.authoring.kernel import execute
from tests.support import FOREST, code_cell, handout_notebook, solved_notebook

HANDOUT = {cell["id"]: "".join(cell["source"]) for cell in handout_notebook(FOREST)["cells"]}
SOLVED = {cell["id"]: "".join(cell["source"]) for cell in solved_notebook(FOREST)["cells"]}
QUICK = "import checkkit\nfor level in checkkit.language.handout()['levels'].values(): level['seconds'] = 0.5"
PATIENT = QUICK.replace("0.5", "60")
VOTE, FIT = HANDOUT["check-vote"], HANDOUT["check-fit"]
LOOP = "def majority_vote(predictions):\n    n = 0\n    while True:\n"
THREADED = """
from concurrent.futures import ThreadPoolExecutor
def spin():
    while True: pass
def majority_vote(predictions):
    with ThreadPoolExecutor() as pool:
        return pool.submit(spin).result()
"""
STEPS = {
    "restart": [VOTE],
    "untouched": [HANDOUT["setup"], *(HANDOUT[f"answer-{name}"] for name in FOREST.names), VOTE],
    "syntax": ["def majority_vote(predictions):\n    x = 1\n    return x +* 2", VOTE],
    "printing loop": [QUICK, LOOP + "        n += 1; print('round', n)", VOTE],
    "stubborn loop": [LOOP + "        try: n += 1\n        except: pass", VOTE],
    "threaded loop": [THREADED, VOTE],
    "interrupt": [PATIENT, LOOP + "        print('so far'); raise KeyboardInterrupt", VOTE],
    "passed": [SOLVED["answer-majority_vote"], VOTE],
    "early demo": [SOLVED["answer-RandomForestClassifier"], HANDOUT["demo-columns_used"]],
    "library": ["from sklearn.ensemble import RandomForestClassifier", FIT],
}


@pytest.fixture(scope="module")
def told():
    cells = [
        code_cell(source, f"{name.replace(' ', '-')}-{number}")
        for name, sources in STEPS.items()
        for number, source in enumerate(sources)
    ]
    outputs = {
        cell.id: cell.outputs for cell in execute(FOREST, handout_notebook(FOREST) | {"cells": cells}).cells
    }
    last = {name: outputs[f"{name.replace(' ', '-')}-{len(sources) - 1}"] for name, sources in STEPS.items()}
    assert not [output for shown in last.values() for output in shown if output.output_type == "error"]
    return {
        name: "".join(out.get("text") or out.data["text/plain"] for out in shown)
        for name, shown in last.items()
    }


@pytest.mark.parametrize(
    ("mishap", "said", "unsaid"),
    [
        ("restart", ["Run All Above", "内核启动后"], "NameError"),
        ("untouched", ["not attempted", "Next: once you have written it"], "Run All Above"),
        ("syntax", ["syntax error at line 3", "run its cell"], "NotImplementedError"),
        (
            "printing loop",
            ["stopped after 0.5 seconds in majority_vote (line", "round 1\n", "left out"],
            "checkkit",
        ),
        ("stubborn loop", ["stopped after 0.5 seconds in majority_vote"], "checkkit"),
        ("threaded loop", ["stopped after 0.5 seconds"], "checkkit"),
        ("interrupt", ["interrupted your code in majority_vote (line 4", "so far"], "checkkit"),
        ("passed", ["passed", "go on to the next level"], "✗"),
        ("early demo", ["Write bootstrap_sample, feature_subset first"], "Traceback"),
        ("library", ["is now scikit-learn's", "Run your cell again"], "earns nothing"),
    ],
)
def test_the_student_is_told_what_happened_and_what_to_do(told, mishap, said, unsaid):
    assert [part for part in said if part not in told[mishap]] == [], told[mishap]
    assert unsaid not in told[mishap] and len(told[mishap]) < 2500


def test_a_notebook_that_was_moved_says_so(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", HANDOUT["setup"]], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr.strip().endswith("Move the notebook back into the handout's folder.")
