"""`windrow sql`, and `run` and `check` of a script: options, inputs, outputs and checkpoints."""

import json
import shlex

from serving import ServerTest

ORDERS = "t,shop,amount\n1,a,10\n3,b,20\n12,a,30\n25,b,40\n"
SHOPS = "shop,city\na,Oslo\nb,Rome\n"
TIMES = "--time-format s --time-output s"
BY_CITY = """SELECT window_start, city, sum(amount) AS total
FROM TUMBLE(TABLE paid, DESCRIPTOR(t), INTERVAL '10' SECOND)
GROUP BY window_start, window_end, city"""
TOTALS = "window_start,city,total\n0,Oslo,10\n0,Rome,20\n10,Oslo,30\n20,Rome,40\n"
PAIRS = """SELECT a.t, b.t AS u FROM 'a.csv' a JOIN 'b.csv' b
ON a.k = b.k AND b.t BETWEEN a.t AND a.t + INTERVAL '2' SECOND"""

PLAN = """\
  1. scan: orders.csv
     shop=text, t=timestamp, amount=number
  2. scan: shops.csv; read whole first
     shop=text, city=text
  3. lookup join of 1 and 2: inner, on shop = shop
  4. time of 3: t
  5. window of 4: fixed 10s by city; sum(amount)
  6. sort of 5: sum(amount) desc; keeps the first 3 rows
  7. limit of 6: 3 rows
  8. result of 7
     window_start=timestamp, city=text, total=number
"""


def by_city(orders="orders.csv"):
    paid = f"SELECT t, city, amount FROM '{orders}' JOIN 'shops.csv' USING (shop)"
    return f"WITH paid AS ({paid})\n{BY_CITY}"


def sql(query, options=""):
    return f"windrow sql {shlex.quote(query)} {options}"


def table(name, columns, **properties):
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
    return f"CREATE TABLE {name} ({columns}) WITH ({listed});\n"


def file_table(name, columns, path, kind="json"):
    return table(name, columns, connector="filesystem", path=path, format=kind)


class SqlTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.write("orders.csv", ORDERS)
        self.write("shops.csv", SHOPS)

    def output(self, query, options="", stdin=""):
        return self.shell(sql(query, options), stdin=stdin)[0]

    def lines_of(self, name):
        return [json.loads(line) for line in self.read(name).splitlines()]


class Settings(SqlTest):
    EVERY = "SET 'execution.checkpointing.interval' = '1 min';"

    def test_a_script_may_ask_for_checkpoints(self):
        folder = f"SET 'state.checkpoints.dir' = 'file://{self.folder}/kept';"
        script = f"SET 'state.backend' = 'rocksdb'; {self.EVERY} {folder} {by_city()}"
        self.output(script, f"{TIMES} -o out.csv")
        self.assertEqual(self.read("out.csv"), TOTALS)
        self.assertIn("finished already", self.shell(sql(script, f"{TIMES} -o out.csv"))[1])
        self.assertIn("kept", self.files())

    def test_the_command_line_goes_before_the_script(self):
        script = f"{self.EVERY} SET 'execution.checkpointing.dir' = 's3://b/k'; {by_city()}"
        self.assert_refused(sql(script, TIMES), 2, "local folder")
        self.output(script, f"{TIMES} -o out.csv --checkpoint state")
        self.assertIn("state", self.files())

    def test_what_cannot_be_met_is_refused(self):
        for setting, phrase in {
            self.EVERY: "need a folder",
            "SET 'execution.checkpointing.interval' = 'often';": "no duration",
            "SET 'execution.savepoint.path' = '/saved';": "savepoints",
            "SET 'table.exec.state.ttl' = '1h';": "as options",
        }.items():
            self.write("job.sql", f"{setting} {by_city()}")
            for command in ["run", "check"]:
                self.assert_refused(f"windrow {command} job.sql", 2, "line 1, column 5", phrase)

    def test_no_row_is_late_in_batch_mode(self):
        self.write("e.json", "".join(f'{{"t": "2026-01-01 00:0{m}:00"}}\n' for m in [0, 5, 0]))
        script = file_table("e", "t TIMESTAMP(3), WATERMARK FOR t AS t", "e.json") + (
            "SELECT count(*) AS n FROM TUMBLE(TABLE e, DESCRIPTOR(t), INTERVAL '1' MINUTE) "
            "GROUP BY window_start, window_end"
        )
        self.assertEqual(self.output(script), "n\n1\n1\n")
        batch = f"SET 'execution.runtime-mode' = 'BATCH'; {self.EVERY}"
        self.assertEqual(self.output(batch + script), "n\n2\n1\n")


