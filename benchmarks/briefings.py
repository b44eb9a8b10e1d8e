"""Do briefings point at the work that follows? Goes through real histories in time order.

python benchmarks/briefings.py DATA_FOLDER [--history NAME] [--semantic] [--texts FILE]

From a history's 16th run on, each task is recalled from the earlier sessions alone. Then its
session is ingested.
"""

import argparse
import json
import re
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from hardwon import Memory

HISTORIES = ("go-cli", "go-sync", "ts-evaluator", "ts-chkit")
FIRST_SCORED = 16
FIGURES = {
    "tokens": ("tokens", "tasks"),
    "spoke": ("briefed", "tasks"),
    "on target": ("on target", "runs shown"),
    "pointed": ("pointed", "had to look"),
    "right": ("right", "named files"),
    "files": ("files", "named files"),
}


def sessions(folder, store):
    """Each transcript with its runs, oldest first."""
    found, known = [], set()
    with Memory(store, project="history", semantic=False) as memory:
        for path in sorted(folder.rglob("*.jsonl")):
            memory.ingest(path)
            runs = [run for run in memory.list(kind="run", limit=10**6) if run.id not in known]
            known.update(run.id for run in runs)
            if runs:
                found.append((path, sorted(runs, key=lambda run: run.created)))
    return sorted(found, key=lambda session: session[1][0].created)


def briefings(folder, scratch, semantic):
    """Each scored run with its briefing, and the files that earlier sessions had edited."""
    count, edited = 0, set()
    with Memory(scratch / "past.db", project="history", semantic=semantic) as memory:
        for path, runs in sessions(folder, scratch / "whole.db"):
            for run in runs:
                count += 1
                if count >= FIRST_SCORED:
                    yield run, memory.recall(run.task), edited
            memory.ingest(path)
            edited.update(file for run in runs for file in run.files)


def score(run, briefing, edited):
    counts = Counter(tasks=1, tokens=briefing.tokens, briefed=bool(briefing))
    shown = [hit.record for hit in briefing.hits if hit.kind == "run" and run.files]
    counts["runs shown"] = len(shown)
    counts["on target"] = sum(not set(past.files).isdisjoint(run.files) for past in shown)
    paths = {path.rstrip(".") for path in re.findall(r"[\w./@+\[\]-]+", briefing.text)}
    named = paths & (edited | set(run.files))
    if unnamed := {file for file in run.files if file.rpartition("/")[2] not in run.task}:
        counts.update({"had to look": 1, "pointed": bool(named & unnamed)})
    if named:
        counts.update({"named files": 1, "files": len(named), "right": bool(named & {*run.files})})
    return counts


def row(name, counts):
    shares = (counts[part] / max(counts[whole], 1) for part, whole in FIGURES.values())
    return f"{name:14}{counts['tasks']:7}" + "".join(f"{share:11.2f}" for share in shares)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--history", action="append", metavar="NAME")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--texts", type=Path, metavar="FILE", help="write the briefings, to read")
    arguments = parser.parse_args()
    print(f"{'':14}{'tasks':>7}" + "".join(f"{figure:>11}" for figure in FIGURES))
    total, texts = Counter(), []
    for name in arguments.history or HISTORIES:
        counts = Counter()
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            with tarfile.open(arguments.data / "histories" / f"{name}.tar.xz") as archive:
                archive.extractall(scratch / name, filter="data")
            for run, briefing, edited in briefings(scratch / name, scratch, arguments.semantic):
                counts.update(score(run, briefing, edited))
                told = {"task": run.task, "files": run.files, "briefing": briefing.text}
                texts.append(json.dumps({"history": name} | told) + "\n")
        print(row(name, counts), flush=True)
        total.update(counts)
    print(row("all", total))
    if arguments.texts:
        arguments.texts.write_text("".join(texts), "utf-8")


if __name__ == "__main__":
    main()
