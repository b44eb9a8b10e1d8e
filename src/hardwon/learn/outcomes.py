"""How a run ended, by evidence alone: a score, the user's words, a check, or a commit."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import dropwhile

from hardwon.learn import check_results
from hardwon.learn.fixes import actions
from hardwon.learn.fixes.actions import role_of
from hardwon.records import Run, Step
from hardwon.text.secrets import scrub, scrubbed_line
from hardwon.text.shorten import counted
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import Part, base_name, is_assignment, parts

SUCCESS_REWARD = 0.7
PARTIAL_REWARD = 0.3

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_DATA = (".json", ".jsonl", ".csv", ".tsv", ".log", ".out", ".patch", ".diff")
_SETTINGS = r"(?i)^\.|config|package|settings|manifest|schema|lock|composer"
# Paths that are no part of the work: temporary files, a host's own notes, unexpanded shell text.
_SCRATCH = (
    r"\$|(?:/private)?/(?:tmp|var/folders|var/tmp)/|(?:/|~|[A-Za-z]:).{0,200}/\.(?:claude|codex)/"
    r"(?:plans|projects|memories)/|.{0,200}\|"
)
# A task that asks for an answer, not for a change.
_INQUIRY = (
    r"(?:(?:can|could|would) (?:you|we)\W++|please\W++|let'?s\W++|/)*+"
    r"(?:(?:code-)?review|audit|explain|summari[sz]e|brainstorm|investigate|what|why|where|which|how)\b"
)
_LEAD = r"(?:(?:ok(?:ay)?|yes|yeah|yep|no|nope|hm+|ah|oh|so|but|and|well)\W++)*+"
_DISPLEASED = (
    r"\bstill (?:fail|broken|not\b|the same|crash|wrong|happen|get|see|(?:does|is)n'?t|errors?\b)"
    r"|\b(?:that|this|it|the (?:fix|change))(?: still)? (?:did|does) ?n[o']?t (?:work|help|fix)"
    r"|\b(?:that|this|it)(?:'s| is| was) (?:wrong|broken|not (?:right|correct|working|what i))"
    r"|^(?:did|does) ?n[o']?t work|^not working|^wrong\b|\b(?:you|that|this) broke\b"
    r"|\bsame (?:error|problem|failure)\b|^(?:please )?(?:revert|undo) (?:th|it\b|your|all)"
)
_PLEASED = (
    r"\b(?:that|this|it|everything|all|fix) (?:now )?"
    r"(?:work(?:s|ed)|fixed it|did it|did the trick)\b"
    r"|^works\b|\bwork(?:s|ed|ing) (?:now|great|perfectly)\b"
    r"|^(?:that |this )?looks (?:good|great)\b"
    r"|^(?:(?:it|that)'?s )?(?:lgtm|perfect|excellent|awesome|great|nice)(?: work| job)?"
    r"(?:\s*+[,.!]|$| thank)"
)
# "Check that it works" and "it works, but" are no praise.
_HEDGED = r"\?|\b(?:but|if|whether|how|why|not|sure|check|ensure|verify|until|before|so that)\b|n't"
# Git's report of a commit: `[main 1a2b3c4] Subject`.
_COMMITTED = r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.*)"


def judge(run: Run) -> tuple[str, str]:
    """The outcome, and the evidence for it. Without evidence it is ``unknown``."""
    if "reward" in run.stated and run.reward is not None:
        return of_reward(run.reward), f"scored {run.reward:g}"
    outcome, evidence = _of_steps(run)
    if verdict := opinion(run.reaction):
        said = f'the user said "{scrubbed_line(run.reaction, 100)}"'
        if verdict == "success" and outcome in ("failure", "partial"):
            verdict = "partial"
        return verdict, _join_parts(said, evidence if outcome != "unknown" else "")
    return outcome, evidence


def of_reward(reward: float) -> str:
    """The outcome that a reward stands for: success, partial or failure."""
    if reward >= SUCCESS_REWARD:
        return "success"
    return "partial" if reward >= PARTIAL_REWARD else "failure"


@lru_cache(maxsize=16)  # a prompt is asked about at several points
def opinion(words: str) -> str | None:
    """``success`` or ``failure`` if the user's words open with a judgement of the work.

    >>> opinion("ok, that works"), opinion("it still fails"), opinion("check that it works")
    ('success', 'failure', None)
    """
    opening = re.sub(f"^{_LEAD}", "", words[:200].lower().replace("’", "'").partition("\n")[0])
    sentence = re.split(r"(?<=[.!?:]) ", opening, maxsplit=1)[0]
    if found := re.search(_DISPLEASED, sentence):
        is_supposed = re.search(r"\b(?:if|when|whether)\b", sentence[: found.start()])
        return None if is_supposed else "failure"
    if not re.search(_HEDGED, sentence) and re.search(_PLEASED, sentence):
        return "success"
    return "success" if re.match(r"thank\w*+(?: you)?\W++(?:that|it) work", opening) else None


def files_of(step: Step) -> list[str]:
    """The files that a step changed."""
    if step.files or step.tool or step.failed:
        return step.files
    return commands.edited_files(step.action)


def work_files(run: Run, step: Step) -> list[str]:
    """The files that a step changed, less scratch files and the host's own notes."""
    files = files_of(step)
    # Files in the run's own folder are relative, even if that is a temporary one.
    return [file for file in files if not re.match(_SCRATCH, file)] if run.folder else files


