"""Times windrow beside its peers: whole processes, from a file to a CSV file.

Run it on a machine that is doing nothing else. The runs that are compared take turns, and each
figure is the median of its runs.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from jobs import (
    ON_CALL_FLAGS,
    SUMMARY,
    SUMMARY_TOLERANCES,
    TRAILING_LENGTHS_S,
    WINDOW_JOBS,
    sliding_pipeline,
    trailing_flags,
)
from latency import result_delays_ms
from service import peaks_with_new_keys, resume_sessions

T = TypeVar("T")
ON_CALL_TOLERANCES = [1e-9, 0.01]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def apart(task: Callable[..., T], *arguments: object) -> T:
    """Does `task` in a new process. Ours must stay small: a child's peak memory starts at it."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(task, *arguments).result()


def make_inputs(folder: Path, rows: int) -> None:
    import events

    events.make_inputs(folder, rows)


def check_same(ours: Path, theirs: Path, tolerances: list[float]) -> int:
    import compare

    return compare.check_same(ours, theirs, tolerances)


def measure_kafka(
    windrow: Path, events: Path, rows: int, runs: int
) -> tuple[list[list[str]], dict[str, list[float]]]:
    import kafka_jobs

    return kafka_jobs.measure(windrow, events, rows, runs)


def measure_memory(events: Path, runs: int) -> list[list[str]]:
    import memory

    return memory.measure(events, runs)


