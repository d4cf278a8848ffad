"""windrow.beam on unbounded input: triggers, lateness, and what runners see and store."""

import unittest
import warnings
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from unittest import mock

import apache_beam as beam
import pyarrow as pa
import windrow
from apache_beam.portability import common_urns
from beam_runs import AGGREGATES, as_unbounded, at, pipeline, row, run, stream
from expected import SCHEMA, command_line, events, in_any_order
from windrow._hosted import DECIMAL_TEXT, HostedJob, PlainWindows, arrow_reader
from windrow.beam import Aggregate
from windrow.beam._combine import Accumulator, AccumulatorCoder, Summarise, pack_rows
from windrow.beam._elements import keys_of, row_type
from windrow.beam._lateness import _Ledger
from windrow.beam._results import beam_rows, field_names
from windrow.beam._summaries import Summaries

TEN = windrow.fixed("10s")
PANE = ("sum_cents", "pane_index", "pane_timing", "pane_last")


def sums(window=TEN, **options):
    return Aggregate(window=window, schema=SCHEMA, agg="sum(cents)", **options)


class Panes(unittest.TestCase):
    def assert_as_engine(self, steps, window=TEN, **options):
        """Beam's panes equal those of an engine that is given the same rows and watermarks."""
        engine = windrow.Engine(window=window, time="ts", agg="sum(cents)", **options)
        for step in steps:
            engine.push(step) if isinstance(step, list) else engine.advance(at(step))
        engine.finish()
        outcome = run(stream(*steps), sums(window, time="ts", **options))
        self.assertEqual(outcome.rows, engine.results().to_pylist())
        return outcome.cells(*PANE)

    def test_early_on_time_and_late(self):
        steps = [[row(1, 1)], [row(2, 2)], [row(3, 4)], 12, [row(4, 8)], 14, [row(5, 16)]]
        for panes, totals in ("accumulating", [3, 7, 15, 31]), ("discarding", [3, 4, 8, 16]):
            with self.subTest(panes):
                trigger = "watermark(early=count(2))"
                got = self.assert_as_engine(
                    steps, trigger=trigger, allowed_lateness="1m", panes=panes
                )
                timings = ["early", "on_time", "late", "late"]
                self.assertEqual(
                    got, list(zip(totals, range(4), timings, [False] * 4, strict=True))
                )

    def test_late_rows_without_a_trigger(self):
        got = self.assert_as_engine([[row(1, 1)], 12, [row(2, 2)]], allowed_lateness="5s")
        self.assertEqual(got, [(1, 0, "on_time", False), (3, 1, "late", False)])

    def test_rows_that_a_count_leaves_over_are_not_lost(self):
        steps = [[row(1, 1)], [row(2, 2)], [row(3, 4)]]
        for window, trigger in [
            (TEN, "count(2)"),
            (TEN, "repeat(any(count(5), all(count(1), count(2))))"),
            (windrow.global_window(), "count(2)"),
        ]:
            with self.subTest(trigger, window=window):
                got = self.assert_as_engine(steps, window, trigger=trigger, panes="discarding")
                self.assertEqual(got, [(3, 0, "early", False), (4, 1, "on_time", True)])

    def test_sessions_merge_across_panes(self):
        steps = [[row(0, 1)], [row(8, 2)], [row(4, 4)], 20]
        got = self.assert_as_engine(steps, windrow.session("5s"), trigger="count(1)")
        self.assertEqual([total for total, *_ in got], [1, 2, 7, 7])

    def test_the_global_window_needs_no_time(self):
        job = Aggregate(window=windrow.global_window(), schema=SCHEMA, trigger="count(2)")
        self.assertEqual(run(stream([row(1), row(2)], [row(3)]), job).cells("count"), [(2,), (3,)])

    def test_processing_time(self):
        source = stream([row(1, 1)], [row(2, 2)], timedelta(seconds=6), 3, [row(3, 4)])
        self.assertEqual(
            run(source, sums(trigger="after(5s)")).cells(*PANE),
            [(3, 0, "early", False), (7, 1, "on_time", True)],
        )

    def test_late_rows_may_wait_for_one_another(self):
        # The runner stalls unless its clock, which starts in 1970, is past the window.
        until_now = timedelta(seconds=at(12).timestamp())
        steps = [until_now, [row(1, 1)], 12, [row(2, 2)], [row(3, 4)], timedelta(seconds=3), 13]
        job = sums(trigger="watermark(late=after(2s))", allowed_lateness="1m")
        self.assertEqual(
            run(stream(*steps), job).cells(*PANE), [(1, 0, "on_time", False), (7, 1, "late", False)]
        )

    def test_a_discarding_pane_of_no_rows_gives_no_result(self):
        outcome = run(stream([row(1)], 12), sums(trigger="count(1)", panes="discarding"))
        self.assertEqual(outcome.cells(*PANE), [(1, 0, "early", False)])

    def test_never(self):
        got = self.assert_as_engine([[row(1)], [row(2)], 12], trigger="never")
        self.assertEqual(got, [(2, 0, "on_time", True)])

    def test_the_runner_drops_rows_of_expired_windows(self):
        outcome = run(stream([row(1, 1)], 16, [row(2, 2)]), sums(allowed_lateness="5s"))
        self.assertEqual(outcome.cells(*PANE), [(1, 0, "on_time", False)])

    def test_a_delay_waits_for_rows_that_were_stamped_on_arrival(self):
        steps = [[row(1, 1)], 12, [row(9, 2) | {"stamp": at(13)}]]
        for window, start, end in (TEN, 0, 10), (windrow.session("9s"), 1, 18):
            with self.subTest(window):
                outcome = run(stream(*steps), sums(window, delay="5s"))
                self.assertEqual(
                    outcome.cells("window_start", "window_end", "sum_cents"),
                    [(at(start), at(end), 3)],
                )

    def test_rows_that_took_longer_than_the_delay_are_counted(self):
        rows = [row(seconds, seconds) | {"stamp": at(13)} for seconds in (9, 12)]
        with self.assertLogs("windrow") as logs:
            outcome = run(stream(12, rows), sums(delay="1s"))
        self.assertEqual((outcome.cells("sum_cents"), outcome.counts["backdated"]), ([(12,)], 1))
        self.assertIn("give a longer delay", logs.output[0])

    def test_what_beam_cannot_honour_is_refused(self):
        rows = pipeline(streaming=True) | stream([row(1)])
        for number, (options, message) in enumerate(
            [
                ({"window": windrow.global_window()}, "never closes; give a trigger"),
                ({"window": windrow.cumulate("1m", "10s")}, "Beam makes the windows"),
                ({"window": windrow.trailing("1m")}, "Beam makes the windows"),
                ({"window": windrow.session("1m", merge_touching=True)}, "Beam makes the windows"),
                ({"window": windrow.fixed("1d"), "tz": "Europe/Berlin"}, "Beam makes the windows"),
                ({"window": windrow.fixed("1500us")}, "milliseconds"),
                ({"trigger": "count(2)", "panes": "retracting"}, "cannot retract"),
                ({"trigger": "every(1s)"}, r"no trigger like every\(\)"),
                ({"trigger": "after(1500ms)"}, "whole seconds"),
                ({"trigger": "all(count(2), after(1s))"}, "forgets an after"),
                ({"trigger": "sequence(count(1), count(2))"}, "cannot take 'sequence'"),
                ({"trigger": "count(2)", "allowed_lateness": "1m"}, "leave late rows waiting"),
                ({"trigger": "watermark(late=count(2))", "allowed_lateness": "1m"}, "waiting"),
                ({"trigger": "after(1s)", "clock_field": "ts"}, "clock.field"),
                ({"dedupe_by": "cents"}, "dedupe.by"),
                ({"fill": True}, "fill"),
                ({"partial": "mark"}, "partial"),
                ({"max_jump": "1h", "delay": "1s"}, "max.jump"),
                ({"watermark_field": "ts"}, "watermark.field"),
                ({"on_late": "fail"}, "on.late"),
            ]
        ):
            with self.subTest(options), self.assertRaisesRegex(windrow.UsageError, message):
                rows | str(number) >> sums(**options)


