"""Does a session start with what the project's history could teach?

    python benchmarks/playbook.py DATA [--show]

DATA/histories holds real home folders, and DATA/playbooks/NAME.json what each could teach
(model-labelled, and incomplete). Each history is ingested into a store of its own, as one project.
An item is taught if its pattern finds a line of `orient`, which has 700 tokens.

The figures say what is not missed. Whether the other lines are right takes reading: `--show` prints
each playbook, and the items that it lacks.
"""

from __future__ import annotations

import argparse
import json
import re
import tarfile
import tempfile
from collections import Counter
from pathlib import Path

from hardwon import Memory

KINDS = ("check", "trap", "habit")
MAX_TOKENS = 700


def start_of(archive: Path, name: str, *, semantic: bool) -> str:
    """What a session starts with, after a history has been ingested."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with tarfile.open(archive) as packed:
            packed.extractall(folder / "home", filter="data")
        with Memory(folder / "memory.db", project=name, semantic=semantic) as memory:
            memory.ingest(*sorted((folder / "home").rglob("*.jsonl")))
            return memory.orient(MAX_TOKENS).text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", action="store_true", help="print each playbook")
    parser.add_argument("--semantic", action="store_true", help="join wishes by meaning too")
    arguments = parser.parse_args()
    taught: Counter[str] = Counter()
    listed: Counter[str] = Counter()
    for archive in sorted((arguments.data / "histories").glob("*.tar.xz")):
        name = archive.name.removesuffix(".tar.xz")
        labels = arguments.data / "playbooks" / f"{name}.json"
        items = json.loads(labels.read_text("utf-8")) if labels.exists() else []
        text = start_of(archive, name, semantic=arguments.semantic)
        lines = [line for line in text.splitlines() if line.startswith("- ")]
        missed = [
            item
            for item in items
            if not any(re.search(item["match"], line, re.IGNORECASE) for line in lines)
        ]
        listed.update(item["kind"] for item in items)
        taught.update(item["kind"] for item in items if item not in missed)
        found = f"{len(items) - len(missed)} of {len(items)} items"
        print(f"{name:<14}{len(lines):>3} lines{-(-len(text) // 4):>5} tokens  {found}")
        if arguments.show:
            print(text, *(f"missed {item['kind']}: {item['says']}" for item in missed), sep="\n")
            print()
    for kind in KINDS:
        print(f"{kind:<6}{taught[kind] / max(listed[kind], 1):.2f}  {taught[kind]}/{listed[kind]}")


if __name__ == "__main__":
    main()
