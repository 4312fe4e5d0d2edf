"""The page's own words, in each language that has them."""

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from deepcite.report.labels import Labels

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")


@cache
def phrases(language: str) -> dict[str, str]:
    table: dict[str, str] = json.loads((Path(__file__).parent / "data" / f"{language}.json").read_text("utf-8"))
    return table


def language_tag(text: str | None) -> str | None:
    """The text as the value of a `lang` attribute, if it is one."""
    tag = (text or "").replace("_", "-")
    return tag if _LANGUAGE_TAG.fullmatch(tag) else None


@dataclass(frozen=True)
class Wording:
    language: str

    @classmethod
    def of(cls, language_tag: str | None) -> "Wording":
        return cls(Labels.of(language_tag).language)

    def say(self, phrase: str, /, **values: object) -> str:
        """A phrase may have a form of its own for a count of one."""
        table = phrases(self.language)
        singular = table.get(f"{phrase}.one") if values.get("count") == 1 else None
        return Template(singular or table[phrase]).substitute(values)
