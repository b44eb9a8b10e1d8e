import pytest

WRITES = {
    "journal": lambda memory: memory.log("awake"),
    "note": lambda memory: memory.write("awake"),
    "claim": lambda memory: memory.once("mail", list),
    "checkpoint": lambda memory: memory.checkpoint("job", done="more"),
    "finish": lambda memory: memory.finish("job"),
}


def stale(memory, age, agent=None):
    """The doctor's complaint of a silence, or None."""
    [finding] = memory.doctor(stale=age, agent=agent)
    return None if finding.status == "ok" else finding.detail


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_any_write_of_its_own_shows_that_an_agent_lives(memory, time, write):
    nightly = memory.using(agent="nightly")
    nightly.checkpoint("job")
    time.pass_(days=3)
    memory.using(agent="other").log("awake")
    assert "nightly has written nothing for 3d" in stale(memory, "24h", "nightly")
    assert stale(memory, "24h") is None
    write(nightly)
    assert stale(memory, "24h", "nightly") is None


def test_an_agent_that_never_wrote_is_stale(memory):
    assert stale(memory, "24h", "misspelt") == "misspelt has written nothing to this store"


def test_neither_a_wrong_clock_nor_anothers_edit_silences_it(memory, time):
    nightly = memory.using(agent="nightly")
    time.set("2036-01-01T00:00Z")
    nightly.log("from the future")
    time.set("2026-01-01T00:00Z")
    note = nightly.write("awake")
    time.pass_(days=2)
    memory.edit(note.id, pinned=True)
    assert stale(memory, "24h", "nightly")
