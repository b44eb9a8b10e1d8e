"""The traps in Claude Code's transcripts."""

import json

import pytest
from transcripts import Claude

RETRY = "Add retry with backoff to the push command"
OTHER = "Translate the checkout page into German and French"


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (OTHER, {"isMeta": True}),
        (OTHER, {"isCompactSummary": True}),
        (OTHER, {"promptSource": "system"}),
        ("<command-name>/model</command-name><command-args>opus</command-args>", {}),
        ("<command-message>compact</command-message>\n<command-name>/compact</command-name>", {}),
        ("[Request interrupted by user for tool use]", {}),
        *(
            (f"<{tag}>{OTHER}</{tag}>", {})
            for tag in "local-command-stdout local-command-caveat bash-input bash-stdout"
            " task-notification system-reminder ide_selection".split()
        ),
    ],
)
def test_machine_text_is_no_prompt(read, text, fields):
    (run,) = read(Claude().task(RETRY).ask(text, **fields).run("ls").say("Noted."))
    assert (run.task, run.followups) == (RETRY, [])


@pytest.mark.parametrize("tag", ["ide_opened_file", "ide_selection", "system-reminder"])
def test_what_is_glued_in_front_of_a_prompt_is_dropped(read, tag):
    parts = [{"type": "text", "text": text} for text in (f"<{tag}>a.py</{tag}>", OTHER)]
    runs = read(Claude().task(f"<{tag}>a.py</{tag}>\n{RETRY}").task(parts))
    assert [run.task for run in runs] == [RETRY, OTHER]


def test_the_users_own_slash_command_is_a_task(read):
    typed = "<command-name>/release</command-name>\n<command-args>2.1 beta</command-args>"
    (run,) = read(Claude().ask(typed).ask("You are a release tool.", isMeta=True).say("Tagged."))
    assert run.task == "/release 2.1 beta"


def test_after_clear_even_a_nudge_starts_a_task(read):
    session = Claude().task(RETRY).ask("<command-name>/clear</command-name>").task("try it again")
    assert [run.task for run in read(session)] == [RETRY, "try it again"]


def test_a_prompt_typed_mid_turn_stays_with_the_task(read):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": OTHER}
    (run,) = read(Claude().ask(RETRY).edit("a.py").line("attachment", attachment=queued).say("Ok."))
    assert run.followups == [OTHER]


@pytest.mark.parametrize("earlier", [[], [OTHER]])
def test_a_prompt_that_was_taken_back_is_no_task(read, earlier):
    session = Claude()
    for task in earlier:
        session.task(task)
    session.ask("Add retry to the pull command").rewind().ask("Add retry").rewind().task(RETRY)
    assert [(run.task, run.followups) for run in read(session)] == [
        (task, []) for task in (*earlier, RETRY)
    ]


def test_a_complaint_that_was_taken_back_decides_nothing(read):
    session = Claude().task(RETRY).ask("that didn't work")
    assert [run.outcome for run in read(session)] == ["failure"]
    session.ask([{"type": "text", "text": "[Request interrupted by user]"}])
    (run,) = read(session.rewind().ask("commit it").say("Committed."))
    assert (run.outcome, run.followups) == ("success", ["commit it"])


def test_a_new_task_that_was_taken_back_lets_the_last_one_go_on(read):
    session = Claude().task(RETRY).ask(OTHER)
    read(session)
    (run,) = read(session.rewind().ask("yes", gitBranch="retry").edit("push.py"))
    assert (run.followups, run.files) == (["yes"], ["app.py", "push.py"])


def test_work_that_was_rewound_stays(read):
    runs = read(Claude().task(RETRY).rewind().task(OTHER))
    assert [(run.task, run.step_count) for run in runs] == [(RETRY, 2), (OTHER, 2)]


@pytest.mark.parametrize("linked", [True, False])
def test_two_prompts_in_a_row_both_stand(read, linked):
    session = Claude().ask(RETRY).task("and log each attempt")
    if not linked:
        for line in session.lines:
            del line["parentUuid"]
    (run,) = read(session)
    assert (run.task, run.followups) == (RETRY, ["and log each attempt"])


def test_bookkeeping_blobs_and_hook_context_are_passed_over(read):
    session = Claude().raw({"type": "file-history-snapshot", "snapshot": {}}).task(RETRY)
    session.line("api-request-blob", message={"role": "user", "content": OTHER})
    session.line("attachment", attachment={"type": "hook_additional_context", "content": [OTHER]})
    session.line("progress", data={"message": {"type": "user", "content": OTHER}})
    session.raw({"type": "invented-next-month", "message": 7})
    session.say("API Error: overloaded", model="<synthetic>")
    session.blocks({"type": "thinking", "thinking": OTHER})
    (run,) = read(session)
    assert run.conclusion == "Changed app.py."
    assert "German" not in json.dumps(run.to_dict())


