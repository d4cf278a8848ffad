"""No single row or result ends a service."""

import json
import random
import re
import time

from harness import SECONDS
from pipelines import PipelineTest, filtered, fixed, manifest, native, stock

FOLLOWED = {"source": {"file": {"path": "in.jsonl", "follow": True}}}
TABLE = {"sink": {"file": {"path": "out.csv"}}}
KEEPS = "--rejects bad.jsonl --stats stats.json"
MOST = 2**63 - 1
T0 = 1_717_200_000  # 2024-06-01


class ServiceTest(PipelineTest):
    def send(self, *events):
        self.append("in.jsonl", "".join(json.dumps(event) + "\n" for event in events))

    def serve(self, options):
        return self.start(
            f"exec windrow aggregate in.jsonl --follow --time t --delay 0s {options} -o out.csv"
            f" {KEEPS} --checkpoint state"
        )

    def rejects(self):
        return [json.loads(line) for line in self.read("bad.jsonl").splitlines()]

    def assert_counts(self, **wanted):
        stats = json.loads(self.read("stats.json"))
        self.assertEqual({name: stats[name] for name in wanted}, wanted)


class AmbiguousFirstEvent(ServiceTest):
    def check(self, first, later, cure, result, restart_with=None):
        """`first` alone is rejected, and `later` give `result`, with or without a restart."""
        job = "--fixed 1d --agg 'sum(v)' --max-jump 10000h"
        self.shell("rm -rf state in.jsonl out.csv bad.jsonl")
        self.send(first)
        process = self.serve(job)
        self.wait_for_text("bad.jsonl", cure)
        if restart_with is not None:
            self.stop(process)
            process = self.serve(f"{job} {restart_with}")
        self.send(*later)
        self.wait_for_text("out.csv", result)
        self.stop(process)
        self.assert_counts(rejected=1, used=len(later))

    def test_it_is_a_bad_row_and_a_later_one_settles_the_column(self):
        def at(*times):
            return [{"t": time, "v": 1} for time in times]

        def worth(*values):
            return [{"t": T0, "v": value} for value in values] + at(T0 + 86400)

        day = "00:00:00Z,"
        for first, later, cure, result in [
            (
                *at("01/02/2024"),
                at("13/02/2024", "01/03/2024", "02/03/2024"),
                "--time-format '%d/%m/%Y'",
                f"2024-03-02T{day}1",
            ),
            (*at("01/02/2024"), at("02/13/2024", "03/01/2024"), "month-first", f"02-14T{day}1"),
            (*at(5), at(T0 * 1000, (T0 + 86400) * 1000), "--time-format s, ms", f"06-02T{day}1"),
            (*at("soon"), at(T0, T0 + 86400), "is not a time", f"06-02T{day}1"),
            (worth("1,234")[0], worth("1,5", "1,250"), "--decimal", f"06-02T{day}2.75"),
            (worth("1,234")[0], worth("1", "2", "0,5"), "--decimal", f"06-02T{day}3.5"),
            (worth("1,234")[0], worth("1,000.5", "1,250"), "--decimal", f"06-02T{day}2250.5"),
        ]:
            for restart_with in [None, ""]:
                with self.subTest(first=first, restart_with=restart_with):
                    self.check(first, later, cure, result, restart_with)

    def test_it_is_read_if_a_later_row_of_any_file_settles_it_at_the_start(self):
        self.write(
            "a.csv", 't,v\n01/02/2024,"1,234"\n' + "02/02/2024,1\n" * 1500 + "01/03/2024,1\n"
        )
        self.write("b.csv", 't,v\n13/02/2024,"1,000.5"\n14/03/2024,1\n')
        process = self.start(
            "exec windrow aggregate '*.csv' --follow --time t --delay 0s --fixed 1mo"
            f" --max-jump off --agg 'sum(v)' -o out.txt {KEEPS} --checkpoint state"
        )
        self.wait_for_text("out.txt", "2024-02-01T00:00:00Z,2024-03-01T00:00:00Z,3734.5\n")
        self.stop(process)
        self.assert_counts(rejected=0)

    def test_first_rows_with_no_time_are_told_and_settle_nothing(self):
        self.send(*[{"note": "starting"}] * 20)
        process = self.serve("--fixed 10s --agg 'max(name), max(v)'")
        self.wait_for_text("bad.jsonl", '"line":20')
        self.send(*[{"t": T0, "name": "ann", "v": v} for v in ["9", "10"]], {"t": T0 + 10})
        self.wait_for_text("out.csv", ",ann,10\n")
        self.stop(process)
        self.assert_counts(rejected=20, used=3)

    def test_the_cure_can_be_given_at_a_restart(self):
        later = [{"t": 6, "v": 7}, {"t": 86400, "v": 1}]
        self.check({"t": 5}, later, "--time-format", "1970-01-02T00:00:00Z,7", "--time-format s")

    def test_a_settled_column_is_kept_across_a_restart(self):
        self.send({"t": "01/02/2024"})
        process = self.serve("--fixed 1d --max-jump 10000h")
        self.wait_for_text("bad.jsonl", "day-first")
        self.send({"t": "13/02/2024"}, {"t": "01/03/2024"})
        self.wait_for_text("out.csv", "2024-02-14")
        self.stop(process)
        self.assert_refused(
            "windrow aggregate in.jsonl --follow --time t --delay 0s --fixed 1d -o out.csv"
            f" {KEEPS} --checkpoint state --time-format %m/%d/%Y",
            1,
            "of another job",
        )
        self.send({"t": "02/03/2024"})
        self.serve("--fixed 1d --max-jump 10000h")
        self.wait_for_text("out.csv", "2024-03-01T00:00:00Z,2024-03-02T00:00:00Z,1")

    def test_a_stray_first_time_does_not_decide_the_unit(self):
        self.send({"t": 5}, {"t": T0}, *[{"t": (T0 + second) * 1000} for second in [0, 1, 10]])
        process = self.serve("--fixed 10s --time-output s")
        self.wait_for_text("out.csv", f"{T0},{T0 + 10},3")
        self.stop(process)
        self.assertEqual([reject["line"] for reject in self.rejects()], [1])

    def test_in_the_source_and_the_vertices_of_a_graph(self):
        source = {"source": {"file": FOLLOWED["source"]["file"] | {"time": "t"}}}
        vertices = {
            "in": source,
            "twice": filtered(select=["v=v * 2", "w"]),
            "sum": native(fixed("10s"), agg=["sum(v), sum(w)"]),
            "again": filtered(select=["sum_v", "sum_w"]),
            "out": TABLE,
        }
        self.write("p.yaml", manifest(vertices))
        self.send({"t": 5, "v": "1,234", "w": "1,234"})
        process = self.start(f"exec windrow run p.yaml {KEEPS} --checkpoint state")
        self.wait_for_text("bad.jsonl", "--time-format")
        self.send({"t": T0, "v": "1,234", "w": "1,234"})
        self.wait_for_text("bad.jsonl", "--decimal")
        self.send({"t": T0, "v": "1,5", "w": "1,234"})
        self.wait_for_text("bad.jsonl", "column 'w'")
        self.send({"t": T0, "v": "1,250", "w": "0,5"}, {"t": T0 + 10, "v": 1, "w": 1})
        self.wait_for_text("out.csv", "2.5,0.5")
        self.stop(process)
        self.assert_counts(rejected=3)


