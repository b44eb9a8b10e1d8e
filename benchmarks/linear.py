"""Does any pattern or parser take more than linear time on a long line?

    python benchmarks/linear.py [WORD]

Each regular expression in the package is run the way its module runs it, on lines made by repeating
parts of its own matches. Each parser gets lines made by repeating marks and words. The slowest
lines are then made 8 times as long: linear work takes 8 times the CPU time, quadratic work 64.
The ecosystems' rules see only lines that were cut short, so each is timed on the most that it can
be given, and must stay within a limit.
WORD picks the patterns and parsers whose name holds it, or the `rules`. Needs POSIX timers.
"""

import ast
import gc
import importlib
import itertools
import pkgutil
import random
import re
import signal
import sys
import tempfile
import time
from collections import defaultdict, deque
from contextlib import suppress
from functools import partial
from pathlib import Path
from re import _parser

import hardwon
from hardwon.errors import HardwonError

SHORT, TIMES = 2_000, 8
MOST_GROWTH = 24
NOISE_SECONDS = 0.01
"""A long line that takes less cannot show a growth of 64: the short one is too quick to time."""
PATIENCE_SECONDS = 2
LINE_SECONDS, OUTPUT_SECONDS = 0.02, 0.3

METHODS = ("match", "fullmatch", "search", "sub", "subn", "split", "findall", "finditer")
ALPHABET = "aAzZ019 \t\n_-./:=\"'`*#<>()[]{}@,;\\|&$%!?+~é字"
UNITS = [
    *ALPHABET,
    *("a ", "a.", "a/", "a:", "a=", "a-", "aA", "1.", "1:", "1 ", "a\n", " \n", "\r", '\\"', "' "),
    *("$(", "a;", "a|", "a && ", "a=b ", "<<a ", "<<a\n", "sudo ", "-a ", "cd a;", "sh -c "),
    *("<a>", "<!--", "/*", "```\n", "**a", "[a](", "# a\n", "- a\n", "  - a\n", "a: b\n", "|a"),
    *("error: ", "Error: a\n", 'File "a", ', "password=", "://a:", "\x1b[", "2026-03-09 ", "not "),
    *(
        "token=a(",
        "pwd:\n",
        "pwd: |\n ",
        '"token":["',
        '"name":"pwd",',
        "%25",
        "[/hardwon ",
        "\u200b",
    ),
]
"""What a parser's line repeats."""
EXAMPLES = ["- Error: no such file 'a.py' on 2026-03-09, password=a", "a\nFAIL b\nc failed: d"]


class TooSlow(BaseException):
    pass


def seconds(work, line, patience=PATIENCE_SECONDS):
    signal.setitimer(signal.ITIMER_VIRTUAL, patience)
    start = time.thread_time()
    with suppress(TooSlow, HardwonError, ValueError):
        work(line)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - start


def give_up(*_):
    raise TooSlow


