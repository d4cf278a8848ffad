"""What SQL's names and clauses mean, when results come, and what is refused."""

import json
import shlex

from harness import ProgramTest

EVENTS = """\
id,ts,k,v
1,2026-01-01T00:00:01Z,a,10
2,2026-01-01T00:00:04Z,b,9
3,2026-01-01T00:00:12Z,a,007
4,2026-01-01T00:00:25Z,a,
"""
TEN = "INTERVAL '10' SECOND"
TUMBLE = f"TUMBLE(TABLE 'e.csv', DESCRIPTOR(ts), {TEN})"


def command(query, options=""):
    return f"windrow sql {shlex.quote(query)} {options}"


class SqlTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("e.csv", EVENTS)
        self.write("names.csv", "k,name\na,Ann\nc,Cy\n")

    def assert_gives(self, query, lines, options=""):
        out, _ = self.shell(command(query, f"--format csv {options}"))
        self.assertEqual(out.replace("2026-01-01T00:", "").split(), lines.split(), query)


class Names(SqlTest):
    def test_a_column_goes_before_an_alias_in_where_but_not_in_order_by(self):
        self.assert_gives("select -v as v from 'e.csv' where v > 8 order by v", "v -10 -9")

    def test_an_alias_serves_later_items_and_clauses(self):
        self.assert_gives("select v + 1 as w, w * 2 as x from 'e.csv' where w > 10", "w,x 11,22")
        self.assert_gives("select k, sum(v) as v from 'e.csv' group by 1 having v > 9", "k,v a,17")

    def test_columns_pass_through_as_they_were_written(self):
        self.assert_gives("select V from 'e.csv' e where E.id = 3", "V 007")
        self.assert_gives("select * from 'e.csv' order by v limit 1", "id,ts,k,v 3,00:12Z,a,007")

    def test_columns_of_csv_have_types_and_strings_of_json_stay_text(self):
        self.write("t.csv", "n,code,at,day\n1.50,007,2026-01-01 09:00:00,2026-01-01\n")
        self.write("t.jsonl", '{"n": "15", "at": "2026-01-01T10:00:00+01:00"}\n')
        at = "2026-01-01T09:00:00Z"
        row = {"n": 1.5, "code": "007", "at": at, "day": "2026-01-01"}
        for query, expected in [
            ("select * from 't.csv'", row),
            ("select * from '-'", row),
            ("select distinct n, code, at, day from 't.csv'", row),
            ("select n, at from 't.jsonl'", {"n": "15", "at": at}),
            ("select n from 't.jsonl' group by n", {"n": "15"}),
        ]:
            out, _ = self.shell(command(query, "--format jsonl < t.csv"))
            self.assertEqual(json.loads(out), expected, query)

    def test_integers_stay_integers_in_parquet(self):
        self.write("n.jsonl", '{"id": 9007199254740993}\n')
        for table, first in [("n.jsonl", 9007199254740993), ("e.csv", 1)]:
            self.shell(command(f"select id from '{table}' limit 1", "-o out.parquet"))
            self.assert_gives("select id from 'out.parquet'", f"id {first}")

    def test_a_late_fraction_in_a_column_of_integers_is_kept(self):
        self.write("n.csv", "n\n" + "1\n" * 3000 + "2.5\n")
        self.assert_gives("select n, coalesce(n, 0) as m from 'n.csv' where n > 1", "n,m 2.5,2.5")
        self.assert_gives("select n from 'n.csv' group by n order by n", "n 1 2.5")

    def test_numbers_are_one_key_however_they_are_spelled(self):
        self.write("n.csv", "n\n1\n1.0\n2.5\n01\n")
        self.assert_gives(
            "select n, count(*) as c from 'n.csv' group by n order by c desc limit 1", "n,c 1,2"
        )

    def test_times_in_text_can_be_compared_and_subtracted_at_once(self):
        self.write("t.csv", "a,b\n2026-01-01T00:00:01Z,2026-01-01T00:00:05Z\n")
        self.assert_gives("select sum(b - a) as s from 't.csv' where b > a", "s 4")
        live = command("select b - a as s from '-' where b > a", "--delay 1h")
        self.assert_refused(f"cat t.csv | {live}", 1, "--types 'b=timestamp'")
        declared = f"cat t.csv | {live} --types 'a=timestamp, b=timestamp'"
        self.assertEqual(self.shell(declared)[0], "s\n4\n")

    def test_a_stray_first_date_leaves_a_live_column_one_of_numbers(self):
        live = command("select v + 1 as w from '-' where v > 1", "--delay 1h --on-error skip")
        self.assertEqual(self.shell(live, stdin="v\n2026-01-01\n2\n3\n")[0], "w\n3\n4\n")

    def test_columns_that_differ_only_in_case_stay_apart(self):
        self.write("c.csv", "a,A\n1,10\n1,20\n")
        self.assert_gives("""select sum(a) as x, sum("A") as y from 'c.csv'""", "x,y 2,30")
        self.assert_gives(
            """select distinct a as x, "A" as y from 'c.csv' order by "A" desc""", "x,y 1,20 1,10"
        )
        self.assert_refused(command("""select "A" from 'c.csv' group by a"""), 2, "GROUP BY")

    def test_a_sum_with_a_date_needs_a_unit(self):
        self.write("d.csv", "d\n2026-01-01\n")
        for value, cure in {
            "cast(d as date) + 7": "INTERVAL",
            "date '2026-02-01' - cast(d as date)": "date_diff",
        }.items():
            self.assert_refused(command(f"select {value} from 'd.csv'"), 2, cure)

    def test_a_star_keeps_fields_that_appear_late(self):
        self.write("j.jsonl", '{"a": 1}\n' * 30000 + '{"a": 2, "b": [5, 6]}\n')
        query = "select *, a * 2 as c from (select * from 'j.jsonl' where a > 1)"
        out, _ = self.shell(command(query, "--format jsonl"))
        self.assertEqual(json.loads(out), {"a": 2, "b": [5, 6], "c": 4})
        self.assert_gives("select b[1] as first from 'j.jsonl' where a = 2", "first 5")

    def test_using_gives_its_column_once(self):
        self.assert_gives(
            "select * exclude (ts, v) from 'e.csv' full join 'names.csv' using (k) "
            "where id is null or id = 2 order by k",
            "id,k,name 2,b, ,c,Cy",
        )

    def test_names_that_repeat_are_numbered(self):
        self.assert_gives(
            "select e.k, names.k from 'e.csv', 'names.csv' where e.k = names.k limit 1", "k,k_1 a,a"
        )

    def test_a_with_query_hides_a_view_and_may_name_its_columns(self):
        self.assert_gives(
            "create view t as select id from 'e.csv'; "
            "with t(n) as (select id * 2 from t) select max(n) as n from t",
            "n 8",
        )

    def test_union_removes_duplicates_only_from_what_precedes_it(self):
        one = "select k from 'names.csv'"
        self.assert_gives(f"{one} union {one} union all {one} order by 1", "k a a c c")

    def test_distinct_is_ordered_by_what_it_selects(self):
        self.assert_gives(
            "select distinct upper(e.k) as u from 'e.csv' e order by upper(k) desc", "u B A"
        )
        self.assert_refused(command("select distinct k from 'e.csv' order by v"), 2, "DISTINCT")

    def test_first_value_is_also_an_aggregate(self):
        self.assert_gives("select k, last_value(id) as id from 'e.csv' group by k", "k,id a,4 b,2")

    def test_the_time_since_the_last_row(self):
        for table, options in [("e.csv", ""), ("-", "--delay 0s < <(cat e.csv)")]:
            query = f"select ts - lag(ts) over (order by ts) as s from '{table}' order by ts"
            self.assert_gives(query + " limit 2 offset 1", "s 3 8", options)

    def test_unnest(self):
        self.write("l.jsonl", '{"n": 1, "l": ["x", "y"]}\n{"n": 2, "l": []}\n')
        self.assert_gives("select n, unnest(l) as i from 'l.jsonl'", "n,i 1,x 1,y")
        query = "select n, i from 'l.jsonl' left join unnest(l) as t(i) on true"
        self.assert_gives(query, "n,i 1,x 1,y 2,")


