"""A rough score for every document at once.

A set of documents is an integer, with a bit for each. The scores are kept as one such integer for
each binary digit, so a few operations on whole integers add to the scores of a million documents.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import islice
from operator import or_

from hardwon.store.shards import NOT_ZERO


class Estimates:
    def __init__(self) -> None:
        self._columns: list[list[int]] = []
        """For each binary digit, up to two sets of documents whose score gains that digit."""

    def add(self, documents: int, gain: int) -> None:
        for digit in range(gain.bit_length() if documents else 0):
            if gain >> digit & 1:
                self._put(documents, digit)

    def best_first(self, among: int | None, sizes: Iterator[int]) -> Iterator[list[int]]:
        """The bit positions of the documents with any score, in batches of about these sizes.

        Of equals, the later leads.
        """
        digits = self._digits()
        left = reduce(or_, digits, 0)
        if among is not None:
            left &= among
        while left:
            chosen = _highest(digits, left, next(sizes))
            yield list(_positions(chosen))
            left ^= chosen

    def _put(self, documents: int, digit: int) -> None:
        # Adding three sets at a time leaves no carry to ripple up through all the digits.
        while True:
            self._columns += ([] for _ in range(digit + 1 - len(self._columns)))
            column = self._columns[digit]
            if len(column) < 2:
                column.append(documents)
                return
            one, other = column
            odd = one ^ other
            column[:] = [odd ^ documents]
            documents, digit = (one & other) | (odd & documents), digit + 1

    def _digits(self) -> list[int]:
        for digit, column in enumerate(self._columns):  # a carry may add to the list
            if len(column) == 2:
                one, other = column
                column[:] = [one ^ other]
                if carry := one & other:
                    self._put(carry, digit + 1)
        return [column[0] if column else 0 for column in self._columns]


def as_set(positions: Collection[int]) -> int:
    packed = bytearray(max(positions, default=0) // 8 + 1)
    for position in positions:
        packed[position // 8] |= 1 << position % 8
    return int.from_bytes(packed, "little")


def _highest(digits: list[int], tied: int, most: int) -> int:
    """About `most` of the documents in `tied` that score highest, or all if there are fewer."""
    chosen, slack = 0, most // 6  # each further digit costs as much as scoring a few documents
    for digit in reversed(digits):
        ahead = tied & digit
        if abs((count := ahead.bit_count()) - most) <= slack:
            return chosen | ahead
        if count > most:
            tied = ahead
        else:
            chosen, tied, most = chosen | ahead, tied ^ ahead, most - count
    if not tied:
        return chosen
    *_, last = islice(_positions(tied), most)
    return chosen | (tied >> last << last)


def _positions(documents: int) -> Iterator[int]:
    """The bits that are set, from the highest down."""
    packed = documents.to_bytes((documents.bit_length() + 7) // 8, "little")
    marks, place = packed.translate(NOT_ZERO), len(packed)
    while (place := marks.rfind(1, 0, place)) >= 0:
        byte = packed[place]
        while byte:
            bit = byte.bit_length() - 1
            yield 8 * place + bit
            byte ^= 1 << bit
