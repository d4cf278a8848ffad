"""The same SQL texts on windrow and on a peer.

The texts and their generators are not part of this project. They are used in place, from the folder
that --shared names, and a part is skipped if that folder lacks them.
"""

import csv
import re
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from statistics import geometric_mean

from flink_sql import java_command
from jobs import sql_text
from tables import heading, row, time_and_speed
from timing import Bench

# q12 and q13 go by processing time, so their results cannot be compared.
QUERIES = [f"q{number}" for number in [0, 1, 2, 3, 4, 5, 7, 8, 9, 11, *range(15, 23)]]
JOINS = {"q4", "q7", "q8", "q9", "q20"}
JOIN_TARGET, MEAN_TARGET = 20, 40
# Taking results out of Flink is slow, so they are compared on fewer events. That also warms its JVM.
MOST_CHECKED_EVENTS = 50_000
ROWS_PER_EVENT = 5


def shared_file(bench: Bench, name: str) -> Path | None:
    path = bench.shared / name
    if path.exists():
        return path
    print(f"\nSkipped, since {path} is absent; name its folder with --shared")
    return None


def beside_duckdb(bench: Bench) -> None:
    if script := shared_file(bench, "bench/sql_peers.py"):
        folder = bench.input("events.csv").parent
        print(flush=True)
        subprocess.run([sys.executable, "-B", script, bench.windrow, folder], check=True)
        (folder / "out.csv").unlink()


class Nexmark:
    """Nexmark's scripts over a file of `count` events."""

    def __init__(self, bench: Bench, texts: Path, count: int) -> None:
        self.texts, self.folder = texts, bench.scratch.resolve()
        events = self.folder / f"nexmark-{count}.jsonl"
        if not events.exists():
            unfinished = events.with_name("unfinished")
            generator = bench.shared / "bench/make_nexmark.py"
            subprocess.run([sys.executable, generator, unfinished, f"--events={count}"], check=True)
            unfinished.rename(events)
        source = self.text("source").replace("'nexmark.jsonl'", sql_text(events))
        self.tables = source + self.text("ddl_views").replace("${NEXMARK_TABLE}", "events")

    def text(self, name: str) -> str:
        return re.sub(r"--.*", "", (self.texts / f"{name}.sql").read_text())

    def script(self, name: str, text: str) -> Path:
        path = self.folder / f"{name}.sql"
        path.write_text(self.tables + text)
        return path

    def insert(self, query: str) -> Path:
        """The query with its blackhole sink. The source's prices are DOUBLE, and Flink puts those
        into no other type, so the sink's numbers become DOUBLE too."""
        text = re.sub(r"BIGINT|DECIMAL\(.*?\)", "DOUBLE", self.text(query))
        return self.script(f"{query}-insert", text)

    def select(self, query: str) -> Path:
        return self.script(f"{query}-select", re.split(r"INSERT INTO \w+", self.text(query))[1])


def plain_cell(cell: str) -> object:
    """Drops the ways in which the engines spell one number or time differently."""
    if re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z?", cell):
        return datetime.fromisoformat(cell.removesuffix("Z"))
    return f"{float(cell):.12g}" if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d+)?", cell) else cell


def flink_answer(script: Path) -> list[str]:
    return script.with_suffix(".sql.out").read_text().splitlines()


def check_same(bench: Bench, script: Path) -> int:
    """Returns the number of results."""
    command = [str(bench.windrow), "run", str(script), "--format", "tsv"]
    printed = subprocess.check_output(command, text=True).splitlines()[1:]
    ours, theirs = (
        Counter(tuple(map(plain_cell, cells)) for cells in csv.reader(lines, "excel-tab"))
        for lines in (printed, flink_answer(script))
    )
    if ours != theirs or not ours:
        extra, missing = list(ours - theirs)[:3], list(theirs - ours)[:3]
        sys.exit(f"{script.name}: only windrow has {extra}, and only Flink has {missing}")
    return ours.total()


def nexmark(bench: Bench) -> None:
    texts = shared_file(bench, "data/nexmark")
    if texts is None:
        return
    events = bench.rows // ROWS_PER_EVENT
    checked_events = min(events, MOST_CHECKED_EVENTS)
    selects = list(map(Nexmark(bench, texts, checked_events).select, QUERIES))
    inserts = list(map(Nexmark(bench, texts, events).insert, QUERIES))
    subprocess.run([*java_command(bench, "FlinkScripts"), *selects, *inserts], check=True)

    print(f"\nNexmark on {events:,} events")
    heading(
        "query",
        f"equal results of {checked_events:,} events",
        "windrow s",
        "MB",
        "Flink SQL s",
        "speed",
    )
    speeds = []
    for query, select, insert in zip(QUERIES, selects, inserts, strict=True):
        results = f"{check_same(bench, select):,}"
        [ours] = bench.race(
            [str(bench.windrow), "run", str(insert), "--stats", str(bench.scratch / "stats.json")]
        )
        theirs = int(flink_answer(insert)[0]) / 1000
        speeds.append(theirs / ours.seconds)
        shown = time_and_speed(theirs, speeds[-1], JOIN_TARGET if query in JOINS else 0)
        row(query, results, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", *shown)
    row("geometric mean", *[""] * 4, time_and_speed(0, geometric_mean(speeds), MEAN_TARGET)[1])
