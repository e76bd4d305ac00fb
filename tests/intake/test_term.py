"""Rosters, sections and groups over several downloads and assignments."""

import pytest

from grader.classroom.groups import group_members
from grader.classroom.models import Person
from grader.errors import UsageError
from grader.lms.intake import take_in_roster
from tests.intake.downloads import name_of

FIRST = "学号,姓名\n20300001,学生甲\n20300002,学生乙\n20300003,学生丙\n"
SECOND = "学号,姓名\n20300011,学生甲\n20300012,学生丁\n"
GROUPS = "学号,姓名,小组\n20300001,学生甲,1\n20300002,学生乙,1\n20300003,学生丙,2\n20300004,学生丁,2\n"
TEAMS = {
    "English": "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade\n",
    "Vietnamese": "Định danh,Tên đầy đủ,Thư điện tử,Trạng thái,Nhóm,Điểm,Điểm tối đa\n",
}


def moodle(*people):
    return {f"{name}_{id}_assignsubmission_file/x.py": text for name, id, text in people}


def worksheet(language):
    word = "Participant " if language == "English" else "Người tham gia"
    teams = {5: "Red", 6: "Red", 7: "Blue", 8: "Blue"}
    rows = [f"{word}{n},Student 0{n},s{n}@example.org,x,Team {team},,100.00\n" for n, team in teams.items()]
    return TEAMS[language] + "".join(rows)


def test_each_section_has_its_roster_and_its_namesake(desk):
    first = desk.zip({"学生甲.ipynb": "good", "学生乙.ipynb": "b"}, "a/download.zip")
    desk.take(first, roster=FIRST)
    work = desk.take(desk.zip({"学生甲.ipynb": "bad"}, "b/download.zip"), roster=SECOND)
    assert desk.texts == {"20300001": ["good"], "20300002": ["b"], "20300011": ["bad"]}
    assert work["20300003"] is work["20300012"] is None
    assert (desk.take(first), desk.waiting) == (work, {})


def test_a_section_tells_namesakes_apart(desk):
    for section in "AB":
        desk.take(desk.zip({"学生甲.py": section, f"s{section}.py": ""}, f"{section}.zip"), section=section)
    namesakes = [id for id in desk.texts if id.startswith("学生甲")]
    assert [(desk.texts[id], Person.objects.get(student=id).section) for id in namesakes] == [
        (["A"], "A"),
        (["B"], "B"),
    ]


def test_sections_may_number_their_people_alike(desk):
    for name in ("学生甲", "学生乙"):
        desk.take(desk.zip({"01.py": name}, f"{name}/all.zip"), roster=f"学号,姓名\n01,{name}")
    assert {name_of(id): texts for id, texts in desk.texts.items()} == {n: [n] for n in ("学生甲", "学生乙")}


def test_so_does_a_sections_folder(desk):
    roster = "学号,姓名,班级\n20300001,学生甲,一班\n20300011,学生甲,二班\n"
    desk.take(desk.zip({"一班/学生甲.py": "a", "二班/学生甲.py": "b"}), roster=roster)
    assert desk.texts == {"20300001": ["a"], "20300011": ["b"]}


def test_another_sections_download_without_its_roster_waits_for_it(desk):
    desk.take(desk.zip({"学生甲.py": "a", "学生乙.py": "b"}, "a.zip"), roster=FIRST)
    desk.take(desk.zip({"学生甲.py": "other", "学生丁.py": "d", "学生戊.py": "e"}, "b.zip"))
    desk.take(roster=SECOND)
    assert desk.texts == {"20300001": ["a"], "20300002": ["b"], "20300012": ["d"]}
    assert set(desk.waiting) == {"学生甲.py", "学生戊.py"}


@pytest.mark.parametrize("second", ["Student 02", "Student 011", "学生甲"])
def test_participant_7_of_two_courses(desk, second):
    for name in ("Student 01", second, "Student 01", second):
        desk.take(desk.zip(moodle((name, 7, name))))
    assert {name_of(id): texts for id, texts in desk.texts.items()} == {
        n: [n] for n in ("Student 01", second)
    }