class Commands(SqlTest):
    def test_a_script_runs_as_its_query_does(self):
        self.write("job.sql", f"\ufeff-- Sales\r\n{by_city()};\r\n")
        self.assertEqual(self.output(by_city(), TIMES), TOTALS)
        self.shell(f"windrow run {TIMES} -o totals.csv job.sql")
        self.assertEqual(self.read("totals.csv"), TOTALS)

    def test_errors_give_the_line_and_the_column(self):
        self.write("job.sql", "SELECT shop,\n       amuont\nFROM 'orders.csv'")
        for command in ["run", "check"]:
            self.assert_refused(
                f"windrow {command} job.sql", 2, "job.sql, line 2, column 8", "'amount'"
            )
        for options in ["", "--follow"]:
            missing = sql("SELECT *\n  FROM 'gone.csv'", options)
            self.assert_refused(missing, 2, "line 2, column 8", "gone.csv")
        self.assert_refused(sql("SELECT 1 +", "--checkpoint state"), 2, "line 1, column 11")
        self.assertNotIn("state", self.files())

    def test_options_that_sql_spells_are_refused_with_the_spelling(self):
        self.write("job.sql", by_city())
        for option, spelling in {"--by k": "GROUP BY", "--fixed=1m": "TUMBLE("}.items():
            self.assert_refused(sql(by_city(), option), 2, spelling)
            self.assert_refused(f"windrow run job.sql {option}", 2, spelling)

    def test_misplaced_words_are_refused(self):
        query = "SELECT * FROM 'orders.csv'"
        for command, phrase in {
            "windrow sql": "one query",
            sql(query, "orders.csv"): "one query",
            "windrow sql job.sql": "windrow run job.sql",
            "windrow run job.sql --udf a=b": "--udf",
            "windrow run job.yaml --follow": "--follow",
            sql(query, "--dealy 5s"): "did you mean --delay",
            sql(query, "--kafka-start latest"): "kafka://",
            sql(query, "--http-max-body 1M"): "HTTP input",
            sql(query, "--plot p.svg"): "draws windows",
            sql("SELECT * FROM '-'", "--follow"): "--follow",
        }.items():
            with self.subTest(command):
                self.assert_refused(command, 2, phrase)

    def test_what_has_no_spelling_is_an_option(self):
        query = "SELECT count(*) AS n FROM 'orders.csv'"
        out = self.output(query, "--trigger 'repeat(count(2))'")
        self.assertEqual([line.split(",")[0] for line in out.splitlines()][:3], ["n", "2", "4"])

    def test_plot(self):
        query = by_city().replace("SELECT window_start,", "SELECT window_start, window_end,")
        self.output(query, f"{TIMES} --plot totals.svg")
        self.assertIn("Oslo", self.read("totals.svg"))


