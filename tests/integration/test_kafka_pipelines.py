"""Numaflow's kafka source and sink."""

import time

from function_harness import python, udf
from kafka_harness import KafkaTest, parsed, row
from pipelines import filtered, fixed, manifest, stock


class Pipelines(KafkaTest):
    def kafka(self, role, topic, **fields):
        return {role: {"kafka": {"brokers": [self.broker.address], "topic": topic, **fields}}}

    def seen(self, topic):
        return [(r.key(), r.value(), r.headers()) for r in self.records(topic)]

    def test_two_sinks_get_each_message_once_across_a_kill(self):
        source, sums, copies = self.topic(), self.topic(), self.topic()
        vertices = {
            "in": self.kafka("source", source, consumerGroup=source),
            "sum": stock("reduce-sum", fixed("10s"), keyed=True),
            "sums": self.kafka("sink", sums, setKey=True),
            "copies": self.kafka("sink", copies),
        }
        self.write("p.yaml", manifest(vertices, "in>sum sum>sums in>copies"))
        command = "exec windrow run p.yaml --checkpoint state --checkpoint-every"

        start_ms = int(time.time()) // 10 * 10_000

        def send(second, value):
            self.send(
                source, [value], key="k", timestamp=start_ms + 1000 * second, headers={"h": "\xff"}
            )

        send(1, b"1")
        run = self.start(f"{command} 50ms")
        self.until(lambda: self.committed(source, source) == 1, "the group's offset")
        self.stop(run)
        send(2, b"2")
        send(10, b"4")
        run = self.start(f"{command} 10m")
        self.until(lambda: self.records(sums, "read_uncommitted"), "a result")
        run.kill()
        run.wait()
        run = self.start(f"{command} 50ms")
        self.until(lambda: self.seen(sums), "a committed result")
        self.stop(run)
        keys = [("__key_len", b"1"), ("__key_0", b"k")]
        self.assertEqual(self.seen(sums), [(b"k", b"3", keys)])
        headers = [("h", "\xff".encode()), ("X-NF-Kafka-TopicName", source.encode()), *keys]
        self.assertEqual(self.seen(copies), [(None, each, headers) for each in [b"1", b"2", b"4"]])

    def test_auto_offset_reset_applies_to_offsets_that_have_expired(self):
        for reset, expected in [("earliest", [1, 4, 5]), ("latest", [1, 5]), (None, None)]:
            with self.subTest(reset):
                source, sink = self.topic(), self.topic()
                config = {"config": f"auto.offset.reset: {reset}"} if reset else {}
                reader = self.kafka("source", source, start="earliest", **config)
                self.write("p.yaml", manifest({"in": reader, "out": self.kafka("sink", sink)}))
                command = f"windrow run p.yaml --checkpoint {source} --checkpoint-every 50ms"
                self.send(source, [1])
                run = self.start(f"exec {command}")
                self.await_values(sink, [1])
                self.stop(run)
                self.send(source, [2, 3, 4])
                self.trim(source, 3)
                if not reset:
                    self.assert_refused(command, 1, "1 to 2 have been removed", "auto.offset.reset")
                    continue
                run = self.start(f"exec {command}")
                self.assertIn("1 to 2 have been removed", self.await_notice(run, "going on at"))
                self.send(source, [5])
                self.await_values(sink, expected)
                self.stop(run)

    def test_no_single_record_ends_a_pipeline(self):
        source, sink = self.topic(), self.topic(**{"max.message.bytes": "1000"})
        self.send(source, [b"first"])
        self.send(source, [b"header"], headers={"trace": b"\xff\x00"})
        self.send(source, [b"key"], key=b"\xfe")
        self.send(source, [b"x" * 3000, b"y" * 1500, None, b"last"])
        vertices = {"in": self.kafka("source", source), "f": udf(), "out": self.kafka("sink", sink)}
        self.write("p.yaml", manifest(vertices))
        run = self.start(
            f"exec windrow run p.yaml --udf f='{python('sign')}' --max-record-size 2000 "
            "--checkpoint state --checkpoint-every 50ms --rejects bad.jsonl --stats stats.json"
        )
        self.until(lambda: len(self.records(sink)) >= 3, "results")
        self.stop(run)
        self.assertEqual([r.value() for r in self.records(sink)], [b"first f", b" f", b"last f"])
        errors = {report["row"][:3]: report["error"] for report in parsed(self.read("bad.jsonl"))}
        causes = {"hea": "header", "key": "key", "xxx": "--max-record-size", "yyy": "too large"}
        self.assertEqual(errors.keys(), causes.keys())
        for start, cause in causes.items():
            self.assertIn(cause, errors[start])
        self.assertEqual(parsed(self.read("stats.json"))[0]["rejected"], 4)

    def test_a_native_vertex_gets_no_tombstones(self):
        source, sink = self.topic(), self.topic()
        self.send(source, [row(1), None, row(2)], key="k")
        vertices = {
            "in": self.kafka("source", source, stop="latest"),
            "f": filtered(value="t"),
            "out": self.kafka("sink", sink),
        }
        self.write("p.yaml", manifest(vertices))
        self.shell("windrow run p.yaml")
        self.assertEqual(self.values(sink), [1, 2])
