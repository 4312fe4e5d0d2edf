"""Emphasis as writers of Chinese and Japanese mean it.

CommonMark ends bold after punctuation only before a space, so `**速度。**清理` would show its asterisks.
"""

from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis


def cjk_emphasis(parser: MarkdownIt) -> None:
    parser.inline.ruler.at("emphasis", _emphasis)


def _emphasis(state: StateInline, silent: bool) -> bool:
    start, known = state.pos, len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start].strip(), state.src[state.pos : state.pos + 1].strip()
    if state.src.startswith("**", start) and any(east_asian_width(char) in "WF" for char in before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.close, delimiter.open = bool(before), bool(after)
    return True
