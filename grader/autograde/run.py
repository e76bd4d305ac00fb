"""The whole of `grader autograde`, for each assignment that its arguments select."""

import contextlib
import copy
import dataclasses
import fnmatch
import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.autograde import trial, workers
from grader.autograde.canary import prove_confinement
from grader.autograde.converter import Converter
from grader.autograde.course import Source, configure, gradebook_file, open_gradebook
from grader.autograde.journal import Journal
from grader.autograde.notes import Kind, Outcome, Summary
from grader.autograde.profile import Allowance
from grader.autograde.shortcuts import SharedGradebook, shortcuts
from grader.errors import GraderError, UsageError
from grader.files import digest_of
from grader.sandbox.launching import Forks, Template

log = logging.getLogger(__name__)
Progress = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


@dataclass(frozen=True)
class Options:
    arguments: list[str]
    """For nbgrader."""
    allowance: Allowance
    jobs: int
    try_source: bool = True


def autograde(options: Options, progress: Progress, check_root: Callable[[Path], None]) -> Iterator[Summary]:
    app = configure(options.arguments)
    check_root(Path(app.coursedir.root))
    with contextlib.chdir(app.coursedir.root), closing(open_gradebook(app.coursedir)) as gradebook:
        converter = Converter(app, options.allowance)
        force, by_assignment = converter.force, dict[str, dict[str, list[str]]]()
        for folder, notebooks in converter.submissions().items():
            by_assignment.setdefault(converter.ids_of(folder)[0], {})[folder] = notebooks
        if not any(notebooks for found in by_assignment.values() for notebooks in found.values()):
            raise UsageError(_nothing_matches(app.coursedir, gradebook))
        with shortcuts(gradebook):
            for name, submissions in by_assignment.items():
                source = Source.load(app, gradebook, name, to_run=bool(converter.executor))
                converter.masters = source.masters
                yield _Run(converter, gradebook, source, options).grade(submissions, force, progress)


def _nothing_matches(coursedir: Any, gradebook: SharedGradebook) -> str:
    folder = coursedir.format_path(
        coursedir.submitted_directory, coursedir.student_id, coursedir.assignment_id
    )
    with gradebook:
        known = ", ".join(assignment.name for assignment in gradebook.assignments) or "none"
    return f"No notebook matches {folder}/{coursedir.notebook_id}.ipynb. The assignments are: {known}."


