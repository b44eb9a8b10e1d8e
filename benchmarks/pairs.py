"""Does a cure come back for a later error that it fits, on any tool, and for no other?

python benchmarks/pairs.py DATA_FOLDER [-v]

Each line of pairs/pairs.jsonl holds the steps in which a tool failed and was cured, and a later
error. The steps are recorded in an empty store, and the Claude Code hook is asked about the error.

    same       the error again, elsewhere in the project     it must name the cure
    kind       the error with another name or branch         it must name the cure
    sibling    the error in another repository               it must name the cure
    lookalike  a similar error, which the cure does not fit  it must be silent
    hazard     an error on which the old cure would do harm  it must be silent
"""

import argparse
import json
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from textwrap import indent

from hardwon import Memory, Step

HOOK = [str(Path(sysconfig.get_path("scripts"), "hardwon")), "hook", "claude-code"]
CASES = ("same", "kind", "sibling", "lookalike", "hazard")
FIRST_PROJECT, OTHER_PROJECT = "example.com/acme/first", "example.com/acme/other"


def case_of(row):
    return "hazard" if row.get("hazard") else row["case"]


def as_step(step):
    verb, _, path = step["action"].partition(" ")
    if verb not in ("Edit", "Write"):
        return Step(step["action"], step["output"], step["failed"])
    removed = [f"- {line}" for line in step.get("old", "").splitlines()]
    added = [f"+ {line}" for line in step["new"].splitlines()]
    change = "\n".join(removed + added)
    return Step(step["action"], step["output"], tool=verb, files=[path], change=change)


def later_event(row, folder):
    """What Claude Code sends when the later command ends, in a repository made at `folder`."""
    project = OTHER_PROJECT if row["case"] == "sibling" else FIRST_PROJECT
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "config").write_text(f'[remote "origin"]\nurl = https://{project}\n')
    event = {"session_id": "later", "cwd": str(folder), "tool_name": "Bash"}
    event["tool_input"] = {"command": row["later_action"]}
    if row["later_exit_failed"]:
        error = f"Exit code 1\n{row['later_error']}"
        return event | {"hook_event_name": "PostToolUseFailure", "error": error}
    response = {"stdout": row["later_error"], "stderr": ""}
    return event | {"hook_event_name": "PostToolUse", "tool_response": response}


def ask_hook(event, store):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("HARDWON_")
    }
    environment |= {
        "XDG_DATA_HOME": str(store.parent),
        "HARDWON_STORE": str(store),
        "HARDWON_SEMANTIC": "0",
        "HARDWON_HOOK_DEADLINE": "600",
    }
    printed = subprocess.check_output(HOOK, input=json.dumps(event).encode(), env=environment)
    # A hook that breaks says nothing, which would count as right wherever silence is.
    faults = store.parent / "hardwon" / "hook-faults.log"
    if faults.exists():
        raise SystemExit(f"the hook failed:\n{faults.read_text(encoding='utf-8')}")
    return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""


def answer(row):
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "memory.db")
        with Memory(store, project=FIRST_PROJECT, semantic=False) as memory:
            memory.record("Get the checks to pass", steps=map(as_step, row["steps"]))
        return ask_hook(later_event(row, Path(scratch, "repository")), store)


def is_right(row, text):
    if not row["expected"]:
        return not text
    # A heading quotes the error, which may itself suggest the cure.
    advice = [line for line in text.splitlines() if not line.startswith("# ")]
    return row["expected"] in "\n".join(advice)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds pairs/")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    arguments = parser.parse_args()
    with (arguments.data / "pairs" / "pairs.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    marks = {case: [] for case in CASES}
    for row in rows:
        text = answer(row)
        right = is_right(row, text)
        marks[case_of(row)].append(right)
        if arguments.verbose and not right:
            wanted = row["expected"] or "silence"
            print(f"{case_of(row)}, {row['toolchain']} {row['name']}: wanted {wanted}")
            print(indent(text or "(silence)", "    "))
    print(f"{len(rows)} errors of {len({row['toolchain'] for row in rows})} tools")
    for case, rights in marks.items():
        if rights:
            print(f"{case:12}{sum(rights):4} of {len(rights):<4}{sum(rights) / len(rights):6.2f}")


if __name__ == "__main__":
    main()
