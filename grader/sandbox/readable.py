"""What a sandbox may read: libraries and fonts, and never the course or the class."""

import os
import site
import sys
import sysconfig
from pathlib import Path

_SYSTEM_FILES = (
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom", "/dev/zero",
    "/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/zoneinfo", "/etc/localtime",
    "/proc/cpuinfo", "/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/cpu", "/System/Library", "/Library/Fonts",
)  # fmt: skip


def readable_paths() -> list[Path]:
    """Libraries only. Never sys.path, where an editable install puts the course."""
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    python += [*site.getsitepackages(), site.getusersitepackages(), f"{sys.base_prefix}/lib"]
    found = {Path(path).resolve() for path in [*python, *_SYSTEM_FILES] if os.path.exists(path)}
    return [path for path in sorted(found) if not found & set(path.parents)]
