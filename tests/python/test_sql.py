"""windrow.sql, with data frames as tables."""

import contextlib
from datetime import timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import windrow
from samples import RESULTS, ROWS, SENSORS, ModuleTest, at, row

WINDOWS = """SELECT window_start, window_end, k, sum(v) AS total
FROM TUMBLE(TABLE events, DESCRIPTOR(t), INTERVAL '10' SECOND)
GROUP BY window_start, window_end, k"""


class Sql(ModuleTest):
    def test_each_kind_of_frame_is_a_table(self):
        for make in [pa.Table.from_pylist, pd.DataFrame, pl.DataFrame]:
            with self.subTest(make):
                self.assertEqual(windrow.sql(WINDOWS, events=make(ROWS)).to_pylist(), RESULTS)

    def test_frames_files_and_results_join(self):
        trades = pd.DataFrame({"t": [at(1), at(5)], "sensor": ["attic", "attic"]})
        quotes = pl.DataFrame({"t": [at(0), at(4)], "bid": [1.5, 2.5]})
        counts = windrow.sql(f"SELECT sensor, count(*) AS n FROM '{SENSORS}' GROUP BY sensor")
        query = """SELECT trades.t, bid, n FROM trades ASOF JOIN quotes ON trades.t >= quotes.t
            JOIN counts USING (sensor)"""
        joined = windrow.sql(query, trades=trades, quotes=quotes, counts=counts, unused=quotes)
        self.assertEqual(joined.to_pydict(), {"t": [at(1), at(5)], "bid": [1.5, 2.5], "n": [4, 4]})

    def test_options_and_lost_rows(self):
        events = pl.DataFrame([row(1), row(25), row(2)])
        with self.assertWarnsRegex(windrow.LostRowsWarning, "'events'"):
            table = windrow.sql(WINDOWS, events=events, delay=timedelta(0), keep_late_rows=True)
        self.assertEqual((len(table), table.stats.late), (2, 1))
        self.assertEqual(table.late_rows.to_pydict()["input"], ["the table 'events'"])

    def test_a_table_may_have_the_name_of_an_option(self):
        table = windrow.sql('SELECT count(*) AS n FROM "rows"', rows=pl.DataFrame(ROWS))
        self.assertEqual(table.to_pylist(), [{"n": 5}])

    def test_a_file_may_have_the_name_of_a_frame(self):
        (self.folder / "events").write_text("v\n100\n")
        query = "SELECT sum(v) AS n FROM (SELECT v FROM events UNION ALL SELECT v FROM 'events')"
        with contextlib.chdir(self.folder):
            self.assertEqual(list(windrow.sql(query, events=pl.DataFrame(ROWS))), [{"n": 115}])

    def test_explain(self):
        plan = windrow.sql(f"EXPLAIN {WINDOWS}", events=pl.DataFrame(ROWS)).to_pydict()["plan"]
        self.assertEqual(plan[0], "  1. scan: events")

    def test_mistakes(self):
        events = pl.DataFrame(ROWS)
        with self.assertRaisesRegex(windrow.UsageError, "line 2, column 19.*did you mean 'event'"):
            windrow.sql(WINDOWS, event=events)
        with self.assertRaisesRegex(windrow.UsageError, "^by: .*GROUP BY"):
            windrow.sql(WINDOWS, events=events, by="k")
        with self.assertRaisesRegex(windrow.UsageError, "did you mean 'delay'"):
            windrow.sql(WINDOWS, events=events, dealy="5s")
        with self.assertRaisesRegex(TypeError, "events is a list, which is no table"):
            windrow.sql(WINDOWS, events=ROWS)
