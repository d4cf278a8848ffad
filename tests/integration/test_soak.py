"""A service meets mishaps and `kill -9` in a seeded mix, and no honest row may go missing.

WINDROW_SOAK_ROUNDS says how long it lasts, and WINDROW_SOAK_SEED chooses the mix.
"""

import collections
import contextlib
import gzip
import http.client
import json
import os
import random
import re
import socket
import time
from pathlib import Path

from harness import PATIENCE_S
from kafka_harness import KafkaTest

ROUNDS = int(os.environ.get("WINDROW_SOAK_ROUNDS", "24"))
SEED = int(os.environ.get("WINDROW_SOAK_SEED", "1"))
# Each round fills one window. Times are in milliseconds.
START, WINDOW, DELAY, IDLE = 1_700_000_000_000, 100, 300, 300
YEAR = 365 * 86_400_000
ROWS_A_ROUND = 200
RECORD_LIMIT = 4096
JOB = (
    f"--time t --time-format ms --time-output ms --fixed {WINDOW}ms --delay {DELAY}ms"
    f" --idle {IDLE}ms --by k --agg 'n=count(), ids=sum(id), size=ln(sum(v))'"
    f" --max-record-size {RECORD_LIMIT} -o out.jsonl --rejects rejects.jsonl"
    " --checkpoint state --checkpoint-every 200ms --metrics :0"
)


