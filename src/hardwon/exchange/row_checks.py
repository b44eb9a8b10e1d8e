"""Check a row from outside before it is merged: once stored, a bad one would break every read."""

from functools import cache
from typing import Annotated, Any, get_type_hints

import msgspec

from hardwon.core import limits
from hardwon.errors import InvalidInput
from hardwon.learn import pipeline
from hardwon.records import KINDS, Record
from hardwon.records.run import OUTCOMES_OR_UNKNOWN
from hardwon.store.database import Column, Database, Row
from hardwon.store.queries import claims
from hardwon.store.queries.choices import CHOICES
from hardwon.store.queries.injections import INJECTIONS
from hardwon.store.queries.projects import NAMES
from hardwon.store.queries.records import RECORDS, from_row
from hardwon.store.queries.sent import SENT
from hardwon.store.queries.steps import STEPS
from hardwon.store.table import Table
from hardwon.text.secrets import scrub, scrub_name

UPGRADE = "If a newer hardwon wrote it, upgrade this one"

_TIME_COLUMNS = ("created", "updated", "claimed", "ended")
_TIMES = range(-62_135_500_000_000, 253_402_200_000_000)  # the years 1 to 9999, in any time zone
_INDEXED = ("key", "status", "project", "session", "name")
_INDEXED_BYTES = 2_600  # what an entry of a PostgreSQL index holds
_INTEGERS = {"integer": range(-(2**31), 2**31), "bigint": range(-(2**63), 2**63)}
_FIELD_NAME = Annotated[str, msgspec.Meta(pattern=r"^[a-z_ ]{1,40}$")]
_EDITS = dict[_FIELD_NAME, Annotated[int, msgspec.Meta(ge=0, lt=_TIMES.stop)]] | None
_ADDED_IN_FORMAT_2: dict[Table, Row] = {
    STEPS: {"unknown": 0, "refused": None, "step_id": None},
    RECORDS: {"edits": None},
    INJECTIONS: {"withheld": 0},
    NAMES: {"merged": 0},
    claims.CLAIMS: {"owner": None, "command": None},
}


class Checker:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._columns: dict[str, dict[str, Column]] = {}

    def check(self, table: Table, row: Row) -> None:
        """Raise `InvalidInput` unless the row fits its table."""
        columns = self._columns_of(table)
        for name, default in _ADDED_IN_FORMAT_2.get(table, {}).items():
            row.setdefault(name, default)
        _check_names(row, columns, columns)
        for name, column in columns.items():
            value = row[name]
            if value is None and column.nullable:
                continue
            if value is None or not (name in table.json or _fits_column(name, column.type, value)):
                raise InvalidInput(f"{name} cannot be {_shown(value)}")
            if name in table.json:
                _check_json_depth(name, value)
            elif name in _INDEXED and len(value.encode()) > _INDEXED_BYTES:
                raise InvalidInput(f"{name} is longer than {_INDEXED_BYTES:,} bytes")
            elif isinstance(value, str) and (name in table.ids or name == "writer"):
                # `Table.put` trusts these columns and does not scrub them, so do it here.
                row[name] = scrub_name(limits.check_text(name, value, limits.NAME_CHARS))
        if table is RECORDS or table is CHOICES:
            _check_record(row)
            if table is CHOICES and not pipeline.is_derived(from_row(row)):
                raise InvalidInput("a choice must be about a derived note")
        elif table is STEPS:
            _check_type("files", row["files"], list[str] | None)
        elif table is SENT:
            _check_type("records", row["records"], list[tuple[str, str, list[str]]])
            for name in ("titles", "sources"):
                _check_type(name, row[name], list[str])
        elif table is claims.CLAIMS:
            limits.check_choice("status", row["status"], claims.STATUSES)

    def _columns_of(self, table: Table) -> dict[str, Column]:
        """The definitions of a table's exchanged columns, read from the database once."""
        if table.name not in self._columns:
            found = self._db.columns(table.name)
            names = (*table.columns, "updated", "writer") if table.shared else table.columns
            self._columns[table.name] = {name: found[name] for name in names}
        return self._columns[table.name]


def _fits_column(name: str, column_type: str, value: object) -> bool:
    if column_type in _INTEGERS:
        allowed = _TIMES if name in _TIME_COLUMNS else _INTEGERS[column_type]
        return type(value) is int and value in allowed
    if column_type == "text":
        return isinstance(value, str)
    return isinstance(value, int | float) and -1 <= value <= 1  # a reward, or a share


def _check_record(row: Row) -> None:
    """Raise unless a record's row has a known kind, and the fields and types of that kind."""
    kind, data = KINDS.get(row["kind"]), row["data"]
    if kind is None:
        raise InvalidInput(f"unknown kind {row['kind']!r:.40}. {UPGRADE}")
    if row["kind"] == "fix":
        raise InvalidInput("a fix cannot be brought in: each store derives its own from steps")
    if not isinstance(data, dict):
        raise InvalidInput(f"data cannot be {_shown(data)}")
    _check_type("edits", row["edits"], _EDITS)
    types = _data_types(row["kind"])
    _check_names(data, types, types.keys() - kind.DEFAULTS.keys())
    for name, value in data.items():
        if name not in kind.TIMES:
            _check_type(name, value, types[name])
        elif not _fits_column("created", "bigint", value):
            raise InvalidInput(f"{name} cannot be {_shown(value)}")
    if data.get("outcome", "unknown") not in OUTCOMES_OR_UNKNOWN:
        raise InvalidInput(f"outcome must be one of {', '.join(OUTCOMES_OR_UNKNOWN)}")


@cache
def _data_types(name: str) -> dict[str, Any]:
    """The type of each field that a record of this kind keeps in its `data` column."""
    kind = KINDS[name]
    hints = get_type_hints(kind)
    own = set(kind.FIELDS) - set(Record.FIELDS) - {"steps"}
    return {name: hints[name] for name in (*own, "metadata")}


def _check_names(given: Any, known: Any, required: Any) -> None:
    """Raise if a field of `given` is not in `known`, or one in `required` is missing."""
    if unknown := set(given).difference(known):
        raise InvalidInput(f"unknown field {scrub(min(unknown))!r:.40}. {UPGRADE}")
    if missing := set(required).difference(given):
        raise InvalidInput(f"the field {min(missing)} is missing")


def _check_type(name: str, value: object, hint: Any) -> None:
    try:
        msgspec.convert(value, hint)
    except msgspec.ValidationError:
        raise InvalidInput(f"{name} cannot be {_shown(value)}") from None


def _check_json_depth(name: str, value: object) -> None:
    level: list[Any] = [value]
    for _ in range(limits.JSON_DEPTH + 4):  # a user's JSON lies a little way inside ours
        inner = (v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list))
        if not (level := [item for items in inner for item in items]):
            return
    raise InvalidInput(f"{name} is nested more than {limits.JSON_DEPTH} levels deep")


def _shown(value: object) -> str:
    """Describe a value for an error message. Text may hold a secret, so it is never quoted."""
    names = {str: "text", list: "this list", dict: "this object", type(None): "null"}
    return names.get(type(value)) or f"{value!r:.40}"
