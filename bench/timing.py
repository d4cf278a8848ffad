"""Times whole processes. Those that are compared take turns, and each figure is a median."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def _call(module: str, function: str, *arguments: object) -> Any:
    task: Callable[..., Any] = getattr(import_module(module), function)
    return task(*arguments)


def apart(function: str, *arguments: object) -> Any:
    """Calls `module.function` in a new process. Ours must stay small, since a child's peak memory
    starts at it."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_call, *function.split("."), *arguments).result()


def time_once(command: list[str]) -> Cost:
    """The command's last word is what it writes."""
    if Path(command[-1]).is_dir():
        shutil.rmtree(command[-1])
    Path(command[-1]).unlink(missing_ok=True)
    if "--checkpoint" in command:
        shutil.rmtree(command[command.index("--checkpoint") + 1], ignore_errors=True)
    os.sync()
    start = time.perf_counter()
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


class Bench:
    """The program, and where its inputs and outputs lie."""

    def __init__(
        self, windrow: Path, folder: Path, rows: int, runs: int, shared: Path = SHARED
    ) -> None:
        self.windrow, self.rows, self.runs, self.shared = windrow, rows, runs, shared
        # A job that takes many seconds varies less, so it is run less often.
        self.few_runs = max(1, runs // 3)
        self.scratch, self.folder = folder, folder / f"{rows}-rows"
        self.ours, self.theirs = folder / "windrow.csv", folder / "peer.csv"

    def input(self, name: str) -> Path:
        """Makes the file unless it is there, and reads it into the page cache."""
        path = self.folder / name
        if not path.exists():
            apart("events.make_input", path, self.rows)
        with path.open("rb") as file:
            while file.read(1 << 20):
                pass
        return path

    def command(self, source: str, flags: list[str], delay: str | None = "2s") -> list[str]:
        start = [str(self.windrow), "aggregate", str(self.input(source)), "--time", "ts"]
        return [*start, *(["--delay", delay] if delay else []), *flags, "-o", str(self.ours)]

    def race(self, *commands: list[str], runs: int | None = None) -> list[Cost]:
        rounds = [[time_once(command) for command in commands] for _ in range(runs or self.runs)]
        return [
            Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
            for costs in zip(*rounds, strict=True)
        ]

    def check_same(self, tolerances: list[float], theirs: Path | None = None) -> str:
        """Compares our last output with a peer's, and gives the number of results."""
        return f"{apart('compare.check_same', self.ours, theirs or self.theirs, tolerances):,}"
