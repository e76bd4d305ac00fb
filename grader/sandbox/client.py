"""One sandbox, from the judge's side. Nothing that it sends is trusted."""

import itertools
import math
import os
import pickle
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import psutil

from grader import limits
from grader.checkkit.runner import Reference
from grader.errors import GraderError, NoSandbox, SetupFailed
from grader.runtime.inputs import Setup
from grader.sandbox import framing, wire
from grader.sandbox.launching import Launcher
from grader.sandbox.watchdog import Watchdog

_FRAME = re.compile(r'File "(.*?)", line (\d{1,9}) in')


@dataclass
class Stopped(BaseException):
    """The sandbox is gone. No `except Exception` in a check can take that for the student's own error."""

    cause: str
    """timeout, slow_statement, memory, processes, disk, tampered, malformed, exit or signal."""
    detail: str = ""
    file: str = ""
    line: int = 0


class Sandbox:
    def __init__(self, launcher: Launcher, setup: Setup | None, quota: limits.Quota = limits.USUAL) -> None:
        """`setup` is for a fresh interpreter. A fork has its template's."""
        self._launcher, self._calls = launcher, itertools.count(1)
        (theirs, self._requests), (self._replies, replies), (self._trace, trace) = (
            os.pipe() for _ in range(3)
        )
        try:
            self._pid, self.scratch = launcher.start([theirs, replies, trace])
        finally:
            for pipe in (theirs, replies, trace):
                os.close(pipe)
        self.watchdog = Watchdog(launcher, self._pid, self.scratch, quota)
        self.alive = True
        self.on_callback: Callable[[Any], bytes] | None = None
        """Calls one of the running check's own functions."""
        self.bytes_left = math.inf
        try:
            if setup and not setup.confined:
                framing.send(self._requests, pickle.dumps(setup))
            kind, problem = wire.decode(framing.receive(self._replies), str)
        except (EOFError, OSError):
            kind, problem = "error", ""
        if kind != "ok":
            _, output = self.close()
            if kind == "setup":
                raise SetupFailed(*problem)
            raise NoSandbox(problem) if problem else GraderError(f"A sandbox did not start. {output[-500:]}")
        self.watchdog.start()

    def ask(self, action: str, *arguments: Any, refer: Callable[[Reference], Any] = str) -> tuple[str, Any]:
        kind, value = self._exchange(action, arguments, refer)
        while kind == "callback" and self.on_callback:
            kind, value = self._exchange("resume", (self.on_callback(value),), refer)
        return kind, value

    def _exchange(self, action: str, arguments: Any, refer: Callable[[Reference], Any]) -> tuple[str, Any]:
        self.watchdog.call = next(self._calls)
        with suppress(OSError):  # listening finds out why
            framing.send(self._requests, pickle.dumps((action, arguments)))
        return self.listen(refer)

    def listen(self, refer: Callable[[Reference], Any] = str) -> tuple[str, Any]:
        """The next message's kind and value."""
        self.watchdog.call = next(self._calls)
        try:
            payload = framing.receive(self._replies, limits.REPLY_BYTES)
        except (EOFError, OSError):
            self.abandon("")
        except framing.Malformed:
            self.abandon("tampered")
        self.watchdog.call = 0
        self.bytes_left -= len(payload)
        if self.bytes_left < 0:
            self.abandon("malformed")
        with suppress(framing.Malformed):
            match wire.decode(payload, refer):
                case [str(kind), value]:
                    return kind, value
        self.abandon("malformed")

    def check_limits(self, *, processes: bool = False) -> None:
        """Call this when a piece of work ends, so that what it left behind is not charged to the next."""
        if self.watchdog.is_past_disk():
            self.abandon("disk")
        if processes and (cause := self.watchdog.look()) in ("processes", "memory"):
            self.abandon(cause)

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return float(sum(psutil.Process(self._pid).cpu_times()[:4]))
        return 0

    def abandon(self, cause: str, file: str = "", line: int = 0) -> NoReturn:
        """End the sandbox, and raise why and where it stopped."""
        status, trace = self.close()
        places = [
            (name, int(n))
            for name, n in _FRAME.findall(trace)
            if name.startswith(("<cell ", str(self.scratch)))
        ]
        file, line = (file, line) if file or not places else places[0]
        file = file.removeprefix(f"{self.scratch}/")
        if cause := cause or self.watchdog.verdict.replace("died", ""):
            raise Stopped(cause, "", file, line)
        if status >= 0:
            raise Stopped("exit", str(status), file, line)
        raise Stopped("signal", signal.strsignal(-status) or str(-status), file, line)

    def close(self) -> tuple[int, str]:
        """The exit status, and what it wrote as it died."""
        self.alive = False
        self.watchdog.stop()
        try:
            status = self._launcher.finish()
            return status, os.read(self._trace, 1 << 16).decode(errors="replace")
        finally:
            for pipe in (self._requests, self._replies, self._trace):
                os.close(pipe)
