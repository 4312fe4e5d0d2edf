"""How a source's URL becomes its text. A route decides what to read; reading itself is the same for all."""

from collections.abc import Callable
from dataclasses import dataclass

from deepcite.sources.model import Document, Kind, Origin
from deepcite.sources.prepared import Prepared


@dataclass(frozen=True)
class Retrieved:
    """A text and where it came from. The fields after `final_url` go into the ledger's row as they are."""

    text: Prepared
    final_url: str
    kind: Kind = "web"
    origin: Origin = "direct"
    version: str | None = None
    abstract_only: bool = False
    retracted: bool = False

    @property
    def document(self) -> Document:
        return self.text.document


# Downloads and extracts one URL, under the guard, the rules and the limits. It raises Unreadable.
Read = Callable[[str], Retrieved]
# Runs in a thread of its own, and may read several URLs before it returns one text or raises Unreadable.
Route = Callable[[str, Read], Retrieved]


def default_route(url: str, read: Read) -> Retrieved:
    return read(url)
