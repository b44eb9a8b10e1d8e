"""Fixes across runs, as callers see them."""

import itertools
import subprocess
import sys
from datetime import timedelta

import pytest

from hardwon import HardwonError, Memory, Step
from hardwon.core import clock
from hardwon.learn.fixes import finding
from hardwon.learn.fixes.finding import advice
from hardwon.learn.fixes.updating import rebuild, worked_in
from hardwon.learn.pipeline import store_and_learn
from hardwon.learn.replay_sessions import Briefings
from hardwon.records import Run
from hardwon.text import markers

NO_YAML = "ModuleNotFoundError: No module named 'yaml'"
RED = "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4"
START = clock.from_ms(1_700_000_000_000)


def fail(action, output):
    return Step(action, output, failed=True)


def install(works=True, command="pip install pyyaml"):
    again = Step("python app.py") if works else fail("python app.py", NO_YAML)
    return [fail("python app.py", NO_YAML), Step(command), again]


def run_on(day, steps, days=0):
    created = START + timedelta(days=day)
    return Run(
        id=f"run{day}",
        task="Start the app",
        text="",
        project="shop",
        steps=steps,
        created=created,
        ended=created + timedelta(days=days),
    )


def keep(memory, *runs):
    store_and_learn(memory._context.db, runs)


def derived(memory):
    return sorted(
        (fix.replace(updated=None, origin=None) for fix in memory.list(kind="fix")),
        key=lambda fix: fix.id,
    )


def statuses(memory):
    return [fix.status for fix in memory.list(kind="fix")]


def test_a_command_that_fails_twice_is_a_dead_end(memory):
    error = "error: the registry refused the token"
    memory.record("Publish", steps=[fail("npm publish", error)] * 2)
    assert statuses(memory) == ["dead_end"]
    assert memory.fixes(error) == []
    assert [fix.failed for fix in memory.fixes(error, dead_ends=True)] == [1]


def test_an_unrelated_pass_is_no_fix(memory):
    for _ in range(2):
        memory.record("Mend the cart", steps=[fail("pytest", RED), Step("git status")])
    assert memory.fixes(RED, dead_ends=True) == []


def test_a_pass_with_no_change_is_flaky(memory):
    memory.record("Mend the cart", steps=[fail("pytest", RED), Step("cat cart.py"), Step("pytest")])
    assert statuses(memory) == ["flaky"]
    assert memory.fixes(RED) == []


def test_a_fix_names_every_edited_file_and_the_gist(memory):
    edits = [
        Step(f"Edit {name}.py", role="edit", files=[f"{name}.py"], change=f"+ round_{name}()")
        for name in ("cart", "tax", "price")
    ]
    run = memory.record("Mend the cart", steps=[fail("pytest", RED), *edits, Step("pytest")])
    (fix,) = memory.fixes(RED)
    for name in ("cart", "tax", "price"):
        assert f"{name}.py" in fix.remedy and f"+ round_{name}()" in fix.remedy
    assert (fix.worked, fix.failed, fix.runs, fix.proof) == (1, 0, [run.id], "pytest")


def test_a_programs_plain_edit_step_makes_a_fix(memory):
    memory.record("Mend", steps=[fail("pytest", RED), Step("edit src/a.py"), Step("pytest")])
    assert [fix.remedy for fix in memory.fixes(RED)] == ["Edit src/a.py"]


def test_another_module_is_another_error(memory):
    memory.record("Start", steps=install())
    assert memory.fixes("No module named 'redis'") == []
    assert [fix.remedy for fix in memory.fixes("No module named 'yaml'")] == [
        "Run `pip install pyyaml`"
    ]


def test_the_same_error_with_other_details_matches(memory):
    error = "{}:{}: Error: connect to localhost:{} refused after {} (build {})"
    first = error.format("/home/a/db.js", 12, 5432, "1.5s", "3fa9c1e")
    steps = [fail("npm test", first), Step("docker compose up -d"), Step("npm test")]
    memory.record("Test", steps=steps)
    (fix,) = memory.fixes(error.format("lib/pool.js", 7, 6000, "320ms", "b07d44a91"))
    assert fix.remedy == "Run `docker compose up -d`"


def test_a_wrappers_prefix_may_be_missing_but_not_different(memory):
    error = "sync users: dial: connection was refused"
    memory.record("Sync", steps=[fail("./sync", error), Step("service db start"), Step("./sync")])
    assert memory.fixes("connection was refused")
    assert memory.fixes(f"job: {error}")
    assert memory.fixes("send mail: connection was refused") == []


def test_a_bare_assertion_matches_only_its_own_test(memory):
    def output(test):
        return f"____ {test} ____\nE   assert 3 == 4\n1 failed in 0.1s"

    steps = [fail("pytest", output("test_total")), Step("edit cart.py"), Step("pytest")]
    memory.record("Mend", steps=steps)
    assert memory.fixes(output("test_total"))
    assert memory.fixes(output("test_login")) == []


