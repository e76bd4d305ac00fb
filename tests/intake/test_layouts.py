import pytest

from grader.errors import UsageError
from tests.intake.downloads import HANDOUT, name_of, zipped


def test_canvas(desk):
    download = {
        "学生甲_101_5001_forest.ipynb": "first",
        "学生甲_LATE_101_5009_forest-1.ipynb": "second",
        "学生甲_LATE_101_5010_utils-2.py": "helper",
        "_102_5002_work.zip": zipped({"work/forest.ipynb": "b"}),
        "student03_103_5003_student02_attempt_2030-01-01-00-00-00_x.ipynb": "c",
    }
    assert desk.take(desk.zip(download)) == {
        "101": {"forest.ipynb": "second", "utils.py": "helper"},
        "102": {"forest.ipynb": "b"},
        "103": {"student02_attempt_2030-01-01-00-00-00_x.ipynb": "c"},
    }
    assert [(each.serial, each.late) for each in desk.attempts["101"]] == [(5001, False), (5010, True)]
    assert desk["101"].lms["attachments"] == {"forest.ipynb": "5009", "utils.py": "5010"}


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(desk, joint):
    download = {
        f"学生 甲_7_assignsubmission_file{joint}forest.ipynb": "a",
        f"学生 甲_7_assignsubmission_file{joint}utils.py": "helper",
        f"学生 甲_7_assignsubmission_onlinetext{joint}onlinetext.html": "hello",
        f"Student 02_8_assignsubmission_file{joint}report.pdf": "%PDF",
    }
    assert desk.take(desk.zip(download)) == {"7": {"forest.ipynb": "a", "utils.py": "helper"}, "8": {}}
    assert name_of("7") == "学生 甲"
    assert "report.pdf" in desk["8"].problem["en"]


def test_blackboard(desk):
    download = {
        "HW_1_student_a_attempt_2030-03-01-10-00-00.txt": "receipt",
        "HW_1_student_a_attempt_2030-03-01-10-00-00_old.ipynb": "first",
        "HW_1_student_a_attempt_2030-03-02-10-00-00_new.ipynb": "second",
        "HW_1_other_a_attempt_2030-03-01-09-00-00_x.py": "b",
        "HW_1_s3_attempt_2030-03-01-09-00-00.txt": "receipt",
    }
    assert desk.take(desk.zip(download)) == {
        "student_a": {"new.ipynb": "second"},
        "other_a": {"x.py": "b"},
        "s3": {},
    }
    assert [each.time for each in desk.attempts["student_a"]] == [
        "2030-03-01T10:00:00",
        "2030-03-02T10:00:00",
    ]
    late = desk.take(desk.zip({"HW_1_third_a_attempt_2030-03-05-10-00-00_x.py": "d"}))
    assert late["third_a"] == {"x.py": "d"}


def test_blackboard_usernames_with_a_shared_start_come_from_the_roster(desk):
    download = {f"HW_s_{n}_attempt_2030-03-01-10-00-00_x.py": n for n in "12"}
    assert desk.take(desk.zip(download), roster="Username\ns_1\ns_2") == {
        "s_1": {"x.py": "1"},
        "s_2": {"x.py": "2"},
    }


def test_brightspace(desk):
    download = {
        "501-90 - 甲 学生 - Oct 9, 2030 1122 PM/forest.ipynb": "first",
        "501-90 - 甲 学生 - Oct 10, 2030 105 AM/forest.ipynb": "second",
        "501-90 - 甲 学生 - Oct 11, 2030 105 AM/report.pdf": "%PDF",
        "502-90 - Student Two - Oct 10, 2030 1222 AM - forest.py": "b",
        "index.html": "",
    }
    desk.take(desk.zip(download))
    assert desk.texts == {"501": ["first", "second"], "502": ["b"]}
    assert [each.time[5:16] for each in desk.attempts["501"]] == ["10-09T23:22", "10-10T01:05", "10-11T01:05"]
    assert desk["502"].time == "2030-10-10T00:22:00"
    assert desk["502"].lms["folder"] == "502-90 - Student Two - Oct 10, 2030 1222 AM"


def test_chaoxing_from_windows(desk):
    download = {
        "一班/20300001-学生甲.zip": zipped({"作业\\随机森林.ipynb": "a", "作业\\答题.doc": ""}, gbk=True),
        "一班/20300002-学生乙.zip": zipped({"附件.zip": zipped({"forest.py": "b"})}),
    }
    assert desk.take(desk.zip(download, gbk=True)) == {
        "20300001": {"随机森林.ipynb": "a"},
        "20300002": {"forest.py": "b"},
    }
    assert name_of("20300001") == "学生甲"
    assert "答题.doc" in "".join(desk.notices.values())


