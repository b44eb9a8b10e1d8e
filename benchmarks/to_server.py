"""Copy a file's notes and their index into a PostgreSQL store, several times as fast as writing."""

import re

import psycopg

from hardwon.store.location import open_store

TABLES = ("state", "records", "documents", "vocabulary", "bitmaps")


def copy_notes(file, url):
    """Replace what the store at `url` holds. Its indexes are built once the rows are in."""
    source, store = open_store(file), open_store(url)
    schema = store.value("SELECT current_schema()")
    names = ", ".join(TABLES)
    with psycopg.connect(re.sub(r"[?&]schema=\w+", "", url), autocommit=True) as server:
        server.execute(f"SET search_path = {schema}; SET maintenance_work_mem = '512MB'")
        server.execute(f"TRUNCATE {names} CASCADE")
        indexes = server.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema()"
            " AND tablename = 'records' AND indexdef NOT LIKE '%UNIQUE%'"
        ).fetchall()
        for name, _ in indexes:
            server.execute(f"DROP INDEX {name}")
        for table in TABLES:
            columns = ", ".join(source.columns(table))
            rows = source.connection.execute(f"SELECT {columns} FROM {table}")
            _copy(server, f"{table} ({columns})", rows)
        for _, definition in indexes:
            server.execute(definition)
        server.execute(f"VACUUM ANALYZE {names}")


def _copy(server, target, rows):
    with server.cursor().copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
