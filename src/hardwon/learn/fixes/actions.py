"""Compare two actions: is the later one the same check, a wider one, or a changed form of it?"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from hardwon.records import Step
from hardwon.text.shorten import one_line
from hardwon.toolchains import commands, programs
from hardwon.toolchains.command_line import Part, base_name, is_assignment, parts, unquote

MOST_PARTS = 6
MOVES_FILES = ("rm", "mv", "cp", "mkdir", "touch", "chmod", "ln")
SETS_UP = ("cd", "pushd", "export", "source", ".", "unset")

_VERBOSE = r"-[vq]++|--(?:verbose|quiet|silent|(?:no-)?colou?r)\S*+"
# A project's task hands its options on to some tool, which cannot be told.
_SELECTS = ("-k", "-t", "--grep", "-run", "--testNamePattern")
_SKIPS = ("--skip", "--ignore", "--exclude", "--deselect", "--testPathIgnorePatterns")
_INCLUDED_IN = {"build": "test", "format": "lint"}
_INSTALL_VERBS = ("install", "i", "add", "get", "require", "package")
# A version after a package's name: `@20`, `==1.2`, `:2.0`, `[extra]`.
_PIN = r"(?<=.)[@=<>~!:\[].*+"
_SCRATCH = (
    r"(?i)^/tmp/|(?:^|[/_-])(?:test|debug|repro\w*+|verify|check|demo|scratch|tmp)[_.-][^/]*+$"
)
# Git commands after which other code is on disk.
_SWAPS_CODE = r"\bgit (?:-C \S++ )?(?:stash(?! list| show)|switch|checkout(?! -b)|reset --hard)"


def role_of(step: Step) -> str:
    """What a step does: command, edit, look or other."""
    return step.role or commands.role(step.action)


@lru_cache(maxsize=256)
def essentials(action: str) -> tuple[Part, ...]:
    """The parts that do the work or prepare for it, without filters, echoes and looks."""
    found = parts(action)
    if commands.role(action) != "command":
        return tuple(part for part in found if part.program not in ("echo", "head", "tail"))
    return tuple(part for part in found if sets_up(part) or commands.part_role(part) == "command")


def sets_up(part: Part) -> bool:
    """Whether a part only prepares the shell, such as ``cd web`` or ``export CI=1``."""
    return part.program in SETS_UP or all(map(is_assignment, part.words))


@lru_cache(maxsize=256)
def plain_words(part: Part) -> list[str]:
    """The part's words, less those that only change what a check prints."""
    if commands.part_check(part) is None:
        return list(part.words)
    quiet, valued = commands.tool_of(part).quiet_with, programs.named(part.program).takes_value

    def sets_verbosity(word: str) -> bool:
        is_listed = word in quiet or word.partition("=")[0] in quiet
        return word[:1] == "-" and (is_listed or re.fullmatch(_VERBOSE, word) is not None)

    return [
        word
        for previous, word in pairwise(("", *part.words))
        if not sets_verbosity(word)
        and not (sets_verbosity(previous) and (previous in valued or word.isdigit()))
    ]


@lru_cache(maxsize=256)
def normalized(action: str) -> str:
    """The action's essential parts on one line, for comparing it with other actions.

    >>> normalized("cd api && pytest -q tests 2>&1 | tail -5")
    'cd api && pytest tests'
    """
    return " && ".join(normalize_part(part) for part in essentials(action)) or action.strip()


def shown(action: str) -> str:
    """The action for people to read: as typed, or only its essential parts if it has others."""
    is_whole = len(essentials(action)) == len(parts(action))
    if is_whole or not essentials(action):
        return one_line(action.replace(" 2>&1", ""), 300)
    piped = {part for feed, part in pairwise(parts(action)) if feed in essentials(action)}
    joined = (
        f" {'|' if part.after == '|' and part in piped else '&&'} {normalize_part(part)}"
        for part in essentials(action)
    )
    return one_line("".join(joined).removeprefix(" && "), 300)


@lru_cache(maxsize=256)
def normalize_part(part: Part) -> str:
    """One simple command on one line, without the options that only change what it prints."""
    return " ".join([*plain_words(part), part.body]).strip()


@lru_cache(maxsize=256)
def work(action: str) -> list[Part]:
    """The essential parts of an action, without those that only prepare the shell."""
    return [part for part in essentials(action) if not sets_up(part)][-2 * MOST_PARTS :]


def suspects(action: str, error: str) -> list[Part]:
    """The parts of a failed action that the error may have come from."""
    found = work(action)
    checks = [part for part in found if commands.part_check(part)]
    named_in_error = [part for part in found if error.startswith(f"{part.program}:")]
    return (named_in_error or checks or found)[-MOST_PARTS:]


