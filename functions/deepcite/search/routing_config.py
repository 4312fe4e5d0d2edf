"""Reading `search_routing` from the project's config and from the user's own, which wins."""

from dataclasses import dataclass
from typing import Any

from deepcite.errors import DeepciteError
from deepcite.runs.directory import CONFIG, Project, Run
from deepcite.runs.user import config_path, user_config
from deepcite.search.model import KINDS
from deepcite.search.platforms.registry import NAMES
from deepcite.search.routing import Routing

KEY = "search_routing"
FIELDS = ("allowed", "by_kind", "only")


@dataclass(frozen=True)
class _Choices:
    allowed: tuple[str, ...]
    by_kind: dict[str, str]


def load_routing(run: Run | None = None, project: Project | None = None) -> Routing:
    shared = run.settings.search_routing if run else (project or Project.locate()).config().get(KEY)
    theirs = _read(shared, f"{KEY} in .agent/{CONFIG}")
    own = _read(user_config().get(KEY), f"{KEY} in {config_path()}")
    allowed = own.allowed or (
        tuple(dict.fromkeys((*theirs.allowed, *own.by_kind.values()))) if theirs.allowed else NAMES
    )
    by_kind = {kind: name for kind, name in theirs.by_kind.items() if not own.allowed or name in allowed} | own.by_kind
    return Routing(allowed, by_kind, frozenset((*own.allowed, *own.by_kind.values())))


def _read(settings: Any, where: str) -> _Choices:
    if settings is None:
        return _Choices((), {})
    if not isinstance(settings, dict) or set(settings) - set(FIELDS):
        raise DeepciteError(f"{where} must be a JSON object with some of {', '.join(FIELDS)}")
    if only := settings.get("only"):
        return _Choices((_one_of(only, NAMES, where),), {})
    allowed, by_kind = settings.get("allowed"), settings.get("by_kind") or {}
    if isinstance(allowed, str):
        allowed = allowed.replace(",", " ").split()
    if allowed is not None and not (isinstance(allowed, list) and allowed):
        raise DeepciteError(f"{where}: allowed must list at least one platform; --no-search turns search off")
    if not isinstance(by_kind, dict):
        raise DeepciteError(f'{where}: by_kind must be a JSON object, such as {{"academic": "arxiv"}}')
    return _Choices(
        tuple(_one_of(name, NAMES, where) for name in allowed or ()),
        {_one_of(kind, KINDS, where): _one_of(name, NAMES, where) for kind, name in by_kind.items() if name},
    )


def _one_of(value: Any, known: tuple[str, ...], where: str) -> str:
    name = str(value).strip().lower()
    if name not in known:
        raise DeepciteError(f"{where} has {value!r}, which is not one of {', '.join(known)}")
    return name
