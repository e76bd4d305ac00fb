"""Filling in an HTML template, so that whatever people wrote stays text."""

import re
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.reports.findings import findings_of
from grader.reports.markdown import markdown
from grader.texts import LANGUAGES, catalogue, number, pick

# Control characters but tab and newline, what reorders the text around it, and what UTF-8 cannot hold.
_DISTURBING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN = re.compile(r"[^\W\d_][^\n\\`*_\[<&$~]*")


def render(template: str, language: str, **values: Any) -> str:
    return (
        environment(language if language in LANGUAGES else LANGUAGES[0]).get_template(template).render(values)
    )


@cache
def environment(language: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_harmless,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    words = SimpleNamespace(**{key: pick(text, language) for key, text in catalogue("reports").items()})
    environment.globals.update(language=language, words=words, findings_of=findings_of)
    environment.filters.update(
        said=partial(pick, language=language), number=number, prose=_prose, markdown=_markdown
    )
    return environment


def _harmless(value: Any) -> Any:
    """Spell out each disturbing character as its Python escape."""
    if type(value) is not str or value.isprintable():
        return value
    return _DISTURBING.sub(lambda found: ascii(found[0])[1:-1], value.replace("\r\n", "\n"))


def _markdown(text: str, *pictures: Any) -> Markup:
    """Most answers are plain sentences, which need no parser."""
    text = _harmless(text)
    return Markup("<p>{}</p>").format(text) if _PLAIN.fullmatch(text) else markdown(text, *pictures)


def _prose(message: str) -> str:
    """A message, with what stands in `backticks` set as code."""
    if "`" not in message:
        return message
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(_harmless(message)))))
