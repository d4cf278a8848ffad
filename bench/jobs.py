"""The benchmark's jobs, as windrow is told them."""

from dataclasses import dataclass
from pathlib import Path

SUMMARY = "count(), sum(value), min(value), max(value)"


@dataclass(frozen=True)
class WindowJob:
    """Count, sum, minimum and maximum of `value` for each key and window."""

    key: str
    length_s: int  # for sessions, the gap
    slide_s: int | None  # None for sessions

    def flags(self, aggregates: str = SUMMARY) -> list[str]:
        if self.slide_s is None:
            window = ["--session", f"{self.length_s}s"]
        elif self.slide_s == self.length_s:
            window = ["--fixed", f"{self.length_s}s"]
        else:
            window = ["--sliding", f"{self.length_s}s/{self.slide_s}s"]
        return [*window, "--by", self.key, "--agg", aggregates]


WINDOW_JOBS = {
    "fixed": WindowJob("key", 60, 60),
    "sliding": WindowJob("key", 60, 10),
    "wide": WindowJob("key", 3600, 10),
    "sparse": WindowJob("user", 60, 10),
    "session": WindowJob("user", 10, None),
}

TRAILING_LENGTHS_S = {"trailing-10s": 10, "trailing-1h": 3600}

ON_CALL_FLAGS = [
    *["--sliding", "5m/30s", "--by", "http.route", "--where", "http.route != '/healthz'"],
    *["--agg", "rate=count_if(http.status >= 500) / count(), approx_quantile(latency_ms, 0.99)"],
    *["--having", "rate > 0.02"],
]


def sql_text(path: Path) -> str:
    """The path as an SQL literal, for the peers."""
    return "'" + str(path).replace("'", "''") + "'"


def trailing_flags(name: str) -> list[str]:
    return ["--trailing", f"{TRAILING_LENGTHS_S[name]}s", "--by", "key", "--agg", SUMMARY]
