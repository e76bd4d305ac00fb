import ast
import json

import nbformat
import pytest

from grader.classroom.models import Attempt
from grader.errors import UsageError
from grader.lms.export import feedback_archive
from grader.lms.ledger import Ledger
from grader.results import Place, Result
from tests.classroom.small_class import CODE, enter_mark, hand_in, make_result, person
from tests.export.exporting import chosen_of, remarked, unzipped
from tests.export.importers import brightspace_upload, canvas_upload, moodle_upload

UNREADABLE = Result("sums", "unreadable", 90, problem={"en": "This is a PDF."})


def canvas(user, attachments, anonymous=False):
    by_name = {name: id for id, name in attachments.items()}
    lms = {"system": "canvas", "id": user, "attachments": by_name, "anonymous": anonymous}
    return {"lms": lms, "serial": max(map(int, attachments))}


def upload(folder, assignment, lms):
    export = feedback_archive(chosen_of(folder, assignment), lms)
    return export, unzipped(export.content)


def test_without_an_lms_each_student_has_a_page_named_by_their_id(folder, assignment):
    for student in ("007", "学生甲"):
        hand_in(folder, assignment, student, make_result(assignment))
    hand_in(folder, assignment, "waiting", None)
    person("absent", listed=True)
    export, files = upload(folder, assignment, "")
    assert list(files) == ["007_sums.html", "学生甲_sums.html"]
    assert "学生甲" not in files["007_sums.html"].decode()
    assert remarked(export, "not yet graded") == ["waiting"]


def test_canvas_gets_a_notebook_on_the_latest_attachment_whichever_attempt_counts(folder, assignment):
    person("s1", name="Team_2_3 LATE")
    result = make_result(assignment, ["add"], file="work.py", written={"why": "As $x$ grows."})
    check = result.levels[0].checks[0]
    check.message, check.place = {"en": "`a*b` is <b>not</b> $1 or $2."}, Place("work.py", 0, 2)
    check.call, check.actual = "add(1, 2)", "```\n2"
    hand_in(folder, assignment, "s1", result, **canvas("101", {"5001": "hw_1.ipynb"}))
    current = {"5003": "helper.py", "5002": "hw_2.ipynb"}
    hand_in(folder, assignment, "s1", make_result(assignment, ["add", "halve"]), **canvas("101", current))
    enter_mark(folder, assignment, "s1", "why", 7, comment="Say *why*.")
    _, files = upload(folder, assignment, "canvas")
    ((name, content),) = canvas_upload(files, {"101": current}, ["user", "Team_2"])["101"].items()
    assert name == "hw_2.ipynb"
    nbformat.validate(notebook := json.loads(content))
    opening, level, code, _, question = (cell["source"] for cell in notebook["cells"])
    assert "**Total: 57 / 100**" in opening and "Attempt 1 of 2 counts" in opening
    assert "`a*b` is &#60;b>not&#60;/b> &#36;1 or &#36;2." in level
    assert "Actual:\n\n    ```\n    2" in level and "Expected" not in level
    assert code == f"{CODE}  # ← A check stopped at this line"
    assert "> As $x$ grows." in question and "> Say *why*." in question


def test_canvas_gets_a_file_that_opens_under_the_students_own_name(folder, assignment):
    current = {
        "1": {"11": "work.PY"},
        "2": {"12": "work.zip"},
        "3": {"13": "work.html"},
        "4": {"14": "work.pdf"},
        "5": {"15": "link.txt"},
    }
    for user, attachments in current.items():
        result = make_result(assignment, ["add"], written={"why": "One\n\x0cexit()"})
        hand_in(folder, assignment, user, UNREADABLE if user > "2" else result, **canvas(user, attachments))
    hand_in(folder, assignment, "on-the-site", make_result(assignment), source="site")
    export, files = upload(folder, assignment, "canvas")
    shown = {name: text for own in canvas_upload(files, current).values() for name, text in own.items()}
    assert ast.unparse(ast.parse(shown["work.PY"])) == CODE and b"Total: 50 / 100" in shown["work.PY"]
    assert b"<b>50</b>" in unzipped(shown["work.zip"])["feedback.html"]
    assert shown["work.html"].startswith(b"<!doctype html>") and b"This is a PDF." in shown["link.txt"]
    assert remarked(export, "would not open") == ["4"]
    assert remarked(export, "did not come from a download of Canvas") == ["on-the-site"]


def test_canvas_takes_feedback_under_anonymous_ids(folder, assignment):
    current = {"aB3xy": {"11": "a.ipynb"}, "12345": {"12": "b.ipynb"}}
    for id, attachments in current.items():
        hand_in(folder, assignment, id, make_result(assignment), **canvas(id, attachments, anonymous=True))
    comments = canvas_upload(upload(folder, assignment, "canvas")[1], current)
    assert comments.keys() == current.keys() and b"aB3xy" in comments["aB3xy"]["a.ipynb"]


def test_work_from_version_0_1_gets_its_names_when_the_download_is_given_again(folder, assignment):
    folder.settings.write_text('[sums]\ndue = "2030-03-01 12:00 UTC"\nlate_percent_per_day = 10')
    old = hand_in(folder, assignment, "s1", make_result(assignment), serial=5001)
    enter_mark(folder, assignment, "s1", "add", 30)
    facts = {"time": None, "late": True, "source": "download", "origin": "a", "problem": {}}
    for _ in range(2):
        again = Attempt(digest=old.digest, **facts | canvas("101", {"5001": "a.txt"}))
        Ledger("sums").add(frozenset([person("s1")]), again)
    text = canvas_upload(upload(folder, assignment, "canvas")[1], {"101": {"5001": "a.txt"}})["101"]["a.txt"]
    assert b"Total: 80 / 100" in text and b"Attempt" not in text


@pytest.mark.parametrize("name", ["Team_8_Red", "学生/甲", "", "~."])
def test_moodle_finds_the_team_whatever_its_name(folder, assignment, name):
    for members, id in ((["s1", "s2"], "7"), (["s3"], "8")):
        lms = {"system": "moodle", "id": id, "name": name}
        hand_in(folder, assignment, members, make_result(assignment), lms=lms)
    _, files = upload(folder, assignment, "moodle")
    pages = moodle_upload(files, {7: ["s1", "s2"], 8: ["s3"]})
    assert len(files) == 2
    assert b"Group: s1, s2" in pages["s2"]["feedback.html"] and b"Group" not in pages["s3"]["feedback.html"]


def test_brightspace_gets_one_file_in_the_latest_folder(folder, assignment):
    folders = [f"501-90 - Student 01 - Mar {day}, 2030 1022 AM" for day in (1, 2)]
    for name in folders:
        lms = {"system": "brightspace", "folder": name}
        hand_in(folder, assignment, "s1", make_result(assignment), lms=lms)
    _, files = upload(folder, assignment, "brightspace")
    assert list(brightspace_upload(files, {folders[1]: "s1"})["s1"]) == ["feedback.html"]


@pytest.mark.parametrize(
    ("lms", "advice"), [("canvas", "Grade that download first"), ("blackboard", "grader serve")]
)
def test_an_upload_that_cannot_work_is_refused(folder, assignment, lms, advice):
    hand_in(folder, assignment, "s1", make_result(assignment), lms={"system": "moodle", "id": "7"})
    with pytest.raises(UsageError, match=advice):
        upload(folder, assignment, lms)
