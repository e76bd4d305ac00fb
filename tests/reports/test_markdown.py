"""Markdown is rendered, and nothing in it runs or loads."""

import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from grader.reports.markdown import MAX_MARKDOWN, highlighted, markdown

LESSONS = sorted(Path(__file__).parents[2].glob("solutions/*/lesson.*.md"))


def elements_of(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("**bold**", "<strong>bold</strong>"),
        ("方差是$\\sigma^2$。", "<msup><mi>σ</mi><mn>2</mn></msup>"),
        ("$a<b$", "<mo>&lt;</mo>"),
        ("$$\\arg\\max_k p_k$$", "argmax"),
        ("if n<k and m>2", "if n&lt;k and m&gt;2"),
        ("x<sub>1</sub><br/>", "x<sub>1</sub><br>"),
        ("from $5 to $10", "from $5 to $10"),
        ("$\\frac{1$ and $x^1^2$", "<code>x^1^2</code>"),
        ("# Title", "<h2>Title</h2>"),
        ("a|b\n-|-\n1|2", "<td>2</td>"),
        ("```python\ndef f(): pass\n```", '<span class="py-k">def</span>'),
        ("![plot](data:image/png;base64,AAAA)", '<img src="data:image/png;base64,AAAA" alt="plot">'),
        ("![tree](图.png)", '<img src="/pictures/1" alt="tree">'),
        ("\ud800", "?"),
    ],
)
def test_rendering(source, expected):
    assert expected in markdown(source, {"图.png": "/pictures/1"})


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "<b onclick=alert(1)>x</b>",
        "[x](javascript:alert(1))",
        "[x](data:image/png;base64,AAAA)",
        "![x](https://example.invalid/seen.png)",
        "![x](/sign-out)",
        "![x](data:image/svg+xml;base64,AAAA)",
        "$\\text{<script>alert(1)</script>}$",
        "$\\text{&lt;img src=x onerror=alert(1)&gt;}$",
        "$\\href{javascript:alert(1)}{x}$ $\\style{position:fixed}{x}$",
        "$\\def\\a{\\a\\a}\\a$",
        "$" + "{" * 900 + "}" * 900 + "$",
        '```"><script>\n</pre><script>\n```',
        "<script>" * MAX_MARKDOWN,
    ],
    ids=lambda source: source[:30],
)
def test_nothing_runs_or_loads(source):
    for tag, attributes in elements_of(markdown(source)):
        assert tag not in ("script", "img", "style", "iframe", "svg")
        assert not any(name.startswith("on") or name in ("href", "src", "style") for name in attributes)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_formula_of_the_course_converts(lesson):
    page = markdown(lesson.read_text("utf-8"))
    assert not re.findall(r'class="math \w+">\s*<code>.*', page)
    assert not re.findall(r"<m[io]>\\\w+", page)


def test_highlighted_code_keeps_its_lines():
    lines = highlighted('\ns = """<a>\nb"""').split("\n")
    assert len(lines) == 3
    assert "&lt;a&gt;" in lines[1]
    assert all(line.count("<span") == line.count("</span") for line in lines)
