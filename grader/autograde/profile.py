"""What the notebooks of an nbgrader course may touch. Unlike our own sandbox, this one runs programs.

A program inherits all of the confinement, and cannot leave the process group that the supervisor kills.
"""

import errno
import fcntl
import os
import socket
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader import limits
from grader.sandbox.confinement import Profile
from grader.sandbox.readable import readable_paths

INSTALLERS = Path(__file__).with_name("installers")
_FILES, _DAY = 10_000, 24 * 3600

_PROGRAMS = """
    /bin /sbin /usr/bin /usr/sbin /usr/libexec /usr/local/bin /usr/local/lib /usr/include /usr/share
    /etc/fonts /etc/magic /etc/mime.types /etc/ssl/openssl.cnf
    /dev/random /proc/meminfo /proc/stat /sys/devices/system/cpu
"""
_OWN_STATE = [Path("/proc/self", name) for name in ("stat", "statm", "status")]
_NETWORK_FILES = (
    "/etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/ssl/certs /etc/pki/tls/certs"
)
NETWORK_VARIABLES = ("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")

_CALLS = """
    execve execveat arch_prctl getpgid getsid getresuid getresgid setresuid setresgid getpriority
    getpeername creat fadvise64 copy_file_range splice flock timer_create timer_settime timer_delete
"""
# Landlock cannot keep these to one folder. Copying and unpacking need them, so they seem to succeed.
_IGNORED_CALLS = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat"
_UNSUPPORTED_CALLS = """
    getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr setxattr lsetxattr fsetxattr fallocate
"""
_NETWORK_CALLS = "connect bind setsockopt sendmsg sendmmsg recvmsg"


@dataclass(frozen=True)
class Allowance:
    """What the instructor's options grant."""

    memory_mb: int
    disk_mb: int
    confined: bool = True
    network: bool = False
    paths: tuple[Path, ...] = ()
    """To be read. They are absolute."""
    variables: dict[str, str] = field(default_factory=dict)

    def quota(self) -> limits.Quota:
        return limits.Quota(
            memory_bytes=self.memory_mb * limits.MB,
            scratch_bytes=self.disk_mb * limits.MB,
            scratch_entries=_FILES,
            scratch_depth=3 * limits.SCRATCH_DEPTH,  # its folder lies as deep as the real one
            orphan_cpu_seconds=_DAY,
        )

    def profile(self) -> Profile:
        python = [Path(sys.prefix, "bin"), Path(sys.prefix, "pyvenv.cfg"), Path(sys.base_prefix, "bin")]
        system = _PROGRAMS.split() + (_NETWORK_FILES.split() if self.network else [])
        ours = Path(__file__).parents[1]  # %autoreload reads every loaded module; none holds a secret
        paths = [*map(Path, system), *python, ours, *self.paths]
        readable = tuple(path.resolve() for path in paths if os.path.exists(path))
        readable += tuple(filter(Path.exists, _OWN_STATE))  # unresolved: each sandbox is another process
        return Profile(self.quota(), readable, True, self.network, self._add_rules)

    def readable(self) -> list[Path]:
        return [*readable_paths(), *self.profile().readable]

    def _add_rules(self, rules: Any) -> None:
        import pyseccomp as seccomp

        for action, calls in (
            (seccomp.ALLOW, _CALLS),
            (seccomp.ALLOW, _NETWORK_CALLS if self.network else ""),
            (seccomp.ERRNO(0), _IGNORED_CALLS),
            (seccomp.ERRNO(errno.ENOTSUP), _UNSUPPORTED_CALLS),
        ):
            for call in calls.split():
                if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
                    rules.add_rule(action, call)
        for command in (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW):  # for SQLite
            rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
        for family in (socket.AF_INET, socket.AF_INET6) if self.network else ():
            rules.add_rule(seccomp.ALLOW, "socket", seccomp.Arg(0, seccomp.EQ, family))
