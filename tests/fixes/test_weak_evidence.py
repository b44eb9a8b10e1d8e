"""No fix is kept where the steps leave it in doubt, and none is shown in a misleading part."""

import pytest

from hardwon import Step
from hardwon.learn.fixes import actions
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.toolchains import failures

TOTAL = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:3: total = 3, want 4\n"
RATE = "--- FAIL: TestRate (0.00s)\n    tax_test.go:8: unexpected `zeroRate`\n"
TEST = "go test ./..."


def run(action, output=""):
    return Step(action, output, failed=bool(output), tool="Bash")


def edit(file, *lines):
    return Step(f"Edit {file}", tool="Edit", role="edit", files=[file], change="\n".join(lines))


def remedy_of(*steps):
    remedy = trace_errors(steps)[0].remedy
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
    remedy = trace_errors([run(lint, said), cure, silenced, run(lint)])[0].remedy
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


def test_a_new_condition_is_shown_with_the_line_that_it_guards():
    lines = ["- add(item)", "+ if item != nil {", "+ add(item)", "+ }"]
    text = remedy_of(run(TEST, TOTAL), edit("cart.go", *lines), run(TEST))
    assert text.split("\n  ")[1:] == lines


def test_long_lines_are_shown_where_they_differ():
    call = f"total := sum({'price, ' * 25}"
    long = edit("cart.go", f"- {call}net)", f"+ {call}gross)")
    _, old, new = remedy_of(run(TEST, TOTAL), long, run(TEST)).split("\n  ")
    assert old.endswith("net)")
    assert new.endswith("gross)")


def test_the_short_one_of_several_edits_does_not_stand_for_the_long_ones():
    failed = run("bun test", "SyntaxError: JSON Parse error: Unexpected EOF")
    long = edit("args.ts", *(f"+ step{n}()" for n in range(10)))
    assert remedy_of(failed, long, edit("cli.ts", "+ warn()"), run("bun test")) is None


@pytest.mark.parametrize("heading", ["✘ [ERROR] Deployment failed!", "error: seed failed (exit=1)"])
def test_a_heading_is_no_cause(heading):
    failed = run("make ship", f"{heading}\n\n  The region is full.")
    assert remedy_of(failed, run("npm update shipper"), run("make ship")) is None


def test_no_edit_is_kept_for_a_test_whose_cause_was_cut_off():
    failed = run(f"{TEST} | tail -2", "--- FAIL: TestTotal (0.00s)\nFAIL")
    assert remedy_of(failed, SUM, run(TEST)) is None


@pytest.mark.parametrize(
    ("action", "is_cut"),
    [
        (f"go build ./... > build.log && {TEST}", False),
        (f"go vet ./... | head; {TEST}", False),
        (f"{{ {TEST}; }} | tail -2", True),
    ],
)
def test_a_cause_is_cut_off_only_by_a_filter_that_the_tests_output_met(action, is_cut):
    failed = run(action, "--- FAIL: TestTotal (0.00s)\nFAIL")
    assert (remedy_of(failed, SUM, run(TEST)) is None) == is_cut


def test_a_test_of_the_same_name_in_another_file_is_no_proof():
    failed = run("pytest test_a.py", "FAILED test_a.py::test_total - KeyError: 'net'")
    mend = edit("cart.py", "+ row['net'] = 0")
    assert remedy_of(failed, mend, run("pytest tests/test_b.py::test_total")) is None
    assert remedy_of(failed, mend, run("pytest test_a.py::test_total"))


def test_another_throwaway_script_is_no_proof():
    failed = run("python repro_a.py", "RuntimeError: shop does not support Python 2")
    turned = run("python3 repro_a.py", "KeyError: 'net'")
    assert remedy_of(failed, turned, run("python3 repro_b.py")) is None
    assert "python3" in remedy_of(failed, turned, run("python3 repro_a.py"))


def test_a_correction_after_the_error_had_gone_is_not_its_cure():
    steps = [
        run("python app.py", "SyntaxError: invalid syntax"),
        edit("app.py", '- print(f"{n}")', "+ print(n)"),
        run("python app.py", "ImportError: No module named pathlib"),
        run("python3 app.py"),
    ]
    assert "python3" not in (remedy_of(*steps) or "")


