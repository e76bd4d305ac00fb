"""What a sandbox may read: libraries and fonts, and never the course or the class."""

import os
import site
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

_SYSTEM_FILES = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom", "/dev/zero",
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/zoneinfo", "/etc/localtime",
    "/proc/cpuinfo", "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu", "/System/Library", "/Library/Fonts",
)  # fmt: skip
_NEVER_LIBRARIES = {"grader", "solutions", "assignments", "tests", "submitted", "share", "bin"}


def readable_paths() -> list[Path]:
    elsewhere = [path.resolve() for paths in _libraries_elsewhere().values() for path in paths]
    found = {*_standard_paths(), *elsewhere}
    return [path for path in sorted(found) if not found & set(path.parents)]


def library_finders() -> dict[str, "Finder"]:
    """For `sys.path_importer_cache`. Python's own finders list their folder, which a sandbox may not."""
    return {entry: Finder(entry, paths) for entry, paths in _libraries_elsewhere().items()}


class Finder:
    def __init__(self, entry: str, paths: list[Path]) -> None:
        names = {path.name.split(".")[0] for path in paths}
        self._specs = {name: PathFinder.find_spec(name, [entry]) for name in names}

    def find_spec(self, name: str, target: object = None) -> ModuleSpec | None:
        return self._specs.get(name)


def _standard_paths() -> set[Path]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    python += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    return {Path(path).resolve() for path in [*python, *_SYSTEM_FILES] if os.path.exists(path)}


@cache
def _libraries_elsewhere() -> dict[str, list[Path]]:
    """By entry of sys.path. Never all of one, since the course or the class may lie there too."""
    standard, found = _standard_paths(), {}
    for entry in filter(os.path.isabs, sys.path):
        folder = Path(entry).resolve()
        if not standard & {folder, *folder.parents} and not {"solutions", "submitted"} & set(
            folder.parts[-3:]
        ):
            with suppress(OSError):
                found[entry] = _libraries_in(folder)
    return found


def _libraries_in(folder: Path) -> list[Path]:
    """Modules, packages, and whatever else an installer has recorded."""
    records = [record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD")]
    installed = {line.split(",")[0].split("/")[0] for record in records for line in record.splitlines()}
    return [
        path
        for path in folder.iterdir()
        if path.name not in _NEVER_LIBRARIES and os.path.exists(path)
        if path.name in installed or path.suffix in (".py", ".so") or os.path.exists(path / "__init__.py")
    ]
