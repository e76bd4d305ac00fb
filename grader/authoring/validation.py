"""Proof that an assignment's graders are right, by grading real notebooks of known answers."""

import logging
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.authoring.kernel import kernel_problems
from grader.authoring.known import KnownAnswer, known_answers, nonsense_answers
from grader.authoring.notebooks import Notebook, answer_notebook, handout_notebook, save, solved_notebook
from grader.authoring.reference import read_reference
from grader.authoring.release import stale_files
from grader.course.model import Assignment
from grader.course.sources import squeeze
from grader.judge.job import Job, Verdict
from grader.judge.pool import JudgePool
from grader.reading.expected import expected_of
from grader.reading.model import Work
from grader.reading.work import read_work
from grader.results import LevelResult
from grader.texts import pick

_SHORTEST_SOLUTION = 40
"""A cut part with fewer characters, such as `return self`, may stand in a lesson by chance."""
_WHOLE_SEEDS = 3
"""On this many seeds after the first, a wrong answer is graded in the other levels too."""
_LONG_SWEEP = 20
"""Beyond this many seeds, a problem is also told as soon as it is found."""
_BROKE = "a check broke.\n"
_STUB = KnownAnswer("the untouched stub", False, "", alone=True, earns=())
_REFERENCE = KnownAnswer("the reference", True, "")


@dataclass
class Validation:
    right: int = 0
    wrong: int = 0
    reference_cpu_seconds: list[float] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def handout_problems(assignment: Assignment) -> Iterator[str]:
    if stale := stale_files(assignment):
        yield f"{assignment.handout / stale[0]} is out of date. Run `grader release {assignment.name}`."
        return
    texts = {path: path.read_text("utf-8", "replace") for path in assignment.handout_files().values()}
    for language, cells in assignment.handout_cells.items():
        texts[assignment.handout / assignment.notebook_name(language)] = "\n".join(
            cell.source for cell in cells
        )
    solutions = [(line, squeeze(solution)) for line, solution in read_reference(assignment).solutions]
    for path, text in texts.items():
        given = squeeze(text)
        for line, solution in solutions:
            if len(solution) >= _SHORTEST_SOLUTION and solution in given:
                yield f"{assignment.folder / 'reference.py'}:{line}: this solution stands in {path}."


def as_submitted(assignment: Assignment, notebook: Notebook) -> Work:
    with tempfile.TemporaryDirectory() as folder:
        save(notebook, Path(folder) / "answer.ipynb")
        return read_work(Path(folder), expected_of(assignment))


def grade_known_answers(
    assignment: Assignment, pool: JudgePool, seeds: int, on_progress: Callable[[int, int], None]
) -> Validation:
    known = known_answers(assignment)
    found = Validation(sum(answer.right for answer in known), sum(not answer.right for answer in known))
    languages = assignment.languages
    cases = [(answer, language) for answer in (_REFERENCE, _STUB) for language in languages]
    others = [*known, *nonsense_answers(assignment)]
    cases += [(answer, languages[number % len(languages)]) for number, answer in enumerate(others)]
    works = [
        (answer, as_submitted(assignment, answer_notebook(assignment, answer, lang)))
        for answer, lang in cases
    ]
    jobs = (
        ((answer, seed), _job(assignment, answer, work, seed, seeds))
        for seed in range(seeds)
        for answer, work in works
    )
    first_seen: dict[tuple[KnownAnswer, str], tuple[int, LevelResult]] = {}
    for done, ((answer, seed), verdict) in enumerate(pool.grade_all(jobs), 1):
        if answer is _REFERENCE:
            found.reference_cpu_seconds.append(verdict.cpu_seconds)
        if problem := (
            _misjudged(answer, verdict)
            or _misweighed(assignment, answer, verdict)
            or _unsteady(answer, seed, verdict, first_seen)
        ):
            is_told = problem.startswith(_BROKE) and any(problem in told for told in found.problems)
            where = f"{answer.where or assignment.folder}: {answer.name}, seed {seed}"
            if not is_told:
                found.problems.append(f"{where}: {problem}")
                if seeds > _LONG_SWEEP:
                    logging.getLogger(__name__).warning(found.problems[-1])
        on_progress(done, seeds * len(works))
    return found


def _own_levels(assignment: Assignment, answer: KnownAnswer) -> tuple[str, ...]:
    defined = answer.defines
    return tuple(
        level.id
        for level in assignment.levels
        if defined & set(level.names) or any(check.id == answer.check for check in level.checks)
    )


def _is_wrong_elsewhere(assignment: Assignment, answer: KnownAnswer) -> bool:
    """It tries a check through another level's answer, which a stand-in would put right."""
    [level] = [level for level in assignment.levels if answer.check in [check.id for check in level.checks]]
    return answer.defines.isdisjoint(level.names) and not answer.defines.isdisjoint(assignment.names)


