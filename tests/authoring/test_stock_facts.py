"""One line of a stock assignment changes a threshold or a weight everywhere."""

import builtins
import re
import subprocess
import sys

import pytest

import grader
from grader.authoring.contents import cells_of
from grader.authoring.release import release
from grader.course.loading import Course
from grader.web.student.pages import _names, is_demo
from tests.support import copy_course, edit, save, solved_notebook

STOCK = Course.find()


def lesson(assignment, language):
    return "\n".join(cell.source for cell in cells_of(assignment)[language] if cell.kind == "markdown")


@pytest.mark.parametrize("name", STOCK.names())
def test_no_lesson_writes_out_a_title_or_a_weight(name):
    assignment = STOCK.assignment(name)
    for language in assignment.languages:
        source = (assignment.folder / f"lesson.{language}.md").read_text("utf-8")
        assert re.findall(r"<!-- level: (\w+) -->", source) == [level.id for level in assignment.levels]
        assert "<!-- points -->" in source and not re.search(r"\b(10|90|100) (points|分)", source)
        assert "| **100** |" in lesson(assignment, language)


@pytest.mark.parametrize("name", STOCK.names())
def test_any_level_can_be_left_out_and_the_demos_keep_their_names(tmp_path, name):
    course = Course(copy_course(tmp_path, name))
    settings = course.root / "solutions" / name / "assignment.toml"
    original = settings.read_text("utf-8")
    for level in STOCK.assignment(name).levels:
        settings.write_text(
            original.replace(f'id = "{level.id}"', f'id = "{level.id}"\nskip = true'), "utf-8"
        )
        cells, defined = cells_of(course.assignment(name))["en"], set(dir(builtins))
        assert f"check-{level.id}" not in [cell.id for cell in cells]
        for cell in cells:
            made, expected = _names(cell.source if cell.kind == "code" else "")
            defined |= made
            assert expected <= defined or not is_demo(cell), (level.id, cell.id)


def test_raising_the_accuracy_changes_the_lesson_the_messages_and_both_checks(tmp_path):
    root = copy_course(tmp_path / "course", "random_forest")
    edit(root / "solutions/random_forest/assignment.toml", "accuracy = 0.9", "accuracy = 0.998")
    forest = Course(root).assignment("random_forest")
    release(forest, forest.handout)
    for language in forest.languages:
        titles = [check.title[language] for check in forest.checks]
        texts = [lesson(forest, language), *titles, *(text[language] for text in forest.mistakes.values())]
        assert not re.search(r"0\.9\b|\{\{accuracy", "".join(texts))
        assert sum("0.998" in text for text in texts) == 6

    with grader.Judges(forest, jobs=1) as judges:
        graded = judges.grade(save(solved_notebook(forest), tmp_path / "random_forest.ipynb"))
    [failed] = [level for level in graded.levels if level.messages("en")]
    assert (failed.id, failed.score) == ("accuracy", 0)
    assert all(re.search(r"is 0\.9[789]\d, below 0\.998\.", message) for message in failed.messages("en"))


def test_the_quick_pass_follows_the_accuracy():
    script = (
        "from public_checks import too_few_for_luck as most\n"
        "for accuracy in 0.9, 0.95: print(most(100, accuracy, 0.002), most(200, accuracy, 0.0005))"
    )
    handout = STOCK.assignment("random_forest").handout
    printed = subprocess.check_output([sys.executable, "-Bc", script], cwd=handout, text=True)
    assert printed.splitlines() == ["2 7", "-1 1"]