def _of_steps(run: Run) -> tuple[str, str]:
    """The outcome and its evidence, from the checks and commits since the last edit of code."""
    steps = run.steps
    ran = [(at, step) for at, step in enumerate(steps) if role_of(step) == "command"]
    ran = check_results.without_baselines(ran)
    scripts = check_results.scratch_scripts(steps)
    edits = [at for at in range(len(steps)) if _changes_code(run, at, scripts)]
    last_edit = edits[-1] if edits else -1
    commits = (_commit_evidence(step) for at, step in reversed(ran) if at >= last_edit)
    commit = next(filter(None, commits), "")
    scratch_runs = {at for at, step in ran if check_results.runs_only(step, scripts)}
    own = _without_blocked([(at, step) for at, step in ran if at not in scratch_runs], last_edit)
    latest = check_results.latest_by_kind(own)
    if scratch_runs and not any(at >= last_edit and steps[at].passed for at in latest.values()):
        # None of the project's own checks passed, so the scratch scripts count too.
        latest = check_results.latest_by_kind(ran)
    fresh = {kind: steps[at] for kind, at in latest.items() if at >= last_edit}

    if fresh:
        tests_failed = "test" in latest and steps[latest["test"]].failed
        since = [step for at, step in ran if at >= last_edit]
        outcome, evidence = _of_checks(fresh, since, commit, tests_failed=tests_failed)
        if "test" in fresh and not commit and latest["test"] not in scratch_runs:
            tests = [step for at, step in own if at >= last_edit]
            outcome, evidence = _of_split_tests(fresh["test"], tests) or (outcome, evidence)
        if outcome == "success" and not commit and scratch_runs and max(scratch_runs) >= last_edit:
            script_run = steps[max(scratch_runs)]
            if _has_failed_assertion(script_run):
                outcome, evidence = "partial", _join_parts(_result_text(script_run), evidence)
            elif script_run is fresh.get("test") and (left := _abandoned_test(script_run, ran)):
                outcome, evidence = "unknown", f"{evidence}, but `{left}` failed and was given up"
        if not edits and not commit and re.match(_INQUIRY, run.task[:100].lower()):
            # The task was a question, so a check says nothing of how well it was answered.
            return "unknown", f"nothing was changed; {evidence}"
        return outcome, evidence
    if commit:
        return "success", commit
    if ran and ran[-1][0] >= last_edit and (recovery := _failed_then_passed(ran, edits)):
        return "success", recovery
    if latest:
        at = max(latest.values())
        unchecked = counted(sum(edit > at for edit in edits), "edit")
        return "unknown", f"{_result_text(steps[at])}; {unchecked} came after it"
    if ran and steps[-1] is ran[-1][1] and steps[-1].failed:
        return "unknown" if _was_blocked(steps[-1]) else "failure", _result_text(steps[-1])
    return "unknown", ""


