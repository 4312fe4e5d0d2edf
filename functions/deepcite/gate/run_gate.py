"""The gate: every check, on one run."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from deepcite.errors import DeepciteError, Problem
from deepcite.gate.checks.integrity import hashes_match, report_derived, seals_hold
from deepcite.gate.results import CheckResult, GateResult
from deepcite.gate.subject import Subject
from deepcite.gate.table import CHECKS_VERSION, DRAFT_CHECKS, PROCESS_CHECKS, Check, judged
from deepcite.report.compile import RENDERER_VERSION, Compiled, compile_report, report_line
from deepcite.report.inputs import read_inputs
from deepcite.runs.directory import Run
from deepcite.runs.seals import intact_seal, is_imported

IMPORTED = "imported from hyperresearch and unchecked: the gate skips it"
REPORT_DERIVED = "report-derived"


def run_gate(run: Run, min_sources: int | None = None) -> GateResult:
    """`min_sources` can only raise the run's own minimum."""
    seals = judged("seals-hold", seals_hold(run))
    if is_imported(run):
        checks = _skipped(IMPORTED)
        return GateResult(
            run.slug, (seals, *checks) if seals.problems else tuple(checks), (f"This run was {IMPORTED}.",)
        )
    integrity = (seals, judged("hashes-match", hashes_match(run)))
    if not run.was_sealed(3):
        return GateResult(run.slug, (seals, *_skipped("there is no report yet")))
    try:
        compiled = compile_report(read_inputs(run))
    except DeepciteError as error:
        damage = judged(
            REPORT_DERIVED, [Problem(str(error), f"`deepcite run resume --run {run.slug}` shows the way on")]
        )
        return GateResult(run.slug, (*integrity, damage, *_skipped("the report cannot be rebuilt")))
    subject = Subject(compiled, max(compiled.inputs.min_sources, min_sources or 0))
    checks = [judged(REPORT_DERIVED, report_derived(subject)), *run_checks(subject, DRAFT_CHECKS + PROCESS_CHECKS)]
    if _shipped_by_older_release(run):
        checks = [_lenient(check, raised=bool(min_sources)) for check in checks]
    return GateResult(run.slug, (*integrity, *checks), tuple(_notes(compiled)))


def run_checks(subject: Subject, checks: Iterable[Check]) -> Iterator[CheckResult]:
    """The results, with lines of the report."""
    for result in (check.run(subject) for check in checks):
        moved = (replace(p, line=report_line(subject.draft, p.line)) if p.line else p for p in result.problems)
        yield replace(result, problems=tuple(moved))


def check_draft(compiled: Compiled, checks: Iterable[Check] = DRAFT_CHECKS) -> GateResult:
    """The results, with lines of the draft, for those who are still writing it."""
    subject = Subject(compiled, compiled.inputs.min_sources)
    return GateResult(compiled.inputs.run.slug, tuple(check.run(subject) for check in checks))


def _skipped(reason: str) -> list[CheckResult]:
    return [CheckResult(check.name, "skip", note=reason) for check in DRAFT_CHECKS + PROCESS_CHECKS]


def _shipped_by_older_release(run: Run) -> bool:
    ship = intact_seal(run.seal_path(6))
    return ship is not None and (ship.facts["renderer"] < RENDERER_VERSION or ship.facts["checks"] < CHECKS_VERSION)


def _lenient(check: CheckResult, *, raised: bool) -> CheckResult:
    """An older run is verified by its hashes. A minimum given on the command line still holds."""
    if check.status != "fail" or (raised and check.name == "min-sources"):
        return check
    return replace(check, status="warn", note="shipped by an older release, so this check only warns")


def _notes(compiled: Compiled) -> Iterator[str]:
    cited = compiled.evidence.sources
    if absent := sum(compiled.library.note(source) is None for source in cited):
        yield (
            f"The stored text of {absent} of the {len(cited)} cited sources is not here, so their claims were checked "
            "against the committed excerpts in evidence.json."
        )
    claims = compiled.evidence.claims
    yield f"A model reviewed {sum(bool(claim.verdict) for claim in claims)} of the {len(claims)} claims."
