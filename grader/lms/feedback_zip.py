"""The feedback pages as one zip."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from grader.classroom.folder import ClassFolder


def zip_feedback(path: Path, folder: ClassFolder, assignment: str, students: Iterable[str]) -> int:
    """One page for each student who has one, named by their id. Returns how many."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        partial = Path(scratch, path.name)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for student in students:
                if (page := folder.feedback(assignment, student)).exists():
                    archive.write(page, f"{student}_{page.name}")
            count = len(archive.filelist)
        partial.replace(path)
    return count
