"""OVER, ORDER BY, LIMIT and unnest, on seeded random tables and against a naive model."""

import csv
import io
import itertools
import json
import random
import shlex
import statistics
from datetime import datetime, timedelta
from decimal import Decimal

from harness import ProgramTest

START = datetime.fromisoformat("2026-01-01T00:00:00")
COLUMNS = ["id", "ts", "k", "v", "name"]
DELAY = "--delay 4s"


def events(count, seed, keys=lambda row: range(4), per_second=2):
    """Rows up to 3 s out of order, with ties, nulls, and pauses in which every frame empties."""
    dice = random.Random(seed)
    return [
        {
            "id": row,
            "ts": row // per_second + row // (40 * per_second) * 30 + dice.randrange(4),
            "k": f"k{dice.choice(keys(row))}",
            "v": None if dice.random() < 0.2 else dice.randint(-12, 12),
            "name": dice.choice(["a", "a long name that goes on ", "b"]) + dice.choice("abc"),
        }
        for row in range(count)
    ]


def time_text(seconds):
    return f"{START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}Z"


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"ts": time_text(row["ts"])} for row in rows)
    return text.getvalue()


def in_order(rows, order):
    for key in reversed(order.split(", ")):
        name = key.split()[0]
        nulls = [row for row in rows if row[name] is None]
        others = [row for row in rows if row[name] is not None]
        others.sort(key=lambda row, name=name: row[name], reverse=" desc" in key)
        rows = nulls + others if "nulls first" in key else others + nulls
    return rows


class Partition:
    def __init__(self, rows, order):
        self.rows = in_order(rows, order)
        names = [key.split()[0] for key in order.split(", ")]
        groups = itertools.groupby(self.rows, lambda row: [row[name] for name in names])
        self.peers = [number for number, (_, group) in enumerate(groups) for _ in group]
        self.times = [row["ts"] * (-1 if " desc" in order else 1) for row in self.rows]
        self.values = [row["v"] for row in self.rows]

    def frame(self, at, unit, start, end):
        is_timed = unit == "range" and (start or end)
        places = range(len(self.rows)) if unit == "rows" else self.times if is_timed else self.peers
        return [
            value
            for value, place in zip(self.values, places, strict=True)
            if (start is None or place >= places[at] + start)
            and (end is None or place <= places[at] + end)
        ]

    def rank(self, at):
        return self.peers.index(self.peers[at]) + 1


def known(values):
    return [value for value in values if value is not None]


def nth(values, index, default=None):
    return values[index] if -len(values) <= index < len(values) else default


def of_known(function, least=1):
    return lambda values: function(known(values)) if len(known(values)) >= least else None


OF_FRAME = {
    "count(*)": len,
    "count(v)": of_known(len, 0),
    "count(distinct v)": of_known(lambda values: len(set(values)), 0),
    "sum(v)": of_known(sum),
    "avg(v)": of_known(statistics.mean),
    "min(v)": of_known(min),
    "max(v)": of_known(max),
    "stddev(v)": of_known(statistics.stdev, 2),
    "median(v)": of_known(statistics.median),
    "last(v)": of_known(lambda values: values[-1]),
    "first_value(v)": lambda values: nth(values, 0),
    "last_value(v)": lambda values: nth(values, -1),
    "nth_value(v, 3)": lambda values: nth(values, 2),
    "first_value(v ignore nulls)": lambda values: nth(known(values), 0),
    "last_value(v ignore nulls)": lambda values: nth(known(values), -1),
}
NEIGHBOURS = {
    "lag(v)": lambda p, at: nth(p.values[:at], -1),
    "lag(v, 3, 99)": lambda p, at: nth(p.values[:at], -3, 99),
    "lag(v, 2 ignore nulls)": lambda p, at: nth(known(p.values[:at]), -2),
    "lead(v, 2, id)": lambda p, at: nth(p.values[at + 1 :], 1, p.rows[at]["id"]),
    "lead(v ignore nulls)": lambda p, at: nth(known(p.values[at + 1 :]), 0),
}
RANKINGS = {
    "row_number()": lambda p, at: at + 1,
    "rank()": Partition.rank,
    "dense_rank()": lambda p, at: p.peers[at] + 1,
}
SHARES = {
    "percent_rank()": lambda p, at: (p.rank(at) - 1) / max(len(p.rows) - 1, 1),
    "cume_dist()": lambda p, at: len(p.frame(at, "range", None, 0)) / len(p.rows),
    "ntile(4)": lambda p, at: sorted(index % 4 + 1 for index in range(len(p.rows)))[at],
}


