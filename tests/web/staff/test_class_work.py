"""What staff do without the terminal: downloads, people, keys and exports."""

import csv
import html
import io
import json
import re
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from grader.classroom.models import Person, Unassigned
from tests.classroom.small_class import grades_of, person
from tests.intake.downloads import zipped
from tests.support import edit, run_grader, solved_notebook, wait_until
from tests.web.staff.sample_work import BASE, MarkingPage
from tests.web.visitors import JSON, visitor

TOKEN = "a" * 32
ROSTER = "学号,姓名\n20300001,学生甲\n20300002,学生乙\n"


def send(client, name, content, field="downloads", offset=0, upload=TOKEN):
    query = {"upload": upload, "field": field, "name": name, "offset": offset}
    return client.post("/staff/upload", content, "application/octet-stream", query_params=query, headers=JSON)


def finished(site, client):
    wait_until(lambda: site.batches.recent["stats"][-1].state in ("done", "failed"))
    return client.get(f"{BASE}downloads/").text


def change_people(client, action, **fields):
    return client.post("/staff/people/", {"action": action, **fields}, follow=True).text


def test_a_download_is_taken_in_and_a_file_is_settled_in_a_click_and_undone(site, stats, staff):
    def totals():
        return {student: grade.total for student, grade in grades_of(site.folder, stats).items()}

    notebook = json.dumps(solved_notebook(stats))
    download = zipped({"20300001.ipynb": notebook, "20300002_学生甲.ipynb": notebook + " "})
    send(staff, "作业.zip", download[:100])
    send(staff, "作业.zip", download[100:], offset=100)
    send(staff, "roster.csv", ROSTER.encode("gbk"), "roster")
    staff.post(f"{BASE}downloads/take-in", {"upload": TOKEN, "count": 2})
    text = finished(site, staff)
    assert "Attempts graded: 1" in text and "Whose files are these?" in staff.get(BASE).text
    assert totals() == {"20300001": 90, "20300002": None}
    assert not list(site.batches.uploads.iterdir())

    file, owner = Unassigned.objects.get(), person("20300002").pk
    assert f'name="person" value="{owner}"' in text
    assert staff.get(f"{BASE}downloads/{file.pk}").getvalue().decode() == notebook + " "
    assert (
        "Nobody in the class"
        in staff.post(f"{BASE}downloads/{file.pk}/assign", {"ids": "7"}, follow=True).text
    )
    staff.post(f"{BASE}downloads/{file.pk}/assign", {"person": owner})
    undo = re.search(r'action="([^"]+/unassign)"', finished(site, staff))[1]
    assert totals()["20300002"] == 90
    again = staff.post(f"{BASE}downloads/{file.pk}/assign", {"ids": "20300001"}, follow=True)
    assert "has just been given to 20300002" in again.text
    staff.post(undo)
    assert "Whose files are these?" in finished(site, staff) and totals()["20300002"] is None


def test_a_download_that_cannot_be_read_is_explained_by_its_name(site, staff):
    send(staff, "roster.csv", b"\x00\x01\x02", "roster")
    staff.post(f"{BASE}downloads/take-in", {"upload": TOKEN, "count": 1})
    text = finished(site, staff)
    assert "That failed." in text and "roster.csv" in text and str(site.batches.uploads) not in text
    staff.post("/language", {"language": "zh"})
    assert "roster.csv 既不是 CSV" in finished(site, staff)


def test_an_upload_stays_in_its_folder_and_is_whole_or_refused(site, staff):
    for name in ["../x", "..", "", "a\0", "x" * 300]:
        assert send(staff, name, b"x").status_code == 400
    assert send(staff, "x", b"x", upload="..").status_code == send(staff, "x", b"x", "..").status_code == 400
    assert send(staff, "x", b"x", offset=5).status_code == 409
    assert not list(site.batches.uploads.iterdir())
    assert staff.post(f"{BASE}downloads/take-in", {"upload": TOKEN, "count": 1}).status_code == 409