def covers(later: Part, failed: Part, output: str) -> bool:
    """Whether `later` checks at least what `failed` found fault with in its `output`.

    >>> one, every = parts("pytest tests/test_tax.py; pytest")
    >>> covers(every, one, ""), covers(one, every, "")
    (True, False)
    """
    if normalize_part(later) == normalize_part(failed):
        return True
    kind, later_kind = commands.part_check(failed), commands.part_check(later)
    if kind is None or later_kind is None:
        return False
    runner, targets = _runner_and_targets(failed)
    later_runner, later_targets = _runner_and_targets(later)
    if runner != later_runner:
        if later_targets or "." in runner + later_runner:  # a part of the check, or a script
            return False
        # A project's own task for a kind of check runs all of that kind; and tests need a build.
        is_sibling = later.program == failed.program and later_kind == kind
        return (
            later_kind in (kind, _INCLUDED_IN.get(kind))
            and (not is_sibling or later_runner.startswith(runner))
            and (kind != "lint" or "lint" in later_runner)
        )
    if not set(_skipped(later)) <= set(_skipped(failed)):
        return False
    picked = [name for value in _selected(later) for name in value.split("|")]
    return not later_targets or any(
        any(_within(target, wider) for target in targets) or _is_reported_failing(wider, output)
        for wider in picked or later_targets
    )


@lru_cache(maxsize=256)
def vocabulary(action: str) -> frozenset[str]:
    """The lower-case words of an action's essential parts."""
    return frozenset(re.findall(r"\w+", normalized(action).lower()))


def likeness(one: str, other: str) -> float:
    """From 0 to 1: the share of their words that two actions have in common."""
    first, second = vocabulary(one), vocabulary(other)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def is_inline(part: Part) -> bool:
    """Whether the part carries its own script, as ``python -c`` or a here-document does."""
    has_script = not {"-c", "-e", "-"}.isdisjoint(part.arguments)
    return bool(part.body) or (has_script and commands.interprets(part))


def is_variant(failed: str, later: str) -> bool:
    """Whether `later` does the same work, though maybe from elsewhere or with other options.

    >>> is_variant("python app.py", "python3 src/app.py"), is_variant("python a.py", "python b.py")
    (True, False)
    """
    before, after = work(failed)[-1:], work(later)[-1:]
    if not (before and after):
        return False
    old, new = before[0], after[0]
    if old.program != new.program:
        is_check = commands.part_check(old) and not commands.part_check(new)
        if is_check or new.program in (*MOVES_FILES, "git"):
            return False
    if selects_more(failed, later) or skips_more(failed, later):
        return False
    return _subjects(old) == _subjects(new) and bool(_subjects(old) or old.program == new.program)


@lru_cache(maxsize=256)
def scratch_script(action: str) -> str:
    """The name of the throwaway script that an action runs; empty if it runs none.

    >>> scratch_script("python repro_bug.py"), scratch_script("python manage.py")
    ('repro_bug.py', '')
    """
    for part in work(action)[-1:]:
        operands = [word for word in commands.operands(part) if word != "run"]
        for script in operands[:1] if commands.interprets(part) else ():
            if re.search(_SCRATCH, script) and not re.search(r"(?:^|/)(?:tests?|scripts)/", script):
                return base_name(script)
    return ""


def changes_folder(action: str) -> bool:
    return any(part.program in ("cd", "pushd") for part in parts(action))


def swaps_code(action: str) -> bool:
    """Whether an action puts other code on disk, as ``git stash`` or ``git switch`` does."""
    return "git " in action and re.search(_SWAPS_CODE, action) is not None


def is_same_job(failed: str, later: str) -> bool:
    """Whether two actions end in the same program and subcommand, such as ``git push``."""
    before, after = ([_runner_and_targets(p)[0] for p in work(a)[-1:]] for a in (failed, later))
    return before == after


def only_adds_commands(failed: str, later: str) -> bool:
    """Whether `later` is `failed`, unchanged, with more commands before or after it."""
    before, after = (list(map(normalize_part, essentials(action))) for action in (failed, later))
    added = [part for part in essentials(later) if normalize_part(part) not in before]
    return set(before) < set(after) and not any(part.program in ("cd", "pushd") for part in added)


def starts_rewriting(failed: str, later: str) -> bool:
    """Whether `later` lets a formatter or linter rewrite files, and `failed` did not."""
    before, after = (any(map(commands.rewrites, work(action))) for action in (failed, later))
    return after and not before


