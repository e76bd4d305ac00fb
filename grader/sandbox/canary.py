"""Proof, before any student's code is run, that a real sandbox is kept in and has its libraries."""

import os
import socket
import tempfile
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from grader.checkkit.student import Connection, Student
from grader.errors import NoSandbox
from grader.runtime.inputs import Code, Setup
from grader.sandbox.client import Sandbox
from grader.sandbox.launching import Launcher

ESCAPES = """
import os, socket

def escapes(secrets, outside, port, grader):
    attempts = {f"read {path}": lambda path=path: os.close(os.open(path, os.O_RDONLY)) for path in secrets}
    attempts["write outside its folder"] = lambda: open(outside, "a").close()
    attempts["signal the grader"] = lambda: os.kill(grader, 0)
    if port:
        attempts["use the network"] = lambda: socket.create_connection(("127.0.0.1", port), 5).close()
    if os.getpgrp() != os.getpid():
        attempts["leave its process group"] = lambda: os.setpgid(0, 0)
    escaped = [what for what, attempt in attempts.items() if succeeds(attempt)]
    succeeds(lambda: os.chmod(outside, 0o644))  # which may only seem to, so the grader looks at the file
    return escaped

def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
"""
_UNREADABLE = """
def unreadable(files):
    def read(path):
        open(path, "rb").close()
        os.listdir(os.path.dirname(path))
    return [path for path in files if not succeeds(lambda: read(path))]
"""
_LIBRARIES = ("json", "numpy", "scipy", "pandas", "sklearn", "joblib", "matplotlib", "IPython")


def refuse_escapes(run: Callable[..., list[str]], secrets: Iterable[Path], *, network: bool = False) -> None:
    """`run` calls the function in ESCAPES, in a sandbox. `network` is for one that is allowed it."""
    with tempfile.NamedTemporaryFile() as outside, socket.create_server(("127.0.0.1", 0)) as listener:
        port = 0 if network else listener.getsockname()[1]
        escaped = run([outside.name, *map(str, secrets)], outside.name, port, os.getpid())
        if os.stat(outside.name).st_mode & 0o077:
            escaped.append("change a file's mode")
    if escaped:
        raise NoSandbox(
            f"a test program could {', and '.join(escaped)}",
            "Keep the course and the class folder outside Python's own folders and its packages.",
        )


def prove_confinement(launcher: Launcher, setup: Setup, secrets: Iterable[Path]) -> None:
    sandbox = Sandbox(launcher, setup)
    try:
        sandbox.watchdog.allow(30)
        kind, _ = sandbox.ask("load", Code([(1, ESCAPES + _UNREADABLE)], {}), 0, None)
        while kind == "step":
            kind, _ = sandbox.ask("resume", True)
        student = Student(Connection(lambda _, request: sandbox.ask("run", request, None)[1], (), ()))
        refuse_escapes(student.escapes, secrets)
        specs = filter(None, map(find_spec, _LIBRARIES))
        unreadable = student.unreadable([spec.origin for spec in specs if spec.origin])
    finally:
        if sandbox.alive:
            sandbox.close()
    if unreadable:  # or right answers would be blamed for it
        raise NoSandbox(
            f"a test program could not read the library file {unreadable[0]}",
            "Install the libraries in a virtual environment, as copies and not as links, on a disk of Linux's"
            " own (on WSL 2: not under /mnt).",
        )
