"""Checks that windrow and a peer gave the same results."""

from pathlib import Path

import duckdb


class MismatchError(Exception):
    pass


def check_same(ours: Path, theirs: Path, tolerances: list[float]) -> int:
    """Returns the number of results. Each file has bounds, a key and one column for each relative
    tolerance. A peer may repeat a result, as Polars does for rows of one time."""
    values = [f"v{i}" for i in range(len(tolerances))]
    types = {"opens": "TIMESTAMP", "closes": "TIMESTAMP", "key": "VARCHAR"}
    types |= dict.fromkeys(values, "DOUBLE")
    read = f"read_csv(?, header = true, auto_detect = false, columns = {types})"
    agrees = " and ".join(
        f"abs(a.{value} - b.{value}) <= {tolerance} * abs(b.{value})"
        for value, tolerance in zip(values, tolerances, strict=True)
    )
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.execute(f"create table a as from {read}", [str(ours)])
    [(count, repeats)] = db.execute(
        "select count(*), count(*) - count(distinct (opens, closes, key)) from a"
    ).fetchall()
    differing = db.execute(
        f"""from a full join {read} b using (opens, closes, key)
            where not coalesce({agrees}, false) limit 3""",
        [str(theirs)],
    ).fetchall()
    if differing or repeats or count == 0:
        raise MismatchError(f"{count} results, {repeats} repeated; differing: {differing}")
    return int(count)
