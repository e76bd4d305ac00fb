"""Whether labels are a majority vote and, if not, which common mistake gives exactly them.

A small table fits many mistakes by chance, so only tables of dozens of samples are diagnosed.
"""

from collections import Counter
from typing import Any

import numpy as np


def outvoted(voted: list[Any], predictions: np.ndarray) -> list[int]:
    """The samples whose label is not among their most frequent ones."""
    labels = np.unique(predictions)
    counts = (predictions == labels[:, None, None]).sum(axis=1)
    leads = dict(zip(labels.tolist(), (counts == counts.max(axis=0)).tolist(), strict=True))
    return [sample for sample, label in enumerate(voted) if label not in leads or not leads[label][sample]]


def tally(votes: np.ndarray) -> np.ndarray | str:
    """One sample's votes for a message: a few as they are, and many as each label's count."""
    if len(votes) <= 12:
        return votes
    return ", ".join(
        f"{label!r} (\N{MULTIPLICATION SIGN}{count})"
        for label, count in Counter(votes.tolist()).most_common()
    )


def telling_votes(labels: np.ndarray) -> np.ndarray:
    """A square table. Every other sample has a majority, since code may fall back on a tree without one."""
    rng = np.random.default_rng(0)
    votes = rng.choice(labels, (41, 41))
    votes[:22, ::2] = votes[0, ::2]
    return rng.permuted(votes, axis=0)


def is_average(voted: list[Any], predictions: np.ndarray) -> bool:
    if predictions.dtype.kind == "U":
        return False
    averages = [predictions.mean(axis=0), np.median(predictions, axis=0)]
    rounded = [(a, np.round(a), np.trunc(a), np.floor(a + 0.5)) for a in averages]
    return voted in np.concatenate(rounded).tolist()


def vote_mistake(voted: list[Any], predictions: np.ndarray, classes: Any = ()) -> str:
    """The key of the mistake that explains all of `voted`, if any. No tree need predict one of `classes`."""
    labels = [*np.unique(predictions).tolist(), *classes]
    if not outvoted(voted, predictions):
        return ""
    if len(predictions) == len(voted) and not outvoted(voted, predictions.T):
        return "wrong_axis"
    if is_average(voted, predictions):
        return "averaged"
    if voted in predictions.tolist():
        return "one_tree_decides"
    if not set(voted) <= set(labels):
        return "not_a_label"
    if set(voted) <= {0, 1, 2} and len(set(labels) - {0, 1, 2}) > 3:
        return "hard_coded_classes"
    return ""


def leaves_trees_out(voted: list[Any], predictions: np.ndarray) -> bool:
    cuts = range(1, len(predictions))
    parts = [predictions[::2], *(predictions[:i] for i in cuts), *(predictions[i:] for i in cuts)]
    return any(not outvoted(voted, part) for part in parts)
