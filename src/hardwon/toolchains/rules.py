"""The forms in which an ecosystem's module states what it knows.

The hook loads these after every piped command, so they are plain classes, import nothing, and
compile no pattern before its cue has been seen.
"""

from __future__ import annotations

PURPOSES = ("test", "build", "typecheck", "lint", "format", "install", "look", "edit", "idle")

# What an error is about. `symptoms.py` says what follows from each.
TOPICS = (
    "usage",  # the command is wrongly written: an unknown option, a script that does not exist
    "missing_program",
    "missing_file",
    "missing_package",  # a module, library or header that is not installed
    "environment",  # a permission, a lock, a port, a version, an unset variable, a stale lock file
    "unreachable",  # a server or a network
    "import",  # a module is there, but cannot be loaded
    "syntax",
    "compile",  # a compiler's, linker's or type checker's complaint
    "lint",
    "format",
    "assertion",
    "conflict",  # of a merge
    "generic",  # reads alike for unrelated faults: a nil pointer, a mismatch of types
)

LEVELS = {"off": 0, "false": 0, "allow": 0, "warn": 1, "error": 2, "deny": 2, "true": 2}

# The kinds of line that name a cause, from the most telling to the least.
RANKS = (
    "diagnostic",  # a compiler, linter, shell or package manager says just what is wrong
    "exception",
    "assertion",
    "error",  # any other line that calls itself an error
    "test",  # the name of a test that failed
)


class Rule:
    """A regular expression, with a real sample of what it matches.

    `cue` is one or more words, of letters or non-ASCII signs, that every such text holds as whole
    words, in any case: ``TS2304`` holds the word ``ts``. The pattern is tried only where all of
    them occur. Choose rare ones. Alternatives are joined by ``|``, as in ``"failed|failing"``.
    One that opens with ``*`` is exact text instead, to be found anywhere: ``"*Error"``.
    """

    tool: Tool

    def __init__(self, cue: str, pattern: str, sample: str) -> None:
        self.cue = cue
        self.pattern = pattern
        self.sample = sample


# These match one line from its start, without its indentation. Of those that match the same line,
# a summary outweighs `Noise`, and `Noise` a `Cause`.


class Passed(Rule):
    """A tool's summary of a pass. A `partial` one is for one package or suite among several."""

    def __init__(self, cue: str, pattern: str, sample: str, *, partial: bool = False) -> None:
        super().__init__(cue, pattern, sample)
        self.partial = partial


class Failed(Rule):
    """A tool's summary of a failure. It is named as the cause only if no other line is.

    One that `may_be_logged` is printed by passing tests too, as a traceback's heading is. One that
    is only a failure `of` some commands, and ordinary from others, names them as `Tool` does.
    """

    def __init__(
        self, cue: str, pattern: str, sample: str, *, may_be_logged: bool = False, of: str = ""
    ) -> None:
        super().__init__(cue, pattern, sample)
        self.of = of
        self.may_be_logged = may_be_logged


class Exited(Failed):
    """The last words of a wrapper, such as ``make``, when what it ran has failed. Never a cause."""


class Undecided(Rule):
    """A test runner found nothing to run. Even exit code 0 then proves nothing."""


class Noise(Rule):
    """Never a cause, whatever words it has: a warning, a passing test's name, a stack frame."""


class Cause(Rule):
    """A line that says why a step failed.

    `rank` is one of `RANKS`, and `topic` one of `TOPICS` if all such lines share one. The groups
    ``file``, ``code`` (a rule's name or an error's number) and ``test`` are read if the pattern
    has them. Behind a pipe the line shows a failure, unless `proves` is false.
    """

    def __init__(
        self,
        cue: str,
        pattern: str,
        sample: str,
        *,
        rank: str = "diagnostic",
        topic: str = "",
        proves: bool = True,
    ) -> None:
        super().__init__(cue, pattern, sample)
        self.rank = rank
        self.topic = topic
        self.proves = proves

    @property
    def can_prove(self) -> bool:
        """At least where its own tool was run, if that ends with 0 regardless."""
        return self.proves or self.tool.exit_code == "ignores"


# These are searched for anywhere.


class Phrase(Rule):
    """Words in a cause, in any case, that tell its topic. They outweigh the `Cause`'s own topic.

    The group ``name`` is what the error is about, if the pattern has it. `advice` is a short
    imperative that avoids every such error. A playbook gives it once the error keeps coming back.
    """

    def __init__(
        self, cue: str, pattern: str, sample: str, *, topic: str, advice: str = ""
    ) -> None:
        super().__init__(cue, pattern, sample)
        self.topic = topic
        self.advice = advice


class Family(Rule):
    """Errors that differ in their name and have one cure, as the functions of one library do."""


class Rewrite(Rule):
    """Changes an output before it is read, so that one line says what went wrong.

    `result` is what the sample becomes. `^` and `$` are the ends of a line.
    """

    def __init__(self, cue: str, pattern: str, sample: str, *, to: str, result: str) -> None:
        super().__init__(cue, pattern, sample)
        self.to = to
        self.result = result


class Label(Rewrite):
    """What a wrapper puts before each line of another program. It goes before other rewrites."""


class Detail(Rewrite):
    """A part of a cause that differs between two cases of one error. Signatures leave it out."""


