"""Where a session is split, what a run keeps, and how it is judged."""

import pytest
from transcripts import HOSTS, START, Claude, runs_in

from hardwon import HardwonError, Step

RETRY = "Add retry with backoff to the push command"
FAILED = "FAILED tests/test_push.py::test_retry - KeyError: 'attempts'\n1 failed in 0.2s"
PASSED = "3 passed in 0.2s"


@pytest.mark.parametrize(
    "words",
    [
        "yes",
        "continue",
        "2",
        "ok, go ahead",
        "ok, works. great",
        "no, use exponential delays with jitter",
        "that didn't work, it hangs forever",
        "also log each attempt",
        "make it five attempts instead",
        "can you explain option 2 more?",
        "the tests are failing",
        "commit and push",
        "can you give me a short PR description",
        "the backoff of the push retry is too slow",
    ],
)
def test_steering_stays_with_its_task(read, words):
    (run,) = read(Claude().task(RETRY).task(words))
    assert run.followups == [words]


@pytest.mark.parametrize(
    "words",
    [
        "Translate the checkout page into German",
        "Thanks. Now upgrade the database driver to version 3",
        "New task: document the push command",
        "Write a test that checks invoices are rounded",
        "Stop sending welcome mails to deleted customer accounts",
        "How does the session cookie get signed?",
        "把结账页面翻译成德语",
    ],
)
def test_something_new_starts_a_run(read, words):
    assert [run.task for run in read(Claude().task(RETRY).task(words))] == [RETRY, words]


def test_after_a_night_a_request_is_new_but_a_nudge_is_not(read):
    later = "Print the backoff delay of each push retry"
    session = Claude().task(RETRY).wait(hours=12).task("continue").wait(hours=12).task(later)
    assert [run.task for run in read(session)] == [RETRY, later]


def test_a_prompt_stopped_before_any_work_is_replaced(read):
    session = Claude().ask("Add retyr").ask("[Request interrupted by user]").task(RETRY)
    assert [run.task for run in read(session)] == [RETRY]
    assert read.report.skipped == {"prompt without an answer": 1}


@pytest.mark.parametrize(
    "prompt",
    [
        f"Implement the following plan:\n\n# Plan: {RETRY}\n\nFirst, …",
        f"You are a careful engineer.\n<issue>\n{RETRY}\n</issue>\nFollow the rules.",
        f"# Context from my IDE\n## My request for Codex:\n{RETRY}",
    ],
)
def test_a_task_opens_with_the_request_and_not_its_template(read, prompt):
    assert read(Claude().task(prompt))[0].task.startswith(RETRY)


@pytest.mark.parametrize("host", HOSTS)
def test_a_run_stands_alone_and_is_found_by_all_that_it_holds(read, everywhere, logs, host):
    session = host().ask(RETRY).run("pytest -k flaky", FAILED, code=1).edit("uploader.py")
    (run,) = read(session.run("pytest -k flaky", PASSED).say("Perfect! The delay has jitter now."))
    assert run.text.split("\n") == [
        RETRY,
        "Changed: uploader.py",
        "Failed on: FAILED tests/test_push.py::test_retry - KeyError: 'attempts'",
        "Outcome: success (`pytest -k flaky` passed)",
        "Said: The delay has jitter now.",
    ]
    assert START < run.created < run.ended
    next(logs.iterdir()).unlink()
    assert read() == [run]
    for query in ("backoff", "uploader.py", "flaky", "KeyError attempts", "jitter"):
        assert [hit.id for hit in everywhere.search(query, kind="run")] == [run.id]


def test_the_conclusion_tells_of_the_work_and_not_of_the_chat_around_it(read):
    idea, account = "One could loop. " * 20, "It now tries three times. " * 10
    session = Claude().ask(RETRY).say(idea).ask("yes").edit("a.py")
    session.ask("[Request interrupted by user]").ask("go on")
    session.say(f"All tests pass and lint is clean. {account}").ask("commit").say("Committed.")
    assert read(session)[0].conclusion == f"{account.strip()}\n\nCommitted."


def test_long_output_keeps_its_ends_and_its_error(read):
    noise = "".join(f"compiling unit {n}\n" for n in range(4_000))
    session = Claude().ask(RETRY).run("make", f"{noise}a.c:3:1: error: no type\n{noise}end", code=2)
    failed, passed = read(session.run("make", f"{noise}end"))[0].steps
    assert "a.c:3:1: error: no type" in failed.output
    for step in (failed, passed):
        assert len(step.output) <= 2_000
        assert step.output.startswith("compiling unit 0\n")
        assert step.output.endswith("end")


