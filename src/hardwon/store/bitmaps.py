"""One shard of a bitmap over the document numbers, as it is stored.

A dense shard is its bytes. A sparse one is the bytes that are not zero, with their places.
"""

from __future__ import annotations

import struct
from itertools import accumulate

SHARD_BYTES = 2**14
SHARD = 8 * SHARD_BYTES
"""How many documents a shard covers."""

DENSE_FROM = 14
"""A shard is stored whole once one byte in so many is set. That takes up to five times the room of
its sparse form, but the sparse one is unpacked by a Python loop and the dense one by a copy."""

NOT_ZERO = b"\0" + b"\1" * 255
"""A table for `translate`, after which `find` and `split` can skip the zeros."""


def pack(shard: bytearray) -> tuple[bytes, bytes]:
    """The places, which a dense shard has none of, and the bytes."""
    used = bytes(shard.rstrip(b"\0"))
    bits = used.replace(b"\0", b"")
    if len(bits) * DENSE_FROM >= len(used):
        return b"", used
    gaps = used.translate(NOT_ZERO).split(b"\1")[:-1]
    places = accumulate((len(gap) + 1 for gap in gaps), initial=-1)
    next(places)
    return struct.pack(f"<{len(bits)}H", *places), bits


def unpack(places: bytes, bits: bytes) -> bytes | bytearray:
    """All `SHARD_BYTES` of a shard."""
    if not places:
        return bits.ljust(SHARD_BYTES, b"\0")
    shard = bytearray(SHARD_BYTES)
    for place, byte in zip(struct.unpack(f"<{len(bits)}H", places), bits):  # noqa: B905
        shard[place] = byte
    return shard