def test_moodles_ids_change_with_the_assignment(desk):
    desk.take(desk.zip(moodle(("Student 01", 7, "a"), ("Student 02", 8, "b"))))
    desk.take(desk.zip(moodle(("Student 01", 8, "a2"), ("Student 02", 21, "b2"))), assignment="boosting")
    assert desk.texts == {"7": ["a2"], "8": ["b2"]}
    assert Person.objects.count() == 2


def test_a_roster_corrects_and_one_who_left_is_set_aside(desk):
    desk.take(desk.file("20300003.py", "c"), roster=FIRST + "20300004,学生戊\n")
    desk.take(roster=SECOND)
    Person.objects.filter(student="20300004").update(key_hash="key")
    work = desk.take(roster="学号,姓名\n20300001,学生申\n20300002,学生乙\n")
    assert list(work) == ["20300001", "20300002", "20300003", "20300011", "20300012"]
    assert name_of("20300001") == "学生申"
    assert Person.objects.get(student="20300004").key_hash is None
    assert "no longer on the roster" in desk.notices["submitted/20300003/forest"]
    desk.take(roster=FIRST)
    assert desk.notices == {}


@pytest.mark.parametrize("is_together", [False, True])
def test_the_right_roster_after_one_whose_names_had_slipped(desk, is_together):
    download = desk.zip({"20300001.py": "a", "20300002_学生乙.py": "b", "学生丙.py": "c"})
    desk.take(download, roster="学号,姓名\n20300001,学生乙\n20300002,学生丙\n20300003,学生甲\n")
    if not is_together:
        desk.take(roster=FIRST)
        assert (desk.texts, set(desk.waiting)) == ({"20300001": ["a"]}, {"20300002_学生乙.py", "学生丙.py"})
    desk.take(download, roster=FIRST)
    assert (desk.texts, desk.waiting) == ({"20300001": ["a"], "20300002": ["b"], "20300003": ["c"]}, {})


def test_two_peoples_files_that_such_a_roster_joined_are_parted(desk):
    download = desk.zip({"20300001.py": "a", "学生丙.py": "c"})
    desk.take(download, roster="学号,姓名\n20300001,学生丙\n20300003,学生甲\n")
    desk.take(download, roster=FIRST)
    assert desk.texts == {"20300001": ["a"], "20300003": ["c"]}


def test_a_list_of_names_and_marks_is_no_worksheet(desk):
    desk.take(roster="Name,ID,Email,Section,Points\nStudent 01,1001,a@example.org,A,100")
    assert name_of("1001") == "Student 01"


def test_a_roster_alone(desk):
    people = take_in_roster(desk.file("roster.csv", FIRST + FIRST), "A")
    assert [(each.student, each.section) for each in people] == [(f"2030000{n}", "A") for n in (1, 2, 3)]
    desk.take(desk.zip({"学生甲_101_5001_x.py": "a"}))
    assert desk.texts == {"20300001": ["a"]}


@pytest.mark.parametrize("language", TEAMS)
@pytest.mark.parametrize("is_later", [False, True])
def test_moodles_teams(desk, language, is_later):
    download = desk.zip(moodle(("Team Red", 7, "red"), ("Team Blue", 8, "blue")))
    if is_later:
        desk.take(download)
    desk.take(download, roster=worksheet(language))
    by_name = {name_of(id): texts for id, texts in desk.texts.items()}
    assert by_name == {f"Student 0{n}": ["red" if n < 7 else "blue"] for n in (5, 6, 7, 8)}
    assert set(desk.texts) == set("5678") and desk["5"] == desk["6"]
    assert desk.writes_of(lambda: desk.take(download, roster=worksheet(language))) == []


def reordered(text, order):
    return "\n".join(",".join(line.split(",")[at] for at in order) for line in text.splitlines())


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 5, 6, 4), (0, 4, 1, 2, 3, 5, 6), (0, 1, 2, 4, 3, 5, 6)])
def test_a_translated_worksheet_whose_teams_were_moved_says_so(desk, order):
    download = desk.zip(moodle(("Team Red", 7, "red"), ("Team Blue", 8, "blue")))
    moved = reordered(worksheet("Vietnamese"), order)
    with pytest.raises(UsageError, match="column Nhóm is not where Moodle puts"):
        desk.take(download, roster=moved)
    assert desk.work == {}
    desk.take(download, roster=moved.replace("Nhóm", "Group").replace("Tên đầy đủ", "Full name"))
    assert desk.texts == {"5": ["red"], "6": ["red"], "7": ["blue"], "8": ["blue"]}


