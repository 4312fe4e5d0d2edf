"""Find a page's own content among its menus, banners and teasers.

Furniture goes first, known by tag, role or name. Then the element is chosen whose prose most outweighs its links,
and lists of links inside it are dropped. Each step leans towards keeping text: clutter is cheaper than a lost fact.
"""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from deepcite.sources.extract.html.tags import BLOCKS, HEADINGS
from deepcite.sources.extract.trees import Element, replace_with_text, tag_of, text_of

_WORDS = {
    kind: frozenset(words)
    for kind, words in json.loads(Path(__file__).with_name("clutter.json").read_text(encoding="utf-8")).items()
}
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "button", "dialog"})
_WHOLE = HEADINGS | {"p", "pre", "table", "tbody", "tr", "ul", "ol", "li", "dl", "dd", "blockquote"}

PROSE_CHARS = 60  # A block this long reads as prose; a shorter one may as well be a label.
MAX_FURNITURE_SHARE = 0.5  # An element with more of the page's prose is content, whatever it is called.
MAIN_SHARE = 0.3
KEEP_SHARE = 0.85
LINK_SHARE = 0.75


@dataclass(slots=True)
class _Weight:
    """Counts of characters in an element and all it holds."""

    text: int = 0
    links: int = 0
    prose: int = 0
    loose: int = 0  # unlinked text that no block has claimed yet


def main_content(root: Element) -> Element:
    """The element that holds the content. The tree is pruned in place."""
    weights = _weigh(root)
    _drop_furniture(root, weights)
    weights = _weigh(root)
    content = _narrow(_declared_main(root, weights), weights)
    _drop_link_lists(content, weights)
    _restore_headline(root, content)
    return content


def _weigh(root: Element) -> dict[Element, _Weight]:
    weights: dict[Element, _Weight] = {}
    for element in reversed(list(root.iter())):
        text = loose = _length(element.text)
        links = prose = 0
        for child in element:
            weight, tail = weights[child], _length(child.tail)
            text += weight.text + tail
            loose += weight.loose + tail
            links += weight.links
            prose += weight.prose
        tag = element.tag
        if tag == "a" and element.get("href") is not None:
            links, prose, loose = text, 0, 0
        elif tag in BLOCKS:
            prose += loose if loose >= PROSE_CHARS or tag in ("pre", "td", "th") else loose // 3
            loose = 0
        weights[element] = _Weight(text, links, prose, loose)
    return weights


def _length(text: str | None) -> int:
    """In bytes, so that an ideograph counts for about as much as it says."""
    return len(" ".join(text.split()).encode()) if text and not text.isspace() else 0


def _drop_furniture(root: Element, weights: dict[Element, _Weight]) -> None:
    total = weights[root].prose
    stack = [(root, False)]
    while stack:
        element, in_article = stack.pop()
        weight, tag = weights[element], element.tag
        if not weight.text or tag in ("pre", "code"):
            continue
        if _is_furniture(element, in_article) and not _is_content(element, weight, total):
            replace_with_text(element, " ")
        else:
            stack += ((child, in_article or tag in ("article", "main", "section", "blockquote")) for child in element)


def _is_furniture(element: Element, in_article: bool) -> bool:
    tag, classes = tag_of(element), element.get("class", "")
    if tag in ("html", "body", "main", "td", "th", "tr") or tag in HEADINGS:
        return False
    if re.search("footnote|admonition|callout|note", classes) and tag == "aside":
        return False
    if tag in _FURNITURE_TAGS or element.get("role") in _WORDS["roles"] or (tag == "header" and not in_article):
        return True
    return tag in BLOCKS and (_named_furniture(classes) or _named_furniture(_label_id(element)))


def _label_id(element: Element) -> str:
    """Manuals name a section after its heading, so "cookie-objects" says nothing about its part in the page."""
    if element.tag in ("section", "dt") or "sect" in element.get("class", ""):
        return ""
    return element.get("id", "")


@lru_cache(maxsize=4096)
def _named_furniture(names: str) -> bool:
    for name in names.split():
        parts = {part.lower() for part in _NAME_PART.findall(name)}
        if parts & (_WORDS["names"] | _WORDS["comments"]) and not parts & _WORDS["states"] and "[" not in name:
            return True
    return False


def _is_content(element: Element, weight: _Weight, total: int) -> bool:
    if element.tag == "button":
        parent = element.getparent()
        return element.get("aria-expanded") is not None or (parent is not None and parent.tag in HEADINGS)
    if element.tag in ("nav", "footer") and weight.prose < total * 0.9:
        return False
    return weight.prose > total * MAX_FURNITURE_SHARE or element.find(".//main") is not None


def _declared_main(root: Element, weights: dict[Element, _Weight]) -> Element:
    declared: list[Element] = root.xpath("//main | //*[@role='main']")
    best = max(declared, key=lambda element: weights[element].prose, default=root)
    return best if weights[best].prose > weights[root].prose * MAIN_SHARE else root


def _narrow(element: Element, weights: dict[Element, _Weight]) -> Element:
    """Step into a child for as long as that loses next to no prose."""
    total = weights[element].prose
    while len(element):
        child = max(element, key=lambda candidate: weights[candidate].prose)
        if child.tag in _WHOLE or weights[child].prose <= total * KEEP_SHARE:
            break
        element = child
    return element


def _drop_link_lists(content: Element, weights: dict[Element, _Weight]) -> None:
    if weights[content].links > weights[content].text * 0.5:  # An index: its links are its content.
        return
    stack = list(content)
    while stack:
        element = stack.pop()
        weight = weights[element]
        if element.tag in ("table", "pre", "p", "li", "dl") or element.tag in HEADINGS or not weight.links:
            continue
        if element.tag in BLOCKS and weight.links > weight.text * LINK_SHARE and element.find(".//h1") is None:
            replace_with_text(element, " ")
        else:
            stack += element


def _restore_headline(root: Element, content: Element) -> None:
    if content.find(".//h1") is None and (headline := text_of(root.find(".//h1"))):
        heading = content.makeelement("h1")
        heading.text, heading.tail, content.text = headline, content.text, None
        content.insert(0, heading)
