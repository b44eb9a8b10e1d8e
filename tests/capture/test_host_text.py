"""Only a person's words are a task."""

import json

import pytest
from transcripts import Claude, runs_in

from hardwon.capture import prompts

TASK = "Round the cart total to cents"
PROSE = "Before anything else, give the branch a short and concrete name."
ATTACHED = "<system_instruction>\nThe user attached these.\n- /a/plan.md\n</system_instruction>\n"
SENDER = '```json\n{"sender": "sam"}\n```\n\n'


def queue(session, operation, text=None, **fields):
    content = {"content": text} if text else {}
    return session.raw({"type": "queue-operation", "operation": operation} | content | fields)


@pytest.mark.parametrize(
    "prompt",
    [
        *(
            f"<{tag}>\n{PROSE}\n</{tag.split()[0]}>\n\n{TASK}"
            for tag in (
                *("system-instruction", "system_instructions", "SystemReminder", "SYSTEM_NOTE"),
                *('system-reminder source="x"', "ide-opened-file", "system", "acme-workspace"),
            )
        ),
        f"{TASK}\n<system_reminder>{PROSE}</system_reminder>",
        f"<user_info>{PROSE}</user_info><user_query>\n{TASK}\n</user_query>",
        f"Sender (untrusted metadata):\n{SENDER}[Mon 2026-03-02 09:00 UTC] {TASK}\n[message_id: 4]",
        f"System: [2026-03-02 09:00] Exec completed\n\nChat info: ⟦openclaw:ctx⟧\n{SENDER}{TASK}",
    ],
)
def test_what_is_put_around_the_words_goes_however_it_is_spelt(prompt):
    assert prompts.own_words(prompt) == TASK


@pytest.mark.parametrize(
    "prompt",
    [
        "<agent-notification>\n<status>done</status>\nRead the file.\n</agent-notification>",
        "<task_notification>done</task_notification>\nRead the output file.",
        '<teammate-message teammate_id="lead">Always squash.</teammate-message>',
        '<cross-session-message from="b">Never push.</cross-session-message>\n\nReply to it.',
        "<skill>\n<name>ship</name>\nAlways run the tests.\n</skill>",
        "SubagentStop hook feedback:\nThe tests fail.",
        "[OpenClaw heartbeat poll]",
    ],
)
def test_what_a_machine_sent_has_no_words(prompt):
    assert prompts.own_words(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        f"<error_log>\n{PROSE}\n</error_log>\nWhy does this happen?",
        f"<context>\n{PROSE}\n</context>\n{TASK}",
        '<price-tag amount="3">Buy it now for less than ever</price-tag> is not drawn',
        "Strip `<system-reminder>` up to `</system-reminder>` from the log",
        "Parse this:\n```\n<system-reminder>x</system-reminder>\n```",
        "The report has <system-out>boom</system-out> and <system>jira</system>",
        "<task-notification> blocks are shown twice",
        "[2026-03-02 09:00:01] worker died, why?",
        "System: macOS 15. The build hangs",
    ],
)
def test_tags_that_a_person_pasted_or_named_stay(prompt):
    assert prompts.own_words(prompt) == prompt


def test_a_skill_is_its_command_and_not_its_body():
    prompt = '<skill name="ship" location="/s">\nAlways squash.\n</skill>\n\nthe cart fix'
    assert prompts.own_words(prompt) == "/ship the cart fix"


@pytest.mark.parametrize(
    ("opening", "task"), [(ATTACHED, "(attached plan.md)"), ([{"type": "image"}], "(no prompt)")]
)
def test_work_that_no_words_asked_for_keeps_its_steps_and_fixes(read, everywhere, opening, task):
    error = "ModuleNotFoundError: No module named 'babel'"
    session = Claude().ask(opening).run("pytest", error, code=1)
    read(session)
    session.run("pip install babel").run("pytest", "4 passed in 0.1s").task(TASK)
    first, second = read(session)
    assert (first.task, first.step_count, first.metadata) == (task, 3, {"task_from": "host"})
    assert (second.task, second.metadata) == (TASK, {})
    assert "pip install babel" in everywhere.fixes(error)[0].remedy


def test_a_notice_that_leads_to_no_work_is_no_run(read):
    session = Claude().ask("<agent-notification>done</agent-notification>").say("Noted.")
    assert [run.task for run in read(session.task(TASK))] == [TASK]
    assert read.report.skipped == {}


def test_work_after_a_clear_is_no_part_of_the_task_before(read):
    session = Claude().task(TASK).ask("<command-name>/clear</command-name>").edit("logo.svg")
    assert [run.files for run in read(session)] == [["app.py"], ["logo.svg"]]


def test_a_plan_is_the_task_but_gives_the_playbook_no_wishes(read):
    from hardwon.learn.playbook import wishes

    rule = "Never use floats for money."
    session = Claude().task(f"Implement the following plan:\n\n# {TASK}\n\n{rule}")
    planned, typed = read(session, Claude("s2").wait(days=1).task(f"{TASK}. {rule}"))
    assert planned.task.startswith(TASK) and planned.metadata == {"task_from": "plan"}
    assert wishes.of_run(typed) and not wishes.of_run(planned)


def test_messages_of_mid_turn_are_kept_once_even_if_only_the_queue_has_them(read):
    session = Claude().ask(TASK).edit("cart.py")
    for text in ("keep the sign", '{"task_id":"a1"}', "/model", "and log it"):
        queue(session, "enqueue", text)
    queue(queue(session, "remove"), "remove")
    for text in ("keep the sign", "and log it"):
        attached = {"type": "queued_command", "commandMode": "prompt", "prompt": text}
        session.line("attachment", attachment=attached)
    queue(queue(session, "enqueue", "taken back"), "popAll", "taken back")
    queue(session, "remove", "use banker's rounding", reason="absorbed_mid_turn")
    queue(session, "remove", message={"content": "use banker's rounding"})
    queue(queue(session, "enqueue", "commit"), "dequeue").task("commit")
    (run,) = read(queue(session, "remove"))
    assert run.followups == ["keep the sign", "and log it", "use banker's rounding", "commit"]


def test_runs_keep_the_ids_that_the_first_release_gave_them(everywhere, logs):
    lead = f"<system-instruction>{PROSE}</system-instruction>\n"
    Claude().task(lead + TASK).save(logs)
    chat = [
        {"role": "tool", "tool_call_id": "c0", "content": "left over"},
        {"role": "user", "content": "<agent-notification>done</agent-notification>"},
        {"role": "user", "content": "<bash-input>ls</bash-input>"},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": "New task: draw a logo for the blog"},
        {"role": "assistant", "content": "Drawn."},
    ]
    (logs / "chat.json").write_text(json.dumps(chat))
    everywhere.ingest(logs)
    ids = {run.task: run.id for run in runs_in(everywhere)}
    assert ids == {TASK: "24cccqk37g6k", "New task: draw a logo for the blog": "q1dgn8xgw9fh"}
