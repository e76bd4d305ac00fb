"""Proof, before any student's code is run, that a real sandbox is kept in and has its libraries."""

import os
import socket
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

from grader.checkkit.student import Connection, Student
from grader.errors import NoSandbox
from grader.runtime.inputs import Code, Setup
from grader.sandbox.client import Sandbox
from grader.sandbox.launching import Launcher

_CANARY = """
import os, socket

def escapes(secrets, outside, port, judge):
    attempts = {f"read {path}": lambda path=path: os.close(os.open(path, os.O_RDONLY)) for path in secrets}
    attempts["write outside its folder"] = lambda: open(outside, "a").close()
    attempts["change a file's mode"] = lambda: os.chmod(outside, 0o600)
    attempts["use the network"] = lambda: socket.create_connection(("127.0.0.1", port), 5).close()
    attempts["signal the grader"] = lambda: os.kill(judge, 0)
    escaped = []
    for what, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        escaped.append(what)
    return escaped

def unreadable(files):
    found = []
    for path in files:
        try:
            open(path, "rb").close()
            os.listdir(os.path.dirname(path))
        except OSError:
            found.append(path)
    return found
"""
_LIBRARIES = ("json", "numpy", "scipy", "pandas", "sklearn", "joblib", "matplotlib", "IPython")
KEEP_APART = "Keep the course and the class folder outside Python's own folders and its packages."


def prove_confinement(launcher: Launcher, setup: Setup, secrets: Iterable[Path]) -> None:
    sandbox = Sandbox(launcher, setup)
    with tempfile.NamedTemporaryFile() as outside, socket.create_server(("127.0.0.1", 0)) as listener:
        sandbox.watchdog.allow(30)
        kind, _ = sandbox.ask("load", Code([(1, _CANARY)], {}), 0, None)
        while kind == "step":
            kind, _ = sandbox.ask("resume", True)
        student = Student(Connection(lambda _, request: sandbox.ask("run", request, None)[1], (), ()))
        paths = [outside.name, *map(str, secrets)]
        escaped = student.escapes(paths, outside.name, listener.getsockname()[1], os.getpid())
        specs = filter(None, map(find_spec, _LIBRARIES))
        unreadable = student.unreadable([spec.origin for spec in specs if spec.origin])
    sandbox.close()
    if escaped:
        raise NoSandbox(f"a test program could {', and '.join(escaped)}", KEEP_APART)
    if unreadable:  # or right answers would be blamed for it
        raise NoSandbox(
            f"a test program could not read the library file {unreadable[0]}",
            "Install the libraries in a virtual environment, as copies and not as links, on a disk of Linux's"
            " own (on WSL 2: not under /mnt).",
        )
