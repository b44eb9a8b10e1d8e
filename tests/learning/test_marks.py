"""One "wrong" demotes a record, two keep it from agents, and a mark can be undone."""

import pytest

from hardwon import Memory, Step
from hardwon.errors import InvalidInput
from hardwon.learn.fixes.finding import advice

TASK = "deploy the ferry service"
NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


def mark(memory, record, times=1):
    return [memory.feedback(record.id, -1) for _ in range(times)][-1]


def cure(memory, remedy="pip install pyyaml"):
    steps = [Step("python app.py", NO_YAML, failed=True), Step(remedy), Step("python app.py")]
    memory.record("Start", steps=steps)
    return next(fix for fix in memory.fixes(NO_YAML) if remedy in fix.remedy)


def test_one_mark_demotes_and_two_remove(memory):
    best = memory.write("Deploy the ferry service by hand")
    other = memory.write("Deploy the ferry service with the rollout script, from the main branch")
    assert [hit.id for hit in memory.recall(TASK).hits] == [best.id, other.id]
    mark(memory, best)
    briefing = memory.recall(TASK)
    assert [hit.id for hit in briefing.hits] == [other.id, best.id]
    assert [best.id in line for line in briefing.text.splitlines() if "marked wrong" in line] == [
        True
    ]
    mark(memory, best)
    assert [hit.id for hit in memory.recall(TASK).hits] == [other.id]
    assert [(hit.id, hit.wrong) for hit in memory.search(TASK)] == [(other.id, 0), (best.id, 2)]


def test_a_pinned_note_is_marked_and_then_not_loaded(memory):
    first = memory.pin("Tickets are sold by phone", "priority")
    memory.pin("The last boat leaves at ten")
    mark(memory, first)
    text = str(memory.orient())
    assert text.index("last boat") < text.index("marked wrong") < text.index("by phone")
    mark(memory, first)
    assert "by phone" not in str(memory.orient())


def test_undoing_restores_q_and_the_place(memory):
    note = memory.write("Deploy the ferry service by hand")
    helped = memory.feedback(note.id, 1)
    once = mark(memory, note)
    mark(memory, note, 2)
    assert memory.undo_feedback(note.id).is_struck
    assert memory.undo_feedback(note.id) == once and once.q < helped.q
    assert memory.undo_feedback(note.id, every=True) == note
    assert memory.rewards(note.id) == []
    with pytest.raises(InvalidInput, match="no feedback to undo"):
        memory.undo_feedback(note.id)


@pytest.mark.parametrize(
    ("feedback", "marks"),
    [([1, 1, 1, -1, -1], 2), ([-1, -1, 1], 1), ([-0.4, -0.4], 0), ([-0.5, 0.4], 1)],
)
def test_what_counts_as_a_mark(memory, feedback, marks):
    note = memory.write("Deploy the ferry service by hand")
    assert [memory.feedback(note.id, reward) for reward in feedback][-1].wrong == marks
    memory.rebuild()
    assert memory.get(note.id).wrong == marks


def test_an_outcome_is_no_mark_and_is_not_undone(memory):
    note = memory.write("Deploy the ferry service by hand")
    for _ in range(2):
        with memory.run(TASK) as run:
            run.finish("failure")
    assert (len(memory.rewards(note.id)), memory.get(note.id).wrong) == (2, 0)
    with pytest.raises(InvalidInput):
        memory.undo_feedback(note.id)


def test_a_marked_fix_comes_last_and_says_so(memory):
    cure(memory, "uv add pyyaml")
    fix = [cure(memory) for _ in range(9)][-1]
    mark(memory, fix)
    found = memory.fixes(NO_YAML)
    assert [one.id == fix.id for one in found] == [False, True]
    assert advice(found).count("marked wrong") == 1


def test_a_struck_fix_has_one_status_everywhere(memory):
    def statuses():
        found = [*memory.list("fix"), *memory.search("yaml", "fix"), memory.get(fix.id)]
        found += memory.fixes(NO_YAML, dead_ends=True)
        counted = [status for status, count in memory.stats().fixes.items() if count]
        return {*(one.status for one in found), *counted}

    fix = cure(memory)
    assert mark(memory, fix, 2).status == "retired"
    assert statuses() == {"retired"} and memory.list(status="retired")[0].id == fix.id
    memory.rebuild()
    assert statuses() == {"retired"}
    assert memory.undo_feedback(fix.id).status == "verified"
    assert statuses() == {"verified"}


def test_a_struck_note_is_no_attempt(memory):
    note = memory.write("Mailing through the free relay failed", "error")
    assert memory.tried("mailing through the free relay").verdict == "failed"
    mark(memory, note, 2)
    assert memory.tried("mailing through the free relay").verdict == "never"


def test_marks_and_their_undoing_travel(memory, new_store):
    fix, note = cure(memory), memory.write("Deploy the ferry service by hand")
    with Memory(store := new_store(), project="shop") as other:
        memory.sync(store)
        for record in (fix, note):
            mark(memory, record)
            mark(other, record)
        memory.sync(store)
        assert not other.fixes(NO_YAML) and not other.recall(TASK) and not memory.recall(TASK)
        for record in (fix, note):
            other.undo_feedback(record.id, every=True)
        memory.sync(store)
        assert memory.fixes(NO_YAML)[0].wrong == memory.recall(TASK).hits[0].wrong == 0


def test_the_command_shows_and_undoes_a_mark(cli):
    cli("write", "Deploy the ferry service by hand", "--key", "deploy")
    assert "marked wrong" in cli("feedback", "deploy", "-1").stdout
    assert "--undo" in cli("feedback", "deploy", "-1").stderr
    for shown in (cli("get", "deploy"), cli("ls"), cli("search", "ferry")):
        assert "marked wrong 2 times" in shown.stdout
    assert cli.json("feedback", "deploy", "--undo")["wrong"] == 1
    cli("feedback", "deploy", "1", "--undo", exit_code=2)
    cli("feedback", "deploy", exit_code=2)
    assert cli.json("feedback", "deploy", "--undo-all")["q"] == 0.5