class Plans(SqlTest):
    def test_check_and_explain_draw_the_plan_and_run_nothing(self):
        query = by_city() + "\nORDER BY total DESC LIMIT 3"
        self.write("job.sql", query)
        drawn = self.output(f"EXPLAIN {query}", f"{TIMES} -o out.csv --checkpoint state")
        self.assertEqual(drawn, PLAN)
        checked = self.shell(f"windrow check job.sql {TIMES}")[0]
        self.assertEqual(checked, drawn + "\nThe script is valid.\n")
        self.assertEqual(self.files(), ["job.sql", "orders.csv", "shops.csv"])

    def test_joins_and_over_are_described(self):
        self.write("a.csv", "t,k\n1,x\n")
        self.write("b.csv", "t,k\n1,x\n")
        ranked = "SELECT lag(k) OVER (PARTITION BY k ORDER BY t) AS r FROM 'a.csv'"
        for query, line in {
            PAIRS: "inner, on a.k = b.k; the right time less the left is from 0s to 2s",
            "SELECT a.k FROM 'a.csv' a ASOF LEFT JOIN 'b.csv' b ON a.t >= b.t": "ASOF join of",
            ranked: "partition by k; order by t; gives rows as the watermark passes them",
        }.items():
            self.assertIn(line, self.output(f"EXPLAIN {query}", f"{TIMES} --delay 1s --time t"))

    def test_check_needs_no_input_and_connects_to_nothing(self):
        for address in ["gone.csv", "-", "kafka://127.0.0.1:1/orders", "http://:0/orders"]:
            with self.subTest(address):
                self.write("job.sql", by_city(address))
                out, err = self.shell("windrow check job.sql --delay 5s")
                self.assertIn(f"No row of '{address}' is at hand", out)
                self.assertEqual(err, "")
                self.write("job.sql", by_city(address).replace("sum(amount)", "sum(lne(amount))"))
                self.assert_refused("windrow check job.sql --delay 5s", 2, "line 2", "lne")

    def test_check_refuses_a_damaged_file(self):
        self.write("orders.parquet", "junk")
        self.write("job.sql", "SELECT * FROM 'orders.parquet'")
        self.assert_refused("windrow check job.sql", 1, "orders.parquet", "damaged")

    def test_check_refuses_state_without_bound(self):
        self.write("job.sql", "SELECT shop, count(*) FROM 'orders.csv' GROUP BY shop")
        self.shell("windrow check job.sql")
        self.assert_refused("windrow check job.sql --follow", 2, "never ends", "--trigger")


