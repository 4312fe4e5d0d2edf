"""Rebuilding a lost or damaged ledger from the front matter of the notes."""

from contextlib import suppress
from pathlib import Path

import yaml

from deepcite.errors import DeepciteError
from deepcite.files import write_bytes
from deepcite.runs.directory import LEDGER, Run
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
        notes = [note for note in run.path(NOTES).glob("*.md") if note.stem.isascii() and note.stem.isdigit()]
        sources = [_source_of(note) for note in sorted(notes, key=lambda note: int(note.stem))]
        write_bytes(path, ledger_bytes([row_line(source) for source in sources]))
        return read_ledger(run)


def _source_of(note: Path) -> Source:
    front = split_note(note.read_bytes())[0].partition("\npassages: ")[0]
    try:
        source = from_row(yaml.safe_load(front) | {"id": note.stem})
        row_line(source)  # Raises for a value that JSON can't hold.
    except (yaml.YAMLError, ValueError, TypeError):
        # The id stays taken, so that no other page inherits its citations.
        return Source(note.stem, f"unknown:{note.stem}", "failed", "the note's front matter is damaged")
    return source
