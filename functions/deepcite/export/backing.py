"""Which sources back which items: a grid of dots, cut into panels that each fit a phone at full size."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from deepcite.export.dossier import Folder
from deepcite.export.model import Item, View

MOST_COLUMNS = 15


@dataclass(frozen=True)
class Row:
    item: Item
    claims: Counter[str]  # how many of the item's claims rest on each source


@dataclass(frozen=True)
class Backing:
    rows: tuple[Row, ...]
    panels: tuple[Sequence[Folder], ...]


def backing(view: View, folders: Sequence[Folder]) -> Backing | None:
    """None if there is nothing to draw. A source does not back a claim that failed."""
    sources = {claim.id: {passage.source for passage in claim.passages} for claim in view.claims}
    sources |= {claim.id: set() for claim in view.claims if claim.status == "failed"}
    folders = [folder for folder in folders if folder.source.exists]
    rows = tuple(Row(item, Counter(key for id in item.claims for key in sources[id])) for item in view.items)
    if not any(row.claims for row in rows):
        return None
    columns = ceil(len(folders) / ceil(len(folders) / MOST_COLUMNS))
    return Backing(rows, tuple(folders[start : start + columns] for start in range(0, len(folders), columns)))
