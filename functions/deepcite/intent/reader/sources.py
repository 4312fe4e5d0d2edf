"""The intent's fields about sources, from what the asker says of each mention."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from deepcite.intent.reader.mentions import MASK
from deepcite.intent.reader.stance import Ruling
from deepcite.intent.vocabulary import cue
from deepcite.text.urls import domain_of
from deepcite.text.words import word_count

Entry = tuple[str, Any]
_SITE_FIELDS = {
    "ban": "exclude_domains",
    "only": "only_domains",
    "prefer": "include_domains",
    "want": "include_domains",
}
_NEARBY_CHARS = 12


def source_fields(text: str, rulings: Iterable[Ruling]) -> tuple[dict[str, list[Any]], list[Ruling]]:
    """The fields, and the rulings that gave them. `text` is the masked question."""
    fields: dict[str, list[Any]] = defaultdict(list)
    used = []
    for ruling in rulings:
        entries = list(_entries(text, ruling))
        used += [ruling] if entries else []
        for name, value in entries:
            if value not in fields[name]:
                fields[name].append(value)
    return dict(fields), used


def _entries(text: str, ruling: Ruling) -> Iterator[Entry]:
    kind, value = ruling.mention.kind, ruling.mention.value
    banned = ruling.stance == "ban"
    if kind == "site":
        yield from _site(text, ruling, value)
    elif kind == "title":
        yield from _title(text, ruling)
    elif kind == "url":
        site_rules = list(_site(text, ruling, domain_of(value))) if _is_home_page(value) else []
        yield from site_rules
        if banned or not site_rules or ruling.stance == "want":
            yield ("exclude_url" if banned else "include_url"), value
    elif not banned:
        yield "target_papers", {kind: value}
    elif kind == "arxiv_id":
        yield "exclude_url", f"https://arxiv.org/abs/{value}"
    else:
        yield f"exclude_{kind}s", value


def _is_home_page(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path in ("", "/") and not parts.query and not parts.fragment


def _site(text: str, ruling: Ruling, domain: str | None) -> Iterator[Entry]:
    if not domain or not ruling.stance or (ruling.described and not cue("sources").search(ruling.lead)):
        return
    last_object = cue("conjunction").split(ruling.lead)[-1].rpartition(MASK)[2]
    next_words = cue("conjunction").split(text[ruling.mention.end :][:_NEARBY_CHARS])[0]
    if cue("one_article").search(last_object) or cue("article_follows").match(next_words):
        return
    if cue("only_filler").match(last_object) or (ruling.stance != "want" and cue("source_noun").search(last_object)):
        yield _SITE_FIELDS[ruling.stance], domain


def _title(text: str, ruling: Ruling) -> Iterator[Entry]:
    title = ruling.mention.value
    before = text[max(ruling.mention.start - 30, 0) : ruling.mention.start]
    called_a_paper = cue("paper_before_title").search(before) or cue("paper_after_title").match(
        text, ruling.mention.end
    )
    if ruling.stance == "ban" and not ruling.described:
        introduced = called_a_paper or before.endswith(MASK) or cue("source_noun").search(ruling.lead)
        looks_like_one = word_count(title) > 2 and not title.islower() and cue("only_filler").match(ruling.lead)
        if introduced or looks_like_one:
            yield "exclude_titles", title
    elif called_a_paper and word_count(title) > 1:
        yield "target_papers", {"title": title}
