"""Checks: the commands that test, lint, format, type-check and build, as they last worked."""

import pytest

from hardwon import Step


def test_each_kind_of_check_is_told_without_its_plumbing(history):
    history.run(
        "uv run pytest -q 2>&1",
        "uv run ruff check . && uv run ruff format .",
        "uv run mypy src",
        "make build",
        "git status",
        times=2,
    )
    assert history.lines("check") == [
        "Test: `uv run pytest`",
        "Lint: `uv run ruff check .`",
        "Format: `uv run ruff format .`",
        "Type-check: `uv run mypy src`",
        "Build: `make build`",
    ]


def test_one_session_makes_no_custom(history):
    history.run("make test", "make test", "make test")
    assert not history.memory.playbook()


def test_a_folder_and_a_variable_belong_to_the_command(history):
    history.run("cd /gone/shop/api && APP_ENV=test make test", times=2)
    assert history.lines("check") == ["Test: `cd api && APP_ENV=test make test`"]


def test_the_files_of_one_task_are_left_out(history):
    for name in ("cart", "tax", "mail"):
        history.run(f"python3 -m pytest tests/test_{name}.py -k {name}")
    assert history.lines("check") == ["Test: `python3 -m pytest PATH`"]


def test_a_script_that_the_session_wrote_is_no_check(history):
    trial = "python3 test_it.py"
    history.add(*(history.session().edit("test_it.py").run(trial, "ok") for _ in range(4)))
    assert history.lines("check") == []


def test_a_new_way_to_run_a_check_takes_over_the_same_line(history):
    history.run("pytest", times=8)
    (before,) = history.memory.playbook()
    history.run("uv run pytest", times=3)
    (after,) = history.memory.playbook()
    assert (after.id, after.text, after.sessions) == (before.id, "Test: `uv run pytest`", 11)


def test_a_check_that_no_longer_exists_goes_at_once(history):
    history.run("just test", times=3)
    history.run(("just test", "error: Justfile does not contain recipe `test`."))
    assert history.lines("check") == []


def test_a_check_that_finds_fault_stays(history):
    history.run("pytest", times=2)
    history.run(("pytest", "FAILED tests/test_tax.py::test_vat - assert 1 == 2"), times=2)
    assert history.lines("check") == ["Test: `pytest`"]


def test_a_check_that_nobody_runs_any_more_goes(history):
    history.run("tox", times=6)
    history.run("make test", times=20)
    assert history.lines("check") == ["Test: `make test`"]


@pytest.mark.parametrize("command", ["pytest --deselect tests/test_tax.py", "pytest --ignore=e2e"])
def test_a_way_round_a_check_is_not_taught(history, command):
    history.run(command, times=4)
    assert history.lines("check") == ["Test: `pytest PATH`"]


def test_reported_runs_teach_their_own_project_alone(file_memory):
    for task in ("Add tax", "Add shipping"):
        file_memory.record(task, steps=[Step("make test")])
        file_memory.using(project="").record(task, steps=[Step("go vet ./...")])
    assert [str(line) for line in file_memory.playbook()] == ["Test: `make test`"]
    assert not file_memory.using(project="blog").playbook()
