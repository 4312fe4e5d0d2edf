import codecs
import json
import math
import time

import pytest
import yaml

from deepcite.sources.ledger import read_ledger
from support.harbour import Harbour
from support.knowledge import (
    FARE_CUT,
    GRAPH,
    RIDERS,
    found,
    imported_run,
    read_graph,
    second_run,
    snapshot,
    write_memories,
)

NOTE = ".agent/knowledge/memories/learnings/mem-001.md"


@pytest.fixture
def ready(project, sites):
    return Harbour(project, sites).through(5)


def ingest(harbour, *options):
    return harbour.must("graph", "ingest", *options)["memories"]


def front_matter(path):
    return yaml.safe_load(path.read_text(encoding="utf-8").split("\n---\n")[0])


def test_findings_become_memories_with_their_evidence(project, ready):
    memories = ingest(ready)
    assert [(m["id"], m["type"], m["summary"], m["status"], m["unchecked"]) for m in memories] == [
        ("mem-001", "learning", RIDERS, "current", False),
        ("mem-002", "pitfall", FARE_CUT, "current", False),
    ]
    source, (evidence,) = read_ledger(ready.run)["003"], memories[1]["evidence"]
    assert (evidence["url"], evidence["fetched"], evidence["sha256"]) == (source.url, source.fetched, source.sha256)
    assert evidence["excerpt"] == (
        "The city auditor wrote that a temporary fare cut explains much of the early growth on the Harbour line."
    )
    graph = read_graph(project)
    node = graph["nodes"]["memories"]["mem-001"]
    assert (node["path"], node["confidence"]) == ("memories/learnings/mem-001.md", 0.7)
    assert front_matter(project.root / NOTE)["summary"] == RIDERS
    assert graph["concept_index"]["harbour line"] == ["mem-001", "mem-002"]
    names = {name for nodes in graph["nodes"].values() for name in nodes}
    assert {edge["to"] for edge in graph["edges"]} == names - {"mem-001", "mem-002"}
    assert graph["stats"] == {"memory_count": 2, "total_nodes": len(names), "total_edges": len(graph["edges"])}


def test_ingesting_again_changes_no_byte(project, ready):
    first, files = ingest(ready), snapshot(project.root / ".agent/knowledge")
    assert ingest(ready.through(6)) == first
    assert snapshot(project.root / ".agent/knowledge") == files


def test_a_dry_run_writes_nothing(project, ready):
    before = snapshot(project.root)
    planned = ingest(ready, "--dry-run")
    assert snapshot(project.root) == before
    assert planned == ingest(ready)


def test_an_unfinished_or_failing_run_is_refused(project, sites):
    harbour = Harbour(project, sites).through(4)
    assert "is not finished" in harbour.call("graph", "ingest").data["error"]
    harbour.through(5).patch("rose 12%", "rose 21%")
    harbour.edit("report.md", "# The", "# A")
    result = harbour.call("graph", "ingest")
    assert (result.code, "fails the gate" in result.data["error"]) == (1, True)
    assert not (project.root / GRAPH).exists()


def test_the_same_finding_adds_evidence_and_another_does_not(project, sites, ready):
    ingest(ready)
    other = second_run(project, sites)
    other.draft = other.draft.replace("(pitfall) A temporary fare cut", "(learning) a Temporary fare-cut").replace(
        "against a forecast of 3.5 million [", "in 2025 against a forecast of 3.5 million ["
    )
    memories = ingest(other.through(5))
    assert [(m["id"], m["runs"]) for m in memories] == [
        ("mem-003", [other.slug]),
        ("mem-002", [ready.slug, other.slug]),
    ]
    assert {entry["run"] for entry in memories[1]["evidence"]} == {ready.slug, other.slug}


@pytest.mark.parametrize("shared", [False, True])
def test_a_reopened_run_withdraws_what_it_no_longer_finds(project, sites, ready, shared):
    ready.through(6)
    others = [second_run(project, sites).through(6).slug] if shared else []
    ready.must("override", "redo", "--step", 3, "--reason", "a better draft")
    ready.draft = ready.draft.replace(f"{FARE_CUT[:-1]} [003:1]", "Fares cover 38% of running costs [002:1]")
    ready.through(6)
    shown = project.must("graph", "show", "mem-002")
    assert (shown["memory"]["runs"], shown["memory"]["withdrawn"]) == (others, not shared)
    assert [entry["run"] for entry in shown["memory"]["evidence"]] == others
    assert f"run:{ready.slug}" not in [neighbour["id"] for neighbour in shown["neighbours"]]
    assert [memory["id"] for memory in found(project, "temporary")] == ["mem-002"] * shared
    assert [memory["id"] for memory in ingest(ready)] == ["mem-001", "mem-003"]


def test_an_imported_finding_is_unchecked_until_a_checked_run_gives_it(project, sites):
    run = imported_run(project, f"{FARE_CUT} [1, 2]")
    (memory,) = project.must("graph", "ingest", "--run", run.slug)["memories"]
    assert (memory["imported"], memory["unchecked"], memory["evidence"]) == (True, True, [])
    assert "[current, imported, unchecked]" in project.text("graph", "search", "--query", "fare cut").stdout
    assert front_matter(project.root / NOTE)["imported"] is True
    memory = ingest(Harbour(project, sites).through(5))[1]
    assert (memory["id"], memory["imported"], memory["unchecked"]) == ("mem-001", False, False)


