"""No fix is kept where the steps leave it in doubt, and none is shown in a misleading part."""

import pytest

from hardwon import Step
from hardwon.learn.fixes import actions, courses
from hardwon.toolchains import failures

TOTAL = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:3: total = 3, want 4\n"
RATE = "--- FAIL: TestRate (0.00s)\n    tax_test.go:8: unexpected `zeroRate`\n"
TEST = "go test ./..."


def run(action, output=""):
    return Step(action, output, failed=bool(output), tool="Bash")


def edit(file, *lines):
    return Step(f"Edit {file}", tool="Edit", role="edit", files=[file], change="\n".join(lines))


def remedy_of(*steps):
    remedy = courses(steps)[0].remedy
    return remedy and remedy.text


SUM, ZERO = edit("cart.go", "- n := 0", "+ n := 1"), edit("tax.go", "- zeroRate()", "+ full()")


def test_an_edit_that_nothing_points_at_is_shown_whole_or_not_at_all():
    lines = ["- old()", "+ if ok {", *(f"+ step{n}()" for n in range(7)), "+ }"]
    long = edit("cart.go", *lines)
    assert remedy_of(run(TEST, TOTAL), long, run(TEST)).split("\n  ")[1:] == lines
    more = edit("sum.go", "- a()", "+ b()", "+ c()")
    assert remedy_of(run(TEST, TOTAL), long, more, run(TEST)) is None


def test_of_several_faults_each_gets_only_the_edit_that_it_names():
    assert remedy_of(run(TEST, TOTAL + RATE), SUM, ZERO, run(TEST)) is None
    text = remedy_of(run(TEST, RATE + TOTAL), SUM, ZERO, run(TEST))
    assert text == "Edit tax.go\n  - zeroRate()\n  + full()"
    assert "n := 1" in remedy_of(run(TEST, TOTAL + RATE), SUM, run(TEST))


def test_the_pass_of_one_test_says_nothing_of_another():
    assert remedy_of(run(TEST, TOTAL + RATE), ZERO, run(f"{TEST} -run TestRate")) is None


def test_edits_after_an_unclear_failure_get_no_credit():
    unclear = run(TEST, "--- FAIL: TestTotal (0.00s)\nFAIL")
    assert remedy_of(run(TEST, TOTAL), SUM, unclear, ZERO, run(TEST)) is None


def test_a_test_that_fails_again_with_nothing_changed_was_not_cured():
    cured = [run(TEST, TOTAL), SUM, run(TEST)]
    assert remedy_of(*cured, run(TEST, TOTAL)) is None
    assert "n := 1" in remedy_of(*cured, ZERO, run(TEST, TOTAL))


def test_a_namesake_in_another_folder_is_not_the_file_at_fault():
    failed = run("go build ./...", "shop/cart/id.go:3:9: cannot use o.ID as string value")
    own = edit("/src/shop/cart/id.go", "- use(o.ID)", "+ use(o.ID.String())")
    other = edit("shop/id.go", "- var value = o.ID // use as string", "+ var value = o.ID.Hex()")
    text = remedy_of(failed, other, own, run("go build ./..."))
    assert "String()" in text and "Hex()" not in text


def test_a_comment_that_silences_another_line_is_no_part_of_the_cure():
    said = "a.go:3:9: Error return value of `os.Chdir` is not checked (errcheck)\n\tos.Chdir(dir)\n"
    cure = edit("a.go", "- os.Chdir(dir)", "+ must(os.Chdir(dir))")
    silenced = edit("a.go", "- read(path)", "+ read(path) //nolint:gosec")
    lint = "golangci-lint run"
    remedy = courses([run(lint, said), cure, silenced, run(lint)])[0].remedy
    assert "nolint" not in remedy.text and not remedy.warning


def test_where_a_hosts_shell_happened_to_be_is_no_fix():
    assert (
        remedy_of(run("cd web && make", "sh: cd: web: No such file or directory"), run("make"))
        is None
    )


def test_a_throwaway_program_gets_no_fix_behind_a_subcommand_either():
    failed = run("go run /tmp/try.go", "panic: assignment to entry in nil map")
    mended = edit("/tmp/try.go", "+ m = map[int]int{}")
    assert remedy_of(failed, mended, run("go run /tmp/try.go")) is None


def test_an_action_that_was_cut_short_is_not_known_to_be_unchanged():
    action = "deploy --regions north,south,…"
    assert remedy_of(run(action, "error: too many regions"), run(action)) is None


def test_a_shown_action_keeps_its_pipes():
    assert actions.shown("sort a.txt | cat -vet | head -5") == "sort a.txt | cat -vet"


@pytest.mark.parametrize(
    ("error", "between", "count"),
    [
        ("SyntaxError: invalid syntax", [], 0),
        ("curl: (6) Could not resolve host: shop.example", [], 1),
        ("ValueError: the cart is locked", [edit("cart.py", "- n = 0", "+ n = 1")], 0),
    ],
)
def test_a_dead_end_is_kept_only_if_another_might_try_it(file_memory, error, between, count):
    failed = run("python shop.py", error)
    file_memory.record("Run the shop", steps=[failed, *between, failed])
    assert len(file_memory.fixes(error, dead_ends=True)) == count


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            "    a_test.go:3: Phase 2 (again)\n    a_test.go:5: total = 3, want 4\n--- FAIL: TestA",
            "total = 3, want 4",
        ),
        ("E       Failed: nomatch: '*ok*'\nE           and: 'x'\nKeyError: 'id'", "nomatch"),
        ("E           and: 'collected 1 item'\nE       remains unmatched: '*ok*'", "unmatched"),
    ],
)
def test_what_a_failed_test_printed_is_not_its_cause(output, cause):
    assert cause in failures.cause(output)


def test_a_rebuilt_index_serves_any_name(file_memory):
    error = 'PHP Fatal error:  Uncaught Error: Class "{}" not found in /shop/a.php:3'
    steps = [run("php a.php", error.format("Cart")), run("composer dump-autoload")]
    file_memory.record("Run", steps=[*steps, run("php a.php")])
    assert "dump-autoload" in file_memory.fixes(error.format("Order"))[0].remedy


def test_a_formatter_that_the_output_advises_serves_another_rule(file_memory):
    found = "FOUND 1 ERROR AFFECTING 1 LINE\n 1 | ERROR | [x] "
    steps = [run("phpcs", found + "Header blocks must be separated"), run("phpcbf"), run("phpcs")]
    file_memory.record("Lint", steps=steps)
    other = found + "Opening brace should be on a new line"
    assert file_memory.fixes(other) == []
    advised = f"{other}\nPHPCBF CAN FIX THE 1 MARKED SNIFF VIOLATIONS AUTOMATICALLY"
    assert file_memory.fixes(advised)[0].remedy == "Run `phpcbf`"
