"""A job that resumes from the checkpoint of a job that was written otherwise."""

import csv
import json
import random
import re
import shlex
import shutil
from dataclasses import dataclass, replace

from harness import PROJECT, ProgramTest

SERVICE = "--checkpoint state --checkpoint-every 5ms --threads 2"
OPTIONS = "--follow --time-format s --time-output s --delay 0s --max-jump off"
FLAGS = f"windrow aggregate in.csv --time t {OPTIONS}"


def sql(query):
    return f"windrow sql {shlex.quote(query)} {OPTIONS}"


class ChangedJob(ProgramTest):
    def serve(self, command, *rows):
        """Adds rows, runs a service until it has read all, and returns its messages."""
        self.append("in.csv", "".join(f"{row}\n" for row in rows))
        position = f"at line {len(self.read('in.csv').splitlines()) + 1:,},"
        resumes, told = bool(self.shown()), ""
        process = self.start(f"exec {command} {SERVICE}")
        while resumes and "resuming" not in told:
            told += self.next_line(process.stderr) + "\n"
        self.wait_until(lambda: process.poll() is not None or position in self.shown(), self.shown)
        return told + self.stop(process)[1]

    def shown(self):
        return self.shell("windrow state state 2> /dev/null; true")[0]

    def refused(self, command, *phrases):
        everything = "find state out* -type f | sort | xargs cksum"
        before = self.shell(everything)
        self.assert_refused(f"timeout 60 {command} {SERVICE}", 1, "another job", *phrases)
        self.assertEqual(self.shell(everything), before)

    def results(self, name="out.jsonl"):
        return [tuple(json.loads(line).values()) for line in self.read(name).splitlines()]


@dataclass(frozen=True)
class Meaning:
    """What a job computes. In its expressions, a name in braces stands for one of `TERMS`."""

    window: tuple[str, int]
    keys: tuple[str, ...]
    conditions: tuple[str, ...]
    aggregates: tuple[str, ...]
    factor: int = 2
    time: str = "t"


TERMS = {"scaled": "v * {factor}", "shout": "upper ( k )", "rest": "w % {factor}"}
WINDOWS = [(kind, size) for kind in ["fixed", "sliding", "session"] for size in [4, 6]]
KEYS = ["k", "{shout}", "{rest}"]
CONDITIONS = ["v >= 1", "{scaled} < 150", "k <> 'c'", "k <> 'd'", "w + v > 3"]
AGGREGATES = [
    *["count ( )", "sum ( {scaled} )", "sum ( v )", "mean ( w )", "max ( k )", "last ( v )"],
    *["median ( {scaled} )", "quantile ( v , 0.25 )", "quantile ( v , 0.75 )", "min ( w )"],
    "count_distinct ( {shout} )",
]


