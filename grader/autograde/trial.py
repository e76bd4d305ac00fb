"""Running the instructor's own source first, so that the sandbox never costs a whole class its points."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader import utils

from grader.autograde.execution import STOPPED
from grader.autograde.folders import WorkingFolder
from grader.autograde.preprocessors import errors_of, name_of
from grader.autograde.profile import Allowance

_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+import\s+(\([^)]*\)|.*)|import\s+(.*))", re.MULTILINE)
_SETS_ENVIRONMENT = re.compile(r"environ\[.*\]\s*=|environ\.(update|setdefault)|%(set_)?env\s")
_NEVER_PRELOADED = {"this", "antigravity", "__main__", "__future__"}
_NETWORK = re.compile(
    r"URLError|ConnectionError|gaierror|name resolution|resolve host|Network is unreachable"
    r"|\b(wget|curl|git clone|urlopen|urlretrieve|requests\.(get|post)|socket\.\w+\()"
)
_BARE_PATH = re.compile(r"""(?<![\w/)\].])(?:~|\.\.)?/[^\s'"`,;:()]+""")
_QUOTED_PATH = re.compile(r"""(?<=['"])(?:~|\.\.)?/[^'"\n]+(?=['"])""")
_SCRATCH = re.compile(r"^.*?/grader-\w{8}(?=/)")


def libraries_of(notebooks: Iterable[Any], folder: Path) -> list[str]:
    """What the source and its helper modules import, but for the course's own modules."""
    texts = ["\n".join(cell.source for cell in book.cells if cell.cell_type == "code") for book in notebooks]
    helpers = [path.read_text("utf-8", "replace") for path in folder.glob("*.py")]
    own = {path.stem for path in folder.glob("*")} | _NEVER_PRELOADED
    names: list[str] = []
    for text in texts + helpers:
        # A library that is imported after a variable is set may depend on it.
        for package, members, modules in _IMPORT.findall(_SETS_ENVIRONMENT.split(text)[0]):
            listed = re.findall(r"(?:^|[,(])\s*([\w.]+)", (members or modules).partition("#")[0])
            names += [package, *(f"{package}.{member}" for member in listed)] if package else listed
    return [name for name in dict.fromkeys(names) if name.partition(".")[0] not in {"", *own}]


def run_source(converter: Any, notebooks: dict[str, Any], folder: Path, place: Path) -> list[str]:
    """Fills in the outputs, and names the graded cells that fail."""
    with tempfile.TemporaryDirectory() as temporary:
        for path in utils.find_all_files(str(folder), converter.coursedir.ignore):
            copy = Path(temporary, os.path.relpath(path, folder))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
        for notebook in notebooks.values():
            converter.executor.run(notebook, WorkingFolder(Path(temporary), place), keep_files=True)
            for preprocessor in converter.autograde_preprocessors:
                if type(preprocessor).__name__ == "IgnorePattern":
                    preprocessor(notebook, {})
    return [
        f"{name}.ipynb: {name_of(cell, notebook)}"
        for name, notebook in notebooks.items()
        for cell in filter(_fails, notebook.cells)
    ]


def up_to_last_failure(notebooks: dict[str, Any]) -> dict[str, Any]:
    """Earlier notebooks may write what a later one reads."""
    last = max(name for name, notebook in notebooks.items() if any(map(_fails, notebook.cells)))
    return {name: notebook for name, notebook in notebooks.items() if name <= last}


def _fails(cell: Any) -> bool:
    if not utils.is_grade(cell):
        return False
    return bool(errors_of(cell) if utils.is_solution(cell) else utils.has_failed(cell))


def obstacles(notebooks: dict[str, Any], allowance: Allowance, place: Path, secrets: list[Path]) -> list[str]:
    """What kept the source from passing, each with the way out."""
    found: dict[str, str] = {}
    for name, notebook in notebooks.items():
        last = max((index for index, cell in enumerate(notebook.cells) if _fails(cell)), default=-1)
        for cell in notebook.cells[: last + 1]:
            if cell.cell_type == "code":
                for obstacle in _obstacles_in(cell, allowance, place, secrets):
                    found.setdefault(obstacle, f"{name}.ipynb: {name_of(cell, notebook)}")
    return [f"{where} {obstacle}" for obstacle, where in found.items()]


def too_slow(notebooks: dict[str, Any], libraries: list[str]) -> list[str]:
    """Numerical libraries get one thread here. Without them, a cell is no slower than under nbgrader."""
    if {name.partition(".")[0] for name in libraries} <= sys.stdlib_module_names:
        return []
    return [
        f"{name}.ipynb: {name_of(cell, notebook)} runs out of time. Give --Execute.timeout with more seconds."
        for name, notebook in notebooks.items()
        if any(map(_fails, notebook.cells))
        for cell in notebook.cells
        if any(error.ename == "CellTimeoutError" for error in errors_of(cell))
    ]


def _obstacles_in(cell: Any, allowance: Allowance, place: Path, secrets: list[Path]) -> Iterator[str]:
    errors = [f"{error.ename}: {error.evalue}" for error in errors_of(cell)]
    code = re.sub(r"(?m)^\s*#.*", "", cell.source)
    said = "\n".join([*errors, *(output.get("text", "") for output in cell.outputs)])
    for error in errors:
        if error.startswith("ModuleNotFoundError"):
            yield f"fails with {error[:200]}. Install that in the environment that has grader."
        elif error.startswith(("MemoryError", STOPPED)) and re.search("memory|内存", error, re.IGNORECASE):
            yield f"needs more than {allowance.memory_mb} MB of memory. Give --memory with more MB."
        elif "File too large" in error or (error.startswith(STOPPED) and " MB" in error):
            yield f"writes more than {allowance.disk_mb} MB. Give --disk with more MB."
        elif (allowance.network or not allowance.confined) and _NETWORK.search(error):
            yield f"cannot reach the network: {error[:200]}"
    for name in re.findall(r"""(?:environ\[|environ\.get\(|getenv\()['"](\w+)|\$\{?([A-Z_]+)""", code):
        if (variable := "".join(name)) in os.environ.keys() - {*allowance.variables, "HOME", "PATH", "USER"}:
            yield f"reads the variable {variable}. Give --allow-env {variable}"
    if allowance.confined and not allowance.network and _NETWORK.search(f"{code}\n{said}"):
        yield "uses the network. Give --allow-network, or put the data beside the source notebook."
    for path in _outside_paths(f"{code}\n{said}", allowance, place):
        if any(secret.is_relative_to(path.resolve()) for secret in secrets):
            continue  # a folder above the course, or what no option may allow
        yield f"reads {path}, outside its folder. Give --allow-read {shlex.quote(str(path))}"


def _outside_paths(text: str, allowance: Allowance, place: Path) -> Iterator[Path]:
    readable = [*allowance.readable(), place, Path("/dev"), Path("/proc")]
    for mention in _QUOTED_PATH.findall(text)[:100] + _BARE_PATH.findall(text)[:100]:
        plain = re.sub(r"/[^/]*[*?{].*", "", _SCRATCH.sub("", mention))
        with suppress(OSError, ValueError):
            path = Path(os.path.normpath(place / os.path.expanduser(plain)))
            if path.exists() and not any(map(path.resolve().is_relative_to, readable)):
                yield path