class _Run:
    def __init__(self, converter: Converter, gradebook: SharedGradebook, source: Source, options: Options):
        self._converter, self._gradebook, self._source, self._options = converter, gradebook, source, options
        self._coursedir = converter.coursedir
        self._root = Path(self._coursedir.root)

    def grade(self, submissions: dict[str, list[str]], force: bool, progress: Progress) -> Summary:
        converter, summary = self._converter, Summary(self._source.name)
        journal = Journal(self._root / self._coursedir.autograded_directory, self._source.name)
        forced = self._digest(submissions) if force else ""
        if force and journal.forced == forced:
            log.warning("Going on with the interrupted run of this command.")
            force = False
        due = {}
        for folder, notebooks in submissions.items():
            student = converter.ids_of(folder)[1]
            if not notebooks:
                pattern = f"{self._coursedir.notebook_id}.ipynb"
                summary.outcomes.append(Outcome(student, [(Kind.NO_NOTEBOOK, f"nothing matches {pattern}")]))
            elif converter.is_due(folder, notebooks, force=force or student in journal.pending):
                due[folder] = notebooks
            else:
                summary.skipped += 1
        if not due:
            return summary
        students = [converter.ids_of(folder)[1] for folder in due]
        with (
            self._proven_template(next(iter(due))) if converter.executor else nullcontext() as template,
            journal.keeping(students, self._coursedir.notebook_id, forced),
        ):
            self._gradebook.close()  # a connection must not cross a fork
            with (
                workers.grading(converter, template, due, self._options.jobs) as outcomes,
                progress(f"Grading {self._source.name}") as advance,
            ):
                advance(0, len(due))
                for done, outcome in enumerate(outcomes, 1):
                    journal.finish(outcome.student)
                    summary.outcomes.append(outcome)
                    advance(done, len(due))
        return summary

    def _digest(self, submissions: dict[str, list[str]]) -> str:
        files = self._source.digest([self._root / "nbgrader_config.py", *map(Path, submissions)])
        return digest_of(repr([files, self._options.arguments, self._options.allowance]))

    @contextlib.contextmanager
    def _proven_template(self, submission: str) -> Iterator[Template]:
        allowance, secrets = self._options.allowance, self._secrets(submission)
        notebooks = {
            name: master.source
            for name, master in sorted(self._source.masters.items())
            if master.source and fnmatch.fnmatchcase(name, self._coursedir.notebook_id)
        }
        libraries = trial.libraries_of(notebooks.values(), self._source.folder)
        with self._template(allowance, libraries) as template:
            for name, notebook in notebooks.items():
                notebooks[name] = self._converter.sanitized(name, copy.deepcopy(notebook), self._source.name)
            if allowance.confined:
                prove_confinement(self._converter.forks, allowance, secrets)
            if self._options.try_source:
                self._try_source(notebooks, libraries, secrets)
            yield template

    @contextlib.contextmanager
    def _template(self, allowance: Allowance, libraries: list[str]) -> Iterator[Template]:
        with (
            closing(Template((allowance, libraries), "grader.autograde.kernel")) as template,
            template.new_supervisor() as supervisor,
        ):
            self._converter.forks = Forks(supervisor)
            yield template

    def _secrets(self, submission: str) -> list[Path]:
        """What no notebook may read, whatever the options."""
        coursedir = self._coursedir
        students = [self._root / coursedir.submitted_directory, self._root / coursedir.autograded_directory]
        found = [
            *students,
            Path(submission),
            self._source.folder,
            *self._source.folder.glob("*.ipynb"),
            *filter(None, [gradebook_file(coursedir)]),
        ]
        secrets = [path.resolve() for path in found]
        for path in self._options.allowance.paths:
            real = path.resolve()
            if any(secret.is_relative_to(real) for secret in secrets) or set(secrets[:2]) & set(real.parents):
                raise UsageError(
                    f"--allow-read {path} would let students read the solutions, the gradebook or each"
                    " other's work. Name only the data."
                )
        return secrets

    def _try_source(self, notebooks: dict[str, Any], libraries: list[str], secrets: list[Path]) -> None:
        converter, source, allowance = self._converter, self._source, self._options.allowance
        if not notebooks:
            log.warning(
                f"There are no source notebooks in {source.folder}, so they could not be tried first."
            )
        place = Path(
            self._coursedir.format_path(self._coursedir.autograded_directory, "student", source.name)
        )
        failing = trial.run_source(converter, notebooks, source.folder, place)
        if not failing:
            return
        obstacles = trial.obstacles(notebooks, allowance, place, secrets)
        obstacles += trial.too_slow(notebooks, libraries)
        if allowance.confined and not obstacles:
            # It is the instructor's own code, and asks for neither the network nor an outside file.
            with self._template(dataclasses.replace(allowance, confined=False), libraries):
                anyway = trial.run_source(
                    converter, trial.up_to_last_failure(notebooks), source.folder, place
                )
            obstacles = [
                f"{cell} passes only outside the sandbox. Try --memory, change it, or give --no-sandbox."
                for cell in failing
                if cell not in anyway
            ]
        if obstacles:
            raise GraderError(
                f"Nobody was graded, because your own source of {source.name} cannot pass here:\n  "
                + "\n  ".join(obstacles)
                + "\nTo grade all the same, give --no-source-check."
            )
        log.warning(f"Your own source fails these cells, with or without a sandbox: {', '.join(failing)}")
