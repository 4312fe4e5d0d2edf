"""evidence.json: each claim with the text of the passages that it cites, so that a clone can check it."""

from dataclasses import asdict, dataclass
from typing import Any

from deepcite.errors import DeepciteError
from deepcite.files import read_stored
from deepcite.runs.directory import EVIDENCE, Run


@dataclass(frozen=True)
class CitedPassage:
    id: str
    text: str
    sha256: str
    heading: str = ""
    page: int | None = None

    @property
    def source(self) -> str:
        return self.id.partition(":")[0]


@dataclass(frozen=True)
class CitedClaim:
    id: str
    line: int  # in report.md
    text: str
    key: str
    citations: tuple[str, ...]  # as the draft has them: 007:12, 007 or ~007:12
    passages: tuple[CitedPassage, ...]
    section: str | None = None  # summary, glance, findings or open, else the id of the item that it answers
    labels: str = ""  # a cell's row and column headers
    inference: bool = False
    verdict: str | None = None  # the critic's; None if not reviewed
    note: str = ""
    waived: str | None = None  # the reason


@dataclass(frozen=True)
class KeyFinding:
    type: str
    text: str
    claims: tuple[str, ...]
    single_source: bool


@dataclass(frozen=True)
class Evidence:
    title: str = ""
    claims: tuple[CitedClaim, ...] = ()
    findings: tuple[KeyFinding, ...] = ()
    sources: tuple[str, ...] = ()  # ids, in the order of the report's [1], [2] and so on
    report_sha256: str = ""  # of the report and the draft that were written with this file, to tell a
    draft_sha256: str = ""  # person's edit from a file that is merely out of date

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def read_evidence(run: Run) -> Evidence:
    """Empty if the run has no report yet."""
    stored = read_stored(run.path(EVIDENCE))
    try:
        return _evidence(stored) if stored else Evidence()
    except (KeyError, TypeError) as error:
        raise DeepciteError(f"{EVIDENCE} is damaged ({error}); `deepcite run restore` rebuilds it") from error


def _evidence(stored: dict[str, Any]) -> Evidence:
    claims = (
        CitedClaim(**row | {"citations": tuple(row["citations"]), "passages": tuple(map(_passage, row["passages"]))})
        for row in stored["claims"]
    )
    findings = (KeyFinding(**row | {"claims": tuple(row["claims"])}) for row in stored["findings"])
    digests = stored["report_sha256"], stored["draft_sha256"]
    return Evidence(stored["title"], tuple(claims), tuple(findings), tuple(stored["sources"]), *digests)


def _passage(row: dict[str, Any]) -> CitedPassage:
    if not all(isinstance(row[key], str) for key in ("id", "text", "sha256")):
        raise TypeError("a passage is not text")
    return CitedPassage(**row)
