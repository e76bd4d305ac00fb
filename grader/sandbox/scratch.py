"""Measuring and removing a scratch folder, whatever was left in it."""

import os
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    size: float
    entries: int


def usage_of(scratch: Path, most_entries: int, most_depth: int) -> Usage:
    """The size is infinite where it has too many entries, or folders too deep or closed to be measured."""
    total, entries, pending = 0, 0, [(str(scratch), 0)]
    while pending:
        folder, depth = pending.pop()
        try:
            with os.scandir(folder) as listing:
                for entry in listing:
                    entries += 1
                    if entries > most_entries or depth > most_depth:
                        return Usage(float("inf"), entries)
                    total += entry.stat(follow_symlinks=False).st_size
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return Usage(float("inf"), entries)
    return Usage(total, entries)


def remove_scratch(scratch: Path) -> None:
    """Inner folders are moved to the top first: shutil.rmtree fails on deep or closed ones."""
    pending = [scratch]
    while pending:
        folder = pending.pop()
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                pending.append(Path(entry.path).rename(scratch / os.urandom(12).hex()))
            else:
                os.unlink(entry.path)
        if folder != scratch:
            folder.rmdir()
    scratch.rmdir()