class BadResults(ServiceTest):
    JOB = f"{SECONDS} --fixed 10s --delay 0s --by k"

    def run_job(self, options, csv):
        return self.rows(f"{self.JOB} {options} --on-error skip {KEEPS}", "t,k,v\n" + csv)

    def test_it_is_kept_with_its_window_key_and_cause(self):
        rows = self.run_job(
            "--agg 'l=ln(sum(v))'", f"1,a,{MOST}\n2,a,1\n3,b,1\n4,c,0\nx,a,1\n10,a,1\ny,a,1\n"
        )
        self.assertEqual(rows, ["0,10,b,0.0", "10,20,a,0.0"])
        self.assert_counts(read=7, used=5, rejected=2, results=2, bad_results=2)
        before, overflow, logarithm, after = self.rejects()
        self.assertEqual([before["line"], overflow["line"], after["line"]], [6, None, 8])
        self.assertIn("of key 'a': sum(v) does not fit a 64-bit integer", overflow["error"])
        self.assertIn("of key 'c': 'ln(sum(v))' in --agg", logarithm["error"])
        self.assertEqual(
            json.loads(logarithm["row"]),
            {
                "window_start": "1970-01-01T00:00:00Z",
                "window_end": "1970-01-01T00:00:10Z",
                "k": "c",
            },
        )

    def test_having_and_top(self):
        csv = "1,a,0\n2,b,1\n3,c,2\n"
        for options, keys, bad in [
            ("--agg 'ln(sum(v))' --having 'sum(v) > 0'", "bc", 0),
            ("--agg 'l=ln(sum(v))' --agg 'm=l+1' --having 'm > 1'", "c", 1),
            ("--having 'ln(sum(v)) >= 0'", "bc", 1),
            ("--agg 's=sum(v)' --top '1 by -ln(s)'", "b", 1),
        ]:
            with self.subTest(options):
                self.assertEqual("".join(row[5] for row in self.run_job(options, csv)), keys)
                self.assert_counts(bad_results=bad)

    def test_what_was_not_given_is_not_retracted(self):
        options = "--agg 'sum(v)' --trigger 'count(1)' --panes retracting"
        rows = self.run_job(options, f"1,a,1\n2,a,{MOST}\n3,a,-2\n")
        sums = [(row.split(",")[3], row.split(",")[-1]) for row in rows]
        self.assertEqual(sums[:3], [("1", "false"), ("1", "true"), (str(MOST - 1), "false")])
        self.assert_counts(bad_results=1)

    def many_rows(self, count):
        """Enough for several chunks. Some times are bad, and some sums overflow."""
        dice = random.Random(1)
        return [
            f"{'x' if dice.random() < 0.02 else row // 50},{'k' * 60}{dice.randrange(40)},"
            f"{MOST if row > 5000 and dice.random() < 0.02 else 1}\n"
            for row in range(count)
        ]

    def test_the_first_stops_the_run_after_the_same_output_on_any_threads(self):
        rows = [row for row in self.many_rows(12000) if row[0] != "x"]
        self.write("in.csv", "t,k,v\n" + "".join(rows))
        job = f"windrow aggregate in.csv {self.JOB} --agg 'sum(v)'"
        out, err = self.shell(f"{job} --threads 1", 1)
        self.assertEqual(self.shell(f"{job} --threads 4", 1), (out, err))
        whole, _ = self.shell(f"{job} --on-error skip {KEEPS}")
        self.assertIn(self.rejects()[0]["error"], err)
        self.assertTrue(whole.startswith(out))
        self.assertGreater(out.count("\n"), 400)

    def test_rejects_have_the_same_bytes_on_any_threads_and_after_a_restart(self):
        rows = ["t,k,v\n", *self.many_rows(9000), "1000,last,1\n"]
        self.write("whole", "".join(rows))
        job = (
            f"windrow aggregate in.csv {self.JOB} --agg 'sum(v)' --on-error skip {KEEPS} -o out.csv"
        )
        self.shell(f"cp whole in.csv; {job} --threads 1")
        wanted = self.read("bad.jsonl")
        bad_results = wanted.count("does not fit")
        self.assertGreater(bad_results, 20)

        self.shell("rm bad.jsonl out.csv")
        self.write("in.csv", "".join(rows[:7000]))
        service = f"exec {job} --follow --checkpoint state --max-jump 1h --threads"
        process = self.start(f"{service} 4")
        self.wait_for_text("out.csv", "120,130,")
        self.stop(process)
        self.append("in.csv", "".join(rows[7000:]))
        process = self.start(f"{service} 3")
        self.wait_for_text("out.csv", "170,180,")
        self.stop(process)
        self.assertEqual(self.read("bad.jsonl"), wanted)
        self.assert_counts(bad_results=bad_results)

    def test_in_a_graph(self):
        messages = [(1, MOST, "a"), (2, 1, "a"), (3, MOST, "b"), (4, 1, "b"), (5, -MOST, "b")]
        for vertex in [
            native(fixed("10s"), group_by={"keyed": True}, agg=["sum(value)"]),
            stock("reduce-sum", fixed("10s"), keyed=True),
        ]:
            with self.subTest(vertex):
                results = self.replay({"sum": vertex}, messages, f"--on-error skip {KEEPS}")
                self.assertEqual([key for _, _, key in results], ["b"])
                (reject,) = self.rejects()
                self.assertEqual(reject["input"], "vertex 'sum'")
                self.assertRegex(reject["error"], "of key 'a': .*sum.* does not fit")
                self.assert_counts(read=5, used=5, bad_results=1)
                self.assert_refused("windrow run p.yaml --input src=src.in", 1, "of key 'a'")

    def test_a_graph_lists_rejects_in_the_order_of_the_rows_that_caused_them(self):
        vertices = {
            "half": filtered(select=["value=value * 1"]),
            "sum": native(fixed("10s"), agg=["ln(sum(sqrt(value)))"]),
        }
        messages = [(1, 0), (2, -1), (3, "x"), (10, 0), (11, "y"), (12, -2), (20, 1), (21, "z")]
        self.replay(vertices, messages, f"--on-error skip {KEEPS}")
        # A bad row is named by the vertex that decoded its message, and a result by its own.
        self.assertEqual(
            [(reject["input"][8:-1], reject["line"]) for reject in self.rejects()],
            [("half", 2), ("half", 3), ("sum", None), ("half", 5)]
            + [("half", 6), ("sum", None), ("half", 8)],
        )


