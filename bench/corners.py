"""Other jobs beside the plain sliding one, to find the slow corners."""

import json
from pathlib import Path

from jobs import SOURCES, WINDOW_JOBS
from tables import heading, row
from timing import Bench, apart, time_once

EVENTS = "events.csv"
PLAIN = ["--sliding", "60s/10s", "--by", "key"]
FILES = 10_000

AGGREGATES = [
    *["mean(value)", "stddev(value)", "first(value)", "arg_max(user, value)", "max(user)"],
    *["median(value)", "approx_quantile(value, 0.99)", "count_distinct(user)"],
    *["approx_count_distinct(user)", "top_k(user, 3)", "collect(value)", "max_gap()"],
]
CONDITIONS = [
    *["value * 1.2 + 3 > 10", "round(sqrt(value), 1) > 2", "upper(key) != 'X'"],
    *["key || user != 'x'", "split_part(key, '-', 2) != '7'", "key like '%-%1'"],
    *["regexp_matches(key, '[0-9]+7')", "regexp_replace(key, '[0-9]+', 'n') != 'x'"],
    *["hour(ts) < 23", "strftime(ts, '%F %H') != 'x'"],
]
WINDOWS = [
    *[["--fixed", "1d", "--tz", "Europe/Berlin"], ["--cumulate", "60s/10s"]],
    *[["--session", "10s"], ["--session", "10s", "--max-length", "1m"], ["--trailing", "1m"]],
]


def many_files(bench: Bench) -> list[str]:
    folder = bench.folder / f"{FILES}-files"
    if not folder.exists():
        apart("events.split_into_files", bench.input(EVENTS), folder, FILES)
    command = bench.command(EVENTS, PLAIN)
    command[2] = str(folder)
    return command


def assigning(bench: Bench, ending: str) -> list[str]:
    command = bench.command(EVENTS, ["--fixed", "10s"])
    command[1], command[-1] = "assign", str(bench.scratch / f"assigned{ending}")
    return command


def corner_commands(bench: Bench) -> dict[str, list[str]]:
    def plain_with(*flags: str, source: str = EVENTS) -> tuple[str, list[str]]:
        return f"`{' '.join(flags)}`", bench.command(source, [*PLAIN, *flags])

    shuffled = bench.command("shuffled.csv", ["--session", "10s", "--by", "user"], delay=None)
    to_json = bench.command(EVENTS, PLAIN)
    to_json[-1] = str(bench.scratch / "results.jsonl")
    return dict(
        [
            plain_with("--dedupe-by", "ts"),
            (f"the same rows in {FILES:,} files", many_files(bench)),
            *(
                (f"`assign --fixed 10s` to `{ending}`", assigning(bench, ending))
                for ending in [".csv", ".parquet", ".csv.gz"]
            ),
            plain_with("--time-format", "%d.%m.%Y %H:%M:%S", source="dotted.csv"),
            ("results as JSON Lines", to_json),
            plain_with("--by", "left(user, 1)"),
            *(plain_with("--agg", aggregate) for aggregate in AGGREGATES),
            *(plain_with("--where", condition) for condition in CONDITIONS),
            *((f"`{' '.join(w)}`", bench.command(EVENTS, [*w, "--by", "key"])) for w in WINDOWS),
            ("a million sessions in random order", shuffled),
        ]
    )


def corners(bench: Bench) -> None:
    heading("job", "input", "seconds", "MB", "times the plain job")
    for name, command in corner_commands(bench).items():
        cost, plain = bench.race(command, bench.command(EVENTS, PLAIN))
        Path(command[-1]).unlink()
        ratio = cost.seconds / plain.seconds
        row(name, "CSV", f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", f"{ratio:.1f}")


def serial_shares(bench: Bench) -> None:
    """The share of the work that only one thread at a time can do, on one thread."""
    heading("job", "input", "reading", "ordering", "writing")
    stats = bench.scratch / "stats.json"
    for title, source in SOURCES.items():
        for name, job in WINDOW_JOBS.items():
            time_once(
                bench.command(source, [*job.flags(), "--threads", "1", "--stats", str(stats)])
            )
            operators = json.loads(stats.read_text())["operators"]
            total = sum(one["seconds"] for one in operators)
            row(name, title, *(f"{one['serial_seconds'] / total:.1%}" for one in operators))
