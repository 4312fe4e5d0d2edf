"""The fixed headings, labels and sentences of a report, in each language that has them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

LANGUAGES = ("en", "zh", "ja")


@cache
def _table(language: str) -> dict[str, Any]:
    table: dict[str, Any] = json.loads((Path(__file__).parent / "data" / f"{language}.json").read_text("utf-8"))
    return table


@cache
def spellings(group: str) -> dict[str, str]:
    """Every accepted spelling in a group, in any language, with the name that it stands for."""
    tables = (_table(language)[group] for language in LANGUAGES)
    return {word.casefold(): name for table in tables for name, words in table.items() for word in words}


def words(name: str) -> list[str]:
    return [word for word, group in spellings("words").items() if group == name]


@dataclass(frozen=True)
class Labels:
    language: str

    @classmethod
    def of(cls, language_tag: str | None) -> "Labels":
        language = (language_tag or "").replace("_", "-").partition("-")[0].lower()
        return cls(language if language in LANGUAGES else "en")

    def heading(self, role: str) -> str:
        return str(_table(self.language)["headings"][role][0])

    def lead(self, name: str) -> str:
        return str(_table(self.language)["leads"][name][0])

    def finding_type(self, name: str) -> str:
        return str(_table(self.language)["finding_types"][name][0])

    def say(self, phrase: str, /, **values: object) -> str:
        return Template(_table(self.language)["phrases"][phrase]).substitute(values).strip()
