"""Results that are posted to a webhook."""

import base64
import json
import os
import random
import ssl
import threading

from harness import PATIENCE_S, SECONDS, ProgramTest
from webhook_server import WebhookServer

JOB = f"{SECONDS} --fixed 10s --by k --agg 'v=sum(v)' --delay 0s"
RESULTS = [
    {"window_start": 0, "window_end": 10, "k": "a", "v": 1},
    {"window_start": 0, "window_end": 10, "k": "b", "v": 2},
    {"window_start": 10, "window_end": 20, "k": "a", "v": 3},
]
OK = (200, {}, "")
SECRET = "s3cr3tvalue"


class WebhookTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment["no_proxy"] = "*"
        self.hook = self.serve()
        self.write("in.csv", "t,k,v\n1,a,1\n2,b,2\n11,a,3\n")
        self.command = f"windrow aggregate in.csv {JOB} -o {self.hook.url}/hook"

    def serve(self, tls=None):
        hook = WebhookServer(tls)
        self.addCleanup(hook.stop)
        return hook

    def answer_in_turn(self, *answers):
        left = list(answers)
        self.hook.answer = lambda _: left.pop(0) if left else OK

    def write_many_rows(self, count):
        self.write("in.csv", "t,k,v\n" + "".join(f"{i // 9},k{i % 7},{i}\n" for i in range(count)))
        return self.shell(f"windrow aggregate in.csv {JOB} --format jsonl")[0]


