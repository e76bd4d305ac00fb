"""The sandbox process: it confines itself, and only then is given a student's code.

It starts with requests on descriptor 0, replies on 1, and on 2 a pipe for where it was when it died.
"""

import faulthandler
import os
import pickle
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

from grader.checkkit.forbidden import forbid
from grader.checkkit.runner import Runner, describe
from grader.runtime import libraries, randomness, shims
from grader.runtime.inputs import Code, Setup
from grader.runtime.program import Program
from grader.sandbox import framing, wire

_exit = os._exit


class BaseWorker:
    """Answers each request by calling the method that it names."""

    def is_students(self, frame: FrameType) -> bool:
        return False

    def serve(self, scratch: Path, confine: Callable[[Path], None]) -> NoReturn:
        self.pid = os.getpid()
        requests, self.replies, trace = map(os.dup, (0, 1, 2))
        for descriptor in (0, 1, 2):
            os.dup2(null := os.open(os.devnull, os.O_RDWR), descriptor)
            os.close(null)
        try:
            self._move_into(scratch)
            self._report_deaths_to(trace)
            confine(scratch)
        except Exception as error:
            self._reply("error", f"{type(error).__name__}: {error}")
            _exit(1)
        self._reply("ok", None)
        spare_memory = [bytes(8 << 20)]  # untouched, and freed to report that memory ran out
        while True:
            try:
                action, arguments = pickle.loads(framing.receive(requests))
            except EOFError:
                _exit(0)
            try:
                self._reply("ok", getattr(self, action)(*arguments))
            except BaseException as error:
                if isinstance(error, MemoryError):
                    spare_memory.clear()
                found = describe(error, self.is_students)
                self._reply(
                    "error", found | {"kind": "MemoryError"} if isinstance(error, MemoryError) else found
                )

    def _reply(self, kind: str, value: Any) -> None:
        if os.getpid() != self.pid:  # a copy made by the student's fork must not answer too
            _exit(0)
        framing.send(self.replies, wire.encode([kind, value]))

    def _move_into(self, scratch: Path) -> None:
        os.chdir(scratch)
        tempfile.tempdir = os.environ["HOME"] = os.environ["TMPDIR"] = str(scratch)
        sys.argv = ["notebook"]

    def _report_deaths_to(self, trace: int) -> None:
        def exit_with_trace(status: int) -> NoReturn:
            if os.getpid() == self.pid:
                faulthandler.dump_traceback(trace, all_threads=False)
            _exit(status)

        os._exit = exit_with_trace
        faulthandler.enable(trace)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGUSR1, trace, chain=True)


class Worker(BaseWorker):
    def __init__(self, setup: Setup) -> None:
        """All that is the same for every student, so that a template does it once."""
        warnings.simplefilter("ignore")
        self.setup = setup
        shims.install()
        randomness.replace_system_entropy()
        self.program = Program(setup)
        self.runner = Runner(self.program.namespace)
        exec(setup.warm_up, dict(self.program.namespace))
        libraries.guard(setup.forbidden, setup.banished)

    def is_students(self, frame: FrameType) -> bool:
        return self.program.is_students(frame)

    def load(self, code: Code, seed: int, skipped: list[int], needed_only: bool) -> dict[str, Any]:
        shims.lay_out(Path.cwd(), self.setup.data, code.helpers)
        randomness.reseed(seed)
        return self.program.load(code, skipped, needed_only, lambda *step: self._reply("step", list(step)))

    def run(self, request: bytes, new_check: tuple[int, tuple[str, ...]] | None) -> Any:
        if new_check:
            seed, forbidden = new_check
            randomness.reseed(seed)
            warnings.simplefilter("ignore")
            forbid(tuple(set(forbidden) - set(self.setup.banished)))
            self.runner = Runner(self.program.namespace)
        return self.runner.answer(request)


if __name__ == "__main__":  # --no-sandbox: a fresh, unconfined interpreter, which needs no fork
    Worker(pickle.loads(framing.receive(0))).serve(Path.cwd(), confine=lambda scratch: None)
