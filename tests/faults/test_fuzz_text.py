"""Damaged settings, hook events and lines of text: only our own errors come out."""

import json
import tomllib
from datetime import UTC
from functools import partial
from pathlib import Path

import pytest
from faults import mutation
from faults.checks import assert_sound
from faults.effort import rounds
from holdings import REPAIR, stock
from transcripts import Claude

from hardwon import Step, hosts
from hardwon.capture import prompts, refusals, replies
from hardwon.core import clock
from hardwon.errors import InvalidInput, NotFound
from hardwon.exchange.workspace import dates
from hardwon.store.location import locate
from hardwon.store.postgres.url import Address
from hardwon.surfaces.hooks import parse, responses
from hardwon.surfaces.hooks.deadline import Watch
from hardwon.surfaces.installer import wiring
from hardwon.surfaces.installer.diagnosis import diagnose
from hardwon.text import jsonc, markers, secret_shapes, secrets, terms
from hardwon.toolchains import commands, failures, signatures, verdicts

COMMANDS = [
    "cd web && NODE_ENV=test npx jest --ci 'a b' 2>&1 | tail -n 20; echo \"exit $?\"",
    "sudo -u app env A=1 timeout 5 bash -lc 'python -m pytest -k \"not slow\" tests/a.py'",
    "cat > 'my file.py' <<'EOF'\nprint($(date))\nEOF\nsed -i 's/a/b/' x.py && git commit -am x",
    "for f in $(ls *.c); do (gcc -o ${f%.c} `echo $f`) || exit 1; done # build",
    "uv run --with ruff ruff check . && pip install -r requirements.txt 'a[b]>=1' | tee log",
    "SELECT name FROM users WHERE id = 3",
]
ERRORS = [
    "Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n    x()\nKeyError: 'id'",
    "src/a.ts(3,5): error TS2304: Cannot find name 'x'.\nnpm ERR! code ELIFECYCLE",
    "\x1b[31merror[E0425]\x1b[0m: cannot find value `x`\n --> src/main.rs:2:5",
    "FAILED tests/a.py::test_b - assert 1 == 2\n=== 1 failed, 3 passed in 0.12s ===",
    "bash: line 1: jq: command not found\ncurl: (7) Failed to connect to localhost port 8080",
    "panic: runtime error: index out of range [5]\n\t/src/a.go:12 +0x1d\nexit status 2",
]
PROMPTS = [
    "<system-reminder>Be brief</system-reminder>No, that still fails. Fix `app.py`, thanks!",
    "<command-name>/review</command-name><command-args>the **login** page</command-args>",
    f"{markers.frame('- an earlier run')}\nNew task: translate the menu\n```py\nx = 1\n```",
]
TIMES = ["90s", "1.5 h", "7d", "2026-03-09", "2026-03-09T10:00:00.250+01:00", "2026-W11-1", "today"]
DATES = [
    "9 March 2026, 10:15 pm",
    "03/09/2026 14:45 UTC+2",
    "2026年3月9日",
    "Mar 9th, 2026",
    *TIMES,
]
QUERIES = ['"release the package" -twine pack*', 'C++ src/app.py OR (yaml) NEAR/2 备份* -"a b"']
URLS = [
    "postgresql://me:hunter2@db.invalid:5432/memory?schema=team&sslmode=require",
    "postgres://me@[::1]:5432,b.invalid:1/memory?password=hunter2",
    "~/stores/memory.db",
]


def shell_command(text):
    commands.role(text), commands.check_kind(text), commands.edited_files(text)


def error_text(text):
    verdicts.judge("make test", text, None), refusals.kind(text)
    for line in failures.causes(text):
        signatures.signature(line), signatures.paths(line)
    assert len(failures.shorten(text, 120)) <= 120


def secret(text):
    clean = secrets.scrub(text)
    assert b"\0" not in clean.encode()
    # An archive's text passes the filter again, and must come out as it went in.
    # A URL's password is sought within 300 characters, so a second pass may take more.
    if all(len(word) <= 300 for word in text.split() if "://" in word):
        assert secrets.scrub(clean) == clean, text


