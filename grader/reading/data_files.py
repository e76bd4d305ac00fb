"""The other files that a student handed in, and that their code may read."""

import posixpath
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from grader.reading.model import Work
from grader.texts import say

MAX_DATA_MB = 16


def with_data_files(work: Work, files: dict[str, Path]) -> Work:
    """Those in or below the graded file's folder whose name stands in the code."""
    home = work.file[: work.file.rfind("/") + 1]
    others = {
        file.removeprefix(home): path
        for file, path in files.items()
        if file.startswith(home) and file != work.file and not file.lower().endswith((".py", ".ipynb"))
    }
    if not others:
        return work
    code = "\n".join([*(cell.source for cell in work.cells if cell.kind == "code"), *work.helpers.values()])
    data, notes, room = {}, list(work.notes), MAX_DATA_MB * 1e6
    for file, path in others.items():
        if posixpath.basename(file) not in code:
            continue
        with suppress(OSError):  # The statement that reads it is then noted.
            if path.stat().st_size > room:
                notes.append(say("reading.data_too_large", file=file, limit=MAX_DATA_MB))
            else:
                data[file] = path.read_bytes()
                room -= len(data[file])
    return replace(work, data=data, notes=notes)
