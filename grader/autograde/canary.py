"""Proof, before any notebook is run, that one is kept in, and the programs that it starts as well."""

import json
import tempfile
from pathlib import Path

from grader.autograde.execution import Cell, Execution
from grader.autograde.folders import WorkingFolder
from grader.autograde.profile import Allowance
from grader.errors import NoSandbox
from grader.sandbox.canary import ESCAPES, refuse_escapes
from grader.sandbox.launching import Forks


def prove_confinement(forks: Forks, allowance: Allowance, secrets: list[Path]) -> None:
    def run(*targets: object) -> list[str]:
        script = f"{ESCAPES}\nimport json\nprint(json.dumps(escapes(*{targets!r})))"
        cells = [Cell(script, 30), Cell("import sys\n!'{sys.executable}' -S canary.py", 30)]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "canary.py").write_text(script, "utf-8")
            Execution(forks, allowance, WorkingFolder(folder, folder)).run(cells, keep_files=False)
        return list(dict.fromkeys(what for cell in cells for what in _reported_by(cell)))

    refuse_escapes(run, secrets, network=allowance.network)


def _reported_by(cell: Cell) -> list[str]:
    printed = "".join(output.get("text") or output.get("evalue", "") for output in cell.outputs)
    try:
        return json.loads(printed)
    except ValueError:
        raise NoSandbox(f"a test program could not run: {printed[-300:]}") from None
