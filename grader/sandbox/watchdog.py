"""The judge's clock and meters. A thread keeps looking at the sandbox, and ends it at a limit."""

import os
import signal
import stat
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader import limits
from grader.sandbox.launching import Launcher
from grader.sandbox.scratch import Usage, usage_of

_INTERVAL = 0.05
_LOOKS_TO_REPORT = 40
"""How long a sandbox that is out of time may take to say where it was."""


class Watchdog:
    """Time is CPU time, plus the time for which the sandbox sleeps on a call. Waiting for a core is free."""

    def __init__(self, launcher: Launcher, pid: int, scratch: Path, quota: limits.Quota) -> None:
        self._quota, self._given, self._interrupts = quota, Usage(0, 0), False
        self._launcher, self._pid, self._scratch = launcher, pid, scratch
        self._cpu = self._asleep = self._not_before = 0.0
        self._deadline = self._wall_deadline = float("inf")
        self._own_memory = self._last_call = 0
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self.call = 0
        """A new number for each call, while the judge waits for it. Otherwise 0."""
        self.interrupted = False
        """It has sent an interrupt since the last `allow`."""
        self.verdict = ""
        """The limit at which it ended the sandbox."""

    @property
    def seconds(self) -> float:
        return self._cpu + self._asleep

    def start(self) -> None:
        """Once the libraries are loaded, which are not the student's cost."""
        with suppress(psutil.Error):
            leader = psutil.Process(self._pid)
            self._cpu, self._own_memory = sum(leader.cpu_times()[:4]), leader.memory_info().rss
        self._thread.start()

    def allow(self, seconds: float, *, interrupt: bool = False) -> None:
        """With `interrupt`, the sandbox gets a KeyboardInterrupt and a moment more before it is killed."""
        self._interrupts, self.interrupted = interrupt and sys.platform != "win32", False
        self._set_deadline(seconds)
        # A cell gets the time that it would get in Jupyter, however many cores it keeps busy.
        self._not_before = time.monotonic() + seconds if interrupt else 0.0

    def extend(self, seconds: float) -> None:
        self._deadline += seconds
        self._wall_deadline += seconds * limits.wall_factor()

    def excuse_files(self, count: int, size: int) -> None:
        """These are laid out in its folder, and are not its own doing."""
        self._given = Usage(size, count)

    def is_past_disk(self, slack: int = 1, unlinked: int = 0) -> bool:
        most_entries = self._given.entries + slack * self._quota.scratch_entries
        used = usage_of(self._scratch, most_entries, self._quota.scratch_depth)
        return used.size + unlinked > self._given.size + slack * self._quota.scratch_bytes

    def _set_deadline(self, seconds: float) -> None:
        self._deadline = self.seconds + seconds
        self._wall_deadline = time.monotonic() + max(seconds, 1) * limits.wall_factor()

    def stop(self) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()

    def _watch(self) -> None:
        try:
            while not self.verdict and not self._finished.wait(_INTERVAL):
                verdict = self.look()
                if verdict == "timeout" and self._interrupts and not self.interrupted:
                    self._interrupt()
                else:
                    self.verdict = verdict
            if self.verdict == "timeout" and sys.platform != "win32":
                with suppress(OSError):
                    os.kill(self._pid, signal.SIGUSR1)
                for _ in range(_LOOKS_TO_REPORT):
                    if self._finished.wait(_INTERVAL) or self.look() != "timeout":
                        break
        finally:
            self._launcher.kill()

    def _interrupt(self) -> None:
        self.interrupted = True
        self._set_deadline(limits.INTERRUPT_SECONDS)
        with suppress(OSError):
            os.killpg(self._pid, signal.SIGINT)

    def look(self) -> str:
        """The limit that the sandbox is past, if any."""
        members, living = self._launcher.members(), []
        if len(members) > 10 * limits.PROCESSES:
            return "processes"
        cpu, threads, memory, busy = 0.0, 0, 0, False
        for member in members:
            with suppress(psutil.Error), member.oneshot():
                cpu += sum(member.cpu_times()[:4])
                if member.status() != psutil.STATUS_ZOMBIE:
                    busy |= member.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                    threads += member.num_threads()
                    memory += member.memory_info().rss
                    living.append(member)
        call = self.call
        if call and call == self._last_call and not busy and cpu <= self._cpu:
            self._asleep += _INTERVAL
        self._cpu, self._last_call = max(self._cpu, cpu), call
        if all(member.pid != self._pid for member in living):
            return "died"
        if len(living) > limits.PROCESSES or threads > limits.THREADS:
            return "processes"
        most = self._own_memory + self._quota.memory_bytes
        if memory > most and sum(map(_unshared_memory, living)) > most:
            return "memory"
        # The exact limit is applied when a statement or a check ends. This one only stops a flood.
        if self.is_past_disk(slack=2, unlinked=sum(_deleted_bytes(living).values())):
            return "disk"
        late = self.seconds > self._deadline or time.monotonic() > self._wall_deadline
        return "timeout" if call and late and time.monotonic() > self._not_before else ""


def _unshared_memory(process: psutil.Process) -> int:
    """Slow to measure, but forks share most of their pages."""
    with suppress(psutil.Error):
        memory = process.memory_full_info()
        return int(getattr(memory, "pss", memory.uss))
    return 0


def _deleted_bytes(processes: list[psutil.Process]) -> dict[int, int]:
    """The sizes, by inode, of files that are open but no longer in any folder."""
    sizes = {}
    for process in processes:
        with suppress(OSError), os.scandir(f"/proc/{process.pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    file = descriptor.stat()
                    if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                        sizes[file.st_ino] = file.st_size
    return sizes
