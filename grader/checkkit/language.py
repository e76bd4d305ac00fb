"""The notebook's language, for what it prints and draws."""

import json
from functools import cache
from pathlib import Path
from typing import Any

_CJK_FONTS = (
    "Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Heiti SC", "Noto Sans CJK SC",
    "Noto Sans SC", "Noto Sans CJK", "Source Han Sans", "WenQuanYi", "Noto Serif CJK", "SimSun", "Songti SC",
    "Arial Unicode", "Droid Sans Fallback",
)  # fmt: skip
_chosen = {"language": ""}


@cache
def handout() -> dict[str, Any]:
    """The handout's levels and messages. The grader's own copy of this package has none."""
    path = Path(__file__).with_name("handout.json")
    return json.loads(path.read_bytes()) if path.exists() else {"phrases": {}}


def use_language(language: str) -> None:
    _chosen["language"] = language


def in_language(translations: dict[str, str]) -> str:
    return translations.get(_chosen["language"] or "en") or next(iter(translations.values()))


def is_set_up() -> bool:
    """Whether the setup cell has run since the kernel started."""
    return bool(_chosen["language"])


def say(key: str, /, **values: Any) -> str:
    return in_language(handout()["messages"][key]).format_map(values)


def text(phrase: str) -> str:
    """A phrase to print, in the notebook's language."""
    return handout()["phrases"].get(" ".join(phrase.split()), {}).get(_chosen["language"], phrase)


def label(phrase: str) -> str:
    """A phrase to draw. It stays in the original where no font could draw the translation."""
    translated = text(phrase)
    if translated.isascii() or not (font := _cjk_font()):
        return phrase
    from matplotlib import rcParams

    if font not in rcParams["font.family"]:
        rcParams["font.family"] = [*rcParams["font.family"], font]
        from matplotlib import pyplot
        from matplotlib.text import Text

        for made in pyplot.gcf().findobj(Text) if pyplot.get_fignums() else ():
            made.set_fontfamily(rcParams["font.family"])  # Even an empty label has its font already.
    return translated


@cache
def _cjk_font() -> str | None:
    from matplotlib.font_manager import fontManager

    installed = sorted({font.name for font in fontManager.ttflist})
    return next((name for wanted in _CJK_FONTS for name in installed if name.startswith(wanted)), None)
