"""Plays the scenarios that need a broker."""

import json

from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition
from kafka_harness import KafkaTest
from steps import Player


class KafkaPlayer(KafkaTest, Player):
    """Commands find the broker in $BROKER, and their topics in $IN and $OUT.

    A checkpoint holds the topics' names, so they are the same in the recording and in a replay. The
    marker of the results that were committed is stored beside the state, and put back on the broker.
    """

    def begin(self, name, scenario, format_number):
        super().begin(name, scenario, format_number)
        stem = f"stored-{format_number}-{name}"
        self.source = self.topic(2, f"{stem}-in", **{"retention.ms": "-1"})
        self.sink = self.topic(1, f"{stem}-out")
        self.environment |= {"BROKER": self.broker.address, "IN": self.source, "OUT": self.sink}

    def marker(self):
        """Its group and offset. When a recording is replayed, it is set as a user would set it."""
        path = self.recording / "marker.json"
        if path.exists():
            group, offset = json.loads(path.read_text())
            marker = ConsumerGroupTopicPartitions(group, [TopicPartition(self.sink, 0, offset)])
            self.admin.alter_consumer_group_offsets([marker])[group].result()
            return group, offset
        groups = (each.group_id for each in self.admin.list_consumer_groups().result().valid)
        offsets = {group: self.committed(group, self.sink) for group in groups}
        (found,) = (each for each in offsets.items() if each[1] >= 0)
        path.write_text(json.dumps(found) + "\n")
        return found

    def go_on(self):
        group, offset = self.marker()
        earlier = len(self.committed_records())
        text = super().go_on()
        self.assertGreater(self.committed(group, self.sink), offset)
        records = self.committed_records()[earlier:]
        lines = (f"{(each.key() or b'').decode()} {each.value().decode()}\n" for each in records)
        return f"{text}== the output topic\n{''.join(lines)}"

    def committed_records(self):
        self.until(lambda: self.has_no_open_transaction(self.sink), "the last commit")
        return self.records(self.sink)
