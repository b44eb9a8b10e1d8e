import asyncio
import threading

import pytest

from hardwon import Memory, Step
from hardwon.errors import Conflict, InvalidInput, NotFound
from hardwon.store.table import Table
from hardwon.work import runs

KILLED = """
import os, sys, time
from hardwon import Memory
with Memory(sys.argv[1], project="shop").run("Write the report", key="report") as run:
    run.step("fetch orders", "412 rows")
    run.checkpoint(done="fetch", next_step="charts", context={"orders": 412})
    print("saved", flush=True)
    time.sleep(60)
"""


def openai_turn(number, command, output=None):
    function = {"name": "bash", "arguments": f'{{"command": "{command}"}}'}
    call = {"id": f"c{number}", "type": "function", "function": function}
    asked = {"role": "assistant", "content": None, "tool_calls": [call]}
    answer = {"role": "tool", "tool_call_id": f"c{number}", "content": output}
    return [asked] if output is None else [asked, answer]


def test_a_killed_run_continues_where_it_stopped(memory, store, spawn):
    agent = spawn("-c", KILLED, store)
    assert agent.stdout.readline() == "saved\n"
    agent.kill()
    agent.wait()
    assert memory.resume().run.next_step == "charts"
    with memory.run("Write the report", key="report") as run:
        assert run.resumed
        assert (run.completed, run.next_step, run.context) == (["fetch"], "charts", {"orders": 412})
        run.step("draw charts")
    assert [step.action for step in memory.get(run.id).steps] == ["fetch orders", "draw charts"]
    assert memory.resume() is None


def test_a_finished_key_starts_afresh_and_both_runs_stay(memory):
    for _ in range(2):
        with memory.run("Send the newsletter", key="daily") as run:
            assert (run.resumed, run.completed) == (False, [])
            run.checkpoint(done="draft", next_step="send")
    assert [(r.status, r.outcome) for r in memory.list("run")] == [("finished", "unknown")] * 2


@pytest.mark.parametrize("error", [ValueError("no orders"), KeyboardInterrupt("no orders")])
def test_an_exception_is_recorded_and_the_run_stays_open(memory, error):
    with pytest.raises(type(error)), memory.run("Write the report", key="report") as run:
        run.checkpoint(done="fetch", next_step="charts")
        raise error
    [step] = memory.get(run.id).steps
    assert step.failed and "no orders" in step.output
    assert f"Stopped by: {type(error).__name__}: no orders" in str(memory.orient())
    with memory.run("Write the report", key="report") as again:
        assert (again.id, again.next_step) == (run.id, "charts")
        again.checkpoint(done="charts")
        assert again.next_step is None
        assert "interrupted" not in str(memory.orient())
        assert again.finish("success").outcome == "success"


def test_finishing_one_of_two_open_runs_leaves_the_other_alone(memory):
    one, other = memory.run("Fix the feed"), memory.run("Write the report")
    other.checkpoint(done="fetch", next_step="charts")
    with pytest.raises(Conflict, match="2 runs are open"):
        memory.finish()
    one.finish("success")
    [left] = memory.open_runs()
    assert (left.id, left.completed, left.next_step) == (other.id, ["fetch"], "charts")
    assert memory.run("Write the report", key=other.id).resumed


def test_agents_and_projects_with_one_key_do_not_collide(memory):
    views = [memory.using(project=""), memory, memory.using(project="blog")]
    views += [memory.using(agent="day"), memory.using(agent="night")]
    for number, view in enumerate(views):
        view.run("Tidy up", key="job").checkpoint(context=number)
    assert [view.resume("job").run.context for view in views] == [0, 1, 2, 3, 4]
    views[3].finish("job")
    assert views[3].resume() is None
    assert views[4].resume().run.context == 4


def test_a_paused_run_stays_open(memory):
    with memory.run("Wait for the reply", key="wait") as run:
        run.checkpoint(status="blocked")
        run.pause()
    assert memory.resume().run.metadata == {"status": "blocked"}


def test_a_run_can_be_driven_by_key_alone(memory):
    memory.checkpoint("report", next_step="test", task="Mend the report")
    memory.checkpoint("report", done="test", steps=[Step("pytest", "3 passed in 0.1s")])
    run = memory.finish("report", "partial", 0.2, feel="grind")
    assert (run.task, run.completed, run.step_count) == ("Mend the report", ["test"], 1)
    assert (run.outcome, run.reward, run.feel) == ("partial", 0.2, "grind")
    with pytest.raises(Conflict, match="already finished"):
        memory.checkpoint(run.id, done="more")
    with pytest.raises(NotFound):
        memory.finish("report")


def test_a_run_that_was_closed_elsewhere_is_not_reopened(memory):
    with memory.run("Tidy up", key="job") as run:
        memory.finish("job", "failure")
        with pytest.raises(Conflict):
            run.step("ls")
    assert memory.get(run.id).outcome == "failure"
    with memory.run("Tidy up") as run:
        memory.forget(run.id)
    assert memory.get(run.id) is None