def test_a_very_long_task_goes_on_in_further_runs(read):
    session = Claude().ask(RETRY)
    for number in range(1_100):
        session.call("Read", {"file_path": f"{number}.py"})
    runs = read(session)
    assert [(run.task, run.step_count) for run in runs] == [(RETRY, n) for n in (500, 500, 100)]
    assert [run.metadata.get("continues") for run in runs] == [None, runs[0].id, runs[0].id]


EDIT = ("edit", "push.py")
PASS, FAIL = ("run", "pytest", PASSED), ("run", "pytest", FAILED, 1)
COMMIT = ("run", "git commit -am x", "[main 1a2b3c4] Retry pushes")
NO_MODULE = ("run", "pytest", "ModuleNotFoundError: No module named 'yaml'", 1)
OTHER_PASS = ("run", "pytest tests/test_pull.py", PASSED)
WRITE_TRIAL = ("call", "Write", {"file_path": "test_it.py", "content": "import push"})
WRITE_HELPER = ("call", "Write", {"file_path": "export.py", "content": "import push"})
TRIAL = ("run", "python test_it.py")
PASSES = "".join(f"(pass) push > case {n} [0.1ms]\n" for n in range(100))
UNSET_BETWEEN_TESTS = (
    f"{PASSES}# Unhandled error between tests\n{'-' * 31}\nerror: Missing QUEUE_URL\n{'-' * 31}\n"
    f"{PASSES} 200 pass\n 0 fail\n 1 error"
)


