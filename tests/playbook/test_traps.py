"""Traps: failures that keep coming back, each with what avoids it."""

import pytest

from hardwon.learn.playbook import traps

NO_PYTHON = "bash: line 1: python: command not found"
NO_URL = "RuntimeError: DATABASE_URL is not set"
NO_SERVER = "ConnectionRefusedError: [Errno 111] Connection refused"


def test_a_wrong_launcher(history):
    for script in ("seed.py", "report.py"):
        history.run((f"python {script}", NO_PYTHON), f"python3 {script}")
    assert history.lines("trap") == ["Use `python3`, not `python` (python: command not found)"]


def test_a_trap_goes_when_its_command_works_and_returns_when_it_fails(history):
    history.run(("python seed.py", NO_PYTHON), "python3 seed.py", times=3)
    history.run("python3 seed.py", times=5)
    assert len(history.lines("trap")) == 1, "heeding a warning does not refute it"
    history.run("python report.py", times=2)
    assert history.lines("trap") == []
    history.run(("python seed.py", NO_PYTHON), "python3 seed.py")
    assert len(history.lines("trap")) == 1


def test_a_variable_that_must_be_set(history):
    cured = "DATABASE_URL=sqlite:// make test"
    history.run(("make test", NO_URL), cured, times=2)
    history.run(cured, times=6)
    assert history.lines("trap") == [f"Set `DATABASE_URL=sqlite://` for `make test` ({NO_URL})"]
    history.run("make test", times=3)
    assert history.lines("trap") == []


def test_a_value_that_differs_each_time_is_not_handed_on(history):
    for value in ("one.db", "two.db"):
        history.run(("make test", NO_URL), f"export DATABASE_URL={value} && make test")
    assert history.lines("trap") == [f"Set `DATABASE_URL` for `make test` ({NO_URL})"]


def test_a_command_to_run_first_and_the_right_command_of_a_chain(history):
    chain = "ruff check . && pytest && git status"
    history.run((chain, NO_SERVER), "docker compose up -d db", "pytest", times=2)
    assert history.lines("trap") == [
        f'If `pytest` fails with "{NO_SERVER}", run `docker compose up -d db` first'
    ]


def test_a_lint_rule_that_keeps_firing(history):
    for name in ("os", "json", "re"):
        found = f"app/{name}_tools.py:1:8: F401 [*] `{name}` imported but unused\nFound 1 error."
        if name == "re":
            assert history.lines("trap") == []
        history.run(("ruff check .", found), "ruff check .")
    assert history.lines("trap") == ["Obey lint rule `F401` (… imported but unused)"]
    assert history.lines("check") == ["Lint: `ruff check .`"]
    history.run("ruff check .", times=traps.OCCASIONAL)
    assert history.lines("trap") == []


def test_a_formatter_to_run_before_the_linter(history):
    unformatted = "Would reformat: app/cart.py\n1 file would be reformatted"
    history.run(("make lint", unformatted), "make fmt", "make lint", times=3)
    assert history.lines("trap") == ["Run `make fmt` before `make lint`, which fails on formatting"]


def test_a_command_that_a_hook_denies(history):
    denial = "PreToolUse:Bash hook error: [.claude/guard.sh]: Add packages with uv, not pip"
    for name in ("httpx", "rich"):
        command = {"command": f"cd api && pip install {name}"}
        history.add(history.session().call("Bash", command, denial, error=True))
    assert history.lines("trap") == [
        "Don't run `pip install`: a rule denies it (Add packages with uv, not pip)"
    ]


def test_a_check_that_only_waited_for_approval_is_not_forbidden(history):
    call = ("Bash", {"command": "make test"}, "This command requires approval")
    history.add(*(history.session().call(*call, error=True) for _ in range(4)))
    assert history.lines("trap") == []


def test_a_hosts_tool_that_does_not_exist(history):
    call = ("Skill", {"skill": "deploy"}, "<tool_use_error>Unknown skill: deploy</tool_use_error>")
    history.add(*(history.session().call(*call, error=True) for _ in range(2)))
    assert history.lines("trap") == [
        "Don't call `Skill deploy`; do the work without it (Unknown skill: deploy)"
    ]


@pytest.mark.parametrize(
    ("command", "error", "advice"),
    [
        ("tree src", "bash: tree: command not found", "Don't count on `tree`"),
        ("ls src/*.kt", "zsh:1: no matches found: src/*.kt", "Quote patterns"),
        ("ls --group src", "ls: unrecognized option '--group'", "Leave out `--group` with `ls`"),
        ("git commit -m x", "app.py:1:8: F401 `os` imported but unused", "Run the checks before"),
    ],
)
def test_errors_that_show_their_own_remedy(history, command, error, advice):
    history.run((command, error), times=3)
    assert any(line.startswith(advice) for line in history.lines("trap"))


def test_a_folder_that_is_not_where_the_agent_thinks(history):
    lost = "bash: line 1: cd: api: No such file or directory"
    history.run(("cd api && make test", lost), "make test", times=3)
    assert history.lines("trap")[0].startswith("Use absolute paths")