class Inputs(SqlTest):
    def test_a_glob_and_standard_input(self):
        header, *rows = ORDERS.splitlines(keepends=True)
        self.write("part1.csv", header + "".join(rows[:2]))
        self.write("part2.csv", header + "".join(rows[2:]))
        self.assertEqual(self.output(by_city("part*.csv"), TIMES), TOTALS)
        self.assertEqual(self.output(by_city("-"), TIMES, ORDERS), TOTALS)
        self.assertEqual(self.output(by_city("-"), f"{TIMES} <orders.csv"), TOTALS)

    def test_the_columns_of_a_pipe_are_known_where_they_matter(self):
        joined = "FROM '-' o JOIN 'shops.csv' s ON o.shop = s.shop"
        self.assert_refused(f"cat orders.csv | {sql(f'SELECT shop {joined}')}", 2, "shop")
        out = self.output(f"SELECT o.*, city {joined} LIMIT 1", stdin=ORDERS)
        self.assertEqual(out, "t,shop,amount,city\n1,a,10,Oslo\n")
        self.assertEqual(
            self.output("SELECT DISTINCT * FROM '-'", stdin="k,v\na,1\na,1\n"), "k,v\na,1\n"
        )

    def test_a_field_of_a_pipe_may_come_late(self):
        query = "SELECT sum(extra) AS n FROM '-' JOIN 'shops.csv' USING (shop)"
        rows = '{"shop": "a"}\n' * 3000 + '{"shop": "b", "extra": 7}\n'
        self.assertEqual(self.output(query, stdin=rows), "n\n7\n")

    def test_a_pipe_gives_results_while_it_is_open(self):
        process = self.start(f"exec {sql(by_city('-'), TIMES)} --delay 0s")
        process.stdin.write(b"t,shop,amount\n1,a,10\n12,a,30\n")
        process.stdin.flush()
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,Oslo,10")

    def test_types_go_to_the_tables_that_have_the_columns(self):
        query = "SELECT sum(amount) AS n FROM 'orders.csv' JOIN 'shops.csv' USING (shop)"
        self.assertEqual(self.output(query, "--types 'amount=decimal(9,2)'"), "n\n100.00\n")
        self.assert_refused(sql(query, "--types amuont=int64"), 2, "amuont")

    def test_a_file_may_have_the_name_of_a_table(self):
        self.write("shops", ORDERS)
        self.write("own.jsonl", '{"shop": "a", "city": "Oslo"}\n')
        script = file_table("shops", "shop STRING, city STRING", "own.jsonl")
        script += (
            "SELECT city, sum(amount) AS n FROM shops s JOIN 'shops' o USING (shop) GROUP BY 1"
        )
        self.assertEqual(self.output(script), "city,n\nOslo,40\n")

    def test_a_table_has_its_own_settings(self):
        self.write("orders.csv", ORDERS.replace(",", "|"))
        self.write("own.txt", "a,Oslo\n")
        script = file_table("own", "shop STRING, city STRING", "own.txt", "csv")
        script += "SELECT city, sum(amount) AS n FROM 'orders.csv' JOIN own USING (shop) GROUP BY 1"
        self.assertEqual(self.output(script, "--delimiter '|' --header"), "city,n\nOslo,40\n")

    def test_a_table_that_skips_bad_rows_does_so_alone(self):
        self.write(
            "own.jsonl",
            '{"shop": "a", "n": 1}\n{"sh\n{"shop": "b", "n": "x"}\n{"shop": "b", "n": 2}\n',
        )
        settings = {"path": "own.jsonl", "format": "json", "json.ignore-parse-errors": "true"}
        script = table("own", "shop STRING, n INT", connector="filesystem", **settings)
        joined = "SELECT sum(n * amount) AS total FROM 'orders.csv' JOIN own USING (shop)"
        self.assertEqual(self.output(script + "SELECT n FROM own"), "n\n1\n2\n")
        self.assertEqual(self.output(script + joined), "total\n160\n")
        self.append("orders.csv", "30,a,much\n")
        self.assert_refused(sql(script + joined), 1, "orders.csv, line 6", "much")

    def test_lost_rows_are_counted_for_each_table(self):
        self.write("a.csv", "t,k\n1,x\n20,x\n30,x\n2,x\n3,x\n")
        self.write("b.csv", "t,k\n2,x\nsoon,x\n21,x\n")
        options = f"{TIMES} --delay 0s --on-error skip --stats stats.json"
        expected = [
            {"name": "a.csv", "read": 5, "late": 2, "partly_late": 0, "rejected": 0},
            {"name": "b.csv", "read": 3, "late": 0, "partly_late": 0, "rejected": 1},
        ]
        # The last run finds the job done, and has the counts from its checkpoint.
        for more in ["", "--checkpoint state", "--checkpoint state"]:
            _, err = self.shell(sql(PAIRS, f"{options} {more}"))
            self.assertIn("2 rows of 5 in 'a.csv' came too late", err)
            self.assertIn("1 row of 3 in 'b.csv' could not be read", err)
            self.assertEqual(self.counts()["tables"], expected)


class Outputs(SqlTest):
    TABLES = (
        file_table("big", "amount INT", "big.jsonl")
        + file_table("sums", "shop STRING, total INT", "sums.csv", "csv")
        + table("nowhere", "shop STRING", connector="blackhole")
    )

    def test_several_inserts_read_the_input_once(self):
        script = f"""{self.TABLES}
            INSERT INTO big SELECT amount FROM '-' WHERE amount > 25;
            INSERT INTO sums SELECT shop, sum(amount) FROM '-' GROUP BY shop;
            INSERT INTO nowhere SELECT shop FROM '-';
            SELECT count(*) AS n FROM '-'"""
        self.assertEqual(self.output(script, "--stats stats.json", ORDERS), "n\n4\n")
        self.assertEqual(self.lines_of("big.jsonl"), [{"amount": 30}, {"amount": 40}])
        self.assertEqual(self.read("sums.csv"), "a,40\nb,60\n")
        self.assertEqual(self.counts()["read"], 4)

    def test_an_output_may_not_be_an_input_or_another_output(self):
        insert = f"{self.TABLES} INSERT INTO sums SELECT shop, amount FROM"
        self.write("sums.csv", ORDERS)
        self.assert_refused(sql(by_city(), "-o ./shops.csv"), 2, "shops.csv")
        self.assert_refused(sql(f"{insert} 'sums.csv'"), 2, "the table 'sums'", "sums.csv")
        both = f"{insert} 'orders.csv'; SELECT * FROM 'shops.csv'"
        self.assert_refused(sql(both, "-o sums.csv"), 2, "sums.csv")
        self.assert_refused(sql(f"{insert} 'orders.csv'", "-o out.csv"), 2, "only inserts")
        self.assertEqual((self.read("shops.csv"), self.read("sums.csv")), (SHOPS, ORDERS))
        topic = "kafka://127.0.0.1:1/orders"
        self.assert_refused(sql(f"SELECT * FROM '{topic}'", f"-o {topic}"), 2, "named twice")


