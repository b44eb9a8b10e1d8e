"""Have I tried this?"""

import pytest
from experience import at, ingested

from hardwon import Step
from hardwon.errors import InvalidInput

RELAY = "sending mail through the free relay"
REFUSED = Step("sendmail --relay free.example", "Error: 550 sender blocked", True)


def test_a_failure_is_told_with_its_dates_and_what_worked_instead(memory):
    for day in range(2):
        task = "Send mail through the free relay"
        ingested(memory, f"try {day}", day * 1440, task=task, steps=[REFUSED], outcome="failure")
    ingested(memory, "paid", 9000, task="Send mail through the paid relay", outcome="success")
    answer = memory.tried(RELAY)
    assert (answer.verdict, answer.attempts, answer.failed) == ("failed", 2, 2)
    assert (answer.first, answer.last) == (at(0), at(1440))
    assert "550 sender blocked" in answer.results[0].detail
    assert answer.instead == ["Send mail through the paid relay"]


@pytest.mark.parametrize(
    ("outcomes", "verdict"),
    [
        ([], "never"),
        (["success", None], "worked"),
        (["failure", None], "failed"),
        (["failure", "success"], "mixed"),
        (["partial"], "mixed"),
        ([None], "unknown"),
    ],
)
def test_the_verdict_follows_the_outcomes(memory, outcomes, verdict):
    memory.record("Rename the checkout button", outcome="success")
    for outcome in outcomes:
        memory.record("Send the weekly email via the free relay", outcome=outcome)
    answer = memory.tried(f"Have I tried {RELAY}?")
    assert (answer.verdict, answer.attempts) == (verdict, len(outcomes))


@pytest.mark.parametrize(
    "task",
    [
        "Send mail through the paid relay",
        "Block mail from the free relay",
        "Send mail without the free relay",
        "Do not send mail through the free relay",
        "Document the mail relay",
    ],
)
def test_something_near_is_unknown_and_never_worked(file_memory, task):
    run = file_memory.record(task, outcome="success")
    answer = file_memory.tried(RELAY)
    assert (answer.verdict, [near.id for near in answer.near]) == ("unknown", [run.id])


def test_words_scattered_over_a_run_or_only_mentioned_are_no_attempt(file_memory):
    scattered = ["./send report", "./index mail", "./free disk", "./relay restart"]
    file_memory.record("Tidy the server", [Step(s) for s in scattered], outcome="success")
    mentions = [Step("grep 'send mail free relay' ."), Step("git commit -m 'send mail free relay'")]
    file_memory.record("Tidy the docs", mentions, outcome="success")
    assert file_memory.tried(RELAY).verdict == "unknown"
    assert file_memory.tried("rewriting the parser in Rust").verdict == "never"


def test_a_step_deep_in_a_long_run_is_found(memory):
    steps = [Step(f"./convert image{number}") for number in range(200)]
    steps.insert(150, Step("pip install --no-binary lxml", "error: libxml2 not found", True))
    memory.record("Prepare the catalogue", steps, outcome="success")
    answer = memory.tried("pip install --no-binary lxml")
    assert (answer.verdict, answer.attempts) == ("failed", 1)
    assert "libxml2 not found" in answer.results[0].detail
    assert memory.tried("convert image199").verdict == "worked"


def test_a_name_from_the_code_is_enough_to_rule_out_never(memory):
    steps = [Step(f"make part{n}") for n in range(30)]
    steps[15] = Step("env GOCACHE=/scratch go generate")
    memory.record("Regenerate the client", steps, outcome="success")
    answer = memory.tried("pointing GOCACHE somewhere writable")
    assert (answer.verdict, answer.near[0].what) == ("unknown", steps[15].action)
    assert memory.tried("pointing GOFLAGS somewhere writable").verdict == "never"


def test_one_remedy_is_told_once_whatever_it_was_used_on(file_memory):
    for name in ("a.py", "b.py"):
        failed = Step(f"python2 {name}", "sh: python2: not found", True)
        file_memory.record(f"Run {name}", [failed, Step(f"python3 {name}")])
    (instead,) = file_memory.tried("python2").instead
    assert instead.startswith("Replace `python2` with `python3`")


