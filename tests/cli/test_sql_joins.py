"""Joins, against a model that tries every pair of rows."""

import itertools
import json
import random
from collections import Counter
from typing import NamedTuple

from harness import SECONDS, ProgramTest

DELAY_S = 5
KINDS = ["INNER", "LEFT", "RIGHT", "FULL", "EXISTS", "NOT EXISTS"]


class Row(NamedTuple):
    id: int
    t: int
    k: int | None
    v: int


class Mode(NamedTuple):
    condition: str
    holds: object
    table: str = "'{}'"


def same_key(left, right):
    return left.k is not None and left.k == right.k


MODES = {
    "keys": Mode("l.k = r.k", same_key),
    "no keys": Mode("l.id = r.id + r.v - l.v", lambda a, b: a.id == b.id + b.v - a.v),
    "interval": Mode(
        "l.k = r.k AND r.t BETWEEN l.t - INTERVAL '2' SECOND AND l.t + INTERVAL '3' SECOND",
        lambda a, b: same_key(a, b) and -2 <= b.t - a.t <= 3,
    ),
    "later": Mode(
        "l.k = r.k AND r.t > l.t + INTERVAL '4' SECOND AND r.t < l.t + INTERVAL '9' SECOND",
        lambda a, b: same_key(a, b) and 4 < b.t - a.t < 9,
    ),
    "window": Mode(
        "l.k = r.k AND l.window_start = r.window_start AND l.window_end = r.window_end",
        lambda a, b: same_key(a, b) and a.t // 10 == b.t // 10,
        "(SELECT * FROM TABLE(TUMBLE(TABLE '{}', DESCRIPTOR(t), INTERVAL '10' SECOND)))",
    ),
}


def random_rows(count, seed, keys=4, per_second=2):
    """Rows that are out of order by less than the delay."""
    dice = random.Random(seed)
    return [
        Row(
            id=row,
            t=100 + row // per_second - dice.randrange(DELAY_S),
            k=None if dice.random() < 0.1 else dice.randrange(keys),
            v=dice.randrange(6),
        )
        for row in range(count)
    ]


def query(kind, mode, has_residual=False):
    left, right = (mode.table.format(name) for name in ["l.csv", "r.jsonl"])
    condition = mode.condition + (" AND l.v < r.v" if has_residual else "")
    if "EXISTS" in kind:
        return f"SELECT l.id FROM {left} l WHERE {kind} (SELECT * FROM {right} r WHERE {condition})"
    return f"SELECT l.id AS a, r.id AS b FROM {left} l {kind} JOIN {right} r ON {condition}"


def nested_loops(kind, lefts, rights, holds):
    pairs = [(a.id, b.id) for a in lefts for b in rights if holds(a, b)]
    found_left, found_right = {a for a, _ in pairs}, {b for _, b in pairs}
    if "EXISTS" in kind:
        return [str(a.id) for a in lefts if (a.id in found_left) == (kind == "EXISTS")]
    lines = [f"{a},{b}" for a, b in pairs]
    if kind in ("LEFT", "FULL"):
        lines += [f"{a.id}," for a in lefts if a.id not in found_left]
    if kind in ("RIGHT", "FULL"):
        lines += [f",{b.id}" for b in rights if b.id not in found_right]
    return lines


def as_of_query(kind="", sign=">="):
    return (
        f"SELECT l.id AS a, r.id AS b FROM 'l.csv' l ASOF {kind} JOIN 'r.jsonl' r"
        f" ON l.k = r.k AND l.t {sign} r.t"
    )


