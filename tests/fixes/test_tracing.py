"""What is made of a run's steps."""

import pytest

from hardwon import Step
from hardwon.capture.reported import check_steps
from hardwon.learn.fixes.tracing import trace_errors

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
RED = "FAILED tests/test_cart.py::test_total - AssertionError: total is 3"


def fail(action, output):
    return Step(action, output, failed=True)


def edit(file, change=""):
    return Step(f"Edit {file}", role="edit", files=[file], change=change)


def remedy_of(*steps):
    remedy = trace_errors(steps)[0].remedy
    return remedy and remedy.text


def test_only_the_needed_install_is_kept():
    assert (
        remedy_of(
            fail("python app.py", NO_YAML),
            Step("cat requirements.txt"),
            Step("python -c 'import sys; print(sys.path)'"),
            Step("mkdir out"),
            Step("pip install rich"),
            Step("pip install pyyaml 2>&1 | tail -1"),
            edit("README.md", "+ Usage"),
            Step("python app.py"),
        )
        == "Run `pip install pyyaml`"
    )


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([Step("pip install pyyaml && pytest")], "Run `pip install pyyaml`"),
        ([Step("source .venv/bin/activate"), Step("pytest -q")], "Run `source .venv/bin/activate`"),
        ([Step("uv run pytest")], "Add `uv run`, as in: uv run pytest"),
    ],
)
def test_other_ways_to_prepare(steps, expected):
    assert remedy_of(fail("pytest", NO_YAML), *steps) == expected


@pytest.mark.parametrize(
    ("action", "error", "later", "change"),
    [
        (
            "python a.py",
            "SyntaxError: invalid syntax",
            "python3 a.py",
            "Replace `python` with `python3`",
        ),
        ("python a.py", "sh: python: not found", "python3 a.py", "Replace `python` with `python3`"),
        (
            "npm run tset",
            'npm error Missing script: "tset"',
            "npm run test",
            "Replace `tset` with `test`",
        ),
        ("cd web && make", "sh: cd: web: No such file or directory", "make", "Leave out `cd web`"),
        ("lint --fast src", "Error: unknown flag: --fast", "lint src", "Leave out `--fast`"),
        ("git push", "fatal: no upstream branch", "git push -u origin a", "Add `-u origin a`"),
        ("npm install", "npm error ERESOLVE conflict", "npm install --force", "Add `--force`"),
        (
            "npm run tests",
            'npm error Missing script: "tests"',
            "npm test",
            "Replace `tests` with `test`",
        ),
        ("g++ -c a.cc", "a.cc:2:8: error: no ‘span’", "g++ -std=c++20 -c a.cc", "Add `-std=c++20`"),
        (
            "tsc --lib es5 a.ts",
            "a.ts(1,5): error TS2550: no 'at'",
            "tsc --lib es2022 a.ts",
            "Replace `es5` with `es2022`",
        ),
        (
            "curl a.test/me",
            "HTTP/1.1 406",
            "curl -H 'Accept: text/csv' a.test/me",
            "Add `-H 'Accept: text/csv'`",
        ),
        (
            "curl http://a:80/x",
            "curl: (7) Failed to connect",
            "curl http://a:81/x",
            "Replace `http://a:80/x` with `http://a:81/x`",
        ),
        ("GET /v1/users", "HTTP 410 Gone", "GET /v2/users", "Replace `/v1/users` with `/v2/users`"),
        (
            "SELECT count(*) FROM people WHERE age > 3",
            "no such table: people",
            "SELECT count(id) FROM person WHERE age > 3",
            "Replace `people` with `person`",
        ),
    ],
)
def test_a_correction_keeps_the_changed_part(action, error, later, change):
    assert remedy_of(fail(action, error), Step(later)) == f"{change}, as in: {later}"


@pytest.mark.parametrize(
    "later",
    [
        Step("git status"),
        Step("pytest tests/test_user.py"),
        Step("pytest -k test_name"),
        Step("pytest || true"),
        Step("pytest | grep -c passed"),
        Step("pytest", "no tests ran in 0.01s"),
        Step("pytest", "The user doesn't want to proceed with this tool use.", failed=True),
        Step("pytest", unknown=True),
        Step("ruff check ."),
    ],
    ids=lambda step: step.action,
)
def test_these_prove_nothing(later):
    (course,) = trace_errors(check_steps([fail("pytest", RED), edit("cart.py"), later]))
    assert course.status in ("open", "unproven") and course.remedy is None


@pytest.mark.parametrize(
    "later",
    ["pytest", "pytest tests/ -v", "pytest -k test_total", "python -m pytest tests", "make test"],
)
def test_a_check_that_covers_the_failure_is_proof(later):
    steps = fail("pytest tests/test_cart.py", RED), edit("cart.py"), Step(later)
    assert remedy_of(*steps) == "Edit cart.py"


