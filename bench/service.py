"""What running for long costs: resuming, and memory under keys that never come again."""

import re
import shutil
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def serving(command: list[str]) -> Iterator[tuple[str, int]]:
    """Gives the address of the command's metrics and its process id, and stops it afterwards."""
    with subprocess.Popen(
        [*command, "--metrics", ":0"], stderr=subprocess.PIPE, text=True
    ) as child:
        assert child.stderr
        try:
            yield re.findall(r"http://\S+", child.stderr.readline())[0], child.pid
        finally:
            child.terminate()
            child.communicate()


def metric(address: str, name: str) -> float:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
        found = re.search(rf"^{re.escape(name)} (\S+)", page.read().decode(), re.MULTILINE)
    return float(found[1]) if found else 0


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def resume_sessions(command: list[str], rows: int, folder: Path) -> tuple[int, float, float]:
    """Sessions that are open, the folder's megabytes, and the seconds until they are back."""
    command = [*command, "--follow", "--checkpoint", str(folder)]
    shutil.rmtree(folder, ignore_errors=True)
    with serving(command) as (address, _):
        while metric(address, 'windrow_rows_total{fate="used"}') < rows:
            time.sleep(0.1)
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    start = time.perf_counter()
    with serving(command) as (address, _):
        while not (sessions := metric(address, "windrow_open_windows")):
            time.sleep(0.01)
        seconds = time.perf_counter() - start
    shutil.rmtree(folder)
    return int(sessions), megabytes, seconds


def peaks_with_new_keys(windrow: Path, window: list[str], counts: list[int]) -> list[float]:
    """The peak resident megabytes of one run after each count of rows, each with a key of its own."""
    flags = ["--columns", "n", "--time", "n", "--time-format", "ms", "--by", "n", "--delay", "2s"]
    command = [str(windrow), "aggregate", "-", *flags, *window]
    peaks = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        for first, last in zip([0, *counts], counts, strict=False):
            subprocess.run(["seq", str(first + 1), str(last)], stdout=child.stdin, check=True)
            peaks.append(peak_megabytes(child.pid))
    return peaks
