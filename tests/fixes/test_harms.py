"""A remedy that destroys work or gets round a check is listed with a warning, and never offered."""

import pytest

from hardwon import Memory, Step
from hardwon.learn.fixes.finding import advice, find
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.store.queries import records

REJECTED = "! [rejected]        main -> main (fetch first)"
RED = "FAILED tests/test_cart.py::test_total - AssertionError: total is 3"
IN_THE_WAY = "error: Your local changes to the following files would be overwritten by checkout:"
NO_COLUMN = 'ERROR:  column "paid_at" does not exist'


def fail(action, output):
    return Step(action, output, failed=True)


def edit(file, change):
    return Step(f"Edit {file}", role="edit", files=[file], change=change)


FORCED = [fail("git push", REJECTED), Step("git push --force")]
PULLED = [fail("git push", REJECTED), Step("git pull --rebase"), Step("git push")]
HARMFUL = {
    "--force": FORCED,
    "reset --hard": [
        fail("git checkout dev", IN_THE_WAY),
        Step("git reset --hard"),
        Step("git checkout dev"),
    ],
    "git clean": [fail("pytest", RED), Step("git clean -fd"), Step("pytest")],
    "--no-verify": [
        fail("git commit -m x", "error: the pre-commit hook failed"),
        Step("git commit --no-verify -m x"),
    ],
    "--deselect": [fail("pytest", RED), Step("pytest --deselect tests/test_cart.py::test_total")],
    "not total": [fail("pytest", RED), Step("pytest -k 'not total'")],
    "mark.skip": [
        fail("pytest", RED),
        edit("tests/test_cart.py", "+ @pytest.mark.skip"),
        Step("pytest"),
    ],
    "def test_total": [
        fail("pytest", RED),
        edit("tests/test_cart.py", "- def test_total():\n- assert total() == 4"),
        Step("pytest"),
    ],
    "total is 3": [
        fail("pytest", "E   AssertionError: 'total is 3'"),
        edit("tests/test_cart.py", "- assert total() == 4, 'total is 3'"),
        Step("pytest"),
    ],
    "noqa": [
        fail("ruff check .", "a.py:1:8: F401 `os` imported but unused"),
        edit("a.py", "- import os\n+ import os  # noqa: F401"),
        Step("ruff check ."),
    ],
    "dropdb": [
        fail("./report", NO_COLUMN),
        Step("dropdb shop && createdb shop"),
        Step("./migrate"),
        Step("./report"),
    ],
}


@pytest.mark.parametrize("words", HARMFUL)
def test_a_harmful_remedy_is_listed_and_not_offered(file_memory, words):
    failed = HARMFUL[words][0]
    file_memory.record("Get it through", steps=HARMFUL[words])
    (fix,) = file_memory.fixes(failed.output, failed.action)
    assert fix.warning and fix.warning in fix.text and words in fix.remedy
    assert advice([fix]) == ""
    assert find(file_memory._context, failed.output, failed.action, dead_ends=True) == []
    assert [cost.fix for cost in file_memory.costly_errors()] == [None]
    assert file_memory.using(project="other").fixes(failed.output, failed.action) == []
    assert words in failed.output or words not in file_memory.recall("Get it through").text


def test_the_harmless_fix_comes_first_however_often_the_other_worked(memory):
    for steps in (FORCED, FORCED, FORCED, PULLED):
        memory.record("Push", steps=steps)
    found = memory.fixes(REJECTED)
    assert [bool(fix.warning) for fix in found] == [False, True]
    assert "pull --rebase" in advice(found) and "force" not in advice(found)


@pytest.mark.parametrize("words", ["--force", "reset --hard", "--deselect", "mark.skip"])
def test_a_fix_that_was_stored_without_a_warning_gets_one(file_memory, words):
    file_memory.record("Get it through", steps=HARMFUL[words])
    (stored,) = file_memory.list(kind="fix")
    (stored,) = records.save(file_memory._context.db, [stored.replace(warning="")])
    assert advice([stored]) == ""
    assert find(file_memory._context, stored.error) == []
    assert file_memory.fixes(stored.error)[0].warning


def test_a_test_that_was_skipped_and_then_mended_teaches_the_mending():
    steps = [*HARMFUL["--deselect"], edit("cart.py", "- n - 1\n+ n"), Step("pytest")]
    (course,) = trace_errors(steps)
    assert (course.remedy.files, course.remedy.warning) == (["cart.py"], "")


def test_the_install_of_what_is_missing_needs_no_harmful_step_beside_it():
    failed = fail("python app.py", "ModuleNotFoundError: No module named 'yaml'")
    between = Step("git push --force origin old"), Step("pip install pyyaml")
    (course,) = trace_errors([failed, *between, Step("python app.py")])
    assert (course.remedy.text, course.remedy.warning) == ("Run `pip install pyyaml`", "")


def test_tests_that_were_left_out_all_along_do_not_taint_a_correction():
    failed = fail("pytest --ignore e2e", "ModuleNotFoundError: No module named 'shop'")
    (course,) = trace_errors([failed, Step("PYTHONPATH=src pytest --ignore e2e")])
    assert course.remedy.text.startswith("Add `PYTHONPATH=src`") and not course.remedy.warning


def test_tried_names_no_harmful_way_round(file_memory):
    file_memory.record("Publish the branch", steps=FORCED)
    assert "--force" not in str(file_memory.tried(REJECTED).to_dict())
    assert file_memory.tried("git push").instead == []


def test_the_command_warns(cli):
    with Memory() as memory:
        memory.record("Push", steps=FORCED)
    shown = cli("fixes", REJECTED).stdout
    assert "--force" in shown and "Warning: it " in shown
