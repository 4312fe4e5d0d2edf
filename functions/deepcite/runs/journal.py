"""What happened to a run besides its steps: blocks, failed rounds, and a person's overrides."""

from dataclasses import dataclass
from typing import Any, Literal

from deepcite.errors import DeepciteError
from deepcite.files import read_stored, write_stored
from deepcite.runs.clock import now
from deepcite.runs.directory import Run

JOURNAL = "journal.json"
Event = Literal["started", "blocked", "sweep-short", "gate-failed", "unblock", "redo", "waive", "engine", "disclosure"]
OVERRIDES = ("unblock", "redo", "waive")


@dataclass(frozen=True)
class Journal:
    entries: tuple[dict[str, Any], ...] = ()

    def all(self, *events: str) -> list[dict[str, Any]]:
        return [entry for entry in self.entries if entry["event"] in events]

    def standing(self, event: Event) -> list[dict[str, Any]]:
        """The entries of one kind since a person's last override."""
        lifts = [index for index, entry in enumerate(self.entries) if entry["event"] in OVERRIDES]
        return Journal(self.entries[max(lifts, default=0) :]).all(event)

    def min_sources(self, frozen: int) -> int:
        lowered = [int(entry["min_sources"]) for entry in self.all("unblock") if entry.get("min_sources")]
        return lowered[-1] if lowered else frozen

    def engine(self, frozen: str) -> str:
        return str(changes[-1]["engine"]) if (changes := self.all("engine")) else frozen

    @property
    def waivers(self) -> dict[str, str]:
        """The reason for each waived claim, by the claim's key: a patched claim is no longer waived."""
        return {entry["key"]: entry["reason"] for entry in self.all("waive")}


def read_journal(run: Run) -> Journal:
    entries = read_stored(run.path(JOURNAL)).get("entries", [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) and "event" in entry for entry in entries):
        raise DeepciteError(f"{run.path(JOURNAL)} is damaged; restore it from version control")
    return Journal(tuple(entries))


def record(run: Run, event: Event, **details: Any) -> None:
    with run.lock():
        entries = [*read_journal(run).entries, {"event": event, "at": now(), **details}]
        write_stored(run.path(JOURNAL), {"entries": entries})
