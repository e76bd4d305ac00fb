"""Finding a slight bias in subsets of columns with few draws, by a sequential probability ratio test.

Ways of drawing that are written by hand tend to favour neighbours (stepping on after a repeat) or the first
columns (a careless shuffle). Of 9 columns, either moves its count by about 0.3 standard deviations.
"""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np

from solutions.random_forest.probe import chi_square

BIASED = 17
"""However many uniform subsets are drawn, the evidence gets here with probability below 2 / e^17 = 8e-8."""
_UNBIASED = -9
"""With one of the two biases, it falls this low less than once in 10,000 runs."""
_SHIFT = 0.3


@cache
def _log_ratios(among: int, size: int) -> tuple[list[frozenset[int]], np.ndarray]:
    """Every subset, and how much likelier each of the two biases makes it."""
    subsets = list(map(frozenset, combinations(range(among), size)))
    neighbours = [sum((column + 1) % among in subset for column in subset) for subset in subsets]
    first_columns = [sum(column < size for column in subset) for subset in subsets]
    counts = np.array([neighbours, first_columns])
    varying = counts[counts.std(axis=1) > 0].T
    weights = np.exp(_SHIFT * varying / varying.std(axis=0))
    return subsets, np.log(weights / weights.mean(axis=0))


def _tally(seen: Counter[frozenset[int]], among: int) -> tuple[np.ndarray, np.ndarray]:
    subsets, ratios = _log_ratios(among, len(next(iter(seen))))
    return np.array([seen[subset] for subset in subsets]), ratios


def evidence_of_bias(seen: Counter[frozenset[int]], among: int) -> float:
    """The log of the likelihood ratio, for the bias that fits better."""
    counts, ratios = _tally(seen, among)
    return float((counts @ ratios).max(initial=_UNBIASED))


def is_decided(evidence: float) -> bool:
    return not _UNBIASED < evidence < BIASED


def looks_uniform(seen: Counter[frozenset[int]], among: int) -> bool:
    """Against any other bias. Uniform subsets look doubtful about once in 40 runs."""
    counts, _ = _tally(seen, among)
    return chi_square(counts) < len(counts) + 2 * (2 * len(counts)) ** 0.5
