"""The handout's own copy of checkkit, in a process that cannot import the engine."""

import json
import string
import subprocess
import sys
from pathlib import Path

import pytest

from grader import texts
from tests.support import FOREST

SCRIPT = """
import json, sys
sys.modules["grader"] = None
import IPython.display
shown = []
IPython.display.display = lambda bundle, raw: shown.append(bundle)
from checkkit import check, label, language, use_language

check("vote")
def majority_vote(predictions):
    return predictions[0]
check("vote")
use_language("zh")
def majority_vote(predictions):
    raise ValueError("<b>")
check("vote")

from matplotlib.font_manager import FontEntry, fontManager
phrase = next(phrase for phrase in language.handout()["phrases"] if len(phrase) < 30)
fontManager.ttflist = [font for font in fontManager.ttflist if font.name.startswith("DejaVu")]
without_font = label(phrase)
language._cjk_font.cache_clear()
fontManager.ttflist.append(FontEntry(name="SimHei"))
import matplotlib.pyplot as plt
families = plt.gca().set_xlabel(label(phrase)).get_fontfamily()
print(json.dumps([shown, [phrase, without_font, label(phrase)], families]))
"""


@pytest.fixture(scope="module")
def seen():
    return json.loads(subprocess.check_output([sys.executable, "-B", "-c", SCRIPT], cwd=FOREST.handout))


def test_a_missing_name_is_not_attempted(seen):
    assert seen[0][0]["text/plain"].startswith("Majority vote: not attempted")


def test_a_failure_shows_the_call_both_values_and_a_hint(seen):
    for part in (
        "failed",
        "Call: majority_vote(np.array([[",
        "Expected: [",
        "Actual: [",
        "Hint: ",
        "Hidden checks",
    ):
        assert part in seen[0][1]["text/plain"]


def test_an_exception_is_told_in_the_notebooks_language_as_text(seen):
    assert "抛出了 ValueError" in seen[0][2]["text/html"] and "&lt;b&gt;" in seen[0][2]["text/html"]


def test_labels_are_chinese_only_where_a_font_can_draw_them(seen):
    phrase, without_font, with_font = seen[1]
    assert without_font == phrase and not with_font.isascii()
    assert "SimHei" in seen[2]  # on axes that were made before the first label


@pytest.mark.parametrize("area", sorted(path.stem for path in Path(texts.__file__).parent.glob("*.toml")))
def test_every_message_of_the_engine_is_in_every_language(area):
    for key, text in texts.catalogue(area).items():
        assert set(text) == set(texts.LANGUAGES), key
        fields = [{part[1] for part in string.Formatter().parse(words) if part[1]} for words in text.values()]
        assert fields[0] == fields[1], key