def prompt(text):
    prompts.is_chore(prompts.request(prompts.own_words(text)))
    replies.substance(text), terms.terms(text)


def moment(text):
    clock.to_ms(clock.parse_moment(text))


def written_date(text):
    dates.leading_time(text), dates.has_date(text)
    try:
        found = dates.find(text, dates.day_comes_first(text))
    except ValueError as error:  # its caller turns this into a warning
        raise InvalidInput(error) from None
    return found and found.moment(UTC)


def store_url(text):
    """Only taken apart: nothing is connected to, or created."""
    if "://" in (place := locate(text)):
        Address(place)


SECRETS = [example.replace("~", "") for _, _, example in secret_shapes.SHAPES]
PARSERS = {
    shell_command: COMMANDS,
    error_text: ERRORS,
    secret: [*SECRETS, "DB_PASSWORD='a b' ./run", '{"apiKey": "0123abcd4567"}'],
    prompt: PROMPTS,
    clock.parse_duration: TIMES,
    moment: TIMES,
    written_date: DATES,
    store_url: URLS,
}


@pytest.mark.parametrize("parse", PARSERS)
def test_lines(parse, escapes):
    for _, dice in mutation.seeds(rounds(300, 20_000)):
        text = mutation.text(dice.choice(PARSERS[parse]), dice)
        with escapes.allowing(InvalidInput, case=text):
            parse(text)


@pytest.mark.filterwarnings("ignore:Possible:FutureWarning")  # of the damaged secret patterns
def test_questions(memory, escapes):
    stock(memory)
    questions = [
        (QUERIES, lambda text: memory.search(text, operators=True)),
        (ERRORS, lambda text: memory.fixes(text, text, dead_ends=True)),
        (COMMANDS, memory.tried),
        (PROMPTS, memory.recall),
        (TIMES, lambda text: memory.list(since=text)),
        (TIMES, lambda text: memory.stats(since=text)),
        (TIMES, memory.journal),
        (TIMES, lambda text: memory.doctor(stale=text)),
        (["EXP-001", "packages"], memory.experiments),
        (["EXP-001", "packages"], memory.history),
        (["Europe/Oslo", "UTC"], lambda text: memory.configure(timezone=text)),
        ([r"ACME-(?:[0-9]{8})"], lambda text: memory.configure(secret_patterns=[text])),
    ]
    for _, dice in mutation.seeds(rounds(4, 100)):
        for examples, ask in questions:
            text = mutation.text(dice.choice(examples), dice)
            with escapes.allowing(InvalidInput, NotFound, case=text):
                ask(text)
        memory.configure(secret_patterns=None)


def test_steps_to_learn_from(file_memory, escapes):
    for seed, dice in mutation.seeds(rounds(15, 1000)):
        command, cure, error, task = (
            f"{mutation.text(dice.choice(examples), dice)} ."
            for examples in (COMMANDS, COMMANDS, ERRORS, PROMPTS)
        )
        retry = dice.choice([command, f"{mutation.text(command, dice)} ."])
        with escapes.allowing(InvalidInput, case=seed):
            file_memory.record(task, [Step(command, error, True), Step(cure), Step(retry, "ok")])
            file_memory.fixes(error, command)
    assert file_memory.list(kind="fix")
    assert_sound(file_memory)


