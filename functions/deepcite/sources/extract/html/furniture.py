"""The parts of a page that belong to the site: menus, banners, controls and teasers. The words are in clutter.json."""

import json
import re
from collections import defaultdict
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path

from deepcite.sources.extract.html.tags import BLOCKS, HEADINGS
from deepcite.sources.extract.html.weights import PROSE_CHARS, Weight, Weights, declared_main
from deepcite.sources.extract.trees import Element, replace_with_text, tag_of, text_of

_WORDS = {
    kind: frozenset(words)
    for kind, words in json.loads(Path(__file__).with_name("clutter.json").read_text(encoding="utf-8")).items()
}
_TEASERS = re.compile("|".join(sorted(_WORDS["teasers"])))
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "button", "dialog"})
_NEVER_FURNITURE = HEADINGS | {"html", "body", "main", "td", "th", "tr"}
_COPYRIGHT = re.compile(r"(?:©|copyright)(?: ©| \(c\))? ?\d{4}\b")
_NOTE = re.compile("note|admonition|callout|warning|tip")

MAX_FURNITURE_SHARE = 0.4  # Elements of one kind with more of the page's prose are content, whatever they are called.
MAX_FURNITURE_CHARS = 800
MAX_PAGER_CHARS = 300
MAX_LABEL_CHARS = 60
TEASER_LINK_SHARE = 0.15


def drop_furniture(root: Element, weights: Weights) -> list[Element]:
    """Returns the readers' comments, which are furniture on some pages only."""
    main, comments = declared_main(root, weights), []
    within_main = set(main.iter())
    level = [(root, False, False)]
    while level:
        kinds: defaultdict[tuple[str, str | None], float] = defaultdict(float)
        for element, *_ in level:
            kinds[tag_of(element), element.get("class")] += weights[element].prose
        below: list[tuple[Element, bool, bool]] = []
        for element, in_article, in_comments in level:
            tag, classes = tag_of(element), element.get("class")
            prose = kinds[tag, classes] if classes else weights[element].prose
            is_large = prose > weights[main if element in within_main else root].prose * MAX_FURNITURE_SHARE
            if _is_furniture(element, in_article) and not _is_content(element, weights[element], is_large, in_article):
                replace_with_text(element, " ")
            elif not _is_read_whole(element):
                if not in_comments and "comments" in _named_as(element) and element.find(".//h1") is None:
                    comments.append(element)
                    in_comments = True
                in_article = in_article or tag in ("article", "main", "section", "blockquote")
                below += ((child, in_article, in_comments) for child in element if weights[child].text)
        level = below
    return comments


def _is_read_whole(element: Element) -> bool:
    """Code, and rows of plain cells, hold no furniture."""
    return element.tag in ("pre", "code") or (element.tag == "tr" and not any(map(len, element)))


def _is_furniture(element: Element, in_article: bool) -> bool:
    tag = tag_of(element)
    if (
        tag in _NEVER_FURNITURE
        or (tag == "p" and element.find("code") is not None)
        or (tag == "aside" and _NOTE.search(element.get("class", "")))
    ):
        return False
    if tag in ("header", "footer") and in_article:
        return tag == "footer" and not _NOTE.search(element.get("class", "")) and not _parent_is(element, "blockquote")
    named = _named_as(element)
    if in_article and _is_panel(element, named):
        return False
    if tag in _FURNITURE_TAGS or tag == "header" or element.get("role") in _WORDS["roles"]:
        return True
    if tag == "form":
        return element.find(".//input[@type='email']") is not None
    return bool(named - {"comments"})


def _is_panel(element: Element, named: frozenset[str]) -> bool:
    """Within the content, a dialog that asks for nothing shows details, such as a product's measurements."""
    is_dialog = element.get("role") == "dialog" or "dialogs" in named
    return is_dialog and "notices" not in named and next(element.iter("form", "input"), None) is None


