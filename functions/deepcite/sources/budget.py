"""The cap on fetched pages: how much room is left, who gets it, and in which order."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from deepcite.errors import DeepciteError
from deepcite.files import read_json
from deepcite.runs.directory import PLAN, Run
from deepcite.runs.settings import GAP_ALLOWANCE
from deepcite.sources.model import Source


def planned_items(run: Run) -> dict[str, str]:
    """The text of each item of the plan, by id. The plan may be unwritten, or not yet valid."""
    with suppress(DeepciteError, KeyError, TypeError, AttributeError):
        return {str(item["id"]): str(item.get("text", "")) for item in read_json(run.path(PLAN))["items"]}
    return {}


def _item_of(source: Source) -> str | None:
    return source.items[0] if source.items else None


class Budget:
    """`taken` are the sources that are stored or being fetched. Each is charged to its first item."""

    def __init__(self, cap: int, items: Iterable[str], taken: Iterable[Source]) -> None:
        self._cap, self._items = cap, set(items)
        self._room, self._allowance = cap, GAP_ALLOWANCE
        self._used: Counter[str | None] = Counter()
        for source in taken:
            self._charge(source)

    def admit(self, sources: Sequence[Source], prefers: Callable[[str], bool], *, shared: bool) -> list[Source]:
        """Those that fit, best first. With `shared`, an item can't take what the others have yet to use."""
        admitted = []
        for source in self._in_order([source for source in sources if self._fits(source, False)], prefers):
            if self._fits(source, shared):
                self._charge(source)
                admitted.append(source)
        return admitted

    def _charge(self, source: Source) -> None:
        if source.lens == "gap" and self._allowance:
            self._allowance -= 1
        else:
            self._room -= 1
            self._used[_item_of(source)] += 1

    def _fits(self, source: Source, shared: bool) -> bool:
        if source.lens == "gap" and self._allowance:
            return True
        item = _item_of(source)
        if self._room <= 0 or not shared or not item or source.named or source.lens == "gap":
            return self._room > 0
        items = self._items | {item}
        share, spare = divmod(self._cap, len(items))
        owed = sum(max(0, share - self._used[other]) for other in items - {item})
        return self._used[item] < share or (self._used[item] == share and spare > 0 and self._room > owed)

    def _in_order(self, sources: Sequence[Source], prefers: Callable[[str], bool]) -> list[Source]:
        """What the user named; then, within each item's share, preferred domains; and the items in turn."""
        preferred = {source.id for source in sources if prefers(source.url)}
        share = -(-self._cap // max(1, len(self._items)))
        turns, places = self._used.copy(), {}
        for source in sorted(sources, key=lambda source: (not source.named, source.id not in preferred)):
            item = _item_of(source)
            over_share = bool(item) and turns[item] >= share
            places[source.id] = (not source.named, over_share, source.id not in preferred, turns[item])
            turns[item] += 1
        return sorted(sources, key=lambda source: places[source.id])