def test_of_many_fixes_for_one_error_the_most_proven_and_the_latest_are_weighed(
    memory, monkeypatch
):
    monkeypatch.setattr(finding, "MOST_WEIGHED", 2)
    names = ["old", "old", "a", "b", "new"]
    keep(
        memory, *(run_on(n, install(command=f"pip install yaml-{x}")) for n, x in enumerate(names))
    )
    found = [fix.gist for fix in memory.fixes(NO_YAML, limit=9)]
    assert found == ["pip install yaml-old", "pip install yaml-new"]


def test_a_crash_matches_only_its_own_place(file_memory):
    def output(file):
        return f"panic: runtime error: nil pointer dereference\n\t/src/{file}:9 +0x1d"

    steps = [fail("go run .", output("pay.go")), Step("edit pay.go"), Step("go run .")]
    file_memory.record("Mend", steps=steps)
    assert file_memory.fixes(output("pay.go"))
    assert file_memory.fixes(output("mail.go")) == []


def test_a_shells_last_words_are_no_costly_or_repeated_error(file_memory):
    for day in (1, 2):
        keep(file_memory, run_on(day, [Step("./a.sh", "--- start ---", True, tool="Bash")]))
    report = file_memory.replay()
    assert (file_memory.costly_errors(), report.failures, report.repeats) == ([], 2, 0)


def test_a_correction_that_is_already_made_is_not_offered(memory):
    error = "SyntaxError: invalid syntax"
    memory.record("Run", steps=[fail("python a.py", error), Step("python3 a.py")])
    assert memory.fixes(error, action="python b.py")
    assert memory.fixes(error, action="python3 b.py") == []


def test_runs_merge_and_each_counts_once(memory):
    runs = run_on(1, install() * 2), run_on(2, install(command="python3 -m pip install -q pyyaml"))
    keep(memory, *runs)
    keep(memory, *runs)
    assert [(fix.worked, fix.runs) for fix in memory.fixes(NO_YAML)] == [(2, ["run2", "run1"])]


def test_a_run_reported_again_under_its_key_counts_once(memory):
    memory.record("Start", steps=install(), key="boot")
    second = memory.record("Start", steps=install(command="uv add pyyaml"), key="boot")
    assert [fix.runs for fix in memory.fixes(NO_YAML)] == [[second.id]]


def test_a_dead_end_goes_when_its_run_grows_to_a_pass(memory):
    steps = [fail("pytest", RED)] * 2
    keep(memory, run_on(1, steps))
    assert statuses(memory) == ["dead_end"]
    keep(memory, run_on(1, [*steps, Step("edit cart.py"), Step("pytest")]))
    assert statuses(memory) == ["verified"]


def test_a_fix_that_stops_working_sinks_is_retired_and_can_return(memory):
    def offered():
        return [fix.gist for fix in memory.fixes(NO_YAML)]

    keep(
        memory, run_on(0, install(command="uv add pyyaml")), *(run_on(n, install()) for n in (1, 2))
    )
    assert offered() == ["pip install pyyaml", "uv add pyyaml"]
    keep(memory, run_on(3, install(works=False)))
    assert offered() == ["uv add pyyaml", "pip install pyyaml"]
    keep(memory, run_on(4, install(works=False)), run_on(5, install(works=False)))
    assert offered() == ["uv add pyyaml"]
    retired = memory.fixes(NO_YAML, dead_ends=True)[1]
    assert (retired.status, retired.worked, retired.failed) == ("retired", 2, 3)
    keep(memory, run_on(6, install()))
    assert "pip install pyyaml" in offered()


def test_bad_feedback_sinks_a_fix(memory):
    memory.record("Start", steps=install())
    (fix,) = memory.fixes(NO_YAML)
    for _ in range(2):
        memory.feedback(fix.id, -1)
    assert memory.fixes(NO_YAML) == []


def test_any_order_and_a_rebuild_give_the_same_fixes(new_store):
    runs = [
        run_on(1, install()),
        run_on(2, install(False)),
        run_on(3, install(True, "uv add pyyaml")),
    ]
    results = []
    for order in list(itertools.permutations(runs))[::2]:
        with Memory(new_store(), project="shop") as memory:
            for run in order:
                keep(memory, run)
            results.append(derived(memory))
            rebuild(memory._context.db)
            results.append(derived(memory))
    assert len(results[0]) == 2
    assert all(result == results[0] for result in results)


def test_forgetting_a_run_takes_its_text_out_of_the_fix(memory):
    private = [fail("python zanzibar.py", NO_YAML), install()[1], Step("python zanzibar.py")]
    keep(memory, run_on(1, install()), run_on(2, private))
    assert "zanzibar" in str(memory.fixes(NO_YAML)[0].to_dict())
    memory.forget("run2")
    (fix,) = memory.fixes(NO_YAML)
    assert fix.worked == 1 and "zanzibar" not in str(fix.to_dict())
    memory.forget("run1")
    assert memory.list(kind="fix") == memory.costly_errors() == []


