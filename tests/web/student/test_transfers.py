"""Downloading and uploading the notebook."""

import io
import json
import zipfile

import nbformat
from django.core.files.uploadedfile import SimpleUploadedFile

from grader.classroom.grades import grade_for
from grader.classroom.models import Attempt
from grader.classroom.visibility import release_marks
from tests.support import handout_notebook, solved_with
from tests.web.student.studying import (
    ANSWER,
    CODE,
    QUESTION,
    RIGHT,
    STATS,
    all_graded,
    draft,
    evaluate,
    post,
    read,
    save,
    words,
)


def upload(client, name, content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return client.post(f"{STATS}/upload", {"notebook": SimpleUploadedFile(name, data)}, follow=True)


def test_a_download_holds_the_students_own_drafts_and_only_the_handout(stats, student, other_student):
    save(student, CODE, RIGHT)
    content = student.get(f"{STATS}/notebook").getvalue()
    notebook = nbformat.reads(content.decode(), as_version=4)
    nbformat.validate(notebook)
    assert RIGHT in [cell.source for cell in notebook.cells]
    assert b"return sum" in content and b"return sum" not in other_student.get(f"{STATS}/notebook").getvalue()
    archive = zipfile.ZipFile(io.BytesIO(student.get(f"{STATS}/handout").getvalue()))
    assert set(archive.namelist()) == {f"stats/{name}" for name in stats.handout_files()}
    assert archive.read("stats/stats.ipynb") == content


def test_an_upload_is_an_attempt_and_fills_the_editors(site, stats, student, other_student):
    save(student, CODE, "my draft")
    notebook = solved_with(
        "def total(values):\n    return sum(values)", RIGHT.replace("sum", "total"), assignment=stats
    )
    next(cell for cell in notebook["cells"] if cell["id"] == ANSWER)["source"] = "From Jupyter."
    assert "Your notebook is handed in" in words(upload(student, "../我的 作业 (1).ipynb", notebook).text)
    all_graded()
    assert grade_for(site.folder, stats, student.person).total == 90
    assert draft(student, ANSWER)["text"] == "From Jupyter." and "Handed in" in read(student, QUESTION)
    assert "def total" in draft(student, CODE)["text"] and "total" not in draft(other_student, CODE)["text"]
    assert "Level passed!" in evaluate(student)["verdict"]
    post(student, f"{STATS}/restore", source="replaced", cell=CODE)
    assert draft(student, CODE)["text"] == "my draft"


def test_a_file_that_is_no_work_is_turned_away_and_changes_nothing(site, stats, student):
    save(student, CODE, "my draft")
    for name, content, says in [
        ("a.ipynb", b"%PDF-1.7", "PDF"),
        ("a.ipynb", b'{"cells": [{"sou', "truncated"),
        ("a.ipynb", b"", "empty"),
        ("a.ipynb", handout_notebook(stats), "holds no answer"),
        ("a.py", b"print(1)", "holds no answer"),
    ]:
        shown = words(upload(student, name, content).text)
        assert "Nothing was handed in." in shown and says in shown
    release_marks(site.folder, stats)
    assert upload(student, "a.py", RIGHT.encode()).status_code == 403
    assert draft(student, CODE)["text"] == "my draft" and not Attempt.objects.exists()