def bound_text(unit, distance, side):
    if distance is None:
        return f"unbounded {side}"
    length = abs(distance) if unit == "rows" else f"interval '{abs(distance)}' second"
    side = "preceding" if distance < 0 else "following"
    return f"{length} {side}" if distance else "current row"


def framed(call, unit, start, end):
    """A call's frame clause, and its model."""
    bounds = bound_text(unit, start, "preceding"), bound_text(unit, end, "following")
    clause = "{} between {} and {}".format(unit, *bounds)
    return call, clause, lambda p, at: OF_FRAME[call](p.frame(at, unit, start, end))


def random_functions(dice, order, has_end):
    """Some calls over two frames. With `has_end`, each could run on endless input."""
    functions = []
    for _ in range(2):
        unit = dice.choice(["rows", "range"])
        has_offsets = unit == "rows" or order in ("ts", "ts desc")
        start, end = sorted(dice.choices([-9, -3, -1, 0, 0, 2, 6] if has_offsets else [0], k=2))
        start = None if dice.random() < 0.3 else start
        end = None if dice.random() < 0.3 and not has_end else end
        functions += [framed(call, unit, start, end) for call in dice.sample(list(OF_FRAME), 5)]
    others = NEIGHBOURS if has_end else NEIGHBOURS | RANKINGS | SHARES
    return functions + [
        (call, "", others[call]) for call in dice.sample(list(others), dice.choice([0, 3]))
    ]


def partitions_of(rows, key_of, order):
    groups = {}
    for row in rows:
        groups.setdefault(key_of(row), []).append(row)
    return [Partition(group, order) for group in groups.values()]


PARTITIONS = {
    "partition by k": lambda row: row["k"],
    "": lambda row: 0,
    "partition by time_bucket(interval '20 seconds', ts), k": lambda row: (
        row["ts"] // 20,
        row["k"],
    ),
}


class SqlTest(ProgramTest):
    def output(self, query, options=""):
        return self.shell(f"windrow sql {shlex.quote(query)} {options}")[0]

    def table(self, query, options=""):
        return list(csv.reader(io.StringIO(self.output(query, f"--format csv {options}"))))[1:]

    def numbers(self, query, options=""):
        rows = self.table(query, options)
        return [[round(float(cell), 9) if cell else None for cell in row] for row in rows]

    def operator(self, kind):
        return next(
            one for one in json.loads(self.read("stats.json"))["operators"] if one["kind"] == kind
        )


