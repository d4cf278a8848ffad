"""The licences of others' code in a package, from the Debian packages that it came from."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

# These leave no library to find: they are compiled in. So is Boost, whose licence asks nothing
# of a binary.
HEADER_ONLY = ["/usr/include/CLI/App.hpp", "/usr/include/fast_float"]
# The makers' build of librdkafka holds these, and its own licence file covers only some of them.
INSIDE_LIBRDKAFKA = ["librdkafka-dev", "libcurl4", "libssl3", "libzstd1", "zlib1g"]
COMMON = Path("/usr/share/common-licenses")


def packages_that_have(patterns: list[str]) -> list[str]:
    search = ["dpkg-query", "--search", *patterns]
    found = subprocess.run(search, stdout=subprocess.PIPE, check=False, text=True)
    if found.returncode != 0:
        sys.exit("the licence of a file that is in no Debian package is unknown; use Debian's")
    return sorted({re.split("[:,]", line)[0] for line in found.stdout.splitlines()})


def copy_licences(libraries: Iterable[str], folder: Path) -> None:
    """For what is compiled in, and for the `libraries`, which are file names."""
    packages = packages_that_have([*HEADER_ONLY, *(f"*/lib/*-linux-gnu/{n}" for n in libraries)])
    folder.mkdir(parents=True, exist_ok=True)
    for package in {*packages, *INSIDE_LIBRDKAFKA}:
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / f"{package}.txt").write_bytes(text)
        for common in COMMON.iterdir():
            if bytes(common) in text:
                shutil.copyfile(common, folder / common.name)
    line = "${Package}: apt-get source ${source:Package}=${source:Version}\n"
    sources = subprocess.check_output(["dpkg-query", "--show", "-f", line, *packages], text=True)
    (folder / "SOURCES.txt").write_text(f"Where Debian keeps the source of each:\n\n{sources}")
