"""`grader autograde` against `nbgrader autograde`, on each nbgrader course in a folder.

    python -m tests.benchmarks.autograde FOLDER

Each course has its nbgrader_config.py and its source notebooks; its first assignment is graded, in a copy.
Both nbgrader and the floor run the source notebooks unconfined, so read them first.
"""

import argparse
import copy
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.autograde.courses import points_in
from tests.benchmarks.measuring import SCRIPTS, measure, prepare, scaled

OUR_SAMPLE = 10
_SETTINGS = """
import json, sys
from nbgrader.apps import NbGraderApp
app = NbGraderApp()
app.initialize([])
names = "source_directory release_directory submitted_directory autograded_directory db_url".split()
print(json.dumps({name: getattr(app.coursedir, name) for name in names}))
"""


def _cells(notebook, flag):
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get(flag)]


def _rewrite(cells, change):
    for cell in cells:
        cell["source"] = change("".join(cell["source"]))


def every_other_answer_missing(notebook):
    _rewrite(_cells(notebook, "solution")[1::2], lambda _: "raise NotImplementedError()")


def syntax_error(notebook):
    _rewrite(_cells(notebook, "solution")[:1], lambda source: f"{source}\nif True print(1)")


def wrong_values(notebook):
    def spoil(source):
        source = re.sub(r"(?m)^(\s+return) [^([{\n]*$", r"\1 0", source)
        return re.sub(r"(?m)^(\w+ = )(\d)", r"\g<1>1\2", source).replace("sum(", "max(")

    _rewrite(_cells(notebook, "solution"), spoil)


def warnings_and_emptied_tests(notebook):
    warning = r"\1\2__import__('warnings').warn('careful'); return "
    _rewrite(
        _cells(notebook, "solution")[::2], lambda source: re.sub(r"(?m)^( )(\s*)return ", warning, source)
    )
    answers = _cells(notebook, "solution")
    _rewrite([cell for cell in _cells(notebook, "grade") if cell not in answers], lambda _: "pass")


VARIANTS = (every_other_answer_missing, syntax_error, wrong_values, warnings_and_emptied_tests)


class Course:
    """A copy of a course, with its assignment released."""

    def __init__(self, original, root):
        self.root = root
        if not (root / "settings.json").exists():
            shutil.copytree(original, root, dirs_exist_ok=True)
            settings = measure(sys.executable, "-c", _SETTINGS, cwd=root).stdout.splitlines()[-1]
            source = root / json.loads(settings)["source_directory"]
            measure(SCRIPTS / "nbgrader", "update", source, cwd=root)
            measure(SCRIPTS / "nbgrader", "generate_assignment", self._first(source), "--force", cwd=root)
            shutil.copy(json.loads(settings)["db_url"].removeprefix("sqlite:///"), root / "released.db")
            (root / "settings.json").write_text(settings)
        settings = json.loads((root / "settings.json").read_text())
        self.gradebook = Path(settings.pop("db_url").removeprefix("sqlite:///"))
        source, release, self.submitted, self.autograded = (root / name for name in settings.values())
        self.assignment = self._first(source)
        self.source, self.release = source / self.assignment, release / self.assignment

    @staticmethod
    def _first(source):
        return min(path.parent.name for path in source.glob("[!.]*/*.ipynb"))

    def start_anew(self, *, variants, right):
        """With the source, the release and the broken variants, and so many distinct right answers."""
        for folder in (self.submitted, self.autograded):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copy(self.root / "released.db", self.gradebook)
        for path in self.source.glob("*.ipynb"):
            source = json.loads(path.read_bytes())
            if variants:
                self._hand_in("source", path.name, source)
                self._hand_in("release", path.name, json.loads((self.release / path.name).read_bytes()))
                for variant in VARIANTS:
                    variant(notebook := copy.deepcopy(source))
                    self._hand_in(variant.__name__, path.name, notebook)
            for number in range(right):
                notebook = copy.deepcopy(source)
                _rewrite(_cells(notebook, "solution"), lambda text, n=number: f"{text}\n# student {n}")
                notebook["metadata"]["student"] = number
                self._hand_in(f"student{number:03}", path.name, notebook)

    def _hand_in(self, student, name, notebook):
        folder = self.submitted / student / self.assignment
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(notebook))

    def autograde(self, program):
        return measure(SCRIPTS / program, "autograde", self.assignment, cwd=self.root)

    def nbgrader_points(self):
        kept = self.root / "nbgrader.db"
        if not kept.exists():
            self.start_anew(variants=True, right=0)
            self.autograde("nbgrader")
            shutil.copy(self.gradebook, kept)
        return points_in(kept)

    def nbgrader_cost(self, sample, size):
        """Start-up, which a run with nothing left to do shows, is paid once."""
        self.start_anew(variants=False, right=sample)
        some, none = self.autograde("nbgrader"), self.autograde("nbgrader")
        return scaled(none, some, 1 + sample, 1 + size)

    def our_cost(self, right, *, scale):
        costs = []
        for count in (0, OUR_SAMPLE) if scale else (right,):
            self.start_anew(variants=True, right=count)
            costs.append(self.autograde("grader"))
        return scaled(*costs, 1 + OUR_SAMPLE, 1 + right) if scale else costs[0]

    def floor(self):
        with tempfile.TemporaryDirectory() as temporary:
            folder = shutil.copytree(self.source, Path(temporary, "work"))
            script = Path(__file__).with_name("cells_alone.py")
            return float(measure(sys.executable, "-P", script, cwd=folder).stdout.split()[-1])


