"""Reading a course without importing any of its code."""

from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from grader.course.checks import is_sentence, messages_in, read_checks
from grader.course.model import PUBLIC_CHECKS, Assignment, Check, Level, Question, with_constants
from grader.course.schema import FORMAT, AssignmentFile, CourseFile, MessagesFile
from grader.course.sources import line_at, line_of, parse_snippet, read_toml, squeeze
from grader.errors import AuthoringError, UsageError
from grader.texts import Text, say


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

    @property
    def record(self) -> Path:
        return self.root / "solutions" / "course.toml"

    @property
    def format(self) -> int:
        return read_toml(self.record, CourseFile).format if self.record.exists() else 1

    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("solutions/*/assignment.toml"))

    def assignment(self, name: str) -> Assignment:
        if name not in self.names():
            raise UsageError(f"There is no assignment '{name}'. This course has: {', '.join(self.names())}.")
        if self.format > FORMAT:
            problem = (
                f"this course has format {self.format}, and this grader reads {FORMAT}. Upgrade the grader."
            )
            raise AuthoringError.at(self.record, line_of(self.record, "format ="), problem)
        return _read_assignment(self.root, name)

    def assignments(self, only: str | None = None) -> list[Assignment]:
        return sorted(map(self.assignment, [only] if only else self.names()), key=lambda found: found.order)

    def graded_names(self) -> dict[str, tuple[str, ...]]:
        """By assignment. One that is still being written must not keep another from being graded."""
        found = {}
        for name in self.names():
            with suppress(AuthoringError):
                levels = _read_settings(self.root / "solutions" / name / "assignment.toml").level
                found[name] = tuple(dict.fromkeys(graded for level in levels for graded in level.graded))
        return found


def _first_course(folders: list[Path]) -> Path | None:
    return next((folder for folder in folders if (folder / "solutions" / "__init__.py").exists()), None)


def _installed_root() -> Path | None:
    """Beside the package in a clone, and under share/ where a wheel was installed."""
    above = Path(__file__).resolve().parents
    return _first_course([above[2], *(parent / "share" / "tree-ensembles-course" for parent in above)])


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
    settings, messages = _read_settings(path), MessagesFile()
    if (folder / "messages.toml").exists():
        messages = read_toml(folder / "messages.toml", MessagesFile)
    language = settings.languages[0]
    public = list((root / "assignments" / name).glob(PUBLIC_CHECKS))
    files = [*public, *sorted(folder.glob("test_*.py"))]

    def worded(text: Text | str) -> Text:
        given = {language: text} if isinstance(text, str) else text
        return {each: with_constants(words, settings.constants) for each, words in given.items()}

    checks = [
        replace(check, title=worded(check.title | messages.checks.get(check.id, {})))
        for check in _read_checks(files, settings)
    ]
    levels = [
        _level(path, n, settings, worded(table.title), checks) for n, table in enumerate(settings.level)
    ]
    if all(table.skip for table in settings.level):
        raise AuthoringError.at(path, line_of(path, "skip"), "an assignment needs at least one level.")
    mistakes: dict[str, Text | str] = {}
    for file in [*public, *folder.glob("*.py")] if len(settings.languages) == 1 else []:
        mistakes |= {message: message for _, message in messages_in(file) if is_sentence(message)}
    return Assignment(
        name=name,
        root=root,
        order=settings.order,
        title=worded(settings.title),
        languages=settings.languages,
        levels=tuple(level for level, table in zip(levels, settings.level, strict=True) if not table.skip),
        questions=tuple(Question(table.id, worded(table.title), table.points) for table in settings.question),
        warm_up=settings.warm_up,
        mistakes={key: worded(text) for key, text in (mistakes | messages.mistakes).items()},
        phrases={squeeze(original): text for original, text in messages.phrases.items()},
        constants=settings.constants,
        skipped=tuple(level for level, table in zip(levels, settings.level, strict=True) if table.skip),
    )


def _read_checks(files: list[Path], settings: AssignmentFile) -> list[Check]:
    level_ids = [level.id for level in settings.level]
    checks: dict[str, Check] = {}
    for file in files:
        for check in read_checks(file, settings.languages[0]):
            if check.level not in level_ids:
                problem = f"unknown level '{check.level}'. assignment.toml has: {', '.join(level_ids)}."
                raise AuthoringError.at(file, check.line, problem)
            if checks.setdefault(check.id, check) is not check:
                raise AuthoringError.at(file, check.line, f"another check is called {check.id}. Rename one.")
    return list(checks.values())


def _level(path: Path, position: int, settings: AssignmentFile, title: Text, every: list[Check]) -> Level:
    table = settings.level[position]

    def line(key: str) -> int:
        return line_at(path, ("level", position), (key, ""))

    for expression in table.inputs:
        parse_snippet(expression, "eval", path, line("inputs"))
    if table.demo:
        parse_snippet(table.demo, "exec", path, line("demo"))
    checks = [check for check in every if check.level == table.id]
    if not checks and table.points is None:
        problem = (
            f"level '{table.id}' has no check. Write one, or give `points` to compare with the reference."
        )
        raise AuthoringError.at(path, line("id"), problem)
    if table.inputs or table.choices or not checks:
        half = sum(check.points for check in checks) or 1
        place = line("inputs" if table.inputs else "id")
        checks.append(Check(f"compare_{table.id}", table.id, half, say("checks.compared"), path, place))
    weight = 1.0
    if table.points is not None and (total := sum(check.points for check in checks)):
        weight = 1 if checks[0].compares else table.points / total
        checks = [replace(check, points=check.points * table.points / total) for check in checks]
    return Level(
        id=table.id,
        title=title,
        names=table.graded,
        forbidden=settings.forbidden if table.forbidden is None else table.forbidden,
        cpu_seconds=table.cpu_seconds or settings.cpu_seconds,
        checks=tuple(checks),
        bonus=table.bonus,
        tries=table.tries or (1 if table.choices else 0),
        inputs=tuple(with_constants(expression.strip(), settings.constants) for expression in table.inputs),
        choices=table.choices,
        tolerance=table.tolerance,
        demo=with_constants(table.demo.strip(), settings.constants),
        skipped_before=sum(earlier.skip for earlier in settings.level[:position]),
        weight=weight,
    )
