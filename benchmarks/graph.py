"""How long do `graph search` and `graph ingest` take, as whole commands, on a graph of 10,000 findings?

Usage: graph.py DATA_FOLDER

One run is shipped for real. Its first memory is the pattern for 10,000 more, worded with sentences of the public
claims: each has two pieces of evidence, six concepts, nine edges and a file.
"""

import hashlib
import json
import random
import re
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from harness import Project, data_folder, read_rows, verdict

FINDINGS, FINDINGS_PER_RUN, REPEATS = 10_000, 8, 5
MAX_SEARCH_SECONDS, MAX_INGEST_SECONDS = 0.5, 1.0
GRAPH = ".agent/knowledge/graph.json"
QUERY = "Which American film won the award for best director in the first year of the war?"
FACTS = ["The Harbour line carried 4.2 million riders in 2025", "Building the Harbour line cost $310 million"]
DRAFT = """# The Harbour line is busy and was dear

## Summary
**Answer:** {0} [001:1].

- **Riders.** {0} [001:1].
- **Cost.** {1} [002:1].

## Q1. Riders and cost
{0} [001:1]. {1} [002:1].

## Key findings
- (learning) {0} [001:1].
- (pitfall) {1} [002:1].

## Open questions
- **Will growth last?** A second year of counts would settle it.
"""


def ship(project: Project) -> str:
    files = [project.write(f"papers/{number}.md", f"{fact}, the city says.\n") for number, fact in enumerate(FACTS)]
    slug = project.init("Has the Harbour line been worth its cost?")
    plan = {
        "intent": {"research_query": "Harbour line", "language": "en-US", "needs_clarification": False},
        "items": [{"id": "Q1", "text": "How many riders does the line carry, and at what cost?"}],
        "searches": [{"item": "Q1", "query": "Harbour line riders cost", "lens": "canonical"}],
    }
    project.write(f".agent/research/{slug}/plan.json", json.dumps(plan))
    project.must("sources", "add", "--run", slug, *files)
    for step in (1, 2):
        project.must("run", "step", "--run", slug, "--done", step)
    project.write(f".agent/research/{slug}/draft.md", DRAFT.format(*FACTS))
    for step in (3, 6):
        project.must("run", "step", "--run", slug, "--done", step)
    return slug


def large_graph(project: Project, sentences: list[str]) -> str:
    graph = json.loads((project.root / GRAPH).read_text(encoding="utf-8"))
    pattern, chance = graph["nodes"]["memories"]["mem-001"], random.Random(1)
    graph["nodes"]["memories"], graph["edges"], graph["concept_index"] = {}, [], {}
    for number in range(1, FINDINGS + 1):
        name, slug = f"mem-{number:03d}", f"an-earlier-question-{number // FINDINGS_PER_RUN}"
        summary = f"{chance.choice(sentences)} Case {number}."
        concepts = list(dict.fromkeys(re.findall(r"[a-z]{4,}", summary.lower())))[:6]
        evidence = [_evidence(pattern, slug, number + offset, chance.sample(sentences, 2)) for offset in (0, 1)]
        record = {"own": True, "key": _digest(summary)[:16], "runs": [slug], "evidence": evidence}
        path = f"memories/learnings/{name}.md"
        node = pattern | {"summary": summary, "path": path, "concepts": concepts, "deepcite": record}
        graph["nodes"]["memories"][name] = node
        _link(graph, name, "runs", f"run:{slug}", "found-in", {"slug": slug, "question": summary})
        for entry in evidence:
            source = {"url": entry["url"], "title": entry["title"]}
            _link(graph, name, "sources", f"source:{_digest(entry['url'])[:12]}", "cites", source)
        for concept in concepts:
            _link(graph, name, "concepts", concept, "about", {"name": concept})
            graph["concept_index"].setdefault(concept, []).append(name)
        project.write(f".agent/knowledge/{path}", summary)
    return json.dumps(graph, indent=2, ensure_ascii=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _evidence(pattern: dict[str, Any], slug: str, page: int, sentences: list[str]) -> dict[str, Any]:
    url = f"https://example.test/reports/2025/a-page-with-a-usual-address-{page}"
    given = {"run": slug, "url": url, "title": sentences[0][:60], "excerpt": " ".join(sentences)[:600]}
    return {**pattern["deepcite"]["evidence"][0], **given}


def _link(graph: dict[str, Any], memory: str, kind: str, name: str, relation: str, node: dict[str, Any]) -> None:
    graph["nodes"][kind].setdefault(name, node)
    graph["edges"].append({"from": memory, "to": name, "type": relation})


def seconds(project: Project, graph: str, *command: str) -> float:
    """The median time, each on the graph as it was before: every ingest has new findings to write."""
    times = []
    for _ in range(REPEATS):
        project.write(GRAPH, graph)
        start = time.perf_counter()
        memories = project.must(*command)["memories"]
        times.append(time.perf_counter() - start)
        if not memories:
            raise SystemExit(f"{' '.join(command)} gave no memories")
    return statistics.median(times)


def main(data: Path) -> int:
    project = Project(min_sources=1, critic_enabled=False, background_search=False)
    slug = ship(project)
    graph = large_graph(project, sorted({row["claim"] for row in read_rows(data)}))
    search = seconds(project, graph, "graph", "search", "--query", QUERY)
    ingest = seconds(project, graph, "graph", "ingest", "--run", slug)
    missed = ["search"] * (search > MAX_SEARCH_SECONDS) + ["ingest"] * (ingest > MAX_INGEST_SECONDS)
    size = len(graph.encode()) / 1e6
    return verdict(f"search {search:.2f} s, ingest {ingest:.2f} s, {FINDINGS:,} findings in {size:.0f} MB", missed)


if __name__ == "__main__":
    sys.exit(main(data_folder(__doc__) / "claims/claims.jsonl.xz"))
