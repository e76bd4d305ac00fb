"""Right answers earn everything, however the notebook was rearranged, saved or exported."""

from textwrap import indent

import pytest

from tests.mishaps.students import (
    ALL_ANSWERS,
    ANSWERS,
    SOLVED,
    STUBS,
    all_but,
    answering,
    as_text,
    cells_of,
    followed_by,
    grade_class,
    messages,
    scores,
    stub_followed_by,
    with_cells,
)
from tests.reading.samples import stripped
from tests.support import FOREST, handout_notebook, solved_notebook

CELLS = SOLVED["cells"]
FOREST_CLASS = ANSWERS["RandomForestClassifier"]
CLASS_HEAD, PREDICT = FOREST_CLASS.split("    def predict")
STUB_PREDICT = STUBS["RandomForestClassifier"].split("    def predict")[1]
VOTE = ANSWERS["majority_vote"]
WITHOUT_VOTE = ALL_ANSWERS.replace(VOTE, "")
MAIN_BLOCK = """
if __name__ == "__main__":
    import argparse
    argparse.ArgumentParser().parse_args()
    print(RandomForestClassifier().fit(np.eye(4), np.arange(4)).predict(np.eye(4)))
"""


def each_answer(rewrite):
    """Put the cells that `rewrite(answer, stub)` returns in place of each answer cell."""
    cells = []
    for cell in CELLS:
        name = cell["id"].removeprefix("answer-")
        sources = rewrite(ANSWERS[name], STUBS[name]) if name in ANSWERS else [cell["source"]]
        cells += [cell | {"source": source} for source in sources]
    return with_cells(cells)


def without(prefix):
    return with_cells(cell for cell in CELLS if not cell["id"].startswith(prefix))


def format_3():
    key = {"code": "input", "markdown": "source"}
    cells = [{"cell_type": cell["cell_type"], key[cell["cell_type"]]: cell["source"]} for cell in CELLS]
    return {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}


def exported(notebook):
    import nbformat
    from nbconvert import PythonExporter

    unique = stripped(notebook) | {"nbformat_minor": 4}
    return PythonExporter().from_notebook_node(nbformat.reads(as_text(unique), 4))[0]


