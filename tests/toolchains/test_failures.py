"""Whether a step failed, the line that says why, and that line's signature."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon import Step
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.toolchains.failures import cause, shorten, signature
from hardwon.toolchains.verdicts import FAILED, PASSED, UNKNOWN, judge

SOURCE = """\
// Non-fatal: continue
def load(path):
    raise ValueError("Error: no such file")
FAIL = 1
"""
TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/app.py", line 3, in <module>
    raise ValueError(explain(error))
"""


@pytest.mark.parametrize(
    ("action", "output", "code"),
    [
        ("./deploy.sh", "", 2),
        ("go test ./... | tail", "--- FAIL: TestPay (0.01s)\nFAIL", 0),
        ("go run . 2>&1 | head", "panic: nil map", 0),
        ("pytest | tail -1", "==== 2 failed, 8 passed in 1.2s ====", 0),
        ("python a.py; pytest", TRACEBACK + "KeyError: 'id'\n=== 1 passed in 1s ===", 0),
        ("npm test | cat", "Tests:       1 failed, 4 passed", 0),
        ("cargo build 2>&1 | tail", "error[E0308]: mismatched types", 0),
        ("npx tsc | head", "src/a.ts(3,7): error TS2322: Type 'x' is not assignable", 0),
        ("python app.py; echo done", TRACEBACK + "KeyError: 'id'\ndone", 0),
        ("psql -c 'select 1'", 'ERROR: relation "users" does not exist', None),
        ("curl -si localhost/a | head -1", "HTTP/1.1 503 Service Unavailable", 0),
        ("curl -s localhost/a", '{"message": "Not Found"}', 0),
        ("psql -f a.sql", 'psql:a.sql:2: ERROR:  relation "users" does not exist', 0),
        ("node --test | tail", "not ok 1 - adds tax\n1..1", 0),
        ("docker ps", "Cannot connect to the Docker daemon at unix:///a.sock.", 1),
        ("grep -n x gone.txt", "grep: gone.txt: No such file or directory", 2),
        ("cat gone.txt", "cat: gone.txt: No such file or directory", 1),
        ("make && grep x out", "make: *** [all] Error 1", 1),
    ],
)
def test_a_failure_is_seen(action, output, code):
    assert judge(action, output, code) == FAILED


@pytest.mark.parametrize(
    ("action", "output", "code"),
    [
        ("cat app.py", SOURCE, 0),
        ("cat app.py", SOURCE, None),
        ("tail ci.log", "--- FAIL: TestPay (0.01s)", 0),
        ("grep -rn needle .", "", 1),
        ("grep -rn needle .", "Exit code 1", 1),
        ("make | grep warning", "", 1),
        ("diff a b", "< error: one\n> error: two", 1),
        ("npm start", "^C", 130),
        ("pytest | tail", "==== 0 failed, 8 passed ====", 0),
        ("gcc a.c 2>&1 | tail", "a.c:3:7: warning: unused variable 'x'", 0),
        ("prove -v | tail", "not ok 2 - leap years # SKIP no calendar", 0),
        ("curl -s localhost/a", '{"message": "Created"}', 0),
        ("pytest -s | tail", TRACEBACK + "KeyError: 'id'\n=== 1 passed, 2 xfailed in 1s ===", 0),
        ("./retrying.sh", "error: first try failed\nok", 0),
    ],
)
def test_these_are_not_failures(action, output, code):
    assert judge(action, output, code) != FAILED


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        ("Exit code 1\n[lint] ERROR task failed", "a.go:9:2: x is unused (unused)", "1 issues:"),
        (TRACEBACK, "KeyError: 'id'", "make: *** [Makefile:3: run] Error 1"),
        (
            TRACEBACK + "KeyError: 'id'\n\nDuring handling of the above exception, another:\n"
            f"\n{TRACEBACK}",
            "NameError: name 'log' is not defined",
            "",
        ),
        (
            TRACEBACK,
            "ModuleNotFoundError: No module named 'web'",
            f"\nThe above exception was the direct cause of:\n\n{TRACEBACK}ImportError: no start",
        ),
        (
            "Error processing line 1 of x.pth:\n  Traceback (most recent call last):\n"
            "  AttributeError: loader\nRemainder of file ignored",
            "python3: can't open file 'a.py': [Errno 2] No such file or directory",
            "",
        ),
        ("npm ERR! code E404", "npm ERR! 404 Not Found - GET https://r.example/lefty", ""),
        (
            "warning: unused import",
            "error[E0425]: cannot find value `x`",
            "error: could not compile",
        ),
        (
            "=== RUN TestA\n    a_test.go:4: got the expected error\n--- PASS: TestA (0s)\n"
            "=== RUN TestB\n    b_test.go:8: starting",
            "b_test.go:9: total = 3, want 4",
            "--- FAIL: TestB (0s)\nFAIL",
        ),
        (
            "To example:a.git",
            "! [rejected] main -> main (fetch first)",
            "error: failed to push some",
        ),
        ("", 'ERROR:  column "nme" does not exist', "LINE 1: select nme"),
        (
            "[ERROR] [ERROR] Some problems were encountered while processing the POMs:",
            "[FATAL] 'version' is missing. @ line 1, column 10",
            "[ERROR] The build could not read 1 project -> [Help 1]",
        ),
        ("# Subtest: adds tax", "not ok 1 - adds tax", "  error: |-\n    3 !== 2\n# fail 1"),
        ("starting", "the vault is sealed", "exit status 1"),
        ("Unable to read the vault", "Vault Error: name a project", ""),
    ],
)
def test_the_cause_is_not_a_wrappers_line(before, line, after):
    assert cause(f"{before}\n{line}\n{after}") == line


