"""Running a student's cells so that they can see the output."""

import traceback

from grader.course.model import Assignment
from grader.judge.job import CellResult, RunJob, Verdict
from grader.judge.session import Session
from grader.judge.wording import Wording
from grader.runtime.inputs import Setup
from grader.sandbox.cells import CellRun, run_cell
from grader.sandbox.client import Stopped
from grader.sandbox.launching import Launcher
from grader.texts import number


def run_cells(assignment: Assignment, setup: Setup, launcher: Launcher, job: RunJob) -> Verdict:
    session = Session(assignment, setup, launcher, launcher, job)
    try:
        runs = _run(session, job)
    except Exception:
        return Verdict(error=traceback.format_exc())
    finally:
        session.close()
    wording = Wording(assignment, job.file, session.loading)
    cells = [
        CellResult(run.outputs, wording.stopped_cell(run.stopped) if run.stopped else {}) for run in runs
    ]
    return Verdict(
        notes=wording.notes(), cells=cells, cpu_seconds=session.cpu_seconds, gave_up=session.gave_up
    )


def _run(session: Session, job: RunJob) -> list[CellRun]:
    try:
        sandbox = session.loaded()
        sandbox.ask("show_output", job.language)
    except Stopped as failure:
        return [CellRun([], failure)]
    runs = []
    for cell, source in job.cells:
        seconds = job.seconds
        if job.patience is not None:
            seconds = min(seconds, job.patience - sandbox.watchdog.seconds)
        runs.append(run_cell(sandbox, source, cell, seconds))
        if stop := runs[-1].stopped:
            if stop.cause == "timeout":
                stop.detail, session.gave_up = number(job.seconds), seconds < job.seconds
            break
    return runs
