"""report.md = render(draft.md + the logged hunks + the ledger). Nothing here writes a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deepcite.files import text_digest
from deepcite.report.body import render_body
from deepcite.report.claims import Claim, number_claims, statements
from deepcite.report.draft import Draft, Unit, parse_draft
from deepcite.report.escaping import escape
from deepcite.report.evidence import CitedClaim, Evidence, KeyFinding
from deepcite.report.inputs import Inputs
from deepcite.report.library import Library
from deepcite.report.limits import limits
from deepcite.report.patch_log import replay
from deepcite.report.source_table import source_table

RENDERER_VERSION = 1


@dataclass(frozen=True)
class Compiled:
    inputs: Inputs
    library: Library
    draft: Draft
    claims: tuple[Claim, ...]  # in the order of `evidence.claims`
    uncited: tuple[Claim, ...]
    evidence: Evidence
    body: str  # the report up to its Limits
    limits: tuple[str, ...]
    report: str

    def pairs(self) -> Iterator[tuple[Claim, CitedClaim]]:
        return zip(self.claims, self.evidence.claims, strict=True)


def report_line(draft: Draft, line: int) -> int:
    return line + len(_preamble(draft, "", "")) * (line > _title_end(draft))


def _preamble(draft: Draft, question: str, date: str) -> list[str]:
    text_follows_title = any(unit.block.line == _title_end(draft) + 1 for unit in draft.units[:2])
    return ["", question, "", date, *[""] * text_follows_title]


def _title_end(draft: Draft) -> int:
    return draft.title.block.last_line if draft.title else 0


def numbered_claims(original: str, current: str) -> tuple[Draft, list[Claim], list[Claim]]:
    """The current draft, its cited claims with their ids, and its uncited statements."""
    draft = parse_draft(current)
    found = statements(draft)
    cited = [claim for claim in found if claim.citations]
    uncited = (claim for claim in found if not claim.citations)
    before = cited if current == original else [c for c in statements(parse_draft(original)) if c.citations]
    return draft, number_claims(cited, before), [replace(claim, id=f"u{n}") for n, claim in enumerate(uncited, 1)]


def compile_report(inputs: Inputs) -> Compiled:
    draft, claims, uncited = numbered_claims(inputs.original, replay(inputs.original, inputs.log))
    library, labels = Library(inputs), inputs.labels
    cited = tuple(_cited_claims(inputs, library, draft, claims))
    sources = tuple(dict.fromkeys(_cited_sources(inputs, draft)))
    findings = dict(_key_findings(inputs, draft, claims))
    evidence = Evidence(draft.title.text if draft.title else "", cited, tuple(findings.values()), sources)

    numbers = {source: number for number, source in enumerate(sources, 1)}
    single_source = {line for line, finding in findings.items() if finding.single_source}
    body = _with_preamble(inputs, draft, render_body(draft, numbers, single_source, labels))
    limit_lines = tuple(limits(inputs, draft, evidence))
    ending = [
        *("", f"## {labels.heading('limits')}", ""),
        *(f"- {line}" for line in limit_lines),
        *("", f"## {labels.heading('sources')}", ""),
        *source_table([inputs.ledger[source] for source in sources], labels),
    ]
    report = body + "\n".join(ending) + "\n"
    evidence = replace(evidence, report_sha256=text_digest(report), draft_sha256=text_digest(draft.text))
    return Compiled(inputs, library, draft, tuple(claims), tuple(uncited), evidence, body, limit_lines, report)


def _with_preamble(inputs: Inputs, draft: Draft, body: str) -> str:
    question = inputs.labels.say("question", question=escape(inputs.run.question))
    date = inputs.labels.say("date", date=escape(inputs.run.settings.created[:10]))
    lines, cut = body.rstrip("\n").split("\n"), _title_end(draft)
    return "\n".join([*lines[:cut], *_preamble(draft, question, date), *lines[cut:]]) + "\n"


def _cited_sources(inputs: Inputs, draft: Draft) -> Iterator[str]:
    for unit in draft.units:
        for citation in (citation for span in unit.spans for citation in span.refs):
            if (source := inputs.ledger.get(citation.source)) and source.status == "ok":
                yield source.id


def _cited_claims(inputs: Inputs, library: Library, draft: Draft, claims: Sequence[Claim]) -> Iterator[CitedClaim]:
    verdicts, waivers = inputs.reviews.by_key(), inputs.journal.waivers
    item_of = {
        id(unit): item
        for item in reversed(inputs.item_ids)
        for section in draft.sections_for(item, inputs.item_ids)
        for unit in (section.heading, *section.body)
    }
    for claim in claims:
        verdict = verdicts.get(claim.key)
        yield CitedClaim(
            id=claim.id,
            line=report_line(draft, claim.line),
            text=claim.text,
            key=claim.key,
            citations=tuple(map(str, claim.citations)),
            passages=library.resolve(claim),
            section=claim.unit.role or item_of.get(id(claim.unit)),
            labels=claim.labels,
            inference=claim.inference,
            verdict=verdict.verdict if verdict else None,
            note=verdict.note if verdict else "",
            waived=waivers.get(claim.key),
        )


def _key_findings(inputs: Inputs, draft: Draft, claims: Sequence[Claim]) -> Iterator[tuple[int, KeyFinding]]:
    by_unit: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_unit[id(claim.unit)].append(claim)
    for unit in draft.units:
        if unit.is_finding:
            yield unit.block.line, _key_finding(inputs, unit, by_unit[id(unit)])


def _key_finding(inputs: Inputs, unit: Unit, claims: Sequence[Claim]) -> KeyFinding:
    sources = (inputs.ledger.get(citation.source) for claim in claims for citation in claim.citations)
    independent = {source.mirror_of or source.id for source in sources if source and not source.second_hand}
    return KeyFinding(unit.label or "", unit.text, tuple(claim.id for claim in claims), len(independent) <= 1)
