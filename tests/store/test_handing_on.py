"""A pin goes from one version to the next, and a `Memory` from one process to another."""

import pickle

from hardwon import Memory

WORKER = """
import pickle, sys
memory = pickle.loads(bytes.fromhex(sys.argv[1]))
print(memory.write("From the worker").id)
"""


def test_a_note_may_take_over_the_pin_of_the_one_that_it_replaces(memory):
    memory.write("Use npm", key="tool", pinned=True)
    assert not memory.using(project="other").write("Use bun", key="tool", pinned=None).pinned
    pins = (None, False, None, True, None)
    written = memory.write_many({"content": "Use it", "key": "tool", "pinned": p} for p in pins)
    assert [note.pinned for note in written] == [True, False, False, True, True]
    assert not memory.write("Use pnpm", key="tool").pinned


def test_another_process_writes_to_the_same_store_as_the_same_agent(store, spawn, monkeypatch):
    with Memory(store, project="shop", agent="tuner") as memory:
        monkeypatch.setenv("HARDWON_PROJECT", "elsewhere")
        monkeypatch.setenv("HARDWON_AGENT", "another")
        out, err = spawn("-c", WORKER, pickle.dumps(memory).hex()).communicate()
        note = memory.get(out.strip() or err)
        assert (note.project, note.agent) == ("shop", "tuner")


def test_a_pickle_keeps_what_is_read_and_how(file_memory, monkeypatch):
    note = file_memory.write("Staging is read-only")
    monkeypatch.setenv("HARDWON_SEMANTIC", "1")
    with pickle.loads(pickle.dumps(file_memory.using(project="*"))) as copy:
        assert (copy.list(), copy.project, copy.semantic) == ([note], None, False)
