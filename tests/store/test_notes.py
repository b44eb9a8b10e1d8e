from datetime import timedelta

import pytest

from hardwon import HardwonError, Memory
from hardwon.core import clock, limits
from hardwon.errors import InvalidInput


def texts(records):
    return [record.text for record in records]


def test_a_note_comes_back_whole(memory):
    written = memory.using(agent="nightly").write(
        "Staging is read-only", "insight", "staging", {"tries": [1, 2.5, None]}, pinned=True
    )
    assert memory.get(written.id) == written == memory.get("staging")
    assert (written.kind, written.type, written.agent) == ("note", "insight", "nightly")
    assert (written.project, written.pinned) == ("shop", True)
    assert written.metadata == {"tries": [1, 2.5, None]}


def test_an_unknown_name_gives_none(memory):
    assert memory.get("nothing") is None


def test_a_key_supersedes_and_keeps_history(memory):
    first = memory.write("use npm", key="packages")
    memory.write("use pnpm", key="packages")
    assert memory.get("packages").text == "use pnpm"
    assert memory.get(first.id).status == "superseded"
    assert texts(memory.history("packages")) == ["use pnpm", "use npm"]
    assert texts(memory.list()) == texts(memory.search("use npm")) == ["use pnpm"]
    assert texts(memory.recall("use npm or pnpm?").hits) == ["use pnpm"]


def test_the_last_write_to_a_key_wins_when_the_clock_goes_back(memory, monkeypatch):
    memory.write("use npm", key="packages")
    yesterday = clock.now() - timedelta(days=1)
    monkeypatch.setattr(clock, "now", lambda: yesterday)
    memory.write_many([{"content": name, "key": "packages"} for name in ("yarn", "bun", "pnpm")])
    assert texts(memory.history("packages")) == ["pnpm", "bun", "yarn", "use npm"]


def test_keys_belong_to_their_project_and_hide_a_global_one(memory):
    memory.write("tabs", key="indent", shared=True)
    memory.using(project="blog").write("two spaces", key="indent")
    assert memory.get("indent").text == "tabs"
    memory.write("four spaces", key="indent")
    memory.write("tabs, still", key="indent", shared=True)
    assert memory.get("indent").text == "four spaces"
    assert memory.using(project="blog").get("indent").text == "two spaces"


def test_listing_is_newest_first_and_paged(memory):
    memory.write_many({"content": f"note {n}"} for n in range(7))
    assert texts(memory.list(limit=3, offset=2)) == ["note 4", "note 3", "note 2"]


@pytest.mark.parametrize("read", [Memory.list, lambda memory, **f: memory.search("cache", **f)])
def test_filters(memory, monkeypatch, read):
    with monkeypatch.context() as patch:
        last_month = clock.now() - timedelta(days=30)
        patch.setattr(clock, "now", lambda: last_month)
        memory.write("cache old", type="error")
    memory.using(agent="ann").write("cache ann")
    memory.write("cache global", shared=True)
    memory.using(project="blog").write("cache blog")

    def found(**filters):
        return {text.split()[1] for text in texts(read(memory, **filters))}

    assert found() == found(kind="note") == {"old", "ann", "global"}
    assert found(kind="run") == found(agent="nobody") == set()
    assert found(type="error") == {"old"}
    assert found(agent="ann") == {"ann"}
    assert found(since="7d") == {"ann", "global"}
    assert found(project="blog") == {"blog", "global"}
    assert found(project="") == {"global"}
    assert found(project="*") == {"old", "ann", "global", "blog"}


def test_editing_keeps_the_id_and_updates_the_index(memory):
    note = memory.write("the relay is flaky")
    edited = memory.edit(note.id, content="the gateway is flaky", pinned=True)
    assert (edited.id, edited.created, edited.pinned) == (note.id, note.created, True)
    assert memory.search("relay") == []
    assert texts(memory.search("gateway")) == ["the gateway is flaky"]