class Windows(SqlTest):
    def test_a_condition_on_the_bounds_keeps_the_slices(self):
        query = (
            f"select window_end, count(*) as n from HOP(TABLE 'e.csv', DESCRIPTOR(ts), {TEN}, "
            "INTERVAL '1' DAY) where window_end <= timestamp '2026-01-01 00:00:20' group by 1"
        )
        self.assert_gives(query, "window_end,n 00:10Z,2 00:20Z,3", "--stats stats.json")
        operators = json.loads(self.read("stats.json"))["operators"]
        self.assertEqual(sum(one["kind"] == "window" for one in operators), 1)

    def test_an_aggregate_may_use_the_bounds(self):
        query = f"select max(ts - window_start) as s from {TUMBLE} group by window_start"
        self.assert_gives(query, "s 4 2 5")

    def test_where_does_not_split_a_session(self):
        query = (
            "select window_start, window_end, count(*) as n from SESSION(TABLE 'e.csv', "
            "DESCRIPTOR(ts), INTERVAL '8' SECOND) where k = 'a' group by 1, 2"
        )
        self.assert_gives(query, "window_start,window_end,n 00:01Z,00:20Z,2 00:25Z,00:33Z,1")

    def test_cumulating_windows_grouped_by_their_start_alone_are_one_group(self):
        query = (
            f"select count(*) as n from CUMULATE(TABLE 'e.csv', DESCRIPTOR(ts), {TEN}, "
            "INTERVAL '30' SECOND) group by window_start"
        )
        self.assert_gives(query, "n 9")

    def test_a_trigger_adds_the_columns_of_its_panes(self):
        self.assert_gives(
            "select count(*) as n from 'e.csv'",
            "n,pane_index,pane_timing,pane_last 3,0,early,false 4,1,on_time,true",
            "--trigger 'watermark(early=count(3))'",
        )

    def test_a_table_whose_time_is_not_used_has_no_late_rows(self):
        self.append("e.csv", "5,2025-01-01T00:00:00Z,a,1\n6,,a,1\n")
        self.assert_gives("select count(*) as n from 'e.csv'", "n 6", "--delay 0s")

    def test_a_null_time_matches_nothing(self):
        self.append("e.csv", "5,,a,1\n")
        self.assert_gives(
            "select a.id, b.id from 'e.csv' a left join 'e.csv' b on a.k = b.k and "
            "b.ts > a.ts and b.ts - a.ts <= INTERVAL '20' SECOND where a.id != 2 order by 1",
            "id,id_1 1,3 3,4 4, 5,",
        )


