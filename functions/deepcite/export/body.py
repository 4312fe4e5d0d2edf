"""A report's Markdown as HTML, with citations and labels set into it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.front_matter import front_matter_plugin

from deepcite.export.markup import parse, pieces
from deepcite.report.blocks import markdown_parser

# An insert waits in the Markdown as a numbered slot. The noncharacter is taken out of the report first, so no text
# can forge a slot; the brackets are punctuation like a citation's own, so emphasis next to one parses the same.
_RESERVED = "\ufdd0"
_SLOT = re.compile(rf"⟦{_RESERVED}(\d+)⟧")


class Insert(NamedTuple):
    start: int
    end: int
    html: Markup
    text: str = ""  # for the table of contents


class Heading(NamedTuple):
    anchor: str
    level: int
    text: str


@dataclass(frozen=True)
class Body:
    title: str
    title_html: Markup
    html: Markup
    headings: tuple[Heading, ...]


@cache
def report_parser(*, foreign: bool) -> MarkdownIt:
    """A draft is read as the gate reads it. A report from elsewhere may have link definitions and front matter."""
    return markdown_parser().use(front_matter_plugin) if foreign else markdown_parser().disable("reference")


def render_line(markdown: str) -> Markup:
    return _html(report_parser(foreign=False).parseInline(markdown.replace(_RESERVED, "")), ())


def render_body(markdown: str, inserts: Iterable[Insert], *, foreign: bool) -> Body:
    ordered = sorted(inserts, key=lambda insert: (insert.start, insert.end))
    tokens = parse("".join(_with_slots(markdown, ordered)), report_parser(foreign=foreign))
    tokens = [token for token in tokens if token.type != "front_matter"]
    title: list[Token] = []
    if tokens and tokens[0].tag == "h1":
        title, tokens = tokens[1:2], tokens[3:]
    parts, headings, position = [], list[Heading](), 0
    for index in (index for index, token in enumerate(tokens) if token.type == "heading_open"):
        words = tokens[index + 1 : index + 2]
        heading = Heading(f"h{len(headings) + 1}", max(int(tokens[index].tag[1]), 2), _text(words, ordered))
        html = Markup('<h{0.level} id="{0.anchor}">{1}</h{0.level}>\n').format(heading, _html(words, ordered))
        parts += [_html(tokens[position:index], ordered), html]
        headings.append(heading)
        position = index + 3
    parts.append(_html(tokens[position:], ordered))
    return Body(_text(title, ordered), _html(title, ordered), Markup().join(parts), tuple(headings))


def _with_slots(markdown: str, inserts: Sequence[Insert]) -> Iterator[str]:
    markdown, position = markdown.replace(_RESERVED, "\ufffd"), 0
    for number, insert in enumerate(inserts):
        before = markdown[position : insert.start]
        # A citation hangs on the word before it, so that it never starts a line.
        hangs = not insert.text and before.rstrip(" ")[-1:] not in ("", "\n", "-", "*", "+", ".", "#", "\\")
        yield before.rstrip(" ") if hangs else before
        yield f"⟦{_RESERVED}{number}⟧"
        position = max(position, insert.end)
    yield markdown[position:]


def _html(tokens: Iterable[Token], inserts: Sequence[Insert]) -> Markup:
    return Markup().join(
        Markup(_SLOT.sub(lambda slot: inserts[int(slot[1])].html, str(escape(text)))) if tag is None else tag
        for text, tag in pieces(tokens, links=True)
    )


def _text(tokens: Iterable[Token], inserts: Sequence[Insert]) -> str:
    words = "".join(text for text, tag in pieces(tokens, links=False) if tag is None)
    return _SLOT.sub(lambda slot: inserts[int(slot[1])].text, words).strip()
