"""Reading a course without importing any of its code."""

import ast
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from grader.course.model import PUBLIC_CHECKS, Assignment, Check, Level, Question
from grader.course.schema import AssignmentFile, MessagesFile
from grader.course.sources import line_of, parse_source, read_toml
from grader.errors import AuthoringError, UsageError
from grader.texts import Text


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, folder: str | PathLike[str] | None = None) -> "Course":
        """The course that `folder` is in. With none: that of the current folder, else the installed one."""
        start = Path(folder or Path.cwd()).resolve()
        around = [start, *start.parents] if start.is_dir() else []
        root = _first_course(around) or (None if folder else _installed_root())
        if not root:
            raise UsageError(f"{folder or start} holds no course. Make one with `grader init DIR`.")
        return cls(root)

    @property
    def is_installed(self) -> bool:
        """Whether this is the course that came with the package."""
        return self.root.resolve() == _installed_root()

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("solutions/*/assignment.toml"))

    def assignment(self, name: str) -> Assignment:
        if name not in self.names():
            raise UsageError(f"There is no assignment '{name}'. This course has: {', '.join(self.names())}.")
        return _read_assignment(self.root, name)

    def assignments(self, only: str | None = None) -> list[Assignment]:
        return sorted(map(self.assignment, [only] if only else self.names()), key=lambda found: found.order)

    def graded_names(self) -> dict[str, tuple[str, ...]]:
        """By assignment. One that is still being written must not keep another from being graded."""
        found = {}
        for name in self.names():
            with suppress(AuthoringError):
                levels = _read_settings(self.root / "solutions" / name / "assignment.toml").level
                found[name] = tuple(dict.fromkeys(graded for level in levels for graded in level.names))
        return found


def _first_course(folders: list[Path]) -> Path | None:
    return next((folder for folder in folders if (folder / "solutions" / "__init__.py").exists()), None)


def _installed_root() -> Path | None:
    """Beside the package in a clone, and under share/ where a wheel was installed."""
    above = Path(__file__).resolve().parents
    return _first_course([above[2], *(parent / "share" / "tree-ensembles-course" for parent in above)])


def squeeze(text: str) -> str:
    """The form in which a phrase is looked up, whatever its line breaks."""
    return " ".join(text.split())


def _read_settings(path: Path) -> AssignmentFile:
    settings = read_toml(path, AssignmentFile)
    ids = [level.id for level in settings.level] + [question.id for question in settings.question]
    for part in ids:
        if ids.count(part) > 1:
            raise AuthoringError.at(path, line_of(path, f'"{part}"'), "this id is used twice.")
    return settings


def _read_assignment(root: Path, name: str) -> Assignment:
    folder = root / "solutions" / name
    path = folder / "assignment.toml"
    settings = _read_settings(path)
    messages = read_toml(folder / "messages.toml", MessagesFile)
    level_ids = [level.id for level in settings.level]
    checks: dict[str, Check] = {}
    for file in [root / "assignments" / name / PUBLIC_CHECKS, *sorted(folder.glob("test_*.py"))]:
        for check in _read_checks(file, settings.languages[0], messages.checks):
            if check.level not in level_ids:
                problem = f"unknown level '{check.level}'. assignment.toml has: {', '.join(level_ids)}."
                raise AuthoringError.at(file, check.line, problem)
            if checks.setdefault(check.id, check) is not check:
                raise AuthoringError.at(file, check.line, f"another check is called {check.id}. Rename one.")
    levels = tuple(
        Level(
            id=level.id,
            title=level.title,
            names=level.names,
            forbidden=settings.forbidden if level.forbidden is None else level.forbidden,
            cpu_seconds=level.cpu_seconds or settings.cpu_seconds,
            checks=tuple(check for check in checks.values() if check.level == level.id),
        )
        for level in settings.level
    )
    for level in levels:
        if not level.checks:
            raise AuthoringError.at(path, line_of(path, f'"{level.id}"'), f"level '{level.id}' has no check.")
    return Assignment(
        name=name,
        root=root,
        order=settings.order,
        title=settings.title,
        languages=settings.languages,
        levels=levels,
        questions=tuple(Question(table.id, table.title, table.points) for table in settings.question),
        warm_up=settings.warm_up,
        mistakes=messages.mistakes,
        phrases={squeeze(original): text for original, text in messages.phrases.items()},
    )


def _read_checks(path: Path, language: str, titles: dict[str, Text]) -> list[Check]:
    checks = []
    for node in parse_source(path).body:
        if not (isinstance(node, ast.FunctionDef) and node.name.startswith("test")):
            continue
        title = {language: squeeze((ast.get_docstring(node) or node.name).split("\n\n")[0])}
        for decorator in node.decorator_list:
            match decorator:
                case ast.Call(
                    ast.Name("level"),
                    [ast.Constant(str(level))],
                    [ast.keyword("points", ast.Constant(int(points) | float(points)))],
                ):
                    title |= titles.get(node.name, {})
                    checks.append(Check(node.name, level, points, title, path, decorator.lineno))
                    break
        else:
            problem = f'{node.name} needs @level("id", points=N), with the id and the number written out.'
            raise AuthoringError.at(path, node.lineno, problem)
    return checks
