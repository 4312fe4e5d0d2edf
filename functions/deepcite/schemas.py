"""Validation against reference/schemas, in words that a model can act on."""

import json
from typing import Any

from deepcite.errors import Problem
from deepcite.resources import skill_text

_MESSAGE_CHARS = 200


def load_schema(name: str) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(skill_text(f"reference/schemas/{name}.json"))
    return schema


def schema_problems(name: str, value: Any, file: str) -> list[Problem]:
    """Check `value`, read from `file`, against the schema called `name`."""
    from jsonschema import Draft202012Validator

    problems = []
    for error in Draft202012Validator(load_schema(name)).iter_errors(value):
        place = error.json_path.removeprefix("$").removeprefix(".") or "top level"
        message = error.message if len(error.message) <= _MESSAGE_CHARS else "…" + error.message[-_MESSAGE_CHARS:]
        hint = error.schema.get("description") if isinstance(error.schema, dict) else None
        problems.append(Problem(f"{file}, {place}: {message}", hint or f"follow reference/schemas/{name}.json"))
    return problems
