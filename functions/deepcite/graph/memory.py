"""A memory node as deepcite reads it. Any writer may have made it, so no key is taken on trust."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from deepcite.graph.store import Node

Status = Literal["current", "stale"]
TYPES = ("pattern", "pitfall", "decision", "learning")
RESEARCH_CONFIDENCE = 0.7
# What deepcite knows of a memory stands under this one key, clear of any that another writer uses.
RECORD = "deepcite"


@dataclass(frozen=True)
class Memory:
    id: str
    summary: str
    status: Status
    type: str
    runs: tuple[str, ...] = ()
    concepts: tuple[str, ...] = ()
    evidence: tuple[Node, ...] = ()
    imported: bool = False  # only imported runs give it
    withdrawn: bool = False  # the runs that gave it shipped again without it

    @property
    def unchecked(self) -> bool:
        return not self.evidence

    @property
    def marks(self) -> list[str]:
        """The status, then whatever else a reader should know before relying on it."""
        others = {"withdrawn": self.withdrawn, "imported": self.imported, "unchecked": self.unchecked}
        return [self.status, *(mark for mark, applies in others.items() if applies)]

    def to_json(self) -> dict[str, Any]:
        lists = {"runs": list(self.runs), "concepts": list(self.concepts), "evidence": list(self.evidence)}
        return vars(self) | lists | {"unchecked": self.unchecked}


def memory_of(memory_id: str, node: Node) -> Memory:
    runs, evidence = runs_of(node), evidence_of(node)
    withdrawn = is_withdrawn(node)
    is_stale = withdrawn or _evidence_fell(evidence) or (not is_own(node) and node.get("status") == "stale")
    return Memory(
        memory_id,
        summary_of(node),
        "stale" if is_stale else "current",
        str(node.get("type", "learning")),
        tuple(runs),
        tuple(texts(node.get("concepts"))),
        tuple(evidence),
        imported=is_own(node) and bool(runs) and runs == texts(record_of(node).get("imported")),
        withdrawn=withdrawn,
    )


def _evidence_fell(evidence: Iterable[Node]) -> bool:
    """A run's finding falls with any part of its evidence; the memory, when that is so for every run."""
    runs = {entry["run"] for entry in evidence}
    return bool(runs) and runs == {entry["run"] for entry in evidence if entry.get("changed")}


def record_of(node: Node) -> Node:
    record = node.get(RECORD)
    return record if isinstance(record, dict) else {}


def is_own(node: Node) -> bool:
    """Whether deepcite made the memory, as against adding evidence to one that was there."""
    return record_of(node).get("own") is True


def is_withdrawn(node: Node) -> bool:
    return is_own(node) and not runs_of(node)


def summary_of(node: Node) -> str:
    summary = node.get("summary")
    return summary if isinstance(summary, str) else ""


def runs_of(node: Node) -> list[str]:
    return texts(record_of(node).get("runs"))


def evidence_of(node: Node) -> list[Node]:
    entries = record_of(node).get("evidence")
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get("run"), str)]


def texts(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def mark(memory_id: str, node: Node) -> None:
    """Repeat the standing of one of deepcite's own memories where other readers of the file will see it."""
    if is_own(node):
        memory = memory_of(memory_id, node)
        node.update(status=memory.status, imported=memory.imported, unchecked=memory.unchecked)
