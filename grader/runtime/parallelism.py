"""multiprocessing and joblib, for a process that has no /dev/shm and cannot start programs."""

import _multiprocessing
import ctypes
import mmap
import multiprocessing.context
import multiprocessing.heap
import multiprocessing.popen_fork
import multiprocessing.synchronize
import os
import signal
import sys
from typing import Any

import joblib
from joblib._parallel_backends import FallbackToBackend, MultiprocessingBackend, SequentialBackend

from grader import limits

_MAX_PID = 1 << 22
_SemLock: Any = _multiprocessing.SemLock


def serve_by_forking() -> None:
    os.cpu_count = lambda: limits.CORES
    vars(os)["process_cpu_count"] = os.cpu_count
    os.environ["LOKY_MAX_CPU_COUNT"] = str(limits.CORES)
    contexts = vars(multiprocessing.context)["_concrete_contexts"]
    contexts.update(dict.fromkeys(contexts, contexts["fork"]))
    vars(multiprocessing.context)["_default_context"]._default_context = contexts["fork"]
    for name in ("loky", "multiprocessing"):
        joblib.register_parallel_backend(name, _ForkingBackend)
    if sys.platform == "linux":
        vars(_multiprocessing)["SemLock"] = _AnonymousSemLock()
        multiprocessing.heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def stop_children_without_kill() -> None:
    """Before Linux 6.12 the sandbox may signal only its whole group, so a child is told to leave instead."""
    doomed = mmap.mmap(-1, _MAX_PID)

    def dismiss(child: Any, _signal: int) -> None:
        doomed[child.pid] = 1
        os.kill(0, signal.SIGURG)

    def leave_if_doomed(*_: object) -> None:
        if doomed[os.getpid()]:
            os._exit(1)

    signal.signal(signal.SIGURG, leave_if_doomed)
    os.register_at_fork(after_in_child=leave_if_doomed)
    multiprocessing.popen_fork.Popen._send_signal = dismiss  # type: ignore[attr-defined]


class _AnonymousSemLock:
    """Semaphores in memory that only this process's descendants share. /dev/shm is shared with everyone."""

    SEM_VALUE_MAX = _SemLock.SEM_VALUE_MAX

    def __init__(self) -> None:
        self.sem_init = ctypes.CDLL(None).sem_init
        self.pages: list[mmap.mmap] = []

    def __call__(self, kind: int, value: int, maximum: int, _name: str, _unlink: bool) -> Any:
        self.pages.append(mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(self.pages[-1]))
        self.sem_init(ctypes.c_void_p(address), 1, value)
        return _SemLock._rebuild(address, kind, maximum, None)


class _ForkingBackend(MultiprocessingBackend):
    """Like joblib's default, it has separate processes and takes closures."""

    supports_return_generator = True

    def configure(self, n_jobs: int = 1, parallel: Any = None, **_: Any) -> int:
        n_jobs = min(self.effective_n_jobs(n_jobs), limits.PROCESSES // 2)
        if n_jobs == 1:
            raise FallbackToBackend(SequentialBackend(nesting_level=self.nesting_level))
        self._pool, self.parallel = multiprocessing.Pool(n_jobs), parallel
        return n_jobs

    def submit(self, func: Any, callback: Any = None) -> Any:
        return super().submit(joblib.wrap_non_picklable_objects(func, keep_wrapper=False), callback)
