"""Markdown, formulas and code as HTML that runs no script and loads nothing, whoever wrote them."""

import html
import re
from collections.abc import Mapping
from copy import copy
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_MARKDOWN = 100_000
MAX_FORMULA = 2_000
MAX_HIGHLIGHTED = 100_000
"""In characters, pasted pictures apart. What is longer is shown as it was typed."""

_PICTURE = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")
_ESCAPED_TAG = re.compile(r"&lt;(/?(?:br|sub|sup|kbd|b|i|u|em|strong|details|summary)) ?/?&gt;")
_OPERATORS = re.compile(r"\\arg\s*(?:\\,)?\s*\\?(max|min)(?![a-zA-Z])|\\arg(?![a-zA-Z])")
_MACROS = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|DeclareMathOperator)(?![a-zA-Z])")
_HTML_TAGS = """a b blockquote br code details div em h2 h3 h4 h5 h6 hr i img kbd li ol p pre s span strong
    sub summary sup table tbody td th thead tr u ul"""
_MATH_TAGS = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub
    msubsup msup mtable mtd mtext mtr munder munderover"""
_MATH_ATTRIBUTES = """accent columnalign display displaystyle fence form largeop linethickness mathvariant
    maxsize minsize movablelimits scriptlevel separator stretchy width"""


def markdown(source: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Show it inside an element of the class `prose` (prose.css).

    `pictures` gives the address of each picture that the text may name. Any other stays words.
    """
    if len(_PICTURE.sub("", source)) > MAX_MARKDOWN:
        return Markup("<pre>{}</pre>").format(source)
    source = source.encode(errors="replace").decode()
    return Markup(_cleaner().clean(_parser().render(source, {"pictures": pictures or {}})))


def highlighted(code: str) -> Markup:
    """Python, for the inside of a <pre>. No tag spans two lines."""
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    if len(code) > MAX_HIGHLIGHTED:
        return escape(code)
    formatter = HtmlFormatter(nowrap=True, classprefix="py-")
    return Markup(highlight(code, PythonLexer(stripnl=False), formatter).removesuffix("\n"))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"highlight": _fenced}).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
        renderer=lambda latex, options: _formula(latex, options["display_mode"]),
    )
    parser.disable("html_block")
    rules = {"html_inline": _tag, "image": _image, "heading_open": _heading, "heading_close": _heading}
    for token, rule in rules.items():
        parser.add_render_rule(token, rule)
    return parser


@cache
def _cleaner() -> Any:
    """A second line of defence: the parser lets nothing else through."""
    import nh3

    attributes = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    attributes |= {"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}, "span": {"class"}, "div": {"class"}}
    return nh3.Cleaner(
        tags={*_HTML_TAGS.split(), *_MATH_TAGS.split()},
        attributes=attributes,
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=lambda tag, name, value: (
            None if tag == "a" and value[:5].lower() == "data:" else value
        ),
        set_tag_attribute_values={"pre": {"tabindex": "0"}},
    )


def _fenced(code: str, language: str, options: str) -> str:
    return highlighted(code) if language.lower() in ("python", "py", "python3") else ""


def _tag(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    """All but a few bare tags stay text, so that `n<k and m>2` loses no words."""
    return _ESCAPED_TAG.sub(r"<\1>", html.escape(tokens[place].content))


def _heading(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    """The page has its own h1."""
    token = tokens[place]
    return f"<{'/' if token.nesting < 0 else ''}{max(token.tag, 'h2')}>"


def _image(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    name, words = tokens[place].attrs["src"], tokens[place].content
    if address := name if _PICTURE.fullmatch(name) else env["pictures"].get(unquote(name)):
        return Markup('<img src="{}" alt="{}">').format(address, words)
    return Markup("<code>![{}]({})</code>").format(words, name[:200])


@lru_cache(maxsize=2000)
def _formula(latex: str, is_block: bool) -> str:
    from latex2mathml.converter import convert_to_element

    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or _MACROS.search(latex):  # macros can expand without end
        return as_typed
    known = _OPERATORS.sub(lambda found: rf"\operatorname{{arg{found[1] or ''}}}", latex)
    try:
        math = convert_to_element(known, display="block" if is_block else "inline")
    except Exception:  # The library's errors have no common class.
        return as_typed
    for element in math.iter():
        # It writes symbols as character references, which `tostring` would escape.
        element.text = element.text and html.unescape(element.text)
        if element.get("width", "").startswith("+"):  # Chromium takes an increase for the whole width.
            del element.attrib["width"]
    for bracket in math.findall(".//mo[@minsize]"):
        # Chromium stretches a bracket that carries an exponent only within a row of its own.
        inner = copy(bracket)
        bracket.clear()
        bracket.tag = "mrow"
        bracket.extend([inner, Element("mi")])
    return tostring(math, encoding="unicode")
