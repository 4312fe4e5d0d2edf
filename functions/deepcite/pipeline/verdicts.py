"""Checking a critic's verdicts against the claims that needed one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from deepcite.errors import Problem
from deepcite.report.claims import Claim
from deepcite.report.reviews import Verdict


def verdict_problems(
    rows: Sequence[Mapping[str, Any]], claims: Sequence[Claim], needed: Iterable[Claim]
) -> list[Problem]:
    known, given = {claim.id for claim in claims}, {row["claim"] for row in rows}
    problems = [Problem(f"there is no claim {id!r}", "use the ids in your task") for id in sorted(given - known)]
    if missing := [claim.id for claim in needed if claim.id not in given]:
        fix = "give each one supported, qualified, contradicted or not_found"
        problems.append(Problem(f"these claims have no verdict: {', '.join(missing)}", fix))
    return problems


def tied_verdicts(rows: Sequence[Mapping[str, Any]], claims: Sequence[Claim]) -> list[dict[str, Any]]:
    """The verdicts as they are sealed: each tied to the words that it was given on."""
    by_id = {claim.id: claim for claim in claims}
    return [
        vars(Verdict(claim.id, claim.key, claim.text, row["verdict"], row.get("note", "")))
        for row in rows
        for claim in [by_id[row["claim"]]]
    ]