def _job(assignment: Assignment, answer: KnownAnswer, work: Work, seed: int, seeds: int) -> Job:
    """As little as proves the point. In other levels than its own, a wrong answer is the reference."""
    if not answer.check or answer.earns is not None:
        return Job.of(work, seed)
    if answer.loses is None and _is_wrong_elsewhere(assignment, answer):
        return replace(Job.of(work, seed, only=(answer.check,)), others_pass=True)
    if answer.races or (seeds == 1 and answer.loses is None):
        return Job.of(work, seed, only=(answer.check,))
    if 1 <= seed <= _WHOLE_SEEDS:
        return Job.of(work, seed)
    return replace(Job.of(work, seed, levels=_own_levels(assignment, answer)), others_pass=not answer.alone)


def _misweighed(assignment: Assignment, answer: KnownAnswer, verdict: Verdict) -> str:
    """Reweighting a level changes nothing here. What it lost in a left-out level is not known."""
    if answer.loses is None or answer.races:
        return ""
    own = _own_levels(assignment, answer)
    weights = {level.id: level.weight for level in assignment.levels if level.id in own and level.weight}
    lost = sum((got.max_score - got.score) / weights[got.id] for got in verdict.levels if got.id in weights)
    uncounted = [*assignment.skipped, *(level for level in assignment.levels if not level.weight)]
    is_partial = any(answer.defines & set(level.names) for level in uncounted)
    if abs(lost - answer.loses) < 1e-3 or (is_partial and lost < answer.loses):
        return ""
    unit = "points" if set(weights.values()) <= {1} else "of the points that its checks are written with"
    return f"it should lose {answer.loses:g} {unit}, but loses {lost:g}"


def _unsteady(
    answer: KnownAnswer,
    seed: int,
    verdict: Verdict,
    first_seen: dict[tuple[KnownAnswer, str], tuple[int, LevelResult]],
) -> str:
    """Compares each level with the first result that this answer had in it."""
    for level in verdict.levels:
        other_seed, other = first_seen.setdefault((answer, level.id), (seed, level))
        if level.score != other.score and not answer.races:
            differing = [a.id for a, b in zip(level.checks, other.checks, strict=True) if a.score != b.score]
            return (
                f"it gets {level.score:g} in {level.id}, but {other.score:g} on seed {other_seed}."
                f" Make {', '.join(differing)} catch it always or never."
                " If its threads race, mark it `races`."
            )
    return ""


def _misjudged(answer: KnownAnswer, verdict: Verdict) -> str:
    if verdict.error:
        located = verdict.error.rpartition("AuthoringError: ")[2]  # or else the whole traceback
        return f"{_BROKE}{located.strip()}"
    checks = {check.id: check for level in verdict.levels for check in level.checks}
    failed = [
        f"{c.id} ({c.mistake}: {pick(c.message, 'en')})" for c in checks.values() if c.outcome != "passed"
    ]
    if answer.right:
        return f"it is right, but fails {'; '.join(failed)}" if failed else ""
    if answer is _STUB and (
        attempted := [level.id for level in verdict.levels if level.status != "not_attempted"]
    ):
        return f"these levels should be not_attempted: {', '.join(attempted)}"
    if not answer.check:
        earning = [check.id for check in checks.values() if check.score]
        return f"it should earn nothing, but passes {', '.join(earning)}" if earning else ""
    named = checks[answer.check]
    if named.outcome == "passed":
        return f"it is wrong, but passes {named.id}"
    if answer.says not in ("", named.mistake):
        return f"{named.id} should say {answer.says}, but says {named.mistake}: {pick(named.message, 'en')}"
    passed = tuple(level.id for level in verdict.levels if level.status == "passed")
    if answer.earns is not None and set(passed) != set(answer.earns):
        return f"it should pass exactly {answer.earns}, but passes {passed}; it fails {'; '.join(failed)}"
    return ""


def notebook_problems(assignment: Assignment, jobs: int) -> list[str]:
    """Each solved notebook, and the untouched one, from top to bottom in a real kernel."""
    runs = [(f"solved {lang}", solved_notebook(assignment, lang), "passed") for lang in assignment.languages]
    runs.append(("untouched", handout_notebook(assignment), "not_attempted"))

    def run(what: str, notebook: Notebook, outcome: str) -> list[str]:
        return [
            f"{assignment.folder}: {what} notebook: {p}"
            for p in kernel_problems(assignment, notebook, outcome)
        ]

    with ThreadPoolExecutor(jobs) as threads:
        return [problem for problems in threads.map(run, *zip(*runs, strict=True)) for problem in problems]
