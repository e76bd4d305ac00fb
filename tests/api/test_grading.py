import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import grader
from grader.judge.job import Job
from grader.judge.pool import JudgePool
from grader.runtime.inputs import Code
from tests.support import FOREST, ROOT, edit, save, solved_notebook, solved_with, write_files

RIGHT = "def mean(values):\n    return sum(values) / len(values)\n"
MEDIAN = "def mean(values):\n    ordered = sorted(values)\n    return ordered[len(values) // 2]\n"
THREE = "def mean(values):\n    return 3\n"


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL)
    save(solved_notebook(FOREST), tmp_path / "homework.ipynb")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert capsys.readouterr().out.startswith("graded 90 of 90\nbootstrap passed\n")
    assert [path.name for path in tmp_path.iterdir()] == ["homework.ipynb"]


def test_importing_the_package_and_the_command_is_light():
    probe = "import sys, grader, grader.cli.app; print({'numpy', 'django', 'pytest'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"
    assert [getattr(grader, name).__name__ for name in grader.__all__] == grader.__all__


def test_a_file_several_files_or_a_folder(judges, tmp_path):
    write_files(tmp_path, {"main.py": "from mine import mean\n", "mine.py": RIGHT})
    other = write_files(tmp_path / ".elsewhere", {"three.py": THREE}) / "three.py"
    assert judges.grade(tmp_path).score == 90
    assert judges.grade([tmp_path / "main.py", tmp_path / "mine.py"]).score == 90
    assert judges.grade(str(other)).score == 30
    assert judges.grade(tmp_path / "main.py").score == 0
    assert judges.grade([]).status == "unreadable"
    with pytest.raises(grader.UsageError, match=r"absent\.py is not a file"):
        judges.grade(tmp_path / "absent.py")


def test_threads_get_their_own_results(judges, tmp_path):
    write_files(tmp_path, {f"{n}.py": [RIGHT, THREE, MEDIAN][n % 3] for n in range(12)})
    with ThreadPoolExecutor(6) as threads:
        results = threads.map(judges.grade, [tmp_path / f"{n}.py" for n in range(12)])
        assert [result.score for result in results] == [90, 30, 0] * 4


def test_the_default_seed_is_secret_and_steady(judges, tmp_path):
    write_files(tmp_path, {"a.py": "def mean(values):\n    raise ValueError(values[0])"})
    assert judges.seed.bit_length() > 64
    assert (
        judges.grade(tmp_path) == judges.grade(tmp_path, seed=judges.seed) != judges.grade(tmp_path, seed=0)
    )


@pytest.mark.parametrize("name", ["hw_final.py", "hw (1).py", "a.py"])
def test_the_best_version_counts(judges, tmp_path, name):
    write_files(tmp_path, {"hw.py": MEDIAN, name: RIGHT, "same.py": MEDIAN})
    [(_, result)] = judges.grade_all([("key", tmp_path)], seed=judges.seed)
    assert (result.score, result.file, result.rivals) == (90, name, ["hw.py"])
    assert f"{name} counts" in result.notes[-1]["en"]
    assert result == judges.grade(tmp_path)


def test_at_most_three_versions_are_graded(judges, tmp_path):
    write_files(tmp_path, {f"{n}.py": f"{MEDIAN}x = {n}" for n in range(3)} | {"short.py": RIGHT})
    result = judges.grade(tmp_path)
    assert (result.score, result.rivals) == (0, ["1.py", "2.py", "short.py"])
    assert "Also handed in: short.py" in result.notes[0]["en"]


def test_chosen_levels_and_the_place_of_an_error(tmp_path):
    notebook = solved_with("def majority_vote(predictions):\n    x = 1\n    return x / 0")
    path = save(notebook, tmp_path / "a.ipynb")
    with grader.Judges(FOREST, jobs=1) as judges:
        result = judges.grade(path, levels=["bootstrap", "vote"])
        with pytest.raises(grader.UsageError, match="from: bootstrap, feature_subset"):
            judges.grade(path, levels=["votes"])
    bootstrap, vote = result.levels
    assert (result.score, result.max_score) == (bootstrap.max_score, bootstrap.max_score + vote.max_score)
    assert vote.checks[0].place == grader.Place("a.ipynb", len(notebook["cells"]), 3)


STEERED = [
    "raise ValueError(values[0])",
    "raise type(f'E{values[0]}', (Exception,), {})",
    "exec(compile('\\n' * int(values[0] * 1000) + '1 / 0', '<cell 1>', 'exec'))",
    "return [0] * int(values[0] * 40)",
    "raise SystemExit(str(values[0]))",
]


@pytest.mark.parametrize("body", STEERED)
def test_a_concealed_result_does_not_vary_with_the_inputs(judges, tmp_path, body):
    write_files(tmp_path, {"a.py": f"def mean(values):\n    {body}"})
    first, second = (judges.grade(tmp_path, seed=seed) for seed in (1, 2))
    assert first != second
    concealed = grader.conceal(first, judges.assignment)
    assert concealed == grader.conceal(second, judges.assignment)
    assert concealed.score == first.score and concealed.levels[0].messages("zh")


def test_a_concealed_result_keeps_the_authors_words(judges, tmp_path):
    result = grader.conceal(judges.grade(write_files(tmp_path, {"a.py": MEDIAN})), judges.assignment)
    assert result.levels[0].checks[1].message == judges.assignment.mistakes["median"]


def test_practice_and_patience(small_course):
    fixed = '\n\n@level("mean", points=1)\ndef test_fixed(student):\n    student.mean([4])\n\n\n@level('
    edit(small_course / "solutions/stats/test_mean.py", "\n\n@level(", fixed)
    job = Job(Code([(1, RIGHT)], {}), "a.ipynb", 0, practice=True, patience=0.2)
    with JudgePool(grader.Course(small_course).assignment("stats"), 1) as pool:
        verdict = pool.grade(job)
        assert [check.id for check in verdict.levels[0].checks] == [
            "test_mean_example",
            "test_mean_of_random_values",
        ]
        assert not verdict.gave_up
        for endless in ("def mean(values):\n    while True: pass", "while True: pass"):
            assert pool.grade(replace(job, code=Code([(1, endless)], {}))).gave_up