class Streams(SqlTest):
    def assert_comes_before_the_end(self, query, first, last_second):
        """The result comes once a row of that second is there, while the input stays open."""
        process = self.start(command(query, "--delay 0s --input-format csv --format jsonl"))
        rows = [EVENTS.splitlines()[0]] + [
            f"{second},2026-01-01T00:00:{second:02}Z,a,1" for second in range(last_second + 1)
        ]
        process.stdin.write("\n".join([*rows, ""]).encode())
        process.stdin.flush()
        self.assertEqual(json.loads(self.next_line(process.stdout)), first, query)

    def test_later_stages_close_with_the_first(self):
        tens = f"(select time_bucket({TEN}, ts) as t, k, count(*) as n from '-' group by all)"
        twenties = "time_bucket(interval '20 seconds', t)"
        for query, first, second in [
            (f"select sum(n) as n from {tens} group by {twenties}", 20, 20),
            (f"select max(n) as n from {tens} group by t", 10, 10),
            (f"select sum(n) over (partition by t) as n from {tens}", 10, 10),
            (f"select a.n + b.n as n from {tens} a join {tens} b using (t, k)", 20, 10),
            (f"select n from {tens} join 'names.csv' using (k) order by t", 10, 10),
        ]:
            self.assert_comes_before_the_end(query, {"n": first}, second)

    def test_state_without_a_bound_is_refused_before_the_run(self):
        live = "'http://127.0.0.1:0'"
        for query, options, words in [
            (f"select k, count(*) from {live} group by k", "", "group by a window too"),
            (f"select distinct k from {live}", "--delay 1s", "would never be complete"),
            (f"select k from {live} order by v desc", "--delay 1s", "must start with the time"),
            (f"select a.k from {live} a join {live} b on a.k = b.k", "--delay 1s", "BETWEEN"),
            (f"select a.k from {live} a right join 'e.csv' b using (k)", "", "no match"),
            (f"select rank() over (order by ts) from {live}", "--delay 1s", "by a window"),
            (f"select count(*) from {live} group by tumble(ts, {TEN})", "", "--delay 5s"),
            (
                (
                    f"select max(n) from (select count(*) as n, max(ts) as m from {live} "
                    f"group by tumble(ts, {TEN})) group by tumble(m, {TEN})"
                ),
                "--delay 1s",
                "says nothing of this time",
            ),
        ]:
            self.assert_refused(command(query, options), 2, "line 1, column", words)


