"""The examples of docs/authors.md."""

import re

from tests.support import ROOT

PAGE = (ROOT / "docs/authors.md").read_text("utf-8")
_STEP = re.compile(r"^    ((?:grader|cd) [^\n]*)|^`([\w/.]+)`:\n\n```\w+\n(.*?)```", re.MULTILINE | re.DOTALL)
STEPS = _STEP.findall(PAGE.split("## What validation proves")[0])
RAIN = {file: text for _, file, text in STEPS if "/rain/" in file}


def append(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def write_rain(root):
    for file, text in (RAIN | {"solutions/__init__.py": ""}).items():
        append(root / file, text)
    return root
