"""What one submission may use. docs/limits.md lists the same figures."""

import os
from dataclasses import dataclass

MB = 1024 * 1024

MEMORY_BYTES = 1024 * MB
"""Beyond what the preloaded libraries take, over all of a submission's processes."""
PROCESSES = 48
THREADS = 256
OPEN_FILES = 256
SCRATCH_BYTES = 64 * MB
SCRATCH_ENTRIES = 1000
SCRATCH_DEPTH = 20
CORES = 2
"""What student code is told, so that `Pool()` and `n_jobs=-1` behave alike on every machine."""

STATEMENT_SECONDS = 5
"""For one top-level statement. An assignment's larger `cpu_seconds` raises it, and LOADING_SECONDS too."""
LOADING_SECONDS = 20
"""For all top-level statements. After it, only those that the graded names need are run."""
NEEDED_STATEMENT_SECONDS = 60
"""For a statement that an answer may rely on, such as the search for one of its parameters."""
NEEDED_LOADING_SECONDS = 120
"""For all of those. After it they get STATEMENT_SECONDS each, and after twice as long loading is given up."""
STAND_IN_CALLS = 100_000
"""Of the reference's functions, in one check."""
STAND_IN_SECONDS = 40
"""For all of one submission's calls of them. Later ones are refused."""
ORPHAN_CPU_SECONDS = 1800
"""Enforced by the kernel, for the case that every process of the grader is killed at once."""

STREAM_CHARACTERS = 100_000
"""Of one cell's standard output, and again of its standard error."""
DISPLAY_BYTES = 4 * MB
DISPLAYS = 400
"""The figures, tables and other displays of one cell."""
CELL_SECONDS = 30
"""For a cell that is run for the student to see."""
INTERRUPT_SECONDS = 2
"""For a cell to end once it has been interrupted."""

REPLY_BYTES = 16 * MB
CHECK_BYTES = 512 * MB
"""Of all replies to one check, since a generator or a callback can go on sending."""
REPLY_ITEMS = 1_000_000
ARRAY_ITEMS = 20_000_000
TUPLE_KEYS = 5000
"""Tuples can be made to collide in a dict, which takes quadratic time."""


@dataclass(frozen=True)
class Quota:
    """The limits that differ between kinds of sandbox."""

    memory_bytes: int = MEMORY_BYTES
    scratch_bytes: int = SCRATCH_BYTES
    scratch_entries: int = SCRATCH_ENTRIES
    scratch_depth: int = SCRATCH_DEPTH
    orphan_cpu_seconds: int = ORPHAN_CPU_SECONDS


USUAL = Quota()


def wall_factor() -> int:
    """Wall time is only a backstop: this many times the CPU limit. At a low priority, cores are scarcer."""
    return 300 if hasattr(os, "nice") and os.nice(0) > 0 else 30
