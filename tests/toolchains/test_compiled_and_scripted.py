"""Whole reports of the compilers, build tools and test runners, where several rules must agree."""

import pytest

from hardwon.toolchains import harm, symptoms
from hardwon.toolchains.commands import check_kind
from hardwon.toolchains.failures import cause, signature
from hardwon.toolchains.verdicts import FAILED, PASSED, UNKNOWN, judge

NO_DOC_TESTS = """
running 0 tests

test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

"""
TESTS_SKIPPED = "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS\n"
SUREFIRE = """\
[INFO] Running shop.CartTest
java.lang.IllegalStateException: no price
\tat shop.CartTest.logs(CartTest.java:5)
[ERROR] adds(shop.CartTest)  Time elapsed: 0.08 s  <<< FAILURE!
java.lang.AssertionError: expected:<4> but was:<3>
\tat shop.CartTest.adds(CartTest.java:4)
"""
CLIPPY = """\
error: unneeded `return` statement
 --> src/main.rs:1:30
  |
1 | fn f(v: &Vec<u8>) -> usize { return v.len(); }
  |                              ^^^^^^^^^^^^^^
  |
  = help: for further information visit rust-clippy/index.html#needless_return
  = note: `-D clippy::needless-return` implied by `-D warnings`
"""


@pytest.mark.parametrize(
    ("action", "output", "verdict"),
    [
        ("cargo test 2>&1 | tail -5", NO_DOC_TESTS, PASSED),
        ("cargo test", f"     Running unittests src/main.rs\n{NO_DOC_TESTS}", UNKNOWN),
        ("cargo test 2>&1 | head -1", "    Finished `test` profile [x] target(s) in 1s", UNKNOWN),
        ("mvn package -DskipTests", TESTS_SKIPPED, PASSED),
        ("mvn test -DskipTests", TESTS_SKIPPED, UNKNOWN),
        ("mvn compile 2>&1 | tail -1", "\x1b[0m\x1b[0m\n", UNKNOWN),
        ("gradle build 2>&1 | tail -1", "1 actionable task: 1 executed\n", UNKNOWN),
        ("ruby a.rb 2>&1 | tail -1", "\tfrom a.rb:1:in `<main>'\n", UNKNOWN),
        ("rspec 2>&1 | head -2", "Cart\nError: connection refused\n", UNKNOWN),
        ("rspec --fast 2>&1 | tail", "invalid option: --fast\n", FAILED),
        (
            "rubocop -a | tail",
            "1 file inspected, 2 offenses detected, 2 offenses corrected",
            PASSED,
        ),
        (
            "rubocop -a | tail",
            "1 file inspected, 4 offenses detected, 3 offenses corrected",
            FAILED,
        ),
    ],
)
def test_the_verdict(action, output, verdict):
    assert judge(action, output, 0) == verdict


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CLIPPY, "error: unneeded `return` statement"),
        (SUREFIRE, "[ERROR] Failures:\n[ERROR]   CartTest.adds:4 expected:<4> but was:<3>"),
        (
            "/usr/bin/ld: cannot find -lpq: No such file or directory",
            "ld.lld: error: unable to find library -lpq",
        ),
        (
            "main.c:(.text+0xa): undefined reference to `total'",
            "  = note: rust-lld: error: undefined symbol: total",
        ),
        (
            "Cart.java:4: error: cannot find symbol\n  f(totl);\n    ^\n  symbol:   variable totl",
            "[ERROR] /a/Order.java:[9,3] cannot find symbol\n[ERROR]   symbol:   variable totl",
        ),
        (
            "a.rb:1:in `<main>': uninitialized constant Cart (NameError)",
            "rake aborted!\nNameError: uninitialized constant Cart",
        ),
        (
            'PHP Fatal error:  Uncaught Error: Class "Cart" not found in /a/a.php:2',
            'There was 1 error:\n\n1) CartTest::testTotal\nError: Class "Cart" not found',
        ),
    ],
)
def test_one_error_has_one_signature_whoever_reports_it(one, other):
    assert signature(cause(one)) == signature(cause(other))


def test_each_of_ghcs_errors_has_its_own_signature():
    messages = [
        "Variable not in scope:\n      render :: String",
        "Variable not in scope:\n      total :: Int",
        "• Couldn't match type ‘Bool’ with ‘[Char]’",
        "• No instance for (Show Cart) arising from a use of ‘print’",
        "Could not find module ‘Data.Aeson’",
    ]
    found = {signature(cause(f"Main.hs:1:8: error:\n    {text}\n  |")) for text in messages}
    assert len(found) == len(messages)


def test_a_lint_takes_its_file_and_rule_from_the_lines_below_it():
    line = cause(CLIPPY)
    assert (symptoms.source_file(line), symptoms.code(line)) == ("main.rs", "needless_return")
    assert "fn f(v: &Vec<u8>) -> usize { return v.len(); }" in symptoms.quoted_source(line, CLIPPY)


@pytest.mark.parametrize(
    ("action", "kind"),
    [
        (r".\gradlew.bat :app:testDebugUnitTest", "test"),
        ("mvnw.cmd -q -pl api clean verify", "test"),
        ("cargo +nightly clippy --all-targets -- -D warnings", "lint"),
        ("cargo nextest run -p shop", "test"),
        ("cmake --build build -j 4", "build"),
        ("make -C build -j4", "build"),
        ("bundle exec rake spec", "test"),
        ("bin/rails test test/models", "test"),
        ("php artisan test --filter Cart", "test"),
        ("php vendor/bin/phpunit -v", "test"),
        ("php vendor/bin/phpstan analyse -l 5", "typecheck"),
        ("mix format --check-formatted", "format"),
        ("clang-format --dry-run --Werror a.c", "format"),
        ("clang-format -i a.c", None),
        ("make -n test", None),
        ("cargo run", None),
    ],
)
def test_the_kind_of_check(action, kind):
    assert check_kind(action) == kind


@pytest.mark.parametrize(
    "action",
    [
        "cargo clean",
        "make clean",
        "./gradlew clean build",
        "mvn clean test",
        "mix deps.clean --all",
    ],
)
def test_to_clean_a_build_loses_no_work(action):
    assert harm.of_command(action) == ""


@pytest.mark.parametrize(
    "action",
    [
        "./mvnw install -Dmaven.test.skip=true",
        "gradlew.bat build -x :app:test",
        "cargo test -- --skip adds",
        "RAILS_ENV=test bundle exec rails db:drop db:create",
        "./vendor/bin/sail artisan migrate:fresh",
    ],
)
def test_harm_shows_behind_a_wrapper(action):
    assert harm.of_command(action)


@pytest.mark.parametrize("make", ["make", "gmake", "make[1]", "mingw32-make"])
@pytest.mark.parametrize("ending", ["Error 1", "Segmentation fault"])
def test_an_error_that_make_ignored_is_noise(make, ending):
    output = f"{make}: [Makefile:2: all] {ending} (ignored)\nwrote shop"
    assert judge("make | tail", output, 0) == PASSED
    assert cause(output) == "wrote shop"
