"""An assignment, as the rest of the engine sees it."""

import ast
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.course.sources import read_source
from grader.errors import AuthoringError
from grader.texts import Text

PUBLIC_CHECKS = "public_checks.py"
CONSTANT = re.compile(r"\{\{(\w+)\}\}")


@dataclass(frozen=True)
class Check:
    id: str
    """The name of the test function."""
    level: str
    points: float
    title: Text
    path: Path
    line: int

    @property
    def public(self) -> bool:
        return self.path.name == PUBLIC_CHECKS

    @property
    def compares(self) -> bool:
        """It is no test function, but its level's comparison with the reference."""
        return self.path.suffix == ".toml"


@dataclass(frozen=True)
class Level:
    id: str
    title: Text
    names: tuple[str, ...]
    """The functions, classes and variables that this level grades."""
    forbidden: tuple[str, ...]
    """Packages that may not do this level's work."""
    cpu_seconds: float
    checks: tuple[Check, ...]
    bonus: bool = False
    """Its points count, but not towards the maximum."""
    tries: int = 0
    """How many different answers count. 0 for any number."""
    inputs: tuple[str, ...] = ()
    """The expressions whose results are compared with the reference's."""
    choices: tuple[str, ...] = ()
    tolerance: float = 0
    demo: str = ""
    skipped_before: int = 0
    weight: float = 1
    """By which the level's `points` multiply those that its checks were written with."""

    @property
    def points(self) -> float:
        return round(sum(check.points for check in self.checks), 6)


@dataclass(frozen=True)
class Question:
    id: str
    title: Text
    points: float


@dataclass(frozen=True)
class HandoutCell:
    id: str
    """`setup`, `answer-<name>`, `check-<level>`, `demo-<name>`, `question-<id>` or `text-<number>`."""
    kind: str
    source: str


@dataclass(frozen=True)
class Assignment:
    name: str
    root: Path
    """The course's folder."""
    order: int
    title: Text
    languages: tuple[str, ...]
    levels: tuple[Level, ...]
    questions: tuple[Question, ...]
    warm_up: str
    """Code that is run once for a class, so that no sandbox pays for a library's first use."""
    mistakes: dict[str, Text]
    phrases: dict[str, Text]
    """Translations of the docstrings, comments and labels in code, by their original."""
    constants: dict[str, int | float | str] = field(default_factory=dict)
    skipped: tuple[Level, ...] = ()
    """The levels that are left out."""

    @property
    def folder(self) -> Path:
        return self.root / "solutions" / self.name

    @property
    def handout(self) -> Path:
        return self.root / "assignments" / self.name

    @property
    def checks(self) -> list[Check]:
        return [check for level in self.levels for check in level.checks]

    @property
    def parts(self) -> list[Level | Question]:
        return [*self.levels, *self.questions]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for level in self.levels for name in level.names))

    @property
    def max_score(self) -> float:
        """Automatic points only, without bonuses."""
        return round(sum(level.points for level in self.levels if not level.bonus), 6)

    @property
    def total_points(self) -> float:
        return self.max_score + sum(question.points for question in self.questions)

    @property
    def numbers(self) -> dict[str, int]:
        """By level. One that is left out keeps its number, as lessons and messages speak of "level 4"."""
        return {level.id: place + level.skipped_before for place, level in enumerate(self.levels, 1)}

    def source_of(self, path: Path) -> str:
        """One of the author's files, with the constants put in."""
        return with_constants(read_source(path), self.constants)

    def notebook_name(self, language: str) -> str:
        return f"{self.name}.ipynb" if language == self.languages[0] else f"{self.name}.{language}.ipynb"

    @cached_property
    def handout_cells(self) -> dict[str, list[HandoutCell]]:
        """The released notebooks, by language."""
        cells = {}
        for language in self.languages:
            path = self.handout / self.notebook_name(language)
            if not path.exists():
                raise AuthoringError(f"{path} does not exist. Run `grader release {self.name}` first.")
            cells[language] = [
                HandoutCell(cell["id"], cell["cell_type"], "".join(cell["source"]))
                for cell in json.loads(path.read_bytes())["cells"]
            ]
        return cells

    @cached_property
    def interface(self) -> tuple[set[str], set[str]]:
        return interface_of(self.handout_cells[self.languages[0]])

    @cached_property
    def values(self) -> set[str]:
        """The graded names that are variables."""
        stubs = [cell for cell in self.handout_cells[self.languages[0]] if cell.id.startswith("answer-")]
        lines = {line for cell in stubs for line in cell.source.split("\n")}
        return {name for name in self.names if value_stub(name) in lines}

    def handout_files(self) -> dict[str, Path]:
        """Everything that students are given, by its path within the handout."""
        return files_under(self.handout)


def value_stub(name: str) -> str:
    return f"{name} = ..."


def with_constants(text: str, constants: dict[str, int | float | str]) -> str:
    return CONSTANT.sub(lambda found: str(constants.get(found[1], found[0])), text)


def interface_of(cells: list[HandoutCell]) -> tuple[set[str], set[str]]:
    """The graded names that are classes, and the names of their stubs' plain methods."""
    stubs = [ast.parse(cell.source) for cell in cells if cell.id.startswith("answer-")]
    classes = [node for stub in stubs for node in stub.body if isinstance(node, ast.ClassDef)]
    members = [member for node in classes for member in node.body if isinstance(member, ast.FunctionDef)]
    return {node.name for node in classes}, {member.name for member in members if not member.decorator_list}


def files_under(folder: Path) -> dict[str, Path]:
    """The files that a person put there: no caches, nothing hidden."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }
