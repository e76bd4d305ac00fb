import pytest

from tests.intake.downloads import name_of, zipped

ROSTER = "学号,姓名\n00300001,学生甲\n00300002,学生乙\n00300003,学生乙\n"
CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section\n学生甲,101,20300001,a,1\n学生乙,102,20300002,b,1\n"
MIXED = """Student ID,Name
1001,Student One
1002,Student Two
2027,Student Three
12,Student Four
20270103,学生丁
20300001,学生甲
20300002,学生乙
2030S123456,学生丙
ab_12,Student New
"""


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("1002_Student One", "conflict 1001 1002"),
        ("Student Two 2027-01-02", "1002"),
        ("Student Two 2.1.2027", "1002"),
        ("Student Two 2027", "conflict 1002 2027"),
        ("hw_2027", "conflict 2027"),
        ("2027", "2027"),
        ("2027_Student Three", "2027"),
        ("TwoStudent_rf", "1002"),
        ("hw12_Student Two", "1002"),
        ("hw 12", "nobody"),
        ("12_hw", "12"),
        ("学生甲_20270104", "20300001"),
        ("学生甲_20270103", "conflict 20270103 20300001"),
        ("学生戊_20270103", "conflict 20270103"),
        ("20270103学生丁", "20270103"),
        ("20300001_20270102_153000_rf", "20300001"),
        ("学生甲_20300001_20270102_rf", "20300001"),
        ("学生甲_20300001_1_rf", "20300001"),
        ("20300001_20270103", "conflict 20270103 20300001"),
        ("20270102", "nobody"),
        ("20300001_调参笔记", "20300001"),
        ("1班学生甲随机森林作业2", "20300001"),
        ("学生甲子", "nobody 20300001"),
        ("20300009_学生甲", "unknown_number 20300001"),
        ("20300009_学生戊", "20300009"),
        ("2030s123456", "2030S123456"),
        ("2029S123456", "2029S123456"),
        ("hw1_ab_12_final", "ab_12"),
        ("Student New final", "ab_12"),
        ("20300001_20300002", "several 20300001 20300002"),
        ("20300001_20300009", "several 20300001"),
        ("20300001-学生甲、学生乙", "several 20300001 20300002"),
        ("学生甲和学生乙", "several 20300001 20300002"),
        ("homework", "nobody"),
    ],
)
def test_what_a_name_decides(desk, label, verdict):
    desk.take(desk.tree({f"{label}.ipynb": "x", "1001.ipynb": "other"}), roster=MIXED)
    owners = [student for student, texts in desk.texts.items() if "x" in texts]
    assert [*owners, *desk.waiting.values()] == [verdict]


def test_a_roster_accounts_for_everyone(desk):
    files = ["学生甲.ipynb", "学生乙.ipynb", "00300009_学生丙.ipynb"]
    work = desk.take(desk.tree(dict.fromkeys(files, "x")), roster=ROSTER)
    assert set(desk.texts) == {"00300001", "00300009"}
    assert work["00300002"] is work["00300003"] is None
    assert desk.waiting == {"学生乙.ipynb": "namesakes 00300002 00300003"}
    assert "no roster" in desk.notices["submitted/00300009/forest"]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ("2030S123456.ipynb 2029S123456.ipynb", "2030S123456 2029S123456"),
        ("one_20300310.py two_20300310.py", "one_20300310 two_20300310"),
        ("20300101_学生甲.py 20300102_学生乙.py", "20300101 20300102"),
        ("class1/a.ipynb class1/b.ipynb class2/c.ipynb class2/d.ipynb class2/e.ipynb", "a b c d e"),
        ("monday/a.ipynb monday/b.ipynb friday/c.ipynb friday/d.ipynb", "a b c d"),
        ("一班/学生甲.ipynb 二班/学生乙.ipynb", "学生甲 学生乙"),
        ("a/tree.ipynb a/vote.ipynb b/tree.ipynb b/vote.ipynb", "a b"),
        ("a/tree.ipynb a/vote.ipynb b/forest.ipynb", "a b"),
        (
            "班级203001/20301000.py 班级203001/20301001.py 班级203002/20302000.py",
            "20301000 20301001 20302000",
        ),
    ],
)
def test_without_a_roster(desk, files, students):
    desk.take(desk.zip({name: name for name in files.split()}))
    assert set(desk.texts) == set(students.split())
    assert desk.waiting == {}