def worst_growth(work, shapes, candidates):
    """The growth, the long line's seconds and the shape, for the worst of the slowest shapes."""
    salts = itertools.count()  # no line is seen twice, so no cache answers

    def timed(shape, length, patience=PATIENCE_SECONDS):
        opening, unit, ending = shape
        line = opening + unit * (length // len(unit) + next(salts) % 16) + ending
        return seconds(work, line, patience)

    def growth(shape, length):
        short = max(min(timed(shape, length) for _ in range(2)), NOISE_SECONDS / 64)
        if short >= PATIENCE_SECONDS:
            return float("inf"), short
        long = timed(shape, length * TIMES, 2 * MOST_GROWTH * short + NOISE_SECONDS)
        return long / short, long

    found, screened = [], {}
    for shape in shapes:
        screened[shape] = timed(shape, SHORT)
        if sum(screened.values()) > 2 * PATIENCE_SECONDS:
            break  # there are suspects enough
    for shape in sorted(screened, key=screened.get, reverse=True)[:candidates]:
        ratio, long = growth(shape, SHORT)
        if 1.5 * TIMES < ratio < float("inf"):  # on longer lines noise fades, and a square does not
            ratio, long = growth(shape, 4 * SHORT)
        found.append((ratio, long, shape))
    return max(found)


def patterns():
    """Each pattern with its place and the methods that are called on it."""
    places, methods, compile = {}, defaultdict(set), re._compile

    def noting(pattern, flags):
        compiled, frame = compile(pattern, flags), sys._getframe(2)
        if (module := frame.f_globals["__name__"]).startswith("hardwon"):
            places.setdefault(compiled, f"{module}:{frame.f_lineno}")
        return compiled

    def watching(_, event, function):
        if event == "c_call" and isinstance(one := getattr(function, "__self__", None), re.Pattern):
            methods[one].add(function.__name__)

    re._compile = noting
    try:
        modules = list(_modules())
        with tempfile.TemporaryDirectory() as folder:  # some are put together at the time of use
            for work in parsers(Path(folder)).values():
                sys.setprofile(watching)
                for line in EXAMPLES:
                    seconds(work, line)
                sys.setprofile(None)
    finally:
        re._compile = compile
    for module in modules:
        for line, pattern, method in _uses(module):
            places.setdefault(pattern, f"{module.__name__}:{line}")
            methods[pattern].add(method)
    from hardwon.toolchains import catalog

    ruled = {one.pattern for tool in catalog.tools() for one in (*tool.rules, *tool.harms)}
    places = {one: place for one, place in places.items() if one.pattern not in ruled}
    # One whose use cannot be seen is taken to be used in the costliest way.
    return [(place, one, methods[one] - {"compile"} or {"search"}) for one, place in places.items()]


def _modules():
    for found in pkgutil.walk_packages(hardwon.__path__, "hardwon."):
        with suppress(ImportError):  # an extra that is not installed
            yield importlib.import_module(found.name)


def _uses(module):
    def value(node):
        return eval(compile(ast.Expression(node), "", "eval"), vars(module))

    for node in ast.walk(ast.parse(Path(module.__file__).read_text(encoding="utf-8"))):
        if not isinstance(node, ast.Attribute | ast.Call):
            continue
        called = node.func if isinstance(node, ast.Call) else node
        if not isinstance(called, ast.Attribute) or called.attr not in (*METHODS, "compile"):
            continue
        with suppress(NameError):  # a local one
            owner = value(called.value) if isinstance(called.value, ast.Name) else None
            if isinstance(owner, re.Pattern):
                yield node.lineno, owner, called.attr
            elif owner is re and isinstance(node, ast.Call):
                given = [*node.args[1:], *(keyword.value for keyword in node.keywords)]
                flags = [flag for flag in given if re.match(r"re\.[A-Z]", ast.unparse(flag))]
                yield node.lineno, re.compile(value(node.args[0]), *map(value, flags)), called.attr


def shapes_for(pattern):
    """(opening, unit, ending) of lines that nearly match, for as long as they can."""
    dice, shapes = random.Random(0), {("", unit, "\0") for unit in " a1\n"}
    tree = _parser.parse(pattern.pattern, pattern.flags)
    for _ in range(min(10 + len(pattern.pattern) // 8, 100)):
        text, repeats = _example(tree, dice, "")
        for start, end in repeats:
            shapes |= {(text[:start], text[start:end], "\0"), ("", text[:end], "\0")}
            shapes |= {(text[:start], text[start:end], "\n"), ("", text[:start], "")}
    shapes = sorted(shape for shape in shapes if shape[1])
    return dice.sample(shapes, min(len(shapes), 200))


def _example(tree, dice, text):
    """`text` with a likely match added, and the spans in it that the pattern may repeat."""
    repeats = []
    for code, given in tree:
        inner, name = [], str(code)
        if name == "LITERAL":
            text += chr(given)
        elif name in ("IN", "ANY", "NOT_LITERAL"):
            text += dice.choice(_letters(code, given))
        elif name in ("SUBPATTERN", "ATOMIC_GROUP", "BRANCH"):
            part = given if name == "ATOMIC_GROUP" else given[-1]
            text, inner = _example(dice.choice(part) if name == "BRANCH" else part, dice, text)
        elif name.endswith("_REPEAT"):
            least, most, body = given
            start = len(text)
            for _ in range(max(least, dice.random() < 0.7)):
                text, inner = _example(body, dice, text)
            inner += [(start, len(text))] * (most > 1)
        repeats += inner
    return text, repeats


_LETTERS = {}


def _letters(code, given):
    if (key := repr((code, given))) not in _LETTERS:
        one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(code, given)]), re.UNICODE)
        named = (
            [chr(part) for kind, part in given if str(kind) == "LITERAL"]
            if str(code) == "IN"
            else []
        )
        _LETTERS[key] = [*filter(one.match, [*ALPHABET, *named])] or ["a"]
    return _LETTERS[key]


def run_pattern(pattern, methods, line):
    if isinstance(pattern.pattern, bytes):
        line = line.encode()
    if methods <= {"match", "fullmatch"}:
        for method in methods:
            getattr(pattern, method)(line)
    else:
        deque(pattern.finditer(line), maxlen=0)


