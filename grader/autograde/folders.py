"""A notebook's folder inside a sandbox, and the files that come back from it.

The scratch folder stands for the root of the file system. So `../../../data` and `~/data` lead where they
would under nbgrader: to a link to the real thing if the instructor allows it, and otherwise to nothing.
"""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path


def _files_in(folder: Path) -> dict[str, os.stat_result]:
    """The plain files, by relative name. Strings, since pathlib would take longer than the copying."""
    found, start = {}, len(str(folder)) + 1
    for parent, _, names in os.walk(folder):
        for path in (f"{parent}/{name}" for name in names):
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(path)).st_mode):
                    found[path[start:]] = status
    return found


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_size, status.st_mtime_ns, status.st_ino


def _is_protected(name: str) -> bool:
    """nbgrader takes these for the record. A folder of such a name would be in their way."""
    first = name.partition("/")[0].casefold()
    return first.endswith(".ipynb") or first == "timestamp.txt"


def within(scratch: Path, real: Path) -> Path:
    return scratch / real.relative_to(real.anchor)


class WorkingFolder:
    def __init__(self, given: Path, place: Path) -> None:
        """`given` holds the files that the notebook starts with. `place` is where nbgrader would run it."""
        self._given, self._place, self._files = given, place, _files_in(given)
        self._folders = {os.path.dirname(name) for name in self._files}

    def size(self) -> tuple[int, int]:
        """In files and folders, and in bytes."""
        return len(self._files) + len(self._folders), sum(file.st_size for file in self._files.values())

    def lay_out(self, scratch: Path, allowed: tuple[Path, ...]) -> Path:
        self._copy = within(scratch, self._place)
        for folder in {"", *self._folders}:
            (self._copy / folder).mkdir(parents=True, exist_ok=True)
        for name, status in self._files.items():
            copy = shutil.copyfile(f"{self._given}/{name}", f"{self._copy}/{name}")
            os.utime(copy, (status.st_atime, status.st_mtime - 2))  # so that even a prompt write shows
            if status.st_mode & stat.S_IXUSR:
                os.chmod(copy, 0o700)
        for path in set(allowed):
            if not set(allowed) & set(path.parents):
                within(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                within(scratch, path).symlink_to(path)
        within(scratch, Path.home()).mkdir(parents=True, exist_ok=True)
        self._before = {name: _version(status) for name, status in _files_in(self._copy).items()}
        return self._copy

    def bring_back(self) -> None:
        """Call this only once nothing runs in the sandbox."""
        if self._copy.resolve() != self._copy:  # it, or a folder above it, has been swapped for a link
            return
        after = _files_in(self._copy)
        for name in self._before.keys() - after.keys():
            if not _is_protected(name):
                (self._given / name).unlink()
        for name, status in after.items():
            if _version(status) != self._before.get(name) and not _is_protected(name):
                # A file that cannot be read, or whose name is now a folder's, stays behind.
                with suppress(PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError):
                    (self._given / name).parent.mkdir(parents=True, exist_ok=True)
                    (self._given / name).unlink(missing_ok=True)  # nbgrader leaves files read-only
                    shutil.copyfile(self._copy / name, self._given / name)
