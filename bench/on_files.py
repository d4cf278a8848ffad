"""Beside DuckDB, ClickHouse and Polars, from a file to a CSV file."""

import sys
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from chart import draw_speeds
from jobs import (
    ACCESS_LOG_FLAGS,
    ON_CALL_FLAGS,
    SOURCES,
    SUMMARY_TOLERANCES,
    TRAILING_LENGTHS_S,
    WINDOW_JOBS,
    trailing_flags,
)
from tables import heading, row
from timing import Bench, Cost, time_once

ON_CALL_TOLERANCES = [1e-9, 0.01]


def peer_command(bench: Bench, job: str, source: str, script: str = "peer") -> list[str]:
    program = Path(__file__).with_name(f"{script}.py")
    output = bench.scratch / f"{script}.csv"
    return [sys.executable, str(program), job, str(bench.input(source)), str(output)]


def beside(ours: Cost, theirs: Cost) -> list[str]:
    speed = theirs.seconds / ours.seconds
    return [f"{theirs.seconds:.2f}", f"{theirs.megabytes:.0f}", f"{speed:.1f}x"]


def peer_heading(*peers: tuple[str, str]) -> None:
    """Each peer is a name and a package."""
    theirs = [(f"{name} {version(package)} s", "MB", "speed") for name, package in peers]
    heading("job", "input", "results", "windrow s", "MB", *(cell for own in theirs for cell in own))


def result_row(job: str, source: str, results: str, ours: Cost, *peers: Cost) -> None:
    theirs = (cell for peer in peers for cell in beside(ours, peer))
    row(job, source, results, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", *theirs)


def five_jobs(bench: Bench) -> None:
    """With and without --delay. It also draws the README's chart."""
    peer_heading(("DuckDB", "duckdb"), ("ClickHouse", "chdb-core"))
    speeds: dict[str, dict[str, float]] = {}
    waiting = []
    for title, source in SOURCES.items():
        over_clickhouse = []
        for name, job in WINDOW_JOBS.items():
            peers = [peer_command(bench, name, source, s) for s in ("peer", "clickhouse_peer")]
            undelayed = bench.command(source, job.flags(), delay=None)
            undelayed[-1] = str(bench.scratch / "undelayed.csv")
            ours, at_the_end, duckdb, clickhouse = bench.race(
                bench.command(source, job.flags()), undelayed, *peers
            )
            for command in [undelayed, *peers]:
                results = bench.check_same(SUMMARY_TOLERANCES, Path(command[-1]))
            result_row(name, title, results, ours, duckdb, clickhouse)
            waiting.append((name, title, results, at_the_end, duckdb))
            speeds.setdefault(title, {})[name] = duckdb.seconds / ours.seconds
            over_clickhouse.append(clickhouse.seconds / ours.seconds)
        means = [f"**{geometric_mean(s):.1f}x**" for s in (speeds[title].values(), over_clickhouse)]
        row("geometric mean", title, "", "", "", "", "", means[0], "", "", means[1])

    print("\nWithout --delay:")
    peer_heading(("DuckDB", "duckdb"))
    for line in waiting:
        result_row(*line)
    (bench.scratch / "speed.svg").write_text(draw_speeds(speeds))


def on_call(bench: Bench) -> None:
    peer_heading(("DuckDB", "duckdb"))
    source = "logs.jsonl"
    costs = bench.race(
        bench.command(source, ON_CALL_FLAGS),
        peer_command(bench, "on-call", source),
        runs=bench.few_runs,
    )
    # DuckDB's estimate promises no bound, so ours is held to the truth.
    time_once(peer_command(bench, "on-call-exact", source))
    result_row("on-call", "JSON Lines", bench.check_same(ON_CALL_TOLERANCES), *costs)


def access_log(bench: Bench) -> None:
    peer_heading(("DuckDB", "duckdb"))
    source = "access.log"
    ours = [str(bench.windrow), "aggregate", str(bench.input(source)), *ACCESS_LOG_FLAGS]
    costs = bench.race([*ours, "-o", str(bench.ours)], peer_command(bench, "access-log", source))
    result_row("errors by path", "access log", bench.check_same([0, 0]), *costs)


def trailing(bench: Bench) -> None:
    peer_heading(("Polars", "polars"))
    source = "events.csv"
    for name in TRAILING_LENGTHS_S:
        ours = bench.command(source, trailing_flags(name))
        costs = bench.race(ours, peer_command(bench, name, source), runs=bench.few_runs)
        result_row(name, "CSV", bench.check_same(SUMMARY_TOLERANCES), *costs)
