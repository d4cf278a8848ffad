"""Times windrow beside its peers, and prints the tables of docs/benchmarks.md.

Run it on a machine that is doing nothing else.
"""

import argparse
import os
import subprocess
import sys
import time
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path

import checkpoints
import corners
import databases
import flink_host
import flink_sql
import on_files
import on_its_own
import partitions
import pipelines
import series
import spilling
import sql_texts
from latency import result_delays_ms
from tables import delay_row, heading, table
from timing import SHARED, Bench, apart

DELAYS = ["from the closing row to", "median ms", "p99 ms", "worst ms"]


def in_memory(bench: Bench) -> None:
    peers = [f"DuckDB {version('duckdb')} s", "speed", f"Polars {version('polars')} s", "speed"]
    lines = apart("memory.measure", bench.input("events.parquet"), bench.runs)
    table(["job", "input", "results", "windrow s", *peers], lines)


def engine_alone(bench: Bench) -> None:
    heading("varied", "windows", "keys", "disorder s", "results a row", "ns a row")
    program = bench.windrow.with_name("engine_bench")
    subprocess.run([program, str(bench.rows * 2 // 5), str(bench.runs)], check=True)


def on_a_pipe(bench: Bench) -> None:
    heading("input", *DELAYS)
    delay_row("an open pipe", result_delays_ms(bench.windrow))


def on_kafka(bench: Bench) -> None:
    events = bench.input("events.jsonl")
    lines, delays = apart("kafka_jobs.measure", bench.windrow, events, bench.rows, bench.few_runs)
    times = ["s to the first", "s to the last"]
    table(["Kafka to Kafka", "guarantee", "results", *times, "rows/s", "MB"], lines)
    heading("Kafka to Kafka", *DELAYS)
    for name, each in delays.items():
        delay_row(name, each)


def avro_on_kafka(bench: Bench) -> None:
    lines = apart(
        "kafka_formats.measure", bench.windrow, bench.scratch, bench.rows // 5, bench.runs
    )
    table(["from Kafka", "records", "s", "CPU s", "records/s", "speed beside JSON"], lines)


def as_a_reducer(bench: Bench) -> None:
    lines = apart("udf.measure", bench.windrow, bench.rows // 5, bench.few_runs)
    table(["reducer", "keys", "messages", "messages/s", "CPU µs each", "windrow's speed"], lines)


def in_flink(bench: Bench) -> None:
    peers = ["DataStream s", "speed", "SQL s", "speed"]
    table(
        ["job", "rows", "results", "windrow s", *peers],
        flink_host.measure(bench.rows // 5, bench.runs),
    )


def in_spark(bench: Bench) -> None:
    lines = apart("spark_host.measure", bench.input("events.parquet"), bench.rows, bench.runs)
    theirs = ["Spark s", "windrow s", "speed", "on any frame", "speed"]
    table(["job", "rows", "results", *theirs], lines)


PARTS = {
    "duckdb": on_files.five_jobs,
    "on-call": on_files.on_call,
    "access-log": on_files.access_log,
    "polars": on_files.trailing,
    "flink": flink_sql.five_jobs,
    "nexmark": sql_texts.nexmark,
    "sql": sql_texts.beside_duckdb,
    "partitions": partitions.partitions,
    "series": series.series,
    "scaling": on_its_own.scaling,
    "spellings": on_its_own.spellings,
    "self": on_its_own.features,
    "corners": corners.corners,
    "serial": corners.serial_shares,
    "memory": in_memory,
    "spilling": spilling.beyond_memory,
    "engine": engine_alone,
    "pipe": on_a_pipe,
    "pipelines": pipelines.pipelines,
    "service": on_its_own.as_a_service,
    "checkpoints": checkpoints.checkpoints,
    "kafka": on_kafka,
    "postgres": databases.to_postgres,
    "avro": avro_on_kafka,
    "udf": as_a_reducer,
    "in-flink": in_flink,
    "in-spark": in_spark,
}


def run_part(name: str, bench: Bench) -> bool:
    """Returns whether it succeeded. Each part has its own process, so that neither its failure nor
    its memory affects the parts after it."""
    print(f"\n## {name}", flush=True)
    start = time.monotonic()
    process = get_context("spawn").Process(target=PARTS[name], args=(bench,))
    process.start()
    process.join()
    print(f"\n{name} took {time.monotonic() - start:.0f} s", flush=True)
    return process.exitcode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("windrow", type=Path, help="the program")
    parser.add_argument("folder", type=Path, help="for the inputs, which are kept, and the outputs")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="some of the parts")
    parser.add_argument(
        "--shared", type=Path, default=SHARED, help="has the texts of the parts nexmark and sql"
    )
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.windrow, args.folder, args.rows, args.runs, args.shared)
    print(f"{args.rows:,} rows, {os.cpu_count()} cores, median of {args.runs}")
    failed = [name for name in args.only if not run_part(name, bench)]
    for output in args.folder.glob("*.csv"):
        output.unlink()
    if failed:
        sys.exit(f"these parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
