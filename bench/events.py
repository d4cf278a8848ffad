"""Makes the benchmark's input files.

Event time runs at 1,000 rows a second, and each row is up to 2 s out of order.
"""

from pathlib import Path

import duckdb
import numpy as np
from jobs import sql_text

NEW_YEAR_2026_MS = 1_767_225_600_000
SEED = 1
ISO_TIME = "strftime(epoch_ms(ms), '%Y-%m-%dT%H:%M:%S.%gZ')"


def make_inputs(folder: Path, rows: int) -> None:
    """Writes events.csv, events.jsonl, events.parquet and logs.jsonl, unless they are there."""
    finished = folder / "finished"
    if finished.exists():
        return
    print(f"Making {rows:,} rows of input in {folder}", flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(SEED)
    position = np.arange(rows)
    db = duckdb.connect()
    db.execute("set enable_progress_bar = false")
    db.register(
        "drawn",
        {
            "ms": NEW_YEAR_2026_MS + position - random.integers(0, 2000, rows),
            # 1,000 keys that are always active.
            "sensor": random.integers(0, 1000, rows),
            # A new key every ten rows, each active for about 20 s.
            "visitor": position // 10 + random.integers(0, 2000, rows),
            "cents": random.integers(0, 100_000, rows),
            "route": random.integers(0, 200, rows),
            "luck": random.random(rows),
            "latency": random.lognormal(3.5, 1.0, rows),
        },
    )
    rest = "'sensor-' || sensor as key, 'u' || visitor as \"user\", cents / 100 as value"
    # One request in ten is a health check, and routes fail 0% to 3% of the time.
    logs = f"""{ISO_TIME} as ts, 'web-' || sensor % 20 as host,
        {{route: if(route < 20, '/healthz', '/api/v1/items/' || route),
          method: if(cents % 4 = 0, 'POST', 'GET'),
          status: if(luck < route % 7 * 0.005, 500, 200)}} as http,
        round(latency, 1) as latency_ms"""
    for name, columns, form in [
        ("events.csv", f"{ISO_TIME} as ts, {rest}", "csv"),
        ("events.jsonl", f"{ISO_TIME} as ts, {rest}", "json"),
        ("events.parquet", f"epoch_ms(ms) as ts, {rest}", "parquet"),
        ("logs.jsonl", logs, "json"),
    ]:
        target = sql_text(folder / name)
        db.execute(f"copy (select {columns} from drawn) to {target} (format {form})")
    finished.touch()