def test_what_other_writers_stored_is_kept(project, ready):
    twin = {"type": "pitfall", "summary": FARE_CUT.upper(), "evidence": "a hunch", "status": 3}
    theirs = {
        "version": "9",
        "extra": {"big": 10**30, "text": "é"},
        "stats": {"sessions": 4},
        "nodes": {"memories": {"mem-004": twin, "odd": None}, "people": {"p": {"a": 1}}, "list": [1]},
        "edges": [{"from": "mem-004", "to": "p", "type": "cites", "weight": 0.5, "why": "x"}, "odd", {"from": []}],
        "concept_index": {"harbour line": ["TASK-1"]},
    }
    project.write(GRAPH, theirs)
    note = project.write(".agent/knowledge/memories/decisions/mem-041.md", "theirs")
    assert [memory["id"] for memory in ingest(ready)] == ["mem-042", "mem-004"]
    graph = read_graph(project)
    del graph["nodes"]["memories"]["mem-004"]["deepcite"]
    assert (graph["version"], graph["extra"], graph["stats"]["sessions"]) == ("9", theirs["extra"], 4)
    assert graph["nodes"]["memories"].items() >= theirs["nodes"]["memories"].items()
    assert (graph["nodes"]["people"], graph["nodes"]["list"]) == ({"p": {"a": 1}}, [1])
    assert graph["edges"][:3] == theirs["edges"]
    assert graph["concept_index"]["harbour line"] == ["TASK-1", "mem-042"]
    assert note.read_text() == "theirs"


def test_a_graph_saved_in_another_way_is_read(project, ready):
    text = json.dumps({"score": math.inf, "half": "\ud83d"}, indent=1).replace("\n", "\r\n")
    for data in (codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")):
        project.write(GRAPH, data)
        assert len(ingest(ready)) == len(found(project, "harbour")) == 2
        assert (read_graph(project)["score"], read_graph(project)["half"]) == (math.inf, "\ud83d")


def test_a_corrupt_graph_is_refused_and_left_alone(project, ready):
    shapes = [b"[]", b'{"nodes": []}', b'{"nodes": {"memories": 1}}', b'{"edges": {}}', b'{"concept_index": {"a": 1}}']
    for data in [b"", b'{"nodes": {"memo', b"<<<<<<< HEAD\n{}", b'{"a": "\xff"}', b"[" * 100_000, *shapes]:
        path = project.write(GRAPH, data)
        result = ready.call("graph", "ingest")
        assert (result.code, "graph.json is corrupt" in result.data["error"]) == (2, True), data
        assert snapshot(path.parent) == {path: data}


def test_a_persons_notes_survive_and_a_lost_file_comes_back(project, sites, ready):
    ingest(ready)
    note, lost = project.root / NOTE, project.root / ".agent/knowledge/memories/pitfalls/mem-002.md"
    project.write(NOTE, note.read_text(encoding="utf-8") + "Ask the operator.\n")
    lost.unlink()
    other = second_run(project, sites).through(6)
    assert front_matter(note)["runs"] == [ready.slug, other.slug]
    assert note.read_text(encoding="utf-8").endswith("-->\nAsk the operator.\n")
    assert front_matter(lost)["id"] == "mem-002"


def test_a_graph_cannot_choose_where_files_are_written(project, ready):
    node = {"type": "../..", "summary": RIDERS, "path": "../../x.md", "deepcite": {"own": True}}
    project.write(GRAPH, {"nodes": {"memories": {"mem-001": node}}})
    before = set(snapshot(project.root))
    ingest(ready)
    assert [path.name for path in set(snapshot(project.root)) - before] == ["mem-002.md"]


def test_text_stays_text_in_the_markdown_file(project):
    imported_run(project, 'Bell\x07 \x85--- a: "b" <img src=x> ![i](http://x.test) \uffff')
    assert front_matter(project.root / NOTE)["summary"] == 'Bell --- a: "b" <img src=x> ![i](http://x.test) \uffff'
    assert "\\<img src=x> ![i\\](http://x.test)" in (project.root / NOTE).read_text(encoding="utf-8")


def test_processes_that_ingest_at_once_lose_nothing(project):
    runs = [imported_run(project, f"Tram {number} is quiet.", "Trams run on rails.") for number in range(4)]
    for path in snapshot(project.root / ".agent/knowledge"):
        path.unlink()
    # A large graph makes each write long enough for the others to meet it.
    write_memories(project, *(f"Note {number}" for number in range(3000)))
    processes = [project.spawn("graph", "ingest", "--run", run.slug) for run in runs]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 0)] * 4
    assert len(read_graph(project)["nodes"]["memories"]) == 3005
    assert sorted(found(project, "rails")[0]["runs"]) == sorted(run.slug for run in runs)


def test_an_ingest_that_was_killed_is_completed_by_the_next(project):
    run = imported_run(project, *(f"Tram {number} is quiet." for number in range(12)))
    folder = project.root / ".agent/knowledge"
    whole = {path: data for path, data in snapshot(folder).items() if path.suffix == ".md"}
    for path in snapshot(folder):
        path.unlink()
    process = project.spawn("graph", "ingest", "--run", run.slug)
    while process.poll() is None and not (project.root / GRAPH).exists():
        time.sleep(0.001)
    process.kill()
    process.communicate()
    project.must("graph", "ingest", "--run", run.slug)
    assert len(read_graph(project)["nodes"]["memories"]) == 12
    assert {path: data for path, data in snapshot(folder).items() if path.suffix == ".md"} == whole
