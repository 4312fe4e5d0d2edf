"""The gate on every run of a project, for CI."""

from dataclasses import dataclass
from typing import Any, Literal

from deepcite.errors import DeepciteError, Problem
from deepcite.files import read_json
from deepcite.gate.results import GateResult
from deepcite.gate.run_gate import run_gate
from deepcite.gate.seal_state import seal_problems
from deepcite.gate.table import judged
from deepcite.runs.directory import MANIFEST, SHIP, Project, Run
from deepcite.runs.seals import INIT, is_imported

RunState = Literal["passed", "failed", "imported", "unfinished", "damaged"]


@dataclass(frozen=True)
class GatedRun:
    run: Run
    state: RunState
    result: GateResult | None = None  # only a run that claims to be shipped is gated
    reason: str = ""

    def to_json(self) -> dict[str, Any]:
        gated = self.result.to_json() if self.result else {"ok": None, "checks": []}
        return {**gated, "slug": self.run.slug, "state": self.state, "reason": self.reason}


def gate_all(project: Project, min_sources: int | None = None) -> list[GatedRun]:
    return [_gate_or_damage(run, min_sources) for run in project.runs()]


def _gate_or_damage(run: Run, min_sources: int | None) -> GatedRun:
    """A run that cannot be opened fails, since it may claim to have shipped, and hides no other."""
    try:
        return _gate(run.vetted(), min_sources)
    except DeepciteError as error:
        return _failed(run, Problem(str(error)))


def _failed(run: Run, problem: Problem) -> GatedRun:
    return GatedRun(run, "failed", GateResult(run.slug, (judged("seals-hold", [problem]),)))


def _gate(run: Run, min_sources: int | None) -> GatedRun:
    if run.was_sealed(6):
        result = run_gate(run, min_sources)
        return GatedRun(run, "failed" if not result.ok else "imported" if is_imported(run) else "passed", result)
    if _manifest_says_shipped(run):
        problem = Problem(f"{MANIFEST} says that the run has shipped, but {SHIP} is missing", "finish step 6 again")
        return _failed(run, problem)
    if not run.was_sealed(INIT):
        return GatedRun(run, "damaged", reason="its first seal is missing")
    if problems := [problem for step in range(INIT, 6) for problem in seal_problems(run, step)]:
        return GatedRun(run, "damaged", reason=problems[0].message)
    return GatedRun(
        run, "unfinished", reason=f"at step {next(step for step in range(1, 7) if not run.was_sealed(step))}"
    )


def _manifest_says_shipped(run: Run) -> bool:
    try:
        return read_json(run.path(MANIFEST)).get("status") == "shipped"
    except DeepciteError:
        return False
