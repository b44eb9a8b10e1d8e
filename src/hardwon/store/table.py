"""`Table`, through which all rows are written: it removes secrets and stamps shared rows."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Iterable, Sequence

from hardwon.core import clock
from hardwon.core.light_typing import Any
from hardwon.store.database import Database, Row
from hardwon.store.exceptions import GARBLED, Damaged

STAMP = ("updated", "writer", "seq")
"""The columns that version a shared row. Of two versions, the greater (updated, writer) wins.

`seq` is local, and rises in the order of commits. It rises by random amounts, so that a store and
its copy never give out the same number: two stores that have the same `seq` share their history up
to it. `writer` ends in part of `seq` for the same reason.
"""

_NAMES = ("id", "key", "name", "project", "agent", "session", "transcript")
"""The columns by which rows are looked up."""


class Table:
    """Writes rows with their text scrubbed.

    `columns` are the ones that a writer gives; `json` are those of them that hold JSON; `ids` are
    those that hardwon makes up itself, which hold no user's text. A `shared` table has the primary
    key `id`, a `project`, and the `STAMP` columns, and goes into archives and sync.
    """

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        *,
        key: Sequence[str] = ("id",),
        json: Sequence[str] = (),
        ids: Sequence[str] = ("id",),
        shared: bool = False,
    ) -> None:
        self.name = name
        self.columns = tuple(columns)
        self.key = tuple(key)
        self.json = tuple(json)
        self.ids = tuple(ids)
        self.shared = shared
        self._names = [column for column in columns if column in _NAMES and column not in ids]
        self._texts = [column for column in columns if column not in (*_NAMES, *ids)]
        written = (*columns, *STAMP) if shared else self.columns
        changes = [f"{column} = excluded.{column}" for column in written if column not in key]
        self._upsert = (
            f"INSERT INTO {name} ({', '.join(written)})"
            f" VALUES ({', '.join(':' + column for column in written)})"
            f" ON CONFLICT ({', '.join(key)})"
            f" DO {'UPDATE SET ' + ', '.join(changes) if changes else 'NOTHING'}"
        )

    def put(self, db: Database, rows: Iterable[Row]) -> list[Row]:
        """Insert or replace rows, and return them as stored.

        A shared row is stamped as changed here and now, unless it brings the `updated` and `writer`
        that it was given in another store. With `updated` alone, its stamp is later than that.
        """
        with db.transaction():
            stored = self.clean(db, rows)
            if self.shared and stored:
                self._stamp(db, stored)
            db.execute_many(self._upsert, map(self._encode, stored))
        return stored

    def clean(self, db: Database, rows: Iterable[Row]) -> list[Row]:
        """The rows as `put` would store them."""
        from hardwon.text.secrets import scrub, scrub_name

        patterns = db.settings.secret_patterns
        cleaned = []
        for row in rows:
            texts = {name: scrub(row[name], patterns) for name in self._texts if row[name]}
            cleaned.append(row | texts)
            for name in self._names:
                cleaned[-1][name] = row[name] and scrub_name(row[name], patterns)
        return cleaned

    def where(self, db: Database, condition: str, /, **parameters: Any) -> list[Row]:
        """The rows that meet an SQL condition, decoded. An order and a limit may follow it."""
        rows = db.rows(f"SELECT * FROM {self.name} WHERE {condition}", **parameters)
        return [self.decode(row) for row in rows]

    def delete(self, db: Database, column: str, values: Collection[str]) -> None:
        """Delete the rows in which `column` has one of the `values`."""
        db.execute(f"DELETE FROM {self.name} WHERE {column} IN :wanted", wanted=values)

    def decode(self, row: Row) -> Row:
        """Parse the JSON columns of a row that a query gave, in place."""
        try:
            for name in self.json:
                if row[name] is not None:
                    row[name] = json.loads(row[name])
        except GARBLED as error:
            raise Damaged.named(f"a row of the store's {self.name}") from error
        return row

    def _encode(self, row: Row) -> Row:
        return row | {name: _dump(row[name]) for name in self.json if row[name] is not None}

    def _stamp(self, db: Database, rows: list[Row]) -> None:
        state = db.state
        now = clock.to_ms(clock.now())
        sql = f"SELECT id, updated FROM {self.name} WHERE id IN :ids"
        before = dict(db.tuples(sql, ids=[row["id"] for row in rows]))
        state.changes += int.from_bytes(os.urandom(3))
        for row in rows:
            state.changes += 1
            row["seq"] = state.changes
            if "writer" not in row:
                # A change must beat the version that it replaces, even if the clock went back.
                row["updated"] = max(now, before.get(row["id"], 0) + 1, row.get("updated", 0) + 1)
                row["writer"] = f"{state.origin}/{state.changes & 0xFFFFFF:06x}"


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_stored(db: Database, name: str) -> str:
    """A key or other name as it is stored, with secrets removed. Use this form to look it up."""
    from hardwon.text.secrets import scrub_name

    return scrub_name(name, db.settings.secret_patterns)


def text_as_stored(db: Database, text: str) -> str:
    """A text as it is stored, with secrets removed. Use this form to compare it."""
    from hardwon.text.secrets import scrub

    return str(scrub(text, db.settings.secret_patterns))
