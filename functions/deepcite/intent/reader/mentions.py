"""Where a question names a URL, an identifier, a site or a title."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from deepcite.intent.vocabulary import aliases, cue
from deepcite.text.identifiers import Span, arxiv_spans, doi_spans, pmid_spans, url_spans
from deepcite.text.sentences import sentence_spans
from deepcite.text.urls import domain_of

Kind = Literal["url", "doi", "pmid", "arxiv_id", "site", "title"]
MASK = "␣"

_FINDERS: dict[Kind, Callable[[str], list[Span]]] = {
    "url": url_spans,
    "arxiv_id": arxiv_spans,
    "doi": doi_spans,
    "pmid": pmid_spans,
}

_RECORD = re.compile(r"\{[^{}]*\}")
_KEYED_TITLE = re.compile(
    r"""(?:title|标题)["']?\s*[:：]\s*(?:(["'])(?P<quoted>(?:\\.|[^\\\n])+?)\1(?=\s*(?:[,}]|$))|(?P<plain>[^\s"'“《].*))""",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"""“([^“”\n]+)”|"([^"\n]+)"|《([^《》\n]+)》|「([^「」\n]+)」|(?<!\w)['‘]((?:[^'‘’\n]|['’](?=\w))+)['’](?!\w)"""
    r"|\b(?:titled|entitled|article:|paper:) (?!DOI|PMID)([A-Z][^\n(.,]+?)(?= by | at |\s*[(.,\n]|$)"
)
_BARE_ADDRESS = re.compile(
    r"(?<![\w@./-])(?P<host>(?:\*?\.)?(?:[\w-]+\.)+(?P<ending>[a-z]+)|\*?\.(?:gov|edu|org|mil|int)|(?:\d{1,3}\.){3}\d{1,3})"
    r"(?![\w@-])(?P<path>/[\w/%?=&.~+-]*[\w/])?",
    re.ASCII,
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    kind: Kind
    value: str


def find_mentions(question: str, site_names: Mapping[str, str]) -> list[Mention]:
    """In order. Of two that overlap, the more exact kind is kept, so a DOI inside a URL is just the URL."""
    kept: list[Mention] = []
    taken = bytearray(len(question))
    for mention in _candidates(question, {**aliases("sites"), **site_names}):
        one_of_a_list = mention.kind == "pmid" and kept and kept[-1].kind == "pmid" and kept[-1].start == mention.start
        if one_of_a_list or not any(taken[mention.start : mention.end]):
            kept.append(mention)
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
    return sorted(kept, key=lambda mention: mention.start)


def masked(question: str, mentions: list[Mention]) -> str:
    """The question at the same length, with mentions and {records} hidden so that their words are not read as cues."""
    characters = list(question)
    spans = [(each.start, each.end) for each in mentions] + [record.span() for record in _RECORD.finditer(question)]
    for start, end in spans:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def statements(text: str) -> Iterator[tuple[int, int]]:
    """The spans of sentences, which here also end at a semicolon or with the line."""
    for line in re.finditer(r"[^\n;；]+[;；]?", text):
        # A mask is no capital letter, which the splitter expects at the start of a sentence.
        for start, end in sentence_spans(line[0].replace(MASK * 2, "Xx").replace("et al.", "et al,")):
            yield line.start() + start, line.start() + end


def _candidates(question: str, site_names: Mapping[str, str]) -> Iterator[Mention]:
    for kind, finder in _FINDERS.items():
        yield from (Mention(start, end, kind, value) for start, end, value in finder(question))
    addresses = list(_bare_addresses(question))
    whole = {(address.start - 1, address.end + 1) for address in addresses}
    yield from (title for title in _titles(question) if (title.start, title.end) not in whole)
    yield from addresses
    for name, domain in site_names.items():
        for match in re.finditer(rf"(?<![a-z]){re.escape(name)}(?![a-z])", question, re.IGNORECASE):
            yield Mention(*match.span(), "site", domain)


def _titles(question: str) -> Iterator[Mention]:
    for match in _KEYED_TITLE.finditer(question):
        group = "quoted" if match["quoted"] else "plain"
        yield Mention(*match.span(group), "title", re.sub(r"\\(['\"])", r"\1", match[group]).strip())
    # A record's other strings are its keys and its authors.
    outside_records = _RECORD.sub(lambda record: " " * len(record[0]), question)
    for match in _QUOTED.finditer(outside_records):
        title = next(filter(None, match.groups())).strip(" ,.")
        if title:
            yield Mention(match.start(6) if match[6] else match.start(), match.end(), "title", title)


def _bare_addresses(question: str) -> Iterator[Mention]:
    for match in _BARE_ADDRESS.finditer(question):
        ending = match["ending"]
        if ending and (not cue("domain_ending").fullmatch(ending) or cue("file_ending").match(ending)):
            continue
        if match["path"]:
            yield Mention(*match.span(), "url", f"https://{match[0]}")
        elif domain := domain_of(match["host"]):
            yield Mention(*match.span(), "site", domain)