@pytest.mark.parametrize(
    ("actions", "outcome", "evidence"),
    [
        ([EDIT, ("say", "I fixed it, and all tests pass.")], "unknown", ""),
        ([FAIL, EDIT, PASS], "success", "`pytest` passed"),
        ([PASS, EDIT, FAIL], "failure", "KeyError"),
        ([EDIT, ("run", "pytest | tail", FAILED)], "failure", "KeyError"),
        ([EDIT, FAIL, ("run", "git status", "clean")], "failure", "KeyError"),
        ([EDIT, FAIL, ("run", "ruff check", "ok")], "failure", "KeyError"),
        ([FAIL, EDIT, ("run", "ruff check", "ok")], "unknown", "not run again"),
        ([PASS, EDIT], "unknown", "1 edit came after it"),
        ([EDIT, PASS, ("edit", "README.md")], "success", "`pytest` passed"),
        ([EDIT, PASS, ("run", "ruff check", "a.py:1:1: F401 unused", 1)], "partial", "F401"),
        ([EDIT, COMMIT], "success", 'committed 1a2b3c4 "Retry pushes"'),
        ([EDIT, FAIL, COMMIT], "partial", "committed 1a2b3c4"),
        ([EDIT, ("ask", "perfect, thanks")], "success", "the user said"),
        ([EDIT, PASS, ("ask", "that didn't work")], "failure", "the user said"),
        ([EDIT, ("ask", "it still fails"), EDIT, PASS], "success", "`pytest` passed"),
        ([EDIT, ("ask", "does it work now?")], "unknown", ""),
        ([EDIT, NO_MODULE], "failure", "yaml"),
        ([EDIT, NO_MODULE, ("run", "pip install pyyaml")], "unknown", "yaml"),
        ([EDIT, ("run", "pytest", "OSError: Missing QUEUE_URL", 1)], "unknown", "QUEUE_URL"),
        (
            [EDIT, ("run", "pytest", "OSError: Missing QUEUE_URL", 1), COMMIT],
            "success",
            "inconclusive",
        ),
        ([EDIT, FAIL, ("run", COMMIT[1], FAILED, 1), COMMIT], "success", "committed"),
        ([EDIT, FAIL, ("run", COMMIT[1], "fatal: no user", 128), COMMIT], "partial", "KeyError"),
        (
            [EDIT, ("run", "pytest && mypy .", f"{PASSED}\nFound 2 errors.", 1), ("run", "mypy .")],
            "success",
            "mypy",
        ),
        ([EDIT, NO_MODULE, ("run", "python -c 'import push'")], "unknown", "yaml"),
        (
            [EDIT, ("run", "make lint", "error: dial tcp: no such host", 1)],
            "unknown",
            "no such host",
        ),
        ([EDIT, ("run", "make && ./app --bad", "Error: unknown flag", 1)], "unknown", "flag"),
        ([EDIT, ("run", "make && ./app", "a.c:3:1: error: no type", 2)], "failure", "no type"),
        ([("run", "./up", "Error: down", 1), EDIT, ("run", "./up")], "success", "then passed"),
        ([EDIT, FAIL, OTHER_PASS], "partial", "KeyError"),
        ([EDIT, OTHER_PASS, FAIL], "partial", "test_pull.py` passed"),
        (
            [
                EDIT,
                ("run", "make test", "AssertionError: 1 != 2", 2),
                ("run", "pytest", "OSError: Missing QUEUE_URL", 1),
            ],
            "failure",
            "1 != 2",
        ),
        ([EDIT, PASS, FAIL], "failure", "KeyError"),
        ([EDIT, FAIL, ("run", "pytest tests/test_push.py", PASSED)], "success", "passed"),
        ([EDIT, ("run", "pytest -k retry", FAILED, 1), PASS], "success", "`pytest` passed"),
        ([EDIT, ("run", "pytest a", "ERROR: file not found: a", 4), OTHER_PASS], "success", "pull"),
        ([EDIT, PASS, ("run", "git stash"), FAIL, ("run", "git stash pop")], "success", "passed"),
        ([EDIT, ("run", "git stash && pytest; git stash pop", PASSED)], "unknown", ""),
        ([EDIT, ("run", "git stash"), ("run", "git stash pop && pytest", PASSED)], "success", "py"),
        (
            [("run", "git stash && git rebase main"), PASS, ("run", "git stash pop")],
            "success",
            "passed",
        ),
        ([EDIT, PASS, WRITE_TRIAL, TRIAL], "success", "`pytest` passed"),
        ([EDIT, PASS, WRITE_TRIAL, (*TRIAL, "NameError: no x", 1)], "success", "`pytest` passed"),
        ([EDIT, PASS, WRITE_TRIAL, (*TRIAL, "AssertionError: 1 != 2", 1)], "partial", "1 != 2"),
        ([EDIT, PASS, WRITE_TRIAL], "unknown", "1 edit came after it"),
        ([EDIT, PASS, WRITE_TRIAL, ("run", "rm test_it.py")], "success", "`pytest` passed"),
        ([EDIT, PASS, WRITE_HELPER, ("run", "python export.py")], "success", "`pytest` passed"),
        ([EDIT, PASS, WRITE_HELPER, ("run", "python export.py", "Error", 1)], "unknown", "1 edit"),
        ([PASS, WRITE_HELPER, ("run", "python export.py")], "unknown", "1 edit"),
        ([EDIT, WRITE_TRIAL, TRIAL], "success", "test_it.py"),
        (
            [EDIT, ("run", "python -m pytest", NO_MODULE[2], 1), WRITE_TRIAL, TRIAL],
            "unknown",
            "given up",
        ),
        ([EDIT, PASS, ("run", "cd out && cat > result.json <<E\n{}\nE")], "success", "passed"),
        ([EDIT, ("run", "bun run test", "1 fail", 1), ("run", "bun run lint")], "failure", "test"),
        ([EDIT, ("run", "bun test", UNSET_BETWEEN_TESTS, 1)], "unknown", "QUEUE_URL"),
    ],
)
def test_the_outcome_rests_on_evidence(read, actions, outcome, evidence):
    session = Claude().ask(RETRY)
    for name, *arguments in actions:
        getattr(session, name)(*arguments)
    (run,) = read(session)
    assert run.outcome == outcome
    assert evidence in run.evidence if evidence else not run.evidence


def test_the_words_that_open_the_next_task_judge_the_last(read):
    session = Claude().ask(RETRY).edit("a.py").say("Added.")
    first, _ = read(session.task("Great, thanks. Now translate the checkout page into German"))
    assert first.outcome == "success"


def test_failing_tests_do_not_fail_a_review(read):
    (run,) = read(Claude().ask("Review this branch").run("pytest", FAILED, 1).say("One bug."))
    assert run.outcome == "unknown"


def test_a_program_reports_a_run(memory):
    steps = [
        Step("pytest", FAILED, failed=True),
        {"action": "edit push.py"},
        Step("pytest", PASSED),
    ]
    run = memory.record(RETRY, steps, key="retry")
    assert (run.outcome, run.files, run.project) == ("success", ["push.py"], "shop")
    assert memory.get("retry") == run
    assert memory.record(RETRY, steps, outcome="failure").outcome == "failure"
    scored = [memory.record(RETRY, reward=reward).outcome for reward in (1, 0.5, 0, None)]
    assert scored == ["success", "partial", "failure", "unknown"]
    assert memory.record(RETRY, outcome="unknown").outcome == "unknown"