class Harm:
    """What destroys work or data, or gets round a check. `reason` completes "It …".

    `pattern` is searched for in one simple command, written as its program (in lower case, without
    wrappers) and its arguments without their quotes. `harmless` is a near miss.
    """

    def __init__(self, pattern: str, sample: str, *, reason: str, harmless: str) -> None:
        self.pattern = pattern
        self.sample = sample
        self.reason = reason
        self.harmless = harmless


class HarmfulSetting(Harm):
    """The same for a variable that is set for a command, written as ``NAME=value``."""


class HarmfulLine(Harm):
    """The same for a line that an edit adds, such as one that skips a test."""


class Strictness(Harm):
    """A setting that an edit must not lower. The group ``name`` says which, and ``level`` how high.

    A level is a number or one of `LEVELS`. Each sample is two lines: the old and the new.
    """


class Carrier(Harm):
    """The words before a command line that another program runs: it is as harmful as that line."""

    def __init__(self, pattern: str, sample: str, *, harmless: str) -> None:
        super().__init__(pattern, sample, reason="", harmless=harmless)


class TestDefinition(Rule):
    """A line of source that begins a test, so that an edit which removes tests is noticed."""

    __test__ = False  # tells pytest that this is not a class of tests


class Tool:
    """One program, or a few that belong together.

    Commands are given with commas between them, each as a program and any subcommands or options
    that it must have: ``"go test, node --test"``. A ``*`` stands for any one operand, and a last
    ``$`` for no further one. The longest that fits decides. Options have spaces between them.

    - `samples_from`: the version that printed the samples, ``"docs"``, or ``"memory"`` if they
      were checked against neither.
    - `test`, `build`, `typecheck`, `lint`, `format`, `install`: the commands that do so.
    - `look`: those that only read. `edit`: those that change the files that they name. `idle`:
      those that do neither, and no work.
    - `other`: any further commands to which the tool's options and ways apply.
    - `wraps`: those that run the rest of the line as a command, such as ``uv run``.
    - `contains`: those that do so in a container, after words that cannot be told from it.
    - `tasks`: those whose next operand names a task of the project, such as ``npm run``.
      `goals`: those for which every operand does, such as ``make``.
    - `interprets`: those whose first operand is a script.
    - `looks_if`: a pattern of the arguments, without their quotes, with which it only reads.
    - `takes_value`: the options whose next word is their value.
    - `fixes_with`: those with which a checker rewrites files. `checks_with`: those with which a
      formatter only checks. `lists_with`: those with which a test runner runs nothing, or a
      formatter fails by printing only the names of files.
    - `excused_with`: those with which it ends with 0 whatever it finds. `repeats_with`: those with
      which it runs once for each package, and goes on after one has failed.
    - `selects_with`: those whose value picks tests. `skips_with`: those that leave some out.
    - `quiet_with`: those that change only what is printed.
    - `sends_with`: those with which a client sends or saves something. Without, it cures nothing.
    - `complains`: it never fails without a line that `rules` know, so an output that is whole and
      has none is a pass. With an `Exited` rule, so is its end alone. Tests still need a summary.
    - `exit_code`: ``"answers"`` if 1 only means no, as with ``grep``; ``"ignores"`` if it may be 0
      after an error, as with ``curl``.
    """

    def __init__(
        self,
        name: str,
        *,
        samples_from: str = "",
        test: str = "",
        build: str = "",
        typecheck: str = "",
        lint: str = "",
        format: str = "",
        install: str = "",
        look: str = "",
        edit: str = "",
        idle: str = "",
        other: str = "",
        wraps: str = "",
        contains: str = "",
        tasks: str = "",
        goals: str = "",
        interprets: str = "",
        looks_if: str = "",
        takes_value: str = "",
        fixes_with: str = "",
        checks_with: str = "",
        lists_with: str = "",
        excused_with: str = "",
        repeats_with: str = "",
        selects_with: str = "",
        skips_with: str = "",
        quiet_with: str = "",
        sends_with: str = "",
        complains: bool = False,
        exit_code: str = "",
        rules: tuple[Rule, ...] | list[Rule] = (),
        harms: tuple[Harm, ...] | list[Harm] = (),
    ) -> None:
        self.name = name
        self.samples_from = samples_from
        self.commands = {
            "test": test,
            "build": build,
            "typecheck": typecheck,
            "lint": lint,
            "format": format,
            "install": install,
            "look": look,
            "edit": edit,
            "idle": idle,
            "other": other,
            "wraps": wraps,
            "contains": contains,
            "tasks": tasks,
            "goals": goals,
            "interprets": interprets,
        }
        self.looks_if = looks_if
        self.takes_value = takes_value.split()
        self.fixes_with = fixes_with.split()
        self.checks_with = checks_with.split()
        self.lists_with = lists_with.split()
        self.excused_with = excused_with.split()
        self.repeats_with = repeats_with.split()
        self.selects_with = selects_with.split()
        self.skips_with = skips_with.split()
        self.quiet_with = quiet_with.split()
        self.sends_with = sends_with.split()
        self.complains = complains
        self.exit_code = exit_code
        self.rules = rules
        self.harms = harms
        for rule in rules:
            rule.tool = self
