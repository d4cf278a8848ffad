"""windrow and Kafka Streams, each from a topic to a topic, and a client that watches them."""

import contextlib
import importlib
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic
from jobs import WindowJob

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "scripts" / "kafka"))
broker = importlib.import_module("broker")
PATIENCE_S = 900


@dataclass(frozen=True)
class Task:
    source: str
    job: WindowJob
    delay_s: int
    is_exactly_once: bool = False
    wants_low_latency: bool = False


class Cluster:
    def __init__(self, address: str, partitions: int) -> None:
        self.address, self.partitions = address, partitions
        self.client = {"bootstrap.servers": address, "socket.nagle.disable": True, "log_level": 0}
        self.admin = AdminClient(self.client)

    def new_topic(self) -> str:
        name = uuid.uuid4().hex
        self.admin.create_topics([NewTopic(name, self.partitions)])[name].result()
        return name

    def producer(self, linger_ms: int) -> Producer:
        return Producer(self.client | {"linger.ms": linger_ms, "enable.idempotence": True})


class Run:
    """A peer at work, and the topic that it writes."""

    def __init__(self, process: subprocess.Popen[bytes], results: Consumer) -> None:
        self.process, self.results = process, results

    def take(self, count: int) -> list[bytes]:
        """Waits for the next `count` committed results."""
        values: list[bytes] = []
        deadline = time.monotonic() + PATIENCE_S
        while len(values) < count:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{self.process.args!r} gave {len(values)} of {count} results")
            for record in self.results.consume(min(count - len(values), 10_000), 0.05):
                if record.error():
                    raise RuntimeError(record.error())
                values.append(record.value() or b"")
        return values

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


class Peers:
    def __init__(self, windrow: Path, folder: Path) -> None:
        self.windrow = windrow
        self.class_path = f"{broker.JARS}/streams/*:{folder}"
        source = str(HERE / "KafkaStreamsPeer.java")
        subprocess.run(["javac", "-cp", self.class_path, "-d", str(folder), source], check=True)
        [jar] = (broker.JARS / "streams").glob("kafka-streams-*.jar")
        self.names = ["windrow", f"Kafka Streams {jar.stem.split('-')[-1]}"]

    @contextlib.contextmanager
    def run(self, name: str, cluster: Cluster, task: Task) -> Iterator[Run]:
        sink = cluster.new_topic()
        reading = {"group.id": "watcher", "enable.auto.commit": False, "fetch.wait.max.ms": 100}
        results = Consumer(cluster.client | reading)
        results.assign([TopicPartition(sink, number, 0) for number in range(cluster.partitions)])
        command = self.windrow_command if name == "windrow" else self.streams_command
        with (
            contextlib.closing(results),
            tempfile.TemporaryDirectory() as state,
            subprocess.Popen(command(cluster, task, sink, state)) as process,
        ):
            try:
                yield Run(process, results)
            finally:
                process.kill()

    def windrow_command(self, cluster: Cluster, task: Task, sink: str, state: str) -> list[str]:
        url = f"kafka://{cluster.address}"
        command = [str(self.windrow), "aggregate", f"{url}/{task.source}", "-o", f"{url}/{sink}"]
        command += ["--time", "ts", "--delay", f"{task.delay_s}s", "--time-output", "ms"]
        if task.is_exactly_once:
            command += ["--checkpoint", state, "--checkpoint-every", "1s"]
        return command + task.job.flags()

    def streams_command(self, cluster: Cluster, task: Task, sink: str, state: str) -> list[str]:
        properties: dict[str, object] = {
            "application.id": sink,
            "bootstrap.servers": cluster.address,
            "state.dir": state,
            "num.stream.threads": min(os.cpu_count() or 1, cluster.partitions),
            "commit.interval.ms": 1000 if task.is_exactly_once else 100,
        }
        if task.is_exactly_once:
            properties["processing.guarantee"] = "exactly_once_v2"
        if task.wants_low_latency:
            properties |= {"statestore.cache.max.bytes": 0, "linger.ms": 0}
        java = ["java", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"]
        job = [task.source, sink, str(task.job.length_s), str(task.delay_s)]
        settings = [f"{name}={value}" for name, value in properties.items()]
        return [*java, "-cp", self.class_path, "KafkaStreamsPeer", *job, *settings]
