"""Two stores change one record before they hear of each other, and neither change is lost."""

import shutil
from datetime import timedelta

import pytest
from holdings import RELEASE, REPAIR, holdings

from hardwon import Step
from hardwon.core import clock
from hardwon.errors import Conflict
from hardwon.work import runs


@pytest.fixture(autouse=True)
def _ticking(monkeypatch):
    """Changes must not share a millisecond, or which is the later would be left to chance."""
    moments = [clock.now()]

    def now():
        moments[0] += timedelta(seconds=1)
        return moments[0]

    monkeypatch.setattr(clock, "now", now)


@pytest.fixture
def meet(memory, laptop):
    """Syncs the two stores, and checks that they then agree."""

    def meet():
        laptop.sync(memory.store)
        assert holdings(laptop) == holdings(memory)

    return meet


def actions(run):
    return [step.action for step in run.steps]


def go_on(memory, *names, **checkpoint):
    return memory.checkpoint("job", steps=[Step(name) for name in names], **checkpoint)


def test_a_key_with_a_secret_in_it_keeps_its_history_through_a_merge(memory, laptop, meet):
    key = "token ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    laptop.write("use npm", key=key)
    id = laptop.write("use yarn", key=key).id
    meet()
    laptop.edit(id, pinned=True)
    memory.edit(id, content="use pnpm")
    meet()
    assert [(note.text, note.pinned) for note in memory.list()] == [("use pnpm", True)]


def test_a_run_under_such_a_key_stays_superseded_through_a_merge(memory, laptop, meet):
    key = "token ghp_" + "a1B2c3D4e5" * 3 + "abcdef"
    laptop.record("Deploy by hand", key=key)
    id = laptop.record("Deploy by script", key=key).id
    meet()
    laptop.correct(id, "success")
    memory.correct(id, intent="deploy")
    meet()
    assert [run.task for run in memory.list(kind="run")] == ["Deploy by script"]


def test_an_open_run_keeps_the_steps_and_checkpoints_of_both(memory, laptop, meet):
    go_on(laptop, "start", done="outline")
    meet()
    go_on(laptop, "draft", "poll", done="draft", next_step="send", context={"words": 300})
    go_on(memory, "poll", "send", done="send")
    meet()
    run = memory.resume("job").run
    assert actions(run) == ["start", "draft", "poll", "poll", "send"]
    assert sorted(run.completed) == ["draft", "outline", "send"]
    assert (run.status, run.next_step, run.context) == ("open", None, {"words": 300})


@pytest.mark.parametrize("finishes_first", [True, False])
def test_a_finish_stands_against_more_steps(memory, laptop, meet, finishes_first):
    id = go_on(laptop, "start").id
    meet()
    acts = [lambda: memory.finish("job", "success"), lambda: go_on(laptop, "a", "b", done="draft")]
    for act in acts if finishes_first else reversed(acts):
        act()
    meet()
    run = laptop.get(id)
    assert (run.status, run.outcome, run.completed) == ("finished", "success", ["draft"])
    assert (actions(run), run.step_count) == (["start", "a", "b"], 3)


def test_of_two_finishes_the_later_outcome_stands_without_the_others_reward(memory, laptop, meet):
    id = go_on(laptop, "start").id
    meet()
    laptop.finish("job", "success", 0.9, domain="mail")
    memory.finish("job", "failure")
    meet()
    run = laptop.get(id)
    assert (run.outcome, run.reward, run.domain) == ("failure", -0.5, "mail")


def test_checkpoints_beyond_those_kept_in_the_record_survive(memory, laptop, meet, monkeypatch):
    monkeypatch.setattr(runs, "COMPLETED_KEPT", 2)
    id = go_on(laptop, "start", done="0").id
    meet()
    for n in range(1, 9):
        go_on((laptop, memory)[n % 2], f"step {n}", done=str(n))
    laptop.finish("job")
    meet()
    assert sorted(memory.get(id).completed) == list("012345678")
    assert actions(memory.get(id)) == ["start", *(f"step {n}" for n in range(1, 9))]