class Services(SqlTest):
    SERVICE = f"{TIMES} --delay 0s --checkpoint state --checkpoint-every 20ms -o out.csv"

    def test_followed_text_has_the_types_of_a_file(self):
        self.shell("mkdir drop && gzip <orders.csv >drop/orders.csv.gz")
        for table in ["orders.csv", "ord*.csv", "drop/*.gz"]:
            query = f"SELECT amount FROM '{table}' LIMIT 1"
            with self.subTest(table):
                self.assertEqual(self.output(query, "--follow --format jsonl"), '{"amount":10}\n')

    def test_a_followed_file_with_a_lookup_resumes_after_a_kill(self):
        self.write("job.sql", by_city())
        command = f"exec windrow run job.sql --follow {self.SERVICE}"
        process = self.start(command)
        self.wait_for_text("out.csv", "10,Oslo,30\n")
        process.kill()
        process.wait()
        self.append("orders.csv", "26,b,1\n31,a,5\n")
        self.write("job.sql", "-- The same job.\n" + by_city().replace("\n", "\n\n  "))
        process = self.start(command)
        self.wait_for_text("out.csv", "20,Rome")
        self.stop(process)
        self.assertEqual(self.read("out.csv"), TOTALS.replace("40", "41"))

    def test_a_checkpoint_belongs_to_one_script_and_its_options(self):
        query = by_city().replace("GROUP BY", "WHERE city <> 'secret' GROUP BY")
        self.output(query, self.SERVICE)
        self.assertEqual(self.read("out.csv"), TOTALS)
        for stored in (self.folder / "state").glob("checkpoint-*"):
            self.assertNotIn(b"secret", stored.read_bytes())
        self.assert_refused(sql(by_city(), self.SERVICE), 1, "another job", "the condition city")
        self.assert_refused(sql(query, f"{self.SERVICE} --fill"), 1, "another job", "--fill")
        self.assertIn("finished already", self.shell(sql(query, f"{self.SERVICE} --threads 1"))[1])

    def test_the_plan_stays_when_a_followed_file_is_rotated(self):
        query = "SELECT o.*, city FROM 'orders.csv' o JOIN 'shops.csv' USING (shop)"
        command = f"exec {sql(query, self.SERVICE)} --follow"
        process = self.start(command)
        self.wait_for_text("out.csv", "25,b,40,Rome\n")
        self.stop(process)
        self.shell("mv orders.csv orders.csv.1 && touch orders.csv")
        process = self.start(command)
        while "resuming" not in self.next_line(process.stderr):
            pass
        self.append("orders.csv", "t,shop,amount\n30,a,1\n")
        self.wait_for_text("out.csv", "25,b,40,Rome\n30,a,1,Oslo\n")

    def test_posted_events_with_metrics_and_health(self):
        options = f"{TIMES} --delay 0s --metrics :0 --http-max-body 1M"
        process = self.start(f"exec {sql(by_city('http://:0/orders'), options)}")
        metrics = self.connect(self.port_told(process, "metrics are at"))
        events = self.connect(self.port_told(process))
        body = '{"t": 1, "shop": "a", "amount": 10}\n{"t": 12, "shop": "b", "amount": 5}\n'
        self.assertEqual(self.ask(events, "POST", "/orders", body).status, 200)
        self.next_line(process.stdout)
        self.assertEqual(self.next_line(process.stdout), "0,Oslo,10")
        self.assertEqual(self.ask(metrics, "GET", "/health").text, "ok\n")
        self.wait_until(lambda: "results_total 1" in self.ask(metrics, "GET", "/metrics").text)
        self.assertEqual(self.stop(process)[0], "10,Rome,5\n")
