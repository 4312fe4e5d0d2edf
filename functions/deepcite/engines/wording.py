"""The sentences that engines add to a report, and the cues that they read questions by: data/*.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from deepcite.intent.model import load_intent
from deepcite.report.labels import Labels
from deepcite.runs.directory import Run


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def cue(group: str, name: str) -> re.Pattern[str]:
    return re.compile(table("cues")[group][name].replace("\n", ""), re.IGNORECASE)


@dataclass(frozen=True)
class Wording:
    labels: Labels

    @classmethod
    def of_run(cls, run: Run) -> "Wording":
        return cls(Labels.of(load_intent(run.dir).language))

    def say(self, phrase: str, /, **values: object) -> str:
        return Template(table("phrases")[self.labels.language][phrase]).substitute(values)
