"""Looking messages up and filling them in."""

import tomllib
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")

Text = dict[str, str]
"""One message, by language."""


@cache
def catalogue(area: str) -> dict[str, Text]:
    return tomllib.loads(Path(__file__).with_name(f"{area}.toml").read_text("utf-8"))


def say(key: str, /, **values: object) -> Text:
    """The message `area.entry`, filled in."""
    area, entry = key.split(".")
    return fill(catalogue(area)[entry], **values)


def fill(template: Text, /, **values: object) -> Text:
    """A value that is itself a Text goes into each language in that language."""
    return {
        language: sentence.format_map(
            {
                name: pick(value, language) if isinstance(value, dict) else value
                for name, value in values.items()
            }
        )
        for language, sentence in template.items()
    }


def pick(text: Text, language: str) -> str:
    """An instructor's own assignment may have one language only."""
    return text.get(language) or next(iter(text.values()), "")


def number(points: float) -> str:
    """Points as people read them: at most two decimals, and never an exponent."""
    return f"{points:z.2f}".rstrip("0").rstrip(".")