def time_once(command: list[str]) -> Cost:
    """The command's last word is the file that it writes."""
    Path(command[-1]).unlink(missing_ok=True)
    if "--checkpoint" in command:
        shutil.rmtree(command[command.index("--checkpoint") + 1], ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


class Bench:
    def __init__(self, windrow: Path, folder: Path, rows: int, runs: int) -> None:
        self.windrow, self.rows, self.runs = windrow, rows, runs
        self.folder = folder / f"{rows}-rows"
        self.ours, self.theirs = folder / "windrow.csv", folder / "peer.csv"

    def command(self, source: str, flags: list[str]) -> list[str]:
        start = [str(self.windrow), "aggregate", str(self.folder / source)]
        return [*start, "--time", "ts", "--delay", "2s", *flags, "-o", str(self.ours)]

    def race(self, source: str, commands: list[list[str]]) -> list[Cost]:
        with (self.folder / source).open("rb") as file:
            while file.read(1 << 20):  # into the page cache
                pass
        rounds = [[time_once(command) for command in commands] for _ in range(self.runs)]
        return [
            Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
            for costs in zip(*rounds, strict=True)
        ]

    def peer_command(self, job: str, source: str) -> list[str]:
        script = Path(__file__).with_name("peer.py")
        return [sys.executable, str(script), job, str(self.folder / source), str(self.theirs)]

    def beside_peer(self, job: str, source: str, flags: list[str]) -> None:
        commands = [self.command(source, flags), self.peer_command(job, source)]
        ours, theirs = self.race(source, commands)
        tolerances = SUMMARY_TOLERANCES
        if job == "on-call":  # DuckDB's estimate promises no bound, so ours is held to the truth
            time_once(self.peer_command("on-call-exact", source))
            tolerances = ON_CALL_TOLERANCES
        results = apart(check_same, self.ours, self.theirs, tolerances)
        row(job, source, f"{results:,}", f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}x", f"{ours.megabytes:.0f}",
            f"{theirs.megabytes:.0f}")  # fmt: skip

    def beside_duckdb(self) -> None:
        peer_heading("DuckDB", "duckdb")
        for source in ["events.csv", "events.jsonl", "events.parquet"]:
            for name, job in WINDOW_JOBS.items():
                self.beside_peer(name, source, job.flags())

    def on_call(self) -> None:
        peer_heading("DuckDB", "duckdb")
        self.beside_peer("on-call", "logs.jsonl", ON_CALL_FLAGS)

    def beside_polars(self) -> None:
        peer_heading("Polars", "polars")
        for name in TRAILING_LENGTHS_S:
            self.beside_peer(name, "events.csv", trailing_flags(name))

    def in_memory(self) -> None:
        heading("job", "input", "results", "windrow s", f"DuckDB {version('duckdb')} s", "speed",
                f"Polars {version('polars')} s", "speed")  # fmt: skip
        for line in apart(measure_memory, self.folder / "events.parquet", self.runs):
            row(*line)

    def beside_itself(self) -> None:
        heading("job", "against", "seconds", "its seconds", "time ratio", "M rows/s", "MB")
        sliding, wide = WINDOW_JOBS["sliding"], WINDOW_JOBS["wide"]
        capped = ["--session", "10s", "--by", "key", "--agg", SUMMARY, "--max-length"]
        trigger = "watermark(early=count(100), late=count(1))"
        pairs = [
            ("sliding 1h/10s", wide.flags(), "60s/10s", sliding.flags()),
            ("trailing 1h", trailing_flags("trailing-1h"), "10s", trailing_flags("trailing-10s")),
            ("sessions capped at 1h", [*capped, "1h"], "at 1m", [*capped, "1m"]),
            (trigger, [*sliding.flags(), "--trigger", trigger], "no trigger", sliding.flags()),
        ]
        for exact in ["median(value)", "count_distinct(value)"]:
            pairs.append((f"{exact} 1h/10s", wide.flags(exact), "60s/10s", sliding.flags(exact)))
        source = "events.csv"
        for name, flags, base_name, base_flags in pairs:
            cost, base = self.race(source, [self.command(source, f) for f in (flags, base_flags)])
            row(name, base_name, f"{cost.seconds:.2f}", f"{base.seconds:.2f}",
                f"{cost.seconds / base.seconds:.2f}", f"{self.rows / 1e6 / cost.seconds:.1f}",
                f"{cost.megabytes:.0f}")  # fmt: skip

    def as_a_pipeline(self) -> None:
        heading("job", "input", "as flags s", "as a graph s", "graph's rows/s", "MB")
        source, manifest = "events.jsonl", self.folder.parent / "pipeline.yaml"
        manifest.write_text(sliding_pipeline(self.folder / source, self.theirs))
        graph = [str(self.windrow), "run", str(manifest), "--stats", f"{manifest}.json"]
        flags, ours = self.race(
            source, [self.command(source, WINDOW_JOBS["sliding"].flags()), graph]
        )
        apart(check_same, self.ours, self.theirs, SUMMARY_TOLERANCES)
        row("sliding", source, f"{flags.seconds:.2f}", f"{ours.seconds:.2f}",
            f"{self.rows / ours.seconds:,.0f}", f"{ours.megabytes:.0f}")  # fmt: skip

    def on_a_pipe(self) -> None:
        heading("input", "from the closing row to", "median ms", "p99 ms", "worst ms")
        delay_row("an open pipe", result_delays_ms(self.windrow))

    def on_kafka(self) -> None:
        events = self.folder / "events.jsonl"
        lines, delays = apart(measure_kafka, self.windrow, events, self.rows, self.runs)
        heading("Kafka to Kafka", "guarantee", "results", "s to the first", "s to the last",
                "rows/s", "MB")  # fmt: skip
        for line in lines:
            row(*line)
        heading("Kafka to Kafka", "from the closing row to", "median ms", "p99 ms", "worst ms")
        for name, each in delays.items():
            delay_row(name, each)

    def as_a_reducer(self) -> None:
        import udf

        heading("reducer", "keys", "messages", "messages/s", "CPU µs each", "windrow's speed")
        for line in udf.measure(self.windrow, self.rows // 5, self.runs):
            row(*line)

    def engine_alone(self) -> None:
        heading("varied", "windows", "keys", "disorder s", "results a row", "ns a row")
        program = self.windrow.with_name("engine_bench")
        subprocess.run([program, str(self.rows * 2 // 5), str(self.runs)], check=True)

    def as_a_service(self) -> None:
        source, state = "events.csv", self.folder.parent / "state"
        saving = ["--checkpoint", str(state), "--checkpoint-every", "1s"]
        heading("job", "rows", "seconds", "with checkpoints", "time ratio")
        for copies in [1, 10]:
            flags = [*WINDOW_JOBS["sliding"].flags(), *[str(self.folder / source)] * (copies - 1)]
            plain, saved = self.race(
                source, [self.command(source, f) for f in (flags, [*flags, *saving])]
            )
            row("sliding", f"{copies * self.rows:,}", f"{plain.seconds:.2f}", f"{saved.seconds:.2f}",
                f"{saved.seconds / plain.seconds:.2f}")  # fmt: skip

        heading("job", "open sessions", "checkpoint MB", "seconds to resume")
        self.ours.unlink()
        never_closing = ["--session", "1000h", "--by", "user", "--agg", SUMMARY]
        sessions, megabytes, seconds = resume_sessions(
            self.command(source, never_closing), self.rows, state
        )
        row("session", f"{sessions:,}", f"{megabytes:.0f}", f"{seconds:.2f}")

        counts = [self.rows, 10 * self.rows]
        heading("windows", "keys", *(f"MB after {count:,} rows" for count in counts))
        for window in ["--sliding 20s/10s", "--session 10s"]:
            peaks = peaks_with_new_keys(self.windrow, window.split(), counts)
            row(f"`{window}`", "a new one in each row", *(f"{peak:.0f}" for peak in peaks))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def delay_row(name: str, sorted_ms: list[float]) -> None:
    shown = [sorted_ms[len(sorted_ms) // 2], sorted_ms[len(sorted_ms) * 99 // 100], sorted_ms[-1]]
    row(name, "the last result", *(f"{delay:.2f}" for delay in shown))


def heading(*names: str) -> None:
    print()
    row(*names)
    row("---", "---", *["--:"] * (len(names) - 2))


def peer_heading(peer: str, package: str) -> None:
    heading("job", "input", "results", "windrow s", f"{peer} {version(package)} s", "speed",
            "windrow MB", f"{peer} MB")  # fmt: skip


def main() -> None:
    parts = {
        "duckdb": Bench.beside_duckdb,
        "on-call": Bench.on_call,
        "polars": Bench.beside_polars,
        "memory": Bench.in_memory,
        "self": Bench.beside_itself,
        "engine": Bench.engine_alone,
        "pipe": Bench.on_a_pipe,
        "pipelines": Bench.as_a_pipeline,
        "service": Bench.as_a_service,
        "kafka": Bench.on_kafka,
        "udf": Bench.as_a_reducer,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windrow", type=Path, help="the program")
    parser.add_argument("folder", type=Path, help="for the inputs, which are kept, and the outputs")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=parts, help="one of the tables")
    args = parser.parse_args()

    bench = Bench(args.windrow, args.folder, args.rows, args.runs)
    if args.only not in ("engine", "udf"):
        apart(make_inputs, bench.folder, args.rows)
    print(f"{args.rows:,} rows, {os.cpu_count()} cores, median of {args.runs}")
    for name, part in parts.items():
        if args.only in (None, name):
            part(bench)
    bench.ours.unlink(missing_ok=True)
    bench.theirs.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
