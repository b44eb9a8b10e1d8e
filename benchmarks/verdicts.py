"""Is a command judged right when a pipe has hidden its exit code?

python benchmarks/verdicts.py [FILE] [-v]

Each line of FILE holds a `tool`, an `action` such as `pytest 2>&1 | tail -20`, the `output` that it
printed, and whether the tool really `failed`. A row is red if it did, and green if not. hardwon is
given the action and the output alone.

data/verdicts.jsonl, the default, was made by running the tools on small projects written for it. It
is held out: a rule written from one of its misses would make the figures say less. Take samples for
new rules from runs of your own.
"""

import argparse
import json
import tempfile
from pathlib import Path
from textwrap import indent

from hardwon import Memory, Step

HELD_OUT = Path(__file__).parent / "data" / "verdicts.jsonl"
SHOWN_LINES = 8

# Each figure's name, whether it counts the red rows or the green, and the verdicts that it counts.
FIGURES = [
    ("red seen as failed", True, {"failed"}),
    ("red wrongly passed", True, {"passed"}),
    ("green not failed", False, {"passed", "unknown"}),
    ("green known to have passed", False, {"passed"}),
]


def judge(memory, row):
    run = memory.record("Run a command", steps=[Step(row["action"], row["output"])])
    [step] = memory.get(run.id).steps
    return "failed" if step.failed else "unknown" if step.unknown else "passed"


def show_misses(judged):
    for row, verdict in judged:
        truth = "failed" if row["failed"] else "passed"
        if verdict != truth:
            print(f"{row['tool']} {truth}, judged {verdict}: {row['action']}")
            print(indent("\n".join(row["output"].splitlines()[-SHOWN_LINES:]), "    "))


def show_figures(judged):
    print(f"{len(judged)} outputs of {len({row['tool'] for row, _ in judged})} tools")
    for figure, is_red, counted in FIGURES:
        if verdicts := [verdict for row, verdict in judged if row["failed"] == is_red]:
            count = sum(verdict in counted for verdict in verdicts)
            print(f"{figure:28}{count:4} of {len(verdicts):<4}{count / len(verdicts):6.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, nargs="?", default=HELD_OUT)
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    arguments = parser.parse_args()
    with arguments.file.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    with (
        tempfile.TemporaryDirectory() as scratch,
        Memory(Path(scratch, "memory.db"), project="benchmark", semantic=False) as memory,
    ):
        judged = [(row, judge(memory, row)) for row in rows]
    if arguments.verbose:
        show_misses(judged)
    show_figures(judged)


if __name__ == "__main__":
    main()
