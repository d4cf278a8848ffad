"""Tests that share one real broker, and look at it through a client of their own."""

import atexit
import contextlib
import functools
import json
import signal
import time
import uuid

from broker import Broker
from confluent_kafka import (
    Consumer,
    IsolationLevel,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec
from harness import PATIENCE_S, SECONDS, ProgramTest

# Sums of `v` for each `k` and ten seconds of `t`.
JOB = f"{SECONDS} --fixed 10s --by k --agg 'v=sum(v)' --delay 0s"


@functools.cache
def shared_broker(properties=""):
    """Started by the first test that needs it."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    broker = stack.enter_context(Broker(properties=properties))
    # Kafka makes its own topics when they are first needed, and is silent meanwhile.
    client = {"bootstrap.servers": broker.address, "log_level": 0}
    Producer(
        client | {"transactional.id": "first", "transaction.timeout.ms": 1000}
    ).init_transactions(PATIENCE_S)
    with contextlib.closing(Consumer(client | {"group.id": "first"})) as consumer:
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                consumer.committed([TopicPartition("none", 0)], PATIENCE_S)
                return broker
            except KafkaException as error:
                is_starting = error.args[0].code() == KafkaError.NOT_COORDINATOR
                if not is_starting or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)


def second_broker():
    """Another cluster, which allows only short transactions."""
    return shared_broker("transaction.max.timeout.ms=2000\n")


def row(t, k="a", v=1):
    return {"t": t, "k": k, "v": v}


def result(start, k="a", v=1):
    return {"window_start": start, "window_end": start + 10, "k": k, "v": v}


def parsed(lines):
    return [json.loads(line) for line in lines.splitlines()]


class KafkaTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.use(shared_broker())

    def use(self, broker):
        self.broker = broker
        self.client = {
            "bootstrap.servers": self.broker.address,
            "log_level": 0,
            "socket.nagle.disable": True,
            "reconnect.backoff.max.ms": 200,
        }
        self.admin = AdminClient(self.client)
        self.producer = Producer(self.client | {"enable.idempotence": True})

    def until(self, condition, what):
        """Returns the first true value of `condition`."""
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, f"waited in vain for {what}")
            time.sleep(0.02)
        return value

    def topic(self, partitions=1, name=None, **config):
        name = name or f"t{uuid.uuid4().hex[:8]}"
        self.until(lambda: self.try_create(NewTopic(name, partitions, config=config)), "a broker")
        self.until(lambda: self.partition_count(name) == partitions, "the new topic")
        return name

    def try_create(self, topic):
        """False while the broker is fenced, as it is for a moment after it has hung."""
        # A client that was told of no controller does not ask again by itself.
        if not self.admin.list_topics(timeout=PATIENCE_S).brokers:
            return False
        refusal = self.admin.create_topics([topic])[topic.topic].exception()
        if refusal and refusal.args[0].code() != KafkaError.INVALID_REPLICATION_FACTOR:
            raise refusal
        return refusal is None

    def make_anew(self, topic):
        self.admin.delete_topics([topic])[topic].result()
        self.until(lambda: self.partition_count(topic) == 0, "the topic to go")
        self.topic(name=topic)
        self.producer = Producer(self.client | {"enable.idempotence": True})

    def trim(self, topic, offset):
        """Removes the first partition's records before it, as retention does."""
        for done in self.admin.delete_records([TopicPartition(topic, 0, offset)]).values():
            done.result()

    def partition_count(self, topic):
        found = self.admin.list_topics(timeout=PATIENCE_S).topics.get(topic)
        return len(found.partitions) if found else 0

    def url(self, *topics):
        return f"kafka://{self.broker.address}/{','.join(topics)}"

    def send(self, topic, rows, partition=0, producer=None, **parts):
        producer = self.producer if producer is None else producer
        for each in rows:
            value = each if isinstance(each, bytes | None) else json.dumps(each)
            producer.produce(topic, value, partition=partition, **parts)
        self.assertEqual(producer.flush(PATIENCE_S), 0)

    def consumer(self, **config):
        reader = {"group.id": "reader", "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        return contextlib.closing(Consumer(self.client | reader | config))

    def records(self, topic, isolation="read_committed"):
        """All that can be read now, each partition's in order."""
        open_ones = set(range(self.partition_count(topic)))
        records = []
        config = {"enable.partition.eof": True, "isolation.level": isolation}
        with self.consumer(**config) as consumer:
            consumer.assign([TopicPartition(topic, number, 0) for number in open_ones])
            while open_ones:
                record = consumer.poll(PATIENCE_S)
                self.assertIsNotNone(record, "the topic did not end")
                if not record.error():
                    records.append(record)
                elif record.error().code() == KafkaError._PARTITION_EOF:
                    open_ones.discard(record.partition())
                else:
                    raise KafkaException(record.error())
        return records

    def values(self, topic, isolation="read_committed"):
        return [json.loads(record.value()) for record in self.records(topic, isolation)]

    def await_values(self, topic, expected):
        self.until(lambda: len(self.values(topic)) >= len(expected), "results")
        self.assertEqual(self.values(topic), expected)

    def end_offsets(self, topic, isolation="read_uncommitted"):
        """Their sum."""
        count = self.partition_count(topic)
        ends = {TopicPartition(topic, number): OffsetSpec.latest() for number in range(count)}
        answers = self.admin.list_offsets(ends, isolation_level=IsolationLevel[isolation.upper()])
        return sum(answer.result().offset for answer in answers.values())

    def has_no_open_transaction(self, topic):
        return self.end_offsets(topic) == self.end_offsets(topic, "read_committed")

    def committed(self, group, topic, partition=0):
        with self.consumer(**{"group.id": group}) as consumer:
            return consumer.committed([TopicPartition(topic, partition)], PATIENCE_S)[0].offset

    def results(self, options):
        """Of a run that ends by itself."""
        return parsed(self.shell(f"windrow aggregate {options} --format jsonl")[0])

    def serve(self, options):
        """Starts a run that goes on, and that gets the signals sent to the process."""
        return self.start(f"exec windrow aggregate {options}")

    def next_result(self, process):
        return json.loads(self.next_line(process.stdout))

    def await_notice(self, process, phrase):
        """Returns all that it said up to that line."""
        said = self.next_line(process.stderr)
        while phrase not in said:
            said += "\n" + self.next_line(process.stderr)
        return said

    @contextlib.contextmanager
    def paused(self, process):
        process.send_signal(signal.SIGSTOP)
        yield
        process.send_signal(signal.SIGCONT)

    def stop(self, process, status=0):
        """Returns the rest of standard output and of standard error."""
        process.send_signal(signal.SIGTERM)
        return self.ending(process, status)

    def ending(self, process, status):
        out, err = (text.decode() for text in process.communicate(timeout=PATIENCE_S))
        self.assertEqual(process.returncode, status, err)
        return out, err