def students():
    timed = followed_by(
        "%matplotlib inline\n!pip install numpy", notebook=answering("majority_vote", f"%%time\n{VOTE}")
    )
    colab_magic = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    saved_output = {
        "outputs": [{"output_type": "stream", "name": "stdout", "text": ["x" * 999 + "\n"] * 100_000}]
    }
    return {
        "duplicated": each_answer(lambda answer, stub: [answer, answer]),
        "reordered": with_cells(reversed(CELLS)),
        "retyped": followed_by(*ANSWERS.values(), notebook=without("answer-")),
        "above_the_stub": each_answer(lambda answer, stub: [answer, stub]),
        "below_the_stub": each_answer(lambda answer, stub: [stub, answer]),
        "above_the_stub_in_its_cell": each_answer(lambda answer, stub: [f"{answer}\n\n{stub}"]),
        "method_above_its_stub": answering(
            "RandomForestClassifier", f"{FOREST_CLASS}\n    def predict{STUB_PREDICT}"
        ),
        "raise_left_below": each_answer(
            lambda answer, stub: [answer.replace("# END SOLUTION", "raise NotImplementedError")]
        ),
        "draft_then_answer": each_answer(
            lambda answer, stub: [stub.replace("raise NotImplementedError", "pass"), answer]
        ),
        "cell_indented": each_answer(lambda answer, stub: [indent(answer, "  ")]),
        "tabs": each_answer(lambda answer, stub: [answer.replace("    ", "\t")]),
        "method_attached_later": followed_by(
            f"    def predict{PREDICT}",
            "RandomForestClassifier.predict = predict",
            notebook=answering("RandomForestClassifier", f"{CLASS_HEAD}    def predict{STUB_PREDICT}"),
        ),
        "answer_in_markdown": with_cells(
            c | {"cell_type": "markdown"} if c["source"] == VOTE else c for c in CELLS
        ),
        "metadata_stripped": stripped(SOLVED),
        "self_checks_deleted": without("check-"),
        "self_checks_edited": with_cells(
            cell | {"source": "check('mine')\nprint('passed')"} if cell["id"].startswith("check-") else cell
            for cell in CELLS
        ),
        "setup_deleted": without("setup"),
        "blank_notebook": {"cells": cells_of(ALL_ANSWERS)},
        "renamed": {"作业 final (2).ipynb": SOLVED},
        "other_kernel": SOLVED
        | {"metadata": {"kernelspec": {"name": "conda-env-ml-py", "display_name": "ml"}}},
        "format_three": {"a.ipynb": format_3()},
        "bom": {"a.ipynb": as_text(SOLVED).encode("utf-8-sig")},
        "saved_output": with_cells([*CELLS, cells_of("pass")[0] | saved_output]),
        "notebook_named_py": {"a.py": SOLVED},
        "script_named_ipynb": {"a.ipynb": ALL_ANSWERS},
        "chinese_beside_english": {
            "random_forest.ipynb": handout_notebook(FOREST),
            "random_forest.zh.ipynb": solved_notebook(FOREST, "zh"),
        },
        "export": {"a.py": exported(timed)},
        "export_crlf": {"a.py": exported(SOLVED).replace("\n", "\r\n")},
        "export_gbk": {
            "a.py": f"# -*- coding: gbk -*-\n# 随机森林的作业，第一次提交\n{ALL_ANSWERS}".encode("gbk")
        },
        "export_colab": {"a.py": f"{WITHOUT_VOTE}\n\n{colab_magic}{indent(VOTE, '# ', lambda line: True)}\n"},
        "main_block": {"a.py": f"{ALL_ANSWERS}\n{MAIN_BLOCK}"},
        "helper": {
            "a.ipynb": answering(
                "majority_vote", "import mine\ndef majority_vote(p):\n    return mine.majority_vote(p)"
            ),
            "mine.py": f"# coding: gbk\n# 多数投票的辅助函数\nimport numpy as np\n{VOTE}".encode("gbk"),
        },
        "helper_with_scratch_work": {
            "a.ipynb": answering("majority_vote", "from mine import majority_vote"),
            "mine.py": f"import numpy as np\nrows = open('only_mine.csv').read()\n{VOTE}",
        },
        "all_in_a_helper": {"a.ipynb": stub_followed_by("from mine import *"), "mine.py": ALL_ANSWERS},
        "helper_imported_above_the_stubs": {
            "a.ipynb": with_cells(cells_of("from lib.mine import *") + handout_notebook(FOREST)["cells"]),
            "lib/mine.py": ALL_ANSWERS,
        },
        "helper_run": {
            "a.ipynb": answering("majority_vote", "%run mine.py"),
            "mine.py": f"import numpy as np\n{VOTE}",
        },
        "helper_written": followed_by(
            "from mine import majority_vote",
            notebook=answering("majority_vote", f"%%writefile mine.py\nimport numpy as np\n{VOTE}"),
        ),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return grade_class(tmp_path_factory.mktemp("files"), STUDENTS)


STUDENTS = students()
NOTES = {
    "answer_in_markdown": "is not a code cell",
    "chinese_beside_english": "评分所用的文件是 random_forest.zh.ipynb",
    "helper": "a.ipynb counts",
    "helper_with_scratch_work": "(mine.py, line 2): FileNotFoundError",
}


@pytest.mark.parametrize("student", STUDENTS)
def test_costs_no_points(graded, student):
    entry = graded[student]
    assert (entry["status"], messages(entry), scores(entry)) == ("graded", [], all_but())
    assert [NOTES.get(student, "no note") in note for note in entry["notes"]] == [True] * (
        student in NOTES
    ), entry["notes"]
