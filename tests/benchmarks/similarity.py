"""`grader similar` beside copydetect, on classes with ten disguised copies.

python -m tests.benchmarks.similarity [--seeds 101 102 ...] [--large 2000]
"""

import argparse
import ast
import io
import json
import random
import re
import resource
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from copydetect import CodeFingerprint, compare_files, defaults

from grader.authoring.known import known_answers
from grader.authoring.notebooks import code_cell, handout_notebook
from grader.authoring.percent import read_cells
from grader.classroom.opening import open_class
from grader.course.loading import Course
from grader.similarity.comparing import PairFinder
from tests.classroom.small_class import hand_in, make_result
from tests.support import GRADER

COPIES = 10
FOREST = Course.find().assignment("random_forest")
HONEST = read_cells(Path(__file__).with_name("known") / "honest.py")
ANSWERS = [[cell.source for cell in HONEST if cell.words[0] == name] for name in FOREST.names]
KNOWN = [answer for answer in known_answers(FOREST) if not answer.alone]
COMMENTS = ["work out the next value", "this is the main step", "as in the lecture notes", "这一步保存结果"]


def honest_students(count, rng):
    """Each draws an answer for each name. One in five then takes a known answer, right or wrong."""
    students = [[rng.choice(answers) for answers in ANSWERS] for _ in range(count)]
    for cells, known in zip(students[::5], rng.sample(KNOWN, len(KNOWN)), strict=False):
        for place, name in enumerate(FOREST.names):
            if name in known.defines and f"({name}):" not in known.source:  # a subclass needs its base
                cells[place] = ""
        cells.append(known.source)
    return [list(filter(None, cells)) for cells in students]


def disguised(cells, rng):
    """Renamed, reordered and reformatted, with new comments in place of the old."""
    tree = ast.parse("\n".join(cells))
    nodes = list(ast.walk(tree))
    chosen = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    chosen |= {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self", "n_estimators"}
    chosen |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)} - set(FOREST.names)
    new = {name: f"{rng.choice(['my', 'tmp', 'val'])}_{number}" for number, name in enumerate(sorted(chosen))}
    for node in nodes:
        if field := {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node)):
            setattr(node, field, new.get(getattr(node, field), getattr(node, field)))
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.For | ast.While):
            node.body = node.body[1:] or node.body if ast.get_docstring(ast.Module(node.body)) else node.body
            swap_independent(node.body)
    rng.shuffle(tree.body)

    def commented(line):
        return f"{line}  # {rng.choice(COMMENTS)} ({rng.randrange(100)})" if rng.random() < 0.3 else line

    sources = [re.sub(r"(?m)^( +)\1", r"\1", ast.unparse(node)) for node in tree.body]
    return ["\n".join(map(commented, source.replace(", ", ",").split("\n"))) for source in sources]


def swap_independent(body):
    def words(node):
        return set(re.findall(r"\w+", ast.unparse(node))) - {"self"}

    def sets_nothing_of(one, other):
        return isinstance(one, ast.Assign) and not words(one.targets[0]) & words(other)

    for place in range(len(body) - 1):
        first, second = body[place : place + 2]
        are_methods = isinstance(first, ast.FunctionDef) and isinstance(second, ast.FunctionDef)
        if are_methods or (sets_nothing_of(first, second) and sets_nothing_of(second, first)):
            body[place : place + 2] = second, first


def class_with_copies(size, seed):
    rng = random.Random(seed)
    students = honest_students(size - COPIES, rng)
    sources = rng.sample(range(len(students)), COPIES)
    copies = {(source, len(students) + number) for number, source in enumerate(sources)}
    return students + [disguised(students[source], rng) for source in sources], copies


@contextmanager
def handed_in(students):
    handout = handout_notebook(FOREST)
    place = next(number for number, cell in enumerate(handout["cells"]) if cell["id"].startswith("answer-"))
    given = [cell for cell in handout["cells"] if not cell["id"].startswith("answer-")]
    with tempfile.TemporaryDirectory() as root, open_class(Path(root), create=True) as folder:
        for number, sources in enumerate(students):
            cells = [*given[:place], *(code_cell(source, "own") for source in sources), *given[place:]]
            files = {"work.ipynb": json.dumps(handout | {"cells": cells})}
            hand_in(folder, FOREST, f"{number:04}", make_result(FOREST), files)
        yield folder


def our_pairs(students):
    with handed_in(students) as folder:
        pairs = PairFinder(folder, FOREST).compare().pairs
    return [tuple(int(side.members[0].student) for side in pair.sides) for pair in pairs]


def copydetect_rankings(students):
    """With its default thresholds and the stubs as boilerplate: its report's order, and three others."""

    def fingerprint(sources, boilerplate=None):
        text = io.StringIO("\n\n".join(sources))
        return CodeFingerprint("work.py", defaults.NOISE_THRESHOLD, 1, boilerplate, fp=text)

    stubs = [cell.source for cell in FOREST.handout_cells["en"] if cell.id.startswith("answer-")]
    boilerplate = list(fingerprint(stubs).hashes)
    prints = [fingerprint(sources, boilerplate) for sources in students]
    found = {(a, b): compare_files(prints[a], prints[b]) for a, b in combinations(range(len(prints)), 2)}
    orders = [lambda pair: found[pair][0]]
    orders += [lambda pair, combine=combine: combine(found[pair][1]) for combine in (min, max, sum)]
    return [sorted(found, key=order, reverse=True) for order in orders]


def false_pairs(ranking, copies):
    """Those that stand before the last copy."""
    return max(map(ranking.index, copies)) + 1 - len(copies) if copies <= set(ranking) else float("inf")


def time_command(size):
    with handed_in(class_with_copies(size, seed=0)[0]) as folder:
        command = [*GRADER, "similar", FOREST.name, "--out", folder.root, "--json"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{size} students: {used.ru_utime + used.ru_stime:.1f} s of CPU, start-up included")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=range(101, 106))
    parser.add_argument("--large", type=int, metavar="STUDENTS", help="also time the command on this many")
    options = parser.parse_args()
    print("| Seed | Copies in our first 15 | Our false pairs | copydetect's | In its best order | We list |")
    print("|---|---|---|---|---|---|")
    for seed in options.seeds:
        students, copies = class_with_copies(110, seed)
        ours = our_pairs(students)
        theirs = [false_pairs(ranking, copies) for ranking in copydetect_rankings(students)]
        row = [
            seed,
            len(copies & set(ours[:15])),
            false_pairs(ours, copies),
            theirs[0],
            min(theirs),
            len(ours),
        ]
        print("|", " | ".join(map(str, row)), "|", flush=True)
    unshared = [list(cells) for cells in zip(*ANSWERS, strict=True)]
    print(f"\n{len(unshared)} students who share no answer: {len(our_pairs(unshared))} pairs listed")
    if options.large:
        time_command(options.large)


if __name__ == "__main__":
    main()