def _without_blocked(ran: Sequence[tuple[int, Step]], last_edit: int) -> list[tuple[int, Step]]:
    """Drop test runs that the environment blocked, if they would hide a failed assertion."""
    kept: list[tuple[int, Step]] = []
    assertion_failed = False
    for at, step in ran:
        if at >= last_edit and "test" in check_results.decided_by(step):
            if assertion_failed and step.failed and _was_blocked(step):
                continue
            assertion_failed = _has_failed_assertion(step)
        kept.append((at, step))
    return kept


def _of_checks(
    last: dict[str, Step], since: Sequence[Step], commit: str, *, tests_failed: bool
) -> tuple[str, str]:
    """The outcome and its evidence, from the `last` check of each kind since the last edit."""
    tests = last.get("test")
    if tests and not tests.failed and next(reversed(last)) == "test":
        # The tests passed last, so the code builds and nothing was missing.
        last = {k: s for k, s in last.items() if k != "build" and not _could_not_start(s)}
    failed = [step for step in last.values() if step.failed]
    if not failed:
        best = _result_text(tests or next(reversed(last.values())))
        if tests_failed and not commit:
            return "unknown", f"{best}, but the failing tests were not run again"
        return "success", _join_parts(best, commit)
    conclusive = [step for step in failed if not _is_inconclusive(step, since)]
    if not conclusive:
        if tests and tests.passed:
            return "success", _join_parts(_result_text(tests), commit)
        if commit:
            return "success", f"{commit}; `{_check_text(failed[-1].action)}` was inconclusive"
        return "unknown", _result_text(failed[-1])
    worst = tests if tests and tests in conclusive else conclusive[-1]
    if commit or (tests and not tests.failed):
        return "partial", _join_parts(_result_text(worst), commit or _result_text(tests or worst))
    return "failure", _result_text(worst)


def _of_split_tests(last: Step, since: Sequence[Step]) -> tuple[str, str] | None:
    """``partial``, if some tests passed and others failed on the same code."""
    for step in check_results.contradicting(last, since):
        passed, failed = (step, last) if last.failed else (last, step)
        counts = _has_failed_assertion(failed) or actions.is_same_job(step.action, last.action)
        is_mistyped = symptoms.is_missing_file(failures.cause(failed.output))
        has_run = not (is_mistyped or _could_not_start(failed) or _is_inconclusive(failed, since))
        if counts and has_run:
            return "partial", _join_parts(_result_text(failed), _result_text(passed))
    return None


def _abandoned_test(script_run: Step, ran: Sequence[tuple[int, Step]]) -> str:
    """The test that failed just before a scratch script passed, if it never ran again.

    Such a script often leaves out the code that would not run.
    """
    tests = [step for _, step in ran if commands.check_kind(step.action) == "test"]
    script, launcher = actions.scratch_script(script_run.action), check_results.launcher(script_run)
    others = [step for step in tests if actions.scratch_script(step.action) != script]
    if not script or not others or not others[-1].failed:
        return ""
    return _check_text(others[-1].action) if check_results.launcher(others[-1]) == launcher else ""


def _has_failed_assertion(step: Step) -> bool:
    return step.failed and symptoms.topic(failures.cause(step.output)) == "assertion"


