"""What one record says to the question "have I tried this?".

A record counts as an attempt only if one short passage of it says what the question says: a run's
task or one of its commands, a sentence of a note, an experiment's title.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from hardwon.core import limits
from hardwon.learn import procedures
from hardwon.learn.fixes import actions
from hardwon.learn.fixes.error_trace import ErrorTrace
from hardwon.learn.fixes.tracing import trace_errors
from hardwon.learn.fixes.wording import without_example
from hardwon.learn.tried.likeness import NEAR, SAME, Question
from hardwon.records import Experiment, Fix, Note, Record, Run, Step, Value
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, failures, symptoms
from hardwon.toolchains.command_line import Part, parts

LINE_CHARS = 200
_PASSAGE_CHARS = 1_000
_TEXT_CHARS = 20_000

_OF_OUTCOME = {"success": "worked", "failure": "failed", "partial": "mixed"}
_OF_STATUS = {"confirmed": "worked", "refuted": "failed", "partial": "mixed"}
_BAD = re.compile(
    r"(?i)\b(?:fail(?:s|ed|ing)?|broke|broken|blocked|rejected|refused|bounced?s?|banned|crashe[sd]"
    r"|timed out|worse|useless|no (?:luck|effect|good)|gave up|dead end"
    r"|(?:not|never|\w{2,6}n['’]t) (?:work|help|succeed|pass|fix|solve)\w{0,3})\b"
)
_GOOD = re.compile(r"(?i)\b(?:works|worked|succeed(?:s|ed)|fixed|solved|helped|passe[sd])\b")
# A sentence about what might be tried reports no attempt.
_HYPOTHETICAL = re.compile(
    r"(?i)\b(?:(?:not|never|\w{2,6}n['’]t)(?: yet)? tried|might|should try|consider|plan to"
    r"|to ?do|idea|if|whether)\b|\?$"
)


class Attempt(Value):
    """A record that bears on the question, and what it says."""

    id: str
    kind: str
    when: datetime
    what: str
    """The task, step or sentence that matched."""
    result: str = "unknown"
    """worked, failed, mixed, open or unknown."""
    detail: str = ""
    """The evidence, or the error."""
    instead: str = ""


Rated = tuple[int, Attempt]
"""How like the question a passage is, and the attempt that it describes."""


def read(record: Record, question: Question, meaning: float | None) -> Rated:
    """The passage that is most like the question; of equals, the first that has a result."""
    if isinstance(record, Run):
        found = _of_run(record, question, meaning)
    elif isinstance(record, Fix):
        found = _of_fix(record, question)
    elif isinstance(record, Experiment):
        found = _of_experiment(record, question)
    else:
        found = _of_note(record, question)
    best = next(found)
    while _weight(best) < (SAME, True) and (rated := next(found, None)):
        best = max(best, rated, key=_weight)
    return best


def _weight(rated: Rated) -> tuple[int, bool]:
    """A sort key for passages: by likeness to the question, then by having a result."""
    return rated[0], rated[1].result != "unknown"


def _of_run(run: Run, question: Question, meaning: float | None) -> Iterator[Rated]:
    """Rate a run's task, then its steps, then any sentence that mentions the question."""
    result = "open" if run.status == "open" else _OF_OUTCOME.get(run.outcome, "unknown")
    title = run.intent or run.task[:_PASSAGE_CHARS]
    level = question.of_task(title, meaning)
    if len(run.task) <= _PASSAGE_CHARS:
        level = max(level, question.of_task(run.task, meaning))
    elif question.is_verbatim(run.task[: limits.QUERY_CHARS]):
        level = SAME
    detail = run.failure_pattern if result == "failed" and run.failure_pattern else run.evidence
    yield level, _attempt(run, run.task, result, detail)
    yield from _of_steps(run, question)
    lessons = filter(None, (run.success_pattern, run.failure_pattern, *run.completed))
    for sentence in _sentences("\n".join([run.task, *run.followups, *lessons, run.conclusion])):
        if question.of_mention(sentence):
            yield NEAR, _attempt(run, sentence)
            return


def _of_steps(run: Run, question: Question) -> Iterator[Rated]:
    """Rate the matching commands: those asked word for word first, and then the latest."""
    tries: list[tuple[bool, int, Part]] = []
    mentions: list[str] = []
    for at, step in enumerate(run.steps):
        if not question.may_match(f"{step.action} {step.change}"):
            continue
        if procedures.is_command(step) or (step.tool is None and step.failed):
            for part in _commands(step):
                is_verbatim = question.is_verbatim(" ".join(part.words))
                if is_verbatim or question.of_command(_without_message(part)) == SAME:
                    tries.append((is_verbatim, at, part))
        passages = (step.action[:_PASSAGE_CHARS], step.change[:_PASSAGE_CHARS])
        if not tries and any(map(question.of_mention, passages)):
            mentions.append(one_line(step.action, LINE_CHARS))
    traces = trace_errors(run.steps) if tries else []
    for _, at, part in sorted(tries, reverse=True):
        yield SAME, _of_try(run, at, part, [c for c in traces if c.start <= at <= c.end])
    if mentions:
        yield NEAR, _attempt(run, max(mentions, key=question.share))


def _commands(step: Step) -> list[Part]:
    """The simple commands of a step that do something. A query or a sentence stays whole."""
    found = parts(step.action)
    if len(found) == 1:
        return [found[0]._replace(words=tuple(step.action[:_PASSAGE_CHARS].split()))]
    return [part for part in found if commands.part_role(part) == "command"]


