"""A small handout in two languages, and ways to fill it in."""

import json

from grader.reading.work import Expected

STUB = 'def {0}(values):\n    """{1}"""\n    # Begin\n    raise NotImplementedError\n    # End'
PLACEHOLDER = {"en": "*Write your answer here.*", "zh": "*请在此处作答。*"}
HANDOUTS = {
    "en": [
        ("text-1", "markdown", "# Averages\n\nThe mean is the sum over the count."),
        ("setup", "code", "import math"),
        ("answer-mean", "code", STUB.format("mean", "The mean of the values.")),
        ("answer-spread", "code", STUB.format("spread", "The range of the values.")),
        ("check-mean", "code", 'check("mean")'),
        ("text-2", "markdown", "## Outliers\n\nWhat does one outlier do to the mean?"),
        ("question-outlier", "markdown", PLACEHOLDER["en"]),
        ("text-3", "markdown", "When is the median the better summary?"),
        ("question-median", "markdown", PLACEHOLDER["en"]),
        ("text-4", "markdown", "## Handing in\n\nSave the notebook and upload it."),
    ],
    "zh": [
        ("text-1", "markdown", "# 平均数\n\n均值等于总和除以个数。"),
        ("setup", "code", "import math"),
        ("answer-mean", "code", STUB.format("mean", "这些数值的均值。")),
        ("answer-spread", "code", STUB.format("spread", "这些数值的极差。")),
        ("check-mean", "code", 'check("mean")'),
        ("text-2", "markdown", "## 离群值\n\n一个离群值对均值有什么影响？"),
        ("question-outlier", "markdown", PLACEHOLDER["zh"]),
        ("text-3", "markdown", "什么时候中位数更合适？"),
        ("question-median", "markdown", PLACEHOLDER["zh"]),
        ("text-4", "markdown", "## 提交作业\n\n保存笔记本并上传。"),
    ],
}
EXPECTED = Expected(
    "averages",
    ("mean", "spread"),
    HANDOUTS,
    frozenset({"public_checks.py", "checkkit/runner.py", "data/rows.csv"}),
    {"sorting": ("merge", "split", "spread")},
)
BODIES = {
    "answer-mean": "return sum(values) / len(values)",
    "answer-spread": "return max(values) - min(values)",
}
ANSWERS = {
    "en": {
        "outlier": "It pulls the mean its way.\n\nThe more so in a small sample.",
        "median": "With skewed data.",
    },
    "zh": {"outlier": "它会把均值拉向自己。\n\n样本越小，影响越大。", "median": "数据偏斜的时候。"},
}
SCRIPT = "def mean(values):\n    return sum(values) / len(values)\n"


def cell(kind, source):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **extra}


def notebook(language="en", *, code=True, written=True):
    cells = []
    for id, kind, source in HANDOUTS[language]:
        cells.append(cell(kind, source) | {"id": id})
        if code and id in BODIES:
            cells[-1]["source"] = source.replace("raise NotImplementedError", BODIES[id])
        if id.startswith("question-"):
            question = id.removeprefix("question-")
            cells[-1]["metadata"] = {"nbgrader": {"grade_id": question}}
            cells[-1]["source"] = ANSWERS[language][question] if written else source
    metadata = {"grader": {"assignment": "averages", "language": language}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def stripped(stored):
    return stored | {"metadata": {}, "cells": [cell(c["cell_type"], c["source"]) for c in stored["cells"]]}


def saved(stored):
    return json.dumps(stored, indent=1, ensure_ascii=False).encode()


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = saved(content) if isinstance(content, dict) else content
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