class Requests(WebhookTest):
    def test_results_are_json_lines(self):
        self.assertEqual(self.shell(self.command), ("", ""))
        [request] = self.hook.requests
        self.assertEqual(self.hook.rows(), RESULTS)
        self.assertEqual(request.path, "/hook")
        self.assertEqual(request.headers["Content-Type"], "application/x-ndjson")

    def test_one_object_in_each_request(self):
        self.shell(f"{self.command} --http-body object")
        self.assertEqual([json.loads(one.body) for one in self.hook.requests], RESULTS)
        self.assertEqual(self.hook.requests[0].headers["Content-Type"], "application/json")

    def test_equal_results_and_later_runs_have_their_own_keys(self):
        for _ in range(2):
            self.shell(
                f"""windrow sql "SELECT 'hi' AS text FROM 'in.csv'" -o {self.hook.url}"""
                " --http-body object"
            )
        self.assertEqual(self.hook.rows(), [{"text": "hi"}] * 6)

    def test_no_results_make_no_request(self):
        self.shell(f"{self.command} --having 'v > 5'")
        self.assertEqual(self.hook.requests, [])

    def test_large_output_is_cut_between_lines(self):
        expected = self.write_many_rows(200_000)
        self.shell(self.command)
        self.assertEqual(self.hook.text(), expected)
        self.assertGreater(len(self.hook.requests), 1)
        for request in self.hook.requests:
            self.assertTrue(request.body.endswith(b"\n") and len(request.body) <= 512 << 10)

    def test_headers_come_from_variables_and_files(self):
        self.write("key", "from a file\n")
        self.shell(
            f"TOKEN=abc {self.command} --http-header 'Authorization: Bearer ${{TOKEN}}'"
            " --http-header 'X-Key: ${file:key}' --http-header 'content-type: text/plain'"
        )
        headers = self.hook.requests[0].headers
        self.assertEqual(
            [headers.get_all(name) for name in ["Authorization", "X-Key", "Content-Type"]],
            [["Bearer abc"], ["from a file"], ["text/plain"]],
        )

    def test_results_of_live_input_leave_while_it_is_open(self):
        for source in ["-", "in.csv --follow", "- --threads 1", "in.csv --follow --threads 1"]:
            with self.subTest(source):
                self.hook.requests.clear()
                job = self.start(f"exec windrow aggregate {source} {JOB} -o {self.hook.url}")
                job.stdin.write(self.read("in.csv").encode())
                job.stdin.flush()
                self.wait_until(lambda: self.hook.rows() == RESULTS[:2])
                self.stop(job)

    def test_late_rows_go_to_a_webhook_without_the_headers_of_the_results(self):
        late = self.serve()
        self.append("in.csv", "3,c,4\n")
        self.shell(f"{self.command} --late {late.url} --http-header 'X-Key: k'")
        self.assertEqual((self.hook.rows(), len(late.rows())), (RESULTS, 1))
        self.assertIsNone(late.requests[0].headers["X-Key"])

    def test_tls_checks_the_certificate(self):
        self.shell(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=x"
            " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "cert.pem", self.folder / "key.pem")
        hook = self.serve(tls)
        command = f"windrow aggregate in.csv {JOB} -o {hook.url}"
        self.assert_refused(command, 1, "certificate", "--http-ca FILE")
        self.shell(f"{command} --http-ca cert.pem")
        self.assertEqual((hook.rows(), len(hook.requests)), (RESULTS, 1))

    def test_mistakes_are_refused_before_anything_is_sent(self):
        for options, phrase in [
            ("--format csv", "a webhook gets JSON Lines"),
            ("--roll-size 1M", "--roll-size is not for a webhook"),
            ("--http-header nocolon", "write it like"),
            ("--http-header 'Idempotency-Key: 1'", "gets its own"),
            ("--http-header 'A: ${UNSET_TOKEN}'", "no variable 'UNSET_TOKEN'"),
            ("--http-header $'A: b\\r\\nC: d'", "one line"),
        ]:
            with self.subTest(options):
                self.assert_refused(f"{self.command} {options}", 2, phrase)
        self.assert_refused(f"windrow aggregate in.csv {JOB} --http-body object", 2, "a webhook")
        self.assertEqual(self.hook.requests, [])

    def test_libraries_are_loaded_on_first_use(self):
        loaded = self.shell(f"LD_DEBUG=files windrow aggregate in.csv {JOB}")[1]
        self.assertNotRegex(loaded, "libcurl|libpq")
        loaded = self.shell(f"LD_DEBUG=files {self.command}")[1]
        self.assertIn("libcurl", loaded)
        self.assertNotIn("libpq", loaded)


class Failures(WebhookTest):
    def test_a_retry_has_the_same_key_and_body(self):
        self.answer_in_turn((503, {}, "busy"), None, (429, {}, ""), (408, {}, ""))
        err = self.shell(self.command)[1]
        self.assertEqual((len(self.hook.requests), self.hook.rows()), (5, RESULTS))
        self.assertIn("it answered 503: busy; trying again", err)
        self.assertIn("answers again", err)

    def test_a_request_that_times_out_is_sent_again(self):
        second_came = threading.Event()

        def answer(_):
            if len(self.hook.requests) > 1:
                second_came.set()
            return OK if second_came.wait(PATIENCE_S) else None

        self.hook.answer = answer
        self.assertIn("timed out", self.shell(f"{self.command} --http-timeout 300ms")[1])
        self.assertEqual(self.hook.rows(), RESULTS)

    def test_a_conflict_is_waited_out_only_after_an_earlier_attempt(self):
        self.answer_in_turn(None, (409, {}, "in progress"), OK, (409, {}, "no"))
        self.shell(self.command)
        self.assertEqual((len(self.hook.requests), self.hook.rows()), (3, RESULTS))
        self.assert_refused(self.command, 1, "it answered 409: no")

    def test_retry_after_is_waited_for(self):
        self.answer_in_turn((429, {"Retry-After": "1"}, ""))
        self.shell(self.command)
        first, second = self.hook.requests
        self.assertGreaterEqual(second.arrival - first.arrival, 1)

    def test_another_refusal_is_an_error_that_shows_the_answer(self):
        self.answer_in_turn((400, {}, "no_text\x1b[2J"), (307, {"Location": "/other"}, ""))
        self.assert_refused(self.command, 1, "it answered 400: no_text\\x1b")
        self.assert_refused(self.command, 1, "redirects are not followed")
        self.assertEqual([request.path for request in self.hook.requests], ["/hook"] * 2)

    def test_a_resumed_run_sends_only_what_was_not_accepted(self):
        self.answer_in_turn(OK, (401, {}, ""))
        command = f"{self.command} --checkpoint state"
        self.assert_refused(f"{command} --http-body object", 1, "401")
        # The requests were cut already, so other options do not change them.
        self.shell(command)
        self.assertEqual((len(self.hook.requests), self.hook.rows()), (4, RESULTS))
        self.assertIn("finished already", self.shell(command)[1])
        self.assertEqual(len(self.hook.requests), 4)

    def test_a_damaged_outbox_is_not_sent(self):
        self.answer_in_turn((401, {}, ""))
        command = f"{self.command} --checkpoint state"
        self.shell(command, 1)
        self.shell("sed -i 's/window_end/window_xxx/' state/outbox-*")
        self.assert_refused(command, 1, "is damaged")
        self.assertEqual(len(self.hook.requests), 1)

    def test_a_server_that_goes_away_and_returns_misses_nothing(self):
        for options in ["", "--checkpoint state --checkpoint-every 10ms"]:
            with self.subTest(options):
                self.hook.requests.clear()
                self.write("in.csv", "t,k,v\n1,a,1\n2,b,2\n11,a,3\n")
                job = self.start(f"exec {self.command} --follow {options}")
                self.wait_until(lambda: self.hook.rows() == RESULTS[:2])
                self.hook.stop()
                self.append("in.csv", "21,a,4\n")
                while "trying again" not in self.next_line(job.stderr):
                    pass
                self.hook.start()
                self.wait_until(lambda: self.hook.rows() == RESULTS)
                self.stop(job)

    def test_a_job_can_be_stopped_while_the_server_is_away(self):
        self.hook.answer = lambda _: (503, {}, "")
        job = self.start(f"exec {self.command} --checkpoint state")
        self.wait_until(lambda: self.hook.requests)
        job.terminate()
        self.assertIn(b"stopped while waiting", job.communicate(timeout=PATIENCE_S)[1])
        self.hook.answer = lambda _: OK
        self.shell(f"{self.command} --checkpoint state")
        self.assertEqual(self.hook.rows(), RESULTS)


class Crashes(WebhookTest):
    def test_kills_lose_and_repeat_nothing_by_key(self):
        dice = random.Random(1)
        self.hook.answer = lambda _: random.choice([OK] * 400 + [None])
        for options, rows in [("", 150_000), ("--http-body object", 10_000)]:
            expected, kills = self.write_many_rows(rows), 0
            while kills < int(os.environ.get("WINDROW_KILLS", "6")):
                self.hook.requests.clear()
                kills += self.finish_despite_kills(
                    dice, f"{self.command} {options}", lambda: self.hook.requests
                )
                self.assertEqual(self.hook.text(), expected)


class FrontEnds(WebhookTest):
    def test_sql_table(self):
        self.write(
            "job.sql",
            """CREATE TABLE pager (text STRING) WITH ('connector' = 'http', 'url' = '${HOOK}',
                 'body' = 'object', 'header.X-Key' = '${KEY}', 'timeout' = '10 s');
               INSERT INTO pager SELECT k || ' is high' FROM 'in.csv' WHERE v > 1""",
        )
        self.shell(f"HOOK={self.hook.url}/x KEY=abc windrow run job.sql")
        self.assertEqual(self.hook.rows(), [{"text": "b is high"}, {"text": "a is high"}])
        self.assertEqual([one.headers["X-Key"] for one in self.hook.requests], ["abc"] * 2)

    def test_two_inserts_on_one_host_keep_their_own_rows(self):
        self.shell(
            f"""windrow sql "INSERT INTO '{self.hook.url}/a' SELECT v FROM 'in.csv' WHERE v = 1;
              INSERT INTO '{self.hook.url}/b' SELECT v FROM 'in.csv' WHERE v = 2" --checkpoint s"""
        )
        self.assertEqual(
            {one.path: json.loads(one.body) for one in self.hook.requests},
            {"/a": {"v": 1}, "/b": {"v": 2}},
        )
        self.assertEqual(len(self.hook.rows()), 2)

    def test_a_header_never_goes_to_two_hosts(self):
        self.assert_refused(
            f"""windrow sql "INSERT INTO '{self.hook.url}' SELECT v FROM 'in.csv';
              SELECT k FROM 'in.csv'" -o {self.serve().url} --http-header 'A: b'""",
            2,
            "several hosts",
        )

    def test_printed_jobs_run_with_their_secrets_in_variables(self):
        typed = f"{self.command}/{SECRET}?t={SECRET} --http-header 'X-Key: {SECRET}'"
        variables = f"OUTPUT_PATH=hook/{SECRET} OUTPUT_T={SECRET} HTTP_X_KEY={SECRET}"
        for option, runner in [("--print-pipeline", "windrow run"), ("--print-sql", "bash")]:
            with self.subTest(option):
                self.hook.requests.clear()
                job, err = self.shell(f"{typed} {option}")
                self.assertNotIn(SECRET, job + err)
                self.write("job.yaml", job)
                self.shell(f"{variables} {runner} job.yaml")
                [request] = self.hook.requests
                self.assertEqual(self.hook.rows(), RESULTS)
                self.assertEqual(request.path, f"/hook/{SECRET}?t={SECRET}")
                self.assertEqual(request.headers["X-Key"], SECRET)

    def test_a_webhook_can_replace_the_sink_of_a_job_file(self):
        self.write("in.jsonl", '{"a": 1}\n')
        self.write("job.yaml", PIPELINE.format(path="out.jsonl"))
        self.shell(f"windrow run job.yaml --output 'out={self.hook.url}/x?a=b'")
        self.assertEqual([row["value"] for row in self.hook.rows()], ['{"a": 1}'])
        self.assertEqual(self.hook.requests[0].path, "/x?a=b")

    def test_messages_of_a_job_file_keep_all_their_fields(self):
        self.write("in.jsonl", '{"a": 1}\n{"a": 2, "b": [3]}\n')
        self.write("job.yaml", PIPELINE.format(path="'${HOOK}'"))
        self.shell(f"HOOK={self.hook.url} windrow run job.yaml")
        self.assertEqual(self.hook.rows(), [{"a": 1}, {"a": 2, "b": [3]}])


PIPELINE = """
apiVersion: numaflow.numaproj.io/v1alpha1
kind: Pipeline
metadata: {{name: job}}
spec:
  watermark: {{disabled: true}}
  vertices:
    - {{name: in, source: {{file: {{path: in.jsonl, lines: true}}}}}}
    - {{name: out, sink: {{file: {{path: {path}}}}}}}
  edges: [{{from: in, to: out}}]
"""


class Secrets(WebhookTest):
    def setUp(self):
        super().setUp()
        self.url = f"http://me:{SECRET}1@127.0.0.1:{self.hook.port}/{SECRET}2?token={SECRET}3"
        self.write("in.jsonl", '{"a": 1}\n')

    def assert_secret_kept(self, command, status=0):
        shown = "".join(self.shell(command, status))
        self.assertNotIn(SECRET, shown)
        return shown

    def test_an_answer_that_quotes_the_request_shows_none(self):
        self.hook.answer = lambda one: (403, {}, f"{one.path} {one.headers}")
        shown = self.assert_secret_kept(
            f"windrow aggregate in.csv {JOB} -o '{self.url}' --http-header 'X-Key: {SECRET}4'", 1
        )
        login = base64.b64encode(f"me:{SECRET}1".encode()).decode()
        self.assertEqual(self.hook.requests[0].headers["Authorization"], f"Basic {login}")
        self.assertNotIn(login, shown)
        self.assertIn("X-Key: ***", shown)

    def test_short_ones_are_hidden_too(self):
        self.hook.answer = lambda one: (403, {}, f"bad {one.path} and key {one.headers['X-Key']}")
        command = f"windrow aggregate in.csv {JOB} -o '{self.hook.url}/pa55?t=a'"
        shown = self.assert_secret_kept(f"{command} --http-header 'X-Key: ke'", 1)
        self.assertIn("403: bad /***?t=*** and key ***;", shown)

    def test_no_checkpoint_or_report_holds_one(self):
        self.append("in.csv", "3,c,4\n")
        self.write("job.yaml", PIPELINE.format(path=f"'{self.url}', httpHeader: 'A: {SECRET}'"))
        self.write("job.sql", f"INSERT INTO '{self.url}' SELECT * FROM 'in.csv'")
        self.write(
            "table.sql",
            f"""CREATE TABLE t (k STRING) WITH ('connector' = 'http', 'url' = '{self.url}',
                'header.A' = '{SECRET}'); INSERT INTO t SELECT k FROM 'in.csv'""",
        )
        flags = f"aggregate in.csv {JOB} -o '{self.url}' --late '{self.url}'"
        for job in [flags, "run job.yaml", "run job.sql", "run table.sql"]:
            with self.subTest(job):
                self.shell("rm -rf state")
                self.assert_secret_kept(f"windrow {job} --checkpoint state --stats -")
                self.assert_secret_kept("windrow state state")
                self.shell(f"grep -r {SECRET} state", 1)
                self.assertEqual(self.shell("find state -perm /077")[0], "")
                if job.startswith("run"):
                    self.assert_secret_kept(f"windrow check {job.split()[1]}")

    def test_no_mistake_shows_one(self):
        self.write("job.yaml", PIPELINE.format(path="out.jsonl"))
        here = f"127.0.0.1:{self.hook.port}"
        for command in [
            f"aggregate in.csv {JOB} '{self.url}'",
            f"aggregate in.csv {JOB} -o 'http://me:{SECRET}/x@{here}/'",
            f"aggregate in.csv {JOB} -o 'postgres://me:{SECRET}@{here}/db'",
            f"aggregate in.csv {JOB} -o 'postgres://me:{SECRET}?x@{here}/db?table=t'",
            f"aggregate in.csv {JOB} -o '{self.url}' --http-header {SECRET}",
            f"aggregate in.csv {JOB} -o '{self.url}' --http-header {SECRET} --print-pipeline",
            f"aggregate in.csv {JOB} --plot '{self.url}'",
            f"'{self.url}'",
            f"explain --fixed 1m --at 2026-01-01T00:00 -o '{self.url}'",
            f"run job.yaml --output '{self.url}'",
            f"""sql "INSERT INTO '{self.url}' SELECT nothing FROM 'in.csv'" """,
            f"""sql "INSERT '{self.url}' SELECT 1" """,
            f"""sql 'INSERT INTO "{self.url}" SELECT 1' """,
            f"""sql 'INSERT INTO {self.url} SELECT 1' """,
            f"""sql "CREATE TABLE t (a INT) WITH ('password' '{SECRET}')" """,
            f"""sql "CREATE TABLE t (a INTT) WITH ('header.A' = 'it''s {SECRET}')" """,
            f"""sql "CREATE TABLE t (a INTT) WITH ('url'='jdbc:postgresql:///?password={SECRET}" """,
        ]:
            with self.subTest(command):
                self.assert_secret_kept(f"windrow {command}", 2)

    def test_a_printed_job_has_no_password_of_postgresql(self):
        url = f"postgres://me:{SECRET}@127.0.0.1:{self.hook.port}/db?table=t&sslpassword={SECRET}"
        for option in ["--print-pipeline", "--print-sql"]:
            shown = self.assert_secret_kept(
                f"windrow aggregate in.csv --global -o '{url}' {option}"
            )
            self.assertIn("me:${OUTPUT_PASSWORD}@127.0.0.1", shown)
