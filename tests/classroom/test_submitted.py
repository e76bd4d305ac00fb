"""submitted/ as a way in."""

import shutil

from grader.classroom.attempts import decide
from grader.classroom.models import Attempt
from grader.classroom.submitted import notice_changes, show_latest
from grader.results import Result
from tests.classroom.small_class import hand_in, make_result
from tests.support import write_files

TIME = "2030-03-01T10:00:00"


def settle(folder):
    notice_changes(folder, "sums")
    show_latest(folder, "sums")
    return [
        (
            attempt.time,
            {path.name: path.read_text() for path in folder.files("sums", attempt.digest).iterdir()},
        )
        for attempt in Attempt.objects.order_by("pk")
    ]


def test_a_repair_is_a_new_attempt_with_the_time_and_members_of_the_old(folder, assignment):
    hand_in(folder, assignment, ["s1", "s2"], None, {"a.py": "broken"}, time=TIME)
    settle(folder)
    (folder.submitted / "s1/sums/a.py").write_text("mended")
    assert settle(folder) == settle(folder) == [(TIME, {"a.py": "broken"}), (TIME, {"a.py": "mended"})]
    assert (folder.submitted / "s2/sums/a.py").read_text() == "mended"


def test_collected_work_has_its_own_time(folder):
    for text, day in (("first", 1), ("second", 2)):
        write_files(
            folder.submitted / "s1/sums", {"a.py": text, "timestamp.txt": f"2030-03-0{day} 10:00:00 UTC"}
        )
        attempts = settle(folder)
    assert attempts == [
        ("2030-03-01T10:00:00+00:00", {"a.py": "first"}),
        ("2030-03-02T10:00:00+00:00", {"a.py": "second"}),
    ]


def test_a_deleted_folder_comes_back_and_a_withdrawn_attempt_goes(folder, assignment):
    attempt = hand_in(folder, assignment, "s1", None)
    settle(folder)
    shutil.rmtree(folder.submitted)
    assert len(settle(folder)) == 1 and (folder.submitted / "s1/sums/work.py").exists()
    decide(attempt, "withdraw")
    assert len(settle(folder)) == 1 and not (folder.submitted / "s1/sums").exists()


def test_an_unreadable_file_does_not_replace_the_work_there(folder, assignment):
    hand_in(folder, assignment, "s1", make_result(assignment))
    hand_in(folder, assignment, "s1", Result("sums", "unreadable", 90), {"other.py": ""})
    settle(folder)
    assert [path.name for path in (folder.submitted / "s1/sums").iterdir()] == ["work.py"]


def test_files_that_no_attempt_holds_are_not_deleted_with_their_folder(folder, assignment):
    write_files(folder.submitted / "s1/sums", {"a.py": "first", ".notes": "mine"})
    settle(folder)
    hand_in(folder, assignment, "s1", None)
    settle(folder)
    assert (folder.submitted / "s1/sums/work.py").exists()
    assert [path.read_text() for path in folder.backups.glob("submitted-s1-*/.notes")] == ["mine"]
