"""Text that is not valid UTF-8: weigh what it claims to be against how it reads."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

SAMPLE_BYTES = 20_000

# Labels mean what browsers take them to mean: the superset that authors really used.
_SUPERSETS = {
    **dict.fromkeys(("ascii", "iso8859-1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("euc_kr", "windows-949"), "cp949"),
    **dict.fromkeys(("tis-620", "iso8859-11", "windows-874"), "cp874"),
    "big5": "cp950",
    "iso8859-9": "cp1254",
}
# An East Asian encoding, and its standard's first level: the everyday characters that make up most real text.
# Korean and kana come first, since their bytes also spell everyday Chinese, while the reverse is rare.
_EVERYDAY = (
    ("cp949", "euc_kr", b"\xb0\xa1", b"\xc8\xfe"),
    ("gb18030", "gb2312", b"\xb0\xa1", b"\xd7\xf9"),
    ("cp932", "euc_jp", b"\xa4\xa1", b"\xcf\xd3"),
    ("euc_jp", "euc_jp", b"\xa4\xa1", b"\xcf\xd3"),
    ("cp950", "big5", b"\xa4\x40", b"\xc6\x7e"),
)
_MULTIBYTE = {encoding for encoding, *_ in _EVERYDAY}
_SINGLE_BYTE = re.compile(r"cp(125\d|874|866|850|437)|iso8859-\d+|koi8-[ru]|mac-\w+")
_DETECTED = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"]
_WIDE = ["utf_16_le", "utf_16_be"]
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_INSIDE_WORD = re.compile(r"(?<=[a-z])[^\x00-\x7f](?=[a-z])")


def decode_legacy(data: bytes, declared: Iterable[str]) -> str:
    as_utf8 = data.decode("utf-8", "replace")
    if _damage(as_utf8) < 0.25:  # UTF-8 with a stray byte, or cut inside a character
        return as_utf8
    sample = _sample(data)
    labelled = (name for name in map(_codec, declared) if name and _fits(sample, name))
    return data.decode(next(labelled, None) or _detect(sample), "replace")


def _sample(data: bytes) -> bytes:
    """A stretch from just before the first non-ASCII byte; a page may open with long scripts."""
    first = _HIGH_RUN.search(data)
    start = max(0, first.start() - 200) // 2 * 2 if first else 0
    return data[start : start + SAMPLE_BYTES]


def _damage(text: str) -> float:
    """The share of non-ASCII characters that could not be decoded."""
    return text.count("\ufffd") / max(1, len(text) - len(text.encode("ascii", "ignore")))


def _codec(label: str) -> str | None:
    name = label.strip().lower().removeprefix("x-")
    try:
        name = codecs.lookup(_SUPERSETS.get(name, name)).name
    except (LookupError, ValueError):
        return None
    name = _SUPERSETS.get(name, name)
    return name if name in _MULTIBYTE or name == "big5hkscs" or _SINGLE_BYTE.fullmatch(name) else None


def _fits(sample: bytes, encoding: str) -> bool:
    if encoding == "cp1252":  # The default of many servers, whatever they serve.
        return _looks_western(sample) or not (_east_asian(sample) or _mostly_in_runs(sample))
    if _damage(sample.decode(encoding, "replace")) > 0.05:
        return False
    return encoding not in _MULTIBYTE or _everyday_share(sample, encoding) > 0.6 or not _east_asian(sample)


def _detect(sample: bytes) -> str:
    if encoding := _east_asian(sample):
        return encoding
    if _looks_western(sample):
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(sample, cp_isolation=[*_DETECTED, *_MULTIBYTE, *_WIDE], preemptive_behaviour=False).best()
    return guess.encoding if guess else "cp1252"


def _mostly_in_runs(sample: bytes) -> bool:
    """Western text has an accent here and there; other scripts have whole words of high bytes."""
    lengths = [len(run) for run in _HIGH_RUN.findall(sample)]
    return sum(length for length in lengths if length > 3) * 3 > sum(lengths)


def _looks_western(sample: bytes) -> bool:
    text = sample.decode("cp1252", "replace")
    if _mostly_in_runs(sample) or _damage(text) > 0.05:
        return False
    # Central European letters read as symbols in the middle of words, or as letters that the West hardly uses.
    odd = sum(not mark.isalpha() and mark not in "’‘´–—…·\xa0\xad“”" for mark in _INSIDE_WORD.findall(text))
    odd += len(_INSIDE_WORD.findall(re.sub(r"[^\x00-\x7fìý]", " ", text)))
    return odd * 20 <= sum(map(len, _HIGH_RUN.findall(sample)))


def _east_asian(sample: bytes) -> str | None:
    """Statistical detectors need more than a sentence; counting everyday characters does not."""
    shares = {encoding: _everyday_share(sample, encoding) for encoding, *_ in _EVERYDAY}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] > 0.85 else None


def _everyday_share(sample: bytes, encoding: str) -> float:
    _, standard, first, last = next(row for row in _EVERYDAY if row[0] == encoding)
    # Only runs count: an accent and the letter after it can pass for one lone ideograph.
    text = sample.decode(encoding, "replace")
    wide = [mark for mark in text if mark > "\x7f" and unicodedata.category(mark)[0] not in "PZ"]
    if len(wide) < 2 or len("".join(re.findall(r"[^\x00-\x7f]{2,}", text))) * 2 < len(wide):
        return 0.0
    return sum(mark == "ー" or first <= mark.encode(standard, "ignore") <= last for mark in wide) / len(wide)
