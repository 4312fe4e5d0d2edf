"""A short overview of what is stored for each item, for an orchestrator that reads no pages itself."""

from deepcite.runs.directory import Run
from deepcite.sources.budget import planned_items
from deepcite.sources.display import counts, labels, short_url
from deepcite.sources.index import find
from deepcite.sources.ledger import cap_reached, independent, read_ledger
from deepcite.sources.model import Source

SOURCES_PER_ITEM, PASSAGES_PER_ITEM, PASSAGE_CHARS, TITLE_CHARS = 5, 2, 240, 90


def digest(run: Run) -> str:
    ledger = read_ledger(run)
    sources, settings = list(ledger.values()), run.settings
    cap = f"cap {settings.max_sources}" + (", reached" if cap_reached(run, ledger) else "")
    lines = [f"{counts(sources)}; {independent(sources)} independent (minimum {settings.min_sources}, {cap})"]
    items = planned_items(run)
    items |= {item: "" for source in sources for item in source.items if item not in items}
    for item, question in items.items():
        lines += _section(f"{item} {question}".strip(), [source for source in sources if item in source.items])
        lines += _best_passages(run, question)
    if loose := [source for source in sources if not source.items]:
        lines += _section("For no particular item", loose)
        lines += [] if items else _best_passages(run, run.question)
    return "\n".join(lines)


def _section(heading: str, sources: list[Source]) -> list[str]:
    listed = [source for status in ("ok", "blocked", "failed") for source in sources if source.status == status]
    lines = ["", f"{heading}: {counts(sources)}", *map(_line, listed[:SOURCES_PER_ITEM])]
    return lines + [f"  … and {len(listed) - SOURCES_PER_ITEM} more"] * (len(listed) > SOURCES_PER_ITEM)


def _line(source: Source) -> str:
    name = _clipped(source.title or short_url(source.url), TITLE_CHARS)
    return f"  {source.id} {name} ({', '.join(labels(source)) if source.status == 'ok' else source.reason})"


def _best_passages(run: Run, question: str) -> list[str]:
    return [f"  [{hit.id}] {_clipped(hit.text, PASSAGE_CHARS)}" for hit in find(run, question, PASSAGES_PER_ITEM)]


def _clipped(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[:limit]}…"
