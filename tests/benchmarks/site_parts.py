"""The parts of the benchmark that time the site. The load comes from this process, over loopback."""

import random
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

import psutil

from grader.authoring.notebooks import save, solved_notebook
from grader.classroom.models import Attempt, StoredResult
from tests.benchmarks.bench import progress, table, verdict
from tests.benchmarks.contenders import Peers
from tests.benchmarks.measuring import SCRIPTS, measure, memory_of
from tests.benchmarks.site_class import Student, endless_loop, served_class, tries
from tests.benchmarks.site_client import Refused, Visitor

_TRIES = 56
"""Four right and four wrong ones for each level of random_forest. Four students share them."""
_LOOPS = 6
_ATTEMPTS_EACH = 50
_VIEWS = 15


def evaluate(bench):
    """The site: Evaluate on one level, against `nbgrader validate`."""
    with served_class(bench, 4) as server:
        ours = _idle(bench, server)
    rows = [["Evaluate, request to reply", _ms(median(ours)), _ms(_p95(ours)), "", ""]]
    peers, solved = Peers(bench.headline, bench.scratch), solved_notebook(bench.headline)
    for cell in solved["cells"]:
        if cell["id"].startswith("question-"):
            cell["source"] = "A placeholder for the written answer."
    bare = [cell for cell in solved["cells"] if not cell["id"].startswith("demo-")]
    for name, cells in (("that notebook", solved["cells"]), ("that notebook without its demos", bare)):
        folder = shutil.copytree(bench.headline.handout, bench.new_folder(), dirs_exist_ok=True)
        command = [SCRIPTS / "nbgrader", "validate", save(solved | {"cells": cells}, folder / "mine.ipynb")]
        runs = [measure(*command, cwd=folder, env=peers.env) for _ in range(bench.options.repeats)]
        if "Success" not in runs[-1].stdout:
            raise SystemExit(f"`nbgrader validate` failed, so its time means nothing:\n{runs[-1].stdout}")
        theirs = median(run.wall for run in runs)
        ratio = theirs / median(ours)
        met = verdict("30×", ratio >= 30)
        rows.append([f"`nbgrader validate` on {name}", _ms(theirs), "", f"{ratio:.0f}×", met])
    table(
        f"Evaluating one {bench.headline.name} level",
        ["Measure", "Median", "95th percentile", "Ratio", "Target"],
        rows,
        f"{_TRIES} tries over all levels, half of them wrong. Ours stores the attempt, runs the level's "
        "public and hidden checks, and renders the verdict. nbgrader runs every level's public checks.",
    )


def rush(bench):
    """The site: a class in which everyone evaluates once a minute."""
    size, minutes, chance = bench.options.students, bench.options.minutes, random.Random(0)
    plan = tries(bench.headline, size * minutes, loop_every=100)
    with served_class(bench, size + 4) as server:
        idle = median(_idle(bench, server))
        progress(f"rush: signing in {size} students")
        students = [Student(server.address, key, bench.headline) for key in server.keys[4:]]
        before, cpu, start = Attempt.objects.count(), _cpu_seconds(server), time.perf_counter()
        progress(f"rush: {minutes} minutes")

        def act(student, attempt, second):
            time.sleep(max(0, start + second - time.perf_counter()))
            try:
                outcome = student.make(attempt)
                return attempt, outcome, student.await_total(outcome)
            except (Refused, OSError) as refusal:
                progress(str(refusal))

        def course_of(number, second):
            return [act(students[number], plan[m * size + number], second + 60 * m) for m in range(minutes)]

        with ThreadPoolExecutor(size) as threads:
            courses = threads.map(course_of, range(size), [chance.uniform(0, 60) for _ in range(size)])
            done = [each for course in courses for each in course if each]
        cpu = _cpu_seconds(server) - cpu
        graded = StoredResult.objects.exclude(graders="").count() - before
    verdicts, totals = zip(
        *((o.seconds, total) for a, o, total in done if a.status != "timeout"), strict=True
    )
    loops = [outcome.seconds for attempt, outcome, _ in done if attempt.status == "timeout"]
    ratio = _p95(verdicts) / idle
    rows = [
        ["Tries made, answered, graded", f"{len(plan)}, {len(done)}, {graded}", "", ""],
        ["Verdict when idle, median", _ms(idle), "", ""],
        ["Verdict, median", _ms(median(verdicts)), f"{median(verdicts) / idle:.1f}×", ""],
        ["Verdict, 95th percentile", _ms(_p95(verdicts)), f"{ratio:.1f}×", verdict("8×", ratio <= 8)],
        ["New total on the page, median", _ms(median(totals)), "", ""],
        ["New total on the page, 95th percentile", _ms(_p95(totals)), "", ""],
        [f"Verdict of an endless loop, slowest of {len(loops)}", _ms(max(loops, default=0)), "", ""],
        ["CPU time a try, over all processes", _ms(cpu / len(plan)), "", ""],
    ]
    rows[0][-1] = verdict("none lost or refused", len(plan) == len(done) == graded)
    table(
        f"{size} students on {bench.headline.name}, for {minutes} minutes",
        ["Measure", "Value", "Against idle", "Target"],
        rows,
        "Each evaluates changed code once a minute. Half the tries are wrong, and one in 100 never ends.",
    )


