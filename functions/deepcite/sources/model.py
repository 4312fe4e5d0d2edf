"""The records that the rest of deepcite sees of a source."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["queued", "ok", "blocked", "failed", "excluded"]
Kind = Literal["web", "local", "paper", "data", "computed"]
Origin = Literal["direct", "saved-copy", "second-hand", "wayback", "jina"]
Via = Literal["wayback", "jina"]
LENSES = ("canonical", "breadth", "adversarial", "gap")
MAX_SOURCE_BYTES = 50 * 1024 * 1024


@dataclass(frozen=True)
class Document:
    """Extracted text, as Markdown, with what the source says about itself."""

    text: str
    format: str = "text"
    title: str | None = None
    author: str | None = None
    published: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD
    doi: str | None = None
    pmid: str | None = None
    language: str | None = None
    canonical_url: str | None = None


class Unreadable(Exception):
    """A source gave no usable text. This is an outcome to record, not an error of the command."""

    def __init__(
        self, status: Status, reason: str, final_url: str | None = None, facts: dict[str, Any] | None = None
    ) -> None:
        super().__init__(status, reason, final_url, facts)
        self.status = status
        self.reason = reason
        self.final_url = final_url
        self.facts = facts or {}  # fields of its row that are known even so, such as a paper's title


def too_large() -> Unreadable:
    return Unreadable("failed", f"too large: the limit is {MAX_SOURCE_BYTES // 2**20} MB a source")


@dataclass(frozen=True)
class Passage:
    id: str  # 007:12
    text: str
    heading: str = ""
    page: int | None = None

    @property
    def source(self) -> str:
        return self.id.partition(":")[0]


@dataclass(frozen=True)
class Source:
    """One row of the ledger."""

    id: str
    url: str
    status: Status = "queued"
    reason: str | None = None
    kind: Kind = "web"
    origin: Origin = "direct"
    lens: str = "canonical"
    items: tuple[str, ...] = ()
    title: str | None = None
    author: str | None = None
    published: str | None = None
    doi: str | None = None
    pmid: str | None = None
    language: str | None = None
    final_url: str | None = None  # where the text came from, if not from `url`
    fetched: str | None = None
    sha256: str | None = None
    words: int = 0
    mirror_of: str | None = None
    version: str | None = None  # of a paper: submitted, accepted or published
    abstract_only: bool = False
    retracted: bool = False
    retraction_unchecked: bool = False  # it is a paper or has a DOI, and no service could say
    named: bool = False  # by the user, so it goes first and robots.txt is not asked
    copied_from: str | None = None  # the slug of an earlier run
    splitter: int | None = None  # the version of the rules that gave its passages their ids

    @property
    def second_hand(self) -> bool:
        return self.origin == "second-hand"

    @property
    def final_site_url(self) -> str | None:
        """`final_url` as the question's rules see it: a copy of a page belongs to that page's site."""
        return None if self.origin in ("wayback", "jina") else self.final_url
