"""The evidence, arranged so that each passage is on the page once: by source, then passage, then the claims on it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from deepcite.export.links import deep_link
from deepcite.export.model import REVIEWS, STATUSES, Cite, PageClaim, PagePassage, PageSource, View
from deepcite.export.passage import mark_passage
from deepcite.export.wording import language_tag
from deepcite.text.words import guess_language


@dataclass(frozen=True)
class Use:
    """One claim resting on one passage."""

    anchor: str
    claim: PageClaim
    link: str | None


@dataclass(frozen=True)
class Exhibit:
    anchor: str
    passage: PagePassage
    html: Markup
    language: str | None
    uses: tuple[Use, ...]


@dataclass(frozen=True)
class Folder:
    anchor: str
    source: PageSource
    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True)
class Reference:
    """One number in the text, with the evidence that it opens."""

    source: PageSource
    target: str
    uses: tuple[str, ...]
    passages: tuple[str, ...]  # their numbers
    status: str  # the worst of its claims', as is the review
    review: str
    changed: bool


class Dossier:
    def __init__(self, view: View) -> None:
        cited: dict[str, dict[PagePassage, list[PageClaim]]] = defaultdict(lambda: defaultdict(list))
        for claim in view.claims:
            for passage in _passages(claim):
                cited[passage.source][passage].append(claim)
        self.folders = {
            source.key: _folder(f"s{number}", source, cited[source.key])
            for number, source in enumerate(view.sources, 1)
        }
        self._uses: dict[tuple[str, str], list[tuple[Exhibit, Use]]] = defaultdict(list)
        for key, folder in self.folders.items():
            for exhibit in folder.exhibits:
                for use in exhibit.uses:
                    self._uses[key, use.claim.id].append((exhibit, use))

    def references(self, cite: Cite) -> Iterator[Reference]:
        for key in cite.sources:
            folder, found = self.folders[key], [pair for claim in cite.claims for pair in self._uses[key, claim]]
            yield Reference(
                folder.source,
                target=found[0][0].anchor if found else folder.anchor,
                uses=tuple(use.anchor for _, use in found),
                passages=tuple(filter(None, dict.fromkeys(exhibit.passage.number for exhibit, _ in found))),
                status=max((use.claim.status for _, use in found), key=STATUSES.index, default="unchecked"),
                review=max((use.claim.review for _, use in found), key=REVIEWS.index, default="not_reviewed"),
                changed=any(use.claim.changed for _, use in found),
            )


def _passages(claim: PageClaim) -> list[PagePassage]:
    """A cited source without a passage gets an empty one, so that the claim's verdict still has a place."""
    backed = {passage.source for passage in claim.passages}
    return [*claim.passages, *(PagePassage(source, "") for source in claim.sources if source not in backed)]


def _folder(anchor: str, source: PageSource, cited: dict[PagePassage, list[PageClaim]]) -> Folder:
    ordered = sorted(cited, key=lambda passage: (len(passage.number), passage.number))
    exhibits = (_exhibit(f"{anchor}p{n}", source, passage, cited[passage]) for n, passage in enumerate(ordered, 1))
    return Folder(anchor, source, tuple(exhibits))


def _exhibit(anchor: str, source: PageSource, passage: PagePassage, claims: Sequence[PageClaim]) -> Exhibit:
    marked = mark_passage(passage.text, {claim.id: claim.text for claim in claims})
    uses = (
        Use(f"{anchor}{claim.id}", claim, deep_link(source.text_url, marked.sentences[claim.id], passage.page))
        for claim in claims
    )
    language = language_tag(source.language) or guess_language(passage.text)
    return Exhibit(anchor, passage, marked.html, language, tuple(uses))
