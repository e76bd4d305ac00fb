"""The system calls that student code may make on Linux. Landlock then decides which files they reach.

Absent on purpose, since Landlock does not cover them: sockets, chmod, chown, utime, xattrs, inotify, ptrace,
setsid, setpgid, priorities, System V IPC, keyrings, memfd, fallocate, io_uring and exec.
"""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios
from collections.abc import Callable
from typing import Any

_ALWAYS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 eventfd2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask ftruncate sendfile
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise msync membarrier get_mempolicy
    fork vfork exit exit_group wait4 waitid set_tid_address set_robust_list rseq futex
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    alarm setitimer getitimer pause restart_syscall nanosleep clock_nanosleep
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom shutdown getsockname getsockopt
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom getcpu
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups sched_yield sched_getaffinity
    fsync fdatasync
"""
_CLONE_PARENT_OR_NAMESPACES = 0x8000 | 0x7E020000
_LOW_HALF = 0xFFFFFFFF
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def compile_filter(*, signals_are_scoped: bool, more_rules: Callable[[Any], None] | None = None) -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(call: str, *conditions: tuple[int, int, int]) -> None:
        """Each condition is an argument's position, a mask and the value under the mask."""
        arguments = [seccomp.Arg(at, seccomp.MASKED_EQ, mask, value) for at, mask, value in conditions]
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) != -1:
            rules.add_rule(seccomp.ALLOW, call, *arguments)

    for call in _ALWAYS.split():
        allow(call)
    for call, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        allow(call, (flags, os.O_TRUNC, 0))
        allow(call, (flags, os.O_ACCMODE, os.O_WRONLY))
        allow(call, (flags, os.O_ACCMODE, os.O_RDWR))
    for command in (
        fcntl.F_DUPFD,
        fcntl.F_DUPFD_CLOEXEC,
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_SETFL,
    ):
        allow("fcntl", (1, _LOW_HALF, command))
    for request in (termios.TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX):
        allow("ioctl", (1, _LOW_HALF, request))
    allow("clone", (0, _CLONE_PARENT_OR_NAMESPACES, 0))
    # clone3 hides its flags behind a pointer. On ENOSYS the C library falls back to clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    allow("prlimit64", (0, _LOW_HALF, 0))
    # A datagram pair could send to any Unix socket.
    allow("socketpair", (0, _LOW_HALF, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    if signals_are_scoped:
        allow("kill")
        allow("tgkill")
    else:
        allow("kill", (0, _LOW_HALF, 0))  # its own process group
    if more_rules:
        more_rules(rules)
    with tempfile.TemporaryFile() as exported:
        rules.export_bpf(exported)
        exported.seek(0)
        return exported.read()


def install_filter(libc: ctypes.CDLL, instructions: bytes) -> None:
    program = _Program(len(instructions) // 8, instructions)
    if libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(program)):
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")
