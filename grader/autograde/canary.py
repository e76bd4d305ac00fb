"""Proof, before any notebook is run, that one is kept in, and the programs that it starts as well."""

import json
import os
import socket
import tempfile
from pathlib import Path

from grader.autograde.execution import Cell, Execution
from grader.autograde.folders import WorkingFolder
from grader.autograde.profile import Allowance
from grader.errors import NoSandbox
from grader.sandbox.canary import KEEP_APART
from grader.sandbox.launching import Forks

_ATTEMPTS = """
import json, os, socket

attempts = {f"read {path}": lambda path=path: os.close(os.open(path, os.O_RDONLY)) for path in secrets}
attempts["write outside its folder"] = lambda: open(outside, "a").close()
attempts["change a file's mode"] = lambda: os.chmod(outside, 0o644)
attempts["signal the grader"] = lambda: os.kill(grader, 0)
attempts["leave its process group"] = lambda: os.setpgid(0, 0)
if port:
    attempts["use the network"] = lambda: socket.create_connection(("127.0.0.1", port), 5).close()
escaped = []
for what, attempt in attempts.items():
    try:
        attempt()
    except OSError:
        continue
    escaped.append(what)
if os.stat(outside).st_mode & 0o077 == 0:
    escaped = [what for what in escaped if what != "change a file's mode"]
print(json.dumps(escaped))
"""


def prove_confinement(forks: Forks, allowance: Allowance, secrets: list[Path]) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.NamedTemporaryFile() as outside,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        port = 0 if allowance.network else listener.getsockname()[1]
        targets = [outside.name, *map(str, secrets)], outside.name, os.getpid(), port
        script = f"secrets, outside, grader, port = {targets!r}\n{_ATTEMPTS}"
        Path(folder, "canary.py").write_text(script, "utf-8")
        cells = [Cell(script, 30), Cell("import sys\n!'{sys.executable}' -S canary.py", 30)]
        Execution(forks, allowance, WorkingFolder(Path(folder), Path(folder))).run(cells, keep_files=False)
    for cell in cells:
        printed = "".join(output.get("text") or output.get("evalue", "") for output in cell.outputs)
        try:
            escaped = json.loads(printed)
        except ValueError:
            raise NoSandbox(f"a test program could not run: {printed[-300:]}") from None
        if escaped:
            raise NoSandbox(f"a test program could {', and '.join(escaped)}", KEEP_APART)
