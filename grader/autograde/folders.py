"""A notebook's folder inside a sandbox, and the files that come back from it.

The scratch folder stands for the root of the file system. So `../../../data` and `~/data` lead where they
would under nbgrader: to a link to the real thing if the instructor allows it, and otherwise to nothing.
"""

import os
import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


def _files_in(folder: Path) -> dict[Path, tuple[int, int, int]]:
    """Each plain file's size, and what shows a change to it."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            with suppress(OSError):
                if stat.S_ISREG((status := path.lstat()).st_mode):
                    found[path.relative_to(folder)] = status.st_size, status.st_mtime_ns, status.st_ino
    return found


def _is_protected(name: Path) -> bool:
    """nbgrader takes these for the record. A folder of such a name would be in their way."""
    first = name.parts[0].casefold()
    return first.endswith(".ipynb") or first == "timestamp.txt"


def within(scratch: Path, real: Path) -> Path:
    return scratch / real.relative_to(real.anchor)


@dataclass
class WorkingFolder:
    given: Path
    """Holds the files that the notebook starts with."""
    place: Path
    """Where nbgrader would run it."""

    def size(self) -> tuple[int, int]:
        """In files and folders, and in bytes."""
        files = _files_in(self.given)
        folders = {parent for name in files for parent in name.parents}
        return len(files) + len(folders), sum(size for size, *_ in files.values())

    def lay_out(self, scratch: Path, allowed: tuple[Path, ...]) -> Path:
        self._copy = within(scratch, self.place)
        self._copy.mkdir(parents=True)
        for name in _files_in(self.given):
            (self._copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.given / name, self._copy / name)
            (self._copy / name).chmod(0o700 if os.access(self.given / name, os.X_OK) else 0o600)
            os.utime(self._copy / name, (0, (self.given / name).stat().st_mtime - 1))  # so any write shows
        for path in allowed:
            if not set(allowed) & set(path.parents):
                within(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                within(scratch, path).symlink_to(path)
        within(scratch, Path.home()).mkdir(parents=True, exist_ok=True)
        self._before = _files_in(self._copy)
        return self._copy

    def bring_back(self) -> None:
        """Call this only once nothing runs in the sandbox."""
        if self._copy.resolve() != self._copy:  # it, or a folder above it, has been swapped for a link
            return
        after = _files_in(self._copy)
        for name in self._before.keys() - after.keys():
            if not _is_protected(name):
                (self.given / name).unlink()
        for name, state in after.items():
            if state != self._before.get(name) and not _is_protected(name):
                # A file that cannot be read, or whose name is now a folder's, stays behind.
                with suppress(PermissionError, IsADirectoryError, NotADirectoryError, FileExistsError):
                    (self.given / name).parent.mkdir(parents=True, exist_ok=True)
                    with (self._copy / name).open("rb") as written:
                        (self.given / name).unlink(missing_ok=True)
                        with (self.given / name).open("wb") as kept:
                            shutil.copyfileobj(written, kept)
