"""What a service knows about a paper. Any field of a reply can be absent, null or of another type."""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from deepcite.sources.model import Document
from deepcite.sources.papers.identifiers import Scheme, identify
from deepcite.text.fence import printable

MAX_AUTHORS = 8
_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|br|div|sec|title|h[1-6]|list|list-item)(?:\s[^<>]*)?/?>", re.I)
# Only known tags, so that "p<0.05 and n>30" keeps its words.
_INLINE_TAG = re.compile(r"</?(?:[ibua]|em|strong|span|su[bp]|scp|(?:jats|mml):[\w-]+)(?:\s+[\w:-]+=[^<>]*)?/?>", re.I)


@dataclass(frozen=True)
class Location:
    url: str
    version: str | None = None  # submitted, accepted or published


@dataclass(frozen=True)
class Record:
    address: str = ""  # the request that gave it
    title: str | None = None
    author: str | None = None
    published: str | None = None
    abstract: str | None = None
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    version: str | None = None  # of the copy that this service holds
    locations: tuple[Location, ...] = ()  # open ones only, best first
    retracted: bool = False

    def abstract_document(self) -> Document:
        heading = f"# {self.title}\n\n" if self.title else ""
        text = f"{heading}## Abstract\n\n{self.abstract}" if self.abstract else ""
        return Document(text, "markdown", self.title, self.author, self.published, self.doi, self.pmid)


def merged(records: Sequence[Record]) -> Record:
    """Each field from the first record that has it."""
    return Record(**{name: value for record in records[::-1] for name, value in vars(record).items() if value})


def at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def list_at(value: Any, *path: str) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def plain(markup: Any) -> str | None:
    if not isinstance(markup, str):
        return None
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", re.sub("<(?:jats:)?sup>", "^", markup)))
    return " ".join(printable(html.unescape(text)).encode("utf-8", "replace").decode().split()) or None


def authors(names: Iterable[Any]) -> str | None:
    listed = list(filter(None, map(plain, names)))
    return "; ".join(listed[:MAX_AUTHORS]) + (" et al." if len(listed) > MAX_AUTHORS else "") or None


def identifier(scheme: Scheme, written: Any) -> str | None:
    """The bare identifier, whether the service gave that or its URL."""
    paper = identify(f"{scheme}:{written}") or identify(str(written))
    return paper.value if paper and paper.scheme == scheme else None
