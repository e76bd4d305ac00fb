"""Which pairs share the most that is rare in the class. It reads and stores nothing."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from grader.similarity.traits import Topic, Traits

PAIRS_A_STUDENT = 5
"""An answer that went round 300 students would otherwise make 45,000 pairs."""
_UNSEEN_STUDENTS = 10
"""Two students cannot show what is common, so wording counts as rare among a few more."""
_MARGIN = 6
"""The score that a pair needs, beyond the rarity of one trait that only they have."""
_POWER = 4
"""The lines of one answer come together, so 16 rare lines count twice as much as one, not 16 times."""
_WEIGHTS = {"code": 1, "added": 1, "comment": 1, "written": 2, "mistake": 0.7, "output": 2}
_WORTH_SHOWING = 0.5
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Evidence:
    topic: Topic
    score: float
    shared: set[int]
    holders: int
    """How many submissions have the rarest of the shared traits."""


@dataclass(frozen=True)
class Match:
    first: int
    second: int
    score: float
    is_identical: bool
    evidence: list[Evidence]
    """The strongest first."""


class _TopicScores:
    def __init__(self, topic: Topic, everyone: Sequence[Traits]) -> None:
        self.topic = topic
        self._found = [traits.found.get(topic, {}) for traits in everyone]
        self._holders = Counter(trait for found in self._found for trait in found)
        # What all have is no evidence where it may follow from the task: an output, or a mistake.
        others = len(everyone) - 1 + (0 if topic.kind in ("output", "mistake") else _UNSEEN_STUDENTS)
        rarity = np.log(others / np.maximum(1, np.array(list(self._holders.values())) - 1))
        column = {trait: number for number, trait in enumerate(self._holders)}
        columns = [column[trait] for found in self._found for trait in found]
        starts = np.cumsum([0, *map(len, self._found)])
        self._has = csr_array((np.ones(len(columns)), columns, starts))
        self._rarity = csr_array((rarity[columns], columns, starts))
        self._totals = self._rarity.sum(axis=1)

    def scores(self, rows: slice) -> np.ndarray:
        """Of these submissions against all."""
        scores = (self._rarity[rows].power(_POWER) @ self._has.T).toarray() ** (1 / _POWER)
        if self.topic.kind in ("code", "added", "written"):
            # Honest answers meet in a line or two. The shorter one is the measure, so padding hides nothing.
            shorter = np.minimum.outer(self._totals[rows], self._totals)
            scores *= ((self._rarity[rows] @ self._has.T).toarray() / np.maximum(shorter, 1e-9)) ** 2
        return scores * _WEIGHTS[self.topic.kind]

    def evidence(self, first: int, second: int, score: float) -> Evidence:
        shared = self._found[first].keys() & self._found[second].keys()
        return Evidence(self.topic, score, shared, min(self._holders[trait] for trait in shared))


def matches_among(everyone: Sequence[Traits], teams: Sequence[int]) -> list[Match]:
    """The strongest first. Submissions with the same number in `teams` are not paired."""
    found = {(match.first, match.second): match for match in _matches(everyone, np.array(teams))}
    return sorted(found.values(), key=lambda m: (-m.score, m.first, m.second))


def _matches(everyone: Sequence[Traits], teams: np.ndarray) -> Iterator[Match]:
    if len(everyone) < 2:
        return
    topics = [_TopicScores(topic, everyone) for topic in sorted({t for each in everyone for t in each.found})]
    needed = math.log(len(everyone) + _UNSEEN_STUDENTS) + _MARGIN
    versions = np.array([traits.digest or str(number) for number, traits in enumerate(everyone)])
    for start in range(0, len(everyone), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        by_topic = {topic: topic.scores(rows) for topic in topics}
        identical = versions[rows, None] == versions
        totals = sum(by_topic.values(), start=needed * identical)
        totals[(totals < needed) | (teams[rows, None] == teams)] = 0
        for row, scores in enumerate(totals.round(1)):
            for other in np.argsort(-scores, kind="stable")[:PAIRS_A_STUDENT].tolist():
                if scores[other]:
                    first, second = sorted((start + row, other))
                    evidence = [
                        topic.evidence(first, second, each[row, other])
                        for topic, each in by_topic.items()
                        if each[row, other] >= _WORTH_SHOWING
                    ]
                    evidence.sort(key=lambda each: -round(each.score, 3))
                    yield Match(first, second, float(scores[other]), bool(identical[row, other]), evidence)
