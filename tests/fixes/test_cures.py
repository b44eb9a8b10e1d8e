"""What gets the credit for a pass: all the parts of a cure, and nothing beside it."""

import pytest

from hardwon import Step
from hardwon.learn.fixes.tracing import trace_errors

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
NO_ASYNC = "E   RuntimeError: async def functions are not natively supported"
NO_TABLE = "Error: in prepare, no such table: invoices"
RED = "FAILED tests/test_cart.py::test_total - AssertionError: total is 3"


def fail(action, output):
    return Step(action, output, failed=True)


def edit(file, change):
    return Step(f"Edit {file}", role="edit", files=[file], change=change)


def remedy_of(*steps):
    remedy = trace_errors(steps)[0].remedy
    return remedy and remedy.text


INSTALL, SETTING = Step("pip install pytest-asyncio"), edit("pytest.ini", "+ asyncio_mode = auto")


@pytest.mark.parametrize(
    "between",
    [
        [INSTALL, SETTING],
        [INSTALL, fail("pytest", NO_ASYNC), SETTING],
        [SETTING, fail("pytest", NO_ASYNC), INSTALL],
        [SETTING, fail("pytest", "ERROR: Unknown config option: asyncio_mode"), INSTALL],
    ],
)
def test_a_cure_in_two_parts_is_one_fix_and_no_dead_end(file_memory, between):
    file_memory.record("Test", steps=[fail("pytest", NO_ASYNC), *between, Step("pytest")])
    (fix,) = file_memory.fixes(NO_ASYNC, dead_ends=True)
    assert "pip install pytest-asyncio" in fix.remedy and "asyncio_mode = auto" in fix.remedy


def test_a_listed_dependency_comes_with_its_install():
    listed = edit("pyproject.toml", '+ "pyyaml>=6",')
    text = remedy_of(fail("pytest", NO_YAML), listed, Step("uv sync"), Step("pytest"))
    assert text == 'Edit pyproject.toml\n  + "pyyaml>=6",\nRun `uv sync`'


@pytest.mark.parametrize(
    "detour",
    [
        [fail("pytest --cache-clear", NO_YAML)],
        [fail("pytest --cache-clear", NO_YAML), fail("python -B -m pytest", NO_YAML)],
        [fail("pytest --frobnicate", "pytest: error: unrecognized arguments: --frobnicate")],
        [fail("PYTHONPATH=old pytest", "ModuleNotFoundError: No module named 'six'")],
        [Step("pip install rich"), fail("pytest", NO_YAML)],
    ],
)
@pytest.mark.parametrize(
    "cure", [[Step("PYTHONPATH=vendor pytest")], [Step("pip install pyyaml"), Step("pytest")]]
)
def test_a_detour_leaves_the_fix_as_it_is(file_memory, detour, cure):
    file_memory.record("Test", steps=[fail("pytest", NO_YAML), *detour, *cure])
    found = file_memory.fixes(NO_YAML, action="pytest")
    assert [fix.remedy for fix in found] == [remedy_of(fail("pytest", NO_YAML), *cure)]


def test_an_edit_that_was_taken_back_gets_no_credit():
    steps = [
        fail("pytest", RED),
        edit("cart.py", "- total = n\n+ total = m"),
        fail("pytest", "E   NameError: name 'm' is not defined"),
        edit("cart.py", "- total = m\n+ total = n"),
        edit("tax.py", "- rate = 0\n+ rate = 1"),
        Step("pytest"),
    ]
    assert trace_errors(steps)[0].remedy.files == ["tax.py"]


@pytest.mark.parametrize(
    ("check", "error", "mend"),
    [
        ("ruff check .", "a.py:1:8: F401 [*] `os` imported but unused", "ruff check --fix ."),
        ("ruff format --check .", "Would reformat: a.py", "ruff format ."),
        ("ruff format --check .", "Would reformat: a.py", "ruff format a.py"),
        ("make lint", "a.py:1:1: I001 [*] Import block is un-sorted", "make lint-fix"),
    ],
)
def test_a_tools_own_mending_is_the_fix(check, error, mend):
    assert remedy_of(fail(check, error), Step(mend), Step(check)) == f"Run `{mend}`"


def test_laying_out_a_file_by_hand_is_no_fix():
    failed = fail("ruff format --check .", "Would reformat: a.py")
    (course,) = trace_errors([failed, edit("a.py", "- x=1\n+ x = 1"), Step(failed.action)])
    assert (course.status, course.remedy) == ("passed", None)


def test_a_missing_task_gives_way_to_its_namesake():
    failed = fail("npm test", 'npm error Missing script: "test"')
    assert remedy_of(failed, Step("npm run test:fast")).startswith(
        "Replace `test` with `run test:fast`"
    )
    assert remedy_of(failed, Step("npm run deploy")) is None
    assert remedy_of(failed, Step("npm run test:fast"), Step("npm test")) is None


