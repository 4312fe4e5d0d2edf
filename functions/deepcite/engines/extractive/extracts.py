"""What can be lifted from a passage: a sentence or two that stand alone, or a row of a table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, takewhile

from markdown_it import MarkdownIt

from deepcite.engines.wording import cue
from deepcite.errors import DeepciteError
from deepcite.report.blocks import Block, markdown_parser, parse_blocks
from deepcite.report.spans import plain_text
from deepcite.sources.model import Passage
from deepcite.text.sentences import split_sentences
from deepcite.text.words import is_unspaced, word_count

MAX_WIDTH = 520
MAX_TERM_CHARS = 110
MAX_CODE_CHARS = 180
MIN_WORDS = 3
_DEFINES = "\n: "  # how the extraction writes a definition list
_ASKS = ("?", "？")
_NUMBER = re.compile(r"\d{1,3}[.)]$")
_ENDS = re.compile(r"[.!?。！？][\"'”’)）」]*$")
_CLOSING_MARKS = re.compile(r"(?<=[.!?。！？])(?:\[\^?\d{1,3}\])+$")


@dataclass(frozen=True)
class Extract:
    passage: Passage
    body: str  # plain text; code keeps its backticks
    term: str = ""  # what a definition list says it of
    is_row: bool = False
    sentences: int = 1
    opens_block: bool = False
    sequel: str = ""  # the next sentence, if it completes the thought
    following: str = ""  # the next sentence, if there is room for it
    lead_in: str = ""  # the sentence that announces its list, or the question that it follows

    @property
    def text(self) -> str:
        said = _joined([self.body, self.sequel])
        return f"{self.term}: {said}" if self.term else said

    @property
    def is_whole(self) -> bool:
        return self.is_row or bool(_ENDS.search(self.body)) or self.body.endswith("`")

    @property
    def dangles(self) -> bool:
        return not (self.term or self.is_row) and bool(cue("sentence", "dangles").match(self.body))


def width(text: str) -> int:
    """The length as the gate counts it."""
    return len(text) if text.isascii() else len(text) + sum(map(is_unspaced, text))


@cache
def _parser() -> MarkdownIt:
    return markdown_parser()


def extracts_of(passage: Passage, lead_in: str = "") -> Iterator[Extract]:
    """`lead_in` is that of a list which began in an earlier passage."""
    blocks = parse_blocks(passage.text, _parser())
    for index, block in enumerate(blocks):
        if block.kind in ("paragraph", "bullet"):
            applies = block.kind == "bullet" or (lead_in.endswith(_ASKS) and index > 0)
            for extract in _of_prose(passage, block, blocks[index + 1 :]):
                yield replace(extract, lead_in=lead_in) if applies and extract.opens_block else extract
        if block.kind == "heading" or (block.kind == "paragraph" and not block.level):
            lead_in = _lead_in(plain_text(block.children))
    yield from _rows(passage, [block for block in blocks if block.cell])


def last_term(passage: Passage) -> str:
    """The last term that the passage defines. What follows it is often still about it."""
    before, found, _ = passage.text.rpartition(_DEFINES)
    return before.rpartition("\n\n")[2][:MAX_TERM_CHARS] if found else ""


def _lead_in(text: str) -> str:
    return split_sentences(text)[-1] if text.endswith((":", "：", *_ASKS)) else ""


def last_lead_in(passages: Sequence[Passage]) -> str:
    """The lead-in of a list that is still going on at the end of these passages."""
    for passage in reversed(passages):
        with suppress(DeepciteError):
            if outer := [block for block in parse_blocks(passage.text, _parser()) if not block.level]:
                return _lead_in(plain_text(outer[-1].children))
    return ""


def _plain(markdown: str) -> str:
    return plain_text(_parser().parseInline(markdown)[0].children or ())


def _of_prose(passage: Passage, block: Block, following: Sequence[Block]) -> Iterator[Extract]:
    term, defines, rest = block.content.partition(_DEFINES)
    text = _plain(rest) if defines else plain_text(block.children)
    term = _short_term(_plain(term.rpartition("\n")[2])) if defines else ""
    sentences = [_CLOSING_MARKS.sub("", sentence) for sentence in split_sentences(text) if not _NUMBER.match(sentence)]
    if sentences and sentences[-1].endswith((":", "：")):
        sentences[-1] = f"{sentences[-1]} {_announced(block, following)}".strip()
    for start in range(len(sentences)):
        for count in range(1, min(2, len(sentences) - start) + 1):
            body = _joined(sentences[start : start + count])
            extract = Extract(passage, body, term, sentences=count, opens_block=not start)
            if word_count(body) >= MIN_WORDS and width(extract.text) <= MAX_WIDTH:
                yield _completed(extract, sentences[start + count :])


def _short_term(term: str) -> str:
    """A long signature is cut to its name."""
    name = term.partition("(")[0].strip()
    short = term if len(term) <= MAX_TERM_CHARS else name + "`" * (name.count("`") % 2)
    return short.rstrip(":") if len(short) <= MAX_TERM_CHARS else ""


def _announced(block: Block, following: Sequence[Block]) -> str:
    """The short code or list that a colon leads to."""
    if following and following[0].kind == "code":
        code = following[0].content.strip()
        # Line breaks can carry meaning in code, and an extract is one line.
        return f"`{code}`" if 0 < len(code) <= MAX_CODE_CHARS and not {"`", "\n"} & set(code) else ""
    entries = list(takewhile(lambda each: each.kind == "bullet" and each.level > block.level, following))
    listed = "; ".join(plain_text(entry.children).rstrip(".;,。；") for entry in entries)
    return f"{listed}." if entries and width(listed) <= MAX_WIDTH * 0.7 else ""


def _completed(extract: Extract, rest: Sequence[str]) -> Extract:
    following = rest[0] if rest else ""
    has_room = width(extract.text + following) <= MAX_WIDTH * 0.85
    if not has_room or not _ENDS.search(following) or cue("sentence", "points").search(following):
        return extract
    return replace(extract, following=following, sequel=following * bool(cue("sentence", "completes").match(following)))


def _joined(sentences: Sequence[str]) -> str:
    return "".join(each if each.endswith(("。", "！", "？")) else f"{each} " for each in sentences if each).strip()


def _rows(passage: Passage, cells: Sequence[Block]) -> Iterator[Extract]:
    """Each cell follows its column's header."""
    header: list[str] = []
    for (_, number), row in groupby(cells, lambda cell: (cell.cell.table, cell.cell.row) if cell.cell else (0, 0)):
        texts = [plain_text(cell.children) for cell in row]
        if not number:
            header = texts if len(texts) > 1 else [""]
            continue
        pairs = [f"{name}: {text}" if name else text for name, text in zip(header, texts, strict=False) if text]
        body = "; ".join(pairs)
        if word_count(body) >= MIN_WORDS and width(body) <= MAX_WIDTH:
            yield Extract(passage, body, is_row=True)
