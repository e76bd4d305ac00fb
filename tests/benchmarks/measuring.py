"""What a command costs, over all the processes that it starts. Linux only."""

import compileall
import ctypes
import os
import resource
import subprocess
import sysconfig
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
PR_SET_CHILD_SUBREAPER = 36
MEMORY_SAMPLE_SECONDS = 0.25


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int = 0
    stdout: str = ""
    stderr: str = ""


def prepare():
    """Compile bytecode for every side, and adopt orphans so that their CPU time counts."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    ours = [ROOT / name for name in ("grader", "solutions", "assignments", "tests")]
    for folder in [sysconfig.get_path("purelib"), *ours]:
        compileall.compile_dir(folder, quiet=2)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))


def measure(*command, cwd=ROOT, env=None, watch_memory=False):
    """Watching memory takes CPU from the command, so runs that are compared with a peer go without."""
    me, done, samples = psutil.Process(), threading.Event(), [0]
    earlier = set(me.children(recursive=True))

    def started():
        return set(me.children(recursive=True)) - earlier

    def watch():
        while not done.wait(MEMORY_SAMPLE_SECONDS):
            samples.append(sum(map(memory_of, started())))

    if watch_memory:
        threading.Thread(target=watch, daemon=True).start()
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        cpu, start = _reaped_cpu(), time.perf_counter()
        words, env = list(map(str, command)), os.environ | (env or {})
        status = subprocess.call(words, cwd=cwd, env=env, stdout=stdout, stderr=stderr)
        wall = time.perf_counter() - start
        done.set()
        psutil.wait_procs(started(), timeout=10)
        stdout.seek(0)
        stderr.seek(0)
        cost = Cost(wall, _reaped_cpu() - cpu, max(samples), stdout.read(), stderr.read())
    if status:
        raise SystemExit(f"`{' '.join(words)}` ended with status {status}:\n{cost.stderr[-3000:]}")
    return cost


def scaled(first, sample, count, size):
    """The cost of `size` submissions, from runs on one and on `count`. Start-up is paid once."""
    share = (size - 1) / (count - 1)
    return Cost(first.wall + share * (sample.wall - first.wall), first.cpu + share * (sample.cpu - first.cpu))


def _reaped_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def memory_of(process):
    """PSS, which counts a shared page once over all processes. Where that is hidden, the larger RSS."""
    with suppress(psutil.NoSuchProcess):
        try:
            return process.memory_full_info().pss
        except psutil.AccessDenied:
            return process.memory_info().rss
    return 0