def test_a_reply_over_several_lines_counts_its_tokens_once(read):
    session = Claude().ask(RETRY)
    for id, output in (("m1", 5), ("m1", 40), ("m1", 5), ("m2", 1)):
        used = {"input_tokens": 100, "output_tokens": output, "cache_read_input_tokens": 9_000}
        session.say("Looking.", id=id, usage=used)
    assert read(session)[0].tokens == 241


def test_refusals_and_empty_searches_are_not_failures(read):
    session = Claude().ask(RETRY).run("grep -r backoff .", code=1)
    session.call("Bash", {"command": "pytest"}, "The user doesn't want to proceed.", True)
    session.call("Bash", {"command": "make test"}, "No.", True, toolDenialKind="user")
    session.call("Edit", {"file_path": "a.py"}, "<tool_use_error>Cancelled: parallel call", True)
    (run,) = read(session)
    assert [step.failed for step in run.steps] == [False] * 4
    assert (run.outcome, run.files, run.errors) == ("unknown", [], [])


def test_an_edit_that_did_not_apply_changed_no_file(read):
    missed = "<tool_use_error>String to replace not found in file.</tool_use_error>"
    (run,) = read(Claude().ask(RETRY).call("Edit", {"file_path": "a.py"}, missed, True))
    assert (run.steps[0].failed, run.files) == (True, [])


def test_parallel_calls_are_paired_by_id(read):
    calls = [
        {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": f"./{name}"}}
        for name in "abc"
    ]
    results = [
        {"type": "tool_result", "tool_use_id": name, "content": [{"type": "text", "text": name}]}
        for name in "ba"
    ]
    (run,) = read(Claude().ask(RETRY).blocks(*calls).ask(results))
    assert [step.output for step in run.steps] == ["a", "b", "(no result)"]


def test_a_check_sent_to_the_background_has_not_passed(read):
    session = Claude().ask(RETRY).edit("a.py")
    (run,) = read(session.run("pytest", "Command running in background with ID: b1"))
    assert run.outcome == "unknown"


def test_an_image_is_not_stored(read):
    image = {"type": "image", "source": {"type": "base64", "data": "iVBORw0K" * 500_000}}
    session = Claude().ask([image, {"type": "text", "text": RETRY}])
    (run,) = read(session.call("Read", {"file_path": "shot.png"}, [image]))
    assert run.task == RETRY
    assert "iVBOR" not in json.dumps(run.to_dict())


@pytest.mark.parametrize("fork_first", [False, True])
def test_a_fork_adds_only_what_is_its_own(read, fork_first):
    original, fork = Claude("s1").task(RETRY), Claude("s2").wait(hours=1)
    fork.lines = [line | {"sessionId": "s2"} for line in original.lines]
    fork.ask("also log each attempt").edit("log.py").task(OTHER)
    for session in (fork, original) if fork_first else (original, fork):
        runs = read(session)
    assert [run.task for run in runs] == [RETRY, OTHER]
    assert runs[0].files == ["app.py", "log.py"]


def test_a_sub_agent_is_told_apart_from_its_parent(read, logs):
    for name in ("a1", "a2"):
        child = Claude(name, isSidechain=True, agentId=name, sessionId="s1").wait(hours=1)
        child.ask(f"Work on part {name}")
        child.edit("b.py") if name == "a1" else child.call("Read", {"file_path": "b.py"})
        child.say("Finished.").save(logs / "s1" / "subagents", f"agent-{name}.jsonl")
    (logs / "s1" / "subagents" / "agent-a1.meta.json").write_text('{"agentType": "Explore"}')
    parent, child = read(Claude("s1").task(RETRY))
    assert (parent.agent, parent.files) == ("claude-code", ["app.py"])
    assert (child.agent, child.session, child.files) == ("claude-code/subagent", "s1", ["b.py"])
    assert read.report.skipped == {"sub-agent that only looked around": 1}


def test_a_sub_agent_in_its_parents_file_is_no_user(read):
    (run,) = read(Claude().ask(RETRY).ask(OTHER, isSidechain=True).say("Added."))
    assert run.followups == []


def test_a_cd_changes_neither_the_project_nor_the_files_names(read):
    session = Claude().ask(RETRY).say("Looking.")
    session.common |= {"cwd": "/gone/shop/web", "gitBranch": "retry"}
    (run,) = read(session.edit("web/app.py"))
    assert (run.project, run.files, run.branch) == ("/gone/shop", ["web/app.py"], "retry")
