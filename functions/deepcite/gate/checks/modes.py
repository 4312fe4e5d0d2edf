"""What each mode and report type adds to the common layout."""

from collections.abc import Iterator

from deepcite.errors import Problem
from deepcite.gate.subject import Subject
from deepcite.report.draft import Section
from deepcite.text.words import content_words, word_count

MAX_BRIEF_WORDS = 900


def mode_layout(subject: Subject) -> Iterator[Problem]:
    layouts = {"comparison": _comparison, "notes": _notes, "learning_path": _learning_path}
    if layout := layouts.get(subject.inputs.intent.mode):
        yield from layout(subject)


def suggested_layout(subject: Subject) -> Iterator[Problem]:
    """What the model's reading of the question suggests, rather than a mode that was asked for."""
    intent, labels = subject.inputs.intent, subject.inputs.labels
    if intent.task_type == "comparison" and intent.mode == "report":
        yield from _comparison(subject)
    if intent.report_type != "brief":
        return
    if not subject.draft.section("method"):
        yield Problem("a brief says how it was made and what could be wrong", f"add `## {labels.heading('method')}`")
    if (length := sum(word_count(unit.text) for unit in subject.draft.units)) > MAX_BRIEF_WORDS:
        yield Problem(f"this brief has {length} words", f"keep it under {MAX_BRIEF_WORDS}")


def _item_sections(subject: Subject) -> list[Section]:
    ids = subject.inputs.item_ids
    return [section for section in subject.draft.sections if any(section.answers(item, ids) for item in ids)]


def _comparison(subject: Subject) -> Iterator[Problem]:
    section, heading = subject.draft.section("glance"), subject.inputs.labels.heading("glance")
    cells = [unit for unit in section.body if unit.block.cell] if section else []
    if not section or not cells:
        yield Problem(f"a comparison needs a table under “{heading}”", f"add `## {heading}` after the Summary")
        return
    in_table = {word for cell in cells for word in content_words(cell.text)}
    for target in subject.inputs.intent.comparison_targets:
        if (wanted := set(content_words(target))) and not wanted & in_table:
            yield Problem(f"the table leaves out “{target}”", "give it a column or a row", section.heading.block.line)


def _notes(subject: Subject) -> Iterator[Problem]:
    for section in _item_sections(subject):
        if not any(unit.block.kind == "bullet" and unit.is_cited for unit in section.body):
            message = f"“{section.heading.text}” has no cited bullet"
            yield Problem(message, "write notes as bullets, each with its citation", section.heading.block.line)


def _learning_path(subject: Subject) -> Iterator[Problem]:
    labels = subject.inputs.labels
    if not subject.draft.section("prerequisites"):
        yield Problem("a learning path says what to know first", f"add `## {labels.heading('prerequisites')}`")
    for section in _item_sections(subject):
        if not any(unit.label == "checkpoint" for unit in section.body):
            fix = f"end it with `**{labels.lead('checkpoint')}:**` and something that the learner can try"
            yield Problem(f"the stage “{section.heading.text}” has no checkpoint", fix, section.heading.block.line)
