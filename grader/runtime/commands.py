"""The shell commands with which notebooks arrange their files, for a sandbox that cannot start programs."""

import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path


def run(script: str) -> bool:
    """Whether every command in it was one of these. As in a shell, one that fails stops nothing."""
    known = True
    for command in re.split(r"&&|;|\n", script):
        with suppress(OSError, ValueError):
            known &= _run([word for word in shlex.split(command, comments=True) if not word.startswith("-")])
    return known


def _run(words: list[str]) -> bool:
    match words:
        case ["mkdir", *folders]:
            for folder in folders:
                Path(folder).mkdir(parents=True, exist_ok=True)
        case ["touch", *files]:
            for file in files:
                Path(file).open("a").close()
        case ["cp", source, target]:
            shutil.copyfile(source, Path(target, Path(source).name) if Path(target).is_dir() else target)
        case ["mv", source, target]:
            shutil.move(source, target)
        case ["echo", *text, ">" | ">>" as arrow, file]:
            with open(file, "w" if arrow == ">" else "a", encoding="utf-8") as stream:
                stream.write(" ".join(text) + "\n")
        case _:
            return not words
    return True
