"""Numbers derived from a class's seed. None of them gives away another."""

import hashlib


def derive(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}/{purpose}".encode()).digest()[:16])


def for_inputs(seed: int, test: str) -> int:
    """Behind a test's `rng` fixture."""
    return derive(seed, f"inputs/{test}")


def for_class(seed: int) -> int:
    """The `seed` fixture."""
    return derive(seed, "class") % 2**32


def for_practice(seed: int) -> int:
    """Stands in for the class's seed in a run whose inputs the student may see."""
    return derive(seed, "practice")


def for_sandbox(seed: int, test: str) -> int:
    """For the student's own generators. This is the only one that a sandbox is told."""
    return derive(seed, f"sandbox/{test}")
