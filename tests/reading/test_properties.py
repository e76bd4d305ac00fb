"""Whatever the file, the reader gives work that can be saved, or a reason."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.reading.model import Unreadable
from grader.reading.work import read_work
from tests.reading.samples import ANSWERS, EXPECTED, SCRIPT, cell, fill, notebook, saved, stripped

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
WHOLE = saved(notebook("zh"))
KEYS = st.sampled_from(["cells", "worksheets", "source", "input", "cell_type", "id", "metadata", "grader"])
VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.text(st.characters(), max_size=8)
    | st.sampled_from(["code", SCRIPT, "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
TYPED = st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff"), max_size=40)


def read(content, name="a.ipynb"):
    with tempfile.TemporaryDirectory() as folder:
        return read_work(fill(Path(folder), {name: content}), EXPECTED)


def assert_work_or_reason(content):
    try:
        work = read(content)
    except Unreadable as problem:
        assert all(b"a.ipynb" in problem.reason[language].encode() for language in ("en", "zh"))
        return
    assert work.language in EXPECTED.handouts
    assert {each.kind for each in work.cells} <= {"code", "markdown", "raw"}
    assert work.written.keys() <= ANSWERS["en"].keys()
    for text in [*(each.source for each in work.cells), *work.written.values()]:
        assert not {0, 13} & set(text.encode())


@seeded
@given(st.integers(0, len(WHOLE)), st.integers(0, 30), st.binary(max_size=6))
def test_any_damage(start, length, patch):
    assert_work_or_reason(WHOLE[:start] + patch + WHOLE[start + length :])


@seeded
@given(st.integers(0, 9), KEYS, VALUES, st.booleans())
def test_any_value_in_any_field(index, key, value, at_the_top):
    stored = notebook()
    (stored if at_the_top else stored["cells"][index])[key] = value
    assert_work_or_reason(json.dumps(stored))


@seeded
@given(st.integers(1, len(WHOLE) - 1))
def test_a_cut_anywhere_is_called_truncated(length):
    with pytest.raises(Unreadable, match="truncated"):
        read(WHOLE[:length])


@seeded
@given(TYPED, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_comes_back_as_typed(text, encoding):
    source = f"{SCRIPT}# {text}"
    assert read(saved({"cells": [cell("code", source)]}).decode().encode(encoding)).cells[0].source == source
    assert read(source.encode(encoding), "a.py").cells[0].source == source


@seeded
@given(TYPED, st.sampled_from([dict, stripped]))
def test_any_answer_is_found(text, save):
    stored = notebook()
    stored["cells"][6]["source"] = answer = f"Because {text}."
    assert read(saved(save(stored))).written == ANSWERS["en"] | {"outlier": answer}
