"""Carrying a recheck's outcomes into the graph: memories go stale, or become current again."""

from collections.abc import Mapping
from copy import deepcopy

from deepcite.graph.memory import Memory, evidence_of, is_own, mark, memory_of, runs_of
from deepcite.graph.notes import write_notes
from deepcite.graph.store import Node, editing, graph_path
from deepcite.runs.clock import today
from deepcite.runs.directory import Project

# By run, claim and passage: how the evidence changed, or None if it holds. What was unreachable is left out.
Outcomes = Mapping[tuple[str, str, str], str | None]


def record_outcomes(project: Project, slugs: set[str], outcomes: Outcomes) -> list[Memory]:
    """The memories of these runs, as they stand afterwards."""
    if not graph_path(project).exists():
        return []
    with editing(project) as graph:
        touched = {name: node for name, node in graph.memories.items() if slugs.intersection(runs_of(node))}
        before = deepcopy(touched)
        for memory_id, node in touched.items():
            _apply(node, outcomes)
            mark(memory_id, node)
        if touched != before:
            graph.save()
        write_notes(project, touched)
    return [memory_of(memory_id, node) for memory_id, node in touched.items()]


def _apply(node: Node, outcomes: Outcomes) -> None:
    entries = evidence_of(node)
    # Another run that rests on the same words of the same page shares their fate, rechecked or not.
    by_words = {_words(entry): outcomes[_place(entry)] for entry in entries if _place(entry) in outcomes}
    checked = [entry for entry in entries if _words(entry) in by_words]
    for entry in checked:
        if reason := outcomes.get(_place(entry), by_words[_words(entry)]):
            entry.update(changed=entry.get("changed") or today(), reason=reason)
        else:
            entry.pop("changed", None)
            entry.pop("reason", None)
    unconfirmed = {entry["run"] for entry in entries if entry not in checked or entry.get("changed")}
    if is_own(node) and any(entry["run"] not in unconfirmed for entry in entries):
        node["last_validated"] = today()


def _place(entry: Node) -> tuple[str, str, str]:
    return entry["run"], str(entry.get("claim")), str(entry.get("passage"))


def _words(entry: Node) -> tuple[str, str]:
    return str(entry.get("url")), str(entry.get("excerpt"))
