"""Results that are written to a real PostgreSQL server."""

import atexit
import contextlib
import functools
import json
import os
import random
import select
import socket
import subprocess
import uuid

from harness import PATIENCE_S, ProgramTest
from postgres_server import HOST, PostgresServer

TIME = "--time t --time-format s"
JOB = f"{TIME} --fixed 10s --by k --agg 'v=sum(v)' --delay 0s"
ROWS = "t,k,v\n1,a,1\n2,b,2\n11,a,3\n"
RESULTS = [(0, "a", 1), (0, "b", 2), (10, "a", 3)]
# A row for the first window of `a`, after that has fired.
WITH_LATE_ROW = ROWS + "3,a,10\n"
TUMBLE = "FROM TUMBLE(TABLE 'in.csv', DESCRIPTOR(t), INTERVAL '10' SECOND)"
GROUPS = f"{TUMBLE} GROUP BY window_start, window_end, k"
START = "extract(epoch FROM window_start)::int"


@functools.cache
def shared_server():
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(PostgresServer())


class PostgresTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment = {k: v for k, v in self.environment.items() if not k.startswith("PG")}
        self.server = shared_server()
        self.table = f"t{uuid.uuid4().hex}"
        self.url = f"{self.server.url()}?table={self.table}"
        self.write("in.csv", ROWS)

    def command(self, options=JOB, more=""):
        return f"windrow aggregate in.csv {options} -o '{self.url}{more}'"

    def sql(self, script, options="", status=0):
        self.write("job.sql", script)
        return self.shell(f"windrow run job.sql --time-format s --delay 0s {options}", status)

    def stored(self, columns=f"{START}, k, v"):
        query = f"SELECT json_build_array({columns}) r FROM {self.table} ORDER BY {columns}"
        return [tuple(row["r"]) for row in self.server.rows(query)]

    def has_table(self):
        return self.server.run(f"SELECT to_regclass('{self.table}')") != ""

    def types(self):
        query = "SELECT column_name, udt_name FROM information_schema.columns WHERE table_name"
        found = self.server.rows(f"{query} = '{self.table}' ORDER BY ordinal_position")
        return {row["column_name"]: row["udt_name"] for row in found}


