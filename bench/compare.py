"""Checks that windrow and a peer gave the same results."""

from pathlib import Path
from typing import Any

import duckdb
from jobs import sql_text


class MismatchError(Exception):
    pass


def column_types(tolerances: list[float]) -> dict[str, str]:
    types = {"opens": "TIMESTAMP", "closes": "TIMESTAMP", "key": "VARCHAR"}
    return types | {f"v{i}": "DOUBLE" for i in range(len(tolerances))}


def check_same(ours: Path, theirs: Path, tolerances: list[float]) -> int:
    """Returns the number of results. Each file has bounds, a key and one column for each relative
    tolerance. A peer may repeat a result, as Polars does for rows of one time."""
    db = duckdb.connect()
    options = f"header = true, auto_detect = false, columns = {column_types(tolerances)}"
    db.execute(f"create view theirs as from read_csv({sql_text(theirs)}, {options})")
    return check_against_theirs(db, f"read_csv({sql_text(ours)}, {options})", tolerances)


def check_same_tables(ours: Any, theirs: Any, tolerances: list[float]) -> int:
    """The same for pyarrow's tables."""
    db = duckdb.connect()
    db.execute("set TimeZone = 'UTC'")
    for name, table in [("ours", ours), ("theirs", theirs)]:
        db.register(name, table.rename_columns(list(column_types(tolerances))))
    return check_against_theirs(db, "ours", tolerances)


def check_against_theirs(db: duckdb.DuckDBPyConnection, ours: str, tolerances: list[float]) -> int:
    agrees = " and ".join(
        f"abs(a.v{i} - b.v{i}) <= {tolerance} * abs(b.v{i})"
        for i, tolerance in enumerate(tolerances)
    )
    typed = ", ".join(
        f"{name}::{kind} as {name}" for name, kind in column_types(tolerances).items()
    )
    db.execute("set enable_progress_bar = false")
    db.execute(f"create table a as select {typed} from {ours}")
    [(count, repeats)] = db.execute(
        "select count(*), count(*) - count(distinct (opens, closes, key)) from a"
    ).fetchall()
    differing = db.execute(
        f"""from a full join (select {typed} from theirs) b using (opens, closes, key)
            where not coalesce({agrees}, false) limit 3"""
    ).fetchall()
    if differing or repeats or count == 0:
        raise MismatchError(f"{count} results, {repeats} repeated; differing: {differing}")
    return int(count)
