"""Rebuilding a lost or damaged ledger from the front matter of the notes."""

from contextlib import suppress
from pathlib import Path

import yaml

from deepcite.errors import DeepciteError
from deepcite.files import read_json, write_bytes
from deepcite.runs.directory import EVIDENCE, LEDGER, Run
from deepcite.sources.editing import ledger_bytes, row_line
from deepcite.sources.ledger import NOTES, from_row, read_ledger
from deepcite.sources.model import Source
from deepcite.sources.notes import split_note


def rebuild_ledger(run: Run) -> dict[str, Source]:
    """Every stored source gets its id back. Rows without a note (queued or unread URLs) are lost.

    A ledger that can be read is left as it is; a damaged one is kept among the notes.
    """
    with run.lock("sources"):
        with suppress(DeepciteError):
            return read_ledger(run)
        path = run.path(LEDGER)
        if path.exists():
            write_bytes(run.path(NOTES) / f"damaged-{LEDGER}", path.read_bytes())
        sources = {source_id: _lost(source_id) for source_id in filter(_is_id, _cited_ids(run))}
        sources |= {note.stem: _source_of(note) for note in run.path(NOTES).glob("*.md") if _is_id(note.stem)}
        write_bytes(path, ledger_bytes([row_line(sources[source_id]) for source_id in sorted(sources, key=int)]))
        return read_ledger(run)


def _source_of(note: Path) -> Source:
    front = split_note(note.read_bytes())[0].partition("\npassages: ")[0]
    try:
        return from_row(yaml.safe_load(front) | {"id": note.stem})
    except (yaml.YAMLError, ValueError, TypeError):
        return _lost(note.stem)


def _lost(source_id: str) -> Source:
    """The id stays taken, so that no other page inherits its citations."""
    return Source(source_id, f"unknown:{source_id}", "failed", "its record was lost with the ledger")


def _cited_ids(run: Run) -> list[str]:
    with suppress(DeepciteError, KeyError, TypeError):
        claims = read_json(run.path(EVIDENCE))["claims"]
        return [str(passage["id"]).partition(":")[0] for claim in claims for passage in claim["passages"]]
    return []


def _is_id(name: str) -> bool:
    return name.isascii() and name.isdigit()