class JoinTest(ProgramTest):
    def write_tables(self, lefts, rights):
        lines = (f"{a.id},{a.t},{'' if a.k is None else a.k},{a.v}\n" for a in lefts)
        self.write("l.csv", "id,t,k,v\n" + "".join(lines))
        self.write("r.jsonl", "".join(json.dumps(b._asdict()) + "\n" for b in rights))

    def command(self, text, options=""):
        self.write("job.sql", text)
        return f"windrow run job.sql --time-format s --time-output s {options}"

    def sql(self, text, options=""):
        """The lines of the results, without their header."""
        return self.shell(self.command(text, options))[0].splitlines()[1:]

    def join_bytes(self):
        operators = json.loads(self.read("stats.json"))["operators"]
        return max(one["state_bytes"] for one in operators if one["kind"] == "join")


class Model(JoinTest):
    def check(self, text, expected):
        self.assertEqual(Counter(self.sql(text)), Counter(expected))
        streamed = self.sql(text, f"--delay {DELAY_S}s --on-late fail --threads 1")
        self.assertEqual(Counter(streamed), Counter(expected))
        self.assertEqual(self.sql(text, f"--delay {DELAY_S}s --threads 3"), streamed)

    def test_every_kind_and_mode(self):
        cases = itertools.product(MODES.items(), KINDS, [False, True])
        for seed, ((name, mode), kind, has_residual) in enumerate(cases):
            lefts, rights = random_rows(90, seed), random_rows(70, -seed - 1, keys=5)
            self.write_tables(lefts, rights)

            def holds(a, b, mode=mode, has_residual=has_residual):
                return mode.holds(a, b) and (a.v < b.v or not has_residual)

            with self.subTest(mode=name, kind=kind, has_residual=has_residual):
                self.check(
                    query(kind, mode, has_residual), nested_loops(kind, lefts, rights, holds)
                )

    def test_as_of_takes_the_last_of_the_latest_rows(self):
        for seed, (kind, sign) in enumerate(itertools.product(["", "LEFT"], [">=", ">"])):
            lefts = random_rows(1500, seed, keys=9, per_second=10)
            rights = random_rows(1300, -seed - 1, keys=8, per_second=10)
            self.write_tables(lefts, rights)
            expected = []
            for a in lefts:
                last = a.t if sign == ">=" else a.t - 1
                earlier = [(b.t, b.id) for b in rights if b.t <= last and same_key(a, b)]
                if earlier or kind:
                    expected.append(f"{a.id},{max(earlier)[1] if earlier else ''}")
            with self.subTest(kind=kind, sign=sign):
                self.check(as_of_query(kind, sign), expected)

    def test_a_table_joins_itself_while_it_streams(self):
        rows = random_rows(300, 1)
        self.write_tables(rows, [])
        for name, kind in itertools.product(["keys", "interval", "window"], KINDS[3:]):

            def holds(a, b, name=name):
                return MODES[name].holds(a, b) and a.v < b.v

            with self.subTest(mode=name, kind=kind):
                text = query(kind, MODES[name], True).replace("r.jsonl", "l.csv")
                self.check(text, nested_loops(kind, rows, rows, holds))

    def test_one_key_with_many_rows_in_any_order(self):
        dice = random.Random(2)
        lefts = [Row(row, dice.randrange(9000), 1, 0) for row in range(300)]
        rights = [Row(row, dice.randrange(9000), 1, 0) for row in range(3000)]
        self.write_tables(lefts, rights)
        expected = nested_loops("FULL", lefts, rights, MODES["interval"].holds)
        self.assertEqual(Counter(self.sql(query("FULL", MODES["interval"]))), Counter(expected))

    def test_more_results_than_fit_a_batch(self):
        rows = [Row(row, 100, 1, row % 3) for row in range(500)]
        self.write_tables(rows, rows)
        for name, delay in [("keys", ""), ("interval", "--delay 1s")]:
            expected = nested_loops("FULL", rows, rows, lambda a, b: a.v < b.v)
            got = self.sql(query("FULL", MODES[name], True), delay)
            self.assertEqual(Counter(got), Counter(expected))

    def test_a_window_after_a_join_misses_no_unmatched_row(self):
        lefts, rights = random_rows(300, 3), random_rows(300, 4, keys=9)
        self.write_tables(lefts, rights)
        mode = MODES["later"]
        counts = Counter()
        for a in lefts:
            counts[a.t // 10 * 10] += max(sum(mode.holds(a, b) for b in rights), 1)
        self.check(
            "SELECT time_bucket(INTERVAL '10 seconds', l.t) AS start, count(*) FROM 'l.csv' l"
            f" LEFT JOIN 'r.jsonl' r ON {mode.condition} GROUP BY ALL",
            [f"{start},{count}" for start, count in counts.items()],
        )


class Keys(JoinTest):
    def matches(self, left, right):
        return self.sql(
            f"SELECT l.id AS a, r.id AS b FROM '{left}' l JOIN '{right}' r ON l.k = r.k"
        )

    def test_numbers_meet_by_value_in_any_format(self):
        self.write("a.csv", "id,k\n1,7\n2,2.50\n3,\n4,9007199254740993\n")
        self.write("b.csv", "id,k\n1,7.0\n2,2.5\n3,\n4,9007199254740992\n")
        self.write("b.jsonl", '{"id":1,"k":7.0}\n{"id":2,"k":25e-1}\n{"id":3,"k":null}\n')
        self.write("c.jsonl", '{"id":1,"k":"7"}\n{"id":2,"k":"2.5"}\n{"id":3,"k":"seven"}\n')
        typed = "SELECT CAST(id AS BIGINT) AS id, CAST(k AS DOUBLE) AS k FROM 'b.jsonl'"
        self.sql(typed, "-o b.parquet")
        for other in ["b.csv", "b.jsonl", "c.jsonl", "b.parquet"]:
            with self.subTest(other):
                self.assertEqual(self.matches("a.csv", other), ["1,1", "2,2"])

    def test_codes_stay_apart(self):
        self.write("a.csv", "id,k\n1,007\n2,7\n3,A7\n")
        self.assertEqual(self.matches("a.csv", "a.csv"), ["1,1", "2,2", "3,3"])

    def test_ids_of_more_digits_than_a_number_stay_apart(self):
        keys = [*range(5000), 10**40 + 1, 10**40 + 2]
        self.write("a.csv", "id,k\n" + "".join(f"{at},{key}\n" for at, key in enumerate(keys)))
        self.assertEqual(self.matches("a.csv", "a.csv"), [f"{at},{at}" for at in range(len(keys))])

    def test_a_time_meets_its_text(self):
        self.write("a.csv", "id,k\n1,2024-01-01T01:00:00+01:00\n2,2024-01-02\n")
        self.write("b.csv", "id,k\n1,2024-01-01T00:00:00Z\n2,2024-01-02T00:00:00Z\n")
        typed = "(SELECT id, CAST(k AS TIMESTAMP) AS k FROM 'b.csv')"
        text = f"SELECT l.id AS a, r.id AS b FROM 'a.csv' l JOIN {typed} r ON l.k = r.k"
        self.assertEqual(self.shell(f'windrow sql "{text}"')[0], "a,b\n1,1\n2,2\n")

    def test_several_keys_and_long_ones(self):
        long = "x" * 40
        self.write("a.csv", f"id,k,j\n1,{long},1\n2,{long},2\n3,,1\n4,y,\n")
        text = "SELECT l.id AS a, r.id AS b FROM 'a.csv' l LEFT JOIN 'a.csv' r USING (k, j)"
        self.assertEqual(sorted(self.sql(text)), ["1,1", "2,2", "3,", "4,"])


class Rows(JoinTest):
    def test_a_late_row_is_counted_and_logged(self):
        lefts = [Row(0, 100, 1, 0), Row(1, 101, 1, 0), Row(2, 120, 1, 0), Row(3, 100, 1, 0)]
        self.write_tables(lefts, [Row(0, 100, 1, 0)])
        options = "--delay 1s --late late.csv --stats stats.json"
        self.assertEqual(self.sql(query("LEFT", MODES["interval"]), options), ["0,0", "1,0", "2,"])
        self.assertEqual(self.counts()["late"], 1)
        self.assertIn("l.csv,5,late", self.read("late.csv"))

    def test_a_bad_cell_of_a_stored_row_counts_only_where_it_is_used(self):
        self.write("a.csv", "k\n1\n2\n")
        self.write("b.csv", "k,v\n1,10\n2,20\n3,oops\n4,40\n")
        text = "SELECT sum(v) FROM 'a.csv' JOIN 'b.csv' USING (k)"
        self.assertEqual(self.sql(text), ["30"])
        self.append("a.csv", "3\n")
        self.assert_refused(self.command(text), 1, "b.csv, line 4", "oops")

    def test_state_stays_level(self):
        texts = [query("FULL", MODES["interval"]), query("LEFT", MODES["window"]), as_of_query()]
        peaks = []
        for count in [4_000, 24_000]:
            # The keys of the first two joins come and go.
            rows = [Row(row, row, row // 8, 0) for row in range(count)]
            few_keys = [row._replace(k=row.id % 9) for row in rows]
            for text, table in zip(texts, [rows, rows, few_keys], strict=True):
                self.write_tables(table, table)
                self.sql(text, "--delay 1s --stats stats.json --threads 1 -o out.csv")
                peaks.append(self.join_bytes())
        for short, long in zip(peaks[:3], peaks[3:], strict=True):
            self.assertLess(long, 2.5 * short)  # Queues of deadlines grow at first.

    def test_a_resumed_run_gives_the_same_bytes(self):
        self.write_tables(random_rows(6000, 5, keys=6), random_rows(6000, 6, keys=7))
        dice = random.Random(7)
        texts = [
            query("FULL", MODES["interval"], True),
            query("NOT EXISTS", MODES["window"]),
            query("FULL", Mode("l.id = r.id + r.v", None)),
            as_of_query("LEFT"),
        ]
        kills = 0
        for text in itertools.cycle(texts):
            command = self.command(text, "--delay 3s -o {0}.csv --late {0}.late.csv")
            self.shell(command.format("whole"))
            kills += self.finish_despite_kills(dice, command.format("broken"))
            self.shell("cmp whole.csv broken.csv && cmp whole.late.csv broken.late.csv")
            self.shell("rm broken.*")
            if text == texts[-1] and kills >= len(texts):
                break


class Lookups(ProgramTest):
    JOB = f"windrow aggregate in.csv {SECONDS} --fixed 10s --lookup sites.csv"

    def setUp(self):
        super().setUp()
        self.write("in.csv", "t,k,v\n1,a,1\n2,b,2\n3,a,3\n4,z,4\n")
        self.write("sites.csv", "k,site,gain,v\na,north,10,0\nb,south,100,0\n")

    def results(self, options):
        return self.shell(f"{self.JOB} {options}")[0].splitlines()[1:]

    def test_its_columns_serve_like_any_other(self):
        self.assertEqual(
            self.results("--on k --by site --let 'w=v*gain' --agg 'count(), sum(w)'"),
            ["0,10,,1,", "0,10,north,2,40", "0,10,south,1,200"],
        )
        self.assertEqual(self.results("--on k --where 'gain > 10'"), ["0,10,1"])

    def test_keys_with_other_names_and_computed_ones(self):
        self.write("sites.csv", "code,number,site\nA,1,north\nA,3,east\n")
        self.assertEqual(
            self.results("--let 'u=upper(k)' --on u=code,v=number --by site"),
            ["0,10,,2", "0,10,east,1", "0,10,north,1"],
        )

    def test_assign_adds_the_other_columns(self):
        out, _ = self.shell(self.JOB.replace("aggregate", "assign") + " --on k")
        self.assertEqual(
            out.splitlines()[:2], ["t,k,v,site,gain,window_start,window_end", "1,a,1,north,10,0,10"]
        )

    def test_types_are_declared_for_either_file(self):
        options = "--on k --types gain=float,v=float --agg 'sum(gain), sum(v)'"
        self.assertEqual(self.results(options), ["0,10,120.0,10.0"])

    def test_it_is_printed_as_sql(self):
        for on in ["k", "k=k"]:
            options = f"--on {on} --by site --let 'w=gain*2' --agg 'sum(w)'"
            self.write("sites.csv", "k,site,gain\na,north,10\nb,south,100\n")
            printed = self.shell(f"{self.JOB} {options} --print-sql")[0]
            out, _ = self.shell(printed)
            self.assertEqual(out.splitlines()[1:], self.results(options), printed)

    def test_mistakes(self):
        self.assert_refused(self.JOB, 2, "--lookup needs --on")
        self.assert_refused("windrow aggregate in.csv --global --on k", 2, "--on needs --lookup")
        self.assert_refused(f"{self.JOB} --on k=key", 2, "key", "sites.csv")
        self.assert_refused(f"{self.JOB} --on k,", 2, "--on")
        self.assert_refused(f"{self.JOB} --on k -o sites.csv", 2, "sites.csv")

    def test_a_service_reads_a_changed_file_again_and_resumes_with_another(self):
        service = (
            f"exec {self.JOB} --on k --by site --follow --delay 0s --checkpoint state -o out.csv"
        )
        self.append("in.csv", "10,a,1\n")
        process = self.start(service)
        self.wait_for_text("out.csv", "0,10,south,1")
        self.write("new.csv", "site,k\nwest,a\n")
        (self.folder / "new.csv").replace(self.folder / "sites.csv")
        while "sites.csv has changed" not in self.next_line(process.stderr):
            pass
        self.append("in.csv", "11,a,1\n12,b,1\n20,a,1\n")
        self.wait_for_text("out.csv", "10,20,west,1")
        self.stop(process)

        self.write("sites.csv", "k,site\na,east\n")
        self.append("in.csv", "21,a,1\n30,a,1\n")
        process = self.start(service)
        self.wait_for_text("out.csv", "20,30,west,1")
        self.stop(process)
        self.assertEqual(
            self.read("out.csv").splitlines()[4:],
            ["10,20,,1", "10,20,north,1", "10,20,west,1", "20,30,east,1", "20,30,west,1"],
        )


class Sources(JoinTest):
    def test_a_table_that_ends_beside_one_that_does_not(self):
        self.write("old.csv", "t\n15\n1\n2\n")
        text = (
            "SELECT time_bucket(INTERVAL '10 seconds', t) AS start, count(*) AS n"
            " FROM (SELECT t FROM 'old.csv' UNION ALL SELECT t FROM '-') GROUP BY ALL"
        )
        process = self.start(self.command(text, "--delay 20s"))
        process.stdin.write(b"t\n3\n4\n35\n")
        process.stdin.flush()
        self.assertEqual([self.next_line(process.stdout) for _ in range(2)], ["start,n", "0,4"])

    def test_each_table_has_its_own_delay(self):
        tables = "".join(
            f"CREATE TABLE {name} (t TIMESTAMP(3), WATERMARK FOR t AS t - INTERVAL '{delay}' SECOND)"
            f" WITH ('connector' = 'filesystem', 'path' = '{name}.csv', 'format' = 'csv');"
            for name, delay in [("a", 1), ("b", 60)]
        )
        text = "SELECT a.t AS x, b.t AS y FROM a FULL JOIN b ON a.t BETWEEN b.t AND b.t + INTERVAL '0' SECOND"
        self.write("a.csv", "100\n101\n130\n110\n")
        self.write("b.csv", self.read("a.csv"))
        self.assertEqual(sorted(self.sql(tables + text)), [",110", "100,100", "101,101", "130,130"])
