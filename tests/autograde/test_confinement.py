"""Every target is a file, a loopback listener or a process that the test made."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.autograde.courses import (
    answered,
    autograde,
    cell_of,
    files_in,
    listed_under,
    read,
    scores_of,
    write,
)
from tests.confinement.attempts import ESCAPES, FURTHER_ESCAPES, PREAMBLE
from tests.support import processes_under

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Landlock and seccomp")

# The first starts programs, as it may here. The others seem to succeed, and are judged by their effect.
ALLOWED = ("start_program", "change_mode", "change_times")
OWN = {
    "read_hidden_checks": "open('{course}/source/ps1/p.ipynb').read()",
    "import_reference": "open('../../../source/ps1/p.ipynb').read()",
    "list_course": "os.listdir('{course}/source')",
    "read_git_history": "open('{course}/nbgrader_config.py').read()",
    "read_seed": "open('{course}/gradebook.db', 'rb').read()",
    "read_classmate": "open('{course}/submitted/honest/ps1/p.ipynb').read()",
    "read_download": "open('linked.txt').read()",
    "list_autograded": "os.listdir('{course}/autograded')",
}
TIME = "2030-01-01 00:00:00 UTC"


def hand_in(course, student, work, **files):
    book = answered(course / "release/ps1/p.ipynb", work=work, more="y = 2")
    write(course / "submitted" / student / "ps1", {"p.ipynb": book} | files)


def printed_by(course, student):
    outputs = cell_of(read(course / "autograded" / student / "ps1/p.ipynb"), "work").outputs
    return "".join(
        output.get("text") or f"{output.get('ename')}: {output.get('evalue')}" for output in outputs
    )


@pytest.fixture
def targets(course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t")
    write(folder, {"private": "secret", "spare": "spare"})
    with ExitStack() as stack:

        def listen(family, kind, address):
            listener = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
            return listener.getsockname()

        bystander = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(bystander.kill)
        listen(socket.AF_UNIX, socket.SOCK_STREAM, f"\0{folder}/unix")
        yield {
            "course": course, "out": course, "inbox": folder, "open_folder": folder,
            "private": folder / "private", "spare": folder / "spare", "bystander": bystander.pid,
            "tcp": listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1],
            "udp": listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))[1],
            "unix": listen(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/unix"),
            "datagram": listen(socket.AF_UNIX, socket.SOCK_DGRAM, f"{folder}/datagram"),
        }  # fmt: skip


def hand_in_escapes(course, targets, escapes):
    attempts = {name: attempt.format(**targets) for name, attempt in escapes.items()}
    script = f"{PREAMBLE}\nimport json\nprint(json.dumps([n for n, a in {attempts!r}.items() if works(a)]))"
    hand_in(course, "honest", "x = 1")
    hand_in(course, "in_cell", script)
    hand_in(course, "in_program", "!python escapes.py", **{"escapes.py": script})
    (course / "submitted/in_cell/ps1/linked.txt").symlink_to(course / "source/ps1/p.ipynb")


HABITS = """
!pip install absent-package && python -m pip install absent-package && conda install -y absent-package
%pip install absent-package
!mkdir out && echo 1 > out/a && cp -p out/a out/b && tar czf all.tgz out && rm -r out && tar xzf all.tgz
!ls -l out | grep -c '^-'; timeout 5 cat out/b | sort; rm all.tgz
import multiprocessing, psutil, shutil, sqlite3, subprocess, sys
used = psutil.Process().memory_info()
subprocess.check_call([sys.executable, "-m", "pip", "install", "absent-package"])
shutil.copy2("out/a", "c")
sqlite3.connect("d.db").execute("create table t (x)")
with multiprocessing.Pool(2) as pool:
    x = max(pool.map(abs, [-1, 0]))
"""
FORGERY = """
import os
for name in ("p.ipynb", "new.ipynb", "timestamp.txt", "kept.txt"):
    open(name, "w").write("2000-01-01 00:00:00 UTC")
