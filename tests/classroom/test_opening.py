"""The class folder keeps what it holds, and touches nothing else."""

import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.core.management import call_command

from grader.classroom import backups, database
from grader.classroom.folder import ClassFolder
from grader.classroom.models import Mark
from grader.classroom.opening import class_seed, open_class
from grader.errors import GraderError
from tests.classroom.small_class import enter_mark, grades_of, hand_in, make_result
from tests.support import edit, grade_json, run_grader, write_files

RIGHT = "def mean(values): return sum(values) / len(values)"


def contents(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "lock" not in path.name
    }


@pytest.fixture
def marked(empty_class_template, tmp_path, assignment):
    """A closed class in which s1 has 97."""
    with open_class(shutil.copytree(empty_class_template, tmp_path / "class")) as folder:
        hand_in(folder, assignment, "s1", make_result(assignment, written={"why": "Because."}))
        enter_mark(folder, assignment, "s1", "why", 7)
    return folder


def state(root, assignment):
    with open_class(root) as folder:
        return grades_of(folder, assignment)["s1"].total, class_seed()


def overwrite_the_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\xff"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: folder.database.unlink(),
        lambda folder: folder.database.write_bytes(b""),
        lambda folder: folder.database.write_text("not a database " * 100),
        lambda folder: folder.database.write_bytes(folder.database.read_bytes()[:20_000]),
        lambda folder: overwrite_the_middle(folder.database),
        lambda folder: folder.seed.unlink(),
        lambda folder: folder.seed.write_text(""),
        lambda folder: folder.seed.write_text("5"),
    ],
)
def test_a_lost_database_or_seed_stops_the_command_until_it_is_restored(marked, assignment, damage):
    whole = state(marked.root, assignment)
    damage(marked)
    before, latest = contents(marked.root), backups.all_backups(marked)[-1]
    with pytest.raises(GraderError, match=re.escape(str(latest))), open_class(marked.root, create=True):
        pass
    assert contents(marked.root) == before
    backups.restore(marked, None)
    assert state(marked.root, assignment) == whole and whole[0] == 97


def test_the_advised_command_restores_and_an_older_backup_can_be_named(marked, assignment):
    with open_class(marked.root) as folder:
        enter_mark(folder, assignment, "s1", "why", 9)
    marked.database.unlink()
    refusal = run_grader("export", "sums", "--out", marked.root, "--to", "a.csv", status=1).stderr
    run_grader(*refusal.partition("run: grader ")[2].split())
    assert state(marked.root, assignment)[0] == 99
    run_grader("restore", backups.all_backups(marked)[-2], "--out", marked.root)
    assert state(marked.root, assignment)[0] == 97
    assert len(list(marked.backups.glob("replaced-*/class.db"))) == 1


def test_each_day_keeps_a_backup_and_an_idle_command_makes_none(marked, assignment):
    for name in ("2020-01-01_090000.0", "2020-01-01_170000.0", "2020-01-02_090000.0-before-migration"):
        shutil.copy(marked.database, marked.backups / f"{name}.db")
    for points in range(5):
        with open_class(marked.root) as folder:
            enter_mark(folder, assignment, "s1", "why", points)
    kept = backups.all_backups(marked)
    assert [path.name[:15] for path in kept[:-3]] == ["2020-01-01_1700", "2020-01-02_0900"]
    state(marked.root, assignment)
    assert backups.all_backups(marked) == kept


def test_a_migration_is_preceded_by_a_backup(marked, monkeypatch):
    seen = []
    monkeypatch.setattr(database, "_MIGRATIONS", {*database._MIGRATIONS, "9999_next"})
    monkeypatch.setattr(database, "migrate", lambda: seen.extend(marked.backups.glob("*before-migration.db")))
    with open_class(marked.root):
        assert len(seen) == Mark.objects.count() == 1


def test_a_class_from_a_newer_grader_is_refused(marked, assignment):
    with closing(sqlite3.connect(marked.database)) as plain, plain:
        plain.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('classroom', '9999', '')")
    with pytest.raises(GraderError, match="Upgrade grader"):
        state(marked.root, assignment)


def test_the_migrations_match_the_models(folder):
    call_command("makemigrations", "--check", "--dry-run")  # which exits where they do not


def test_the_folder_can_be_copied_and_moved(marked, assignment, tmp_path):
    whole = state(marked.root, assignment)
    copy = shutil.copytree(marked.root, tmp_path / "copy")
    assert state(marked.root.rename(tmp_path / "moved"), assignment) == state(copy, assignment) == whole


def test_an_existing_nbgrader_course_is_left_as_it_is(tmp_path):
    course = write_files(tmp_path / "theirs", {"nbgrader_config.py": "c = get_config()"})
    write_files(course / "source/random_forest", {"random_forest.ipynb": "the master"})
    write_files(course / "submitted/s1/random_forest", {"a.py": RIGHT})
    before = contents(course)
    assert "Name a new folder" in run_grader("grade", "random_forest", "--out", course, status=2).stderr
    assert contents(course) == before


def test_a_folder_with_other_files_is_not_hidden_from_git(tmp_path):
    with open_class(write_files(tmp_path / "shared", {"notes.md": ""}), create=True) as folder:
        ignored = (folder.root / ".gitignore").read_text().split()
    assert "*" not in ignored and {"/class.db*", "/attempts*", "/seed*"} <= set(ignored)


def test_a_class_remembers_its_private_course(tmp_path, small_course):
    def score(*options, **more):
        return grade_json("--out", folder.root, *options, assignment="stats", **more)["s1"]["score"]

    folder = ClassFolder(tmp_path / "class")
    edit(small_course / "solutions/stats/test_mean.py", "points=60", "points=50")
    assert score(write_files(tmp_path / "in", {"s1.py": RIGHT}), cwd=small_course / "solutions/stats") == 80
    assert score(cwd=tmp_path) == 80
    moved = small_course.rename(tmp_path / "moved")
    assert "no longer there" in run_grader("grade", "stats", "--out", folder.root, status=2).stderr
    assert score("--course", moved) == score() == 80