class Spelling:
    """Writes a job in one of many ways."""

    def __init__(self, dice, job):
        self.dice, self.job, self.lets = dice, job, {}
        self.keys = self.named(job.keys)
        self.aggregates = self.named(dice.sample(job.aggregates, len(job.aggregates)))
        self.conditions = list(map(self.text, dice.sample(job.conditions, len(job.conditions))))

    def name(self):
        return f"c{self.dice.randrange(10**9)}"

    def named(self, expressions):
        return {self.name(): self.text(expression) for expression in expressions}

    def term(self, match):
        text = TERMS[match[1]].format(factor=self.job.factor)
        if self.dice.random() < 0.5:
            return f"( {text} )"
        self.lets[name := self.name()] = text
        return name

    def text(self, expression):
        words = re.sub(r"{(\w+)}", self.term, expression).split()
        others = {"mean": "AVG", "sum": "Sum", "quantile": "quantile_cont", "<>": "!=", "v": '"V"'}
        words = [self.dice.choice([word, others.get(word, word)]) for word in words]
        return "".join(word + self.dice.choice(["", " ", "  "]) for word in words).strip()

    def flags(self):
        kind, size = self.job.window
        words = ["--time", self.job.time, f"--{kind}"]
        words.append(self.dice.choice([f"{size}s", f"{size}000ms"]) + "/2s" * (kind == "sliding"))
        joined = [" and ".join(self.conditions)] if self.dice.random() < 0.5 else self.conditions
        for option, items in [("let", self.lets), ("by", self.keys), ("agg", self.aggregates)]:
            for name, text in items.items():
                words += [f"--{option}", f"{name}={text}"]
        for condition in joined:
            words += ["--where", condition]
        if self.dice.random() < 0.5:
            words += ["--having", "window_start < window_end"]
        return f"windrow aggregate in.csv {shlex.join(words)} {OPTIONS}"

    def sql(self):
        kind, size = self.job.window
        lets = "".join(f", {text} AS {name}" for name, text in self.lets.items())
        rows = f"SELECT *{lets} FROM 'in.csv'"
        view = self.name()
        start = self.dice.choice([f"CREATE VIEW {view} AS {rows};", f"WITH {view} AS ({rows})"])
        steps = "INTERVAL '2' SECOND, " * (kind == "sliding") + f"INTERVAL '{size}' SECOND"
        function = {"fixed": "TUMBLE", "sliding": "HOP", "session": "SESSION"}[kind]
        window = f"({self.job.time}, {steps})"
        columns = [f"{text} AS {name}" for name, text in (self.keys | self.aggregates).items()]
        return sql(
            f"{start} SELECT {function}_START{window} AS opens, {', '.join(columns)} FROM {view}"
            f" WHERE {' AND '.join(self.conditions)}"
            f" GROUP BY {function}{window}, {', '.join(self.keys.values())}"
        )


def changed(dice, job):
    def toggled(some, every):
        one = dice.choice(every)
        return tuple(item for item in some if item != one) if one in some else (*some, one)

    while True:
        other = dice.choice(
            [
                replace(job, window=dice.choice(WINDOWS)),
                replace(job, keys=toggled(job.keys, KEYS)),
                replace(job, keys=job.keys[::-1]),
                replace(job, conditions=toggled(job.conditions, CONDITIONS)),
                replace(job, aggregates=toggled(job.aggregates, AGGREGATES)),
                replace(job, factor=3) if re.search("scaled|rest", str(job)) else job,
                replace(job, time="u"),
            ]
        )
        if other != job and other.keys and other.conditions and other.aggregates:
            return other


class Rewrites(ChangedJob):
    def check(self, seed, spell):
        dice = random.Random(seed)
        picked = [(KEYS, 2), (CONDITIONS, 3), (AGGREGATES, 5)]
        job = Meaning(
            dice.choice(WINDOWS),
            *(tuple(dice.sample(every, dice.randint(1, most))) for every, most in picked),
        )
        rows, time = [], 0
        for _ in range(120):
            time += dice.choice([0, 0, 0, 1, 1, 1, 1, 7])
            rows.append(
                f"{time},{time},{dice.choice('abcd')},{dice.randrange(99)},{dice.randrange(9)}"
            )
        self.shell("rm -rf state out* in.csv")
        self.write("in.csv", "t,u,k,v,w\n")

        def written(meaning):
            return spell(Spelling(dice, meaning)) + " -o out.csv"

        first = written(job)
        self.serve(first, *rows[:40])
        for _ in range(4):
            self.refused(written(changed(dice, job)))
        self.serve(written(job), *rows[40:80])
        self.serve(written(job), *rows[80:])
        resumed = self.read("out.csv")
        self.assertGreater(len(resumed.splitlines()), 5)
        self.shell("rm -r state out.csv")
        self.serve(first)
        self.assertEqual(resumed, self.read("out.csv"))

    def test_flags_resume_in_any_spelling_and_with_no_other_meaning(self):
        for seed in range(6):
            with self.subTest(seed=seed):
                self.check(seed, Spelling.flags)

    def test_sql_resumes_in_any_spelling_and_with_no_other_meaning(self):
        for seed in range(6, 12):
            with self.subTest(seed=seed):
                self.check(seed, Spelling.sql)


