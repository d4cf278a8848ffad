"""windrow.spark on frames that end."""

import subprocess
import sys
import tempfile
import unittest
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import windrow
import windrow.spark
from expected import SCHEMA, START, command_line, events
from pyspark.errors import PythonException
from pyspark.sql import Observation
from pyspark.sql import functions as sql
from spark_runs import (
    BIG_PRICE,
    FLAGS,
    IS_SPARK_4,
    JOB,
    MINUTES,
    PRICE_JOB,
    PRICE_RESULTS,
    PRICE_SCHEMA,
    PRICES,
    WINDOWS,
    Case,
    at,
    frame_of,
    from_command_line,
    killing_an_executor,
    rows_of,
    scratch,
    spark,
)
from windrow._hosted import DECIMAL_TEXT, HostedJob
from windrow.spark._results import ResultTypes

EXAMPLES = Path(__file__).parents[2] / "examples"


class Batches(Case):
    def test_windows_equal_the_command_lines_and_sparks(self):
        frame = frame_of(events())
        for kind, (window, _, sparks) in WINDOWS.items():
            with self.subTest(kind):
                ours = rows_of(windrow.spark.aggregate(frame, window=window, **JOB))
                self.assertSame(ours, from_command_line(kind))
                theirs = frame.groupBy(sparks().alias("w"), "key").agg(
                    sql.count("*").alias("n"),
                    sql.sum("cents").alias("cents"),
                    sql.max("value").alias("high"),
                )
                theirs = theirs.select("w.*", "key", "n", "cents", "high").toDF(*ours[0])
                self.assertSame(ours, rows_of(theirs))

    def test_only_small_rows_of_fixed_files_are_scanned_directly(self):
        def is_scanned(frame, **job):
            results = windrow.spark.aggregate(frame, window=MINUTES, **JOB | job)
            return "ExternalRDD" in results._jdf.queryExecution().analyzed().toString()

        frame = frame_of([at(0)])
        self.assertEqual(is_scanned(frame.where("cents > 0")), IS_SPARK_4)
        self.assertFalse(is_scanned(frame, by="cents", agg="last(key)"))
        self.assertFalse(is_scanned(frame.where("ts < now()")))
        self.assertFalse(is_scanned(frame.where("cents < (select max(id) from range(9))")))
        self.assertFalse(is_scanned(frame.repartition(2)))
        self.assertFalse(is_scanned(frame.observe(Observation(), sql.count("*"))))
        for name, value in ("maxRecordsPerBatch", "0"), ("useLargeVarTypes", "true"):
            setting = f"spark.sql.execution.arrow.{name}"
            before = spark.conf.get(setting)
            spark.conf.set(setting, value)
            try:
                self.assertFalse(is_scanned(frame))
            finally:
                spark.conf.set(setting, before)

    def test_rows_that_a_table_gains_later_are_read(self):
        frame_of([at(0)]).write.saveAsTable("readings", path=f"{scratch}/readings")
        self.addCleanup(spark.sql, "drop table readings")
        results = windrow.spark.aggregate(spark.table("readings"), window=MINUTES, **JOB)
        frame_of([at(1)]).write.insertInto("readings")
        self.assertEqual([row["n"] for row in rows_of(results)], [2])

    def test_spark_reads_a_partitioned_folder(self):
        keys = ["a/b", "../c", "a=b", "50%", "%2F", "a b+c", "é漢", "a\nb", "null", "*?[", None]
        rows = [{"v": number, "k": key} for number, key in enumerate(keys)]
        with tempfile.TemporaryDirectory() as folder:
            pq.write_table(pa.Table.from_pylist(rows), f"{folder}/in.parquet")
            query = [sys.executable, "-m", "windrow", "sql", "SELECT * FROM 'in.parquet'"]
            flags = ["--partition-by", "k", "--format", "parquet", "-o", "out"]
            subprocess.run([*query, *flags], cwd=folder, check=True)
            self.assertSame(rows_of(spark.read.parquet(f"{folder}/out")), rows)

    def test_global_window_can_be_written(self):
        results = windrow.spark.aggregate(frame_of(events()), window=windrow.global_window(), **JOB)
        with tempfile.TemporaryDirectory() as folder:
            results.write.parquet(folder, mode="overwrite")
            written = rows_of(spark.read.parquet(folder))
        self.assertSame(written, command_line(events(), *FLAGS, "--global"))

    def test_no_key_and_no_column(self):
        results = windrow.spark.aggregate(spark.range(1000), window=windrow.global_window())
        self.assertEqual([row["count"] for row in rows_of(results)], [1000])

    def test_no_rows(self):
        results = windrow.spark.aggregate(frame_of([]), window=MINUTES, **JOB)
        self.assertEqual(rows_of(results), [])
        self.assertEqual(
            results.schema.simpleString(),
            "struct<window_start:timestamp,window_end:timestamp,"
            "key:string,n:bigint,cents:bigint,high:double>",
        )

    def test_keys_of_every_type_and_null(self):
        cells = {"id": 7, "text": "", "flag": True, "day": START.date(), "at": START}
        cells["whole"] = Decimal(5)
        rows = [{"ts": START, **cells, name: None} for name in cells] * 2
        schema = pa.Table.from_pylist(rows).schema
        self.assertAsAlone(rows, schema, window=MINUTES, time="ts", by=list(cells))

    def test_computed_keys(self):
        rows = [*events(300), *({**at(1), "value": odd} for odd in (None, 0.0, -0.0))]
        job = {
            "let": "odd=cents % 2",
            "by": "odd, initial=upper(key), value",
            "where": "cents != 7",
        }
        self.assertAsAlone(rows * 2, SCHEMA, window=WINDOWS["session"][0], **job)

    def test_a_random_filter_splits_no_key(self):
        frame = spark.range(4000).withColumn("key", sql.expr("id % 20"))
        job = {"window": windrow.global_window(), "by": "key", "where": "random() < 0.5"}
        rows = rows_of(windrow.spark.aggregate(frame, **job))
        self.assertCountEqual([row["key"] for row in rows], range(20))

    def test_a_key_of_more_rows_than_a_parcel(self):
        frame = spark.range(50_000).withColumn("key", sql.expr("cast(id < 100 as string)"))
        job = {"window": windrow.global_window(), "by": "key", "agg": "n=count(), s=sum(id)"}
        self.assertCountEqual(
            [
                (row["key"], row["n"], row["s"])
                for row in rows_of(windrow.spark.aggregate(frame, **job))
            ],
            [("true", 100, sum(range(100))), ("false", 49_900, sum(range(100, 50_000)))],
        )

    def test_assign_keeps_the_types_of_rows(self):
        cells = {
            "small": (pa.int16(), 7),
            "price": (pa.decimal128(30, 2), BIG_PRICE),
            "local": (pa.timestamp("us"), datetime(2026, 3, 29, 2, 30)),
            "day": (pa.date32(), START.date()),
            "raw": (pa.binary(), b"\xff"),
            "tags": (pa.list_(pa.string()), ["x", None]),
            "extra": (pa.map_(pa.string(), pa.int64()), [("n", 2**53 + 1)]),
            "place": (pa.struct({"city": pa.string(), "at": SCHEMA[0].type}), {"at": START}),
        }
        schema = pa.schema([*SCHEMA, *((name, kind) for name, (kind, _) in cells.items())])
        rows = [at(0) | {name: cell for name, (_, cell) in cells.items()}, at(3), at(20, "b")]
        frame = frame_of(rows, schema)
        results = windrow.spark.assign(frame, window=windrow.session("5s"), time="ts", by="key")
        self.assertEqual(results.dtypes[:-2], frame.dtypes)
        bounds = [(0, 8), (0, 8), (20, 25)]
        expected = [
            row | {"window_start": at(start)["ts"], "window_end": at(end)["ts"]}
            for row, (start, end) in zip(rows_of(frame.sort("ts")), bounds, strict=True)
        ]
        self.assertEqual(rows_of(results.sort("ts")), expected)

    def test_assign_with_no_key(self):
        job = {"window": WINDOWS["sliding"][0], "let": "euros=cents / 100"}
        self.assertAsAlone(events(50), SCHEMA, "assign", **job)

    def test_decimals_stay_exact(self):
        results = windrow.spark.aggregate(frame_of(PRICES, PRICE_SCHEMA), **PRICE_JOB)
        self.assertEqual(dict(results.dtypes)["total"], "decimal(38,2)")
        self.assertCountEqual(rows_of(results.select("rate", "total", "most")), PRICE_RESULTS)

    def test_an_executor_is_killed(self):
        note = Path(scratch, "batch-kill")
        results = windrow.spark.aggregate(frame_of(events()), window=WINDOWS["sliding"][0], **JOB)
        self.assertSame(rows_of(killing_an_executor(results, note)), from_command_line("sliding"))
        self.assertEqual(note.read_text(), "killed")

    def test_names_stay_names(self):
        inner = pa.struct({"a.b": pa.string(), "unused": pa.int64()})
        schema = pa.schema(
            {"t.s": SCHEMA[0].type, "k`1": pa.string(), "K`1": pa.int64(), "in": inner}
        )
        rows = [
            {"t.s": row["ts"], "k`1": row["key"], "K`1": 2, "in": {"a.b": "x"} if i % 3 else None}
            for i, row in enumerate(events(50))
        ]
        by = {"k`1": '"k`1"', "in.a": '"in"."a.b"'}
        agg = {"s.`um": 'sum("K`1")'}
        self.assertAsAlone(rows, schema, window=MINUTES, time="t.s", by=by, agg=agg)

    def test_local_times_are_read_in_the_jobs_zone(self):
        schema = pa.schema({"ts": pa.timestamp("us")})
        night = datetime(2026, 3, 28, 22)  # before the clocks go forward
        rows = [{"ts": night + timedelta(minutes=50 * i)} for i in range(40)]
        self.assertAsAlone(rows, schema, window=windrow.fixed("1d"), tz="Europe/Berlin")

    def test_bad_rows_stop_the_job_or_are_told_of(self):
        frame = frame_of([at(0), {**at(1), "ts": None}])
        with self.assertRaisesRegex(PythonException, "RunError.*ts"):
            rows_of(windrow.spark.aggregate(frame, window=MINUTES, **JOB))
        with self.assertWarnsRegex(windrow.LostRowsWarning, "1 row of 2"):
            rows = rows_of(windrow.spark.aggregate(frame, window=MINUTES, on_error="skip", **JOB))
        self.assertEqual([row["n"] for row in rows], [1])

    def test_job_from_a_file(self):
        path = str(EXAMPLES / "requests.jsonl")
        schema = "ts timestamp, http struct<route: string, status: int>, latency_ms long"
        job = windrow.read_job(EXAMPLES / "pipeline.yaml")
        results = windrow.spark.aggregate(spark.read.json(path, schema), **job)
        self.assertSame(rows_of(results), pa.table(windrow.aggregate(path, **job)).to_pylist())

    def test_windows_from_numaflow_and_hop(self):
        for source in ("numaflow/pipeline.yaml#latency", "hop/sensors.hpl"):
            with self.subTest(source):
                path = f"{EXAMPLES}/{source}"
                window = windrow.window_from(path)
                results = windrow.spark.aggregate(frame_of(events()), window=window, **JOB)
                expected = command_line(events(), *FLAGS, "--window-from", path)
                self.assertSame(rows_of(results), expected)

    def test_refusals(self):
        frame = frame_of([])
        self.assertRefused("did you mean 'key'", frame, by="kay")
        self.assertRefused("order of rows", frame, trigger="count(2)")
        self.assertRefused("second output", frame, keep_late_rows=True)
        self.assertRefused("each executor", frame, tz="local")
        self.assertRefused("random value", frame, by="dice=int(random() * 6)")
        self.assertRefused("top= cannot", frame, by="key", top="3 by count")
        self.assertRefused("whole microseconds", frame, window=windrow.fixed("700ns"))
        self.assertRefused("buckets is 0", frame, buckets=0)
        self.assertRefused("more than one column", frame.select("ts", "key", "key"), by="key")
        with self.assertRaisesRegex(TypeError, "takes a Spark DataFrame"):
            windrow.spark.aggregate("events.csv", window=MINUTES)

    @unittest.skipUnless(IS_SPARK_4, "variants came with Spark 4.0")
    def test_a_variant_is_refused_only_if_it_is_read(self):
        variants = frame_of([]).withColumn("v", sql.parse_json("key"))
        self.assertRefused("'v' is of the type variant", variants, by="v")
        self.assertIn("count", windrow.spark.aggregate(variants, window=MINUTES).columns)
        with self.assertRaisesRegex(windrow.UsageError, "'v' is of the type variant"):
            windrow.spark.assign(variants, window=MINUTES)

    @unittest.skipIf(IS_SPARK_4, "this Spark runs streams")
    def test_a_stream_is_refused_with_the_version_that_runs_it(self):
        stream = spark.readStream.format("rate").load()
        self.assertRefused("this is Spark 3.5.*use Spark 4.0 or later", stream, delay="1s")

    def test_an_older_spark_is_refused(self):
        code = "import pyspark; pyspark.__version__ = '3.4.4'; import windrow.spark"
        run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
        self.assertIn(b"needs pyspark 3.5 or later, and this is 3.4.4", run.stderr)

    def test_windrow_needs_no_spark_until_it_is_asked_for(self):
        code = "import sys; sys.modules['pyspark'] = None; import windrow; import windrow.spark"
        run = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
        self.assertIn(b"windrow.spark needs pyspark", run.stderr)


class Types(unittest.TestCase):
    def test_decimals_of_no_fixed_scale_are_exact_or_fail(self):
        def results(*digits):
            schema = pa.schema([pa.field("d", pa.string(), metadata=DECIMAL_TEXT)])
            job = HostedJob(windrow.global_window(), {"agg": "s=sum(d), all=collect(d)"}, schema)
            engine = job.native.start()
            engine.push_stream(pa.table([list(digits)], schema=schema).__arrow_c_stream__())
            engine.finish()
            (batch,) = ResultTypes(job).take(engine)
            return batch["s"][0].as_py(), batch["all"][0].as_py()

        self.assertEqual(
            results(str(BIG_PRICE), "0.125"),
            (Decimal("12345678901234567890.135"), [BIG_PRICE, Decimal("0.125")]),
        )
        for digits in ("0.0000000000000000001", "123456789012345678901"):
            with self.subTest(digits), self.assertRaisesRegex(windrow.RunError, "'s' does not fit"):
                results(digits)
