"""Time grader beside nbgrader, otter-grader and the floor, and print Markdown tables.

Run it on an idle Linux machine, from the checkout. The exit status is 1 if any scores disagree.
"""

import argparse
import platform
import tempfile
import time
from collections import Counter
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from grader.course.loading import Course
from grader.judge.pool import available_cores
from tests.benchmarks import grading, other_commands, site_parts
from tests.benchmarks.bench import HEADLINE, Bench, progress
from tests.benchmarks.classes import MIX, SCRATCH_EVERY
from tests.benchmarks.measuring import ROOT, prepare

PARTS = {
    "imports": other_commands.imports,
    "reference": grading.reference,
    "cold": grading.cold,
    "speed": grading.speed,
    "scale": grading.scale,
    "outputs": other_commands.outputs,
    "authoring": other_commands.authoring,
    "validate": other_commands.validate,
    "evaluate": site_parts.evaluate,
    "rush": site_parts.rush,
    "loops": site_parts.loops,
    "pages": site_parts.pages,
}
SITE = ["evaluate", "rush", "loops", "pages"]


def read_options():
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:11}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=[*PARTS, "site"],
        default=list(PARTS),
        metavar="PART",
        help="default: all; `site` is the last four",
    )
    names = Course.find(ROOT).names()
    parser.add_argument("--only", nargs="+", choices=names, metavar="ASSIGNMENT", help="default: all")
    for flag, default, meaning in [
        ("--size", 200, "submissions in a class"),
        ("--large", 2000, "submissions in the large class"),
        ("--sample", 20, f"submissions of {HEADLINE} that nbgrader grades"),
        ("--few", 5, "submissions that otter grades, and nbgrader of each other assignment"),
        ("--floor-seconds", 60, f"after this long the floor stops at a multiple of {len(MIX)} submissions"),
        ("--students", 300, "students in the rush"),
        ("--minutes", 2, "length of the rush"),
        ("--repeats", 3, "runs from cold, and of the reference"),
    ]:
        parser.add_argument(
            flag, type=int, default=default, metavar="N", help=f"{meaning} (default: {default})"
        )
    options = parser.parse_args()
    options.parts = [part for named in options.parts for part in (SITE if named == "site" else [named])]
    if min(options.size, options.large, options.sample, options.few) < 2 or options.repeats < 1:
        parser.error("every number of submissions must be at least 2, and --repeats at least 1.")
    needs_otter = "cold" in options.parts or (
        "speed" in options.parts and HEADLINE in (options.only or names)
    )
    if needs_otter and not find_spec("otter"):
        parser.error('otter-grader is missing. Install it with: pip install -e ".[benchmark]"')
    return options


def main():
    options, start = read_options(), time.perf_counter()
    progress("compiling bytecode")
    prepare()
    packages = ["nbgrader", *["otter-grader"] * bool(find_spec("otter")), "scikit-learn", "numpy"]
    setting = [f"{available_cores()} {platform.machine()} cores", f"Python {platform.python_version()}"]
    setting += [f"{name} {version(name)}" for name in packages]
    print(f"# Benchmark\n\n{', '.join(setting)}.\n")
    mix = ", ".join(f"{count / len(MIX):.0%} {kind}" for kind, count in Counter(MIX).items())
    print(f"Classes are made of known answers: {mix}. One notebook in {SCRATCH_EVERY} has scratch cells.")
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.parts:
            progress(f"{name}, at {time.perf_counter() - start:.0f} s")
            PARTS[name](bench)
    if bench.compared:
        counts = ", ".join(f"{count} by {who}" for who, count in bench.compared.items())
        print(f"\nGradings compared with ours, level by level: {counts}. {len(bench.disagreements)} differ.")
    print(f"\nThe run took {(time.perf_counter() - start) / 60:.1f} minutes.")
    if bench.disagreements:
        raise SystemExit("\n".join(["These scores disagree:", *bench.disagreements]))


if __name__ == "__main__":
    main()