class AllowedChanges(ChangedJob):
    def setUp(self):
        super().setUp()
        self.write("in.csv", "t,k,v,w\n")

    def test_the_refusal_lists_what_is_kept_and_lost(self):
        job = f"{FLAGS} --fixed 10s --by k -o out.jsonl"
        self.serve(
            f"{job} --agg 'count(), sum(v)' --where \"k <> 'hunter2'\"", "1,a,1,1", "2,a,2,2"
        )
        for stored in (self.folder / "state").iterdir():
            self.assertNotIn(b"hunter2", stored.read_bytes())
        other = f"{job} --agg 'max(w), count()' --where 'v < 9'"
        self.refused(
            other,
            "--allow-changes",
            "it had --agg 'sum(v)'; its state is dropped",
            "this has --agg 'max(w)'; it is null",
            "this has the condition v < 9",
            "kept: the open windows, with count()",
        )
        self.refused(f"{other} --by w --allow-changes", "this has the key k and the key w")
        self.refused(f"{other.replace('10s', '5s')} --allow-changes", "it had --fixed '10s'")
        self.serve(f"{other} --allow-changes", "3,a,9,3", "4,a,4,4", "5,b,5,5", "11,a,1,7")
        self.serve(other, "20,a,1,1")
        self.assertEqual(
            self.results(), [(0, 10, "a", None, 3), (0, 10, "b", None, 1), (10, 20, "a", 7, 1)]
        )

    def test_an_added_aggregate_is_null_in_just_the_windows_that_were_open(self):
        dice = random.Random(1)
        times = [time for time in range(90) if time % 20 < 14]
        rows = [
            f"{time},{dice.choice('ab')},{dice.randrange(9)},{dice.randrange(9)}" for time in times
        ]
        late = "--allowed-lateness 2s --trigger 'watermark(early=count(3))' --panes retracting"
        for window in [
            *["--fixed 10s", "--sliding 12s/3s", "--cumulate 20s/5s", "--trailing 8s"],
            *["--session 6s", "--session 6s --max-length 9s", f"--sliding 12s/6s {late}"],
            f"--session 6s {late}",
        ]:
            with self.subTest(window):
                self.shell("rm -rf state out.jsonl in.csv")
                self.write("in.csv", "t,k,v,w\n")
                job = f"{FLAGS} {window} --by k -o out.jsonl"
                other = f"{job} --agg 'n=count(), median(w), first(v), s=sum(w), median(v)'"
                self.serve(f"{job} --agg 'median(v), top_k(w, 2), n=count(), first(v)'", *rows[:20])
                before = len(self.results())
                self.serve(f"{other} --allow-changes", *rows[20:22])
                self.serve(other, *rows[22:])
                resumed = self.results()[before:]
                self.shell("rm -r state out.jsonl")
                self.serve(other)
                expected = [
                    (*row[:4], None, row[5], None, *row[7:]) if row[0] <= times[19] else row
                    for row in self.results()[before:]
                ]
                self.assertEqual(resumed, expected)
                self.assertEqual({row[4] is None for row in resumed}, {True, False})

    def test_a_row_from_the_far_future_makes_only_its_own_window_null(self):
        job = f"{FLAGS.replace('off', '1m')} --fixed 10s -o out.jsonl"
        self.serve(job, "1,a,1,1", "2,a,1,1", "95,a,1,1", "3,a,1,1")
        later = [f"{time},a,2,1" for time in [15, 50, 96, 101]]
        self.serve(f"{job} --agg 'count(), sum(v)' --allow-changes", *later)
        self.assertEqual(
            self.results(), [(0, 10, 3, None), (10, 20, 1, 2), (50, 60, 1, 2), (90, 100, 2, None)]
        )

    def test_having_and_expressions_around_aggregates_are_free(self):
        job = f"{FLAGS} --fixed 10s --by k -o out.jsonl"
        self.serve(f"{job} --agg 'n=count(), s=sum(v)'", "1,a,1,1", "2,a,2,1", "3,b,5,1")
        self.serve(f"{job} --agg 'm=sum(v) / count()' --having 'count() > 1'", "10,a,1,1")
        self.assertEqual(self.results(), [(0, 10, "a", 1.5)])

    def test_every_aggregate_can_be_removed(self):
        plain = (
            "count sum mean min max variance stddev var_pop stddev_pop first last collect median"
        )
        plain += " count_distinct approx_count_distinct mode string_agg"
        calls = [f"{name}(v)" for name in plain.split()]
        calls += [f"{name}(v > 1)" for name in ["count_if", "bool_or", "bool_and"]]
        calls += [f"{name}(v, w)" for name in ["arg_min", "arg_max", "corr", "regr_slope"]]
        calls += ["quantile(v, 0.5)", "approx_quantile(v, 0.5)", "top_k(v, 2)", "first_time()"]
        calls += ["last_time()", "span()", "max_gap()", "histogram(v, [1, 2, 3])", "count()"]
        calls += ["g=string_agg(k, ';')", "window_funnel(interval '5s', v = 1, v = 2, v = 3)"]
        job = f"{FLAGS} --fixed 10s -o out.jsonl --allow-changes"
        self.serve(f'{job} --agg "{", ".join(calls)}, sum(w)"', "1,a,1,1", "2,a,2,2", "3,a,3,4")
        self.serve(f"{job} --agg 'sum(w)'", "4,a,1,8", "10,a,1,1")
        self.assertEqual(self.results(), [(0, 10, 15)])

    def test_a_state_in_run_files_and_beyond_the_budget_is_converted_once(self):
        job = f"{FLAGS} --fixed 10s --by k -o out.jsonl --allow-changes"
        rows = [f"1,{key:0100},{key},1" for key in range(12_000)]
        self.serve(f"{job} --agg 'count(), max(w), sum(v)'", *rows)
        self.assertGreater(len(list((self.folder / "state").iterdir())), 2)
        other = f"{job} --agg 'sum(v), min(w), count()' --max-memory 2M --temp-dir ."
        self.serve(other, rows[0])
        self.serve(other, "10,a,1,1")
        expected = [(key, None, 2 if key == 0 else 1) for key in range(12_000)]
        self.assertEqual([row[3:] for row in self.results()], expected)

    def test_functions_of_series_may_change_their_order_but_no_more(self):
        job = f"{FLAGS.replace('0s', '5s')} --fixed 10s --fill --fill-for 1m -o out.csv --agg"
        calls = ["rate(v)", "max(w * 2)", "increase(w)", "locf(sum(v))", "interpolate(min(w))"]
        rows = [
            f"{time},a,{time * time},{time + 7}" for time in [1, 5, 12, 38, 41, 44, 72, 99, 200]
        ]
        first = f"{job} '{', '.join(calls)}'"
        self.serve(first, *rows[:4])
        self.refused(f"{job} '{', '.join(calls[1:])}' --allow-changes", "such as rate")
        self.serve(f"{job} '{', '.join(calls[::-1])}'", *rows[4:6])
        self.serve(f"{job} '{', '.join(calls[2:] + calls[:2])}'", *rows[6:])
        resumed = self.read("out.csv")
        self.shell("rm -r state out.csv")
        self.serve(first)
        self.assertEqual(resumed, self.read("out.csv"))

    def test_a_misspelled_new_column_changes_nothing(self):
        job = f"{FLAGS} --fixed 10s -o out.csv --allow-changes"
        self.serve(job, "1,a,1,1", "11,a,1,1")
        self.assert_refused(f"{job} --agg 'sum(ww)' {SERVICE}", 2, "no column 'ww'")
        self.assertEqual(self.files(), ["in.csv", "out.csv", "state"])

    def test_a_new_field_that_the_first_json_rows_lacked_is_told(self):
        self.write("in.jsonl", '{"t": 1, "value": 1}\n' * 20_000 + "bad\n")
        job = "windrow aggregate in.jsonl --time t --time-format s --fixed 1d --checkpoint state"
        self.shell(f"{job} --checkpoint-every 1ns", 1)
        told = self.shell(f"{job} --agg 'sum(valeu)' --allow-changes --on-error skip")[1]
        self.assertIn("had no field 'valeu'; did you mean 'value'", told)

    def test_a_stage_is_added_in_sql(self):
        tens = "SELECT time_bucket(INTERVAL '10' SECOND, t) AS ten, sum(v) AS s FROM 'in.csv' GROUP BY ALL"
        self.serve(sql(tens) + " -o out.jsonl", "1,a,1,1", "11,a,2,1", "31,a,3,1")
        query = (
            f"SELECT time_bucket(INTERVAL '20' SECOND, ten) AS b, max(s) FROM ({tens}) GROUP BY ALL"
        )
        other = sql(query) + " -o out.jsonl"
        self.refused(other, "this has the window stage", "the open windows, with sum(v)")
        self.serve(f"{other} --allow-changes", "41,a,4,1")
        self.serve(other, "51,a,5,1", "71,a,1,1")
        self.assertEqual(self.results(), [(0, 1), (10, 2), (20, None), (40, 5)])
        self.refused(sql(tens) + " -o out.jsonl --allow-changes", "it had the window stage")

    def test_a_second_output_is_added_in_sql(self):
        def into(name, seconds, where):
            return (
                f"INSERT INTO '{name}.jsonl' SELECT time_bucket(INTERVAL '{seconds}' SECOND, t), sum(v)"
                f" FROM 'in.csv' WHERE {where} GROUP BY ALL;"
            )

        self.serve(sql(into("out", 10, "k = 'a'")), "1,a,1,1", "2,b,2,1")
        both = sql(into("other", 10, "k = 'b'") + into("out", 10, "k = 'a'"))
        told = self.serve(f"{both} --allow-changes", "3,a,4,1", "4,b,8,1", "11,b,16,1", "20,a,1,1")
        self.assertIn("stopped after 6 rows", told)
        self.assertEqual(self.results(), [(0, 5)])
        self.assertEqual(self.results("other.jsonl"), [(0, None), (10, 16)])

    def test_joins_and_over_find_the_cells_of_their_rows(self):
        pairs = (
            "SELECT {} FROM 'in.csv' x JOIN 'in.csv' y ON x.k = y.k AND x.v < y.v"
            " AND y.t BETWEEN x.t AND x.t + INTERVAL '5' SECOND"
        )
        lagged = "SELECT {}, lag(w) OVER (PARTITION BY k ORDER BY t) FROM 'in.csv' x"
        for query, expected in [
            (pairs, [("x", "a")]),
            (lagged, [("x", "a", None), ("y", "a", "x")]),
        ]:
            self.shell("rm -rf state out.jsonl in.csv")
            self.write("in.csv", "t,k,v,w,z\n")
            self.serve(sql(query.format("x.k, x.w")) + " -o out.jsonl", "1,a,1,x,0")
            self.refused(sql(query.format("x.z")) + " -o out.jsonl --allow-changes", "the column z")
            self.refused(
                sql(
                    query.format("x.k, x.w")
                    .replace("x.k = y.k", "x.k = y.w")
                    .replace("BY k", "BY w")
                )
                + " -o out.jsonl",
                "the key",
            )
            self.serve(sql(query.format("x.w, x.k")) + " -o out.jsonl", "2,a,2,y,0", "9,b,1,1,0")
            self.assertEqual(self.results(), expected)

    def test_a_job_file_with_other_names_and_aggregates(self):
        def run(first, aggregates):
            self.write("job.yaml", TWO_WINDOWS.replace("FIRST", first).replace("AGG", aggregates))
            return "windrow run job.yaml"

        self.serve(run("tens", "s=sum(v), n=count()"), "1,a,1,1", "11,a,2,1")
        self.serve(run("each-ten", "rows=count(), s=sum( v )"), "12,a,4,1", "21,a,1,1")
        self.refused(run("tens", "s=sum(w), n=count()"), "vertex 'tens'", "--agg 'sum(w)'")
        self.serve(run("tens", "s=sum(v)") + " --allow-changes", "41,a,1,1")
        self.assertEqual(self.results(), [(0, 20, 6), (20, 40, 1)])

    def test_a_finished_job_is_refused_if_its_results_would_differ(self):
        self.append("in.csv", "1,a,1,1\n")
        job = f"{FLAGS.replace('--follow', '')} --fixed 10s -o out.csv --checkpoint state"
        self.shell(f"{job} --where 'v>=0'")
        self.assertIn(
            "finished already", self.shell(f"{job} --where 'v >= 0' --agg 'n=count()'")[1]
        )
        for change in ["--where 'v>=0' --having 'count > 1'", "--allow-changes"]:
            self.assert_refused(f"{job} {change}", 1, "another job", "has finished")


