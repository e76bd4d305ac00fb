"""Making student code repeat itself, so that a borderline answer gets the same score in every run."""

import os
import random
import zlib
from typing import Any

import numpy as np

_entropy = random.Random(0)
_seed_generator = random.Random.seed


def reseed(seed: int) -> None:
    _seed_generator(_entropy, seed)
    random.seed(_entropy.getrandbits(64))
    np.random.seed(_entropy.getrandbits(32))


def numpy_state() -> int:
    """A number that changes when NumPy's global generator is used."""
    _, key, position, *_ = np.random.get_state()
    return zlib.crc32(np.asarray(key).tobytes(), int(position))


def whole_state() -> int:
    """The same for all that `reseed` seeds."""
    return hash((numpy_state(), random.getstate()[1], _entropy.getstate()[1]))


def replace_system_entropy() -> None:
    """Unseeded generators still differ from each other, in forked workers too, as they do in a notebook."""

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_generator(generator, _entropy.getrandbits(128) if a is None else a, version)

    def diverge() -> None:
        _seed_generator(_entropy, _entropy.getrandbits(128))
        random.seed()

    random.Random.seed = seed  # type: ignore[method-assign, assignment]
    random.seed = vars(random)["_inst"].seed
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lambda: _entropy.getrandbits(1), after_in_child=diverge)
