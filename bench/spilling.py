"""Jobs whose state is far larger than --max-memory, beside DuckDB under the same limit."""

import filecmp
import sys
from importlib.metadata import version

from jobs import SPILLING_JOBS, SUMMARY_TOLERANCES
from on_files import beside, peer_command
from tables import heading, row
from timing import Bench

SOURCE = "many-keys.csv"


def beyond_memory(bench: Bench) -> None:
    """The input has twice the usual rows, and half as many keys as rows."""
    theirs = [f"DuckDB {version('duckdb')} s", "MB", "speed"]
    heading("job", "limit", "results", "windrow s", "MB", "with no limit s", "MB", *theirs)
    for name, (job, memory) in SPILLING_JOBS.items():
        unlimited = bench.command(SOURCE, job.flags())
        unlimited[-1] = str(bench.scratch / "unlimited.csv")
        limited = bench.command(SOURCE, [*job.flags(), "--max-memory", memory])
        ours, free, duckdb = bench.race(limited, unlimited, peer_command(bench, name, SOURCE))
        if not filecmp.cmp(limited[-1], unlimited[-1], shallow=False):
            sys.exit(f"{name}: the limit changed the results")
        costs = [f"{c.seconds:.2f} | {c.megabytes:.0f}" for c in (ours, free)]
        row(name, memory, bench.check_same(SUMMARY_TOLERANCES), *costs, *beside(ours, duckdb))
