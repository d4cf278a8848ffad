"""To and from the real pandas, Polars, DuckDB and pyarrow."""

import gc

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import windrow
from samples import JOB, RESULTS, ROWS, ModuleTest, at

ARROW = pa.Table.from_pylist(ROWS)


def sources():
    return {
        "pyarrow": ARROW,
        "a batch": ARROW.to_batches()[0],
        "a slice": pa.concat_tables([ARROW, ARROW]).combine_chunks().slice(5),
        "a generator": pa.RecordBatchReader.from_batches(ARROW.schema, iter(ARROW.to_batches(2))),
        "pandas": pd.DataFrame(ROWS),
        "pandas with an index": pd.DataFrame(ROWS).set_index("t").astype({"k": "category"}),
        "Polars": pl.DataFrame(ROWS),
        "Polars with categories": pl.DataFrame(ROWS).cast({"k": pl.Categorical}),
        "DuckDB": duckdb.connect().from_arrow(ARROW),
        "dicts": ROWS,
        "a dict of lists": ARROW.to_pydict(),
        "dicts from pandas": pd.DataFrame(ROWS).convert_dtypes().to_dict("records"),
    }


class Frames(ModuleTest):
    def test_a_run_takes_each(self):
        for name, data in sources().items():
            with self.subTest(name):
                self.assertEqual(windrow.aggregate(data, **JOB).to_pylist(), RESULTS)

    def test_an_engine_takes_each(self):
        for name, data in sources().items():
            with self.subTest(name):
                engine = windrow.Engine(**JOB)
                engine.push(data)
                engine.finish()
                self.assertEqual(engine.results().to_pylist(), RESULTS)

    def test_each_takes_the_table_again_and_again(self):
        table = windrow.aggregate(ARROW, **JOB)
        for _ in range(2):
            self.assertEqual(pa.table(table).to_pylist(), RESULTS)
            self.assertEqual(pl.DataFrame(table).to_dicts(), RESULTS)
            self.assertEqual(pd.DataFrame.from_arrow(table).to_dict("records"), RESULTS)
            self.assertEqual(pa.table(duckdb.sql('from "table"')).to_pylist(), RESULTS)
            again = windrow.aggregate(table, window=windrow.global_window(), agg="all=sum(total)")
            self.assertEqual(again.to_pydict()["all"], [15])

    def test_results_are_shared_and_outlive_their_table(self):
        table = windrow.aggregate(ARROW, **JOB)
        first, second = pa.table(table), pa.table(table)
        addresses = {each["total"].chunk(0).buffers()[1].address for each in (first, second)}
        self.assertEqual(len(addresses), 1)
        del table, second
        gc.collect()
        self.assertEqual(first.to_pylist(), RESULTS)

    def test_input_is_let_go(self):
        before = pa.total_allocated_bytes()
        data = pa.Table.from_pylist(ROWS * 100)
        self.assertGreater(pa.total_allocated_bytes(), before)
        table, engine = windrow.aggregate(data, **JOB), windrow.Engine(**JOB)
        engine.push(data)
        with self.assertRaises(windrow.UsageError):
            windrow.aggregate(data, **JOB, where="nothing > 1")
        del data
        gc.collect()
        self.assertEqual((pa.total_allocated_bytes(), len(table)), (before, 3))

    def test_a_stream_that_fails_late(self):
        def batches():
            yield from pa.Table.from_pylist(ROWS * 1000).to_batches() * 100
            raise OSError("the cable is out")

        with self.assertRaisesRegex(windrow.RunError, "the cable is out"):
            windrow.aggregate(pa.RecordBatchReader.from_batches(ARROW.schema, batches()), **JOB)

    def test_no_rows(self):
        table = windrow.aggregate(ARROW.slice(0, 0), **JOB)
        self.assertEqual(pl.DataFrame(table).shape, (0, 4))
        self.assertEqual(len(windrow.aggregate([], **JOB)), 0)

    def test_a_batch_longer_than_a_slice(self):
        count = 300_000
        engine = windrow.Engine(window=windrow.global_window(), agg="sum(v)")
        engine.push(pa.table({"v": range(count)}))
        engine.finish()
        self.assertEqual(engine.results().to_pydict()["sum_v"], [sum(range(count))])

    def test_parquet_beside_pyarrows_own(self):
        pq.write_table(ARROW.slice(0, 2), self.folder / "1.parquet")
        pq.write_table(ARROW.slice(2), self.folder / "2.parquet")
        for data in [self.folder / "*.parquet", sorted(self.folder.iterdir())]:
            self.assertEqual(windrow.aggregate(data, **JOB).to_pylist(), RESULTS)

    def test_nanoseconds_of_pandas_are_kept(self):
        time = pd.Timestamp(at(0)) + pd.Timedelta(7, "ns")
        table = windrow.aggregate([{"t": time}], window=windrow.fixed(pd.Timedelta(5, "ns")))
        self.assertEqual(pa.table(table)["window_end"][0].value, time.value + 3)

    def test_a_failing_stream_is_an_error_with_its_cause(self):
        def batches():
            yield from ARROW.to_batches()
            raise OSError("the cable is out")

        for take in [lambda data: windrow.aggregate(data, **JOB), windrow.Engine(**JOB).push]:
            with self.assertRaisesRegex(windrow.RunError, "the cable is out"):
                take(pa.RecordBatchReader.from_batches(ARROW.schema, batches()))

    def test_a_column_is_no_table(self):
        for take in [lambda data: windrow.aggregate(data, **JOB), windrow.Engine(**JOB).push]:
            with self.assertRaises(windrow.Error):
                take(pl.Series([1, 2]))
