"""Forks of the command, which has nbgrader loaded. Each converts whole submissions."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from grader.autograde.converter import Converter
from grader.autograde.notes import Outcome
from grader.errors import GraderError
from grader.sandbox.launching import Forks, Template

_converter: Converter
_busy = False


@contextmanager
def grading(
    converter: Converter, template: Template | None, submissions: dict[str, list[str]], jobs: int
) -> Iterator[Iterator[Outcome]]:
    """Gives the outcomes as they come. Leaving the block, or the command's death, stops the workers."""
    alive, ours = os.pipe()
    gc.freeze()
    context, size = multiprocessing.get_context("fork"), min(jobs, len(submissions))
    pool = ProcessPoolExecutor(size, context, _start, (converter, template, alive, ours))
    try:
        futures = [pool.submit(_grade, *submission) for submission in submissions.items()]
        yield (future.result() for future in as_completed(futures))
    except BrokenProcessPool:
        raise GraderError("A process of the grader was killed. Run the same command to go on.") from None
    finally:
        os.close(ours)
        pool.shutdown()
        os.close(alive)


def _start(converter: Converter, template: Template | None, alive: int, theirs: int) -> None:
    global _converter
    _converter = converter
    os.close(theirs)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _stop)
    if template:
        converter.forks = Forks(template.new_supervisor())
    main = threading.get_ident()

    def stop_with_the_command() -> None:
        os.read(alive, 1)
        signal.pthread_kill(main, signal.SIGTERM)

    threading.Thread(target=stop_with_the_command, daemon=True).start()


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if _busy:
        raise KeyboardInterrupt  # on which nbgrader removes the unfinished folder
    os._exit(0)


def _grade(folder: str, notebooks: list[str]) -> Outcome:
    global _busy
    try:
        _busy = True
        return _converter.grade(folder, notebooks)
    except KeyboardInterrupt:
        os._exit(0)
    finally:
        _busy = False
