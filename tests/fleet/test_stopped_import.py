"""An import that the store cuts short says what it kept."""

from itertools import count

import pytest
from holdings import holdings, texts

from hardwon.errors import StoreError
from hardwon.store import records, shared


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backup.jsonl"


@pytest.mark.parametrize(("batches", "kept"), [(0, "nothing new"), (1, "2 notes"), (2, "4 notes")])
def test_a_stopped_import_names_only_what_was_committed(
    memory, laptop, path, monkeypatch, batches, kept
):
    def save_until_full(db, rows):
        saved = save_rows(db, rows)
        if next(calls) == batches:
            raise StoreError("the disk is full.")
        return saved

    laptop.write_many([{"content": f"Note {n}"} for n in range(6)])
    laptop.export(path)
    save_rows, calls = records.save_rows, count()
    monkeypatch.setattr(shared, "PAGE", 2)
    monkeypatch.setattr(records, "save_rows", save_until_full)
    with pytest.raises(StoreError, match=rf"full\. The import stopped and kept {kept}\. Import it"):
        memory.import_(path)
    assert len(texts(memory)) == 2 * batches
    assert memory.import_(path).added == {"note": 6 - 2 * batches}
    assert holdings(memory) == holdings(laptop)


def test_a_stopped_import_that_erased_says_how_to_clear_the_traces(
    memory, laptop, path, monkeypatch
):
    def fail():
        raise StoreError("the disk is full")

    note = laptop.write("a regretted remark")
    laptop.sync(memory.store)
    laptop.forget(note.id)
    laptop.export(path)
    monkeypatch.setattr(memory._context.db, "purge", fail)
    with pytest.raises(StoreError, match=r"kept 1 erasure\..*doctor --rebuild"):
        memory.import_(path)
    assert memory.get(note.id) is None
