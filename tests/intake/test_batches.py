import itertools
import shutil
from pathlib import Path

import pytest

from grader.classroom.models import Attempt, Person
from grader.classroom.people import merge_people, unmerge
from grader.classroom.submitted import show_latest
from grader.errors import UsageError
from grader.lms.assigning import assign, people_with_ids, unassign
from grader.lms.intake import take_in
from tests.intake.downloads import StandIn

PAIRS = {
    "times": ("HW_s1_attempt_2030-03-01-10-00-00_x.py", "HW_s1_attempt_2030-03-02-10-00-00_x.py"),
    "attachments": ("student_101_5001_x.py", "student_101_5002_x-1.py"),
}
ROSTER = "学号,姓名\n20300001,学生甲\n20300002,学生乙\n20300003,学生乙\n"


@pytest.mark.parametrize("pair", PAIRS)
def test_an_older_attempt_stays_the_older(desk, pair):
    old, new = PAIRS[pair]
    desk.take(desk.zip({new: "new"}))
    desk.take(desk.zip({old: "old"}))
    assert list(desk.texts.values()) == [["old", "new"]]


def test_without_times_the_later_batch_is_the_later_attempt(desk):
    first = desk.zip({"s1.py": "old", "s2.py": "b"}, "first.zip")
    for download in (first, desk.zip({"s1.py": "new", "s3.py": "c"}), first):
        desk.take(download)
    assert desk.texts == {"s1": ["old", "new"], "s2": ["b"], "s3": ["c"]}


def test_a_file_that_is_edited_back_is_an_attempt(desk):
    for text in ("one", "two", "one", "one"):
        desk.take(desk.file("s1.py", text))
    assert desk.texts == {"s1": ["one", "two", "one"]}


def test_the_same_downloads_again_write_nothing(desk):
    names = [*PAIRS["times"], *PAIRS["attachments"]]
    paths = [
        desk.zip({name: name, "s2.py": name, "s3/x.pdf": "", "who.py": "?", "notes.txt": ""}, f"{n}.zip")
        for n, name in enumerate(names)
    ]
    sheets = {"roster": "id,group\ns1,\ns2,A\ns3,\ns4,A", "times": "id,time\ns2,2030-03-01 10:00"}
    desk.take(*paths, **sheets)
    assert desk.writes_of(lambda: desk.take(*paths, **sheets)) == []


def test_a_repair_by_hand_outlasts_the_download(desk):
    download = desk.zip({"s1/x.pdf": "", "s2/x.py": "b"})
    desk.take(download)
    show_latest(desk.folder, "forest")
    (desk.folder.submitted / "s1/forest/x.py").write_text("by hand")
    assert desk.take() == desk.take(download) == {"s1": {"x.py": "by hand"}, "s2": {"x.py": "b"}}


def test_being_killed_at_any_step_takes_in_all_or_nothing(desk, monkeypatch):
    class Killed(BaseException):
        pass

    def dying(step, countdown):
        def call(*arguments, **options):
            if next(countdown) <= 0:
                raise Killed
            return step(*arguments, **options)

        return call

    download = desk.zip({"s1.py": "a", "s2.py": "b"})
    for steps in itertools.count():
        shutil.rmtree(desk.folder.attempts, ignore_errors=True)
        with monkeypatch.context() as patch:
            countdown = itertools.count(steps, -1)
            for owner, name in [(Path, "rename"), (Path, "mkdir"), (Path, "open"), (Attempt, "save")]:
                patch.setattr(owner, name, dying(getattr(owner, name), countdown))
            try:
                take_in(desk.folder, StandIn("forest"), [download])
                break
            except Killed:
                assert not Person.objects.exists()
    assert desk.texts == {"s1": ["a"], "s2": ["b"]}
    assert steps > 8


