"""Jobs whose state is far larger than --max-memory, beside DuckDB under the same limit."""

import filecmp
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from jobs import SPILLING_JOBS, SPILLING_QUERIES, SUMMARY_TOLERANCES, sql_text
from on_files import beside, peer_command
from tables import heading, row
from timing import Bench

SOURCE = "many-keys.csv"


def count_results(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")) - 1


def check_same_count(bench: Bench) -> str:
    ours, theirs = count_results(bench.ours), count_results(bench.theirs)
    if ours != theirs:
        sys.exit(f"windrow gave {ours} results, and DuckDB {theirs}")
    return f"{ours:,}"


def race(
    bench: Bench, name: str, command: list[str], memory: str, check: Callable[[], str]
) -> None:
    """`command` ends with its output, and `check` compares that with DuckDB's."""
    unlimited = [*command[:-1], str(bench.scratch / "unlimited.csv")]
    limited = [*command[:-2], "--max-memory", memory, *command[-2:]]
    ours, free, duckdb = bench.race(
        limited, unlimited, peer_command(bench, name, SOURCE), runs=bench.few_runs
    )
    if not filecmp.cmp(limited[-1], unlimited[-1], shallow=False):
        sys.exit(f"{name}: the limit changed the results")
    costs = [f"{c.seconds:.2f} | {c.megabytes:.0f}" for c in (ours, free)]
    row(name, memory, check(), *costs, *beside(ours, duckdb))


def beyond_memory(bench: Bench) -> None:
    """The input has twice the usual rows, and half as many keys as rows."""
    theirs = [f"DuckDB {version('duckdb')} s", "MB", "speed"]
    heading("job", "limit", "results", "windrow s", "MB", "with no limit s", "MB", *theirs)
    for name, (job, memory) in SPILLING_JOBS.items():
        command = bench.command(SOURCE, job.flags())
        race(bench, name, command, memory, lambda: bench.check_same(SUMMARY_TOLERANCES))
    for name, (query, memory) in SPILLING_QUERIES.items():
        text = query.format(sql_text(bench.input(SOURCE)))
        command = [str(bench.windrow), "sql", text, "--delay", "2s", "-o", str(bench.ours)]
        race(bench, name, command, memory, lambda: check_same_count(bench))