class Upserts(PostgresTest):
    def test_the_table_is_made_and_a_second_run_replaces_its_rows(self):
        self.assertEqual(self.shell(self.command()), ("", ""))
        self.assertEqual(self.stored(), RESULTS)
        self.assertEqual(list(self.types()), ["window_start", "window_end", "k", "v"])
        self.write("in.csv", "t,k,v\n1,a,7\n")
        self.shell(self.command())
        self.assertEqual(self.stored(), [(0, "a", 7), *RESULTS[1:]])

    def test_early_and_late_panes_replace_their_row(self):
        self.write("in.csv", WITH_LATE_ROW)
        self.shell(
            self.command(f"{JOB} --trigger 'watermark(early=count(1))' --allowed-lateness 1m")
        )
        self.assertEqual(self.stored(), [(0, "a", 11), *RESULTS[1:]])

    def test_large_batches_replace_rows_too(self):
        for v in [1, 2]:
            self.write("in.csv", "t,k,v\n" + "".join(f"1,k{i},{v}\n" for i in range(30_000)))
            self.shell(self.command())
            totals = self.server.run(f"SELECT count(*), sum(v) FROM {self.table}")
            self.assertEqual(totals, f"30000|{30_000 * v}")

    def test_discarding_panes_are_all_kept(self):
        self.write("in.csv", WITH_LATE_ROW)
        self.shell(self.command(f"{JOB} --allowed-lateness 1m --panes discarding"))
        self.assertEqual(self.stored(), sorted([(0, "a", 10), *RESULTS]))

    def test_a_retraction_deletes_a_row_of_an_earlier_transaction(self):
        self.write("in.csv", "t,k,v\n1,a,1\n1,,1\n2,b,2\n11,a,3\n")
        options = f"{JOB} --allowed-lateness 1m --panes retracting --having 'v < 5' --follow"
        job = self.start(f"exec {self.command(options)}")
        self.wait_until(lambda: self.has_table() and len(self.stored()) == 3)
        self.append("in.csv", "3,a,10\n3,,10\n3,b,1\n")
        self.wait_until(lambda: self.stored() == [(0, "b", 3)], self.stored)
        self.stop(job)
        self.assertNotIn("pane_retract", self.types())

    def test_null_keys_are_replaced_too(self):
        rows = [{"t": 1, "k": k, "j": j, "v": 1} for k in ["a", "", None] for j in [1, None]]
        self.write("in.csv", "".join(json.dumps(row) + "\n" for row in rows * 2))
        for windows in ["--fixed 10s", "--global"]:
            self.server.run(f"SET client_min_messages = error; DROP TABLE IF EXISTS {self.table}")
            for _ in range(2):
                self.shell(
                    self.command(
                        f"--input-format jsonl {TIME} {windows} --by k,j --agg 'v=sum(v)'"
                        " --trigger 'repeat(count(1))'"
                    )
                )
            self.assertCountEqual(self.stored("k, v"), [(row["k"], 2) for row in rows])

    def test_a_merged_session_replaces_its_parts(self):
        self.write("in.csv", "t,k,v\n0,a,1\n15,a,2\n0,b,8\n100,a,16\n8,a,4\n")
        sessions = f"{TIME} --session 10s --by k --agg 'v=sum(v)' --delay 0s --allowed-lateness 1h"
        for panes in ["accumulating", "retracting"]:
            self.shell(self.command(f"{sessions} --panes {panes}"))
            self.assertEqual(self.stored(), [(0, "a", 7), (0, "b", 8), (100, "a", 16)])
            self.server.run(f"DROP TABLE {self.table}")

    def test_trailing_windows_within_a_microsecond_are_all_kept(self):
        self.write(
            "in.csv", "t,k,v\n" + "".join(f"2026-01-01T00:00:00.00000000{n}Z,a,1\n" for n in [1, 2])
        )
        self.shell(self.command("--trailing 1s --by k --agg 'v=sum(v)'"))
        self.assertEqual(self.stored("v"), [(1,), (2,)])

    def test_rows_without_a_key_are_added_unless_one_is_named(self):
        assign = f"windrow assign in.csv {TIME} --fixed 10s -o '{self.url}"
        self.shell(f"{assign}'; {assign}'")
        self.assertEqual(len(self.stored("k")), 6)
        self.server.run(f"DROP TABLE {self.table}")
        self.shell(f"{assign}&key=k'")
        self.assertEqual(self.stored("k, v::int"), [("a", 3), ("b", 2)])
        self.assert_refused(f"{assign}&key=kk'", 2, "no column 'kk'")