def test_colour_and_windows_line_ends_are_ignored():
    assert cause("ok\r\n\x1b[31mKeyError\x1b[0m: 'id'\r\n") == "KeyError: 'id'"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/a.go:12:3: undefined: Pay", "/home/b/pkg/z.go:7:11: undefined: Pay"),
        ("cannot open /tmp/a1/x.db: locked", r"cannot open C:\Users\b\y.db: locked"),
        ("dial tcp 127.0.0.1:5432: refused", "dial tcp 10.0.0.7:6543: refused"),
        ("port 443 is in use", "port 8080 is in use"),
        ("timed out after 1.5s", "timed out after 2m30s"),
        ("fatal: bad object 3fa9c1e", "fatal: bad object 0b7d44a1c9e2f3a4b5c6"),
        ("fatal: bad object 3fa9c1e", "fatal: bad object 1234567"),
        (
            "job 123e4567-e89b-42d3-a456-426614174000 died",
            "job 00000000-0000-4000-8000-0000000000ab died",
        ),
        ("2026-01-02T03:04:05Z lost the lease", "2027-11-12T13:14:15Z lost the lease"),
        ("lease lost at 2026-01-02T03:04:05.120Z", "lease lost at 2027-11-12T13:14:15Z"),
        ("GET https://a.example/u/1?x=2 failed", "GET https://a.example/u/77 failed"),
        ("ModuleNotFoundError: No module named 'yaml'", "/usr/bin/python3: No module named yaml"),
        ("npm ERR! Missing script: a", "npm error Missing script: a"),
        ('psql:a.sql:2: ERROR:  type "b" is unknown', 'ERROR:  type "b" is unknown'),
        ("bash: line 1: jq: command not found", "zsh:1: command not found: jq"),
    ],
)
def test_details_do_not_change_a_signature(one, other):
    assert signature(one) == signature(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No module named 'yaml'", "No module named 'redis'"),
        ("Cannot find module 'lodash/fp/map'", "Cannot find module 'date-fns/fp/add'"),
        ("Cannot find module 'chart.js'", "Cannot find module 'three.js'"),
        ("fatal error: openssl/ssl.h: No such file", "fatal error: zlib.h: No such file"),
        ("HTTP 404", "HTTP 503"),
        ("request failed with status code 401", "request failed with status code 429"),
        ("error[E0308]: in here", "error[E0425]: in here"),
        ("error TS2304: bad", "error TS2322: bad"),
        ("Table 'shop_1.users' doesn't exist", "Table 'shop_2.users' doesn't exist"),
        ("KeyError: 'id'", "KeyError: 'name'"),
    ],
)
def test_what_tells_errors_apart_is_kept(one, other):
    assert signature(one) != signature(other)


def test_a_long_output_keeps_its_start_end_and_cause():
    output = "start\n" + "ok  pkg\n" * 900 + "a.go:1:2: undefined: x\n" + "ok  pkg\n" * 900 + "end"
    kept = shorten(output, 500)
    assert len(kept) <= 500
    assert kept.startswith("start\n") and kept.endswith("\nend")
    assert cause(kept) == "a.go:1:2: undefined: x"


PIECES = st.sampled_from(
    [
        *"\n '\"\\()|&;<>$#/.:-=`",
        "<<EOF",
        "cd",
        "pytest",
        "error: ",
        "a.py",
        "+ ",
        "git",
        "edit",
        "x",
    ]
)
TEXT = st.lists(PIECES | st.text(max_size=3), max_size=14).map("".join)


@settings(deadline=None, max_examples=200)
@given(st.lists(st.tuples(TEXT, TEXT, st.booleans()), max_size=5), st.integers(0, 80))
def test_any_text_is_accepted(steps, most):
    for action, output, _ in steps:
        assert judge(action, output, None) in (PASSED, FAILED, UNKNOWN)
        assert len(shorten(output * 9, most)) <= most
    assert all(steps[e.start][2] for e in trace_errors([Step(*step) for step in steps]))
