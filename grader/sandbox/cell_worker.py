"""A sandbox process: it confines itself, and only then takes requests. Each names one of its methods.

It starts with requests on descriptor 0, replies on 1, and on 2 a pipe for where it was when it died.
"""

import faulthandler
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from grader.checkkit.runner import describe
from grader.runtime.outputs import Output
from grader.runtime.shell import Shell
from grader.sandbox import framing, wire

_exit = os._exit


class CellWorker:
    """Runs cells, and knows of no assignment. Make it in a template, and call `serve` in each fork."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    def serve(self, scratch: Path, confine: Callable[[Path], None]) -> NoReturn:
        self.pid, self.scratch = os.getpid(), scratch
        self.requests, self.replies, trace = map(os.dup, (0, 1, 2))
        for descriptor in (0, 1, 2):
            os.dup2(null := os.open(os.devnull, os.O_RDWR), descriptor)
            os.close(null)
        try:
            self._move_into(scratch)
            self._report_deaths_to(trace)
            confine(scratch)
        except Exception as error:
            self.reply("error", f"{type(error).__name__}: {error}")
            _exit(1)
        self.reply("ok", None)
        self._spare_memory = [bytes(8 << 20)]  # untouched, and freed to report that memory ran out
        while True:
            self.answer(*self.receive())

    def run_cell(self, source: str, number: int) -> list[Output]:
        signal.signal(signal.SIGINT, self._interrupt)
        return self.shell.run(source, number)

    def receive(self) -> Any:
        try:
            return pickle.loads(framing.receive(self.requests))
        except EOFError:
            _exit(0)

    def answer(self, action: str, arguments: tuple[Any, ...]) -> None:
        try:
            self.reply("ok", getattr(self, action)(*arguments))
        except MemoryError as error:
            self._spare_memory.clear()
            self.reply("error", describe(error, self.is_students) | {"kind": "MemoryError"})
        except BaseException as error:
            self.reply("error", describe(error, self.is_students))

    def reply(self, kind: str, value: Any) -> None:
        if os.getpid() != self.pid:  # a copy made by the student's fork must not answer too
            _exit(0)
        framing.send(self.replies, wire.encode([kind, value]))

    def is_students(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(("<cell ", str(self.scratch)))

    def _interrupt(self, *_: object) -> None:
        if self.shell.outputs:  # the signal may come just after the cell has ended
            raise KeyboardInterrupt

    def _move_into(self, scratch: Path) -> None:
        os.chdir(scratch)
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
        sys.argv = ["notebook"]
        sys.path[:0] = ["", str(scratch)]

    def _report_deaths_to(self, trace: int) -> None:
        def exit_with_trace(status: int) -> NoReturn:
            if os.getpid() == self.pid:
                faulthandler.dump_traceback(trace, all_threads=False)
            _exit(status)

        os._exit = exit_with_trace
        faulthandler.enable(trace)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, trace, chain=True)