class Tables(PostgresTest):
    def test_names_and_values_stay_text(self):
        name = 'x"; DROP TABLE y; --'
        values = ["'); DROP TABLE y; --", "tab\tand\nline\r", "\\N", "\\.", "é😀"]
        self.write("in.csv", "".join(json.dumps({name: one}) + "\n" for one in values))
        url = f"{self.url}%22%3B%2E%20A"
        self.shell(f"""windrow sql "FROM 'in.csv'" --input-format jsonl -o '{url}'""")
        self.assertEqual(
            self.server.rows(f'SELECT * FROM "{self.table}"";. A"'), [{name: v} for v in values]
        )

    def test_types(self):
        self.write(
            "in.csv", "t,i,f,d,b,day\n2026-03-01T09:00:00.25+01:00,1,inf,1.10,true,2026-03-01\n"
        )
        types = "i=int64, f=float64, d=decimal(5,2), b=bool, day=date"
        self.shell(
            f"""windrow sql "SELECT t, i, f, d, b, day, collect(i) AS l FROM 'in.csv' GROUP BY ALL" """
            f"--types '{types}' --time t --tz Asia/Tokyo -o '{self.url}'"
        )
        self.assertEqual(
            list(self.types().values()),
            ["timestamptz", "int8", "float8", "numeric", "bool", "date", "jsonb"],
        )
        self.assertEqual(
            self.server.run(f"SELECT * FROM {self.table}"),
            "2026-03-01 08:00:00.25+00|1|Infinity|1.10|t|2026-03-01|[1]",
        )

    def test_text_that_postgresql_cannot_hold_is_a_bad_result(self):
        long = random.Random(1).randbytes(3000).hex()
        self.write("in.csv", f"t,k,v\n1,a\0b,1\n1,{long},1\n2,b,2\n")
        self.shell(self.command(), 1)
        self.assertIn("2 results", self.shell(self.command(f"{JOB} --on-error skip"))[1])
        self.assertEqual(self.stored(), [(0, "b", 2)])

    def test_a_table_of_ones_own_keeps_its_types_and_defaults(self):
        self.server.run(
            f"CREATE TABLE {self.table} (id serial, v int, k varchar(5), window_end timestamptz,"
            " window_start timestamptz, note text DEFAULT 'x')"
        )
        self.assert_refused(self.command(), 1, "give the table a unique index")
        self.server.run(f"ALTER TABLE {self.table} ADD PRIMARY KEY (k, window_end, window_start)")
        self.assert_refused(self.command(f"{JOB} --agg 'n=count()'"), 1, "has no column 'n'")
        self.shell(self.command())
        self.assertEqual((self.stored(), self.stored("note")), (RESULTS, [("x",)] * 3))
        self.write("in.csv", "t,k,v\n1,toolong,1\n")
        self.assert_refused(self.command(), 1, "too long", "change the table")

    def test_more_columns_than_a_table_can_have_are_refused(self):
        self.write("in.csv", ",".join(f"c{n}" for n in range(1601)) + "\n" + "1," * 1600 + "1\n")
        self.assert_refused(f"windrow sql \"FROM 'in.csv'\" -o '{self.url}'", 1, "fewer columns")

    def test_a_new_aggregate_gets_a_column(self):
        self.shell(self.command())
        self.shell(self.command(f"{JOB} --agg 'n=count()'"))
        self.assertEqual(self.stored("n"), [(1,)] * 3)

    def test_late_rows_go_to_a_table(self):
        self.write("in.csv", WITH_LATE_ROW)
        self.shell(f"windrow aggregate in.csv {JOB} --late '{self.url}' --checkpoint state")
        self.assertEqual(len(self.server.rows(f"SELECT * FROM {self.table}")), 1)


class Logins(PostgresTest):
    def test_a_password_comes_from_the_environment_or_a_file(self):
        self.write("secret", self.server.password + "\n")
        self.environment["SECRET"] = self.server.password
        for start, password in [
            ("PGPASSWORD=$SECRET", ""),
            ("", ":${SECRET}"),
            ("", ":${file:secret}"),
        ]:
            url = self.url.replace(f":{self.server.password}", password)
            self.shell(f"{start} windrow aggregate in.csv {JOB} -o '{url}'")
        self.assertEqual(self.stored(), RESULTS)

    def test_a_server_on_another_machine_must_have_a_trusted_certificate(self):
        self.server = self.enterContext(PostgresServer())
        self.environment["HOME"] = str(self.folder)
        # With `hostaddr`, the name is only compared with the certificate, and never looked up.
        url = self.server.url().replace(HOST, "db.test")
        self.url = f"{url}?table={self.table}&hostaddr={HOST}"
        self.assert_refused(self.command(), 1, "does not support SSL", "sslmode=prefer")
        self.shell(f"PGSSLMODE=disable {self.command()}")
        certificate = self.server.enable_tls("db.test")
        self.assert_refused(self.command(), 1, "certificate verify failed", "sslrootcert=FILE")
        trusting = self.command(more=f"&sslrootcert={certificate}")
        self.assert_refused(trusting.replace("db.test", "other.test"), 1, "does not match")
        self.server.run(f"DROP TABLE {self.table}")
        self.shell(trusting)
        self.shell(f"SSL_CERT_FILE={certificate} {self.command()}")
        self.shell(self.command(more="&sslmode=prefer"))
        self.assertEqual(self.stored(), RESULTS)

    def test_a_password_is_in_no_message_or_checkpoint(self):
        shown = self.shell(f"{self.command()} --checkpoint state && windrow state state")
        self.shell(f"grep -r {self.server.password} state", 1)
        self.url = self.url.replace("@", "x@")
        shown += self.shell(self.command(), 1)
        self.assertIn("password authentication failed", shown[-1])
        self.assertNotIn(self.server.password, "".join(shown))


