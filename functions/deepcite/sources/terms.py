"""Text as the index sees it. SQLite splits and stems words; scripts without spaces become character pairs here."""

import re
import unicodedata
from itertools import pairwise

from deepcite.text.words import content_words

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Mn Mc'"
MAX_TERMS = 64
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f]+"
)
_WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0eff])*")


def indexed_text(text: str) -> str:
    if text.isascii():
        return text
    # The last character also stands alone, so that every character begins some token.
    return _UNSPACED.sub(lambda run: f" {_pairs(run[0])} {run[0][-1]} ", unicodedata.normalize("NFKC", text))


def _pairs(run: str) -> str:
    return " ".join(run[index : index + 2] for index in range(len(run) - 1))


def query_terms(query: str) -> tuple[list[str], list[str]]:
    """The query's words and its pairs of neighbouring words, each quoted so that FTS5 reads no syntax in it."""
    text = unicodedata.normalize("NFKC", query).lower()
    words = _WORD.findall(_UNSPACED.sub(lambda run: f" {_pairs(run[0]) or run[0]} ", text))
    telling = {word for word in words if content_words(word)} or set(words)
    chosen = [word for word in dict.fromkeys(words) if word in telling][:MAX_TERMS]
    terms = [f'"{word}"' + "*" * bool(len(word) == 1 and _UNSPACED.match(word)) for word in chosen]
    pairs = (f'"{one} {other}"' for one, other in pairwise(words) if {one, other} & telling)
    return terms, list(dict.fromkeys(pairs))[:MAX_TERMS]
