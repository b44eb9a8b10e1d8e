"""A hint is worded for the command that has just failed."""

import doctest

import pytest

from hardwon import Memory, Step
from hardwon.learn.fixes import applying, wording
from hardwon.learn.fixes.finding import advice
from hardwon.recall import outdated_check

NO_TABLE = "Error: in prepare, no such table: items"
NO_SETTING = "KeyError: 'SHOP_ENV'"
NO_POW = "a.c:(.text+0x2b): undefined reference to `pow'\nmake: *** [<builtin>: a] Error 1"
QUERY = "sqlite3 shop.db 'select * from items'"


def learn(memory, failed, error, *then):
    memory.record("Count the stock", steps=[Step(failed, error, failed=True), *map(Step, then)])


def hint(memory, error, action):
    return advice(memory.fixes(error, action), action)


@pytest.mark.parametrize(
    ("failed", "error", "then", "action", "command"),
    [
        (
            "python3 shop.py count",
            NO_SETTING,
            ["SHOP_ENV=dev python3 shop.py count"],
            "cd app && python3 shop.py list 2>&1 | tail",
            "cd app && SHOP_ENV=dev python3 shop.py list 2>&1 | tail",
        ),
        ("make a", NO_POW, ["make a LDLIBS=-lm"], "make all", "make all LDLIBS=-lm"),
        (QUERY, NO_TABLE, ["./seed.sh", QUERY], f"{QUERY} > a", f"./seed.sh && {QUERY} > a"),
    ],
)
def test_the_hint_is_one_command_to_run(file_memory, failed, error, then, action, command):
    learn(file_memory, failed, error, *then)
    assert f"instead: `{command}`\n" in hint(file_memory, error, action)


@pytest.mark.parametrize(
    "action",
    [
        "",
        'run_query {"table": "items"}',
        "SELECT name FROM items",
        f"echo begun >> log && {QUERY}",
        f"git reset --hard && {QUERY}",
        f"./seed.sh && {QUERY}",
        f"{QUERY} > `date +%F`",
        "sqlite3 shop.db <<EOF\nselect * from items\nEOF",
        f"{QUERY} > {'a' * 300}",
    ],
)
def test_a_command_that_is_unsafe_to_repeat_or_quote_is_left_out(file_memory, action):
    learn(file_memory, QUERY, NO_TABLE, "./seed.sh", QUERY)
    assert "): Run `./seed.sh`\n" in advice(file_memory.fixes(NO_TABLE), action)


def test_a_harmful_command_is_not_handed_back_corrected(file_memory):
    error = "fatal: The current branch dev has no upstream branch."
    learn(file_memory, "git push", error, "git push -u origin dev")
    assert "instead: `git push -u origin dev`" in hint(file_memory, error, "git push")
    assert "--force" not in hint(file_memory, error, "git push --force")


def test_a_second_fix_is_an_alternative(file_memory):
    for script in ("./seed.sh", "./migrate.sh"):
        learn(file_memory, QUERY, NO_TABLE, script, QUERY)
    said = hint(file_memory, NO_TABLE, QUERY)
    assert said.count("instead: `") == said.count("Or else: `") == 1


@pytest.mark.parametrize(
    ("correction", "action", "command"),
    [
        ("Add `-p a`, as in: cargo run -q -p a --bin x", "cargo run --bin y", "run -p a --bin y"),
        ("Add `cd a`, as in: cd a && cargo run", "cargo test", "cd a && cargo test"),
        ("Add `cd a`, as in: cd a && cargo run", "cd b && cargo test", None),
        ("Add `--locked`, as in: cargo run x --locked", "cargo run -- y", None),
        ("Add `--locked`, as in: cargo run --locked", "cargo run --locked", None),
        ("Leave out `--all`, as in: cargo run", "cargo run --all -q", "cargo run -q"),
        ("Leave out `--all`, as in: cargo run", "cargo build; cargo run --all", None),
        ("Quote `*.rs`, as in: cargo run '*.rs'", "cargo run *.rs", None),
    ],
)
def test_where_a_correction_goes(correction, action, command):
    found = applying.corrected(action, "cargo run", correction)
    assert found.endswith(command) if command else not found


def test_a_fix_goes_with_the_script_that_it_runs(home):
    for name in ("seed.sh", "README.md"):
        (home / "work" / name).touch()
    with Memory() as memory:
        learn(memory, QUERY, NO_TABLE, "./seed.sh", QUERY)
        assert memory.fixes(NO_TABLE, QUERY)
        (home / "work" / "seed.sh").unlink()
        assert not memory.fixes(NO_TABLE, QUERY)


@pytest.mark.parametrize("module", [applying, outdated_check, wording])
def test_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
