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


def decode(data: bytes) -> str:
    """Decode by BOM, then as UTF-8, then by detection. Line ends become LF."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return unix_newlines(data.decode(encoding, "replace"))
    try:
        return unix_newlines(data.decode("utf-8"))
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        guess = from_bytes(data).best()
        return unix_newlines(str(guess) if guess else data.decode("cp1252", "replace"))