@pytest.mark.parametrize("host", hosts.names())
def test_hook_events(host, file_memory, escapes, home):
    stock(file_memory)
    log = Claude(folder=home).task("Add retry with backoff").save(home / "logs")
    failed = REPAIR[0].output
    common = {"session_id": "s1", "cwd": str(home), "workspace_roots": [str(home)]}
    common |= {"transcript_path": str(log)}
    tool = {"tool_input": {"command": "python app.py"}, "tool_use_id": "1"}
    tool |= {"tool_name": hosts.named(host).shells[0]}
    common |= tool | {"source": "resume", "prompt": "release the package"}
    results = [
        {"error": "Exit code 1\n" + failed},
        {"tool_response": {"stdout": failed, "llmContent": f"Output: {failed}\nExit Code: 1"}},
        {"tool_response": failed},
        {"tool_output": json.dumps({"output": failed, "exitCode": 1})},
    ]
    said = []
    for seed, dice in mutation.seeds(rounds(25, 1000)):
        payload = common | dice.choice(results) | {"session_id": f"s{seed}"}
        payload |= {"hook_event_name": dice.choice(list(hosts.named(host).moments))}
        data = json.dumps(mutation.value(payload, dice)).encode()
        data = mutation.data(data, dice) if dice.random() < 0.15 else data
        project = ["--project", "shop"] * dice.randrange(2)
        with escapes.allowing(InvalidInput, case=seed):
            event = parse([host, "--store", file_memory.store, *project], data)
            if event and not event.transcript.startswith(str(home)):
                event.transcript = ""  # a damaged path may name a file that is not this test's
            if event and (event.moment != "command" or event.has_failed()):
                responses.respond(event, Watch(600, lambda _, text: said.append(text)))
    assert said and all(text.isascii() and json.loads(text) for text in said)
    assert_sound(file_memory)


JSONC = """{
  // mine
  "model": "a\\"b", /* and this */
  "hooks": {"Stop": [{"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}]},
  "mcpServers": {"other": {"command": "other", "args": ["-v"]}}
}
"""
TOML = """# mine
model = "a\\"b"
notes = '''
[mcp_servers.hardwon]
'''
[features]
hooks = true

[mcp_servers.other] # theirs
command = "other"
env = { A = "1", b.c = 2026-03-09 }
"""


@pytest.mark.parametrize("name", hosts.names())
def test_hosts_settings(name, escapes):
    host = hosts.named(name)
    paths = sorted({Path(host.places(None).hooks), Path(host.places(None).servers)})

    def contents():
        return {str(path): path.read_bytes() for path in paths if path.exists()}

    def write(texts):
        for path, data in texts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    mine = {path: (TOML if path.suffix == ".toml" else JSONC).encode() for path in paths}
    write({path: data for path, data in mine.items() if path.suffix != ".js"})
    wiring.install(host, None, [], mcp=True, dry_run=False)
    wired, statuses = {path: path.read_bytes() for path in paths}, set()
    for seed, dice in mutation.seeds(rounds(8, 300)):
        texts, path = dict(dice.choice([mine, wired])), dice.choice(paths)
        if path.suffix == ".json" and dice.random() < 0.6:
            whole = jsonc.Document(texts[path].decode()).get([])
            texts[path] = json.dumps(mutation.value(whole, dice), indent=1).encode()
        else:
            texts[path] = mutation.data(texts[path], dice)
        write(texts)
        with escapes.allowing(case=seed):
            diagnose()
            for change in [
                lambda: wiring.install(host, None, [], mcp=True, dry_run=False),
                lambda: wiring.uninstall(host, None, dry_run=False),
            ]:
                before = contents()
                for result in change():
                    statuses.add(result.status)
                    after = contents().get(result.file)
                    if result.status == "changed" and not after:
                        held = tomllib.loads(before[result.file].decode("utf-8-sig"))
                        assert [*held, *held["mcp_servers"]] == ["mcp_servers", "hardwon"]
                    elif result.status in ("changed", "created") and result.file.endswith(".js"):
                        assert after == wired[Path(result.file)]
                    elif result.status == "changed":
                        as_json = partial(jsonc.Document, json5=host.reads_json5)
                        parse = tomllib.loads if result.file.endswith(".toml") else as_json
                        parse(after.decode("utf-16" if after[0] > 0xFD else "utf-8-sig"))
                    elif result.status != "removed":
                        assert after == before[result.file]
    assert {"changed", "skipped"} <= statuses