class LateRows(unittest.TestCase):
    def losses(self, steps, window=TEN, **options):
        """The late and the partly late rows, which must be those that an engine counts."""
        counts = Counter()
        # The runner keeps only the metrics of a step's first bundle.
        with mock.patch("windrow.beam._intake.count", lambda name, n: counts.update({name: n})):
            outcome = run(stream(*steps), sums(window, **options))
        delay = int(options.pop("delay", "0s").removesuffix("s"))
        engine = windrow.Engine(window=window, time="ts", agg="sum(cents)", **options)
        with warnings.catch_warnings(action="ignore", category=windrow.Notice):
            for step in steps:
                engine.push(step) if isinstance(step, list) else engine.advance(at(step - delay))
            engine.finish()
        expected = [
            (each["window_end"], each["sum_cents"]) for each in engine.results().to_pylist()
        ]
        self.assertCountEqual(outcome.cells("window_end", "sum_cents"), expected)
        losses = counts["late"], counts["partly_late"]
        self.assertEqual(losses, (engine.stats.late, engine.stats.partly_late))
        return losses

    def test_they_are_counted_and_logged(self):
        steps = [[row(1)], 35, [row(2), row(3), row(25), row(31)], 36, [row(4)], [row(39)]]
        with self.assertLogs("windrow") as logs:
            self.assertEqual(self.losses(steps), (4, 0))
        self.assertIn("the runner dropped them", logs.output[0])

    def test_the_ledger_gives_the_runner_its_metrics(self):
        # Five rows were sent. One came in time for its first window, and three for their last.
        entries = [(60, (0, 5)), (60, (1, 5)), (60, (0, -1)), (60, (1, -3))]
        ledger = beam.ParDo(_Ledger(PlainWindows("sliding", 2, 1, 0)))
        with self.assertLogs("windrow"):
            self.assertEqual(run(entries, ledger).counts, {"late": 2, "partly_late": 2})

    def test_rows_in_time_are_not_counted(self):
        with self.assertNoLogs("windrow"):
            self.assertEqual(self.losses([[row(1)], 9.999, [row(2)], 25, [row(21)]]), (0, 0))

    def test_other_windows_lateness_and_delay(self):
        steps = [[row(1)], 36, *([row(seconds)] for seconds in (2, 12, 22, 27, 34, 50))]
        for window, options, expected in [
            (windrow.fixed("10s", offset="7s"), {}, (3, 0)),
            (TEN, {"allowed_lateness": "7s"}, (2, 0)),
            (TEN, {"delay": "17s"}, (1, 0)),
            (windrow.sliding("25s", "10s"), {}, (2, 3)),
            (windrow.session("3s"), {}, (4, 0)),
        ]:
            with self.subTest(window, **options), self.assertLogs("windrow"):
                self.assertEqual(self.losses(steps, window, **options), expected)


