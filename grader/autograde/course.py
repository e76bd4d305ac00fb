"""An nbgrader course, as its own configuration and gradebook describe it."""

import json
import logging
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import MissingEntry
from nbgrader.apps import AutogradeApp
from nbgrader.preprocessors import IncludeHeaderFooter
from sqlalchemy import make_url
from sqlalchemy.exc import DBAPIError

from grader.autograde.restoring import Master
from grader.autograde.shortcuts import SharedGradebook, read_notebook
from grader.errors import GraderError, UsageError
from grader.files import digest_of


class AutogradeConfig(AutogradeApp):
    raise_config_file_errors = True

    def load_config_file(self, **_: Any) -> None:
        """Going on with the defaults would give other points."""
        super().load_config_file(suppress_errors=False)

    def migrate_config(self) -> None:
        """It would write in the home folder."""


def configure(arguments: list[str]) -> Any:
    """nbgrader's own application, once it has read the options and the configuration."""
    sys.dont_write_bytecode = True  # the course's plugins would leave __pycache__
    app = AutogradeConfig.instance()
    unknown = [
        word
        for word in arguments
        if word.startswith("--") and "." not in (name := word[2:].partition("=")[0])
        and name not in {*app.aliases, *app.flags, "", "help-all"}
    ]  # fmt: skip
    if unknown:  # of which nbgrader only warns, and then grades everyone
        raise UsageError(f"There is no option {unknown[0]}. See `grader autograde --help`.")
    try:
        app.initialize(arguments)
    except Exception as error:
        raise UsageError(f"nbgrader_config.py cannot be used: {type(error).__name__}: {error}") from None
    named = [*app.extra_args, *filter(None, [app.coursedir.assignment_id])]
    if len(named) != 1:
        raise UsageError("Name one assignment, as in `grader autograde ps1`.")
    app.coursedir.assignment_id = named[0]
    if not any("log_level" in section for section in app.config.values() if isinstance(section, dict)):
        app.log.handlers[0].setLevel(logging.CRITICAL)  # the summary says it; a log file still gets all
    return app


def gradebook_file(coursedir: Any) -> Path | None:
    url = make_url(coursedir.db_url)
    return Path(url.database).absolute() if url.get_backend_name() == "sqlite" and url.database else None


def open_gradebook(coursedir: Any) -> SharedGradebook:
    if (file := gradebook_file(coursedir)) and not (file.is_file() and file.stat().st_size):
        raise UsageError(
            f"There is no gradebook at {file}. Run this in the folder of an nbgrader course,"
            " after `nbgrader generate_assignment`."
        )
    try:
        return SharedGradebook(coursedir.db_url, coursedir.course_id)
    except DBAPIError as error:
        raise _unusable(error) from None


def _unusable(error: DBAPIError) -> GraderError:
    return GraderError(
        f"The gradebook cannot be read: {error.orig}."
        " If an older nbgrader wrote it, back it up and run `nbgrader db upgrade`."
    )


@dataclass
class Source:
    """One assignment, as the instructor has it."""

    name: str
    folder: Path
    masters: dict[str, Master]

    @classmethod
    def load(cls, app: Any, gradebook: SharedGradebook, name: str, *, to_run: bool) -> "Source":
        folder = Path(app.coursedir.format_path(app.coursedir.source_directory, ".", name))
        masters = {}
        try:
            with gradebook:
                for notebook in gradebook.find_assignment(name).notebooks:
                    source = _read_source(app, folder / f"{notebook.name}.ipynb")
                    if to_run:
                        _refuse_other_languages(notebook, source)
                    masters[notebook.name] = Master.of(notebook, source)
        except MissingEntry:
            pass
        except DBAPIError as error:
            raise _unusable(error) from None
        if not masters:
            raise UsageError(f"The gradebook has no notebooks of {name}. Run `nbgrader generate_assignment`.")
        return cls(name, folder, masters)

    def digest(self, others: list[Path]) -> str:
        """Changes with the tests, and with any file of the source or among `others`."""
        files = [file for path in (self.folder, *others) for file in sorted([path, *path.rglob("*")])]
        times = [(str(file), file.stat().st_mtime_ns) for file in files if file.is_file()]
        cells = [[cell.source, cell.metadata] for one in self.masters.values() for cell in one.cells.values()]
        return digest_of(json.dumps([times, cells]))


def _read_source(app: Any, path: Path) -> Any:
    if not path.exists():
        return None
    try:
        notebook = read_notebook(path.read_text("utf-8"))
    except Exception as error:
        raise GraderError(f"{path} is not a notebook that can be read: {str(error)[:200]}") from None
    try:
        return IncludeHeaderFooter(parent=app).preprocess(notebook, {})[0]
    except Exception:  # nbgrader needs the header only to release
        return notebook


def _refuse_other_languages(notebook: Any, source: Any) -> None:
    kernel = json.loads(notebook.kernelspec or "{}") or {}
    language = kernel.get("language") or (source and source.metadata.get("language_info", {}).get("name"))
    if language and not language.lower().startswith(("python", "ipython")):
        raise UsageError(
            f"{notebook.name}.ipynb is in {language}, and `grader autograde` runs only Python."
            " Use `nbgrader autograde` for this assignment."
        )
