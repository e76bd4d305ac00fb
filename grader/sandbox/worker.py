"""The sandbox process of an assignment: it loads a student's code, and answers the checks' calls."""

import io
import multiprocessing
import os
import pickle
import tempfile
import threading
import traceback
import warnings
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from grader.checkkit.forbidden import forbid
from grader.checkkit.runner import Runner
from grader.errors import SetupFailed
from grader.runtime import libraries, randomness, recurring, shims
from grader.runtime.inputs import SETUP_FILE, CheckStart, Code, Setup
from grader.runtime.program import Program
from grader.runtime.stand_ins import ReferenceEnd, StudentEnd
from grader.runtime.tolerant_shell import TolerantShell
from grader.sandbox import framing, wire
from grader.sandbox.cell_worker import CellWorker


class Worker(CellWorker):
    def __init__(self, setup: Setup) -> None:
        """All that is the same for every student, so that a template does it once."""
        super().__init__(shell := TolerantShell.start(colours=False))
        warnings.simplefilter("ignore")
        self.setup, self._banned = setup, False
        shims.install(setup.self_check)
        randomness.replace_system_entropy()
        with tempfile.TemporaryDirectory() as folder, chdir(folder), shims.importing_from(folder):
            shims.lay_out(Path(folder), setup.data)
            try:
                self.program = Program(setup, shell, self.is_students)
                exec(setup.warm_up, dict(self.program.namespace))
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                line = next((frame.lineno for frame in frames if frame.filename == SETUP_FILE), None)
                statement = setup.prelude.split("\n")[line - 1].partition("#")[0].strip() if line else ""
                raise SetupFailed(statement, f"{type(error).__name__}: {error}"[:300]) from None
        recurring.answer_in_advance()
        self.runner = Runner(self.program.namespace)
        self._forbidden_files = libraries.prepare(setup.forbidden)
        self._line_lock: Any = threading.RLock()
        self._end: StudentEnd | ReferenceEnd | None = None

    def ban_libraries(self) -> None:
        """It cannot be undone. A supervisor calls it early, so that its sandboxes need not."""
        if not self._banned:
            self._banned = True
            libraries.guard(self._forbidden_files, self.setup.banished)

    def load(self, code: Code, seed: int, until: int | None) -> dict[str, Any] | None:
        shims.lay_out(self.scratch, code.files() | self.setup.data)
        randomness.reseed(seed)
        self.program.read(code, self.scratch, lambda step: self._ask_judge("step", [*step]))
        return self.load_more(until)

    def load_more(self, until: int | None) -> dict[str, Any] | None:
        self._end_check()
        forbid(())
        self.program.run(until)
        shims.discard_output()
        return self.program.report() if until is None else None

    def show_output(self, language: str) -> None:
        """Cells are about to be run for the student to see."""
        self.shell.language = language
        shims.lay_out(self.scratch, self.setup.public_checks)
        shims.enable_self_check(self.program.namespace, language)

    def run(self, request: bytes, start: CheckStart | None) -> Any:
        if start:
            self._end_check()
            randomness.reseed(start.seed)
            warnings.simplefilter("ignore")
            forbid(tuple(set(start.forbidden) - set(self.setup.banished)))
            self.runner = Runner(self.program.namespace)
            self.runner.call_back = partial(self._exchange, kind="callback")
            if start.replaced:
                self._line_lock = multiprocessing.RLock()
                self._end = StudentEnd(lambda request: self._exchange(wire.encode(request)))
                own = [self.program.answers[name].value for name in self.setup.levels[start.level]]
                self._end.replace(list(start.replaced), self.program.namespace, own, self.scratch)
        return wire.stacked(self.runner.answer(request))

    def become_reference(self, source: str) -> None:
        """This sandbox is never given a student's code."""
        shims.lay_out(self.scratch, self.setup.data)
        exec(compile(source, "<reference>", "exec"), self.program.namespace)
        self._line_lock = multiprocessing.RLock()

    def offer(self, names: tuple[str, ...]) -> None:
        self._end = ReferenceEnd(self._exchange, {name: self.program.namespace[name] for name in names})

    def serve_other_sandbox(self, request: Any) -> bytes:
        assert self._end
        reply: bytes = self._end.serve(request)
        return wire.encode(reply) if isinstance(self._end, StudentEnd) else reply

    def _end_check(self) -> None:
        if isinstance(self._end, StudentEnd):
            self._end.undo.close()
        self._end = None

    def _exchange(self, request: Any, kind: str = "ask") -> Any:
        """Any thread or child process may use the line, one at a time."""
        with self._line_lock:
            leader, self.pid = self.pid, os.getpid()
            try:
                return self._ask_judge(kind, request)
            finally:
                self.pid = leader

    def _ask_judge(self, kind: str, value: Any) -> Any:
        self.reply(kind, value)
        while (request := self.receive())[0] != "resume":
            self.answer(*request)
        return request[1][0]


if __name__ == "__main__":  # --no-sandbox: a fresh, unconfined interpreter, which needs no fork
    try:
        with redirect_stdout(io.StringIO()):  # standard output is for replies
            worker = Worker(pickle.loads(framing.receive(0)))
    except SetupFailed as failure:
        framing.send(1, wire.encode(["setup", list(failure.args)]))
    else:
        worker.serve(Path.cwd(), confine=lambda scratch: None)