def test_a_bare_name_in_another_download_may_be_a_namesakes(desk):
    desk.take(desk.zip({"学生甲.py": "a", "学生乙.py": "b"}, "first.zip"))
    desk.take(desk.zip({"学生甲.py": "another's", "学生丙.py": "c"}, "second.zip"))
    assert desk.waiting == {"学生甲.py": "same_name 学生甲"}
    desk.take(desk.zip({"学生甲.py": "a", "学生乙.py": "better"}, "first again.zip"))
    assert desk.texts == {"学生甲": ["a"], "学生乙": ["b", "better"], "学生丙": ["c"]}


def test_a_waiting_file_needs_its_download_no_longer(desk):
    download = desk.zip({"学生乙.py": "b", "学生甲.py": "a"})
    desk.take(download, roster=ROSTER)
    download.unlink()
    desk.assign("学生乙.py", "20300003")
    assert (desk.texts, desk.waiting) == ({"20300001": ["a"], "20300003": ["b"]}, {})


def test_later_batches_remember_a_nickname_but_not_a_namesake(desk):
    first = desk.zip({"学生乙.py": "b", "tiger.py": "a", "homework.py": "c"})
    desk.take(first, roster=ROSTER)
    for file, id in [("学生乙.py", "20300003"), ("tiger.py", "20300001"), ("homework.py", "20300002")]:
        desk.assign(file, id)
    assert desk.writes_of(lambda: desk.take(first)) == []
    desk.take(desk.zip({"学生乙.py": "whose?", "tiger.py": "again", "homework.py": "whose?"}, "second.zip"))
    assert desk.texts == {"20300001": ["a", "again"], "20300002": ["c"], "20300003": ["b"]}
    assert set(desk.waiting) == {"学生乙.py", "homework.py"}
    desk.take(desk.file("tiger.py", "next"), assignment="boosting")
    assert desk.texts == {"20300001": ["next"]}


def test_an_assigned_lms_id_is_theirs_until_that_is_undone(desk):
    desk.take(desk.zip({"学生乙_7_assignsubmission_file/x.py": "b"}), roster=ROSTER)
    attempt = desk.assign("assignsubmission_file", "20300003")
    assert people_with_ids(["7"], "forest")[0].student == "20300003"
    unassign(attempt)
    assert (desk.texts, list(desk.waiting.values())) == ({}, ["namesakes 20300002 20300003"])
    with pytest.raises(UsageError, match="Nobody"):
        people_with_ids(["7"], "forest")


def test_a_withdrawn_file_does_not_go_back(desk):
    download = desk.zip({"20300001.py": "b", "20300003.py": "c"})
    desk.take(download, roster=ROSTER)
    unassign(desk["20300001"])
    desk.take(download)
    assert (set(desk.texts), desk.waiting) == ({"20300003"}, {"20300001.py": "withdrawn 20300001"})
    desk.assign("20300001.py", "20300002")
    assert desk.writes_of(lambda: desk.take(download)) == []
    assert desk.texts == {"20300002": ["b"], "20300003": ["c"]}


def test_a_file_goes_to_a_new_person_or_to_a_group(desk):
    desk.take(desk.zip({"tiger.py": "a", "lion.py": "b", "20300001.py": "c"}), roster=ROSTER)
    people_with_ids(["20300009"], "forest", enter=True)
    desk.assign("tiger.py", "20300009")
    attempt = desk.assign("lion.py", "20300002", "20300003")
    assert desk.texts == {"20300001": ["c"], "20300002": ["b"], "20300003": ["b"], "20300009": ["a"]}
    assign(unassign(attempt), people_with_ids(["20300002"], "forest"))
    assert desk.take(desk.root / "download.zip")["20300003"] is None


def test_two_people_are_merged_and_parted(desk):
    desk.take(desk.zip({"20300001.py": "a", "20309999.py": "mistyped"}), roster=ROSTER)
    duplicate, person = people_with_ids(["20309999", "20300001"], "forest")
    merge_people(duplicate, person)
    desk.take(desk.file("20309999_v2.py", "again"))
    assert (desk.texts, desk.notices) == ({"20300001": ["a", "mistyped", "again"]}, {})
    with pytest.raises(UsageError, match="already"):
        merge_people(person, duplicate)
    unmerge(duplicate)
    assert desk.texts["20309999"] == ["mistyped"]