def _is_inconclusive(check: Step, steps: Sequence[Step]) -> bool:
    """Whether a failed check in a transcript says nothing about the work."""
    if not check.tool:
        return False
    if _was_blocked(check):
        return True
    since = dropwhile(lambda step: step is not check, steps)
    passed = [part for step in since if step.passed for part in parts(step.action)]
    last = [part for part in parts(check.action) if commands.part_role(part) == "command"][-1]
    # A check that could not start, or a scratch script, was replaced by something that ran.
    if (_could_not_start(check) or _runs_script(last)) and any(map(_runs_script, passed)):
        return True
    if _could_not_start(check) and "install" in map(commands.purpose, passed):
        return True
    # In `make && ./app --bad`, it may be the program that refused, as it was meant to.
    is_own_program = "/" in last.words[0] and not commands.part_check(last)
    return is_own_program and not symptoms.is_about_code(failures.cause(check.output))


def _was_blocked(step: Step) -> bool:
    """Whether a sandbox, a server out of reach or a missing setting stopped a host's command."""
    topic = symptoms.topic(failures.cause(step.output))
    return bool(step.tool) and topic in ("unreachable", "environment")


def _could_not_start(step: Step) -> bool:
    """Whether a step failed before it checked anything: on the machine, its usage or an import."""
    cause = failures.cause(step.output) if step.failed else ""
    return symptoms.is_environmental(cause) or symptoms.topic(cause) in ("usage", "import")


def _runs_script(part: Part) -> bool:
    """Whether a part runs a script, like ``bun a.ts``, and not a task, like ``bun run lint``."""
    task = commands.classify(part).task
    return commands.interprets(part) and (not task or "." in task)


def _failed_then_passed(ran: Sequence[tuple[int, Step]], edits: Sequence[int]) -> str:
    """Evidence from a plain command that failed, and passed at the end after something was done."""
    end, last = ran[-1]
    if last.passed:
        for at, step in ran[:-1]:
            between = any(at < other < end for other in (*edits, *(n for n, _ in ran)))
            if step.failed and step.action == last.action and between:
                return f"`{_check_text(last.action)}` failed, then passed"
    return ""


def _changes_code(run: Run, at: int, scripts: Collection[str]) -> bool:
    """Whether a step may have changed what a check would say."""
    step = run.steps[at]
    if step.failed or role_of(step) != "edit":
        return False
    if not files_of(step):
        return True
    files = (file for file in work_files(run, step) if not file.endswith(_PROSE))
    return not all(
        base_name(file) in scripts or _writes_results(file, run.steps, at) for file in files
    )


def _writes_results(file: str, steps: Sequence[Step], at: int) -> bool:
    """Whether a step writes out results: a new data file, which no earlier step can have read."""
    name, step = base_name(file), steps[at]
    is_data = name.endswith(_DATA) and not re.search(_SETTINGS, name)
    if not is_data or not check_results.writes_whole(step):
        return False
    failed_on = (name in s.output for s in steps[:at] if s.failed and role_of(s) == "command")
    return not any(failed_on)


def _commit_evidence(step: Step) -> str:
    """The words for a commit that a step made, with its hash if shown; empty if it made none."""
    if "commit" not in step.action:
        return ""
    if found := re.search(_COMMITTED, step.output):
        return f'committed {found[1][:7]} "{scrubbed_line(found[2], 70)}"'
    return "committed" if step.passed and check_results.commits(step) else ""


def _result_text(step: Step) -> str:
    """A step's check and how it ended, in words: `pytest` passed, or failed and why."""
    if step.passed:
        return f"`{_check_text(step.action)}` passed"
    cause = scrubbed_line(failures.cause(scrub(step.output)), 120)
    return f"`{_check_text(step.action)}` failed" + (f": {cause}" if cause else "")


def _check_text(action: str) -> str:
    """A check's own words, without the `cd` before it and the pipe after it."""
    found = parts(action)
    if own := [part for part in found if commands.part_check(part)]:
        action = " && ".join(" ".join(dropwhile(is_assignment, part.words)) for part in own)
    return scrubbed_line(action, 80)


def _join_parts(*pieces: str) -> str:
    return "; ".join(filter(None, pieces))