class AgainstTheModel(SqlTest):
    def check(self, rows, keys, order, functions, options):
        calls = [f"{call} over ({keys} order by {order} {frame})" for call, frame, _ in functions]
        query = f"select id, {', '.join(calls)} from 'in.csv'"
        expected = {}
        for partition in partitions_of(rows, PARTITIONS[keys], order):
            for at, row in enumerate(partition.rows):
                values = [model(partition, at) for _, _, model in functions]
                expected[row["id"]] = [None if v is None else round(v, 9) for v in values]
        self.write("in.csv", as_csv(rows))
        for option in options:
            found = self.numbers(query, option)
            self.assertEqual(sorted(row[0] for row in found), sorted(expected), query)
            for id_, *values in found:
                self.assertEqual(values, expected[id_], f"row {id_} of {query} {option}")

    def test_frames_in_time_order_with_and_without_a_watermark(self):
        for seed in range(24):
            dice = random.Random(seed)
            order = dice.choice(["ts", "ts", "ts, name desc"])
            keys = dice.choice(["partition by k", "partition by k", ""])
            with self.subTest(seed):
                self.check(
                    events(170, seed), keys, order, random_functions(dice, order, True), ["", DELAY]
                )

    def test_frames_and_rankings_of_whole_partitions(self):
        orders = ["ts", "ts desc", "v", "v desc nulls first, name", "name, v desc"]
        for seed in range(30):
            dice = random.Random(seed)
            order, keys = dice.choice(orders), dice.choice(list(PARTITIONS))
            with self.subTest(seed):
                self.check(
                    events(170, seed),
                    keys,
                    order,
                    random_functions(dice, order, False),
                    [dice.choice(["", DELAY])],
                )

    def test_top_ranks(self):
        rows = events(1500, 1)
        self.write("in.csv", as_csv(rows))
        dice = random.Random(2)
        for (call, rank), top in itertools.product(RANKINGS.items(), [1, 3, 50]):
            order, keys = (
                dice.choice(["v desc", "name, v", "ts desc"]),
                dice.choice(list(PARTITIONS)),
            )
            query = f"select id, {call} over ({keys} order by {order}) as place from 'in.csv' qualify place <= {top}"
            expected = [
                [row["id"], rank(partition, at)]
                for partition in partitions_of(rows, PARTITIONS[keys], order)
                for at, row in enumerate(partition.rows)
                if rank(partition, at) <= top
            ]
            self.assertEqual(sorted(self.numbers(query, DELAY)), sorted(expected), query)

    def test_sorting_is_by_value_and_stable(self):
        rows = events(3000, 3)
        self.write("in.csv", as_csv(rows))
        for order, options in [
            ("v", ""),
            ("name desc, v desc nulls first", ""),
            ("k, name, ts desc", ""),
            ("ts", ""),
            ("ts, v desc", DELAY),
        ]:
            expected = [[row["id"]] for row in in_order(rows, order)]
            query = f"select id from 'in.csv' order by {order}"
            self.assertEqual(self.numbers(query, options), expected, order)
            self.assertEqual(self.numbers(f"{query} limit 70 offset 5", options), expected[5:75])

    def test_numbers_of_every_form_sort_together(self):
        ordered = [
            "-1e300",
            "-2",
            "-0.5",
            "0",
            "0.10",
            "9",
            "10",
            "9007199254740992",
            "9007199254740993",
            "1e20",
        ]
        cells = random.Random(1).sample(ordered * 40, 400)
        self.write("in.csv", "x\n" + "\n".join(cells) + "\n")
        self.assertEqual(
            [Decimal(x) for [x] in self.table("select * from 'in.csv' order by x")],
            [Decimal(x) for x in ordered for _ in range(40)],
        )

    def test_aggregates_of_times_take_the_sort_key(self):
        self.write("in.csv", "ts\n" + "".join(time_text(t) + "\n" for t in (0, 3, 1, 9)))
        query = "select span() over w, max_gap() over w from 'in.csv' window w as (order by ts rows 2 preceding)"
        for options in "", DELAY:
            self.assertEqual(self.numbers(query, options), [[0, None], [1, 1], [3, 2], [8, 6]])

    def test_null_times_are_peers_in_a_range(self):
        self.write("in.csv", f"id,ts\n1,\n2,{time_text(0)}\n3,\n4,{time_text(1)}\n")
        window = "order by ts desc range between interval '1' second preceding and current row"
        self.assertEqual(
            self.numbers(f"select id, count(*) over ({window}) from 'in.csv' order by id"),
            [[1, 2], [2, 2], [3, 2], [4, 1]],
        )