class FrontEnds(PostgresTest):
    def jdbc_table(self, key):
        self.environment["SECRET"] = self.server.password
        return f"""CREATE TABLE sums (window_start TIMESTAMP(3), K STRING, v BIGINT {key}) WITH (
          'connector' = 'jdbc', 'table-name' = 'public.{self.table.upper()}',
          'url' = 'jdbc:postgresql://{HOST}:{self.server.port}/postgres?tcpKeepAlive=true&ssl=false',
          'username' = 'alice', 'password' = '${{SECRET}}', 'sink.buffer-flush.max-rows' = '100');
          INSERT INTO sums SELECT window_start, k, sum(v) {GROUPS}"""

    def test_a_jdbc_table_upserts_and_deletes_by_its_primary_key(self):
        self.write("in.csv", WITH_LATE_ROW)
        script = self.jdbc_table(", PRIMARY KEY (window_start, K) NOT ENFORCED")
        self.sql(script + " HAVING sum(v) < 5", "--allowed-lateness 1m --panes retracting")
        self.assertEqual(self.stored(f'{START}, "K", v'), RESULTS[1:])

    def test_a_jdbc_table_without_a_key_adds_rows(self):
        self.server.run(f"CREATE TABLE {self.table} (window_start timestamp, k text, v int)")
        for _ in range(2):
            self.sql(self.jdbc_table(""))
        self.assertEqual(self.stored(), sorted(RESULTS * 2))

    def test_a_query_upserts_only_if_its_columns_tell_the_results_apart(self):
        for query, rows in [
            (f"SELECT k AS name, sum(v) AS v, window_end {GROUPS} ORDER BY v", 3),
            ("SELECT k, sum(v) AS v FROM 'in.csv' GROUP BY k", 2),
            (f"SELECT window_start, sum(v) AS v {GROUPS}", 6),
            (f"SELECT k, sum(v) AS v {GROUPS}", 6),
            ("SELECT k, k AS j, sum(v) AS v FROM 'in.csv' GROUP BY k, t", 6),
            (" UNION ALL ".join([f"SELECT window_start, k, sum(v) AS v {GROUPS}"] * 2), 12),
        ]:
            with self.subTest(query):
                for _ in range(2):
                    self.sql(f"INSERT INTO '{self.url}' {query}")
                found = len(self.stored("v"))
                self.server.run(f"DROP TABLE {self.table}")
                self.assertEqual(found, rows)

    def test_a_job_file(self):
        self.shell(f"{self.command()} --print-pipeline > job.yaml && windrow check job.yaml")
        for _ in range(2):
            self.shell(f"OUTPUT_PASSWORD={self.server.password} windrow run job.yaml")
        self.assertEqual(self.stored(), RESULTS)

    def test_messages_of_a_job_file_become_columns(self):
        self.write("in.jsonl", '{"at": "2026-03-01T09:00:00Z", "v": 1}\n{"v": 2.5}\n')
        vertices = [
            {"name": "in", "source": {"file": {"path": "in.jsonl", "lines": True}}},
            {"name": "out", "sink": {"file": {"path": self.url}}},
        ]
        spec = {"vertices": vertices, "edges": [{"from": "in", "to": "out"}]}
        head = {"apiVersion": "numaflow.numaproj.io/v1alpha1", "kind": "Pipeline"}
        self.write("job.yaml", json.dumps(head | {"metadata": {"name": "job"}, "spec": spec}))
        self.shell("windrow run job.yaml")
        self.assertEqual(self.stored("v, at"), [(1, "2026-03-01T09:00:00+00:00"), (2.5, None)])