def test_a_roster_then_keys_for_those_who_have_none(staff):
    roster = SimpleUploadedFile("名单.csv", ROSTER.encode("utf-8-sig"))
    assert "Students without a key: 2" in change_people(staff, "roster", roster=roster)
    own = staff.post(f"/staff/people/{person('20300001').pk}/key").text
    table = staff.post("/staff/people/keys", {"format": ".csv"}).getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(table))
    keys = {"学生甲": re.search(r"sign-in#([\w-]+)", own)[1], "学生乙": row["key"]}
    for name, key in keys.items():
        assert name in visitor().post("/sign-in/whose", {"key": key}).json()["question"]
    change_people(staff, "end_key", person=person("20300002").pk)
    assert visitor().post("/sign-in/whose", {"key": row["key"]}).status_code == 401


def test_a_student_is_never_made_staff(staff):
    change_people(staff, "add_student", id="ab1", name="Student 01")
    assert "is a student" in change_people(staff, "add_staff", id="AB1")
    change_people(staff, "add_staff", id="t9")
    assert sorted(Person.objects.filter(is_staff=True).values_list("student", flat=True)) == ["t1", "t9"]


def test_two_people_are_merged_and_parted(site, stats, staff, submit):
    submit("a", failing=["mean"])
    submit("b")
    assert "now has the attempts" in change_people(staff, "merge", duplicate="b", person="a")
    assert {student: grade.total for student, grade in grades_of(site.folder, stats).items()} == {"a": 90}
    change_people(staff, "unmerge", person=person("b").pk)
    assert [grade.total for grade in grades_of(site.folder, stats).values()] == [0, 90]


@pytest.fixture
def export(staff, submit):
    submit("20300001", "One.")
    submit("20300002", "Two.")
    MarkingPage(staff, "20300001").save(points="7,5")

    def export(**fields):
        text = staff.post(f"{BASE}export", fields).text
        link = re.search(r'href="(/staff/exported/[^"]+)"', text)
        return text, link and staff.get(html.unescape(link[1])).getvalue()

    return export


def test_exports_hold_the_grades_and_say_what_is_pending(export, colleague):
    text, table = export(kind=".csv")
    assert [row["total"] for row in csv.DictReader(io.StringIO(table.decode("utf-8-sig")))] == ["97.5", "90"]
    assert "20300002" in text
    assert colleague.get("/staff/exported/stats.csv").status_code == 404
    assert len(ZipFile(io.BytesIO(export(kind="feedback")[1])).namelist()) == 2
    gradebook = SimpleUploadedFile("book.csv", "学号,姓名,stats\n20300001,学生甲,\n".encode())
    assert "20300001,学生甲,97.5" in export(kind="gradebook", gradebook=gradebook)[1].decode()
    text, made = export(kind="feedback", lms="canvas")
    assert not made and "None of the graded work came from" in text


def test_the_class_report_is_current_and_its_links_work(staff, export):
    response = staff.get(f"{BASE}reports/", follow=True)
    links = set(re.findall(r'href="([^"#]+)"', response.text))
    assert "97.5" in response.text and len(links) == 3
    for link in links:
        assert staff.get(urljoin(response.request["PATH_INFO"], link)).status_code == 200, link


def test_a_marker_has_the_lessons_plots_drawn_with_the_students_code(site, stats, staff, submit, monkeypatch):
    monkeypatch.setattr("grader.web.site._SECONDS_BETWEEN_LOOKS", 0)
    (stats.folder / "demos.py").write_text(
        "# %% bar needs=mean\nimport matplotlib.pyplot as plt\nplt.bar([0], [mean(np.ones(2))])\n"
    )
    edit(stats.folder / "lesson.en.md", "<!-- check: mean -->", "<!-- check: mean -->\n<!-- demo: bar -->")
    run_grader("release", "--course", site.course.root)
    submit("a")
    address = re.search(r'data-draw="([^"]+)"', MarkingPage(staff, "a").text)[1]
    (plot,) = staff.post(address).json()["plots"]
    assert plot.startswith("data:image/png;base64,iVBOR")
