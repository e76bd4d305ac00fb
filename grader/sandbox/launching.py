"""Starting and ending sandbox processes: forks of a template, or fresh interpreters under --no-sandbox."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import psutil

from grader.errors import GraderError, NoSandbox
from grader.sandbox import framing
from grader.sandbox.scratch import remove_scratch

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# What Python and its libraries need in order to start. The rest may hold the instructor's secrets.
_INHERITED = (
    "HOME", "USERPROFILE", "SYSTEMROOT", "TMPDIR", "TEMP", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH",
    "PYTHONUSERBASE", "MPLCONFIGDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
)  # fmt: skip


BANNING, BACKGROUND = 1, 2
"""The bits of the byte that asks a template for a supervisor."""
BACKGROUND_NICENESS = 10
"""A tenth of the usual share of a contested core, which limits.wall_factor allows for."""


def lower_priority(pid: int) -> None:
    """Of a process that leads its own session, and of all that it starts."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, BACKGROUND_NICENESS)
        # Linux may share the cores among sessions first. It takes ten changes of their weights a second.
        for _ in range(20):
            with suppress(BlockingIOError):
                Path(f"/proc/{pid}/autogroup").write_text(str(BACKGROUND_NICENESS))
                return
            time.sleep(0.1)


def _start(module: str, **options: Any) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | ONE_THREAD
    if paths := environment.get("PYTHONPATH"):  # it starts in another folder
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, paths.split(os.pathsep)))
    environment |= {"PATH": os.defpath, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "MPLBACKEND": "agg"}
    environment |= {"MALLOC_ARENA_MAX": "1"}  # or each thread reserves 64 MB of the memory limit
    # In its own session it outlives a killed command for long enough to clear up.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module], env=environment, start_new_session=True, **options
    )


class Template:
    """The command's end of the template process."""

    def __init__(self, setup: object, module: str = "grader.sandbox.template") -> None:
        """`module` is run as the template, and is sent the setup."""
        if sys.platform not in ("linux", "darwin"):
            raise NoSandbox("this operating system has no supported sandbox")
        self._control, theirs = socket.socketpair()
        with theirs:
            self._process = _start(module, stdin=theirs, stdout=subprocess.DEVNULL, cwd="/")
        with suppress(OSError):  # the judges find out that it is gone
            framing.send(self._control.fileno(), pickle.dumps(setup))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def new_supervisor(self, *, banning: bool = True, background: bool = False) -> socket.socket:
        """With `banning`, its sandboxes lack the libraries that the assignment forbids."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(OSError):  # the judge finds out that the template is gone
            socket.send_fds(
                self._control, [bytes([BANNING * banning | BACKGROUND * background])], [theirs.fileno()]
            )
        return ours

    def close(self) -> None:
        self._control.close()
        self._process.wait()


class Forks:
    """The judge's end of a supervisor. It has one sandbox at a time."""

    def __init__(self, supervisor: socket.socket) -> None:
        self._supervisor = supervisor
        self._scratch: Path | None = None
        """Of the sandbox, while there is one."""

    def start(self, pipes: list[int]) -> tuple[int, Path]:
        with suppress(OSError):  # the reply says why
            socket.send_fds(self._supervisor, [b"s"], pipes)
        self._pid, scratch = self._reply()
        self._scratch = scratch
        return self._pid, scratch

    def members(self) -> list[psutil.Process]:
        """A sandbox cannot leave its process group."""
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getpgid(pid) == self._pid:
                    found.append(psutil.Process(pid))
        return found

    def kill(self) -> None:
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGKILL)

    def finish(self) -> int:
        """End the sandbox and give its exit status."""
        with suppress(OSError):
            self._supervisor.send(b"f")
        status, self._scratch = int(self._reply()), None
        return status

    def _reply(self) -> Any:
        try:
            reply = pickle.loads(framing.receive(self._supervisor.fileno()))
        except (EOFError, OSError):
            self._follow_supervisor()
        if isinstance(reply, GraderError):
            raise reply
        return reply

    def _follow_supervisor(self) -> NoReturn:
        """It has died. Clear up in its place, and end this judge: the pool replaces both, and the job."""
        try:
            if self._scratch:
                self.kill()
                remove_scratch(self._scratch)
        finally:
            os._exit(1)


class Interpreters:
    """Like Forks, with no fork and no confinement."""

    def start(self, pipes: list[int]) -> tuple[int, Path]:
        self._scratch = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        requests, replies, trace = pipes
        self._process = _start(
            "grader.sandbox.worker", stdin=requests, stdout=replies, stderr=trace, cwd=self._scratch
        )
        return self._process.pid, self._scratch

    def members(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            leader = psutil.Process(self._process.pid)
            return [leader, *leader.children(recursive=True)]
        return []

    def kill(self) -> None:
        for member in self.members():
            with suppress(psutil.Error):
                member.kill()

    def finish(self) -> int:
        self.kill()
        status = self._process.wait()
        with suppress(OSError):
            remove_scratch(self._scratch)
        return status


Launcher = Forks | Interpreters