@pytest.mark.parametrize(
    "call",
    [
        lambda run: run.checkpoint(done="x", context={"when": object()}),
        lambda run: run.checkpoint(done=3),
        lambda run: run.step(None),
        lambda run: run.finish("great"),
        lambda run: run.finish(reward=7),
        lambda run: run.finish(project="other"),
        lambda run: run.messages("hello"),
    ],
)
def test_bad_input_changes_nothing(file_memory, call):
    run = file_memory.run("Tidy up")
    before = file_memory.get(run.id)
    with pytest.raises(InvalidInput):
        call(run)
    assert file_memory.get(run.id) == before


def test_a_long_run_writes_no_more_for_each_checkpoint(memory, monkeypatch):
    monkeypatch.setattr(runs, "COMPLETED_KEPT", 5)
    written, put = [], Table.put

    def measured(table, db, rows):
        rows = put(table, db, rows)
        written[-1] += len(repr(rows))
        return rows

    run = memory.run("Work through the backlog", key="backlog")
    names = [f"item {number:03}" for number in range(60)]
    with monkeypatch.context() as patch:
        patch.setattr(Table, "put", measured)
        for name in names:
            written.append(0)
            run.step("handle " + name)
            run.checkpoint(done=name)
    assert written[-1] < 1.05 * written[10]
    assert run.completed == names
    again = memory.run("Work through the backlog", key="backlog")
    assert again.completed == names
    again.checkpoint(done=names[0])
    again.finish()
    assert (memory.get(run.id).completed, len(memory.get(run.id).steps)) == (names, 60)


def test_the_briefing_is_credited_with_the_outcome(memory):
    note = memory.write("Rebuild the search index before deploying the catalogue")
    with memory.run("Rebuild the search index and deploy the catalogue") as run:
        assert note.id in str(run.briefing)
        assert memory.get(note.id).q == note.q
        run.finish("success")
    assert memory.get(note.id).q > note.q


def test_a_growing_message_list_is_recorded_once(memory):
    messages = [{"role": "user", "content": "Mend the tests"}, *openai_turn(1, "ls", "app.py")]
    with pytest.raises(RuntimeError), memory.run("Mend the tests", key="mend") as run:
        run.messages(messages)
        run.messages(messages)
        raise RuntimeError("rate limit")
    with memory.run("Mend the tests", key="mend") as run:
        run.messages([*messages, *openai_turn(2, "pytest")])
        run.finish(messages=[*messages, *openai_turn(2, "pytest", "3 passed in 0.1s")])
    steps = [(s.action, s.output) for s in memory.get(run.id).steps if not s.failed]
    assert steps == [("ls", "app.py"), ("pytest", "3 passed in 0.1s")]


def test_anthropic_messages(file_memory):
    use = {"type": "tool_use", "id": "t1", "name": "bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "no rule", "is_error": True}
    with file_memory.run("Build it") as run:
        run.messages(
            [{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}]
        )
    assert [(s.action, s.failed) for s in file_memory.get(run.id).steps] == [("make", True)]


def test_async_use_leaves_the_loop_free_while_the_store_is_locked(memory, store):
    locked, release = threading.Event(), threading.Event()

    def hold():
        with Memory(store) as other, other._context.db.transaction():
            locked.set()
            release.wait(20)

    async def agent():
        async with memory.run("Write the report", key="report") as run:
            await run.step("fetch orders", "412 rows")
            await run.checkpoint(done="fetch")
            assert run.completed == ["fetch"]
            return await run.finish("success")

    async def main():
        task = asyncio.create_task(agent())
        await asyncio.sleep(0.05)
        assert not task.done()
        release.set()
        return await task

    holder = threading.Thread(target=hold)
    holder.start()
    locked.wait()
    assert asyncio.run(main()).outcome == "success"
    holder.join()


def test_a_cancelled_task_leaves_its_run_open(file_memory):
    async def agent(ready):
        async with file_memory.run("Write the report", key="report") as run:
            await run.checkpoint(next_step="charts")
            ready.set()
            await asyncio.sleep(60)

    async def main():
        task = asyncio.create_task(agent(ready := asyncio.Event()))
        await ready.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert file_memory.resume().run.errors == ["CancelledError"]


def test_a_run_in_hand_knows_its_task_and_key(file_memory):
    with file_memory.run("Update the prices", key="prices") as run:
        assert (run.task, run.key) == ("Update the prices", "prices")


def test_finishing_again_counts_once_and_cannot_change_the_outcome(memory):
    earlier = memory.record("Deploy the billing service", reward=0.7)
    with memory.run("Deploy the billing service") as run:
        first = run.finish("success")
        assert run.finish("success") == run.finish() == first
        with pytest.raises(Conflict, match="already finished"):
            run.finish("failure")
    assert memory.get(earlier.id).q == pytest.approx(0.79)
