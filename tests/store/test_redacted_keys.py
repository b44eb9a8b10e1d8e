"""A key that had a secret removed keeps its versions together, and apart from another key's."""

import pytest

from hardwon import Step

KEY, OTHER_KEY = ("deploy ghp_" + part * 3 + "abcdef" for part in ("a1B2c3D4e5", "f6G7h8I9j0"))
CURED = [
    Step("python app.py", "ModuleNotFoundError: No module named 'yaml'", failed=True),
    Step("pip install pyyaml", "Successfully installed pyyaml-6.0"),
    Step("python app.py"),
]


def texts(records):
    return [record.text for record in records]


def test_its_history_survives_an_edit(memory):
    memory.write("use npm", key=KEY)
    memory.edit(memory.write("use yarn", key=KEY).id, pinned=True)
    assert texts(memory.list()) == ["use yarn"]
    assert memory.write("use pnpm", key=KEY, pinned=None).pinned
    assert texts(memory.history(KEY)) == ["use pnpm", "use yarn", "use npm"]


@pytest.mark.parametrize("key", ["deploy", KEY])
def test_only_the_current_run_teaches_a_fix(memory, key):
    memory.record("Start the app", CURED, key=key)
    memory.using(agent="night").record("Start the app", [Step("python app.py")], key=key)
    assert not memory.list(kind="fix")
    memory.forget_many(agent="night")
    assert len(memory.list(kind="fix")) == 1


@pytest.mark.parametrize("key", ["deploy", KEY])
def test_forgetting_an_agent_brings_no_older_version_back(memory, key):
    memory.using(agent="day").write("use npm", key=key, pinned=True)
    memory.using(agent="night").write("use pnpm", key=key)
    memory.forget_many(agent="night")
    assert [(note.status, note.pinned) for note in memory.list(status="retired")] == [
        ("retired", False)
    ]


def test_a_merge_of_projects_keeps_two_keys_apart(memory):
    old = memory.using(project="old-shop")
    old.write("use npm", key=KEY)
    old.write("use pnpm", key=KEY)
    old.write("use bun", key=OTHER_KEY)
    memory.write("Staging is read-only")
    memory.merge_projects("old-shop", "shop")
    assert sorted(texts(memory.list())) == ["Staging is read-only", "use bun", "use pnpm"]
