"""The view of an audit: somebody else's Markdown, with what matching found at each of its citations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from deepcite.export.body import report_parser
from deepcite.export.model import Cite, Fault, Item, PageClaim, PagePassage, PageSource, Status, View
from deepcite.export.wording import Wording
from deepcite.gate.audit.model import Audit, AuditClaim, Mark
from deepcite.report.blocks import Block, parse_blocks
from deepcite.report.spans import plain_text
from deepcite.text.words import guess_language

_NO_SOURCE = "?"


def audit_view(audit: Audit) -> View:
    language = guess_language(audit.markdown)
    wording, blocks = Wording.of(language), parse_blocks(audit.markdown, report_parser(foreign=True))
    claims = tuple(_claim(f"c{number}", claim, wording) for number, claim in enumerate(audit.claims, 1))
    marks: dict[Mark, list[str]] = defaultdict(list)
    for claim, shown in zip(audit.claims, claims, strict=True):
        for mark in claim.marks:
            marks[mark].append(shown.id)
    return View(
        state="audit_passed" if audit.ok else "audit_failed",
        language=language,
        name=audit.path,
        markdown=audit.markdown,
        command=f"deepcite audit {audit.path}" + " --strict" * audit.strict,
        inserts=tuple(_cite(mark, ids) for mark, ids in marks.items()),
        faults=tuple(_faults(audit, blocks, wording)),
        claims=claims,
        sources=tuple(_sources(audit, claims, wording)),
        items=tuple(_sections(blocks, claims)),
    )


def _cite(mark: Mark, claims: Sequence[str]) -> Cite:
    return Cite(mark.end if mark.is_link else mark.start, mark.end, mark.sources or (_NO_SOURCE,), tuple(claims))


def _claim(id: str, claim: AuditClaim, wording: Wording) -> PageClaim:
    passages = []
    for excerpt in claim.excerpts:
        source, _, number = excerpt.id.rpartition(":")
        passages.append(PagePassage(source, number, excerpt.text))
    marked = (source for mark in claim.marks for source in mark.sources or (_NO_SOURCE,))
    sources = tuple(dict.fromkeys((*claim.sources, *marked)))
    notes = [problem.message for problem in claim.problems]
    notes += [wording.say("waived_because", reason=claim.waiver)] if claim.waiver else []
    return PageClaim(
        id, claim.line, claim.text, _status(claim), sources, tuple(passages), "not_reviewed", claim.inference, (*notes,)
    )


def _status(claim: AuditClaim) -> Status:
    if claim.verdict == "mismatch":
        return "failed"
    return "waived" if claim.waiver is not None else claim.verdict


def _sources(audit: Audit, claims: Sequence[PageClaim], wording: Wording) -> Iterator[PageSource]:
    # A report that numbers all its references keeps its numbers; links and footnotes have none worth showing.
    is_numbered = all(source.label.isdecimal() for source in audit.sources)
    for number, source in enumerate(audit.sources, 1):
        yield PageSource(
            key=source.label,
            label=source.label if is_numbered else str(number),
            title=source.title or source.url or source.label,
            url=source.url,
            text_url="" if source.unreachable else source.url,
            facts=(wording.say("published", date=source.published),) if source.published else (),
            cautions=(wording.say("unread", reason=source.unreachable),) if source.unreachable else (),
        )
    known = {source.label for source in audit.sources}
    for key in dict.fromkeys(key for claim in claims for key in claim.sources if key not in known):
        yield PageSource(key, _NO_SOURCE, wording.say("no_reference"))


def _faults(audit: Audit, blocks: Sequence[Block], wording: Wording) -> Iterator[Fault]:
    for problem in audit.problems:
        yield Fault(problem.message, problem.fix, _end_of_block(blocks, problem.line))
    for claim in filter(audit.fails, audit.claims):
        at = _end_of_block(blocks, claim.line)
        reasons = [p for p in claim.problems if p.severity == "fail" or claim.verdict != "mismatch"]
        yield from [Fault(p.message, p.fix, at) for p in reasons] or [Fault(wording.say("status.unchecked"), "", at)]


def _end_of_block(blocks: Sequence[Block], line: int | None) -> int | None:
    texts = (block for block in reversed(blocks) if block.kind != "code" and block.content)
    block = next((block for block in texts if block.line <= (line or 0) <= block.last_line), None)
    return block.offset(len(block.content)) if block else None


def _sections(blocks: Sequence[Block], claims: Sequence[PageClaim]) -> Iterator[Item]:
    """An audited report has no plan, so its sections stand in for items."""
    headings = [block for block in blocks if block.kind == "heading" and block.level <= 2]
    number = 0
    for heading, following in pairwise([*headings, None]):
        inside = [
            claim.id
            for claim in claims
            if heading and heading.line <= claim.line and (not following or claim.line < following.line)
        ]
        if heading and inside:
            number += 1
            yield Item(f"§{number}", plain_text(heading.children), tuple(inside))
