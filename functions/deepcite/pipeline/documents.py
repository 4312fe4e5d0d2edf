"""Reading the JSON that a model wrote, against its schema."""

from pathlib import Path
from typing import Any

from deepcite.errors import DeepciteError, Problem, Refusal
from deepcite.files import read_json
from deepcite.schemas import schema_problems

_CASELESS = ("lens", "verdict", "severity", "kind", "type")


def read_document(path: Path, schema: str) -> dict[str, Any]:
    """Raise Refusal, with what to fix, if the file is missing, cut short or not as the schema says."""
    if not path.is_file():
        raise Refusal(f"{path.name} has not been written", [Problem(f"{path.name} is missing", f"write {path}")])
    try:
        document: dict[str, Any] = _tidied(read_json(path))
    except DeepciteError as error:
        raise Refusal(f"{path.name} cannot be read", [Problem(str(error), "write the whole file again")]) from error
    if problems := schema_problems(schema, document, path.name):
        raise Refusal(f"{path.name} is not valid", problems)
    return document


def _tidied(value: Any, depth: int = 0) -> Any:
    """Models write null for a field that they leave out, and "Not found" for not_found."""
    if depth > 3:
        return value
    if isinstance(value, list):
        return [_tidied(entry, depth + 1) for entry in value]
    if not isinstance(value, dict):
        return value
    return {
        key: "_".join(entry.lower().split())
        if key in _CASELESS and isinstance(entry, str)
        else _tidied(entry, depth + 1)
        for key, entry in value.items()
        if entry is not None
    }
