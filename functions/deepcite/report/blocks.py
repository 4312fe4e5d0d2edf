"""Markdown as a flat list of the blocks that hold text, each knowing where it stands in the source."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from deepcite.errors import DeepciteError

BlockKind = Literal["heading", "paragraph", "bullet", "cell", "code"]


@dataclass(frozen=True)
class Cell:
    table: int
    row: int  # 0 is the header
    column: int


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    line: int  # counted from 1
    last_line: int
    content: str
    children: tuple[Token, ...] = ()
    level: int = 0  # of a heading; for any other block, how deep in lists it is
    cell: Cell | None = None
    # Pairs of an index in `content` and its offset in the source: the content lacks markers and indents.
    anchors: tuple[tuple[int, int], ...] = ()

    def offset(self, index: int) -> int:
        start, offset = self.anchors[max(bisect_right(self.anchors, index, key=lambda pair: pair[0]) - 1, 0)]
        return offset + index - start

    def line_at(self, index: int) -> int:
        return self.line + self.content.count("\n", 0, index)


def markdown_parser() -> MarkdownIt:
    """CommonMark with tables and strikethrough. Raw HTML is text."""
    return MarkdownIt("js-default")


def parse_blocks(text: str, parser: MarkdownIt, env: dict[str, Any] | None = None) -> list[Block]:
    """`text` must have LF line ends. The parser leaves the link definitions in `env`."""
    text = text.replace("\0", "\ufffd")
    tokens = parser.parse(text, env)
    # The parser drops whatever lies deeper, and text that it drops would go unchecked.
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        raise DeepciteError("the Markdown nests lists or quotes too deeply to be checked")
    return list(_Walk(text).blocks(tokens))


class _Walk:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self.depth = 0
        self.cell = Cell(-1, -1, -1)
        self.cursor = 0

    def blocks(self, tokens: Sequence[Token]) -> Iterator[Block]:
        for index, token in enumerate(tokens):
            first, end = token.map or (0, 0)
            if token.type in ("list_item_open", "list_item_close"):
                self.depth += token.nesting
            elif token.type == "table_open":
                self.cell = Cell(self.cell.table + 1, -1, -1)
            elif token.type == "tr_open":
                self.cell = Cell(self.cell.table, self.cell.row + 1, -1)
                self.cursor = self.line_starts[first]
            elif token.type in ("fence", "code_block"):
                yield Block("code", first + 1, end, token.content, level=self.depth)
            elif token.type == "inline":
                yield self._inline(token, tokens[index - 1], tokens[index - 2].type == "list_item_open")

    def _inline(self, token: Token, opener: Token, starts_item: bool) -> Block:
        first, end = token.map or (0, 0)
        children = tuple(token.children or ())
        if opener.type in ("th_open", "td_open"):
            self.cell = Cell(self.cell.table, self.cell.row, self.cell.column + 1)
            anchors = tuple(self._cell_anchors(token.content, self.line_starts[first + 1]))
            return Block("cell", first + 1, end, token.content, children, self.depth, self.cell, anchors)
        anchors = tuple(self._line_anchors(token.content, first))
        if opener.type == "heading_open":
            return Block(
                "heading",
                first + 1,
                (opener.map or (0, end))[1],
                token.content,
                children,
                int(opener.tag[1]),
                None,
                anchors,
            )
        kind: BlockKind = "bullet" if starts_item else "paragraph"
        return Block(kind, first + 1, end, token.content, children, self.depth, None, anchors)

    def _line_anchors(self, content: str, first: int) -> Iterator[tuple[int, int]]:
        index = 0
        for number, line in enumerate(content.split("\n"), first):
            start, end = self.line_starts[number : number + 2]
            yield index + len(line) - len(line.lstrip()), max(self.text.rfind(line.strip(), start, end), start)
            index += len(line) + 1

    def _cell_anchors(self, content: str, line_end: int) -> Iterator[tuple[int, int]]:
        index = 0
        # A pipe in a cell is escaped in the source, which shifts all that follows it.
        for piece in re.split(r"(?=\|)", content):
            found = max(self.text.find(piece, self.cursor, line_end), self.cursor)
            yield index, found
            index += len(piece)
            self.cursor = found + len(piece)
