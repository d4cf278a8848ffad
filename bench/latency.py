"""How long a result takes to come out of a pipe, from the row that closes its window."""

import subprocess
import time
from pathlib import Path

WINDOWS = 1000
KEYS = 100


def result_delays_ms(windrow: Path) -> list[float]:
    """For each window, until the last of its keys' results is read. Sorted."""
    flags = ["--time", "t", "--time-format", "s", "--fixed", "1s", "--delay", "0s", "--by", "k"]
    delays = []
    with subprocess.Popen(
        [windrow, "aggregate", "-", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        rows, results = child.stdin, child.stdout
        assert rows and results
        rows.write(b"t,k\n")
        for second in range(WINDOWS):
            rows.write("".join(f"{second},k{key}\n" for key in range(KEYS)).encode())
            rows.flush()
            time.sleep(0.005)  # so that the program's threads have gone to sleep
            start = time.perf_counter()
            rows.write(f"{second + 1},k0\n".encode())
            rows.flush()
            for _ in range(KEYS + (second == 0)):  # the header comes first
                results.readline()
            delays.append((time.perf_counter() - start) * 1000)
        child.communicate()
    return sorted(delays)