class Errors(SqlTest):
    def test_errors_point_at_their_place_and_suggest_a_cure(self):
        for query, place, words in [
            ("select id,\n  tss from 'e.csv'", "line 2, column 3", "did you mean 'ts'?"),
            ("select k from 'e.csv', 'names.csv'", "column 8", "write e.k or names.k"),
            ("select x.k from 'e.csv'", "column 8", "no table or column 'x'"),
            ("select k, v from 'e.csv' group by k", "column 11", "add it to GROUP BY"),
            ("select k from 'e.csv' where sum(v) > 1", "column 29", "use HAVING"),
            ("select k from e.csv", "column 15", "'single quotes'"),
            ("with tens as (from 'e.csv') select * from ten", "column 43", "did you mean 'tens'?"),
            ("select k from 'e.csv' order by 2", "column 32", "from 1 to 1"),
            ("select k from 'e.csv' group by rollup(k)", "column 32", "not supported"),
            ("select k from 'e.csv' where v not in (select 1 from 'e.csv')", "", "NOT EXISTS"),
            ("select k from 'e.csv' union all select k, v from 'e.csv'", "", "has 2 columns"),
            ("select sum(v) over w from 'e.csv'", "column 20", "no window 'w'"),
        ]:
            self.assert_refused(command(query), 2, place, words)

    def test_a_trigger_is_refused_where_a_later_stage_would_count_panes_twice(self):
        query = "select k, count(*) as n from 'e.csv' group by k order by n"
        self.assert_refused(command(query, "--trigger 'count(1)'"), 2, "must be the last stage")

    def test_limits(self):
        deep = "select * from (" * 40 + "from 'e.csv'" + ")" * 40
        self.assert_refused(command(deep), 2, "nested more than 32 deep")
        views = "".join(f"create view v{n + 1} as from v{n};" for n in range(40))
        script = f"create view v0 as from 'e.csv'; {views} from v40"
        self.assert_refused(command(script), 2, "nested more than 32 deep")
        twice = "".join(
            f"create view v{n + 1} as from v{n} union all from v{n};" for n in range(30)
        )
        script = f"create view v0 as from 'e.csv'; {twice} from v30"
        self.assert_refused(command(script), 2, "more than 10,000 paths")
        joins = "".join(f" join 'e.csv' t{n} using (id)" for n in range(65))
        self.assert_refused(command(f"select id from 'e.csv'{joins}"), 2, "at most 64 joins")
        aliases = "".join(f", a{n} + a{n} as a{n + 1}" for n in range(60))
        self.assert_refused(command(f"select v as a0{aliases} from 'e.csv'"), 2, "too long")
