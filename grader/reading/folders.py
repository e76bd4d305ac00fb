"""Which files of a folder a person made."""

import os
from pathlib import Path

from grader.reading.model import Unreadable
from grader.texts import say

MAX_FILES = 2000

_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "venv", "site-packages", "node_modules"}


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name was left by a system, an editor or a package manager."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def submitted_files(folder: Path) -> dict[str, Path]:
    """One student's regular files, by path within `folder`, the shallowest first. No link is followed."""
    files: dict[str, Path] = {}
    folders = [""]
    for parent in folders:
        try:
            with os.scandir(folder / parent) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            raise Unreadable(
                say("reading.cannot_open", file=as_text(parent or "."), cause=error.strerror)
            ) from None
        if parent and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            if is_clutter(entry.name) or entry.name == "timestamp.txt":  # nbgrader's
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{parent}{entry.name}/")
            elif entry.is_file(follow_symlinks=False):
                files[parent + entry.name] = Path(entry.path)
        if len(files) + len(folders) - 1 > MAX_FILES:
            raise Unreadable(say("reading.too_many_files", limit=MAX_FILES))
    return files


def by_relative_path(paths: list[Path]) -> dict[str, Path]:
    """Files that were named one by one, by path within the folder that holds them all."""
    paths = [Path(os.path.abspath(path)) for path in paths]
    common = os.path.commonpath([path.parent for path in paths]) if paths else ""
    return {path.relative_to(common).as_posix(): path for path in paths}


def as_text(file: str) -> str:
    """A name on disk need not be valid text."""
    return file.encode(errors="replace").decode()
