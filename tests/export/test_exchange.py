import getpass

from grader.classroom.nbgrader_config import COURSE_ID
from grader.course.loading import Course
from tests.classroom.small_class import run_nbgrader
from tests.support import grade_json, save, solved_notebook


def test_a_handout_goes_out_and_feedback_comes_back_through_nbgraders_exchange(tmp_path, small_course):
    stats = Course(small_course).assignment("stats")
    root, home, exchange = tmp_path / "class", tmp_path / "home", tmp_path / "exchange"
    home.mkdir()
    exchange.mkdir()
    student = getpass.getuser()

    def grade(*options):
        return grade_json("--course", stats.root, "--out", root, "--jobs", 1, *options, assignment="stats")

    def nbgrader(where, *arguments):
        options = [f"--Exchange.root={exchange}", f"--Exchange.cache={tmp_path / 'cache'}"]
        run = run_nbgrader(where, *arguments, "stats", *options)
        assert run.returncode == 0, run.stderr
        return run.stderr

    (tmp_path / "roster.csv").write_text(f"id,name\n{student},Student 01\n20300002,Student 02\n")
    save(solved_notebook(stats), by_email := tmp_path / "20300002.ipynb")
    assert grade(by_email, "--roster", tmp_path / "roster.csv")[student]["status"] == "missing"

    nbgrader(root, "release_assignment")
    nbgrader(home, "fetch_assignment", f"--course={COURSE_ID}")
    for name, original in stats.handout_files().items():
        assert (home / "stats" / name).read_bytes() == original.read_bytes()
    (home / "stats" / "stats.ipynb").unlink()
    save(solved_notebook(stats), home / "stats" / "my work.ipynb")
    nbgrader(home, "submit", f"--course={COURSE_ID}")
    nbgrader(root, "collect")

    entry = grade()[student]
    assert entry["score"] == stats.max_score and entry["submitted_at"].endswith("+00:00")

    assert "cannot fetch feedback: 20300002" in nbgrader(root, "release_feedback")
    nbgrader(home, "fetch_feedback", f"--course={COURSE_ID}")
    (fetched,) = home.glob("stats/feedback/*/*.html")
    assert fetched.read_bytes() == (root / "feedback" / student / "stats" / "stats.html").read_bytes()