def test_a_pipe_hides_no_failure_in_a_programs_report(file_memory):
    piped = "pytest | tail"
    assert file_memory.record(RETRY, [Step(piped, FAILED)]).outcome == "failure"
    with file_memory.run(RETRY) as run:
        run.step("cat push.log | tail", FAILED)
        run.step(piped, FAILED)
        run.step("edit push.py")
        run.step(piped, PASSED)
    assert [step.failed for step in file_memory.get(run.id).steps] == [False, True, False, False]
    assert "push.py" in file_memory.fixes(FAILED)[0].remedy


def test_a_refused_call_in_a_programs_report_is_no_error(file_memory):
    refused = Step("pytest", "The user doesn't want to proceed with this tool use.", failed=True)
    run = file_memory.record(RETRY, [refused])
    assert (run.outcome, run.errors) == ("unknown", [])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"task": " "}, "the task is empty"),
        ({"outcome": "great"}, "choose from success, partial, failure"),
        ({"reward": float("nan")}, "from -1 to 1"),
        ({"steps": "pytest"}, "list of steps"),
        ({"steps": [Step("ls"), {"action": "ls", "output": 3}]}, "step 2: output must be text"),
        ({"steps": [{"action": "ls", "faild": True}]}, "unknown field 'faild'"),
    ],
)
def test_a_bad_report_is_refused_whole(file_memory, given, message):
    with pytest.raises(HardwonError, match=message):
        file_memory.record(**{"task": RETRY} | given)
    assert runs_in(file_memory) == []


@pytest.mark.parametrize(
    ("action", "output", "outcome"),
    [
        ("pytest | tail", "no tests ran in 0.01s", "unknown"),
        ("pytest --collect-only", "collected 3 items", "unknown"),
        ("go test -run Nope ./a", "ok  \tshop/a\t0.1s [no tests to run]", "unknown"),
        ("npm test > log &", "", "unknown"),
        ("go test -run X ./...", "ok  \ta\t0.1s [no tests to run]\nok  \tb\t(cached)", "success"),
        ('pytest > log; echo "exit $?"', "exit 1", "failure"),
        ('pytest > log; echo "exit $?"', "exit 0", "success"),
        ("make | grep warning; echo $?", "1", "unknown"),
    ],
)
def test_a_check_counts_by_its_verdict(file_memory, action, output, outcome):
    assert file_memory.record("Mend the cart", [Step(action, output)]).outcome == outcome


def test_a_step_takes_what_subprocess_gives(file_memory):
    [step] = file_memory.record(RETRY, [Step("make", b"caf\xc3\xa9 \xff", failed=2)]).steps
    assert (step.output, step.failed) == ("café \ufffd", True)


def test_a_reward_may_be_numpys(file_memory):
    numpy = pytest.importorskip("numpy")
    run = file_memory.record(RETRY, reward=numpy.float32(0.75))
    assert file_memory.feedback(run.id, numpy.int64(1)).q == pytest.approx(0.825)
    with pytest.raises(HardwonError, match="from -1 to 1"):
        file_memory.feedback(run.id, numpy.float32(2))


@pytest.mark.parametrize(
    "check",
    [
        "docker compose exec -T web bin/rails test",
        "docker run --rm -v .:/app python python -m pytest",
        "kubectl exec web -- pytest -q",
        "uv run --with pytest-cov pytest",
        "conda run -n shop pytest",
        "coverage run -m pytest",
        "pnpm vitest run",
        "./mvnw clean verify",
        "./gradlew :app:testDebugUnitTest",
        "cargo +nightly test",
        "php artisan test",
        "make -j 4",
        "next build",
    ],
)
def test_a_check_is_known_however_it_is_started(file_memory, check):
    run = file_memory.record(RETRY, [Step("edit push.py"), Step(check), Step("./notify")])
    assert run.outcome == "success"


@pytest.mark.parametrize(
    "command", ["pnpm add jest", "docker run --name pytest shop", "docker pull python", "next dev"]
)
def test_to_name_a_checker_is_no_check(file_memory, command):
    assert file_memory.record(RETRY, [Step(command)]).outcome == "unknown"
