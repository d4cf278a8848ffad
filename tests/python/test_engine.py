import pickle
import warnings
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import windrow
from samples import JOB, RESULTS, ROWS, ModuleTest, at, result, row


def rest_of(engine):
    engine.finish()
    return engine.results().to_pylist()


class Engine(ModuleTest):
    def test_results_come_as_the_watermark_passes(self):
        engine = windrow.Engine(**JOB)
        engine.push(ROWS)
        self.assertEqual((len(engine.results()), engine.watermark), (0, None))
        engine.advance(at(10))
        self.assertEqual((engine.results().to_pylist(), engine.watermark), (RESULTS[:2], at(10)))
        self.assertEqual(len(engine.results()), 0)
        self.assertEqual(rest_of(engine), RESULTS[2:])
        self.assertEqual(engine.stats, windrow.Stats(read=5, used=5, results=3))
        with self.assertRaises(windrow.UsageError):
            engine.push(ROWS)

    def test_pickled_after_every_row(self):
        engine = windrow.Engine(**JOB, delay="1s")
        for each in ROWS:
            engine = pickle.loads(pickle.dumps(engine))
            engine.push({name: cell for name, cell in each.items() if cell is not None})
        self.assertEqual(rest_of(pickle.loads(pickle.dumps(engine))), RESULTS)

    def test_a_damaged_pickle_is_refused(self):
        engine = windrow.Engine(**JOB)
        engine.push(row(1, "a-key-to-damage"))
        with self.assertRaises(windrow.RunError):
            pickle.loads(pickle.dumps(engine).replace(b"to-damage", b"to-dAmage"))

    def test_a_bad_result_is_skipped_and_warned_of(self):
        engine = windrow.Engine(
            window=windrow.fixed("10s"), by="k", agg="ln(sum(v))", on_error="skip"
        )
        engine.push([{"t": at(1), "k": "a", "v": 0}, {"t": at(1), "k": "b", "v": 1}])
        with self.assertWarnsRegex(windrow.LostRowsWarning, "of key 'a'"):
            engine.advance(at(10))
        self.assertEqual([each["k"] for each in engine.results().to_pylist()], ["b"])
        self.assertEqual(engine.stats, windrow.Stats(read=2, used=2, results=1, bad_results=1))

    def test_assign(self):
        engine = windrow.Engine(window=windrow.fixed("10s"), assign=True)
        engine.push(row(1))
        self.assertEqual(rest_of(engine), [row(1) | {"window_start": at(0), "window_end": at(10)}])

    def test_pythons_values(self):
        for given, wanted in [
            (True, True),
            (2**70, str(2**70)),
            (float("nan"), None),
            (Decimal("1.5"), 1.5),
            (timedelta(minutes=1), 60.0),
            (date(2026, 3, 1), at(0)),
            (b"\xff", "\\xff"),
            (np.int32(3), 3),
            (np.datetime64("2026-03-01T00:00:01", "ns"), at(1)),
            ([{"é": 1}, float("nan")], '[{"é":1},null]'),
        ]:
            with self.subTest(repr(given)):
                table = windrow.assign([row(0, value=given)], time="t", window=JOB["window"])
                self.assertEqual(table.to_pydict()["v"], [wanted])
        with self.assertRaisesRegex(TypeError, "a row holds a set"):
            windrow.Engine(**JOB).push(row(0, value={1}))

    def test_paths_reach_into_dicts(self):
        engine = windrow.Engine(time="t", window=JOB["window"], by="k=a.k", agg="total=sum(a.b.v)")
        engine.push({"t": at(1), "a": {"k": "x", "b": {"v": 2}}})
        engine.push({"t": at(2), "a": {"k": "x", "b": None}})
        self.assertEqual(rest_of(engine), [result(0, "x", 2)])

    def test_naive_times_are_in_the_jobs_zone(self):
        engine = windrow.Engine(**JOB, tz="Asia/Tokyo")
        engine.push({"t": datetime(2026, 3, 1, 9), "k": "a", "v": 1})
        engine.advance(datetime(2026, 3, 1, 9, 0, 10))
        self.assertEqual(engine.watermark, at(10))
        self.assertEqual(engine.results().to_pylist(), [result(0, "a", 1)])

    def test_lost_rows_warn_once_in_a_loop_and_can_be_kept(self):
        engine = windrow.Engine(
            **JOB, on_error="skip", keep_late_rows=True, keep_rejected_rows=True
        )
        engine.push(row(30))
        engine.advance(at(30))
        with warnings.catch_warnings(record=True, action="default") as caught:
            for each in [row(1), row(2), row(31, value="much")]:
                engine.push(each)
        self.assertEqual([w.category for w in caught], [windrow.LostRowsWarning] * 2)
        table = engine.results()
        self.assertEqual((len(table.late_rows), len(table.rejected_rows)), (2, 1))

    def test_a_refused_push_changes_nothing(self):
        engine = windrow.Engine(**JOB)
        with self.assertRaises(windrow.UsageError):
            engine.push({"t": at(0), "other": 1})
        with self.assertRaisesRegex(windrow.UsageError, "2262"):
            engine.advance(datetime(9999, 1, 1))
        engine.push(ROWS)
        self.assertEqual(rest_of(engine), RESULTS)
