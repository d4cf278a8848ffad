"""Events that are posted."""

import contextlib
import gzip
import http.client
import itertools
import json
import signal
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import PATIENCE_S, SECONDS
from serving import ServerTest

FIXED = f"{SECONDS} --fixed 10s --delay 0s"
POST = b"POST /events HTTP/1.1\r\n"
EVENT = b'Content-Length: 7\r\n\r\n{"t":1}'


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def until_closed(raw):
    return b"".join(iter(lambda: raw.recv(65536), b"")).decode()


class HttpTest(ServerTest):
    ids = itertools.count()

    def listen(self, options=FIXED, scheme="http", before=""):
        self.process = self.start(f"{before}exec windrow aggregate {scheme}://:0/events {options}")
        self.port = self.port_told(self.process)
        self.client = self.connect(self.port)

    def post(self, body, status=200, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        response = self.ask(self.client, "POST", "/events", body, headers)
        self.assertEqual(response.status, status, response.text)
        return json.loads(response.text)

    def begin(self, request=b""):
        """A socket on which these bytes have been sent."""
        raw = socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)
        self.addCleanup(raw.close)
        raw.sendall(request)
        return raw

    def send_bytes(self, request):
        """All that comes back."""
        raw = self.begin(request)
        raw.shutdown(socket.SHUT_WR)
        return until_closed(raw)

    def peak_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) << 10

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.last_results()

    def last_results(self):
        """The lines of the results that are not yet read."""
        out, err = self.process.communicate(timeout=PATIENCE_S)
        self.assertEqual(self.process.returncode, 0, err)
        return out.decode().splitlines()

    def assert_counted(self, count):
        self.assertEqual(self.stop()[1:], [f"0,10,{count}"])

    def post_until_refused(self, act):
        """Posts from several threads, calls `act` meanwhile, and returns the acknowledged ids."""
        acknowledged = []

        def keep_posting(client):
            with contextlib.suppress(OSError, http.client.HTTPException):
                while True:
                    ids = [next(self.ids), next(self.ids)]
                    body = lines(*({"t": 1, "id": number} for number in ids))
                    if self.ask(client, "POST", "/events", body).status != 200:
                        return
                    acknowledged.extend(ids)

        threads = [
            threading.Thread(target=keep_posting, args=[self.connect(self.port)]) for _ in range(4)
        ]
        for thread in threads:
            thread.start()
        self.wait_until(lambda: len(acknowledged) >= 300)
        act()
        for thread in threads:
            thread.join()
        return acknowledged

    def test_results_come_as_windows_close(self):
        self.listen(f"{FIXED} --agg 'sum(v)'")
        self.assertEqual(self.post('{\n "t": 1,\n "v": 1\n}'), {"accepted": 1})
        self.assertEqual(self.post('[{"t":2,"v":2}, {"t":3,"v":4}]'), {"accepted": 2})
        self.post(iter([b'{"t":4,', b'"v":8}']))
        self.post(gzip.compress(lines({"t": 5, "v": 16})), Content_Encoding="gzip")
        self.assertEqual(self.post(lines({"t": 6, "v": 32}, {"t": 11, "v": 1})), {"accepted": 2})
        self.next_line(self.process.stdout)
        self.assertEqual(self.next_line(self.process.stdout), "0,10,63")

    def test_idle_closes_the_last_window(self):
        self.listen(f"{FIXED} --idle 50ms")
        self.post('{"t": 9.9}')
        self.next_line(self.process.stdout)
        self.assertEqual(self.next_line(self.process.stdout), "0,10,1")

    def test_an_empty_object_is_an_event(self):
        self.listen("--time _timestamp --fixed 1d --delay 0s")
        self.post("{ }")
        self.assertRegex(self.stop()[1], ",1$")

    def test_a_refused_request_leaves_no_event(self):
        self.listen(f"{FIXED} --http-max-body 1K")
        event = lines({"t": 1})
        self.assertIn("line 2: ", self.post(event + b'{"t": 2,}', 400)["error"])
        self.post(None, 400)
        self.post(event * 100_000, 413)
        self.post(iter([event] * 200), 413)
        self.post(gzip.compress(event * 200), 413, Content_Encoding="gzip")
        self.post(gzip.compress(event)[:-4], 400, Content_Encoding="gzip")
        self.post(event, 415, Content_Encoding="br")
        self.assertEqual(self.ask(self.client, "POST", "/other", event).status, 404)
        response = self.ask(self.client, "PUT", "/events", event)
        self.assertEqual((response.status, response.headers["Allow"]), (405, "POST"))
        self.assertEqual(self.ask(self.client, "HEAD", "/health").status, 200)
        self.post(event)
        self.assert_counted(1)

    def test_health_says_when_nearly_all_events_are_lost(self):
        self.listen()
        for event, status in [({"t": "never"}, "degraded"), ({"t": 1}, "ok")]:
            self.post(lines(*[event] * 150))
            self.wait_until(
                lambda word=status: word in self.ask(self.client, "GET", "/health").text
            )

    def test_only_whole_requests_count(self):
        self.listen()
        head = b"POST /events HTTP/1.1\r\n"
        whole = head + b'Content-Length: 7\r\n\r\n{"t":1}'
        chunked = head + b'Transfer-Encoding: chunked\r\n\r\n7\r\n{"t":1}'
        for request in [
            head + b'Content-Length: 20\r\n\r\n{"t":1}',
            head + b'Content-Length: 7\r\nContent-Length: 9\r\n\r\n{"t":1}',
            chunked + b"\r",
            chunked + b'{"t":2}\r\n0\r\n\r\n',
        ]:
            self.assertRegex(self.send_bytes(request), "^HTTP/1.1 400", request[:80])
        inside_another = b"POST /other HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % len(whole) + whole
        self.assertNotIn("accepted", self.send_bytes(inside_another))
        self.assertEqual(self.send_bytes(whole + whole).count("accepted"), 2)
        self.assert_counted(2)

    def test_less_common_forms_of_http(self):
        self.listen()
        chunked = POST + b'Transfer-Encoding: chunked\r\n\r\n7;a=b\r\n{"t":1}\r\n0\r\n'
        requests = [
            b"POST http://127.0.0.1:%d/events?a=b HTTP/1.1\r\n" % self.port + EVENT,
            b"POST /%65vents HTTP/1.0\r\n" + EVENT,
            b"\r\n" + POST + EVENT + b"\r\n",
            POST + b"Cookie: " + b"x" * 9000 + b"\r\n" + EVENT,
            POST + b"Cookie: " + b"x" * 60_000 + b"\r\n" + EVENT,
            chunked + b"Checksum: 1\r\nContent-Encoding: br\r\n\r\n",
        ]
        for request in requests:
            answer = self.send_bytes(request)
            self.assertRegex(answer, r'(?s)^HTTP/1.1 200 OK.*\{"accepted":1\}\n$', request[:80])
        self.post(gzip.compress(lines({"t": 1})), Content_Encoding="x-gzip")
        waiting = self.begin(POST + b"Expect: 100-continue\r\n" + EVENT[:-7])
        self.assertEqual(waiting.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        waiting.sendall(EVENT[-7:])
        self.assertIn(b"200 OK", waiting.recv(1000))
        self.assert_counted(len(requests) + 2)

    def test_a_refusal_has_a_cause_and_closes_the_connection(self):
        self.listen(f"{FIXED} --http-max-body 1K")
        chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n"
        for status, request in [
            (400, b"hello\r\n\r\n"),
            (400, POST + b"No colon\r\n" + EVENT),
            (400, POST + b"Content-Length: -1\r\n\r\n"),
            (400, POST + b"Transfer-Encoding: chunked\r\n" + EVENT),
            (400, POST + b"Transfer-Encoding: gzip\r\n" + EVENT),
            (400, POST + b"Content-Length: 1\r\n\r\n{"),
            (400, chunked + b"zz\r\n"),
            (404, b"GET /other HTTP/1.1\r\n\r\n"),
            (405, b"BREW /events HTTP/1.1\r\n\r\n"),
            (413, POST + b"Content-Length: 20000000\r\n\r\n" + b" " * 20_000_000),
            (413, POST + b"Expect: 100-continue\r\nContent-Length: 2000\r\n\r\n"),
            (431, POST + b"a: b\r\n" * 1000 + EVENT),
            (431, POST + (b"Padding: " + b"x" * 9000 + b"\r\n") * 10 + EVENT),
            (431, chunked + b"0\r\nPadding: " + b"x" * 70_000 + b"\r\n\r\n"),
        ]:
            head, body = until_closed(self.begin(request + POST + EVENT)).split("\r\n\r\n")
            self.assertRegex(head, f"(?s)^HTTP/1.1 {status} .*Connection: close", request[:80])
            self.assertTrue(json.loads(body)["error"])
        self.post('{"t": 1}')
        self.assert_counted(1)

    def test_an_event_above_the_record_size_is_refused(self):
        self.listen(f"{FIXED} --max-record-size 1K")
        error = self.post(lines({"t": 1}, {"t": 1, "k": "k" * 1024}), 413)["error"]
        self.assertRegex(error, "event 2 .* --max-record-size")
        self.post(lines({"t": 1, "k": "k" * 1000}) * 5)
        self.assert_counted(5)

    def test_idle_clients_take_neither_the_last_descriptors_nor_the_turn_of_others(self):
        job = f"{FIXED} -o out.csv --checkpoint saved --checkpoint-every 10ms --metrics :0"
        self.process = self.start(f"ulimit -n 48; exec windrow aggregate http://:0/events {job}")
        metrics = self.port_told(self.process, "metrics are at")
        events = self.port_told(self.process)
        for self.port in [metrics, events]:
            for start in [b"", b"POST /eve", POST + EVENT[:-1]] * 20:
                self.begin(start)
        self.client = self.connect(events)
        self.post(lines({"t": 1}, {"t": 10}))
        self.assertEqual(self.ask(self.connect(metrics), "GET", "/metrics").status, 200)
        self.wait_for_text("out.csv", "0,10,1\n")
        self.stop()

    def test_more_clients_than_places_all_get_their_turn(self):
        self.listen(before="ulimit -n 48; ")
        clients = [self.begin(POST + EVENT) for _ in range(100)]
        for client in clients:
            self.assertIn(b"200 OK", client.recv(1000))
            client.close()
        self.assert_counted(100)

    def test_a_stalled_body_gives_way_to_one_that_needs_its_memory(self):
        self.listen(f"{FIXED} --http-queue 1K")
        stalled = self.begin(POST + b"Content-Length: 4000000\r\n\r\n" + b" " * 200_000)
        stalled.setblocking(False)

        def is_dropped():
            self.post(b"[]" + b" " * 200_000)
            with contextlib.suppress(BlockingIOError):
                return stalled.recv(1000)

        self.assertIn(b"408 Request Timeout", self.wait_until(is_dropped))

    def test_bodies_in_flight_stay_within_the_queues_limit(self):
        self.listen(f"{FIXED} --http-queue 8M --threads 1")
        self.post('{"t": 1}')
        before = self.peak_memory()
        body = b'{"t":1,"k":"' + b"k" * 2_000_000 + b'"}'
        clients = 60
        together = threading.Barrier(clients)

        def send(number):
            sent, encoding = (gzip.compress(body), b"gzip") if number % 2 else (body, b"identity")
            head = b"Content-Encoding: %s\r\nContent-Length: %d\r\n\r\n" % (encoding, len(sent))
            raw = self.begin(POST + head)
            together.wait(PATIENCE_S)
            raw.sendall(sent)
            return int(raw.recv(1000).split()[1])

        with ThreadPoolExecutor(clients) as pool:
            statuses = list(pool.map(send, range(clients)))
        self.assertLessEqual(set(statuses), {200, 408, 429})
        # A sanitizer keeps freed memory for itself.
        if "asan" not in Path(f"/proc/{self.process.pid}/exe").resolve().as_posix():
            self.assertLess(self.peak_memory() - before, 64 << 20)
        self.assert_counted(1 + statuses.count(200))

    def test_other_machines_need_a_token_or_an_option(self):
        self.write("token", "sesame")
        job = f"windrow agg http://0.0.0.0:0/events {FIXED}"
        self.shell(f"{job} --print-pipeline > closed.yaml")
        self.shell(f"{job} --http-allow-anonymous --print-pipeline > open.yaml")
        for command in [job, f"windrow agg 'http://[::]:0' {FIXED}", "windrow run closed.yaml"]:
            self.assert_refused(command, 2, "anyone who can reach", "--http-allow-anonymous")
        for command, status in [
            (f"{job} --http-allow-anonymous", 200),
            ("windrow run open.yaml", 200),
            ("windrow run closed.yaml --http-allow-anonymous", 200),
            (f"{job} --http-token-file token", 401),
            (f"{job} --http-token-file token --http-allow-anonymous", 401),
        ]:
            self.process = self.start(f"exec {command}")
            self.client = self.connect(self.port_told(self.process))
            self.post('{"t": 1}', status)
            self.stop()

    def test_silent_clients_hold_up_neither_others_nor_the_end(self):
        self.listen()
        for _ in range(40):
            silent = self.connect(self.port)
            silent.send(b"POST /eve")
        self.post('{"t": 1}')
        self.assert_counted(1)

    def test_a_token_from_a_file_or_the_environment(self):
        self.write("token", "from%41file\n")
        self.environment["WINDROW_HTTP_TOKEN"] = "from-variable"
        for option, right, wrong in [
            ("", "from-variable", "from-variabl"),
            ("--http-token-file token", "from%41file", "fromAfile"),
        ]:
            self.listen(f"{FIXED} {option}")
            self.post('{"t": 1}', 401)
            self.post('{"t": 1}', 401, Authorization=f"Bearer {wrong}")
            self.post('{"t": 1}', Authorization=f"bearer {right}")
            self.assertEqual(self.ask(self.connect(self.port), "GET", "/health").status, 200)
            self.assert_counted(1)

    def test_tls(self):
        self.shell(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
            " -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        )
        self.listen(f"{FIXED} --http-cert cert.pem --http-key key.pem", "https")
        with self.assertRaises((OSError, http.client.HTTPException)):
            self.post('{"t": 1}')
        trust = ssl.create_default_context(cafile=self.folder / "cert.pem")
        self.client = self.connect(self.port, trust)
        self.post(lines({"t": 1}) * 10_000)
        self.post('{"t": 1}')
        self.assert_counted(10_001)
        self.assert_refused(
            f"windrow agg https://:0 {FIXED} --http-cert cert.pem --http-key cert.pem",
            1,
            "cannot use the key 'cert.pem'",
        )

    def test_wrong_usage(self):
        self.listen()
        for arguments, status, phrase in [
            (f"http://:{self.port}", 1, "already in use"),
            ("http://localhost/data.csv", 2, "pipe it in"),
            ("https://:0", 2, "add --http-cert"),
            ("http://:0 --http-key key.pem", 2, "write https://"),
            ("- --http-queue 1M", 2, "is for an HTTP input"),
            ("http://:0 --http-token-file /dev/null", 2, "the token is empty"),
            ("http://:0 --http-token-file missing", 1, "No such file"),
        ]:
            self.assert_refused(f"windrow agg {arguments} {FIXED}", status, phrase)
        self.assert_refused("windrow inspect https://localhost/data.csv", 2, "pipe it in")

    def test_a_stuck_sink_fills_the_queue_and_a_stop_empties_it(self):
        self.listen(f"{FIXED} --by k --http-queue 1K --threads 1")
        taken = 0
        refusals = 0
        # More than a pipe holds is taken in any case, so the run cannot end until it is read.
        while refusals < 20:
            body = lines(*({"t": 10 * (taken + i), "k": "k" * 2000} for i in range(100)))
            response = self.ask(self.client, "POST", "/events", body)
            if response.status == 200:
                taken += 100
                refusals = 0
            else:
                self.assertEqual((response.status, response.headers["Retry-After"]), (429, "1"))
                refusals += 1
        self.process.send_signal(signal.SIGTERM)
        self.wait_until(lambda: self.ask(self.client, "GET", "/health").status == 503)
        self.post('{"t": 1}', 503)
        self.assertEqual(len(self.last_results()), 1 + taken)

    def test_a_signal_loses_no_acknowledged_event(self):
        self.listen(f"{FIXED} --by id -o out.csv")
        acknowledged = self.post_until_refused(self.stop)
        self.assertCountEqual(
            self.read("out.csv").splitlines()[1:], [f"0,10,{id},1" for id in acknowledged]
        )

    def test_with_a_checkpoint_a_kill_loses_no_acknowledged_event(self):
        job = f"{FIXED} --by id -o out.csv --checkpoint saved --checkpoint-every"
        acknowledged = []
        for every in ["1h", "10ms", "10ms", "1h"]:
            self.listen(f"{job} {every}")
            acknowledged += self.post_until_refused(self.process.kill)
            self.process.wait(PATIENCE_S)
        self.listen(f"{job} 10ms")
        self.post('{"t": 10, "id": -1}')
        self.wait_until(lambda: f"0,10,{max(acknowledged)},1" in self.read("out.csv"))
        self.stop()
        results = [line.split(",") for line in self.read("out.csv").splitlines()[1:]]
        self.assertEqual({count for *_, count in results}, {"1"})
        self.assertLessEqual(set(acknowledged), {int(id) for _, _, id, _ in results})
