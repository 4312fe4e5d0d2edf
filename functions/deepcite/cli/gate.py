"""`deepcite gate`: check a run, or all of them."""

from collections.abc import Iterator

import click

from deepcite.cli.base import Command, Reply, capped, current_project, problem_text, run_option
from deepcite.gate.all_runs import GatedRun, gate_all
from deepcite.gate.results import MEANING, GateResult
from deepcite.gate.run_gate import run_gate
from deepcite.runs.directory import REPORT, Run


@click.command(cls=Command)
@run_option(required=False)
@click.option("--all", "every_run", is_flag=True, help="Check every shipped run, and list the others.")
@click.option("--min-sources", type=click.IntRange(0), metavar="N", help="Demand more sources than the run did.")
def gate(run: Run | None, every_run: bool, min_sources: int | None) -> Reply:
    """Check a report against its evidence. Offline, and read-only."""
    if bool(run) == every_run:
        raise click.UsageError("Give exactly one of --run, --all.")
    if run:
        result = run_gate(run, min_sources)
        closing = MEANING if result.ok else f"Next: deepcite run resume --run {run.slug}"
        return Reply(result.to_json(), "\n".join([*_result_lines(result), closing]), result.ok)
    runs = gate_all(current_project(), min_sources)
    ok = all(gated.state != "failed" for gated in runs)
    lines = [line for gated in runs for line in _run_lines(gated)]
    data = {"ok": ok, "runs": [gated.to_json() for gated in runs], "checks": _all_checks(runs), "meaning": MEANING}
    return Reply(data, "\n".join([*lines, MEANING]) if runs else "No runs to check.", ok)


def _all_checks(runs: list[GatedRun]) -> list[dict[str, object]]:
    return [
        {"run": gated.run.slug, **check.to_json()} for gated in runs if gated.result for check in gated.result.checks
    ]


def _run_lines(gated: GatedRun) -> Iterator[str]:
    yield f"{gated.run.slug}: {gated.state}" + (f" ({gated.reason})" if gated.reason else "")
    if gated.result:
        yield from _result_lines(gated.result)
    yield ""


def _result_lines(result: GateResult) -> Iterator[str]:
    yield from capped(
        problem_text(problem, f"{status.upper()} {_place(problem.line, problem.claim)}{check.name}: ")
        for status in ("fail", "warn")
        for check in result.having(status)
        for problem in check.problems
    )
    yield from result.notes
    counts = {"failed": "fail", "warned": "warn", "passed": "pass", "skipped": "skip"}
    tally = ", ".join(
        f"{sum(check.status == status for check in result.checks)} {word}" for word, status in counts.items()
    )
    reasons = "; ".join(dict.fromkeys(check.note for check in result.having("skip")))
    yield f"{tally} ({reasons})." if reasons else f"{tally}."


def _place(line: int | None, claim: str | None) -> str:
    return (f"{REPORT}:{line} " if line else "") + (f"({claim}) " if claim else "")
