"""KAOS databases: only read, and every note with its agent, type, key, metadata and time."""

import sqlite3
from contextlib import closing

import bakery
import pytest

from hardwon.errors import InvalidInput

AT = "2026-04-21T06:00:05.250"
ROWS = [
    ("a1", "result", "oven", "Preheating takes 40 minutes", '{"runs": [1, {"ok": true}]}', AT),
    ("a1", "insight", None, "Rye needs less yeast", "{}", AT),
    ("a2", "insight", "", "Rye needs less yeast", "{}", AT),
    ("a2", "error", "printer", "The printer jams", "{}", AT),
    ("a2", "skill", "printer", "打印机: use thinner labels", "{}", AT),
]


def add(kaos, rows):
    columns = "agent_id, type, key, content, metadata, created_at"
    with kaos:
        kaos.executemany(f"INSERT INTO memory ({columns}) VALUES (?, ?, ?, ?, ?, ?)", rows)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "old #1").mkdir()
    return tmp_path / "old #1" / "kaos.db"


@pytest.fixture
def kaos(path):
    with closing(sqlite3.connect(path)) as kaos:
        kaos.executescript("""
            PRAGMA synchronous = OFF;
            CREATE TABLE agents (agent_id TEXT PRIMARY KEY, name TEXT);
            CREATE TABLE memory (memory_id INTEGER PRIMARY KEY, agent_id TEXT, type TEXT, key TEXT,
                                 content TEXT, metadata TEXT, created_at TEXT);
            INSERT INTO agents VALUES ('a1', 'baker'), ('a2', 'clerk');
        """)
        add(kaos, ROWS)
        yield kaos


def test_notes_keep_all_that_kaos_knew(memory, kaos, path):
    assert memory.import_(path).added == {"note": 5}
    note = memory.get("oven")
    assert (note.agent, note.type, note.text) == ("baker", "result", "Preheating takes 40 minutes")
    assert note.metadata == {"runs": [1, {"ok": True}]}
    assert note.created.isoformat() == "2026-04-21T06:00:05.250000+00:00"
    assert {(one.agent, one.key) for one in memory.list(type="insight")} == {
        ("baker", None),
        ("clerk", None),
    }
    assert [one.type for one in memory.history("printer")] == ["skill", "error"]


def test_importing_again_brings_only_what_changed(memory, kaos, path):
    memory.import_(path)
    assert memory.import_(path).unchanged == 5
    kaos.execute("UPDATE memory SET content = 'Preheating takes an hour' WHERE key = 'oven'")
    add(kaos, [("a1", "observation", None, "Figs are dear", "{}", AT)])
    report = memory.import_(path)
    assert (report.added, report.updated) == ({"note": 1}, 1)
    assert memory.get("oven").text == "Preheating takes an hour"


def test_an_older_version_that_loses_its_key_stands_again(memory, kaos, path):
    memory.import_(path)
    with kaos:
        kaos.execute("UPDATE memory SET key = NULL WHERE content = 'The printer jams'")
    memory.import_(path)
    assert [(note.text, note.status) for note in memory.list(type="error")] == [
        ("The printer jams", "active")
    ]
    assert {one.name: one.status for one in memory.doctor()}["index"] == "ok"


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_database_in_use_is_read_whole_and_left_untouched(file_memory, kaos, path, journal):
    kaos.execute(f"PRAGMA journal_mode = {journal}")
    add(kaos, [("a1", "observation", None, "Figs are dear", "{}", AT)])
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    file_memory.import_(path)
    assert "Figs are dear" in bakery.texts(file_memory)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_an_odd_row_is_named_and_kept_as_far_as_it_can_be(file_memory, kaos, path):
    kaos.executescript("CREATE TABLE checkpoints (id); INSERT INTO checkpoints VALUES (1)")
    add(kaos, [("a9", "dream", "odd", "Figs", "[1]", "soon"), ("a1", "error", None, " ", "{}", AT)])
    said = "\n".join(file_memory.import_(path).warnings)
    for cause in (
        "6: the unknown type",
        "6: its metadata",
        "6: 'soon' is not a time",
        "7: left out",
    ):
        assert f"memory {cause}" in said
    assert "not the rows of checkpoints (1)" in said
    note = file_memory.get("odd")
    assert (note.agent, note.type, note.metadata) == ("a9", "observation", {"value": [1]})


def test_a_damaged_or_foreign_database_is_refused_as_one(file_memory, kaos, path):
    cut = path.with_name("cut.db")
    cut.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InvalidInput, match=r"cannot read .* as a KAOS database"):
        file_memory.import_(cut)
    kaos.execute("DROP TABLE agents")
    with pytest.raises(InvalidInput, match="is not a KAOS database"):
        file_memory.import_(path)