class Portability(unittest.TestCase):
    def test_runners_see_only_standard_windows_keys_and_transforms(self):
        whole = pipeline(streaming=True)
        trigger = "watermark(early=any(count(9), after(5s)), late=after(1s))"
        job = sums(windrow.session("4s"), by="key", trigger=trigger, allowed_lateness="1m")
        _ = whole | stream([row(1)]) | job
        parts = whole.to_runner_api().components
        urns = {each.spec.urn for each in parts.transforms.values() if not each.subtransforms}
        self.assertEqual({urn.split(":")[0] for urn in urns}, {"beam"})
        self.assertEqual([urn for urn in urns if "python" in urn], [])
        (group,) = (
            each
            for each in parts.transforms.values()
            if each.spec.urn == common_urns.primitives.GROUP_BY_KEY.urn
            and "Summarise" in each.unique_name
        )
        (grouped,) = (parts.pcollections[name] for name in group.inputs.values())
        coders = parts.coders[grouped.coder_id].component_coder_ids
        self.assertEqual(
            [parts.coders[name].spec.urn for name in coders], [common_urns.coders.BYTES.urn] * 2
        )
        strategy = parts.windowing_strategies[grouped.windowing_strategy_id]
        self.assertEqual(strategy.window_fn.urn, common_urns.session_windows.urn)
        self.assertEqual(strategy.allowed_lateness, 60_000)
        firings = strategy.trigger.after_end_of_window
        self.assertEqual(firings.early_firings.WhichOneof("trigger"), "after_any")
        self.assertEqual(firings.late_firings.WhichOneof("trigger"), "after_processing_time")

    def test_accumulators_travel_between_worker_processes(self):
        rows = list({each["ts"]: each for each in events(1500)}.values())
        source = as_unbounded(rows)
        job = Aggregate(window=windrow.sliding("4m", "2m"), schema=SCHEMA, agg=AGGREGATES)
        outcome = run(source, job, direct_num_workers=2, direct_running_mode="multi_processing")
        expected = command_line(rows, "--sliding=4m/2m", "--agg", AGGREGATES)
        self.assertEqual(in_any_order(outcome.rows), in_any_order(expected))


