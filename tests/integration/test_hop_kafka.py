"""A Hop pipeline from topic to topic."""

import collections
import json

import hop_files as hop
from confluent_kafka import TopicPartition
from kafka_harness import KafkaTest


class HopOnKafka(KafkaTest):
    def count_names(self, source, target, seconds, **options):
        earliest = hop.kafka_config({"auto.offset.reset": "earliest"})
        steps = [
            hop.kafka_in(group_id=source, config_options=earliest, **options),
            hop.json_input("message", hop.field("name", path="$.name")),
            hop.window("Fixed", seconds),
            hop.group_by(["name"], ("COUNT_ALL", "name")),
            hop.json_output("name", "COUNT_ALL"),
            hop.kafka_out("name", "json"),
        ]
        self.write("p.hpl", hop.pipeline(*steps))
        topics = f"--param IN={source} --param OUT={target}"
        return self.start(f"exec windrow run p.hpl --param BROKER={self.broker.address} {topics}")

    def test_windows_close_by_the_clock(self):
        source, target = self.topic(), self.topic()
        self.send(source, [{"name": name} for name in "abaa"])
        run = self.count_names(source, target, 1, use_processing_time=True)

        def totals():
            counts = collections.Counter()
            for record in self.records(target):
                (row,) = json.loads(record.value())["data"]
                self.assertEqual(record.key().decode(), row["name"])
                self.assertIsNone(record.headers())
                counts[row["name"]] += row["COUNT_ALL"]
            return counts

        self.until(lambda: totals().total() >= 4, "results")
        self.stop(run)
        self.assertEqual(totals(), {"a": 3, "b": 1})

    def test_windows_close_by_the_records_times(self):
        source, target = self.topic(**{"retention.ms": "-1"}), self.topic()
        for name, seconds in [("a", 1), ("a", 2), ("b", 16), ("a", 31)]:
            self.send(source, [{"name": name}], timestamp=seconds * 1000)
        run = self.count_names(source, target, 15, use_create_time=True)
        counts = [{"name": "a", "COUNT_ALL": 2}, {"name": "b", "COUNT_ALL": 1}]
        self.await_values(target, [{"data": [row]} for row in counts])
        self.stop(run)

    def test_expired_offsets_and_tombstones(self):
        source, target = self.topic(), self.topic()
        self.send(source, [{"name": "gone"}] * 2, timestamp=1000)
        with self.consumer(**{"group.id": source}) as consumer:
            consumer.commit(offsets=[TopicPartition(source, 0, 1)], asynchronous=False)
        self.trim(source, 2)
        self.send(source, [{"name": "a"}, None], timestamp=2000)
        self.send(source, [{"name": "b"}], timestamp=31_000)
        run = self.count_names(source, target, 15, use_create_time=True)
        self.await_values(target, [{"data": [{"name": "a", "COUNT_ALL": 1}]}])
        said = self.stop(run)[1]
        self.assertIn("offsets 1 to 1 have been removed; going on at offset 2", said)
        self.assertNotIn("bad", said)