def test_a_copied_store_and_its_twin_keep_each_others_steps(laptop, opened, tmp_path):
    go_on(laptop, "start")
    laptop.close()
    twin = opened(shutil.copy(laptop.store, tmp_path))
    go_on(laptop, "poll")
    go_on(twin, "poll")
    laptop.sync(twin.store)
    assert actions(twin.resume("job").run) == ["start", "poll", "poll"]


def test_a_run_that_format_1_left_open_is_joined_too(memory, laptop, meet):
    id = go_on(laptop, "start").id
    meet()
    go_on(memory, "send", done="send")
    memory.finish("job")
    go_on(laptop, "draft", "proofread")
    for side in (memory, laptop):
        side._context.db.execute("UPDATE records SET edits = NULL")
        side._context.db.execute("UPDATE steps SET step_id = NULL")
    meet()
    run = laptop.get(id)
    assert (run.status, run.completed) == ("finished", ["send"])
    assert sorted(actions(run)) == ["draft", "proofread", "send", "start"]


def test_what_a_task_file_takes_back_stays_undone(memory, laptop, meet, tmp_path):
    file = tmp_path / "current-task.json"
    for completed in ('["draft", "send"]', '["outline"]'):
        file.write_text(f'{{"task": "mail", "completedSteps": {completed}}}')
        laptop.import_(file)
        meet()
    assert memory.open_runs()[0].completed == ["outline"]


def test_a_pin_and_a_new_wording_both_stay(memory, laptop, meet):
    id = laptop.write("use npm").id
    meet()
    laptop.edit(id, pinned=True)
    read = memory.edit(id, content="use pnpm")
    meet()
    assert (memory.get(id).text, memory.get(id).pinned) == ("use pnpm", True)
    with pytest.raises(Conflict):
        memory.edit(id, pinned=False, if_unchanged_since=read.updated)


def test_a_result_survives_a_later_extension_and_a_new_number(memory, laptop, meet, opened):
    third = opened()
    third.add_experiment("Open at six", "more people come")
    id = laptop.add_experiment("Rye on Fridays", "it sells").id
    meet()
    laptop.resolve_experiment(id, "refuted", "6 loaves were sold")
    memory.update_experiment(id, due="30d", category="range")
    memory.sync(third.store)
    meet()
    found = laptop.get(id)
    assert (found.status, found.category, found.key) == ("refuted", "range", "EXP-002")
    assert "6 loaves" in found.text and "range" in found.text


def test_a_later_import_of_the_same_file_undoes_no_result(memory, laptop, meet, tmp_path):
    log = tmp_path / "experiment-log.md"
    log.write_text(
        "## EXP-001: Rye\n- Date: 2026-03-16\n- Hypothesis: it sells\n- Status: ongoing\n"
    )
    laptop.import_(log)
    laptop.resolve_experiment("1", "refuted", "6 loaves were sold")
    memory.import_(log)
    meet()
    assert [found.status for found in memory.experiments()] == ["refuted"]


def test_each_corrected_field_keeps_its_own_latest_value(memory, laptop, meet):
    id = laptop.record("start the app", REPAIR).id
    laptop.correct(id, domain="first", intent="first")
    meet()
    laptop.correct(id, domain="ours")
    memory.correct(id, intent="theirs")
    meet()
    assert (memory.get(id).domain, memory.get(id).intent) == ("ours", "theirs")


def test_a_pinned_anti_pattern_that_no_longer_holds_reads_as_it_was_pinned(memory, laptop, meet):
    def attempt(side, outcome, times):
        for _ in range(times):
            side.record("release the package", RELEASE[:1], outcome)

    attempt(laptop, "failure", 3)
    (warning,) = laptop.list(type="error")
    laptop.edit(warning.id, pinned=True)
    meet()
    attempt(laptop, "failure", 1)
    attempt(memory, "success", 5)
    meet()
    assert memory.get(warning.id).text == warning.text
    laptop.edit(warning.id, pinned=False)
    meet()
    assert memory.get(warning.id) is None