class Soak:
    """The part that all sources share. Each adds `source`, `deliver` and its own `mishaps`."""

    def setUp(self):
        super().setUp()
        self.dice = random.Random(SEED)
        self.expected = collections.defaultdict(lambda: [0, 0])
        self.sent = self.bad_rows = self.round = 0
        self.process = None

    def row(self, key, time_ms=None, value=1):
        self.sent += 1
        now = START + self.round * WINDOW + self.dice.randrange(WINDOW)
        return {"t": time_ms or now, "k": key, "id": self.sent, "v": value}

    def honest_rows(self, count):
        # The keys change with the rounds, so that state which is never freed would show.
        rows = [self.row(f"k{self.round + self.dice.randrange(40)}") for _ in range(count)]
        for row in rows:
            totals = self.expected[row["t"] // WINDOW * WINDOW, row["k"]]
            totals[:] = totals[0] + 1, totals[1] + row["id"]
        return rows

    def send_honest_rows(self, count=ROWS_A_ROUND // 2, **where):
        self.deliver(self.honest_rows(count), **where)

    def launch(self):
        with (self.folder / "log").open("wb") as log:
            self.process = self.start(f"exec windrow aggregate {self.source} {JOB}", stderr=log)
        self.metrics_port = self.port_told(r"127.0.0.1:(\d+)/metrics")

    def port_told(self, pattern):
        return int(self.await_service(lambda: re.search(pattern, self.read("log")))[1])

    def await_service(self, condition):
        def is_met():
            self.assertIsNone(self.process.poll(), f"the service ended:\n{self.read('log')}")
            return condition()

        return self.wait_until(is_met, self.story)

    def story(self):
        return f"round {self.round}: {self.sent} rows and {self.bad_rows} bad\n{self.read('log')}"

    def request(self, port, method, path, body=None):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", port, PATIENCE_S)
        ) as client:
            client.request(method, path, body)
            response = client.getresponse()
            return response.status, response.read().decode()

    def counted(self):
        _, page = self.request(self.metrics_port, "GET", "/metrics")
        found = re.findall(r'^windrow_rows_total{fate="(\w+)"} (\S+)', page, re.MULTILINE)
        return collections.Counter({fate: int(float(count)) for fate, count in found})

    def await_all_rows(self):
        self.await_service(lambda: self.counted().total() >= self.sent + self.bad_rows)
        expected = collections.Counter(used=self.sent, rejected=self.bad_rows)
        self.assertEqual(+self.counted(), +expected, self.story())

    def final_results(self):
        """A window that fired in a pause may fire again, and then the later result holds."""
        lines = self.read("out.jsonl").split("\n")[:-1]
        results = (json.loads(line) for line in lines)
        return {(r["window_start"], r["k"]): [r["n"], r["ids"]] for r in results}

    def resources(self):
        """The number of open descriptors, and the resident megabytes."""
        process = Path(f"/proc/{self.process.pid}")
        resident_kb = re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]
        return len(list((process / "fd").iterdir())), int(resident_kb) / 1000

    def wrong_clock(self):
        # One is a year after the others, and one is ahead of the wall clock too.
        for years in (1, 100):
            self.deliver([self.row("wrong", START + years * YEAR), *self.honest_rows(2)])

    def unreadable_time(self):
        self.deliver([{"t": "soon", "k": "bad", "id": 0, "v": 1}])
        self.bad_rows += 1

    def uncomputable_results(self):
        rows = [self.row("overflow", value=2**63 - 1) for _ in range(2)]
        self.deliver([*rows, self.row("zero", value=0)])

    def outage(self):
        time.sleep((IDLE + DELAY + 2 * WINDOW) / 1000)

    def kill(self):
        time.sleep(self.dice.random() * 0.05)
        self.process.kill()
        self.process.communicate()
        self.while_killed()
        self.launch()

    def while_killed(self):
        self.send_honest_rows(10)

    def play(self, rounds, kills):
        common = [self.wrong_clock, self.unreadable_time, self.uncomputable_results, self.outage]
        deck = []
        for _ in range(rounds):
            # Every mishap comes once before any comes again.
            deck = deck or self.dice.sample(common + self.mishaps, len(common + self.mishaps))
            self.send_honest_rows()
            deck.pop()()
            self.send_honest_rows()
            if kills and self.dice.random() < 0.4:
                self.kill()
            self.await_all_rows()
            self.round += 1

    def test_every_honest_row_is_in_the_final_results(self):
        self.launch()
        self.play(ROUNDS // 2, kills=True)
        self.play(ROUNDS // 6, kills=False)
        descriptors, megabytes = self.resources()
        self.play(ROUNDS // 3, kills=False)
        later_descriptors, later_megabytes = self.resources()
        print(
            f"descriptors {descriptors} to {later_descriptors},"
            f" {megabytes:.0f} to {later_megabytes:.0f} MB ... ",
            end="",
            flush=True,
        )
        self.assertLessEqual(later_descriptors, descriptors + 12)
        self.assertLessEqual(later_megabytes, megabytes + 16)

        # The pause after the last row fires the last windows.
        self.await_service(lambda: self.final_results() == self.expected)
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE_S), 0, self.read("log"))
        self.assertEqual(self.final_results(), self.expected)
        rejects = self.read("rejects.jsonl")
        for cause in ["soon", "overflow", "zero"]:
            self.assertIn(cause, rejects)


class FollowedFiles(Soak, KafkaTest):
    HEADER = "t,k,id,v\n"

    def setUp(self):
        super().setUp()
        self.source = "'logs/*.log' --follow --input-format csv"
        self.mishaps = [self.rotation, self.new_file, self.long_line, self.stray_quote]
        (self.folder / "logs").mkdir()
        self.logs = []
        self.new_file()

    def deliver(self, rows, name=None):
        lines = "".join(",".join(map(str, row.values())) + "\n" for row in rows)
        self.append(name or self.dice.choice(self.logs), lines)

    def new_file(self):
        """At most three are written to, and older ones are deleted with their rotations."""
        self.logs.append(f"logs/host{self.round}-{self.sent}.log")
        self.write(self.logs[-1], self.HEADER)
        if len(self.logs) > 3:
            self.await_all_rows()
            self.await_checkpoints()
            for path in self.folder.glob(self.logs.pop(0) + "*"):
                path.unlink()

    def await_checkpoints(self):
        """Until the checkpoints that a restart could use hold all rows so far."""

        def numbers():
            names = (path.name for path in (self.folder / "state").glob("checkpoint-*"))
            return [int(name.split("-")[1]) for name in names if "." not in name] or [0]

        newest = max(numbers())
        self.await_service(lambda: max(numbers()) > newest + 1)

    def rotation(self):
        """As logrotate does with `delaycompress`, while the writer is slow to notice."""
        name = self.dice.choice(self.logs)
        log, first = self.folder / name, self.folder / f"{name}.1"
        for number in range(len(list(self.folder.glob(f"{name}.*.gz"))) + 1, 1, -1):
            (self.folder / f"{name}.{number}.gz").rename(self.folder / f"{name}.{number + 1}.gz")
        if first.exists():
            (self.folder / f"{name}.2.gz").write_bytes(gzip.compress(first.read_bytes()))
            first.unlink()
        log.rename(first)
        self.write(name, "")
        time.sleep(0.1)
        self.send_honest_rows(20, name=f"{name}.1")
        self.append(name, self.HEADER)

    def long_line(self):
        self.append(self.dice.choice(self.logs), f"{START},{'x' * 3 * RECORD_LIMIT},0,1\n")
        self.bad_rows += 1

    def stray_quote(self):
        name = self.dice.choice(self.logs)
        self.append(name, f'{START},"open,0,1\n')
        self.send_honest_rows(20, name=name)
        self.bad_rows += 1


class Http(Soak, KafkaTest):
    def setUp(self):
        super().setUp()
        self.source = "http://:0/events"
        self.mishaps = [self.idle_connections, self.huge_event, self.broken_request]

    def launch(self):
        super().launch()
        self.port = self.port_told(r"127.0.0.1:(\d+)/events")

    def while_killed(self):
        """Nothing can be posted to a server that is down."""

    def post(self, body):
        return self.request(self.port, "POST", "/events", body)[0]

    def deliver(self, rows):
        self.assertEqual(self.post("".join(json.dumps(row) + "\n" for row in rows)), 200)

    def connection(self):
        return socket.create_connection(("127.0.0.1", self.port), PATIENCE_S)

    def idle_connections(self):
        with contextlib.ExitStack() as connections:
            for _ in range(50):
                connections.enter_context(self.connection())
            self.send_honest_rows(10)

    def huge_event(self):
        self.assertEqual(self.post(json.dumps({"t": START, "k": "x" * 3 * RECORD_LIMIT})), 413)

    def broken_request(self):
        with self.connection() as client:
            client.sendall(b'POST /events HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n{"t"')


class Kafka(Soak, KafkaTest):
    def setUp(self):
        super().setUp()
        self.events = self.topic(partitions=3)
        self.source = self.url(self.events)
        self.mishaps = [self.tombstone, self.binary_record, self.huge_record, self.broker_hangs]

    def deliver(self, rows):
        self.send(self.events, rows, partition=self.dice.randrange(3))

    def tombstone(self):
        self.producer.produce(self.events, None, key=b"gone")
        self.producer.flush(PATIENCE_S)

    def binary_record(self):
        self.deliver([b"\xff\x00{"])
        self.bad_rows += 1

    def huge_record(self):
        self.deliver([{"t": START, "k": "x" * 3 * RECORD_LIMIT}])
        self.bad_rows += 1

    def broker_hangs(self):
        with self.broker.frozen():
            self.outage()