RECENT = "partition by k order by ts range between interval '5' second preceding and"
SESSIONS = "table(session(table 'in.csv' partition by k, descriptor(ts), interval '2' second))"
STREAMS = [
    f"select id, name, count(*) over ({RECENT} current row), avg(v / 7) over ({RECENT} interval '2' second following), median(v) over ({RECENT} current row) from 'in.csv'",
    "select id, lead(name) over w, last_value(v ignore nulls) over w, sum(v) over w from 'in.csv' window w as (partition by k order by ts, name)",
    "select id, name from 'in.csv' qualify rank() over (partition by time_bucket(interval '1 minute', ts), k order by v) <= 2",
    "select * from 'in.csv' order by ts, name limit 12000",
    f"select time_bucket(interval '10 seconds', window_start) as t, count(*), sum(n) from (select window_start, count(*) as n from {SESSIONS} group by k, window_start, window_end) group by t",
    "select time_bucket(interval '10 seconds', ts) as t, sum(later) from (select ts, lead(v) over (partition by k order by ts) as later from 'in.csv') group by t",
]


class Streams(SqlTest):
    def test_threads_watermarks_and_resuming_do_not_show(self):
        """A bad row stops the first run, and the second goes on from the checkpoint before it."""
        lines = as_csv(events(16_000, 1, lambda row: range(30), 20)).splitlines(keepends=True)
        lines.insert(11_000, "0,soon,k0,0,a\n")
        self.write("in.csv", "".join(lines))
        for query in STREAMS:
            with self.subTest(query):
                skipping = f"{DELAY} --on-error skip"
                whole = self.output(
                    query, f"{skipping} --threads 1 --stats stats.json --format csv"
                )
                self.assertEqual(self.counts()["late"], 0)
                undelayed = self.output(query, "--on-error skip --threads 3 --format csv")
                self.assertTrue(sorted(undelayed.splitlines()) == sorted(whole.splitlines()))
                command = f"windrow sql {shlex.quote(query)} -o out.csv --checkpoint state"
                self.shell(f"rm -rf state out.csv; {command} {DELAY} --checkpoint-every 1ns", 1)
                self.assertRegex(
                    self.shell(f"{command} {skipping} --threads 3")[1], "resuming.*after [1-9]"
                )
                self.assertTrue(self.read("out.csv") == whole)

    def test_state_stays_level(self):
        for query in (
            STREAMS[0],
            STREAMS[2],
            "select id from 'in.csv' qualify row_number() over (order by id desc) <= 3",
        ):
            peaks = []
            for count in 30_000, 90_000:
                self.write(
                    "in.csv",
                    as_csv(events(count, 1, lambda row: range(row // 50, row // 50 + 3), 20)),
                )
                self.output(query, f"{DELAY} --threads 1 --stats stats.json")
                peaks.append(self.operator("over")["state_bytes"])
            self.assertLess(0, peaks[0])
            self.assertLess(peaks[1], 1.5 * peaks[0], query)

    def test_a_row_is_given_as_soon_as_its_frame_is_complete(self):
        window = "order by ts range between current row and interval '2' second following"
        query = f"select id, count(*) over ({window}) from '-'"
        process = self.start(f"windrow sql {shlex.quote(query)} --delay 0s --format csv")
        process.stdin.write(
            ("id,ts\n" + "".join(f"{t},{time_text(t)}\n" for t in (0, 1, 2, 3))).encode()
        )
        process.stdin.flush()
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,3")
        self.assertEqual(
            process.communicate(f"4,{time_text(3)}\n".encode())[0], b"1,4\n2,3\n3,2\n4,2\n"
        )

    def test_late_rows_are_logged(self):
        self.write("in.csv", "id,ts\n" + "".join(f"{t},{time_text(t)}\n" for t in (5, 6, 9, 7, 8)))
        query = "select id, lag(id) over (order by ts) from 'in.csv'"
        self.assertEqual(
            self.numbers(query, "--delay 1s --late late.csv"), [[5, None], [6, 5], [8, 6], [9, 8]]
        )
        self.assertIn(
            f"in.csv,5,late,{time_text(7)}", self.read("late.csv").replace(".000000000", "")
        )

    def test_a_sum_that_does_not_fit_is_an_error(self):
        self.write("in.csv", f"v\n{2**62}\n{2**62}\n")
        self.assert_refused(
            "windrow sql \"select sum(v) over () from 'in.csv'\"", 1, "does not fit"
        )


class Limits(SqlTest):
    def test_it_ends_a_run_on_endless_input(self):
        self.write("in.csv", as_csv(events(100, 1)))
        self.assertEqual(
            self.numbers("select id from 'in.csv' limit 2 offset 1", "--follow"), [[1], [2]]
        )
        self.assertEqual(self.numbers("select id from 'in.csv' limit 0", "--follow"), [])
        self.assertEqual(
            self.numbers("select count(*) from (select id from 'in.csv' limit 7)"),
            [[7]],
        )
        process = self.start("windrow sql \"select id from '-' limit 1\" --format csv")
        process.stdin.write(b"id,k\n1,a\n2,b\n")
        process.stdin.flush()
        self.assertEqual(process.stdout.read(), b"id\n1\n")
        self.assertEqual(process.wait(), 0)

    def test_only_bad_rows_before_its_end_count(self):
        self.write("in.csv", "v\n" + "1\n" * 2000 + "x\n" + "1\n" * 200_000)
        query = "select v + 1 from 'in.csv' limit {}".format
        for threads in 1, 3:
            self.assertEqual(len(self.table(query(2000), f"--threads {threads}")), 2000)
            self.assert_refused(f'windrow sql "{query(2001)}" --threads {threads}', 1, "line 2002")


class Others(SqlTest):
    def test_no_rows_give_one_result(self):
        self.write("in.csv", "k,v\na,1\n")
        query = "select count(*), sum(v), median(v) from 'in.csv' where v > {}".format
        self.assertEqual(self.numbers(query(5)), [[0, None, None]])
        self.assertEqual(self.numbers(query(0)), [[1, 1, 1]])
        self.assertEqual(self.numbers(query(5) + " group by k"), [])

    def test_lists_can_be_keys_and_arguments(self):
        self.write("in.csv", "path\na/b\nc\na/b\n")
        parts = "(select split(path, '/') as parts from 'in.csv')"
        grouped = self.table(f"select parts, first(parts), count(*) from {parts} group by parts")
        self.assertEqual(grouped, [['["a","b"]', '["a","b"]', "2"], ['["c"]', '["c"]', "1"]])
        query = f"select count(*) over (partition by parts) as n, last(parts) over (partition by parts) from {parts} order by n"
        self.assertEqual(
            self.table(query), [["1", '["c"]'], ["2", '["a","b"]'], ["2", '["a","b"]']]
        )

    def test_times_can_be_subtracted_after_waiting(self):
        rows = "ts\n" + "".join(time_text(t) + "\n" for t in (0, 5, 2))
        self.write("in.csv", rows)
        query = "select ts - lag(ts) over (order by ts) from 'in.csv'"
        self.assertEqual(self.numbers(query, DELAY)[1:], [[2], [3]])
        command = f"windrow sql {shlex.quote(query.replace('in.csv', '-'))} {DELAY} --format csv"
        self.assertEqual(self.shell(command, stdin=rows)[0].split()[-2:], ["2", "3"])

    def test_unnest(self):
        lists = [[{"n": 1}, {"n": 2.5}], [], None, [{"m": 0}]]
        self.write(
            "in.jsonl",
            "".join(
                json.dumps({"id": i, "items": items, "tags": [i, 7]}) + "\n"
                for i, items in enumerate(lists)
            ),
        )
        self.assertEqual(
            self.numbers("select id, item.n from 'in.jsonl' cross join unnest(items) as t(item)"),
            [[0, 1], [0, 2.5], [3, None]],
        )
        self.assertEqual(
            self.numbers("select sum(tag) from (select unnest(tags) as tag from 'in.jsonl')"),
            [[34]],
        )
        self.assertEqual(
            self.numbers("select unnest(ids) from (select collect(id) as ids from 'in.jsonl')"),
            [[0], [1], [2], [3]],
        )
        self.assert_refused(
            "windrow sql \"select unnest(id) from 'in.jsonl'\"", 1, "line 1", "is no list"
        )
