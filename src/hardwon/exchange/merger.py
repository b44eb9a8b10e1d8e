"""Merge another store's rows into this one, with the same result in any order.

Of two versions of a row, the one with the greater stamp wins, and a tombstone beats them all. If
the older version holds something that must not be lost, the two are joined in a new version, which
is then synced like any other change.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from hardwon.capture import extents, rereading
from hardwon.errors import StoreError
from hardwon.exchange import versions
from hardwon.learn import choices, pipeline, utility
from hardwon.learn.playbook import updating as playbook
from hardwon.records import Experiment, Record, Run, Value
from hardwon.scope import lookup
from hardwon.store.database import Database, Row
from hardwon.store.queries import claims, outdated_runs, records, rewards, shared, sources, steps
from hardwon.store.queries.choices import CHOICES
from hardwon.store.queries.curation import REJECTIONS
from hardwon.store.queries.injections import INJECTIONS
from hardwon.store.queries.projects import NAMES, every_name
from hardwon.store.queries.records import RECORDS, TOMBSTONES, from_row
from hardwon.store.queries.sent import SENT
from hardwon.store.queries.sent import restore as restore_sent
from hardwon.store.queries.sessions import ARMS
from hardwon.store.queries.shared import stamp_of
from hardwon.store.table import Table
from hardwon.text.shorten import counted, tally
from hardwon.work import curated, digests, merging
from hardwon.work.experiments import numbering

Batch = Mapping[Table, Sequence[Row]]

STEPS_AT_ONCE = 1_000
"""About how many steps one transaction takes in, so that other writers never wait long."""


class Changes(Value):
    """What a merge did to the store that it went into."""

    added: dict[str, int] = {}
    """How many records of each kind are new, and how many of ``reward`` and ``claim``."""
    updated: int = 0
    erased: int = 0
    """Records that the other side had forgotten."""
    removed: int = 0
    """Runs that a rewritten transcript on the other side no longer holds."""
    unchanged: int = 0
    forgotten: int = 0
    """Records left out, because this side has forgotten them."""
    renumbered: list[str] = []
    """A sentence for each experiment that had to give up its number."""

    def __str__(self) -> str:
        parts = [tally(self.added)] if self.added else []
        parts += [counted(self.updated, "update")] if self.updated else []
        parts += [counted(self.erased, "erasure")] if self.erased else []
        parts += [counted(self.removed, "removal")] if self.removed else []
        return ", ".join(parts) or "nothing new"


class Merger:
    """Merges batches of rows into `db`, and counts what it does in `changes`."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.changes = Changes()

    def merge(self, batch: Batch, misjudged: Collection[str] = ()) -> None:
        """Merge checked rows, and update everything that is derived from them.

        Outside a transaction it uses several, and each leaves the store consistent. `misjudged` are
        the ids of the runs that still have the outcomes that an older release gave them.
        """
        db = self.db
        mergers: dict[Table, Callable[[Sequence[Row]], object]] = {
            NAMES: self._merge_names,
            TOMBSTONES: self._merge_tombstones,
            RECORDS: lambda rows: self._merge_records(rows, misjudged),
            sources.REMOVALS: self._merge_removals,
            CHOICES: self._merge_choices,
            rewards.REWARDS: self._merge_rewards,
            claims.CLAIMS: self._merge_claims,
            REJECTIONS: lambda rows: REJECTIONS.put(db, self._newer(REJECTIONS, rows)),
            INJECTIONS: lambda rows: shared.restore(db, INJECTIONS, rows),
            shared.INJECTED: lambda rows: shared.restore_injected(db, rows),
            SENT: lambda rows: restore_sent(db, rows),
            ARMS: lambda rows: shared.restore(db, ARMS, rows),
        }
        for table, merge in mergers.items():
            for rows in _portions(batch.get(table, ())):
                with db.transaction():
                    merge(rows)
            if table is NAMES and batch.get(NAMES):
                # Before the moved runs arrive, so that this store's ratings move along.
                self._report_renumbered(merging.finish_merges(db))

    def renumber(self) -> None:
        """Renumber experiments and principles that two stores gave one number. Call it last."""
        self._report_renumbered(merging.finish_merges(self.db) + numbering.renumber(self.db))
        curated.renumber(self.db)

    def _report_renumbered(self, renumbered: Sequence[Experiment]) -> None:
        self.changes.renumbered += (
            f"{moved.former[-1]} was in use on both sides, so {moved.id} is now {moved.key}"
            for moved in renumbered
        )

    def purge(self) -> list[str]:
        """Clear the traces of what was erased, and return a warning if that has to wait."""
        try:
            if self.changes.erased:
                self.db.purge()
        except StoreError as error:
            return [str(error)]
        return []

    def _merge_names(self, rows: Sequence[Row]) -> None:
        """Adopt the other store's names for projects, and review the playbooks affected."""
        before = every_name(self.db)
        shared.adopt_names(self.db, rows)
        after = every_name(self.db)
        playbook.review_projects(self.db, {its for _, its in after.items() - before.items()})

    def _merge_tombstones(self, rows: Sequence[Row]) -> None:
        """Erase the records that the other store has forgotten, and what was learned from them."""
        db = self.db
        if not (rows := self._newer(TOMBSTONES, rows)):
            return
        ids = [row["id"] for row in rows]
        stored = records.get_many(db, ids)
        if to_erase := list(stored.values()):
            digests.drop(db, to_erase)
            pipeline.remove_records(db, to_erase)
            self.changes.erased += len(to_erase)
        TOMBSTONES.put(db, rows)  # with their own stamps, so that they are not synced back
        shared.erase(db, ids)
        # A reward may have come without its run, and a skill's runs without the skill.
        pipeline.reconsider(db, {*ids, *utility.withdraw_rewards(db, ids), *choices.redact(db)})
        playbook.review_projects(db, {row["project"] for row in rows if row["id"] not in stored})

    def _merge_records(self, rows: Sequence[Row], misjudged: Collection[str]) -> None:
        """Store the other side's new and changed records with their steps, and learn from them."""
        db = self.db
        wanted = self._unforgotten(rows)
        self.changes.forgotten += len(rows) - len(wanted)
        # Format 1 sent an edited skill or playbook line as a record.
        lessons = {
            r["id"]: r for r in wanted if r["kind"] == "note" and pipeline.is_derived(from_row(r))
        }
        theirs = {row["id"]: _recounted(row) for row in wanted if row["id"] not in lessons}
        to_store, changed = self._versions_to_store(theirs)
        self.changes.unchanged += len(wanted) - len(lessons) - len(changed)
        if to_store:
            records.save_rows(db, [{n: v for n, v in r.items() if n != "steps"} for r in to_store])
        runs = {row["id"]: row for row in changed if row["kind"] == "run"}
        for id, row in runs.items():
            steps.write_rows(db, id, row["steps"])
        if runs:
            as_sent = {id for id, row in runs.items() if row["steps"] == theirs[id]["steps"]}
            outdated_runs.note_rejudged(db, as_sent)
            outdated_runs.add(db, as_sent.intersection(misjudged))
            stored = lookup.stored_runs(db, runs)
            lookup.load_steps(db, stored)
            pipeline.learn_from(db, sorted(stored, key=lambda run: (run.created, run.id)))
        # "graduated" on a run and "retired" on a written skill are not synced: derive them here.
        if others := [r["id"] for r in to_store if r["kind"] == "run" or r["type"] == "skill"]:
            pipeline.reconsider(db, set(others) - runs.keys())
        if lessons:
            self._merge_choices([choices.of_note(row) for row in lessons.values()])

    def _versions_to_store(self, theirs: Mapping[str, Row]) -> tuple[list[Row], list[Row]]:
        """The versions that replace this store's, and those of them whose content differs."""
        db = self.db
        held = shared.stamps(db, RECORDS, theirs)
        differing = [id for id in held if held[id] != stamp_of(theirs[id])]
        ours = {row["id"]: row for row in shared.read(db, RECORDS, differing)}
        removed = sources.removal_ends(db, [id for id in theirs if id not in held])
        to_store, changed = [], []
        for id, row in theirs.items():
            if id in ours:
                both = versions.joined(ours[id], row)
                if both is None and stamp_of(row) < held[id]:
                    continue
                row = both or row
            elif id in held or (id in removed and _is_removed(from_row(row), removed[id])):
                continue
            to_store.append(row)
            # Two machines that read one transcript hold one run under two stamps.
            if id not in ours or _without_stamps(row) != _without_stamps(ours[id]):
                changed.append(row)
                self._count(row["kind"], id in held)
        return to_store, changed

    def _merge_removals(self, rows: Sequence[Row]) -> None:
        """Merge removals of runs. Of two for one run, the one with the later end wins."""
        db, table = self.db, sources.REMOVALS
        theirs = {row["id"]: row for row in rows}
        pairs = [(ours, theirs[ours["id"]]) for ours in shared.read(db, table, theirs)]
        table.put(db, self._newer(table, rows))
        for earlier, later in (sorted(pair, key=stamp_of) for pair in pairs):
            if earlier["ended"] > later["ended"]:
                table.put(db, [{name: earlier[name] for name in table.columns}])
        ends = sources.removal_ends(db, theirs)
        stored = records.get_many(db, ends).values()
        if gone := [run for run in stored if _is_removed(run, ends[run.id])]:
            rereading.hand_over(db, gone)
            pipeline.remove_records(db, gone, for_good=False)
            self.changes.removed += len(gone)

    def _merge_choices(self, rows: Sequence[Row]) -> None:
        """Merge people's edits of derived notes, and derive those notes again."""
        changed = choices.merge(self.db, rows)
        pipeline.reconsider(self.db, changed)
        self.changes.updated += len(changed)

    def _unforgotten(self, rows: Sequence[Row]) -> list[Row]:
        """Leave out forgotten records, and the digests that quote forgotten journal lines."""
        needs = {row["id"]: [row["id"], *_quoted_lines(row)] for row in rows}
        gone = records.forgotten(self.db, set().union(*needs.values()))
        return [row for row in rows if gone.isdisjoint(needs[row["id"]])]

    def _merge_rewards(self, rows: Sequence[Row]) -> None:
        """Store new and changed rewards, and update the utility of their records."""
        db = self.db
        linked = {row[name] for row in rows for name in ("record", "run") if row[name]}
        gone = records.forgotten(db, linked)
        newer = self._newer(rewards.REWARDS, [row for row in rows if row["record"] not in gone])
        # In an edited archive, a reward may have been given to another record than it has here.
        replaced = shared.read(db, rewards.REWARDS, [row["id"] for row in newer])
        self._put_and_count(rewards.REWARDS, "reward", newer)
        utility.withdraw_rewards(db, gone)
        rewarded = {row["record"] for row in (*newer, *replaced)}
        rewards.refresh(db, rewarded)
        pipeline.reconsider(db, rewarded)
        absent = rewarded - shared.projects_of(db, rewarded).keys()
        feedback = (row for row in newer if row["record"] in absent and row["run"] is None)
        playbook.review_projects(db, {row["project"] for row in feedback})

    def _merge_claims(self, rows: Sequence[Row]) -> None:
        """Merge claims. The more advanced status wins, whatever the stamps."""
        table = claims.CLAIMS
        gone = records.forgotten(self.db, [row["id"] for row in rows])
        theirs = {row["id"]: row for row in rows if row["id"] not in gone}
        pairs = [(ours, theirs[ours["id"]]) for ours in shared.read(self.db, table, theirs)]
        self._put_and_count(table, "claim", self._newer(table, list(theirs.values())))
        for pair in pairs:
            if stamp_of(further := max(pair, key=claims.precedence)) != max(map(stamp_of, pair)):
                claims.put(self.db, further)

    def _newer(self, table: Table, rows: Sequence[Row]) -> list[Row]:
        """The rows that this store lacks, or has with an older stamp."""
        held = shared.stamps(self.db, table, [row["id"] for row in rows])
        newer = {}
        for row in rows:
            if row["id"] not in held or stamp_of(row) > held[row["id"]]:
                newer[row["id"]], held[row["id"]] = row, stamp_of(row)
        return list(newer.values())

    def _put_and_count(self, table: Table, noun: str, rows: Sequence[Row]) -> None:
        held = shared.stamps(self.db, table, [row["id"] for row in rows])
        for row in table.put(self.db, rows):
            self._count(noun, row["id"] in held)

    def _count(self, name: str, known: bool) -> None:
        """Count one row in `changes`: as updated if it was `known`, else as an added `name`."""
        if known:
            self.changes.updated += 1
        else:
            self.changes.added[name] = self.changes.added.get(name, 0) + 1


def _portions(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Split rows into groups of about `STEPS_AT_ONCE` steps."""
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row.get("steps", ()))
        if size >= STEPS_AT_ONCE or end == len(rows):
            yield rows[start:end]
            start, size = end, 0


def _recounted(row: Row) -> Row:
    """Correct a run's `step_count`, which may be wrong in an edited archive."""
    if row["kind"] != "run" or row["data"].get("step_count", 0) == len(row["steps"]):
        return row
    return row | {"data": row["data"] | {"step_count": len(row["steps"])}}


def _without_stamps(row: Row) -> Row:
    return row | dict.fromkeys(("updated", "writer", "origin", "edits"))


def _is_removed(record: Record, ended: int) -> bool:
    """Whether a removal at the time `ended` covers this run: it has not gone on since."""
    return isinstance(record, Run) and extents.current_at(record) <= ended


def _quoted_lines(row: Row) -> list[str]:
    """The ids of the journal lines that a digest quotes. Empty for any other record."""
    mark = row["data"].get("metadata", {}).get(curated.ROLE_KEY)
    return row["data"].get("evidence", []) if (row["kind"], mark) == ("note", "digest") else []