def test_forgetting_a_key_takes_its_history_and_an_older_id_only_that_version(memory):
    oldest, *_ = (memory.write(f"use {name}", key="packages") for name in ("npm", "yarn", "pnpm"))
    assert memory.forget(oldest.id) == [oldest.replace(status="superseded")]
    assert texts(memory.search("use")) == ["use pnpm"]
    assert len(memory.forget("packages")) == 2
    assert memory.list() == memory.search("use") == []
    with pytest.raises(HardwonError, match="no record"):
        memory.forget("packages")


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"in": value}
    return value


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"content": "x", "type": "rumour"}, "unknown note type 'rumour'; choose from observation"),
        ({"content": "  "}, "is empty"),
        ({"content": 7}, "must be text"),
        ({"content": "x" * (limits.TEXT_CHARS + 1)}, "the limit is 4,000,000"),
        ({"content": "x", "key": "k" * 501}, "the limit is 500"),
        ({"content": "x", "metadata": [1]}, "JSON object"),
        ({"content": "x", "metadata": {"at": object()}}, "cannot represent"),
        ({"content": "x", "metadata": {"at": float("nan")}}, "cannot represent"),
        ({"content": "x", "metadata": nested(5000)}, "nested more than 64"),
        ({"content": "x", "colour": "red"}, "unknown field 'colour'"),
        ({"key": "k"}, "with 'content'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_note_is_named_and_nothing_is_written(file_memory, entry, cause):
    with pytest.raises(HardwonError, match=f"note 2: .*{cause}"):
        file_memory.write_many([{"content": "fine"}, entry])
    assert file_memory.list() == []


def test_settings_are_shared_through_the_store(memory, store):
    memory.configure(top_k=5)
    with Memory(store) as other:
        assert other.configure().top_k == 5
        assert other.configure(top_k=None).top_k == 3
    for bad in ({"top_k": 0}, {"timezone": "Mars/Base"}, {"secret_patterns": ["("]}, {"x": 1}):
        with pytest.raises(HardwonError):
            memory.configure(**bad)


def test_runs_are_listed_by_outcome(memory):
    memory.write("Not a run")
    memory.checkpoint("still-open")
    ids = {end: memory.record(f"End in {end}", outcome=end).id for end in ("success", "failure")}
    ids["unknown"] = memory.record("End somehow").id
    assert {end: [run.id for run in memory.list(outcome=end)] for end in ids} == {
        end: [id] for end, id in ids.items()
    }
    with pytest.raises(HardwonError, match="choose from success"):
        memory.list(outcome="fine")


def test_pages_of_a_large_store_are_the_same_whatever_the_filter_passes(memory):
    def entry(number):
        return {"content": f"note {number}", "type": "insight" if number < 5 else "result"}

    newest_first = [note.id for note in memory.write_many(map(entry, range(520)))][::-1]
    assert [note.id for note in memory.list(limit=3, offset=2)] == newest_first[2:5]
    assert [note.id for note in memory.list(type="insight", limit=3)] == newest_first[-5:-2]


def test_a_date_is_a_time(file_memory):
    note = file_memory.write("The mill delivers")
    today = note.created.astimezone().date()
    assert file_memory.list(since=today) == [note]
    assert file_memory.list(since=today + timedelta(days=1)) == []


def test_a_record_prints_its_id_and_text_first(file_memory):
    note = file_memory.write("Use pnpm", key="tool")
    assert repr(note).startswith(f"Note(id='{note.id}', text='Use pnpm', ")


@pytest.mark.parametrize("type", ["observation", "insight", "error"])
def test_pages_are_the_same_whether_or_not_the_latest_records_fill_them(memory, type):
    types = ["error"] * 3 + (["insight"] + ["observation"] * 7) * 15
    notes = memory.write_many([{"content": f"Note {n}", "type": t} for n, t in enumerate(types)])
    newest_first = [note.id for note in reversed(notes) if note.type == type]
    for offset in range(7):
        page = memory.list(type=type, limit=2, offset=offset)
        assert [note.id for note in page] == newest_first[offset : offset + 2]


@pytest.mark.parametrize("pattern", ["(", "a{99999999999999999999}", "(" * 500], ids=len)
def test_a_secret_pattern_that_cannot_be_compiled_is_refused(file_memory, pattern):
    with pytest.raises(InvalidInput, match="not a regular expression"):
        file_memory.configure(secret_patterns=[pattern])
