"""Mutate the references with Cosmic Ray, and grade the mutants: python -m tests.mutation [ASSIGNMENT]

Fails where under 95% are caught, a mutant breaks a check, or a survivor has no reason in survivors/.
"""

import ast
import sys
import tomllib
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

from grader.authoring.notebooks import handout_notebook, solve
from grader.authoring.reference import read_reference
from grader.authoring.validation import as_submitted
from grader.judge.job import Job
from grader.judge.pool import JudgePool, available_cores
from tests.support import COURSE

REQUIRED = 0.95


def mutable_lines(assignment, source):
    """The lines that a student would write, with the top-level name that each belongs to."""
    cut = {
        first + offset
        for first, text in read_reference(assignment).solutions
        for offset in range(1, text.count("\n") + 2)
    }
    owners = {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            lines = range(node.body[0].lineno, node.end_lineno + 1)
            owners |= {line: node.name for line in lines if line in cut or node.name.startswith("_")}
    return owners


def behaviour(source):
    """The code without its annotations, which never run."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        for field in {"annotation", "returns"} & set(node._fields):
            setattr(node, field, None)
    return ast.dump(tree)


def mutants(assignment):
    """The owner of each mutant's changed line, that line, and the whole source."""
    source = (assignment.folder / "reference.py").read_text("utf-8")
    owners, seen = mutable_lines(assignment, source), {behaviour(source)}
    lines, nodes = source.split("\n"), list(ast_nodes(get_ast(source)))
    for operator in (
        kind() for kind in map(plugins.get_operator, plugins.operator_names()) if not kind.arguments()
    ):
        places = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        for occurrence, (line, _) in enumerate(places):
            if line in owners:
                mutant = mutate_code(source, operator, occurrence)
                try:
                    novel = behaviour(mutant)
                except SyntaxError:
                    continue
                if novel not in seen:
                    seen.add(novel)
                    changed = next(
                        new for new, old in zip(mutant.split("\n"), lines, strict=False) if new != old
                    )
                    yield owners[line], changed.strip(), mutant


def jobs(assignment):
    for owner, line, source in mutants(assignment):
        work = as_submitted(
            assignment, solve(handout_notebook(assignment), read_reference(assignment, source))
        )
        first = next((n for n, level in enumerate(assignment.levels) if owner in level.names), 0)
        checks = tuple(check.id for level in assignment.levels[first:] for check in level.checks)
        yield line, Job.of(work, seed=0, only=checks)


def passes(assignment):
    reasons = Path(__file__).with_name("survivors") / f"{assignment.name}.toml"
    explained = tomllib.loads(reasons.read_text("utf-8")) if reasons.exists() else {}
    total, survivors, faults = 0, 0, 0
    with JudgePool(assignment, available_cores()) as pool:
        for line, verdict in pool.grade_all(jobs(assignment)):
            total += 1
            if verdict.error:
                faults += 1
                print(f"  broke a check: {line}\n{verdict.error}")
            elif all(level.status == "passed" for level in verdict.levels):
                survivors += 1
                faults += line not in explained
                print(f"  survived: {line}\n    {explained.get(line, 'NOT EXPLAINED')}")
    caught = total - survivors
    print(f"{assignment.name}: {caught} of {total} mutants caught ({caught / total:.1%})")
    return not faults and caught >= REQUIRED * total


if __name__ == "__main__":
    outcomes = [passes(assignment) for assignment in COURSE.assignments(*sys.argv[1:2])]
    sys.exit(not all(outcomes))
