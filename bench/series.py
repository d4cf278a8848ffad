"""`rate` and `time_weighted_mean` beside `sum`, and beside DuckDB.

As a program it runs the peer's query: series.py FUNCTION INPUT OUTPUT.csv
"""

import sys
from importlib.metadata import version
from pathlib import Path

from jobs import sql_text
from peer import READERS, run_duckdb
from tables import heading, row, time_and_speed
from timing import Bench, apart

SOURCE = "readings.csv"
ROWS = f"""
    rows as (select epoch_ms(ts) as t, key as k, value as v from {READERS[".csv"]})"""
IN_WINDOWS = """
    select epoch_ms(slice - lag), epoch_ms(slice - lag + 60000), k, {}
    from slices, range(0, 60000, 10000) lags(lag) group by slice - lag, k having sum(n) > 0"""

# Both sum the rows into slices first. Only a hold that crosses a slice's end is cut into pieces.
QUERIES = {
    "rate": f"""
        with {ROWS},
        pairs as (select *, lag(v, 1, v) over (partition by k order by t) as before from rows),
        slices as (
            select t // 10000 * 10000 as slice, k, count(*) as n,
                   sum(if(v < before, v, v - before)) as rise
            from pairs group by all)
        {IN_WINDOWS.format("sum(rise) / 60")}""",
    "time_weighted_mean": f"""
        with {ROWS},
        holds as materialized (
            select *, t // 10000 * 10000 as own,
                   coalesce(lead(t) over (partition by k order by t), t + 60000) as until
            from rows),
        pieces as (
            select own as slice, k, 1 as n, v, least(until, own + 10000) - t as held from holds
            union all
            select slice, k, 0, v, least(until - slice, 10000)
            from (select *, unnest(range(own + 10000, until, 10000)) as slice
                  from holds where until > own + 10000)),
        slices as (
            select slice, k, sum(n) as n, sum(v * held) as area, sum(held) as held
            from pieces group by all)
        {IN_WINDOWS.format("sum(area) / sum(held)")}""",
}


def make_readings(path: Path, rows: int) -> None:
    """The usual events, less those that repeat a key's time, whose order SQL cannot see."""
    import duckdb
    import numpy as np
    from events import COLUMNS, draw_events

    drawn = draw_events(rows)
    kept = np.sort(np.unique(drawn["ms"] * 1000 + drawn["sensor"], return_index=True)[1])
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.register("drawn", {name: column[kept] for name, column in drawn.items()})
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name("unfinished")
    db.execute(f"copy (from drawn select {COLUMNS['events']}) to {sql_text(unfinished)} (header)")
    unfinished.rename(path)


def series(bench: Bench) -> None:
    if not (bench.folder / SOURCE).exists():
        apart("series.make_readings", bench.folder / SOURCE, bench.rows)

    def ours(function: str, windows: str = "60s/10s", delay: str | None = "2s") -> list[str]:
        flags = ["--sliding", windows, "--by", "key", "--agg", f"{function}(value)"]
        return bench.command(SOURCE, flags, delay)

    peer = [f"DuckDB {version('duckdb')} s", "speed"]
    longer = ["1h/10s s", "of 60s/10s", "without `--delay` s"]
    heading("60s/10s", "results", "windrow s", "of `sum`", *longer, *peer)
    for function in QUERIES:
        theirs = [sys.executable, __file__, function, str(bench.input(SOURCE)), str(bench.theirs)]
        plain, hour, undelayed, own, duckdb = (
            cost.seconds
            for cost in bench.race(
                ours("sum"),
                ours(function, "1h/10s"),
                ours(function, delay=None),
                ours(function),
                theirs,
            )
        )
        row(
            f"`{function}`",
            bench.check_same([1e-9]),
            *[f"{own:.2f}", f"{own / plain:.2f}x", f"{hour:.2f}", f"{hour / own:.2f}x"],
            f"{undelayed:.2f}",
            *time_and_speed(duckdb, duckdb / own, 3),
        )


if __name__ == "__main__":
    run_duckdb(QUERIES[sys.argv[1]], Path(sys.argv[2]), Path(sys.argv[3]))
