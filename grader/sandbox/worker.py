"""The sandbox process of an assignment: it loads a student's code, and answers the checks' calls."""

import pickle
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path
from typing import Any

from grader.checkkit.forbidden import forbid
from grader.checkkit.runner import Runner
from grader.runtime import libraries, randomness, shims
from grader.runtime.inputs import Code, Setup
from grader.runtime.program import Program
from grader.runtime.shell import Shell
from grader.sandbox import framing
from grader.sandbox.cell_worker import CellWorker


class Worker(CellWorker):
    def __init__(self, setup: Setup) -> None:
        """All that is the same for every student, so that a template does it once."""
        super().__init__(Shell.start(colours=False))
        warnings.simplefilter("ignore")
        self.setup, self._banned = setup, False
        shims.install(setup.self_check)
        randomness.replace_system_entropy()
        with tempfile.TemporaryDirectory() as folder, chdir(folder), shims.importing_from(folder):
            shims.lay_out(Path(folder), setup.data, {})
            self.program = Program(setup, self.shell)
            exec(setup.warm_up, dict(self.program.namespace))
        self.runner = Runner(self.program.namespace)
        self._forbidden_files = libraries.prepare(setup.forbidden)

    def ban_libraries(self) -> None:
        """It cannot be undone. A supervisor calls it early, so that its sandboxes need not."""
        if not self._banned:
            self._banned = True
            libraries.guard(self._forbidden_files, self.setup.banished)

    def load(self, code: Code, seed: int, skipped: list[int], needed_only: bool) -> dict[str, Any]:
        shims.lay_out(Path.cwd(), self.setup.data, code.helpers)
        randomness.reseed(seed)
        return self.program.load(code, skipped, needed_only, lambda *step: self.reply("step", list(step)))

    def show_output(self, language: str) -> None:
        """Cells are about to be run for the student to see."""
        self.shell.language = language
        shims.enable_self_check(self.program.namespace, language)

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
