"""A block's tokens, sentence by sentence."""

from collections import deque
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from deepcite.gate.audit.reading.entries import BREAKS
from deepcite.gate.audit.reading.marks import text_token
from deepcite.report.blocks import Block
from deepcite.text.marks import without_code
from deepcite.text.matching.quotes import find_quotations
from deepcite.text.sentences import sentence_spans


def sentences_of(block: Block, tokens: Sequence[Token]) -> Iterator[tuple[int, list[Token]]]:
    """Each sentence with the line that it starts on. A citation after a full stop belongs to the sentence before."""
    texts = [_shown(token) for token in tokens]
    starts = deque(_starts("".join(texts)))
    sentence: list[Token] = []
    line = position = index = 0
    for token, text in zip(tokens, texts, strict=True):
        taken = 0
        while text and starts and starts[0] < position + (len(text) if token.type == "text" else 1):
            cut = starts.popleft() - position
            if cut < 0:  # Inside a link or code, which stay whole.
                continue
            if line:
                yield line, [*sentence, text_token(text[taken:cut])]
                sentence = []
            line, taken = block.line_at(index), cut
        sentence.append(text_token(text[taken:]) if token.type == "text" else token)
        position, index = position + len(text), token.meta.get("end", index)
        if not line and token.type not in ("text", *BREAKS):
            line = block.line_at(token.meta.get("start", index))
    yield line or block.line, sentence


def _shown(token: Token) -> str:
    if token.type == "code_inline":
        return f"`{token.content}`"
    return " " if token.type in BREAKS else "" if token.type == "citation" else token.content


def _starts(text: str) -> list[int]:
    """A quotation of several sentences is checked whole, so it isn't cut."""
    quoted = {index for each in find_quotations(text, without_code(text)) for index in range(each.start, each.end)}
    return [start for start, _ in sentence_spans(text) if start not in quoted]
