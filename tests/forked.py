"""The `grader` command in a fork of a process that has done the imports, which are most of its time."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess

_context = multiprocessing.get_context("forkserver")
_IMPORTED = ["grader.cli.app", "grader.cli.grading", "grader.lms.export", "grader.authoring.validation"]
_context.set_forkserver_preload(["tests.quick_imports", *_IMPORTED, "grader.autograde.run"])


def run_forked(arguments, cwd, seconds):
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, name) for name in ("stdout", "stderr")]
        command = _context.Process(target=_run, args=(arguments, cwd, dict(os.environ), outputs))
        command.start()
        try:
            command.join(seconds)
        finally:
            command.kill()
        return CompletedProcess(arguments, command.exitcode, *(path.read_text("utf-8") for path in outputs))


def _run(arguments, cwd, environment, outputs):
    for descriptor, path in enumerate(outputs, 1):
        with path.open("wb") as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["grader", *arguments]
    from grader.cli.app import main

    main()
