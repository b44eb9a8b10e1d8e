"""The same steps for tasks of like meaning make one skill, which keeps them all."""

import itertools
import random

import pytest
from experience import db_of, ingested

from hardwon import Memory, Step

COPY = [
    "pg_dump -Fc -f /tmp/till.dump till",
    "createdb spare",
    "pg_restore -d spare /tmp/till.dump",
]
TASKS = ["copy the till database", "make a copy of the till database", "Clone our db for Friday"]


def succeed(memory, tasks, actions=COPY, order=None):
    steps = [Step(action) if isinstance(action, str) else action for action in actions]
    return [
        ingested(memory, f"{tasks[n]} {n}", n * 10, task=tasks[n], steps=steps, outcome="success")
        for n in order or range(len(tasks))
    ]


def steps_of(memory):
    (skill,) = memory.skills()
    return [line.partition(". ")[2] for line in skill.text.splitlines()[1:]]


def holdings(memory):
    skills = [(skill.id, skill.text, skill.evidence) for skill in memory.skills()]
    return skills, sorted((run.id, run.status) for run in memory.list("run"))


def test_like_tasks_make_a_skill_that_is_recalled_in_their_place(memory):
    succeed(memory, TASKS)
    assert steps_of(memory) == COPY
    assert {run.status for run in memory.list("run")} == {"graduated"}
    assert memory.recall(TASKS[0]).hits[0].id == memory.skills()[0].id


@pytest.mark.parametrize(
    ("tasks", "actions"),
    [
        (["Translate the manual", "Rotate the keys", "Order more paper"], COPY),
        ([*TASKS[:2], "do not copy the till database"], COPY),
        (
            ["Round the cart's total", "Let the cart hold vouchers", "Speed up the cart page"],
            [Step("Edit cart.py", tool="Edit", role="edit", files=["cart.py"]), "./regenerate"],
        ),
        (["Tidy the cart", "Profile the cart", "Document the cart"], ["npm ci", "npm test"]),
    ],
)
def test_the_same_steps_do_not_join_tasks_that_are_unlike(file_memory, tasks, actions):
    succeed(file_memory, tasks, actions)
    assert file_memory.skills() == []


def test_like_tasks_by_other_steps_each_keep_their_skill(file_memory):
    succeed(file_memory, TASKS)
    succeed(file_memory, ["back up the till database"] * 3, [COPY[0], "rclone copy /tmp vault:"])
    assert len(file_memory.skills()) == 2


def test_a_setback_in_each_run_still_makes_a_skill(file_memory):
    for task, slip in zip(TASKS, ["pg_dump til", "pgdump till", "createdb"], strict=True):
        steps = [Step(slip, "error: no such thing", failed=True), *map(Step, COPY)]
        assert file_memory.record(task, steps, "success").reward == 0.7
    assert steps_of(file_memory) == COPY


def test_a_low_reward_that_was_stated_still_counts_against_a_run(file_memory):
    for task in TASKS:
        file_memory.record(task, list(map(Step, COPY)), "success", reward=0.7)
    assert file_memory.skills() == []


def test_a_skill_keeps_repeated_numbered_and_long_steps(file_memory):
    long = "./announce --to " + ",".join(f"team-{letter * 20}" for letter in "abcdefghijklmnopq")
    actions = ["./gate 0", "./apply part1 1", "./reload", "./apply part1 2", "./reload", "./gate 9"]
    succeed(file_memory, ["Compact the archive"] * 3, [*actions, long])
    assert steps_of(file_memory) == [*actions, long]


def test_a_step_whose_argument_varies_is_kept_and_marked(file_memory):
    for name in ("ann", "bob", "eve"):
        steps = [Step(f"./add-login --name {name}"), Step("./grant-vpn"), Step("./mail-welcome")]
        file_memory.record("Onboard the new hire", steps, "success")
    assert steps_of(file_memory) == ["./add-login --name <eve>", "./grant-vpn", "./mail-welcome"]


def test_a_refused_step_is_no_part_of_a_skill(file_memory):
    succeed(file_memory, TASKS, [Step("./page-the-boss", "no", refused="user"), *COPY])
    assert steps_of(file_memory) == COPY


def test_every_order_gives_the_same_skill(tmp_path):
    # The last task is like the first two, which are not like each other.
    tasks = ["Stage fresh figures", "Clone production", "Clone the figures", "Order more paper"]
    orders = random.Random(1).sample(list(itertools.permutations(range(4))), 6)
    made = []
    for number, order in enumerate(orders):
        with Memory(tmp_path / f"{number}.db", project="shop") as memory:
            succeed(memory, tasks, order=order)
            made.append(holdings(memory))
            memory.rebuild()
            assert holdings(memory) == made[0]
    assert len(made[0][0][0][2]) == 3


def test_forgetting_the_oldest_run_leaves_what_the_others_would_make(new_store):
    tasks = ["duplicate the till", *TASKS]
    with Memory(new_store(), project="shop") as one, Memory(new_store(), project="shop") as other:
        one.forget(succeed(one, tasks)[0].id)
        succeed(other, tasks, order=[1, 2, 3])
        assert holdings(one) == holdings(other) and one.skills()


def test_a_forgotten_skill_does_not_return_under_an_older_wording(new_store):
    tasks = ["duplicate the till", *[TASKS[0]] * 3]
    with Memory(new_store(), project="shop") as one, Memory(new_store(), project="shop") as other:
        succeed(other, tasks)
        succeed(one, tasks, order=[1, 2, 3])
        one.forget(one.skills()[0].id)
        one.sync(other.store)
        assert holdings(one) == holdings(other) and not one.skills()


def test_the_cost_of_a_new_wording_does_not_grow(file_memory):
    names = ("".join(letters) for letters in itertools.product("bcdfghk", repeat=3))
    tasks = [f"copy the till database for {name}" for name in itertools.islice(names, 150)]

    def instructions(first):
        count = []
        db_of(file_memory).connection.set_progress_handler(lambda: count.append(1), 100)
        succeed(file_memory, tasks, order=range(first, first + 10))
        return len(count)

    costs = [instructions(first) for first in range(0, 150, 10)]
    assert min(costs[-4:]) < 1.3 * min(costs[2:6]) and len(file_memory.skills()) == 1
