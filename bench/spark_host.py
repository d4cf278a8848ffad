"""Three jobs as batches in one Spark session: ours beside window() and session_window().

Each reads Parquet and makes every result, which the timed runs then throw away.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
import windrow
import windrow.spark
from jobs import SUMMARY, SUMMARY_TOLERANCES, WINDOW_JOBS, WindowJob
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from tables import time_and_speed

CORES = 2
TARGETS = {"sliding": 2, "wide": 5, "session": 2}
# Spark copies a row for each of its windows, which for the wide job are 360.
MOST_ROWS = {"sliding": 4_000_000, "wide": 50_000, "session": 4_000_000}
PLACE = ["opens", "closes", "key"]
VALUES = ["n", "total", "low", "high"]


def on_windrow(events: DataFrame, job: WindowJob) -> DataFrame:
    if job.slide_s is None:
        window = windrow.session(f"{job.length_s}s", merge_touching=True)  # as Spark does
    else:
        window = windrow.sliding(f"{job.length_s}s", f"{job.slide_s}s")
    results = windrow.spark.aggregate(events, time="ts", window=window, by=job.key, agg=SUMMARY)
    return results.toDF(*PLACE, *VALUES)


def on_spark(events: DataFrame, job: WindowJob) -> DataFrame:
    if job.slide_s is None:
        window = sql.session_window("ts", f"{job.length_s} seconds")
    else:
        window = sql.window("ts", f"{job.length_s} seconds", f"{job.slide_s} seconds")
    results = events.groupBy(window.alias("w"), job.key).agg(
        sql.count("*"), sql.sum("value"), sql.min("value"), sql.max("value")
    )
    return results.toDF("w", "key", *VALUES).select("w.*", "key", *VALUES).toDF(*PLACE, *VALUES)


def check_agree(ours: DataFrame, theirs: DataFrame) -> int:
    """Returns the number of results."""
    agrees = " and ".join(
        f"abs(a.{name} - b.{name}) <= {tolerance} * abs(b.{name})"
        for name, tolerance in zip(VALUES, SUMMARY_TOLERANCES, strict=True)
    )
    both = ours.alias("a").join(theirs.alias("b"), PLACE, "full")
    differing = both.where(f"not coalesce({agrees}, false)").take(3)
    count, expected = ours.count(), theirs.count()
    if differing or count != expected or count == 0:
        raise RuntimeError(f"{count} results for Spark's {expected}; differing: {differing}")
    return int(count)


def write_prefix(source: Path, rows: int, folder: Path) -> int:
    """As a file for each core. Returns the number of rows."""
    folder.mkdir()
    batches = pq.ParquetFile(source).iter_batches(-(-rows // CORES))
    written = 0
    for part, batch in zip(range(CORES), batches, strict=False):
        with pq.ParquetWriter(folder / f"{part}.parquet", batch.schema) as writer:
            writer.write(batch)
        written += batch.num_rows
    return written


def seconds_for(results: DataFrame) -> float:
    start = time.perf_counter()
    results.write.format("noop").mode("overwrite").save()
    return time.perf_counter() - start


def start_spark() -> SparkSession:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {
        "spark.driver.memory": "4g",
        "spark.log.level": "ERROR",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": 2 * CORES,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master(f"local[{CORES}]").config(map=options).getOrCreate()


def measure(events_parquet: Path, rows: int, runs: int) -> list[list[str]]:
    """For each job: rows, results, Spark's time, and our time and speed on two kinds of frame."""
    lines = []
    with start_spark() as spark, tempfile.TemporaryDirectory() as scratch:
        for name, target in TARGETS.items():
            folder = Path(scratch, name)
            size = write_prefix(events_parquet, min(rows, MOST_ROWS[name]), folder)
            events = spark.read.parquet(str(folder))
            frames = [each(events, WINDOW_JOBS[name]) for each in (on_windrow, on_spark)]
            # The runs that are checked also warm up the JVM and the Python workers.
            kept = [f"{folder}-{who}" for who in ("ours", "theirs")]
            for frame, path in zip(frames, kept, strict=True):
                frame.write.parquet(path)
            count = check_agree(*map(spark.read.parquet, kept))
            # This step does no work, but windrow no longer sees a plain scan of files.
            frames.append(on_windrow(events.coalesce(CORES), WINDOW_JOBS[name]))
            turns = [list(map(seconds_for, frames)) for _ in range(runs)]
            on_scan, theirs, on_any = map(statistics.median, zip(*turns, strict=True))
            line = [name, f"{size:,}", f"{count:,}", f"{theirs:.2f}"]
            for ours in (on_scan, on_any):
                line += time_and_speed(ours, theirs / ours, target)
            lines.append(line)
    return lines