def loops(bench):
    """The site: a verdict while six other students' endless loops are being graded."""
    with ThreadPoolExecutor(_LOOPS) as threads, served_class(bench, 8 + _LOOPS) as server:
        idle = _idle(bench, server)
        loopers = [Student(server.address, key, bench.headline) for key in server.keys[8:]]
        others = [Student(server.address, key, bench.headline) for key in server.keys[4:8]]
        over = threading.Event()

        def keep_looping(number):
            while not over.is_set():
                loopers[number].make(endless_loop(bench.headline, number))

        running = [threads.submit(keep_looping, number) for number in range(_LOOPS)]
        try:
            busy = _one_by_one(bench, others)
            if ended := [each.exception() for each in running if each.done()]:
                raise SystemExit(f"An endless loop was not kept running: {ended[0]}")
        finally:
            over.set()  # Stopping the server ends those that are still waiting.
    ratio = median(busy) / median(idle)
    table(
        "Six endless loops",
        ["Another student's verdict", "Idle", "With the loops", "Ratio", "Target"],
        [
            ["Median", _ms(median(idle)), _ms(median(busy)), f"{ratio:.2f}×", verdict("2×", ratio <= 2)],
            ["95th percentile", _ms(_p95(idle)), _ms(_p95(busy)), f"{_p95(busy) / _p95(idle):.2f}×", ""],
        ],
        "Six students start an endless loop at the same moment as the timing starts, and another as soon as "
        "they have its verdict. The site runs a few of these at a time, and the rest wait.",
    )


def pages(bench):
    """The site: the board and a student's pages in a large class, and memory."""
    sizes, found = (20, bench.options.large), []
    for size in sizes:
        progress(f"pages: {size} students")
        with served_class(bench, size, _ATTEMPTS_EACH) as server:
            found.append(_page_times(bench, server))
            if size == sizes[1]:
                peak = _memory_when_warm(bench, server)
    small, large = found
    rows = []
    for name in small:
        ratio = large[name] / small[name]
        met = "" if "first" in name else verdict("3×", ratio <= 3)
        rows.append([name, _ms(small[name]), _ms(large[name]), f"{ratio:.1f}×", met])
    rows.append(["Memory, all assignments warm", "", f"{peak / 1e6:.0f} MB", "", verdict("2 GB", peak < 2e9)])
    table(
        "Pages of a large class",
        [
            "Page",
            *(f"{size} students, {size * _ATTEMPTS_EACH} attempts" for size in sizes),
            "Ratio",
            "Target",
        ],
        rows,
        f"Medians of {_VIEWS} views, with a new attempt before each. Memory is all processes' summed PSS, "
        "after several students have evaluated at once in each assignment.",
    )


def _idle(bench, server):
    students = [Student(server.address, key, bench.headline) for key in server.keys[:4]]
    with ThreadPoolExecutor(len(students)) as threads:  # so that every judge has started
        for student, outcome in zip(
            students, threads.map(Student.make, students, tries(bench.headline, 4)), strict=True
        ):
            student.await_total(outcome)
    return _one_by_one(bench, students)


def _one_by_one(bench, students):
    seconds = []
    for number, attempt in enumerate(tries(bench.headline, _TRIES)):
        student = students[number % len(students)]
        student.await_total(outcome := student.make(attempt))
        seconds.append(outcome.seconds)
    return seconds


def _page_times(bench, server):
    name, level = bench.headline.name, bench.headline.levels[3].id
    teacher, board = Visitor(server.address, server.staff_key), f"/staff/assignments/{name}/"
    times = {"The board, first view after a start": [_timed(teacher, board)]}
    student = Student(server.address, server.keys[1], bench.headline)
    views = {
        "The board": (teacher, board),
        "A student's assignments": (student, "/assignments/"),
        "An assignment": (student, f"/assignments/{name}/"),
        "A level": (student, f"/assignments/{name}/levels/{level}/"),
        "Their attempts": (student, f"/assignments/{name}/attempts/"),
    }
    for attempt in tries(bench.headline, _VIEWS):
        student.await_total(outcome := student.make(attempt))
        for page, (visitor, path) in views.items():
            times.setdefault(page, []).append(_timed(visitor, path))
        times.setdefault("Evaluate", []).append(outcome.seconds)
    return {page: median(seconds) for page, seconds in times.items()}


def _memory_when_warm(bench, server):
    def work(key, assignment):
        student = Student(server.address, key, assignment)
        for level in assignment.levels[-2:]:
            student.await_total(outcome := student.evaluate(assignment.name, level.id))
            if outcome.status != "passed":
                raise SystemExit(f"The reference of {assignment.name} got {outcome.status} on {level.id}.")

    for assignment in bench.course.assignments():
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(work, server.keys[2:6], [assignment] * 4))
    return sum(map(memory_of, _processes(server)))


def _processes(server):
    leader = psutil.Process(server.pid)
    return [leader, *leader.children(recursive=True)]


def _cpu_seconds(server):
    return sum(sum(process.cpu_times()[:4]) for process in _processes(server))


def _timed(visitor, path):
    start = time.perf_counter()
    visitor.request(path)
    return time.perf_counter() - start


def _p95(seconds):
    return quantiles(seconds, n=20, method="inclusive")[-1]


def _ms(seconds):
    return f"{1000 * seconds:,.0f} ms"
