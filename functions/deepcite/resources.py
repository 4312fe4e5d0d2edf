"""The skill's Markdown and schemas: at the repository's root in a checkout, inside the package in a wheel."""

from pathlib import Path
from string import Template

PACKAGE_DIR = Path(__file__).resolve().parent
SKILL_DIR = PACKAGE_DIR / "skill" if (PACKAGE_DIR / "skill").is_dir() else PACKAGE_DIR.parent.parent
FUNCTIONS_DIR = SKILL_DIR / "functions"


def skill_text(name: str) -> str:
    return (SKILL_DIR / name).read_text(encoding="utf-8")


def fill(name: str, /, **values: object) -> str:
    """Fill a `$name` template. A missing value raises, and values are never expanded again."""
    return Template(skill_text(name)).substitute(values)
