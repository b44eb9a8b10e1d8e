"""Bytes become the text that was saved, and go back as the same bytes."""

import pytest

from hardwon.text.decoding import encode_like, encoding_of, hand_kept_encoding

# A detector that may choose any encoding misreads these.
SHORT = ["- Price: £5 or €6\n", "- 20 °C ± 2\n", "- don’t\n", "• the café", "- é\n"]


@pytest.mark.parametrize("text", SHORT)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-32", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_short_hand_kept_text_is_read_exactly(text, encoding):
    data = text.encode(encoding)
    assert data.decode(hand_kept_encoding(data)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        '- The café page has <meta charset="windows-1252">\n',
        '- The café feed begins <?xml version="1.0" encoding="utf-8"?>\n',
        "- rye\n" * 100_000 + "- café\n",
        "- \x1b[31mcafé\x1b[0m 10%\b\b\b20%\a\n\x1a",
    ],
    ids=["quotes html", "quotes xml", "late accent", "control codes"],
)
def test_the_encoding_is_told_from_all_the_bytes_not_from_what_they_say(text, encoding):
    data = text.encode(encoding)
    assert data.decode(hand_kept_encoding(data)) == text


def test_a_log_that_begins_with_nul_bytes_is_still_utf_8():
    assert encoding_of(b'\0\0\0\0{"type": "user"}\n') == "utf-8"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_an_edit_keeps_the_byte_order_mark(encoding):
    original = "\ufeffcafé".encode(encoding)
    edited = original.decode(encoding_of(original)).upper()
    assert encode_like(original, edited) == "\ufeffCAFÉ".encode(encoding)
