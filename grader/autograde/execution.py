"""Running one notebook's cells in a sandbox, from outside it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
import psutil

from grader import limits
from grader.autograde.folders import WorkingFolder, within
from grader.autograde.profile import Allowance
from grader.errors import GraderError
from grader.runtime.outputs import Output
from grader.sandbox.cells import run_cell
from grader.sandbox.client import Sandbox, Stopped
from grader.sandbox.launching import Forks
from grader.texts import pick, say

STOPPED = "KernelDied"
"""The name of the error in a cell that ended its sandbox."""
RESTARTS = 10
NOTEBOOK_OUTPUT_BYTES = 64 * limits.MB
_SECONDS_TO_ENTER = 60


@dataclass
class Cell:
    source: str
    timeout: float
    outputs: list[Any] = field(default_factory=list)
    timed_out: bool = False
    stopped: str = ""
    """Why it ended its sandbox, as `Stopped.cause` has it."""


def error_output(name: str, value: str) -> Any:
    return nbformat.v4.new_output("error", ename=name, evalue=value, traceback=[f"{name}: {value}"])


def language_of(notebook: Any) -> str:
    """For our notices among the outputs: Chinese where the text has its characters and no Japanese kana."""
    text = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return "zh" if re.search("[\u4e00-\u9fff]", text) and not re.search("[\u3040-\u30ff]", text) else "en"


class Execution:
    """After a cell that ends the sandbox, the notebook starts again without that cell."""

    def __init__(self, forks: Forks, allowance: Allowance, folder: WorkingFolder, language: str = "en"):
        self._forks, self._allowance, self._folder, self._language = forks, allowance, folder, language

    def run(self, cells: list[Cell], *, keep_files: bool) -> None:
        """Fills in each cell."""
        self._reached = 0
        for _ in range(1 + RESTARTS):
            sandbox = Sandbox(self._forks, None, self._allowance.quota())
            try:
                self._enter(sandbox)
                self._run_in(sandbox, cells)
                if sandbox.alive:
                    if keep_files:
                        self._keep_files(sandbox)
                    return
            finally:
                if sandbox.alive:
                    sandbox.close()
        for cell in cells[self._reached :]:
            cell.outputs = [error_output(STOPPED, self._say("not_run"))]

    def _enter(self, sandbox: Sandbox) -> None:
        sandbox.watchdog.excuse_files(*self._folder.size())
        folder = self._folder.lay_out(sandbox.scratch, self._allowance.paths)
        home = within(sandbox.scratch, Path.home())
        sandbox.watchdog.allow(_SECONDS_TO_ENTER)
        try:
            kind, problem = sandbox.ask("enter", str(folder), str(home), self._language)
        except Stopped as stopped:
            kind, problem = "error", stopped
        if kind != "ok":
            raise GraderError(f"A sandbox could not take up its folder: {problem}")

    def _run_in(self, sandbox: Sandbox, cells: list[Cell]) -> None:
        room = NOTEBOOK_OUTPUT_BYTES
        for number, cell in enumerate(cells, 1):
            if cell.stopped:
                continue
            self._reached = max(self._reached, number)
            ran = run_cell(sandbox, cell.source, number, cell.timeout)
            cell.timed_out = bool(ran.stopped and ran.stopped.cause == "timeout")
            if ran.stopped and not sandbox.alive:
                cell.stopped = ran.stopped.cause
                cell.outputs = [error_output(STOPPED, self._explain(ran.stopped))]
                return
            room -= len(repr(ran.outputs))
            cell.outputs = nbformat.from_dict(ran.outputs if room > 0 else self._in_brief(ran.outputs))

    def _in_brief(self, outputs: list[Output]) -> list[Any]:
        """Only what decides the points."""
        brief = [nbformat.v4.new_output("stream", name="stdout", text=self._say("output_left_out"))]
        for output in outputs:
            if output["output_type"] == "error":
                return [*brief, error_output(output["ename"][:200], output["evalue"][:200])]
            if output.get("name") == "stderr":
                return [*brief, output | {"text": output["text"][:200]}]
            if output["output_type"] == "execute_result":
                value = {"text/plain": output["data"].get("text/plain", "")[:200]}
                return [*brief, output | {"data": value, "metadata": {}}]
        return brief

    def _keep_files(self, sandbox: Sandbox) -> None:
        sandbox.watchdog.stop()  # which kills all that runs there
        while any(map(_is_running, self._forks.members())):
            time.sleep(0.002)
        if not sandbox.watchdog.is_past_disk():
            self._folder.bring_back()

    def _explain(self, stopped: Stopped) -> str:
        sizes = {"memory": self._allowance.memory_mb, "disk": self._allowance.disk_mb}
        cause = stopped.cause if stopped.cause in (*sizes, "timeout", "processes") else "crash"
        return f"{self._say(cause, **sizes)} {self._say('restarted')}"

    def _say(self, key: str, **values: object) -> str:
        return pick(say(f"autograde.{key}", **values), self._language)


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False