def test_so_does_one_in_reverse_with_no_download(desk):
    with pytest.raises(UsageError, match="column Identificador is not where"):
        desk.take(roster="Grupo,Nombre completo,Identificador\nRojo,Student 05,Participante 5")


def test_so_does_the_download_that_comes_after_it(desk):
    desk.take(roster=reordered(worksheet("Vietnamese"), (0, 1, 2, 3, 5, 6, 4)))
    desk.take(desk.zip(moodle(("Team Red", 7, "red"))))
    assert ["Moodle's order" in notice for notice in desk.notices.values()] == [True]
    desk.take(roster=worksheet("Vietnamese"))
    assert (desk.texts, desk.notices) == ({"5": ["red"], "6": ["red"]}, {})


@pytest.mark.parametrize("is_later", [False, True])
def test_a_rosters_groups(desk, is_later):
    download = desk.zip({"20300001.py": "one", "20300004.py": "two"})
    if is_later:
        desk.take(download)
    desk.take(download, roster=GROUPS)
    assert desk.texts == {"20300001": ["one"], "20300002": ["one"], "20300003": ["two"], "20300004": ["two"]}
    desk.take(download, assignment="boosting")
    assert set(desk.texts) == {"20300001", "20300004"}
    person = Person.objects.get(student="20300002")
    sizes = [len(group_members(person, *each)) for each in [("forest", 1), ("boosting", 1), ("trees", 2)]]
    assert sizes == [2, 1, 2]


def test_a_rosters_groups_do_not_pool_individual_work(desk):
    desk.take(desk.zip({"20300001.py": "a", "20300002.py": "b", "20300003.py": "c"}), roster=GROUPS)
    assert desk.texts == {"20300001": ["a"], "20300002": ["b"], "20300003": ["c"]}
    assert "group_size" in desk.notices["settings.toml"]
    desk.settings("group_size = 2")
    desk.take()
    assert (desk.texts["20300004"], desk.notices) == (["c"], {})


def test_a_group_size_of_1_turns_a_rosters_groups_off(desk):
    desk.settings("group_size = 1")
    desk.take(desk.file("20300001.py", "a"), roster=GROUPS)
    assert (desk.texts, desk.notices) == ({"20300001": ["a"]}, {})


def test_each_section_numbers_its_own_groups(desk):
    roster = "id,section,group\ns1,A,1\ns2,A,1\ns3,B,1\ns4,B,1"
    desk.take(desk.file("s1.py", "a"), roster=roster)
    assert set(desk.texts) == {"s1", "s2"}


@pytest.mark.parametrize(
    "name", ["20300001_20300002.py", "20300001-学生甲、学生乙.py", "学生甲_101_5001_20300001_20300002.py"]
)
def test_several_ids_on_one_file(desk, name):
    desk.take(roster=FIRST)
    desk.take(desk.zip({name: "ours", "20300003.py": "c"}))
    assert desk.waiting == {name: "several 20300001 20300002"}
    desk.settings("group_size = 2")
    desk.take()
    assert desk["20300001"] == desk["20300002"] and desk["20300001"].lms["named_group"]
    assert desk.waiting == {}


def test_a_person_is_in_one_group(desk):
    desk.settings("group_size = 2")
    desk.take(
        desk.file("20300001_20300002.py", "ours"), desk.file("20300011.py", "own"), roster=FIRST + SECOND
    )
    desk.take(
        desk.zip({"20300002_20300003.py": "x", "20300011_20300012.py": "y", "20300001_20300002.py": "z"})
    )
    assert [each.split()[0] for each in desk.waiting.values()] == ["other_group"] * 2
    assert desk.texts["20300002"] == ["ours", "z"]
    with pytest.raises(UsageError, match="another group"):
        desk.assign("20300002_20300003.py", "20300002", "20300003")
