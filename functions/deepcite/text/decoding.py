"""Bytes to text, however the file was saved."""

import codecs

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, *declared: str) -> str:
    """Decode by BOM, then as UTF-8, then by the first `declared` charset that fits, then by detection.

    Other encodings almost never form valid UTF-8 by chance, so it outranks a label. Line ends become LF.
    """
    return unix_newlines(_decode(data, declared)).lstrip("\ufeff")


def _decode(data: bytes, declared: tuple[str, ...]) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            if encoding != "utf-8-sig":
                return data.decode(encoding, "replace")
            data = data.removeprefix(bom)
    if wide := _unmarked_utf16(data[:4096]):
        return data.decode(wide, "replace")
    if b"\x1b$B" in data and data.isascii():
        return data.decode("iso2022_jp_ext", "replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        from deepcite.text.charsets import decode_legacy

        return decode_legacy(data, declared)


def _unmarked_utf16(head: bytes) -> str | None:
    """Spaces, digits and line ends put zero bytes on one side of each pair, in any script."""
    even, odd = head[0::2].count(0), head[1::2].count(0)
    zeros, blanks = max(even, odd), head.count(b" ") + head.count(b"\n")
    if len(head) % 2 or zeros < max(1, len(head) // 100) or min(even, odd) * 3 > zeros:
        return None
    # A stray zero in ordinary text has no such tie to its blanks.
    if zeros * 4 < len(head) and (zeros * 2 <= blanks or _is_clean_utf8(head.replace(b"\0", b""))):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _is_clean_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    return "\ufffd" not in text and "".join(text.split()).isprintable()