@pytest.mark.parametrize("names", [("学生甲", "学生乙"), ("20300001", "20300002")])
def test_a_date_in_a_zips_name_is_no_student(desk, names):
    desk.take(desk.zip({f"{name}.ipynb": name for name in names}, "hw1_20270102.zip"))
    assert desk.texts == {name: [name] for name in names}


@pytest.mark.parametrize(
    "files",
    [
        ["20300001_学生甲.py", "20300001_学生乙.py"],
        ["20300001_20300002.py"],
        ["20300001_Student 01.py", "20300001_Student 02.py"],
        ["class1/学生甲.py", "class2/学生甲.py"],
    ],
)
def test_an_ambiguous_name_goes_to_nobody(desk, files):
    assert desk.take(desk.tree(dict.fromkeys(files, "x"))) == {}
    assert set(desk.waiting) == set(files)


def test_a_file_that_is_renamed_is_no_longer_listed(desk):
    folder = desk.tree({"学生乙.py": "b", "00300001.py": "a"})
    desk.take(folder, roster=ROSTER)
    (folder / "学生乙.py").rename(folder / "00300002.py")
    desk.take(folder)
    assert (desk.texts, desk.waiting) == ({"00300001": ["a"], "00300002": ["b"]}, {})


def test_a_zip_beside_its_unpacked_copy_is_one_submission(desk):
    folder = desk.tree({"s1.zip": zipped({"x.py": "a"}), "s1/x.py": "a"})
    assert desk.take(folder) == {"s1": {"x.py": "a"}}


def test_two_notebooks_of_one_student_are_one_attempt(desk):
    files = {"学生甲_101_5001_hw.ipynb": "wrong", "学生甲_101_5002_hw_final.ipynb": "right"}
    assert desk.take(desk.zip(files)) == {"101": {"hw.ipynb": "wrong", "hw_final.ipynb": "right"}}


def test_a_rosters_id_is_found_in_a_name(desk):
    files = {"hw 1 ab12.py": "a", "cd34_20300310.py": "b", "00300001_20300310.py": "c"}
    desk.take(desk.tree(files), roster="ID\nab12\nCD34\n300001\n1\n")
    assert desk.texts == {"ab12": ["a"], "CD34": ["b"], "00300001": ["c"]}


def test_a_roster_may_come_later(desk):
    download = desk.zip({"学生甲_101_5001_forest.ipynb": "a"})
    desk.take(download)
    assert desk.take(roster=CANVAS) == {"101": {"forest.ipynb": "a"}, "102": None}
    work = desk.take(desk.file("20300002.py", "by mail"), desk.file("20300001.py", "corrected"))
    assert work == {"101": {"20300001.py": "corrected"}, "102": {"20300002.py": "by mail"}}
    assert desk.take(download) == work


def test_a_later_roster_names_the_owner_of_a_short_username(desk):
    desk.take(desk.file("s1.py", "a"))
    assert desk.take(roster="First name,Last name,ID number\nStudent,01,s1") == {"s1": {"s1.py": "a"}}
    assert name_of("s1") == "Student 01"


def test_a_later_roster_shows_that_two_are_one(desk):
    desk.take(desk.zip({"a_101_5001_forest.ipynb": "a"}), desk.file("20300001.py", "by mail"))
    desk.take(roster=CANVAS)
    assert desk.texts == {"101": ["a", "by mail"]}


def test_a_later_roster_shows_that_a_number_was_mistyped(desk):
    desk.take(desk.file("20300002_学生甲.py", "a"))
    desk.take(roster=CANVAS)
    assert (desk.texts, list(desk.waiting)) == ({}, ["20300002_学生甲.py"])


def test_a_canvas_id_is_not_a_student_number(desk):
    work = desk.take(desk.zip({"学生甲_300002_5001_forest.ipynb": "a"}), roster=ROSTER)
    assert name_of("300002") == "学生甲"
    assert work["00300002"] is None