def selects_more(failed: str, later: str) -> bool:
    """Whether `later` picks its tests by a name that `failed` did not."""
    before, after = ({name for p in work(a) for name in _selected(p)} for a in (failed, later))
    return not after <= before


def skips_more(failed: str, later: str) -> bool:
    """Whether `later` leaves out of a check something that `failed` did not."""
    before, after = ({name for p in work(a) for name in _skipped(p)} for a in (failed, later))
    return not after <= before


def installs_packages(command: str) -> bool:
    return any(map(is_install, parts(command)))


def is_install(part: Part) -> bool:
    """Whether a part installs packages. An unknown program does if it is told to ``install``."""
    found, tool, _ = commands.classify(part)
    return found == "install" or (not tool.name and "install" in commands.operands(part)[:2])


def packages(command: str) -> list[str]:
    """The names of the packages that a command installs.

    >>> packages("npm i -D jsdom@24 ms"), packages("pip install -r a.txt")
    (['jsdom', 'ms'], [])
    """
    found: list[str] = []
    for part in filter(is_install, parts(command)):
        operands = commands.operands(part)
        verbs = [at for at, word in enumerate(operands[:3]) if word in _INSTALL_VERBS]
        names = map(without_version, operands[verbs[-1] + 1 :] if verbs else ())
        found += (name for name in names if name[:1] != "." and not name.endswith(".txt"))
    return found


def without_version(word: str) -> str:
    return re.sub(_PIN, "", unquote(word))


def _selected(part: Part) -> list[str]:
    """The names or patterns by which a check selects its tests."""
    options = commands.tool_of(part).selects_with
    is_task = bool(commands.classify(part).task)
    return _values(part, _SELECTS if is_task else options) if commands.part_check(part) else []


def _skipped(part: Part) -> list[str]:
    """The names or patterns of what a check leaves out."""
    if not commands.part_check(part):
        return []
    denied = [value for value in _selected(part) if re.search(r"\bnot |^[!~]|\(\?!", value)]
    options = _SKIPS if commands.classify(part).task else commands.tool_of(part).skips_with
    return [*denied, *_values(part, options)]


def _values(part: Part, options: Sequence[str]) -> list[str]:
    """The values of some options: of ``-k`` in ``-k cart`` and in ``-k=cart``, cart."""
    found = []
    for word, following in pairwise((*part.arguments, "")):
        name, equals, value = word.partition("=")
        if name in options:
            found.append(unquote(value if equals else following))
    return found


@lru_cache(maxsize=256)
def _subjects(part: Part) -> frozenset[str]:
    """What a part works on: its operands, without their folders."""
    operands = _plain_operands(part)
    if part.program == "git" and operands[:1] == ["commit"]:
        operands = operands[:1]
    names = (word if " " in word else base_name(word) for word in [*operands, part.body])
    return frozenset(filter(None, names))


@lru_cache(maxsize=256)
def _runner_and_targets(part: Part) -> tuple[str, list[str]]:
    """What runs a check, such as ``go test``, and the targets that it is limited to."""
    operands = _plain_operands(part)
    count = 0
    if commands.classify(part).task or commands.has_verbs(part):
        count = 2 if operands[:1] == ["run"] else 1
    elif operands[:1] in (["run"], ["check"]):
        count = 1
    runner = " ".join([part.program, *(word.rpartition("/")[2] for word in operands[:count])])
    return runner, [word for word in operands[count:] if word not in (".", "./...", "run")]


def _plain_operands(part: Part) -> list[str]:
    """A part's operands, without the values of options that only change what it prints."""
    kept = set(plain_words(part))
    return commands.operands(part._replace(arguments=tuple(w for w in part.arguments if w in kept)))


def _within(target: str, wider: str) -> bool:
    """Whether a target is inside a `wider` one, judged by the start or the end of its path."""
    target, wider = _without_wildcards(target), _without_wildcards(wider)
    return target.startswith(wider) or target.endswith(wider)


def _is_reported_failing(target: str, output: str) -> bool:
    """Whether a line of the output names the target, other than to say that it passed."""
    name = _without_wildcards(target).rpartition("::")[2]
    file = base_name(target.partition("::")[0])
    if "::" in target and "." in file and "::" in output and f"{file}::" not in output:
        return False  # a test of the same name in another file
    return len(name) > 3 and any(
        name in line and not line.startswith(("ok", "?", "===", "--- PASS")) and "PASS" not in line
        for line in output.splitlines()
    )


def _without_wildcards(target: str) -> str:
    return target.strip("^$").removeprefix("./").removesuffix("...").rstrip("/")