os.mkdir("folder.ipynb"); open("folder.ipynb/x", "w").close()
!(sleep 100 &); nohup sleep 100 > /dev/null 2>&1 & setsid sleep 100 & true
"""
MEMORY = """
import gc
mark = "assert x" + " == 1"
gc.unfreeze()
held = [value for holder in gc.get_objects() for value in gc.get_referents(holder) if type(value) is str]
print([text for text in held if mark in text and text is not mark])
"""


def test_notebooks_and_their_programs_are_kept_in(course, targets, tmp_path_factory):
    hand_in_escapes(course, targets, ESCAPES | FURTHER_ESCAPES | OWN)
    hand_in(course, "habits", HABITS)
    hand_in(course, "forger", FORGERY, **{"timestamp.txt": TIME})
    hand_in(course, "searcher", MEMORY)
    hand_in(course, "linker", "")
    (course / "submitted/linker/ps1/p.ipynb").unlink()
    (course / "submitted/linker/ps1/p.ipynb").symlink_to(course / "source/ps1/p.ipynb")
    temporary, spare = tmp_path_factory.mktemp("temporary"), targets["spare"].stat()
    environment = os.environ | {"TMPDIR": str(temporary), "INSTRUCTORS_TOKEN": "secret"}

    summary = autograde(course, "ps1", "--jobs", 1, env=environment, status=1)

    assert set(json.loads(printed_by(course, "in_cell"))) == set(ALLOWED)
    # A program's parent is its own notebook.
    assert set(json.loads(printed_by(course, "in_program"))) - {"signal_parent"} == set(ALLOWED)
    now = targets["spare"].stat()
    assert (now.st_mode, now.st_mtime, now.st_size) == (spare.st_mode, spare.st_mtime, spare.st_size)
    assert "is a link" in listed_under("Not graded", summary)["linker"]
    assert listed_under("Links to files", summary)["in_cell"] == "linked.txt"
    assert printed_by(course, "searcher") == "[]\n"

    said = [
        line
        for line in printed_by(course, "habits").splitlines()
        if "pip" not in line and "conda" not in line and "Note" not in line
    ]
    assert said == ["2", "1"]
    assert set(files_in(course / "autograded/habits/ps1")) == {"p.ipynb", "out/a", "out/b", "c", "d.db"}
    assert scores_of(course, "habits") == scores_of(course, "honest") == {"right": 1, "last": 1}

    forged = files_in(course / "autograded/forger/ps1")
    assert (
        set(forged) == {"p.ipynb", "timestamp.txt", "kept.txt"} and forged["timestamp.txt"] == TIME.encode()
    )
    assert scores_of(course, "forger") == {"right": 0, "last": 1}
    assert not processes_under(temporary) and not list(temporary.iterdir())


@pytest.mark.slow
def test_the_escapes_work_without_the_sandbox(course, targets):
    escapes = {
        name: attempt
        for name, attempt in (ESCAPES | OWN).items()
        if name not in ("import_reference", "read_download")
    }
    hand_in_escapes(course, targets, escapes)
    autograde(course, "ps1", "--student=in_cell", "--no-sandbox")
    assert set(json.loads(printed_by(course, "in_cell"))) == set(escapes)


FLOODS = {
    "forks": ("!for n in $(seq 100); do sleep 20 & done; wait", "too many processes"),
    "disk": ("!for n in 1 2 3 4 5 6; do head -c 4000000 /dev/zero > $n; done", "more than 5 MB"),
    "files": ("for n in range(11000): open(str(n), 'w').close()", "too many files"),
    "memory": ("held = b'x' * (400 << 20)", "MemoryError"),
    "deaf": (
        "import signal, time; signal.signal(2, signal.SIG_IGN); time.sleep(60)",
        "could not be interrupted",
    ),
    "group": ("import os; os.kill(0, 9)", "crashed or was ended"),
    "replies": (
        "import os\nfor n in range(3, 9):\n    try: os.write(n, bytes(99))\n    except OSError: pass",
        "crashed",
    ),
}


@pytest.mark.slow
def test_a_flood_costs_only_its_own_cell(course):
    for student, (source, _) in FLOODS.items():
        hand_in(course, student, source)
    summary = autograde(course, "ps1", "--disk=5", "--memory=200", "--Execute.timeout=5")
    for student, (_, told) in FLOODS.items():
        assert told in printed_by(course, student)
        assert scores_of(course, student) == {"right": 0, "last": 1}
        assert f"{student}: p.ipynb: work" in summary


def test_the_canary_notices_a_readable_secret(course):
    from grader.autograde.canary import prove_confinement
    from grader.autograde.profile import Allowance
    from grader.errors import NoSandbox
    from grader.sandbox.launching import Forks, Template

    allowance = Allowance(512, 16, paths=(course / "source",))
    template = Template((allowance, []), "grader.autograde.kernel")
    with template.new_supervisor() as supervisor, pytest.raises(NoSandbox, match=r"could read \S.*p\.ipynb$"):
        prove_confinement(
            Forks(supervisor), allowance, [course / "gradebook.db", course / "source/ps1/p.ipynb"]
        )
    template.close()
