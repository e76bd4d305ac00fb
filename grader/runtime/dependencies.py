"""Which of a notebook's statements rely on which."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Set
from typing import NamedTuple

from grader.runtime.names import ANY_NAME, DEFINITIONS
from grader.runtime.statements import Statement

DECLARATIONS = (*DEFINITIONS, ast.Import, ast.ImportFrom)
_SURROUNDINGS = {"sys", "os"}
"""Calls on these decide what later imports find."""


class Step(NamedTuple):
    cell: int
    statement: Statement
    from_handout: bool


class Dependencies:
    """Steps go by their position in the list."""

    def __init__(self, steps: list[Step]) -> None:
        self._steps = steps
        self._own = {n: step.statement for n, step in enumerate(steps) if not step.from_handout}
        self._binders: dict[str, list[int]] = defaultdict(list)
        for position, step in enumerate(steps):
            for name in step.statement.names.binds:
                self._binders[name].append(position)
        self._sources: dict[str, set[str]] = defaultdict(set)
        for statement in self._own.values():
            for name in {*statement.names.binds, *statement.names.changes}:
                self._sources[name] |= statement.names.reads

    def reach(self, names: Iterable[str]) -> set[str]:
        """The names, and all those that the student's code for them reads."""
        reached = set(names)
        pending = list(reached)
        for name in pending:
            new = self._sources.get(name, set()) - reached
            reached |= new
            pending += new
        return reached

    def to_run(self) -> set[int]:
        """The student's own statements, and those of the lesson that they take a name from."""
        return self._with_sources(self._own)

    def needed_by(self, answers: Iterable[str]) -> set[int]:
        """The statements that the answers may rely on."""
        declared = {
            name
            for step in self._steps
            if isinstance(step.statement.node, DECLARATIONS)
            for name in step.statement.names.binds
        }
        affected = {n: self._affected_by(found, declared - _SURROUNDINGS) for n, found in self._own.items()}
        names, needed = {*answers, ANY_NAME, *_SURROUNDINGS}, set[int]()
        while more := {n for n in affected.keys() - needed if not names.isdisjoint(affected[n])}:
            needed |= more
            names = self.reach(names.union(*(self._own[n].names.reads for n in more)))
        return self._with_sources(needed)

    def _affected_by(self, statement: Statement, not_data: Set[str]) -> set[str]:
        binds, reads, changes, touches = statement.names
        if isinstance(statement.node, DECLARATIONS):
            return set(binds)
        touched = set(touches)
        for name in self.reach(reads):  # the functions that it may call
            for position in self._binders.get(name, ()):
                if isinstance(self._steps[position].statement.node, DEFINITIONS):
                    touched |= self._steps[position].statement.names.touches
        return {*binds, *changes, *(touched - not_data)}

    def _with_sources(self, positions: Iterable[int]) -> set[int]:
        chosen = set(positions)
        pending = list(chosen)
        for position in pending:
            for name in self._steps[position].statement.names.reads & self._binders.keys():
                earlier = [binder for binder in self._binders[name] if binder < position]
                source = earlier[-1] if earlier else min(self._binders[name], key=self._is_lessons)
                if source not in chosen:
                    chosen.add(source)
                    pending.append(source)
        return chosen

    def _is_lessons(self, position: int) -> bool:
        return self._steps[position].from_handout