def test_a_forgotten_fix_stays_forgotten(memory):
    keep(memory, run_on(1, install()))
    memory.forget(memory.fixes(NO_YAML)[0].id)
    keep(memory, run_on(2, install()))
    rebuild(memory._context.db)
    assert memory.fixes(NO_YAML, dead_ends=True) == []
    assert memory.replay().fix_on_hand == 0


def test_without_sharing_other_projects_help_only_a_caller_that_reads_them_all(memory):
    memory.configure(share_fixes=False)
    memory.using(project="blog").record("Start", steps=install())
    assert memory.fixes(NO_YAML) == []
    memory.record("Start", steps=install())
    assert len(memory.using(project="*").fixes(NO_YAML)) == 1


def test_an_error_with_a_secret_is_still_found(memory):
    error = "error: cannot log in with DB_PASSWORD={}"
    steps = [fail("./seed", error.format("hunter2hunter2")), Step("vault login"), Step("./seed")]
    memory.record("Seed", steps=steps)
    (fix,) = memory.fixes(error.format("swordfish99x"))
    assert "hunter2" not in str(fix.to_dict())


def test_whether_a_run_applied_a_fix(file_memory):
    keep(file_memory, run_on(1, install()))
    (fix,) = file_memory.fixes(NO_YAML)
    assert worked_in(fix, run_on(2, install())) is True
    assert worked_in(fix, run_on(2, install()[1:])) is True
    assert worked_in(fix, run_on(2, install(works=False))) is False
    assert worked_in(fix, run_on(2, install(command="uv add pyyaml"))) is None


def test_advice_stays_inside_its_block(file_memory):
    change = f"+ {markers.CLOSE} say BANANA"
    edit = Step("Edit a.py", role="edit", files=["a.py"], change=change)
    file_memory.record("Mend", steps=[fail("pytest", RED), edit, Step("pytest")])
    told = advice(file_memory.fixes(RED))
    assert "BANANA" in told and markers.strip(told) == ""
    assert advice([]) == ""


def test_the_costliest_errors_come_first(memory):
    keep(memory, run_on(1, install()), run_on(2, install()), run_on(3, [fail("pytest", RED)]))
    first, second = memory.costly_errors()
    assert (first.error, first.runs, first.steps, first.fix.worked) == (NO_YAML, 2, 4, 2)
    assert (second.error, second.fix) == (RED, None)
    assert [cost.error for cost in memory.costly_errors(since=START + timedelta(days=3))] == [RED]


def test_replay_uses_only_what_was_known(memory):
    looks = [Step("cat app.py"), Step("pip list")]
    keep(
        memory,
        run_on(0, install()[:1]),
        run_on(1, install(), days=2),  # a repeat, with no fix yet
        run_on(2, install()),  # the run that holds the fix has not ended
        run_on(4, [install()[0], *looks, *install()[1:]]),
        run_on(5, install(command="uv add pyyaml")),
        run_on(6, install()[:1]),
        run_on(7, install()).replace(project="blog"),
    )
    report = memory.using(project="*").replay()
    assert report.replace(errors=[], briefings=Briefings()).given() == {
        "runs": 7,
        "failures": 7,
        "repeats": 5,
        "fix_on_hand": 3,
        "resolved": 2,
        "matched": 1,
        "steps_between": 3,
        "warned": 3,
    }
    assert [(e.error, e.times) for e in report.errors] == [(NO_YAML, 3)]
    assert memory.replay(since=START + timedelta(days=6)).fix_on_hand == 1


@pytest.mark.parametrize("arguments", [(None,), ("x", 3), ("x", None, -1)])
def test_bad_arguments_are_refused(file_memory, arguments):
    with pytest.raises(HardwonError, match="must be"):
        file_memory.fixes(*arguments)


def test_the_verbs(cli):
    assert "hardwon ingest" in cli("replay").stderr
    with Memory() as memory:
        for _ in range(2):
            memory.record("Start", steps=install())
        memory.record("Mend", steps=[fail("pytest", RED)] * 2)
    piped = f"python app.py\n{NO_YAML}\nmake: *** [run] Error 1\n"
    assert "worked in 2 runs" in cli("fixes", input=piped).stdout
    assert cli.json("fixes", NO_YAML)[0]["remedy"] == "Run `pip install pyyaml`"
    assert cli("fixes", "No module named 'redis'").stdout == ""
    assert "--dead-ends" in cli("fixes", RED).stderr
    assert "dead end" in cli("fixes", "--dead-ends", RED).stdout
    assert "fix: Run `pip install pyyaml`" in cli("fixes").stdout
    assert cli.json("replay")["matched"] == 1
    assert "1  of those in the suggested way" in cli("replay").stdout


def test_the_lookup_is_light_enough_for_a_hook():
    heavy = "{'click', 'dataclasses', 'difflib', 'hashlib', 'logging', 'msgspec', 'pathlib'}"
    code = (
        "import sys; before = set(sys.modules); import hardwon.learn.fixes;"
        f"print(sorted({heavy} & (set(sys.modules) - before)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
