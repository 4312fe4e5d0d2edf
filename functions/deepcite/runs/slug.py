"""A run's name: readable in the question's own script, and safe as a folder on every system."""

import re
import unicodedata

MAX_CHARS = 48
MAX_BYTES = 96
_URL = re.compile(r"https?://\S+")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def slugify(question: str) -> str:
    text = unicodedata.normalize("NFKC", _URL.sub(" ", question)).lower().replace("'", "").replace("’", "")
    # Marks are kept, since Thai and the Indic scripts write their vowels with them.
    words = "".join(char if _is_wordlike(char) else " " for char in text).split()
    whole = "-".join(word for word in words if any(char.isalnum() for char in word))
    slug = whole[:MAX_CHARS].encode()[:MAX_BYTES].decode(errors="ignore")
    if len(slug) < len(whole) and whole[len(slug)] != "-" and slug.rfind("-") > len(slug) // 2:
        slug = slug.rpartition("-")[0]
    slug = slug.strip("-") or "research"
    return f"{slug}-run" if _WINDOWS_DEVICE.fullmatch(slug) else slug


def is_plain(slug: str) -> bool:
    """Whether a shell would take this name as one word, and as nothing more."""
    return all(_is_wordlike(char) or char in "._-" for char in slug)


def _is_wordlike(char: str) -> bool:
    return unicodedata.category(char)[0] in "LNM" and not "\ufe00" <= char <= "\ufe0f"
