"""searches.json: what each of a run's queries found, so that none is asked twice."""

from typing import Any

from deepcite.errors import DeepciteError
from deepcite.files import read_stored, text_digest, write_stored
from deepcite.runs.clock import now
from deepcite.runs.directory import Run
from deepcite.search.model import Outcome, PlatformError, Query, Result

SEARCHES = "searches.json"


def search_id(query: Query, platform: str | None) -> str:
    """The same for two searches that would send the same requests."""
    rules = (query.since, query.until, sorted(query.only_domains), sorted(query.exclude_domains))
    return text_digest(repr((query.text.casefold(), query.kind, query.language, query.limit, platform, rules)))[:12]


def recall(run: Run, wanted_id: str) -> Outcome | None:
    row = _rows(run).get(wanted_id)
    if row is None:
        return None
    try:
        return Outcome(
            tuple(map(Result.from_json, row["results"])),
            tuple(PlatformError(**error) for error in row["errors"]),
            tuple(row["answered_by"]),
            row["excluded"],
        )
    except (KeyError, TypeError, AttributeError):
        raise _damaged(f"{run.path(SEARCHES)} is damaged") from None


def keep(run: Run, new_id: str, query: Query, outcome: Outcome) -> None:
    row = {
        "id": new_id,
        "query": query.text,
        "kind": query.kind,
        "searched": now(),
        "answered_by": outcome.answered_by,
        "errors": [error.to_json() for error in outcome.errors],
        "excluded": outcome.excluded,
        "results": [result.to_json() for result in outcome.results],
    }
    with run.lock("searches"):
        run.refuse_if_shipped()
        rows = _rows(run) | {new_id: row}
        write_stored(run.path(SEARCHES), {"searches": [rows[key] for key in sorted(rows)]})


def _rows(run: Run) -> dict[str, dict[str, Any]]:
    try:
        return {row["id"]: row for row in read_stored(run.path(SEARCHES)).get("searches", ())}
    except DeepciteError as error:
        raise _damaged(str(error)) from error
    except (KeyError, TypeError):
        raise _damaged(f"{run.path(SEARCHES)} is damaged") from None


def _damaged(what: str) -> DeepciteError:
    return DeepciteError(f"{what}. Restore it from git, or delete it to search afresh")
