"""The parts of the benchmark that time everything but grading."""

import shutil
import sys

from grader.authoring.kernel import execute
from grader.authoring.notebooks import solved_notebook
from tests.benchmarks.bench import HEADLINE, table, verdict
from tests.benchmarks.classes import student_id
from tests.benchmarks.measuring import SCRIPTS, measure

GRADER = SCRIPTS / "grader"
_PUBLISH = """
import sys
from pathlib import Path
from grader.classroom.grades import class_grades
from grader.classroom.opening import open_class
from grader.course.loading import Course
from grader.reports.publish import publish
assignment = Course.find().assignment(sys.argv[2])
with open_class(Path(sys.argv[1])) as folder:
    publish(folder, assignment, class_grades(folder, assignment))
"""
_TIMED = "import time\n_start = time.perf_counter()\n{}\nprint(time.perf_counter() - _start)"


def imports(bench):
    """What `--help` and `list` import."""
    rows = []
    for argument in ("--help", "list"):
        log = measure(GRADER, argument, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
        if "typer" not in packages:
            raise SystemExit("Python logged no imports, so they cannot be checked.")
        heavy = sorted(packages & {"sklearn", "nbgrader", "numpy", "pandas", "nbformat"})
        met = verdict("neither sklearn nor nbgrader", not packages & {"sklearn", "nbgrader"})
        rows.append([f"`grader {argument}`", _wall(GRADER, argument), ", ".join(heavy) or "none", met])
    table("Start-up", ["Command", "Wall time", "Heavy imports", "Target"], rows)


def outputs(bench):
    """Export, feedback pages and the report, for an ordinary class and a large one."""
    sizes, rows = (bench.options.size, bench.options.large), {}
    for size in sizes:
        out, folder = bench.watched(size)[0], bench.new_folder()
        students = "".join(f"Student {number},{student_id(number)},\n" for number in range(size))
        (folder / "gradebook.csv").write_text(f"Name,Student ID,{HEADLINE}\n{students}")
        for pages in ("feedback", "reports"):
            shutil.rmtree(out / pages)
        wall = _wall(sys.executable, "-c", _PUBLISH, out, HEADLINE)
        rows.setdefault("Feedback pages and class report, written afresh", []).append(wall)
        for words in ("--to a.csv", "--to a.xlsx", "--to a.zip", "--fill gradebook.csv --to b.csv"):
            wall = _wall(GRADER, "export", HEADLINE, "--out", out, *words.split(), cwd=folder)
            rows.setdefault(f"`grader export {words}`", []).append(wall)
        if not all(row.split(",")[2] for row in (folder / "b.csv").read_text("utf-8-sig").splitlines()):
            raise SystemExit("`grader export --fill` left grades out, so its time means nothing.")
    headings = ["Wall time", *(f"{size} students" for size in sizes)]
    table("Export and report", headings, [[name, *walls] for name, walls in rows.items()])


def authoring(bench):
    """Release, and the student's self-check in a real kernel."""
    rows = []
    for assignment in bench.assignments:
        notebook = solved_notebook(assignment)
        notebook["cells"] = [
            cell | {"source": _TIMED.format("".join(cell["source"]))}
            if cell["id"].startswith("check-")
            else cell
            for cell in notebook["cells"]
            if not cell["id"].startswith("demo-")
        ]
        checks = [cell for cell in execute(assignment, notebook).cells if cell.id.startswith("check-")]
        times = sorted((float(cell.outputs[-1].text), cell.id.removeprefix("check-")) for cell in checks)
        release = _wall(GRADER, "release", assignment.name, "--out", bench.new_folder())
        rows.append(
            [assignment.name, release, *(f"{time:.2f} s ({level})" for time, level in (times[0], times[-1]))]
        )
    if not bench.options.only:
        rows.append(["All at once", _wall(GRADER, "release", "--out", bench.new_folder()), "", ""])
    table(
        "Release and self-check", ["Assignment", "`grader release`", "Quickest self-check", "Slowest"], rows
    )


def validate(bench):
    """`grader validate`, for each assignment."""
    costs = {each.name: measure(GRADER, "validate", each.name) for each in bench.assignments}
    rows = [[name, f"{cost.wall:.1f} s", f"{cost.cpu:.1f} s"] for name, cost in costs.items()]
    table("`grader validate`", ["Assignment", "Wall time", "CPU time"], rows)


def _wall(*command, **options):
    return f"{measure(*command, **options).wall:.2f} s"
