import json

import pytest
from stories import Lines, runs_in, save

TASK = {"task": "Back up the café's orders", "time": "2026-03-09T14:30:00Z"}
STEP = {"action": "pg_dump orders", "output": "error: permission denied", "exit_code": 1}
WHOLE = TASK | {"steps": [STEP], "outcome": "partial", "reward": 0.5}
PLAIN = json.dumps(WHOLE, ensure_ascii=False)


def test_every_field_is_kept(file_memory, home):
    about = {"key": "nightly", "agent": "cron", "folder": "/srv/shop", "branch": "main"}
    lines = [
        TASK | about,
        STEP,
        {"tool": "grant", "arguments": {"role": "user"}, "output": "refused", "failed": True},
        {"files": ["a.sql", "b.sql"], "change": "- REVOKE\n+ GRANT"},
        {"reply": "Done.", "tokens": 90, "outcome": "success", "reward": 1, "evidence": "2 GB"},
    ]
    [run] = runs_in(file_memory, save(home, {"runs.jsonl": Lines(lines)}))

    assert {name: getattr(run, name) for name in about} == about
    assert run.created.isoformat() == "2026-03-09T14:30:00+00:00"
    assert (run.conclusion, run.tokens, run.reward, run.evidence) == ("Done.", 90, 1, "2 GB")
    assert [step.failed for step in run.steps] == [True, True, False, False]
    assert (run.files, run.steps[2].change) == (["a.sql", "b.sql"], "- REVOKE\n+ GRANT")


@pytest.mark.parametrize(
    "data",
    [
        json.dumps(WHOLE, sort_keys=True).encode(),
        json.dumps([WHOLE], indent=2, sort_keys=True).encode(),
        json.dumps({"steps": [STEP | {"padding": "x" * 70_000}]} | TASK).encode()[:-1]
        + b', "outcome": "partial", "reward": 0.5}',
        PLAIN.encode("cp1252"),
        PLAIN.replace("denied", "denied" + "\b\1" * 4).encode("cp1252"),
        PLAIN.replace("denied", "\0".join("denied" * 9)).encode(),
        f"# March\n\n{PLAIN},\n".encode(),
        PLAIN.replace("0.5", '"0.5"').replace("partial", "Partial").encode(),
        PLAIN.replace('"task"', '"Task"').replace("exit_code", "exitCode").encode(),
    ],
    ids=["sorted", "list", "long", "cp1252", "controls", "nuls", "comment", "quoted", "capitals"],
)
def test_other_spellings_give_the_same_run(data, file_memory, home):
    (home / "runs.jsonl").write_bytes(data)
    [run] = runs_in(file_memory, home / "runs.jsonl")
    assert (run.task, run.outcome, run.reward) == (TASK["task"], "partial", 0.5)
    assert [(step.action, step.failed) for step in run.steps] == [("pg_dump orders", True)]


@pytest.mark.parametrize(
    "line, reason",
    [
        ('{"action": "ls"', "not valid JSON"),
        ('{"outcome": "won"}', "outcome must be one of"),
        ('{"reward": 85}', "reward"),
        ('{"action": "ls", "failed": "maybe"}', "failed must be true or false"),
        ('{"action": "ls", "time": "01/02/2026"}', "time must be written like"),
        ('{"command": "ls"}', "it has none of"),
        ('{"action": "ls", "session": "another"}', "its session is not that of the task"),
    ],
)
def test_a_mistake_is_named_by_line_and_the_rest_is_read(line, reason, file_memory, home):
    text = f"{json.dumps(TASK)}\n{line}\n{json.dumps(STEP)}\n"
    [told] = file_memory.ingest(save(home, {"runs.jsonl": text})).skipped
    assert told.startswith(f"line 2: {reason}")
    assert [run.step_count for run in file_memory.list(kind="run")] == [1]


def test_the_steps_of_a_faulty_task_do_not_join_the_one_before(file_memory, home):
    text = f'{json.dumps(WHOLE)}\n{{"task": "Restore\n{json.dumps(STEP)}\n'
    assert [run.step_count for run in runs_in(file_memory, save(home, {"r.jsonl": text}))] == [1]


def test_attempts_at_one_task_stay_apart_and_outlast_a_rotated_log(file_memory, home):
    runs_in(file_memory, save(home, {"runs.jsonl": Lines([WHOLE, WHOLE])}))
    later = WHOLE | {"time": "2026-03-10T14:30:00Z"}
    save(home, {"runs.jsonl": Lines([later]), "runs.jsonl.1": Lines([WHOLE, WHOLE])})
    assert len(runs_in(file_memory, home)) == 3
