"""Telling a report's references from its prose, wherever they stand and with or without a heading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from markdown_it.token import Token

from deepcite.gate.audit.reading.entries import (
    Entry,
    entry_in,
    item_number,
    lines_of,
    row_entry,
    run_on_entries,
    words_of,
)
from deepcite.gate.audit.reading.words import listed
from deepcite.report.blocks import Block
from deepcite.report.spans import has_words

_HEADING = re.compile(
    r"\W*(?:(?:\d{1,2}|[ivx]{1,4}|[一二三四五六七八九十]{1,3})[.、)\s]+)?(.*?)(?:\s*\(\d+\))?[\s:：】]*"
)
_LONGEST_HEADING = 60
_BELOW_ANY_HEADING = 7


@dataclass
class _Piece:
    """A stretch of the report that is either prose or, if it has an entry, perhaps a reference."""

    blocks: list[Block]
    entry: Entry | None = None
    under_heading: bool = False


@dataclass
class _List:
    pieces: list[_Piece]
    entries: list[Entry] = field(init=False)

    def __post_init__(self) -> None:
        self.entries = [piece.entry for piece in self.pieces if piece.entry]

    def is_certain(self, *, ends_report: bool) -> bool:
        first = self.entries[0]
        if self.pieces[0].under_heading or first.form == "defined":
            return True
        # Without words or a written address, [1](URL) is a citation that stands alone.
        described = [entry for entry in self.entries if has_words(words_of(entry.tokens))]
        return first.form == "bracketed" and any(ends_report or entry.addresses for entry in described)

    @property
    def is_possible(self) -> bool:
        """Numbered prose may have links too, but it cites; a list of references doesn't."""
        cites = any(token.type == "mark" and token.content for entry in self.entries for token in entry.tokens)
        return not cites and sum(bool(entry.addresses) for entry in self.entries) * 2 >= len(self.entries)


def names_references(text: str) -> bool:
    match = _HEADING.fullmatch(text.casefold()) if len(text) <= _LONGEST_HEADING else None
    return match is not None and match[1] in listed("reference_headings")


def split_references(blocks: Sequence[Block], markdown: str, defined: set[str]) -> tuple[list[Block], list[Entry]]:
    """The prose and the references. `defined` has the labels of the link definitions."""
    pieces = _Cutter(markdown).cut(blocks)
    groups = groupby(pieces, key=lambda piece: piece.entry and (piece.entry.form, piece.under_heading))
    lists = [_List(list(group)) for kind, group in groups if kind]
    accepted = [each.is_certain(ends_report=each.pieces[-1] is pieces[-1]) for each in lists]
    marks = (token for piece in pieces for block in piece.blocks for token in block.children if token.type == "mark")
    wanted = {label for mark in marks if not mark.meta.get("address") for label in mark.meta["labels"]} - defined
    labels = [{entry.label for entry in each.entries} for each in lists]
    wanted -= {label for own, is_accepted in zip(labels, accepted, strict=True) if is_accepted for label in own}
    # A plain numbered list holds the references if it has numbers that are cited and that nothing else explains.
    for index in reversed(range(len(lists))):
        if not accepted[index] and wanted & labels[index] and lists[index].is_possible:
            accepted[index] = True
            wanted -= labels[index]
    taken = [each for each, is_accepted in zip(lists, accepted, strict=True) if is_accepted]
    gone = {id(piece) for each in taken for piece in each.pieces}
    prose = [block for piece in pieces if id(piece) not in gone for block in piece.blocks]
    return prose, [part for each in taken for entry in each.entries for part in run_on_entries(entry)]


class _Cutter:
    def __init__(self, markdown: str) -> None:
        self.markdown = markdown
        self.pieces: list[_Piece] = []
        self.heading_level = 0  # of the heading of the references, while under it

    def cut(self, blocks: Sequence[Block]) -> list[_Piece]:
        for _, group in groupby(blocks, key=lambda block: block.line if block.cell else -id(block)):
            first, *cells = group
            if first.cell:
                self._row([first, *cells])
            elif first.kind == "heading":
                self._heading(first)
            elif first.kind != "code" and words_of(first.children):
                self._text(first)
        return self.pieces

    def _add(self, blocks: list[Block], entry: Entry | None = None) -> None:
        self.pieces.append(_Piece(blocks, entry, bool(self.heading_level)))

    def _row(self, cells: list[Block]) -> None:
        self._add(cells, row_entry(cells) if cells[0].cell and cells[0].cell.row else None)

    def _heading(self, block: Block) -> None:
        if names_references(words_of(block.children)):
            self.heading_level = min(self.heading_level or block.level, block.level)
        elif block.level <= self.heading_level:
            self.heading_level = 0
        self._add([block])

    def _text(self, block: Block) -> None:
        last = self.pieces[-1] if self.pieces else None
        if last and last.entry and block.level > last.blocks[0].level > 0 and not last.entry.links:
            # An address may stand in a list of its own, under the reference.
            last.entry.tokens += [Token("softbreak", "", 0), *block.children]
            last.blocks.append(block)
        elif (number := item_number(block, self.markdown)) is not None:
            self._item(block, number, last)
        else:
            for part, entry in self._parts(block):
                self._add([part], entry)

    def _item(self, block: Block, number: int, last: _Piece | None) -> None:
        inner = entry_in(block.children, block.line)
        if inner and inner.form != "numbered":
            self._add([block], inner)
            return
        if last and last.entry and last.blocks[0].level == block.level and last.entry.label.isdigit():
            # Markdown counts on by itself when every item is written as 1.
            number = int(last.entry.label) + 1 if number == 1 else number
        self._add([block], Entry(str(number), "numbered", block.line, list(block.children)))

    def _parts(self, block: Block) -> Iterator[tuple[Block, Entry | None]]:
        """The block, cut before each line that starts an entry. Other lines carry on what is before them."""
        tokens: list[Token] = []
        entry: Entry | None = None
        for number, line in lines_of(block):
            if not entry and names_references(words_of(line)):
                self.heading_level = self.heading_level or _BELOW_ANY_HEADING
                continue
            found = entry_in(line, number)
            if found and (not tokens or entry or self._interrupts(found)):
                if tokens:
                    yield _part(block, tokens), entry
                tokens, entry = [], found
            elif entry:
                entry.tokens += line
            tokens += line
        if tokens and not (self.heading_level and not entry and _only_lists_a_source(block)):
            yield _part(block, tokens), entry

    def _interrupts(self, entry: Entry) -> bool:
        """Wrapped prose may happen to start a line with a citation."""
        return entry.form == "defined" or bool(self.heading_level) or (entry.form == "bracketed" and bool(entry.links))


def _part(block: Block, tokens: Sequence[Token]) -> Block:
    """Some of the block's lines. A break before them says where they start."""
    index = next(index for index, token in enumerate(block.children) if token is tokens[0])
    return replace(block, children=(*block.children[max(index - 1, 0) : index], *tokens))


def _only_lists_a_source(block: Block) -> bool:
    """Under the heading of the references, a link or an item without a number is a bibliography, and no claim."""
    kinds = {token.type for token in block.children}
    return "mark" not in kinds and ("link" in kinds or block.kind == "bullet")
