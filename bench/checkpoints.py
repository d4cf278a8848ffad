"""What checkpoints cost when there are many open keys, and few of them change."""

import os
import random
import shutil
import signal
import statistics
import time
from collections.abc import Iterable
from pathlib import Path

from service import metric, peak_megabytes, serving
from tables import heading, row
from timing import Bench

USED = 'windrow_rows_total{fate="used"}'


class Service:
    """A job that follows a log, in which every key has a window that never closes."""

    def __init__(self, bench: Bench, window: str, keys: int, every: str) -> None:
        self.folder = bench.scratch / "checkpoints"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        self.log, self.state = self.folder / "in.csv", self.folder / "state"
        self.keys, self.rows, self.dice = keys, 0, random.Random(1)
        self.log.write_text("t,k,v\n")
        self.append(range(keys))
        flags = f"--follow --time t --time-format s --delay 2s {window} --by k --agg count(),sum(v)"
        self.plain = [str(bench.windrow), "aggregate", str(self.log), *flags.split()]
        self.command = [*self.plain, "--checkpoint", str(self.state), "--checkpoint-every", every]
        self.command += ["-o", str(self.folder / "out.csv")]

    def append(self, keys: Iterable[int]) -> None:
        with self.log.open("a") as log:
            for key in keys:
                log.write(f"1,user{key},{key % 997}.5\n")
                self.rows += 1

    def catch_up(self, address: str) -> None:
        while metric(address, USED) < self.rows:
            time.sleep(0.02)

    def await_checkpoint(self, address: str) -> None:
        taken = metric(address, "windrow_checkpoints_total")
        while metric(address, "windrow_checkpoints_total") == taken:
            time.sleep(0.02)

    def change(self, address: str, share: float) -> None:
        """Gives some keys a row each, and waits until a checkpoint has them."""
        self.append(self.dice.sample(range(self.keys), int(self.keys * share)))
        self.catch_up(address)
        self.await_checkpoint(address)

    def folder_megabytes(self) -> float:
        return sum(map(size_if_there, self.state.iterdir())) / 1e6

    def resume(self) -> list[str]:
        start = time.perf_counter()
        with serving(self.command) as (address, pid):
            while not metric(address, "windrow_open_windows"):
                time.sleep(0.02)
            return [f"{time.perf_counter() - start:.1f}", f"{peak_megabytes(pid):.0f}"]


def size_if_there(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def few_changes(bench: Bench, window: str, keys: int) -> None:
    service = Service(bench, window, keys, "2s")
    with serving(service.plain) as (address, pid):
        service.catch_up(address)
        without = peak_megabytes(pid)
        os.kill(pid, signal.SIGKILL)  # If it were stopped, it would fire all its windows.
    shares, pauses = [], []
    with serving(service.command) as (address, pid):
        service.catch_up(address)
        service.await_checkpoint(address)
        for _ in range(2 * bench.runs - 1):
            service.change(address, 0.01)
            size = metric(address, "windrow_checkpoint_size_bytes")
            shares.append(metric(address, "windrow_checkpoint_written_bytes") / size)
            pauses.append(1000 * metric(address, "windrow_checkpoint_pause_seconds"))
        peak = peak_megabytes(pid)
    costs = [f"{max(shares):.1%}", f"{statistics.median(pauses):.0f}", f"{max(pauses):.0f}"]
    memory = [f"{peak:.0f}", f"{without:.0f}"]
    row(f"`{window}`", f"{keys:,}", f"{size / 1e6:.0f}", *costs, *memory, *service.resume())
    shutil.rmtree(service.folder)


def long_run(bench: Bench, keys: int, checkpoints: int) -> None:
    service = Service(bench, "--fixed 1d", keys, "200ms")
    with serving(service.command) as (address, _):
        service.catch_up(address)
        service.await_checkpoint(address)
        state = metric(address, "windrow_checkpoint_size_bytes") / 1e6
    first, largest = service.resume()[0], 0.0
    with serving(service.command) as (address, _):
        for _ in range(checkpoints):
            service.change(address, 0.05)
            largest = max(largest, service.folder_megabytes())
    sizes = [f"{state:.0f}", f"{largest:.0f}"]
    row(f"{checkpoints} times 5% change", f"{keys:,}", *sizes, first, service.resume()[0])
    shutil.rmtree(service.folder)


def checkpoints(bench: Bench) -> None:
    costs = ["checkpoint MB", "written", "median pause ms", "worst pause ms"]
    memory = ["peak MB", "with no checkpoints", "s to resume", "peak MB then"]
    heading("1% of the keys change", "keys", *costs, *memory)
    for window in ["--fixed 1d", "--session 1d"]:
        for keys in [bench.rows // 10, bench.rows]:
            few_changes(bench, window, keys)
    heading(
        "a long run", "keys", "state MB", "largest folder MB", "s to resume at first", "at last"
    )
    long_run(bench, bench.rows // 10, 100)
