"""Embeddings of documents, all by one model.

Documents are embedded in order of number, so those past the last vector are the ones still to do.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from hardwon.store.database import Database
from hardwon.store.index import pgvector


def last(db: Database, model: str) -> int:
    """The number of the last document that `model` has embedded, or 0."""
    rows = db.tuples("SELECT document, model FROM vectors ORDER BY document DESC LIMIT 1")
    return int(rows[0][0]) if rows and rows[0][1] == model else 0


def pending(db: Database, model: str, most: int) -> list[tuple[int, str]]:
    """The numbers and record ids of the next documents to embed."""
    return db.tuples(
        "SELECT number, record FROM documents WHERE number > :last ORDER BY number LIMIT :most",
        last=last(db, model),
        most=most,
    )


def count_pending(db: Database, model: str) -> int:
    sql = "SELECT count(*) FROM documents WHERE number > :last"
    return int(db.value(sql, last=last(db, model)))


def add(db: Database, model: str, vectors: Mapping[int, bytes]) -> None:
    """Store the vectors of documents that `pending` gave. Another model's vectors are dropped."""
    with db.transaction():
        if model != db.settings.model:
            return  # it was changed while these were being made
        if not last(db, model):
            db.execute("DELETE FROM vectors")
            if db.value("SELECT min(number) FROM documents") not in vectors:
                return  # the earlier vectors went meanwhile, and these would leave a gap
            pgvector.prepare(db, max(map(len, vectors.values())))
        if pgvector.add(db, model, vectors):
            return
        db.execute_many(
            "INSERT INTO vectors (document, model, vector)"
            " SELECT number, :model, :vector FROM documents WHERE number = :number"
            " ON CONFLICT (document) DO NOTHING",
            [{"number": n, "model": model, "vector": vector} for n, vector in vectors.items()],
        )


def read(db: Database, model: str, numbers: Collection[int]) -> list[tuple[int, bytes]]:
    return db.tuples(
        "SELECT document, vector FROM vectors WHERE document IN :numbers AND model = :model",
        numbers=numbers,
        model=model,
    )


def after(db: Database, model: str, number: int, most: int) -> list[tuple[int, bytes]]:
    """The next vectors in order of document number."""
    return db.tuples(
        "SELECT document, vector FROM vectors WHERE document > :number AND model = :model"
        " ORDER BY document LIMIT :most",
        number=number,
        model=model,
        most=most,
    )
