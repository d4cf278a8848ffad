"""windrow.spark on Structured Streaming, and what its checkpoints store."""

import os
import tempfile
import unittest
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import windrow
import windrow.spark
from expected import SCHEMA, START, command_line, events
from pyspark.errors import StreamingQueryException
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from spark_runs import (
    AGG,
    FLAGS,
    IS_SPARK_4,
    JOB,
    MINUTES,
    PRICE_JOB,
    PRICE_RESULTS,
    PRICE_SCHEMA,
    PRICES,
    STORE,
    WINDOWS,
    Case,
    at,
    frame_of,
    from_command_line,
    killing_an_executor,
    rows_of,
    spark,
)
from windrow._hosted import HostedJob, arrow_reader
from windrow.spark._bucket import _FORMAT, Bucket, Hashing
from windrow.spark._input import Input
from windrow.spark._results import ResultTypes

STORED = Path(__file__).parent / "spark_state"


@unittest.skipUnless(IS_SPARK_4, "streams need Spark 4.0")
class Streams(Case):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "in").mkdir()
        self.files = 0

    def stream(self, schema=SCHEMA):
        types = from_arrow_schema(schema, prefer_timestamp_ntz=True)
        reader = spark.readStream.schema(types).option("maxFilesPerTrigger", 1)
        return reader.parquet(str(self.folder / "in"))

    def run_on(self, results, *files, schema=SCHEMA):
        """Goes on from the checkpoint, with a micro-batch a file. Returns all results so far."""
        for rows in files:
            self.files += 1
            path = self.folder / "in" / f"{self.files}.parquet"
            pq.write_table(pa.Table.from_pylist(rows, schema), path)
            os.utime(path, (self.files, self.files))  # Spark takes the oldest first
        writer = results.writeStream.option("checkpointLocation", str(self.folder / "checkpoint"))
        self.query = writer.trigger(availableNow=True).start(str(self.folder / "out"))
        self.query.awaitTermination()
        return rows_of(spark.read.parquet(str(self.folder / "out")))

    def counted(self, name):
        return sum(each.observedMetrics["windrow"][name] for each in self.query.recentProgress)

    def test_restart_loses_and_repeats_nothing(self):
        def of_kind(rows, kind):
            return [
                {name: cell for name, cell in row.items() if name != "kind"}
                for row in rows
                if row["kind"] == kind
            ]

        job = {**JOB, "delay": "2s", "buckets": 3}
        parts = [
            windrow.spark.aggregate(self.stream(), window=window, metrics=kind, **job).withColumn(
                "kind", sql.lit(kind)
            )
            for kind, (window, _, _) in WINDOWS.items()
        ]
        results = reduce(DataFrame.union, parts)
        at_first = self.run_on(results, events()[:1000])
        # The last row only moves the watermark, so most buckets are woken by their timers.
        in_the_end = self.run_on(results, [*events()[1000:], at(3600)])
        for kind in WINDOWS:
            with self.subTest(kind):
                expected = from_command_line(kind)
                self.assertTrue(0 < len(of_kind(at_first, kind)) < len(expected))
                self.assertSame(of_kind(in_the_end, kind), expected)

    def test_an_executor_is_killed(self):
        window = WINDOWS["sliding"][0]
        results = windrow.spark.aggregate(
            self.stream(), window=window, delay="2s", buckets=4, **JOB
        )
        self.run_on(results, events()[:1000])
        # Each task has loaded its buckets and changed some when it gives its first result.
        note = self.folder / "kill"
        rows = self.run_on(killing_an_executor(results, note), [*events()[1000:], at(3600)])
        self.assertSame(rows, from_command_line("sliding"))
        self.assertEqual(note.read_text(), "killed")

    def test_empty_buckets_are_freed_and_still_know_the_watermark(self):
        def stored():
            return [each.stateOperators[0].numRowsTotal for each in self.query.recentProgress]

        keys = [f"k{number}" for number in range(40)]
        job = {"delay": "0s", "buckets": 6, "where": "key != 'clock'", **JOB}
        results = windrow.spark.aggregate(self.stream(), window=MINUTES, **job)
        self.run_on(results, [*(at(0, key) for key in keys), at(60, "clock")])
        self.assertEqual((stored()[0], stored()[-1]), (6, 1))

        # The watermark is at 60, and is at 200 by the end of the micro-batch that brings these.
        behind = [at(seconds, key) for seconds in (59, 61) for key in keys]
        with self.assertWarnsRegex(windrow.LostRowsWarning, "late"):
            rows = self.run_on(results, [at(200, "clock")], behind)
        self.assertCountEqual(
            [(row["window_start"].timestamp(), row["key"], row["n"]) for row in rows],
            [(START.timestamp() + start, key, 1) for start in (0, 60) for key in keys],
        )
        self.assertEqual((self.counted("late"), stored()[-1]), (40, 1))

    def test_assign_with_a_computed_key(self):
        job = {"window": windrow.session("1s"), "time": "ts", "by": "rest=cents % 5"}
        results = windrow.spark.assign(self.stream(), delay="2s", buckets=3, **job)
        rows = self.run_on(results, events(200)[:100], [*events(200)[100:], at(3600)])
        alone = windrow.assign(pa.Table.from_pylist(events(200), SCHEMA), **job)
        self.assertSame(rows, pa.table(alone).to_pylist())

    def test_decimals_stay_exact(self):
        results = windrow.spark.aggregate(
            self.stream(PRICE_SCHEMA), delay="0s", buckets=2, **PRICE_JOB
        )
        last = [*PRICES[2:], PRICES[0] | {"ts": at(60)["ts"]}]
        rows = self.run_on(
            results.select("rate", "total", "most"), PRICES[:2], last, schema=PRICE_SCHEMA
        )
        self.assertCountEqual(rows, PRICE_RESULTS)

    def test_global_window_with_a_trigger_and_a_change_of_buckets(self):
        def job(buckets):
            window, trigger = windrow.global_window(), "count(25)"
            agg = {"by": "key", "agg": AGG, "trigger": trigger, "buckets": buckets}
            return windrow.spark.aggregate(self.stream(), window=window, **agg)

        expected = command_line(events(), *FLAGS, "--global", "--trigger", "count(25)")
        self.run_on(job(3), events()[:1000])
        with self.assertRaisesRegex(StreamingQueryException, "made with buckets=3"):
            self.run_on(job(4), events()[1000:])
        self.assertSame(self.run_on(job(3)), [row for row in expected if not row["pane_last"]])

    def test_late_rows_are_judged_by_their_windows_and_counted(self):
        stream = self.stream().withWatermark("ts", "0 seconds")
        results = windrow.spark.aggregate(stream, window=MINUTES, buckets=8, **JOB)
        # Behind the watermark: one in a window that is still open, and six in one that is not,
        # most of them for buckets that have had no row.
        behind = [at(61), *(at(1, key) for key in "abcdef")]
        with self.assertWarnsRegex(windrow.LostRowsWarning, r"rows so far: \d late"):
            rows = self.run_on(results, [at(0), at(90)], [at(91)], [*behind, at(200)])
        self.assertEqual(sorted((row["key"], row["n"]) for row in rows), [("a", 1), ("a", 3)])
        self.assertEqual((self.counted("read"), self.counted("late")), (11, 6))
        steps = [each.stateOperators[0] for each in self.query.recentProgress]
        self.assertEqual({step.numRowsDroppedByWatermark for step in steps}, {0})

    def test_values_and_local_times_come_through_exactly(self):
        schema = SCHEMA.set(0, pa.field("ts", pa.timestamp("us")))
        rows = [at(0, None, 2**53 + 1), at(1, None, None), at(2, None, 2), at(3, "b", None), at(61)]
        rows = [{**row, "ts": row["ts"].replace(tzinfo=None)} for row in rows]
        job = {"window": MINUTES, "by": "key", "agg": "s=sum(cents), all=collect(cents)"}
        job["tz"] = "America/New_York"
        start = datetime(2026, 3, 1, 14, tzinfo=UTC)
        window = {"window_start": start, "window_end": start + timedelta(minutes=1)}
        expected = [
            {**window, "key": None, "s": 2**53 + 3, "all": [2**53 + 1, 2]},
            {**window, "key": "b", "s": None, "all": None},
        ]
        batch = windrow.spark.aggregate(frame_of(rows[:-1], schema), **job)
        self.assertSame(rows_of(batch), expected)
        stream = windrow.spark.aggregate(self.stream(schema), delay="0s", buckets=2, **job)
        self.assertSame(self.run_on(stream, rows, schema=schema), expected)

    def test_further_windows_can_follow(self):
        first = {**JOB, "delay": "2s", "max_field": "last", "buckets": 2}
        minutes = windrow.spark.aggregate(self.stream(), window=MINUTES, **first)
        second = {"window": windrow.fixed("2m"), "time": "last", "agg": "n=sum(n)"}
        self.assertRefused("another name", minutes, **second)
        twos = windrow.spark.aggregate(minutes, metrics="twos", max_field="last", **second)
        fours = twos.groupBy(sql.window("last", "4 minutes").alias("w")).agg(sql.sum("n"))
        fours = fours.select("w.*", "sum(n)").toDF("window_start", "window_end", "count")
        rows = self.run_on(fours, events()[:1000], [*events()[1000:], at(3600)])
        self.assertSame(rows, command_line(events(), "--fixed", "4m"))

    def test_a_window_that_ends_at_the_watermark_is_not_late_for_the_next(self):
        job = {"window": windrow.trailing("10s"), "delay": "0s", "max_field": "last", "buckets": 1}
        results = windrow.spark.aggregate(self.stream(), **job, **JOB)
        minutes = results.groupBy(sql.window("last", "1 minute")).count().select("count")
        self.assertEqual(self.run_on(minutes, [at(30), at(60)], [at(200)]), [{"count": 2}])

    def test_refusals(self):
        stream = self.stream()
        forever = windrow.global_window()
        self.assertRefused("no window would ever close", stream)
        self.assertRefused("never ends", stream, window=forever)
        self.assertRefused("never ends", stream, window=forever, trigger="all(count(2), watermark)")
        self.assertRefused("no watermark", stream, window=forever, time="ts", trigger="every(1m)")
        self.assertRefused("waits for the clock", stream, delay="1s", trigger="after(1s)")
        self.assertRefused("timestamp column", stream, time="cents", time_format="s", delay="1s")
        self.assertRefused("only one", stream.withWatermark("ts", "5 seconds"), delay="1s")
        self.addCleanup(spark.conf.set, STORE, spark.conf.get(STORE))
        spark.conf.unset(STORE)
        self.assertRefused("RocksDBStateStoreProvider", stream, delay="1s")