@pytest.mark.parametrize("container", ["zip", "tree"])
@pytest.mark.parametrize(
    ("files", "students"),
    [
        ("20300001_学生甲.ipynb 20300002+学生乙.py 学生丙00300003.ipynb", "20300001 20300002 00300003"),
        ("s1.ipynb s2.py s3/x.ipynb s3/utils.py", "s1 s2 s3"),
        ("wrapper/s1.ipynb wrapper/s2.py __MACOSX/wrapper/._s1.ipynb .DS_Store", "s1 s2"),
        ("a/b/s1/forest.ipynb a/b/s2/forest.ipynb a/b/.ipynb_checkpoints/x.ipynb", "s1 s2"),
        ("作业_20300310/20300001.ipynb 作业_20300310/20300002.ipynb", "20300001 20300002"),
        ("作业/20300001.ipynb", "20300001"),
        (
            "一班/20300001.py 一班/20300002.py 二班/20300003.py 二班/20300004.py",
            "20300001 20300002 20300003 20300004",
        ),
        ("s1/forest.ipynb s1/scratch.ipynb", "s1"),
        ("s1/forest/forest.ipynb", "s1"),
        ("wrapper/s1.ipynb wrapper/late.ipynb", "s1 late"),
        ("s1/forest/forest.ipynb s2/mine/forest.ipynb", "s1 s2"),
        ("s1/lab_2030_03_01.ipynb s2/mine_1_2_x.ipynb", "s1 s2"),
        ("lab_1_20300001_学生甲.ipynb lab_1_20300002_学生乙.ipynb", "20300001 20300002"),
        ("２０３００００１.IPYNB 20300002.ipynb.json B20300003学生丙.py", "20300001 20300002 B20300003"),
        ("20300001_学生甲.ipynb 20300001_学生甲_最终版(1).ipynb", "20300001"),
        ("s1.ipynb public_checks.py checkkit/runner.py data/rows.csv", "s1"),
    ],
)
def test_collected_by_hand(desk, container, files, students):
    work = desk.take(getattr(desk, container)(dict.fromkeys(files.split(), "x")))
    assert set(work) == set(students.split())
    assert all(work.values())
    assert desk.notices == desk.waiting == {}


def test_a_zipped_handout_keeps_only_the_students_files(desk):
    own = {f"forest/{name}": "given" for name in HANDOUT} | {"forest/lib/tree.py": "mine"}
    expected = {"forest.ipynb": "given", "forest.zh.ipynb": "given", "lib/tree.py": "mine"}
    assert desk.take(desk.zip({"s1.zip": zipped(own), "s2.py": "b"}))["s1"] == expected
    assert desk.take(desk.zip(own, "20300001-学生甲.zip"))["20300001"] == expected
    assert desk.notices == desk.waiting == {}


def test_a_path_may_be_one_students(desk):
    paths = [
        desk.tree({"forest.ipynb": "import utils", "utils.py": "a"}, "s1"),
        desk.zip({"hw1.ipynb": "b"}, "s2.zip"),
        desk.file("s3.py", "c"),
        desk.file("s4/forest.ipynb", "d"),
        desk.file("s5/forest.ipynb", "e"),
        desk.file("student06_106_5006_forest.ipynb", "f"),
    ]
    work = desk.take(*paths)
    assert list(work) == ["106", "s1", "s2", "s3", "s4", "s5"]
    assert set(work["s1"]) == {"forest.ipynb", "utils.py"}


def test_other_files_are_accounted_for(desk):
    files = ["s1.py", "notes.txt", "20300002_学生乙.pdf", "s3/work.docx", "marks_20300310.xlsx"]
    assert desk.take(desk.tree(dict.fromkeys(files, "x"))) == {"s1": {"s1.py": "x"}, "20300002": {}, "s3": {}}
    assert "work.docx" in desk["s3"].problem["zh"]
    assert set(desk.notices) == {"collected/notes.txt", "collected/marks_20300310.xlsx"}


@pytest.mark.parametrize("name", ["ours", "another"])
def test_nbgraders_folder(desk, name):
    files = {
        "s1/forest/forest.ipynb": "a",
        "s1/forest/timestamp.txt": "2030-03-01 18:00:00.000000 +0800",
        "s1/earlier/earlier.ipynb": "other",
        "s2/earlier/earlier.ipynb": "other",
        "s3/forest/forest.ipynb": "c",
        "s3/forest/timestamp.txt": "2030-03-01 10:00:00",
        "s4/forest/forest.ipynb": "d",
        "s4/forest/timestamp.txt": "2030-03-01 10:00:00 XYZ",
    }
    path = desk.tree(files, desk.folder.submitted if name == "ours" else "other/submitted")
    (path.parent / "gradebook.db").touch()
    work = desk.take() if name == "ours" else desk.take(path)
    assert work == {"s1": {"forest.ipynb": "a"}, "s3": {"forest.ipynb": "c"}, "s4": {"forest.ipynb": "d"}}
    assert [desk[id].time for id in ("s1", "s3")] == [
        "2030-03-01T18:00:00+08:00",
        "2030-03-01T10:00:00+00:00",
    ]
    assert desk["s4"].time is None
    assert "no late penalty" in desk.notices["submitted/s4/forest/timestamp.txt"]
    assert desk.take(path) == desk.take(path.parent) == work


def test_a_students_own_timestamp_is_not_believed(desk):
    own = zipped({"forest/forest.ipynb": "a", "forest/timestamp.txt": "2000-01-01 00:00:00"})
    desk.take(desk.zip({"20300001-学生甲.zip": own}))
    assert desk["20300001"].time is None


def test_the_class_folder_is_not_a_student(desk):
    desk.root = desk.folder.root.parent
    desk.file("s1.py", "a")
    assert desk.take(desk.root) == desk.take(desk.root) == {"s1": {"s1.py": "a"}}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("all.zip", b"PK cut short", "cannot be read"),
        ("all.pdf", b"%PDF", "not a notebook"),
        ("all.zip", zipped({}), "no sub"),
    ],
)
def test_a_useless_path_is_an_error(desk, name, content, cause):
    with pytest.raises(UsageError, match=cause):
        desk.take(desk.file(name, content))
