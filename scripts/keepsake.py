"""Make the store and archive of this release, which every later one must open whole.

python scripts/keepsake.py

Run it once for a release that changes what is stored. It never replaces an earlier release's.
"""

import hashlib
import json
import lzma
import platform
import tempfile
from pathlib import Path

import hardwon
from hardwon import Memory, Step
from hardwon.records import plain

RELEASES = Path(__file__).parents[1] / "tests" / "promises" / "releases"
PACKAGE = Path(hardwon.__file__).parent
KINDS = ("run", "note", "experiment", "journal", "fix")


def fill(memory):
    """Something of everything that a user can store."""
    memory.configure(timezone="Europe/Oslo", secret_patterns=["OVEN-[0-9]{6}"])
    memory.ingest(PACKAGE / "surfaces" / "cli" / "demo_history")
    memory.write("Order flour from the mill", key="supplier")
    memory.write("Order flour from the co-op", "insight", "supplier", {"since": [2026, 3]})
    memory.write("Đà Nẵng 备份脚本 ✓ C++ atomic_write_json", shared=True)
    memory.forget(memory.write("A note that was forgotten").id)
    steps = [
        Step("python prices.py", "ModuleNotFoundError: No module named 'yaml'", failed=True),
        Step("pip install pyyaml"),
        Step("python prices.py", "wrote 12 prices"),
    ]
    run = memory.record("Print the price list", steps, "success", key="prices", feel="flow")
    memory.feedback(run.id, 1)
    memory.shown([run.id], 40, event="prompt", session="monday")
    for _ in range(3):
        release = [Step("make labels"), Step("lp -d counter labels.pdf")]
        memory.record("Print the allergen labels", release, "success")
    unproven = [Step("make test | grep oven"), Step("rm -r trays", "keep those", refused="user")]
    memory.record("Clear out the old trays", unproven)
    memory.feedback(memory.write("Proof the dough overnight").id, -1)
    memory.checkpoint("menu", "draft", "proofread", {"pages": 2}, task="Write the winter menu")
    memory.once("opening-mail", lambda: {"sent": 41})
    memory.log("The oven took an hour to heat")
    memory.pin("Never sell yesterday's bread as fresh", "principle", evidence=[run.id])
    memory.add_experiment("Rye on Fridays", "It sells 20 loaves", category="range")
    memory.resolve_experiment("1", "refuted", "6 loaves were sold", 3)
    memory.add_experiment("Open at six", "Ten more customers come", due="2099-01-01")


def holdings(memory):
    """All that a store holds, as its users see it."""
    latest = [record for kind in KINDS for record in memory.list(kind, limit=1000)]
    ids = {version.id for record in latest for version in memory.history(record.id)}
    return plain(
        {
            "records": {id: memory.get(id) for id in sorted(ids)},
            "rewards": {id: found for id in sorted(ids) if (found := memory.rewards(id))},
            "claims": memory.claims(),
            "injections": memory.injections(),
            "settings": memory.configure(),
        }
    )


def migrations():
    """A digest of each migration, whatever line ends the checkout gave it."""
    folder = PACKAGE / "store" / "migrations"
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(
            path.read_text("utf-8").encode()
        ).hexdigest()
        for path in sorted(folder.glob("v*/*.sql"))
    }


def main():
    folder = RELEASES / hardwon.__version__
    folder.mkdir(parents=True)
    platform.node = lambda: "bakery"  # a store is named after its machine
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(scratch, "memory.db")
        with Memory(store, project="bakery", agent="baker", semantic=False) as memory:
            fill(memory)
            memory.export(folder / "archive.jsonl")
            expected = holdings(memory.using(project="*")) | {"migrations": migrations()}
        (folder / "memory.db.xz").write_bytes(lzma.compress(store.read_bytes()))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