@pytest.mark.parametrize(
    "later",
    [
        "git commit -m 'fix: round the total'",
        "git commit -m \"$(cat <<'EOF'\nfix: round the total\n\nIt was off.\nEOF\n)\"",
    ],
)
def test_a_message_that_a_hook_wanted_otherwise(later):
    failed = fail("git commit -m 'Round the total'", "error: the subject needs a type")
    assert remedy_of(failed, Step(later)).endswith('as in: git commit -m "fix: round the total"')


@pytest.mark.parametrize(
    ("before", "error", "after", "change"),
    [
        ('{"to": "A"}', "422: zone_missing", '{"zone": "EU", "to": "A"}', 'Add `"zone": "EU"`'),
        ('{"to": "A"}', "HTTP 400", '{"to": "A", "zone": "EU"}', 'Add `"zone": "EU"`'),
        ('{"kg": "2"}', "kg: not a number", '{"kg": 2}', 'Replace `"2"` with `2`'),
        ('{"dest": "A"}', "unknown field dest", '{"target": "A"}', "Replace `dest` with `target`"),
        ('{"to": "A", "rush": true}', "rush is not allowed", '{"to": "A"}', "Leave out `rush`"),
        (
            '{"box": {"size": "xl"}}',
            "bad boxSize",
            '{"box": {"size": "L"}}',
            "Replace `xl` with `L`",
        ),
        ('{"to": "A"}', "HTTP 400", '{"to": "B"}', None),
        ('{"to": "A"}', "zone is required", '{"to": "A", "note": "hi"}', None),
        ('{"parcel_id": "7", "kg": 9}', "kg too high", '{"parcel_id": "8", "kg": 1}', None),
    ],
)
def test_the_arguments_of_a_call(before, error, after, change):
    expected = change and f"{change}, as in: ship {after}"
    assert remedy_of(fail(f"ship {before}", error), Step(f"ship {after}")) == expected


@pytest.mark.parametrize(
    "bystander",
    [
        Step("sqlite3 app.db .schema"),
        Step("sqlite3 app.db 'select name from sqlite_master'"),
        Step("rtk git status"),
        Step("npm version patch"),
        Step("git commit -am 'Work on invoices'"),
        Step("curl localhost:8000/health"),
        Step("mkdir notes"),
        edit("package.json", '- "version": "1.0.0",\n+ "version": "1.0.1",'),
    ],
    ids=lambda step: step.action,
)
def test_looks_and_bystanders_get_no_credit(bystander):
    query = "sqlite3 app.db 'select * from invoices'"
    steps = fail(query, NO_TABLE), bystander, Step("sh schema.sh"), Step(query)
    assert remedy_of(*steps) == "Run `sh schema.sh`"
    assert trace_errors([fail("pytest", RED), bystander, Step("pytest")])[0].status != "fixed"


@pytest.mark.parametrize("cure", ["lsof -ti:8000 | xargs kill", "sqlite3 app.db < schema.sql"])
def test_a_command_keeps_what_feeds_it(cure):
    failed = fail("./serve", "OSError: [Errno 98] Address already in use")
    assert remedy_of(failed, Step(f"{cure} 2>&1 | tail"), Step("./serve")) == f"Run `{cure}`"


def test_a_form_that_only_prepared_for_the_action_is_a_command():
    failed = fail("cmake --build out", "Error: /app/out is not a directory")
    assert remedy_of(failed, Step("cmake -B out"), Step(failed.action)) == "Run `cmake -B out`"


def test_a_step_that_got_its_permission_is_not_flaky():
    failed = fail("git add .", "fatal: Unable to create '.git/index.lock': Operation not permitted")
    assert [course.status for course in trace_errors([failed, Step("git add .")])] == ["passed"]


def test_an_agents_own_trial_script_teaches_nothing():
    failed = Step("python repro_tax.py", "NameError: name 'tax' is not defined", True, tool="Bash")
    assert remedy_of(failed, edit("repro_tax.py", "+ tax = 1"), Step(failed.action)) is None


def test_files_that_a_hook_mended_are_added_again():
    failed = fail("git commit -m x", "black....Failed\n- files were modified by this hook")
    assert remedy_of(failed, Step("git add -u"), Step(failed.action)) == "Run `git add -u`"


def test_a_script_may_have_to_run_as_a_module():
    error = "ImportError: attempted relative import with no known parent package"
    text = remedy_of(fail("python shop/cart.py", error), Step("python -m shop.cart"))
    assert text.startswith("Replace `shop/cart.py` with `-m shop.cart`")


def test_a_change_of_folder_takes_no_credit_from_an_install():
    steps = fail("cd /app && pytest", NO_YAML), Step("uv sync"), Step("pytest")
    assert remedy_of(*steps) == "Run `uv sync`"