def test_a_pinned_copy_goes_with_the_run_that_it_quotes(memory, laptop, meet, tmp_path):
    steps = [Step("make xylophone"), Step("twine upload dist/*")]
    made = [laptop.record("release the package", steps, "success") for _ in range(3)]
    laptop.edit(laptop.skills()[0].id, pinned=True)
    meet()
    for run in made:
        laptop.forget(run.id)
    meet()
    memory.export(tmp_path / "all.jsonl")
    assert "xylophone" not in (tmp_path / "all.jsonl").read_text("utf-8")


def test_a_pinned_copy_loses_the_words_of_a_run_that_it_did_not_cite(laptop, meet, tmp_path):
    cure = laptop.record("release the package", outcome="success", success_pattern="xylophone")
    for _ in range(3):
        laptop.record("release the package", RELEASE[:1], "failure")
    (warning,) = laptop.list(type="error")
    assert "xylophone" in laptop.edit(warning.id, pinned=True).text
    meet()
    laptop.forget(cure.id)
    meet()
    laptop.export(tmp_path / "all.jsonl")
    assert "xylophone" not in (tmp_path / "all.jsonl").read_text("utf-8")
    assert laptop.get(warning.id).pinned


def test_an_open_run_teaches_no_fix_in_either_store(memory, laptop, meet):
    laptop.checkpoint("job", steps=REPAIR)
    meet()
    assert memory.list(kind="fix") == []
    memory.finish("job")
    meet()
    assert len(laptop.list(kind="fix")) == 1


def test_a_forgotten_number_is_not_given_out_again_in_either_store(memory, laptop, meet, tmp_path):
    laptop.add_experiment("Rye on Fridays", "it sells")
    laptop.forget(laptop.add_experiment("Open at six", "more people come").id)
    laptop.forget(laptop.pin("Never sell old bread", "principle").id)
    meet()
    assert memory.add_experiment("Sourdough", "it sells out").key == "EXP-003"
    assert memory.pin("Weigh twice", "principle").key == "P2"
    assert memory.using(project="blog").add_experiment("Short posts", "more read").key == "EXP-001"
    (log := tmp_path / "experiment-log.md").write_text("## EXP-001: Scones\n- Hypothesis: yes\n")
    laptop.import_(log)
    assert laptop.experiments("Scones")[0].key == "EXP-003"


def test_a_line_that_was_forgotten_under_a_merged_name_goes_in_both(memory, laptop, meet):
    for project in ("shop", "blog"):
        for _ in range(3):
            laptop.using(project=project).record("start the app", REPAIR)
    meet()
    laptop.merge_projects("blog", "shop")
    blog = memory.using(project="blog")
    (trap,) = [line for line in blog.playbook() if line.kind == "trap"]
    blog.forget(trap.id)
    meet()
    assert [line for line in laptop.playbook() if line.kind == "trap"] == []


@pytest.mark.parametrize("by", ["sync", "archive"])
def test_a_skill_that_was_edited_under_format_1_travels(memory, laptop, tmp_path, by):
    for _ in range(3):
        laptop.record("release the package", RELEASE, "success")
    (skill,) = laptop.skills()
    laptop._context.db.execute(
        "UPDATE records SET text = 'Run make dist', pinned = 1, writer = 'old/1' WHERE id = :id",
        id=skill.id,
    )
    if by == "sync":
        memory.sync(laptop.store, push=False)
    else:
        memory.import_(laptop.export(tmp_path / "old.jsonl").path)
    for side in (memory, laptop):
        side.record("release the package", RELEASE, "success")
        assert [(one.text, one.pinned) for one in side.skills()] == [("Run make dist", True)]


def test_a_skill_that_came_through_markdown_is_the_same_in_both(laptop, meet, opened, tmp_path):
    source = opened()
    for _ in range(3):
        source.record("release the package", RELEASE, "success")
    source.export_markdown(tmp_path / "notes")
    laptop.import_(tmp_path / "notes")
    meet()
    assert [skill.text for skill in laptop.skills()] == [skill.text for skill in source.skills()]
