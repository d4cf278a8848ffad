"""What the tests share. They run against an installed windrow."""

import subprocess
import sys
import tempfile
import unittest
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path

import windrow

PROJECT = Path(__file__).resolve().parents[2]
SENSORS = PROJECT / "examples" / "sensors.csv"
START = datetime(2026, 3, 1, tzinfo=UTC)
# Only so that a fault cannot hang the tests.
PATIENCE_S = 120

JOB = {"time": "t", "window": windrow.fixed("10s"), "by": "k", "agg": "total=sum(v)"}


def at(seconds):
    return START + timedelta(seconds=seconds)


def row(seconds, key="a", value=1):
    return {"t": at(seconds), "k": key, "v": value}


def result(start, key, total):
    return {"window_start": at(start), "window_end": at(start + 10), "k": key, "total": total}


ROWS = [row(1, "a", 1), row(2, "b", 2), row(9, "a", 4), row(3, "b", None), row(12, "a", 8)]
RESULTS = [result(0, "a", 5), result(0, "b", 2), result(10, "a", 8)]


def program(*words):
    command = [sys.executable, "-m", "windrow", *map(str, words)]
    return subprocess.run(command, capture_output=True, check=False, text=True, timeout=PATIENCE_S)


class ModuleTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", windrow.Notice)
