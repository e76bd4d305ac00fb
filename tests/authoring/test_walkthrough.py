import csv
import shlex

import pytest

from tests.authoring.page import RAIN, STEPS, append
from tests.support import run_grader


def only_row(path):
    with path.open(encoding="utf-8-sig") as table:
        [row] = csv.DictReader(table)
    return row


@pytest.mark.slow
def test_the_authors_page_leads_to_graded_classes(tmp_path):
    folder = tmp_path
    for command, file, addition in STEPS:
        if file:
            append(folder / file, addition)
        elif command.startswith("cd "):
            folder /= command[3:]
        else:
            assert "is older than" not in run_grader(*shlex.split(command)[1:], cwd=folder).stderr
    row = only_row(folder / "rain.csv")
    assert (row["wet"], row["typical"], row["total"], row["max_total"]) == ("20", "10", "100", "100")
    row = only_row(folder / "grades.csv")
    assert (row["mean"], row["variance"], row["total"], row["max_total"]) == ("90", "20", "110", "120")
    assert run_grader("list", cwd=folder).stdout.count(" points; ") == 6
    assert "not an empty folder" in run_grader("init", folder, status=2).stderr


def test_the_first_assignment_is_short():
    beside_lesson = [text for file, text in RAIN.items() if "lesson" not in file]
    assert len(beside_lesson) == 3 and "".join(beside_lesson).count("\n") <= 100
