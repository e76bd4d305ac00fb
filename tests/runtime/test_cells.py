"""Cells that are run for the student to see give the outputs that Jupyter would."""

import base64

import nbformat
import pytest

from grader import limits
from grader.checkkit import language
from grader.judge.job import RunJob
from grader.judge.pool import JudgePool
from grader.runtime.inputs import Code
from tests.mishaps.students import ALL_ANSWERS
from tests.support import FOREST


@pytest.fixture(scope="module")
def pool():
    with JudgePool(FOREST, 1) as pool:
        yield pool


def run(pool, *sources, code="", **options):
    verdict = pool.grade(RunJob(Code([(1, code)], {}), list(enumerate(sources, 2)), **options))
    assert not verdict.error
    for cell in verdict.cells:
        for output in cell.outputs:
            nbformat.validate(output, "output", version=4)
    return verdict


def brief(cell):
    return [
        (output.get("name"), output["text"])
        if "text" in output
        else (output["output_type"], output.get("ename") or output["data"]["text/plain"])
        for output in cell.outputs
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "import sys\nprint(1)\nprint(2)\nprint('三', file=sys.stderr)\ndisplay(4)\nprint(5)\n2 * 3",
            [
                ("stdout", "1\n2\n"),
                ("stderr", "三\n"),
                ("display_data", "4"),
                ("stdout", "5\n"),
                ("execute_result", "6"),
            ],
        ),
        ("2 * 3;", []),
        ("print(1)\n1 / 0\nprint(2)", [("stdout", "1\n"), ("error", "ZeroDivisionError")]),
        ("print(1 +)", [("error", "SyntaxError")]),
        ("import asyncio\nawait asyncio.sleep(0, 'done')", [("execute_result", "'done'")]),
        ("from IPython.display import *\nprint(1)\nclear_output(wait=True)\nprint(2)", [("stdout", "2\n")]),
        ("display(1, display_id=True).update(2)", [("display_data", "2")]),
        ("%%capture\nprint(1)", []),
        ("print('\\ud800')", [("stdout", "?\n")]),
        ("!pip install seaborn", [("stdout", "[Shell commands are not run here.]\n")]),
    ],
)
def test_outputs(pool, source, expected):
    assert brief(run(pool, source).cells[0]) == expected


def test_a_flood_hides_nothing_else(pool):
    flood = "for n in range(40000): print(n, 'x' * 9)\n"
    source = f"import sys\n{flood}print('middle', file=sys.stderr)\n{flood}"
    value, error = run(pool, f"{source}'last'", f"{source}1 / 0").cells
    assert (brief(value)[-1], brief(error)[-1]) == (
        ("execute_result", "'last'"),
        ("error", "ZeroDivisionError"),
    )
    assert ("stderr", "middle\n") in brief(value)
    printed = "".join(text for name, text in brief(value) if name == "stdout")
    assert printed.startswith("0 x") and printed.endswith("39999 xxxxxxxxx\n") and "left out" in printed
    assert len(printed) < limits.STREAM_CHARACTERS + 100


def test_displays_are_bounded(pool):
    many, huge = run(
        pool, "for n in range(1000): display(n)", "from IPython.display import HTML\nHTML('x' * 10**7)"
    ).cells
    assert len(many.outputs) == limits.DISPLAYS + 1
    assert (brief(many)[0][1], brief(many)[-1][1]) == ("0", "999")
    assert "too large" in brief(huge)[0][1]


def test_the_handouts_cells_run_on_the_students_answers(pool):
    cells = {cell.id: cell.source for cell in FOREST.handout_cells["zh"]}
    sources = [cells["demo-boundaries"], cells["check-vote"]]  # the first uses a forbidden library
    demo, check = run(pool, *sources, code=ALL_ANSWERS, language="zh").cells
    [figure] = demo.outputs
    assert base64.b64decode(figure["data"]["image/png"]).startswith(b"\x89PNG")
    assert "公开检查全部通过" in brief(check)[0][1]


def test_axes_made_before_the_first_label_can_draw_its_translation(pool):
    source = (
        "import matplotlib.pyplot as plt\nfrom checkkit import label\n"
        "print(len(plt.gca().set_xlabel(label('One tree')).get_family()))\nplt.close()"
    )
    [cell] = run(pool, source, language="zh").cells
    assert brief(cell) == [("stdout", "2\n" if language._cjk_font() else "1\n")]


def test_an_endless_loop_keeps_its_prints_and_shows_its_line(pool):
    [cell] = run(pool, "print('so far')\nwhile True: pass", "print('never')", seconds=0.2).cells
    assert brief(cell) == [("stdout", "so far\n"), ("error", "KeyboardInterrupt")]
    assert "while True" in "".join(cell.outputs[1]["traceback"])
    assert "time limit of 0.2 seconds" in cell.problem["en"]
    assert run(pool, "while True: pass", patience=0.2).gave_up


@pytest.mark.parametrize(
    "forged",
    [
        "'text'",
        "[{'output_type': 'stream', 'name': 'stdin', 'text': ''}]",
        "[{'output_type': 'display_data', 'data': {'application/json': np.eye(2)}, 'metadata': {}}]",
        "[{'output_type': 'display_data', 'data': {'text/plain': [1]}, 'metadata': {}}]",
    ],
)
def test_malformed_outputs_are_refused(pool, forged):
    [cell] = run(pool, f"get_ipython().outputs.in_order = lambda: {forged}").cells
    assert cell.outputs == [] and "malformed" in cell.problem["en"]