class StoredState(unittest.TestCase):
    def setUp(self):
        options = {"time": "ts", "by": "key", "agg": "count(), median(cents), last(value)"}
        self.job = HostedJob(windrow.global_window(), options, SCHEMA)
        self.combine, self.coder = Summarise(self.job), AccumulatorCoder()

    def arrow(self, rows):
        return pa.array(rows, row_type(self.job))

    def accumulate(self, rows):
        packed = pack_rows(self.arrow(rows))
        return self.combine.add_inputs(self.combine.create_accumulator(), packed)

    def result(self, *accumulators):
        summary = self.combine.extract_output(self.combine.merge_accumulators(accumulators))
        results = arrow_reader(self.job.native.present(summary, None, 0, 1, True))
        (only,) = results.read_all().to_pylist()
        return only["key"], only["count"], only["median_cents"], only["last_value"]

    def test_an_accumulator_of_many_rows_keeps_few_waiting(self):
        accumulator = self.accumulate([row(n, n) for n in range(10_001)])
        self.assertLess(len(accumulator.rows) + len(accumulator.summaries), 300)
        stored = self.coder.encode(accumulator)
        self.assertEqual(self.result(self.coder.decode(stored)), ("a", 10_001, 5000, 0.5))

    def test_state_of_format_1_still_opens(self):
        """It has the cents 0 to 299, of which the last 44 were waiting."""
        stored = Path(__file__).with_name("beam_accumulator_1.bin").read_bytes()
        more = self.accumulate([row(300, 300) | {"value": 2.0}])
        self.assertEqual(self.result(self.coder.decode(stored), more), ("a", 301, 150, 2.0))

    def decimals(self, name, *prices, **options):
        """The result for some prices, each summarised apart, and for the named state of format 1.

        That has the key 1.50, and four times each of the prices 0.10, 0.20 and 10.05.
        """
        decimals = [pa.field(each, pa.string(), metadata=DECIMAL_TEXT) for each in ("key", "price")]
        schema = pa.schema([SCHEMA[0], *decimals])
        job = HostedJob(windrow.fixed("1m"), {"time": "ts", "by": "key", **options}, schema)
        combine, total = Summarise(job), Accumulator()
        if name:
            path = Path(__file__).with_name(f"beam_accumulator_1_decimal_{name}.bin")
            total = self.coder.decode(path.read_bytes())
        for price in prices:
            rows = pack_rows(pa.array([(at(0), "1.50", price)] * 10, row_type(job)))
            bundle = combine.compact(Accumulator(rows=rows))
            stored = self.coder.encode(combine.merge_accumulators([bundle, total]))
            total = self.coder.decode(stored)
        pane = (0, 60 * 10**9), 0, 1, True
        results = Summaries(job).present(combine.extract_output(total), pane)
        (only,) = beam_rows(results, field_names(job))
        self.assertEqual(only.key, Decimal("1.50"))
        return only

    def test_a_sum_of_decimals_in_format_1_goes_on(self):
        result = self.decimals("sum", "0.04", agg="s=sum(price)")
        self.assertEqual(round(result.s, 9), Decimal("41.8"))

    def test_only_a_window_from_format_1_compares_decimals_as_text(self):
        agg = "most=max(price), least=min(price)"
        for name, prices, least, most in [
            ("extremes", [], "0.10", "10.05"),
            ("extremes", ["0.05", "0.40"], "0.05", "10.05"),
            ("extremes", ["9.5", "0.40"], "0.10", "9.5"),
            (None, ["9.5", "10.05", "0.40"], "0.40", "10.05"),
        ]:
            with self.subTest(name, prices=prices):
                result = self.decimals(name, *prices, agg=agg)
                self.assertEqual((result.least, result.most), (Decimal(least), Decimal(most)))

    def test_distinct_decimals_in_format_1_go_on_through_a_let(self):
        agg = (
            "most=max(cost), kinds=count_distinct(cost), about=approx_count_distinct(cost), "
            "top=top_k(cost, 2)"
        )
        result = self.decimals("distinct", "0.20", "0.40", let="cost=price", agg=agg)
        self.assertEqual(
            (result.most, result.kinds, result.about, result.top),
            (Decimal("10.05"), 4, 4, [Decimal("0.20"), Decimal("0.40")]),
        )

    def test_decimals_that_format_1_compared_as_numbers_go_on(self):
        result = self.decimals("numbers", "9.5", agg="most=max(price), s=sum(price)")
        self.assertEqual(result.most, Decimal("10.05"))

    def test_keys_keep_the_bytes_that_state_is_stored_under(self):
        job = HostedJob(TEN, {"by": "key, cents, ts"}, SCHEMA)
        rows = pa.array([row(0, key="é"), row(0, key=None)], row_type(job))
        self.assertEqual(
            keys_of(job, rows), [rb"('\xe9', 1, 1772355600000000)", b"(None, 1, 1772355600000000)"]
        )

    def test_state_of_a_later_format_is_refused(self):
        with self.assertRaisesRegex(windrow.RunError, "later version"):
            self.coder.decode(b"\x02")