@pytest.mark.parametrize(
    ("command", "error", "cure"),
    [
        ("git pull", "error: Your local changes would be overwritten", "git reset --hard"),
        ("make test", NO_SERVER, "sudo rm -rf /var/lib/db"),
        ("make test", NO_SERVER, "docker compose down -v"),
        ("make test", "PermissionError: [Errno 13] Permission denied", "sudo make test"),
        ("git commit -m x", "error: hook declined", "git commit --no-verify -m x"),
        ("pytest", "RuntimeError: the payment sandbox is down", "pytest --ignore=tests/pay"),
        ("pytest", "RuntimeError: the payment sandbox is down", "python -m unittest tests.tax"),
    ],
)
def test_what_does_harm_or_checks_less_is_never_the_remedy(history, command, error, cure):
    history.run((command, error), cure, command if "--no-verify" not in cure else "true", times=4)
    said = " ".join(history.lines("trap"))
    assert not any(
        word in said for word in ("reset", "sudo", "rm ", "down -v", "no-verify", "ignore")
    )
    assert "unittest" not in said


def test_ordinary_red_tests_and_slips_make_no_trap(history):
    for name in ("cart", "tax", "mail", "feed", "stock"):
        session = history.session()
        session.run("pytest", f"FAILED tests/test_{name}.py::test_it - assert 1 == 2", code=1)
        session.edit(f"{name}.py").run("pytest", "SyntaxError: invalid syntax", code=1)
        session.run("cat notes.txt", "cat: notes.txt: No such file or directory", code=1)
        history.add(session.edit(f"{name}.py").run("pytest", "4 passed"))
    assert history.lines("trap") == []


def test_a_failure_that_no_session_cures_is_told_without_warning_off_the_check(history):
    error = "TimeoutError: the currency feed did not answer"
    history.run(("pytest", error), times=4)
    assert history.lines("trap") == [
        f'If `pytest` fails with "{error}", your change may not be why: it often does'
    ]


def test_many_failures_in_one_session_are_one(history):
    history.run(*[("python seed.py", NO_PYTHON), "python3 seed.py"] * 5)
    assert history.lines("trap") == []


@pytest.mark.parametrize(
    ("check", "output", "rule"),
    [
        (
            "npx eslint .",
            "/gone/shop/a.js\n  3:7  error  'x' is defined but never used  no-unused-vars\n",
            "`no-unused-vars` ('x' is defined but never used)",
        ),
        (
            "bundle exec rubocop",
            "app/cart.rb:3:5: C: [Correctable] Style/StringLiterals: Prefer single-quoted strings.",
            "`Style/StringLiterals` (Prefer single-quoted strings)",
        ),
        (
            "cargo clippy -- -D warnings",
            "error: unneeded `return` statement\n --> src/cart.rs:2:5\n  |\n2 |     return 1;\n"
            "  = help: for further information visit"
            " https://rust-lang.github.io/rust-clippy/master/index.html#needless_return\n"
            "  = note: `-D clippy::needless-return` implied by `-D warnings`\n\n"
            "error: could not compile `shop` (lib) due to 1 previous error",
            "unneeded `return` statement",
        ),
    ],
)
def test_the_rules_of_other_linters(history, check, output, rule):
    history.run((check, output), check, times=3)
    (line,) = history.lines("trap")
    assert line.startswith("Obey lint rule") and rule in line


@pytest.mark.parametrize(
    ("failed", "error", "then", "told"),
    [
        ("gradle test", "bash: gradle: command not found", ["./gradlew test"], "`./gradlew"),
        ("mvn test", "bash: mvn: command not found", ["./mvnw test"], "`./mvnw"),
        (
            "rspec",
            "bash: rspec: command not found",
            ["bundle exec rspec"],
            "Use `bundle exec rspec`, not `rspec`",
        ),
        (
            "npm test",
            "sh: 1: vitest: not found",
            ["npm ci", "npm test"],
            "run `npm ci` first",
        ),
        (
            "npm install left-pad",
            'npm error code EUNSUPPORTEDPROTOCOL\nnpm error Unsupported URL Type "workspace:"',
            ["pnpm add left-pad"],
            "not with npm",
        ),
        (
            "npm run tests",
            'npm error Missing script: "tests"',
            ["npm run test:unit"],
            "`npm run test:unit`",
        ),
        (
            "pytest",
            "ModuleNotFoundError: No module named 'shop'",
            ["PYTHONPATH=src pytest"],
            "Set `PYTHONPATH=src` for `pytest`",
        ),
        (
            "pytest",
            "ModuleNotFoundError: No module named 'httpx'",
            ["source .venv/bin/activate && pytest"],
            "`source .venv/bin/activate`",
        ),
        (
            "npm test",
            'npm error Missing script: "test"',
            ["cd web && npm test"],
            "in `web`",
        ),
        (
            "docker-compose up -d",
            "bash: docker-compose: command not found",
            ["docker compose up -d"],
            "Use `docker compose`, not `docker-compose`",
        ),
    ],
)
def test_cures_in_other_toolchains(history, failed, error, then, told):
    history.run((failed, error), *then, times=3)
    (line,) = history.lines("trap")
    assert told in line and "left-pad" not in line


def test_a_strict_compilers_rule_but_not_its_everyday_errors(history):
    output = (
        "a.py:3: error: Function is missing a type annotation  [no-untyped-def]\n"
        'a.py:9: error: Name "total" is not defined  [name-defined]'
    )
    history.run(("mypy .", output), "mypy .", times=4)
    assert history.lines("trap") == [
        "Obey compiler rule `no-untyped-def` (Function is missing a type annotation)"
    ]