def _without_message(part: Part) -> Part:
    """A git or gh command without its message, which only describes work."""
    if part.program not in ("git", "gh"):
        return part
    typed = re.split(r" (?:-a?m|--message|--title|--body)\b", " ".join(part.words), maxsplit=1)[0]
    return part._replace(words=tuple(typed.split()))


def _of_try(run: Run, at: int, part: Part, around: Sequence[ErrorTrace]) -> Attempt:
    """How the matching command at position `at` went, given the errors that were open then."""
    step, what = run.steps[at], " ".join(part.words)
    if step.failed:
        cause = failures.cause(step.output)
        if len(_commands(step)) > 1:
            return _attempt(run, what, "unknown", f"it or a command beside it failed: {cause}")
        own = (_alternative(c) for c in around if at == c.start or cause == c.error)
        return _attempt(run, what, "failed", cause, next(own, ""))
    for trace in around:
        is_a_cure = step.tool is None or symptoms.is_environmental(trace.error)
        if is_a_cure and any(f"`{actions.shown(step.action)}`" in r.text for r in trace.in_vain):
            detail = f"it ran, but did not cure: {trace.error}"
            return _attempt(run, what, "failed", detail, _alternative(trace))
    if run.outcome == "failure":
        return _attempt(run, what, "unknown", "it ran, but the task failed")
    return _attempt(run, what, "worked", "it ran without error")


def _alternative(trace: ErrorTrace) -> str:
    """What worked in place of the failed command; empty if that was an edit or harmful."""
    remedy = trace.remedy
    return remedy.text if remedy and remedy.way != "edit" and not remedy.warning else ""


def _of_fix(fix: Fix, question: Question) -> Iterator[Rated]:
    """Rate a fix by its error and its remedy's first line. Its runs are rated separately."""
    results = {"verified": "mixed" if fix.failed else "worked", "flaky": "unknown"}
    result = results.get(fix.status, "failed")
    change = without_example(_first_line(fix.remedy))
    level = question.of_mention(fix.error)
    is_given_up = question.share(" ".join(fix.replaces)) == 1
    if fix.status in ("verified", "retired") and fix.way != "edit" and not is_given_up:
        level = max(level, question.of_task(change))
    yield level, _attempt(fix, change or fix.action, result, f"as a fix for: {fix.error}")


def _of_experiment(experiment: Experiment, question: Question) -> Iterator[Rated]:
    """Rate an experiment by its title, its action and its hypothesis."""
    title, action = experiment.title[:_PASSAGE_CHARS], experiment.action[:_PASSAGE_CHARS]
    level = max(
        question.of_task(title),
        *map(question.of_report, _sentences(f"{action}\n{title}: {experiment.hypothesis}")),
        question.of_mention(experiment.text[:_PASSAGE_CHARS]),
    )
    result = _OF_STATUS.get(experiment.status, "open")
    instead = experiment.principle if experiment.status == "refuted" else ""
    what = f"{experiment.key} {experiment.title}"
    yield level, _attempt(experiment, what, result, experiment.result, instead)


def _of_note(note: Record, question: Question) -> Iterator[Rated]:
    """Rate a note as a whole, and then each sentence, with the result that it reports."""
    whole = f"{note.key or ''} {note.text[:_PASSAGE_CHARS]}"
    yield question.of_mention(whole), _attempt(note, note.text)
    sentences = _sentences(note.text)
    for at, sentence in enumerate(sentences):
        level = question.of_report(sentence)
        if level and _HYPOTHETICAL.search(sentence):
            yield NEAR, _attempt(note, sentence)
        elif level:
            rest = sentences[at + 1 : at + 3]
            result = _stated_result(note, sentence, question)
            result = result or _stated_result(note, "".join(rest[:1]), question)
            result = result or _result_by_type(note)
            instead = next((s for s in rest if "instead" in s.lower() or _says_worked(s)), "")
            yield level, _attempt(note, sentence, result, "", instead if result == "failed" else "")


def _stated_result(note: Record, sentence: str, question: Question) -> str | None:
    """worked or failed, if a sentence says so; unknown if it says both; else None."""
    if _BAD.search(sentence) and _says_worked(sentence):  # "this failed, but that worked"
        clauses = re.split(r"(?i), (?:and|so)\b|\b(?:but|whereas|while)\b|,", sentence)
        sentence = max(clauses, key=question.share)
        if bool(_BAD.search(sentence)) == _says_worked(sentence):
            return "unknown"
    if _says_worked(sentence):
        return "worked"
    is_bad = note.type == "error" or (_BAD.search(sentence) and note.type != "skill")
    return "failed" if is_bad else None


def _says_worked(sentence: str) -> bool:
    return bool(_GOOD.search(_BAD.sub("", sentence)))


def _result_by_type(note: Record) -> str:
    """The result that a note's type implies: a skill or a result worked, unless it is retired."""
    if not isinstance(note, Note) or note.type not in ("skill", "result"):
        return "unknown"
    return "failed" if note.status == "retired" else "worked"


def _attempt(
    record: Record, what: str, result: str = "unknown", detail: str = "", instead: str = ""
) -> Attempt:
    """A record as an `Attempt`, with each text cut to one short line."""
    return Attempt(
        id=record.id,
        kind=record.kind,
        when=record.created,
        what=one_line(what, LINE_CHARS),
        result=result,
        detail=one_line(detail, LINE_CHARS),
        instead=one_line(_first_line(instead), 2 * LINE_CHARS),
    )


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0]


def _sentences(text: str) -> list[str]:
    found = re.split(r"(?<=[.!?;。])\s|\n", text[:_TEXT_CHARS])
    return [sentence[:_PASSAGE_CHARS] for sentence in map(str.strip, found) if sentence]