@pytest.mark.parametrize(
    ("action", "error", "later"),
    [
        ("python a.py", NO_YAML, "python other.py"),
        ("python a.py", "python: can't open file 'a.py': No such file", "python other.py"),
        ("go mod download a.io/b/v6@v6", "a.io/b/v6@v6: invalid version", "go get a.io/c/v6@v6"),
        ("CACHE=/c go get a.io/b", "go: lookup a.io: no such host", "go get a.io/b"),
        ("gcc -c a1.c", "a1.c:2:3: error: unknown type name", "gcc -c a2.c"),
    ],
)
def test_doing_something_else_is_no_correction(action, error, later):
    assert remedy_of(fail(action, error), Step(later)) is None


def test_a_pass_with_the_work_stashed_is_no_fix():
    assert remedy_of(fail("pytest", RED), Step("git stash"), Step("pytest")) is None


def test_each_error_on_the_way_gets_its_own_remedy():
    found = trace_errors(
        [
            fail("pytest", NO_YAML),
            Step("pip install pyyaml"),
            fail("pytest", RED),
            edit("cart.py", "- n - 1\n+ n"),
            Step("pytest"),
        ]
    )
    assert [e.remedy.text for e in found] == [
        "Run `pip install pyyaml`",
        "Edit cart.py\n  - n - 1\n  + n",
    ]


def test_what_did_not_help_is_not_part_of_the_fix():
    (found,) = trace_errors(
        [
            fail("pytest", NO_YAML),
            Step("pip install yaml-lite"),
            fail("pytest", NO_YAML),
            Step("pip install pyyaml"),
            Step("pytest"),
        ]
    )
    assert (found.remedy.text, found.failures) == ("Run `pip install pyyaml`", 2)
    assert [remedy.text for remedy in found.in_vain] == ["Run `pip install yaml-lite`"]


def test_the_edit_that_bears_on_the_error_is_the_one_shown():
    assert (
        remedy_of(
            fail("go build ./...", "pay/card.go:9:2: undefined: errors"),
            edit("pay/card.go", "- retries := 2\n+ retries := 3"),
            edit("pay/card.go", '+ "errors"'),
            Step("go test ./..."),
        )
        == 'Edit pay/card.go\n  + "errors"'
    )


def test_a_query_that_prepares_for_another_is_its_cure():
    query, cure = "psql -c 'select slug(1)'", "psql -c 'create extension slugs'"
    error = "ERROR:  function slug(integer) does not exist"
    assert remedy_of(fail(query, error), Step(cure), Step(query)) == f"Run `{cure}`"


def test_a_script_that_names_a_missing_program_may_be_mended():
    change = edit("package.json", '- "build": "tsk"\n+ "build": "tsc"')
    steps = fail("npm run build", "sh: 1: tsk: not found"), change, Step("npm run build")
    assert remedy_of(*steps).startswith('Edit package.json\n  - "build": "tsk"')


def test_the_same_fault_in_another_file_does_not_discredit_the_first_edit():
    (found,) = trace_errors(
        [
            fail("go build", "a.go:9:2: undefined: errors"),
            edit("a.go", '+ "errors"'),
            fail("go build", "b.go:4:2: undefined: errors"),
            edit("b.go", '+ "errors"'),
            Step("go build"),
        ]
    )
    assert (found.error[:4], found.remedy.files, found.in_vain) == ("b.go", ["b.go"], [])


def test_a_tests_bare_name_gives_way_to_its_cause():
    bare, why = "--- FAIL: TestPay (0s)", "pay_test.go:9: total = 3, want 4"
    steps = [fail("go test", bare), fail("go test -v", f"{why}\n{bare}"), edit("pay.go")]
    assert [e.error for e in trace_errors([*steps, Step("go test")]) if e.remedy] == [why]


def test_a_bracket_cures_a_syntax_error_but_no_failing_test():
    unclosed = fail("go build", "a.go:9:1: syntax error: unexpected func")
    remedy = remedy_of(unclosed, edit("a.go", "+ return nil\n+ }"), Step("go build"))
    assert remedy == "Edit a.go\n  + return nil\n  + }"
    assert remedy_of(fail("pytest", RED), edit("cart.py", "+ )"), Step("pytest")) is None


def test_striking_out_a_complaint_among_other_work_is_no_fix():
    failed = fail("go test", "a_test.go:9: expected exactly one request, got 2")
    struck = edit("a_test.go", '- t.Fatalf("expected exactly one request, got %d", n)')
    assert remedy_of(failed, edit("a.go", "+ retry = false"), struck, Step("go test")) is None


def test_a_shells_bare_word_of_a_missing_module_names_an_error():
    failed = Step("./report", "No module named openpyxl", True, tool="Bash")
    steps = failed, Step("pip install openpyxl"), Step("./report")
    assert remedy_of(*steps) == "Run `pip install openpyxl`"


