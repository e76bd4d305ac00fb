"""Digests of everything that a score depends on, so that nothing is graded twice and nothing stays stale."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from grader.course.model import Assignment, files_under

_PACKAGES = ("checkkit", "course", "judge", "reading", "runtime", "sandbox")
_MODULES = ("api.py", "files.py", "limits.py", "results.py", "texts/catalogue.py")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas")


def of_engine(engine: Path = Path(__file__).parents[1]) -> str:
    """The code that makes a result, and the words that are stored in one. Reports and pages are not in it."""
    files = [item for package in _PACKAGES for item in files_under(engine / package).items()]
    names = [*_MODULES, *(f"texts/{area}.toml" for area in ("checks", *_PACKAGES))]
    files += [(name, engine / name) for name in names if (engine / name).exists()]
    return _digest(repr([*map(version, _LIBRARIES)]), files)


def of_graders(assignment: Assignment, seed: int, confined: bool) -> str:
    """A lesson's prose and the known answers decide no score, and the handout's checkkit is only a copy."""
    notebooks = tuple(map(assignment.notebook_name, assignment.languages))
    own, given = files_under(assignment.folder).items(), assignment.handout_files().items()
    files = [(name, path) for name, path in own if not name.startswith(("known/", "lesson."))]
    files += [(name, path) for name, path in given if not name.startswith(("checkkit/", *notebooks))]
    files += [(path.name, path) for path in sorted(assignment.folder.parent.glob("*.py"))]
    cells = [cell for cells in assignment.handout_cells.values() for cell in cells]
    without_prose = [cell for cell in cells if not cell.id.startswith("text-")]
    return _digest(ascii([of_engine(), seed, confined, without_prose]), files)


def _digest(start: str, files: Iterable[tuple[str, Path]]) -> str:
    digest = hashlib.sha256(start.encode())
    for name, path in files:
        digest.update(ascii(name).encode())
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