def test_a_changed_value_gets_no_credit_if_the_program_was_edited_too():
    failed = run("./shop --wire v2", "error: the server did not agree to wire v2")
    assert "`auto`" in remedy_of(failed, run("./shop --wire auto"))
    assert remedy_of(failed, SUM, run("./shop --wire auto")) is None


def test_a_harmful_bystander_is_no_cure():
    (course,) = trace_errors([run(TEST, TOTAL), run("git commit --no-verify -m x"), run(TEST)])
    assert (course.status, course.remedy.way, course.remedy.warning) == ("flaky", "retry", "")


def test_an_option_that_the_error_did_not_ask_for_is_no_dead_end():
    error = "error: Missing SHOP_URL"
    assert not trace_errors([run("bun test", error), run("bun test --timeout 900", error)])[
        0
    ].in_vain


def test_the_cause_is_below_a_chain_of_imports_or_the_name_of_a_test():
    chain = "go: shop imports\n\tshop/cart imports\n\tx.org/tax: cannot find module"
    assert failures.cause(chain) == "go: x.org/tax: cannot find module"
    said = "cart_test.go:8: open: invalid header"
    assert failures.cause(f"--- FAIL: TestTotal (0.00s)\n    {said}") == said


NO_TEAM = "Keyring Error: You must specify a team"


def test_a_command_that_only_found_a_name_is_no_part_of_the_cure():
    steps = [Step("keyring run -- make deploy", NO_TEAM, True), Step("keyring teams", "bakers")]
    steps += [Step("keyring setup --team bakers"), Step("keyring run -- make deploy", "Deployed")]
    assert trace_errors(steps)[0].remedy.text == "Run `keyring setup --team bakers`"


def test_a_cure_is_given_with_the_values_that_worked_in_the_end():
    deploy = "keyring run -- make deploy"
    steps = [Step(deploy, NO_TEAM, True), Step("keyring setup --team bakers --stage dev")]
    steps += [Step(deploy, "Keyring Error: this token has no access to the stage 'dev'", True)]
    steps += [Step("keyring setup --team bakers --stage ci"), Step(deploy, "Deployed")]
    assert trace_errors(steps)[0].remedy.text == "Run `keyring setup --team bakers --stage ci`"


def _import_error(file):
    return (
        f'Traceback (most recent call last):\n  File "/shop/{file}", line 3, in <module>\n'
        "    from typing import Self\n"
        "ImportError: cannot import name 'Self' from 'typing' (/usr/lib/python3.9/typing.py)"
    )


@pytest.mark.parametrize(("then_in", "is_dead_end"), [("tax.py", False), ("cart.py", True)])
def test_an_edit_is_no_dead_end_if_the_error_moved_to_another_file(then_in, is_dead_end):
    change = "- from typing import Self\n+ from typing_extensions import Self"
    steps = [
        Step("python app.py", _import_error("cart.py"), True),
        Step("Edit cart.py", role="edit", files=["cart.py"], change=change),
        Step("python app.py", _import_error(then_in), True),
    ]
    assert bool(trace_errors(steps)[0].in_vain) == is_dead_end


@pytest.mark.parametrize(("status", "is_dead_end"), [(" M .gitignore", False), ("?? out/", True)])
def test_an_edit_is_no_dead_end_if_it_brought_the_error_about_anew(status, is_dead_end):
    unclean = "\nERROR: The working tree is not clean. Commit your changes first."
    steps = [
        Step("make release", f"?? out/{unclean}", True),
        Step("Edit .gitignore", role="edit", files=[".gitignore"], change="+ out"),
        Step("make release", status + unclean, True),
    ]
    assert bool(trace_errors(steps)[0].in_vain) == is_dead_end


@pytest.mark.parametrize(("between", "status"), [("acme add tax", "fixed"), ("git add .", "flaky")])
def test_adding_with_an_unknown_tool_is_a_change_and_staging_is_none(between, status):
    steps = [Step("acme test", "error: no unit named tax", True), Step(between)]
    assert trace_errors([*steps, Step("acme test", "12 green")])[0].status == status
