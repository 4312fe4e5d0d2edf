"""The edges from a memory to its runs, concepts and sources, and the nodes at their ends."""

from collections.abc import Iterator, Mapping
from typing import Any

from deepcite.files import text_digest
from deepcite.graph.memory import evidence_of, is_own, runs_of, texts
from deepcite.graph.store import GraphFile, Node

FOUND_IN, ABOUT, CITES = "found-in", "about", "cites"
Link = tuple[str, str, str]  # from, to, type


def run_id(slug: str) -> str:
    return f"run:{slug}"


def source_id(url: str) -> str:
    return f"source:{text_digest(url)[:12]}"


def link(graph: GraphFile, memories: Mapping[str, Node]) -> None:
    """Bring the edges of these memories in line with what they hold. Other writers' edges stay."""
    wanted = dict.fromkeys(edge for name, node in memories.items() for edge in _links(name, node))
    present: set[Link] = set()
    kept = []
    for edge in graph.edges:
        if _starts_in(edge, memories):
            found = (edge["from"], str(edge.get("to")), str(edge.get("type")))
            if found not in wanted and _is_evidence_link(found):
                continue
            present.add(found)
        kept.append(edge)
    graph.edges[:] = kept + [
        dict(zip(("from", "to", "type"), new, strict=True)) for new in wanted if new not in present
    ]
    for name, node in memories.items():
        _add_ends(graph, name, node)


def _starts_in(edge: Any, memories: Mapping[str, Node]) -> bool:
    return isinstance(edge, dict) and isinstance(start := edge.get("from"), str) and start in memories


def _is_evidence_link(edge: Link) -> bool:
    return (edge[2], edge[1].partition(":")[0]) in ((FOUND_IN, "run"), (CITES, "source"))


def _links(memory_id: str, node: Node) -> Iterator[Link]:
    yield from ((memory_id, run_id(slug), FOUND_IN) for slug in runs_of(node))
    yield from ((memory_id, concept, ABOUT) for concept in _own_concepts(node))
    yield from ((memory_id, source_id(str(entry.get("url"))), CITES) for entry in evidence_of(node))


def _own_concepts(node: Node) -> list[str]:
    return texts(node.get("concepts")) if is_own(node) else []


def _add_ends(graph: GraphFile, memory_id: str, node: Node) -> None:
    for entry in evidence_of(node):
        url = str(entry.get("url"))
        graph.nodes("sources").setdefault(source_id(url), {"url": url, "title": entry.get("title")})
    for concept in _own_concepts(node):
        graph.nodes("concepts").setdefault(concept, {"name": concept})
        if memory_id not in (indexed := graph.concept_index.setdefault(concept, [])):
            indexed.append(memory_id)