TWO_WINDOWS = """
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {name: job}
spec:
  watermark: {maxDelay: 0s}
  vertices:
    - name: in
      source: {file: {path: in.csv, time: t, timeFormat: s, follow: true}}
    - name: FIRST
      udf: {aggregate: {agg: "AGG"}, groupBy: {window: {fixed: {length: 10s}}}}
    - name: twenties
      udf: {aggregate: {agg: "max(s)"}, groupBy: {window: {fixed: {length: 20s}}}}
    - name: out
      sink: {file: {path: out.jsonl, timeOutput: s}}
  edges: [{from: in, to: FIRST}, {from: FIRST, to: twenties}, {from: twenties, to: out}]
"""


class ChangedColumns(ChangedJob):
    JOB = f"{FLAGS} --fixed 10s --allow-changes"

    def begin(self, output):
        self.write("in.csv", "t,v\n")
        self.serve(f"{self.JOB} {output}", "1,1", "11,1")
        return f"{self.JOB} {output} --agg 'count(), sum(v)'"

    def test_a_csv_file_is_set_aside(self):
        other = self.begin("-o out.csv")
        shutil.copytree(self.folder / "state", self.folder / "before")
        self.assertIn("out.csv' begins anew", self.serve(other, "21,2", "31,1"))
        (aside,) = self.folder.glob("out-until-*.csv")
        old = "window_start,window_end,count\n0,10,1\n"
        new = "window_start,window_end,count,sum_v\n10,20,1,\n20,30,1,2\n"
        self.assertEqual((aside.read_text(), self.read("out.csv")), (old, new))
        # This is the state after a crash before the changed job's first checkpoint.
        self.shell("rm -r state && cp -r before state")
        self.serve(other)
        self.assertEqual((aside.read_text(), self.read("out.csv")), (old, new))
        self.shell("rm -r state && cp -r before state")
        self.serve(f"{self.JOB} -o out.csv")
        self.assertEqual(self.read("out.csv"), old + "10,20,1\n20,30,1\n")
        self.assertFalse(aside.exists())

    def test_each_part_has_one_set_of_columns(self):
        self.write("in.csv", "t,v\n1,1\n11,1\n")
        job = f"{self.JOB} -o out.csv --roll-size 1M"
        process = self.start(f"exec {job} {SERVICE}")
        self.wait_until(lambda: "at line 4," in self.shown())
        process.kill()
        process.wait()
        self.assertIn("out-000002.csv' on differ", self.serve(f"{job} --agg 'max(v)'", "21,2"))
        self.assertEqual(self.read("out-000001.csv"), "window_start,window_end,count\n0,10,1\n")
        self.assertEqual(self.read("out-000002.csv"), "window_start,window_end,max_v\n10,20,\n")

    def test_parquet_parts(self):
        self.assertIn("differ from those before", self.serve(self.begin("-o out.parquet"), "21,2"))
        last = max(self.folder.glob("out-*.parquet")).name
        table = self.shell(f"windrow sql \"SELECT count, sum_v FROM '{last}'\"")[0]
        self.assertEqual(list(csv.reader(table.splitlines())), [["count", "sum_v"], ["1", ""]])