def test_canvas_names_of_groups_and_links(desk):
    files = ["team_1_101_55001_x.py", "team_2_LATE_102_55002_x.py", "student03_103_link.html"]
    assert desk.take(desk.zip(dict.fromkeys(files, "x"))) == {
        "101": {"x.py": "x"},
        "102": {"x.py": "x"},
        "103": {},
    }


def test_canvas_suffixes_are_taken_off(desk):
    uuid = "3f2b8c1e-7a4d-4e9b-9c55-0d1e2f3a4b5c"
    work = desk.take(desk.zip({f"a_101_5001_helper-{uuid}.py": "a", "a_101_5002_rf-1.zh.ipynb": "b"}))
    assert work == {"101": {"helper.py": "a", "rf.zh.ipynb": "b"}}


def test_anonymous_grading_waits_for_the_download_with_names(desk):
    files = {"anon_aB3xy_5001_x.ipynb": "a", "anon_aB3xy_5002_y.py": "b", "LATE_anon_12345_5003_x.py": "c"}
    desk.take(desk.zip(files), roster=CANVAS)
    assert (desk.texts, list(desk.waiting.values())) == ({}, ["anonymous"] * 2)
    desk.take(desk.zip({"a_101_5001_x.ipynb": "a", "a_101_5002_y.py": "b", "b_LATE_102_5003_x.py": "c"}))
    assert (len(desk.texts), desk.waiting) == (2, {})


def test_a_username_in_brightspace_tells_namesakes_apart(desk):
    roster = "OrgDefinedId,Username,Last Name,First Name\n#1001,#s01,One,Student\n#1002,#s02,One,Student"
    desk.take(desk.zip({"501-90 - s02 Student One - Mar 1, 2030 1022 AM/x.py": "b"}), roster=roster)
    assert list(desk.work.items()) == [("1001", None), ("501", {"x.py": "b"})]


def test_namesakes_in_an_lms_are_not_merged(desk):
    download = {f"{id}-90 - 学生甲 - Oct 9, 2030 1122 PM/x.py": id for id in ("501", "502")}
    desk.take(desk.zip(download), roster=ROSTER)
    assert (desk.texts, list(desk.waiting.values())) == ({}, ["same_name 00300001"] * 2)


def test_a_mistyped_number_does_not_reach_its_owner(desk):
    work = desk.take(desk.file("00300002_学生乙.py", "own"))
    assert desk.take(desk.file("00300002_学生甲.py", "stranger's")) == work
    assert desk.waiting == {"00300002_学生甲.py": "conflict 00300002"}


@pytest.mark.parametrize("name", ["20300001.zip", "a_101_5001_work.zip"])
def test_a_student_cannot_hand_in_for_others(desk, name):
    forged = zipped({"forest.ipynb": "own", "20300002_学生乙.py": "forged"})
    desk.take(desk.zip({name: forged, "b_102_5002_x.py": "b"}), roster=CANVAS)
    assert desk.texts == {"102": ["b"]}
    assert desk.waiting == {name: "conflict 101 102"}


def test_ids_are_safe_and_distinct_as_folder_names(desk):
    names = ["ab", "AB", "<b>", "_b_", "=1+1", "a*", "{x}", "\x1b[2J", "长" * 80]
    download = desk.zip({f"{name}.py": name for name in names})
    work = desk.take(download)
    assert sorted(text for files in work.values() for text in files.values()) == sorted(names)
    assert len({student.casefold() for student in work}) == len(names)
    assert not set("".join(work)) & set("<>*{}[\x1b")
    assert "=1+1" in work
    assert (desk.take(download), desk.waiting) == (work, {})


@pytest.mark.parametrize("ending", [".py", "/forest.ipynb"])
def test_a_folders_files_named_one_by_one_have_the_same_owners(desk, ending):
    names = ["one", "one_2", "one_final", "one_more", "two"]
    folder = desk.tree({f"{name}{ending}": name for name in names})
    work = desk.take(*sorted(folder.iterdir()))
    assert {student: list(files.values()) for student, files in work.items()} == {
        name: [name] for name in names
    }
