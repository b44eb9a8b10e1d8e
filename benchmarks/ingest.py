"""What an ingest costs, beside `json.loads` on every line of the same files.

python benchmarks/ingest.py DATA_FOLDER [--rounds N] [--only first|growth|tail]

Each ingest is timed in a process of its own, so that no cache is warm, from opening the store to
closing it. Ingest and baseline take turns, so that a busy moment slows both.
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tarfile
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

LONG_TRANSCRIPT_BYTES = 50 * 2**20
SESSIONS = 300


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The most memory that each process has held, added up."""
    count: int
    """Runs added, or lines parsed."""


def used(field):
    """By this process, and by the one that read ahead for it."""
    both = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(getattr(resource.getrusage(who), field) for who in both)


def timed(work):
    wall, cpu = time.perf_counter(), used("ru_utime") + used("ru_stime")
    count = work()
    wall, cpu = time.perf_counter() - wall, used("ru_utime") + used("ru_stime") - cpu
    peak = used("ru_maxrss")
    return Cost(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10), count)


def parse(folder):
    def work():
        count = 0
        for path in folder.rglob("*.jsonl"):
            with path.open("rb") as file:
                for line in file:
                    try:
                        json.loads(line)
                    except ValueError:
                        continue
                    count += 1
        return count

    return timed(work)


def ingest(store, path, times=1):
    from hardwon import Memory

    def work():
        with Memory(store, semantic=False) as memory:
            report = memory.ingest(path)
        if report.failed:
            raise RuntimeError(report.failed)
        return report.added

    return [timed(work) for _ in range(times)]


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def report(label, pairs):
    wall, cpu = (median(ours[at] / other[at] for ours, other in pairs) for at in (0, 1))
    ours, other = (median(pair[side].cpu for pair in pairs) for side in (0, 1))
    print(f"{label}: {wall:.3g}x wall, {cpu:.3g}x CPU ({ours:.3f} s, {other:.3f} s)", flush=True)


def first(data, scratch, rounds):
    folder = scratch / "histories"
    for archive in (data / "histories").glob("*.tar.xz"):
        with tarfile.open(archive) as files:
            files.extractall(folder / archive.name, filter="data")
    size = sum(path.stat().st_size for path in folder.rglob("*.jsonl"))
    if not size:
        sys.exit(f"no histories in {data}")
    measured = []
    for number in range(rounds):
        store = scratch / f"first-{number}.db"
        baseline, (fresh, repeated) = apart(parse, folder), apart(ingest, store, folder, 2)
        measured.append((baseline, fresh, repeated, *apart(ingest, store, folder)))
    baselines, firsts, repeats, cold_repeats = zip(*measured, strict=True)
    print(f"{size / 2**20:.0f} MB, {baselines[0].count:,} lines, {firsts[0].count:,} runs")
    report("first ingest beside json.loads", list(zip(firsts, baselines, strict=True)))
    print(f"most memory: {max(cost.megabytes for cost in firsts):.0f} MB")
    report("nothing new beside the first ingest", list(zip(repeats, firsts, strict=True)))
    report("the same, imports included", list(zip(cold_repeats, firsts, strict=True)))


def add_task(path, chance):
    """Append about 50 KB in Claude Code's format: files are read, a test fails and is mended.

    Tasks and errors recur, as in real work, so that what is learnt from them grows too.
    """
    verb = chance.choice(("Speed up", "Add paging to", "Fix the rounding in", "Cache", "Translate"))
    name, service = f"report{chance.randrange(200)}", f"billing{chance.randrange(20)}"
    test, file = f"pytest tests/test_{name}.py", f"/src/{service}/{name}.py"
    error = f"Exit code 1\nE   KeyError: 'column{chance.randrange(50)}'\n1 failed in 0.2s"
    source = "".join(f"{row}\ttotal{row} = rows[{row}].amount\n" for row in range(200))
    change = {"old_string": "row[name]", "new_string": f"row.get(name, {chance.random()})"}
    calls = [
        *(("Read", {"file_path": f"/src/{service}/part{n}.py"}, source) for n in range(5)),
        ("Bash", {"command": test}, error),
        ("Edit", {"file_path": file, **change}, "The file has been updated."),
        ("Bash", {"command": test}, "1 passed in 0.2s"),
    ]
    messages = [("user", f"New task: {verb} {name} of the {service} service")]
    for tool, given, output in calls:
        id = f"toolu_{chance.getrandbits(64):x}"
        result = {"tool_use_id": id, "content": output, "is_error": output is error}
        messages.append(
            ("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": given}])
        )
        messages.append(("user", [{"type": "tool_result", **result}]))
    messages.append(("assistant", [{"type": "text", "text": f"{name} now has a default."}]))
    common = {"sessionId": path.stem, "cwd": "/src", "gitBranch": "main"}
    common["timestamp"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with path.open("a") as lines:
        for role, content in messages:
            line = {"parentUuid": None, "type": role, "uuid": str(uuid.uuid4()), **common}
            lines.write(json.dumps(line | {"message": {"role": role, "content": content}}) + "\n")
        return lines.tell()


def growth(_, scratch, rounds):
    chance = random.Random(1)
    folders = {count: scratch / f"sessions-{count}" for count in (10 * SESSIONS, SESSIONS)}
    for count, folder in folders.items():
        folder.mkdir()
        for _ in range(count):
            add_task(folder / f"{uuid.uuid4()}.jsonl", chance)
    pairs = [
        [apart(ingest, scratch / f"{n}-{count}.db", path)[0] for count, path in folders.items()]
        for n in range(rounds)
    ]
    many, few = pairs[0]
    report(f"{many.count:,} sessions beside {few.count:,}", pairs)
    print(f"most memory: {many.megabytes:.0f} MB beside {few.megabytes:.0f} MB")


def tail(_, scratch, rounds):
    chance, store = random.Random(1), scratch / "tail.db"
    long, short = scratch / "long.jsonl", scratch / "short.jsonl"
    while add_task(long, chance) < LONG_TRANSCRIPT_BYTES:
        pass

    def one_more(path):
        add_task(path, chance)
        return apart(ingest, store, path)[0]

    one_more(long), one_more(short)
    pairs = [(one_more(long), one_more(short)) for _ in range(3 * rounds)]
    if any(cost.count != 1 for pair in pairs for cost in pair):
        sys.exit("an ingest did not add the one new task")
    report("one more task, in a 50 MB transcript beside a short one", pairs)


def main(argv=None):
    parts = {part.__name__: part for part in (first, growth, tail)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args(argv)
    for name in [arguments.only] if arguments.only else parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.data, Path(scratch), arguments.rounds)


if __name__ == "__main__":
    main()
