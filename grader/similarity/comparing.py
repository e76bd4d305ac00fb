"""Comparing the attempts that count in a class, and saying what each pair shares."""

import threading
from dataclasses import dataclass

from grader.classroom.folder import ClassFolder
from grader.classroom.grades import class_grades
from grader.classroom.groups import listed_groups
from grader.classroom.models import Attempt, Person
from grader.classroom.settings import policy_of
from grader.classroom.stored_results import load_result
from grader.classroom.stored_work import WorkReader
from grader.course.model import Assignment
from grader.similarity.ranking import Evidence, Match, matches_among
from grader.similarity.traits import TraitReader, Traits
from grader.texts import Text, say

_SHOWN_LINES = 120
_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Side:
    members: list[Person]
    attempt: Attempt
    traits: Traits

    def excerpt(self, evidence: Evidence) -> list[tuple[str | Text, bool]]:
        """Lines, and whether each is shared. An answer is shown whole if it is short."""
        found = self.traits.found[evidence.topic]
        shared = {line for trait in evidence.shared for lines in set(found[trait]) for line in lines}
        shown = set(shared)
        if evidence.topic.kind == "code":
            whole = [line for lines in self.traits.answers[evidence.topic] for line in lines]
            shown = set(whole) if len(set(whole)) <= _SHOWN_LINES else shared
        lines = [(self.traits.lines[number], number in shared) for number in sorted(shown)[:_SHOWN_LINES]]
        return [(line[:_SHOWN_CHARACTERS] if isinstance(line, str) else line, mark) for line, mark in lines]


@dataclass(frozen=True)
class Pair:
    sides: tuple[Side, Side]
    match: Match

    @property
    def reasons(self) -> list[Text]:
        identical = [say("similarity.identical")] if self.match.is_identical else []
        return identical + [reason_for(evidence) for evidence in self.match.evidence]


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]
    compared: int
    in_part: list[Person]
    """Those whose work is too long to compare whole."""


def reason_for(evidence: Evidence) -> Text:
    others = evidence.holders - 2
    rarity = say("similarity.also_others", count=others) if others else say("similarity.only_these")
    return say(f"similarity.same_{evidence.topic.kind}", name=evidence.topic.name, rarity=rarity)


class PairFinder:
    """It remembers what it has read, so that a later comparison reads only the new attempts."""

    def __init__(self, folder: ClassFolder, assignment: Assignment) -> None:
        self.folder, self.assignment = folder, assignment
        self._stored, self._reader = WorkReader(folder, assignment), TraitReader(assignment)
        self._read: dict[tuple[int, bytes], Traits] = {}
        self._lock = threading.Lock()

    def compare(self) -> Comparison:
        with self._lock:
            sides = self._sides()
            matches = matches_among([side.traits for side in sides], self._teams(sides))
        pairs = [Pair((sides[match.first], sides[match.second]), match) for match in matches]
        return Comparison(pairs, len(sides), [side.members[0] for side in sides if side.traits.is_cut])

    def _sides(self) -> list[Side]:
        """One for each student or group whose counting attempt holds work of their own."""
        sides, earlier, self._read = [], self._read, {}
        for grade in class_grades(self.folder, self.assignment):
            if not (attempt := grade.attempt) or (key := (attempt.pk, attempt.summary)) in self._read:
                continue
            traits = self._read[key] = earlier.get(key) or self._traits_of(attempt)
            if traits.found or traits.is_cut:
                sides.append(Side(grade.history.members, attempt, traits))
        return sides

    def _traits_of(self, attempt: Attempt) -> Traits:
        if not ((result := load_result(attempt)) and (work := self._stored.work(attempt, result))):
            return Traits()
        return self._reader.read(work, result, self._stored.path(attempt, work))

    def _teams(self, sides: list[Side]) -> list[int]:
        """Members of a roster's group may have handed in separately."""
        group_size = policy_of(self.folder, self.assignment).group_size
        groups = listed_groups(self.assignment.name, group_size) if group_size > 1 else {}
        team_of = {person: -number for number, group in enumerate(groups.values(), 1) for person in group}
        return [min(team_of.get(member, own) for member in side.members) for own, side in enumerate(sides)]