def compare(course, options):
    """The cells of one row of the table, and whether the points were the same."""
    expected, floor = course.nbgrader_points(), course.floor()
    peer = course.nbgrader_cost(options.sample, options.students)
    scale = floor > options.scale_above
    ours = course.our_cost(options.students - len(VARIANTS) - 2, scale=scale)
    found = points_in(course.gradebook)
    different = [key for key in expected if found.get(key) != expected[key]]
    for key in different:
        print(f"  {key}: nbgrader {expected[key]}, grader {found.get(key)}", file=sys.stderr)
    each = ours.cpu / options.students
    row = [
        f"{len(expected) - len(different)} of {len(expected)}",
        f"{floor:.2f}", f"{each:.2f}", f"{each - floor:+.2f}", f"{peer.cpu / options.students:.2f}",
        f"{ours.wall:.1f}{' (scaled)' * scale}", f"{peer.wall:.0f}", f"{peer.wall / ours.wall:.1f}",
    ]  # fmt: skip
    return row, not different


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("courses", nargs="*", help="only these")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=3, help="how many of them nbgrader is timed on")
    parser.add_argument("--keep", type=Path, help="keep the copies and nbgrader's points here, for next time")
    parser.add_argument(
        "--scale-above", type=float, default=float("inf"), metavar="SECONDS",
        help="time grader on a sample too, where the cells take longer than this",
    )  # fmt: skip
    options = parser.parse_args()
    prepare()
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["PATH"] = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"  # nbgrader runs alembic
    names = options.courses or sorted(
        path.parent.name for path in options.folder.glob("*/nbgrader_config.py")
    )
    print("| Course | Same points | Cells alone, CPU s | grader, CPU s | Above | nbgrader, CPU s", end="")
    print(" | grader, wall s | nbgrader, wall s | Ratio |\n" + "|---" * 9 + "|")
    all_same = True
    with tempfile.TemporaryDirectory() as temporary:
        for name in names:
            course = Course(options.folder / name, (options.keep or Path(temporary)).resolve() / name)
            row, same = compare(course, options)
            print(f"| {name} | {' | '.join(row)} |", flush=True)
            all_same &= same
    sys.exit(not all_same)


if __name__ == "__main__":
    main()
