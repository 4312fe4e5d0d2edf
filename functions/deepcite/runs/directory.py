"""Where a project keeps its runs, and the files of one run."""

import unicodedata
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from deepcite.errors import DeepciteError, Refusal
from deepcite.files import locked, read_json, read_stored, read_text
from deepcite.runs.settings import Settings

QUERY = "query.md"
SETTINGS = "settings.json"
MANIFEST = "run.json"
INTENT = "intent.json"
PLAN = "plan.json"
SEARCH_PLAN = "search-plan.md"
LEDGER = "sources.json"
DRAFT = "draft.md"
CURRENT_DRAFT = "draft.current.md"
REPORT = "report.md"
EVIDENCE = "evidence.json"
CRITIQUE = "findings/critic.json"
PATCH = "patch.json"
PATCH_LOG = "patch-log.json"
SHIP = "ship.json"

CONFIG = ".nav-config.json"
CONFIG_KEY = "deep_research"


@dataclass(frozen=True)
class Project:
    agent_dir: Path

    @classmethod
    def locate(cls, agent_dir: Path | None = None, start: Path | None = None) -> "Project":
        """The given `.agent` folder, else the nearest one upward from `start`, else a new one there."""
        if agent_dir:
            return cls(agent_dir.expanduser().absolute())
        here = start or Path.cwd()
        nearest = next((folder for folder in (here, *here.parents) if (folder / ".agent").is_dir()), here)
        return cls(nearest / ".agent")

    @property
    def root(self) -> Path:
        return self.agent_dir.parent

    @property
    def research_dir(self) -> Path:
        return self.agent_dir / "research"

    @property
    def config_path(self) -> Path:
        return self.agent_dir / CONFIG

    def config(self) -> dict[str, Any]:
        section = read_json(self.config_path).get(CONFIG_KEY) if self.config_path.exists() else None
        if section is not None and not isinstance(section, dict):
            raise DeepciteError(f"{CONFIG_KEY} in {self.config_path} must be a JSON object")
        return section or {}

    def lock(self, name: str) -> AbstractContextManager[None]:
        return locked(self.research_dir / ".locks" / f"{name}.lock")

    def runs(self) -> list["Run"]:
        folders = sorted(self.research_dir.iterdir()) if self.research_dir.is_dir() else []
        return [Run(self, folder.name) for folder in folders if self._holds_run(folder)]

    def open(self, slug: str) -> "Run":
        if not slug or slug.startswith(".") or any(char in slug for char in "/\\:\0"):
            raise DeepciteError(f"{slug!r} is not a run's name: give the slug alone, as `deepcite run list` shows it")
        # macOS may hand back a folder's name decomposed.
        for spelling in (slug, unicodedata.normalize("NFC", slug), unicodedata.normalize("NFD", slug)):
            if len(spelling.encode(errors="replace")) < 256 and self._holds_run(self.research_dir / spelling):
                return Run(self, spelling)
        raise DeepciteError(f"no run named {slug!r} in {self.research_dir}; `deepcite run list` shows the runs")

    @staticmethod
    def _holds_run(folder: Path) -> bool:
        if folder.name.startswith(".") or folder.is_symlink():
            return False
        return any((folder / name).exists() for name in (QUERY, SETTINGS, MANIFEST, SHIP, "seals"))


@dataclass(frozen=True)
class Run:
    project: Project
    slug: str

    @cached_property
    def dir(self) -> Path:
        return self.project.research_dir / self.slug

    def path(self, name: str) -> Path:
        return self.dir / name

    @property
    def cache_dir(self) -> Path:
        """Ignored by git; whatever is here can be rebuilt."""
        return self.dir / ".cache"

    @property
    def private_dir(self) -> Path:
        """Ignored by git; for what is true of this machine only, such as absolute paths."""
        return self.dir / ".private"

    @cached_property
    def question(self) -> str:
        return read_text(self.path(QUERY)).strip()

    @cached_property
    def settings(self) -> Settings:
        stored = read_stored(self.path(SETTINGS))
        if not stored:
            raise DeepciteError(f"{self.path(SETTINGS)} is missing; `deepcite run restore` puts it back")
        return Settings.from_json(stored)

    def lock(self, name: str = "run") -> AbstractContextManager[None]:
        """Whoever needs two locks takes `run` first."""
        return locked(self.dir / ".locks" / f"{name}.lock")

    def seal_path(self, step: int) -> Path:
        return self.path(SHIP if step == 6 else f"seals/{step}.json")

    def was_sealed(self, step: int) -> bool:
        """Whether the step was ever finished. `runs.seals` says whether its seal still holds."""
        return self.seal_path(step).exists()

    def refuse_if_shipped(self) -> None:
        if self.was_sealed(6):
            raise Refusal(
                f"{self.slug} has shipped, and a change would void its pass. Start from it with "
                f"`deepcite run init --follow-up {self.slug}`, or reopen it with `deepcite override redo`"
            )
