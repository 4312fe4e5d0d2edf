"""Whether a page's title names a given article, as mirrors dress it up."""

import re
import unicodedata

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»/]+|::)\s+|\s*[|｜]\s*|(?<=[^\x00-\x7f])[-_—]+|[-_—]+(?=[\u3400-\u9fff])")
_LABEL = re.compile(r"^(?:[(\[【](?:pdf|html|full text|[\d.v]+|转载|全文)[)\]】]|full (?:article|text):)\s*", re.I)
_BRACKETED_END = re.compile(r"\s*[(\[（]([^()\[\]（）]*)[)\]）]$")
# What stands beside a title in another article's title, and never in a site's name.
_OTHER_WORK = re.compile(
    r"^(?:an?|why|how|what)\s|^(?:part|vol(?:ume)?|chapter|episode)\b|^(?:[\d\s]+|[ivx]+|[上中下一二三四五续])$"
    r"|^(?:comment(?:ary)?|reply|response|rebuttal|correction|erratum|review|update|revisited)\b|^第.+[部章篇]",
    re.IGNORECASE,
)
_MAX_SITE_NAME_WORDS = 8
_MIN_TRUNCATED_CHARS = 45


def title_key(title: str) -> str:
    """Letters and digits alone, without case or accents."""
    folded = unicodedata.normalize("NFKD", title.replace("&amp;", "&").replace("&", "and")).casefold()
    return "".join(character for character in folded if character.isalnum() or character in "+#")


def same_title(page_title: str, banned: str) -> bool:
    key = title_key(banned)
    if not key:
        return False
    title = _LABEL.sub("", page_title.strip())
    return any(title_key(part) == key or _is_cut_from(part, key) for part in _without_site_names(title))


def _without_site_names(title: str) -> list[str]:
    parts = _SEPARATOR.split(title)
    # A site's name comes first only before a bar: "Notes - Title" is as likely a piece about the article.
    starts = (0, 1) if re.search("[|｜]", title) and _is_site_name(parts[0]) else (0,)
    ends = [end for end in range(1, len(parts) + 1) if all(map(_is_site_name, parts[end:]))]
    titles = [" ".join(parts[start:end]) for start in starts for end in ends]
    bracketed = (_BRACKETED_END.search(each) for each in titles)
    return titles + [match.string[: match.start()] for match in bracketed if match and _is_site_name(match[1])]


def _is_site_name(text: str) -> bool:
    words = text.split()
    reads_as_prose = sum(word.islower() and len(word) > 3 for word in words) > 1
    return len(words) <= _MAX_SITE_NAME_WORDS and not reads_as_prose and not _OTHER_WORK.search(text)


def _is_cut_from(title: str, key: str) -> bool:
    """Search results cut long titles short."""
    start = title_key(title)
    return title.endswith(("...", "…")) and len(start) >= _MIN_TRUNCATED_CHARS and key.startswith(start)
