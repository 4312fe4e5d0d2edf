"""Parsed Markdown as a flat list of pieces: tags from a fixed list, and text that is always escaped."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from deepcite.export.links import web_address

_TEXT_TAGS = {"p", "blockquote", "strong", "em", "s"}
_PLAIN_TAGS = _TEXT_TAGS | {"ul", "ol", "li", "dl", "dt", "dd", "thead", "tbody", "tr", "th", "td"}
_ALIGNMENTS = {"text-align:right": "right", "text-align:center": "center"}
# What a tag stands for when the pieces are read as text, so that sentences end where a reader sees them end.
_GLUE = {"paragraph_close": "\n\n", "heading_close": "\n\n", "table_close": "\n", "tr_open": "|", "tr_close": "\n"}
_GLUE |= {"th_open": " ", "td_open": " ", "th_close": " |", "td_close": " |", "dt_close": "\n\n"}


class Piece(NamedTuple):
    text: str
    tag: Markup | None = None  # with a tag, `text` is only what it stands for
    is_code: bool = False

    def styled(self, words: Markup) -> Markup:
        return Markup("<code>{}</code>").format(words) if self.is_code else words


def parse(text: str, parser: MarkdownIt) -> list[Token]:
    tokens = parser.parse(text)
    # The parser drops whatever lies deeper; better unformatted than missing.
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        return [Token("code_block", "code", 0, content=text)]
    return tokens


def pieces(tokens: Sequence[Token], *, links: bool) -> Iterator[Piece]:
    """Headings come out as paragraphs, and images as their descriptions."""
    in_link = False
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.type in ("inline", "image"):
            yield from pieces(token.children or (), links=links and token.type == "inline")
        elif token.type in ("text", "text_special", "mark", "formula"):
            yield Piece(token.content)
        elif token.type == "code_inline":
            yield from (Piece("`", Markup()), Piece(token.content, is_code=True), Piece("`", Markup()))
        elif token.type in ("fence", "code_block"):
            opening, closing = Markup('<pre tabindex="0"><code>'), Markup("</code></pre>")
            yield from (Piece("", opening), Piece(token.content.rstrip("\n")), Piece("\n\n", closing))
        elif token.type == "softbreak":
            # References are often written one to a line, which Markdown would run together.
            yield Piece("\n", Markup("<br>")) if following and following.type == "mark" else Piece(" ")
        elif token.type == "link_open" and links and (address := web_address(str(token.attrs["href"]))):
            in_link = True
            yield Piece("", Markup('<a href="{}" rel="noreferrer">').format(address))
        elif token.type == "link_close" and in_link:
            in_link = False
            yield Piece("", Markup("</a>"))
        else:
            yield Piece("\n" if token.type == "hardbreak" else _GLUE.get(token.type, ""), _tag(token))


def _tag(token: Token) -> Markup:
    opens = token.nesting == 1
    if token.type in ("hr", "hardbreak"):
        return Markup("<hr>" if token.type == "hr" else "<br>")
    if token.tag == "table":
        return Markup('<div class="scroll" tabindex="0"><table>' if opens else "</table></div>")
    if token.type.startswith("heading"):
        return Markup('<p class="heading">' if opens else "</p>")
    if token.hidden or token.tag not in _PLAIN_TAGS:
        return Markup()
    if token.tag == "ol" and "start" in token.attrs:
        return Markup('<ol start="{}">').format(token.attrs["start"])
    if alignment := _ALIGNMENTS.get(str(token.attrs.get("style"))):
        return Markup('<{} class="{}">').format(token.tag, alignment)
    return Markup("<{}>" if opens else "</{}>").format(token.tag)
