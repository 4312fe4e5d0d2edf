"""Where a host looks for skills, and the receipt of what `install` put there."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from deepcite.errors import DeepciteError
from deepcite.files import read_stored, write_stored
from deepcite.host.enabling import Switch
from deepcite.runs.directory import Project

HOSTS = ("claude", "agents")


@dataclass(frozen=True)
class Receipt:
    """Only what was added, so that `uninstall` takes away nothing that was there before."""

    files: list[str] = field(default_factory=list)
    rules: dict[str, list[str]] = field(default_factory=dict)
    made_settings: bool = False
    empty_before: list[str] = field(default_factory=list)
    enabled_it: bool = False
    enabled_before: bool | None = None


@dataclass(frozen=True)
class Target:
    host: str
    project: Project | None = None  # None for the user

    @property
    def base(self) -> Path:
        if self.project:
            return self.project.root / f".{self.host}"
        moved = os.environ.get("CLAUDE_CONFIG_DIR") if self.host == "claude" else None
        return Path(moved).expanduser() if moved else Path.home() / f".{self.host}"

    @property
    def is_home_as_project(self) -> bool:
        """With a `.agent` in the home folder, that is the project of every folder below it."""
        return self.project is not None and self.base.resolve() == Target(self.host).base.resolve()

    @property
    def skill_dir(self) -> Path:
        return self.base / "skills" / "deepcite"

    @property
    def settings_path(self) -> Path:
        return self.base / "settings.json"

    @property
    def switch(self) -> Switch:
        return Switch.of_project(self.project) if self.project else Switch.of_user()

    @property
    def flags(self) -> str:
        return ("--project" if self.project else "--user") + ("" if self.host == "claude" else f" --host {self.host}")

    @property
    def receipt_path(self) -> Path:
        return self.base / "deepcite-install.json"

    def receipt(self) -> Receipt | None:
        stored = read_stored(self.receipt_path)
        if not stored:
            return None
        files, rules = stored.get("files"), stored.get("rules")
        lists = [files, stored.get("empty_before", []), *(rules.values() if isinstance(rules, dict) else [None])]
        if not all(map(_is_names, lists)):
            raise DeepciteError(f"{self.receipt_path} is damaged; delete it and {self.skill_dir}, then install again")
        return Receipt(**{key: stored[key] for key in asdict(Receipt()) if key in stored})

    def save_receipt(self, receipt: Receipt) -> None:
        write_stored(self.receipt_path, asdict(receipt))


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
