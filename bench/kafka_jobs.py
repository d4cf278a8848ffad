"""From Kafka to Kafka beside Kafka Streams, on one broker: rows a second, and delays."""

import json
import math
import statistics
import time
from datetime import UTC, datetime
from pathlib import Path

from confluent_kafka import Producer
from jobs import WINDOW_JOBS, WindowJob
from kafka_peers import PATIENCE_S, Cluster, Peers, Task, broker

Lines = list[list[str]]
PARTITIONS = 4
WARM_UP_WINDOWS = 200
WINDOWS = 1000
KEYS = 100


def send(producer: Producer, topic: str, key: str, ms: int, partition: int = 0) -> None:
    at = datetime.fromtimestamp(ms / 1000, UTC).isoformat()
    row = json.dumps({"ts": at, "key": key, "value": 1.5})
    producer.produce(topic, row, key, partition=partition, timestamp=ms)


def fill(cluster: Cluster, events: Path, job: WindowJob) -> tuple[str, int]:
    """Returns a topic of the events, and how many results they give."""
    topic, producer = cluster.new_topic(), cluster.producer(linger_ms=50)
    results = set()
    ms = 0
    with events.open("rb") as lines:
        for number, line in enumerate(lines):
            event = json.loads(line)
            ms = round(datetime.fromisoformat(event["ts"]).timestamp() * 1000)
            results.add((ms // (job.length_s * 1000), event[job.key]))
            producer.produce(topic, line.rstrip(), event[job.key], timestamp=ms)
            if number % 50_000 == 0:
                producer.flush(PATIENCE_S)
    for partition in range(cluster.partitions):  # which closes every window
        send(producer, topic, "end", ms + 3 * job.length_s * 1000, partition)
    producer.flush(PATIENCE_S)
    return topic, len(results)


def check_same_results(ours: list[bytes], theirs: list[bytes]) -> None:
    tables = [sorted(list(json.loads(each).values()) for each in one) for one in (ours, theirs)]
    for a, b in zip(*tables, strict=True):
        sum_a, sum_b = a.pop(4), b.pop(4)
        if a != b or not math.isclose(sum_a, sum_b, rel_tol=1e-9):
            raise RuntimeError(f"the results differ: {a}, sum {sum_a}, and {b}, sum {sum_b}")


def throughput(peers: Peers, cluster: Cluster, events: Path, rows: int, runs: int) -> Lines:
    """Each run is timed from the start of its process until a reader has its last result."""
    job = WINDOW_JOBS["fixed"]
    source, count = fill(cluster, events, job)
    lines = []
    for is_exactly_once in (False, True):
        costs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in peers.names}
        for _ in range(runs):
            results = []
            for name in peers.names:
                with peers.run(name, cluster, Task(source, job, 2, is_exactly_once)) as run:
                    start = time.perf_counter()
                    first = run.take(1)
                    to_first = time.perf_counter() - start
                    results.append(first + run.take(count - 1))
                    costs[name].append(
                        (to_first, time.perf_counter() - start, run.peak_megabytes())
                    )
            check_same_results(*results)
        for name, each in costs.items():
            to_first, seconds, megabytes = map(statistics.median, zip(*each, strict=True))
            guarantee = "exactly once" if is_exactly_once else "none"
            figures = [f"{count:,}", f"{to_first:.2f}", f"{seconds:.2f}", f"{rows / seconds:,.0f}"]
            lines.append([name, guarantee, *figures, f"{megabytes:.0f}"])
    return lines


def delays_ms(peers: Peers, name: str, cluster: Cluster) -> list[float]:
    """For each window, from sending the row that closes it until a reader has its last result."""
    source, producer = cluster.new_topic(), cluster.producer(linger_ms=0)
    task = Task(source, WindowJob("key", 1, 1), 0, wants_low_latency=True)
    delays = []
    with peers.run(name, cluster, task) as run:
        for second in range(1, WARM_UP_WINDOWS + WINDOWS + 1):
            for key in range(KEYS):
                send(producer, source, f"k{key}", second * 1000)
            producer.flush(PATIENCE_S)
            time.sleep(0.01)  # so that those are taken in, and its threads have gone to sleep
            start = time.perf_counter()
            send(producer, source, "k0", (second + 1) * 1000)
            results = run.take(KEYS)
            delays.append((time.perf_counter() - start) * 1000)
            if {json.loads(each)["window_start"] for each in results} != {second * 1000}:
                raise RuntimeError(f"{name} gave results of another window")
    return sorted(delays[WARM_UP_WINDOWS:])


def measure(
    windrow: Path, events: Path, rows: int, runs: int
) -> tuple[Lines, dict[str, list[float]]]:
    peers = Peers(windrow, events.parent)
    with broker.Broker(java_flags=["-Xmx1g"]) as server:
        lines = throughput(peers, Cluster(server.address, PARTITIONS), events, rows, runs)
        single = Cluster(server.address, 1)
        return lines, {name: delays_ms(peers, name, single) for name in peers.names}
