"""The package as users get it. Each test installs everything afresh. `.ci/run` runs the wheel's."""

import subprocess
import sys

import pytest

from tests.support import ROOT, grade_json, run_grader, save, solved_with
from tests.web.visitors import chromium, serving, signed_in_page

READER = """
import pathlib, sys
try:
    pathlib.Path(sys.prefix, "share/tree-ensembles-course/solutions/random_forest/reference.py").read_text()
    majority_vote = lambda predictions: None
except PermissionError:
    pass
"""


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_grades_serves_and_hides_its_course(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip, command = tmp_path / "venv/bin/pip", [tmp_path / "venv/bin/grader"]
    target = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([pip, "wheel", "-q", "--no-deps", "-w", tmp_path, ROOT], check=True)
        [target] = tmp_path.glob("*.whl")
    subprocess.run([pip, "install", "-q", target], check=True)
    assert not list(tmp_path.glob("venv/lib/**/solutions/random_forest"))
    assert "1 unreadable" in run_grader("demo", command=command, cwd=tmp_path).stdout
    [entry] = grade_json(
        save(solved_with(READER), tmp_path / "s1.ipynb"), command=command, cwd=tmp_path
    ).values()
    assert (entry["score"], entry["notes"]) == (90, [])
    with serving("demo", "--serve", command=command, cwd=tmp_path) as server, chromium() as browser:
        teacher, student = (
            signed_in_page(browser, link) for link in (server.link, next(server.stdout).split()[-1])
        )
        faults = []
        for page in (teacher, student):
            page.on("response", lambda reply: reply.ok or faults.append(reply.url))
            page.on("pageerror", faults.append)
        teacher.goto(f"{server.address}/staff/assignments/random_forest/", wait_until="load")
        assert "demo-reference" in teacher.inner_text("main")
        student.goto(f"{server.address}/assignments/random_forest/levels/vote/")
        student.wait_for_selector(".ace_editor")
        student.click("#evaluate")
        student.wait_for_selector(".verdict.not_attempted", timeout=120_000)
    assert not faults