def _is_content(element: Element, weight: Weight, is_large: bool, in_article: bool) -> bool:
    if element.tag == "button":  # the question of an accordion
        return (
            element.get("aria-expanded") is not None or text_of(element).endswith("?") or _parent_is(element, *HEADINGS)
        )
    if element.find(".//main") is not None:
        return True
    if weight.text < MAX_PAGER_CHARS and element.xpath(".//a[@accesskey or @rel='next' or @rel='prev']"):
        return False
    # Menus and legal notices can outweigh a short page, so these need more than size.
    is_notice = (
        element.tag in ("nav", "footer") or "dialog" in element.get("role", "") or "notices" in _named_as(element)
    )
    if is_notice:
        asks_nothing = in_article and element.tag == "div" and next(element.iter("button", "input"), None) is None
        return is_large and (asks_nothing or element.find(".//h1") is not None)
    # A name such as "signature" or "subscription" may be the subject of the page: then code, a table or prose follows.
    has_substance = next(element.iter("pre", "code", "th"), None) is not None or (
        in_article and weight.prose > (PROSE_CHARS if element.tag == "aside" else MAX_FURNITURE_CHARS)
    )
    return is_large or (has_substance and weight.links < weight.text * TEASER_LINK_SHARE)


def _parent_is(element: Element, *tags: str) -> bool:
    parent = element.getparent()
    return parent is not None and parent.tag in tags


def _named_as(element: Element) -> frozenset[str]:
    """The kinds of clutter that an element's class or id suggests."""
    if element.tag not in BLOCKS or element.tag in _NEVER_FURNITURE:
        return frozenset()
    classes, name = element.get("class", ""), element.get("id", "")
    by_class, by_id = _kinds_in(classes), _kinds_in(name)
    # Manuals name a section after its heading, so "cookie-objects" says nothing about its part in the page.
    if not by_id or element.tag in ("section", "dt") or "sect" in classes or _opens_with(element, name):
        return by_class
    return by_class | by_id


def _opens_with(element: Element, name: str) -> bool:
    first = next(iter(element), None)
    if first is None or first.tag not in HEADINGS or "comments" in name:
        return False
    return re.sub(r"[\W_]", "", name.lower()) in re.sub(r"[\W_]", "", text_of(first).lower())


@lru_cache(maxsize=4096)
def _kinds_in(names: str) -> frozenset[str]:
    words: set[str] = set()
    for name in names.split():
        parts = {part.lower() for part in _NAME_PART.findall(name)}
        if not parts & _WORDS["states"] and "[" not in name:  # "has-sidebar" is not a sidebar.
            words |= parts
    return frozenset(kind for kind in ("furniture", "notices", "dialogs", "comments") if words & _WORDS[kind])


def drop_labelled(content: Element, weights: Weights) -> None:
    """Drop copyright lines, controls such as "Read more", and the links under a heading such as "Related articles"."""
    stack = [content]
    while stack:
        element = stack.pop()
        if element.tag in ("table", "pre", "dl"):
            continue
        if 0 < weights[element].text <= MAX_LABEL_CHARS and (element.tag in BLOCKS or element.tag == "a"):
            label = text_of(element).lower().strip(" .:：…»›→>")
            if _COPYRIGHT.match(label) or (label in _WORDS["controls"] and _is_control(element)):
                replace_with_text(element, " ")
            elif _TEASERS.fullmatch(label):
                _drop_teasers(element, weights, weights[content].prose)
        stack += element


def _is_control(element: Element) -> bool:
    """The same word may be a heading, a step in a list or a link inside a sentence."""
    if element.tag == "a":
        parent = element.getparent()
        return parent is not None and parent.tag not in HEADINGS and not (element.tail or parent.text or "").strip()
    return element.tag == "div" and next(element.iter(*HEADINGS, "li", "code"), None) is None


def _drop_teasers(heading: Element, weights: Weights, total: float) -> None:
    siblings = islice(heading.itersiblings(), 50)
    under = list(takewhile(lambda other: heading.tag not in HEADINGS or other.tag != heading.tag, siblings))
    text, links, prose, _ = (sum(column) for column in zip(*(weights[e] for e in (heading, *under)), strict=True))
    has_article = any(weights[other].prose > 200 and not weights[other].links for other in under)
    if under and links > text * TEASER_LINK_SHARE and prose < total * MAX_FURNITURE_SHARE and not has_article:
        for element in (heading, *under):
            replace_with_text(element, " ")
