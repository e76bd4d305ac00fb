"""The floor for `grader autograde`: prints the CPU seconds for the cells of this folder's notebooks.

Each runs in a fork of a plain IPython shell that has its imports done. Figures are drawn; nothing is kept.
"""

import json
import os
import re
import resource
import sys
from contextlib import suppress
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

ROUNDS = 2


def code_of(path):
    cells = json.loads(path.read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def seconds_in_forks(shell, notebooks):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for cells in notebooks:
        if (pid := os.fork()) == 0:
            for source in cells:
                with capture_output():
                    shell.run_cell(source, store_history=True)
            os._exit(0)
        os.waitpid(pid, 0)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    sys.path.insert(0, "")
    shell = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    shell.enable_gui = lambda gui=None: None
    notebooks = [code_of(path) for path in sorted(Path().glob("*.ipynb"))]
    everything = "\n".join(source for cells in notebooks for source in cells)
    for line in re.findall(r"(?m)^\s*((?:from \S+ )?import .*)", everything):
        with suppress(Exception):
            exec(line, {})
    print(min(seconds_in_forks(shell, notebooks) for _ in range(ROUNDS)))


if __name__ == "__main__":
    main()