class Cures(ChangedJob):
    """The option that an error advises can be given to the job that it stopped."""

    JOB = "windrow aggregate in.csv --time t --fixed 1d --by k --agg 'sum(v)'"
    RESUMES = "-o out.csv --checkpoint state --checkpoint-every 1ns"
    ROW = "2024-01-01T00:00:00Z," + "a" * 200 + ",{}\n"

    def stop_at(self, line, advice, value=1, rows=3000):
        self.shell("rm -rf state out*")
        self.write("in.csv", "t,k,v\n" + self.ROW.format(value) * rows + line + "\n")
        self.assert_refused(f"{self.JOB} {self.RESUMES}", 1, advice)

    def test_cures_give_what_an_unbroken_run_gives(self):
        for line, cure in [
            ("2024-01-02T00:00:00Z,b", "--null-padding"),
            ("02.01.2024 10h00,b,1", "--time-format '%d.%m.%Y %Hh%M'"),
            ("01/02/2024,b,1", "--time-format %d/%m/%Y"),
            ("1704153600,b,1", "--time-format s"),
            ("Jan  2 10:00:00,b,1", "--year 2024"),
            ('2024-01-02T00:00:00Z,b,"1,5"', "--decimal comma"),
            (f"2024-01-02T00:00:00Z,b,{'1' * 45}", "--types v=float64"),
            ('2024-01-02T00:00:00Z,"b\\",\nc",1', "--escape '\\'"),
            ('2024-01-02T00:00:00Z,"b,1', "--quote none"),
        ]:
            with self.subTest(cure):
                self.stop_at(line, cure.split()[0])
                told = self.shell(f"{self.JOB} {self.RESUMES} {cure}")[1]
                self.assertRegex(told, "resuming.*after [1-9]")
                self.assertEqual(self.read("out.csv"), self.shell(f"{self.JOB} {cure}")[0])

    def test_a_cure_that_contradicts_the_rows_so_far_must_be_allowed(self):
        self.stop_at('2024-01-02T00:00:00Z,b,"1,5"', "--decimal", value="1.500")
        for cure in ["--decimal comma", "--input-tz Europe/Berlin"]:
            self.assert_refused(f"{self.JOB} {self.RESUMES} {cure}", 1, "--allow-changes")
        for cure in ["--types k=int64", "--delimiter ,"]:
            self.assert_refused(
                f"{self.JOB} {self.RESUMES} {cure} --allow-changes", 1, "another job"
            )
        self.shell(f"{self.JOB} {self.RESUMES} --decimal comma --allow-changes")
        self.assertIn(",b,1.5\n", self.read("out.csv"))

    def test_before_any_row_is_in_a_checkpoint_any_cure_is_free(self):
        self.stop_at("2024-07-02 10:00 BST,b,1", "--input-tz", rows=5)
        self.shell(f"{self.JOB} {self.RESUMES} --input-tz Europe/London")
        self.assertIn(",b,1\n", self.read("out.csv"))


