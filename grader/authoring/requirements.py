"""Whether a student who installs a handout's requirements.txt can run its notebook."""

import ast
import re
from contextlib import suppress
from importlib import metadata

from grader.course.model import Assignment
from grader.course.sources import read_source


def unlisted_packages(assignment: Assignment) -> list[str]:
    """Those that the notebook imports, and that are neither listed nor needed by one that is."""
    path = assignment.handout / "requirements.txt"
    if not path.exists():
        return []
    installed = _names(read_source(path).splitlines())
    for name in installed:
        with suppress(metadata.PackageNotFoundError):
            needs = [line for line in metadata.requires(name) or () if "extra ==" not in line]
            installed += [need for need in _names(needs) if need not in installed]
    providers = metadata.packages_distributions()
    wanted = [_names(providers[module]) for module in _imported(assignment) & providers.keys()]
    return sorted({names[0] for names in wanted if set(names).isdisjoint(installed)})


def _names(requirements: list[str]) -> list[str]:
    found = (re.match(r"\w[\w.-]*", line.strip()) for line in requirements)
    return [re.sub(r"[_.]", "-", name[0].lower()) for name in found if name]


def _imported(assignment: Assignment) -> set[str]:
    modules = []
    for cell in assignment.handout_cells[assignment.languages[0]]:
        for node in ast.walk(ast.parse(cell.source if cell.kind == "code" else "")):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules.append(node.module or "")
    return {module.partition(".")[0] for module in modules}