class StoredState(Case):
    """Spark's checkpoints hold absolute paths, so only our part of one is kept."""

    JOB = HostedJob(WINDOWS["sliding"][0], JOB, SCHEMA)
    HASHING = Hashing(64, "string")

    def test_every_format_so_far_goes_on(self):
        # Each is one of 64 buckets, that took events()[:200] and then the watermark 09:00:30.
        for version in range(1, _FORMAT + 1):
            with self.subTest(version):
                bucket = Bucket(
                    self.JOB, self.HASHING, (STORED / f"format-{version}.bin").read_bytes()
                )
                watermark = START + timedelta(seconds=30)
                self.assertEqual(bucket.watermark, watermark.timestamp() * 1000)
                rest = pa.Table.from_pylist(events()[200:], SCHEMA)
                bucket.engine.push_stream(rest.__arrow_c_stream__())
                bucket.engine.finish()
                rows = arrow_reader(bucket.engine.take().results()).read_all().to_pylist()
                expected = from_command_line("sliding")
                self.assertSame(rows, [row for row in expected if row["window_end"] > watermark])

    def test_a_sum_that_format_1_held_as_a_float_goes_on_as_a_decimal(self):
        # It has four times each of the prices 0.10, 0.20 and 10.05.
        schema = pa.schema([SCHEMA[0], SCHEMA[1], ("price", pa.decimal128(10, 2))])
        job = HostedJob(MINUTES, JOB | {"agg": "s=sum(price)"}, schema)
        bucket = Bucket(job, self.HASHING, (STORED / "format-1-decimals.bin").read_bytes())
        more = pa.Table.from_pylist([at(0) | {"price": Decimal("0.40")}], schema)
        bucket.engine.push_stream(more.__arrow_c_stream__())
        bucket.engine.finish()
        (batch,) = ResultTypes(job).take(bucket.engine)
        self.assertEqual(batch["s"].to_pylist(), [Decimal("41.80")])

    def test_a_bucket_has_windows_until_the_last_one_expires(self):
        for window, options, expiry in [
            (MINUTES, {"having": "n > 1"}, 60),
            (MINUTES, {"allowed_lateness": "30s"}, 90),
            (WINDOWS["sliding"][0], {"trigger": "count(1)", "panes": "discarding"}, 60),
            (windrow.session("5s"), {}, 6),
            (windrow.session("5s", max_length="9s"), {}, 6),
            (windrow.trailing("10s"), {}, 11),
        ]:
            with self.subTest(window, **options):
                job = HostedJob(window, JOB | options, SCHEMA)
                bucket = Bucket(job, self.HASHING, None)
                bucket.engine.push_stream(
                    pa.Table.from_pylist([at(1)], SCHEMA).__arrow_c_stream__()
                )
                bucket.advance(int(START.timestamp() + expiry - 1) * 1000)
                bucket = Bucket(job, self.HASHING, bucket.save())
                self.assertTrue(bucket.engine.has_windows())
                bucket.advance(int(START.timestamp() + expiry + 1) * 1000)
                self.assertFalse(bucket.engine.has_windows())

    def test_a_later_format_and_other_key_types_are_refused(self):
        saved = Bucket(self.JOB, self.HASHING, None).save()
        with self.assertRaisesRegex(windrow.RunError, "in format 200"):
            Bucket(self.JOB, self.HASHING, bytes([200]) + saved[1:])
        with self.assertRaisesRegex(windrow.UsageError, r"made with .*\(string\)"):
            Bucket(self.JOB, Hashing(64, "bigint"), saved)

    def test_keys_stay_in_their_buckets(self):
        rows = [("a", 1), ("b", 1), ("a", 2), (None, None)]
        frame = spark.createDataFrame(rows, "key string, cents long")
        job = HostedJob(windrow.global_window(), {"by": "key, cents"}, SCHEMA.remove(0))
        for kind in ("long", "short"):
            source = Input(frame.withColumn("cents", frame.cents.cast(kind)), job)
            buckets = source.frame.select(source.bucket(64)).collect()
            self.assertEqual([row[0] for row in buckets], [19, 12, 44, 42])
            self.assertEqual(source.key_types(), "string, bigint")
