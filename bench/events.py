"""Makes the benchmark's input files. All but the logs and `many-keys` hold the same events.

Event time runs at 1,000 rows a second, and each row is up to 2 s out of order.
"""

import sys
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from jobs import sql_text

NEW_YEAR_2026_MS = 1_767_225_600_000
SEED = 1
FORMATS = {
    ".csv": "csv",
    ".jsonl": "json",
    ".parquet": "parquet",
    ".log": "csv, header false, quote '', delimiter '|'",
}

TIME = "strftime(epoch_ms(ms), '%Y-%m-%dT%H:%M:%S.%gZ') as ts"
KEY, USER, VALUE = (
    "'sensor-' || sensor as key",
    "'u' || visitor as \"user\"",
    "cents / 100 as value",
)
COLUMNS = {
    "events": f"{TIME}, {KEY}, {USER}, {VALUE}",
    "reordered": f"{VALUE}, {USER}, {TIME}, {KEY}",
    "epoch": f"ms as ts, {KEY}, {USER}, {VALUE}",
    "dotted": f"strftime(epoch_ms(ms), '%d.%m.%Y %H:%M:%S') as ts, {KEY}, {USER}, {VALUE}",
    "many-keys": f"{TIME}, 'sensor-500' as key, {USER}, {VALUE}",
    "one-key": f"{TIME}, 'sensor-500' as key, {USER}, {VALUE}",
    # One request in ten is a health check, and routes fail 0% to 3% of the time.
    "logs": f"""{TIME}, 'web-' || sensor % 20 as host,
        {{route: if(route < 20, '/healthz', '/api/v1/items/' || route),
          method: if(cents % 4 = 0, 'POST', 'GET'),
          status: if(luck < route % 7 * 0.005, 500, 200)}} as http,
        round(latency, 1) as latency_ms""",
    # The same requests as nginx logs them. One in four has a query.
    "access": """format(
        '10.{}.{}.{} - - [{} +0000] "{} /api/v1/items/{}{} HTTP/1.1" {} {} "{}" "{}"',
        visitor // 65536 % 256, visitor // 256 % 256, visitor % 256,
        strftime(epoch_ms(ms), '%d/%b/%Y:%H:%M:%S'), if(cents % 4 = 0, 'POST', 'GET'),
        route, if(sensor % 4 = 0, '?page=' || sensor, ''),
        if(luck < route % 7 * 0.005, 500, 200), cents,
        if(sensor % 3 = 0, '-', 'https://example.com/shop/' || sensor),
        if(sensor % 5 = 0, 'curl/8.5.0', 'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 '
            || '(KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36'))""",
}


def draw_events(rows: int) -> dict[str, Any]:
    random = np.random.default_rng(SEED)
    position = np.arange(rows)
    return {
        "ms": NEW_YEAR_2026_MS + position - random.integers(0, 2000, rows),
        # 1,000 keys that are always active.
        "sensor": random.integers(0, 1000, rows),
        # A new key every ten rows, each active for about 20 s.
        "visitor": position // 10 + random.integers(0, 2000, rows),
        "cents": random.integers(0, 100_000, rows),
        "route": random.integers(0, 200, rows),
        "luck": random.random(rows),
        "latency": random.lognormal(3.5, 1.0, rows),
    }


def draw_many_keys(keys: int) -> dict[str, Any]:
    """One day in which each key has two rows, at random times."""
    random = np.random.default_rng(SEED)
    return {
        "ms": NEW_YEAR_2026_MS + np.arange(2 * keys) * 86_400_000 // (2 * keys),
        "visitor": random.permutation(2 * keys) // 2,
        "cents": random.integers(0, 100_000, 2 * keys),
    }


def query_for(path: Path, rows: int) -> str:
    if path.suffix == ".parquet":
        return f"select epoch_ms(ms) as ts, {KEY}, {USER}, {VALUE} from drawn"
    source = "drawn"
    if path.stem == "tenfold":  # time and the sparse keys go on from one copy to the next
        later = "select * replace (ms + {0} as ms, visitor + {0} // 10 as visitor) from drawn"
        source = "(" + " union all ".join(later.format(copy * rows) for copy in range(10)) + ")"
    if path.stem == "shuffled":
        source = "drawn order by luck"
    return f"select {COLUMNS.get(path.stem, COLUMNS['events'])} from {source}"


def split_into_files(source: Path, folder: Path, count: int) -> None:
    """Each file has the header and the next rows."""
    header, *lines = source.read_bytes().splitlines(keepends=True)
    size = -(-len(lines) // count)
    folder.mkdir()
    for index, first in enumerate(range(0, len(lines), size)):
        (folder / f"{index:05}.csv").write_bytes(header + b"".join(lines[first : first + size]))


def make_input(path: Path, rows: int) -> None:
    """The file's name says what it is to hold."""
    print(f"Making {path}", file=sys.stderr, flush=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.register("drawn", (draw_many_keys if path.stem == "many-keys" else draw_events)(rows))
    form = FORMATS[path.suffix] + (", force_quote *" if path.stem == "quoted" else "")
    unfinished = path.with_name("unfinished")
    db.execute(f"copy ({query_for(path, rows)}) to {sql_text(unfinished)} (format {form})")
    unfinished.rename(path)
