import os
import signal
import socket
import subprocess
import time

import pytest

from tests.autograde.courses import answered, autograde, files_in, read, scores_of, write
from tests.support import GRADER, processes_under


def _heed_interrupts():
    """A job in the background inherits that they are ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def everyone_writes(course, work, students=("a",)):
    """The instructor too."""
    book = answered(course / "source/ps1/p.ipynb", work=work)
    write(course, {"source/ps1/p.ipynb": book} | {f"submitted/{name}/ps1/p.ipynb": book for name in students})


def test_what_the_source_needs_is_said_first_and_can_be_allowed(course, tmp_path):
    write(tmp_path, {"shared data/n.txt": "1", "course 一班/data/m.txt": "0"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        needs = [
            f"n = open('{tmp_path}/shared data/n.txt').read()",
            "m = open('../../../data/m.txt').read()",
            f"import socket; socket.create_connection({listener.getsockname()}).close()",
            "big = bytearray(100 << 20)",
            "import os; token = os.environ['COURSE_TOKEN']",
        ]
        everyone_writes(
            course,
            "\n".join(f"get_ipython().run_cell({need!r})" for need in needs)
            + "\nx = len([n, m, big, token]) - 3",
        )
        before, environment = files_in(course), os.environ | {"COURSE_TOKEN": "t"}
        refusal = autograde(course, "ps1", "--memory=64", status=1, env=environment)
        options = [
            f"--allow-read '{tmp_path}/shared data/n.txt'", f"--allow-read '{course}/data/m.txt'",
            "--allow-network", "--memory", "--allow-env COURSE_TOKEN",
        ]  # fmt: skip
        assert [option for option in options if option not in refusal] == [], refusal
        assert "Nobody was graded" in refusal and files_in(course) == before
        allowed = ["--allow-read", tmp_path / "shared data", "--allow-read=data", "--allow-env=COURSE_TOKEN"]
        autograde(course, "ps1", "--allow-network", *allowed, env=environment)
    assert scores_of(course, "a") == {"right": 1, "last": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "told"),
    [
        ("import absent_library", "Install that"),
        ("import os; os.memfd_create('x')", "only outside the sandbox"),
        ("open('big', 'wb').write(bytes(9 << 20))", "--disk"),
        ("import numpy, time; time.sleep(30)", "--Execute.timeout"),
    ],
)
def test_other_obstacles_stop_the_run_too(course, work, told):
    everyone_writes(course, f"{work}\nx = 1")
    assert told in autograde(course, "ps1", "--disk=2", "--Execute.timeout=3", status=1)
    assert not scores_of(course, "a")
    autograde(course, "ps1", "--disk=2", "--Execute.timeout=3", "--no-source-check")
    assert scores_of(course, "a") == {"right": 0, "last": 1}


def test_a_source_that_fails_anywhere_is_only_mentioned(course):
    everyone_writes(course, "x = 2")
    assert "with or without a sandbox: p.ipynb: right" in autograde(course, "ps1")
    assert scores_of(course, "a") == {"right": 0, "last": 1}


@pytest.mark.parametrize(
    ("stop", "options"),
    [(signal.SIGKILL, ["--force"]), pytest.param(signal.SIGINT, [], marks=pytest.mark.slow)],
)
def test_an_interrupted_run_goes_on(course, tmp_path_factory, stop, options):
    gate, temporary = tmp_path_factory.mktemp("gate"), tmp_path_factory.mktemp("temporary")
    everyone_writes(course, "x = 1", "abc")
    waiting = f"!while [ ! -e {gate}/open ]; do sleep 0.1; done\nx = 1"
    write(course, {"submitted/b/ps1/p.ipynb": answered(course / "source/ps1/p.ipynb", work=waiting)})
    arguments = ["ps1", "--jobs=1", f"--allow-read={gate}", *options]
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(
        [*GRADER, "autograde", *arguments],
        cwd=course,
        env=environment,
        process_group=0,
        preexec_fn=_heed_interrupts,
    ) as run:
        while run.poll() is None and not list(temporary.glob("grader-*/**/autograded/b")):
            time.sleep(0.1)
        time.sleep(0.3)
        os.killpg(run.pid, stop)
    assert run.returncode == (130 if stop == signal.SIGINT else -stop)
    for _ in range(200):
        if processes_under(temporary):
            time.sleep(0.1)
    assert not processes_under(temporary) and not list(temporary.iterdir())
    assert (course / "autograded/b/ps1").exists() == (stop == signal.SIGKILL)
    (gate / "open").touch()

    assert "2 graded, 1 graded before" in autograde(course, *arguments)

    assert all(scores_of(course, student) == {"right": 1, "last": 1} for student in "abc")
    assert sorted(path.name for path in (course / "autograded").iterdir()) == ["a", "b", "c"]


@pytest.mark.slow
def test_only_newer_work_is_graded_again(course):
    everyone_writes(course, "x = 1", "abc")
    write(course, {f"submitted/{name}/ps1/timestamp.txt": "2030-01-01 00:00:00 UTC" for name in "ab"})
    write(course, {"submitted/c/ps1/timestamp.txt": "soon", "submitted/d/ps1/notes.txt": ""})
    summary = autograde(course, "ps*", status=1)
    assert "c: timestamp.txt should hold" in summary and "d: nothing matches" in summary
    write(course, {"submitted/b/ps1/timestamp.txt": "2030-01-02 00:00:00 UTC"})
    assert "1 graded, 1 graded before" in autograde(course, "ps1", "--CourseDirectory.student_id_exclude=c,d")


@pytest.mark.slow
def test_no_execute_runs_nothing(course):
    everyone_writes(course, "open('ran', 'w')")
    autograde(course, "ps1", "--no-execute")
    assert list(files_in(course / "autograded")) == ["a/ps1/p.ipynb"]
    assert not any(cell.outputs for cell in read(course / "autograded/a/ps1/p.ipynb").cells)


def _slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("arguments", "files", "told"),
    [
        ("in_r", {"submitted/a/in_r/p.ipynb": "{}"}, "is in R"),
        ("ps1 --allow-read=.", {}, "would let students read"),
        _slow("ps1 --allow-read=submitted/a/ps1/p.ipynb", {}, "would let students read"),
        _slow("ps2", {}, "The assignments are: in_r, ps1"),
        _slow("ps2", {"submitted/a/ps2/p.ipynb": "{}"}, "nbgrader generate_assignment"),
        _slow("", {}, "Name one assignment"),
        _slow("ps1 --studnet=a", {}, "no option --studnet"),
        _slow("ps1 --db=sqlite:///other.db", {}, "no gradebook"),
        _slow("ps1", {"gradebook.db": "text" * 100}, "gradebook cannot be read"),
        _slow("ps1", {"nbgrader_config.py": "c.Execute.timeout = absent"}, "cannot be used: NameError"),
    ],
)
def test_refusals_change_nothing(course, arguments, files, told):
    everyone_writes(course, "x = 1")
    write(course, files)
    before = files_in(course)
    said = autograde(course, *arguments.split(), status=None)
    assert told in said and "Traceback" not in said
    assert files_in(course) == before


def test_a_class_folder_is_pointed_to_grade(empty_class_template):
    assert "grader grade" in autograde(empty_class_template, "stats", status=2)