class FarOffUnderFill(ServiceTest):
    def test_it_is_a_bad_row_that_leaves_no_trace(self):
        far = 4_000_000_000
        for options, csv in [
            ("--delay 0s --max-jump 1000000h", f"t,v\n1,1\n{far},1\n21,1\n"),
            ("--delay 0s --max-jump 1200000h --where 'v > 0'", f"t,v\n1,1\n{far},0\n21,1\n"),
            ("", f"t,v\n1,1\n-{far},1\n21,1\n"),
            ("--watermark-field v", f"t,v\n1,0\n,{far}\n21,0\n"),
        ]:
            with self.subTest(options):
                rows = self.rows(
                    f"{SECONDS} --fixed 10s --fill {options} --on-error skip {KEEPS}", csv
                )
                self.assertEqual(rows, ["0,10,1", "10,20,0", "20,30,1"])
                self.assert_counts(read=3, used=2, rejected=1)
                self.assertIn("--fill would add", self.rejects()[0]["error"])

    def test_a_live_first_row_from_1970_does_not_shut_out_the_present(self):
        present = int(time.time()) // 10 * 10
        job = "--time-format s --time-output s --fixed 10s --fill --by k"
        self.send({"t": 0, "k": "a"}, {"t": present, "k": "a"})
        process = self.serve(job)
        self.assertIn("are not filled", self.next_line(process.stderr))
        self.stop(process)
        self.send(*[{"t": present + 20, "k": "b"}] * 101)
        process = self.serve(job)
        self.wait_for_text("out.csv", f"{present + 10},{present + 20},a,0")
        self.stop(process)
        self.assertEqual(
            self.read("out.csv").splitlines()[1:],
            ["0,10,a,1", f"{present},{present + 10},a,1", f"{present + 10},{present + 20},a,0"],
        )
        self.assert_counts(rejected=0, late=0)

    def test_a_live_first_row_from_the_future(self):
        self.send({"t": 9_000_000_000}, {"t": T0}, {"t": T0 + 20})
        process = self.serve("--time-format s --time-output s --fixed 10s --fill")
        self.wait_for_text("out.csv", f"{T0 + 10},{T0 + 20},0")
        self.stop(process)
        self.assert_counts(used=2, rejected=1)


class Notices(ServiceTest):
    def test_they_go_on_at_a_bounded_rate(self):
        self.send({"t": 100, "v": 1}, {"t": 100, "v": 1})
        started = time.monotonic()
        process = self.start(
            f"exec windrow aggregate in.jsonl --follow {SECONDS} --fixed 1s --delay 0s"
            " --agg 'ln(sum(v))' 2> log"
        )
        kinds = ["bad row", "late row", "bad result"]
        second = 100

        def all_are_told_again():
            nonlocal second
            second += 1
            self.send({"t": second, "v": 0}, *[{"t": 1, "v": 1}, {"t": "x", "v": 1}] * 5)
            log = self.read("log") if "log" in self.files() else ""
            return all(log.count(f"Further {kind}s") >= 2 for kind in kinds)

        self.wait_until(all_are_told_again)
        self.stop(process)
        log = self.read("log")
        for kind in kinds:
            self.assertLessEqual(log.count(f"Further {kind}s"), time.monotonic() - started + 1)
            self.assertTrue(re.search(rf"\d more {kind}s since", log), log)
