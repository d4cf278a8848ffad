"""The benchmark's jobs, as windrow is told them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

SOURCES = {"CSV": "events.csv", "JSON Lines": "events.jsonl", "Parquet": "events.parquet"}
SUMMARY = "count(), sum(value), min(value), max(value)"
SUMMARY_TOLERANCES = [0, 1e-9, 0, 0]


@dataclass(frozen=True)
class WindowJob:
    """Count, sum, minimum and maximum of `value` for each key and window."""

    key: str
    length_s: int  # for sessions, the gap
    slide_s: int | None  # None for sessions

    def window(self) -> list[str]:
        if self.slide_s is None:
            return ["--session", f"{self.length_s}s"]
        if self.slide_s == self.length_s:
            return ["--fixed", f"{self.length_s}s"]
        return ["--sliding", f"{self.length_s}s/{self.slide_s}s"]

    def flags(self, aggregates: str = SUMMARY) -> list[str]:
        return [*self.window(), "--by", self.key, "--agg", aggregates]


WINDOW_JOBS = {
    "fixed": WindowJob("key", 60, 60),
    "sliding": WindowJob("key", 60, 10),
    "wide": WindowJob("key", 3600, 10),
    "sparse": WindowJob("user", 60, 10),
    "session": WindowJob("user", 10, None),
}

# Each of these has its limit on memory.
SPILLING_JOBS = {
    "one day": (WindowJob("user", 86400, 86400), "256M"),
    "long sessions": (WindowJob("user", 12 * 3600, None), "200M"),
}
NEXT_VISITS = """select a.ts, b.ts as later, a.user, b.value - a.value as change
    from {0} a join {0} b on a.user = b.user and b.ts > a.ts and b.ts <= a.ts + interval 6 hour"""
SPILLING_QUERIES = {
    "interval join": (NEXT_VISITS, "256M"),
    "sort": ("select ts, user, value from {0} order by value, ts, user", "512M"),
}

TRAILING_LENGTHS_S = {"trailing-10s": 10, "trailing-1h": 3600}

ON_CALL_FLAGS = [
    *["--sliding", "5m/30s", "--by", "http.route", "--where", "http.route != '/healthz'"],
    *["--agg", "rate=count_if(http.status >= 500) / count(), approx_quantile(latency_ms, 0.99)"],
    *["--having", "rate > 0.02"],
]

ACCESS_LOG_FLAGS = [
    "--sliding",
    "60s/10s",
    "--by",
    "path",
    "--agg",
    "count(), count_if(status >= 500)",
]


SLIDING_VERTEX = {
    "aggregate": {"by": ["key"], "agg": [SUMMARY]},
    "groupBy": {"window": {"sliding": {"length": "60s", "slide": "10s"}}},
}
KEEPS_ALL_VERTEX = {"filter": {"where": ["count > 0"]}}
# This sums up the sliding job's results for every five minutes.
SECOND_WINDOW_VERTEX = {
    "aggregate": {"by": ["key"], "agg": ["n=count(), sum(sum_value), min(count), max(count)"]},
    "groupBy": {"window": {"fixed": {"length": "5m"}}},
}


def job_file(events: Path, functions: Sequence[object], results: Path) -> str:
    """A pipeline in which the events pass through one vertex for each function."""
    vertices: list[dict[str, object]] = [
        {"name": "in", "source": {"file": {"path": str(events), "time": "ts"}}},
        *({"name": f"step-{index}", "udf": udf} for index, udf in enumerate(functions)),
        {"name": "out", "sink": {"file": {"path": str(results)}}},
    ]
    edges = [{"from": one["name"], "to": other["name"]} for one, other in pairwise(vertices)]
    spec = {"watermark": {"maxDelay": "2s"}, "vertices": vertices, "edges": edges}
    head = {"apiVersion": "numaflow.numaproj.io/v1alpha1", "kind": "Pipeline"}
    return json.dumps({**head, "metadata": {"name": "job"}, "spec": spec})


def sql_text(path: Path) -> str:
    """The path as an SQL literal, for the peers."""
    return "'" + str(path).replace("'", "''") + "'"


def trailing_flags(name: str) -> list[str]:
    return ["--trailing", f"{TRAILING_LENGTHS_S[name]}s", "--by", "key", "--agg", SUMMARY]
