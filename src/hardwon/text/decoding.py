"""Tell the encoding of bytes: by the JSON decoder for what programs write, else by chardet."""

import json
from codecs import BOM_UTF16_BE

WINDOWS = "Windows-1252"

# With a free choice of encodings, a detector misreads short texts such as "- £5 or €6".
_HAND_KEPT = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WINDOWS)


def encoding_of(data: bytes) -> str:
    r"""The encoding that the byte-order mark names, or else UTF-8.

    NUL bytes are no sign of UTF-16 here, since a crash can leave them at the start of a log.

    >>> encoding_of("é".encode("utf-16")), encoding_of(b"\0\0{}")
    ('utf-16', 'utf-8')
    """
    encoding = json.detect_encoding(data)
    return "utf-8" if encoding.endswith(("-le", "-be")) else encoding


def hand_kept_encoding(data: bytes) -> str:
    r"""The encoding of text that a person saved in an editor, with or without a byte-order mark.

    >>> hand_kept_encoding(b"caf\xe9 au lait"), hand_kept_encoding("café".encode())
    ('Windows-1252', 'utf-8')
    """
    import chardet

    # The control characters of pasted output would make a short text look binary.
    plain = data.translate(bytes.maketrans(b"\a\b\x1a\x1b", b"    "))
    found = chardet.detect(plain, max_bytes=len(data) + 1, include_encodings=_HAND_KEPT)
    return found["encoding"] or json.detect_encoding(data)  # UTF-16 too short for chardet


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding and byte order of `original`."""
    if original.startswith(BOM_UTF16_BE):
        return BOM_UTF16_BE + text.encode("utf-16-be")
    return text.encode(encoding_of(original))
