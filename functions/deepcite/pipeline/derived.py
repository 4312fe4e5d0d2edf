"""Writing the files that are derived from the draft, without ever losing a person's edit of one."""

from collections.abc import Iterator
from pathlib import Path

from deepcite.files import file_digest, write_stored, write_text
from deepcite.pipeline.aside import copy_aside, move_folders_aside
from deepcite.report.compile import Compiled, compile_report
from deepcite.report.inputs import read_inputs
from deepcite.runs.directory import CURRENT_DRAFT, EVIDENCE, REPORT, Run


def edited_files(compiled: Compiled) -> Iterator[str]:
    """The derived files that are neither what was last written nor what would be written now."""
    run, recorded, fresh = compiled.inputs.run, compiled.inputs.recorded, compiled.evidence
    for name, known in (
        (REPORT, (recorded.report_sha256, fresh.report_sha256)),
        (CURRENT_DRAFT, (recorded.draft_sha256, fresh.draft_sha256)),
    ):
        if file_digest(run.path(name)) not in (None, *known):
            yield name


def write_derived(compiled: Compiled) -> list[Path]:
    """Returns where any edited files were put."""
    run = compiled.inputs.run
    kept = [*move_folders_aside(run), *(copy_aside(run, name) for name in edited_files(compiled))]
    write_text(run.path(CURRENT_DRAFT), compiled.draft.text)
    write_text(run.path(REPORT), compiled.report)
    # Last, since its hashes say what the other two held: after a kill they are merely new, not edited.
    write_stored(run.path(EVIDENCE), compiled.evidence.to_json())
    return kept


def refresh(run: Run) -> Compiled:
    """Bring the derived files up to date. An edit is left in place, for the gate to report."""
    compiled = compile_report(read_inputs(run))
    missing = not all(run.path(name).is_file() for name in (REPORT, CURRENT_DRAFT))
    if (missing or compiled.evidence != compiled.inputs.recorded) and not any(edited_files(compiled)):
        write_derived(compiled)
    return compiled
