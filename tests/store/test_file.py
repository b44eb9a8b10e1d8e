"""The SQLite file: who may read it, what is refused, and what survives."""

import os
import sqlite3
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from hardwon import HardwonError, Memory
from hardwon.errors import StoreError
from hardwon.store import index


def on_disk(memory):
    return b"".join(path.read_bytes() for path in Path(memory.store).parent.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX file modes")
def test_only_the_owner_can_read_it(file_memory):
    file_memory.write("private")
    files = list(Path(file_memory.store).parent.iterdir())
    assert len(files) == 3
    assert {stat.S_IMODE(os.stat(path).st_mode) for path in files} == {0o600}


def test_a_newer_format_is_refused(file_memory):
    with closing(sqlite3.connect(file_memory.store)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(HardwonError, match=r"format 99.*Upgrade"):
        Memory(file_memory.store)


def test_other_files_are_refused_and_left_as_they_are(tmp_path):
    prose, theirs = tmp_path / "notes.txt", tmp_path / "theirs.db"
    prose.write_text("Dear diary, " * 100)
    with closing(sqlite3.connect(theirs)) as db:
        db.execute("CREATE TABLE records (x)")
    for path in (prose, theirs):
        before = path.read_bytes()
        with pytest.raises(HardwonError, match="not a hardwon store"):
            Memory(path)
        assert path.read_bytes() == before
    with pytest.raises(HardwonError, match="cannot be opened"):
        Memory(tmp_path)


WRITER = """
import sys
from hardwon import Memory
print("ready", flush=True)
sys.stdin.read()
memory = Memory(sys.argv[1], project="shop")
for n in range(int(sys.argv[2])):
    print(memory.write(f"parcel {n}").id, flush=True)
"""


def start_writers(spawn, store, writers, notes):
    processes = [spawn("-c", WRITER, store, notes, stdin=-1) for _ in range(writers)]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        process.stdin.close()
    return processes


def test_eight_processes_open_a_new_store_at_once(spawn, store):
    for process in start_writers(spawn, store, writers=8, notes=50):
        assert (process.stderr.read(), process.wait()) == ("", 0)
    with Memory(store, project="shop") as memory:
        assert len(memory.list(limit=1000)) == len(memory.search("parcel", limit=1000)) == 400


def test_an_acknowledged_write_survives_a_kill(spawn, store):
    (process,) = start_writers(spawn, store, writers=1, notes=10**6)
    acknowledged = [process.stdout.readline().strip() for _ in range(40)]
    process.kill()
    process.wait()
    with Memory(store, project="shop") as memory:
        assert all(memory.get(id) for id in acknowledged)


def test_threads_share_one_memory(memory):
    def write_and_find(n):
        try:
            return memory.write(f"ticket{n}").id == memory.search(f"ticket{n}")[0].id
        finally:
            memory.close()

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(write_and_find, range(30)))


def test_a_write_that_fails_half_way_leaves_nothing_and_holds_no_lock(memory, store, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(index, "put", lambda *_: 1 / 0)
        memory.write("half")
    with Memory(store, project="shop") as other:
        other.write("whole")
    assert [note.text for note in memory.list()] == ["whole"]


@pytest.mark.parametrize("later_notes", [0, 80])
def test_forgetting_leaves_no_bytes(file_memory, later_notes):
    note = file_memory.write("the zxqvwk affair " * 900, key="qqjjxx", metadata={"who": "wvvkkz"})
    for n in range(later_notes):
        file_memory.write(f"another affair {n}")
    assert b"zxqvwk" in on_disk(file_memory)
    file_memory.forget(note.id)
    assert not [word for word in (b"xqvwk", b"qjjxx", b"vvkkz") if word in on_disk(file_memory)]


def test_importing_the_package_creates_nothing_and_prints_nothing(spawn, home):
    process = spawn("-c", "from hardwon import HardwonError, Memory, Step")
    assert process.communicate() == ("", "")
    assert list(home.rglob("*")) == [home / "work"]


def test_a_flipped_letter_case_in_the_schema_changes_nothing(file_memory):
    note = file_memory.write("the door opens to a knock")
    file_memory._context.db.execute('ALTER TABLE records RENAME session TO "Session"')
    assert file_memory.get(note.id) == note


def test_a_forget_that_cannot_rewrite_the_file_says_what_remains(file_memory, monkeypatch):
    note, db = file_memory.write("the door opens to a knock"), file_memory._context.db
    execute = db.execute

    def without_room(sql, **parameters):
        if sql == "VACUUM":
            raise StoreError("the disk is full")
        return execute(sql, **parameters)

    monkeypatch.setattr(db, "execute", without_room)
    with pytest.raises(StoreError, match=r"are forgotten.*disk is full.*--rebuild"):
        file_memory.forget(note.id)
    assert file_memory.get(note.id) is None
    assert b"knock" not in on_disk(file_memory)
