"""What reaches across a window's edge, as users write it. tests/engine checks the rules at large."""

import random
from decimal import Decimal

from harness import PATIENCE_S, ProgramTest

SECONDS = "--time t --time-format s --time-output s"
GAP = "t,v\n0,1\n31,7\n"
SQL_ROWS = "ts,v\n2026-03-01 09:00:00,1\n2026-03-01 09:00:10,3\n2026-03-01 09:00:41,9\n"
BUCKET = "time_bucket(interval '10 seconds', ts)"


class Series(ProgramTest):
    def results(self, options, csv):
        return self.rows(f"{SECONDS} {options}", csv)

    def sql(self, query, options=""):
        self.write("r.csv", SQL_ROWS)
        return self.shell(f'windrow sql "{query}" {options}')[0].splitlines()[1:]

    def test_increases_add_up_exactly(self):
        draw = random.Random(1)
        value, lines = 0, []
        for time in range(3000):
            value = draw.randrange(100) if draw.random() < 0.02 else value + draw.randrange(10**12)
            lines.append(f"{time},{value // 1000}.{value % 1000:03}\n")
        draw.shuffle(lines)

        def increases(windows):
            rows = self.results(f"{windows} --agg 'increase(v)'", "t,v\n" + "".join(lines))
            return [Decimal(row.split(",")[2]) for row in rows]

        whole = increases("--global")[0]
        self.assertGreater(whole, 10**11)
        for windows in ["--fixed 7s", "--fixed 1m --closed right", "--fixed 1h"]:
            self.assertEqual(sum(increases(windows)), whole, windows)
        parts = [0, 0, *increases("--fixed 10s")]
        unions = [sum(parts[at : at + 3]) for at in range(len(parts))]
        self.assertEqual(increases("--sliding 30s/10s"), unions)

    def test_increases_reach_the_limits_of_integers(self):
        rows = f"t,v\n0,{-(2**63)}\n10,-1\n20,{2**63 - 2}\n"
        self.assertEqual(
            self.results("--fixed 10s --agg 'increase(v)'", rows),
            ["0,10,0", f"10,20,{2**63 - 1}", f"20,30,{2**63 - 1}"],
        )

    def test_a_constant_has_its_own_mean(self):
        rows = "t,v\n" + "".join(f"{time},0.1\n" for time in range(0, 100, 7))
        means = self.results("--sliding 30s/10s --agg 'time_weighted_mean(v)'", rows)
        self.assertEqual({row.split(",")[2] for row in means}, {"0.1"})

    def test_stale_values(self):
        functions = "increase(v), time_weighted_mean(v), locf(max(v))"
        self.assertEqual(
            self.results(f"--fixed 10s --fill --stale-after 15s --agg '{functions}'", GAP),
            ["0,10,0,1.0,1", "10,20,,1.0,1", "20,30,,,", "30,40,0,7.0,7"],
        )

    def test_fills_take_expressions_text_and_lists(self):
        functions = "2 * locf(sum(v) + 1), a=locf(max(s)), b=locf(collect(v)), interpolate(sum(v))"
        self.assertEqual(
            self.results(f"--fixed 10s --fill --agg '{functions}'", "t,v,s\n0,1,x\n21,7,y\n"),
            ["0,10,4,x,[1],1.0", "10,20,4,x,[1],4.0", "20,30,16,y,[7],7.0"],
        )

    def test_locf_carries_nested_lists(self):
        rows = self.results("--fixed 10s --fill --agg 'locf(if(count() > 0, [[max(v)]]))'", GAP)
        self.assertEqual([row.split(",")[2] for row in rows], ["[[1]]"] * 3 + ["[[7]]"])

    def test_a_live_gap_waits_for_its_other_side_while_other_keys_go_on(self):
        options = "--fixed 10s --delay 0s --by k --fill --agg 'interpolate(mean(v))'"
        process = self.start(f"windrow aggregate - --input-format csv {SECONDS} {options}")

        def answer(rows, count):
            process.stdin.write(rows.encode())
            process.stdin.flush()
            return [self.next_line(process.stdout).strip() for _ in range(count)]

        self.assertEqual(
            answer("t,k,v\n0,a,1\n1,b,5\n11,b,5\n21,a,3\n", 4)[1:],
            ["0,10,a,1.0", "0,10,b,5.0", "10,20,b,5.0"],
        )
        self.assertEqual(answer("30,a,0\n", 2), ["10,20,a,2.0", "20,30,a,3.0"])

    def test_a_row_after_a_pause_corrects_later_windows_too(self):
        options = "--fixed 100ms --delay 200ms --idle 100ms --agg 'increase(v)'"
        times = SECONDS.replace(" s", " ms")
        process = self.start(f"windrow aggregate - --input-format csv {times} {options}")
        process.stdin.write(b"t,v\n0,1\n100,5\n")
        process.stdin.flush()
        lines = [self.next_line(process.stdout) for _ in range(3)]
        self.assertEqual(lines[1:], ["0,100,0", "100,200,4"])
        rest = process.communicate(b"50,7\n", PATIENCE_S)[0]
        self.assertEqual(rest.decode().splitlines(), ["0,100,6", "100,200,5"])

    def test_a_later_stage_on_endless_input_needs_a_bounded_wait(self):
        inner = f"select {BUCKET} as b, interpolate(avg(v)) as x from 'r.csv' group by b"
        inner = inner.replace("bucket", "bucket_gapfill")
        query = f"select sum(x) from ({inner}) group by time_bucket(interval '1 minute', b)"
        self.write("r.csv", SQL_ROWS)
        self.assert_refused(f'windrow sql "{query}" --follow --delay 0s', 2, "--fill-for")
        self.assertEqual(self.sql(query, "--delay 0s --fill-for 1m"), ["25.0"])

    def test_sql_gives_the_options_to_the_stage_that_needs_them(self):
        inner = f"select {BUCKET} as b, increase(v) as x from 'r.csv' group by b"
        self.assertEqual(self.sql(f"select sum(x) from ({inner})"), ["8"])
        self.assertEqual(self.sql(f"select sum(x) from ({inner})", "--stale-after 20s"), ["2"])
        counts = f"select count(*) from 'r.csv' group by {BUCKET}"
        self.assertEqual(self.sql(counts, "--fill-for 11s"), ["1", "1", "0", "1"])

    def test_sql_fills_under_the_option_too(self):
        wanted = ["1.0,1", "3.0,3", "5.0,3", "7.0,3", "9.0,9"]
        query = "select interpolate(avg(v)), locf(max(v)) from 'r.csv' group by "
        self.assertEqual(self.sql(query + BUCKET, "--fill"), wanted)
        self.assertEqual(self.sql(query + "time_bucket_gapfill('10 seconds', ts)"), wanted)

    def test_a_later_stage_gets_the_results_that_waited(self):
        inner = f"select {BUCKET} as b, interpolate(avg(v)) as x from 'r.csv' group by b"
        inner = inner.replace("bucket", "bucket_gapfill")
        query = f"select sum(x) from ({inner}) group by time_bucket(interval '20 seconds', b)"
        self.assertEqual(self.sql(query, "--delay 0s"), ["4.0", "12.0", "9.0"])

    def test_sql_closes_windows_on_the_right(self):
        query = f"select increase(v), count(*) from 'r.csv' group by {BUCKET.replace('10', '20')}"
        self.assertEqual(self.sql(query), ["2,2", "6,1"])
        self.assertEqual(self.sql(query, "--closed right"), ["0,1", "2,1", "6,1"])

    def test_a_funnel_takes_over(self):
        funnel = "window_funnel(interval '15 seconds', v > 0, v > 1, v > 2)"
        query = f"select {funnel} over (order by ts) from 'r.csv'"
        self.assertEqual(self.sql(query), ["1", "2", "2"])

    def test_the_same_job_as_a_pipeline(self):
        self.write("in.csv", GAP)
        functions = "rate(v), locf(mean(v)), window_funnel(interval '1 hour', v > 0)"
        job = f"windrow aggregate in.csv {SECONDS} --fixed 10s --closed right --fill"
        job += f' --stale-after 20s --agg "{functions}" --format jsonl'
        self.shell(f"{job} -o flags.jsonl")
        self.write("job.yaml", self.shell(f"{job} -o yaml.jsonl --print-pipeline")[0])
        self.shell("windrow check job.yaml && windrow run job.yaml")
        self.assertEqual(self.read("yaml.jsonl"), self.read("flags.jsonl"))
        self.assertEqual(len(self.read("yaml.jsonl").splitlines()), 5)

    def test_guesses_and_conflicts_are_told_the_cure(self):
        self.write("in.csv", GAP)
        for options, phrase in [
            ("--fixed 10s --fill previous", "locf(mean(x))"),
            ("--fixed 10s --fill=linear", "interpolate(mean(x))"),
            ("--fixed 10s --fill 0", "coalesce(sum(x), 0)"),
            ("--fixed 10s --agg 'ffill(v)'", "locf(mean(x))"),
            ("--fixed 10s --agg 'locf(v)'", "inside an aggregate"),
            ("--fixed 10s --agg 'locf(interpolate(mean(v)))'", "coalesce(interpolate"),
            ("--fixed 10s --agg 'rate(v)' --trigger 'count(2)'", "cannot go with rate()"),
            ("--fixed 10s --agg 'locf(sum(v))' --allowed-lateness 1s", "cannot go with locf()"),
            ("--fixed 10s --agg 'x=interpolate(sum(v))' --top '1 by x'", "use locf()"),
            ("--fixed 10s --top '1 by rate(v)'", "name this in --agg"),
            ("--fixed 10s --agg 'window_funnel(5, v > 0)'", "as in interval"),
            ("--fixed 10s --stale-after 1m", "only for increase"),
            ("--global --agg 'rate(v)'", "a start and an end"),
            ("--session 5s --closed right", "--closed is only for"),
        ]:
            with self.subTest(options):
                self.assert_refused(f"windrow aggregate in.csv {SECONDS} {options}", 2, phrase)

    def test_what_cannot_honour_a_function_names_it(self):
        self.write("r.csv", SQL_ROWS)
        for command, phrase in [
            ("serve-udf --agg 'rate(v)'", "rate() cannot run in a reduce container"),
            ("sql \"select rate(v) over (order by ts) from 'r.csv'\"", "rate() cannot take OVER"),
            ("sql \"select locf(avg(v)) from 'r.csv'\"", "locf() needs a window"),
            ("sql \"select avg(v) from 'r.csv' group by ts fill(previous)\"", "locf(avg(x))"),
        ]:
            with self.subTest(command):
                self.assert_refused(f"windrow {command}", 2, phrase)
