"""A draft's structure: its title, its sections and the paragraphs, bullets and cells in them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from deepcite.report.blocks import Block, parse_blocks
from deepcite.report.citations import draft_parser
from deepcite.report.labels import spellings
from deepcite.report.spans import Span, plain_text, split_spans

_NUMBERING = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*[.)、]|[一二三四五六七八九十]+、)\s*")


@dataclass(frozen=True)
class Unit:
    """A block with its place in the report."""

    block: Block
    text: str  # plain, without the label
    spans: tuple[Span, ...]
    role: str | None = None  # of the fixed section that it is in: summary, findings, open and so on
    label: str | None = None  # answer, checkpoint or a finding's type
    label_end: int = 0  # index in the block's content

    @property
    def is_cited(self) -> bool:
        return any(span.refs for span in self.spans)

    @property
    def is_finding(self) -> bool:
        return self.role == "findings" and self.block.kind == "bullet" and self.block.level == 1


@dataclass(frozen=True)
class Section:
    heading: Unit
    role: str | None
    body: tuple[Unit, ...]  # with its subsections

    def answers(self, item: str, items: Iterable[str]) -> bool:
        """Whether the heading starts with the item's id, alone or in a list such as "Q1, Q2"."""
        any_id = "|".join(map(re.escape, items))
        pattern = rf"\W?(?:(?:{any_id})\s*(?:[,/&+、]|and)\s*)*{id_pattern(item)}"
        return bool(re.match(pattern, self.heading.text, re.IGNORECASE))


@dataclass(frozen=True)
class Draft:
    text: str
    units: tuple[Unit, ...]
    sections: tuple[Section, ...]

    @cached_property
    def title(self) -> Unit | None:
        first = self.units[0] if self.units else None
        return first if first and first.block.kind == "heading" and first.block.level == 1 else None

    def section(self, role: str) -> Section | None:
        return next((section for section in self.sections if section.role == role), None)

    def sections_for(self, item: str, items: Sequence[str]) -> list[Section]:
        return [section for section in self.sections if section.answers(item, items)]

    def declares_open(self, item: str) -> bool:
        named = re.compile(id_pattern(item), re.IGNORECASE)
        return any(named.search(unit.text) for unit in self.units if unit.role == "open")


def id_pattern(item: str) -> str:
    return rf"(?<![A-Za-z0-9]){re.escape(item)}(?![A-Za-z0-9]|\.\d)"


def parse_draft(text: str) -> Draft:
    units: list[Unit] = []
    role, role_level = None, 0
    for block in parse_blocks(text, draft_parser()):
        plain = plain_text(block.children)
        if block.kind == "heading" and units and (role is None or block.level <= role_level):
            role, role_level = _heading_role(plain) if block.level <= 2 else None, block.level
        units.append(_labelled(Unit(block, plain, tuple(split_spans(block)), role)))
    return Draft(text, tuple(units), tuple(_sections(units)))


def _heading_role(text: str) -> str | None:
    numbering = _NUMBERING.match(text)
    return spellings("headings").get(text[numbering.end() if numbering else 0 :].strip(" :：.").casefold())


def _sections(units: Sequence[Unit]) -> Iterable[Section]:
    for index, unit in enumerate(units):
        if unit.block.kind == "heading" and (index or unit.block.level > 1):
            end = index + 1
            while end < len(units) and (
                units[end].block.kind != "heading" or units[end].block.level > unit.block.level
            ):
                end += 1
            role = unit.role if unit.role == _heading_role(unit.text) else None
            yield Section(unit, role, tuple(units[index + 1 : end]))


@cache
def label_pattern(group: str) -> re.Pattern[str]:
    """Matches a label with or without its bold marks, so in both the source and the plain text."""
    names = "|".join(map(re.escape, spellings(group)))
    core = rf"({names})[*_]{{0,2}} ?[:：]" if group == "leads" else rf"[(（]({names})[)）]:?"
    return re.compile(rf"[*_]{{0,2}}{core}(?:[*_]{{2}}|[*_](?=\s))?\s*", re.IGNORECASE)


def _labelled(unit: Unit) -> Unit:
    group = "finding_types" if unit.role == "findings" else "leads"
    pattern = label_pattern(group)
    in_source, in_text = pattern.match(unit.block.content), pattern.match(unit.text)
    if not (in_source and in_text and unit.spans) or unit.block.kind not in ("paragraph", "bullet"):
        return unit
    first = replace(unit.spans[0], text=unit.spans[0].text[in_text.end() :], start=in_source.end())
    return replace(
        unit,
        text=unit.text[in_text.end() :],
        spans=(first, *unit.spans[1:]),
        label=spellings(group).get(in_source[1].casefold()),
        label_end=in_source.end(),
    )
