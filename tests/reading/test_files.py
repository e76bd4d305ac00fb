"""Files as they are really saved, and the choice among them."""

import json
import os
import tracemalloc
from dataclasses import replace

import pytest

from grader.reading.documents import MAX_FILE_MB
from grader.reading.folders import MAX_FILES
from grader.reading.model import Cell, Unreadable
from grader.reading.work import read_work
from tests.reading.samples import ANSWERS, EXPECTED, SCRIPT, cell, fill, notebook, saved, stripped

CHINESE = notebook("zh")
TEXT = saved(CHINESE).decode()
UNTOUCHED = notebook(code=False, written=False)
SORTING = {
    "cells": [cell("code", "def merge(a, b):\n    return sorted(a + b)\ndef spread(v):\n    return 0")]
}


def with_each_cell(change):
    return CHINESE | {"cells": [each | change(each) for each in CHINESE["cells"]]}


def format_3(keepends):
    key = {"code": "input", "markdown": "source"}
    cells = [
        {"cell_type": c["cell_type"], key[c["cell_type"]]: c["source"].splitlines(keepends)}
        for c in CHINESE["cells"]
    ]
    return {"nbformat": 3, "worksheets": [{"cells": cells[:3]}, {"cells": cells[3:]}]}


SAVED_AS = {
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "gbk": TEXT.encode("gbk"),
    "escaped": json.dumps(CHINESE),
    "crlf": TEXT.replace("\n", "\r\n"),
    "padded with NULs": TEXT + "\0" * 500,
    "no metadata": stripped(CHINESE),
    "one id for all": with_each_cell(lambda c: {"id": "same", "metadata": None}),
    "lists": with_each_cell(lambda c: {"source": c["source"].splitlines(True)}),
    "crlf in cells": with_each_cell(lambda c: {"source": c["source"].replace("\n", "\r\n")}),
    "NUL in cells": with_each_cell(lambda c: {"source": c["source"] + "\0"}),
    "a huge number": TEXT.replace('"outputs": []', f'"outputs": [{"9" * 5000}]'),
    "format 3": format_3(keepends=True),
    "early format 3": format_3(keepends=False),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_work(read, way):
    work = read({"a.ipynb": SAVED_AS[way]})
    expected = [(c["cell_type"], c["source"], n) for n, c in enumerate(CHINESE["cells"], 1)]
    assert [(cell.kind, cell.source, cell.number) for cell in work.cells] == expected
    assert (work.language, work.written, work.notes) == ("zh", ANSWERS["zh"], [])


@pytest.mark.parametrize(
    "name", ["a.py", "A.IPYNB", "a.ipynb.txt", "a.ipynb (1)", "a.json", "a", "x/y/a.ipynb"]
)
def test_content_counts_and_not_the_name(read, name):
    assert len(read({name: CHINESE}).cells) == 10
    assert read({name: SCRIPT}).cells == [Cell("code", SCRIPT, 0)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_script_keeps_its_lines(read, encoding, end):
    source = "\n\n# 计算这些数值的均值\n" + SCRIPT
    work = read({"a.py": source.replace("\n", end).encode(encoding)})
    assert (work.cells, work.language) == ([Cell("code", source, 0)], "zh")


def test_a_lone_surrogate_is_replaced(read):
    work = read({"a.ipynb": json.dumps({"cells": [cell("code", "x = 1  # \ud83d")]})})
    assert work.cells[0].source == "x = 1  # ?"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_saved_output_may_be_large_and_takes_no_memory(read, tmp_path, encoding):
    stored = notebook()
    stored["cells"][2]["outputs"] = [{"text": ["0123456789" * 100 + "🌲"] * 10_000}]
    size = (tmp_path / "a.ipynb").write_bytes(json.dumps(stored, ensure_ascii=False).encode(encoding))
    tracemalloc.start()
    try:
        assert read({}).written == ANSWERS["en"]
        assert tracemalloc.get_traced_memory()[1] < 1.5 * size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({}, "holds no file"),
        ({"timestamp.txt": "2027-01-01", "public_checks.py": SCRIPT}, "holds no file"),
        ({"rows.xlsx": "x"}, "only rows.xlsx"),
        ({"a.ipynb": ""}, "a.ipynb is empty"),
        ({"a.py": b"\xef\xbb\xbf \r\n"}, "a.py is empty"),
        ({"a.ipynb": b"\0" * 4096}, "is empty"),
        ({"a.ipynb": TEXT[:900]}, "is truncated"),
        ({"a.ipynb": TEXT.replace(' "cells": [\n', ' "cells": [\n<<<<<<< HEAD\n')}, "damaged at line 3"),
        ({"a.ipynb": b"%PDF-1.7\n\xff"}, "is a PDF"),
        ({"a.pdf": b"%PDF-1.7\n\xff"}, "a.pdf is a PDF"),
        ({"a.ipynb": "\n<!DOCTYPE html>\n<pre>\n" + SCRIPT}, "is an HTML page"),
        ({"a.ipynb": b"PK\x03\x04word/document.xml"}, "is a Word"),
        ({"a.ipynb": b"PK\x03\x04a.ipynb"}, "is a zip"),
        ({"a.ipynb": b"\x89PNG\r\n"}, "is a picture"),
        ({"a.ipynb": "404: Not Found"}, "neither a notebook nor Python"),
        ({"a.ipynb": '{"message": "Forbidden"}'}, "neither a notebook nor Python"),
        ({"a.ipynb": {"cells": [cell("markdown", "Sorry."), cell("code", "")]}}, "holds no code"),
        ({"a.py": "# to do\n"}, "holds no code"),
        ({"a.ipynb": SORTING}, "belongs to the assignment sorting, not to averages"),
        ({"a.py": SORTING["cells"][0]["source"]}, "belongs to the assignment sorting"),
        (
            {"a.ipynb": {"cells": [cell("code", "1")], "metadata": {"grader": {"assignment": "x"}}}},
            "assignment x,",
        ),
        ({"a.ipynb": TEXT[:900], "averages.ipynb": UNTOUCHED}, "a.ipynb is truncated"),
        ({"a.ipynb": TEXT[:900], "plots.py": "import math"}, "a.ipynb is truncated"),
        ({"a.ipynb": SORTING, "averages.ipynb": UNTOUCHED}, "belongs to the assignment sorting"),
        ({"a.ipynb": '{"cells": ' + "[" * 200_000}, "nested too deeply"),
        ({"a.ipynb": {"cells": [cell("code", "1")] * 5001}}, "more than 5000 cells"),
        ({"a.py": "x = 1\n" * 400_000}, "more than 2 MB of code"),
        ({"a.ipynb": {"cells": [cell("code", "x" * 1_000_001)] * 2}}, "more than 2 MB of code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_says_why(read, files, says):
    with pytest.raises(Unreadable) as caught:
        read(files)
    assert says in caught.value.reason["en"]
    assert caught.value.reason["zh"].endswith("。")


def test_a_file_past_the_limit_is_not_read(read, tmp_path):
    with (tmp_path / "a.ipynb").open("wb") as file:
        file.truncate(MAX_FILE_MB * 10**6 + 1)
    with pytest.raises(Unreadable, match="larger than 200 MB"):
        read({})


def test_too_many_files(read):
    with pytest.raises(Unreadable, match="more than 2000 files"):
        read({f"{number}.csv": "" for number in range(MAX_FILES + 1)})


def test_links_and_special_files_are_never_opened(read, tmp_path, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "a.py").write_text(SCRIPT)
    (tmp_path / "a.py").symlink_to(elsewhere / "a.py")
    (tmp_path / "folder").symlink_to(elsewhere)
    os.mkfifo(tmp_path / "pipe.ipynb")
    with pytest.raises(Unreadable, match="holds no file"):
        read({})


def test_an_untouched_stub_is_readable(read):
    work = read({"averages.ipynb": UNTOUCHED, "averages.zh.ipynb": notebook("zh", code=False, written=False)})
    assert (work.file, work.written) == ("averages.ipynb", {})


def test_our_work_in_another_assignments_notebook_is_graded(read):
    stored = {
        "cells": [*SORTING["cells"], cell("code", SCRIPT)],
        "metadata": {"grader": {"assignment": "sorting"}},
    }
    assert read({"a.ipynb": stored}).file == "a.ipynb"


def test_a_helper_that_another_assignment_gives_is_not_work_on_this_one(tmp_path):
    others = {"merging": ("merge", "a"), "sorting": ("merge", "split")}
    expected = replace(EXPECTED, names=("mean", "median", "mode"), others=others)
    with pytest.raises(Unreadable, match="belongs to the assignment sorting"):
        read_work(fill(tmp_path, {"a.py": SCRIPT + "def merge(): 1\ndef split(): 1"}), expected)
    assert read_work(fill(tmp_path, {"a.py": SCRIPT + "def merge(): 1"}), expected).file == "a.py"


def test_a_cell_that_colab_commented_out_is_code(read):
    head = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"
    work = read({"a.py": f"{head}# def mean(values):\n# \n#     return 1\n\n# a comment"})
    assert work.cells[0].source == f"{head}def mean(values):\n\n    return 1\n\n# a comment"


def test_the_filled_notebook_wins_over_the_untouched_one(read):
    work = read({"averages.ipynb": UNTOUCHED, "averages.zh.ipynb": CHINESE})
    assert (work.file, work.language) == ("averages.zh.ipynb", "zh")
    assert work.notes[0]["en"].startswith("averages.zh.ipynb was graded")


def test_a_finished_notebook_wins_over_a_longer_draft(read):
    draft = notebook()
    draft["cells"][2]["source"] += "\n    total = 0" * 20
    draft["cells"][3]["source"] = UNTOUCHED["cells"][3]["source"].replace(
        "    raise", "    total = 0\n    raise"
    )
    assert read({"a.ipynb": draft, "b.ipynb": notebook()}).file == "b.ipynb"


def test_a_script_is_graded_with_the_notebooks_written_answers(read):
    work = read({"a.ipynb": notebook(code=False), "b.py": SCRIPT})
    assert (work.file, work.written) == ("b.py", ANSWERS["en"])
    assert "taken from a.ipynb" in work.notes[-1]["en"]


@pytest.mark.parametrize("line", ["from lib.mine import *", "from lib.mine import (\n    mean,\n)"])
def test_a_notebook_that_imports_its_answers_is_the_main_file(read, line):
    stored = UNTOUCHED | {"cells": [*UNTOUCHED["cells"], cell("code", line)]}
    given = {
        "hw/public_checks.py": SCRIPT,
        "hw/checkkit/runner.py": "x = 1",
        "hw/.ipynb_checkpoints/a.py": SCRIPT,
    }
    venv = {"hw/env/pyvenv.cfg": "", "hw/env/bin/tool.py": "x = 1"}
    own = {"hw/a.ipynb": stored, "hw/lib/mine.py": SCRIPT, "hw/lib/__init__.py": "", "outside.py": "x = 1"}
    work = read(own | given | venv)
    assert (work.file, work.helpers, work.notes) == ("hw/a.ipynb", {"lib/mine.py": SCRIPT}, [])


def test_a_damaged_file_beside_the_work_is_noted(read):
    work = read({"a.ipynb": "", "b.ipynb": CHINESE})
    assert work.file == "b.ipynb"
    assert "a.ipynb is empty" in work.notes[0]["en"]


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_an_only_answer_counts_in_a_cell_of_any_kind(read, kind):
    stored = notebook()
    stored["cells"][2]["cell_type"] = kind
    stored["cells"].append(cell(kind, "def spread(values):\n    return 'put aside'"))
    work = read({"a.ipynb": stored})
    assert (work.cells[2].kind, work.cells[-1].kind) == ("code", kind)
    assert work.notes[0]["en"].startswith("Cell 3 is not a code cell")