def test_the_failing_command_is_not_its_own_fix():
    failed = fail("./deploy | tail", "error: the upload was cut short")
    (course,) = trace_errors([failed, Step("./deploy | grep cut", unknown=True), Step("./deploy")])
    assert course.status == "flaky"


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ([], "open"),
        ([Step("pytest", refused="user")], "open"),
        ([Step("pytest | grep cart", unknown=True)], "unproven"),
        ([fail("pytest", NO_YAML)], "unproven"),
        ([*(Step(f"./step{n}") for n in range(50)), Step("pytest")], "passed"),
        ([*(Step(f"./step{n}") for n in range(50)), fail("pytest", RED)], "unproven"),
    ],
)
def test_a_course_is_open_only_if_its_action_never_ran_again(later, status):
    course = trace_errors([fail("pytest", RED), edit("cart.py", "+ n += 1"), *later])[0]
    assert (course.status, course.remedy) == (status, None)


SATISFIED = "Requirement already satisfied: pyyaml in /usr/lib (6.0)\n\n[notice] A new pip is out"


@pytest.mark.parametrize(
    ("install", "said"),
    [
        ("pip install pyyaml", SATISFIED),
        ("uv pip install pyyaml", "Using Python 3.12\nAudited 1 package in 2ms"),
        ("pnpm install", "Already up to date\nDone in 17ms using pnpm v12.31.0"),
        ("yarn install", "[1/4] Resolving packages...\nsuccess Already up-to-date."),
        ("apt-get install python3-yaml", "0 upgraded, 0 newly installed, 0 to remove"),
    ],
)
def test_an_install_with_nothing_to_do_gives_way_to_another_change(install, said):
    failure, idle, again = (
        fail("python app.py", NO_YAML),
        Step(install, said),
        Step("python app.py"),
    )
    cure = Step("source .venv/bin/activate")
    assert remedy_of(failure, idle, cure, again) == f"Run `{cure.action}`"
    assert remedy_of(failure, idle, edit("README.md", "+ Hi"), again) == f"Run `{install}`"


@pytest.mark.parametrize(
    "pipe",
    ["| tail -3", "| tee pip.log", "| head -50", "| grep -v WARNING", "> log 2>&1; tail log"],
)
def test_an_install_is_seen_to_do_nothing_through_a_pipe_that_keeps_its_end(pipe):
    idle, cure = Step(f"pip install pyyaml {pipe}", SATISFIED), Step("source .venv/bin/activate")
    steps = [fail("python app.py", NO_YAML), idle, cure, Step("python app.py")]
    assert remedy_of(*steps) == f"Run `{cure.action}`"


@pytest.mark.parametrize(
    "installs",
    [
        [Step("pip install pyyaml")],
        [Step("pip install pyyaml", f"Collecting pyyaml\n{SATISFIED}")],
        [Step("pip install pyyaml", f"{SATISFIED}\n[…]\nWARNING: run as root")],
        [Step("pip install pyyaml | head -1", SATISFIED)],
        [Step("pip install pyyaml | grep already", SATISFIED)],
        [Step("pip install -q pyyaml; tail old.log", SATISFIED)],
        [Step("pip install pyyaml", "Collecting pyyaml"), Step("pip install pyyaml", SATISFIED)],
        [Step("git pull && pip install pyyaml", "Already up to date.\nCollecting pyyaml")],
        [Step("pnpm add yaml", "Already up to date\n\ndependencies:\n+ yaml 2.4.0")],
        [Step("apt install --reinstall pyyaml", "0 upgraded, 0 newly installed, 1 reinstalled")],
    ],
)
def test_an_install_that_may_have_done_something_keeps_its_credit(installs):
    steps = [fail("python app.py", NO_YAML), *installs, Step("source .env"), Step("python app.py")]
    assert remedy_of(*steps).endswith("yaml`")


def test_a_missing_package_is_one_error_under_any_module_that_python_runs(file_memory):
    def missing(module):
        inner = f"ModuleNotFoundError: No module named '{module.partition('.')[0]}'"
        return (
            f"/usr/bin/python3: Error while finding module specification for '{module}' ({inner})"
        )

    failure = fail("python3 -m shop.report", missing("shop.report"))
    file_memory.record("Report", [failure, Step("pip install -e ."), Step(failure.action)])
    for error in (missing("shop.export"), "ModuleNotFoundError: No module named 'shop'"):
        assert [fix.remedy for fix in file_memory.fixes(error)] == ["Run `pip install -e .`"]


@pytest.mark.parametrize("said", ["added 3 packages in 1s", "up to date in 465ms"])
def test_an_install_that_the_failed_action_ran_too_is_no_cure(said):
    failure = fail("npm install && npm test", "Error: Cannot find module 'lodash'")
    [trace] = trace_errors([failure, Step("npm install", said), Step(failure.action)])
    assert trace.status == "flaky"


def test_an_install_keeps_its_place_in_a_cure_when_it_is_run_again():
    again = Step(INSTALL.action, "Requirement already satisfied: pytest-asyncio in /usr/lib (1.0)")
    once = [fail("pytest", NO_ASYNC), INSTALL, SETTING, fail("pytest", NO_ASYNC)]
    text = remedy_of(*once, again, Step("pytest"))
    assert text == "Run `pip install pytest-asyncio`\nEdit pytest.ini\n  + asyncio_mode = auto"
