"""The view of a run. It is derived as the report is, and its verdicts are those of the gate as it runs now."""

from collections.abc import Iterator, Mapping

from deepcite.errors import DeepciteError, Problem, Refusal
from deepcite.export.body import without_front_matter
from deepcite.export.draft_inserts import draft_inserts
from deepcite.export.model import (
    NO_SOURCE,
    Cite,
    Fault,
    Item,
    PageSource,
    RunState,
    View,
)
from deepcite.export.numbering import in_message
from deepcite.export.objections import objections
from deepcite.export.rechecked import last_recheck
from deepcite.export.run_claims import page_claims
from deepcite.export.wording import Wording, language_tag
from deepcite.files import read_text
from deepcite.gate.results import GateResult
from deepcite.gate.run_gate import run_gate
from deepcite.report.compile import Compiled, compile_report, report_line
from deepcite.report.inputs import read_inputs
from deepcite.report.source_table import source_notes
from deepcite.runs.directory import REPORT, Run
from deepcite.runs.seals import is_imported
from deepcite.text.words import guess_language


def run_view(run: Run) -> View:
    if is_imported(run):
        return _unchecked(run, "imported")
    if not run.was_sealed(3):
        raise Refusal(f"{run.slug} has no report yet, so there is no page. Next: deepcite run resume --run {run.slug}")
    try:
        compiled = compile_report(read_inputs(run))
    except DeepciteError as error:
        return _unchecked(run, "damaged", Fault(_without_path(str(error), run)))
    return _checked(compiled, run_gate(run))


def _unchecked(run: Run, state: RunState, *faults: Fault) -> View:
    markdown = without_front_matter(read_text(run.path(REPORT)))
    return View(state, guess_language(markdown), run.slug, markdown, faults=faults)


def _checked(compiled: Compiled, gate: GateResult) -> View:
    inputs, run = compiled.inputs, compiled.inputs.run
    wording, inserts = Wording.of(inputs.intent.language), tuple(draft_inserts(compiled))
    stored = list(_stored_sources(compiled, wording))
    numbers = {source.key: source.label for source in stored}
    cited = dict.fromkeys(key for insert in inserts if isinstance(insert, Cite) for key in insert.sources)
    missing = (PageSource(key, NO_SOURCE, wording.say("not_stored", id=key)) for key in cited if key not in numbers)
    recheck = last_recheck(run)
    return View(
        state=_state(run, gate),
        language=language_tag(inputs.intent.language) or wording.language,
        name=run.slug,
        markdown=compiled.draft.text,
        question=run.question,
        date=run.settings.created[:10],
        command=f"deepcite gate --run {run.slug}",
        inserts=inserts,
        faults=tuple(_fault(compiled, problem, numbers) for problem in gate.problems("fail")),
        claims=tuple(page_claims(compiled, gate, numbers, recheck)),
        sources=(*stored, *missing),
        items=tuple(_items(compiled)),
        limits=compiled.limits,
        objections=tuple(objections(inputs, numbers)),
        was_criticised=run.was_sealed(4) and 4 not in inputs.skipped,
        rechecked=recheck.date,
    )


def _state(run: Run, gate: GateResult) -> RunState:
    if run.was_sealed(6):
        return "passed" if gate.ok else "void"
    return "unshipped" if gate.ok else "failed"


def _fault(compiled: Compiled, problem: Problem, numbers: Mapping[str, str]) -> Fault:
    message = in_message(_without_path(problem.message, compiled.inputs.run), numbers)
    return Fault(message, _without_path(problem.fix, compiled.inputs.run), _place(compiled, problem))


def _without_path(text: str, run: Run) -> str:
    """The page gets sent on, and where the run lies on this machine is nobody else's business."""
    return text.replace(str(run.dir), run.slug)


def _place(compiled: Compiled, problem: Problem) -> int | None:
    """The end of the block that holds the problem's claim; else of the last one on its line."""
    draft = compiled.draft
    blocks = [claim.unit.block for claim in (*compiled.claims, *compiled.uncited) if claim.id == problem.claim] or [
        block
        for block in (unit.block for unit in draft.units if unit.text)
        if report_line(draft, block.line) <= (problem.line or 0) <= report_line(draft, block.last_line)
    ]
    return blocks[-1].offset(len(blocks[-1].content)) if blocks else None


def _stored_sources(compiled: Compiled, wording: Wording) -> Iterator[PageSource]:
    labels = compiled.inputs.labels
    cited = [compiled.inputs.ledger[id] for id in compiled.evidence.sources]
    for number, source in enumerate(cited, 1):
        published = wording.say("published", date=source.published) if source.published else labels.say("undated")
        read = wording.say("read", date=source.fetched[:10]) if source.fetched else None
        yield PageSource(
            key=source.id,
            label=str(number),
            title=source.title or source.url,
            url=source.url,
            text_url="" if source.second_hand else source.final_url or source.url,
            facts=tuple(filter(None, (labels.say(source.kind), source.author, published, read))),
            cautions=tuple(source_notes(source, cited, labels)),
            language=source.language,
        )


def _items(compiled: Compiled) -> Iterator[Item]:
    for item in compiled.inputs.items:
        sections = compiled.draft.sections_for(item.id, compiled.inputs.item_ids)
        units = {id(unit) for section in sections for unit in (section.heading, *section.body)}
        yield Item(item.id, item.text, tuple(claim.id for claim in compiled.claims if id(claim.unit) in units))
