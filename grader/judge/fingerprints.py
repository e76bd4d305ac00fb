"""Digests of everything that a score depends on, so that nothing is graded twice and nothing stays stale."""

import hashlib
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from grader.course.model import Assignment, files_under
from grader.reading.documents import MAX_FILE_MB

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
    files = [item for item in files_under(assignment.folder).items() if not item[0].startswith("known/")]
    files += assignment.handout_files().items()
    files += [(path.name, path) for path in sorted(assignment.folder.parent.glob("*.py"))]
    return _digest(repr([of_engine(), seed, confined]), files)


def of_submission(graders: str, folder: Path) -> str:
    """The time of handing in is left out: it changes the penalty, not what the checks find."""
    paths = sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    regular = [path for path in paths if path.is_file() and not path.is_symlink()]
    return _digest(
        graders, [(str(path.relative_to(folder)), path) for path in regular if path.name != "timestamp.txt"]
    )


def _digest(start: str, files: Iterable[tuple[str, Path]]) -> str:
    digest = hashlib.sha256(start.encode())
    for name, path in files:
        size = path.stat().st_size
        digest.update(ascii((name, size)).encode())
        if size <= MAX_FILE_MB * 2**20 and os.access(path, os.R_OK):  # any other is refused unread
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