class Crashes(PostgresTest):
    def write_many_rows(self):
        """Some of them are late."""
        times = [i // 10 - (25 if i % 50 == 0 else 0) + 100 for i in range(60_000)]
        self.write(
            "in.csv", "t,k,v\n" + "".join(f"{t},k{i % 7},{i}\n" for i, t in enumerate(times))
        )
        sums = {}
        for i, t in enumerate(times):
            key = t // 10 * 10, f"k{i % 7}"
            sums[key] = sums.get(key, 0) + i
        return sorted((*key, v) for key, v in sums.items())

    def test_kills_lose_and_repeat_nothing(self):
        expected, dice = self.write_many_rows(), random.Random(1)
        # Rows that are only added show a repeat, which an upsert would hide.
        for panes in ["retracting", "discarding"]:
            kills = 0
            while kills < int(os.environ.get("WINDROW_KILLS", "8")):
                kills += self.finish_despite_kills(
                    dice,
                    self.command(f"{JOB} --allowed-lateness 1m --panes {panes}"),
                    self.has_table,
                )
                self.assertEqual(self.sums(), expected)
                self.server.run(f"DROP TABLE {self.table}")

    def sums(self):
        query = f"SELECT {START} s, k, sum(v) FROM {self.table} GROUP BY 1, 2 ORDER BY 1, 2"
        return [tuple(row.values()) for row in self.server.rows(query)]

    def test_a_server_that_crashes_and_returns_gets_each_row_once(self):
        expected, dice = self.write_many_rows(), random.Random(2)
        lines = self.read("in.csv").splitlines(keepends=True)
        options = f"{JOB} --allowed-lateness 1m --panes discarding"
        for more in ["", "--checkpoint state --checkpoint-every 5ms"]:
            with self.subTest(more):
                self.write("in.csv", "".join(lines[:1000]))
                job = self.start(f"exec {self.command(options)} --follow {more}")
                self.wait_until(self.has_table)
                for start in range(1000, len(lines), 20_000):
                    self.append("in.csv", "".join(lines[start : start + 19_000]))
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        job.wait(dice.uniform(0, 0.3))
                    self.server.crash()
                    self.append("in.csv", "".join(lines[start + 19_000 : start + 20_000]))
                    self.server.start()
                self.append("in.csv", f"{expected[-1][0] + 10},end,0\n")
                self.wait_until(lambda: self.sums() == expected)
                self.assertIn("answers again", self.stop(job)[1])
                self.assertEqual([row for row in self.sums() if row[1] != "end"], expected)
                self.server.run(f"DROP TABLE {self.table}")

    def relay_until_commit(self, listener):
        """Relays one connection. Returns True if it hung up in place of answering the commit that
        follows a COPY."""
        sent = b""
        with listener.accept()[0] as job, socket.create_connection((HOST, self.server.port)) as db:
            while ready := select.select([job, db], [], [], PATIENCE_S)[0]:
                data = ready[0].recv(65536)
                sent += data if ready[0] is job else b""
                has_committed = b"COMMIT\0" in sent.partition(b"FROM STDIN")[2]
                if not data or (has_committed and ready[0] is db):
                    return has_committed
                (db if ready[0] is job else job).sendall(data)
        return False

    def test_a_commit_whose_answer_is_lost_is_not_repeated(self):
        with socket.create_server((HOST, 0)) as listener:
            listener.settimeout(PATIENCE_S)
            self.url = self.url.replace(f":{self.server.port}/", f":{listener.getsockname()[1]}/")
            job = self.start(self.command(more="&key=&gssencmode=disable"))
            self.assertTrue(self.relay_until_commit(listener))
            self.assertFalse(self.relay_until_commit(listener))
        self.assertEqual((job.wait(PATIENCE_S), self.stored()), (0, RESULTS))

    def test_a_job_waits_for_a_server_that_is_not_up_yet(self):
        self.server.crash()
        try:
            job = self.start(self.command())
            self.assertIn("trying again", self.next_line(job.stderr))
        finally:
            self.server.start()
        self.assertEqual((job.wait(PATIENCE_S), self.stored()), (0, RESULTS))

    def test_an_older_checkpoint_or_another_database_is_refused(self):
        command = f"{self.command()} --follow --checkpoint state --checkpoint-every 5ms"
        for count in [2, 3]:
            job = self.start(f"exec {command}")
            self.wait_until(lambda n=count: self.has_table() and len(self.stored()) == n)
            self.stop(job)
            self.shell(f"cp -r state state{count}")
            self.append("in.csv", "21,a,4\n")
        self.assert_refused(command.replace("state", "state2"), 1, "newer than the checkpoint")
        self.assert_refused(command.replace("table=", "table=other"), 1, "lacks results")
        self.server.run(f"DROP TABLE {self.table}")
        self.assert_refused(command, 1, "is gone")
