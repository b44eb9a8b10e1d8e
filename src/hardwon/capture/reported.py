"""Check and store the runs and steps that a program reports through the API."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hardwon.capture import events, notes, refusals, tool_steps
from hardwon.capture.calls import CallTracker, mark_not_run
from hardwon.core import clock, limits
from hardwon.errors import InvalidInput
from hardwon.learn import episodes
from hardwon.learn.pipeline import store_and_learn
from hardwon.records import Run, Step, new_id
from hardwon.records.run import REFUSERS, REPORTED, ROLES
from hardwon.scope.context import Context
from hardwon.store.database import Database
from hardwon.store.exceptions import retried
from hardwon.text import markers
from hardwon.text.secrets import scrub
from hardwon.toolchains import verdicts

MOST_STEPS = 100_000
_MOST_FILES = 1_000


def record(
    context: Context,
    task: str,
    steps: Iterable[Step | Mapping[str, Any]],
    key: str | None,
    metadata: Mapping[str, Any] | None,
    given: Mapping[str, Any],
) -> Run:
    """Store a finished run. Of the fields in `given`, those that are not None count as stated."""
    db = context.db
    patterns = db.settings.secret_patterns
    if given.get("outcome") == "unknown":  # so that a run which was read back can be recorded again
        given = {**given, "outcome": None}
    stated = episodes.checked_fields(**given)
    task = notes.check_task(task)
    run = Run(
        id=new_id(),
        text="",
        task=scrub(task, patterns),
        steps=check_steps(steps, patterns),
        key=limits.check_name("key", key),
        metadata=notes.check_metadata(metadata),
        project=context.project,
        agent=context.agent,
        source=REPORTED,
        created=clock.now(),
        stated=list(stated),
        **scrub(stated, patterns),
    )
    return _save(db, run)


@retried
def _save(db: Database, run: Run) -> Run:
    with db.transaction():
        return store_and_learn(db, notes.as_newest(db, [run]))[0]


def check_steps(
    steps: Iterable[Step | Mapping[str, Any]], patterns: Sequence[str] = (), judged: bool = False
) -> list[Step]:
    """Checked and bounded copies of a program's steps, each a `Step` or a mapping of its fields.

    `patterns` are the user's secret patterns, which have to be applied before anything is cut.
    `judged` steps come from `steps_of_events`, which saw their exit codes and all of their output.
    """
    if isinstance(steps, str | bytes | Mapping) or not isinstance(steps, Iterable):
        raise InvalidInput(f"steps must be a list of steps, not {type(steps).__name__}")
    checked = []
    for number, step in enumerate(steps, 1):
        if number > MOST_STEPS:
            raise InvalidInput(f"a run can have at most {MOST_STEPS:,} steps")
        try:
            fields = vars(step) if isinstance(step, Step) else step
            checked.append(_check_step(fields, patterns, judged))
        except InvalidInput as error:
            raise InvalidInput(f"step {number}: {error}") from None
    return checked


def steps_of_events(happened: Iterable[events.Event], patterns: Sequence[str] = ()) -> list[Step]:
    """The steps that the `Call` and `Result` events among `happened` make."""
    steps: list[Step] = []
    calls = CallTracker(patterns)
    for event in happened:
        if isinstance(event, events.Call):
            steps += filter(None, [calls.begin(event.id, tool_steps.step_for(event, patterns))])
        elif isinstance(event, events.Result):
            calls.answer(event)
    calls.abandon()
    return steps


def _check_step(fields: object, patterns: Sequence[str], judged: bool) -> Step:
    """A validated step, shortened and without secrets, from a mapping of its fields."""
    if not isinstance(fields, Mapping) or "action" not in fields:
        raise InvalidInput("it must be a Step, or an object with 'action'")
    for name in fields:
        limits.check_choice("field", name, Step.FIELDS)
    given = {name: value for name, value in fields.items() if value is not None}
    action = fields["action"]  # it may be blank: a model's turn sometimes holds nothing
    output, change, files = given.get("output", ""), given.get("change", ""), given.get("files", [])
    if isinstance(output, bytes):  # as `subprocess` gives it
        output = output.decode("utf-8", "replace")
    for name, text in {"action": action, "output": output, "change": change}.items():
        limits.check_is_text(name, text)
    failed = given.get("failed", False)
    # Accept any integer: an exit code passed as `failed` would otherwise work only until it is 2.
    if failed not in (True, False) and not isinstance(failed, int):
        raise InvalidInput(f"failed must be true or false, not {failed!r:.80}")
    if not isinstance(files, list | tuple) or len(files) > _MOST_FILES:
        raise InvalidInput(f"files must be a list of at most {_MOST_FILES:,} names")
    refused = given.get("refused")
    output = "" if tool_steps.is_ours(action) else markers.strip(output)
    step = Step(
        tool_steps.head(scrub(markers.strip(action), patterns), limits.STEP_ACTION_CHARS),
        scrub(tool_steps.shorten_output(output, limits.STEP_OUTPUT_CHARS, patterns), patterns),
        bool(failed),
        tool=limits.check_name("tool", given.get("tool")),
        role=limits.check_choice("role", given["role"], ROLES) if "role" in given else None,
        files=[limits.check_text("a file's name", file, 4_096) for file in files],
        change=tool_steps.head(change, limits.STEP_OUTPUT_CHARS, patterns),
        unknown=bool(given.get("unknown")) and not failed,
        refused=refused and limits.check_choice("refused", refused, REFUSERS),
    )
    if step.refused:
        step.failed, step.unknown, step.files, step.change = False, False, [], ""
        step.role = "other"
    elif not judged:
        _judge(step, output, patterns)
    return step


def _judge(step: Step, whole_output: str, patterns: Sequence[str]) -> None:
    """Correct the status that a program gave: a pipe hides a failure, and a refusal fakes one."""
    if step.failed:
        if why := refusals.kind(whole_output):
            mark_not_run(step, why, step.output, patterns)
    elif not step.unknown and tool_steps.may_be_command(step):
        verdict = verdicts.judge(step.action, whole_output, 0)
        step.failed, step.unknown = verdict == verdicts.FAILED, verdict == verdicts.UNKNOWN
