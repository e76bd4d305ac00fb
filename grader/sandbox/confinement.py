"""What a sandbox may touch: Landlock and seccomp on Linux, Seatbelt through nono on macOS."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader import limits
from grader.sandbox.readable import readable_paths

_PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 2
_LANDLOCK_SCOPES_SIGNALS = 6

libc = ctypes.CDLL(None, use_errno=True)


@dataclass(frozen=True)
class Profile:
    """What a kind of sandbox may do, beyond reading the libraries and writing in its folder."""

    quota: limits.Quota = limits.USUAL
    readable: tuple[Path, ...] = ()
    programs: bool = False
    """Whether files that it can read may be run. On Linux, `more_rules` must allow the calls too."""
    network: bool = False
    """Likewise."""
    more_rules: Callable[[Any], None] | None = None
    """Adds to the seccomp filter."""


def prepare(profile: Profile) -> Callable[[Path], None]:
    """Do the slow part once. The result confines the calling process, for good, to a scratch folder."""
    readable = [*readable_paths(), *profile.readable]
    confine = (_prepare_linux if sys.platform == "linux" else _prepare_macos)(readable, profile)

    def apply(scratch: Path) -> None:
        for limit, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_FSIZE, profile.quota.scratch_bytes),
            (resource.RLIMIT_NOFILE, limits.OPEN_FILES),
            (resource.RLIMIT_CPU, profile.quota.orphan_cpu_seconds),
        ):
            _lower(limit, most)
        confine(scratch)

    return apply


def _lower(limit: int, most: int) -> None:
    _, hard = resource.getrlimit(limit)
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(limit, (most, most))


def _prepare_linux(readable: list[Path], profile: Profile) -> Callable[[Path], None]:
    import py_landlock as landlock
    from py_landlock.abi import get_supported_fs, get_supported_scope
    from py_landlock.prctl import set_no_new_privs

    from grader.sandbox.syscalls import compile_filter, install_filter

    version = landlock.get_abi_version()
    access, known = landlock.AccessFs, get_supported_fs(version)
    handled = landlock.RulesetAttr(handled_access_fs=known, scoped=get_supported_scope(version))
    write_file = (access.READ_FILE | access.WRITE_FILE | access.TRUNCATE) & known
    edit = (
        access.READ_DIR
        | access.MAKE_REG
        | access.MAKE_DIR
        | access.REMOVE_FILE
        | access.REMOVE_DIR
        | access.REFER
    )
    read = access.READ_FILE | (access.EXECUTE if profile.programs else 0)
    write_folder = int((read | write_file | edit) & known)
    rules = [(str(path), int(read | (access.READ_DIR if path.is_dir() else 0))) for path in readable]
    rules += [(os.devnull, int(write_file)), ("/proc/self/maps", int(access.READ_FILE))]
    instructions = compile_filter(
        signals_are_scoped=version >= _LANDLOCK_SCOPES_SIGNALS, more_rules=profile.more_rules
    )
    # Root keeps only the right to read, without which it could not use a Python in someone's home.
    kept = 1 << _CAP_DAC_READ_SEARCH if _capabilities()[1] >> _CAP_DAC_READ_SEARCH & 1 else 0

    def confine(scratch: Path) -> None:
        pages = int(Path("/proc/self/statm").read_bytes().split()[0])
        _lower(resource.RLIMIT_AS, pages * resource.getpagesize() + profile.quota.memory_bytes)
        if libc.capset((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)(kept, kept)):
            raise OSError(ctypes.get_errno(), "capabilities could not be dropped")
        libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
        set_no_new_privs()
        ruleset = landlock.create_ruleset(handled)
        for path, allowed in [*rules, (str(scratch), write_folder)]:
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=allowed, parent_fd=descriptor))
            if not path.startswith(
                "/proc/self"
            ):  # which gets a new inode, and no rule, once nothing holds it
                os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)
        install_filter(libc, instructions)

    return confine


def _capabilities() -> list[int]:
    """The effective, permitted and inheritable sets: low halves, then high halves."""
    sets = (ctypes.c_uint32 * 6)()
    libc.capget((ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), sets)
    return list(sets)


def _prepare_macos(readable: list[Path], profile: Profile) -> Callable[[Path], None]:
    import nono_py as nono

    def confine(scratch: Path) -> None:
        allowed = nono.CapabilitySet()
        for path in readable:
            (allowed.allow_path if path.is_dir() else allowed.allow_file)(str(path), nono.AccessMode.READ)
        allowed.allow_file(os.devnull, nono.AccessMode.READ_WRITE)
        allowed.allow_path(str(scratch), nono.AccessMode.READ_WRITE)
        if not profile.network:
            allowed.block_network()
        nono.apply(allowed)

    return confine
