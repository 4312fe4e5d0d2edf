"""A whole report, read."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from deepcite.gate.audit.reading.bibliography import Bibliography, Reference, definitions
from deepcite.gate.audit.reading.citations import Citation
from deepcite.gate.audit.reading.entries import words_of
from deepcite.gate.audit.reading.marks import with_marks
from deepcite.gate.audit.reading.references import split_references
from deepcite.gate.audit.reading.statements import Statement, block_statements
from deepcite.gate.audit.reading.syntax import audit_parser
from deepcite.gate.audit.reading.waivers import waived_lines
from deepcite.gate.audit.reading.words import own_phrases
from deepcite.report.blocks import Block, parse_blocks
from deepcite.report.labels import spellings
from deepcite.report.spans import has_words

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?:#.*\n)*[\w\"' -]+[:=].*\n(?:.*\n)*?(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_ATTRIBUTION = re.compile(r"[—–―]{1,2}\s?\D{1,60}")
_HEADING_NUMBER = re.compile(r"\A(?:\w+ |[A-Z])?\d{1,2}(?:\.\d{1,2})*(?:[.):、](?:\s|\Z)|、|(?<=\.\d)\s)")


@dataclass(frozen=True)
class Report:
    statements: tuple[Statement, ...]
    citations: tuple[Citation, ...]
    waivers: dict[int, str]
    question: str = ""  # deepcite's own reports state it

    @property
    def references(self) -> list[Reference]:
        """Those that a statement cites."""
        return list(dict.fromkeys(reference for each in self.statements for reference in each.references))


def read_report(markdown: str) -> Report:
    """`markdown` must have LF line ends."""
    env: dict[str, Any] = {}
    blocks = with_marks(parse_blocks(_without_front_matter(markdown), audit_parser(), env))
    defined = list(definitions(env))
    question, body = _without_own_parts(blocks)
    prose, entries = split_references(body, markdown, {entry.label for entry in defined})
    found = list(_statements(prose, Bibliography([*defined, *entries])))
    citations = tuple(dict.fromkeys(citation for statement in found for citation in statement.citations))
    worded = tuple(statement for statement in found if has_words(statement.text))
    return Report(worded, citations, waived_lines(blocks, markdown), question)


def _without_front_matter(markdown: str) -> str:
    """Blanked rather than cut, so that lines and offsets stay true."""
    match = _FRONT_MATTER.match(markdown)
    return re.sub(r"[^\n]", " ", match[0]) + markdown[match.end() :] if match else markdown


def _role(heading: Block) -> str | None:
    return spellings("headings").get(words_of(heading.children).casefold())


def _without_own_parts(blocks: Sequence[Block]) -> tuple[str, list[Block]]:
    """A report that deepcite rendered has its question, its date and its Limits; they speak of the run."""
    asked = next((block for block in blocks[:2] if block.content.startswith(own_phrases("question"))), None)
    dated = next((block for block in blocks[:3] if block.content.startswith(own_phrases("date"))), None)
    if not (asked and dated):
        return "", list(blocks)
    kept, role = [], None
    for block in blocks:
        role = _role(block) if block.kind == "heading" else role
        if role != "limits" and block is not asked and block is not dated:
            kept.append(block)
    return re.sub(r"\A[^:：]*[:：]\s*", "", words_of(asked.children)), kept


def _statements(prose: Sequence[Block], bibliography: Bibliography) -> Iterator[Statement]:
    previous: list[Statement] = []
    role = None
    for first, found in _by_block(prose, bibliography):
        role = _role(first) if first.kind == "heading" else role
        if first.kind == "heading" or role == "open":
            found = [replace(statement, is_caption=True) for statement in found]
        elif not first.cell and (alone := _citations_alone(found)):
            previous = _covered(previous, alone)
        yield from previous
        previous = found
    yield from previous


def _by_block(prose: Sequence[Block], bibliography: Bibliography) -> Iterator[tuple[Block, list[Statement]]]:
    """A table counts as one block."""
    for table, group in groupby(prose, key=lambda block: block.cell.table if block.cell else None):
        blocks = list(group)
        if table is None:
            yield from ((block, _paragraph(block, bibliography)) for block in blocks)
        else:
            yield blocks[0], _table(blocks, bibliography)


def _paragraph(block: Block, bibliography: Bibliography) -> list[Statement]:
    found = block_statements(_unnumbered(block), bibliography)
    # "— Lee [1]" under a quotation says nothing itself; its citation is for the quotation.
    if len(found) == 1 and found[0].citations and _ATTRIBUTION.fullmatch(found[0].text):
        return [replace(found[0], sentences=(replace(found[0].sentences[0], text=""),))]
    return found


def _unnumbered(block: Block) -> Block:
    if block.kind != "heading" or not block.children or block.children[0].type != "text":
        return block
    first = block.children[0]
    return replace(block, children=(first.copy(content=_HEADING_NUMBER.sub("", first.content)), *block.children[1:]))


def _citations_alone(statements: Sequence[Statement]) -> tuple[Citation, ...]:
    """The citations of a paragraph or a cell that has no words of its own."""
    if any(has_words(statement.text) for statement in statements):
        return ()
    return tuple(citation for statement in statements for citation in statement.citations)


def _covered(statements: Sequence[Statement], citations: tuple[Citation, ...]) -> list[Statement]:
    return [each if each.citations or each.is_caption else replace(each, citations=citations) for each in statements]


def _table(cells: Sequence[Block], bibliography: Bibliography) -> list[Statement]:
    """A cell is matched with its row's and column's headers. A citation alone in a cell covers its row."""
    rows = [
        [block_statements(cell, bibliography) for cell in row] for _, row in groupby(cells, key=lambda cell: cell.line)
    ]
    headers = [" ".join(statement.text for statement in cell) for cell in rows[0]]
    found = [replace(statement, is_caption=True) for cell in rows[0] for statement in cell]
    for first, *others in rows[1:]:
        name = " ".join(statement.text for statement in first)
        values = [
            replace(statement, labels=f"{name}; {header}")
            for header, cell in zip(headers[1:], others, strict=False)
            for statement in cell
        ]
        alone = tuple(citation for cell in (first, *others) for citation in _citations_alone(cell))
        if alone and not any(has_words(value.text) for value in values):
            found += [*_covered(first, alone), *values]
        else:
            found += [*(replace(each, is_caption=True) for each in first), *_covered(values, alone)]
    return found
