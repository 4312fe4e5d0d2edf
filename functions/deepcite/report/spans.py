"""A block cut at its citations: each covers the text before it, back to the previous citation.

A parser marks a citation with a `citation` token whose `meta` has `start` and `end` (indexes in the block's
content) and `refs`, a sequence of whatever it cites.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from markdown_it.token import Token

from deepcite.report.blocks import Block

CLOSING = re.compile(r"[.,;:!?。，、；：！？…)）]*")
_CLOSING_MARKUP = re.compile(r"[.,;:!?。，、；：！？…)）]*(?:[*_]+[.,;:!?。，；]*(?=\s|$))?\s*")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
_RAISED = re.compile(r"<sup>([-−]?\d{1,3})</sup>")
_STYLE_TAG = re.compile(r"</?(br|sub|sup|b|i|em|strong) ?/?>")
_SENTENCE_END = tuple(".!?。！？")


@dataclass(frozen=True)
class Span:
    text: str
    refs: tuple[Any, ...]  # empty for text after the block's last citation
    start: int  # indexes in the block's content: the text, then its citations up to `end`
    text_end: int
    end: int


def plain_text(tokens: Iterable[Token]) -> str:
    """The words without markup or citations. Code keeps its backticks, since checks leave code alone."""
    pieces: list[str] = []
    for token in tokens:
        if token.type == "citation" and pieces:
            pieces[-1] = pieces[-1].rstrip()
        elif token.type == "code_inline":
            pieces.append(f"`{token.content.replace('`', '')}`")
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
        elif token.type == "text":
            pieces.append(_as_seen(token.content))
        elif token.type in ("text_special", "formula", "image"):
            pieces.append(token.content)
    return " ".join("".join(pieces).split())


def _as_seen(text: str) -> str:
    """Without invisible characters and the few HTML tags that writers use. A raised number gets a caret."""
    text = text if text.isascii() else text.translate(_INVISIBLE)
    if "<" not in text:
        return text
    return _STYLE_TAG.sub(lambda tag: " " if tag[1] == "br" else "", _RAISED.sub(r"^\1", text))


def has_words(text: str) -> bool:
    return any(char.isalnum() for char in text)


def split_spans(block: Block) -> list[Span]:
    spans: list[Span] = []
    pending: list[Token] = []
    for token in block.children:
        if token.type != "citation":
            pending.append(token)
            continue
        text, refs = plain_text(pending), tuple(token.meta["refs"])
        if spans and not has_words(text):
            spans[-1] = replace(spans[-1], refs=spans[-1].refs + refs, end=token.meta["end"])
        else:
            _append(spans, block, Span(text, refs, 0, token.meta["start"], token.meta["end"]))
        pending = []
    _append(spans, block, Span(plain_text(pending), (), 0, len(block.content), len(block.content)))
    return [span for span in spans if span.refs or has_words(span.text)]


def _append(spans: list[Span], block: Block, span: Span) -> None:
    """Punctuation that follows a citation closes the span before it."""
    if spans:
        closing = leading(CLOSING, span.text)
        if closing.endswith(_SENTENCE_END) and not spans[-1].text.endswith(_SENTENCE_END):
            spans[-1] = replace(spans[-1], text=spans[-1].text + closing)
        start = spans[-1].end + len(leading(_CLOSING_MARKUP, block.content, spans[-1].end))
        span = replace(span, text=span.text[len(closing) :].strip(), start=min(start, span.text_end))
    spans.append(span)


def leading(pattern: re.Pattern[str], text: str, position: int = 0) -> str:
    match = pattern.match(text, position)
    return match[0] if match else ""
