"""Are the files what they were when they were sealed, and what the draft and its hunks give?"""

from collections.abc import Iterator
from itertools import zip_longest

from deepcite.errors import DeepciteError, Problem
from deepcite.files import read_text, text_digest
from deepcite.gate.seal_state import changed_note, seal_problems
from deepcite.gate.subject import Subject
from deepcite.report.evidence import Evidence, read_evidence
from deepcite.runs.directory import CURRENT_DRAFT, EVIDENCE, REPORT, Run
from deepcite.runs.seals import INIT, STEP_NAMES
from deepcite.sources.ledger import read_ledger
from deepcite.sources.notes import note_state


def seals_hold(run: Run) -> Iterator[Problem]:
    needed = range(INIT, 6 if run.was_sealed(6) else 4)
    if (missing := next((step for step in needed if not run.was_sealed(step)), None)) is not None:
        name = STEP_NAMES.get(missing, "init")
        yield Problem(f"step {missing} ({name}) is not done", f"go on with `deepcite run resume --run {run.slug}`")
    for step in (INIT, *STEP_NAMES):
        yield from seal_problems(run, step)


def hashes_match(run: Run) -> Iterator[Problem]:
    """Excerpts, and the notes of sources that came after the sweep's seal."""
    try:
        evidence, ledger = read_evidence(run), read_ledger(run)
    except DeepciteError as error:
        yield Problem(str(error), _restore(run))
        return
    for source_id in evidence.sources:
        if source_id in ledger and note_state(run, ledger[source_id]) == "changed":
            yield changed_note(run, source_id)
    for claim in evidence.claims:
        for passage in claim.passages:
            if text_digest(passage.text) != passage.sha256:
                message = f"the excerpt of {passage.id} in {EVIDENCE} no longer matches its hash"
                yield Problem(message, _restore(run), claim.line, claim.id)


def _restore(run: Run) -> str:
    return f"`deepcite run restore --run {run.slug}` rebuilds it and keeps the edit aside"


def report_derived(subject: Subject) -> Iterator[Problem]:
    """These problems have lines of the report."""
    compiled, run = subject.compiled, subject.inputs.run
    recorded = subject.inputs.recorded
    if missing := [name for name in (REPORT, CURRENT_DRAFT, EVIDENCE) if not run.path(name).is_file()]:
        yield Problem(f"{' and '.join(missing)} cannot be found", _restore(run))
        return
    if read_text(run.path(CURRENT_DRAFT)) != compiled.draft.text:
        fix = f"log the edit with `deepcite run patch --run {run.slug} --adopt`; or {_restore(run)}"
        yield Problem(f"{CURRENT_DRAFT} is not the draft plus its logged hunks", fix)
    report = read_text(run.path(REPORT))
    # A source fetched since the last step changes only the Limits, which step 6 renders again.
    merely_old = (
        not run.was_sealed(6) and text_digest(report) == recorded.report_sha256 and report.startswith(compiled.body)
    )
    if report != compiled.report and not merely_old:
        lines = enumerate(zip_longest(report.split("\n"), compiled.report.split("\n")), 1)
        line = next(number for number, (found, derived) in lines if found != derived)
        yield Problem(
            f"{REPORT} is not the draft plus its logged hunks", f"change it with a patch; {_restore(run)}", line
        )
    if _substance(recorded) != _substance(compiled.evidence):
        yield Problem(f"{EVIDENCE} is not what the draft and its sources give", _restore(run))


def _substance(evidence: Evidence) -> object:
    return evidence.title, evidence.claims, [(finding.type, finding.text) for finding in evidence.findings]
