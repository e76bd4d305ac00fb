"""The template imports the libraries once, and every sandbox is a fork of it.

It never reads a hidden check, a reference or a submission, because a fork inherits all of its memory.
For each judge it forks a supervisor, which makes that judge's sandboxes and clears each away, even when the
judge or the whole command is killed.
"""

import ctypes
import gc
import os
import pickle
import platform
import re
import signal
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from grader.errors import GraderError, NoSandbox
from grader.runtime import parallelism
from grader.runtime.inputs import Setup
from grader.sandbox import confinement, framing
from grader.sandbox.cell_worker import CellWorker
from grader.sandbox.launching import BACKGROUND, BANNING, lower_priority
from grader.sandbox.readable import library_finders, readable_paths
from grader.sandbox.scratch import remove_scratch
from grader.sandbox.worker import Worker

Confine = Callable[[Path], None]


def _prepare(setup: Setup) -> tuple[CellWorker, Confine]:
    confine = prepare_confinement(confinement.Profile())
    parallelism.serve_by_forking()
    worker = Worker(setup)
    keep_readable_fonts(readable_paths())
    worker.shell.enable_matplotlib()  # which would be slow in every sandbox
    return worker, confine


def main(prepare: Callable[[Any], tuple[CellWorker, Confine]] = _prepare) -> None:
    control = socket.socket(fileno=os.dup(0))
    setup = pickle.loads(framing.receive(control.fileno()))
    gc.disable()  # imports leave next to nothing to collect
    try:
        worker, confine = prepare(setup)
    except Exception as error:
        problem = f"The sandbox could not be prepared: {type(error).__name__}: {error}"
        failure = error if isinstance(error, GraderError) else GraderError(problem)
        while judges := socket.recv_fds(control, 1, 1)[1]:
            with suppress(OSError):
                framing.send(judges[0], pickle.dumps(failure))
        return
    gc.freeze()  # or every fork's first collection would copy every page
    gc.enable()
    while (request := socket.recv_fds(control, 1, 1))[1]:
        [kind], judges, *_ = request
        if (newest := os.fork()) == 0:
            try:
                control.close()
                if kind & BANNING and isinstance(worker, Worker):
                    worker.ban_libraries()
                _supervise(socket.socket(fileno=judges[0]), worker, confine, bool(kind & BACKGROUND))
            finally:
                os._exit(0)
        os.close(judges[0])
        while os.waitpid(-1, os.WNOHANG)[0] not in (0, newest):  # supervisors whose judges have ended
            pass
    _wait_for_children()


def prepare_confinement(profile: confinement.Profile) -> Confine:
    try:
        confine = confinement.prepare(profile)
    except Exception as error:
        raise NoSandbox(f"{type(error).__name__}: {error}", _advice_on(error)) from None
    finders: dict[str, Any] = library_finders()

    def confine_and_adapt(scratch: Path) -> None:
        confine(scratch)
        sys.path_importer_cache.update(finders)
        try:
            os.kill(os.getpid(), 0)
        except PermissionError:
            parallelism.stop_children_without_kill()

    return confine_and_adapt


def _advice_on(error: Exception) -> str:
    if sys.platform != "linux":
        return NoSandbox.USE_LINUX
    if "seccomp" in str(error).lower():
        return "Install libseccomp, which most systems call libseccomp2."
    if [*map(int, re.findall(r"\d+", platform.release())[:2])] < [5, 13]:
        return NoSandbox.USE_LINUX
    return (
        "This kernel is new enough, so Landlock is switched off or blocked. Add landlock to the kernel's"
        " lsm= option; in a container, allow the landlock_* system calls; on WSL 2, run `wsl --update`."
    )


def keep_readable_fonts(readable: list[Path]) -> None:
    """Matplotlib must not choose one that a sandbox cannot open."""
    from matplotlib.font_manager import fontManager

    folders = tuple(map(str, readable))
    fontManager.ttflist = [font for font in fontManager.ttflist if font.fname.startswith(folders)]


def _supervise(judge: socket.socket, worker: CellWorker, confine: Confine, background: bool) -> None:
    if background:
        os.setsid()
        lower_priority(os.getpid())
    if sys.platform == "linux":
        confinement.libc.prctl(confinement.PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    while pipes := socket.recv_fds(judge, 1, 3)[1]:
        scratch = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        if (pid := os.fork()) == 0:
            if background:  # a session of its own would have the usual priority
                os.setpgid(0, 0)
            else:
                os.setsid()
            for standard, pipe in enumerate(pipes):
                os.dup2(pipe, standard)
            judge.detach()
            os.closerange(3, 1 << 12)
            worker.serve(scratch, confine)
        try:
            for pipe in pipes:
                os.close(pipe)
            framing.send(judge.fileno(), pickle.dumps((pid, scratch)))
            judge.recv(1)
        finally:
            for kill in (os.kill, os.killpg):  # it may not have its own group yet
                with suppress(OSError):
                    kill(pid, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            _wait_for_children()
            remove_scratch(scratch)
        framing.send(judge.fileno(), pickle.dumps(status))


def _wait_for_children() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main()
    os._exit(0)
