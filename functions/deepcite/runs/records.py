"""Stored JSON back into dataclasses. Each field is checked, since a merge or an editor may have been at the file."""

from dataclasses import is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from deepcite.errors import DeepciteError
from deepcite.files import read_stored

T = TypeVar("T")


def read_record(path: Path, kind: type[T], key: str | None = None) -> T | None:
    """A stored file, or its entry `key`, as `kind`. None if there is no such file."""
    stored = read_stored(path)
    if not stored:
        return None
    try:
        return cast(T, _converted(stored.get(key) if key else stored, kind, key or "its content"))
    except TypeError as error:
        raise DeepciteError(f"{path} is damaged: {error}") from error


def _converted(value: Any, kind: Any, name: str) -> Any:
    if kind is Any or type(value) is kind:
        return value
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType and arguments[1:] == (NoneType,):
        return None if value is None else _converted(value, arguments[0], name)
    if origin is Literal and value in arguments:
        return value
    if origin is tuple and isinstance(value, list):
        return tuple(_converted(entry, arguments[0], name) for entry in value)
    if origin is dict and isinstance(value, dict):
        return {key: _converted(entry, arguments[1], name) for key, entry in value.items()}
    if isinstance(kind, type) and is_dataclass(kind) and isinstance(value, dict):
        fields = kind.__annotations__
        return kind(**{key: _converted(entry, fields[key], key) for key, entry in value.items() if key in fields})
    raise TypeError(f"`{name}` has the wrong type")