def parsers(folder):
    # Imported only now, so that `patterns` sees what they compile.
    from hardwon import Memory, Step
    from hardwon.capture import prompts, replies
    from hardwon.core import clock
    from hardwon.exchange.workspace import dates, markdown
    from hardwon.store.postgres.url import Address
    from hardwon.text import jsonc, markers, secrets, weights
    from hardwon.toolchains import commands, failures, signatures, verdicts

    memory = Memory(folder / "memory.db", project="bench", semantic=False)
    numbers = itertools.count()

    def importing(name, opening=""):
        def work(line):
            number = next(numbers)
            (path := folder / str(number) / name).parent.mkdir(parents=True)
            path.write_text(opening + line, encoding="utf-8")
            memory.using(project=f"p{number}").import_(folder / str(number))

        return work

    def ingesting(opening):
        def work(line):
            (path := folder / f"{next(numbers)}.jsonl").write_text(opening + line, encoding="utf-8")
            memory.using(project=path.stem).ingest(path)

        return work

    def record(line):
        steps = [Step(f"x {line}", line, True), Step(f"y {line}"), Step(f"x {line}", line)]
        memory.using(project=f"p{next(numbers)}").record(f"x {line}", steps, conclusion=line)

    return {
        "secrets": secrets.scrub,
        "error text": lambda line: (
            verdicts.judge("make", line, None),
            failures.shorten(line, 2000),
        ),
        "error signature": signatures.signature,
        "shell command": lambda line: (commands.role(line), commands.edited_files(line)),
        "prompt": lambda line: prompts.request(prompts.own_words(line)),
        "reply": replies.substance,
        "markers": lambda line: markers.strip(markers.frame(line)),
        "index terms": lambda line: weights.weigh(line, line),
        "Markdown": lambda line: markdown.blocks(markdown.parse_lines(line)[0]),
        "date": dates.find,
        "duration": clock.parse_moment,
        "store URL": lambda line: Address(f"postgresql://{line}"),
        "JSONC": lambda line: jsonc.Document('{"a": 1}' + line),
        "search": lambda line: memory.search(line, operators=True),
        "record": record,
        "own format": ingesting('{"task": "a"}\n'),
        "damaged transcript": ingesting('{"type":"user","sessionId":"s","uuid":"u"}\n{"a":'),
        "workspace notes": importing("MEMORY.md"),
        "workspace journal": importing("memory/2026-03-09.md"),
        "workspace experiments": importing("memory/experiment-log.md", "## EXP-001: a\n"),
        "workspace episode": importing("memory/episodes/ep_20260309_001.md", "## Intent\n"),
        "workspace task": importing("state/current-task.json"),
    }


def report(kind, cases, candidates):
    """Print the cases that grow too fast, and return whether there are any."""
    growths = []
    for name, work, shapes in cases:
        growth, long, (opening, unit, _) = worst_growth(work, shapes, candidates)
        growths.append(growth)
        if growth > MOST_GROWTH:
            shape = f"{opening!r} + {unit!r} repeated"
            print(f"{growth:.0f}×, {long:.2f} s: {name}, on {shape}", flush=True)
    most = max(growths, default=0)
    print(
        f"{len(growths)} {kind}: {TIMES}× the line takes at most {most:.1f}× the time", flush=True
    )
    return most > MOST_GROWTH


def report_rules():
    """Print the ecosystems' rules that are slow on their worst text, and return whether any is."""
    from hardwon.toolchains import catalog, outputs, rules

    slow = 0
    every = [one for tool in catalog.tools() for one in (*tool.rules, *tool.harms)]
    for rule in every:
        pattern = re.compile(rule.pattern) if isinstance(rule, rules.Harm) else catalog.regex(rule)
        on_output = isinstance(rule, rules.Rewrite) and not isinstance(rule, rules.Detail)
        on_start = isinstance(rule, rules.Passed | rules.Failed | rules.Noise | rules.Cause)
        work = partial(run_pattern, pattern, {"match" if on_start else "search"})
        texts = []
        for opening, unit, ending in shapes_for(pattern)[:40]:
            text = opening + unit * (outputs.LINE_CHARS // len(unit)) + ending
            texts.append("\n".join([text] * 50) if on_output else text)
        if on_output:  # each start of the sample, never completed
            lines = rule.sample.splitlines(keepends=True)
            texts += ("".join(lines[:count]) * 1_000 for count in range(1, len(lines)))
        took, text = max((seconds(work, text), text) for text in texts)
        if took > (OUTPUT_SECONDS if on_output else LINE_SECONDS):
            slow += 1
            print(f"{took:.2f} s: {rule.pattern!r:.90}, on {text!r:.50}", flush=True)
    print(f"{len(every)} rules: {slow} too slow", flush=True)
    return bool(slow)


def main():
    word = "".join(sys.argv[1:])
    signal.signal(signal.SIGVTALRM, give_up)
    if word == "rules":
        sys.exit(report_rules())
    cases = (
        (
            f"{place} {pattern.pattern!r:.60}",
            partial(run_pattern, pattern, uses),
            shapes_for(pattern),
        )
        for place, pattern, uses in patterns()
        if word in f"pattern {place}"
    )
    failed = report("patterns", cases, 2)
    gc.freeze()
    shapes = [("", unit, "x") for unit in UNITS]
    with tempfile.TemporaryDirectory() as folder:
        whole = parsers(Path(folder)).items()
        cases = ((name, work, shapes) for name, work in whole if word in f"parser {name}")
        failed |= report("parsers", cases, 4)
    sys.exit(failed or (not word and report_rules()))


if __name__ == "__main__":
    main()
