"""A real Spark with two executors, which all tests of windrow.spark share."""

import atexit
import os
import shutil
import signal
import sys
import tempfile
import unittest
import warnings
from datetime import timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import windrow
import windrow.spark
from expected import SCHEMA, START, command_line, events, in_any_order
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from windrow._requirements import version_numbers

STORE = "spark.sql.streaming.stateStore.providerClass"
AGG = "n=count(), cents=sum(cents), high=max(value)"
JOB = {"time": "ts", "by": "key", "agg": AGG}
FLAGS = ["--time", "ts", "--by", "key", "--agg", AGG]
MINUTES = windrow.fixed("1m")
# Ours, the command line's, and Spark's, whose sessions take in a row that is just the gap away.
WINDOWS = {
    "fixed": (MINUTES, ["--fixed", "1m"], lambda: sql.window("ts", "1 minute")),
    "sliding": (
        windrow.sliding("1m", "10s"),
        ["--sliding", "1m/10s"],
        lambda: sql.window("ts", "1 minute", "10 seconds"),
    ),
    "session": (
        windrow.session("5s", merge_touching=True),
        ["--session", "5s", "--merge-touching"],
        lambda: sql.session_window("ts", "5 seconds"),
    ),
}
BIG_PRICE = Decimal("12345678901234567890.01")
PRICE_SCHEMA = pa.schema(
    {"ts": SCHEMA[0].type, "rate": pa.decimal128(4, 2), "price": pa.decimal128(30, 2)}
)
PRICES = [
    {"ts": START, "rate": Decimal(rate), "price": Decimal(price)}
    for rate, price in [("0.19", BIG_PRICE), ("0.07", "0.10"), ("0.19", "0.10"), ("0.07", "0.20")]
]
PRICE_JOB = {"window": MINUTES, "by": "rate", "agg": "total=sum(price), most=max(price)"}
PRICE_RESULTS = [
    {"rate": Decimal("0.07"), "total": Decimal("0.30"), "most": Decimal("0.20")},
    {"rate": Decimal("0.19"), "total": Decimal("12345678901234567890.11"), "most": BIG_PRICE},
]
IS_SPARK_4 = version_numbers(pyspark.__version__) >= (4, 0)


def start_spark():
    os.environ.update(
        PYSPARK_PYTHON=sys.executable,
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="localhost",
        SPARK_SCALA_VERSION="2.13" if IS_SPARK_4 else "2.12",
    )
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    options = {
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.locality.wait": "0",
        "spark.log.level": "OFF",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.shuffle.io.maxRetries": "0",  # for the files of an executor that was killed
        "spark.sql.adaptive.enabled": "false",  # or it would put all keys in one partition
        "spark.sql.execution.arrow.maxRecordsPerBatch": "300",
        "spark.sql.session.timeZone": "Asia/Kathmandu",  # which must change nothing
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": f"{scratch}/warehouse",
        "spark.task.maxFailures": "2",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        STORE: "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider",
    }
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=options)
    return builder.getOrCreate()


scratch = tempfile.mkdtemp()
atexit.register(shutil.rmtree, scratch)
spark = start_spark()
atexit.register(spark.stop)


def frame_of(rows, schema=SCHEMA):
    """Through Parquet, since Spark 3.5 takes no Arrow table. Two files make two tasks."""
    table = pa.Table.from_pylist(rows, schema).rename_columns([f"c{i}" for i in range(len(schema))])
    folder = tempfile.mkdtemp(dir=scratch)
    for number, part in enumerate([table[: len(rows) // 2], table[len(rows) // 2 :]]):
        pq.write_table(part, f"{folder}/{number}.parquet")
    types = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
    return spark.read.schema(types).parquet(folder).toDF(*schema.names)


def rows_of(frame):
    batches = frame.toArrow().to_batches() if IS_SPARK_4 else frame._collect_as_arrow()
    return [row for batch in batches for row in batch.to_pylist()]


def killing_an_executor(results, note):
    """The first task to give a result kills the executor that runs it, and leaves the note."""

    def kill_once(batches):
        for batch in batches:
            try:
                note.touch(exist_ok=False)
            except FileExistsError:
                yield batch
                continue
            daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
            executor = int(daemon.rpartition(")")[2].split()[1])
            assert b"ExecutorBackend" in Path(f"/proc/{executor}/cmdline").read_bytes()
            note.write_text("killed")
            os.kill(executor, signal.SIGKILL)

    return results.mapInArrow(kill_once, results.schema)


def at(seconds, key="a", cents=1):
    return {"ts": START + timedelta(seconds=seconds), "key": key, "cents": cents, "value": 1.0}


@cache
def from_command_line(kind):
    return command_line(events(), *FLAGS, *WINDOWS[kind][1])


class Case(unittest.TestCase):
    def assertSame(self, rows, expected):
        self.assertTrue(expected)
        self.assertEqual(in_any_order(rows), in_any_order(expected))

    def assertAsAlone(self, rows, schema, command="aggregate", **job):
        """That Spark gives what windrow gives by itself."""
        alone = pa.table(getattr(windrow, command)(pa.Table.from_pylist(rows, schema), **job))
        results = getattr(windrow.spark, command)(frame_of(rows, schema), **job)
        self.assertSame(rows_of(results), alone.to_pylist())

    def assertRefused(self, message, frame, **job):
        with self.subTest(message), self.assertRaisesRegex(windrow.UsageError, message):
            windrow.spark.aggregate(frame, **{"window": MINUTES, **job})