class StateCommand(ChangedJob):
    def test_it_shows_a_running_job_and_changes_nothing(self):
        self.write("in.csv", "t,k,v\n1,a,1\n12,b,2\n")
        job = f"{FLAGS} --fixed 10s --by k --agg 'sum(v)' --where 'v > 0' -o out.csv {SERVICE}"
        process = self.start(f"exec {job}")
        self.wait_until(lambda: "in.csv: at line 4, watermark 1970-01-01T00:00:12Z" in self.shown())
        self.stop(process)
        self.shell("chmod 755 state")
        listing = self.shell("stat -c '%n %a %s %y' state state/*")
        shown = self.shell("windrow state state")[0]
        self.assertEqual(self.shell("stat -c '%n %a %s %y' state state/*"), listing)
        self.assertRegex(shown, r"is whole\.\nIt is in format 2, and its job has not finished")
        self.assertRegex(shown, r"windows \(window\): [1-9]\d+ bytes, 1 row given, watermark 1970")
        for line in ["--fixed '10s'", "the key k", "the condition v > 0", "--agg 'sum(v)'"]:
            self.assertIn(f"    {line}\n", shown)

        older, newest = sorted((self.folder / "state").glob("checkpoint-*"))
        newest.write_bytes(newest.read_bytes()[:-1])
        out, err = self.shell("windrow state state", 1)
        self.assertRegex(out, f"{newest.name}' is damaged.\n.*{older.name}' is whole")
        self.assertIn("fall back on the whole one", err)

    def test_format_1(self):
        for name, phrase in [("sliding", "--sliding"), ("graph", "the vertex")]:
            newest = max((PROJECT / "tests/stored/format-1" / name).rglob("checkpoint-*"))
            shown = self.shell(f"windrow state {newest.parent}")[0]
            self.assertRegex(shown, f"(?s)format 1.*Job\n.*{phrase}.*Inputs.*Operators.* bytes")

    def test_wrong_folders(self):
        self.assert_refused("windrow state nowhere", 2, "is no folder")
        self.assert_refused("windrow state .", 1, "holds no checkpoint")
        self.assertEqual(self.files(), [])
