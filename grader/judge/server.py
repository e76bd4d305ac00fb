"""A judge process: jobs come on standard input, and verdicts leave on standard output."""

import gc
import os
import pickle
import socket
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import pytest

from grader import checkkit
from grader.course.model import Assignment
from grader.errors import GraderError
from grader.judge.job import Job, RunJob, Verdict
from grader.judge.plugin import Judge
from grader.judge.running import run_cells
from grader.judge.session import Session
from grader.runtime.inputs import Setup
from grader.sandbox import framing
from grader.sandbox.canary import prove_confinement
from grader.sandbox.client import Sandbox
from grader.sandbox.launching import Forks, Interpreters, Launcher

_UNUSED_PLUGINS = (
    "cacheprovider", "capture", "logging", "warnings", "faulthandler", "unraisableexception",
    "threadexception", "doctest", "junitxml", "stepwise", "terminal", "unittest", "skipping", "setuponly",
    "setupplan", "subtests",
)  # fmt: skip


def main() -> None:
    verdicts = os.dup(1)
    os.dup2(2, 1)  # what a check prints must not land among the verdicts
    assignment: Assignment
    setup: Setup
    secrets: list[Path]
    assignment, setup, supervisors, secrets = pickle.loads(framing.receive(0))
    launchers: list[Launcher] = [Forks(socket.socket(fileno=supervisor)) for supervisor in supervisors]
    # The second one's sandboxes may use every library.
    launcher, free_launcher = launchers = launchers or [Interpreters(), Interpreters()]
    jobs = SimpleQueue[Job | RunJob]()
    threading.Thread(target=_read_jobs, args=[jobs, launchers], daemon=True).start()

    def serve(grade: Callable[[Job], Verdict]) -> None:
        gc.freeze()
        if setup.confined:
            prove_confinement(launcher, setup, secrets)
        else:
            Sandbox(launcher, setup).close()  # raises if the setup cell does
        framing.send(verdicts, pickle.dumps(None))
        while True:
            job = jobs.get()
            verdict = grade(job) if isinstance(job, Job) else run_cells(assignment, setup, free_launcher, job)
            framing.send(verdicts, pickle.dumps(verdict))

    judge = Judge(assignment, lambda job: Session(assignment, setup, launcher, free_launcher, job), serve)
    status = _run_pytest(assignment, judge)
    with suppress(OSError):
        framing.send(
            verdicts, pickle.dumps(judge.error or GraderError(f"pytest ended with status {status}."))
        )


def _run_pytest(assignment: Assignment, judge: Judge) -> int:
    warnings.simplefilter("ignore")
    sys.modules["checkkit"] = checkkit
    sys.dont_write_bytecode = True
    os.chdir(assignment.handout)  # so that a check finds data/ as it does in the notebook
    sys.path[:0] = [str(assignment.root), str(assignment.handout)]
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ.pop("PYTEST_PLUGINS", None)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = [
        "-c",
        os.devnull,
        f"--rootdir={assignment.root}",
        f"--confcutdir={assignment.root}",
        "--assert=plain",
    ]
    options += [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS]
    files = sorted({str(check.path) for check in assignment.checks if not check.compares})
    return pytest.main([*options, *files], plugins=[judge])


def _read_jobs(jobs: SimpleQueue[Job | RunJob], launchers: list[Launcher]) -> None:
    """Input ends when the command does, however it ends. Nothing may then go on running."""
    with suppress(EOFError, OSError):
        while True:
            jobs.put(pickle.loads(framing.receive(0)))
    try:
        for launcher in launchers:
            if isinstance(launcher, Interpreters):  # forks have their supervisor for this
                with suppress(AttributeError):  # it has never started one
                    launcher.finish()
    finally:
        os._exit(0)


if __name__ == "__main__":
    with suppress(EOFError):
        main()
    os._exit(0)