def test_a_long_piece_of_work_is_not_a_remedy():
    work = [edit(f"part{n}.py", f"+ step_{n}()") for n in range(12)]
    assert remedy_of(fail("pytest", RED), *work, Step("pytest")) is None


def test_failed_edits_and_looks_for_missing_files_are_no_courses():
    steps = [fail("edit a.py", "Error: text not found"), fail("ls x", "ls: x: No such file")]
    assert trace_errors(steps) == []


@pytest.mark.parametrize(
    ("error", "file", "is_cure"),
    [
        ("ModuleNotFoundError: No module named 'tax'", "tax.py", True),
        ("ModuleNotFoundError: No module named 'shop.tax'", "src/shop/tax/__init__.py", True),
        ("Error: Cannot find module './tax'", "lib/tax.js", True),
        ("ModuleNotFoundError: No module named 'tax'", "syntax.py", False),
    ],
)
def test_a_missing_module_may_be_the_projects_own(error, file, is_cure):
    remedy = remedy_of(fail("make run", error), edit(file, "+ RATE = 0.2"), Step("make run"))
    assert remedy == (f"Create {file}\n  + RATE = 0.2" if is_cure else None)


def test_a_further_named_argument_corrects_a_call():
    refused = fail("send_mail(to='ann')", "SMTPNotSupportedError: STARTTLS is required")
    later = "send_mail(to='ann', tls=True)"
    assert remedy_of(refused, Step(later)) == f"Add `tls=True`, as in: {later}"
    assert remedy_of(refused, Step("send_mail(to='bob')")) is None


@pytest.mark.parametrize(
    "cure", ["renew()", "renew(scope='mail', force=True)", "CREATE TABLE outbox (id int, to text)"]
)
def test_a_remedy_keeps_its_parentheses(cure):
    check = "send_mail(to='ann')"
    refused = fail(check, "SMTPAuthenticationError: bad credentials")
    assert remedy_of(refused, Step(cure), Step(check)) == f"Run `{cure}`"


@pytest.mark.parametrize(
    ("action", "error", "later", "change"),
    [
        ("POST /orders", "currency is required", "POST /orders currency=EUR", "Add `currency=EUR`"),
        (
            'send({"to": "jo"})',
            "Error: subject is required",
            'send({"to": "jo", "subject": "Hi"})',
            'Add `"subject": "Hi"`',
        ),
        (
            'book {"date": "3/4/26"}',
            "Error: date must be ISO 8601",
            'book {"date": "2026-03-04"}',
            "Replace `3/4/26` with `2026-03-04`",
        ),
        (
            "SELECT city, count(*) FROM shop",
            'ERROR: column "shop.city" must appear in the GROUP BY clause',
            "SELECT city, count(*) FROM shop GROUP BY city",
            "Add `GROUP BY city`",
        ),
        (
            "SELECT name FROM users",
            "no such column: name",
            "SELECT full_name FROM users",
            "Replace `name` with `full_name`",
        ),
        (
            "docker-compose up",
            "bash: docker-compose: command not found",
            "docker compose up",
            "Replace `docker-compose` with `docker compose`",
        ),
    ],
)
def test_giving_what_the_error_asks_for_is_a_correction(action, error, later, change):
    assert remedy_of(fail(action, error), Step(later)) == f"{change}, as in: {later}"


@pytest.mark.parametrize(
    ("action", "error", "later"),
    [
        ("POST /orders", "currency is required", "POST /orders note=hello"),
        ('refund {"order_id": "A7"}', "Error: invalid order_id", 'refund {"order_id": "B9"}'),
        ('book {"room": "red"}', "Error: date must be ISO 8601", 'book {"room": "blue"}'),
    ],
)
def test_a_change_that_the_error_did_not_ask_for_is_none(action, error, later):
    assert remedy_of(fail(action, error), Step(later)) is None


def test_a_remedy_names_no_process_by_its_number():
    taken = fail("npm start", "Error: listen EADDRINUSE: address already in use :::3000")
    assert remedy_of(taken, Step("kill -9 4242"), Step("npm start")) == "Run `kill -9 <pid>`"


@pytest.mark.parametrize("runner", ["docker exec web pytest", "pnpm vitest run"])
def test_another_file_proves_nothing_under_any_runner(runner):
    before = fail(f"{runner} tests/test_cart.py", RED), edit("cart.py")
    assert remedy_of(*before, Step(f"{runner} tests/test_user.py")) is None
    assert remedy_of(*before, Step(runner)) == "Edit cart.py"


def test_a_blank_line_in_a_reported_edit_is_passed_over():
    change = edit("cart.py", "- total = a\n\n+ total = a + b")
    remedy = remedy_of(fail("pytest", RED), change, Step("pytest"))
    assert remedy == "Edit cart.py\n  - total = a\n  + total = a + b"
