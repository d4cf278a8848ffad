"""Beside Flink SQL in a local cluster, from a JSON Lines file to CSV files.

Flink's runs take minutes, so each is made once.
"""

import shutil
import subprocess
from pathlib import Path
from statistics import geometric_mean

from flink_host import BUILD
from jobs import SUMMARY_TOLERANCES, WINDOW_JOBS, WindowJob, sql_text
from tables import heading, row
from timing import Bench, time_once

BOUNDS = "window_start, window_end"


def java_command(bench: Bench, program: str) -> list[str]:
    """Compiles the programs that drive Flink, and gives the command that starts one."""
    classes = f"{bench.scratch}:{(BUILD / 'flink.classpath').read_text()}"
    sources = Path(__file__).parent.glob("Flink*.java")
    subprocess.run(
        ["javac", "-proc:none", "-cp", classes, "-d", bench.scratch, *sources], check=True
    )
    return ["java", "-Xmx8g", "-XX:+UseParallelGC", "-cp", classes, program]


def interval(seconds: int) -> str:
    return (
        f"interval '{seconds // 60}' minute"
        if seconds % 60 == 0
        else f"interval '{seconds}' second"
    )


def window_query(job: WindowJob) -> str:
    key, length = f"`{job.key}`", interval(job.length_s)
    if job.slide_s is None:
        windows = f"session(table events partition by {key}, descriptor(ts), {length})"
    elif job.slide_s == job.length_s:
        windows = f"tumble(table events, descriptor(ts), {length})"
    else:
        windows = f"hop(table events, descriptor(ts), {interval(job.slide_s)}, {length})"
    return f"""select {BOUNDS}, {key}, count(*), sum(`value`), min(`value`), max(`value`)
               from table({windows}) group by {BOUNDS}, {key}"""


class Race:
    """Jobs on one file. Each gives bounds, a key and some numbers."""

    def __init__(self, bench: Bench, source: str, columns: str, delay_s: int) -> None:
        self.bench, self.source, self.delay = bench, source, f"{delay_s}s"
        self.events = f"""
            create table events (ts timestamp_ltz(3), {columns},
                                 watermark for ts as ts - {interval(delay_s)})
            with ('connector' = 'filesystem', 'path' = {sql_text(bench.input(source).resolve())},
                  'format' = 'json', 'json.timestamp-format.standard' = 'ISO-8601')"""
        self.java = java_command(bench, "FlinkSqlPeer")
        heading("job", "input", "results", "windrow s", "MB", "Flink SQL s", "MB", "speed")

    def run(self, name: str, flags: list[str], query: str, tolerances: list[float]) -> float:
        """Prints a row, and returns our speed."""
        bench, parts = self.bench, self.bench.scratch.resolve() / "flink"
        shutil.rmtree(parts, ignore_errors=True)
        theirs = time_once([*self.java, self.events, query, str(parts)])
        with bench.theirs.open("wb") as whole:
            whole.write(b"," * (len(tolerances) + 2) + b"\n")  # where the others have a header
            for part in parts.iterdir():
                with part.open("rb") as lines:
                    shutil.copyfileobj(lines, whole)
        shutil.rmtree(parts)
        [ours] = bench.race(bench.command(self.source, flags, self.delay))
        speed = theirs.seconds / ours.seconds
        costs = (
            cell for c in (ours, theirs) for cell in (f"{c.seconds:.2f}", f"{c.megabytes:.0f}")
        )
        row(name, "JSON Lines", bench.check_same(tolerances), *costs, f"{speed:.0f}x")
        return speed


def five_jobs(bench: Bench) -> None:
    race = Race(bench, "events.jsonl", "`key` string, `user` string, `value` double", 2)
    speeds = []
    for name, job in WINDOW_JOBS.items():
        flags = [*job.flags(), *(["--merge-touching"] if job.slide_s is None else [])]
        speeds.append(race.run(name, flags, window_query(job), SUMMARY_TOLERANCES))
    row("geometric mean", "JSON Lines", *[""] * 5, f"**{geometric_mean(speeds):.0f}x**")
