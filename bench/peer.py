"""Runs one job on a peer, in a process of its own: peer.py JOB INPUT OUTPUT.csv

Each peer writes windrow's columns in windrow's order, and is free to give rows in any order.
"""

import sys
from pathlib import Path

from jobs import (
    SPILLING_JOBS,
    SPILLING_QUERIES,
    TRAILING_LENGTHS_S,
    WINDOW_JOBS,
    WindowJob,
    sql_text,
)

EVENT_TYPES = "{ts: 'TIMESTAMP', key: 'VARCHAR', user: 'VARCHAR', value: 'DOUBLE'}"
READERS = {
    ".csv": f"read_csv($input, header = true, auto_detect = false, columns = {EVENT_TYPES})",
    ".jsonl": f"read_json($input, format = 'newline_delimited', columns = {EVENT_TYPES})",
    ".parquet": "read_parquet($input)",
}
OF_ROWS = "count(*) as n, sum(v) as total, min(v) as low, max(v) as high"

# DuckDB has no way to merge quantile sketches, so each row is copied into its ten windows.
ON_CALL = """
    with logs as (
        select epoch_ms(ts) // 30000 * 30000 as slice, http.route, http.status, latency_ms
        from read_json($input, format = 'newline_delimited', columns = {
            ts: 'TIMESTAMP', http: 'STRUCT(route VARCHAR, status INTEGER)', latency_ms: 'DOUBLE'})
        where http.route != '/healthz')
    select epoch_ms(slice - lag), epoch_ms(slice - lag + 300000), route,
           count_if(status >= 500) / count(*) as rate, approx_quantile(latency_ms, 0.99)
    from logs, range(0, 300000, 30000) lags(lag)
    group by slice - lag, route having rate > 0.02"""

# The expression captures only what the job needs, and stops after the status.
ACCESS_LOG = r"""
    with requests as (
        select unnest(regexp_extract(
            line, '^\S+ \S+ \S+ \[([^]]+)\] "\S+ ([^ ?]+)[^"]*" (\d+)', ['time', 'path', 'status']))
        from read_csv($input, header = false, auto_detect = false, delim = '\t', quote = '',
                      columns = {line: 'VARCHAR'})),
    slices as (
        select epoch_ms(strptime(time, '%d/%b/%Y:%H:%M:%S %z')) // 10000 * 10000 as slice, path,
               count(*) as n, count_if(status::int >= 500) as errors
        from requests group by all)
    select epoch_ms(slice - lag), epoch_ms(slice - lag + 60000), path, sum(n), sum(errors)
    from slices, range(0, 60000, 10000) lags(lag) group by slice - lag, path"""


def window_query(job: WindowJob, reader: str) -> str:
    """The quickest SQL that we know: rows are summed into slices first, and slices into windows."""
    rows = f'rows as (select epoch_ms(ts) as t, "{job.key}" as k, value as v from {reader})'
    length = job.length_s * 1000
    if job.slide_s is None:
        return f"""
            with {rows},
            starts as (
                select *, coalesce(t - lag(t) over by_key >= {length}, true)::int as is_start
                from rows window by_key as (partition by k order by t)),
            visits as (
                select *, sum(is_start) over (partition by k order by t) as visit from starts)
            select epoch_ms(min(t)), epoch_ms(max(t) + {length}), k, {OF_ROWS}
            from visits group by k, visit"""

    slide = job.slide_s * 1000
    slices = f"(select t // {slide} * {slide} as slice, k, {OF_ROWS} from rows group by all)"
    overlap = length // slide
    if overlap == 1:
        return f"""
            with {rows}
            select epoch_ms(slice), epoch_ms(slice + {length}), k, n, total, low, high
            from {slices}"""
    if overlap <= 12:  # beyond this, a window frame beats copying each slice
        return f"""
            with {rows}
            select epoch_ms(slice - lag), epoch_ms(slice - lag + {length}), k,
                   sum(n), sum(total), min(low), max(high)
            from {slices}, range(0, {length}, {slide}) lags(lag) group by slice - lag, k"""
    return f"""
        with {rows}, slices as materialized {slices},
        starts as (
            select k, unnest(range(min(slice) - {length - slide}, max(slice) + 1, {slide})) as slice
            from slices group by k)
        select epoch_ms(slice), epoch_ms(slice + {length}), k, sum(n) over frame as row_count,
               sum(total) over frame, min(low) over frame, max(high) over frame
        from starts left join slices using (k, slice)
        window frame as (
            partition by k order by slice rows between current row and {overlap - 1} following)
        qualify row_count > 0"""


def two_windows_query(reader: str) -> str:
    """The sliding job's results, summed up for the five minutes in which each one ends."""
    return f"""
        with firsts(opens, closes, k, n, total) as ({window_query(WINDOW_JOBS["sliding"], reader)})
        select epoch_ms((epoch_ms(closes) - 1) // 300000 * 300000) as start,
               start + interval 5 minutes, k, count(*), sum(total), min(n), max(n)
        from firsts group by start, k"""


def run_duckdb(query: str, source: Path, target: Path, memory: str | None = None) -> None:
    import duckdb

    db = duckdb.connect()
    db.execute("set preserve_insertion_order = false; set enable_progress_bar = false")
    if memory is not None:
        db.execute(f"set memory_limit = '{memory}iB'")
        db.execute(f"set temp_directory = {sql_text(target.with_suffix('.tmp'))}")
    db.execute(f"copy ({query.replace('$input', sql_text(source))}) to {sql_text(target)}")


def run_polars_rolling(length_s: int, source: Path, target: Path) -> None:
    import polars as pl

    types = {"ts": pl.String, "key": pl.String, "user": pl.String, "value": pl.Float64}
    ts, value = pl.col("ts"), pl.col("value")
    (
        pl.scan_csv(source, schema=types)
        .select(
            ts.str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ", time_unit="ms", cache=False), "key", value
        )
        .sort("key", "ts")
        .rolling("ts", period=f"{length_s}s", group_by="key")
        .agg(n=pl.len(), total=value.sum(), low=value.min(), high=value.max())
        .select(
            (ts - pl.duration(seconds=length_s)).alias("start"),
            "ts",
            "key",
            "n",
            "total",
            "low",
            "high",
        )
        .collect()
        .write_csv(target)
    )


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    job, source, target = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    if job in TRAILING_LENGTHS_S:
        run_polars_rolling(TRAILING_LENGTHS_S[job], source, target)
    elif job in SPILLING_JOBS:
        window, memory = SPILLING_JOBS[job]
        run_duckdb(window_query(window, READERS[source.suffix]), source, target, memory)
    elif job in SPILLING_QUERIES:
        query, memory = SPILLING_QUERIES[job]
        run_duckdb(query.format(READERS[source.suffix]), source, target, memory)
    elif job == "access-log":
        run_duckdb(ACCESS_LOG, source, target)
    elif job == "two-windows":
        run_duckdb(two_windows_query(READERS[source.suffix]), source, target)
    elif job == "on-call":
        run_duckdb(ON_CALL, source, target)
    elif job == "on-call-exact":
        run_duckdb(ON_CALL.replace("approx_quantile", "quantile_cont"), source, target)
    else:
        run_duckdb(window_query(WINDOW_JOBS[job], READERS[source.suffix]), source, target)


if __name__ == "__main__":
    main()