def test_a_fix_does_not_count_its_run_again(file_memory):
    failed = Step("npm ci", "npm ERR! code ERESOLVE unable to resolve dependency tree", True)
    cure = Step("npm ci --legacy-peer-deps", "added 90 packages")
    file_memory.record("Set up the storefront", [failed, cure], outcome="success")
    answer = file_memory.tried("--legacy-peer-deps")
    assert (answer.verdict, answer.attempts) == ("worked", 1)
    answer = file_memory.tried("npm ci")
    assert (answer.verdict, answer.attempts) == ("failed", 1)
    assert "--legacy-peer-deps" in answer.instead[0]


@pytest.mark.parametrize(
    ("type", "text", "verdict"),
    [
        ("error", "Sending mail through the free relay: 550", "failed"),
        ("result", "Sending mail through the free relay did not work", "failed"),
        ("result", "Sent a test. Sending mail through the free relay took 2 s", "worked"),
        ("observation", "We tried sending mail through the free relay. It was blocked.", "failed"),
        ("observation", "Sending mail through the free relay works", "worked"),
        ("observation", "Consider sending mail through the free relay", "unknown"),
        ("observation", "Sending mail through the free relay never worked", "failed"),
    ],
)
def test_notes_are_read_for_what_they_say(file_memory, type, text, verdict):
    file_memory.write(text, type)
    assert file_memory.tried(RELAY).verdict == verdict


def test_an_experiment_is_open_until_it_is_resolved(memory):
    memory.add_experiment("Send mail through the free relay", "Nine in ten will arrive")
    assert memory.tried(RELAY).verdict == "open"
    memory.resolve_experiment("1", "refuted", "2 of 40 arrived", principle="Use our own domain")
    answer = memory.tried(RELAY)
    assert (answer.verdict, answer.instead) == ("failed", ["Use our own domain"])


def test_a_run_under_way_is_open(file_memory):
    with file_memory.run("Send mail through the free relay"):
        assert file_memory.tried(RELAY).verdict == "open"


def test_any_script_and_any_punctuation_can_be_asked(memory):
    memory.record("部署备份脚本", outcome="failure")
    assert memory.tried("备份脚本").verdict == "failed"
    assert memory.tried("100%_off 'quoted\\ \" OR *\x00 \ud800").verdict == "never"


@pytest.mark.parametrize("what", ["", " ", "?!", None])
def test_a_question_without_words_is_refused(file_memory, what):
    with pytest.raises(InvalidInput):
        file_memory.tried(what)


@pytest.mark.parametrize(
    ("done", "asked"),
    [
        ("docker compose up -d", "docker compose down"),
        ("docker compose restart", "docker compose down"),
        ("git reset --hard origin/main", "use go-git for hard reset"),
    ],
)
def test_a_command_is_not_taken_for_its_reverse_or_its_namesake(file_memory, done, asked):
    file_memory.record("Tidy up", [Step(done)], outcome="success")
    assert file_memory.tried(done).verdict == "worked"
    assert file_memory.tried(asked).verdict == "unknown"


def test_a_task_is_not_taken_for_its_reverse(file_memory):
    file_memory.record("Turn on caching for the feed", outcome="success")
    file_memory.write("Scaling the workers up failed.", "error")
    assert file_memory.tried("turn caching on for the feed").verdict == "worked"
    assert file_memory.tried("turn off caching for the feed").verdict == "unknown"
    assert file_memory.tried("scaling the workers down").verdict == "unknown"


def test_a_principle_that_is_cited_by_number_is_spelled_out(file_memory):
    file_memory.pin("Accepted is not delivered", "principle")
    file_memory.add_experiment("Send mail through the free relay", "Receipts arrive")
    file_memory.resolve_experiment("1", "refuted", "0 of 20 arrived", principle="P1")
    assert file_memory.tried(RELAY).instead == ["P1: Accepted is not delivered"]
